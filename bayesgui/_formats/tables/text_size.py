"""Refusing text that is past the limits, from its bytes alone and a piece at a time."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from bayesgui._errors import InputError
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import ROW_MARGIN, SPARE_CELLS
from bayesgui._limits import LIMITS, check_limit

PIECE = 1 << 20  # bytes
_MOST_BYTES = 25 * LIMITS["cells"]
# Text may be this long whatever it holds, and so much longer for each cell.
_FREE_BYTES, _BYTES_PER_CELL = 50 * PIECE, 100
_MOST_EMPTY_LINES = 2**21  # twice the rows of a spreadsheet


def pieces_of(data: bytes) -> Iterator[bytes]:
    return (data[start : start + PIECE] for start in range(0, len(data), PIECE))


def is_tall(head: bytes) -> bool:
    """Whether the text that starts so has a line for each measurement, and may have more lines than specimens."""
    head = head[:20_000].replace(b"\0", b"")  # as in UTF-16
    lines = (re.split(r"[\t;|,]", line) for line in head.decode("latin-1").splitlines())
    names = ([vocabulary.words(cell) for cell in line[:100]] for line in lines)
    is_long = any(
        any(map(vocabulary.ASSAY_NAME.fullmatch, line)) and any(map(vocabulary.VALUE_NAME.fullmatch, line))
        for line in names
    )
    return is_long or head.startswith(b"^")


def check_text(pieces: Iterable[bytes], is_long: bool) -> None:
    """Only filled cells and lines are counted, so whatever is refused here would have been refused later."""
    size = cells = lines = breaks = header = 0
    for piece in pieces:
        is_first = not size
        size += len(piece)
        is_long = is_long or (is_first and is_tall(piece))
        codes = np.frombuffer(piece.replace(b"\0", b""), np.uint8)
        is_break = (codes == ord("\n")) | (codes == ord("\r"))
        count = max(piece.count(b"\n"), piece.count(b"\r"))
        separator = next((each for each in b"\t;|," if piece.count(each) > count // 2), ord("\t"))
        is_gap = is_break | (codes == separator)
        ends = is_gap[1:] & ~is_gap[:-1]
        if is_first and count:
            header = int(np.count_nonzero(ends[: is_break.argmax()]))
        cells += int(np.count_nonzero(ends))
        lines += int(np.count_nonzero(ends & is_break[1:]))
        breaks += count
        if cells - header > LIMITS["cells"] + SPARE_CELLS:
            raise InputError(f"Its cells are more than the limit of {LIMITS['cells']:,}.")
        if lines > ROW_MARGIN * LIMITS["specimens"] and not is_long:
            raise InputError(f"Its rows are more than the limit of {LIMITS['specimens']:,} specimens.")
        if not breaks and cells > ROW_MARGIN * LIMITS["specimens"]:
            check_limit("columns", cells)
        if size > min(_MOST_BYTES, _FREE_BYTES + _BYTES_PER_CELL * cells) or breaks > cells + _MOST_EMPTY_LINES:
            raise InputError(f"It holds over {size:,} bytes of text, too much for a table within the limits.")
