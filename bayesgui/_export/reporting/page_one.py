"""Page one: the answer, the rule, any validation, and what speaks against them."""

from collections.abc import Iterator

from bayesgui._assessing.assess import Method
from bayesgui._assessing.results import Results
from bayesgui._assessing.validation import Validation
from bayesgui._export.reporting.content import Block, Paragraph, Picture, TableBlock
from bayesgui._export.reporting.inputs import ReportInputs
from bayesgui._export.reporting.specimens import main_picture
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.accuracy_tables import validation_table
from bayesgui._presenting.charts.accuracy import calibration_chart, validation_roc_chart
from bayesgui._presenting.handling_words import batch_sentences
from bayesgui._presenting.rule import rates_sentence, rule_paragraph
from bayesgui._presenting.sentences import answer_of, describe_class_probability, prevalence_caveat, provenance
from bayesgui._presenting.stopping_words import goal_words
from bayesgui._wording import cost_text, counted, error_text, interval_text, listed, rms_text

_PANEL_MM, _FIGURE_HEIGHT_MM = 62, 64  # small, so that the validation fits on the page


def page_one(inputs: ReportInputs) -> list[Block]:
    results, unmeasured = inputs.results, provenance(inputs.study)
    return [
        Paragraph(answer_of(results) + _found_in(results.validation), "answer"),
        Paragraph(rule_paragraph(results), lead="The rule."),
        Paragraph(" ".join(_basis(results))),
        *([_verdict(results)] if inputs.shows("stopping") else []),
        *(
            Paragraph(each.message, "serious", "Serious warning.")
            if each.serious
            else Paragraph(each.message, "warning", "Warning.")
            for each in results.warnings
        ),
        *([Paragraph(unmeasured, "warning")] if unmeasured else []),
        *(_validation(results, results.validation) if results.validation else [main_picture(inputs)]),
    ]


def _verdict(results: Results) -> Paragraph:
    rule, verdict = results.settings.stopping, results.verdict
    aim = (
        f"The goal is to {goal_words(rule)}."
        if rule.goal
        else "No goal was set, so this is by limits on the error and its RMS."
    )
    return Paragraph(f"{verdict.reason} {aim}", lead=f"{verdict.title}.")


def _found_in(validation: Validation | None) -> str:
    if validation is None:
        return ""
    return f" In validation, {validation.size - int(validation.confusion.trace()):,} of {validation.size:,} were."


def _basis(results: Results) -> Iterator[str]:
    headline, error = results.headline, results.headline.estimate.overall
    classes = [f"{each} ({count:,})" for each, count in zip(results.class_names, results.counts, strict=True)]
    yield f"It rests on {counted(results.sample_size, results.unit)} in the classes {listed(classes, 12)}."
    yield rates_sentence(results)
    yield (
        f"The error of the {CLASSIFIERS[results.lead].title} is {error_text(error)} "
        f"({headline.method.value}; 95% interval {interval_text(error)}; RMS {rms_text(error.rms)})."
    )
    if caveat := prevalence_caveat(results):
        yield caveat
    if results.posterior.class_probability.known:
        yield describe_class_probability(results)
    if headline.method is not Method.BAYESIAN:
        alone = headline.model_only.overall
        yield f"The model alone gives {error_text(alone)} (RMS {rms_text(alone.rms)})."
    elif checked := headline.checked:
        yield f"Checked against the specimens, it is {error_text(checked.overall)} ({interval_text(checked.overall)})."
    yield from batch_sentences(results)
    if cost := results.classifiers[results.lead].cost:
        yield f"The expected cost is {cost_text(cost.overall)}."


def _validation(results: Results, validation: Validation) -> Iterator[Block]:
    if table := validation_table(results):
        yield TableBlock.of(table)
    calibration = calibration_chart(validation.calibration, in_validation=True) if validation.calibration else None
    if charts := [each for each in (validation_roc_chart(validation), calibration) if each]:
        yield Picture.of(charts, _PANEL_MM * len(charts), "Validation", _FIGURE_HEIGHT_MM)
