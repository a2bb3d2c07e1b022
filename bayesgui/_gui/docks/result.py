"""The Result panel: how well the markers separate the groups, how sure that is, and any findings."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bayesgui._analysis.results import Estimated, Results
from bayesgui._fitting.classifiers import CLASSIFIERS, suits
from bayesgui._gui.docks.class_mix import ClassMix
from bayesgui._gui.docks.findings import Findings, Questions, WhatWasDone
from bayesgui._gui.live_views import Context, ForecastView, ResultsView, VerdictView
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import Disclosure, column, row, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._presenting.accuracy_tables import validation_sentence
from bayesgui._presenting.contrast_words import other_classes_sentence
from bayesgui._presenting.gap_words import complete_sentence
from bayesgui._presenting.grey_zone_words import grey_zone_answer
from bayesgui._presenting.pilot_words import pilot_sentence
from bayesgui._presenting.rule import base_classifier, own_threshold_words
from bayesgui._presenting.sentences import (
    answer_sentence,
    cut_off_words,
    describe_class_probability,
    headline_method_words,
    lock_sentence,
    notes_on_methods,
    other_estimate_sentence,
    positive_class_words,
    precision_note,
    prevalence_caveat,
)
from bayesgui._presenting.stopping_words import next_step
from bayesgui._presenting.terms import MEASURE_TITLES, TERMS
from bayesgui._presenting.warning_words import NOT_CONVERGED
from bayesgui._study import edits
from bayesgui._wording import rms_text, shortened

_RATES = ("sensitivity", "specificity", "auc")
_LAYOUT_MS = 50  # for the fold to take its size


class ResultDock(QWidget):
    """The answer, the rates, the verdict and the findings, in that order. The rest folds away."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.headline, self.rates = HeadlineView(context), Rates(context)
        self.verdict, self.forecast = VerdictView(context, next_step), ForecastView(context)
        self.forecast.explains = False  # the When to stop page does
        self.verdict.title.setToolTip(tooltip("The When to stop page gives the reasons."))
        self.questions, self.findings = Questions(context), Findings(context)
        self.done, self.details = WhatWasDone(context), Details(context)
        verdict = column(self.verdict, self.forecast)
        self.mix = ClassMix(context)
        self.mix_fold = Disclosure("Prevalence and costs", self.mix)
        folds = column(self.done, self.details, self.mix_fold)
        folds.setSpacing(0)
        parts = column(column(self.headline, self.questions), self.rates, verdict, self.findings, folds, None)
        parts.setSpacing(12)
        self._area = scrolling(parts, margin=8)
        self.setLayout(column(self._area))

    def show_class_mix(self) -> None:
        self.mix_fold.heading.setChecked(True)
        self.mix.refresh()
        self.mix.prevalence.fields["prevalence", 0].setFocus()
        QTimer.singleShot(_LAYOUT_MS, self, lambda: self._area.ensureWidgetVisible(self.mix))


class HeadlineView(ResultsView):
    stage, tells_problems = Estimated, True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sentence = Text(bold=True, scale=1.25, tip=f"{TERMS['error']} {TERMS['95% interval']}")
        self.message.say("", "ink")
        self.shares = Text(tone="muted")
        self.arrange(self.sentence, self.shares)

    def display(self, results: Estimated, extra: None) -> None:
        self.sentence.say(answer_sentence(results), "bad" if results.is_doubtful else "ink")
        shares = describe_class_probability(results) if results.posterior.class_probability.known else ""
        mix_ups = (
            f"That counts every mix-up among the {count} classes." if (count := len(results.class_names)) > 2 else ""
        )
        if_complete = complete_sentence(results) if isinstance(results, Results) else ""
        self.shares.say(
            " ".join(
                filter(
                    None,
                    (
                        other_estimate_sentence(results),
                        pilot_sentence(results),
                        if_complete,
                        mix_ups,
                        shares,
                        prevalence_caveat(results),
                    ),
                )
            )
        )


class Rates(ResultsView):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.lines = {name: Text(scale=1.1, tip=TERMS[name]) for name in _RATES}
        self._positive = Text(tone="muted")
        self.cut_off, self.validation = Text(bold=True, tip=TERMS["cut-off"]), Text()
        lines = column(*self.lines.values(), self._positive, self.cut_off)
        lines.setSpacing(0)
        self.classifier = Choice("Classifier", self._lead_with, TERMS["classifier"])
        self.besides = Text()
        self.arrange(lines, self.besides, self.validation, row(plain_label("Classifier"), (self.classifier, 1)))

    def _lead_with(self, name: str) -> None:
        if not self.document.attempt("choose the classifier", edits.lead_with, name):
            self.schedule()

    def display(self, results: Results, extra: None) -> None:
        for name, line in self.lines.items():
            line.say(f"{MEASURE_TITLES[name]} {results.diagnostics[name].text}" if name in results.diagnostics else "")
        if results.trusts_model and "auc" in results.diagnostics:
            self.lines["auc"].say(f"{self.lines['auc'].text()}, by the specimens alone")
        family = results.settings.prior.family
        titles = {
            name: each.title[0].upper() + each.title[1:] for name, each in CLASSIFIERS.items() if suits(name, family)
        }
        self.classifier.show_options(titles, base_classifier(results))
        cut_off = results.cut_off
        if cut_off and (meaning := results.replicates_and_batches.definitions.get(cut_off.marker or "")):
            cut_off = replace(cut_off, marker=meaning)
        self.cut_off.say(
            cut_off_words(cut_off, shortened(results.positive_class)) if cut_off else own_threshold_words(results)
        )
        self.besides.say(f"{grey_zone_answer(results)} {other_classes_sentence(results)}".strip())
        if results.validation:
            self.validation.say(validation_sentence(results.validation))
        else:
            self.validation.say(lock_sentence(lock.day, 0) if (lock := self.document.study.lock) else "")
        guess = (
            ", which is a guess. Choose the positive class on the Accuracy page." if results.positive_is_guess else ""
        )
        self._positive.say(f"for detecting {positive_class_words(results, 30)}{guess}", "caution" if guess else "muted")


class Details(ResultsView):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.overall, self.by_class, self.predictions = TableView(), TableView(), TableView(titled=True)
        self.caveats, self.uncertainty = Text(tone="muted"), Text(tip=TERMS["rms"])
        self._posterior, self._notes = self.chart_view(), Text(tone="muted")
        self.folds = (
            Disclosure("How sure this is", self.uncertainty, self._posterior),
            Disclosure("Each classifier", self.overall, self._notes),
            Disclosure("Error in each class", self.by_class),
        )
        self._shows_truth = False
        folds = column(*self.folds)
        folds.setSpacing(0)
        self.arrange(self.caveats, self.predictions, folds)

    def display(self, results: Results, extra: None) -> None:
        self.caveats.say(
            "\n".join(note for note in notes_on_methods(results) if NOT_CONVERGED in note)
        )  # too grave to fold
        analysed = self.analysed(results)
        self.predictions.show_table(analysed.table("unknowns"))
        rms = rms_text(results.headline.estimate.overall.rms)
        self.uncertainty.say(f"Uncertainty {rms} (RMS). {headline_method_words(results)}.")
        self._posterior.show_chart(analysed.chart("error"))
        self.overall.show_table(analysed.table("errors"))
        self.by_class.show_table(analysed.table("class-errors"))
        self._notes.say("\n".join([*notes_on_methods(results), precision_note(results)]))
        if (has_truth := results.bayes_error is not None) != self._shows_truth:  # revealing the truth must show it
            self._shows_truth = has_truth
            self.folds[1].heading.setChecked(has_truth)
