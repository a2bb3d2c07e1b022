"""The Bayesian error estimate of any fitted classifier."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._api.foreign import refittable_of
from bayesgui._api.inputs import GivenCosts, LabelledData, Seed, checked_seed
from bayesgui._api.prior import Prior
from bayesgui._assessing.assess import assess_precisely
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT
from bayesgui._errors import InputError
from bayesgui._jobs import finished
from bayesgui._study.changing import changed
from bayesgui._study.settings import Settings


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
    """How it was computed, and whether it could be checked against the specimens."""
    model_only: "ErrorEstimate | None" = None
    """Dalton's estimate, if this one is checked."""


def estimate_error(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    prior: Prior | str | None = None,
    costs: GivenCosts | None = None,
    random_state: Seed = 0,
    *,
    pairs: int | None = None,
    trust_model: bool = False,
) -> ErrorEstimate:
    """Estimate how often `model` will be wrong on new specimens, and how sure that is.

    `model` is anything fitted with a `predict` method, and `X` and `y` are the specimens that it was trained on. With
    `costs`, {true class: {predicted class: cost}}, the result is the expected cost. `pairs` swaps in Dalton's
    sampler with that many pairs for each class. Input that cannot be used raises `InputError`.

    Under the automatic prior the estimate is checked against the specimens, for which copies of `model` are fitted to
    parts of them. If that cannot be done, `method` says so. `trust_model` gives Dalton's estimate alone.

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
    data = LabelledData.check(X, y)
    if len(gaps := np.argwhere(np.isnan(data.points))):
        raise InputError(f"X has NaN at row {gaps[0, 0]}, column {gaps[0, 1]}. Drop that row, or use `analyze`.")
    trusts_model = bool(trust_model) or data.checked_spec(prior).name != "automatic"
    sample = data.sample(prior, costs, seed=checked_seed(random_state), trust_model=trusts_model)
    effort = DEFAULT_EFFORT
    if pairs is not None:
        effort = replace(effort, paper_pairs=changed(Settings(), paper_pairs=pairs).paper_pairs)
    sample.model.posterior  # noqa: B018 (a fault of the prior is told before one of the model)
    found = finished(assess_precisely(refittable_of(model, data, sample), sample.costs, effort))
    alone = _public(found.model_only, data)
    if sample.study.trusts_model:
        return alone
    if found.is_refitted:
        return replace(_public(found.estimate, data), model_only=alone)
    return replace(alone, method=f"{alone.method}; not checked, as the model cannot be refitted")


def _public(estimate: LossEstimate, data: LabelledData) -> ErrorEstimate:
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
