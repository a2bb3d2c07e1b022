"""How to get a report's numbers again, and how precise its Monte Carlo was."""

import re
import shlex
import sys
from collections.abc import Sequence

from bayesgui import __version__
from bayesgui._assessing.results import Results
from bayesgui._export.reporting.content import Block, Paragraph
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.table import Table
from bayesgui._wording import percent


def quoted(command: Sequence[str], windows: bool) -> str:
    """For a POSIX shell or for PowerShell, which expand nothing between single quotes."""
    if not windows:
        return shlex.join(command)
    escaped = (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) for word in command)  # PowerShell takes each for a quote
    return " ".join(
        word if re.fullmatch(r"(--)?[A-Za-z][\w:\\/.-]*|\d{1,9}", word) else f"'{word}'" for word in escaped
    )


def precision_table(results: Results, seed: int) -> Table:
    rows: list[tuple[str, ...]] = []
    for name, result in results.classifiers.items():
        estimate, loss = result.assessment.model_only, result.assessment.model_only.overall
        noise = percent(loss.mean_standard_error, 3), percent(loss.rms_standard_error, 3)
        work = (f"{estimate.points:,}", *noise) if estimate.points else ("–",) * 3
        rows.append((CLASSIFIERS[name].label, estimate.method, *work))
    headings = ("Classifier", "Method", "Points per class", "SE of the error", "SE of the RMS")
    return Table(
        "Monte Carlo precision",
        headings,
        rows,
        f"SE, standard error, of the model-only estimate. BayesGUI {__version__}, seed {seed}.",
    )


def reproduction(command: Sequence[str] | None) -> list[Block]:
    if command is None:
        return [
            Paragraph("The same call of bayesgui.analyze, in Python, gives the same numbers.", lead="To reproduce.")
        ]
    windows = sys.platform == "win32"
    text = f"This command{', in PowerShell,' if windows else ''} gives the same numbers:"
    if not command:
        text, command = "Save the study, and run this command with its name:", ("bayesgui", "analyze", "STUDY.bayes")
    return [Paragraph(text, lead="To reproduce."), Paragraph(quoted(command, windows), "code")]
