"""How well each column, taken alone, separates the classes: ranks, AUCs, p-values and the ranking of features."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.roc import delong_variances, variance_of_mean, weighted_accuracy

_BLOCK_CELLS = 2**15  # about what stays in the processor's cache
# Without ties, the rank test is exact below R's limit for each side; or if one side has few rows, and not many in all.
_EXACT_BELOW, _FEW, _MANY = 50, 8, 200


class SortedColumns:
    """A table's columns, sorted once for rank statistics. Each is a row of the arrays: ascending, then missing."""

    def __init__(self, values: Matrix) -> None:
        columns = np.ascontiguousarray(values.T)
        self._order = np.argsort(columns, axis=1).astype(np.int32)
        self.has_value = ~np.isnan(columns)  # in the table's order
        self.values = np.take_along_axis(columns, self._order, axis=1)
        self.present = ~np.isnan(self.values)
        # Whether the next value is a different one.
        self.ends_tie = np.ones(columns.shape, bool)
        self.ends_tie[:, :-1] = self.values[:, 1:] != self.values[:, :-1]
        self._has_ties, self._is_complete = not self.ends_tie.all(), self.present.all()

    @classmethod
    def in_blocks(cls, values: Matrix) -> Iterator["SortedColumns"]:
        width = max(_BLOCK_CELLS // max(len(values), 1), 1)
        return (cls(values[:, start : start + width]) for start in range(0, values.shape[1], width))

    def arranged(self, by_row: np.ndarray) -> np.ndarray:
        """One number for each row of the table, put in each column's order; 0 where its value is missing."""
        arranged = by_row.take(self._order)
        return arranged if self._is_complete else arranged * self.present

    def beneath(self, counts: Matrix | Indices) -> Matrix:
        """How many of the arranged `counts` lie beneath each value, those tied with it counting half."""
        through = np.cumsum(counts, axis=1)
        if not self._has_ties:
            return through - np.multiply(counts, 0.5, dtype=float)
        before = np.maximum.accumulate(np.where(np.roll(self.ends_tie, 1, axis=1), through - counts, 0), axis=1)
        through = np.minimum.accumulate(np.where(self.ends_tie, through, np.inf)[:, ::-1], axis=1)[:, ::-1]
        return (before + through) / 2

    def ranks(self, times: Indices) -> Matrix:
        """Each cell's mid-rank less ½, in the table's order, with rows counted so many `times`; 0 if missing."""
        ranks = self.beneath(self.arranged(times)).take(self._places)
        return ranks if self._is_complete else ranks * self.has_value

    @cached_property
    def _places(self) -> Indices:
        """Where each cell of the table went, in the flattened arrays."""
        columns, rows = self._order.shape
        places = np.arange(columns * rows, dtype=np.int32).reshape(columns, rows)
        np.put_along_axis(places, self._order, places.copy(), axis=1)
        return places


class MarkerStatistics(NamedTuple):
    """How well single markers separate two classes: one number per column, NaN where it has too few values."""

    positives: Vector
    negatives: Vector
    sign: Vector  # 1 if it is higher in the positives, and else -1
    auc: Vector  # in that direction
    variance: Vector  # DeLong's
    p: Vector  # Mann and Whitney's test, two-sided
    positive_median: Vector
    negative_median: Vector
    cut_off: Vector  # Youden's
    sensitivity: Vector
    specificity: Vector


def marker_statistics(values: Matrix, is_positive: Mask) -> MarkerStatistics:
    with np.errstate(all="ignore"):
        blocks = [_of_block(columns, is_positive) for columns in SortedColumns.in_blocks(values)]
    return MarkerStatistics(*map(np.concatenate, zip(*blocks, strict=True)))


def _of_block(columns: SortedColumns, is_positive: Mask) -> MarkerStatistics:
    positive, negative = (columns.arranged(side.astype(float)) for side in (is_positive, ~is_positive))
    positives, negatives = positive.sum(axis=1), negative.sum(axis=1)
    positives_beneath, negatives_beneath = columns.beneath(positive), columns.beneath(negative)
    wins = np.einsum("ij,ij->i", positive, negatives_beneath)
    auc, count = wins / (positives * negatives), positives + negatives
    placed = positive * negatives_beneath / negatives[:, None] + negative * positives_beneath / positives[:, None]
    variance = delong_variances(placed, positive, negative)

    # The variance of the ranks themselves allows for ties.
    spread = np.sqrt(positives * negatives * variance_of_mean(positives_beneath + negatives_beneath, columns.present))
    p = np.minimum(2 * scipy.special.ndtr((0.5 - np.abs(wins - positives * negatives / 2)) / spread), 1)
    p[np.isnan(auc)] = np.nan
    fewer, more = np.minimum(positives, negatives), np.maximum(positives, negatives)
    is_small = (more < _EXACT_BELOW) | ((fewer <= _FEW) & (count <= _MANY))
    is_exact, tail = is_small & (fewer > 0) & columns.ends_tie.all(axis=1), np.minimum(wins, fewer * more - wins)
    for sizes in set(zip(fewer[is_exact].tolist(), more[is_exact].tolist(), strict=True)):
        alike = is_exact & (fewer == sizes[0]) & (more == sizes[1])
        p[alike] = np.minimum(2 * _rank_sum_distribution(*map(int, sizes))[tail[alike].astype(int)], 1)

    sign, through = np.where(auc < 0.5, -1.0, 1.0), (np.cumsum(positive, axis=1), np.cumsum(negative, axis=1))
    medians = (_medians(columns.values, each) for each in through)
    best = _youden(columns, sign, *through)
    return MarkerStatistics(positives, negatives, sign, np.maximum(auc, 1 - auc), variance, p, *medians, *best)


@lru_cache(maxsize=1024)
def _rank_sum_distribution(positives: int, negatives: int) -> Vector:
    """The chance that at most 0, 1, 2 and so on pairs are in order: a Gaussian binomial's coefficients, in integers."""
    ways = np.zeros(positives * negatives + 1, object)
    ways[0] = 1
    for step in range(1, min(positives, negatives) + 1):
        shift = max(positives, negatives) + step
        ways[shift:] = ways[shift:] - ways[:-shift]
        ways = np.pad(ways, (0, -len(ways) % step), "edge").reshape(-1, step).cumsum(axis=0).ravel()[: len(ways)]
    return (ways.cumsum() / ways.sum()).astype(float)


def _medians(values: Matrix, through: Matrix) -> Vector:
    """The median of one class in each row of sorted `values`, given `through`, its cumulative count."""
    count, rows = through[:, -1:], np.arange(len(values))
    low, high = (values[rows, (through >= rank).argmax(axis=1)] for rank in ((count + 1) // 2, count // 2 + 1))
    return np.where(count[:, 0] > 0, low / 2 + high / 2, np.nan)


def _youden(columns: SortedColumns, sign: Vector, positives: Matrix, negatives: Matrix) -> Matrix:
    """Youden's cut-off with its sensitivity and specificity, from each class's cumulative counts."""
    rises, rows, last = sign[:, None] > 0, np.arange(len(sign)), positives.shape[1] - 1
    # Rounded as in `Thresholds`, so that a tie falls the same way.
    missed, cleared = (np.where(rises, each, each[:, -1:] - each) / each[:, -1:] for each in (positives, negatives))
    found, is_inside = 1 - missed, positives + negatives < positives[:, -1:] + negatives[:, -1:]
    merits = np.where(columns.ends_tie & is_inside, weighted_accuracy(0.5)(found, cleared), -np.inf)
    best = np.where(sign > 0, merits.argmax(axis=1), last - merits[:, ::-1].argmax(axis=1))
    cut_off = columns.values[rows, best] / 2 + columns.values[rows, np.minimum(best + 1, last)] / 2
    return np.where(np.isfinite(merits[rows, best]), [cut_off, found[rows, best], cleared[rows, best]], np.nan)


def rank_scores(columns: SortedColumns, labels: Indices, times: Indices, least_share: float = 0) -> Vector:
    """The Kruskal-Wallis H of each column, with each row counted so many `times`. No outlier or skew can sway it.

    It is of the values that a column has, and 0 if under `least_share` of the rows have one.
    """
    members = np.where(labels[:, None] == np.unique(labels[times > 0]), times[:, None], 0.0)
    sizes, ranks = columns.has_value @ members, columns.ranks(times)
    total = sizes.sum(axis=1)
    excesses = ranks @ members - sizes * total[:, None] / 2
    squares = np.square(ranks, out=ranks) @ members.sum(axis=1) - total**3 / 4
    with np.errstate(all="ignore"):
        scores = (total - 1) * (excesses**2 / sizes).sum(axis=1) / squares
    return np.where((total >= least_share * times.sum()) & np.isfinite(scores), scores, 0.0)


def rank_powers(columns: SortedColumns) -> Matrix:
    """Each cell's rank in its column to the powers 0, 1 and 2, or 0 if it is missing: shape (3, rows, columns)."""
    ranks = columns.ranks(np.ones(columns.has_value.shape[1], int)).T
    return np.array([columns.has_value.T, ranks, ranks**2], np.float32)


def rough_rank_scores(powers: Matrix, labels: Indices, times: Indices, least_share: float = 0) -> Vector:
    """Nearly `rank_scores`, and far quicker, from the `rank_powers` of all rows and not only of those that count."""
    members = np.where(labels[:, None] == np.unique(labels[times > 0]), times[:, None], 0).astype(np.float32)
    sizes, sums, squares = (members.T @ powers).astype(float)
    with np.errstate(all="ignore"):
        total = sizes.sum(axis=0)
        of_the_mean = sums.sum(axis=0) ** 2 / total
        scores = (total - 1) * ((sums**2 / sizes).sum(axis=0) - of_the_mean) / (squares.sum(axis=0) - of_the_mean)
    return np.where((total >= least_share * times.sum()) & np.isfinite(scores), scores, 0.0)


def anova_scores(values: Matrix, labels: Indices, least_share: float = 0) -> Vector:
    """The one-way ANOVA F of each column. It is 0 if constant, or if under `least_share` of the rows have it."""
    if not len(values):
        return np.zeros(values.shape[1])
    present = ~np.isnan(values)
    members = (labels == np.unique(labels)[:, None]).astype(float)
    with np.errstate(all="ignore"):
        centred = np.where(present, values - np.fmin.reduce(values, axis=0, initial=np.inf), 0)
        counts, sums = members @ present, members @ centred
        total = counts.sum(axis=0)
        explained = (sums**2 / counts).sum(axis=0)
        between = (explained - sums.sum(axis=0) ** 2 / total) / (len(members) - 1)
        within = (np.einsum("ij,ij->j", centred, centred) - explained) / (total - len(members))
        scores = between / np.maximum(within, 1e-12 * between)  # finite for a perfect marker
    usable = (total >= least_share * len(values)) & np.isfinite(scores)
    return np.where(usable, scores, 0.0)


def ranked(scores: Vector, most: int | None = None) -> Indices:
    """The indices that sort `scores` from highest to lowest, or the first `most` of them. Ties keep their order."""
    if most is None or most >= len(scores):
        return np.argsort(-scores, kind="stable")
    best = np.flatnonzero(scores >= np.partition(scores, -most)[-most])
    return best[ranked(scores[best])[:most]]
