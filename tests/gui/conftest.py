import pytest
from driver import Driver
from PySide6.QtWidgets import QApplication

from bayesgui._gui import theme
from bayesgui._gui.application import set_up
from bayesgui._gui.window import MainWindow
from bayesgui._study.study import Study


@pytest.fixture(scope="session")
def shared_window(qapp, tmp_path_factory):
    """One window for most tests, since its workers take seconds to start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BAYESGUI_HOME", str(tmp_path_factory.mktemp("home")))
        collector = set_up(qapp)
        window = MainWindow()
        yield window
        window.shut_down()
        collector.timer.stop()


@pytest.fixture
def user(shared_window, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESGUI_HOME", str(tmp_path / "home"))
    shared_window.document.open(Study.empty(), "Untitled")
    shared_window.showNormal()
    shared_window.resize(1366, 768)  # restoring a layout fits the window to the screen
    shared_window.reset_layout()
    driver = Driver(shared_window, qtbot, monkeypatch)
    driver.focus(shared_window.canvas)
    yield driver
    theme.apply("system")
    assert driver.finish() and QApplication.activeModalWidget() is None
