"""The Bayesian error estimate of any fitted classifier."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._api.classifier import OptimalBayesianClassifier
from bayesgui._api.inputs import GivenCosts, Labelled, Seed, checked_seed
from bayesgui._api.prior import Prior
from bayesgui._assessing.assess import assess_precisely
from bayesgui._assessing.resampling import Trained
from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT
from bayesgui._core.rules import LinearRule, Rule
from bayesgui._core.scale import LogScale
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import Fitted
from bayesgui._fitting.model import Model
from bayesgui._jobs import finished
from bayesgui._study.settings import Settings, changed


@dataclass(frozen=True, kw_only=True)
class ErrorEstimate:
    """What `estimate_error` returns. With costs, "error" means the expected cost throughout."""

    error: float
    """The posterior mean of the true error."""
    rms: float
    """The sample-conditioned RMS: how far the true error is likely to lie from `error`."""
    interval: tuple[float, float]
    """Holds the true error with a posterior probability of 95%."""
    error_standard_error: float
    """The Monte Carlo error of `error`; 0 if exact."""
    rms_standard_error: float
    """The Monte Carlo error of `rms`; 0 if exact."""
    class_errors: dict[Any, float]
    class_rms: dict[Any, float]
    method: str


def estimate_error(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    prior: Prior | str | None = None,
    costs: GivenCosts | None = None,
    random_state: Seed = 0,
    *,
    pairs: int | None = None,
) -> ErrorEstimate:
    """Estimate how often `model` will be wrong on new specimens, and how sure that is.

    `model` is anything fitted with a `predict` method, and `X` and `y` are the specimens that it was trained on. With
    `costs`, {true class: {predicted class: cost}}, the result is the expected cost. `pairs` swaps in the paper's
    sampler with that many pairs for each class. Input that cannot be used raises `InputError`.

    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import LogisticRegression
    >>> from bayesgui import estimate_error
    >>> X, y = load_iris(return_X_y=True)
    >>> X, y = X[50:, :2], y[50:]
    >>> result = estimate_error(LogisticRegression().fit(X, y), X, y, prior="flat")
    >>> print(f"{result.error:.2f} ± {result.rms:.2f}, {result.method}")
    0.29 ± 0.04, exact
    """
    if not hasattr(model, "predict"):
        raise InputError(f"model must be a fitted classifier with a predict method, not {type(model).__name__}.")
    data = Labelled.check(X, y)
    sample = data.sample(prior, costs, seed=checked_seed(random_state))
    effort = DEFAULT_EFFORT
    if pairs is not None:
        effort = replace(effort, paper_pairs=changed(Settings(), paper_pairs=pairs).paper_pairs)
    sample.model.posterior  # noqa: B018 (a fault of the prior is told before one of the model)
    trained = Trained(sample, Fitted.of_rule(_rule_of(model, data, sample.model), len(data.classes)))
    estimate = finished(assess_precisely(trained, sample.costs, effort)).estimate
    by_class = dict(zip(data.classes.tolist(), estimate.by_class, strict=True))
    return ErrorEstimate(
        error=estimate.overall.mean,
        rms=estimate.overall.rms,
        interval=estimate.overall.interval,
        error_standard_error=estimate.overall.mean_standard_error,
        rms_standard_error=estimate.overall.rms_standard_error,
        class_errors={label: each.mean for label, each in by_class.items()},
        class_rms={label: each.rms for label, each in by_class.items()},
        method=estimate.method,
    )


def _rule_of(classifier: Any, data: Labelled, fitted: Model) -> Rule:
    """`classifier` as a function from the model's scale to class numbers, by the fastest route that is faithful."""
    scale = fitted.scale
    if not isinstance(scale, LogScale):
        raise InputError("estimate_error cannot bin for you. Give X as bin numbers, with a prior of model 'discrete'.")

    def predict(points: Matrix) -> Indices:
        values: Any = scale.inverse(points)
        if data.columns and hasattr(classifier, "feature_names_in_"):
            values = data.frame(values)
        return _class_numbers(np.asarray(classifier.predict(values)).reshape(len(points)), data.classes)

    if type(classifier) is OptimalBayesianClassifier and _shares_scale(classifier, data, scale):
        return classifier._rule
    if not scale.logged.any() and not fitted.spec.is_discrete and (linear := _linear_rule(classifier, data)):
        # Having coefficients does not prove that predict uses them, as with a tuned threshold.
        probes = np.vstack([data.points, _around_boundary(linear, data.points)])
        if np.array_equal(linear(probes), predict(probes)):
            return linear
    return predict


def _shares_scale(classifier: OptimalBayesianClassifier, data: Labelled, scale: LogScale) -> bool:
    own = getattr(classifier, "_scale", None)
    return (
        isinstance(own, LogScale)
        and np.array_equal(own.floors, scale.floors, equal_nan=True)
        and np.array_equal(classifier.classes_, data.classes)
        and list(getattr(classifier, "feature_names_in_", data.columns or ())) == list(data.columns or ())
    )


def _linear_rule(classifier: Any, data: Labelled) -> LinearRule | None:
    slopes, intercept = (np.ravel(getattr(classifier, name, ())) for name in ("coef_", "intercept_"))
    if len(data.classes) != 2 or slopes.shape != data.points.shape[1:] or intercept.shape != (1,):
        return None
    sign = 1 if getattr(classifier, "classes_", data.classes)[1] == data.classes[1] else -1
    return LinearRule(sign * slopes.astype(float), sign * float(intercept[0]))


def _around_boundary(rule: LinearRule, points: Matrix) -> Matrix:
    """The points moved to just either side of the boundary."""
    scores = points @ rule.coefficients + rule.intercept
    step = rule.coefficients / (math.hypot(*rule.coefficients) ** 2 or 1)
    return np.vstack([points - np.outer(scores + side * scores.std(), step) for side in (-1e-4, 1e-4)])


def _class_numbers(predicted: np.ndarray, classes: np.ndarray) -> Indices:
    numbers, known = np.zeros(len(predicted), np.int8), predicted == classes[0]
    for number, label in enumerate(classes[1:], 1):
        matches = predicted == label
        numbers += np.int8(number) * matches
        known |= matches
    if not known.all():
        raise InputError(
            f"The model predicts {predicted[~known][0]!r}, which is not a class in y. Use the same labels."
        )
    return numbers
