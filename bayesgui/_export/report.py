"""The report and its supplement, as PDF, Word or HTML. They analyse the study afresh, so nothing can be stale."""

from collections.abc import Generator, Iterator, Sequence
from datetime import date
from itertools import count
from pathlib import Path

from bayesgui import __version__
from bayesgui._analysis.pipeline import whole_results
from bayesgui._errors import InputError
from bayesgui._export.anonymity import anonymous, anonymous_command
from bayesgui._export.figures import Rendered
from bayesgui._export.jobs import Progress, checked_format
from bayesgui._formats.files import write_atomically
from bayesgui._jobs import awaited
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.composing import is_fine
from bayesgui._presenting.report.content import Report, ReportInputs, Section
from bayesgui._presenting.report.page_one import page_one
from bayesgui._presenting.report.sections import ALWAYS, REPORT, SUPPLEMENT, SectionSpec
from bayesgui._study.labels import with_labels
from bayesgui._study.study import Study
from bayesgui._wording import journal_style, listed

SECTIONS = {key: part.title for key, part in (SUPPLEMENT | REPORT).items() if key not in ALWAYS}
FORMATS = ("pdf", "docx", "html")
DEFAULT_TITLE = "Classification report"
_SUPPLEMENT_PREFIX = "S"


def export_report(
    study: Study,
    path: Path | None,
    command: Sequence[str] | None = (),
    view: View | None = None,
    supplement: Path | None = None,
) -> Iterator[Progress | None]:
    """A job that writes the report to `path`, or its `supplement`, or both from one analysis.

    `command` is the argv that reproduces the numbers, or None from Python; `view` is that of the main figure.
    """
    if path and supplement and path.resolve() == supplement.resolve():
        raise InputError("The report and its supplement need different names.")
    for each in filter(None, (path, supplement)):
        checked_format(each, FORMATS)
    return _export(with_labels(anonymous(study)), path, supplement, command and anonymous_command(command, study), view)


def _export(
    study: Study, path: Path | None, supplement: Path | None, command: Sequence[str] | None, view: View | None
) -> Iterator[Progress | None]:
    yield Progress(0, "Analysing")
    inputs = ReportInputs(study, (yield from awaited(whole_results(study))), view, command)
    steps = 2 + len(REPORT) + len(SUPPLEMENT) * bool(supplement)
    shares = (step / steps for step in count(1))
    title, author = study.report.title.strip() or DEFAULT_TITLE, study.report.author.strip()
    byline = " · ".join(filter(None, [author, date.today().isoformat(), f"BayesGUI {__version__}"]))

    # The supplement's checklist points into the report, so its sections are written even if it is not saved.
    sections = yield from _sections(inputs, REPORT, "", shares)
    with journal_style(is_fine(inputs.results)):
        documents = {path: Report(title, author, byline, page_one(inputs), sections, study.report.paper)}
    if supplement:
        sections = yield from _sections(inputs, SUPPLEMENT, _SUPPLEMENT_PREFIX, shares)
        documents[supplement] = Report(
            f"{title}: supplement", author, byline, [], sections, study.report.paper, _SUPPLEMENT_PREFIX
        )

    names = listed([each.name for each in documents if each])
    yield Progress(1 - 1 / steps, f"Writing {names}")
    files = {}
    for target, document in documents.items():
        if target:
            files[target] = _rendered(document, checked_format(target, FORMATS))
            yield None  # the last chance to cancel
    for target, file in files.items():
        write_atomically(target, file.content)
    warnings = dict.fromkeys(text for file in files.values() for text in file.warnings)
    yield Progress(1, f"Wrote {names}", tuple(warnings))


def _sections(
    inputs: ReportInputs, specs: dict[str, SectionSpec], prefix: str, shares: Iterator[float]
) -> Generator[Progress | None, None, list[Section]]:
    sections: list[Section] = []
    for key, spec in specs.items():
        if not (inputs.shows(key) and spec.applies(inputs)):
            continue
        yield Progress(next(shares), spec.title)
        yield from inputs.work_out(spec.extras(inputs))
        with journal_style(is_fine(inputs.results)):
            blocks = spec.write(inputs)
        if blocks:
            sections.append(Section(f"{prefix}{len(sections) + 1}", spec.title, blocks))
            inputs.places[f"supplement {key}" if prefix else key] = f"Section {sections[-1].number}"
            inputs.numbered.update(map(type, blocks))
    return sections


def _rendered(report: Report, format: str) -> Rendered:
    from bayesgui._export.report_writers import html_file, pdf_file
    from bayesgui._export.word import word_file

    return {"pdf": pdf_file, "docx": word_file, "html": html_file}[format](report)
