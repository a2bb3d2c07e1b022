"""What the report leaves out: further tables and charts, stopping, the prior, and how to get the numbers again."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace

from bayesgui import __version__
from bayesgui._analysis.results import Results
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.priors import PRIOR_TITLES
from bayesgui._fitting.sample import Sample
from bayesgui._presenting.charts.stopping import run_charts
from bayesgui._presenting.contrast_words import contrast_warnings
from bayesgui._presenting.displays import CHARTS, TABLES
from bayesgui._presenting.protocol import run_table
from bayesgui._presenting.report.content import TEXT_WIDTH_MM, Block, Paragraph, Picture, ReportInputs, TableBlock
from bayesgui._presenting.report.methods import model_sentences
from bayesgui._presenting.report.pictures import forest
from bayesgui._presenting.report.references import Citations
from bayesgui._presenting.report.specimens import characteristics_table
from bayesgui._presenting.sentences import (
    describe_class_probability,
    describe_prior,
    notes_of,
)
from bayesgui._presenting.stopping_words import (
    criteria_words,
    goal_words,
    verdict_reason_with_advice,
    verdict_title,
)
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import Table
from bayesgui._presenting.terms import TERMS
from bayesgui._stopping.forecast import Forecast
from bayesgui._stopping.trials import Run
from bayesgui._wording import listed, percent

_MEDIUM_MM = 125
_LINE_LENGTH = 80  # characters of a command
_SYMBOLS = (
    "Each class has a normal-inverse-Wishart distribution: m is its expected mean, ν the weight of that in specimens, "
    "S the scatter matrix and κ the degrees of freedom."
)


def calls(inputs: ReportInputs) -> list[Block]:
    return [*(inputs.tables("confusion") or inputs.tables("calls")), *inputs.tables("calibration")]


def contrasts(inputs: ReportInputs) -> list[Block]:
    return list(map(forest, inputs.charts("contrasts", "validation-contrasts")))


def contrast_cautions(inputs: ReportInputs) -> list[Block]:
    rows: list[tuple[str, ...]] = []
    for each in inputs.extras["contrasts"].results:
        texts = [text for text, is_serious in contrast_warnings(each) if not is_serious]
        rows += [("" if at else each.title, text) for at, text in enumerate(texts)]
    return [TableBlock.of(Table("Lesser warnings", ("Contrast", "Warning"), rows), text_columns=(1,))] if rows else []


def covariates(inputs: ReportInputs) -> list[Block]:
    charts = inputs.charts("adjustment", "covariate")
    return [Picture.of_panels(charts, "Adjustment for covariates")] if charts else []


def validation(inputs: ReportInputs) -> list[Block]:
    if inputs.results.validation is None:
        return []
    described = characteristics_table("The validation specimens, by class", Sample.of(inputs.study).validation())
    return [
        *(inputs.tables("validation-confusion") or inputs.tables("validation-calls")),
        TableBlock.of(described),
        *(map(forest, inputs.charts("validation-subgroups")) if inputs.shows("subgroups") else ()),
    ]


def prior(inputs: ReportInputs) -> list[Block]:
    results, spec = inputs.results, inputs.study.settings.prior
    words, cite = f"{describe_prior(results)} {describe_class_probability(results)}", Citations()
    return [
        Paragraph(words, lead=f"{PRIOR_TITLES[spec.name]}."),
        Paragraph(next(model_sentences(results, cite))),
        *([] if spec.is_discrete else [Paragraph(_SYMBOLS)]),
        *inputs.tables("parameters", text_columns=(1, 2)),
        *inputs.references(cite),
    ]


def comparison(inputs: ReportInputs) -> list[Block]:
    results = inputs.results
    names = [f"{CLASSIFIERS[name].label}, {CLASSIFIERS[name].title}" for name in results.classifiers]
    terms = [f"Error: {TERMS['error'][0].lower()}{TERMS['error'][1:]}", TERMS["rms"]]
    done = {name: each for name, each in results.classifiers[results.lead].estimators.items() if each.error is not None}
    if estimators := [f"{ESTIMATORS[name].title.lower()} ({each.note})" for name, each in done.items()]:
        terms.append(f"The error was also estimated by {listed(estimators, len(ESTIMATORS))}.")
    return [
        Paragraph(" ".join([*terms, f"Classifiers: {'; '.join(names)}.", *notes_of(results)])),
        *inputs.tables("class-errors", "estimators"),
        Picture.of(inputs.charts("classifiers"), _MEDIUM_MM),
    ]


def stopping(inputs: ReportInputs) -> list[Block]:
    results, history = inputs.results, inputs.charts("history", "history-detail")
    rule, forecast = results.settings.stopping, inputs.chart("forecast")
    blocks: list[Block] = [Paragraph(f"To {goal_words(rule)}.", lead="Goal.")] if rule.goal else []
    blocks += [
        Paragraph(verdict_reason_with_advice(results), lead=f"{verdict_title(results)}."),
        Paragraph(summary(inputs.extras["forecast"]) + _how_forecast(inputs.extras["forecast"]), lead="Forecast."),
        *inputs.tables("criteria", text_columns=(3,)),
        Picture.of(history, title="Stopping history")
        if history
        else Paragraph(CHARTS["history"].why_not(inputs), lead="History."),
    ]
    if forecast:
        blocks.append(Picture.of([replace(forecast, caption="")], _MEDIUM_MM, height_mm=_MEDIUM_MM / 2))
    return blocks


def _how_forecast(forecast: object) -> str:
    if not isinstance(forecast, Forecast):
        return ""
    basis = "of each class's rate of mistakes" if forecast.is_counted else "of the Gaussian model"
    return f" That is from {forecast.futures:,} futures simulated from the posterior {basis}."


def robustness(inputs: ReportInputs) -> list[Block]:
    if not ((table := inputs.table("priors")) and (chart := inputs.chart("priors"))):
        return [Paragraph(TABLES["priors"].why_not(inputs))]
    if not inputs.shows("stopping"):  # the verdict is on stopping
        table = replace(table, headings=table.headings[:-1], rows=[row[:-1] for row in table.rows])
        chart = replace(chart, caption="")
    return [TableBlock.of(table, text_columns=(4,)), Picture.of([chart], _MEDIUM_MM)]


def feature_importance(inputs: ReportInputs) -> list[Block]:
    return inputs.tables("importance") or [Paragraph(TABLES["importance"].why_not(inputs))]


def simulations(inputs: ReportInputs) -> list[Block]:
    blocks: list[Block] = []
    for run in filter(len, map(Run.from_stored, inputs.study.runs)):
        charts = run_charts(run)
        width = _MEDIUM_MM if len(charts) == 1 else TEXT_WIDTH_MM
        how = "Each trial draws a population, and then a sample from it."
        how += f" The criteria were {criteria_words(run.plan.stopping)}."
        if run.plan.paper_pairs:
            how += f" The RMS comes from Dalton's sampler, with {run.plan.paper_pairs:,} pairs."
        blocks += [
            Paragraph(how, lead=f"{run.plan.title}."),
            TableBlock.of(run_table(run)),
            Picture.of(charts, width, run.plan.title),
        ]
    return blocks


def reproducing(inputs: ReportInputs) -> list[Block]:
    precision = precision_table(inputs.results, inputs.study.settings.seed)
    return [*reproduction(inputs.command), TableBlock.of(precision, text_columns=(1,))]


def quoted(command: Sequence[str], windows: bool) -> str:
    """The command quoted for a POSIX shell or for PowerShell, which expand nothing between single quotes."""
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
    return [Paragraph(text, lead="To reproduce."), Paragraph(_in_lines(command, windows), "code")]


def _in_lines(command: Sequence[str], windows: bool) -> str:
    """The command with its own line breaks, since a page would break it inside a flag."""
    lines = [""]
    for word in (quoted([word], windows) for word in command):
        if lines[-1] and len(lines[-1]) + len(word) >= _LINE_LENGTH:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip(" ")
    return (" `\n" if windows else " \\\n").join(lines)
