"""Several tables in one file or sheet, beneath or beside each other, which must never be run together."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables.grid import EMPTY, FLAG, NUMBER, TEXT, Grid
from bayesgui._formats.tables.layouts.header import guess_header
from bayesgui._formats.tables.layouts.layout import unique_names
from bayesgui._formats.tables.model import Notes
from bayesgui._formats.tables.vocabulary import SUMMARY, folded, quoted_list
from bayesgui._wording import shortened

_FEWEST_ROWS, _LEAST_SHARE = 3, 0.2  # of the largest table's; less is a summary or a legend
_NEARBY = 30  # rows, among which a specimen's class recurs
_MOST_HEADERS = 2000
_MOST_BESIDE = 200  # columns of lists that adjoin


class Block(NamedTuple):
    title: str
    grid: Grid
    problem: str = ""  # why it cannot be read


def chosen_block(blocks: Sequence[Block], wanted: str | None, header_row: int | None = None) -> Block:
    """The block with this title or number, or else the only one, or the one that holds the header."""
    found = [each for at, each in enumerate(blocks, 1) if folded(wanted or "") in (folded(each.title), str(at))] or [
        each for each in blocks if not wanted and (len(blocks) == 1 or header_row in each.grid.row_numbers)
    ]
    if len(found) != 1:
        titles = "; ".join(f"{at}, {each.title}" for at, each in enumerate(blocks[:30], 1))
        lead = (
            f"There is no block {wanted!r}" if wanted else f"It holds {len(blocks)} tables, which cannot be read as one"
        )
        raise InputError(Advice(f"{lead}. Choose one of: {titles}.", Remedy.BLOCK))
    if found[0].problem:
        raise InputError(found[0].problem)
    return found[0]


def blocks_of(grid: Grid, notes: Notes) -> list[Block]:
    """The tables of a grid. A small one after the only large one is left out, with a note."""
    starts = _starts(grid)
    parts = [grid.rows(slice(*span)) for span in pairwise([*starts, len(grid.cells)])]
    sizes = list(map(_specimen_rows, parts))
    large = [at for at, size in enumerate(sizes) if size >= max(_FEWEST_ROWS, _LEAST_SHARE * max(sizes))]
    if len(large) < 2:
        last = large[0] if large else int(np.argmax(sizes))
        if later := grid.row_numbers[[*starts, len(grid.cells)][last + 1] :].tolist():
            notes.append(f"Another table seems to start at row {later[0]}; nothing from there on was read.")
            notes.leave_out_rows(later, "row", "it seems to be of another table")
        parts, large = [grid.rows(slice(len(grid.cells) - len(later)))], [0]
    tables = [each for at in large for each in _side_by_side(parts[at])]
    titles = unique_names(list(map(_title, tables)), []) if len(tables) > 1 else ("",)
    return list(map(Block, titles, tables))


def _starts(grid: Grid) -> list[int]:
    """Where each table begins, with any titles. The same header above other specimens only continues a table."""
    is_data = ((grid.kinds == NUMBER) | (grid.kinds == FLAG)).sum(axis=1) > 0
    numbers_below = grid.kinds[1:] == NUMBER
    names = ((grid.kinds[:-1] == TEXT) & numbers_below).sum(axis=1)
    candidates = np.flatnonzero((2 * names > numbers_below.sum(axis=1)) & ((grid.kinds[:-1] != EMPTY).sum(axis=1) > 1))
    headers = [row for row in candidates[:_MOST_HEADERS].tolist() if _is_header(grid, row, is_data)]
    starts, last_data = [0], np.maximum.accumulate(np.where(is_data, np.arange(len(is_data)), -1))
    for (earlier, header), end in zip(pairwise([0, *headers]), [*headers[1:], len(is_data)], strict=False):
        start = int(last_data[header - 1]) + 1 if header else 0
        if start > starts[-1] and not _continues(grid, earlier, header, end):
            starts.append(start)
    return starts


def _is_header(grid: Grid, row: int, is_data: np.ndarray) -> bool:
    """Whether a row of words above numbers names columns, and is no specimen with remarks for its values."""
    over_numbers = grid.cells[row, (grid.kinds[row + 1] == NUMBER) & (grid.kinds[row] == TEXT)].tolist()
    nearby = np.flatnonzero(is_data[max(row - _NEARBY, 0) : row + _NEARBY]) + max(row - _NEARBY, 0)
    is_word = (grid.kinds[row] == TEXT) & (grid.kinds[row + 1] != NUMBER)
    if (grid.cells[np.ix_(nearby[nearby != row], is_word)] == grid.cells[row, is_word]).any():
        return False
    is_set_off = row == 0 or not is_data[row - 1] or grid.row_numbers[row] > grid.row_numbers[row - 1] + 1
    is_repeated = bool((grid.cells[: min(row, _NEARBY), 0] == grid.cells[row, 0]).any())
    return len(set(over_numbers)) > len(over_numbers) / 2 and (is_set_off or is_repeated or len(over_numbers) > 2)


def _continues(grid: Grid, earlier: int, header: int, end: int) -> bool:
    names = list(map(folded, grid.cells[header].tolist()))
    if not any(names == list(map(folded, row)) for row in grid.cells[max(earlier - 2, 0) : earlier + 1].tolist()):
        return False
    worded = np.flatnonzero((grid.kinds[header + 1 : end] == TEXT).mean(axis=0) > 0.5)
    columns = worded if len(worded) > 1 else np.union1d(worded, [0])
    before, after = (
        {*map(tuple, grid.cells[first + 1 : last][:, columns].tolist())}
        for first, last in ((earlier, header), (header, end))
    )
    are_ids = len(after) > max(0.3 * (end - header - 1), 2)
    return not (are_ids and len(before & after) > len(after) / 2)


def _specimen_rows(part: Grid) -> int:
    is_data = (part.kinds == NUMBER).any(axis=1)
    summaries = (
        sum(bool(SUMMARY.fullmatch(text)) for text in part.cells[is_data, 0][:_NEARBY].tolist())
        if len(is_data) < _NEARBY
        else 0
    )
    return int(is_data.sum()) - summaries if guess_header(part) is not None or len(is_data) > _NEARBY else 0


def _side_by_side(grid: Grid) -> list[Grid]:
    """Split at empty columns or where the header starts again, if a column of words has one heading on both sides."""
    is_used = np.asarray(grid.kinds.any(axis=0))
    sides = np.cumsum(is_used & ~np.append(False, is_used[:-1])) * is_used
    if sides.max() < 2:
        sides[is_used] = _repeats_of_the_header(grid.columns(is_used)) if is_used.sum() <= _MOST_BESIDE else 1
    if sides.max() < 2 or (header := guess_header(grid)) is None:
        return [grid]
    is_worded = (grid.kinds[header + 1 :] == TEXT).sum(axis=0) > (grid.kinds[header + 1 :] == NUMBER).sum(axis=0)
    named = {
        (folded(name), side) for name, side in zip(grid.cells[header, is_worded], sides[is_worded], strict=True) if name
    }
    if len({name for name, _ in named}) == len(named):
        return [grid]
    parts = [replace(grid.columns(sides == side), lengths=None) for side in range(1, sides.max() + 1)]
    return [each.rows(np.flatnonzero(each.kinds.any(axis=1))) for each in parts]


def _repeats_of_the_header(grid: Grid) -> Indices:
    """For each column, which repeat of the header it is under, from 1."""
    names = list(map(folded, grid.cells[guess_header(grid) or 0].tolist()))
    period = names.index(names[0], 1) if names[0] in names[2:] else len(names)
    is_repeated = period > 1 and names == names[:period] * (len(names) // period)
    return np.arange(len(names)) // (period if is_repeated else len(names)) + 1


def _title(table: Grid) -> str:
    header = guess_header(table) or 0
    above = [" ".join(filter(None, row)) for row in table.cells[max(header - 1, 0) : header].tolist()]
    names = quoted_list(list(filter(None, table.cells[header].tolist())), 3)
    return shortened(above[0], 50) if above else f"{names} at row {table.row_numbers[header]}"
