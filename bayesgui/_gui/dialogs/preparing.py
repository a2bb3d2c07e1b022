"""Subjects, batches and recipes: controls that the import preview shares, and dialogs that change them later."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bayesgui._errors import Remedy
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.remedies import CONTROLS
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.item_views import TickList
from bayesgui._gui.widgets.layouts import checkbox, run_dialog
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._numerals import parse_number
from bayesgui._study import recipe_edits
from bayesgui._study.preparation import Quantity
from bayesgui._study.recipe_edits import Wishes
from bayesgui._study.study import Study

SEVERAL = object()
TIPS = {
    "specimens_in": "Class columns each hold one class's values. A long table has a row for each measurement.",
    "subject": "What identifies one patient, animal or culture. Its rows of one class are averaged.",
    "batch": "The plate, run or site. The error is also given with whole batches held out.",
    "missing": "Numbers or words that mean 'not measured', with semicolons between them.",
    "sample_sheet": "Another file or sheet with the specimens' classes. You can also drop it on this window.",
    "headings": "How the headings of the specimens' columns begin or end.",
    "limits": "A cell such as <0.5 or >1000 takes its number. One such as <LOD or Undetermined is put just beyond the "
    "measured values, at its own end.",
    "fill_in": "With the feature's median, which is worked out again in every fold.",
    "quantity": "Amounts are normalised by dividing. Logarithms and Ct values are normalised by subtracting.",
    "normalise": "What each specimen's markers are divided by. With Ct values and a reference gene, this gives ΔCt.",
}
_QUANTITIES = {"amount": "amounts", "logarithm": "logarithms, such as NPX", "ct": "Ct values"}
_OVERALL = {"": "nothing", "sum": "the sum of all markers", "median": "their median", "quotient": "their quotient"}
MOST_OFFERED = 5000


def subject_options(columns: Iterable[str], proposed: Iterable[tuple[str, ...]]) -> dict[Any, str]:
    groups = [*filter(None, proposed), *((name,) for name in columns)]
    return {(): "none", **{each: " + ".join(each) for each in groups}, SEVERAL: "Several columns…"}


def codes_in(text: str) -> tuple[str, ...]:
    """A comma with no blank after it is a decimal mark."""
    return tuple(filter(None, map(str.strip, re.split(r";|,\s|(?<=\d)\s+(?=[-−\d])", text))))


def ask_columns(parent: QWidget, columns: Sequence[str]) -> tuple[str, ...]:
    choices, note = TickList("Columns that name a subject"), Text("Rows that agree in all these are one subject.")
    choices.show_names(columns)
    chosen = list[str]()
    run_dialog(Prompt(parent, "Subject", lambda: chosen.extend(choices.ticked), note, (choices, 9)))
    return tuple(chosen)


class RecipeControls:
    """Widgets for its owner to arrange. Only what the user changes becomes a wish."""

    def __init__(self, changed: Callable[[], object] = lambda: None) -> None:
        self.wishes, self._changed = Wishes(), changed
        self.limits = checkbox(CONTROLS[Remedy.LIMITS], lambda on: self._wish(limits=on), TIPS["limits"])
        self.fill_in = checkbox(CONTROLS[Remedy.FILL_IN], lambda on: self._wish(fill_in=on), TIPS["fill_in"])
        self.quantity = Choice(CONTROLS[Remedy.QUANTITY], lambda key: self._wish(quantity=key), TIPS["quantity"])
        self.normalise = Choice("Normalise by", lambda key: self._wish(normalise=key), TIPS["normalise"])

    def offer(self, references: Sequence[str], quantity: Quantity, normalised_by: str = "") -> None:
        shown = self.wishes.quantity or quantity
        ways = _OVERALL | ({} if shown == "amount" else {"sum": "the mean of all markers"})
        ways |= {name: name for name in (*references[:MOST_OFFERED], normalised_by) if name not in ways}
        if self.wishes.normalise not in ways:  # another reading has other columns
            self.wishes = replace(self.wishes, normalise=None)
        self.quantity.show_options(_QUANTITIES, shown)
        self.normalise.show_options(ways, normalised_by if self.wishes.normalise is None else self.wishes.normalise)

    def _wish(self, **changes: Any) -> None:
        self.wishes = replace(self.wishes, **changes)
        self._changed()


def ask_preparation(parent: QWidget, study: Study, commit: Callable[[Wishes], object]) -> None:
    settings, preparation, names = study.settings, study.preparation, study.feature_names
    by = preparation.normalisation.by if preparation.normalisation else ""
    references = [names[each] for each in study.measured_features]

    def offer() -> None:
        recipes.offer(references, recipe_edits.usual_quantity(study), names[by] if isinstance(by, int) else by)

    recipes, columns = RecipeControls(offer), recipe_edits.text_columns(study)
    offer()
    recipes.limits.setChecked(preparation.treats_limits)
    recipes.fill_in.setChecked(preparation.fills_in)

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
        wishes = replace(recipes.wishes, batch=batch.key, missing=list(map(parse_number, codes_in(missing.text()))))
        commit(wishes if subject.key == settings.subject_columns else replace(wishes, subject=subject.key))

    form = QFormLayout()
    for field in (subject, batch, missing, recipes.quantity, recipes.normalise):
        form.addRow(plain_label(field.accessibleName()), field)
    note = Text("The measured values are kept, and new specimens are prepared in the same way.", "muted")
    run_dialog(Prompt(parent, "Prepare the values", finish, form, recipes.limits, recipes.fill_in, note))
