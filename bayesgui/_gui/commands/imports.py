"""Commands that import a table: as a new study, a further batch, a test set or a pilot."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from bayesgui._editing.deciding import decided
from bayesgui._editing.lock import Edit
from bayesgui._editing.pilots import with_pilot_table
from bayesgui._errors import InputError
from bayesgui._export.specimen_sheet import pilot_table
from bayesgui._formats import appending, importing
from bayesgui._formats.files import STUDY_SUFFIX
from bayesgui._formats.growing_sheet import LaterTable
from bayesgui._formats.tables.model import PASTED, ImportedTable, Preview, ReadOptions
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.live import LiveResults
from bayesgui._gui.modal_jobs import ModalJobs
from bayesgui._gui.widgets.layouts import run_dialog
from bayesgui._gui.widgets.text import ask
from bayesgui._presenting.import_words import added_sentence, remarks_on_later_table
from bayesgui._presenting.interim_looks import is_a_batch, looks_around_a_batch
from bayesgui._reviewing import new_questions
from bayesgui._storing.study_file import is_study_file, load_study
from bayesgui._study import edits
from bayesgui._study.columns import with_features
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed


class ImportCommands(QObject):
    def __init__(self, window: QWidget, live: LiveResults, modal_jobs: ModalJobs) -> None:
        super().__init__(window)
        self._window, self._live, self._document, self._jobs = window, live, live.document, modal_jobs

    def new_study(self, source: Path | str) -> Study | None:
        made = list[Study]()
        self._confirm(
            source, lambda study: made.append(importing.with_plan_of(study, self._document.study)), is_first=True
        )
        return made[0] if made else None

    def append(self, path: Path | None = None) -> None:
        if path := path or self._choose("Add specimens"):
            self._add(path)

    def predict(self) -> bool:
        path = self._choose("Specimens to predict")
        return bool(path and self._confirm(path, partial(self._append_to_predict, name=path.name), label=""))

    def _append_to_predict(self, table: ImportedTable, name: str) -> None:
        later = LaterTable.of(self._document.study, table, name)
        if not (later.new_rows or later.needs_an_answer):
            self._document.select(later.study.specimens.keys[later.known])
            raise InputError(
                "There is nothing new to predict: the study has every one of these specimens, going by their ids or "
                "values. They are now selected, and the Specimens table has their calls."
            )
        self._append(table, name)

    def paste(self) -> None:
        text, study = QGuiApplication.clipboard().text(), self._document.study
        if not text.strip():
            return
        found = self._preview(text, ReadOptions())
        if found and not found.table:
            unlabelled = self._preview(text, ReadOptions(label=""))
            found = unlabelled if unlabelled and unlabelled.table else found
        if not found:
            return
        names, table = [study.features[each].name for each in self._live.features], found.table
        if table and table.options.header_row == 0 and len(table.feature_names) == len(names):
            # Without a header, the columns are the features in use, in order.
            features = (structs.replace(each, name=name) for each, name in zip(table.features, names, strict=True))
            named = replace(table, columns=with_features(table.columns, features))
            if self._document.attempt("paste", self._settled, appending.append_table, named, PASTED, Origin.TYPED):
                self._document.noted.emit(f"Pasted {counted(len(table.ids), 'specimen')} as {listed(names)}.")
        else:
            self._add(text)

    def choose_test_file(self) -> None:
        if path := self._choose("Specimens to test on"):
            self._confirm(
                path,
                lambda table: self._document.apply(
                    "add a test file", self._settled, appending.with_test_table, table, path.name
                ),
            )

    def choose_pilot(self) -> bool:
        title, kinds = "Pilot specimens, apart from this study's own", f"{prompts.TABLES} *{STUDY_SUFFIX}"
        if not (path := prompts.file_to_open(self._window, title, f"Tables and studies ({kinds})")):
            return False

        def commit(table: ImportedTable) -> None:
            self._document.apply("borrow from a pilot", with_pilot_table, table, path.name)

        if not is_study_file(path):
            return self._confirm(path, commit)
        table = self._jobs.run(f"Reading {path.name}", _table_of_study, path)
        return bool(table) and self._document.attempt("borrow from a pilot", with_pilot_table, table, path.name)

    def _add(self, source: Path | str) -> None:
        before = self._document.study
        if len(before.specimens):
            self._confirm(source, lambda table: self._append(table, _name(source), gesture=before))
        elif first := self.new_study(source):
            self._document.apply(
                "add specimens" if isinstance(source, Path) else "paste", lambda _: first, gesture=before
            )
            self._document.replaced.emit()
        self._record_looks(before)

    def _record_looks(self, before: Study) -> None:
        """Record the look that a batch brings, in the same step of the undo history."""
        after = self._document.study
        if is_a_batch(before, after):
            looks = self._jobs.run("Recording this look", looks_around_a_batch, before, after, date.today())
            if looks is None:
                self._document.noted.emit("The specimens were added, but this look was not recorded.")
            else:
                self._document.apply("record a look", edits.record, looks=looks, gesture=before)

    def _append(self, table: ImportedTable, name: str, gesture: object = None) -> None:
        study, later = self._document.study, LaterTable.of(self._document.study, table, name)
        known_rows = prompts.ask_about_differences(self._window, later) if later.needs_an_answer else "keep"
        if known_rows is None:
            raise InputError("Nothing was added.")
        self._document.apply("add specimens", self._settled, lambda _: later.added(known_rows), gesture=gesture)
        added = self._document.study
        self._document.select(added.specimens.keys[len(study.specimens) :])
        self._document.noted.emit(
            " ".join([added_sentence(later, known_rows), *remarks_on_later_table(later, table, added)])
        )

    def _settled(self, before: Study, add: Edit, *arguments: Any) -> Study:
        """Add a table, decide what it makes clear, and ask about the rest."""
        if (study := add(before, *arguments)) is before:
            return before
        for matter in new_questions(before, study := decided(study)):
            parent = QApplication.activeModalWidget() or self._window
            answer = ask(parent, f"{matter.evidence} {matter.question}", matter.yes.label, matter.no.label)
            if answer is None or (answer == matter.yes.label and matter.code == "other_units"):
                raise InputError("Nothing was added.")
            study = matter.answered(study, answer == matter.yes.label)
        return study

    def _choose(self, title: str) -> Path | None:
        return prompts.file_to_open(self._window, title, f"Tables ({prompts.TABLES})")

    def _preview(self, source: Path | str, options: ReadOptions) -> Preview | None:
        from bayesgui._formats.tables.reader import preview

        return self._jobs.run(f"Reading {_name(source)}", preview, source, options)

    def _confirm(
        self,
        source: Path | str,
        commit: Callable[[Any], object],
        label: str | None = None,
        is_first: bool = False,
    ) -> bool:
        from bayesgui._gui.dialogs.import_table import ImportDialog

        asked = ReadOptions() if is_first else replace(appending.options_like(self._document.study), label=label)
        first = self._preview(source, asked)
        if first and not is_first and asked.label is None:
            label = appending.column_of_known_classes(self._document.study, first)
            if label != first.options.label and (label or not first.table):
                again = self._preview(source, other := replace(asked, label=label or ""))
                first, asked = (again, other) if again is None or again.table else (first, asked)
        if not first:
            return False
        study = None if is_first else self._document.study
        return run_dialog(ImportDialog(self._window, self._jobs.channel, source, asked, first, commit, study))


def _name(source: Path | str) -> str:
    return source.name if isinstance(source, Path) else PASTED


def _table_of_study(path: Path) -> Iterator[ImportedTable]:
    yield pilot_table(load_study(path))
