"""A rectangle of cells, each classified as empty, a number, missing, a flag such as "<LOD", or text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress, count, repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesgui._core.arrays import Indices, Mask, first_places, numbered_by_appearance
from bayesgui._formats.tables import vocabulary
from bayesgui._limits import LIMITS, check_limit
from bayesgui._numerals import plain_cell, read_numbers

Cells = np.ndarray[Any, Any]

STRING = np.dtypes.StringDType()  # a quarter of the memory of Python strings
EMPTY, NUMBER, MISSING, FLAG, TEXT = range(5)

# Room for titles, headers and footers while the specimens are not yet told from them.
ROW_MARGIN, SPARE_CELLS, _SPARE_ROWS = 1.02, 50_000, 5
_LAYERS = ("cells", "kinds", "by_point", "by_comma")
_OPTIONAL_LAYERS = ("is_copy", "word_numbers")
_FEW_WORDS = 3  # as a heading, a unit and a footnote are
RUN_CELLS = {False: 2**12, True: 2**15}  # held as Python strings at a time, by whether the table is long
Run: TypeAlias = tuple[list[str], list[int]]  # the cells of a few rows, end to end, and the length of each row


def check_extent(rows: int, columns: int, remedy: str = "", is_long: bool = False) -> None:
    """Refuse a rectangle that is past the limits whichever way its specimens lie, before it takes any memory."""
    if rows > ROW_MARGIN * LIMITS["specimens"] and not is_long:
        check_limit("specimens", rows - 1, remedy)
    if columns > ROW_MARGIN * LIMITS["specimens"]:
        check_limit("columns", columns, remedy)
    if (rows - 1) * columns > LIMITS["cells"] + max(SPARE_CELLS, _SPARE_ROWS * columns):
        check_limit("cells", (rows - 1) * columns, remedy)


@dataclass(frozen=True, eq=False)
class Grid:
    cells: Cells
    kinds: NDArray[np.int8]
    by_point: NDArray[np.float64]  # each cell read with a decimal point; NaN if it cannot be
    by_comma: NDArray[np.float64]
    row_numbers: Indices  # places in the file, from 1
    column_numbers: Indices
    has_percent: bool  # saves searching every cell for the sign
    lengths: Indices | None = None  # the number of fields on each line of delimited text
    is_copy: Mask | None = None  # the cells of a workbook that were filled from a merged one
    word_numbers: Indices | None = None  # in a long table: the same for each cell with the same words; else -1

    def rows(self, which: slice | Mask | Indices) -> "Grid":
        lengths = None if self.lengths is None else self.lengths[which]
        return self.changed(lambda layer: layer[which], row_numbers=self.row_numbers[which], lengths=lengths)

    def columns(self, which: Mask) -> "Grid":
        if which.all():
            return self
        return self.changed(lambda layer: layer[:, which], column_numbers=self.column_numbers[which])

    def transposed(self) -> "Grid":
        turned = self.changed(np.transpose, row_numbers=self.column_numbers, column_numbers=self.row_numbers)
        return replace(turned, lengths=None).rows(np.flatnonzero(turned.kinds.any(axis=1)))

    def changed(self, change: Callable[[Cells], Cells], **fields: Any) -> "Grid":
        """Apply `change` to each array that has an entry for every cell."""
        fields |= {name: change(getattr(self, name)) for name in _LAYERS}
        fields |= {name: change(layer) for name in _OPTIONAL_LAYERS if (layer := getattr(self, name)) is not None}
        return replace(self, **fields)

    def empty(self, cells: Any) -> None:
        """Empty these cells, in place."""
        self.cells[cells], self.kinds[cells], self.by_point[cells], self.by_comma[cells] = "", EMPTY, np.nan, np.nan

    def distinct(self, column: int) -> tuple[list[str], Indices]:
        """A column's distinct cells in order of first appearance, and which of them each row has."""
        if (
            self.word_numbers is None
            or (numbers := self.word_numbers[:, column]).min(initial=0) < 0
            or not len(numbers)
        ):
            cells = self.cells[:, column].tolist()
            places = dict(zip(dict.fromkeys(cells), count()))
            return list(places), np.fromiter(map(places.__getitem__, cells), int, len(cells))
        order = numbered_by_appearance(numbers)
        return self.cells[first_places(order), column].tolist(), order

    def gathered(self, rows: Indices, columns: Indices, row_numbers: Indices) -> "Grid":
        """The cells at these places, which are broadcast together. A negative row gives an empty cell."""
        rows, columns = np.broadcast_arrays(rows, columns)

        def gather(layer: Cells) -> Cells:
            found = layer[rows, columns]
            found[rows < 0] = np.nan if layer.dtype == float else np.zeros((), layer.dtype)
            return found

        return self.changed(gather, row_numbers=row_numbers, column_numbers=np.arange(rows.shape[1]) + 1, lengths=None)

    def beside(self, other: "Grid") -> "Grid":
        """This grid followed by the columns of `other`, with the row numbers of `other`."""
        both = self, other
        layers = [np.hstack([getattr(each, name) for each in both]) for name in _LAYERS]
        copies = [np.zeros(each.cells.shape, bool) if each.is_copy is None else each.is_copy for each in both]
        return Grid(
            layers[0],
            layers[1],
            layers[2],
            layers[3],
            row_numbers=other.row_numbers,
            column_numbers=np.arange(layers[0].shape[1]) + 1,
            has_percent=self.has_percent or other.has_percent,
            is_copy=np.hstack(copies) if any(map(np.any, copies)) else None,
        )

    def numeric_columns(self, rows: Mask | None = None) -> Mask:
        """Mark the columns that hold numbers in these rows, and no more words than numbers."""
        kinds = self.kinds if rows is None else self.kinds[rows]
        numbers = (kinds == NUMBER).sum(axis=0)
        # Among grades such as 1+ and 2+, a 0 is one more word.
        is_graded = (self.kinds == TEXT).sum(axis=0) > _FEW_WORDS
        is_graded[is_graded] = ((self.kinds[:, is_graded] != NUMBER) | (self.by_point[:, is_graded] == 0)).all(axis=0)
        return (numbers > 0) & (numbers >= (kinds == TEXT).sum(axis=0)) & ~is_graded


def grid_of(rows: Iterable[list[str]], is_long: bool = False) -> Grid:
    """Build a grid from rows that may differ in length, numbering its rows and columns from 1."""
    return grid_of_runs(runs_of(rows, is_long), is_long)


def grid_of_runs(runs: Iterable[Run], is_long: bool) -> Grid:
    read: list[tuple[list[int], list[Cells]]] = []
    has_percent, words = False, _Words()
    for texts, widths in runs:
        cells = np.array(texts, STRING)  # not `fromiter`, which corrupts long strings
        has_percent |= "%" in (joined := "".join(texts)) or "％" in joined
        read.append((widths, [cells, *(words.read(texts) if is_long else _read(texts, cells))]))
    height, width = sum(len(run[0]) for run in read), max(max(run[0], default=0) for run in read)
    check_extent(height, width, is_long=is_long)

    cells, kinds = np.zeros((height, width), dtype=STRING), np.zeros((height, width), np.int8, "F" if is_long else "C")
    word_numbers = np.zeros((height, width), np.int32, "F") if is_long else None
    by_point, by_comma = np.full((2, height, width), np.nan)
    wholes: list[Cells] = [cells, kinds, by_point, by_comma, *([] if word_numbers is None else [word_numbers])]
    end = height
    while read:  # each is freed as soon as it is placed
        widths, layers = read.pop()
        present = np.arange(width) < np.array(widths)[:, np.newaxis]
        for whole, layer in zip(wholes, layers, strict=True):
            if present.all():
                whole[end - len(widths) : end] = layer.reshape(present.shape)
            else:
                whole[end - len(widths) : end][present] = layer
        end -= len(widths)
    numbering = np.arange(height) + 1, np.arange(width) + 1
    return Grid(cells, kinds, by_point, by_comma, *numbering, has_percent, word_numbers=word_numbers)


def _read(texts: list[str], cells: Cells) -> list[Cells]:
    """Each text's kind, and its value with a decimal point and with a comma."""
    by_point, by_comma = read_numbers(texts, cells)
    kinds, worded = np.full(len(texts), NUMBER, np.int8), np.flatnonzero(np.isnan(by_point) & np.isnan(by_comma))
    kinds[worded] = [_kind_of_text(texts[at]) for at in worded.tolist()]
    return [kinds, by_point, by_comma]


class _Words:
    """Reads a long table's cells. It says the same words again and again, so each is read once, and numbered."""

    def __init__(self) -> None:
        self._numbers, self._kinds = {"": 0}, np.array([EMPTY], np.int8)

    def read(self, texts: list[str]) -> list[Cells]:
        """As `_read`, and then each text's word number, or -1."""
        numbers = np.fromiter(map(self._numbers.get, texts, repeat(-1)), np.int32, len(texts))
        is_new = numbers < 0
        new = np.flatnonzero(is_new)
        firsts: dict[str, int] = {}
        first = np.fromiter(map(firsts.setdefault, compress(texts, is_new.tolist()), count()), int)
        distinct, places = list(firsts), (np.cumsum(first == np.arange(len(first))) - 1)[first]
        new_kinds, *new_values = _read(distinct, np.array(distinct, STRING))
        is_word, new_numbers = new_kinds != NUMBER, np.full(len(distinct), -1)
        new_numbers[is_word] = len(self._kinds) + np.arange(is_word.sum())
        self._numbers.update(zip(compress(distinct, is_word.tolist()), count(len(self._kinds))))
        self._kinds = np.append(self._kinds, new_kinds[is_word])
        numbers[new] = new_numbers[places]
        by_point, by_comma = np.full((2, len(texts)), np.nan)
        by_point[new], by_comma[new] = (values[places] for values in new_values)
        return [np.append(self._kinds, np.int8(NUMBER))[numbers], by_point, by_comma, numbers]


def text_of(value: object) -> str:
    """A stored value as a cell's text."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).strip()


def runs_of(rows: Iterable[list[str]], is_long: bool) -> Iterator[Run]:
    texts: list[str] = []
    widths: list[int] = []
    for row in rows:
        texts += row
        widths.append(len(row))
        if len(texts) >= RUN_CELLS[is_long]:
            yield texts, widths
            texts, widths = [], []
    yield texts, widths


@lru_cache(2**14)
def _kind_of_text(text: str) -> int:
    if not text:
        return EMPTY
    if text.lower() in vocabulary.MISSING:
        return MISSING
    return FLAG if vocabulary.FLAG.fullmatch(plain_cell(text)) else TEXT
