"""How a table was read, with every guess open to correction."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from bayesgui._engine.worker import Failure
from bayesgui._errors import InputError, Remedy, advice_of
from bayesgui._formats import table_facts
from bayesgui._formats.importing import Chosen
from bayesgui._formats.tables.model import ImportedTable, Preview, ReadOptions
from bayesgui._formats.tables.reader import preview
from bayesgui._gui import theme
from bayesgui._gui.channel import Channel
from bayesgui._gui.dialogs.formula import formulas_in
from bayesgui._gui.dialogs.preparing import RecipeControls
from bayesgui._gui.dialogs.prompts import dropped_file
from bayesgui._gui.dialogs.reading_controls import ReadingControls
from bayesgui._gui.remedies import CONTROLS, with_controls, with_later_controls
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.item_views import TickList, make_compact
from bayesgui._gui.widgets.layouts import button, checkbox, column, dialog_buttons, holder, row, scrolling
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._numerals import numbers_among
from bayesgui._presenting import import_words
from bayesgui._presenting.terms import TERMS
from bayesgui._study.formula import HOW_TO_WRITE
from bayesgui._study.positive_class import is_guess, positive_position
from bayesgui._study.recipe_edits import commonest_quantity

_COLUMN_CHOICES = ("label", "id_column", "subject", "batch")
_KEEPING_COLUMNS = (*_COLUMN_CHOICES, "missing", "skip_hidden", "decimal")
_MOST_NOTE_LINES = 7
_MOST_LISTED = 200  # features; more are better chosen by rank, once imported
_WIDE = 5  # features in use, from which normalising and filling in are offered


class ImportDialog(QDialog):
    """`commit` may refuse with `InputError`. Classes and recipes are asked about only if `choose` is set."""

    def __init__(
        self,
        parent: QWidget,
        channel: Channel,
        source: Path | str,
        asked: ReadOptions,
        first: Preview,
        commit: Callable[[ImportedTable, Chosen], object],
        choose: bool,
        treats_limits: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {source.name}" if isinstance(source, Path) else "Paste a table")
        self._channel, self._source, self._asked, self._commit, self._choose = channel, source, asked, commit, choose
        self._treats_limits, self._with_controls = treats_limits, with_controls if choose else with_later_controls
        self.reading = ReadingControls(source, self._change)
        self.choices = self.reading.choices
        self.cells = QTableWidget()
        self.cells.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.cells.horizontalHeader().setMaximumSectionSize(220)
        make_compact(self.cells, "Preview")
        lists = self._lists()
        self.summary, self.notes, self.problem = Text(bold=True), Text(tone="caution"), Text(tone="bad")
        self.question, self._note_area = Text(tone="caution", bold=True), scrolling(self.notes, margin=0)
        recipes = self._recipe_rows()
        tip = "A sample sheet, subjects, batches, missing codes, normalising and derived features."
        self.more = checkbox("More choices", lambda _: self._show_findings(), tip)
        buttons, self.import_button = dialog_buttons(self, "Import")
        words = self.summary, self.question, self._note_area, self.problem
        middle = row((self.cells, 1), lists)
        self.setLayout(column(self.reading, (middle, 1), *recipes, *words, row(self.more, (buttons, 1)), margin=10))
        lists.setVisible(choose)
        self.setAcceptDrops(True)
        self.resize(1000, 640)
        channel.value.connect(self._show)
        channel.failed.connect(self._fail)
        self._show(first)
        self.import_button.setFocus()

    def _lists(self) -> QWidget:
        self.features, self.classes = TickList(CONTROLS[Remedy.FEATURES]), TickList(CONTROLS[Remedy.CLASSES])
        self._chosen_positive: str | None = None
        self.positive = Choice(CONTROLS[Remedy.POSITIVE_CLASS], self._show_positive, TERMS["positive class"])
        self._positive_note = Text(tone="caution")
        self.classes.itemChanged.connect(lambda: self._show_positive(self._chosen_positive))
        self._many = Text(tone="muted")
        ticks = row(
            button("All", partial(self.features.tick_all, True)),
            button("None", partial(self.features.tick_all, False)),
        )
        self._ticks = holder(ticks)
        for widget in (self.features, self.classes):
            widget.setMinimumHeight(3 * self.fontMetrics().height())
        lists = holder(
            column(
                plain_label(CONTROLS[Remedy.FEATURES]),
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
        return lists

    def _recipe_rows(self) -> list[QWidget]:
        self.recipes = recipes = RecipeControls(self._show_findings)
        self.derive = QLineEdit(placeholderText="such as: ratio = IL6 / IL10")
        self.derive.setAccessibleName("Derive")
        self.derive.setToolTip(tooltip(f"{HOW_TO_WRITE} Put a semicolon between two formulas."))
        fields = (recipes.quantity, recipes.normalise, self.derive)
        self._scaling = holder(
            row(*(part for each in fields for part in (plain_label(each.accessibleName()), (each, 1))))
        )
        self._gaps = holder(row(recipes.limits, recipes.fill_in, None))
        return [self._scaling, self._gaps]

    def accept(self) -> None:
        table = self._preview.table
        if table is None or not self.import_button.isEnabled():
            return
        if self._choose and self.features.count():
            table = replace(table, options=replace(table.options, features=tuple(self.features.ticked)))
        if proposed := import_words.proposed_subject(table):
            table = table_facts.with_subjects(table, proposed)
        wishes = replace(self.recipes.wishes, derive=formulas_in(self.derive.text()))
        try:
            self._commit(table, Chosen(self.classes.ticked, self.positive.key, wishes) if self._choose else Chosen())
        except InputError as error:
            self.problem.say(self._with_controls(advice_of(error)))
        else:
            super().accept()

    def done(self, result: int) -> None:
        self._channel.cancel()
        self._channel.value.disconnect(self._show)
        self._channel.failed.disconnect(self._fail)
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()[:1]))

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_file(self, event):
            self.reading.choose_sample_sheet(path)

    def _change(self, **changes: Any) -> None:
        # Another layout has other columns.
        stale = () if changes.keys() <= set(_KEEPING_COLUMNS) else _COLUMN_CHOICES
        forgotten: dict[str, Any] = {name: None for name in stale if getattr(self._asked, name)}
        if "sheet" in changes:
            forgotten |= {"long": None, "names_column": None, "headings": None}
        self._asked = replace(self._asked, **forgotten | changes)
        self.import_button.setEnabled(False)
        self.summary.say("Reading…")
        self._channel.submit(preview, self._source, self._asked)

    def _fail(self, failure: Failure) -> None:
        self._show(replace(self._preview, table=None, problem=failure.message))

    def _show(self, found: Preview) -> None:
        self._preview, table = found, found.table
        self._show_cells(found)
        self.problem.say(self._with_controls(found.problem))
        self.import_button.setEnabled(table is not None)
        self._codes = import_words.code_note(table, numbers_among(found.options.missing or ())) if table else []
        names = table.feature_names if table else ()
        self.features.show_names(names if len(names) <= _MOST_LISTED else (), (table and table.options.features) or ())
        self._many.say(
            f"{len(names):,} features. After importing, choose among them in the Features panel."
            if len(names) > _MOST_LISTED
            else ""
        )
        self.features.setVisible(len(names) <= _MOST_LISTED)
        self._ticks.setVisible(len(names) <= _MOST_LISTED)
        classes = table_facts.class_names_in(table)[:_MOST_LISTED] if table else []
        self.classes.show_names(classes, table_facts.usual_classes(table) if table else ())
        self._show_positive(self._chosen_positive)
        self._show_findings()

    def _show_findings(self) -> None:
        table, shows_all = self._preview.table, self.more.isChecked()
        proposed = import_words.proposed_subject(table) if table else ()
        subject = proposed or (table.subject if table else self._asked.subject or ())
        self.reading.show_preview(self._preview, subject, bool(self._codes), shows_all)
        self.summary.say(import_words.table_summary(table, subject) if table else "")
        self.question.say(import_words.subject_question(table) if table and proposed else "")
        treats_limits = self._treats_limits or bool(self.recipes.wishes.limits)
        notes = import_words.notes_by_consequence(table, treats_limits) if table else []
        self._show_notes(list(map(self._with_controls, [*self._codes, *notes])))
        self._scaling.setVisible(False)
        self._gaps.setVisible(False)
        if table and self._choose:
            self._show_recipes(table, shows_all)

    def _show_recipes(self, table: ImportedTable, shows_all: bool) -> None:
        recipes, wishes, names = self.recipes, self.recipes.wishes, set(table.options.features or ())
        in_use = [at for at, name in enumerate(table.feature_names) if name in names]
        quantity = commonest_quantity(table.quantities[at] for at in in_use)
        is_amount = (wishes.quantity or quantity) == "amount"  # which may be divided by a weight, say
        fit = [
            at
            for at, each in enumerate(table.quantities)
            if at not in table.categories and (each != "other" or is_amount)
        ]
        recipes.offer([table.feature_names[at] for at in fit], quantity)
        is_wide, is_wished = len(in_use) >= _WIDE, bool(wishes.quantity or wishes.normalise or self.derive.text())
        self._scaling.setVisible(shows_all or is_wide or is_wished or "ct" in table.quantities)
        has_gaps = is_wide and np.count_nonzero(np.isnan(table.values[:, in_use])) > len(table.odd_cells)
        offers = {recipes.limits: import_words.has_limits(table), recipes.fill_in: has_gaps}
        for box, applies in offers.items():
            box.setVisible(bool(shows_all or applies or box.isChecked()))
        self._gaps.setVisible(not all(box.isHidden() for box in offers))

    def _show_positive(self, chosen: str | None) -> None:
        """Where the names do not tell, a hasty Enter must not confirm the guess."""
        self._chosen_positive, names = chosen, self.classes.ticked
        likeliest, guess = names[positive_position(names, chosen)] if names else None, is_guess(names, chosen)
        options: dict[str | None, str] = {None: f"{likeliest} (a guess)"} if guess else {}
        self.positive.show_options(options | {name: name for name in names}, None if guess else likeliest)
        self._positive_note.say("Which class should the test detect?" if guess else "")

    def _show_notes(self, notes: list[str]) -> None:
        """Many of them scroll, to leave the table its room."""
        self.notes.say("\n".join(notes))
        needed = self.notes.heightForWidth(self.width() - 40) if notes else 0
        self._note_area.setFixedHeight(min(needed, _MOST_NOTE_LINES * self.fontMetrics().lineSpacing()))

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
