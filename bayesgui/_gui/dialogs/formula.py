"""A feature that is worked out from others."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bayesgui._errors import InputError
from bayesgui._gui.dialogs.preparing import MOST_OFFERED
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import button, holder, row, run_dialog
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._study import formula
from bayesgui._study.study import Study


def formulas_in(text: str) -> list[tuple[str, str]]:
    """Names and formulas, from "ratio = A / B; C - D". One with no name is its own."""
    parts = (part.partition("=") for part in text.split(";") if part.strip())
    return [(name.strip(), (written if equals else name).strip()) for name, equals, written in parts]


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
        f"{formula.HOW_TO_WRITE} The new feature takes the place in use of those that it is made from.", "muted"
    )
    run_dialog(Prompt(parent, "Derive a feature", finish, form, note))
