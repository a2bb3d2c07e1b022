"""Every chart and table of an analysis, by key. The pages, the report and the command line list these keys."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from bayesgui._analysis.extras import Extra, Unavailable, compute_extra
from bayesgui._analysis.results import Results
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.validation import Validation
from bayesgui._jobs import Pausing, awaited
from bayesgui._preparing.matrix import rows_to_predict
from bayesgui._presenting import accuracy_tables, classifier_tables, marker_tables, number_tables
from bayesgui._presenting.charts import accuracy, covariates, estimates, stopping
from bayesgui._presenting.charts.marks import Chart
from bayesgui._presenting.charts.overview import components_chart, volcano_chart
from bayesgui._presenting.charts.prognosis import hazard_chart, survival_chart
from bayesgui._presenting.charts.scene import main_chart
from bayesgui._presenting.charts.single_markers import MOST_CURVES, places_of, tested_dot_chart
from bayesgui._presenting.contrast_words import (
    class_pair_table,
    class_test_table,
    contrast_comparison_table,
    contrast_table,
)
from bayesgui._presenting.covariate_words import adjustment_table, balance_table, validation_balance_table
from bayesgui._presenting.gap_words import gap_table
from bayesgui._presenting.grey_zone_words import grey_zone_table
from bayesgui._presenting.interim_looks import looks_table
from bayesgui._presenting.predicted_specimens import prediction_table
from bayesgui._presenting.prognosis_words import hazard_table, risk_table
from bayesgui._presenting.rule import rule_table
from bayesgui._presenting.stopping_words import criteria_table
from bayesgui._presenting.subgroup_words import subgroup_table
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import findings_note
from bayesgui._study.figures import FigurePanel
from bayesgui._study.study import Study

Shown = TypeVar("Shown", Chart, Table)
_MOST_TESTED = 8
_NO_COVARIATES = "This study has no covariates."


@dataclass(frozen=True, eq=False)
class Analysed:
    """A study with its results, and whichever extras have been worked out."""

    study: Study
    results: Results
    extras: dict[str, Extra] = field(default_factory=dict, kw_only=True)
    panel: FigurePanel | None = field(default=None, kw_only=True)  # of a figure, that a chart is being made for

    def work_out(self, extra_names: Iterable[str]) -> Pausing[None]:
        """Add whichever of these extras are lacking."""
        for name in filter(None, extra_names):
            if name not in self.extras:
                self.extras[name] = yield from awaited(compute_extra(name, self.study, self.results))

    def chart(self, key: str) -> Chart | None:
        return CHARTS[key].of(self)

    def table(self, key: str) -> Table | None:
        table = TABLES[key].of(self)
        return table and self.with_findings(table)

    def with_findings(self, table: Table) -> Table:
        return replace(table, findings=findings_note(self.results.warnings))


@dataclass(frozen=True)
class Display(Generic[Shown]):
    """How to make one chart or table, and what it needs."""

    make: Callable[[Analysed], Shown | None]  # None if the study has nothing for it
    extra: str = ""  # the key in `EXTRAS` of what must be worked out first
    when_complete: bool = False  # the extra's partial versions would mislead
    lacking: str = ""  # why `make` may give nothing
    title: str = ""  # of a chart, in the list to compose a figure from
    most_markers: int = 0  # that a panel of a figure may choose for it

    def of(self, analysed: Analysed) -> Shown | None:
        return None if isinstance(analysed.extras.get(self.extra), Unavailable) else self.make(analysed)

    def why_not(self, analysed: Analysed) -> str:
        """The reason that `of` gives nothing."""
        return summary(analysed.extras[self.extra]) if self.extra else self.lacking


def _of_results(make: Callable[[Results], Shown | None], lacking: str = "") -> Display[Shown]:
    return Display(lambda each: make(each.results), lacking=lacking)


def _of_extra(name: str, make: Callable[[Any], Shown | None], when_complete: bool = False) -> Display[Shown]:
    return Display(lambda each: make(each.extras[name]), name, when_complete)


def _validation_calibration(results: Results) -> Chart | None:
    calibration = results.validation.calibration if results.validation else None
    return accuracy.calibration_chart(calibration, in_validation=True) if calibration else None


def _estimators_so_far(results: Results) -> Table:
    table = classifier_tables.estimator_table(results)
    return table if results.finished else replace(table, note=f"{table.note} More to come…")


def _class_tests(analysed: Analysed) -> Table | None:
    markers, in_use = analysed.extras["markers"], set(analysed.results.leading_features)
    return class_test_table(markers, [at for at, name in enumerate(markers.names) if name in in_use][:_MOST_TESTED])


def _history(which: int, analysed: Analysed) -> Chart:
    return stopping.history_charts(analysed.extras["history"], analysed.study.looks, analysed.results.ceiling)[which]


def _of_markers(make: Callable[[Study, Markers, list[int]], Chart], most: int) -> Display[Chart]:
    def made(analysed: Analysed) -> Chart | None:
        markers, chosen = analysed.extras["markers"], analysed.panel.markers if analysed.panel else ()
        places = places_of(markers, chosen, analysed.results.leading_features, most)
        return make(analysed.study, markers, places) if places else None

    return Display(made, "markers", most_markers=most)


def _titled(displays: dict[str, tuple[str, Display[Chart]]]) -> dict[str, Display[Chart]]:
    return {key: replace(display, title=title) for key, (title, display) in displays.items()}


def _predictions(analysed: Analysed) -> Table:
    rows = np.flatnonzero(analysed.study.is_first_replicate)
    return number_tables.all_predictions(analysed.study, analysed.results.predictions, rows)


def _unknowns(analysed: Analysed) -> Table | None:
    rows = np.flatnonzero(rows_to_predict(analysed.study))
    return prediction_table(analysed.study, analysed.results, rows) if len(rows) else None


def _of_validation(make: Callable[[Validation], Chart | None]) -> Display[Chart]:
    return _of_results(lambda results: make(results.validation) if results.validation else None)


def _tug_of_war(analysed: Analysed) -> Chart | None:
    chosen = analysed.panel.markers if analysed.panel else ()
    return estimates.tug_of_war_chart(analysed.study, analysed.results, *chosen[:1])


def _both_rocs(analysed: Analysed) -> Chart | None:
    return accuracy.training_and_validation_chart(analysed.extras["roc"], analysed.results.validation)


def _components(analysed: Analysed) -> Chart:
    return components_chart(analysed.study, analysed.extras["overview"], analysed.study.report.colour_by)


CHARTS = _titled({
    "plot": ("Specimens and boundaries", Display(lambda each: main_chart(each.study, panel=each.panel))),
    "dots": ("Dot plot of a marker", _of_markers(lambda study, found, at: tested_dot_chart(study, found, at[0]), 1)),
    "roc": ("ROC curve", _of_extra("roc", accuracy.roc_chart)),
    "marker-rocs": ("ROC curves of single markers", _of_markers(accuracy.markers_roc_chart, MOST_CURVES)),
    "panels": ("ROC curves of the panels", _of_results(lambda results: accuracy.panel_chart(results.panels))),
    "training-and-validation": ("ROC curves, training and validation", Display(_both_rocs, "roc")),
    "validation-roc": ("ROC curve in validation", _of_validation(accuracy.validation_roc_chart)),
    "survival": ("Kaplan-Meier curves", _of_results(lambda results: survival_chart(results.prognosis))),
    "validation-survival": (
        "Kaplan-Meier curves in validation",
        _of_validation(lambda validation: survival_chart(validation.prognosis, True)),
    ),
    "hazard-ratios": ("Hazard ratios", _of_extra("markers", hazard_chart)),
    "calibration": ("Calibration", _of_extra("calibration", accuracy.calibration_chart)),
    "validation-calibration": ("Calibration in validation", _of_results(_validation_calibration)),
    "decision-curve": ("Decision curve", _of_extra("decision-curve", accuracy.decision_chart)),
    "validation-decision-curve": (
        "Decision curve in validation",
        _of_extra("decision-curve", partial(accuracy.decision_chart, in_validation=True)),
    ),
    "subgroups": ("Subgroups", _of_results(lambda results: covariates.subgroup_chart(results.subgroups))),
    "validation-subgroups": (
        "Subgroups in validation",
        _of_validation(lambda validation: covariates.subgroup_chart(validation.subgroups, True)),
    ),
    "contrasts": ("Contrasts", _of_extra("contrasts", covariates.contrast_chart)),
    "validation-contrasts": (
        "Contrasts in validation",
        _of_extra("contrasts", partial(covariates.contrast_chart, in_validation=True)),
    ),
    "adjustment": ("The adjusted AUC", _of_results(covariates.adjustment_chart)),
    "covariate": ("Score by covariate", Display(lambda each: covariates.covariate_chart(each.study, each.results))),
    "volcano": ("Volcano plot", _of_extra("markers", volcano_chart)),
    "components": ("Principal components", Display(_components, "overview")),
    "sizes": ("Error by number of markers", _of_extra("sizes", accuracy.panel_size_chart)),
    "stability": ("How often each marker is chosen", _of_extra("markers", accuracy.stability_chart, True)),
    "importance": ("Role of each feature", _of_extra("roles", estimates.importance_chart)),
    "error": ("Distribution of the error", _of_results(estimates.error_posterior_chart)),
    "classifiers": ("Classifiers compared", _of_results(estimates.comparison_chart)),
    "priors": ("Priors compared", _of_extra("sensitivity", estimates.robustness_chart, when_complete=True)),
    "tug-of-war": ("Prior, specimens and posterior", Display(_tug_of_war, most_markers=1)),
    # A part of the history would show the wrong first crossing.
    "history": ("Stopping history", Display(partial(_history, 0), "history", when_complete=True)),
    "history-detail": ("Stopping history in detail", Display(partial(_history, 1), "history", when_complete=True)),
    "forecast": ("Forecast", _of_extra("forecast", stopping.forecast_chart)),
})  # fmt: skip

TABLES: dict[str, Display[Table]] = {
    "errors": _of_results(lambda results: classifier_tables.error_table(results, by_class=False)),
    "class-errors": _of_results(classifier_tables.error_table),
    "estimators": _of_results(_estimators_so_far),
    "predictions": Display(_predictions),
    "unknowns": Display(_unknowns),
    "parameters": _of_results(classifier_tables.parameter_table),
    "priors": _of_extra("sensitivity", classifier_tables.robustness_table, when_complete=True),
    "importance": Display(lambda each: classifier_tables.importance_table(each.extras["roles"], each.results), "roles"),
    "gaps": _of_results(gap_table, "No specimen that takes part lacks a value."),
    "risks": _of_results(lambda results: risk_table(results.prognosis), "This study has no follow-up time."),
    "hazard-ratios": _of_extra("markers", hazard_table),
    "rule": _of_results(rule_table),
    "accuracy": _of_results(accuracy_tables.accuracy_table),
    "calls": _of_results(accuracy_tables.two_by_two_table),
    "confusion": _of_results(
        lambda results: accuracy_tables.confusion_table(results) if len(results.counts) > 2 else None
    ),
    "calibration": _of_extra("calibration", accuracy_tables.calibration_table),
    "thresholds": _of_extra("thresholds", accuracy_tables.threshold_table),
    "validation": _of_results(accuracy_tables.validation_table),
    "validation-calls": _of_results(accuracy_tables.validation_counts_table),
    "validation-confusion": _of_results(
        lambda results: accuracy_tables.validation_confusion_table(results) if len(results.counts) > 2 else None
    ),
    "markers": _of_extra("markers", marker_tables.marker_table),
    "panels": _of_results(marker_tables.panel_table, "No panel has been named in this study."),
    "panels-narrow": _of_results(marker_tables.narrow_panel_table),
    "panel-comparisons": _of_results(marker_tables.comparison_table),
    "sizes": _of_extra("sizes", marker_tables.panel_size_table),
    "balance": _of_results(balance_table, _NO_COVARIATES),
    "validation-balance": _of_results(validation_balance_table),
    "adjustment": _of_results(adjustment_table, _NO_COVARIATES),
    "subgroups": _of_results(lambda results: subgroup_table(results.subgroups), "No subgroups have been chosen."),
    "validation-subgroups": _of_results(
        lambda results: subgroup_table(results.validation.subgroups, True) if results.validation else None
    ),
    "contrasts": Display(lambda each: contrast_table(each.extras["contrasts"], each.results.settings), "contrasts"),
    "validation-contrasts": Display(
        lambda each: contrast_table(each.extras["contrasts"], each.results.settings, in_validation=True), "contrasts"
    ),
    "contrast-comparisons": _of_extra("contrasts", contrast_comparison_table),
    "class-pairs": _of_results(class_pair_table),
    "class-tests": Display(_class_tests, "markers"),
    "grey-zone": _of_results(grey_zone_table),
    "criteria": _of_results(criteria_table),
    "looks": Display(lambda each: looks_table(each.study)),
    "results": _of_results(number_tables.result_table),
    "measures": _of_results(number_tables.measure_table),
    "decision-curve": _of_extra("decision-curve", number_tables.decision_table),
    "components": Display(lambda each: number_tables.component_table(each.study, each.extras["overview"]), "overview"),
    "history": _of_extra("history", number_tables.history_table),
}

# The sheets of the workbook: each one's title, and the tables that it holds, one beneath the other.
NUMBER_SHEETS: dict[str, tuple[str, tuple[str, ...]]] = {
    "predictions": ("Predictions", ("predictions",)),
    "results": ("Results", ("results",)),
    "accuracy": ("Accuracy", ("measures",)),
    "markers": ("Markers", ("markers",)),
    "thresholds": ("Thresholds", ("thresholds",)),
    "panels": ("Panels", ("panels", "panel-comparisons")),
    "balance": ("Who was studied", ("balance", "validation-balance")),
    "adjustment": ("Adjusted AUC", ("adjustment",)),
    "subgroups": ("Subgroups", ("subgroups", "validation-subgroups")),
    "contrasts": ("Contrasts", ("contrasts", "contrast-comparisons")),
    "decision-curve": ("Decision curve", ("decision-curve",)),
    "components": ("Principal components", ("components",)),
    "history": ("Stopping history", ("history",)),
}
