"""Dialogs that edit a study: a derived feature, a number for an odd cell, and a population to practise on."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bayesgui._editing.practice import stated_population, suggested_classes, unknown_population
from bayesgui._errors import InputError
from bayesgui._gui.dialogs.preparing import MOST_OFFERED
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.lab_form import LabForm
from bayesgui._gui.widgets.layouts import button, column, holder, row, run_dialog, scrolling
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._numerals import parse_number
from bayesgui._preparing.matrix import recipes_of
from bayesgui._preparing.measurements import Measurements
from bayesgui._stopping.plans import SOURCES
from bayesgui._study import formula
from bayesgui._study.detection_limits import features_holding, odd_cells, substitute
from bayesgui._study.study import Study
from bayesgui._wording import number

_MOST_DESCRIBED = 4  # features


def parse_formulas(text: str) -> list[tuple[str, str]]:
    """Parse "ratio = A / B; C - D" into names and formulas. An unnamed formula is its own name."""
    parts = (part.partition("=") for part in text.split(";") if part.strip())
    return [(name.strip(), (written if equals else name).strip()) for name, equals, written in parts]


def ask_derived_to_delete(parent: QWidget, study: Study, commit: Callable[[int], object]) -> None:
    names, formulas, choice = study.feature_names, study.preparation.formulas, Choice("Derived feature")
    titles = {each: f"{names[each]} = {formula.written(text, names)}" for each, text in formulas.items()}
    choice.show_options(titles, max(formulas))
    note = Text("If it is in the classifier, the features that it is made from take its place.", "muted")
    run_dialog(Prompt(parent, "Delete a derived feature", lambda: commit(choice.key), choice, note))


def ask_formula(parent: QWidget, study: Study, commit: Callable[[str, str], object]) -> None:
    names, formulas = study.feature_names, study.preparation.formulas
    name, text = QLineEdit(placeholderText="the formula itself"), QLineEdit(placeholderText="such as: IL6 / IL10")
    name.setAccessibleName("Name of the feature")
    text.setAccessibleName("Formula")

    def insert(feature: int) -> None:
        text.insert(formula.written(f"x{feature}", names))
        features.setCurrentIndex(-1)

    def edit(feature: int) -> None:
        name.setText(names[feature])
        text.setText(formula.written(formulas[feature], names))

    features, earlier = Choice("Insert a feature", insert), Choice("Change a derived feature", edit)
    features.setPlaceholderText("Insert a feature")
    features.show_options({each: names[each] for each in study.numeric_features[:MOST_OFFERED]}, None)
    earlier.show_options({each: names[each] for each in formulas}, None)
    signs = [button(sign, partial(text.insert, f" {sign} ")) for sign in "+−×/"]
    for each in signs:
        each.setFixedWidth(34)

    def finish() -> None:
        if not text.text().strip():
            raise InputError("Give a formula.")
        commit(name.text().strip() or " ".join(text.text().split()), text.text())

    form = QFormLayout()
    form.addRow(plain_label("Formula"), text)
    form.addRow(plain_label(""), holder(row((features, 1), *signs)))
    form.addRow(plain_label("Name"), name)
    if formulas:
        form.addRow(plain_label("Or change"), earlier)
    note = Text(
        f"{formula.FORMULA_SYNTAX} The new feature takes the place in use of those that it is made from.", "muted"
    )
    run_dialog(Prompt(parent, "Derive a feature", finish, form, note))


def ask_substitute(
    parent: QWidget, study: Study, texts: Counter[str], commit: Callable[[str, float | None], object]
) -> None:
    def typed() -> float | None:
        return parse_number(value.text()) if value.text().strip() else None

    def describe(*_: object) -> None:
        try:
            outcome.say(_describe_replacement(study, odd.key, typed()), "ink")
        except InputError as error:
            outcome.say(str(error), "caution")

    odd, outcome = Choice("Cells to replace", describe), Text()
    value = QLineEdit(placeholderText="a number; or, for a low amount, half the smallest")
    value.setAccessibleName("Replacement")
    value.textChanged.connect(describe)
    commonest = texts.most_common(50)
    odd.show_options({text: f"{text}  ({count:,})" for text, count in commonest}, commonest[0][0])
    describe()
    note = Text(
        "One value in many cells understates their spread. The report will say what was replaced. Data > Prepare the "
        "values treats all that are beyond a limit at once.",
        "muted",
    )
    parts = row(plain_label("Replace"), (odd, 1)), row(plain_label("with"), (value, 1)), outcome, note
    run_dialog(Prompt(parent, "Substitute", lambda: commit(odd.key, typed()), *parts))


def _describe_replacement(study: Study, text: str, value: float | None) -> str:
    features, lines = features_holding(study, text)[:_MOST_DESCRIBED], []
    before, after = Measurements.of(study), recipes_of(substitute(study, text, value)).single_values(np.array(features))
    for feature, values in zip(features, after.T, strict=True):
        rows = [cell.row for cell in odd_cells(study) if (cell.feature, cell.text) == (feature, text)]
        others = before.values[~before.is_replaced[:, feature], feature]
        others, new = others[~np.isnan(others)], values[rows[0]] if rows else np.nan
        if len(others) and not np.isnan(new):
            side = "below" if new < others.min() else "above" if new > others.max() else "among"
            span = f"{number(others.min())} to {number(others.max())}"
            lines.append(f"{study.features[feature].name}: {number(new)} lies {side} the measured values, {span}.")
    return "\n".join(lines)


def ask_practice(parent: QWidget, study: Study, commit: Callable[[Study], object]) -> bool:
    """Ask for a population to practise on. `study` gives the classes, the features and the prior."""
    forms, parts = [], []
    for name, terms in suggested_classes(study).items():
        forms.append(form := LabForm(lambda terms: None, with_worth=False))
        form.show_terms(terms, study.used_feature_names)
        parts += [Text(name, bold=True), form]
    stated = holder(column(scrolling(*parts, None, margin=0)))
    stated.setMinimumHeight(300)
    source = Choice("Population", lambda key: stated.setVisible(key == "stated"))
    drawn = {key: f"A hidden one, drawn from {title.lower()}" for key, title in SOURCES.items() if key != "posterior"}
    source.show_options({**drawn, "stated": "One that I state"}, "medium")
    stated.hide()

    def finish() -> None:
        if source.key == "stated":
            commit(stated_population(study, [form.terms for form in forms]))
        else:
            commit(unknown_population(study, source.key, np.random.default_rng()))

    note = Text(
        "Draw specimens from a population, a batch at a time, and reveal the truth when you like.",
        "muted",
    )
    return run_dialog(Prompt(parent, "Practice", finish, note, source, stated, accept="Start"))
