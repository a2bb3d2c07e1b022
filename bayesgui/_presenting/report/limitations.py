"""The report's limitations: every finding, as prose."""

from collections.abc import Iterator

from bayesgui._analysis.single_markers import Markers
from bayesgui._presenting.contrast_words import contrast_warnings
from bayesgui._presenting.marker_tables import markers_warning
from bayesgui._presenting.prognosis_words import competing_events_sentence
from bayesgui._presenting.report.content import Block, Paragraph, ReportInputs
from bayesgui._presenting.sentences import provenance
from bayesgui._presenting.warning_words import findings_among, message_of


def limitations(inputs: ReportInputs) -> list[Block]:
    findings = findings_among(inputs.results.warnings)
    paragraphs = (
        [message_of(finding) for finding in findings if finding.serious],
        [message_of(finding) for finding in findings if not finding.serious],
        list(_of_further_analyses(inputs)),
        list(_of_the_design(inputs)),
    )
    return [Paragraph(text) for sentences in paragraphs if (text := " ".join(filter(None, sentences)))]


def _of_further_analyses(inputs: ReportInputs) -> Iterator[str]:
    told = " ".join(map(message_of, findings_among(inputs.results.warnings)))
    for contrast in getattr(inputs.extras.get("contrasts"), "results", ()):
        texts = [text for text, is_serious in contrast_warnings(contrast, told if contrast.leads else "") if is_serious]
        if texts:
            yield f"In the contrast {contrast.title}: {' '.join(texts)}"
    if isinstance(markers := inputs.extras.get("markers"), Markers):
        yield markers_warning(markers)


def _of_the_design(inputs: ReportInputs) -> Iterator[str]:
    results = inputs.results
    yield provenance(inputs.study)
    if results.prognosis:
        yield competing_events_sentence(results.prognosis)
    if not results.validation:
        yield f"Validation was internal only, so the estimates apply to new {results.unit}s from the same source."
    if results.prevalence is None:
        yield "The prevalence in practice was not stated, so there are no predictive values."
