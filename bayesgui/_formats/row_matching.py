"""Which rows of a later table the study already has, whatever has happened to their ids, order or digits."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._core.coincidence import MOST_COMPARED, are_too_many_for_chance, kinds_of_rows, tie_rates
from bayesgui._limits import LIMITS
from bayesgui._study.specimens import Specimens

_NEARLY_ALL = 0.8
_FEWEST_IN_DOUBT = 6  # rows
_LEVEL = 0.01  # of any pair agreeing by chance
_MOST_DECIMALS = 9
_MOST_CORRECTED = 500  # rows that are looked for, once most others have been found


class Matches(NamedTuple):
    known: Indices  # rows of the study
    repeats: Indices  # the later rows that repeat them
    is_sure: bool = True  # or else the values are so coarse that they may agree by chance


def matched_rows(specimens: Specimens, ours: Indices, theirs: Indices, is_same_file: bool, by_values: bool) -> Matches:
    """Pair off the rows by their ids, and also `by_values` where that finds more than chance would."""
    ids = [_id_key(name) for name in specimens.names.tolist()]
    if is_same_file:
        ids = [name or str(row) for name, row in zip(ids, specimens.rows.tolist(), strict=True)]
    by_id = _paired({}, ids, ours, theirs)
    values = _comparable(specimens.values, ours, theirs)
    if is_same_file or not by_values or not values.size:
        return _matches(by_id)
    numbers, is_telling = kinds_of_rows(values).tolist(), _telling(values, ours, theirs)
    kinds = [kind if cells.any() else None for kind, cells in zip(numbers, is_telling, strict=True)]
    agreeing = {new: old for new, old in by_id.items() if numbers[new] == numbers[old]}
    of_one_class = [
        None if kind is None else (kind, label) for kind, label in zip(kinds, specimens.labels.tolist(), strict=True)
    ]
    by_value = _paired(_paired(agreeing, of_one_class, ours, theirs), kinds, ours, theirs)
    is_sure = are_too_many_for_chance(len(by_value) - len(agreeing), values[ours], values[theirs])
    if filled := _with_gaps_filled(by_value, values, is_telling, ours, theirs):
        by_value, is_sure = by_value | filled, True
    holds_the_study = len(_paired({}, of_one_class, ours, theirs)) >= max(_NEARLY_ALL * len(ours), _FEWEST_IN_DOUBT)
    if not is_sure and (2 * len(agreeing) >= len(ours) or not holds_the_study):
        return _matches(by_id)
    if 2 * len(agreeing) >= len(by_id):  # the ids were not dealt afresh
        by_value = _paired(by_value, ids, ours, theirs)
    if 2 * len(by_value) >= len(ours):  # the sheet holds the study, and so its rows at the assay's floor too
        by_value = _paired(
            by_value,
            [None if np.isnan(row).all() else kind for kind, row in zip(numbers, values, strict=True)],
            ours,
            theirs,
        )
        by_value |= _corrected(by_value, specimens, values, ours, theirs)
    return _matches(by_value)._replace(is_sure=is_sure)


def _id_key(name: str) -> str:
    """Equal for "S-007", "s7" and "S 7", and for "007" and "7.0"."""
    return " ".join(
        part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+|[+]|-$", name.casefold().removesuffix(".0"))
    )


def _comparable(values: Matrix, ours: Indices, theirs: Indices) -> Matrix:
    """The columns that both have, with only as many decimals as both have."""
    is_shared = ~np.isnan(values[ours]).all(axis=0) & ~np.isnan(values[theirs]).all(axis=0)
    values = values[:, np.flatnonzero(is_shared)[:MOST_COMPARED]]
    for column in values.T:
        decimals = min(_decimals(column[rows]) for rows in (ours, theirs))
        column[:] = (
            np.floor(column * 10.0**decimals + 0.5 + 1e-6) / 10.0**decimals
            if decimals < _MOST_DECIMALS
            else column.astype(np.float32)
        )
    return values


def _telling(values: Matrix, ours: Indices, theirs: Indices) -> Mask:
    """The cells that say which specimen it is: not gaps, nor a measurement's floor or ceiling, which many share."""
    is_telling = ~np.isnan(values)
    for column, cells in enumerate(values.T):
        own, later = (cells[rows][~np.isnan(cells[rows])] for rows in (ours, theirs))
        if len(np.unique(own)) > max(len(own) / 3, LIMITS["classes"]):  # in a coarse column, every value is shared
            for end in (own.min(), own.max()):
                is_telling[:, column] &= (cells != end) | (max(np.sum(own == end), np.sum(later == end)) < 2)
    return is_telling


def _decimals(column: Matrix) -> int:
    enough = (count for count in range(_MOST_DECIMALS) if np.allclose(column.round(count), column, 1e-12, 0, True))
    return next(enough, _MOST_DECIMALS)


def _paired(pairs: dict[int, int], marks: Sequence[Hashable], ours: Indices, theirs: Indices) -> dict[int, int]:
    """`pairs`, from later rows to ours, with more that have the same mark. One that recurs is paired in turn."""

    def numbered(rows: Indices, taken: set[int]) -> Iterable[tuple[tuple[Hashable, int], int]]:
        seen = Counter[Hashable]()
        for row in rows.tolist():
            if row not in taken and marks[row] not in (None, ""):
                seen[marks[row]] += 1
                yield (marks[row], seen[marks[row]]), row

    known = dict(numbered(ours, set(pairs.values())))
    return pairs | {row: known[mark] for mark, row in numbered(theirs, set(pairs)) if mark in known}


def _with_gaps_filled(
    pairs: dict[int, int], values: Matrix, is_telling: Mask, ours: Indices, theirs: Indices
) -> dict[int, int]:
    """Pair rows that differ only in their gaps, where the values that both have could hardly agree by chance."""
    spare, found = np.setdiff1d(theirs, list(pairs)), dict[int, int]()
    if not np.isnan(values).any():
        return found
    rates = tie_rates(values[ours], values[theirs])
    for old in np.setdiff1d(ours, list(pairs.values()))[:_MOST_CORRECTED].tolist():
        agrees = values[spare] == values[old]
        fits = np.flatnonzero((agrees | np.isnan(values[spare] + values[old])).all(axis=1))
        # Columns go together, so only the three most telling count.
        chances = np.sort(np.where(agrees[fits] & is_telling[old], rates, 1), axis=1)[:, :3].prod(axis=1)
        if len(fits) and chances.min() * len(ours) * len(theirs) < _LEVEL:
            found[int(spare[place := fits[chances.argmin()]])] = old
            spare = np.delete(spare, place)
    return found


def _corrected(
    pairs: dict[int, int], specimens: Specimens, values: Matrix, ours: Indices, theirs: Indices
) -> dict[int, int]:
    """In a sheet that holds the study, pair each row that it seems to lack with one that is nearly the same."""
    is_in_place = np.mean([specimens.rows[new] == specimens.rows[old] for new, old in pairs.items()]) >= _NEARLY_ALL
    spare, found = np.setdiff1d(theirs, list(pairs)), {}
    varied = values[:, [len(np.unique(column)) > len(ours) / 3 for column in values[ours].T]]
    last_digits = np.array([1.5 * 10.0 ** -_decimals(column) for column in varied.T])
    for old in np.setdiff1d(ours, list(pairs.values()))[:_MOST_CORRECTED].tolist():
        likeness = (varied[spare] == varied[old]).sum(axis=1) / max(varied.shape[1], 1)
        if varied.shape[1] > 1:  # programs round a half either way
            likeness += 0.5 * (np.abs(varied[spare] - varied[old]) < last_digits).all(axis=1)
        likeness += 0.5 * (is_in_place & (specimens.rows[spare] == specimens.rows[old]))
        if likeness.max(initial=0) >= 0.5:
            found[int(spare[likeness.argmax()])] = old
            spare = np.delete(spare, likeness.argmax())
    return found


def _matches(pairs: dict[int, int]) -> Matches:
    repeats = np.array(sorted(pairs), int)
    return Matches(np.array([pairs[row] for row in repeats.tolist()], int), repeats)
