"""A goal in the user's terms: its chance of holding, and whose specimens would help. docs/stopping.md explains it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._assessing.checks.prior import FEWEST_OF_A_CLASS
from bayesgui._assessing.standing import Standing
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.estimation.checking import rate_from
from bayesgui._core.intervals import auc_variance
from bayesgui._core.roc import Curve
from bayesgui._study.settings import StoppingRule

FEWEST_FOR_FUTILITY = 20  # specimens of each class


class GoalPart(NamedTuple):
    quantity: str  # "sensitivity", "specificity", "auc" or "error"
    is_precision: bool  # the target is how closely it is known
    target: float
    value: Matrix
    chance: Matrix
    variances: Matrix  # what each class adds to its uncertainty


def parts_of(standing: Standing, rule: StoppingRule) -> list[GoalPart]:
    rates, parts = {"sensitivity": standing.missed, "specificity": standing.false_alarms}, []
    for name, mistakes in rates.items():
        if (least := rule.goal.get(name)) is not None:
            parts.append(
                GoalPart(name, False, least, 1 - mistakes.mean, mistakes.chance_below(1 - least), mistakes.variances)
            )
    if rule.auc is not None:
        chance = scipy.special.ndtr(
            (standing.auc - rule.auc) / np.sqrt(np.abs(auc_variance(rule.auc, *standing.auc_sizes)))
        )
        sides = standing.missed.variances + standing.false_alarms.variances
        parts.append(GoalPart("auc", False, rule.auc, np.asarray(standing.auc), chance, sides))
    if rule.error_below is not None:
        error = standing.error
        parts.append(
            GoalPart(
                "error", False, rule.error_below, error.mean, error.chance_below(rule.error_below), error.variances
            )
        )
    if rule.within is None:
        return parts
    for name, mistakes in rates.items():
        chance = mistakes.chance_below(mistakes.mean + rule.within) - mistakes.chance_below(mistakes.mean - rule.within)
        parts.append(GoalPart(name, True, rule.within, 1 - mistakes.mean, chance, mistakes.variances))
    return parts


def chance_of(parts: Sequence[GoalPart]) -> Matrix:
    """That all hold. Exact for sensitivity and specificity; parts that rise together do better than their product."""
    return np.prod(np.broadcast_arrays(*(part.chance for part in parts)), axis=0)


def surely_fails(parts: Sequence[GoalPart], rule: StoppingRule) -> Mask:
    """Whether one part, taken alone, does. More specimens can always mend a lack of precision."""
    failures = [(part.chance <= 1 - rule.certainty) & (not part.is_precision) for part in parts]
    return reduce(np.logical_or, failures, np.array(False))


def at_every_cut_off(standing: Standing, curve: Curve) -> Standing:
    """Along `curve`. Mistakes among the other classes are left out, which can only flatter the error."""
    places = np.linspace(0, 2, 201)
    found = np.interp(places, curve.false_positive_rate + curve.sensitivity, curve.sensitivity)
    rates = np.where(standing.is_positive, 1 - found[:, None], (places - found)[:, None])
    rates = rate_from(rates * standing.worth, standing.worth)
    return replace(standing, errors=rates, wrong_side=rates)


def most_helpful(parts: Sequence[GoalPart], counts: Matrix, prices: Vector, batch: int) -> Indices:
    """The class whose next `batch` most raises the log of the goal's chance, for its price.

    A part that lies z standard errors from its limit moves out as those shrink. One that is nearer than one, or on
    the wrong side, moves as if it lay one away, since more specimens will at least settle it.
    """
    gains = np.zeros(counts.shape)
    for part in parts:
        z = scipy.special.ndtri(np.clip(part.chance, 0.5, 1 - 1e-15))[..., None]
        removed = part.variances / part.variances.sum(axis=-1, keepdims=True) * batch / (counts + 1 + batch)
        moved = z + np.maximum(z, 1) * (1 / np.sqrt(1 - removed) - 1)
        gains += scipy.special.log_ndtr(moved) - scipy.special.log_ndtr(z)
    gains /= np.maximum(prices, 1e-9 * (prices.max() or 1))
    return np.where(counts.min(axis=-1) < FEWEST_OF_A_CLASS, counts.argmin(axis=-1), gains.argmax(axis=-1))


def relative_prices(rule: StoppingRule, class_names: Sequence[str]) -> Vector:
    """A class without a price is taken to cost as much as the others on average."""
    known = [rule.prices[name] for name in class_names if name in rule.prices]
    usual = rule.price if rule.price is not None else float(np.mean(known or [1]))
    return np.array([rule.prices.get(name, usual) for name in class_names], float)
