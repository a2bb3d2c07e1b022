"""From the user's units to the bins of the discrete model, also for a specimen that lacks a value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector

_ROUNDS = 8  # of expectation-maximisation


class BinGrid(NamedTuple):
    """Numbers the cells of a grid. A point that lacks a level has a negative number, which keeps those that it has."""

    sizes: tuple[int, ...]

    def numbers(self, levels: Matrix) -> Matrix:
        whole, partial = np.zeros((2, len(levels)))
        for column, size in zip(levels.T, self.sizes, strict=True):
            whole, partial = whole * size + column, partial * (size + 1) + np.nan_to_num(column, nan=size)
        return np.where(np.isnan(whole), -1 - partial, whole)[:, None]

    def levels(self, numbers: Vector) -> Matrix:
        """Each feature's level; NaN where it is lacking."""
        is_partial, columns = numbers < 0, []
        rest = np.where(is_partial, -1 - numbers, numbers)
        for size in reversed(self.sizes):
            rest, level = np.divmod(rest, size + is_partial)
            columns.append(np.where(level == size, np.nan, level))
        return np.column_stack(columns[::-1])

    def possible_bins(self, number: float) -> Indices:
        bins = np.zeros(1, int)
        for level, size in zip(self.levels(np.array([number]))[0].tolist(), self.sizes, strict=True):
            bins = np.add.outer(bins * size, np.arange(size) if math.isnan(level) else [int(level)]).ravel()
        return bins

    def expected_counts(self, numbers: Vector, prior: Vector) -> Vector:
        """One class's specimens in each bin. One with gaps is shared among its bins, and counts for less than one."""
        counts = whole = np.bincount(numbers[numbers >= 0].astype(int), minlength=len(prior)).astype(float)
        partial, times = np.unique(numbers[numbers < 0], return_counts=True)
        possible, worths = list(map(self.possible_bins, partial)), times * np.mean(self.levels(partial) >= 0, axis=1)
        for _ in range(_ROUNDS if len(partial) else 0):
            weights, counts = prior + counts, whole.copy()
            for bins, worth in zip(possible, worths, strict=True):
                counts[bins] += worth * weights[bins] / weights[bins].sum()
        return counts


@dataclass(frozen=True, eq=False)
class Binning:
    """Cuts each feature at its `edges`, and numbers the cells of the resulting grid."""

    edges: tuple[Vector, ...]

    @classmethod
    def choose(cls, points: Matrix, bins: int, category_counts: Sequence[int]) -> Self:
        """A categorical feature keeps its categories; any other gets `bins` about equally full ones."""
        return cls(
            tuple(
                np.arange(count - 1) + 0.5 if count else _quantile_edges(column[~np.isnan(column)], bins)
                for column, count in zip(points.T, category_counts, strict=True)
            )
        )

    @property
    def grid(self) -> BinGrid:
        return BinGrid(tuple(len(edges) + 1 for edges in self.edges))

    @property
    def bin_count(self) -> int:
        return math.prod(self.grid.sizes)

    @property
    def term_features(self) -> Indices:
        return np.arange(len(self.edges))

    def forward(self, points: Matrix) -> Matrix:
        levels = np.transpose([np.searchsorted(*pair) for pair in zip(self.edges, points.T, strict=True)])
        return self.grid.numbers(np.where(np.isnan(points), np.nan, levels))

    def hidden(self, points: Matrix, is_lacking: Mask) -> Matrix:
        """Points on this scale, without the features that are lacking."""
        return self.grid.numbers(np.where(is_lacking, np.nan, self.grid.levels(points[:, 0])))


def _quantile_edges(values: Vector, bins: int) -> Vector:
    """Edges of about equally full bins, placed between observed values so that ties stay together."""
    distinct, counts = np.unique(values, return_counts=True)
    middles = (distinct[:-1] + distinct[1:]) / 2
    if len(distinct) <= bins:
        return middles
    shares_below = np.cumsum(counts)[:-1] / len(values)
    return np.unique(middles[np.abs(shares_below - np.arange(1, bins)[:, None] / bins).argmin(axis=1)])
