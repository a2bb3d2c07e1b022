"""Where a table comes from: a file, a data frame or a dictionary of columns."""

import csv
import io
import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from bayesgui._api.inputs import cell_texts
from bayesgui._errors import InputError
from bayesgui._formats.tables.model import ImportedTable, ReadOptions
from bayesgui._limits import check_limit

Source: TypeAlias = Any  # a path, a data frame, or a mapping from names to columns
_IN_MEMORY = "The table"


class Reader:
    """Reads tables for a program, and keeps what there is to say of them. The command line has its own."""

    def __init__(self, is_quiet: bool = False) -> None:
        self.notes: list[str] = []
        self.is_quiet = is_quiet  # its notes are only kept, even on the command line

    def tell(self, note: str) -> None:
        self.notes.append(note)

    def alert(self, message: str) -> None:
        """Say something that must not be missed."""
        warnings.warn(message, stacklevel=2)

    def table(self, source: Source, options: ReadOptions) -> ImportedTable:
        from bayesgui._formats.tables.reader import read_text

        if isinstance(source, str | PathLike):
            return self.file(Path(source), options)
        as_written = replace(options, separator=",", header_row=1, decimal=options.decimal or ".")
        table = read_text(_as_csv(source), as_written, _IN_MEMORY)
        is_by_row = table.options.specimens_in == "rows"
        return (
            replace(table, rows=tuple(row - 1 for row in table.rows)) if is_by_row else table
        )  # from 1, not the header

    def file(self, path: Path, options: ReadOptions) -> ImportedTable:
        from bayesgui._formats.tables.reader import read_table

        return read_table(path, options)


def source_name(source: Source) -> str:
    return Path(source).name if isinstance(source, str | PathLike) else _IN_MEMORY


def _as_csv(source: Source) -> str:
    """The table as text, so that it is read just as its file would be."""
    if not (hasattr(source, "columns") or hasattr(source, "keys")):
        raise InputError(f"Give a file's path, a data frame or a dictionary of columns, not {type(source).__name__}.")
    headings = list(source.columns if hasattr(source, "columns") else source.keys())
    if len(set(headings)) < len(headings):
        raise InputError("Two columns of the table have the same name. Rename one.")
    columns = [(str(heading), np.asarray(source[heading], object)) for heading in headings]
    if not columns or {cells.shape for _, cells in columns} != {columns[0][1].shape} or columns[0][1].ndim != 1:
        raise InputError("Each column of the table must be a list of cells, and all must be as long.")
    check_limit("cells", len(columns) * len(columns[0][1]))
    text = io.StringIO()
    names, cells = zip(*_index_of(source), *columns, strict=True)
    csv.writer(text, lineterminator="\n").writerows([names, *zip(*map(cell_texts, cells), strict=True)])
    return text.getvalue()


def _index_of(frame: Any) -> list[tuple[str, np.ndarray]]:
    """A pandas index as columns. One of unnamed numbers only counts the rows, and must not pass for a marker."""
    if not hasattr(frame, "iloc"):
        return []
    levels = (frame.index.get_level_values(level) for level in range(frame.index.nlevels))
    return [
        (str(level.name or "id"), np.asarray(level, object))
        for level in levels
        if (level.name or level.dtype.kind not in "iuf") and level.name not in frame.columns
    ]
