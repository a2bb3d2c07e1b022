"""The values that go into and come out of the table reader."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._study.preparation import Quantity
from bayesgui._study.records import Reading, Unread

CLASS_COLUMNS = "class-columns"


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
    long: tuple[str, str] | None = None  # the columns of names and of values, if each row is one measurement
    sample_sheet: str | None = None  # another sheet, or a file; "" means there is none
    names_column: str | None = None  # if each row is a feature
    headings: str | None = None  # how the specimens' headings then begin or end
    subject: tuple[str, ...] | None = None  # () means that the rows are of separate subjects
    batch: str | None = None  # "" means there is none
    missing: tuple[str, ...] | None = None  # further texts that mean "not measured"
    skip_hidden: bool | None = None
    like: Reading | None = None  # how an earlier table was read, to go before any guess that it fits
    like_subject: tuple[str, ...] = ()  # and the columns by which its study knows subjects and batches
    like_batch: str = ""


@dataclass(frozen=True, eq=False)
class ImportedTable:
    """The specimens of one file."""

    options: ReadOptions  # as used, with the guesses filled in
    columns: tuple[str, ...]
    feature_names: tuple[str, ...]  # every column that can be a feature, in file order
    values: NDArray[np.float64]  # (specimens, features); NaN if missing or odd; codes if categorical
    categories: dict[int, tuple[str, ...]]  # feature -> the names of its codes
    odd_cells: dict[tuple[int, int], str]  # (specimen, feature) -> text such as "<LOD"
    labels: tuple[str | None, ...]
    ids: tuple[str, ...]
    rows: tuple[int, ...]  # from 1; column numbers if specimens are in columns
    notes: tuple[str, ...]
    quantities: tuple[Quantity, ...]  # by feature
    exclusions: tuple[str, ...]  # by specimen: the reason, or ""
    texts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the columns of the subject and the batch
    subject: tuple[str, ...] = ()  # as the user or the layout says
    suspected: tuple[str, ...] = ()  # as it seems
    skipped: tuple[Unread, ...] = ()
    sheets: tuple[str, ...] = ()
    checksum: str = ""  # SHA-256 of the bytes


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
