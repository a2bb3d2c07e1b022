"""Tests of a reading against the table's own shape. They hold whatever the columns are called."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import EMPTY, MISSING, NUMBER, Grid, grid_of
from bayesgui._formats.tables.layouts.id_matching import disagreement, groups_of
from bayesgui._formats.tables.layouts.layout import BLANK, Layout, unique_names
from bayesgui._limits import LIMITS

SAMPLE = "Sample"
_MOST_CROSSED = 12  # columns that are tried against each other
_FEWEST_SPECIMENS, _MOST_REPEATS, _LEAST_CROSSED = 4, 8, 0.75
_TELLING_SHARE, _NO_SHARE = 0.5, 0.1  # of a column's variance in ranks
_FEWEST_FEATURES, _FEWEST_ALIKE, _MOST_JUDGED = 50, 6, 2000
_FEWEST_NUMBERED = 20


class Crossing(NamedTuple):
    """Two columns whose values recur crosswise: each of one with each of the other, about once."""

    first: int
    second: int


def crossings(layout: Layout, columns: list[int]) -> list[Crossing]:
    """The crossings among `columns`, the finest first."""
    height, sizes = len(layout.body.cells), {column: distinct(layout.codes[column]) for column in columns}
    recurring = [column for column in columns if 2 <= sizes[column] <= height / 2][:_MOST_CROSSED]
    pairs = {}
    for one, other in combinations(recurring, 2):
        count = int(groups_of([layout.codes[one], layout.codes[other]]).max()) + 1
        is_crossed = count >= max(_LEAST_CROSSED * sizes[one] * sizes[other], 1.5 * max(sizes[one], sizes[other]))
        if is_crossed and height <= _MOST_REPEATS * count and max(sizes[one], sizes[other]) >= _FEWEST_SPECIMENS:
            pairs[Crossing(one, other)] = count
    return sorted(pairs, key=lambda pair: -pairs[pair])


def is_complete_crossing(one: Indices, other: Indices) -> bool:
    """Whether each value of one has just one row for nearly each of the other."""
    is_once = groups_of([one, other]).max() + 1 == len(one)
    return bool(is_once and distinct(other) > 1 and len(one) >= 0.9 * distinct(one) * distinct(other))


def distinct(codes: Indices) -> int:
    return int(np.count_nonzero(np.bincount(codes[codes != BLANK])))


def recurs_evenly(layout: Layout, column: int) -> bool:
    """Whether a column of numbers could hold the ids of a long table: whole, and most of them equally often."""
    values = np.fmin(layout.body.by_point[:, column], layout.body.by_comma[:, column])
    if (values > np.floor(values)).any():
        return False
    times = np.unique_counts(values[~np.isnan(values)]).counts
    usual = np.median(times) if len(times) >= _FEWEST_SPECIMENS else 0
    return bool(usual > 1 and np.mean(times == usual) >= _LEAST_CROSSED)


def measured_in_each_row(layout: Layout, ids: Indices, names: Indices) -> list[int]:
    """The columns of numbers that describe neither a specimen nor an assay, and so are measurements."""
    return [
        column
        for column in np.flatnonzero(layout.is_numeric).tolist()
        if not vocabulary.is_bookkeeping(layout.words[column])
        and all(disagreement(layout.codes[column], groups_of([codes])) for codes in (ids, names))
    ]


def names_assays(layout: Layout, ids: Indices, names: Indices) -> bool | None:
    """Whether the `names` that each specimen has are assays, and not visits or replicates; None if it cannot be told.

    Assays are many, or each has a scale of its own. Replicates resemble each other, and visits have several markers.
    """
    columns = [numbers_of(layout.body)[:, column] for column in measured_in_each_row(layout, ids, names)]
    by_name = [_share_explained(column, names) for column in columns]
    if not columns or distinct(names) > LIMITS["classes"] or max(by_name) >= _TELLING_SHARE:
        return bool(columns)
    are_alike = max(_share_explained(column, ids) for column in columns) >= _TELLING_SHARE
    if len(columns) == 1:
        return False if are_alike and by_name[0] < _NO_SHARE else None
    # Two columns may also be two measures of one assay, as a count and its percentage are.
    return None if len(columns) == 2 and distinct(names) > 2 and not are_alike else False


def numbers_of(grid: Grid) -> Matrix:
    return np.fmin(grid.by_point, grid.by_comma)


def _share_explained(values: Vector, codes: Indices) -> float:
    """The share of the variance of the values' ranks that lies between the groups, less what chance would put there."""
    is_known = ~np.isnan(values)
    ranks, groups = scipy.stats.rankdata(values[is_known]), np.unique(codes[is_known], return_inverse=True)[1]
    means = np.bincount(groups, ranks) / np.bincount(groups)
    within = ((ranks - means[groups]) ** 2).sum() / max(len(ranks) - len(means), 1)
    return float(1 - within / ranks.var(ddof=1)) if np.ptp(ranks) else 0


def rows_are_features(layout: Layout) -> bool:
    """Whether many columns are alike while the rows lie orders of magnitude apart, as specimens and features do."""
    values = numbers_of(layout.body.rows(slice(_MOST_JUDGED)))[:, layout.is_numeric]
    if len(values) < _FEWEST_FEATURES or not _FEWEST_ALIKE <= values.shape[1] <= len(values) or (values < 0).any():
        return False
    logs = np.ma.masked_invalid(np.log(np.where(values > 0, values, np.nan)))
    rows = np.ma.median(logs, axis=1)
    offsets = logs - rows[:, None]
    # A column of a specimen follows the rows' level closely, and a mass or a retention time does not.
    is_alike = (offsets.std(axis=0) < 0.6 * rows.std()) & (abs(offsets.mean(axis=0)) < rows.std())
    return bool(rows.std() > 1 and is_alike.filled(False).sum() >= _FEWEST_ALIKE)


def sheet_above(grid: Grid, header: int) -> Layout | None:
    """The rows above the header as a sample sheet, if each has a title just left of the specimens' columns."""
    above = grid.rows(slice(max(header - LIMITS["classes"], 0), header))
    is_filled = above.kinds != EMPTY
    corners = is_filled.argmax(axis=1)
    if not len(corners) or not 0 < (corner := corners[-1]) < is_filled.shape[1] - _FEWEST_SPECIMENS:
        return None
    is_right = np.arange(is_filled.shape[1]) > corner
    above = above.rows((corners == corner) & (above.kinds[:, corner] != NUMBER))
    # After the specimens may come summaries of them, of which those rows say nothing or "Average".
    is_described = (~np.isin(above.kinds, (EMPTY, MISSING))).all(axis=0) & is_right
    is_described &= [not any(map(vocabulary.SUMMARY.fullmatch, cells)) for cells in above.cells.T.tolist()]
    is_described &= grid.rows(slice(header + 1, header + _MOST_JUDGED)).numeric_columns()
    if not len(above.cells) or is_described.sum() < max(_FEWEST_SPECIMENS, is_right.sum() / 3):
        return None
    headings = np.array(unique_names(list(map(vocabulary.tidy, grid.cells[header].tolist())), []))
    rows = (
        [name, *cells]
        for name, cells in zip(headings[is_described].tolist(), above.cells.T[is_described].tolist(), strict=True)
    )
    return Layout(
        unique_names([SAMPLE, *above.cells[:, corner].tolist()], []), grid_of(rows), "column", has_header=True
    )


def with_numbered_counts(layout: Layout) -> Layout:
    """Take many columns of counts that are numbered alike, as OTUs are, for the markers, however rare some are."""
    if layout.markers or len(layout.names) < _FEWEST_NUMBERED or not layout.has_header:
        return layout
    stems = np.array([re.sub(r"\d+$", "#", name) for name in layout.names])
    stem, count = Counter(stems.tolist()).most_common(1)[0]
    values = numbers_of(layout.body.columns(stems == stem))
    is_counted = not ((values < 0) | (values > np.floor(values))).any() and np.nanmax(values, initial=0) > 100
    if stem == "#" or count < max(_FEWEST_NUMBERED, 0.8 * layout.is_numeric.sum()) or not is_counted:
        return layout
    return replace(layout, markers=frozenset(np.array(layout.names)[stems == stem].tolist()))
