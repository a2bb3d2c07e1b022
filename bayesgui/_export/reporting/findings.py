"""The parts of the report about stopping, the prior, the other classifiers and simulations."""

from dataclasses import replace

from bayesgui._assessing.extras.history import History
from bayesgui._assessing.extras.robustness import Robustness
from bayesgui._assessing.extras.roles import FeatureRoles
from bayesgui._assessing.stopping import VERDICT_TITLES
from bayesgui._export.reporting.content import TEXT_WIDTH_MM, Block, Paragraph, Picture, TableBlock
from bayesgui._export.reporting.inputs import ReportInputs
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.priors import PRIORS
from bayesgui._planning.figure_one import is_figure_one
from bayesgui._planning.forecast import Forecast
from bayesgui._planning.tally import Run
from bayesgui._presenting import tables
from bayesgui._presenting.charts import estimates
from bayesgui._presenting.charts.simulations import figure_one_charts, run_charts
from bayesgui._presenting.charts.stopping import forecast_chart, history_charts
from bayesgui._presenting.looks import looks_table
from bayesgui._presenting.notes import notes_of
from bayesgui._presenting.prior_table import parameter_table
from bayesgui._presenting.sentences import describe_class_probability, describe_prior
from bayesgui._presenting.simulation_table import run_table
from bayesgui._presenting.stopping_words import criteria_table, criteria_words, goal_advice, goal_words
from bayesgui._presenting.table import Table
from bayesgui._presenting.terms import TERMS
from bayesgui._wording import error_text, interval_text, rms_text

_MEDIUM_MM = 125
_SYMBOLS = (
    "Each class has a normal-inverse-Wishart distribution: m is its expected mean, ν the weight of that in specimens, "
    "S the scatter matrix and κ the degrees of freedom."
)


def prior(inputs: ReportInputs) -> list[Block]:
    results, spec = inputs.results, inputs.study.settings.prior
    words = f"{describe_prior(results)} {describe_class_probability(results)}"
    return [
        Paragraph(words, lead=f"{PRIORS[spec.name].title}."),
        *([] if spec.is_discrete else [Paragraph(_SYMBOLS)]),
        TableBlock.of(parameter_table(results), worded=(1, 2)),
    ]


def comparison(inputs: ReportInputs) -> list[Block]:
    results = inputs.results
    names = [f"{CLASSIFIERS[name].label}, {CLASSIFIERS[name].title}" for name in results.classifiers]
    terms = [f"Error: {TERMS['error'][0].lower()}{TERMS['error'][1:]}", TERMS["rms"]]
    return [
        Paragraph(" ".join([*terms, f"Classifiers: {'; '.join(names)}.", *notes_of(results)])),
        TableBlock.of(tables.error_table(results)),
        TableBlock.of(tables.estimator_table(results)),
        Picture.of([estimates.comparison_chart(results)], _MEDIUM_MM),
    ]


def stopping(inputs: ReportInputs) -> list[Block]:
    results, history, forecast = inputs.results, inputs.extras["history"], inputs.extras["forecast"]
    rule, looks = results.settings.stopping, looks_table(inputs.study)
    blocks: list[Block] = [Paragraph(f"To {goal_words(rule)}.", lead="Goal.")] if rule.goal else []
    blocks += [
        Paragraph(f"{results.verdict.reason} {goal_advice(results)}".strip(), lead=f"{results.verdict.title}."),
        Paragraph(forecast.sentence, lead="Forecast."),
        TableBlock.of(criteria_table(results), worded=(3,)),
        *([TableBlock.of(looks, worded=(1, 2, 3))] if looks else []),
        Picture.of(history_charts(history), title="Stopping history")
        if isinstance(history, History)
        else Paragraph(history.sentence, lead="History."),
    ]
    if isinstance(forecast, Forecast):
        blocks.append(Picture.of([replace(forecast_chart(forecast), caption="")], _MEDIUM_MM, height_mm=_MEDIUM_MM / 2))
    return blocks


def robustness(inputs: ReportInputs) -> list[Block]:
    found = inputs.extras["sensitivity"]
    if not isinstance(found, Robustness) or len(found.variants) < 2:
        return [Paragraph(found.sentence)]
    rows: list[tuple[str, ...]] = [
        (
            f"{title} (in use)" if is_yours else title,
            error_text(error),
            rms_text(error.rms),
            interval_text(error),
            VERDICT_TITLES[verdict],
        )
        for title, error, verdict, is_yours in found.variants
    ]
    table = Table("The estimate under other priors", ("Prior", "Error", "RMS", "95% interval", "Verdict"), rows)
    chart = estimates.robustness_chart(found)
    if not inputs.shows("stopping"):  # the verdict is on stopping
        table = replace(table, headings=table.headings[:-1], rows=[row[:-1] for row in rows])
        chart = replace(chart, caption="")
    return [TableBlock.of(table, worded=(4,)), Picture.of([chart], _MEDIUM_MM)]


def roles(inputs: ReportInputs) -> list[Block]:
    found = inputs.extras["roles"]
    return [
        TableBlock.of(tables.roles_table(found, inputs.results))
        if isinstance(found, FeatureRoles)
        else Paragraph(found.sentence)
    ]


def simulations(inputs: ReportInputs) -> list[Block]:
    blocks: list[Block] = []
    for run in filter(len, map(Run.from_stored, inputs.study.runs)):
        charts = figure_one_charts(run) if is_figure_one(run.plan) else run_charts(run)
        width = _MEDIUM_MM if len(charts) == 1 else TEXT_WIDTH_MM
        how = "Each trial draws a population, and then a sample from it."
        how += f" The criteria were {criteria_words(run.plan.stopping)}."
        if run.plan.paper_pairs:
            how += f" The RMS comes from the paper's sampler, with {run.plan.paper_pairs:,} pairs."
        blocks += [
            Paragraph(how, lead=f"{run.plan.title}."),
            TableBlock.of(run_table(run)),
            Picture.of(charts, width, run.plan.title),
        ]
    return blocks
