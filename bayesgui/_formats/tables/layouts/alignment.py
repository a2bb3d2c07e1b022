"""Whether the headings stand over their own values, and every row's cells in their own columns."""

import re
from itertools import pairwise

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import EMPTY, NUMBER, TEXT, Grid
from bayesgui._formats.tables.vocabulary import quoted_list, words
from bayesgui._limits import LIMITS

_FEWEST_ROWS = 4


def lacks_corner(header: Grid, body: Grid, separator: str | None) -> bool:
    """Whether every heading belongs one column further right, as R writes no name above its row names."""
    if not len(header.cells) or not len(body.cells):
        return False
    numbers = np.fmin(body.by_point[:, 0], body.by_comma[:, 0])
    last = int(np.flatnonzero(header.kinds[0]).max(initial=0)) + 1
    if last >= body.cells.shape[1] or not body.kinds[:, last].any() or body.kinds[:, last + 1 :].any():
        return False
    if len(set(body.cells[:, 0].tolist())) < len(body.cells) or (numbers > np.floor(numbers)).any():
        return False
    if header.lengths is not None and body.lengths is not None and header.lengths[0] == last:
        is_split = separator == "," and (numbers[1:] < numbers[:-1]).any()  # at a decimal comma, more likely
        return bool((body.lengths == last + 1).all() and not is_split)
    # A spreadsheet, or a separator after the last heading, has hidden that the header is short.
    if header.kinds[0, 0] == EMPTY or len(body.cells) < _FEWEST_ROWS or np.mean(body.kinds[:, last] != EMPTY) < 0.5:
        return False
    return _fits_better_if_moved(header.cells[0, :last].tolist(), body)


def _fits_better_if_moved(names: list[str], body: Grid) -> bool:
    as_they_stand, moved = _misfits(names, body, 0), _misfits(names, body, 1)
    if as_they_stand != moved:
        return moved < as_they_stand
    first = words(names[0])
    if vocabulary.ID_NAME.fullmatch(first) or vocabulary.ROW_NUMBER_NAME.fullmatch(first):
        return False
    if body.numeric_columns()[0] and not (np.diff(body.by_point[:, 0]) > 0).all():
        return False  # a marker that happens to have no ties
    raise InputError(
        f"The headings may not line up with the values: column {body.column_numbers[len(names)]} has values and no "
        f"heading. Give it one; or, if {names[0]!r} belongs to the second column, put an empty cell before it."
    )


def _misfits(names: list[str], body: Grid, shift: int) -> int:
    """The evidence against headings that begin at column `shift`: like ones over unlike cells, or a class over none."""
    is_numeric, stems = body.numeric_columns()[shift:], [re.sub(r"\d+", "#", name) for name in names]
    misfits = sum(
        one == other and is_numeric[at] != is_numeric[at + 1] for at, (one, other) in enumerate(pairwise(stems))
    )
    for column, name in enumerate(names, shift):
        if vocabulary.CLASS_NAME.fullmatch(words(name)):
            misfits += len(set(body.cells[:, column].tolist())) > min(LIMITS["classes"], 0.7 * len(body.cells))
        misfits += vocabulary.has_unit(name) and not is_numeric[column - shift]
    return int(misfits)


def check_lengths(header: Grid, body: Grid, separator: str | None, notes: list[str]) -> None:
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
    # Some programs leave off the empty cells at the end of every line. A lone short line may lack any cell.
    is_habit = short.sum() > 1 and body.kinds[body.lengths >= width, min(width, body.kinds.shape[1]) - 1].all()
    for row in np.flatnonzero(short & (not is_habit))[:100]:
        if (body.kinds[:, body.lengths[row] : width] == NUMBER).any():
            raise InputError(
                f"Row {body.row_numbers[row]} has {body.lengths[row]} cells where {width} are expected, so its values "
                f"may be in the wrong columns, or the file is cut short. Complete it, with a {separator!r} for each "
                "empty cell."
            )
    if short.any():
        notes.append(
            f"These rows end early; their last cells count as empty: {quoted_list(body.row_numbers[short].tolist())}."
        )


def check_not_slipped(body: Grid, names: list[str], row_word: str) -> None:
    """Refuse a row whose class, or other recurring word, stands in the column of numbers beside its own."""
    is_text, numeric = body.kinds == TEXT, body.numeric_columns()
    for column in np.flatnonzero(~numeric & (is_text.mean(axis=0) > 0.8)).tolist():
        for beside in (each for each in (column - 1, column + 1) if 0 <= each < len(numeric) and numeric[each]):
            for row in np.flatnonzero(is_text[:, beside] & ~is_text[:, column])[:100]:
                if np.count_nonzero(body.cells[:, column] == (word := body.cells[row, beside])) > 1:
                    raise InputError(
                        f"{row_word.title()} {body.row_numbers[row]} does not line up with the header: {word!r} is "
                        f"under {names[beside] or beside + 1!r}, and not under {names[column] or column + 1!r}."
                    )
