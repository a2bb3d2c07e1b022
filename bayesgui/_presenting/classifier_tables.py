"""Tables of the classifiers' errors and predictions, the features' importance, and the prior beside the posterior."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from bayesgui._analysis.feature_importance import FeatureImportance
from bayesgui._analysis.results import Results
from bayesgui._analysis.robustness import Robustness
from bayesgui._assessing.assess import Method
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._core.arrays import Indices, Vector
from bayesgui._core.belief import Belief
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.estimation.estimate import LossEstimate, LossPosterior
from bayesgui._core.gaussian import GaussianModel
from bayesgui._core.structures import KNOWN_WORTH
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._preparing.fates import known_classes
from bayesgui._presenting import records
from bayesgui._presenting.gap_words import advice_fields
from bayesgui._presenting.prognosis_words import horizon_words
from bayesgui._presenting.sentences import leave_one_out_bound, mix_sentence
from bayesgui._presenting.stopping_words import VERDICT_TITLES, as_addressed
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import LazyRows, Record, Table
from bayesgui._presenting.warning_words import findings_note
from bayesgui._study.predictor import Predictions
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
    rows, found = [], list[Record]()
    for name, result in outcomes.items():
        known = {"cost": result.cost and result.cost.overall.mean, "true_error": result.true_error}
        known = {key: value for key, value in known.items() if value is not None}
        found.append(
            {
                "classifier": name,
                **({"class": None} if by_class else {}),
                **records.loss_fields(result.error.overall),
                **known,
            }
        )
        further = [cells.get(name, "") for cells in columns.values()]
        rows.append((CLASSIFIERS[name].label, *_cells(result.error.overall), *further))
        for class_name, loss in zip(results.class_names, result.error.by_class, strict=True) if by_class else ():
            rows.append((f"    {class_name}", *_cells(loss), *[""] * len(columns)))
            found.append({"classifier": name, "class": class_name, **records.loss_fields(loss)})
    notes = [CLASSIFIERS[name].unavailable(reason) for name, reason in results.unavailable.items()]
    if results.is_optimistic:
        notes.insert(0, "These are optimistic, as the features were chosen on these specimens.")
    if results.bayes_error is not None:
        notes.append(f"The Bayes error is {percent(results.bayes_error)}.")
    headings = ("Classifier", "Error", "RMS", "95% interval", *columns)
    return Table("Error estimates", headings, rows, " ".join(notes), found)


def estimator_table(results: Results) -> Table:
    """The error estimates, with a row for each estimator and a column for each classifier."""
    outcomes = list(results.classifiers.values())
    checked = ("Checked", *(_with_rms(each.assessment.checked) for each in outcomes))
    model_only = ("Model only", *(_with_rms(each.assessment.model_only) for each in outcomes))
    rows = [model_only, checked] if results.trusts_model else [checked, model_only]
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
    return Table("Error estimators", ("Estimator", *labels), rows, " ".join(notes), list(_estimator_records(results)))


def _estimator_records(results: Results) -> Iterator[Record]:
    for name, result in results.classifiers.items():
        bayesian = {"checked_estimate": result.assessment.checked, "model_only": result.assessment.model_only}
        for key, estimate in bayesian.items():
            if estimate:
                yield {
                    "classifier": name,
                    "estimator": key,
                    "error": estimate.overall.mean,
                    "rms": estimate.overall.rms,
                }
        for key, outcome in result.estimators.items():
            yield {"classifier": name, "estimator": key, **asdict(outcome)}


def _with_rms(estimate: LossEstimate | None) -> str:
    return f"{error_text(estimate.overall)} ± {rms_text(estimate.overall.rms)}" if estimate else "–"


def _what_was_checked(results: Results) -> str:
    if results.headline.method is Method.RESAMPLED:
        return f"Checked: by {Method.RESAMPLED.value}. Model only: Dalton's estimate, which ignores that choice."
    how = (
        "corrected by the specimens"
        if isinstance(results.settings.prior, AutomaticPrior)
        else "from held-out specimens alone"
    )
    return f"Checked: {how}. Model only: Dalton's Bayesian estimate."


def probability_heading(results: Results) -> str:
    """Of two classes, a prediction gives the positive one's probability, whichever is called."""
    if follow_up := results.settings.follow_up:
        return f"Risk by {number(follow_up.horizon, 8)}"
    return f"P({shortened(results.positive_class, 14)})" if len(results.class_names) == 2 else "P(that class)"


def probability_text(results: Results, row: int) -> str:
    found, positive = results.predictions, results.class_names.index(results.positive_class)
    chance = float(found.probabilities[row, positive] if len(results.class_names) == 2 else found.chances_of_calls(row))
    return "" if np.isnan(chance) else estimated(chance, 0)


def predictions_note(results: Results) -> str:
    """What must go with the headline classifier's predictions."""
    mix = mix_sentence(results.class_names, results.posterior.class_probability.mean)
    if follow_up := results.settings.follow_up:
        mix = f"P({results.positive_class}) is the risk {horizon_words(follow_up.column, follow_up.horizon)}. {mix}"
    return f"{findings_note(results.warnings)} {mix}".strip()


def prediction_records(study: Study, predictions: Predictions, rows: Indices) -> Sequence[Record]:
    specimens, keys = study.specimens, [f"P({name})" for name in predictions.class_names]

    def record(row: int) -> Record:
        is_called, label = predictions.labels[row] != NO_CLASS, study.once(known_classes)[row]
        return {
            "id": specimens.title(row),
            "class": None if label == NO_CLASS else study.class_names[label],
            "predicted": predictions.call(row) if is_called else None,
            **dict(zip(keys, predictions.probabilities[row].tolist(), strict=True)),
            **advice_fields(predictions, row),
            "note": (predictions.flag(row) or None) if is_called else "a value is missing",
        }

    return LazyRows(rows.tolist(), record)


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
    found = [
        {"feature": role.feature, "error_without": role.without and role.without.mean, "weights_per_sd": role.weights}
        for role in importance.roles
    ]
    return Table("Role of each feature", headings, rows, summary(importance) + note, found)


def parameter_table(results: Results) -> Table:
    """The parameters of the prior and the posterior side by side. A mixture is shown by its heaviest component."""
    rows, found = list[tuple[str, ...]](), list[Record]()
    for index, name in enumerate(results.class_names):
        before, after = _parameters(results.prior, index), _parameters(results.posterior, index)
        rows += [
            (name, "", ""),
            *((f"    {key}", *(_parameter_text(key, each[key]) for each in (before, after))) for key in before),
        ]
        found += [
            {"class": name, "parameter": key, "entry": entry, "prior": prior, "posterior": posterior}
            for key in before
            for entry, (prior, posterior) in enumerate(zip(np.ravel(before[key]), np.ravel(after[key]), strict=True), 1)
        ]
    notes = []
    if len(weights := results.posterior.weights) > 1:
        notes.append(f"The heaviest of {len(weights)} weighted priors, with {percent(weights.max(), 0)} of the weight.")
        if results.prior.models[int(weights.argmax())].improper_classes:
            notes.append("It leaves the spread to the specimens, so its κ is below that of a proper prior.")
    if results.logged_features:
        notes.append("Features on a log scale are in natural logarithms.")
    return Table("Prior and posterior", ("Parameter", "Prior", "Posterior"), rows, " ".join(notes), found)


def _parameter_text(key: str, value: Vector | float) -> str:
    if isinstance(value, np.ndarray):
        texts = [number(entry, 3) for entry in value]
        return "; ".join([*texts[:6], "…"] if len(texts) > 6 else texts)  # a comma may be marking thousands
    return percent(value) if key == "probability" else number(value)


def _parameters(belief: Belief, index: int) -> dict[str, Any]:
    model, shares = belief.models[int(belief.weights.argmax())], belief.class_probability
    share = {"probability": shares.mean[index]} if shares.known else {"Dirichlet α": shares.weights[index]}
    if isinstance(model, DiscreteModel):
        return {"bin weights": model.bin_weights[index], **share}
    assert isinstance(model, GaussianModel)
    each = model.classes[index]
    if each.structure != "general":
        known = each.structure == "known"
        spreads = {"SD": np.sqrt(each.scatter.diagonal() / (KNOWN_WORTH if known else each.tail_degrees or 1))}
        degrees = {} if known else {"degrees of freedom": each.tail_degrees}
        return {"m": each.mean, "ν": each.mean_weight, **spreads, **degrees, **share}
    scatter = (
        {f"S, row {at}": values for at, values in enumerate(each.scatter, 1)}
        if 1 < each.dimensions <= 3
        else {"S" if each.dimensions == 1 else "S diagonal": each.scatter.diagonal()}
    )
    return {
        "m": each.mean,
        "ν": each.mean_weight,
        **scatter,
        "κ": each.degrees_of_freedom,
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
    return (
        Table("The estimate under other priors", headings, rows, "", records.prior_records(robustness))
        if rows[1:]
        else None
    )
