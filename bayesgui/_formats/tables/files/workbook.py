"""The sheets of an xlsx, xls or ods workbook as grids, and what is hidden from the workbook's user."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bayesgui._core.arrays import Indices, Mask
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables.files import workbook_scan
from bayesgui._formats.tables.files.workbook_scan import UNCALCULATED, SheetScan
from bayesgui._formats.tables.grid import STRING, Cells, Grid, check_extent, grid_of, text_of
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.model import Notes
from bayesgui._formats.tables.vocabulary import folded, quoted_list
from bayesgui._limits import check_limit
from bayesgui._wording import counted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def handle_hidden_cells(layout: Layout, scan: SheetScan, skips: bool, notes: Notes) -> Layout:
    """Put hidden columns out of use. Hidden rows stay unless `skips`, as a filter may have been left on."""
    if count := list(scan.errors.values()).count(UNCALCULATED):
        notes.append(
            f"The file has no result for {counted(count, 'formula')}. Open it in a spreadsheet, let it calculate "
            "(Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and save it."
        )
    rows, columns = scan.hidden_rows, scan.hidden_columns
    if layout.row_word == "column":
        rows, columns = columns, rows
    body, word, other_word = layout.body, layout.row_word, "row" if layout.row_word == "column" else "column"
    if names := [
        name for name, hidden in zip(layout.names, _within(body.column_numbers, columns), strict=True) if hidden
    ]:
        notes.append(Advice(f"These {other_word}s are hidden in the workbook: {quoted_list(names)}.", Remedy.FEATURES))
    is_hidden = _within(body.row_numbers, rows)
    if numbers := body.row_numbers[is_hidden].tolist():
        fate = "were left out" if skips else "were read like the others"
        notes.append(
            Advice(f"These {word}s are hidden in the workbook, and {fate}: {quoted_list(numbers)}.", Remedy.HIDDEN)
        )
        if skips and is_hidden.all():
            raise InputError(Advice(f"Every {word} is hidden.", Remedy.HIDDEN))
        if skips:
            notes.leave_out_rows(numbers, word, "it is hidden in the workbook")
            body = body.rows(~is_hidden)
    return replace(layout, body=body, hidden=frozenset(names))


def _within(numbers: np.ndarray, spans: list[tuple[int, int]]) -> np.ndarray:
    """Mark which of the rising `numbers` lie in any of the (first, last) `spans`."""
    inside = np.zeros(len(numbers), bool)
    for first, last in spans:
        inside[np.searchsorted(numbers, first) : np.searchsorted(numbers, last, side="right")] = True
    return inside


def is_workbook(data: bytes) -> bool:
    """Whether the content is a workbook's. The extension cannot tell: instruments give the name .xls to plain text."""
    return data.startswith((_ZIP, _OLE))


class Workbook:
    def __init__(self, data: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._data = data
        with _refusing_damage():
            self.scans = workbook_scan.check_package(data) if data.startswith(_ZIP) else {}
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self._visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def grids(self, wanted: str | None) -> dict[str, Grid]:
        """Return the wanted sheet, or else every visible one that is not empty."""
        names = self._visible if wanted is None else [name for name in self.sheets if folded(name) == folded(wanted)]
        if wanted is not None and not names:
            raise InputError(
                Advice(f"There is no sheet {wanted!r}. Choose one of {quoted_list(self.sheets)}.", Remedy.SHEET)
            )
        grids: dict[str, Grid] = {}
        for name in names:
            with _refusing_damage():
                if name not in self.scans:
                    is_xlsx = self._data.startswith(_ZIP)
                    self.scans[name] = (
                        workbook_scan.scan_xlsx_sheet(self._data, name) if is_xlsx else workbook_scan.SheetScan()
                    )
                sheet = self._book.get_sheet_by_name(name)
                if sheet.end is not None:
                    check_extent(sheet.height, sheet.width, workbook_scan.extent_advice(name))
                    held = sum(grid.cells.size for grid in grids.values())
                    if held:
                        check_limit(
                            "cells", held + sheet.height * sheet.width, Advice("Choose one sheet.", Remedy.SHEET)
                        )
                    grids[name] = _grid(sheet, self.scans[name])
        if not grids:
            raise InputError("There is nothing in it.")
        return grids


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        raise InputError(
            f"It cannot be read as an xlsx, xls or ods workbook: it is damaged, protected by a password "
            f"or of another kind ({error})."
        ) from None


def _grid(sheet: "CalamineSheet", found: workbook_scan.SheetScan) -> Grid:
    # A formula with no result may lie outside what calamine takes for the sheet.
    first_row, first_column = sheet.start or (0, 0)
    corners = np.array([(first_row, first_column), sheet.end or (0, 0), *found.errors])
    (top, left), shape = corners.min(axis=0).tolist(), tuple(np.ptp(corners, axis=0) + 1)
    cells = np.zeros(shape, dtype=STRING)
    stored, is_copy = np.zeros((2, *shape), dtype=bool)
    across = slice(first_column - left, first_column - left + sheet.width)
    for index, row in enumerate(sheet.to_python(), first_row - top):
        if row.count("") < len(row):
            cells[index, across] = [text_of(value) for value in row]
            stored[index, across] = [isinstance(value, float) for value in row]
    for (row_index, column_index), text in found.errors.items():
        cells[row_index - top, column_index - left] = text

    _show_percentages(cells, stored, np.array(found.percent, int).reshape(-1, 2) - (top, left))
    # A class or an id merged over its specimens belongs to each of them. A merged title stays one cell.
    for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges or found.merged:
        if first_row >= top and first_column >= left:
            block = np.s_[first_row - top : last_row - top + 1, first_column - left : last_column - left + 1]
            if cells[block].size and np.count_nonzero(cells[first_row - top] != "") > 1:
                cells[block], stored[block], is_copy[block] = cells[block][0, 0], stored[block][0, 0], True
                is_copy[block][0, 0] = False

    used = np.flatnonzero(cells.astype(bool).any(axis=1))
    grid = grid_of(cells[index].tolist() for index in used)
    stored, is_copy = (each[used, : grid.cells.shape[1]] for each in (stored, is_copy))
    grid.by_comma[stored] = grid.by_point[stored]  # no decimal mark can change a stored number
    return replace(
        grid,
        row_numbers=used + top + 1,
        column_numbers=grid.column_numbers + left,
        is_copy=is_copy if is_copy.any() else None,
    )


def _show_percentages(cells: Cells, is_stored: Mask, places: Indices) -> None:
    """Write 0.12 as 12% where it is shown so, in a column that also has plain numbers which can be no fractions."""
    is_percent = np.zeros_like(is_stored)
    is_percent[tuple(places[((places >= 0) & (places < cells.shape)).all(axis=1)].T)] = True
    is_percent &= is_stored
    for column in np.flatnonzero(is_percent.any(axis=0)):
        shown, plain = is_percent[:, column], cells[is_stored[:, column] & ~is_percent[:, column], column].astype(float)
        # In a table whose specimens are columns, the percentages are one row among many.
        if (np.abs(plain) > 1).any() and shown.sum() > max(is_percent[shown].sum(axis=1).min(), 2) / 2:
            cells[shown, column] = [f"{100 * float(text):.12g}%" for text in cells[shown, column].tolist()]
