"""The parts of the report about how well the classes are told apart."""

from bayesgui._assessing.assess import Method
from bayesgui._assessing.extras.history import History
from bayesgui._assessing.extras.robustness import Robustness
from bayesgui._assessing.extras.roc import Roc
from bayesgui._assessing.extras.roles import FeatureRoles
from bayesgui._assessing.stopping import VERDICT_TITLES
from bayesgui._export.figures import main_chart
from bayesgui._export.reporting.content import TEXT_WIDTH_MM, Block, Paragraph, Picture, TableBlock
from bayesgui._export.reporting.inputs import ReportInputs
from bayesgui._export.reporting.methods import criteria_words
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.priors import PRIORS
from bayesgui._planning.figure_one import is_figure_one
from bayesgui._planning.tally import Run
from bayesgui._presenting import tables
from bayesgui._presenting.accuracy_tables import accuracy_table, confusion_table
from bayesgui._presenting.charts import estimates
from bayesgui._presenting.charts.accuracy import roc_chart
from bayesgui._presenting.charts.simulations import figure_one_charts, run_charts
from bayesgui._presenting.charts.view import provenance
from bayesgui._presenting.notes import notes_of
from bayesgui._presenting.sentences import TERMS, answer_of, describe_class_probability, describe_prior
from bayesgui._presenting.tables import run_table
from bayesgui._wording import cost_text, counted, error_text, interval_text, listed, rms_text

_MAIN_WIDTH_MM, _NARROW_MM, _MEDIUM_MM = 130, 85, 125
_SYMBOLS = (
    "Each class has a normal-inverse-Wishart distribution: m is its expected mean, ν the weight of that in specimens, "
    "S the scatter matrix and κ the degrees of freedom."
)


def summary(inputs: ReportInputs) -> list[Block]:
    study, results = inputs.study, inputs.results
    name, error = results.lead, results.headline.estimate.overall
    classes = [f"{each} ({count:,})" for each, count in zip(results.class_names, results.counts, strict=True)]
    how = results.headline.method.value
    basis = (
        f"{counted(results.sample_size, 'specimen')} in the classes {listed(classes, 12)} were classified by "
        f"{listed(results.features)}. The error of the {CLASSIFIERS[name].title} is {error_text(error)} "
        f"({how}; 95% interval {interval_text(error)}; RMS {rms_text(error.rms)})."
    )
    if results.headline.method is not Method.BAYESIAN:
        alone = results.headline.model_only.overall
        basis += f" The model alone gives {error_text(alone)} (RMS {rms_text(alone.rms)})."
    elif checked := results.headline.checked:
        basis += (
            f" Checked against the specimens, it is {error_text(checked.overall)} ({interval_text(checked.overall)})."
        )
    if cost := results.classifiers[name].cost:
        basis += f" The expected cost is {cost_text(cost.overall)}."
    shown = [f"{key} {results.diagnostics[key].text}" for key in ("sensitivity", "specificity")]
    guessed = " (guessed to be the positive class)" if results.positive_is_guess else ""
    unmeasured = provenance(study)
    return [
        Paragraph(answer_of(results), "answer"),
        Paragraph(f"{basis} For '{results.positive_class}'{guessed}: {listed(shown)}."),
        Paragraph(results.verdict.reason, lead=f"{results.verdict.title}."),
        *(
            Paragraph(each.message, "serious", "Serious warning.")
            if each.serious
            else Paragraph(each.message, "warning", "Warning.")
            for each in results.warnings
        ),
        *([Paragraph(unmeasured, "warning")] if unmeasured else []),
        Picture.of([main_chart(study, inputs.view)], _MAIN_WIDTH_MM),
    ]


def prior(inputs: ReportInputs) -> list[Block]:
    results, spec = inputs.results, inputs.study.settings.prior
    words = f"{describe_prior(results)} {describe_class_probability(results)}"
    return [
        Paragraph(words, lead=f"{PRIORS[spec.name].title}."),
        *([] if spec.is_discrete else [Paragraph(_SYMBOLS)]),
        TableBlock.of(tables.parameter_table(results), worded=(1, 2)),
    ]


def comparison(inputs: ReportInputs) -> list[Block]:
    results = inputs.results
    names = [f"{CLASSIFIERS[name].label}, {CLASSIFIERS[name].title}" for name in results.classifiers]
    return [
        Paragraph(" ".join([TERMS["error"], TERMS["rms"], *notes_of(results), f"Classifiers: {'; '.join(names)}."])),
        TableBlock.of(tables.error_table(results)),
        TableBlock.of(tables.estimator_table(results)),
        Picture.of([estimates.comparison_chart(results)], _MEDIUM_MM),
    ]


def diagnostics(inputs: ReportInputs) -> list[Block]:
    results, roc = inputs.results, inputs.extras["roc"]
    return [
        TableBlock.of(confusion_table(results)),
        TableBlock.of(accuracy_table(results)),
        Picture.of([roc_chart(roc)], _NARROW_MM) if isinstance(roc, Roc) else Paragraph(roc.sentence),
    ]


def stopping(inputs: ReportInputs) -> list[Block]:
    results, history = inputs.results, inputs.extras["history"]
    return [
        Paragraph(results.verdict.reason, lead=f"{results.verdict.title}."),
        Paragraph(inputs.extras["forecast"].sentence, lead="Forecast."),
        TableBlock.of(tables.criteria_table(results), worded=(3,)),
        Picture.of(estimates.history_charts(history), title="Stopping history")
        if isinstance(history, History)
        else Paragraph(history.sentence, lead="History."),
    ]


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
    table = tables.Table("The estimate under other priors", ("Prior", "Error", "RMS", "95% interval", "Verdict"), rows)
    return [TableBlock.of(table, worded=(4,)), Picture.of([estimates.robustness_chart(found)], _MEDIUM_MM)]


def roles(inputs: ReportInputs) -> list[Block]:
    found = inputs.extras["roles"]
    if len(inputs.results.features) == 1:
        return []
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
