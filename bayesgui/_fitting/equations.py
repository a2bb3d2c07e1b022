"""Linear classifiers as equations in the user's units, with the odds ratios of logistic regression."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from bayesgui._core.arrays import Matrix, Vector, varies
from bayesgui._core.belief import normalised_exp
from bayesgui._core.intervals import Z_LIMITS
from bayesgui._core.scale import LogScale
from bayesgui._fitting.closed_form import (
    base_classifier,
    has_closed_form,
    is_linear,
    needs_own_specimens,
    polynomial_of,
)
from bayesgui._fitting.decision_intervals import DecisionInterval, decision_intervals_of
from bayesgui._fitting.polynomials import Polynomial, linear_stand_in
from bayesgui._fitting.sample import Sample
from bayesgui._study.fitted import Fitted
from bayesgui._study.scorers import BeliefScorer
from bayesgui._study.settings import ClassifierName

_LARGEST_LOGARITHM = 700  # whose exponential is still a number
_SPREADS_FOR_A_UNIT = (0.1, 100)  # beyond these, the ratio for one unit is all but 1, or vast
_LEAST_DIGITS, _MOST_DIGITS = 4, 15
_SCORE_TOLERANCE = 0.02  # of the scores' spread, or in log-odds if that is less


class OddsRatio(NamedTuple):
    feature: str
    value: float
    interval: tuple[float, float] | None
    step: float | None  # the rise in the feature that it is for; None for a doubling
    levels: tuple[str, str] | None = None  # of a category: the level, and the reference that it is set against


def odds_ratios(sample: Sample, slopes: Matrix, intercepts: Vector, reference: int) -> list[tuple[OddsRatio, ...]]:
    """Logistic regression's odds ratios by class and feature, against the `reference` class, whose `slopes` are 0."""
    points, logged = sample.model.fitting_points, sample.model.logged_features
    spreads = np.where(varies(points), points.std(axis=0), 1)
    terms = sample.model.terms
    steps = [
        1.0 if term.level else None if term.name in logged else step_for(spread)
        for term, spread in zip(terms, spreads, strict=True)
    ]
    rises = np.array([step or math.log(2) for step in steps])
    # Neither a choice of features nor repeated measurements of a subject are in the likelihood.
    has_intervals = not sample.is_selected and len(set(sample.subjects.tolist())) == len(sample)
    margins = (
        Z_LIMITS[1] * _slope_standard_errors(sample, slopes, intercepts, spreads, reference) if has_intervals else 0
    )
    values, lows, highs = (
        np.exp(np.clip(each * rises, -_LARGEST_LOGARITHM, _LARGEST_LOGARITHM)).tolist()
        for each in (slopes, slopes - margins, slopes + margins)
    )
    return [
        tuple(
            OddsRatio(
                term.name,
                value,
                (low, high) if has_intervals else None,
                step,
                (term.level, term.reference) if term.level else None,
            )
            for term, value, low, high, step in zip(terms, *of_class, steps, strict=True)
        )
        for of_class in zip(values, lows, highs, strict=True)
    ]


def step_for(spread: float) -> float:
    least, most = _SPREADS_FOR_A_UNIT
    return 1.0 if least <= spread < most else 10.0 ** math.floor(math.log10(spread))


def _slope_standard_errors(
    sample: Sample, slopes: Matrix, intercepts: Vector, spreads: Vector, reference: int
) -> Matrix:
    """The slopes' posterior standard deviations, in Laplace's approximation, with the ridge penalty as the prior."""
    model, (classes, size) = sample.model, slopes.shape
    points, others = model.fitting_points, [label for label in range(classes) if label != reference]
    # The fit saw the sample's own shares of the classes; any others were put into the intercepts afterwards.
    chances = normalised_exp(slopes @ points.T + (intercepts - np.log(model.class_shares / model.counts))[:, None])
    design = np.column_stack([(points - points.mean(axis=0)) / spreads, np.ones(len(points))])
    information = np.block(
        [[design.T * (chances[one] * ((one == other) - chances[other])) @ design for other in others] for one in others]
    )
    # With two classes the penalty is on their one difference, and with more on each class's own slopes.
    coupling = np.eye(len(others)) - (1 / classes if classes > 2 else 0)
    penalty = np.kron(coupling, np.diag([1] * size + [0])) / sample.study.settings.tuning.logistic_c
    variances = np.linalg.pinv(information + penalty, rtol=0, hermitian=True).diagonal().reshape(len(others), -1)
    return np.insert(np.sqrt(np.abs(variances[:, :size])) / spreads, reference, 0, axis=0)


@dataclass(frozen=True, eq=False)
class Score:
    """intercept + coefficients · terms: how far one class is ahead of the reference class."""

    intercept: float
    coefficients: Vector
    odds_ratios: tuple[OddsRatio, ...]  # by term; only for logistic regression


@dataclass(frozen=True, eq=False)
class Equation:
    """A linear classifier, written so that it can be worked out by hand."""

    terms: list[str]  # such as "Age" and "ln(Glucose)"
    floors: dict[str, float]  # of each logged feature: below it, the logarithm goes on as its tangent
    references: dict[str, str]  # the reference level of each column of categories
    reference: str  # the class whose score is 0
    scores: dict[str, Score]  # by class, the positive one first
    is_log_odds: bool
    digits: int  # significant ones, enough to work it out by hand
    agreement: float | None = None  # if it only stands for the OBC: the share of specimens that they rank alike


def equation_of(sample: Sample, name: ClassifierName, fitted: Fitted, form: Polynomial) -> Equation:
    """The equation of a linear classifier. Costs are no part of it: they only move the threshold."""
    model, names = sample.model, sample.class_names
    assert isinstance(model.scale, LogScale)
    reference, *others = (label for label in range(len(names)) if label != sample.positive)
    slopes = form.slopes - form.slopes[reference]
    intercepts = form.constants - form.constants[reference] - slopes @ form.centre
    ratios = odds_ratios(sample, slopes, intercepts, reference) if name == "logistic" else [()] * len(names)
    floors = dict(zip(model.logged_features, model.scale.floors[model.scale.logged].tolist(), strict=True))
    order = np.argsort([term.feature for term in model.terms], kind="stable")  # a category's levels together
    ratios = [tuple(each[at] for at in order) if each else () for each in ratios]
    return Equation(
        terms=[term_names(sample)[at] for at in order],
        references={model.features[term.feature].name: term.reference for term in model.terms if term.level},
        floors=floors,
        reference=names[reference],
        scores={
            names[label]: Score(float(intercepts[label]), slopes[label, order], ratios[label])
            for label in (sample.positive, *others)
        },
        is_log_odds=fitted.probabilities is not None,
        digits=_digits(model.fitting_points, slopes, intercepts),
    )


def term_names(sample: Sample) -> list[str]:
    """Each feature's name in an equation: "ln(X)" if it is logged, spelt out if another column has that name."""
    names, logged = [term.name for term in sample.model.terms], sample.model.logged_features
    return [
        name if name not in logged else f"natural logarithm of {name}" if f"ln({name})" in names else f"ln({name})"
        for name in names
    ]


def _digits(points: Matrix, slopes: Matrix, intercepts: Vector) -> int:
    """The significant digits that the coefficients need; more if large terms nearly cancel."""
    size = float((np.abs(slopes) @ np.abs(points).max(axis=0) + np.abs(intercepts)).max())
    tolerance = _SCORE_TOLERANCE * min(float((points @ slopes.T).std(axis=0).max()), 1)
    # Rounding to d digits changes a number by at most 5 / 10^d of itself.
    needed = math.ceil(math.log10(5 * size / tolerance)) if size and tolerance else 0
    return min(max(needed, _LEAST_DIGITS), _MOST_DIGITS)


@dataclass(frozen=True, eq=False)
class PlainRule:
    """The classifiers in forms that a person can apply: decision intervals and linear equations."""

    intervals: tuple[DecisionInterval, ...]  # of the headline classifier, if it has one marker and no cut-off on that
    equations: dict[ClassifierName, Equation]  # of each linear classifier so far
    has_calculator: bool

    @classmethod
    def of(cls, sample: Sample, lead: ClassifierName, fitted: Fitted) -> Self:
        name, base = base_classifier(lead, fitted)
        on_marker = fitted.cut_off and fitted.cut_off.marker is not None
        return cls(
            intervals=() if on_marker else decision_intervals_of(sample, fitted),
            equations={},
            has_calculator=has_closed_form(sample, name, base, fitted.cut_off) and not needs_own_specimens(sample),
        ).including(sample, name, base)

    def including(self, sample: Sample, name: ClassifierName, fitted: Fitted) -> Self:
        """A copy with this classifier's equation added, if it has one."""
        if name in self.equations or sample.is_wide:
            return self
        is_bent = fitted.scorer.calibration and fitted.scorer.calibration.bends
        if is_linear(name, fitted):
            equation = equation_of(sample, name, fitted, polynomial_of(sample, name, fitted))
        elif isinstance(fitted.scorer, BeliefScorer) and not is_bent and (nearly := linear_stand_in(fitted.scorer)):
            equation = replace(equation_of(sample, name, fitted, nearly[0]), agreement=nearly[1])
        else:
            return self
        return replace(self, equations={**self.equations, name: equation})
