"""The report, as PDF, Word or one HTML file. It analyses the study itself, so nothing in it can be stale."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from bayesgui import __version__
from bayesgui._assessing.pipeline import whole_results
from bayesgui._export.progress import Progress
from bayesgui._export.reporting import findings, methods, specimens
from bayesgui._export.reporting.content import Block, Report, Section
from bayesgui._export.reporting.inputs import ReportInputs
from bayesgui._export.target import checked_format
from bayesgui._formats.files import write_atomically
from bayesgui._jobs import awaited
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.extras import work_out
from bayesgui._study.study import Study


class _Part(NamedTuple):
    title: str
    write: Callable[[ReportInputs], list[Block]]  # no blocks, if the study has nothing for it
    extra_names: tuple[str, ...] = ()  # the extras that it reads


_PARTS = {
    "data": _Part("Data", specimens.data),
    "prior": _Part("Prior", findings.prior),
    "comparison": _Part("Classifiers and error estimators", findings.comparison),
    "diagnostics": _Part("Confusion matrix and ROC curve", findings.diagnostics, ("roc",)),
    "stopping": _Part("When to stop", findings.stopping, ("history", "forecast")),
    "sensitivity": _Part("Sensitivity to the prior", findings.robustness, ("sensitivity",)),
    "roles": _Part("Role of each feature", findings.roles, ("roles",)),
    "simulations": _Part("Simulations", findings.simulations),
    "specimens": _Part("Misclassified and predicted specimens", specimens.by_specimen),
    "methods": _Part("Methods", methods.methods),
}
SECTIONS = {key: part.title for key, part in _PARTS.items()}
FORMATS = ("pdf", "docx", "html")
DEFAULT_TITLE = "Classification report"


def export_report(
    study: Study, path: Path, command: Sequence[str] = (), view: View | None = None
) -> Iterator[Progress | None]:
    """`command` is the argv that reproduces the numbers, and `view` that of the main figure."""
    return _export(study, path, checked_format(path, FORMATS), command, view)


def _export(
    study: Study, path: Path, format: str, command: Sequence[str], view: View | None
) -> Iterator[Progress | None]:
    parts = [part for key, part in _PARTS.items() if key not in study.report.omitted_sections]
    stages = len(parts) + 2
    yield Progress(0, "Analysing")
    results = yield from awaited(whole_results(study))

    inputs = ReportInputs(study, results, view, command)
    sections: list[Section] = []
    for stage, part in enumerate(parts, 1):
        yield Progress(stage / stages, part.title)
        for extra_name in part.extra_names:
            inputs.extras[extra_name] = yield from awaited(work_out(extra_name, study, results))
        if blocks := part.write(inputs):
            sections.append(Section(str(len(sections) + 1), part.title, blocks))

    yield Progress(1 - 1 / stages, f"Writing {path.name}")
    from bayesgui._export.reporting.word import word_file
    from bayesgui._export.reporting.writers import html_file, pdf_file

    title, author = study.report.title.strip() or DEFAULT_TITLE, study.report.author.strip()
    byline = " · ".join(filter(None, [author, date.today().isoformat(), f"BayesGUI {__version__}"]))
    rendered = {"pdf": pdf_file, "docx": word_file, "html": html_file}[format](
        Report(title, author, byline, findings.summary(inputs), sections, study.report.paper)
    )
    yield None  # the last chance to cancel
    write_atomically(path, rendered.content)
    yield Progress(1, f"Wrote {path.name}", rendered.warnings)
