"""A streaming look at a zipped workbook before calamine opens it.

calamine allocates the whole rectangle around a sheet's values, so two cells far apart can exhaust the memory and abort
the process. It also gives an error such as #N/A as an empty cell or as 0, and does not say what is hidden.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from bayesgui._errors import InputError
from bayesgui._formats.tables.grid import check_extent
from bayesgui._limits import LIMITS, check_limit

_LONGEST_CELL, _SHORTEST_CELL = 200, 25  # bytes of XML, for a typical cell at most and a filled one at least
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'[<:]c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_ERROR_CELL = re.compile(rb'[<:]c\s(?=[^>]*\bt="e")[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>.*?[<:]v>(#[^<]*)<', re.DOTALL)
_FORMULA_CELL = re.compile(
    rb'[<:]c\s(?![^>]*\bt="(?:e|str|b)")[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[^>]*>)\s*'
    rb"(?:<(?:\w+:)?v>([^<]*))?"
)
_HIDDEN = re.compile(rb'[<:](row|col)\s(?=[^>]*\bhidden="(?:1|true)")([^>]*)>')
_ATTRIBUTE = re.compile(rb'\b(r|min|max)="(\d+)"')
UNCALCULATED, _ERROR = "#UNCALCULATED!", "#ERROR!"
_LONGEST_STYLES = 2**24  # bytes
_MOST_ODS_ERRORS = 1_000_000


@dataclass
class SheetScan:
    """The error cells, percentages, merged ranges and hidden rows and columns of one sheet."""

    errors: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column, both from 0
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)  # corners, from 0; ods only
    percent: list[tuple[int, int]] = field(default_factory=list)  # the cells that are shown as percentages, from 0
    hidden_rows: list[tuple[int, int]] = field(default_factory=list)  # the first and the last, from 1
    hidden_columns: list[tuple[int, int]] = field(default_factory=list)


def extent_advice(sheet: str) -> str:
    return f"That is the extent of sheet {sheet!r}; look for a stray value far from the table."


def check_package(data: bytes) -> dict[str, SheetScan]:
    """Refuse what is too large to open. An ods file is scanned here, as calamine loads all its sheets at once."""
    with ZipFile(io.BytesIO(data)) as package:
        size = sum(part.file_size for part in package.infolist())
        if size > _LONGEST_CELL * LIMITS["cells"]:
            raise InputError(f"It unpacks to {size:,} bytes, too much for the limit of {LIMITS['cells']:,} cells.")
        if "content.xml" in package.namelist():
            parser = expat.ParserCreate()
            parser.StartElementHandler = (extent := _OdsExtent()).start
            parser.ParseFile(package.open("content.xml"))
            return extent.scans
        if "word/document.xml" in package.namelist():
            raise InputError("It is a Word document. Copy its table, and paste it here or into a spreadsheet.")
        if "xl/workbook.xml" not in package.namelist():
            raise InputError("It is a zip archive, but not an xlsx or ods workbook. Save the table as xlsx or CSV.")
    return {}


class _OdsExtent:
    """Follows the rows and cells of an ods file, any of which may say "repeat me a million times"."""

    def __init__(self) -> None:
        self.sheet, self.scans = "", {"": SheetScan()}
        self.top = self.described = 0
        self.row = self.column = self.height = self.width = self.earlier_cells = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.sheet = attributes.get("table:name", "")
            self.scans[self.sheet] = SheetScan()
            self.earlier_cells += self.height * self.width
            self.row = self.height = self.width = self.described = 0
            check_limit("cells", self.earlier_cells, "Save the sheet with the specimens as a file of its own.")
        elif tag == "table:table-column":
            first = self.described + 1
            self.described += int(attributes.get("table:number-columns-repeated", 1))
            if attributes.get("table:visibility", "visible") != "visible":
                self.scans[self.sheet].hidden_columns.append((first, self.described))
        elif tag == "table:table-row":
            self.top, self.column = self.row, 0
            self.row += int(attributes.get("table:number-rows-repeated", 1))
            if attributes.get("table:visibility", "visible") != "visible":
                self.scans[self.sheet].hidden_rows.append((self.top + 1, self.row))
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            left = self.column
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            is_filled = "office:value-type" in attributes or "table:formula" in attributes
            if is_filled and (self.row > self.height or self.column > self.width):
                self.height, self.width = self.row, max(self.width, self.column)
                check_extent(self.height, self.width, extent_advice(self.sheet))
            if is_filled:
                self._note_cell(left, attributes)

    def _note_cell(self, left: int, attributes: dict[str, str]) -> None:
        scan = self.scans[self.sheet]
        is_error = attributes.get("calcext:value-type") == "error"
        if is_error or "office:value-type" not in attributes:
            if len(scan.errors) + (self.row - self.top) * (self.column - left) > _MOST_ODS_ERRORS:
                raise InputError(f"Sheet {self.sheet!r} has over {_MOST_ODS_ERRORS:,} formulas with no result.")
            places = product(range(self.top, self.row), range(left, self.column))
            scan.errors |= dict.fromkeys(places, _ERROR if is_error else UNCALCULATED)
        if attributes.get("office:value-type") == "percentage" and len(scan.percent) < _MOST_ODS_ERRORS:
            scan.percent += islice(product(range(self.top, self.row), range(left, self.column)), _MOST_ODS_ERRORS)
        height, width = (int(attributes.get(f"table:number-{each}-spanned", 1)) for each in ("rows", "columns"))
        if height * width > 1:
            scan.merged.append(((self.top, left), (self.top + height - 1, left + width - 1)))


def scan_xlsx_sheet(data: bytes, sheet: str) -> SheetScan:
    """Find a sheet's error cells and hidden rows and columns, and refuse a sheet that is too large."""
    scan = SheetScan()
    with ZipFile(io.BytesIO(data)) as package:
        part = package.getinfo(_part_name(package, sheet))
        # A program that cannot calculate stores 0 for each formula, and asks the spreadsheet to do it.
        placeholders = (
            (b"", b"0") if re.search(rb'fullCalcOnLoad="(1|true)"', package.read("xl/workbook.xml")) else (b"",)
        )
        height = width = 0
        percent_cell = _percent_cell(package)
        for chunk in _whole_rows(package.open(part)):
            # The stated dimension counts cells that are only formatted, so it is believed only of a sheet this big.
            if part.file_size > _SHORTEST_CELL * LIMITS["cells"] and (stated := _DIMENSION.search(chunk)):
                check_extent(int(stated[2]), _column_number(stated[1]), extent_advice(sheet))
            if places := _FILLED_CELL.findall(chunk):
                letters, digits = map(set, zip(*places, strict=True))
                height, width = max(height, *map(int, digits)), max(width, *map(_column_number, letters))
                check_extent(height, width, extent_advice(sheet))
            for column, row, text in _ERROR_CELL.findall(chunk) if b't="e"' in chunk else ():
                scan.errors[int(row) - 1, _column_number(column) - 1] = text.decode()
            for column, row, result in _FORMULA_CELL.findall(chunk) if b"<f" in chunk or b":f" in chunk else ():
                if result in placeholders:
                    scan.errors[int(row) - 1, _column_number(column) - 1] = UNCALCULATED
            for column, row in percent_cell.findall(chunk) if percent_cell else ():
                scan.percent.append((int(row) - 1, _column_number(column) - 1))
            for tag, text in _HIDDEN.findall(chunk) if b'hidden="1' in chunk or b'hidden="t' in chunk else ():
                if ends := sorted(int(number) for _, number in _ATTRIBUTE.findall(text)):
                    (scan.hidden_rows if tag == b"row" else scan.hidden_columns).append((ends[0], ends[-1]))
    return scan


def _percent_cell(package: ZipFile) -> re.Pattern[bytes] | None:
    """The pattern of a filled cell that has a percent format, if the workbook has one."""
    if "xl/styles.xml" not in package.namelist() or package.getinfo("xl/styles.xml").file_size > _LONGEST_STYLES:
        return None
    styles = ElementTree.fromstring(package.read("xl/styles.xml"))
    codes = {
        own.get("numFmtId"): re.sub(r'"[^"]*"|\\.', "", own.get("formatCode", ""))
        for own in styles.iterfind(".//{*}numFmt")
    }
    formats = {"9", "10", *(number for number, code in codes.items() if "%" in code)}
    used = [str(at) for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if style.get("numFmtId") in formats]
    pattern = rf'[<:]c\s(?=[^>]*\bs="(?:{"|".join(used)})")[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>'
    return re.compile(pattern.encode()) if used else None


def _part_name(package: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _whole_rows(stream: IO[bytes]) -> Iterator[bytes]:
    pending = b""
    while block := stream.read(1 << 20):
        rows, end, rest = block.rpartition(b"row>")
        if end:
            yield pending + rows
            pending = b""
        pending += rest
    yield pending


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
