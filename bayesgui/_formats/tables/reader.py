"""Run the steps from a file to a `ImportedTable`, keeping each guess so that a failed reading can still be shown."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy, advice_of, located
from bayesgui._formats.tables import delimited
from bayesgui._formats.tables.grid import EMPTY, MISSING, NUMBER, Grid
from bayesgui._formats.tables.header import guess_header, guess_orientation
from bayesgui._formats.tables.layout import Layout, lay_out, turned
from bayesgui._formats.tables.levels import clean_levels
from bayesgui._formats.tables.measurements import guess_decimal, read_measurements
from bayesgui._formats.tables.model import ImportedTable, Preview, ReadOptions
from bayesgui._formats.tables.roles import ColumnRoles, MissingColumnError, assign_roles
from bayesgui._formats.tables.vocabulary import listed, tidy
from bayesgui._formats.tables.workbook import Workbook, is_workbook

_GUESS_ALL = ReadOptions()
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 60


SPECIMEN_SHEET = "Specimens"


def read_table(path: Path, options: ReadOptions = _GUESS_ALL) -> ImportedTable:
    """Read delimited text or a workbook, or raise an `InputError` that names the file, the place and the cause."""
    return _Reading(options).run(Path(path))


def read_text(text: str, options: ReadOptions = _GUESS_ALL) -> ImportedTable:
    """Read pasted text, which may be a single row with no header."""
    return _Reading(options).run(text)


def preview(source: Path | str, options: ReadOptions = _GUESS_ALL) -> Preview:
    """Read a file, or pasted text, as far as it can be read."""
    reading = _Reading(options)
    try:
        table, problem = reading.run(source), ""
    except InputError as error:
        table, problem = None, advice_of(error)
    return Preview(table, problem, reading.options, reading.sheets, reading.columns, reading.cells)


class _Reading:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.sheets: tuple[str, ...] = ()
        self.columns: tuple[str, ...] = ()
        self.cells: tuple[tuple[str, ...], ...] = ()
        self.notes: list[str] = []
        self.checksum = ""

    def run(self, source: Path | str) -> ImportedTable:
        try:
            self.options = _checked(self.options)
            data = source.encode(errors="replace") if isinstance(source, str) else _read_bytes(source)
            self.checksum = hashlib.sha256(data).hexdigest()
            if isinstance(source, str):
                self._settle(sheet=None, encoding=None)
                return self._from_text(data.decode())
            return self._from_workbook(data) if is_workbook(data) else self._from_text(self._decode(data))
        except InputError as error:
            name = "Pasted text" if isinstance(source, str) else source.name
            sheet = f", sheet {self.options.sheet!r}" if self.options.sheet in self.sheets else ""
            raise located(f"{name}{sheet}", error) from None

    def _settle(self, **choices: Any) -> None:
        self.options = replace(self.options, **choices)

    def _show(self, grid: Grid, columns: tuple[str, ...] = ()) -> None:
        self.columns = columns
        self.cells = tuple(map(tuple, grid.cells[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].tolist()))

    def _decode(self, data: bytes) -> str:
        text, encoding = delimited.decode(data, self.options.encoding)
        if self.options.encoding is None and encoding == "cp1252" and not text.isascii():
            self.notes.append(
                Advice(
                    "The text was read as Windows-1252. If names look wrong, name another encoding.", Remedy.ENCODING
                )
            )
        self._settle(sheet=None, encoding=encoding)
        return text

    def _from_text(self, text: str) -> ImportedTable:
        lines = delimited.split_lines(text)
        self.cells = tuple((line[:1000],) for line in lines[:_PREVIEW_ROWS])
        separator = self.options.separator or delimited.guess_separator(lines, self.options.decimal)
        self._settle(separator=separator)
        return self._from_grid(delimited.read_grid(lines, separator))

    def _from_workbook(self, data: bytes) -> ImportedTable:
        """Read our own sheet of specimens, or else the one with the most numbers, if it has the columns needed."""
        book = Workbook(data)
        self.sheets = book.sheets
        self._settle(encoding=None, separator=None)
        grids, asked = book.grids(self.options.sheet), self.options
        ranked = sorted(
            grids, key=lambda sheet: (sheet != SPECIMEN_SHEET, -np.count_nonzero(grids[sheet].kinds == NUMBER))
        )

        def attempt(sheet: str) -> ImportedTable:
            others = [other for other in grids if other != sheet]
            self.notes = [Advice(f"Sheet {sheet!r} was read, not {listed(others)}.", Remedy.SHEET)] if others else []
            self.options = replace(asked, sheet=sheet)
            return self._from_grid(grids[sheet])

        for sheet in ranked if len(ranked) > 1 else ():
            try:
                return attempt(sheet)
            except MissingColumnError:
                continue
        return attempt(ranked[0])  # the only sheet, or the one whose problem is worth showing

    def _from_grid(self, grid: Grid) -> ImportedTable:
        self._show(grid)
        if not grid.kinds.any():
            raise InputError("There is nothing in it.")
        if self.options.specimens_in is None:
            self._settle(specimens_in=guess_orientation(grid, self.options))
        row_word = "row"
        if self.options.specimens_in == "columns":
            grid, row_word = turned(grid, self.options.separator), "column"
            self.notes.append(Advice("Each column was read as one specimen.", Remedy.SPECIMENS_IN))

        header_row = self.options.header_row
        if header_row is None:
            header = guess_header(grid)
            header_row = 0 if header is None else int(grid.row_numbers[header])
            self._settle(header_row=header_row)
        layout = lay_out(grid, header_row, row_word, self.options.separator, self.notes)
        self._show(layout.body, layout.names)

        roles = assign_roles(layout, self.options, self.notes)
        self._settle(
            label="" if roles.label is None else layout.names[roles.label],
            id_column="" if roles.id_column is None else layout.names[roles.id_column],
            features=tuple(layout.names[column] for column in roles.in_use),
        )
        return self._table(layout, roles)

    def _table(self, layout: Layout, roles: ColumnRoles) -> ImportedTable:
        body, names = layout.body, layout.names

        def levels(column: int) -> list[str | None]:
            return clean_levels(body.cells[:, column].tolist(), names[column], self.notes)

        features = sorted(roles.numeric + roles.categorical)
        if not features:
            raise MissingColumnError(f"No column holds measurements; the columns are {listed(names)}.")
        numeric = np.isin(np.arange(len(names)), roles.numeric)
        decimal = self.options.decimal or guess_decimal(layout, numeric, self.options.separator, self.notes)
        self._settle(decimal=decimal)
        values = read_measurements(layout, numeric, decimal, self.notes)
        odd = (np.isnan(values) & numeric & (body.kinds != EMPTY) & (body.kinds != MISSING))[:, features]

        categories = {}
        for feature in np.flatnonzero(~numeric[features]).tolist():
            cleaned = levels(features[feature])
            categories[feature] = tuple(sorted({level for level in cleaned if level is not None}))
            codes: dict[str | None, int] = {level: code for code, level in enumerate(categories[feature])}
            values[:, features[feature]] = [codes.get(level, np.nan) for level in cleaned]

        labels = [None] * len(values) if roles.label is None else levels(roles.label)
        ids = [""] * len(values) if roles.id_column is None else map(tidy, body.cells[:, roles.id_column])
        return ImportedTable(
            options=self.options,
            sheets=self.sheets,
            columns=names,
            feature_names=tuple(names[column] for column in features),
            values=values.take(features, axis=1),
            categories=categories,
            odd_cells={(row, at): body.cells[row, features[at]] for row, at in np.argwhere(odd).tolist()},
            labels=tuple(labels),
            ids=tuple(ids),
            rows=tuple(body.row_numbers.tolist()),
            notes=tuple(self.notes),
            checksum=self.checksum,
        )


def _checked(options: ReadOptions) -> ReadOptions:
    separator = "\t" if options.separator in ("tab", r"\t") else options.separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n\0'):
        raise InputError(Advice(f"The separator must be one character or 'tab', not {separator!r}.", Remedy.SEPARATOR))
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    if options.specimens_in not in (None, "rows", "columns"):
        raise InputError(f"Specimens must be in 'rows' or 'columns', not {options.specimens_in!r}.")
    if options.header_row is not None and options.header_row < 0:
        raise InputError(
            Advice(f"The header must be a row's number, or 0 for none, not {options.header_row}.", Remedy.HEADER_ROW)
        )
    return replace(options, separator=separator)


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from None
