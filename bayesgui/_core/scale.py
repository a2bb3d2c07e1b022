"""From the user's units to the scale on which the model is stated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.wild_values import fences

ScaleChoice: TypeAlias = Literal["automatic", "linear", "log"]

# A logarithm must raise the log-likelihood by this much to be worth explaining.
_LEAST_GAIN = 1.0


@dataclass(frozen=True, eq=False)
class LogScale:
    """Logarithms of some features. Below its floor, a logarithm goes on as a straight line, so zeros are fine."""

    floors: Vector  # the smallest positive value seen; NaN for a feature that stays as it is

    @classmethod
    def choose(cls, points: Matrix, labels: Indices, choices: Sequence[ScaleChoice]) -> Self:
        floors = np.where(points > 0, points, np.inf).min(axis=0, initial=np.inf)
        possible = np.isfinite(floors)
        wanted = np.array([choice == "log" for choice in choices])
        optional = np.array([choice == "automatic" for choice in choices]) & possible & (points >= 0).all(axis=0)
        if optional.any():
            wanted |= optional & (cls(np.where(optional, floors, np.nan))._gains(points, labels) > _LEAST_GAIN)
        return cls(np.where(wanted & possible, floors, np.nan))

    @property
    def logged(self) -> Mask:
        return ~np.isnan(self.floors)

    def forward(self, points: Matrix) -> Matrix:
        if not self.logged.any():
            return points
        values, floors, result = points[:, self.logged], self.floors[self.logged], points.astype(float)
        result[:, self.logged] = np.log(np.maximum(values, floors)) + np.minimum(values / floors - 1, 0)
        return result

    def inverse(self, points: Matrix) -> Matrix:
        if not self.logged.any():
            return points
        floors, result = self.floors[self.logged], points.copy()
        above = points[:, self.logged] - np.log(floors)
        # Heavy tails reach past single precision, which some classifiers refuse.
        result[:, self.logged] = floors * (np.exp(np.clip(above, 0, 40)) + np.minimum(above, 0))
        return result

    def _gains(self, points: Matrix, labels: Indices) -> Vector:
        """The rise in each feature's within-class Gaussian log-likelihood, Jacobian included."""
        # A value that is wild on both scales must not choose between them.
        low, high = fences(points, labels)
        log_low, log_high = self.inverse(np.array(fences(self.forward(points), labels)))
        points = points.clip(np.minimum(low, log_low), np.maximum(high, log_high))

        def log_spread(values: Matrix) -> Vector:
            groups = [values[labels == label] for label in np.unique(labels)]
            return np.log(sum(len(group) * group.var(axis=0) for group in groups)) / 2

        with np.errstate(divide="ignore", invalid="ignore"):
            jacobian = -np.log(np.maximum(points, self.floors)).sum(axis=0)
            return len(points) * (log_spread(points) - log_spread(self.forward(points))) + jacobian


@dataclass(frozen=True, eq=False)
class Binning:
    """Cuts each feature at its `edges`, and numbers the cells of the resulting grid."""

    edges: tuple[Vector, ...]

    @classmethod
    def choose(cls, points: Matrix, bins: int, category_counts: Sequence[int]) -> Self:
        """A categorical feature keeps its categories; any other gets `bins` about equally full ones."""
        return cls(
            tuple(
                np.arange(count - 1) + 0.5 if count else _quantile_edges(column, bins)
                for column, count in zip(points.T, category_counts, strict=True)
            )
        )

    @property
    def bin_count(self) -> int:
        return math.prod(len(edges) + 1 for edges in self.edges)

    def forward(self, points: Matrix) -> Matrix:
        cells = np.zeros(len(points))
        for column, edges in zip(points.T, self.edges, strict=True):
            cells = cells * (len(edges) + 1) + np.searchsorted(edges, column)
        return cells[:, None]


def _quantile_edges(values: Vector, bins: int) -> Vector:
    """Edges fall between observed values, so that tied values stay together."""
    distinct, counts = np.unique(values, return_counts=True)
    gaps = (distinct[:-1] + distinct[1:]) / 2
    if len(distinct) <= bins:
        return gaps
    shares_below = np.cumsum(counts)[:-1] / len(values)
    return np.unique(gaps[np.abs(shares_below - np.arange(1, bins)[:, None] / bins).argmin(axis=1)])
