"""Which column is the class, which the id, and which hold numbers, levels or mere text."""

import re
from dataclasses import dataclass

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import FLAG, NUMBER, TEXT
from bayesgui._formats.tables.layouts.class_columns import could_be_class_columns
from bayesgui._formats.tables.layouts.layout import Layout, MissingColumnError
from bayesgui._formats.tables.levels import LevelOrder, clean_levels, order_of
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.vocabulary import quoted_list, words
from bayesgui._limits import LIMITS
from bayesgui._study.assay_controls import is_assay_control
from bayesgui._study.records import Reading

_MOST_LEVELS = LIMITS["classes"]
_NAMED = 4  # the lowest score of a column whose name suggests that it holds the classes
_MOST_STEPS = 40


@dataclass(frozen=True)
class ColumnRoles:
    """The columns that have each role, as indices into the layout."""

    label: int | None
    id_column: int | None
    numeric: list[int]
    worded: list[int]  # these have levels
    asked: list[int]  # to be the features in use
    class_is_doubted: bool


def assign_roles(layout: Layout, options: ReadOptions, notes: list[str]) -> ColumnRoles:
    columns, like = _Columns(layout), options.like or Reading()
    label_name = _first_known(layout, options.label, layout.label, like.label)
    id_name = _first_known(layout, options.id_column, layout.id_column, like.id_column)
    label = layout.find(label_name, Remedy.LABEL) if label_name else None
    id_column = layout.find(id_name, Remedy.ID_COLUMN) if id_name else None
    asked = list(dict.fromkeys(layout.find(name, Remedy.FEATURES) for name in options.features or ()))
    if label is not None and label in asked:
        raise InputError(
            Advice(f"{layout.names[label]!r} cannot be both the class and a feature.", Remedy.LABEL, Remedy.FEATURES)
        )

    stated_columns = {at for at, name in enumerate(layout.names) if name in layout.stated} - {label, id_column, *asked}
    taken = {label, id_column, *asked, *stated_columns}
    known = [at for at, name in enumerate(layout.names) if name in layout.markers and at not in taken]
    free = sorted(set(range(len(layout.names))) - taken - set(known))
    grouping = [*(options.subject or options.like_subject), options.batch or options.like_batch]
    stated = {layout.find(name, Remedy.SUBJECT) for name in grouping if name and layout.has(name)}
    is_doubted = False
    if label_name is None:
        label, is_doubted = _guess_label(layout, columns, free, stated, bool(options.long), notes)
    free = [column for column in free if column != label]
    ids = [column for column in free if columns.is_id(column)]
    if id_name is None and ids:
        id_column = max(ids, key=columns.score_as_id)
        if not columns.names_specimens(id_column):
            notes.append(Advice(f"{layout.names[id_column]!r} was taken to name the specimens.", Remedy.ID_COLUMN))
    unused = {*ids, *(column for column in free if vocabulary.DATE_NAME.search(columns.words[column]))}

    measured, wanted = columns.numeric | columns.only_flags, {*asked, *stated_columns}
    numeric, worded = known, []
    for column in sorted({*free, *wanted} - unused):
        if columns.order_in(column):
            worded.append(column)
        elif measured[column] or (
            column in wanted and (not columns.texts[column] or layout.names[column] in layout.markers)
        ):
            numeric.append(column)
        elif column in asked or columns.is_grouping(column):
            worded.append(column)
    return ColumnRoles(label, id_column, numeric, worded, asked, is_doubted)


def _first_known(layout: Layout, asked: str | None, given: str | None, earlier: str) -> str | None:
    """A column's name as the user gave it, or else as the layout did, or else as in an earlier table."""
    return next(
        (each for each in (asked, given) if each is not None), earlier if earlier and layout.has(earlier) else None
    )


class _Columns:
    """What each column's name and cells say about it."""

    def __init__(self, layout: Layout) -> None:
        self.names, self.body, self.has_header = layout.names, layout.body, layout.has_header
        self.words = [
            plain and ("" if vocabulary.has_unit(layout.heading(column)) else plain)
            for column, plain in enumerate(layout.words)
        ]
        self.specimens = len(self.body.cells)
        kinds = self.body.kinds
        self.texts, self.numbers = (kinds == TEXT).sum(axis=0), (kinds == NUMBER).sum(axis=0)
        self.numeric = self.body.numeric_columns()
        for column in np.flatnonzero(~self.numeric & (self.numbers > 2)):
            # Mostly one remark, such as "too low", among varied numbers.
            remarks, numbers = (set(self.body.cells[kinds[:, column] == kind, column]) for kind in (TEXT, NUMBER))
            self.numeric[column] = len(numbers) > 2 * len(remarks)
        self.has_flags = (kinds == FLAG).any(axis=0)
        self.only_flags = self.has_flags & (self.texts + self.numbers == 0)

        values = np.fmin(self.body.by_point, self.body.by_comma)
        self.whole = self.numeric & ~(values > np.floor(values)).any(axis=0) & ~self.has_flags
        self.lowest, self.highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        self.coded = self.whole & (self.highest < self.lowest + 100)
        self.rising = self.whole & (values[1:] > values[:-1]).all(axis=0)
        self.counting = self.rising & np.isin(self.lowest, (0, 1)) & (self.highest + 1 == self.lowest + len(values))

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

    def could_group(self, column: int) -> bool:
        """Whether it could hold classes: it is not one number throughout, nor another word in each of many rows."""
        if not self.texts[column]:
            return bool(self.lowest[column] != self.highest[column])
        return len(set(self.levels(column))) < max(self.specimens, 4)

    def order_in(self, column: int) -> LevelOrder | None:
        """The order of the column's words, if they are grades, titres or the like, among which a 0 may stand."""
        cells = set(self.body.cells[:, column].tolist()) if self.texts[column] else ()
        return order_of(self.levels(column)) if 0 < len(cells) <= _MOST_STEPS else None

    def is_id(self, column: int) -> bool:
        name = self.words[column]
        if not self.numeric[column]:
            if not self.texts[column] or vocabulary.REMARK_NAME.search(name) or self.order_in(column):
                return False
            cells = set(self.body.cells[:, column]) - {""}
            distinct = len(cells) >= 0.9 * self.specimens and not all(map(vocabulary.DATE.fullmatch, cells))
            return distinct or self.names_specimens(column)
        if not self.whole[column] and vocabulary.ID_NAME.fullmatch(name):  # such as 11.2, for a mouse and its well
            cells = set(self.body.cells[:, column].tolist())
            return len(cells) == self.specimens and all(re.fullmatch(r"\d+[.,]\d\d?", cell) for cell in cells)
        if not self.whole[column] or self.lowest[column] < 0:
            return False
        if vocabulary.COUNT_NAME.fullmatch(name) and not self.rising[column]:  # such as Patients
            return False
        if self.names_specimens(column) or (self.counting[column] and self.specimens >= 10):
            return True
        if self.has_header:
            unnamed_first = column == 0 and name == str(self.body.column_numbers[0]) and "2" not in self.names
            return unnamed_first or bool(self.rising[column] and vocabulary.ROW_NUMBER_NAME.fullmatch(name))
        # With no names to go by: long serial numbers in front of much smaller values.
        return column == 0 and len(self.names) > 2 and self.lowest[0] >= 10_000 > np.fmax.reduce(self.highest[1:])

    def names_specimens(self, column: int | None) -> bool:
        name = "" if column is None else self.words[column]
        return bool(vocabulary.ID_NAME.fullmatch(name) or vocabulary.SUBJECT_NAME.fullmatch(name))

    def score_as_id(self, column: int) -> tuple[bool, bool, bool, int]:
        cells = set(self.body.cells[:, column]) - {""}
        return len(cells) > self.specimens / 2, self.names_specimens(column), not self.counting[column], len(cells)

    def score_as_label(self, column: int) -> int:
        """Rank a column: 0 cannot be the class, 1 is a last resort, 2 holds codes, 3 words, `_NAMED` up says so."""
        name, numeric = self.words[column], self.numeric[column]
        if vocabulary.CLASS_NAME.fullmatch(name):
            return _NAMED + 2 if 0 < len(set(self.levels(column))) <= _MOST_LEVELS else 0
        if (numeric and not self.coded[column]) or vocabulary.REMARK_NAME.search(name):
            return 0
        covariate = vocabulary.COVARIATE_NAME.search(name) or vocabulary.SUBJECT_NAME.fullmatch(name)
        if vocabulary.is_bookkeeping(name) or vocabulary.RUN_HINT.search(name):
            return 0
        if not covariate and (vocabulary.CLASS_NAME.search(name) or vocabulary.CLASS_HINT.search(name)):
            return _NAMED + bool(vocabulary.CLASS_NAME.search(name)) if self.is_grouping(column) else 0
        if numeric:
            span = int(self.highest[column] - self.lowest[column])
            at_edge = column in (0, len(self.names) - 1)
            coded = (span == 1 or (at_edge and span <= 5)) and self.specimens >= 2 * (span + 1)
            return 2 if coded and not covariate and self.is_grouping(column) else 0
        if order := self.order_in(column):
            return 0 if order.is_of_an_assay else 1 if covariate else 3
        if self.is_grouping(column):
            return 1 if covariate or 2 * len(self.levels(column)) < self.specimens else 3
        # A few pasted rows may have one class, or no two specimens alike.
        levels = set(self.levels(column)) if self.texts[column] else set()
        serial = any(level[-1].isdigit() for level in levels) and column == 0
        few = 0 < len(levels) <= 3 and (self.specimens <= 3 or not self.has_header)
        return int(few and not serial and not covariate and not self.names_specimens(column))


def _guess_label(
    layout: Layout, columns: _Columns, free: list[int], stated: set[int], is_long: bool, notes: list[str]
) -> tuple[int, bool]:
    """The likeliest class column, and whether another could as well be it."""
    merits = {column: merit for column in free if (merit := columns.score_as_label(column))}
    if layout.markers:
        merits = {
            at: merit for at, merit in merits.items() if layout.names[at] in layout.facts or columns.could_group(at)
        }
    # A column that only tells the assay's controls from the specimens is no class.
    merits = {at: merit for at, merit in merits.items() if not _marks_only_controls(columns, at)}
    from_sheet = {at: merit for at, merit in merits.items() if layout.names[at] in layout.facts and merit > 1}
    merits = from_sheet or merits
    merits = {at: merit for at, merit in merits.items() if at not in stated or merit >= _NAMED} or merits
    best = max(merits.values(), default=0)
    if not merits or ((layout.markers or layout.facts) and best < 2):
        raise _no_class_column(layout, is_long)
    tied = [column for column, merit in merits.items() if merit == best]
    label = tied[-1] if tied[-1] == len(columns.names) - 1 else tied[0]
    rivals = [
        columns.names[column]
        for column, merit in merits.items()
        if column != label and merit >= min(best, 3 if best > _NAMED + 1 else 2)
    ]
    is_weak = best < (_NAMED if layout.markers else 3) or columns.names_specimens(label)
    if rivals or is_weak:
        others = f"; it could also be {quoted_list(rivals)}" if rivals else ""
        notes.append(Advice(f"The class column was guessed to be {columns.names[label]!r}{others}.", Remedy.LABEL))
    return label, bool(rivals or is_weak) and sum(merit > _NAMED + 1 for merit in merits.values()) != 1


def _marks_only_controls(columns: _Columns, column: int) -> bool:
    levels = set(columns.levels(column))
    others = [level for level in levels if not is_assay_control(level)]
    return len(others) < len(levels) and all(words(each) in ("sample", "unknown", "unkn") for each in others)


def _no_class_column(layout: Layout, is_long: bool) -> MissingColumnError:
    names = [name for name in layout.names if name not in layout.markers]
    lead = "each row holds one measurement, and " if is_long else ""
    message = (
        f"There is no class column: {lead}none of {quoted_list(names)} holds 2 to {_MOST_LEVELS} recurring names. "
    )
    if not layout.markers and could_be_class_columns(layout):
        message += "Name it, or add a sample sheet; or, if each column is a class, say so."
        return MissingColumnError(Advice(message, Remedy.LABEL, Remedy.SAMPLE_SHEET, Remedy.SPECIMENS_IN))
    return MissingColumnError(
        Advice(f"{message}Add a sample sheet, or name the column.", Remedy.SAMPLE_SHEET, Remedy.LABEL)
    )
