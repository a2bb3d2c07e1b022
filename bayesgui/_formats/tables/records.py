"""Rows that belong together: a specimen's measurements in a long table, or an id that a sample sheet repeats."""

from collections.abc import Sequence

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._errors import InputError
from bayesgui._formats.tables.grid import Grid
from bayesgui._formats.tables.layout import Layout
from bayesgui._formats.tables.levels import clean_levels
from bayesgui._formats.tables.vocabulary import folded

BLANK = -1


def codes_of(layout: Layout, column: int) -> Indices:
    """For each row, the first row with the same text, however it is spelt; or `BLANK`."""
    cells = layout.body.cells[:, column].tolist()
    distinct = list(dict.fromkeys(cells))
    return _first_rows(cells, dict(zip(distinct, clean_levels(distinct, "", []), strict=True)))


def name_codes_of(layout: Layout, column: int) -> Indices:
    """As `codes_of`, for the names of measurements: Na is sodium."""
    cells = layout.body.cells[:, column].tolist()
    return _first_rows(cells, {text: None if text in ("", "NA") else folded(text) for text in set(cells)})


def _first_rows(cells: list[str], levels: dict[str, str | None]) -> Indices:
    # Backwards, so that the first row is the last to be written.
    by_text = dict(zip(reversed(cells), range(len(cells) - 1, -1, -1), strict=True))
    by_level = {levels[text]: row for text, row in sorted(by_text.items(), key=lambda each: -each[1])} | {None: BLANK}
    rows = {text: by_level[level] for text, level in levels.items()}
    return np.fromiter(map(rows.__getitem__, cells), int, len(cells))


def groups_of(codes: Sequence[Indices]) -> Indices:
    """For each row, a number from 0 that it shares with those that agree in every one of `codes`. They rise as met."""
    groups = np.zeros(len(codes[0]), int)
    for each in codes:
        _, firsts, places = np.unique(groups * (each.max() + 2) + each + 1, return_index=True, return_inverse=True)
        groups = firsts.argsort().argsort()[places]
    return groups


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
