"""The Result panel: how well the markers separate the groups, how sure that is, and any findings."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from bayesgui._analysis.results import Estimated, Refused, Results
from bayesgui._fitting.classifiers import CLASSIFIERS, suits
from bayesgui._gui.docks.class_mix import ClassMix
from bayesgui._gui.docks.findings import Findings, Questions, WhatWasDone
from bayesgui._gui.live_views import Context, ForecastView, ResultsView, VerdictView
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import Disclosure, Drawer, column, row, scrolling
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
from bayesgui._presenting.table import Table
from bayesgui._presenting.terms import MEASURE_TITLES, TERMS
from bayesgui._presenting.warning_words import NOT_CONVERGED
from bayesgui._study import edits
from bayesgui._wording import rms_text, shortened

_RATES = ("sensitivity", "specificity", "auc")
_ANSWER_SHARE, _DRAWER_SHARE = 3, 7  # of the height, while a fold is open


class ResultDock(QWidget):
    """The answer, the gravest finding and the verdict, in the order that they arrive. The folds keep to the foot."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.headline, self.questions, self.finding = HeadlineView(context), Questions(context), Findings(context)
        self.verdict, self.forecast = VerdictView(context, next_step), ForecastView(context)
        self.forecast.explains = False  # the When to stop page does
        self.verdict.title.setToolTip(tooltip("The When to stop page gives the reasons."))
        self.truth, self.findings, self.done = Truth(context), Findings(context, folded=True), WhatWasDone(context)
        self.rates, self.details, self.mix = Rates(context), Details(context), ClassMix(context)
        self.mix_fold = Disclosure("Prevalence and costs", self.mix)
        self.drawer = Drawer(self.findings, self.done, self.rates, self.details, self.mix_fold, margin=8)
        parts = self.headline, self.questions, self.truth, self.finding, self.verdict, self.forecast
        self.area = scrolling(*parts, None, margin=8)
        self.setLayout(layout := column((self.area, _ANSWER_SHARE), self.drawer))
        self.drawer.opened.connect(lambda is_open: layout.setStretchFactor(self.drawer, _DRAWER_SHARE * is_open))
        context.live.document.replaced.connect(self.drawer.close_all)

    def show_class_mix(self) -> None:
        self.mix_fold.unfold()
        self.mix.refresh()
        self.mix.prevalence.fields["prevalence", 0].setFocus()


class HeadlineView(ResultsView):
    stage, tells_problems = Estimated, True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sentence = Text(bold=True, scale=1.15, tip=f"{TERMS['error']} {TERMS['95% interval']}")
        self.message.say("", "ink")
        self.beside, self.validation = Text(tone="muted"), Text()
        self.arrange(self.sentence, self.beside, self.validation, None)

    def refresh(self) -> None:
        # An early estimate is shorter, having no finding yet, and must not pull up what is beneath it.
        is_early = not isinstance(self.live.results, Results | Refused) and self.sentence.isVisible()
        height = self.height()
        super().refresh()
        for part in (self._content, self):  # at once, or for a moment the height would be that of the early estimate
            if layout := part.layout():
                layout.activate()
        self.setMinimumHeight(height * is_early)

    def display(self, results: Estimated, extra: None) -> None:
        self.sentence.say(answer_sentence(results), "bad" if results.is_doubtful else "ink")
        sentences = [other_estimate_sentence(results), pilot_sentence(results), prevalence_caveat(results)]
        if (count := len(results.class_names)) > 2:
            sentences.insert(0, f"That counts every mix-up among the {count} classes.")
        if isinstance(results, Results):
            sentences += [note for note in notes_on_methods(results) if NOT_CONVERGED in note]  # too grave to fold
        self.beside.say(" ".join(filter(None, sentences)))
        if isinstance(results, Results) and results.validation:
            self.validation.say(validation_sentence(results.validation))
        else:
            self.validation.say(lock_sentence(lock.day, 0) if (lock := self.document.study.lock) else "")


class Truth(ResultsView):
    """In practice, once revealed: each estimate beside the true error."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.view = TableView()
        self.arrange(self.view)

    def display(self, results: Results, extra: None) -> None:
        table = self.analysed(results).table("errors") if results.bayes_error is not None else None
        self.view.show_table(table and _with_columns(table, (0, 1, -1)))


def _with_columns(table: Table, places: Sequence[int]) -> Table:
    headings, *rows = (tuple(row[place] for place in places) for row in (table.headings, *table.rows))
    return replace(table, headings=headings, rows=rows)


class Rates(ResultsView):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.lines = {name: Text(scale=1.1, tip=TERMS[name]) for name in _RATES}
        self._positive = Text(tone="muted")
        self.cut_off = Text(bold=True, tip=TERMS["cut-off"])
        lines = column(*self.lines.values(), self._positive, self.cut_off)
        lines.setSpacing(0)
        self.classifier = Choice("Classifier", self._lead_with, TERMS["classifier"])
        self.besides = Text()
        choosing = row(plain_label("Classifier"), (self.classifier, 1))
        self.fold = Disclosure("Sensitivity, AUC and classifier", lines, self.besides, choosing)
        self.arrange(self.fold)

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
        guess = (
            ", which is a guess. Choose the positive class on the Accuracy page." if results.positive_is_guess else ""
        )
        self._positive.say(f"for detecting {positive_class_words(results, 30)}{guess}", "caution" if guess else "muted")


class Details(ResultsView):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.uncertainty, self._posterior = Text(tip=TERMS["rms"]), self.chart_view()
        self.errors, self._notes = TableView(), Text(tone="muted")
        self.fold = Disclosure("How sure this is", self.uncertainty, self._posterior, self.errors, self._notes)
        self.arrange(self.fold)

    def display(self, results: Results, extra: None) -> None:
        analysed, rms = self.analysed(results), rms_text(results.headline.estimate.overall.rms)
        shares = describe_class_probability(results) if results.posterior.class_probability.known else ""
        sentences = f"Uncertainty {rms} (RMS). {headline_method_words(results)}.", complete_sentence(results), shares
        self.uncertainty.say(" ".join(filter(None, sentences)))
        self._posterior.show_chart(analysed.chart("error"))
        self.errors.show_table(analysed.table("class-errors"))
        self._notes.say("\n".join([*notes_on_methods(results), precision_note(results)]))
