"""The population to practise on: drawn from a prior, or stated."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.lab_form import LabForm
from bayesgui._gui.widgets.layouts import column, holder, run_dialog, scrolling
from bayesgui._gui.widgets.text import Text
from bayesgui._planning.plans import SOURCES
from bayesgui._planning.practice import stated_population, suggested_classes, unknown_population
from bayesgui._study.study import Study


def ask_practice(parent: QWidget, study: Study, commit: Callable[[Study], object]) -> bool:
    """`study` gives the classes, the features and the prior."""
    forms, parts = [], []
    for name, terms in suggested_classes(study).items():
        forms.append(form := LabForm(lambda terms: None, with_worth=False))
        form.show_terms(terms, study.used_feature_names)
        parts += [Text(name, bold=True), form]
    stated = holder(column(scrolling(*parts, None, margin=0)))
    stated.setMinimumHeight(300)
    source = Choice("Population", lambda key: stated.setEnabled(key == "stated"))
    drawn = {key: f"Drawn from: {title.lower()}" for key, title in SOURCES.items() if key != "posterior"}
    source.show_options({"stated": "Stated below", **drawn}, "stated")

    def finish() -> None:
        if source.key == "stated":
            commit(stated_population(study, [form.terms for form in forms]))
        else:
            commit(unknown_population(study, source.key, np.random.default_rng()))

    note = Text(
        "Draw specimens from a known population, a batch at a time, and reveal the truth when you like.",
        "muted",
    )
    return run_dialog(Prompt(parent, "Practice", finish, note, source, stated, accept="Start"))
