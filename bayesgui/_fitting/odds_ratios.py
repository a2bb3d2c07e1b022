"""Odds ratios of logistic regression. docs/handing-over.md derives their intervals."""

import math
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Matrix, Vector, varies
from bayesgui._core.belief import normalised_exp
from bayesgui._core.intervals import ENDS
from bayesgui._fitting.sample import Sample

_LARGEST_LOGARITHM = 700  # whose exponential is still a number
_SPREADS_FOR_A_UNIT = (0.1, 100)  # beyond these, the ratio for one unit is all but 1, or vast


class OddsRatio(NamedTuple):
    feature: str
    value: float
    interval: tuple[float, float] | None
    step: float | None  # the rise in the feature that it is for; None for a doubling


def odds_ratios(sample: Sample, slopes: Matrix, intercepts: Vector, reference: int) -> list[tuple[OddsRatio, ...]]:
    """By class and feature, against the `reference` class, whose `slopes` are 0."""
    points, logged = sample.model.fitting_points, sample.model.logged_features
    spreads = np.where(varies(points), points.std(axis=0), 1)
    steps = [None if name in logged else _step(each) for name, each in zip(sample.feature_names, spreads, strict=True)]
    rises = np.array([step or math.log(2) for step in steps])
    # Neither a choice of features nor repeated measurements of a subject are in the likelihood.
    has_intervals = not sample.ranks and len(set(sample.subjects.tolist())) == len(sample)
    margins = ENDS[1] * _deviations(sample, slopes, intercepts, spreads, reference) if has_intervals else 0
    values, lows, highs = (
        np.exp(np.clip(each * rises, -_LARGEST_LOGARITHM, _LARGEST_LOGARITHM)).tolist()
        for each in (slopes, slopes - margins, slopes + margins)
    )
    return [
        tuple(
            OddsRatio(name, value, (low, high) if has_intervals else None, step)
            for name, value, low, high, step in zip(sample.feature_names, *of_class, steps, strict=True)
        )
        for of_class in zip(values, lows, highs, strict=True)
    ]


def _step(spread: float) -> float:
    least, most = _SPREADS_FOR_A_UNIT
    return 1.0 if least <= spread < most else 10.0 ** math.floor(math.log10(spread))


def _deviations(sample: Sample, slopes: Matrix, intercepts: Vector, spreads: Vector, reference: int) -> Matrix:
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
