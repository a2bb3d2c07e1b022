"""Run the steps from a file to an `ImportedTable`, keeping each guess so that a failed reading can still be shown."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from bayesgui._errors import Advice, InputError, Remedy, advice_of, located
from bayesgui._formats.files import is_a_file
from bayesgui._formats.tables import sample_sheet
from bayesgui._formats.tables.files import containers, delimited, geo, parquet, prism, prism_package, spss_and_stata
from bayesgui._formats.tables.files.containers import unpacked
from bayesgui._formats.tables.files.workbook import Workbook, handle_hidden_cells, is_workbook
from bayesgui._formats.tables.grid import NUMBER, TEXT, Grid
from bayesgui._formats.tables.guessing.assembly import table_of, with_words_missing
from bayesgui._formats.tables.guessing.column_roles import assign_roles
from bayesgui._formats.tables.guessing.contact_details import without_contact_details
from bayesgui._formats.tables.guessing.units_in_cells import without_units_in_cells
from bayesgui._formats.tables.instruments import Instrument, instrument_of_grid, instrument_of_lines
from bayesgui._formats.tables.layouts import feature_rows, shape
from bayesgui._formats.tables.layouts.blocks import Block, blocks_of, chosen_block
from bayesgui._formats.tables.layouts.header import full_rows, guess_header, guess_orientation
from bayesgui._formats.tables.layouts.layout import Layout, MissingColumnError, lay_out, turned
from bayesgui._formats.tables.layouts.long import check_long_size
from bayesgui._formats.tables.model import (
    CLASS_COLUMNS,
    PASTED,
    ImportedTable,
    InformationalNote,
    Notes,
    Preview,
    ReadOptions,
    checked_options,
)
from bayesgui._formats.tables.reshaping import reshaped, value_name
from bayesgui._formats.tables.sample_sheet import candidate_layouts_of_file
from bayesgui._formats.tables.vocabulary import folded, quoted_list
from bayesgui._study.columns import Column

_GUESS_ALL = ReadOptions()
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 60
_QPCR_RESULTS = re.compile(r"(primary[ _])?results?", re.IGNORECASE)
_QPCR_CYCLES = re.compile(r"(amplification|raw|multicomponent|melt curve)[ _].*", re.IGNORECASE)  # far more numbers
SPECIMEN_SHEET = "Specimens"


def read_table(path: Path, options: ReadOptions = _GUESS_ALL) -> ImportedTable:
    """Read a file, or raise an `InputError` that names the file, the place and the cause."""
    reader = _Reader(_with_earlier_sheet(Path(path), options))
    return reader.run(Path(path))


def read_text(text: str, options: ReadOptions = _GUESS_ALL, name: str = PASTED) -> ImportedTable:
    """Read pasted text, which may be a single row with no header."""
    return _Reader(options).run(text, name)


def preview(source: Path | str, options: ReadOptions = _GUESS_ALL) -> Preview:
    """Read a file, or pasted text, as far as it can be read."""
    reader = _Reader(options if isinstance(source, str) else _with_earlier_sheet(source, options))
    try:
        table, problem = reader.run(source), ""
    except InputError as error:
        table, problem = None, advice_of(error)
    return Preview(
        table, problem, reader.options, reader.sheets, reader.columns, reader.cells, reader.headings, reader.blocks
    )


def _with_earlier_sheet(path: Path, options: ReadOptions) -> ReadOptions:
    """Reuse the first table's sample sheet, if it is beside this file or in it, and lists this file's specimens."""
    if options.sample_sheet is None and options.like and (name := options.like.sample_sheet):
        # In the table's own folder, wherever the program was started.
        tried = replace(options, sample_sheet=str(path.parent / name) if is_a_file(path.parent / name) else name)
        with suppress(InputError):
            _Reader(tried).run(path)
            return tried
    return options


class _Reader:
    """Reads one table, and keeps the options and cells that it has reached for the preview."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = self._asked = options
        self.sheets: tuple[str, ...] = ()
        self.columns: tuple[str, ...] = ()
        self.headings: tuple[str, ...] = ()
        self.blocks: tuple[str, ...] = ()
        self.cells: tuple[tuple[str, ...], ...] = ()
        self.notes = Notes()
        self._folder = Path()
        self._book: Workbook | None = None

    def run(self, source: Path | str, name: str = PASTED) -> ImportedTable:
        try:
            self.options = checked_options(self.options)
            data = source.encode(errors="replace") if isinstance(source, str) else _read_bytes(source)
            if isinstance(source, str):
                self._settle(sheet=None, encoding=None)
                table = self._from_text(data.decode())
            else:
                self._folder = source.parent
                table = self._from_bytes(unpacked(data, bool(self.options.long)))
        except InputError as error:
            name = name if isinstance(source, str) else source.name
            sheet = f", sheet {self.options.sheet!r}" if self.options.sheet in self.sheets else ""
            raise located(f"{name}{sheet}", error) from None
        self.options = table.options
        return replace(table, sheets=self.sheets, checksum=hashlib.sha256(data).hexdigest())

    def _settle(self, **choices: Any) -> None:
        self.options = replace(self.options, **choices)

    def _show(self, grid: Grid, columns: tuple[str, ...] = ()) -> None:
        self.columns = columns
        self.cells = tuple(map(tuple, grid.cells[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].tolist()))

    def _from_bytes(self, data: bytes) -> ImportedTable:
        if prism_package.is_prism_package(data):
            return self._from_prism(prism_package.tables_of(data))
        if is_workbook(data):
            return self._from_workbook(data)
        if prism.is_prism(data):
            return self._from_prism(prism.tables_of(data))
        if parquet.is_parquet(data):
            self._settle(sheet=None, separator=None, encoding=None)
            return self._from_plain(parquet.read_parquet(data, self.notes))
        if spss_and_stata.is_spss_or_stata(data):
            self._settle(sheet=None, separator=None)
            return self._from_plain(spss_and_stata.read_spss_or_stata(data, self.options.encoding, self.notes))
        containers.check_text(containers.pieces_of(data), bool(self.options.long))
        return self._from_text(self._decode(data))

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
        if "[Results]" in text:
            lines = delimited.results_section(lines)
        self.cells = tuple((line[:1000],) for line in lines[:_PREVIEW_ROWS])
        if geo.is_geo(lines):
            self._settle(separator=None, decimal=self.options.decimal or ".")
            return self._from_specimens(geo.read_geo(lines, self.notes), self._sample_sheets())
        if found := instrument_of_lines(lines):
            instrument, separator = found[0], self.options.separator or found[1]
            if instrument.is_needed:
                lines = [line * is_needed for line, is_needed in zip(lines, instrument.is_needed(lines), strict=True)]
            self._settle(separator=separator)
            if not any(lines):
                raise InputError("It is cut short before its table. Get a whole copy.")
            return self._from_instrument(instrument, delimited.read_grid(lines, separator))
        separator = self.options.separator or delimited.guess_separator(lines, self.options.decimal)
        self._settle(separator=separator)
        is_long = bool(self.options.long) or containers.looks_long(text[:20_000].encode(errors="replace"))
        if is_long:
            check_long_size(lines, separator, self.options)
        grid = delimited.read_grid(lines, separator, is_long)
        del lines  # a long table's take as much memory as its cells
        return self._from_grid(grid)

    def _from_instrument(self, instrument: Instrument, grid: Grid) -> ImportedTable:
        self._show(grid)
        if instrument.blocks:
            blocks = instrument.blocks(grid)
            is_one_run = f"{instrument.usual_block} (2)" not in (titles := [each.title for each in blocks])
            block = self._choose_block(
                blocks, instrument.usual_block if is_one_run and instrument.usual_block in titles else ""
            )
            grid = instrument.checked(block, grid, self.notes)
        return self._from_specimens(instrument.read(grid, self.notes), self._sample_sheets())

    def _choose_block(self, blocks: list[Block], usual: str = "") -> Grid:
        options, titles = self.options, tuple(each.title for each in blocks)
        self.blocks = titles if len(blocks) > 1 else ()
        earlier = options.like.block if options.like and options.like.block in titles else ""
        block = chosen_block(blocks, options.block or earlier or usual, options.header_row)
        if self.blocks:
            self._settle(block=block.title)
            self.notes.append(Advice(f"Of its {len(blocks)} blocks, {block.title!r} was read.", Remedy.BLOCK))
        return block.grid

    def _from_prism(self, tables: dict[str, prism.DataTable]) -> ImportedTable:
        self.sheets, wanted = tuple(tables), self.options.sheet
        names = [name for name in tables if wanted is None or folded(name) == folded(wanted)]
        if not names:
            raise InputError(
                Advice(f"There is no table {wanted!r}. Choose one of {quoted_list(self.sheets)}.", Remedy.SHEET)
            )
        self._settle(encoding=None, separator=None, decimal=".")

        def attempt(name: str) -> ImportedTable:
            self._start_sheet(name, names)
            layout = prism.layout_of(tables[name], value_name(self.options, name), self.notes)
            if not layout.markers:
                return self._from_plain(layout)
            self._settle(specimens_in=CLASS_COLUMNS)
            return self._from_specimens(layout, self._sample_sheets())

        asked = self.options
        for name in names if len(names) > 1 else ():
            with suppress(InputError):
                return attempt(name)
            self.options = asked
        return attempt(names[0])

    def _start_sheet(self, sheet: str, among: list[str]) -> None:
        self.notes = Notes()
        if others := [other for other in among if other not in (sheet, self.options.sample_sheet)]:
            self.notes.append(Advice(f"Sheet {sheet!r} was read, not {quoted_list(others)}.", Remedy.SHEET))
        self._settle(sheet=sheet)

    def _from_workbook(self, data: bytes) -> ImportedTable:
        """Read our own sheet of specimens, or else the one with the most numbers, if it has the columns needed."""
        self._book = book = Workbook(data)
        self.sheets = book.sheets
        self._settle(encoding=None, separator=None)
        grids, asked = book.grids(self.options.sheet), self.options
        results = [sheet for sheet in grids if _QPCR_RESULTS.fullmatch(sheet)]
        usual = results[0] if results and any(map(_QPCR_CYCLES.fullmatch, grids)) else SPECIMEN_SHEET
        numbers = {sheet: np.count_nonzero(grid.kinds == NUMBER) for sheet, grid in grids.items()}
        ranked = sorted(
            grids,
            key=lambda sheet: (folded(sheet) == folded(asked.sample_sheet or ""), sheet != usual, -numbers[sheet]),
        )
        # One that is mostly words may hold the classes that another lacks.
        worded = [sheet for sheet in ranked if numbers[sheet] <= np.count_nonzero(grids[sheet].kinds == TEXT)]

        def attempt(sheet: str, companion: str | None = asked.sample_sheet) -> ImportedTable:
            self.options = replace(asked, sample_sheet=companion)
            self._start_sheet(sheet, list(grids))
            return self._from_grid(grids[sheet])

        ranked = [sheet for sheet in ranked if usual == SPECIMEN_SHEET or not _QPCR_CYCLES.fullmatch(sheet)]
        for sheet in ranked if len(ranked) > 1 else ():
            with suppress(MissingColumnError):
                return attempt(sheet)
            for companion in worded if asked.sample_sheet is None and sheet == ranked[0] else ():
                with suppress(MissingColumnError):
                    if companion != sheet:
                        return attempt(sheet, companion)
        return attempt(ranked[0])  # the only sheet, or the one whose problem is worth showing

    def _from_grid(self, grid: Grid) -> ImportedTable:
        self._show(grid)
        if not grid.kinds.any():
            raise InputError("There is nothing in it.")
        if self._book and (instrument := instrument_of_grid(grid)):
            return self._from_instrument(instrument, grid)
        if not _own_sheet(grid, self.options.header_row):  # whose rows would pass for a small table
            grid = self._choose_block(blocks_of(grid, self.notes))
        options, row_word, sheets = self.options, "row", self._sample_sheets()
        if not sheets and options.specimens_in != "rows" and (own := _own_sheet(grid, options.header_row)):
            sheets = [own]
            self.notes.append(f"The rows above the header describe the specimens: {quoted_list(own.names[1:])}.")
        like_names = options.like.names_column if options.like else ""
        has_own_steps = (
            sheets
            or options.long
            or options.names_column
            or options.headings
            or (like_names and like_names in grid.cells[:_PREVIEW_ROWS])
            or feature_rows.is_maxquant(grid.cells[0].tolist())
        )
        if not has_own_steps and (options.specimens_in or guess_orientation(grid, options)) == "columns":
            self._settle(specimens_in="columns")
            grid, row_word = turned(grid, options.separator), "column"
            self.notes.append(Advice("Each column was read as one specimen.", Remedy.SPECIMENS_IN))

        header_row = options.header_row
        if header_row is None:
            header = guess_header(grid)
            if header is None and sheets:  # the specimens' ids may be numbers
                first = int(full_rows(grid).argmax())
                header = first if sample_sheet.best_link(grid.cells[first, 1:].tolist(), sheets) else None
            header_row = 0 if header is None else int(grid.row_numbers[header])
            self._settle(header_row=header_row)
        layout = lay_out(
            grid, header_row, row_word, options.separator, self.notes, joins_names=options.specimens_in != CLASS_COLUMNS
        )
        if self._book and options.sheet:
            layout = handle_hidden_cells(layout, self._book.scans[options.sheet], bool(options.skip_hidden), self.notes)
        return self._from_plain(layout, sheets) if row_word == "row" else self._from_specimens(layout, sheets)

    def _from_plain(self, layout: Layout, sheets: list[Layout] | None = None) -> ImportedTable:
        self._show(layout.body, layout.names)
        self.headings, sheets = layout.names, self._sample_sheets() if sheets is None else sheets
        layout = self._with_statements(layout)
        layout, self.options = reshaped(layout, self.options, sheets, self.notes)
        return self._from_specimens(layout, sheets)

    def _from_specimens(self, layout: Layout, sheets: list[Layout]) -> ImportedTable:
        layout.check_size()
        self._show(layout.body, layout.names)
        if sheets:
            layout = sample_sheet.joined(layout, sheets, self.options, self.notes)
        layout = self._with_statements(
            without_contact_details(without_units_in_cells(layout, self.options), self.options, self.notes)
        )
        self._show(layout.body, layout.names)
        roles = assign_roles(layout, self.options, self.notes)
        self._settle(
            label="" if roles.label is None else layout.names[roles.label],
            id_column="" if roles.id_column is None else layout.names[roles.id_column],
        )
        table, asked = table_of(layout, roles, self.options, self.notes), self._asked
        given = set(map(folded, filter(None, (asked.label, asked.id_column, asked.batch, *(asked.subject or ())))))

        def stated(column: Column) -> Column:
            if not column.is_feature:
                return Column.of_text(column.name)
            return column if column.role == "marker" else structs.replace(column, role_is_guessed=False)

        columns = tuple(stated(column) if folded(column.name) in given else column for column in table.columns)
        return replace(table, columns=columns)

    def _with_statements(self, layout: Layout) -> Layout:
        stated = frozenset(
            layout.names[layout.find(name, Remedy.ROLE)] for name in self.options.stated if layout.has(name)
        )
        return with_words_missing(replace(layout, stated=stated), self.options.missing or ())

    def _sample_sheets(self) -> list[Layout]:
        """Each way to read the sample sheet: another sheet of the workbook, or a file."""
        if not (name := self.options.sample_sheet):
            return []
        if self._book and folded(name) in map(folded, self.sheets):
            sheets = [
                each for grid in self._book.grids(name).values() for each in sample_sheet.candidate_layouts(grid, None)
            ]
        else:
            path = Path(name) if is_a_file(Path(name)) else self._folder / name
            if not is_a_file(path):
                among = f", nor is it one of the sheets {quoted_list(self.sheets)}" if self._book else ""
                raise InputError(Advice(f"There is no file {name!r}{among}.", Remedy.SAMPLE_SHEET))
            try:
                sheets = candidate_layouts_of_file(data := _read_bytes(path), self._asked.encoding)
            except InputError as error:
                raise located(f"The sample sheet {path.name}", error) from None
            checksum = hashlib.sha256(data).hexdigest()[:12]
            self.notes.append(InformationalNote(f"The sample sheet is {path.name} (SHA-256 {checksum}…)."))
        if not sheets:
            raise InputError(Advice(f"The sample sheet {name!r} holds no table.", Remedy.SAMPLE_SHEET))
        return sheets


def _own_sheet(grid: Grid, header_row: int | None) -> Layout | None:
    header = guess_header(grid) if header_row is None else int(np.searchsorted(grid.row_numbers, header_row))
    return shape.sheet_above(grid, header) if header and header < len(grid.cells) else None


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from None
