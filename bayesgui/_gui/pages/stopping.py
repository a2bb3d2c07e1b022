"""The Stopping page: the goal as a sentence to fill in, the verdict, the history, the forecast and the looks taken."""

from datetime import date
from functools import partial
from string import Formatter
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from bayesgui._analysis.results import Results
from bayesgui._analysis.study_size import EXAMPLE_GOAL
from bayesgui._errors import InputError
from bayesgui._gui.dialogs.settings import StoppingDialog
from bayesgui._gui.live_views import Context, ForecastView, LiveChart, LiveSummary, LiveTable, LiveWidget, VerdictView
from bayesgui._gui.pages.page import ChartSplitter, Page
from bayesgui._gui.widgets.fields import Choice, NumberField
from bayesgui._gui.widgets.layouts import FlowLayout, Part, button, column, holder, row, run_dialog
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.charts.stopping import history_charts
from bayesgui._presenting.interim_looks import looks_table, record_look
from bayesgui._presenting.stopping_words import (
    criteria_words,
    goal_words,
    judged_size,
    progress_sentence,
    verdict_reason_with_advice,
    worthwhile_offer,
)
from bayesgui._presenting.terms import TERMS
from bayesgui._stopping.history import History
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.settings import USUAL_NEAR_MISS, StoppingRule, with_usual_risk

_MEANWHILE = "Until you fill this in, the verdict goes by default limits on the error and its uncertainty."
_MIN_HEIGHT_FOR_GOAL_CHOICE = 330  # pixels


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

    def __init__(self, context: Context, meanwhile: str, offers_limits: bool) -> None:
        """`meanwhile` says what holds until there is a goal."""
        super().__init__(context)
        self._is_at_the_bench = offers_limits
        self._forms = {key: form for key, form in _FORMS.items() if offers_limits or form.sentence}
        self.form, self._meanwhile = Choice("Kind of goal", self._choose_form, TERMS["goal"]), meanwhile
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
        return {key: value for key, value in _EXAMPLES.items() if (self._blank, key) in self.fields}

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
        self.form.show_options({key: form.title for key, form in self._forms.items()}, shown := self._blank)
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
            meanwhile = "" if self.choosing.isHidden() else self._meanwhile
            self.remark.say(f"Stop with {criteria_words(rule)}." if shown == "limits" else meanwhile)
        else:  # a program may have joined several kinds
            is_whole = all((shown, key) in self.fields for key in rule.goal)
            remarks = [] if is_whole else [f"In all, the goal is to {goal_words(rule)}."]
            if rule.near_miss and not rule.largest and self._is_at_the_bench:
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


class HistoryCaption(LiveSummary):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "history", "muted")

    def display(self, results: Results, extra: History) -> None:
        self.sentence.say(history_charts(extra, self.document.study.looks)[0].caption)


class StoppingPage(Page):
    purpose = "Once there is an estimate, this page says whether you can stop collecting, and shows how it has changed."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.goal = GoalEditor(context, _MEANWHILE, offers_limits=True)
        self.verdict = VerdictView(context, verdict_reason_with_advice)
        self.offer = button("Use that cut-off", self._take_offer)
        self.forecast, self.criteria = ForecastView(context), LiveTable(context, "criteria")
        self.history = LiveChart(context, "history", captioned=False)
        self.spreads = LiveChart(context, "history-detail", captioned=False, explains=False)
        self.chances = LiveChart(context, "forecast", captioned=False, explains=False)
        self.record = button("Record this look", self._record, "Keep today's date, size and verdict for the report.")
        self.looks = TableView(titled=True)
        beside: list[Part] = [
            self.verdict,
            row(self.offer, None),
            self.forecast,
            self.criteria,
            HistoryCaption(context),
            row(self.record, None),
            self.looks,
        ]
        sections = {
            "So far": ChartSplitter([self.history, self.spreads], beside),
            "Forecast": ChartSplitter([self.chances], [ForecastView(context)]),
        }
        self.progress, self.progress_bar = Text(), QProgressBar(textVisible=False)
        self.progress_bar.setFixedHeight(6)
        self.progress_bar.setAccessibleName("Progress towards the planned size")
        self.arrange_in_sections([self.goal, self.progress, self.progress_bar], sections)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Below the plot, the goal shrinks to its sentence, which leaves the chart its room."""
        self.goal.choosing.setVisible(self.height() >= _MIN_HEIGHT_FOR_GOAL_CHOICE)
        self.goal.refresh()
        super().resizeEvent(event)

    def refresh_controls(self) -> None:
        results = self.live.results
        self.offer.setVisible(isinstance(results, Results) and worthwhile_offer(results) is not None)
        self.record.setEnabled(isinstance(results, Results))
        study, finished = self.document.study, results if isinstance(results, Results) else None
        self.looks.show_table(looks_table(study))
        self.progress.say(progress_sentence(study, finished))
        self.progress_bar.setVisible(study.settings.stopping.plan is not None)
        self.progress_bar.setMaximum(most := study.settings.stopping.as_planned.largest or 1)
        self.progress_bar.setValue(min(judged_size(study, finished), most))

    def _take_offer(self) -> None:
        if isinstance(results := self.live.results, Results) and results.offered_cut_off:
            self.document.apply("set the cut-off", edits.configure, cut_off=results.offered_cut_off.cut_off.rule)

    def _record(self) -> None:
        if isinstance(self.live.results, Results):
            self.document.apply("record a look", record_look, self.live.results, date.today())
