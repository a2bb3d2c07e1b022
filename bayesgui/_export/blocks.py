"""Blocks of cells as tabbed text, as spreadsheets exchange them on the clipboard."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from bayesgui._core.arrays import Indices
from bayesgui._export.spreadsheets import Cell, guarded, unguarded
from bayesgui._presenting.specimen_table import SpecimenTable

# A cell is quoted only if its quote closes at its end. Otherwise a stray quote would swallow the rows that follow.
_CELL = re.compile(r'(?:"(?P<quoted>(?:[^"\t]|"")*)"|(?P<plain>[^\t\n]*))(?P<end>[\t\n])')


def block_text(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(guarded, row) for row in rows)
    return text.getvalue()


def specimen_text(table: SpecimenTable, rows: Indices, columns: Sequence[int], headed: bool) -> str:
    headings = [[table.headings[column] for column in columns]] if headed else []
    return block_text([*headings, *zip(*(table.cells(column, rows) for column in columns), strict=True)])


def block_cells(text: str) -> list[list[str]]:
    """Rows of one width. A blank row counts, even at the end."""
    if not text:
        return []
    rows: list[list[str]] = [[]]
    for cell in _CELL.finditer(re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"):
        rows[-1].append(unguarded(cell["plain"] if cell["quoted"] is None else cell["quoted"].replace('""', '"')))
        if cell["end"] == "\n":
            rows.append([])
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows[:-1]]
