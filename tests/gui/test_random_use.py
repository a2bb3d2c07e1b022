"""Actions at random, in the window and its dialogs. pytest-qt fails the test on any exception that escapes."""

import os
import random
from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, study_of
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QLineEdit, QMessageBox, QPushButton

from bayesgui._gui.canvas.tools import TOOLS
from bayesgui._gui.dialogs.help import HelpWindow
from bayesgui._gui.live import Channel
from bayesgui._gui.modal_jobs import WaitDialog
from bayesgui._gui.pages.arrangement import PLACES
from bayesgui._gui.widgets.fields import Choice, NumberField
from bayesgui._gui.widgets.layouts import Disclosure
from bayesgui._gui.widgets.slider import Slider
from bayesgui._gui.widgets.table import LongTable, TickList
from bayesgui._presenting.charts.specimens import outside
from bayesgui._storing.study_file import decode_study, encode_study
from bayesgui._study.study import Study

TEXTS = ["0", "1", "2", "7,5", "-3", "40", "1e9", "", "abc", "<b>", "disease", "对照"]
ACTIONS = int(os.environ.get("BAYESGUI_RANDOM_ACTIONS", "150"))  # in each run
SEED = int(os.environ.get("BAYESGUI_RANDOM_SEED", "0"))
# These end the study, which could then not be undone; or they start minutes of work.
AVOIDED = ("quit", "new", "open", "example:", "practice", "recover", "figure_one", "theme:")
EDITS = "undo redo select_all delete relabel unlabel exclude include copy class:0 class:1 class:2".split()
BUTTONS_AVOIDED = ("Run", "Open", "Example", "Choose a file")


def hospital_table(path, seed):
    rng = np.random.default_rng(seed)
    lines = ["id,group,age,sex,cohort,dipstick,IL6,CRP,FU_months"]
    for at in range(48):
        level, grade = at % 3, ["neg", "trace", "1+", "2+"][rng.integers(2) + at % 3]
        il6, crp = np.exp(rng.normal(level, 1, 2)).round(2)
        months = round(rng.uniform(1, 60 - 15 * level), 1)
        words = ["control", "benign", "cancer"][level], "FM"[rng.integers(2)], "AB"[at > 32]
        cells = f"S{seed}-{at}", words[0], rng.integers(40, 80), *words[1:], grade, il6, crp if at % 11 else "", months
        lines.append(",".join(map(str, cells)))
    path.write_text("\n".join(lines).replace(",0.2", ",<0.2"))
    return path


class Monkey:
    def __init__(self, user, seed):
        self.user, self.window, self.random = user, user.window, random.Random(seed)
        self.actions = [self.drag] * 4 + [self.command] * 3 + [self.choose] * 3 + [self.fill_in, self.tick] * 3
        self.actions += [
            self.paste,
            self.zoom,
            self.use_a_menu,
            self.use_a_menu,
            self.turn_a_page,
            self.sort,
            self.wait,
            self.turn_a_section,
            self.press_a_button,
            self.any_command,
            self.any_command,
            self.slide,
            self.edit_a_column,
            self.turn_a_fold,
            self.rename_a_class,
            self.sort_a_table,
        ]
        self.commands = [key for key in self.window.menus.actions if not key.startswith(AVOIDED)]
        self.dialogs, self._answered = set(), []

    def any_of(self, kind, within=None):
        found = [each for each in (within or self.window).findChildren(kind) if each.isVisible() and each.isEnabled()]
        return self.random.choice(found) if found else None

    def drag(self):
        self.user.trigger(self.random.choice(list(TOOLS)))
        viewport = self.user.canvas.viewport()
        start, end = (QPoint(*(self.random.randrange(side) for side in viewport.size().toTuple())) for _ in range(2))
        positions = self.user.canvas.placement.positions
        in_view = positions[np.isfinite(positions).all(axis=1) & ~outside(positions, *self.user.canvas.view.ranges)]
        if len(in_view) and self.random.random() < 0.5:
            start = self.user.pixel(self.random.choice(list(in_view)))
        button = self.random.choice([Qt.MouseButton.LeftButton] * 5 + [Qt.MouseButton.MiddleButton])
        QTest.mousePress(viewport, button, pos=start)
        for share in (0.3, 1):
            QTest.mouseMove(viewport, start + (end - start) * share)
        QTest.mouseRelease(viewport, button, pos=end)

    def command(self):
        self.user.trigger(self.random.choice(EDITS))

    def any_command(self):
        self.user.trigger(self.random.choice(self.commands))
        if manual := self.any_of(HelpWindow):
            manual.contents.setCurrentRow(self.random.randrange(manual.contents.count()))
            manual.close()

    def slide(self):
        self.user.show("prior")
        if slider := self.any_of(Slider):
            for _ in range(3):
                slider.setValue(self.random.choice([0, 100, self.random.randrange(101)]))
        else:
            self.choose(self.user.docks.prior)

    def edit_a_column(self):
        editor = self.user.show("columns").columns
        editor.table.selectRow(self.random.randrange(max(editor.model.rowCount(), 1)))
        if editor.selected:
            triggers = [action.trigger for menu in editor.menus.values() for action in menu.actions()]
            self.random.choice([*triggers, editor.buttons[-1].click])()

    def choose(self, within=None):
        if (choice := self.any_of(Choice, within)) and choice.count():
            choice.setCurrentIndex(index := self.random.randrange(choice.count()))
            choice.activated.emit(index)

    def fill_in(self):
        if field := self.any_of(NumberField):
            self.user.enter(field, self.random.choice(TEXTS[:-1]))

    def tick(self, within=None):
        if box := self.any_of(QCheckBox, within):
            box.click()

    def paste(self):
        dock = self.user.show("specimens")
        dock.table.setCurrentIndex(
            dock.model.index(self.random.randrange(dock.model.rowCount()), self.random.randrange(4))
        )
        QGuiApplication.clipboard().setText("\n".join(self.random.choices(TEXTS, k=2)))
        dock.table.paste()

    def sort(self):
        dock = self.user.show("specimens")
        dock.table.sortByColumn(self.random.randrange(-1, dock.model.columnCount()), Qt.SortOrder.DescendingOrder)

    def zoom(self):
        key = self.random.choice([Qt.Key.Key_Plus, Qt.Key.Key_Minus, Qt.Key.Key_Left, Qt.Key.Key_Up])
        for _ in range(self.random.choice([1, 12])):
            QTest.keyClick(self.user.canvas, key)

    def use_a_menu(self):
        menu = self.window.menus[self.random.choice(["axes", "layers"])]
        menu.aboutToShow.emit()
        self.random.choice(menu.actions()).trigger()

    def turn_a_page(self):
        key = self.random.choice([*self.window.pages.titles, *self.window.docks.frames])
        self.window.reveal(key)
        if key in self.window.pages.titles and key != "plot":
            self.window.pages.put(key, self.random.choice(list(PLACES)))

    def turn_a_section(self):
        page = self.user.show(self.random.choice(["accuracy", "compare", "stopping"]))
        page.sections.setCurrentIndex(
            self.random.choice([*filter(page.sections.isTabVisible, range(page.sections.count()))])
        )

    def turn_a_fold(self):
        if fold := self.any_of(Disclosure):
            fold.heading.click()

    def rename_a_class(self):
        if entries := self.user.show("columns").classes.list.entries:
            self.random.choice(entries).setText(self.random.choice(TEXTS))

    def sort_a_table(self):
        if (table := self.any_of(LongTable)) and table.isSortingEnabled() and table.rows.columnCount():
            table.sortByColumn(self.random.randrange(table.rows.columnCount()), self.random.choice(list(Qt.SortOrder)))

    def press_a_button(self, within=None):
        within = within or self.user.show(self.random.choice([*self.window.pages.titles, *self.window.docks.frames]))
        button = self.any_of(QPushButton, within)
        if button and not button.menu() and not button.text().startswith(BUTTONS_AVOIDED):
            button.click()

    def wait(self):
        self.user.settle()
        self.user.wait(lambda: self.window.live.results or self.window.live.failure)

    def watch(self):
        dialog = QApplication.activeModalWidget()
        if dialog and not isinstance(dialog, WaitDialog) and not any(dialog is each for each in self._answered):
            self._answered = [*self._answered[-9:], dialog]
            self.dialogs.add(dialog.windowTitle())
            QTimer.singleShot(0, dialog, lambda: self.answer(dialog))  # so that this goes on watching for the next

    def answer(self, dialog):
        try:
            for _ in range(0 if isinstance(dialog, QMessageBox) else self.random.randrange(6)):
                if dialog.isVisible():
                    self.random.choice(
                        [self.choose, self.tick, self.type_in, self.tick_an_entry] * 2 + [self.press_a_button]
                    )(dialog)
                    QApplication.processEvents()
            if dialog.isVisible() and isinstance(dialog, QMessageBox):
                self.random.choice(dialog.buttons()).click()
            for button in dialog.findChildren(QPushButton):
                if button.isDefault() and dialog.isVisible():
                    button.click()
        finally:
            if dialog.isVisible():
                dialog.reject()

    def type_in(self, dialog):
        if field := self.any_of(QLineEdit, dialog):
            field.setText(self.random.choice([*TEXTS, "IL6 / CRP", "2 * [Marker 1]"]))
            field.setModified(True)
            field.editingFinished.emit()

    def tick_an_entry(self, dialog):
        if (entries := self.any_of(TickList, dialog)) and entries.count():
            self.random.choice(entries.entries).setCheckState(Qt.CheckState.Checked)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["blank", "two markers", "four markers", "wide", "hospital"])
def test_random_actions_raise_nothing_and_can_all_be_undone(user, start, tmp_path, monkeypatch):
    X, y = gaussian_sample(15, {"four markers": 4, "wide": 60}.get(start, 2))
    user.open(Study.empty() if start == "blank" else study_of(np.exp(2 * X).round(1), y))
    if start == "hospital":
        user.expect("Import")
        user.window.files.open(hospital_table(tmp_path / "first.csv", 0))
    user.finish()  # the monkey answers dialogs itself
    study, monkey, failures, watching = user.study, Monkey(user, f"{start} {SEED}"), [], QTimer(interval=1)
    tables = [hospital_table(tmp_path / f"{seed}.csv", seed) for seed in (0, 1)]
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(monkey.random.choice([*tables, ""])), ""))
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out") * (monkey.random.random() < 0.2), "")
    )
    watching.timeout.connect(monkey.watch)
    watching.start()
    channels = [each.failed for each in user.window.findChildren(Channel)]
    links = [failed.connect(failures.append) for failed in (user.window.live.failed, *channels)]
    try:
        for _ in range(ACTIONS):
            monkey.random.choice(monkey.actions)()
            QApplication.processEvents()
            assert not decode_study(encode_study(user.study)).damage  # whatever can be made must open again
        monkey.wait()
        assert user.document.history.count() > 10 and len(monkey.dialogs) > 1
        while user.document.history.canUndo():
            user.trigger("undo")
        monkey.wait()
    finally:
        watching.stop()
        user.docks.specimens.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        for link in links:
            user.window.disconnect(link)
    assert not (details := "".join({failure.details for failure in failures})), details
    # Undoing a try on the validation specimens does not forget it.
    assert encode_study(replace(user.study, tried=study.tried)) == encode_study(study)
