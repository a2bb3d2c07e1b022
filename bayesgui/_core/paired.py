"""Subjects with specimens on both sides, such as a tumour and its healthy tissue: AUCs and tests that allow for it.

Functions take `values` with a column for each marker and NaN where one is missing, and each row's subject number.
"""

from functools import lru_cache, reduce

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector

_MOST_EXACT_PAIRS = 50
# Few pairs tell their correlation poorly. With this many, pairing is credited with at most halving a variance.
_PAIRS_TO_HALVE = 12


def has_pairs(is_positive: Mask, subjects: Indices) -> bool:
    return len(np.intersect1d(subjects[is_positive], subjects[~is_positive])) > 1


def design_effects(placed: Matrix, is_positive: Mask, subjects: Indices) -> Vector:
    """The variance of each column's AUC with its pairs, over that without (Obuchowski, 1997), from placement values."""
    if not has_pairs(is_positive, subjects):
        return np.ones(placed.shape[1])
    influences = np.zeros(placed.shape)
    for side in (is_positive, ~is_positive):
        counts = np.maximum(np.isfinite(placed[side]).sum(axis=0), 1)
        influences[side] = np.nan_to_num(placed[side] - np.nansum(placed[side], axis=0) / counts) / counts
    apart, together = (influences**2).sum(axis=0), (_by_subject(influences, subjects) ** 2).sum(axis=0)
    least = _PAIRS_TO_HALVE / (_PAIRS_TO_HALVE + len(np.intersect1d(subjects[is_positive], subjects[~is_positive])))
    return np.where(apart > 0, together / np.maximum(apart, 1e-300), 1).clip(min=least)


def placement_values(values: Matrix, is_positive: Mask) -> Matrix:
    """For each value, the share of the other side's that it is ranked rightly against."""
    overall, placed = mid_ranks(values), np.empty(values.shape)
    for side in (is_positive, ~is_positive):
        placed[side] = (overall[side] - mid_ranks(values[side])) / np.maximum(np.isfinite(values[~side]).sum(axis=0), 1)
    return np.where(is_positive[:, None], placed, 1 - placed)


def paired_p_values(values: Matrix, is_positive: Mask, subjects: Indices) -> Vector:
    """Wilcoxon's signed-rank test of the pairs, joined by Stouffer's method to the Mann-Whitney test of the rest."""
    with np.errstate(invalid="ignore", divide="ignore"):
        positive, negative = (
            _by_subject(np.nan_to_num(own), subjects) / _by_subject(np.isfinite(own) * 1.0, subjects)
            for own in (np.where(side[:, None], values, np.nan) for side in (is_positive, ~is_positive))
        )
        differences = positive - negative
        sizes = np.fmax.reduce(np.abs(differences), initial=1e-300)
        differences = (differences / sizes).round(10)  # or 0.3 − 0.1 would not tie with 0.5 − 0.3
        is_pair = np.isfinite(differences)
        ranks = mid_ranks(np.where(differences == 0, np.nan, np.abs(differences)))
        squares, total = np.nansum(ranks**2, axis=0), np.nansum(np.sign(differences) * ranks, axis=0)
        single_z, single_weight = _rank_sum_z(np.where(is_pair, np.nan, positive), np.where(is_pair, np.nan, negative))
        pairs = is_pair.sum(axis=0)
        z = np.sqrt(pairs) * np.nan_to_num(total / np.sqrt(squares)) + np.sqrt(single_weight) * single_z
        p = 2 * scipy.special.ndtr(-np.abs(z) / np.sqrt(pairs + single_weight))
    for at in np.flatnonzero(
        (single_weight == 0) & (squares > 0) & (np.isfinite(ranks).sum(axis=0) <= _MOST_EXACT_PAIRS)
    ):
        doubled = np.sort(2 * ranks[np.isfinite(ranks[:, at]), at]).astype(int)  # so that tied ranks are whole
        smaller_sum = round(doubled.sum() / 2 - abs(total[at]))
        p[at] = min(2 * _signed_rank_distribution(tuple(doubled.tolist()))[smaller_sum], 1)
    return p


def _rank_sum_z(first: Matrix, second: Matrix) -> tuple[Vector, Vector]:
    """The Mann-Whitney z of each column, and how many pairs would tell as much as its specimens."""
    ranks, sizes = mid_ranks(np.vstack([first, second])), [np.isfinite(each).sum(axis=0) for each in (first, second)]
    count = sizes[0] + sizes[1]
    centred = np.nan_to_num(ranks - (count + 1) / 2)
    variance = sizes[0] * sizes[1] / (count * (count - 1)) * (centred**2).sum(axis=0)
    z = centred[: len(first)].sum(axis=0) / np.sqrt(variance)
    return np.nan_to_num(z, posinf=0, neginf=0), np.nan_to_num(2 * sizes[0] * sizes[1] / count)


@lru_cache(1024)
def _signed_rank_distribution(ranks: tuple[int, ...]) -> Vector:
    """The chance that the positive ranks add up to at most 0, 1, 2 and so on."""
    coins = (np.bincount([0, rank]) / 2 for rank in ranks)
    return np.cumsum(reduce(np.convolve, coins))


def mid_ranks(values: Matrix) -> Matrix:
    """Mid-ranks down each column, passing over NaN. scipy's own way to do that loops over the columns."""
    return np.where(np.isnan(values), np.nan, scipy.stats.rankdata(np.where(np.isnan(values), np.inf, values), axis=0))


def _by_subject(values: Matrix, subjects: Indices) -> Matrix:
    totals = np.zeros((subjects.max() + 1, values.shape[1]))
    np.add.at(totals, subjects, values)
    return totals
