"""How well each of many columns, taken alone, tells the positive rows from the others."""

from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.sorted_columns import SortedColumns
from bayesgui._core.thresholds import weighing

# Without ties, the rank test is exact if one side has so few rows, and the other not so many that it would be slow.
_FEW, _MANY = 8, 200


class MarkerStatistics(NamedTuple):
    """One number for each column; NaN where it has too few values."""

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
    exact: dict[tuple[float, ...], float] = {}
    with np.errstate(all="ignore"):
        blocks = [_of_block(columns, is_positive, exact) for columns in SortedColumns.in_blocks(values)]
    return MarkerStatistics(*map(np.concatenate, zip(*blocks, strict=True)))


def _of_block(columns: SortedColumns, is_positive: Mask, exact: dict[tuple[float, ...], float]) -> MarkerStatistics:
    positive, negative = (columns.arranged(side.astype(float)) for side in (is_positive, ~is_positive))
    positives, negatives = positive.sum(axis=1), negative.sum(axis=1)
    positives_beneath, negatives_beneath = columns.beneath(positive), columns.beneath(negative)
    wins = np.einsum("ij,ij->i", positive, negatives_beneath)
    auc, count = wins / (positives * negatives), positives + negatives
    variance = _variance_of_mean(negatives_beneath, positive) / negatives**2
    variance += _variance_of_mean(positives_beneath, negative) / positives**2

    # The variance of the ranks themselves allows for ties.
    spread = np.sqrt(positives * negatives * _variance_of_mean(positives_beneath + negatives_beneath, columns.present))
    p = np.minimum(2 * scipy.special.ndtr((0.5 - np.abs(wins - positives * negatives / 2)) / spread), 1)
    p[np.isnan(auc)] = np.nan
    is_small = (np.minimum(positives, negatives) <= _FEW) & (count <= _MANY) & np.isfinite(auc)
    for at in np.flatnonzero(is_small & columns.ends_tie.all(axis=1)):
        if (key := (positives[at], negatives[at], wins[at])) not in exact:
            sides = (columns.values[at, side[at] > 0] for side in (positive, negative))
            exact[key] = scipy.stats.mannwhitneyu(*sides, method="exact").pvalue
        p[at] = exact[key]

    sign, through = np.where(auc < 0.5, -1.0, 1.0), (np.cumsum(positive, axis=1), np.cumsum(negative, axis=1))
    medians = (_medians(columns.values, each) for each in through)
    best = _youden(columns, sign, *(each / each[:, -1:] for each in through))
    return MarkerStatistics(positives, negatives, sign, np.maximum(auc, 1 - auc), variance, p, *medians, *best)


def _variance_of_mean(values: Matrix, members: np.ndarray) -> Vector:
    count = members.sum(axis=1)
    centred = members * (values - (np.einsum("ij,ij->i", members, values) / count)[:, None])
    return np.einsum("ij,ij->i", centred, centred) / (count * (count - 1))


def _medians(values: Matrix, through: Matrix) -> Vector:
    """`through` counts the members up to each value."""
    count, rows = through[:, -1:], np.arange(len(values))
    low, high = (values[rows, (through >= rank).argmax(axis=1)] for rank in ((count + 1) // 2, count // 2 + 1))
    return np.where(count[:, 0] > 0, low / 2 + high / 2, np.nan)


def _youden(columns: SortedColumns, sign: Vector, positives: Matrix, negatives: Matrix) -> Matrix:
    """The cut-off, sensitivity and specificity, from each side's share up to each value."""
    rises, rows, last = sign[:, None] > 0, np.arange(len(sign)), positives.shape[1] - 1
    found, cleared = np.where(rises, 1 - positives, positives), np.where(rises, negatives, 1 - negatives)
    merits = np.where(columns.ends_tie & (positives + negatives < 2), weighing(0.5)(found, cleared), -np.inf)
    best = np.where(sign > 0, merits.argmax(axis=1), last - merits[:, ::-1].argmax(axis=1))
    cut_off = columns.values[rows, best] / 2 + columns.values[rows, np.minimum(best + 1, last)] / 2
    return np.where(np.isfinite(merits[rows, best]), [cut_off, found[rows, best], cleared[rows, best]], np.nan)
