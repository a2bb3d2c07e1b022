"""Small dialogs that ask for a file, a line of text, an order or a choice of names."""

import os
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QListWidget, QWidget

from bayesgui._errors import InputError
from bayesgui._formats.growing_sheet import KnownRows, LaterTable
from bayesgui._gui.storage import preferences
from bayesgui._gui.widgets.layouts import Part, button, column, dialog_buttons, row, run_dialog, scrolling
from bayesgui._gui.widgets.table import TableView, TickList
from bayesgui._gui.widgets.text import Text, ask, tell
from bayesgui._presenting.table import Table
from bayesgui._wording import counted

_MOST_DIFFERENCES = 200
TABLES = "*.csv *.tsv *.txt *.data *.xlsx *.xls *.ods *.gz *.soft *.pzfx *.prism *.adat *.parquet *.sav *.zsav *.dta"
_ONE_AT_A_TIME = (
    "Drop one file at a time, starting with the measurements. Drop a sample sheet on their preview, and further "
    "specimens on the open study."
)


def file_to_open(parent: QWidget, title: str, kinds: str, folder: Path | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder or _folder()), f"{kinds};;All files (*)")
    return remembered(Path(name)) if name else None


def file_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """Ask where to save. `kinds` maps each suffix to its description, and the path ends in one of them."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(_folder() / stem), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
        if not may_write(parent, path):
            return None
    return remembered(path)


def may_write(parent: QWidget, path: Path) -> bool:
    """Whether a path that the user did not type is free, or may be replaced."""
    # Unlike Path.exists, this does not raise on a name that is too long.
    is_taken = os.path.exists(path)  # noqa: PTH110
    return not is_taken or bool(ask(parent, f"{path.name} already exists. Replace it?", "Replace"))


def dropped_file(parent: QWidget, event: QDropEvent) -> Path | None:
    """The path of the dropped file. Several are refused, or the user might think that all were read."""
    first, *others = event.mimeData().urls()
    if others:
        QTimer.singleShot(0, parent, lambda: tell(parent, _ONE_AT_A_TIME))
    return None if others else Path(first.toLocalFile())


def _folder() -> Path:
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return Path(str(preferences().value("folder", documents if documents.is_dir() else Path.home())))


def remembered(path: Path) -> Path:
    """The next dialog starts in this file's folder."""
    preferences().setValue("folder", str(path.absolute().parent))
    return path


class Prompt(QDialog):
    """An OK/Cancel dialog that stays open, showing the reason, while `commit` raises `InputError`."""

    def __init__(
        self, parent: QWidget, title: str, commit: Callable[[], object], *parts: Part, accept: str = "OK"
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._commit, self.problem = commit, Text(tone="bad")
        self.setLayout(column(*parts, self.problem, None, dialog_buttons(self, accept)[0], margin=10))
        self.setMinimumWidth(380)

    def accept(self) -> None:
        try:
            self._commit()
        except InputError as error:
            self.problem.say(str(error))
        else:
            super().accept()


def ask_text(parent: QWidget, title: str, question: str, text: str, commit: Callable[[str], object]) -> bool:
    field = QLineEdit(text)
    field.setAccessibleName(question)
    field.selectAll()
    return run_dialog(Prompt(parent, title, lambda: commit(field.text()), Text(question), field))


def ask_order(parent: QWidget, what: str, levels: Sequence[str]) -> list[str]:
    """Ask the user to order `levels`, lowest first. The result is empty if they cancel."""
    listing, order = QListWidget(), list[str]()
    listing.setAccessibleName("Levels, lowest first")
    listing.setDragDropMode(QListWidget.DragDropMode.InternalMove)
    listing.addItems(list(levels))
    listing.setCurrentRow(0)

    def move(step: int) -> None:
        if 0 <= (place := listing.currentRow() + step) < listing.count():
            listing.insertItem(place, listing.takeItem(listing.currentRow()))
            listing.setCurrentRow(place)

    def finish() -> None:
        order.extend(listing.item(place).text() for place in range(listing.count()))

    note = Text(f"Put the levels of {what} in order, with the lowest at the top.")
    moves = row(button("Move up", partial(move, -1)), button("Move down", partial(move, 1)), None)
    run_dialog(Prompt(parent, "Order the levels", finish, note, (listing, 9), moves))
    return order


def ask_ticks(
    parent: QWidget,
    title: str,
    names: Sequence[str],
    ticked: Container[str],
    commit: Callable[[list[str]], object],
    *above: Part,
) -> bool:
    """Ask the user to tick some of `names`, in a searchable list."""
    search, choices = QLineEdit(placeholderText="Search", clearButtonEnabled=True), TickList(title)
    search.setAccessibleName("Search")
    choices.show_names(names, ticked)

    def narrow(text: str) -> None:
        for item in choices.entries:
            item.setHidden(text.strip().casefold() not in item.text().casefold())

    search.textChanged.connect(narrow)
    return run_dialog(Prompt(parent, title, lambda: commit(choices.ticked), *above, search, (choices, 9)))


def ask_about_differences(parent: QWidget, later: LaterTable) -> KnownRows | None:
    """Show where a table differs from the specimens that the study has, and ask which to believe."""
    if not later.differences:
        meanings: dict[str | None, KnownRows] = {"They are the same": "keep", "They are other specimens": "repeat"}
        return meanings.get(
            ask(QApplication.activeModalWidget() or parent, later.difference_sentence, *map(str, meanings))
        )
    dialog, view = QDialog(QApplication.activeModalWidget() or parent), TableView()
    dialog.setWindowTitle("Known specimens differ")
    view.show_table(
        Table("", ("Specimen", "Column", "In the study", "In the table"), later.differences[:_MOST_DIFFERENCES])
    )
    answers: list[KnownRows] = []

    def answer(known_rows: KnownRows) -> None:
        answers.append(known_rows)
        dialog.accept()

    choices: dict[KnownRows, str] = {
        "update": "Update them",
        "keep": "Keep the study's",
        "repeat": "They are other specimens",
    }
    buttons = [button(text, partial(answer, key)) for key, text in choices.items()]
    words = Text(
        f"The table has {counted(later.new_rows, 'new row')}, and {len(later.known):,} that the study already has. "
        f"Those differ in {counted(len(later.differences), 'cell')}."
    )
    parts = words, (scrolling(column(view, None)), 1), row(None, *buttons, button("Cancel", dialog.reject))
    dialog.setLayout(column(*parts, margin=10))
    dialog.resize(640, 360)
    return answers[0] if run_dialog(dialog) else None
