"""The report's first page: the answer in plain words, the verdict and the findings."""

from collections.abc import Iterator

from bayesgui._analysis.results import Results
from bayesgui._assessing.validation import Validation
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.accuracy_tables import validation_sentence
from bayesgui._presenting.contrast_words import filter_sentence, other_classes_sentence
from bayesgui._presenting.gap_words import complete_sentence
from bayesgui._presenting.pilot_words import ceiling_sentence, pilot_sentence
from bayesgui._presenting.preparation_words import batch_sentences
from bayesgui._presenting.prognosis_words import estimated_fates_sentence
from bayesgui._presenting.report.content import Block, Paragraph, ReportInputs
from bayesgui._presenting.rule import rates_sentence, rule_paragraph
from bayesgui._presenting.sentences import (
    answer_sentence,
    describe_class_probability,
    other_estimate_sentence,
    prevalence_caveat,
    provenance,
)
from bayesgui._presenting.stopping_words import (
    goal_words,
    progress_sentence,
    verdict_reason,
    verdict_title,
)
from bayesgui._wording import cost_text, counted, error_text, interval_text, listed, rms_text

_WHAT_FOLLOWS = (
    "This page is for the authors. The pages after it are a draft of the methods, results and limitations. The "
    "supplement has the sources, the lists of specimens, the prior, the other estimators and the checklists."
)


def page_one(inputs: ReportInputs) -> list[Block]:
    results, unmeasured = inputs.results, provenance(inputs.study)
    verdict = [_verdict(inputs)] if inputs.shows("stopping") else []
    leads = results.leading_verdict.of_validation and results.validation
    return [
        *(verdict if leads else []),
        Paragraph(answer_sentence(results) + _validation_mistakes(results.validation), "answer"),
        Paragraph(rule_paragraph(results), lead="The rule."),
        Paragraph(" ".join(_supporting_sentences(results))),
        *([Paragraph(validation_sentence(results.validation))] if results.validation else []),
        *([] if leads else verdict),
        *([Paragraph(unmeasured)] if unmeasured else []),
        Paragraph(_WHAT_FOLLOWS, "note"),
    ]


def _verdict(inputs: ReportInputs) -> Paragraph:
    results, rule = inputs.results, inputs.study.settings.stopping
    aim = (
        f"The goal is to {goal_words(rule)}."
        if rule.goal
        else "No goal was set, so this is by limits on the error and its RMS."
    )
    return Paragraph(
        f"{verdict_reason(results)} {aim} {progress_sentence(inputs.study, results)}".strip(),
        lead=f"{verdict_title(results)}.",
    )


def _validation_mistakes(validation: Validation | None) -> str:
    if validation is None:
        return ""
    return f" In validation, {validation.size - int(validation.confusion.trace()):,} of {validation.size:,} were."


def _supporting_sentences(results: Results) -> Iterator[str]:
    headline, error = results.headline, results.headline.estimate.overall
    classes = [f"{each} ({count:,})" for each, count in zip(results.class_names, results.counts, strict=True)]
    yield f"It rests on {counted(results.sample_size, results.unit)} in the classes {listed(classes, 12)}."
    yield from filter(
        None,
        (
            estimated_fates_sentence(results.prognosis),
            filter_sentence(results.settings),
            complete_sentence(results),
            rates_sentence(results),
            other_classes_sentence(results),
        ),
    )
    yield (
        f"The error of the {CLASSIFIERS[results.lead].title} is {error_text(error)} "
        f"({headline.method.value}; 95% interval {interval_text(error)}; RMS {rms_text(error.rms)})."
    )
    if caveat := prevalence_caveat(results):
        yield caveat
    if results.posterior.class_probability.known:
        yield describe_class_probability(results)
    yield from filter(None, (other_estimate_sentence(results), pilot_sentence(results), ceiling_sentence(results)))
    yield from batch_sentences(results)
    if cost := results.classifiers[results.lead].cost:
        yield f"The expected cost is {cost_text(cost.overall)}."
