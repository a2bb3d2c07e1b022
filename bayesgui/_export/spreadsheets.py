"""Rows of cells as CSV, a workbook or tabbed text, with every digit kept and no text taken for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._presenting.specimen_table import SpecimenTable
from bayesgui._presenting.table import Cell, Columns

_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384  # of an xlsx sheet
_MOST_DIGITS = 15  # that a spreadsheet keeps of a number
LONGEST_CELL = 32_767  # characters
_MEASURED_ROWS = 200  # for the widths of the columns
# A cell is quoted only if its quote closes at its end. Otherwise a stray quote would swallow the rows that follow.
_CELL = re.compile(r'(?:"(?P<quoted>(?:[^"\t]|"")*)"|(?P<plain>[^\t\n]*))(?P<end>[\t\n])')


def has_too_long_a_cell(sheet: Columns) -> bool:
    cells = chain(sheet, *sheet.values())
    return any(isinstance(cell, str) and len(cell) > LONGEST_CELL for cell in cells)


def fits_a_workbook(sheet: Columns) -> bool:
    return max(map(len, sheet.values()), default=0) < _MOST_ROWS and len(sheet) <= _MOST_COLUMNS


def csv_file(sheet: Columns) -> bytes:
    """The sheet as CSV with a byte-order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(escape_formula, map(_plain, row)) for row in _rows(sheet))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def workbook_file(sheets: dict[str, Columns]) -> bytes:
    """An xlsx file of `sheets`, which are keyed by title."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for title, sheet in sheets.items():
            page = add_exact_sheet(book, title)
            page.freeze_panes(1, 0)
            for number, row in enumerate(_rows(sheet)):
                page.write_row(number, 0, map(_plain, row), None if number else bold)
            for column, (heading, cells) in enumerate(sheet.items()):
                page.set_column(column, column, _width([heading, *cells[:_MEASURED_ROWS]]))
    return file.getvalue()


def _rows(sheet: Columns) -> Iterable[Iterable[Cell]]:
    return chain([sheet], zip(*sheet.values(), strict=True))


def add_exact_sheet(book: Any, title: str) -> Any:
    """Add a sheet on which XlsxWriter neither turns text into formulas and links, nor rounds numbers to 16 digits."""
    page = book.add_worksheet(title)
    page.add_write_handler(str, _write_text)
    page.add_write_handler(
        float, lambda page, row, column, value, *style: page.write_number(row, column, _Exact(value), *style)
    )
    page.add_write_handler(int, _write_long_integer)
    return page


def _write_text(page: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Write text, cut to fit its cell. XlsxWriter would give up the rest of the row if it had to cut the text."""
    return page.write_string(row, column, text[:LONGEST_CELL], *style) if text else 0


def _write_long_integer(page: Any, row: int, column: int, value: int, *style: Any) -> int | None:
    """Write a long integer as text, since a rounded seed is of no use. None leaves the cell to XlsxWriter."""
    return page.write_string(row, column, str(value), *style) if abs(value) >= 10**_MOST_DIGITS else None


class _Exact(float):
    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def _plain(cell: Cell) -> Cell:
    return cell.item() if isinstance(cell, np.generic) else cell


def escape_formula(cell: Cell) -> Cell:
    """The cell, with an apostrophe before any text that a spreadsheet would take for a formula."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text


def _width(cells: Iterable[Cell]) -> int:
    return min(max(10, *(len(cell) if isinstance(cell, str) else 0 for cell in cells)), 60) + 2


def to_tab_separated(rows: Iterable[Sequence[Cell]]) -> str:
    """Rows as tab-separated text, for the clipboard."""
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(escape_formula, row) for row in rows)
    return text.getvalue()


def specimen_text(table: SpecimenTable, rows: Indices, columns: Sequence[int], headed: bool) -> str:
    headings = [[table.headings[column] for column in columns]] if headed else []
    return to_tab_separated([*headings, *zip(*(table.cells(column, rows) for column in columns), strict=True)])


def parse_tab_separated(text: str) -> list[list[str]]:
    """Parse tab-separated text into rows of equal width. A blank row counts, even at the end."""
    if not text:
        return []
    rows: list[list[str]] = [[]]
    for cell in _CELL.finditer(re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"):
        rows[-1].append(
            unescape_formula(cell["plain"] if cell["quoted"] is None else cell["quoted"].replace('""', '"'))
        )
        if cell["end"] == "\n":
            rows.append([])
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows[:-1]]
