"""An unexpected error: logged, shown with details that can be copied, and survived."""

import platform
import sys
import traceback
from contextlib import suppress
from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from bayesgui import __version__
from bayesgui._engine.worker import Failure
from bayesgui._errors import InputError
from bayesgui._gui.storage import home
from bayesgui._gui.widgets.layouts import button, column, row
from bayesgui._gui.widgets.text import Text, tell

_LONGEST_LOG = 10**6  # bytes


def report_exception(window: QWidget, error: BaseException) -> None:
    if isinstance(error, InputError):  # a refusal, wherever it came from
        tell(window, str(error))
        return
    report_failure(window, Failure(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error))))


def report_failure(window: QWidget, failure: Failure) -> None:
    if not failure.details:
        tell(window, failure.message)
        return
    details = f"BayesGUI {__version__}, {platform.platform()}, {datetime.now():%Y-%m-%d %H:%M:%S}\n{failure.details}"
    print(details, file=sys.stderr)
    log = home() / "errors.log"
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w" if log.exists() and log.stat().st_size > _LONGEST_LOG else "a", encoding="utf-8") as file:
            print(details, file=file)
    # An error that recurs at every repaint must not bury the window in dialogs.
    if not any(dialog.isVisible() for dialog in window.findChildren(CrashDialog)):
        CrashDialog(
            window,
            f"{failure.message}\n\nYour study is unchanged, and can be saved. The details are in {log}.",
            details,
        ).show()


class CrashDialog(QDialog):
    def __init__(self, window: QWidget, message: str, details: str) -> None:
        super().__init__(window)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.details = QPlainTextEdit(details, readOnly=True)
        self.details.setAccessibleName("Details of the error")
        copy = button("Copy details", lambda: QGuiApplication.clipboard().setText(details))
        self.setLayout(column(Text(message), self.details, row(None, copy, button("Close", self.close)), margin=10))
        self.resize(620, 380)
