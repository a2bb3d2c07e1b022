"""The values that go into and come out of the table reader."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. None means "guess"."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character or "tab"; " " means runs of blanks
    decimal: str | None = None  # "." or ","
    header_row: int | None = None  # from 1; 0 means no header; a column number if specimens are in columns
    specimens_in: str | None = None  # "rows" or "columns"
    label: str | None = None  # the class column; "" means there is none
    id_column: str | None = None  # "" means there is none
    features: tuple[str, ...] | None = None  # columns that must be features


@dataclass(frozen=True, eq=False)
class ImportedTable:
    """The specimens of one file."""

    options: ReadOptions  # as used, with the guesses filled in
    sheets: tuple[str, ...]
    columns: tuple[str, ...]
    feature_names: tuple[str, ...]  # every column that can be a feature, in file order
    values: NDArray[np.float64]  # (specimens, features); NaN if missing or odd; codes if categorical
    categories: dict[int, tuple[str, ...]]  # feature -> the names of its codes
    odd_cells: dict[tuple[int, int], str]  # (specimen, feature) -> text such as "<LOD"
    labels: tuple[str | None, ...]
    ids: tuple[str, ...]
    rows: tuple[int, ...]  # from 1; column numbers if specimens are in columns
    notes: tuple[str, ...]
    checksum: str  # SHA-256 of the bytes


@dataclass(frozen=True, eq=False)
class Preview:
    """How far a reading got, with enough of the file for the user to correct it."""

    table: ImportedTable | None
    problem: str
    options: ReadOptions
    sheets: tuple[str, ...]
    columns: tuple[str, ...]  # empty if no header was settled; `cells` then holds the raw rows
    cells: tuple[tuple[str, ...], ...]
