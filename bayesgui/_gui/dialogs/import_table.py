"""How a table was read, with every guess open to correction."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QListWidget, QTableWidget, QTableWidgetItem, QWidget

from bayesgui._engine.worker import Failure
from bayesgui._errors import InputError, Remedy, advice_of
from bayesgui._formats.importing import class_names_in
from bayesgui._formats.tables import ImportedTable, Preview, ReadOptions, preview
from bayesgui._gui import theme
from bayesgui._gui.channel import Channel
from bayesgui._gui.remedies import CONTROLS, with_controls
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import button, column, dialog_buttons, holder, row, scrolling
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.sentences import TERMS
from bayesgui._study.positive_class import is_guess, positive_position
from bayesgui._wording import by_class, counted

# By field of `ReadOptions`.
_TITLES = {
    field: CONTROLS[Remedy[field.upper()]]
    for field in ("label", "id_column", "specimens_in", "header_row", "sheet", "separator", "decimal", "encoding")
}
_FIXED_OPTIONS: dict[str, dict[Any, str]] = {
    "specimens_in": {"rows": "rows", "columns": "columns"},
    "header_row": {0: "none", **{number: str(number) for number in range(1, 101)}},
    "separator": {",": "comma", ";": "semicolon", "\t": "tab", " ": "blanks", "|": "bar"},
    "decimal": {".": "point (1.5)", ",": "comma (1,5)"},
    "encoding": {
        name: name for name in "utf_8 utf_16 cp1252 cp1250 cp1251 mac_roman gbk big5 shift_jis euc_kr".split()
    },
}
_COLUMN_CHOICES = ("label", "id_column")
_MOST_NOTE_LINES = 9
_MOST_LISTED = 200  # features; more are better chosen by rank, once imported
_Check = Qt.CheckState


class ChosenClasses(NamedTuple):
    compared: list[str] | None = None
    positive: str | None = None  # None while it is only a guess


class ImportDialog(QDialog):
    """`commit` may refuse with `InputError`. The classes are asked about only if `choose` is set."""

    def __init__(
        self,
        parent: QWidget,
        channel: Channel,
        source: Path | str,
        asked: ReadOptions,
        first: Preview,
        commit: Callable[[ImportedTable, ChosenClasses], object],
        choose: bool,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {source.name}" if isinstance(source, Path) else "Paste a table")
        self._channel, self._source, self._asked, self._commit, self._choose = channel, source, asked, commit, choose
        self.choices = {key: Choice(title, partial(self._change, key)) for key, title in _TITLES.items()}
        self._labels = {key: plain_label(title) for key, title in _TITLES.items()}
        grid = QGridLayout()
        for at, key in enumerate(_TITLES):
            grid.addWidget(self._labels[key], at // 4, at % 4 * 2, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(self.choices[key], at // 4, at % 4 * 2 + 1)
            grid.setColumnStretch(at % 4 * 2 + 1, 1)
        self.cells = QTableWidget()
        self.cells.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.cells.setTabKeyNavigation(False)
        self.cells.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.features, self.classes = QListWidget(), QListWidget()
        for widget, name in (
            (self.cells, "Preview"),
            (self.features, "Features to use"),
            (self.classes, "Classes to compare"),
        ):
            widget.setAccessibleName(name)
        self._chosen_positive: str | None = None
        self.positive = Choice(CONTROLS[Remedy.POSITIVE_CLASS], self._show_positive, TERMS["positive class"])
        self._positive_note = Text(tone="caution")
        self.classes.itemChanged.connect(lambda: self._show_positive(self._chosen_positive))
        self._many = Text(tone="muted")
        ticks = row(
            button("All", partial(self._tick_all, _Check.Checked)),
            button("None", partial(self._tick_all, _Check.Unchecked)),
        )
        self._ticks, lists = holder(ticks), QWidget()
        lists.setLayout(
            column(
                plain_label("Features to use"),
                (self.features, 2),
                self._many,
                self._ticks,
                Text("Classes to compare; the rest are predicted"),
                (self.classes, 1),
                plain_label(CONTROLS[Remedy.POSITIVE_CLASS], TERMS["positive class"]),
                self.positive,
                self._positive_note,
            )
        )
        lists.setFixedWidth(210)
        self.summary, self.notes, self.problem = Text(bold=True), Text(tone="caution"), Text(tone="bad")
        self._note_area = scrolling(self.notes, margin=0)
        buttons, self.import_button = dialog_buttons(self, "Import")
        self.setLayout(
            column(
                grid, (row((self.cells, 1), lists), 1), self.summary, self._note_area, self.problem, buttons, margin=10
            )
        )
        lists.setVisible(choose)
        self.resize(920, 600)
        channel.value.connect(self._show)
        channel.failed.connect(self._fail)
        self._show(first)
        self.import_button.setFocus()

    def accept(self) -> None:
        table = self._preview.table
        if table is None or not self.import_button.isEnabled():
            return
        if self._choose and self.features.count():
            table = replace(table, options=replace(table.options, features=tuple(_ticked(self.features))))
        try:
            self._commit(
                table, ChosenClasses(_ticked(self.classes), self.positive.key) if self._choose else ChosenClasses()
            )
        except InputError as error:
            self.problem.say(with_controls(advice_of(error)))
        else:
            super().accept()

    def done(self, result: int) -> None:
        self._channel.cancel()
        self._channel.value.disconnect(self._show)
        self._channel.failed.disconnect(self._fail)
        super().done(result)

    def _change(self, key: str, value: Any) -> None:
        # Another layout has other columns.
        forgotten = (
            {} if key in _COLUMN_CHOICES else {name: None for name in _COLUMN_CHOICES if getattr(self._asked, name)}
        )
        self._asked = replace(self._asked, **forgotten, **{key: value})
        self.import_button.setEnabled(False)
        self.summary.say("Reading…")
        self._channel.submit(preview, self._source, self._asked)

    def _fail(self, failure: Failure) -> None:
        self._show(replace(self._preview, table=None, problem=failure.message))

    def _show(self, found: Preview) -> None:
        self._preview, table = found, found.table
        self._show_choices(found)
        self._show_cells(found)
        self.problem.say(with_controls(found.problem))
        self.import_button.setEnabled(table is not None)
        self.summary.say(_summary(table) if table else "")
        self._show_notes([*map(with_controls, table.notes), *_odd_note(table)] if table else [])
        names = table.feature_names if table else ()
        _fill(self.features, names if len(names) <= _MOST_LISTED else (), (table and table.options.features) or ())
        self._many.say(
            f"{len(names):,} features. After importing, choose among them in the Features panel."
            if len(names) > _MOST_LISTED
            else ""
        )
        self.features.setVisible(len(names) <= _MOST_LISTED)
        self._ticks.setVisible(len(names) <= _MOST_LISTED)
        classes = class_names_in(table)[:_MOST_LISTED] if table else []
        _fill(self.classes, classes, classes)
        self._show_positive(self._chosen_positive)

    def _show_positive(self, chosen: str | None) -> None:
        """Where the names do not tell, a hasty Enter must not confirm the guess."""
        self._chosen_positive, names = chosen, _ticked(self.classes)
        likeliest, guess = names[positive_position(names, chosen)] if names else None, is_guess(names, chosen)
        options: dict[str | None, str] = {None: f"{likeliest} (a guess)"} if guess else {}
        self.positive.show_options(options | {name: name for name in names}, None if guess else likeliest)
        self._positive_note.say("Which class should the test detect?" if guess else "")

    def _show_notes(self, notes: list[str]) -> None:
        """Many of them scroll, to leave the table its room."""
        self.notes.say("\n".join(notes))
        needed = self.notes.heightForWidth(self.width() - 40) if notes else 0
        self._note_area.setFixedHeight(min(needed, _MOST_NOTE_LINES * self.fontMetrics().lineSpacing()))

    def _show_choices(self, found: Preview) -> None:
        columns = {"": "none", **{name: name for name in (*found.columns[:500], *found.columns[-20:])}}
        options = {
            **_FIXED_OPTIONS,
            "sheet": {name: name for name in found.sheets},
            "label": columns,
            "id_column": columns,
        }
        applies = {
            "sheet": bool(found.sheets),
            "separator": not found.sheets,
            "encoding": not found.sheets and isinstance(self._source, Path),
        }
        for key, choice in self.choices.items():
            current, offered = getattr(found.options, key), options[key]
            if (key, current) == ("separator", "tab"):
                current = "\t"
            if current is not None and current not in offered:
                offered = {current: str(current), **offered}
            choice.show_options(offered, current)
            choice.setEnabled(applies.get(key, True))
            self._labels[key].setEnabled(choice.isEnabled())

    def _show_cells(self, found: Preview) -> None:
        width = max(map(len, found.cells), default=0)
        self.cells.clear()
        self.cells.setRowCount(len(found.cells))
        self.cells.setColumnCount(width)
        roles = {found.options.label: "  (class)", found.options.id_column: "  (id)"}
        self.cells.setHorizontalHeaderLabels([name + roles.get(name, "") for name in found.columns[:width]])
        for line, texts in enumerate(found.cells):
            for place, text in enumerate(texts):
                self.cells.setItem(line, place, item := QTableWidgetItem(text))
                if found.columns and found.columns[place] == found.options.label:
                    item.setForeground(theme.colour("link"))
        self.cells.resizeColumnsToContents()

    def _tick_all(self, state: _Check) -> None:
        for at in range(self.features.count()):
            self.features.item(at).setCheckState(state)


def _summary(table: ImportedTable) -> str:
    names, counts = class_names_in(table), Counter(table.labels)
    sizes = [
        by_class(names[:12], [counts[name] for name in names[:12]]),
        "…" if len(names) > 12 else "",
        f"to predict: {counts[None]:,}" if None in counts else "",
    ]
    return f"{counted(len(table.labels), 'specimen')} ({'; '.join(filter(None, sizes))})"


def _odd_note(table: ImportedTable) -> list[str]:
    if not table.odd_cells:
        return []
    first = [
        f"row {table.rows[at]}, {table.feature_names[feature]}: '{text}'"
        for (at, feature), text in sorted(table.odd_cells.items())[:3]
    ]
    more = "; …" if len(table.odd_cells) > 3 else ""
    return [
        f"Not numbers: {counted(len(table.odd_cells), 'cell')} ({'; '.join(first)}{more}). Their specimens are left "
        "out while those features are in use; see Data > Substitute."
    ]


def _fill(widget: QListWidget, names: Any, ticked: Any) -> None:
    widget.clear()
    widget.addItems(list(names))
    for at, name in enumerate(names):
        widget.item(at).setCheckState(_Check.Checked if name in ticked else _Check.Unchecked)


def _ticked(widget: QListWidget) -> list[str]:
    return [item.text() for item in map(widget.item, range(widget.count())) if item.checkState() == _Check.Checked]
