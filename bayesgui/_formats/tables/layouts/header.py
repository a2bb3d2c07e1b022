"""Guesses from the top of a grid: which way the specimens lie, and which row names the columns."""

from collections import Counter

import numpy as np

from bayesgui._core.arrays import Mask
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import EMPTY, NUMBER, TEXT, Grid
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.vocabulary import folded, words
from bayesgui._limits import LIMITS

_SEARCHED_ROWS = 300


def full_rows(grid: Grid) -> Mask:
    """Mark the rows that span most of the table, as titles and remarks do not."""
    filled = (grid.kinds != EMPTY).sum(axis=1)
    with_numbers = filled[(grid.kinds == NUMBER).any(axis=1)]
    return filled > np.percentile(with_numbers if with_numbers.size else filled, 80, method="higher") / 2


def data_rows(grid: Grid) -> Mask:
    """Mark the rows that look like specimens."""
    return full_rows(grid) & (grid.kinds == NUMBER).any(axis=1)


def guess_orientation(grid: Grid, options: ReadOptions) -> str:
    """Return "columns" if the first column names the variables and the classes run along a row, or else "rows"."""
    top = grid.rows(slice(_SEARCHED_ROWS))
    first = int(grid.kinds.any(axis=0).argmax())
    table = np.flatnonzero(full_rows(grid))
    names = grid.cells[table, first].tolist()
    if (grid.kinds[table, first] == TEXT).mean() <= 0.5 or len(set(names)) < 0.9 * len(names):
        return "rows"

    if wanted := {folded(name) for name in (options.label, *(options.features or ())) if name}:
        header = guess_header(grid)
        across = set() if header is None else set(map(folded, grid.cells[header]))
        down = set(map(folded, names))
        if len(wanted & across) != len(wanted & down):
            return "rows" if len(wanted & across) > len(wanted & down) else "columns"
        if options.features and not wanted & down:
            return "rows"

    data = data_rows(top)
    numeric = top.numeric_columns(data)
    has_class_column = any(_is_grouping(top.cells[data, column].tolist()) for column in np.flatnonzero(~numeric))
    worded = (grid.kinds[:, numeric] == TEXT).sum(axis=1) > numeric.sum() / 2
    for row, name in zip(table, map(words, names), strict=True):
        named = vocabulary.CLASS_NAME.fullmatch(name) or vocabulary.CLASS_HINT.fullmatch(name)
        if named or (worded[row] and name and not has_class_column and not vocabulary.REMARK_NAME.search(name)):
            cells = grid.cells[row, numeric].tolist()
            if _is_grouping(cells) and not any(map(vocabulary.UNIT.fullmatch, cells)):
                return "columns"
    return "rows"


def _is_grouping(cells: list[str]) -> bool:
    sizes = Counter(cell.lower() for cell in cells if cell)
    return 2 <= len(sizes) <= min(LIMITS["classes"], 0.7 * sizes.total())


def guess_header(grid: Grid) -> int | None:
    """Return the index of the row that names the columns, or None if there is no such row."""
    top = grid.rows(slice(_SEARCHED_ROWS))
    full, data = full_rows(top), data_rows(top)
    numeric = top.numeric_columns(data)
    if not numeric.any():
        row = int((top.kinds != EMPTY).sum(axis=1).argmax())
        return None if _repeated_below(top, row).mean() > 0.5 else row

    over_numbers = top.kinds[:, numeric]
    worded = (over_numbers == TEXT).sum(axis=1) > (over_numbers == NUMBER).sum(axis=1)
    data &= ~worded
    in_upper_half = np.cumsum(data) <= data.sum() / 2
    candidates = [int(row) for row in np.flatnonzero(worded & full & in_upper_half)]
    # Under a name for every column, a first specimen with a misspelt class is still a specimen.
    if not any(
        len(set(top.cells[row].tolist()) - {""}) == np.count_nonzero(top.kinds.any(axis=0)) for row in candidates
    ):
        candidates += [int(row) for row in np.flatnonzero(data)[:1] if _has_numbers_for_names(top, int(row), numeric)]
    # A header that is printed again further down counts where it first stands.
    distinct = {tuple(top.cells[row].tolist()): row for row in reversed(candidates)}
    text_of_specimens = set(top.cells[:, ~numeric][data][1:].flat)

    def merit(names: tuple[str, ...]) -> tuple[int, int, int]:
        units = sum(bool(vocabulary.UNIT.fullmatch(name)) for name in names)
        return len(set(names) - text_of_specimens - {""}), -units, distinct[names]

    if not distinct:
        return None
    best = max(distinct, key=merit) if len(distinct) > 1 else next(iter(distinct))
    row = distinct[best]
    # A specimen whose measurements are all remarks still shares its class with others.
    return None if data[:row].any() and text_of_specimens & set(best) - {""} else row


def two_row_names(grid: Grid, upper: int, is_above_header: bool) -> list[str] | None:
    """Names such as "IL-6 Day 1", if neither this row nor the next tells the columns of numbers apart, but both do.

    If the header only repeats itself, as "Obs Conc" does, the row above it has the names.
    """
    if upper < 0 or upper + 2 >= len(grid.cells) or not (grid.kinds[upper] == TEXT).any():
        return None
    numeric = np.flatnonzero(grid.rows(slice(upper + 2, upper + _SEARCHED_ROWS)).numeric_columns())
    if 2 * (grid.kinds[upper + 1, numeric] == TEXT).sum() <= len(numeric):
        return None
    above, below = grid.cells[upper : upper + 2].tolist()
    for column in numeric[numeric > 0].tolist():  # a name stands for the columns up to the next
        above[column] = above[column] or (above[column - 1] if column - 1 in numeric and below[column] else "")
    names = [
        f"{one} {other}".strip() if at in numeric and one != other else other or one
        for at, (one, other) in enumerate(zip(above, below, strict=True))
    ]
    if is_above_header and len({below[at] for at in numeric}) < len({above[at] for at in numeric}) == len(numeric):
        return [
            one if at in numeric else other or one for at, (one, other) in enumerate(zip(above, below, strict=True))
        ]
    alone, together = (max(len({each[at] for at in numeric}) for each in rows) for rows in ((above, below), (names,)))
    return names if alone < together == len(numeric) else None


def _has_numbers_for_names(grid: Grid, row: int, numeric: Mask) -> bool:
    """Recognise a header of wavelengths, masses or times by the names beside them."""
    beside = grid.kinds[row] == TEXT
    if _repeated_below(grid.columns(beside), row).any():
        return False
    names = [words(name) for name in grid.cells[row, beside]]
    if any(vocabulary.CLASS_NAME.fullmatch(name) or name in ("id", "sample", "sample id") for name in names):
        return True
    below = grid.cells[row + 1 :]
    if len(below) < 6:
        return False
    numbers = np.fmin(grid.by_point[row], grid.by_comma[row])[numeric & (grid.kinds[row] == NUMBER)]
    if len(numbers) < 3 or not ((numbers[1:] > numbers[:-1]).all() or (numbers[1:] < numbers[:-1]).all()):
        return False
    counts_from_zero = np.array_equal(numbers, np.arange(len(numbers)))
    return counts_from_zero or any(_is_grouping(below[:, column].tolist()) for column in np.flatnonzero(beside))


def _repeated_below(grid: Grid, row: int) -> Mask:
    return (grid.cells[row + 1 :] == grid.cells[row]).any(axis=0) & (grid.kinds[row] != EMPTY)
