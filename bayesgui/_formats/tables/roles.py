"""Decide which column is the class, which the id, and which can be features."""

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import FLAG, NUMBER, TEXT
from bayesgui._formats.tables.layout import Layout
from bayesgui._formats.tables.levels import clean_levels
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.vocabulary import folded, listed, words
from bayesgui._limits import LIMITS

_MOST_LEVELS = LIMITS["classes"]
_NAMED = 4


class MissingColumnError(InputError):
    """A column that is needed is not in this table, though it may be on another sheet."""


@dataclass(frozen=True)
class ColumnRoles:
    """Indices into the layout's columns."""

    label: int | None
    id_column: int | None
    numeric: list[int]
    categorical: list[int]
    in_use: list[int]


def assign_roles(layout: Layout, options: ReadOptions, notes: list[str]) -> ColumnRoles:
    columns = _Columns(layout)
    label = columns.find(options.label, Remedy.LABEL) if options.label else None
    id_column = columns.find(options.id_column, Remedy.ID_COLUMN) if options.id_column else None
    asked = list(dict.fromkeys(columns.find(name, Remedy.FEATURES) for name in options.features or ()))
    if label is not None and label in asked:
        raise InputError(
            Advice(f"{layout.names[label]!r} cannot be both the class and a feature.", Remedy.LABEL, Remedy.FEATURES)
        )

    free = sorted(set(range(len(layout.names))) - {label, id_column, *asked})
    if options.label is None:
        label = _guess_label(columns, free, notes)
    free = [column for column in free if column != label]
    ids = [column for column in free if columns.is_id(column)]
    if options.id_column is None and ids:
        id_column = max(ids, key=columns.merit_as_id)
    unused = {*ids, *(column for column in free if vocabulary.DATE_NAME.search(columns.words[column]))}

    usable = [column for column in free if column not in unused]
    measured = columns.numeric | columns.only_flags
    numeric = [column for column in usable if measured[column]]
    categorical = [column for column in usable if not measured[column] and columns.is_grouping(column)]
    for column in asked:
        (numeric if measured[column] or not columns.texts[column] else categorical).append(column)
    if options.features is not None:
        return ColumnRoles(label, id_column, numeric, categorical, asked)

    # A column of nothing but "<LOD" would leave out every specimen, unless these are just a few pasted rows.
    in_use = [column for column in numeric if columns.numeric[column] or columns.specimens <= 3]
    left_out = set(free) - {*in_use, *categorical} - {id_column if columns.names_specimens(id_column) else None}
    if names := [layout.names[column] for column in sorted(left_out)]:
        notes.append(
            Advice(f"Not features, as they seem to be ids, dates or no numbers: {listed(names)}.", Remedy.FEATURES)
        )
    # If the groups were measured one after the other, the run order would pass for a perfect marker.
    markers = [column for column in in_use if not vocabulary.BOOKKEEPING_NAME.fullmatch(columns.words[column])]
    if markers and (names := [layout.names[column] for column in sorted(set(in_use) - set(markers))]):
        notes.append(
            Advice(f"Not in use, as they seem to describe the run, not the specimen: {listed(names)}.", Remedy.FEATURES)
        )
    return ColumnRoles(label, id_column, numeric, categorical, markers or in_use)


class _Columns:
    """What each column's name and cells say about it."""

    def __init__(self, layout: Layout) -> None:
        self.names, self.body, self.has_header = layout.names, layout.body, layout.has_header
        self.words = [words(name) for name in layout.names]
        self.specimens = len(self.body.cells)
        kinds = self.body.kinds
        self.texts, self.numbers = (kinds == TEXT).sum(axis=0), (kinds == NUMBER).sum(axis=0)
        self.numeric = self.body.numeric_columns()
        for column in np.flatnonzero(~self.numeric & (self.numbers > 2)):
            # Mostly one remark, such as "too low", among varied numbers.
            remarks, numbers = (set(self.body.cells[kinds[:, column] == kind, column]) for kind in (TEXT, NUMBER))
            self.numeric[column] = len(numbers) > 2 * len(remarks)
        self.only_flags = (kinds == FLAG).any(axis=0) & (self.texts + self.numbers == 0)

        values = np.fmin(self.body.by_point, self.body.by_comma)
        self.whole = self.numeric & ~(values > np.floor(values)).any(axis=0) & ~(kinds == FLAG).any(axis=0)
        self.lowest, self.highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        self.coded = self.whole & (self.highest < self.lowest + 100)
        self.rising = self.whole & (values[1:] > values[:-1]).all(axis=0)
        self.counting = self.rising & np.isin(self.lowest, (0, 1)) & (self.highest + 1 == self.lowest + len(values))
        self._places = {name: column for column, name in enumerate(self.names)}

    def find(self, name: str, remedy: Remedy) -> int:
        if name in self._places:
            return self._places[name]
        alike = [column for column, each in enumerate(self.names) if folded(each) == folded(name)]
        if len(alike) == 1:
            return alike[0]
        close = get_close_matches(name, self.names)
        hint = f"Did you mean {listed(close)}?" if close else f"The columns are {listed(self.names)}."
        raise MissingColumnError(Advice(f"There is no column {name!r}. {hint}", remedy))

    def levels(self, column: int) -> list[str]:
        """Return the cleaned cells that are not missing."""
        return [level for level in clean_levels(self.body.cells[:, column].tolist(), "", []) if level is not None]

    def is_grouping(self, column: int) -> bool:
        """Say whether a few values recur in the column."""
        if not (self.texts[column] or self.numbers[column] or "+" in self.body.cells[:, column]):
            return False
        levels = self.levels(column)
        distinct = set(levels)
        few = 2 <= len(distinct) <= min(_MOST_LEVELS, len(levels) - 1, 0.8 * len(levels))
        return few and not all(map(vocabulary.DATE.fullmatch, distinct))

    def is_id(self, column: int) -> bool:
        name = self.words[column]
        if not self.numeric[column]:
            if not self.texts[column] or vocabulary.REMARK_NAME.search(name):
                return False
            cells = set(self.body.cells[:, column]) - {""}
            distinct = len(cells) >= 0.9 * self.specimens and not all(map(vocabulary.DATE.fullmatch, cells))
            return distinct or self.names_specimens(column)
        if not self.whole[column] or self.lowest[column] < 0:
            return False
        if self.names_specimens(column) or (self.counting[column] and self.specimens >= 10):
            return True
        if self.has_header:
            unnamed_first = column == 0 and name == str(self.body.column_numbers[0]) and "2" not in self._places
            return unnamed_first or bool(self.rising[column] and vocabulary.ROW_NUMBER_NAME.fullmatch(name))
        # With no names to go by: long serial numbers in front of much smaller values.
        return column == 0 and len(self.names) > 2 and self.lowest[0] >= 10_000 > np.fmax.reduce(self.highest[1:])

    def names_specimens(self, column: int | None) -> bool:
        return column is not None and bool(vocabulary.ID_NAME.fullmatch(self.words[column]))

    def merit_as_id(self, column: int) -> tuple[bool, bool, bool, int]:
        cells = set(self.body.cells[:, column]) - {""}
        return len(cells) > self.specimens / 2, self.names_specimens(column), not self.counting[column], len(cells)

    def merit_as_label(self, column: int) -> int:
        """Rank a column: 0 cannot be the class, 1 is a last resort, 2 holds codes, 3 words, `_NAMED` up says so."""
        name, numeric = self.words[column], self.numeric[column]
        if vocabulary.CLASS_NAME.fullmatch(name):
            return _NAMED + 2 if 0 < len(set(self.levels(column))) <= _MOST_LEVELS else 0
        if (numeric and not self.coded[column]) or vocabulary.REMARK_NAME.search(name):
            return 0
        covariate = vocabulary.COVARIATE_NAME.search(name)
        if not covariate and (vocabulary.CLASS_NAME.search(name) or vocabulary.CLASS_HINT.search(name)):
            return _NAMED + bool(vocabulary.CLASS_NAME.search(name)) if self.is_grouping(column) else 0
        if numeric:
            span = int(self.highest[column] - self.lowest[column])
            at_edge = column in (0, len(self.names) - 1)
            coded = (span == 1 or (at_edge and span <= 5)) and self.specimens >= 2 * (span + 1)
            return 2 if coded and not covariate and self.is_grouping(column) else 0
        if self.is_grouping(column):
            return 1 if covariate or 2 * len(self.levels(column)) < self.specimens else 3
        # A few pasted rows may have one class, or no two specimens alike.
        levels = set(self.levels(column)) if self.texts[column] else set()
        serial = any(level[-1].isdigit() for level in levels) and column == 0
        few = 0 < len(levels) <= 3 and (self.specimens <= 3 or not self.has_header)
        return int(few and not serial and not covariate and not self.names_specimens(column))


def _guess_label(columns: _Columns, free: list[int], notes: list[str]) -> int:
    merits = {column: merit for column in free if (merit := columns.merit_as_label(column))}
    best = max(merits.values(), default=0)
    if best <= _NAMED and (assay := _assay_column(columns)):
        raise MissingColumnError(
            Advice(
                f"There is no class column: each row holds one measurement (see {assay!r}), not one specimen. "
                f"Give each specimen one row, with a column for its class, or name the class column.",
                Remedy.LABEL,
            )
        )
    if not merits:
        raise MissingColumnError(
            Advice(
                f"There is no class column: none of {listed(columns.names)} holds 2 to {_MOST_LEVELS} recurring names. "
                f"Add one, or name it.",
                Remedy.LABEL,
            )
        )
    tied = [column for column, merit in merits.items() if merit == best]
    label = tied[-1] if tied[-1] == len(columns.names) - 1 else tied[0]
    rivals = [columns.names[column] for column, merit in merits.items() if column != label and merit >= min(best, 3)]
    if rivals or best < 3:
        others = f"; it could also be {listed(rivals)}" if rivals else ""
        notes.append(Advice(f"The class column was guessed to be {columns.names[label]!r}{others}.", Remedy.LABEL))
    return label


def _assay_column(columns: _Columns) -> str | None:
    """Recognise an instrument's long export, in which every sample returns once for each assay."""

    def recurs(column: int) -> bool:
        return 1 < len(set(columns.body.cells[:, column])) <= columns.specimens / 2

    named = list(enumerate(columns.words))
    assays = [column for column, name in named if vocabulary.ASSAY_NAME.fullmatch(name) and recurs(column)]
    samples = (column for column, name in named if vocabulary.ID_NAME.fullmatch(name) and recurs(column))
    for sample in samples if assays else ():
        pairs = set(zip(columns.body.cells[:, sample], columns.body.cells[:, assays[0]], strict=True))
        if len(pairs) >= 2 * len(set(columns.body.cells[:, sample])):
            return columns.names[assays[0]]
    return None
