"""The report's results, in a journal's voice: accuracy, contrasts, panels, markers, subgroups and validation."""

from dataclasses import replace
from itertools import starmap

import numpy as np

from bayesgui._analysis.curves import DecisionCurves
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.calibration import Calibration
from bayesgui._assessing.covariates import Adjustment
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.panels import Comparison
from bayesgui._assessing.subgroups import Subgroups
from bayesgui._preparing.recipe_steps import normalising_step
from bayesgui._presenting import marker_tables
from bayesgui._presenting.preparation_words import step_sentence
from bayesgui._presenting.prognosis_words import groups_sentence
from bayesgui._presenting.report.content import Block, Paragraph, Picture, ReportInputs, TableBlock
from bayesgui._presenting.report.pictures import forest
from bayesgui._presenting.rule import base_classifier, classifier_title, equation_table, rule_paragraph
from bayesgui._presenting.sentences import positive_class_words
from bayesgui._presenting.summaries import stability_sentence, summary, thresholds_of_benefit
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import message_of, with_finding
from bayesgui._wording import counted, error_text, given, interval_text, listed, percent

_MOST_MARKERS, _MOST_COMPARISONS = 15, 6
_RATES = {"sensitivity": "sensitivity", "specificity": "specificity", "auc": "AUC"}


def diagnostics(inputs: ReportInputs) -> list[Block]:
    results, error = inputs.results, inputs.results.headline.estimate.overall
    title = f"Accuracy of {classifier_title(results.lead)} for {positive_class_words(results)}"
    tables = [*inputs.retitled("accuracy", title), *inputs.retitled("class-pairs", "AUC for each pair of classes")]
    calibration = inputs.extras["calibration"]
    sentences = [
        with_finding(
            f"In new {results.unit}s, {classifier_title(results.lead)} was estimated to misclassify "
            f"{error_text(error)} (95% credible interval {interval_text(error)}).",
            (warning for warning in results.warnings if not warning.part),
        ),
        f"For {positive_class_words(results)}, the {_rates(results.diagnostics)}{inputs.see(*tables)}.",
        f"The AUC was {results.diagnostics['auc'].text}."
        if results.validation and "auc" in results.diagnostics
        else _separation(inputs, results.diagnostics),
        _calibrated(calibration) if isinstance(calibration, Calibration) else summary(calibration),
        *(
            f"Of {each.size:,} in the class '{each.name}', which was not used in fitting, {each.called_positive.text} "
            "were called positive."
            for each in results.other_classes
        ),
    ]
    return [_paragraph(*sentences), *tables]


def _separation(inputs: ReportInputs, measures: dict[str, IntervalEstimate]) -> str:
    if "auc" not in measures:
        return ""
    shown, not_shown = "Discrimination was better than chance", "Discrimination was not shown to be better than chance"
    return inputs.claims.by_interval(measures["auc"], 0.5, f"{shown}: AUC {{}}.", f"{not_shown}: AUC {{}}.")


def _paragraph(*sentences: str) -> Paragraph:
    return Paragraph(" ".join(filter(None, sentences)))


def _rates(measures: dict[str, IntervalEstimate]) -> str:
    """Such as "sensitivity was 80% (70–90%) and the specificity 85% (75–93%)"."""
    (name, first), *others = (
        (name, measures[key].text) for key, name in _RATES.items() if key in measures and key != "auc"
    )
    return listed([f"{name} was {first}", *(f"the {name} {text}" for name, text in others)])


def _calibrated(calibration: Calibration) -> str:
    found = [f"The Brier score was {calibration.brier:.3f}"]
    found += [f"the calibration slope {calibration.slope.text}"] if calibration.slope else []
    found += [] if calibration.is_adjusted else [f"the calibration intercept {calibration.intercept.text}"]
    return f"{listed(found)}."


def prognosis(inputs: ReportInputs) -> list[Block]:
    if (found := inputs.results.prognosis) is None:
        return []
    curves = Picture.of_panels(inputs.charts("survival", "validation-survival"), "Kaplan-Meier curves")
    hazards = [*inputs.tables("hazard-ratios", text_columns=(1,)), *map(forest, inputs.charts("hazard-ratios"))]
    ratios = f"Each marker's hazard ratio was estimated by itself{inputs.see(curves, *hazards)}." if hazards else ""
    return [_paragraph(groups_sentence(found), ratios), curves, *hazards]


def contrasts(inputs: ReportInputs) -> list[Block]:
    found = inputs.extras["contrasts"]
    tables = [
        *inputs.retitled("contrasts", "Accuracy of each panel in each contrast"),
        *inputs.retitled("validation-contrasts", "Accuracy of each panel in each contrast, in validation"),
        *inputs.tables("contrast-comparisons"),
    ]
    leading = next((each.title for each in found.results if each.leads), "the classes in use")
    return [
        Paragraph(
            f"The panels were assessed in {counted(len(found.results), 'contrast')}{inputs.see(*tables)}. All other "
            f"results are for {leading}."
        ),
        *tables,
    ]


def panels(inputs: ReportInputs) -> list[Block]:
    if (found := inputs.results.panels) is None:
        return []
    tables = inputs.retitled("panels", "Accuracy of each panel", text_columns=(1,))
    differences = [_compared(inputs, comparison, len(found.comparisons)) for comparison in found.comparisons]
    if len(differences) > _MOST_COMPARISONS:
        differences = ["The supplement compares each pair."]
    return [
        _paragraph(f"The study assessed {counted(len(found.results), 'panel')}{inputs.see(*tables)}.", *differences),
        *tables,
    ]


def _compared(inputs: ReportInputs, comparison: Comparison, count: int) -> str:
    """The validation's comparison, if there is one. The p-value allows for there being `count` comparisons."""
    leading, where = comparison.in_validation or comparison, " in validation" * bool(comparison.in_validation)
    first, second = leading.aucs
    outcome = inputs.claims.by_test(min(leading.p * count, 1), "they differed", "no difference was shown")
    allowance = f", allowing for {count} comparisons" * (count > 1)
    return (
        f"Among the {leading.size:,} that both could use{where}, the AUC was {first:.3f} for '{comparison.first}' and "
        f"{second:.3f} for '{comparison.second}' (difference {leading.auc_difference.text}); {outcome}{allowance}."
    )


def markers(inputs: ReportInputs) -> list[Block]:
    found = inputs.extras["markers"]
    if not isinstance(found, Markers):
        return []
    in_use = set(inputs.results.leading_features)
    places = [at for at, name in enumerate(found.names) if at < _MOST_MARKERS or name in in_use]
    table = marker_tables.marker_table(found, places)
    if len(places) < len(found.names):
        table = replace(table, note=f"The {_MOST_MARKERS} with the highest AUC, and any others in use. {table.note}")
    if len(inputs.results.class_names) > 2:
        table = replace(table, title=f"{table.title}, for '{found.positive_class}' against {found.rest}")
    if normalisation := inputs.study.preparation.normalisation:
        table = replace(table, note=f"{step_sentence(normalising_step(inputs.study, normalisation))} {table.note}")
    block = TableBlock.of(
        _without_medians(table),
        text_columns=(2 + bool(found.adjusted) + (found.chosen_shares is not None) + (found.qc_cvs is not None),),
    )
    return [_paragraph(_best_marker(inputs, found, inputs.see(block)), stability_sentence(found)), block]


def _best_marker(inputs: ReportInputs, found: Markers, reference: str) -> str:
    if not found.tested:
        return summary(found)
    best = f"{found.names[0]}{', without its values beyond a limit,' * found.lacks_its_limits(0)}"
    if found.tested == 1:
        return f"By itself, {best} had an AUC of {found.auc(0).text}{reference}."
    level = inputs.claims.level
    differing = f"{np.sum(found.q < level):,} differed between the classes at a false discovery rate of {given(level)}"
    outcome = inputs.claims.by_test(
        float(np.nanmin(found.q)), differing, "none was shown to differ between the classes"
    )
    return (
        f"Of {found.tested:,} markers, {outcome.replace('(p ', '(lowest q ')}{reference}. The highest AUC was that of "
        f"{best.rstrip(',')}: {found.auc(0).text}, with no allowance for its being the highest."
    )


def equations(inputs: ReportInputs) -> list[Block]:
    """The headline classifier's equation, if it has one, and then that of logistic regression, for its odds ratios."""
    results = inputs.results
    names = [name for name in dict.fromkeys([base_classifier(results), "logistic"]) if name in results.rule.equations]
    tables = [TableBlock.of(equation_table(results, name), text_columns=(3,)) for name in names]
    is_given = (
        base_classifier(results) in names or results.rule.intervals or (results.cut_off and results.cut_off.marker)
    )
    whole = "the calculator" if results.rule.has_calculator else "the saved study"
    elsewhere = "" if is_given else f" It has no short equation, and {whole} gives it in full."
    return [Paragraph(f"{rule_paragraph(results).removesuffix('.')}{inputs.see(*tables)}.{elsewhere}"), *tables]


def grey_zone(inputs: ReportInputs) -> list[Block]:
    results, tables = inputs.results, inputs.tables("grey-zone")
    if (zone := results.grey_zone) is None:
        return []
    sentence = (
        f"'{results.positive_class}' was ruled in if {zone.rule_in.quantity(results.positive_class)} was "
        f"{zone.rule_in.condition}, and ruled out unless it was {zone.rule_out.condition}. An estimated "
        f"{zone.expected['share'].text} of new {results.unit}s would be indeterminate{inputs.see(*tables)}."
    )
    return [Paragraph(sentence), *tables]


def net_benefit(inputs: ReportInputs) -> list[Block]:
    if not isinstance(curves := inputs.extras["decision-curve"], DecisionCurves):
        return []
    prevalence, ends = curves.headline.prevalence, thresholds_of_benefit(curves)
    where = f"At a prevalence of {percent(prevalence, 0 if prevalence >= 0.1 else 1)}, the net benefit of the test"
    where += " in validation" * bool(curves.validation)
    shown = "exceeded that of treating all or none, by more than its confidence band, for thresholds from {}"
    outcome = inputs.claims.over_range(ends, shown, "was not shown to exceed that of treating all or none")
    charts = inputs.charts("validation-decision-curve" if curves.validation else "decision-curve")
    picture = Picture.of_panels(charts, "")
    return [Paragraph(f"{where} {outcome}{inputs.see(picture)}."), picture]


def covariates(inputs: ReportInputs) -> list[Block]:
    if (found := inputs.results.covariates) is None:
        return []
    tables = inputs.retitled("adjustment", "AUC with and without the covariates")
    sentences = [_adjusted(each) for each in filter(None, (found.adjustment, *found.one_by_one))]
    if added := found.added:
        sentences.append(
            f"Adding the markers to the covariates changed the AUC from {added.alone.point} to "
            f"{added.together.point}, a difference of {added.added.text}."
        )
    text = " ".join(sentences).removesuffix(".")
    return [Paragraph(f"{text}{inputs.see(*tables)}."), *tables] if text else []


def _adjusted(adjustment: Adjustment) -> str:
    names = listed(adjustment.names, 12)
    if adjustment.adjusted is None:
        return f"The classes hardly overlapped in {names}, so the AUC could not be adjusted for that."
    sentence = (
        f"Adjusted for {names}, the AUC was {adjustment.adjusted.text}, against {adjustment.plain.point} unadjusted."
    )
    if adjustment.unmatched:
        sentence += f" Of the {adjustment.size:,}, {adjustment.unmatched:,} had no match in the other class."
    if adjustment.takes_evidence_away:
        sentence += f" The separation may therefore have come from {listed(adjustment.explaining)}."
    return sentence


def subgroups(inputs: ReportInputs) -> list[Block]:
    results = inputs.results
    tables = [
        *inputs.retitled("subgroups", "Accuracy in subgroups"),
        *inputs.retitled("validation-subgroups", "Accuracy in subgroups, in validation"),
    ]
    sets = {" in validation": results.validation.subgroups if results.validation else None, "": results.subgroups}
    if not (sentences := [_differences(inputs, found, where) for where, found in sets.items() if found]):
        return []
    forests = list(map(forest, inputs.charts("subgroups")))
    return [Paragraph(f"{'. '.join(sentences)}{inputs.see(*tables, *forests)}."), *tables, *forests]


def _differences(inputs: ReportInputs, found: Subgroups, where: str) -> str:
    if not found.tests:
        return f"There were no two subgroups to compare{where}"
    tested = ((each.adjusted_p, f"the {_RATES[each.measure]} differed by {each.column}") for each in found.tests)
    claims = list(filter(None, starmap(inputs.claims.by_test, tested)))
    outcome = listed(claims, 12) or "no difference between subgroups was shown, though none was ruled out"
    return f"Allowing for {counted(len(found.tests), 'comparison')}{where}, {outcome}"


def validation(inputs: ReportInputs) -> list[Block]:
    if (found := inputs.results.validation) is None:
        return []
    tables, roc = inputs.tables("validation"), "training-and-validation" if "roc" in inputs.extras else "validation-roc"
    charts = inputs.charts(roc, "validation-calibration")
    pictures = [Picture.of_panels(charts, "Validation")] if charts else []
    sentences = [
        with_finding(
            f"Of {counted(found.size, found.unit)} {found.origin}, {found.size - int(found.confusion.trace()):,} "
            f"were misclassified: {found.error.text}.",
            (warning for warning in found.warnings if warning.code != "validation_shift"),
        ),
        f"The {_rates(found.measures)}{inputs.see(*tables, *pictures)}.",
        _separation(inputs, found.measures),
        _calibrated(found.calibration) if found.calibration else "",
        *(message_of(warning) for warning in found.warnings if warning.code == "validation_shift"),
    ]
    return [_paragraph(*sentences), *tables, *pictures]


def looks(inputs: ReportInputs) -> list[Block]:
    return inputs.tables("looks", text_columns=(1, 2, 3))


def _without_medians(table: Table) -> Table:
    """The marker table without its medians and its tests of all classes, to fit a page. They stand elsewhere."""
    kept = [column for column, heading in enumerate(table.headings) if not heading.startswith(("Median, ", "p, "))]
    headings, *rows = (tuple(row[column] for column in kept) for row in (table.headings, *table.rows))
    return replace(table, headings=headings, rows=rows)
