"""Sums of g(u, v) / (f(u) f(v)) − 1 over all pairs of weighted points.

Here f is the effective density and g the joint density of two future points (Dalton, eq. 11), both whitened. The
ratio's expansion in orthogonal polynomials is known. Its linear and quadratic terms factorise, so they are summed
over all pairs in linear time; only the small remainder needs a Gram matrix, and a subsample serves for that.
docs/method.md derives the ratio (equation 4) and those terms (equation 5).
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.estimation.moments import REPLICATES
from bayesgui._core.estimation.points import power_of_two

_OFF_DIAGONAL = 1 - np.eye(REPLICATES)
# For each coordinate of a point that has weight. The remainder then adds about as much noise as the points do.
_GRAM_ENTRIES = 4
_FEWEST_GRAM_ROWS = 128  # fewer would cost more to set apart than they save
_GRAM_BLOCK = 2**16  # entries at a time, which stay in the processor's cache
# The ratio is a power of about half the degrees of freedom, which magnifies rounding.
_MOST_DEGREES_IN_SINGLE_PRECISION = 2000
_LARGEST_LOG_RATIO = 40  # only a point paired with itself gets there, and such pairs never count


class PowerSums(NamedTuple):
    """Means of the weight times a power of the point, with a row for each replicate."""

    masses: Vector  # of the weight
    firsts: Matrix  # of weight · u
    seconds: Matrix  # of weight · u uᵀ, flattened
    traces: Vector  # of weight · |u|²

    @classmethod
    def of(cls, points: Matrix, shares: Vector, replicate: Indices) -> Self:
        """`shares` are the weights over the length of a run. `replicate` is in order."""
        lifted = np.ones((points.shape[1] + 1, len(points)))
        lifted[1:] = points.T
        weighted, ends = lifted * shares, np.searchsorted(replicate, np.arange(REPLICATES + 1)).tolist()
        sums = np.array([weighted[:, start:end] @ lifted[:, start:end].T for start, end in pairwise(ends)])
        seconds = sums[:, 1:, 1:]
        return cls(sums[:, 0, 0], sums[:, 0, 1:], seconds.reshape(REPLICATES, -1), seconds.trace(axis1=1, axis2=2))


@dataclass(frozen=True, eq=False)
class WeightedPoints:
    """What the pair sums need to know about a function that was evaluated on replicated point sets."""

    sums: PowerSums
    subsample: Matrix  # (rows, features)
    subsample_sums: PowerSums
    subsample_weights: Matrix  # (replicates, rows); a row's weight stands under its own replicate

    @classmethod
    def gather(cls, points: Matrix, weights: Vector, places: Indices, run: int, expected_share: float) -> Self:
        """From the `points` of nonzero weight, which stood at `places` in consecutive replicates of length `run`."""
        replicate, position = np.divmod(places, run)
        # The start of a Sobol run is itself balanced. Its length must not depend on these points, or it would bias.
        rows = max(math.sqrt(_GRAM_ENTRIES * points.shape[1] * expected_share * run * REPLICATES), _FEWEST_GRAM_ROWS)
        start = min(power_of_two(rows / (expected_share * REPLICATES)), run)
        kept = np.flatnonzero(position < start)
        sums, subsample, shares = PowerSums.of(points, weights / run, replicate), points[kept], weights[kept] / start
        subsample_sums = sums if start == run else PowerSums.of(subsample, shares, replicate[kept])
        return cls(sums, subsample, subsample_sums, (replicate[kept] == np.arange(REPLICATES)[:, None]) * shares)


@dataclass(frozen=True)
class PairKernel:
    dimensions: int
    degrees: float
    correlation: float

    def mean_over_pairs(self, left: WeightedPoints, right: WeightedPoints) -> Vector:
        """One value for each replicate left out. Pairs within a replicate are not independent, so never count."""
        sums = self._ratios(left, right) - np.outer(left.subsample_sums.masses, right.subsample_sums.masses)
        if left.subsample_sums is not left.sums or right.subsample_sums is not right.sums:
            sums += self._leading_terms(left.sums, right.sums)
            sums -= self._leading_terms(left.subsample_sums, right.subsample_sums)
        sums *= _OFF_DIAGONAL
        return (sums.sum() - sums.sum(axis=0) - sums.sum(axis=1)) / ((REPLICATES - 1) * (REPLICATES - 2))

    def _ratios(self, left: WeightedPoints, right: WeightedPoints) -> Matrix:
        """Summed over the subsamples, for each pair of replicates."""
        size, degrees = self.dimensions, self.degrees
        power = (degrees + size + 1) / 2
        log_constant = (
            math.lgamma(power)
            - math.lgamma((degrees + 1) / 2)
            - math.lgamma((degrees + size) / 2)
            + math.lgamma(degrees / 2)
            + (degrees + 1) / 2 * math.log1p(-(self.correlation**2))
        )
        rows, row_weights = self._directions(left)
        columns, column_weights = (rows, row_weights) if right is left else self._directions(right)
        sums, step = np.zeros((REPLICATES, REPLICATES)), max(_GRAM_BLOCK // max(len(columns), 1), 32)
        for block in (slice(start, start + step) for start in range(0, len(rows), step)):
            gram = rows[block] @ columns.T
            gram *= gram
            np.subtract(1, gram, out=gram)
            np.log(np.maximum(gram, math.exp(-_LARGEST_LOG_RATIO / power), out=gram), out=gram)
            gram *= -power
            sums += row_weights[:, block] @ (np.exp(gram, out=gram) @ column_weights.T).astype(float)
        return math.exp(log_constant) * sums

    def _directions(self, side: WeightedPoints) -> tuple[Matrix, Matrix]:
        """The vectors whose products are the c of equation 4, and the weights with their part of the ratio."""
        scales = 1 / np.sqrt(1 + np.einsum("ij,ij->i", side.subsample, side.subsample, dtype=float))
        lifted = np.column_stack([side.subsample, np.full(len(scales), math.sqrt(self.correlation))])
        precision = np.float32 if self.degrees <= _MOST_DEGREES_IN_SINGLE_PRECISION else np.float64
        return (lifted * scales[:, None]).astype(precision), (side.subsample_weights * scales).astype(precision)

    def _leading_terms(self, left: PowerSums, right: PowerSums) -> Matrix:
        size, degrees, correlation = self.dimensions, self.degrees, self.correlation
        variance = 1 / (degrees - 2)  # of one coordinate
        fourth = variance / (degrees - 4)  # mean product of two squared coordinates
        eigenvalue = correlation**2 + (1 - correlation**2) / (degrees - 1)
        linear = correlation / variance * (left.firsts @ right.firsts.T)
        shape = (left.seconds @ right.seconds.T - np.outer(left.traces, right.traces) / size) / (2 * fourth)
        radius = np.outer(*(side.traces - size * variance * side.masses for side in (left, right)))
        return linear + eigenvalue * (shape + radius / (size * (size + 2) * fourth - (size * variance) ** 2))
