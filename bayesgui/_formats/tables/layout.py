"""Cut a grid down to its column names and its specimens."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables.grid import Grid
from bayesgui._formats.tables.header import full_rows
from bayesgui._formats.tables.remarks import without_remarks
from bayesgui._formats.tables.vocabulary import listed, tidy
from bayesgui._limits import check_limit


@dataclass(frozen=True, eq=False)
class Layout:
    names: tuple[str, ...]
    body: Grid  # one row for each specimen, one column for each name
    row_word: str  # what the user calls a row of `body`: "row", or "column" if the file was turned
    has_header: bool


def turned(grid: Grid, separator: str | None) -> Grid:
    """Put specimens that are in columns into rows, without the titles above them."""
    grid = grid.rows(slice(int(full_rows(grid).argmax()), None))
    if _lacks_corner(grid.rows(slice(1)), grid.rows(slice(1, None)), separator):
        grid = grid.changed(lambda layer: np.vstack([np.roll(layer[:1], 1), layer[1:]]))
    return grid.transposed()


def lay_out(grid: Grid, header_row: int, row_word: str, separator: str | None, notes: list[str]) -> Layout:
    header = grid.rows(grid.row_numbers == header_row)
    if header_row and not len(header.cells):
        raise InputError(
            Advice(f"{row_word.title()} {header_row} is empty, so it cannot be the header.", Remedy.HEADER_ROW)
        )
    start = int(np.searchsorted(grid.row_numbers, header_row, side="right"))
    if start > 1:
        notes.append(f"The header is {row_word} {header_row}; what comes before it was skipped.")
    names = header.cells[0].tolist() if header_row else [""] * grid.cells.shape[1]

    body = grid.rows(slice(start, None))
    if len(body.cells):
        body = without_remarks(body, names, row_word, notes)
    if not len(body.cells):
        raise InputError(
            Advice(
                "There are no specimens after the header. If there is no header, give 0 as its row.", Remedy.HEADER_ROW
            )
        )

    if _lacks_corner(header, body, separator):
        names = ["", *names[:-1]]
        notes.append("The header is one name short, as R writes it, so the first column holds row names.")
    elif body.lengths is not None:
        _check_lengths(header, body, separator, notes)

    used = body.kinds.any(axis=0) | np.array([bool(name) for name in names])
    body = body.columns(used)
    check_limit("specimens", len(body.cells))
    check_limit("columns", int(used.sum()))
    check_limit("cells", body.cells.size)
    kept = [tidy(name) for name, is_used in zip(names, used, strict=True) if is_used]
    named = [name or str(number) for name, number in zip(kept, body.column_numbers, strict=True)]
    return Layout(_unique(named, notes), body, row_word, bool(header_row))


def _lacks_corner(header: Grid, body: Grid, separator: str | None) -> bool:
    """R writes no name, and no separator, above its row names."""
    if header.lengths is None or body.lengths is None or not header.lengths.size or not body.lengths.size:
        return False
    width = header.lengths[0] + 1
    if (body.lengths != width).any() or body.cells.shape[1] < width or not body.kinds[:, width - 1].any():
        return False
    numbers = np.fmin(body.by_point[:, 0], body.by_comma[:, 0])
    if separator == "," and (numbers[1:] < numbers[:-1]).any():
        return False  # more likely a number split at its decimal comma
    return len(set(body.cells[:, 0])) == len(body.cells) and not (numbers > np.floor(numbers)).any()


def _check_lengths(header: Grid, body: Grid, separator: str | None, notes: list[str]) -> None:
    """Refuse lines whose cells may have slipped into the wrong columns."""
    assert header.lengths is not None and body.lengths is not None
    width = int(header.lengths[0] if header.lengths.size else np.bincount(body.lengths).argmax())
    short = body.lengths < min(width, np.bincount(body.lengths).argmax() if separator != " " else width)
    wrong = body.kinds[:, width:].any(axis=1) | (short & (separator == " "))
    if wrong.any():
        row = wrong.argmax()
        raise InputError(
            Advice(
                f"Row {body.row_numbers[row]} has {body.lengths[row]} cells where {width} are expected. Look for a "
                f"{separator!r} inside a cell, or check the separator and the header.",
                Remedy.SEPARATOR,
                Remedy.HEADER_ROW,
            )
        )
    if short.any():
        notes.append(
            f"These rows end early; their last cells count as empty: {listed(body.row_numbers[short].tolist())}."
        )


def _unique(names: list[str], notes: list[str]) -> tuple[str, ...]:
    taken, copies = set(names), Counter[str]()
    if len(taken) == len(names):
        return tuple(names)
    unique = []
    for name in names:
        copies[name] += 1
        free = name
        if copies[name] > 1:
            while (free := f"{name} ({copies[name]})") in taken:
                copies[name] += 1
            taken.add(free)
        unique.append(free)
    repeated = [name for name, count in copies.items() if count > 1]
    notes.append(f"Columns with the same name were numbered: {listed(repeated)}.")
    return tuple(unique)
