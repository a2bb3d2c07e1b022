"""Rows that belong together: a specimen's measurements in a long table, or an id that a sample sheet repeats."""

from collections.abc import Sequence

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._errors import InputError
from bayesgui._formats.tables.grid import Grid
from bayesgui._formats.tables.layout import Layout
from bayesgui._formats.tables.levels import clean_levels
from bayesgui._formats.tables.vocabulary import folded
from bayesgui._study.subjects import first_alike

BLANK = -1


def codes_of(layout: Layout, column: int) -> Indices:
    """For each row, the first row with the same text, however it is spelt; or `BLANK`."""
    levels = clean_levels(layout.body.cells[:, column].tolist(), "", [])
    return np.where([level is None for level in levels], BLANK, first_alike(levels))


def name_codes_of(layout: Layout, column: int) -> Indices:
    """As `codes_of`, for the names of measurements: Na is sodium."""
    cells = layout.body.cells[:, column].tolist()
    keys = {text: folded(text) for text in set(cells)}
    return np.where([text in ("", "NA") for text in cells], BLANK, first_alike(map(keys.__getitem__, cells)))


def groups_of(codes: Sequence[Indices]) -> Indices:
    """For each row, a number from 0 that it shares with those that agree in every one of `codes`."""
    firsts = first_alike(zip(*(each.tolist() for each in codes), strict=True))
    return np.unique(firsts, return_inverse=True)[1]


def first_filled(codes: Indices, groups: Indices) -> Indices:
    """For each group, its first row that is not blank; or `BLANK`."""
    rows, firsts = np.flatnonzero(codes != BLANK), np.full(groups.max() + 1, BLANK)
    found, places = np.unique(groups[rows], return_index=True)
    firsts[found] = rows[places]
    return firsts


def disagreement(codes: Indices, groups: Indices) -> tuple[int, int] | None:
    """Two rows of one group that say different things. A blank agrees with anything."""
    firsts = first_filled(codes, groups)[groups]
    differing = np.flatnonzero((codes != BLANK) & (codes != codes[firsts]))
    return (int(firsts[differing[0]]), int(differing[0])) if len(differing) else None


def contradiction(layout: Layout, id_column: int, column: int, rows: tuple[int, int]) -> InputError:
    cells, numbers = layout.body.cells, layout.body.row_numbers
    one, other = (f"{cells[row, column]!r} in {layout.row_word} {numbers[row]}" for row in rows)
    return InputError(f"{layout.names[column]!r} of {cells[rows[0], id_column]!r} is {one}, but {other}. Correct one.")


def shared_cells(layout: Layout, codes: dict[int, Indices], groups: Indices) -> Grid:
    """One row for each group, with what it says in each column of `codes`."""
    rows = np.column_stack([first_filled(each, groups) for each in codes.values()])
    numbers = layout.body.row_numbers[np.unique(groups, return_index=True)[1]]
    return layout.body.gathered(rows, np.array(list(codes)), numbers)
