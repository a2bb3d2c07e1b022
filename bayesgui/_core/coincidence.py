"""Tells duplicated specimens from different specimens whose values agree by chance."""

import math

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector

MOST_COMPARED = 50  # the most columns that are worth comparing
_FEWEST_DISTINCT = 6
# Features go together, which makes coincidences commoner than independence would.
_MARGIN = 4
_LEVEL = 0.001
_MISSING = -1e300  # unlike NaN, it equals itself


def copies_beyond_chance(values: Matrix) -> Indices:
    """The rows that repeat an earlier one, if coarse values and detection limits cannot explain them; or else none."""
    values = np.nan_to_num(values, nan=_MISSING)
    distinct, firsts, kinds, counts = np.unique(
        values, return_index=True, return_inverse=True, return_counts=True, axis=0
    )
    repeats = np.setdiff1d(np.arange(len(values)), firsts)
    if len(distinct) < _FEWEST_DISTINCT or not len(repeats):
        return repeats[:0]
    if len(distinct) >= 2 * _FEWEST_DISTINCT and np.gcd.reduce(counts) > 1:  # the whole table, several times over
        return repeats
    at_limits = ((distinct == distinct.min(axis=0)) | (distinct == distinct.max(axis=0))).all(axis=1)
    repeats = repeats[~at_limits[kinds[repeats]]]
    # Were whole rows to agree by chance, then single features of different rows would agree far more often.
    rates = sorted((_tied_pairs(column) + 1) / _pairs(len(distinct)) for column in distinct.T if np.ptp(column))
    by_chance = _pairs(len(values)) * math.prod(rates[:2]) if len(rates) > 1 else math.inf
    return repeats if len(repeats) > _MARGIN * by_chance else repeats[:0]


def are_too_many_for_chance(count: int, one: Matrix, other: Matrix) -> bool:
    """Whether so many rows of one table would hardly be found in the other, were they of different specimens."""
    pairs = max(_pairs(len(one)) + _pairs(len(other)), 1)
    columns = zip(*(np.nan_to_num(table, nan=_MISSING).T[:MOST_COMPARED] for table in (one, other)), strict=True)
    rates = sorted(min((_tied_pairs(left) + _tied_pairs(right) + 1) / pairs, 1) for left, right in columns)
    by_chance = _MARGIN * len(one) * len(other) * math.prod(rates[:3])
    return count > 0 and bool(scipy.special.pdtrc(count - 1, by_chance) < _LEVEL)


def tie_rates(one: Matrix, other: Matrix) -> Vector:
    """By column, how often two different specimens agree in it, going by the ties within each table."""

    def rate(columns: tuple[Vector, Vector]) -> float:
        known = [column[~np.isnan(column)] for column in columns]
        return min((sum(map(_tied_pairs, known)) + 1) / max(sum(_pairs(len(column)) for column in known), 1), 1)

    return np.array([rate(columns) for columns in zip(one.T, other.T, strict=True)])


def kinds_of_rows(values: Matrix) -> Indices:
    """A number for each row, which equal rows share."""
    return np.unique(np.nan_to_num(values, nan=_MISSING), return_inverse=True, axis=0)[1]


def shared_rows(one: Matrix, other: Matrix) -> int:
    """How many rows of `one` are also in `other`, if that is more than ties within each would lead one to expect."""
    kinds = kinds_of_rows(np.vstack([one, other]))
    left, right = kinds[: len(one)], kinds[len(one) :]
    shared = int(np.isin(left, right).sum())
    rate = (_tied_pairs(left) + _tied_pairs(right) + 0.5) / max(_pairs(len(left)) + _pairs(len(right)), 1)
    same = np.array_equal(np.sort(left), np.sort(right))
    return shared if same or shared > _MARGIN * rate * len(left) * len(right) else 0


def _pairs(count: int) -> float:
    return count * (count - 1) / 2


def _tied_pairs(values: Vector | Indices) -> float:
    return sum(map(_pairs, np.unique_counts(values).counts.tolist()))
