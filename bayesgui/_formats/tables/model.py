"""The values that go into and come out of the table reader, and the notes that its steps leave for the user."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from bayesgui._core.arrays import Matrix
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._study.changing import position_of_name
from bayesgui._study.columns import Column
from bayesgui._study.records import Reading, SkippedPart
from bayesgui._study.study import cell_text

CLASS_COLUMNS = "class-columns"
PASTED = "Pasted text"


class InformationalNote(str):
    """A note that only informs, and needs no action from the user."""


class Notes(list[str]):
    """Messages for the user about an import, and each row or column that was left out."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: list[SkippedPart] = []

    def leave_out(self, place: int, title: str, reason: str) -> None:
        self.skipped.append((int(place), title, reason))

    def leave_out_rows(self, places: list[int], row_word: str, reason: str) -> None:
        self.skipped += [(place, f"{row_word} {place}", reason) for place in places]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. None means "guess"."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character or "tab"; " " means runs of blanks
    decimal: str | None = None  # "." or ","
    header_row: int | None = None  # from 1; 0 means no header; a column number if specimens are in columns
    specimens_in: str | None = None  # "rows", "columns" or CLASS_COLUMNS
    label: str | None = None  # the class column; "" means there is none
    id_column: str | None = None  # "" means there is none
    features: tuple[str, ...] | None = None  # columns that must be features
    stated: tuple[str, ...] = ()  # columns whose role or kind the user gives, and which are thus no class or id
    described: tuple[str, ...] = ()  # others that the user will describe, which thus need no note
    long: tuple[str, str] | None = None  # the columns of names and of values, if each row is one measurement
    sample_sheet: str | None = None  # another sheet, or a file; "" means there is none
    names_column: str | None = None  # if each row is a feature
    headings: str | None = None  # how the specimens' headings then begin or end
    subject: tuple[str, ...] | None = None  # () means that the rows are of separate subjects
    batch: str | None = None  # "" means there is none
    missing: tuple[str, ...] | None = None  # further texts that mean "not measured"
    skip_hidden: bool | None = None
    block: str | None = None  # its title, or its number from 1
    like: Reading | None = None  # how an earlier table was read, to go before any guess that it fits
    like_subject: tuple[str, ...] = ()  # and the columns by which its study knows subjects and batches
    like_batch: str = ""


@dataclass(frozen=True, eq=False)
class ImportedTable:
    """The specimens of one file."""

    options: ReadOptions  # as used, with the guesses filled in
    columns: tuple[Column, ...]  # in file order, each with its guessed role and kind
    values: Matrix  # (specimens, features); NaN if missing or odd; positions among any levels
    odd_cells: dict[tuple[int, int], str]  # (specimen, feature) -> text such as "<LOD"
    labels: tuple[str | None, ...]
    ids: tuple[str, ...]
    rows: tuple[int, ...]  # from 1; column numbers if specimens are in columns
    notes: tuple[str, ...]
    exclusions: tuple[str, ...]  # by specimen: the reason, or ""
    texts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the other columns, and any subject or batch
    subject: tuple[str, ...] = ()  # the columns that name subjects, as the user or the layout says
    suspected: tuple[str, ...] = ()  # columns that only seem to name subjects
    skipped: tuple[SkippedPart, ...] = ()
    sheets: tuple[str, ...] = ()
    checksum: str = ""  # SHA-256 of the bytes

    @cached_property
    def features(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.is_feature)

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    def cells(self, name: str) -> list[str] | None:
        """A column as words, whatever it was taken for; None if there is no such column."""
        if (place := position_of_name(name, self.column_names)) is not None:
            name = self.column_names[place]
        if name in self.texts:
            return list(self.texts[name])
        if name in (self.options.id_column, self.options.label):
            return list(self.ids) if name == self.options.id_column else [label or "" for label in self.labels]
        if name not in self.feature_names:
            return None
        levels = self.features[column := self.feature_names.index(name)].levels
        return [
            self.odd_cells.get((row, column), "")
            if value != value
            else cell_text(levels[int(value)] if levels else value)
            for row, value in enumerate(self.values[:, column].tolist())
        ]


@dataclass(frozen=True, eq=False)
class Preview:
    """How far a reading got, with enough of the file for the user to correct it."""

    table: ImportedTable | None
    problem: str
    options: ReadOptions
    sheets: tuple[str, ...]
    columns: tuple[str, ...]  # empty if no header was settled; `cells` then holds the raw rows
    cells: tuple[tuple[str, ...], ...]
    headings: tuple[str, ...] = ()  # of the file itself, before any step that gives it other columns
    blocks: tuple[str, ...] = ()  # their titles, if there are several


def checked_options(options: ReadOptions) -> ReadOptions:
    separator = "\t" if options.separator in ("tab", r"\t") else options.separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n\0'):
        raise InputError(Advice(f"The separator must be one character or 'tab', not {separator!r}.", Remedy.SEPARATOR))
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    if options.specimens_in not in (None, "rows", "columns", CLASS_COLUMNS):
        raise InputError(f"Specimens must be in 'rows', 'columns' or {CLASS_COLUMNS!r}, not {options.specimens_in!r}.")
    if options.long and options.specimens_in not in (None, "rows"):
        message = "A table with one row for each measurement cannot also have its specimens in columns."
        raise InputError(Advice(message, Remedy.LONG, Remedy.SPECIMENS_IN))
    if options.header_row is not None and options.header_row < 0:
        raise InputError(
            Advice(f"The header must be a row's number, or 0 for none, not {options.header_row}.", Remedy.HEADER_ROW)
        )
    return replace(options, separator=separator)
