"""Uses the window as a person would, with mouse and key events."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QMessageBox

from bayesgui._gui.modal_jobs import WaitDialog

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CONTROLS, DISEASED = [(2, 2), (3, 4), (2, 5), (4, 3), (3, 6), (1, 3)], [(6, 5), (7, 7), (8, 4), (5, 7), (8, 6), (4, 5)]


class Driver:
    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.canvas, self.document, self.docks = window, window.canvas, window.document, window.docks
        self.pages = window.pages
        self._qtbot, self._monkeypatch = qtbot, monkeypatch
        self._answers, self.messages, self._surprises = [], [], []
        self._watch = QTimer(interval=10)
        self._watch.timeout.connect(self._answer_dialog)
        self._watch.start()
        self._answered = []

    @property
    def study(self):
        return self.document.study

    def finish(self):
        """Whether exactly the expected dialogs came."""
        self._watch.stop()
        assert not self._surprises, self._surprises
        return not self._answers

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def results(self):
        live = self.window.live
        self.wait(lambda: live.results and live.results.finished)
        QApplication.processEvents()
        return live.results

    def overlay(self):
        self.wait(lambda: not self.canvas.channel.busy)
        return {mark.label: mark for mark in self.canvas.overlay.marks}

    def open(self, study):
        self.document.open(study, "Test")
        self.settle()
        self.focus(self.canvas)

    def settle(self):
        """Until the plot has the view that it will keep."""
        self.wait(lambda: not self.canvas.viewpoint.framing and not self.canvas.channel.busy)

    def pick(self, menu, text):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if text in action.text()).trigger()
        QApplication.processEvents()

    def focus(self, widget):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        widget.setFocus()
        QApplication.processEvents()

    def show(self, key):
        """A page or a panel."""
        owner = self.pages if key in self.pages.titles else self.docks
        owner.reveal(key)
        self._qtbot.wait(20)
        return self.pages[key] if owner is self.pages else getattr(owner, key)

    def ticks(self, side):
        """The labels that an axis of the canvas really draws, by place."""
        axis = self.canvas.item.getAxis(side)
        length = self.canvas.box.width() if side == "bottom" else self.canvas.box.height()
        spacing, places = axis.tickValues(*axis.range, length)[0]
        return dict(zip(places, axis.tickStrings(places, 1, spacing), strict=True))

    def pixel(self, point):
        return self.canvas.to_pixel(*point).toPoint()

    def click(self, point, modifier=PLAIN):
        QTest.mouseClick(self.canvas.viewport(), LEFT, modifier, self.pixel(point))

    def drag(self, start, end, button=LEFT, steps=6):
        one, other, viewport = self.pixel(start), self.pixel(end), self.canvas.viewport()
        QTest.mousePress(viewport, button, PLAIN, one)
        for step in range(1, steps + 1):
            QTest.mouseMove(viewport, one + (other - one) * step / steps)
        QTest.mouseRelease(viewport, button, PLAIN, other)

    def hover(self, point):
        QTest.mouseMove(self.canvas.viewport(), self.pixel(point) + QPoint(1, 0))
        QTest.mouseMove(self.canvas.viewport(), self.pixel(point))
        return self.window.status.readout.text()

    def press(self, *keys):
        for key in keys:
            if not self.window.isActiveWindow():  # as a window manager would, after a dialog
                self.focus(self.window.focusWidget())
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
            QApplication.processEvents()

    def type(self, text):
        """A newline is Enter."""
        for character in text:
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return if character == "\n" else character)
            QApplication.processEvents()

    @property
    def class_mix(self):
        self.docks.result.show_class_mix()
        QApplication.processEvents()
        return self.docks.result.mix

    def simulations(self):
        (page := self.show("stopping")).show_section("Simulate censored sampling")
        return page.simulations

    def enter(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        QApplication.processEvents()

    def choose(self, choice, text):
        choice.setCurrentIndex(index := choice.findText(text, Qt.MatchFlag.MatchContains))
        assert index >= 0
        choice.activated.emit(index)
        QApplication.processEvents()

    def trigger(self, action):
        self.window.menus.actions[action].trigger()
        QApplication.processEvents()

    def click_two_classes(self):
        for key, points in (("1", CONTROLS), ("2", DISEASED)):
            self.press(key)
            for point in points:
                self.click(point)

    def pick_file(self, path):
        for name in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    def expect(self, *answers):
        """For the next dialogs: the text of the button to click, or a function that is given the dialog."""
        self._answers += answers

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or isinstance(dialog, WaitDialog) or any(dialog is each for each in self._answered):
            return
        self._answered.append(dialog)
        if isinstance(dialog, QMessageBox):
            self.messages.append(dialog.text())
        # From a timer of its own, so that this one goes on watching if the answer opens another dialog.
        QTimer.singleShot(0, lambda: self._give(dialog))

    def _give(self, dialog):
        try:
            answer = self._answers.pop(0)
            click_button(dialog, answer) if isinstance(answer, str) else answer(dialog)
        except BaseException as error:
            self._surprises.append((dialog.windowTitle(), self.messages, error))
            for each in QApplication.topLevelWidgets():  # those beneath it too, or the test would wait for ever
                if isinstance(each, QDialog) and each.isVisible():
                    each.reject()


def click_button(parent, text):
    button = next(
        each
        for each in parent.findChildren(QAbstractButton)
        if each.text().replace("&", "") == text and each.isVisible()
    )
    QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))
