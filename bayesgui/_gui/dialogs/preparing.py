"""Subjects, batches and recipes: controls that the import preview shares, and dialogs that change them later."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bayesgui._errors import Remedy
from bayesgui._gui.dialogs.prompts import Prompt, ask_ticks
from bayesgui._gui.remedies import CONTROLS
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import checkbox, run_dialog
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._numerals import parse_number
from bayesgui._presenting.import_words import ROLE_MEANINGS
from bayesgui._study import recipe_edits
from bayesgui._study.recipe_edits import RecipeChanges
from bayesgui._study.study import Study

SEVERAL = object()
TIPS = {
    "specimens_in": "Class columns each hold one class's values. A long table has a row for each measurement.",
    "subject": ROLE_MEANINGS["subject"],
    "batch": ROLE_MEANINGS["batch"],
    "missing": "Numbers or words that mean 'not measured', with semicolons between them.",
    "sample_sheet": "Another file or sheet with the specimens' classes. You can also drop it on this window.",
    "headings": "How the headings of the specimens' columns begin or end.",
    "limits": "A cell such as <0.5 or >1000 is put just beyond its number, and one such as <LOD or Undetermined just "
    "beyond the measured values.",
    "fill_in": "With the feature's median, which is worked out again in every fold.",
    "complete_only": "Otherwise a specimen takes part, and is called, with the values that it has.",
    "normalise": "What each specimen's markers are divided by. Logarithms have it subtracted, so Ct values and a "
    "reference gene give ΔCt.",
}
_OVERALL = {"": "nothing", "sum": "the sum of all markers", "median": "their median", "quotient": "their quotient"}
MOST_OFFERED = 5000


def subject_options(columns: Iterable[str], proposed: Iterable[tuple[str, ...]]) -> dict[Any, str]:
    groups = [*filter(None, proposed), *((name,) for name in columns)]
    return {(): "none", **{each: " + ".join(each) for each in groups}, SEVERAL: "Several columns…"}


def parse_missing_codes(text: str) -> tuple[str, ...]:
    """Split typed missing-value codes. A comma with no blank after it is a decimal mark."""
    return tuple(filter(None, map(str.strip, re.split(r";|,\s|(?<=\d)\s+(?=[-−\d])", text))))


def ask_columns(parent: QWidget, columns: Sequence[str]) -> tuple[str, ...]:
    chosen = list[str]()
    ask_ticks(parent, "Subject", columns, (), chosen.extend, Text("Rows that agree in all these are one subject."))
    return tuple(chosen)


class RecipeControls:
    """Widgets for limits, gaps and normalising, for the owner to lay out. `changes` has the user's edits."""

    def __init__(self, changed: Callable[[], object] = lambda: None) -> None:
        self.changes, self._changed = RecipeChanges(), changed
        self.limits = checkbox(CONTROLS[Remedy.LIMITS], lambda on: self._change(limits=on), TIPS["limits"])
        self.fill_in = checkbox(CONTROLS[Remedy.FILL_IN], lambda on: self._change(fill_in=on), TIPS["fill_in"])
        self.complete_only = checkbox(
            CONTROLS[Remedy.COMPLETE_ONLY], lambda on: self._change(complete_only=on), TIPS["complete_only"]
        )
        self.normalise = Choice("Normalise by", lambda key: self._change(normalise=key), TIPS["normalise"])

    def offer(self, study: Study) -> None:
        by = study.preparation.normalisation.by if study.preparation.normalisation else ""
        normalised_by, kind = study.features[by].name if isinstance(by, int) else by, recipe_edits.usual_kind(study)
        measured = map(study.features.__getitem__, study.measured_features)
        references = [
            each.name for each in measured if each.role == "marker" or (each.role == "covariate" and each.kind == kind)
        ]
        ways = _OVERALL | ({} if kind == "amount" else {"sum": "the mean of all markers"})
        ways |= {name: name for name in (*references[:MOST_OFFERED], normalised_by) if name not in ways}
        if self.changes.normalise not in ways:  # another reading has other columns
            self.changes = replace(self.changes, normalise=None)
        self.normalise.show_options(ways, normalised_by if self.changes.normalise is None else self.changes.normalise)

    def _change(self, **changes: Any) -> None:
        self.changes = replace(self.changes, **changes)
        self._changed()


def ask_preparation(parent: QWidget, study: Study, commit: Callable[[RecipeChanges], object]) -> None:
    settings, preparation = study.settings, study.preparation
    recipes, columns = RecipeControls(), recipe_edits.grouping_columns(study)[:MOST_OFFERED]
    recipes.offer(study)
    recipes.limits.setChecked(preparation.treats_limits)
    recipes.fill_in.setChecked(preparation.fills_in)
    recipes.complete_only.setChecked(preparation.complete_only)

    def show_subject(key: Any) -> None:
        chosen = (ask_columns(subject, columns) or settings.subject_columns) if key is SEVERAL else key
        proposed = [chosen, settings.subject_columns, settings.suspected_subjects]
        subject.show_options(subject_options(columns, proposed), chosen)

    subject = Choice(CONTROLS[Remedy.SUBJECT], show_subject, TIPS["subject"])
    show_subject(settings.subject_columns)
    batch = Choice(CONTROLS[Remedy.BATCH], tip=TIPS["batch"])
    batch.show_options({"": "none", **{name: name for name in columns}}, settings.batch_column or "")
    missing = QLineEdit("; ".join(dict.fromkeys(f"{code.value:.15g}" for code in preparation.missing_codes)))
    missing.setAccessibleName(CONTROLS[Remedy.MISSING])
    missing.setToolTip(tooltip(TIPS["missing"]))

    def finish() -> None:
        changes = replace(
            recipes.changes, batch=batch.key, missing=list(map(parse_number, parse_missing_codes(missing.text())))
        )
        commit(changes if subject.key == settings.subject_columns else replace(changes, subject=subject.key))

    form = QFormLayout()
    for field in (subject, batch, missing, recipes.normalise):
        form.addRow(plain_label(field.accessibleName()), field)
    note = Text("The measured values are kept, and new specimens are prepared in the same way.", "muted")
    run_dialog(
        Prompt(parent, "Prepare the values", finish, form, recipes.limits, recipes.complete_only, recipes.fill_in, note)
    )
