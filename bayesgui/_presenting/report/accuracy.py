"""The report's results, in a journal's voice: accuracy, contrasts, panels, markers, subgroups and validation."""

from dataclasses import replace

import numpy as np

from bayesgui._analysis.curves import DecisionCurves
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.calibration import Calibration
from bayesgui._assessing.covariates import LEVEL, Adjustment
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.subgroups import Subgroups
from bayesgui._preparing.recipe_steps import normalising_step
from bayesgui._presenting import marker_tables
from bayesgui._presenting.contrast_words import contrast_warnings
from bayesgui._presenting.marker_tables import markers_warning
from bayesgui._presenting.preparation_words import step_sentence
from bayesgui._presenting.prognosis_words import groups_sentence
from bayesgui._presenting.report.content import Block, Paragraph, Picture, ReportInputs, TableBlock
from bayesgui._presenting.report.pictures import forest
from bayesgui._presenting.rule import base_classifier, classifier_title, equation_table
from bayesgui._presenting.sentences import positive_class_words
from bayesgui._presenting.summaries import summary, thresholds_of_benefit
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import with_finding
from bayesgui._wording import counted, error_text, given, interval_text, listed, p_is, p_text, percent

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
            f"{error_text(error)} (95% interval {interval_text(error)}).",
            (warning for warning in results.warnings if not warning.part),
        ),
        f"For {positive_class_words(results)}, the {_rates(results.diagnostics)}{inputs.see(*tables)}.",
        _calibrated(calibration) if isinstance(calibration, Calibration) else summary(calibration),
        *(
            f"Of {each.size:,} in the class '{each.name}', which was not used in fitting, {each.called_positive.text} "
            "were called positive."
            for each in results.other_classes
        ),
    ]
    return [_paragraph(*sentences), *tables]


def _paragraph(*sentences: str) -> Paragraph:
    return Paragraph(" ".join(filter(None, sentences)))


def _rates(measures: dict[str, IntervalEstimate]) -> str:
    """Such as "sensitivity was 80% (70–90%) and the specificity 85% (75–93%)"."""
    (name, first), *others = ((name, measures[key].text) for key, name in _RATES.items() if key in measures)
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
        *(
            Paragraph(" ".join(texts), "serious", f"⚠ {each.title}.")
            for each in found.results
            if (texts := [text for text, is_serious in contrast_warnings(each) if is_serious])
        ),
    ]


def panels(inputs: ReportInputs) -> list[Block]:
    if (found := inputs.results.panels) is None:
        return []
    tables = inputs.retitled("panels", "Accuracy of each panel", text_columns=(1,))
    differences = [
        f"The AUC of '{each.first}' minus that of '{each.second}' was {each.auc_difference.text} "
        f"({p_is(p_text(each.p))}, n = {each.size:,})."
        for each in found.comparisons
    ]
    if len(differences) > _MOST_COMPARISONS:
        differences = ["The supplement compares each pair."]
    return [
        _paragraph(f"The study assessed {counted(len(found.results), 'panel')}{inputs.see(*tables)}.", *differences),
        *tables,
    ]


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
    warnings = [Paragraph(markers_warning(found), "warning", "Warning.")] if markers_warning(found) else []
    block = TableBlock.of(
        _without_medians(table),
        text_columns=(2 + bool(found.adjusted) + (found.chosen_shares is not None) + (found.qc_cvs is not None),),
    )
    return [Paragraph(_best_marker(found, inputs.see(block))), *warnings, block]


def _best_marker(found: Markers, reference: str) -> str:
    if not found.tested:
        return summary(found)
    best = f"{found.names[0]}{', without its values beyond a limit,' * found.lacks_its_limits(0)}"
    if found.tested == 1:
        return f"By itself, {best} had an AUC of {found.auc(0).text}{reference}."
    differing = f"{np.sum(found.q < LEVEL):,}" if (found.q < LEVEL).any() else "none"
    return (
        f"Of {found.tested:,} markers, {differing} differed between the classes at a false discovery "
        f"rate of {given(LEVEL)}{reference}. The highest AUC was that of {best.rstrip(',')}: {found.auc(0).text}, "
        "with no allowance for its being the highest."
    )


def equations(inputs: ReportInputs) -> list[Block]:
    """The headline classifier's equation, if it has one, and then that of logistic regression, for its odds ratios."""
    results = inputs.results
    names = [name for name in dict.fromkeys([base_classifier(results), "logistic"]) if name in results.rule.equations]
    return [TableBlock.of(equation_table(results, name), text_columns=(3,)) for name in names]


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
    if ends is None:
        return [Paragraph(f"{where} did not exceed that of treating all or none, at any threshold probability.")]
    span = f"threshold probabilities from {percent(ends[0], 0)} to {percent(ends[1], 0)}"
    return [Paragraph(f"{where} exceeded that of treating all or none for {span}. It was given no interval.")]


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
    sets = {"": results.subgroups, " in validation": results.validation.subgroups if results.validation else None}
    if not (sentences := [_differences(found, where) for where, found in sets.items() if found]):
        return []
    forests = list(map(forest, inputs.charts("subgroups")))
    return [Paragraph(f"{'. '.join(sentences)}{inputs.see(*tables, *forests)}."), *tables, *forests]


def _differences(found: Subgroups, where: str) -> str:
    if not found.tests:
        return f"There were no two subgroups to compare{where}"
    claims = [
        f"the {_RATES[each.measure]} differed by {each.column} ({p_is(p_text(each.adjusted_p))})"
        for each in found.tests
        if each.adjusted_p < LEVEL
    ]
    outcome = listed(claims, 12) or "no difference between subgroups was shown, though none was ruled out"
    return f"Allowing for {counted(len(found.tests), 'comparison')}{where}, {outcome}"


def validation(inputs: ReportInputs) -> list[Block]:
    if (found := inputs.results.validation) is None:
        return []
    tables, roc = inputs.tables("validation"), "training-and-validation" if "roc" in inputs.extras else "validation-roc"
    charts = inputs.charts(
        roc, "validation-calibration", *["validation-decision-curve"] * inputs.shows("decision-curve")
    )
    pictures = [Picture.of_panels(charts, "Validation")] if charts else []
    sentences = [
        with_finding(
            f"Of {counted(found.size, found.unit)} {found.origin}, {found.size - int(found.confusion.trace()):,} "
            f"were misclassified: {found.error.text}.",
            found.warnings,
        ),
        f"The {_rates(found.measures)}{inputs.see(*tables, *pictures)}.",
        _calibrated(found.calibration) if found.calibration else "",
    ]
    return [_paragraph(*sentences), *tables, *pictures]


def looks(inputs: ReportInputs) -> list[Block]:
    return inputs.tables("looks", text_columns=(1, 2, 3))


def _without_medians(table: Table) -> Table:
    """The marker table without its medians and its tests of all classes, to fit a page. They stand elsewhere."""
    kept = [column for column, heading in enumerate(table.headings) if not heading.startswith(("Median, ", "p, "))]
    headings, *rows = (tuple(row[column] for column in kept) for row in (table.headings, *table.rows))
    return replace(table, headings=headings, rows=rows)
