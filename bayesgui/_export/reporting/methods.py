"""A methods paragraph written from what was really done, and how to do it again."""

import re
import shlex
import sys
from collections.abc import Iterator, Sequence

from bayesgui import __version__
from bayesgui._assessing.assess import Method, checking_folds
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._assessing.results import Results
from bayesgui._core.wild_values import FENCE
from bayesgui._export.reporting.content import Block, Paragraph, TableBlock
from bayesgui._export.reporting.inputs import ReportInputs
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.priors import PRIORS
from bayesgui._planning.forecast import Forecast
from bayesgui._presenting.charts.view import provenance
from bayesgui._presenting.sentences import CITATION
from bayesgui._presenting.tables import Table
from bayesgui._study.prior import AutomaticPrior, FlatPrior, StatedPrior, UniformBins
from bayesgui._study.settings import ClassifierName, Settings, StoppingRule
from bayesgui._wording import counted, listed, number, percent

_ALL = 50  # names in a list: a methods section leaves none out
_TUNING = {
    "logistic_c": "C = {}",
    "svm_kernel": "{} kernel",
    "svm_c": "C = {}",
    "neighbours": "k = {}",
    "tree_depth": "depth at most {}",
}


def methods(inputs: ReportInputs) -> list[Block]:
    results, settings = inputs.results, inputs.study.settings
    sentences = [*_data(inputs), *_model(results, settings), *_estimates(results, settings), *_stopping(inputs)]
    return [
        Paragraph(" ".join(filter(None, sentences))),
        Paragraph(f"[1] {CITATION}"),
        *_reproduction(inputs.command),
        TableBlock.of(_precision(results, settings.seed), worded=(1,)),
    ]


def criteria_words(rule: StoppingRule) -> str:
    return (
        f"an RMS of at most {percent(rule.rms, 2)} overall and {percent(rule.class_rms, 2)} in each class, and an "
        f"error of at most {percent(rule.error)} overall and {percent(rule.class_error)} in each class"
    )


def quoted(command: Sequence[str], windows: bool) -> str:
    """For a POSIX shell or for PowerShell, which expand nothing between single quotes."""
    if not windows:
        return shlex.join(command)
    escaped = (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) for word in command)  # PowerShell takes each for a quote
    return " ".join(
        word if re.fullmatch(r"(--)?[A-Za-z][\w:\\/.-]*|\d{1,9}", word) else f"'{word}'" for word in escaped
    )


def _data(inputs: ReportInputs) -> Iterator[str]:
    results = inputs.results
    classes = [f"{name} (n = {count:,})" for name, count in zip(results.class_names, results.counts, strict=True)]
    yield f"Specimens of the classes {listed(classes, _ALL)} were classified by {listed(results.features, _ALL)}."
    if results.skipped:
        yield f"The analysis left out {counted(len(results.skipped), 'further specimen')}."
    yield provenance(inputs.study)
    if results.selected_from:
        how = "as the highest in" if inputs.study.selection.select_top else "after seeing"
        yield (
            f"Features were chosen from {results.selected_from:,} candidates {how} a ranking by the one-way ANOVA F "
            "statistic on the same specimens."
        )
    if logged := results.logged_features:
        yield f"Natural logarithms were taken of {listed(logged, _ALL)}."


def _model(results: Results, settings: Settings) -> Iterator[str]:
    spec = settings.prior
    if isinstance(spec, UniformBins):
        yield f"Numeric features were cut into at most {spec.bins} bins each."
    model = "multinomial over the bins" if spec.is_discrete else "Gaussian"
    if isinstance(spec, StatedPrior | FlatPrior):
        model += f" with {'a shared' if spec.shared else 'its own'} covariance"
    if isinstance(spec, AutomaticPrior):
        yield f"For fitting, values were winsorised at {FENCE:g} robust standard deviations beyond the class medians."
    shares = results.posterior.class_probability
    known = f"were fixed at {listed([percent(each) for each in shares.mean], _ALL)}"
    yield f"Each class was modelled as {model}, under {PRIORS[spec.name].in_methods}."
    yield f"Class probabilities {known if shares.known else 'were learnt from the sample under a Dirichlet prior'}."
    if results.classifiers[results.lead].cost:
        costs = [
            f"{number(cost)} for calling {true} {called}"
            for true, row in settings.costs.items()
            for called, cost in row.items()
            if {true, called} <= set(results.class_names)
        ]
        yield f"Costs were {listed(costs, _ALL**2)}; any other mistake cost 1."


def _estimates(results: Results, settings: Settings) -> Iterator[str]:
    lead = results.lead
    others = [_classifier(name, settings) for name in results.classifiers if name != lead]
    yield f"The main classifier was {_classifier(lead, settings)}" + (
        f", compared with {listed(others, _ALL)}." if others else "."
    )
    yield (
        "The error was estimated by its posterior mean (the Bayesian error estimate), with its sample-conditioned "
        "root-mean-square error (RMS) [1] and a 95% credible interval from a beta approximation to its posterior."
    )
    scheme = checking_folds(results.sample_size, is_selected=results.selected_from is not None)
    folds, repeats = min(scheme.count, *results.counts), scheme.repeats
    if results.headline.method is Method.CHECKED:
        evidence = (
            f"stratified {folds}-fold cross-validation" if results.headline.is_refitted else "no cross-validation"
        )
        yield (
            "As real measurements are not Gaussian, the reported error, sensitivity and specificity were then "
            f"corrected, class by class, with the classifier's observed mistakes and {evidence}, in which every step "
            "of the fit was repeated; their intervals have the binomial variance of each class."
        )
    if results.headline.method is Method.RESAMPLED:
        yield (
            "As that estimate is optimistic after feature selection, the reported error comes from "
            f"{counted(repeats, 'run')} of stratified {folds}-fold cross-validation, with the selection repeated in "
            "every fold."
        )
    done = {name: each for name, each in results.classifiers[lead].estimators.items() if each.error is not None}
    if names := [f"{ESTIMATORS[name].title.lower()} ({each.note})" for name, each in done.items()]:
        yield f"The error was also estimated by {listed(names, _ALL)}."


def _classifier(name: ClassifierName, settings: Settings) -> str:
    classifier = CLASSIFIERS[name]
    tuning = [_TUNING.get(key, key + " = {}").format(getattr(settings.tuning, key)) for key in classifier.tuning]
    title = f"the {classifier.title}" if name == "obc" else classifier.title
    return f"{title} ({', '.join(tuning)})" if tuning else title


def _stopping(inputs: ReportInputs) -> Iterator[str]:
    settings, verdict = inputs.study.settings, inputs.results.verdict
    held = f"{sum(each.is_met for each in verdict.criteria)} of these {len(verdict.criteria)} held"
    yield f"The stopping criteria [1] were {criteria_words(settings.stopping)}; {held}."
    if verdict.code == "unreliable":
        yield verdict.reason
    if isinstance(forecast := inputs.extras.get("forecast"), Forecast):
        yield f"The further sample size was forecast from {forecast.futures} futures simulated from the posterior."
    yield f"The analysis used BayesGUI {__version__} with seed {settings.seed}."


def _precision(results: Results, seed: int) -> Table:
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


def _reproduction(command: Sequence[str]) -> list[Block]:
    windows = sys.platform == "win32"
    text = f"This command{', in PowerShell,' if windows else ''} gives the same numbers:"
    if not command:
        text, command = "Save the study, and run this command with its name:", ("bayesgui", "analyze", "STUDY.bayes")
    return [Paragraph(text, lead="To reproduce."), Paragraph(quoted(command, windows), "code")]
