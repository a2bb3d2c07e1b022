"""Rows that only sum up the ones above them, known by their values, whatever they are called."""

import re
import warnings
from collections import Counter

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._formats.tables.grid import Grid
from bayesgui._limits import LIMITS

_MOST_ROWS, _MOST_COLUMNS, _MOST_GROUPINGS = 2000, 20, 5  # nobody types means under a longer table
_FEWEST_SUMMED = 3
_MOST_DECIMALS, _ROUNDING_OF_THE_REST = 8, 1e-5
_MOST = 2 / 3  # of the columns, as a cell may have been corrected since
_BY_CHANCE = 1e-5  # that any of the specimens would agree so closely with a statistic


def summary_rows(body: Grid, numeric: Mask) -> Mask:
    """Mark the means, sums and spreads of the rows above: of one class, or of all."""
    found = np.zeros(len(body.cells), bool)
    if len(found) > _MOST_ROWS or not numeric.any():
        return found
    columns = np.flatnonzero(numeric)[:_MOST_COLUMNS]
    values = np.fmin(body.by_point[:, columns], body.by_comma[:, columns])
    groupings = [body.distinct(column)[1] for column in np.flatnonzero(~numeric)[:_MOST_GROUPINGS]]
    for groups in (*groupings, np.zeros(len(found), int)):
        for group in range(count if (count := groups.max() + 1) <= LIMITS["classes"] else 0):
            rows = np.flatnonzero((groups == group) & ~found)
            if len(rows) > _FEWEST_SUMMED:
                found[rows[_summaries_among(values[rows])]] = True
    return found & ~_have_ids(body, ~numeric) if found.any() else found


def _have_ids(body: Grid, worded: Mask) -> Mask:
    """Rows with a numbered id like the others' are specimens, even if their gaps were filled with means."""
    have_ids = np.zeros(len(body.cells), bool)
    for cells in body.cells[:, worded].T[:_MOST_GROUPINGS].tolist():
        patterns = np.array([re.sub(r"\d+", "#", cell) for cell in cells])
        usual, count = Counter(patterns.tolist()).most_common(1)[0]
        if "#" in usual and min(count, len(set(cells))) > len(cells) / 2:
            have_ids |= patterns == usual
    return have_ids


def _summaries_among(values: Matrix) -> Indices:
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        tolerances = _last_digits(values) / 2 + _ROUNDING_OF_THE_REST * np.abs(values)
        # Of the rows above each row.
        counts, sums, squares = (np.nancumsum(each, axis=0)[:-1] for each in (~np.isnan(values), values, values**2))
        means, spreads = sums / counts, np.sqrt((squares - sums**2 / counts) / (counts - 1))
        deviations = np.array([spreads, spreads * np.sqrt(1 - 1 / counts)])  # as STDEV.S and STDEV.P
        statistics = np.array([sums, means, *deviations, *deviations / np.sqrt(counts)])
        is_summary = _agrees(values[1:], tolerances[1:], statistics, spreads)
        # A sum that one row dominates is much the same as a replicate of that row.
        is_summary &= (np.abs(values[1:] - np.fmax.accumulate(values)[:-1]) > tolerances[1:]).any(axis=1)
        is_summary[: _FEWEST_SUMMED - 1] = False
        if not is_summary.any():
            return np.empty(0, int)
        last = int(is_summary.argmax())  # of the rows that are summed up
        others = [np.nanmedian(values[: last + 1], axis=0), 100 * spreads[last] / means[last]]
        of_those = np.array([*statistics[:, last], *others])[:, None]
        return last + 1 + np.flatnonzero(_agrees(values[last + 1 :], tolerances[last + 1 :], of_those, spreads[last]))


def _agrees(values: Matrix, tolerances: Matrix, statistics: Matrix, spreads: Matrix) -> Mask:
    """Which rows equal one of the `statistics` in most columns that vary, and in enough digits to be no chance."""
    is_telling = ~np.isnan(values) & (spreads > 0)
    is_equal = (np.abs(values - statistics) <= tolerances) & is_telling
    # In a skewed column, many values lie within a small part of the spread of each other.
    chances = np.where(is_equal, np.minimum(2 * tolerances / np.fmin(spreads, np.abs(values)), 1), 1)
    is_most = is_equal.sum(axis=-1) >= _MOST * is_telling.sum(axis=-1)
    return np.asarray((is_most & (len(values) * chances.prod(axis=-1) < _BY_CHANCE)).any(axis=0))


def _last_digits(values: Matrix) -> Matrix:
    """The place of each value's last digit, such as 0.01 for 3.25."""
    places = np.full(values.shape, 10.0**-_MOST_DECIMALS)
    for decimals in reversed(range(_MOST_DECIMALS)):
        places[values.round(decimals) == values] = 10.0**-decimals
    return places
