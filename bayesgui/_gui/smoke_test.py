"""Drive the real window with mouse events, for the self-test."""

import os
import time
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesgui._gui.application import has_a_font, set_up
from bayesgui._gui.dialogs.help import HelpWindow
from bayesgui._gui.window import MainWindow

_POINTS = (((2, 2), (3, 4), (2, 5), (4, 3), (3, 6)), ((6, 5), (7, 7), (8, 4), (6, 7), (8, 6)))


def click_through(deadline: float) -> None:
    """Click two classes, and wait for the boundary, the answer, the pages and the manual."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication([])
    _collector = set_up(application)
    if not has_a_font(application):
        raise AssertionError("Expected a font to draw text with.")
    window = MainWindow()

    def wait_for(what: str, holds: Callable[[], object]) -> None:
        while not holds():
            if time.monotonic() > deadline:
                raise AssertionError(f"Expected {what}. {window.live.failure}")
            application.processEvents()
            time.sleep(0.01)

    try:
        window.show()
        canvas = window.canvas
        wait_for("the window", lambda: canvas.box.width() > 200)
        for label, points in enumerate(_POINTS):
            window.document.activate_class(label)
            for point in points:
                QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=canvas.to_pixel(*point).toPoint())
        wait_for("ten specimens", lambda: window.document.study.class_counts == [5, 5])
        wait_for("a boundary", lambda: any(mark.label == "OBC" for mark in canvas.overlay.marks))
        wait_for("the answer", lambda: "misclassified" in window.docks.result.headline.sentence.text())
        wait_for("every page", lambda: all(window.pages[key].layout() for key in window.pages.titles))
        wait_for("the icons", lambda: not window.windowIcon().pixmap(32).isNull())
        wait_for("the manual", HelpWindow(window).browser.toPlainText)
    finally:
        window.shut_down()
