"""Tables of the classifiers' errors and predictions, the features' importance, and the prior beside the posterior."""

import numpy as np

from bayesgui._analysis.feature_importance import FeatureImportance
from bayesgui._analysis.results import Results
from bayesgui._analysis.robustness import Robustness
from bayesgui._assessing.assess import Method
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._core.arrays import Vector
from bayesgui._core.belief import Belief
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.estimation.estimate import LossEstimate, LossPosterior
from bayesgui._core.gaussian import GaussianModel
from bayesgui._core.structures import KNOWN_WORTH
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._preparing.matrix import rows_to_predict
from bayesgui._presenting.sentences import DOUBTFUL, leave_one_out_bound
from bayesgui._presenting.stopping_words import VERDICT_TITLES, as_addressed
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import Table
from bayesgui._study.prior import AutomaticPrior
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import cost_text, error_text, estimated, interval_text, number, percent, rms_text, shortened


def _cells(loss: LossPosterior) -> tuple[str, str, str]:
    return error_text(loss), rms_text(loss.rms), interval_text(loss)


def error_table(results: Results, by_class: bool = True) -> Table:
    outcomes = results.classifiers
    costs = {name: cost_text(each.cost.overall) for name, each in outcomes.items() if each.cost}
    truths = {name: percent(each.true_error) for name, each in outcomes.items() if each.true_error is not None}
    columns = {heading: cells for heading, cells in (("Expected cost", costs), ("True error", truths)) if cells}
    rows = []
    for name, result in outcomes.items():
        further = [cells.get(name, "") for cells in columns.values()]
        rows.append((CLASSIFIERS[name].label, *_cells(result.error.overall), *further))
        for class_name, loss in zip(results.class_names, result.error.by_class, strict=True) if by_class else ():
            rows.append((f"    {class_name}", *_cells(loss), *[""] * len(columns)))
    notes = [CLASSIFIERS[name].unavailable(reason) for name, reason in results.unavailable.items()]
    if results.is_optimistic:
        notes.insert(0, "These are optimistic, as the features were chosen on these specimens.")
    if results.bayes_error is not None:
        notes.append(f"The Bayes error is {percent(results.bayes_error)}.")
    headings = ("Classifier", "Error", "RMS", "95% interval", *columns)
    return Table("Error estimates", headings, rows, " ".join(notes))


def estimator_table(results: Results) -> Table:
    """The error estimates, with a row for each estimator and a column for each classifier."""
    outcomes = list(results.classifiers.values())
    checked = ("Checked", *(_with_rms(each.assessment.checked) for each in outcomes))
    model_only = ("Model only", *(_with_rms(each.assessment.model_only) for each in outcomes))
    rows = [model_only, checked] if results.settings.trusts_model else [checked, model_only]
    notes = ["Each estimate ± its conditional RMS.", _what_was_checked(results)]
    for name, estimator in ESTIMATORS.items():
        found = [each.estimators.get(name) for each in outcomes]
        if any(found):
            cells = (
                "…" if one is None else "–" if one.error is None else f"{percent(one.error)} ± {rms_text(one.rms or 0)}"
                for one in found
            )
            rows.append((estimator.title, *cells))
            remarks = dict.fromkeys(one.note.rstrip(".") for one in found if one)
            notes.append(f"{estimator.title}: {'; '.join(remarks)}.")
    if bound := leave_one_out_bound(results):
        notes.append(
            f"Assuming nothing, the RMS of leave-one-out for the histogram rule is at most {percent(bound, 0)}."
        )
    labels = (CLASSIFIERS[name].label for name in results.classifiers)
    return Table("Error estimators", ("Estimator", *labels), rows, " ".join(notes))


def _with_rms(estimate: LossEstimate | None) -> str:
    return f"{error_text(estimate.overall)} ± {rms_text(estimate.overall.rms)}" if estimate else "–"


def _what_was_checked(results: Results) -> str:
    if results.headline.method is Method.RESAMPLED:
        return f"Checked: by {Method.RESAMPLED.value}. Model only: the paper's estimate, which ignores that choice."
    how = (
        "corrected by the specimens"
        if isinstance(results.settings.prior, AutomaticPrior)
        else "from held-out specimens alone"
    )
    return f"Checked: {how}. Model only: the paper's Bayesian estimate."


def probability_heading(results: Results) -> str:
    """Of two classes, a prediction gives the positive one's probability, whichever is called."""
    return f"P({shortened(results.positive_class, 14)})" if len(results.class_names) == 2 else "P(that class)"


def probability_text(results: Results, row: int) -> str:
    found, positive = results.predictions, results.class_names.index(results.positive_class)
    chance = float(found.probabilities[row, positive] if len(results.class_names) == 2 else found.chances_of_calls(row))
    return "" if np.isnan(chance) else estimated(chance, 0)


def prediction_table(study: Study, results: Results, most: int) -> Table | None:
    """Predictions for the first `most` specimens that have no class in use, if there are any."""
    found, unknown = results.predictions, np.flatnonzero(rows_to_predict(study))
    if not len(unknown):
        return None
    rows = []
    for row in unknown[:most].tolist():
        call = "lacks a value" if found.labels[row] == NO_CLASS else found.call(row)
        is_flagged = found.flag(row) or (results.is_doubtful and found.labels[row] != NO_CLASS)
        rows.append((study.specimens.title(row), call, probability_text(results, row) + " ⚠" * bool(is_flagged)))
    notes = [DOUBTFUL] if results.is_doubtful else []
    notes += [f"⚠ is {flag}." for flag in dict.fromkeys(map(found.flag, unknown[:most])) if flag]
    notes += [f"All {len(unknown):,} are in the Specimens panel."] if len(unknown) > most else []
    return Table("Predictions", ("Specimen", "Predicted", probability_heading(results)), rows, " ".join(notes))


def importance_table(importance: FeatureImportance, results: Results) -> Table:
    towards = 1 if results.positive_class == results.class_names[-1] else -1
    linear = list(dict.fromkeys(name for role in importance.roles for name in role.weights))
    rows = [
        (
            role.feature,
            error_text(role.without) if role.without else "–",
            *(number(towards * role.weights[name], 3) if name in role.weights else "–" for name in linear),
        )
        for role in importance.roles
    ]
    headings = ("Feature", "Error without it", *(f"{CLASSIFIERS[name].label} weight" for name in linear))
    note = f" Weights are per standard deviation, towards '{results.positive_class}'." if linear else ""
    return Table("Role of each feature", headings, rows, summary(importance) + note)


def parameter_table(results: Results) -> Table:
    """The parameters of the prior and the posterior side by side. A mixture is shown by its heaviest component."""
    rows: list[tuple[str, ...]] = []
    for index, name in enumerate(results.class_names):
        before, after = _parameters(results.prior, index), _parameters(results.posterior, index)
        rows += [(name, "", ""), *((f"    {key}", before[key], after[key]) for key in before)]
    notes = []
    if len(weights := results.posterior.weights) > 1:
        notes.append(f"The heaviest of {len(weights)} weighted priors, with {percent(weights.max(), 0)} of the weight.")
        if results.prior.models[int(weights.argmax())].improper_classes:
            notes.append("It leaves the spread to the specimens, so its κ is below that of a proper prior.")
    if results.logged_features:
        notes.append("Features on a log scale are in natural logarithms.")
    return Table("Prior and posterior", ("Parameter", "Prior", "Posterior"), rows, " ".join(notes))


def _parameters(belief: Belief, index: int) -> dict[str, str]:
    def row(values: Vector) -> str:
        texts = [number(value, 3) for value in values]
        return "; ".join([*texts[:6], "…"] if len(texts) > 6 else texts)  # a comma may be marking thousands

    model, shares = belief.models[int(belief.weights.argmax())], belief.class_probability
    share = (
        {"probability": percent(shares.mean[index])} if shares.known else {"Dirichlet α": number(shares.weights[index])}
    )
    if isinstance(model, DiscreteModel):
        return {"bin weights": row(model.bin_weights[index]), **share}
    assert isinstance(model, GaussianModel)
    each = model.classes[index]
    if each.structure != "general":
        known = each.structure == "known"
        spreads = {"SD": row(np.sqrt(each.scatter.diagonal() / (KNOWN_WORTH if known else each.tail_degrees or 1)))}
        degrees = {} if known else {"degrees of freedom": number(each.tail_degrees)}
        return {"m": row(each.mean), "ν": number(each.mean_weight), **spreads, **degrees, **share}
    scatter = (
        {f"S, row {at}": row(values) for at, values in enumerate(each.scatter, 1)}
        if 1 < each.dimensions <= 3
        else {"S" if each.dimensions == 1 else "S diagonal": row(each.scatter.diagonal())}
    )
    return {
        "m": row(each.mean),
        "ν": number(each.mean_weight),
        **scatter,
        "κ": number(each.degrees_of_freedom),
        **share,
    }


def robustness_table(robustness: Robustness) -> Table | None:
    rows: list[tuple[str, ...]] = [
        (
            f"{title} (in use)" if is_yours else title,
            error_text(error),
            rms_text(error.rms),
            interval_text(error),
            as_addressed(VERDICT_TITLES[verdict]),
        )
        for title, error, verdict, is_yours, _ in robustness.variants
    ]
    headings = ("Prior", "Error", "RMS", "95% interval", "Verdict")
    return Table("The estimate under other priors", headings, rows) if len(rows) > 1 else None
