"""The goal, as a sentence to fill in."""

from functools import partial
from string import Formatter
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bayesgui._analysis.study_size import EXAMPLE_GOAL
from bayesgui._errors import InputError
from bayesgui._gui.dialogs.settings import StoppingDialog
from bayesgui._gui.live_views import Context, LiveWidget
from bayesgui._gui.widgets.fields import Choice, NumberField
from bayesgui._gui.widgets.layouts import FlowLayout, button, column, holder, row, run_dialog
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.stopping_words import (
    criteria_words,
    goal_words,
)
from bayesgui._presenting.terms import TERMS
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.settings import USUAL_NEAR_MISS, StoppingRule, with_usual_risk

_MEANWHILE = "Until you fill this in, the verdict goes by default limits on the error and its uncertainty."


class _Form(NamedTuple):
    title: str
    sentence: str  # with a field for each key in braces


_FORMS = {
    "rates": _Form(
        "Show that the test is good enough",
        "Show that sensitivity is at least {sensitivity} % and specificity at least {specificity} %,",
    ),
    "within": _Form("Measure it precisely", "Know sensitivity and specificity to within {within} points,"),
    "auc": _Form("Show that its AUC is high enough", "Show that the AUC is at least {auc}"),
    "error_below": _Form("Show that its error is low enough", "Show that the error is below {error_below} %,"),
    "limits": _Form("Four limits on the error and its uncertainty", ""),
}
_ASSURANCES = {
    "near_miss": "with a {near_miss} % risk of passing by luck. Look every {batch} specimens, up to {largest}",
    "certainty": "with {certainty} % certainty.",
}
_COUNTS = ("batch", "largest")
_NO_LARGEST = "Say how many you could collect at most: with fewer looks to allow for, the goal is easier to reach."
_EXAMPLES = {**EXAMPLE_GOAL, "within": 0.05, "auc": 0.8, "error_below": 0.2}


class GoalEditor(LiveWidget):
    form_chosen = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.form = Choice("Kind of goal", self._choose_form, TERMS["goal"])
        self.remark, self.problem = Text(tone="muted"), Text(tone="bad")
        self.fields: dict[tuple[str, str], NumberField] = {}
        self._sentences = {key: self._sentence(key, form.sentence) for key, form in _FORMS.items() if form.sentence}
        settings = button(
            "Limits, batches and prices…",
            lambda: run_dialog(StoppingDialog(self, self.document)),
            TERMS["censored sampling"],
        )
        self.choosing = holder(row(plain_label("Goal"), (self.form, 1), settings))
        self.assurances = {key: self._sentence(key, text) for key, text in _ASSURANCES.items()}
        self.kind_of_risk = button("", self._switch_risk, TERMS["near miss"])
        self._risk_row = holder(row(*((each, 1) for each in self.assurances.values()), self.kind_of_risk))
        self.setLayout(column(self.choosing, *self._sentences.values(), self._risk_row, self.problem, self.remark))
        self._reset_state()
        self.document.replaced.connect(self._reset_state)

    @property
    def example(self) -> dict[str, float]:
        """The goal that the empty fields suggest."""
        return {key: value for key, value in _EXAMPLES.items() if (self._blank, key) in self.fields} or dict(
            EXAMPLE_GOAL
        )

    def with_default_risk(self, rule: StoppingRule) -> StoppingRule:
        """A new goal holds the risk, unless it is one of precision, which has no near miss."""
        if self._blank == "within" and not rule.goal.keys() - {"within"}:
            return changed(rule, near_miss=None)
        return with_usual_risk(rule)

    def _switch_risk(self) -> None:
        rule = self.document.study.settings.stopping
        rule = changed(rule, near_miss=None if rule.near_miss else USUAL_NEAR_MISS)
        self.document.attempt("change the goal", edits.configure, stopping=rule)

    def _reset_state(self) -> None:
        self._blank = "rates"  # the form that is shown while there is no goal
        self._set_aside: dict[str, dict[str, float]] = {}  # by form, what it held when another was chosen

    def refresh(self) -> None:
        rule = self.document.study.settings.stopping
        if first := next(iter(rule.goal), None):
            self._blank = first if first in _FORMS else "rates"
        self.form.show_options({key: form.title for key, form in _FORMS.items()}, shown := self._blank)
        for key, sentence in self._sentences.items():
            sentence.setVisible(key == shown)
        rule = self.with_default_risk(rule)
        self._risk_row.setVisible(shown != "limits" and not self.choosing.isHidden())
        for key, sentence in self.assurances.items():
            sentence.setVisible(key == ("near_miss" if rule.near_miss and shown != "within" else "certainty"))
        self.kind_of_risk.setText("Use a certainty" if rule.near_miss else "Hold the risk")
        self.kind_of_risk.setVisible(bool(rule.goal) and shown != "within")
        for (_, key), field in self.fields.items():
            value = getattr(rule, key)
            field.show_value(value and value * _factor(key))
        if not rule.goal:
            meanwhile = "" if self.choosing.isHidden() else _MEANWHILE
            self.remark.say(f"Stop with {criteria_words(rule)}." if shown == "limits" else meanwhile)
        else:  # a program may have joined several kinds
            is_whole = all((shown, key) in self.fields for key in rule.goal)
            remarks = [] if is_whole else [f"In all, the goal is to {goal_words(rule)}."]
            if rule.near_miss and not rule.largest and len(self.document.study.specimens):
                remarks.append(_NO_LARGEST)
            self.remark.say(" ".join(remarks))

    def _sentence(self, form: str, text: str) -> QWidget:
        parts: list[QWidget] = []
        for words, key, *_ in Formatter().parse(text):
            parts += [plain_label(word) for word in words.split()]
            if key:
                example = (
                    f"e.g. {_EXAMPLES[key] * _factor(key):g}" if key in _EXAMPLES else "no limit" * (key == "largest")
                )
                field = self.fields[form, key] = NumberField(
                    f"Goal: {key.replace('_', ' ')}", partial(self._set, key), example
                )
                field.is_percentage = _factor(key) == 100
                field.setFixedWidth(field.fontMetrics().horizontalAdvance("e.g. 0.88") + 4)
                field.problem_changed.connect(self.problem.say)
                parts.append(field)
        return holder(FlowLayout(parts))

    def _choose_form(self, form: str) -> None:
        rule = self.document.study.settings.stopping
        self._set_aside[self._blank], self._blank = rule.goal, form
        kept = {
            key: value
            for key, value in (self._set_aside.get(form, {}) | rule.goal).items()
            if (form, key) in self.fields
        }
        if kept != rule.goal:
            self.document.attempt("change the goal", edits.configure, stopping=changed(rule.without_goal(), **kept))
        self.refresh()
        self.form_chosen.emit()

    def _set(self, key: str, value: float | None) -> None:
        least, most = {"certainty": (0.5, 1), "within": (0, 0.5), "near_miss": (0, 0.5)}.get(key, (0, 1))
        if value is not None and key not in _COUNTS and not least < value / _factor(key) < most:
            raise InputError(f"Give a number between {least * _factor(key):g} and {most * _factor(key):g}.")
        rule = self.with_default_risk(self.document.study.settings.stopping)
        rule = changed(rule, **{key: value if key in _COUNTS else value and value / _factor(key)})
        self.document.apply("change the goal", edits.configure, stopping=rule)


def _factor(key: str) -> int:
    return 1 if key in ("auc", *_COUNTS) else 100
