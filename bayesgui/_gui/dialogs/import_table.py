"""The import dialog, which shows how a table was read and lets the user correct every guess."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from bayesgui._editing.deciding import decided, with_first_decisions
from bayesgui._engine.worker import Failure
from bayesgui._errors import InputError, Remedy, advice_of, remedies_of
from bayesgui._formats import table_facts
from bayesgui._formats.importing import draft_study, is_too_wide, ready_to_analyse, with_classes_chosen
from bayesgui._formats.tables.model import PASTED, ImportedTable, Preview, ReadOptions
from bayesgui._formats.tables.reader import preview
from bayesgui._gui import theme
from bayesgui._gui.dialogs.column_editor import ClassEditor, ColumnEditor
from bayesgui._gui.dialogs.editing import parse_formulas
from bayesgui._gui.dialogs.preparing import RecipeControls
from bayesgui._gui.dialogs.prompts import dropped_file
from bayesgui._gui.dialogs.questions import QuestionList
from bayesgui._gui.dialogs.reading_controls import ReadingControls
from bayesgui._gui.live import Channel
from bayesgui._gui.remedies import CONTROLS, with_controls, with_later_controls
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import checkbox, column, dialog_buttons, holder, row, scrolling
from bayesgui._gui.widgets.table import make_compact
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._jobs import Stage
from bayesgui._presenting import import_words
from bayesgui._presenting.decisions import decisions_of
from bayesgui._presenting.terms import TERMS
from bayesgui._study import column_edits
from bayesgui._study.class_names import is_guess, positive_position
from bayesgui._study.column_list import design_roles
from bayesgui._study.columns import FEATURE_ROLES, Role
from bayesgui._study.formula import FORMULA_SYNTAX
from bayesgui._study.recipe_edits import prepare
from bayesgui._study.records import Settled
from bayesgui._study.study import Study

_COLUMN_CHOICES = ("label", "id_column", "subject", "batch")
_KEEPING_COLUMNS = (*_COLUMN_CHOICES, "missing", "skip_hidden", "decimal", "stated")
_MOST_NOTE_LINES = 7
_OPTIONS = {"class": "label", "id": "id_column", "batch": "batch", "subject": "subject"}  # by role
# The codes of decisions that the controls and the table of columns show.
_SHOWN_BY_CONTROLS = ("class_column", "positive_class", "batch", "limits", "covariates", "ignored", "kind")
_WIDE = 5  # features in use, from which normalising is offered


class ImportDialog(QDialog):
    """Previews a table. On Import, `commit` is given the table, and may refuse with `InputError`.

    For a first table, `study` is None. Its columns, classes and recipes are then asked about, and `commit` is given the
    new study in place of the table.
    """

    def __init__(
        self,
        parent: QWidget,
        channel: Channel,
        source: Path | str,
        asked: ReadOptions,
        first: Preview,
        commit: Callable[[Any], object],
        study: Study | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {source.name}" if isinstance(source, Path) else "Paste a table")
        self._channel, self._source, self._asked, self._commit = channel, source, asked, commit
        self._is_first, self._declines_limits = study is None, bool(study and Settled("limits") in study.settled)
        self._with_controls = with_controls if self._is_first else with_later_controls
        self.draft: Study | None = None
        self._edits: list[Callable[[Study], Study]] = []  # of the draft, to be made again when the table is read again
        self.reading = ReadingControls(source, self._change)
        self.choices = self.reading.choices
        self.cells = QTableWidget()
        self.cells.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.cells.horizontalHeader().setMaximumSectionSize(220)
        make_compact(self.cells, "Preview")
        lists = self._lists()
        self.summary, self.notes, self.problem = Text(bold=True), Text(tone="caution"), Text(tone="bad")
        self.questions, self._note_area = QuestionList(), scrolling(self.notes, margin=0)
        recipes = self._recipe_rows()
        tip = "How the file is read, a sample sheet, subjects, batches, missing codes, normalising and formulas."
        self.more = checkbox("More choices", lambda _: self._show_findings(), tip)
        buttons, self.import_button = dialog_buttons(self, "Import")
        self.questions.changed.connect(lambda: self._show_positive(self._chosen_positive))
        first_parts = self.summary, self.questions, self.reading, *recipes
        middle = row((self.cells, 1), (lists, 1))
        self.setLayout(
            column(*first_parts, (middle, 1), self._note_area, self.problem, row(self.more, (buttons, 1)), margin=10)
        )
        lists.setVisible(self._is_first)
        self.setAcceptDrops(True)
        self.resize(1100, 660)
        channel.value.connect(self._show)
        channel.failed.connect(self._fail)
        channel.staged.connect(self._show_stage)
        self._show(first)
        self.import_button.setFocus()

    def _lists(self) -> QWidget:
        self.columns, self.classes = ColumnEditor(self._attempt, self._use), ClassEditor(self._attempt)
        self.columns.show_remarks_in_table()
        self._chosen_positive: str | None = None
        self.positive = Choice(CONTROLS[Remedy.POSITIVE_CLASS], self._show_positive, TERMS["positive class"])
        self._positive_note = Text(tone="caution")
        label = plain_label(CONTROLS[Remedy.POSITIVE_CLASS], TERMS["positive class"])
        self._positive_box = holder(column(label, self.positive, self._positive_note, None))
        classes = row((self.classes, 1), (self._positive_box, 1))
        return holder(column((self.columns, 1), classes))

    def _recipe_rows(self) -> list[QWidget]:
        self.recipes = recipes = RecipeControls(self._show_findings)
        self.derive = QLineEdit(placeholderText="such as: ratio = IL6 / IL10")
        self.derive.setAccessibleName("Derive")
        self.derive.setToolTip(tooltip(f"{FORMULA_SYNTAX} Put a semicolon between two formulas."))
        fields = (recipes.normalise, self.derive)
        self._scaling = holder(
            row(*(part for each in fields for part in (plain_label(each.accessibleName()), (each, 1))))
        )
        self._limits = holder(row(recipes.limits, None))
        return [self._scaling, self._limits]

    def accept(self) -> None:
        table = self._preview.table
        if table is None or not self.import_button.isEnabled():
            return
        try:
            self._commit(self._new_study(self.draft) if self.draft else _as_proposed(table))
        except InputError as error:
            self.problem.say(self._with_controls(advice_of(error)))
        else:
            super().accept()

    def _new_study(self, draft: Study) -> Study:
        changes = replace(self.recipes.changes, derive=parse_formulas(self.derive.text()))
        study = self.questions.answered(draft)
        positive = study.settings.positive_class if study.settings.follow_up else self.positive.key
        study = prepare(with_classes_chosen(study, study.used_class_names, positive), changes)
        return ready_to_analyse(decided(study))

    def _attempt(self, text: str, edit: Callable[..., Study], *arguments: Any) -> None:
        if edit is column_edits.set_role and (changes := self._reading_for(*arguments)):
            # The reader settles what a row is, so the table is read again.
            if arguments[1] not in _OPTIONS:
                self._edits.append(lambda study: edit(study, *arguments))
            self._change(**changes)
        elif self.draft:
            try:
                self.draft, problem = edit(self.draft, *arguments), ""
                self._edits.append(lambda study: edit(study, *arguments))
            except InputError as error:
                problem = self._with_controls(advice_of(error))
            self.problem.say(problem)
            self._show_draft()

    def _reading_for(self, names: list[str], role: Role) -> dict[str, Any]:
        """The options that change if these columns get this role."""
        roles, changes = design_roles(self.draft) if self.draft else {}, dict[str, Any]()
        if role in _OPTIONS and role != "subject" and len(names) > 1:
            return {}  # the edit says why not
        if role in FEATURE_ROLES and not roles.keys() >= set(names):
            return {}  # among other columns, those that say what a row is are passed over
        subjects = [name for name, each in roles.items() if each == "subject"]
        for earlier in {roles[name] for name in names if roles.get(name) in _OPTIONS} - {role}:
            if earlier == "subject":
                changes["subject"] = tuple(name for name in subjects if name not in names)
            elif role != "subject":
                changes[_OPTIONS[earlier]] = None if earlier == "class" else ""
        if role in _OPTIONS:
            changes[_OPTIONS[role]] = tuple(dict.fromkeys([*subjects, *names])) if role == "subject" else names[0]
            changes["stated"] = tuple(name for name in self._asked.stated if name not in names)
        elif changes:
            changes["stated"] = (*self._asked.stated, *names)
        return changes

    def _use(self, features: list[int], is_used: bool) -> None:
        if draft := self.draft:
            self._attempt("", column_edits.set_in_use, [draft.features[each].name for each in features], is_used)

    def done(self, result: int) -> None:
        self._channel.cancel()
        self._channel.value.disconnect(self._show)
        self._channel.failed.disconnect(self._fail)
        self._channel.staged.disconnect(self._show_stage)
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
        if changes.keys() & {"sheet", "block"}:
            forgotten |= {"block": None, "long": None, "names_column": None, "headings": None}
        self._asked = replace(self._asked, **forgotten | changes)
        self.import_button.setEnabled(False)
        self.summary.say("Reading…")
        self._channel.submit(preview, self._source, self._asked)

    def _show_stage(self, stage: Stage) -> None:
        self.summary.say(f"{stage.text}: {stage.share:.0%}")

    def _fail(self, failure: Failure) -> None:
        self._show(replace(self._preview, table=None, problem=failure.message))

    def _show(self, found: Preview) -> None:
        self._preview, table = found, found.table
        self._show_cells(found)
        self.problem.say(self._with_controls(found.problem))
        self.import_button.setEnabled(table is not None)
        self.draft = None
        if table and self._is_first:
            draft = draft_study(table, self._source.name if isinstance(self._source, Path) else PASTED)
            self.draft = with_first_decisions(draft, are_features_chosen=False)
            for edit in self._edits:
                with suppress(InputError):  # another reading has other columns and classes
                    self.draft = edit(self.draft)
        self._show_draft()

    def _show_draft(self) -> None:
        self.columns.setEnabled(self.draft is not None)
        self.classes.setEnabled(self.draft is not None)
        if self.draft:
            self.columns.show_study(self.draft, set(self.draft.used_features))
            self.classes.show_study(self.draft)
        self.questions.show_questions(self.draft)
        self._show_positive(self._chosen_positive)
        self._show_findings()

    def _show_findings(self) -> None:
        table, shows_all = self._preview.table, self.more.isChecked()
        proposed = table_facts.proposed_subject(table) if table and not self.draft else ()
        subject = proposed or (table.subject if table else self._asked.subject or ())
        self.reading.show_preview(self._preview, self.draft.subject_columns if self.draft else subject, shows_all)
        summary = (
            import_words.study_summary(self.draft)
            if self.draft
            else table and import_words.table_summary(table, subject)
        )
        self.summary.say(summary or "")
        notes = import_words.notes_by_consequence(table, self._limits_are_treated) if table else []
        if self.draft:  # the table of columns says it better
            notes = [note for note in notes if not {Remedy.ROLE, Remedy.KIND}.intersection(remedies_of(note))]
            decided_ones = [made for made in decisions_of(self.draft) if made.code not in _SHOWN_BY_CONTROLS]
            notes[:0] = [decision.message for decision in decided_ones]
            notes += [import_words.wide_table_note(self.draft)] if is_too_wide(self.draft) else []
        elif table and proposed:
            notes.insert(0, import_words.subject_note(table))
        self._show_notes(list(map(self._with_controls, notes)))
        self._scaling.setVisible(False)
        self._limits.setVisible(False)
        if table and self.draft:
            self._show_recipes(table, self.draft, shows_all)

    @property
    def _limits_are_treated(self) -> bool:
        return self.recipes.changes.limits is not False and not self._declines_limits

    def _show_recipes(self, table: ImportedTable, draft: Study, shows_all: bool) -> None:
        recipes, in_use = self.recipes, list(draft.used_features)
        recipes.offer(draft)
        recipes.limits.setChecked(
            draft.preparation.treats_limits if recipes.changes.limits is None else recipes.changes.limits
        )
        is_wide, is_changed = len(in_use) >= _WIDE, bool(recipes.changes.normalise or self.derive.text())
        self._scaling.setVisible(shows_all or is_wide or is_changed or "ct" in draft.kinds)
        self._limits.setVisible(bool(shows_all or import_words.has_limits(table) or recipes.limits.isChecked()))

    def _show_positive(self, chosen: str | None) -> None:
        """Offer the positive class. A guess has its own entry, so that a hasty Enter does not confirm it."""
        self._chosen_positive, names = chosen, self.draft.used_class_names if self.draft else []
        likeliest, guess = names[positive_position(names, chosen)] if names else None, is_guess(names, chosen)
        options: dict[str | None, str] = {None: f"{likeliest} (a guess)"} if guess else {}
        self.positive.show_options(options | {name: name for name in names}, None if guess else likeliest)
        self._positive_note.say("Which class should the test detect?" if guess else "")
        self._positive_box.setVisible(self.questions.follow_up.isHidden())  # or else the event is the positive class

    def _show_notes(self, notes: list[str]) -> None:
        """Show the notes. Many of them scroll, to leave the table its room."""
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


def _as_proposed(table: ImportedTable) -> ImportedTable:
    """The table with its proposed subject columns, which the user has seen and not rejected."""
    proposed = table_facts.proposed_subject(table)
    return table_facts.with_subjects(table, proposed) if proposed else table
