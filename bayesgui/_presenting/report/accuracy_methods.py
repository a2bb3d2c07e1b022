"""The sentences of the methods that are about the cut-off, accuracy, single markers, panels and validation."""

from collections.abc import Iterator

from bayesgui._analysis.curves import DecisionCurves
from bayesgui._analysis.feature_importance import PanelSizes
from bayesgui._analysis.overview import Overview
from bayesgui._analysis.results import Results
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.assess import Method
from bayesgui._assessing.calibration import Calibration
from bayesgui._assessing.discrimination import marker_sign
from bayesgui._assessing.resampling import Refittable
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.recipe_steps import limits_step
from bayesgui._presenting.accuracy_tables import LEFT_OUT_OF_VALIDATION
from bayesgui._presenting.covariate_words import covariate_notes
from bayesgui._presenting.marker_tables import markers_warning
from bayesgui._presenting.preparation_words import step_sentence
from bayesgui._presenting.report.content import ReportInputs
from bayesgui._presenting.report.references import Citations
from bayesgui._presenting.rule import classifier_title, rule_sentence
from bayesgui._presenting.sentences import how_chosen, prevalence_text
from bayesgui._wording import counted, given, listed

_VALIDATION_WARNINGS = {
    "validation_repeats": "repeats",
    "validation_overlap": "shared ids",
    "validation_shift": "a shift",
}


def cut_off(results: Results, cite: Citations) -> Iterator[str]:
    if (found := results.cut_off) is None:
        yield f"No cut-off was set, and the classifier's own rule was used: “{rule_sentence(results)}”"
        return
    on = found.marker or f"the probability of {results.positive_class} given by {classifier_title(found.base)}"
    source = f" {cite('youden')}" if found.rule.way == "youden" else ""
    if found.levels:
        yield f"A specimen was called positive if {on} was {found.condition}."
    else:
        yield f"A specimen was called positive {found.positive_when} a cut-off of {found.value_text} on {on}."
    yield f"The cut-off was {how_chosen(found.rule)}{source}."
    if found.rule.by_eye:
        yield "In resampling, that choice was imitated by the cut-off with the same sensitivity."
    elif not found.rule.is_given:
        yield "That choice was made again in every fold of the resampling."
    if results.headline.method is Method.CHECKED and found.rule.way != "value":
        yield f"The optimism that it gave the observed mistakes was removed by the bootstrap {cite('efron')}."
    if found.marker is not None:
        yield f"Any probabilities came from {classifier_title(found.base)}."


def grey_zone(results: Results) -> Iterator[str]:
    if results.grey_zone and (rates := results.settings.grey_zone):
        yield (
            f"A grey zone lay between the cut-offs for a sensitivity of {given(rates[0])} and a specificity of "
            f"{given(rates[1])}. Each was chosen again in resampling, and the share between them had Wilson's interval."
        )


def contrasts(inputs: ReportInputs, cite: Citations) -> Iterator[str]:
    if "contrasts" in inputs.extras:
        yield (
            "Each panel was fitted and assessed afresh in each contrast, on the specimens that it could use, and "
            f"panels were compared with DeLong's paired variance {cite('delong')}. No allowance was made for the "
            "number of contrasts."
        )
    if inputs.results.class_pairs:
        yield "The AUC of a pair of classes was that of a lone marker, or of the odds of one class against the other."
    if isinstance(found := inputs.extras.get("markers"), Markers) and found.among_classes:
        yield (
            f"Each marker was compared among the classes by the Kruskal-Wallis test {cite('kruskal')}, with Dunn's "
            f"comparisons {cite('dunn')} under Holm's adjustment {cite('holm')}."
        )
        if found.is_ordered:
            yield f"A trend over the classes was tested by Cuzick's method {cite('cuzick')}."


def accuracy(inputs: ReportInputs, cite: Citations) -> Iterator[str]:
    results, prevalence = inputs.results, inputs.results.prevalence
    against = ", against all the others" if len(results.class_names) > 2 else ""
    yield f"The positive class was {results.positive_class}{against}."
    yield (
        f"The sensitivity, specificity{', predictive values' * bool(prevalence)} and likelihood ratios expected of new "
        "specimens were derived from each class's estimated error, with 95% intervals from draws of it."
    )
    if prevalence is not None:
        is_moved = results.cut_off and results.cut_off.rule.way == "prevalence"
        effect = "" if is_moved else ", which moved no threshold"
        yield f"Predictive values were for a prevalence of {prevalence_text(results)}{effect}."
    if inputs.shows("diagnostics") or results.validation:
        yield (
            f"Counted proportions had Wilson's intervals {cite('wilson')}, and counted likelihood ratios had "
            f"intervals on the log scale {cite('simel')}."
        )
    if "auc" in results.diagnostics:
        yield _auc_sentence(Refittable.of(Sample.of(inputs.study), results.lead), cite)
    if results.replicates_and_batches.paired:
        yield f"The variance of an AUC allowed for subjects in both classes {cite('obuchowski')}."
    if isinstance(inputs.extras.get("calibration"), Calibration):
        yield (
            "Calibration was judged on cross-validated probabilities, by groups of about equal size, the slope and "
            f"intercept of a logistic regression on their log-odds, and the Brier score {cite('brier')}."
        )
    if isinstance(inputs.extras.get("decision-curve"), DecisionCurves):
        yield f"Net benefit {cite('vickers')} was worked out from cross-validated probabilities."


def _auc_sentence(refittable: Refittable, cite: Citations) -> str:
    area = "The area under the ROC curve (AUC)"
    if marker_sign(refittable) and not refittable.sample.is_selected:
        return f"{area} was that of the marker itself, with {_delong(cite)}."
    if refittable.sample.is_selected or refittable.fitted.memorises:
        return f"{area} was that of the cross-validated scores, with Newcombe's interval {cite('newcombe')}."
    return (
        f"{area} was a blend, with the .632 weights {cite('efron')}, of that of the cross-validated scores and that "
        f"of the fitted ones, with Newcombe's interval {cite('newcombe')}. The counted AUC had "
        f"{_delong(cite)}."
    )


def markers(inputs: ReportInputs, cite: Citations) -> Iterator[str]:
    if inputs.shows("data"):
        yield "Features were described by their medians and quartiles."
    if isinstance(found := inputs.extras.get("markers"), Markers):
        each = f"Each of {len(found.names):,} numeric features" if len(found.names) > 1 else "The marker"
        yield (
            f"{each} was assessed alone, on all the specimens that had it, by its AUC with "
            f"{_delong(cite)}, its cut-off by Youden's index {cite('youden')} and the "
            f"two-sided {'Wilcoxon signed-rank' if found.is_paired else 'Mann-Whitney'} test "
            f"{cite('wilcoxon' if found.is_paired else 'mann')}."
        )
        if found.is_paired:
            yield "Subjects with no partner joined that by the Mann-Whitney test and Stouffer's method."
        if markers_warning(found):
            yield "Values beyond a detection limit were left out of that."
        elif not set(found.features[found.beyond.any(axis=0)].tolist()) <= set(inputs.study.used_features):
            limits = step_sentence(limits_step(inputs.study, found.features.tolist()))
            yield f"That included features outside the classifier. {limits}"
        if isinstance(inputs.extras.get("overview"), Overview):
            yield "Principal components were of the standardised markers, logged where skewed, with medians for gaps."
        if len(found.names) > 1:
            yield f"False discovery rates were Benjamini and Hochberg's {cite('benjamini')}."
    if (panels := inputs.results.panels) and panels.comparisons and inputs.shows("panels"):
        names = [f"'{each.name}' ({listed(each.features, 50)})" for each in panels.results]
        yield (
            f"The panels {listed(names, 50)} were compared in pairs, on the specimens that both could use. A "
            f"difference in AUC had DeLong's paired variance {cite('delong')}, from cross-validated scores wherever a "
            "score was fitted, and a difference in error had the variance of the paired cross-validated mistakes. "
            "Intervals, two-sided p-values and the chance that one panel is better were from the normal distribution."
        )
    if isinstance(inputs.extras.get("sizes"), PanelSizes):
        yield "The error for each number of markers kept was from cross-validation that repeated their choice."


def covariates(results: Results, cite: Citations) -> Iterator[str]:
    if found := results.covariates:
        yield f"The classes were compared in each covariate, by its standardised difference {cite('yang')} and a test."
    if found and found.adjustment and found.adjustment.adjusted:
        yield (
            f"The AUC was adjusted {cite('janes')} for {listed(found.adjustment.names, 100)}, on the "
            f"{counted(found.adjustment.size, results.unit)} that had them all. The marker, or the cross-validated "
            "score, was regressed on the class and the covariates, each number entering as it was and by "
            f"functions of its rank, and the covariates' part was removed. The interval was Newcombe's "
            f"{cite('newcombe')}, widened for the share of the class that the covariates explained."
        )
    if found and found.added:
        yield (
            "What the markers added was the difference between the cross-validated AUCs of two ridge-penalised linear "
            f"discriminants, of the covariates with and without them, with DeLong's paired variance {cite('delong')}."
        )
    yield from covariate_notes(results)
    if results.subgroups and results.subgroups.rows:
        columns = listed(list(dict.fromkeys(each.column for each in results.subgroups.rows)), 100)
        yield (
            f"Accuracy was given by {columns}. Subgroups were compared by Fisher's or the χ² test for the rates, and "
            f"by Cochran's or the Kruskal-Wallis test for the AUC, with Holm's adjustment {cite('holm')} over them all."
        )


def odds_ratios(inputs: ReportInputs) -> Iterator[str]:
    results = inputs.results
    if inputs.shows("equations") and (equation := results.rule.equations.get("logistic")):
        if equation.references:
            yield "A column of categories entered as an indicator for each level but its reference."
        yield "Odds ratios were from logistic regression with a ridge penalty on the standardised features."
        if equation.scores[results.positive_class].odds_ratios[0].interval:
            yield "Their 95% intervals were from Laplace's approximation, with that penalty as a normal prior."


def validation(inputs: ReportInputs, cite: Citations) -> Iterator[str]:
    lock, found = inputs.study.lock, inputs.results.validation
    classifier = "The classifier and its cut-off were" if inputs.results.cut_off else "The classifier was"
    if lock:
        yield f"{classifier} locked on {lock.day}, and no later specimen changed the fit."
    if found is None:
        yield "There was no validation on separate specimens."
        return
    yield f"{classifier} applied unchanged to {counted(found.size, found.unit)} {found.origin}."
    if found.left_out:
        yield f"Another {found.left_out:,} {LEFT_OUT_OF_VALIDATION}, and were left out."
    if found.curve:
        yield f"Their AUC had {_delong(cite)}."
    if found.calibration:
        slope = "its slope and " if found.calibration.slope else ""
        yield f"Their calibration was summed up by {slope}the Brier score {cite('brier')}."
    codes = {each.code for each in found.warnings}
    findings = [name for code, name in _VALIDATION_WARNINGS.items() if code in codes]
    yield (
        "They were checked for overlap with the training specimens, and for a shift of each marker within each class "
        f"by the Mann-Whitney test {cite('mann')}. That found {listed(findings) or 'neither'}."
    )


def _delong(cite: Citations) -> str:
    is_explained, words = cite.has("delong"), f"DeLong's interval {cite('delong')}"
    return words if is_explained else f"{words} (always widened to Newcombe's {cite('newcombe')} near an AUC of 1)"
