"""Fitting Gaussian classes to points that lack values, by expectation-maximisation (Dempster, Laird and Rubin, 1977).

Only the values enter the likelihood, and never which of them are missing. docs/gaps.md has the method.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector, random_stream
from bayesgui._core.gaps import Runs, observed_means
from bayesgui._core.gaussian import ClassSummaries

# From a sample's statistics to each class's mean and covariance.
Estimator: TypeAlias = Callable[[ClassSummaries], tuple[Matrix, Matrix]]

_MEAN_WEIGHT = 3.0  # specimens' worth of belief that the classes have one mean
_MOST_ROUNDS = 40
_TOLERANCE = 0.5  # standard errors, by which no statistic may still move in a round
_BLOCK = 2**20  # values of the gaps' covariances at a time


def sceptical_estimates(classes: ClassSummaries) -> tuple[Matrix, Matrix]:
    """Means shrunk towards their centre, and covariances towards the pooled one, with its correlations shrunk."""
    counts, means, scatters = classes
    centre, borrowed = counts @ means / counts.sum(), 2 * (means.shape[1] + 1)
    covariances = (scatters + borrowed * shrunk_covariance(classes)) / (counts - 1 + borrowed)[:, None, None]
    return centre + (means - centre) * (counts / (counts + _MEAN_WEIGHT))[:, None], covariances


def shrunk_covariance(classes: ClassSummaries) -> Matrix:
    """The pooled covariance, with as many specimens' worth of no correlation as keep it well conditioned."""
    scatter, degrees = classes.scatters.sum(axis=0), max((classes.counts - 1).sum(), 1)
    variances, ridge = scatter.diagonal() / degrees, len(scatter) + 4
    return np.asarray((scatter + ridge * np.diag(np.where(variances > 0, variances, 1))) / (degrees + ridge))


@dataclass(frozen=True, eq=False)
class Completion:
    """A sample with each gap's expected value, given the specimen's other values and its class."""

    points: Matrix  # with their gaps
    labels: Indices
    expected: Matrix  # without
    precisions: Matrix  # by class, that gave those
    statistics: ClassSummaries  # to be expected, had every value been measured

    @classmethod
    def of(cls, points: Matrix, labels: Indices, class_count: int, estimate: Estimator = sceptical_estimates) -> Self:
        """Every class must have a specimen."""
        rounds = _Rounds(points, labels, class_count)
        statistics = rounds.start()
        for _ in range(_MOST_ROUNDS):
            means, covariances = estimate(before := statistics)
            expected, statistics = rounds.step(means, precisions := np.linalg.inv(covariances))
            if _is_settled(before, statistics):
                break
        return cls(points, labels, expected, precisions, statistics)

    @property
    def summaries(self) -> ClassSummaries:
        """The statistics, worth only as many specimens as the measured values would make whole ones."""
        counts, means, scatters = self.statistics
        shares = np.bincount(self.labels, np.mean(~np.isnan(self.points), axis=1)) / counts
        return ClassSummaries(1 + (counts - 1) * shares, means, scatters * shares[:, None, None])

    def drawn(self) -> Matrix:
        """The points with a plausible value drawn for each gap, for a classifier that needs every value.

        Expected values would pile up, and a flexible classifier would learn from the pile who was tested.
        """
        is_lacking, noise = np.isnan(self.points), np.zeros_like(self.expected)
        order = np.lexsort([self.labels, *np.nan_to_num(self.points, nan=np.inf).T])  # whatever the table's order
        rng = random_stream(0, "gaps")
        for runs in _blocks(order[is_lacking[order].any(axis=1)], self.points):
            roots = np.linalg.cholesky(_blocks_of(self.precisions, self.labels, runs))
            drawn = np.linalg.solve(roots.mT, rng.standard_normal((*runs.places.shape, 1)))[..., 0]
            noise[runs.rows, runs.places] = drawn * runs.is_gap
        for label in range(len(self.precisions)):  # so that chance moves no class's mean
            is_member = self.labels == label
            own = np.where(is_lacking[is_member], noise[is_member], np.nan)
            noise[is_member] = np.nan_to_num(own - observed_means(own))
        return self.expected + noise


class _Rounds:
    """What the rounds of one fit have in common."""

    def __init__(self, points: Matrix, labels: Indices, class_count: int) -> None:
        self._points, self._labels, self._is_lacking = points, labels, np.isnan(points)
        self._members = (labels == np.arange(class_count)[:, None]).astype(float)
        self._counts = self._members.sum(axis=1)
        rows = np.flatnonzero(self._is_lacking.any(axis=1))
        self._blocks = _blocks(rows[np.argsort(self._is_lacking[rows].sum(axis=1), kind="stable")], points)

    def start(self) -> ClassSummaries:
        """The statistics if the features were independent. A class that lacks a feature is given the others' mean."""
        centre, known = observed_means(self._points), self._members @ ~self._is_lacking
        offsets = np.where(self._is_lacking, 0, self._points - centre)
        shifts = self._members @ offsets / np.maximum(known, 1)
        residuals = np.where(self._is_lacking, 0, offsets - shifts[self._labels])
        variances = (residuals**2).sum(axis=0) / np.maximum((known - 1).clip(min=0).sum(axis=0), 1)
        unseen = ((self._counts[:, None] - known) * variances)[:, :, None] * np.eye(len(centre))
        return ClassSummaries(self._counts, centre + shifts, self._scatters(residuals) + unseen)

    def step(self, means: Matrix, precisions: Matrix) -> tuple[Matrix, ClassSummaries]:
        labels, size = self._labels, means.shape[1]
        offsets = np.where(self._is_lacking, 0, self._points - means[labels])
        pulls = (offsets @ precisions)[labels, np.arange(len(labels))]
        unseen: Vector = np.zeros(precisions.size)
        for runs in self._blocks:
            rows, places = runs.rows, runs.places
            covariances = np.linalg.inv(_blocks_of(precisions, labels, runs)) * runs.is_pair
            offsets[rows, places] -= (covariances @ pulls[rows, places][..., None])[..., 0]
            cells = ((labels[rows] * size + places) * size)[:, :, None] + places[:, None, :]
            unseen += np.bincount(cells.ravel(), covariances.ravel(), len(unseen))
        shifts = self._members @ offsets / self._counts[:, None]
        scatters = self._scatters(offsets - shifts[labels]) + unseen.reshape(precisions.shape)
        expected = np.where(self._is_lacking, means[labels] + offsets, self._points)
        return expected, ClassSummaries(self._counts, means + shifts, (scatters + scatters.mT) / 2)

    def _scatters(self, residuals: Matrix) -> Matrix:
        return (self._members[:, None, :] * residuals.T) @ residuals


def _blocks(rows: Indices, points: Matrix) -> list[Runs]:
    """The rows as runs of one. Those with few gaps come in blocks of their own, and are not padded to the most."""
    size = points.shape[1]
    step = _BLOCK // size**2 if size < 20 or len(rows) > 1000 else 50
    blocks = (rows[start : start + step] for start in range(0, len(rows), step))
    return [Runs.of(block[:, None], np.isnan(points[block])) for block in blocks]


def _blocks_of(precisions: Matrix, labels: Indices, runs: Runs) -> Matrix:
    """For each row, the block of its class's precision matrix that belongs to its gaps."""
    return runs.padded(precisions[labels[runs.rows][..., None], runs.places[:, :, None], runs.places[:, None, :]])


def _is_settled(before: ClassSummaries, after: ClassSummaries) -> bool:
    count, pooled = after.counts.sum(), after.scatters.sum(axis=0)
    spreads = np.sqrt(pooled.diagonal() / count)
    moves = np.abs(after.means - before.means) / spreads
    changes = np.abs(pooled - before.scatters.sum(axis=0)) / np.outer(spreads, spreads) / count
    return bool(max(moves.max(), changes.max()) * np.sqrt(count) < _TOLERANCE)
