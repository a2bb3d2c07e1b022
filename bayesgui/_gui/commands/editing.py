"""Edits of specimens, classes, features and the prior that start from a menu."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QColorDialog, QWidget

from bayesgui._editing.pilots import pilot_on
from bayesgui._editing.practice import practice_setting
from bayesgui._editing.priors import prior_from_unused_features
from bayesgui._editing.subsets import keep_only, validate_on
from bayesgui._errors import InputError
from bayesgui._fitting.priors import check_same_classes
from bayesgui._formats.prior_file import load_prior, save_prior
from bayesgui._gui.copying import copy_specimens
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.dialogs.editing import ask_derived_to_delete, ask_formula, ask_practice, ask_substitute
from bayesgui._gui.dialogs.follow_up import ask_follow_up
from bayesgui._gui.dialogs.preparing import ask_preparation
from bayesgui._gui.dialogs.subsets import ask_contrast, ask_filter, ask_grey_zone, ask_rows
from bayesgui._gui.live import LiveResults
from bayesgui._gui.modal_jobs import ModalJobs
from bayesgui._gui.widgets.text import tell
from bayesgui._presenting.specimen_table import SpecimenTable
from bayesgui._study import class_edits, edits, recipe_edits
from bayesgui._study.contrasts import add_contrast
from bayesgui._study.detection_limits import odd_texts, substitute
from bayesgui._study.feature_deletion import delete_derived
from bayesgui._study.study import Study


class EditCommands(QObject):
    def __init__(self, window: QWidget, live: LiveResults, jobs: ModalJobs) -> None:
        super().__init__(window)
        self._window, self._live, self._document, self._jobs = window, live, live.document, jobs

    def on_selection(self, text: str, edit: Callable[..., Study], *arguments: object) -> None:
        self._document.attempt(text, edit, self._document.selection, *arguments)

    def clipboard(self, verb: str, otherwise: Callable[[], object]) -> None:
        """Copy or paste in the table that has the focus, if one does."""
        getattr(QApplication.focusWidget(), verb, otherwise)()

    def copy_selection(self) -> None:
        study, features = self._document.study, self._live.features
        rows = np.flatnonzero(study.specimens.having(self._document.selection))
        id_features_class = [0, *range(2, 2 + len(features)), 1]
        copy_specimens(self._jobs, SpecimenTable(study, features), rows, id_features_class, headed=True)

    def exclude(self) -> None:
        def commit(reason: str) -> None:
            if not reason.strip():
                raise InputError("Give a reason; the report will list it.")
            self.on_selection("exclude", edits.exclude, reason)

        prompts.ask_text(self._window, "Exclude", "Why are these specimens left out?", "", commit)

    def add_class(self) -> None:
        document = self._document
        if self._ask_name("Add a class", f"class {len(document.study.classes) + 1}", class_edits.add_class):
            document.activate_class(len(document.study.classes) - 1)

    def rename_class(self) -> None:
        index = self._document.active_class
        self._ask_name("Rename the class", self._document.study.classes[index].name, class_edits.rename_class, index)

    def recolour_class(self) -> None:
        index = self._document.active_class
        colour = QColorDialog.getColor(QColor(self._document.study.classes[index].colour), self._window)
        if colour.isValid():
            self._document.attempt("recolour a class", class_edits.change_class, index, colour=colour.name())

    def add_feature(self) -> None:
        self._ask_name("Add a feature", f"Marker {len(self._document.study.features) + 1}", edits.add_feature)

    def rename_feature(self, index: int) -> None:
        self._ask_name("Rename the feature", self._document.study.features[index].name, edits.rename_feature, index)

    def substitute(self) -> None:
        if texts := odd_texts(self._document.study):
            commit = partial(self._document.apply, "substitute", substitute)
            ask_substitute(self._window, self._document.study, texts, commit)
        else:
            tell(self._window, "Every cell of the features in use is a number or empty.")

    def prepare(self) -> None:
        commit = partial(self._document.apply, "prepare the values", recipe_edits.prepare)
        ask_preparation(self._window, self._document.study, commit)

    def derive(self) -> None:
        def edit(study: Study, name: str, text: str) -> Study:
            if study.selection.select_top:  # or it would only be one more candidate, and seem to have vanished
                study = edits.pick_features(study, self._live.features, seeing_ranks=False)
            return edits.with_choice_counted(study, recipe_edits.derive(study, name, text))

        ask_formula(self._window, self._document.study, partial(self._document.apply, "derive a feature", edit))

    def delete_derived(self) -> None:
        commit = partial(self._document.apply, "delete a derived feature", delete_derived)
        ask_derived_to_delete(self._window, self._document.study, commit)

    def keep_only(self) -> None:
        ask_filter(self._window, self._document.study, partial(self._document.apply, "keep only some", keep_only))

    def validate_on(self) -> None:
        commit = partial(self._document.apply, "choose the validation specimens", validate_on)
        note = "The specimens with these values, such as a second cohort, will only test the classifier."
        study = self._document.study
        ask_rows(self._window, study, "Validate on a column's value", note, study.settings.validate_on, commit)

    def pilot_on(self) -> bool:
        commit = partial(self._document.apply, "borrow from a pilot", pilot_on)
        note = "The specimens with these values, such as another centre's, will be a pilot that the prior borrows from."
        study = self._document.study
        return ask_rows(self._window, study, "Some rows as a pilot", note, study.settings.pilot_on, commit)

    def follow_up(self) -> None:
        ask_follow_up(self._window, self._document.study, partial(self._document.apply, "set the follow-up time"))

    def remove_pilot(self) -> None:
        self._document.attempt("remove the pilot", edits.remove_pilot)

    def add_contrast(self) -> None:
        ask_contrast(self._window, self._document.study, partial(self._document.apply, "add a contrast", add_contrast))

    def grey_zone(self) -> None:
        def commit(rates: tuple[float, float] | None) -> None:
            self._document.apply("set the grey zone", edits.configure, grey_zone=rates)

        ask_grey_zone(self._window, self._document.study, commit)

    def remove_test_file(self) -> None:
        self._document.attempt("remove the test file", edits.remove_test_file)

    def load_prior(self) -> bool:
        def load(study: Study) -> Study:
            assert path
            check_same_classes(prior := load_prior(path), study.used_class_names)
            return edits.set_prior(study, prior)

        path = prompts.file_to_open(self._window, "Load a prior", "Priors (*.json)")
        return bool(path) and self._document.attempt("load a prior", load)

    def save_prior(self) -> None:
        stem = f"{self._document.name} prior"
        if path := prompts.file_to_save(self._window, "Save the prior", stem, {".json": "Prior"}):
            try:
                save_prior(self._document.study.settings.prior, path)
            except InputError as error:
                tell(self._window, str(error))

    def calibrate_prior(self) -> bool:
        return self._document.attempt("calibrate the prior", prior_from_unused_features, self._live.features)

    def start_practice(self, may_discard: Callable[[], bool]) -> None:
        made = list[Study]()
        try:
            study = practice_setting(self._document.study, self._live.features)
        except InputError as error:
            tell(self._window, str(error))
            return
        if ask_practice(self._window, study, made.append) and may_discard():
            self._document.open(made[0], "Practice")

    def _ask_name(self, title: str, name: str, edit: Callable[..., Study], *arguments: object) -> bool:
        return prompts.ask_text(
            self._window, title, "Name", name, lambda new: self._document.apply(title.lower(), edit, *arguments, new)
        )
