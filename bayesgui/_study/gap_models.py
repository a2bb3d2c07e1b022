"""What a classifier knows of the values that a specimen lacks: enough to average its answer over them.

The average is over the gaps' distribution given the specimen's other values, and not given its class. These fields are
part of the file format.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, has_gaps, random_stream
from bayesgui._core.belief import normalised_exp
from bayesgui._core.bins import BinGrid
from bayesgui._core.completion import shrunk_covariance
from bayesgui._core.gaps import Conditionals, Runs, runs_of, with_whole_points
from bayesgui._core.gaussian import ClassSummaries
from bayesgui._study.stored import Stored

ClassScores: TypeAlias = Callable[[Matrix], Matrix]  # from points, (n, terms), to (classes, n)
DRAWS = 8  # of each specimen's gaps under each class, where a classifier has no closed form


class _Block(NamedTuple):
    runs: Runs
    conditionals: Conditionals
    chances: Matrix  # (classes, runs, length): of each class, given the values that are there


class GaussianGaps(Stored, frozen=True, tag_field="kind", tag="gaussian"):
    """Gaussian classes with one covariance."""

    shares: Vector
    counts: Vector
    means: Matrix
    scatter: Matrix

    def is_needed_for(self, points: Matrix) -> bool:
        return has_gaps(points)

    def average(self, scores: ClassScores, points: Matrix) -> Matrix:
        """The mean of `scores` over draws of the gaps. They are the same draws for every specimen."""
        averages = np.empty((len(self.shares), len(points)))
        for runs, conditionals, chances in self._blocks(points, DRAWS):
            roots = np.linalg.cholesky(runs.padded(conditionals.covariances[0]))
            noise = (roots @ (self._normals[runs.places] * runs.is_gap[..., None])).transpose(2, 0, 1)
            filled = _filled(points, runs, conditionals.means + noise[:, None, :, None, :])
            drawn = scores(filled.reshape(-1, points.shape[1])).reshape(-1, *filled.shape[:-1])
            averages[:, runs.rows] = (drawn.mean(axis=1) * chances).sum(axis=1)
        return with_whole_points(averages, scores, points)

    def linear_average(self, slopes: Matrix, intercepts: Vector, is_log_odds: bool, points: Matrix) -> Matrix:
        """The mean of linear scores; or, if they are log-odds, the logarithm of the probabilities' mean."""
        scores = slopes @ np.where(np.isnan(points), 0, points).T + intercepts[:, None]
        contrasts = (slopes - slopes.mean(axis=0)) * np.sqrt(2 / (len(slopes) - 1))
        for runs, conditionals, chances in self._blocks(points):
            lacking = (slopes[:, runs.places] * runs.is_gap).transpose(1, 2, 0)
            given_class = (conditionals.means @ lacking).transpose(3, 0, 1, 2) + scores[:, None, runs.rows]
            if not is_log_odds:
                scores[:, runs.rows] = (given_class * chances).sum(axis=1)
                continue
            # MacKay's approximation to the mean of a logistic function over a Gaussian.
            own = contrasts[:, runs.places]
            variances = np.einsum("kri,rij,krj->r", own, conditionals.covariances[0], own)[:, None]
            mean = (normalised_exp(given_class / np.sqrt(1 + np.pi * variances / 8)) * chances).sum(axis=1)
            scores[:, runs.rows] = np.log(np.maximum(mean, np.finfo(float).tiny))
        return scores

    def expected(self, points: Matrix) -> Matrix:
        """The points with each gap's mean in its place."""
        expected = points.copy()
        for runs, conditionals, chances in self._blocks(points):
            expected[runs.rows] = _filled(points, runs, (conditionals.means * chances[..., None]).sum(axis=0))
        return expected

    def overlaps(self, points: Matrix, features: Indices) -> Matrix:
        """For each pair of classes, point and feature: the logarithm of Bhattacharyya's overlap in that feature.

        It is given the values that the point has, and 0 for one of those. `features` has the feature of each term.
        """
        one, other = np.array(list(combinations(range(len(self.shares)), 2))).T
        by_term = np.zeros((len(one), *points.shape))
        for runs, conditionals, _ in self._blocks(points):
            variances = runs.padded(conditionals.covariances[0]).diagonal(axis1=1, axis2=2)[:, None, :]
            distances = (conditionals.means[one] - conditionals.means[other]) ** 2 / variances
            by_term[:, runs.rows[..., None], runs.places[:, None, :]] = -distances / 8 * runs.is_gap[:, None, :]
        return by_term @ (features[:, None] == np.arange(features.max() + 1))

    def _blocks(self, points: Matrix, copies: int = 1) -> Iterator[_Block]:
        for runs in runs_of(np.isnan(points), copies * self.means.size):
            conditionals = Conditionals.of(self.means, self._precision[None], points, runs)
            log_chances = np.log(self.shares)[:, None, None] - conditionals.squared_distances / 2
            yield _Block(runs, conditionals, normalised_exp(log_chances))

    @cached_property
    def _precision(self) -> Matrix:
        return np.linalg.inv(shrunk_covariance(ClassSummaries(self.counts, self.means, self.scatter[None])))

    @cached_property
    def _normals(self) -> Matrix:
        """Shape (terms, draws): in opposite pairs, and with a variance of exactly 1."""
        half = random_stream(0, "gaps").standard_normal((self.means.shape[1], DRAWS // 2))
        return np.hstack([half, -half]) / np.sqrt(np.mean(half**2, axis=1, keepdims=True))


def _filled(points: Matrix, runs: Runs, values: Matrix) -> Matrix:
    """The runs' points with `values`, of shape (..., runs, length, places), in their gaps."""
    into_place = (runs.places[..., None] == np.arange(points.shape[1])) & runs.is_gap[..., None]
    return np.nan_to_num(points[runs.rows]) + values @ into_place


class BinGaps(Stored, frozen=True, tag_field="kind", tag="bins"):
    """Classes over a grid of bins. A specimen with gaps lies in one of several."""

    sizes: tuple[int, ...]
    joint: Matrix  # (classes, bins): the probability of each together

    def is_needed_for(self, points: Matrix) -> bool:
        return bool(points.min(initial=0) < 0)

    def average(self, scores: ClassScores, points: Matrix) -> Matrix:
        grid, masses = BinGrid(self.sizes), self.joint.sum(axis=0)
        table = scores(np.arange(len(masses), dtype=float)[:, None])
        numbers, places = np.unique(points[:, 0], return_inverse=True)
        averages = [np.average(table[:, bins], 1, masses[bins]) for bins in map(grid.possible_bins, numbers)]
        return np.transpose(averages)[:, places]

    def overlaps(self, points: Matrix, features: Indices) -> Matrix:
        """As `GaussianGaps.overlaps`."""
        grid, (one, other) = BinGrid(self.sizes), np.array(list(combinations(range(len(self.joint)), 2))).T
        numbers, places = np.unique(points[:, 0], return_inverse=True)
        overlaps = np.zeros((len(one), len(numbers), len(self.sizes)))
        for row, feature in np.argwhere(np.isnan(grid.levels(numbers))):
            bins = grid.possible_bins(numbers[row])
            levels = np.unravel_index(bins, self.sizes)[feature]
            shares = np.array([np.bincount(levels, joint[bins]) / joint[bins].sum() for joint in self.joint])
            overlaps[:, row, feature] = np.log(np.sqrt(shares[one] * shares[other]).sum(axis=1))
        return overlaps[:, places]


GapModel: TypeAlias = GaussianGaps | BinGaps


def best_to_measure(overlaps: Matrix, probabilities: Matrix, is_lacking: Mask) -> Indices:
    """For each specimen, the lacking feature that would leave the least bound on the chance of a wrong call; or -1."""
    one, other = np.array(list(combinations(range(probabilities.shape[1]), 2))).T
    stakes = np.sqrt(np.maximum(probabilities[:, one] * probabilities[:, other], 1e-200)).T
    bounds = (stakes[..., None] * np.exp(overlaps)).sum(axis=0)
    return np.where(is_lacking.any(axis=1), np.where(is_lacking, bounds, np.inf).argmin(axis=1), -1)
