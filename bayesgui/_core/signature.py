"""A signature: one weighted sum of all a wide table's markers for each class beyond the first.

A ridge on every marker drowns a few strong ones, and the best few miss a signal that is spread thin. So each marker is
first weighted by its chance of differing between the classes, which the markers' own statistics give (Efron, 2008).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector, order_by_values
from bayesgui._core.scale import LogScale

REACH = 2.5  # standard deviations, at which a value is clipped
RIDGE = 1.0  # relative to one specimen's squared length
INNER_FOLDS = 5
_LEAST_SEPARATION = 0.15  # of a class from the centre, in standard deviations
_EFFECT_VARIANCES = np.array([1.0, 2, 4, 8, 16, 32, 64])  # that a differing marker's z value has, beyond that of chance
_BINS = np.linspace(0, 10, 41)  # of |z|
_SKEWED = 1.3  # if a marker reaches this many times further above its mean than below, its logarithm is taken
_DEALT_BY = 20  # markers


@dataclass(frozen=True, eq=False)
class Signature(LogScale):
    """Takes logarithms of skewed markers, then clipped z-scores, then weighted sums. A gap adds nothing."""

    centres: Vector
    spreads: Vector
    weights: Matrix  # (markers, scores)

    @classmethod
    def fit(cls, points: Matrix, labels: Indices, subjects: Indices) -> tuple[Self, Matrix]:
        """The signature, and the scores that the specimens get from signatures that were fitted without them."""
        floors, centres, spreads, values = _standardised(points)
        members = np.eye(labels.max() + 1)[labels]
        weights = _ridge_weights(values, members)
        order = order_by_values(subjects, labels, points[:, :_DEALT_BY])
        strata = np.bincount(subjects, labels)[order]
        folds = order[np.argsort(strata, kind="stable")].argsort()[subjects] % INNER_FOLDS
        own = values @ weights
        scores = own.copy()
        for is_held_out in (folds == fold for fold in np.unique(folds)):
            if (kept := members[~is_held_out]).any(axis=0).all():
                scores[is_held_out] = values[is_held_out] @ _ridge_weights(values[~is_held_out], kept)
        return cls(floors, centres, spreads, weights), _steadied(scores, own, members)

    def forward(self, points: Matrix) -> Matrix:
        return _z_scores(_logged(points, self.floors), self.centres, self.spreads) @ self.weights

    @property
    def slopes(self) -> Matrix:
        """The weights, for a marker's value or its logarithm in place of its z-score."""
        return self.weights / self.spreads[:, None]

    @property
    def importances(self) -> Vector:
        return np.asarray(np.linalg.norm(self.weights, axis=1))


def _steadied(held_out: Matrix, own: Matrix, members: Matrix) -> Matrix:
    """The held-out scores with one spread in every class, and with the classes where their own scores put them.

    Only how far apart they are is left to the held-out scores, whose noise could otherwise turn the signature round.
    """

    def class_means(values: Matrix) -> Matrix:
        return members @ ((members / np.maximum(members.sum(axis=0), 1)).T @ values)

    residuals, places = held_out - class_means(held_out), class_means(own)
    spreads, by_class = residuals.std(axis=0), np.sqrt(class_means(residuals**2))
    size = np.linalg.norm(places) + 1e-100
    share = max(np.sum(held_out * places) / size**2, _LEAST_SEPARATION * np.linalg.norm(residuals) / size)
    return np.asarray(share * places + residuals * spreads / np.where(by_class > 0, by_class, 1))


def _logged(points: Matrix, floors: Vector) -> Matrix:
    """As `LogScale.forward`, in a form that is quick for thousands of columns."""
    values, logged = points.copy(), np.flatnonzero(~np.isnan(floors))
    ratios = points.take(logged, axis=1) / floors[logged]
    is_below, logs = ratios < 1, np.log(np.maximum(ratios, 1))
    logs[is_below] = ratios[is_below] - 1
    values[:, logged] = logs + np.log(floors[logged])
    return values


def _z_scores(values: Matrix, centres: Vector, spreads: Vector) -> Matrix:
    z_scores = values - centres
    z_scores /= spreads
    z_scores[np.isnan(z_scores)] = 0
    return z_scores.clip(-REACH, REACH, out=z_scores)


def _moments(values: Matrix) -> tuple[Vector, Vector]:
    """Each column's mean and standard deviation, or 1 if it does not vary."""
    is_lacking = np.isnan(values)
    counts = np.maximum(len(values) - np.count_nonzero(is_lacking, axis=0), 1)
    offsets = np.where(is_lacking, 0, values)
    means = offsets.sum(axis=0) / counts
    offsets -= means
    offsets[is_lacking] = 0
    spreads = np.sqrt(np.einsum("ij,ij->j", offsets, offsets) / counts)
    return means, np.where(spreads > 1e-12 * np.abs(means), spreads, 1)


def _standardised(points: Matrix) -> tuple[Vector, Vector, Vector, Matrix]:
    """Each marker's floor, centre and spread, none of which looks at the classes; and the z-scores."""
    floors, (means, spreads) = np.full(points.shape[1], np.nan), _moments(points)
    lowest, highest = np.fmin.reduce(points), np.fmax.reduce(points)
    if (is_skewed := (lowest >= 0) & (highest - means > _SKEWED * (means - lowest))).any():
        floors[is_skewed] = np.where(points > 0, points, np.inf).min(axis=0)[is_skewed]
        points = _logged(points, floors)
        means, spreads = _moments(points)
    centres, spreads = _moments(points.clip(means - REACH * spreads, means + REACH * spreads))
    return floors, centres, spreads, _z_scores(points, centres, spreads)


def _ridge_weights(values: Matrix, members: Matrix) -> Matrix:
    """Ridge regression of each class against the first, with every class weighing the same."""
    (count, classes), sizes = members.shape, np.maximum(members.sum(axis=0), 1)
    values = values - values.mean(axis=0)
    between, total = (1 / sizes) @ (members.T @ values) ** 2, np.einsum("ij,ij->j", values, values)
    # Wilks' statistic, which is about chi-squared for a marker that does not differ.
    statistics = -(count - 1 - (classes + 1) / 2) * np.log1p(-np.minimum(between / (total + 1e-12), 1 - 1e-9))
    chances = chances_of_differing(np.maximum(statistics, 0), classes - 1)
    weighted, targets = values * np.sqrt(chances), members[:, 1:] / sizes[1:] - members[:, :1] / sizes[0]
    # Whichever of specimens and markers are fewer set the size of the system.
    is_by_specimen = count <= values.shape[1]
    products = weighted @ weighted.T if is_by_specimen else weighted.T @ weighted
    products[np.diag_indices_from(products)] += RIDGE * products.trace() / count + 1e-12
    solved = np.linalg.solve(products, targets if is_by_specimen else weighted.T @ targets)
    return np.asarray(count / 2 * np.sqrt(chances)[:, None] * (weighted.T @ solved if is_by_specimen else solved))


def chances_of_differing(statistics: Vector, degrees: int) -> Vector:
    """From chi-squared statistics, of which an unknown share are inflated by an unknown factor."""
    shares = np.geomspace(1 / len(statistics), 0.9, 12)[:, None, None]
    variances = _EFFECT_VARIANCES[:, None]

    def log_ratios(squares: Vector, variance: Matrix | float) -> Matrix:
        return np.asarray((squares * variance / (1 + variance) - degrees * np.log1p(variance)) / 2)

    places = np.minimum(np.rint(np.sqrt(statistics) / _BINS[1]), len(_BINS) - 1).astype(int)
    ratios = np.exp(log_ratios(_BINS**2, variances))
    likelihoods = np.log(1 - shares + shares * ratios) @ np.bincount(places, minlength=len(_BINS))
    share, variance = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
    log_odds = scipy.special.logit(shares.flat[share]) + log_ratios(statistics, _EFFECT_VARIANCES[variance])
    return np.asarray(scipy.special.expit(log_odds))
