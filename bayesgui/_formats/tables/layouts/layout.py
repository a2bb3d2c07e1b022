"""Cut a grid down to its column names and its specimens."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, first_places
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables.grid import Grid
from bayesgui._formats.tables.layouts.alignment import check_lengths, check_not_slipped, lacks_corner
from bayesgui._formats.tables.layouts.header import full_rows, two_row_names
from bayesgui._formats.tables.layouts.non_data_rows import without_non_data_rows
from bayesgui._formats.tables.levels import clean_levels
from bayesgui._formats.tables.model import Notes
from bayesgui._formats.tables.vocabulary import folded, quoted_list, suggests_a_role, tidy, words
from bayesgui._limits import check_limit
from bayesgui._study.columns import Kind

BLANK = -1
_MOST_FACTS = 500


class MissingColumnError(InputError):
    """A column that is needed is not in this table, though it may be on another sheet."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A table's column names and data rows, with what is known so far about its columns."""

    names: tuple[str, ...]
    body: Grid  # one row for each specimen, one column for each name
    row_word: str  # what the user calls a row of `body`: "row", or "column" if the file was turned
    has_header: bool
    headings: tuple[str, ...] = ()  # as a file has them, with blanks and repeats
    hidden: frozenset[str] = frozenset()
    # What an earlier step knows, so that it need not be guessed.
    markers: frozenset[str] = frozenset()  # if any, no other column is one
    facts: frozenset[str] = frozenset()  # from a sample sheet
    kind: Kind | None = None  # of the markers
    is_kind_sure: bool = True
    descriptions: dict[str, str] = field(default_factory=dict)  # by name: a variable's label
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by name: its value labels, in their order
    ordinal: frozenset[str] = frozenset()
    stated: frozenset[str] = frozenset()  # the user will say what these are
    described: frozenset[str] = frozenset()  # a note has said what these are
    label: str | None = None
    id_column: str | None = None
    subject: tuple[str, ...] = ()
    suspected: tuple[str, ...] = ()  # of naming subjects

    @cached_property
    def words(self) -> list[str]:
        """Each name as `vocabulary.words` has it, or its label if only that suggests a role.

        It is empty for a column whose role is known, so that its name cannot count.
        """

        def telling(name: str) -> str:
            label = words(self.descriptions.get(name, ""))
            return label if label and suggests_a_role(label) and not suggests_a_role(words(name)) else words(name)

        return ["" if name in self.markers or name in self.stated else telling(name) for name in self.names]

    def heading(self, column: int) -> str:
        """A column's name, followed by any variable label."""
        name = self.names[column]
        return f"{name} {self.descriptions[name]}".strip() if name in self.descriptions else name

    @cached_property
    def is_numeric(self) -> Mask:
        return self.body.numeric_columns()

    @cached_property
    def codes(self) -> "_Codes":
        """By column: for each row, the first row with the same text, however it is spelt; or `BLANK`."""
        return _Codes(self.body)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def named(self, pattern: re.Pattern[str], among: Iterable[int] | None = None) -> list[int]:
        columns, names = range(len(self.names)) if among is None else among, self.words
        return [column for column in columns if names[column] and pattern.fullmatch(names[column])]

    def has(self, name: str) -> bool:
        return name in self._places or list(map(folded, self.names)).count(folded(name)) == 1

    def find(self, name: str, remedy: Remedy) -> int:
        if name in self._places:
            return self._places[name]
        if self.has(name):
            return list(map(folded, self.names)).index(folded(name))
        close = get_close_matches(name, self.names)
        hint = f"Did you mean {quoted_list(close)}?" if close else f"The columns are {quoted_list(self.names)}."
        raise MissingColumnError(Advice(f"There is no column {name!r}. {hint}", remedy))

    def without(self, names: Sequence[str]) -> Self:
        kept = [name not in names for name in self.names]
        remaining = tuple(name for name in self.names if name not in names)
        return replace(self, names=remaining, body=self.body.columns(np.array(kept, bool)))

    def check_size(self) -> None:
        """Refuse a table past the limits. Call this once each row is a specimen."""
        check_limit("specimens", len(self.body.cells))
        check_limit("columns", len(self.names))
        check_limit("cells", self.body.cells.size)


class _Codes(dict[int, Indices]):
    def __init__(self, body: Grid) -> None:
        self._body = body

    def __missing__(self, column: int) -> Indices:
        texts, places = self._body.distinct(column)
        self[column] = level_codes(clean_levels(texts, "", []), places)
        return self[column]


def level_codes(levels: Sequence[str | None], places: Indices) -> Indices:
    """For each row, the first row with the same level; or `BLANK`. Each row has the level at its place."""
    numbers: dict[str | None, int] = {None: 0}
    codes = np.array([numbers.setdefault(level, len(numbers)) for level in levels], int)[places]
    return np.where(codes, first_places(codes)[codes], BLANK)


def check_described(count: int) -> None:
    if count > _MOST_FACTS:
        raise InputError(f"Its samples have {count:,} different characteristics, more than the limit of {_MOST_FACTS}.")


def with_markers(facts: Layout, names: Sequence[str], values: Grid, notes: list[str]) -> Layout:
    """Append columns that are known to be markers to the columns that describe the specimens."""
    together = unique_names([*facts.names, *names], notes)
    return replace(
        facts, names=together, body=facts.body.beside(values), markers=frozenset(together[len(facts.names) :])
    )


def turned(grid: Grid, separator: str | None) -> Grid:
    """Put specimens that are in columns into rows, without the titles above them."""
    grid = grid.rows(slice(int(full_rows(grid).argmax()), None))
    if lacks_corner(grid.rows(slice(1)), grid.rows(slice(1, None)), separator):
        grid = grid.changed(lambda layer: np.vstack([np.roll(layer[:1], 1), layer[1:]]))
    return grid.transposed()


def lay_out(
    grid: Grid,
    header_row: int,
    row_word: str,
    separator: str | None,
    notes: Notes,
    is_measured: bool = True,
    joins_names: bool = True,
) -> Layout:
    """Split a grid at its header. If the table `is_measured`, rows of units, remarks and totals are dropped."""
    header = grid.rows(grid.row_numbers == header_row)
    if header_row and not len(header.cells):
        raise InputError(
            Advice(f"{row_word.title()} {header_row} is empty, so it cannot be the header.", Remedy.HEADER_ROW)
        )
    start = int(np.searchsorted(grid.row_numbers, header_row, side="right"))
    if start > 1:
        notes.append(f"The header is {row_word} {header_row}; what comes before it was skipped.")
    names = header.cells[0].tolist() if header_row else [""] * grid.cells.shape[1]

    for upper in (start - 2, start - 1) if is_measured and joins_names and header_row else ():
        if joined := two_row_names(grid, upper, is_above_header=upper == start - 2):
            notes.append(
                f"The names in {row_word}s {' and '.join(map(str, grid.row_numbers[upper : upper + 2]))} were joined."
            )
            names, start = joined, upper + 2
            break

    body = grid.rows(slice(start, None))
    if len(body.cells) and is_measured:
        body = without_non_data_rows(body, names, row_word, notes)
    if not len(body.cells):
        raise InputError(
            Advice(
                "There are no specimens after the header. If there is no header, give 0 as its row.", Remedy.HEADER_ROW
            )
        )

    if lacks_corner(header, body, separator):
        names = ["", *names[:-1]]
        notes.append("The header is one name short, as R writes it, so the first column holds row names.")
    elif body.lengths is not None:
        check_lengths(header, body, separator, notes)
    if is_measured:
        check_not_slipped(body, names, row_word)

    used = body.kinds.any(axis=0) | np.array([bool(name) for name in names])
    body = body.columns(used)
    kept = [tidy(name) for name, is_used in zip(names, used, strict=True) if is_used]
    named = [name or str(number) for name, number in zip(kept, body.column_numbers, strict=True)]
    titles = grid.cells[: max(start - 1, 0), :2].ravel().tolist()
    kind: Kind | None = "log2" if "NPX data" in titles else None  # as Olink titles its wide export
    return Layout(unique_names(named, notes), body, row_word, bool(header_row), tuple(kept), kind=kind)


def unique_names(names: list[str], notes: list[str]) -> tuple[str, ...]:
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
    notes.append(f"Columns with the same name were numbered: {quoted_list(repeated)}.")
    return tuple(unique)
