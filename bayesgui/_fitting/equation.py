"""A linear classifier as an equation in the user's units, for the positive class."""

import math
from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Matrix, Vector
from bayesgui._core.scale import LogScale
from bayesgui._fitting.fitted import Fitted
from bayesgui._fitting.odds_ratios import OddsRatio, odds_ratios
from bayesgui._fitting.polynomial import polynomial_of
from bayesgui._fitting.sample import Sample
from bayesgui._study.settings import ClassifierName

_LEAST_DIGITS, _MOST_DIGITS = 4, 15
_SCORE_TOLERANCE = 0.02  # of the scores' spread, or in log-odds if that is less


@dataclass(frozen=True, eq=False)
class Score:
    """intercept + coefficients · terms: how far one class is ahead of the reference class."""

    intercept: float
    coefficients: Vector
    odds_ratios: tuple[OddsRatio, ...]  # by term; only for logistic regression


@dataclass(frozen=True, eq=False)
class Equation:
    terms: list[str]  # such as "Age" and "ln(Glucose)"
    floors: dict[str, float]  # of each logged feature: below it, the logarithm goes on as its tangent
    reference: str  # the class whose score is 0
    scores: dict[str, Score]  # by class, the positive one first
    is_log_odds: bool
    digits: int  # significant ones, enough to work it out by hand


def equation_of(sample: Sample, name: ClassifierName, fitted: Fitted) -> Equation:
    """`fitted` is linear. Costs are no part of its equation: they only move the threshold."""
    form, model, names = polynomial_of(sample, name, fitted), sample.model, sample.class_names
    assert isinstance(model.scale, LogScale)
    reference, *others = (label for label in range(len(names)) if label != sample.positive)
    slopes = form.slopes - form.slopes[reference]
    intercepts = form.constants - form.constants[reference] - slopes @ form.centre
    ratios = odds_ratios(sample, slopes, intercepts, reference) if name == "logistic" else [()] * len(names)
    floors = dict(zip(model.logged_features, model.scale.floors[model.scale.logged].tolist(), strict=True))
    return Equation(
        terms=term_names(sample),
        floors=floors,
        reference=names[reference],
        scores={
            names[label]: Score(float(intercepts[label]), slopes[label], ratios[label])
            for label in (sample.positive, *others)
        },
        is_log_odds=fitted.probabilities is not None,
        digits=_digits(model.fitting_points, slopes, intercepts),
    )


def term_names(sample: Sample) -> list[str]:
    """The features as the model sees them. A column may itself be called "ln(X)", beside X."""
    names, logged = sample.feature_names, sample.model.logged_features
    return [
        name if name not in logged else f"natural logarithm of {name}" if f"ln({name})" in names else f"ln({name})"
        for name in names
    ]


def _digits(points: Matrix, slopes: Matrix, intercepts: Vector) -> int:
    """Large terms that nearly cancel need more."""
    size = float((np.abs(slopes) @ np.abs(points).max(axis=0) + np.abs(intercepts)).max())
    tolerance = _SCORE_TOLERANCE * min(float((points @ slopes.T).std(axis=0).max()), 1)
    # Rounding to d digits changes a number by at most 5 / 10^d of itself.
    needed = math.ceil(math.log10(5 * size / tolerance)) if size and tolerance else 0
    return min(max(needed, _LEAST_DIGITS), _MOST_DIGITS)
