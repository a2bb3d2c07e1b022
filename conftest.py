"""Lets the tests pass on a machine without Qt's system libraries, by leaving out those of the window. CI must not."""

import os

from hypothesis import settings

from bayesgui._engine.worker import use_one_thread

use_one_thread()
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTEST_QT_API"] = "pyside6"
settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

try:
    import PySide6.QtWidgets  # noqa: F401
except ImportError as error:
    if os.environ.get("CI"):
        raise
    collect_ignore = ["tests/gui"]
    _left_out = f"The window's tests were left out, as Qt cannot load: {error}. See docs/installing.md."

    def pytest_terminal_summary(terminalreporter):
        terminalreporter.write_line(_left_out, yellow=True)
else:
    pytest_plugins = ["pytestqt.plugin"]
