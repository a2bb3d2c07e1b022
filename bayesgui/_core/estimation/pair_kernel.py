"""Sums of g(u, v) / (f(u) f(v)) − 1 over all pairs of weighted points.

Here f is the effective density and g the joint density of two future points (Dalton, eq. 11), both whitened. The
ratio's expansion in orthogonal polynomials is known. Its linear and quadratic terms factorise, so they are summed
over all pairs in linear time; only the small remainder needs a Gram matrix, and a subsample serves for that.
docs/method.md derives the ratio (equation 4) and those terms (equation 5).
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.estimation.moments import REPLICATES
from bayesgui._core.estimation.points import power_of_two

_OFF_DIAGONAL = 1 - np.eye(REPLICATES)
# Squared, this is the number of Gram entries spent for each point drawn.
_GRAM_ROWS_PER_ROOT_POINT = 0.8


@dataclass(frozen=True, eq=False)
class WeightedPoints:
    """What the pair sums need to know about a function that was evaluated on replicated point sets."""

    masses: Vector  # mean weight, by replicate
    firsts: Matrix  # mean of weight · u
    seconds: Matrix  # mean of weight · u uᵀ, flattened
    traces: Vector  # mean of weight · |u|²
    subsample: Matrix  # (rows, features)
    subsample_weights: Matrix  # (replicates, rows); a row's weight stands under its own replicate

    @classmethod
    def gather(cls, points: Matrix, weights: Vector, places: Indices, run: int, expected_share: float) -> Self:
        """From the `points` of nonzero weight, which stood at `places` in consecutive replicates of length `run`."""
        size = points.shape[1]
        replicate, position = np.divmod(places, run)
        weighted = points * (weights / run)[:, None]
        spans = [slice(*ends) for ends in pairwise(np.searchsorted(replicate, np.arange(REPLICATES + 1)).tolist())]
        seconds = np.array([weighted[span].T @ points[span] for span in spans]).reshape(REPLICATES, -1)
        by_replicate = (replicate == np.arange(REPLICATES)[:, None]) * weights

        # The start of a Sobol run is itself balanced. Its length must not depend on these points, or it would bias.
        # With many features the remainder is larger, and cheap beside the points themselves.
        rows = _GRAM_ROWS_PER_ROOT_POINT * math.sqrt(run * REPLICATES) * max(size / 10, 1)
        start = min(power_of_two(rows / (expected_share * REPLICATES)), run)
        kept = np.flatnonzero(position < start)
        return cls(
            masses=by_replicate.sum(axis=1) / run,
            firsts=by_replicate @ points / run,
            seconds=seconds,
            traces=seconds[:, :: size + 1].sum(axis=1),
            subsample=points[kept],
            subsample_weights=by_replicate[:, kept] / start,
        )


@dataclass(frozen=True)
class PairKernel:
    dimensions: int
    degrees: float
    correlation: float

    def mean_over_pairs(self, left: WeightedPoints, right: WeightedPoints) -> Vector:
        """One value for each replicate left out. Pairs within a replicate are not independent, so never count."""
        sums = self._leading_terms(
            left.firsts @ right.firsts.T,
            left.seconds @ right.seconds.T,
            (left.traces, right.traces),
            (left.masses, right.masses),
        )
        dots = left.subsample @ right.subsample.T
        squared_dots = dots * dots
        norms = tuple(np.einsum("ij,ij->i", side.subsample, side.subsample) for side in (left, right))
        remainder = self._ratio_less_one(dots, squared_dots, norms)
        remainder -= self._leading_terms(dots, squared_dots, norms, (1.0, 1.0))
        sums += left.subsample_weights @ remainder @ right.subsample_weights.T
        sums *= _OFF_DIAGONAL
        return (sums.sum() - sums.sum(axis=0) - sums.sum(axis=1)) / ((REPLICATES - 1) * (REPLICATES - 2))

    def _ratio_less_one(self, dots: Matrix, squared_dots: Matrix, norms: tuple[Vector, ...]) -> Matrix:
        size, degrees, unshared = self.dimensions, self.degrees, 1 - self.correlation**2
        left, right = norms[0][:, None], norms[1]
        constant = (
            math.lgamma((degrees + size + 1) / 2)
            - math.lgamma((degrees + 1) / 2)
            - math.lgamma((degrees + size) / 2)
            + math.lgamma(degrees / 2)
            - size / 2 * math.log(unshared)
        )
        logs = left * (1 + right) + right - squared_dots - 2 * self.correlation * dots
        logs = np.log1p(np.maximum(logs, 0) / unshared) * (-(degrees + size + 1) / 2)
        logs += (degrees + size) / 2 * np.log1p(left) + constant
        logs += (degrees + size) / 2 * np.log1p(right)
        return np.expm1(np.minimum(logs, 100, out=logs), out=logs)

    def _leading_terms(
        self, dots: Matrix, squared_dots: Matrix, norms: tuple[Vector, ...], masses: tuple[Vector | float, ...]
    ) -> Matrix:
        size, degrees, correlation = self.dimensions, self.degrees, self.correlation
        variance = 1 / (degrees - 2)  # of one coordinate
        fourth = variance / (degrees - 4)  # mean product of two squared coordinates
        eigenvalue = correlation**2 + (1 - correlation**2) / (degrees - 1)
        shape_weight = eigenvalue / (2 * fourth)
        radius_weight = eigenvalue / (size * (size + 2) * fourth - (size * variance) ** 2)
        left, right = (norm - size * variance * mass for norm, mass in zip(norms, masses, strict=True))
        terms = correlation / variance * dots + shape_weight * squared_dots
        terms -= (shape_weight / size * norms[0])[:, None] * norms[1]
        terms += (radius_weight * left)[:, None] * right
        return terms
