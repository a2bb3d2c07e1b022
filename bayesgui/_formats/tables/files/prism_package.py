"""The data tables of a .prism file: a zip archive with JSON that describes each table, and its cells as CSV."""

import csv
import io
import json
import zlib
from itertools import zip_longest
from typing import Any
from zipfile import BadZipFile, ZipFile

from bayesgui._errors import InputError
from bayesgui._formats.tables.files.containers import check_text, pieces_of
from bayesgui._formats.tables.files.prism import DataColumn, DataTable, by_title, with_decimal_point
from bayesgui._formats.tables.grid import check_extent
from bayesgui._formats.tables.vocabulary import tidy
from bayesgui._limits import LIMITS

_DOCUMENT = "document.json"
_MOST_DESCRIBED = 20_000_000
# As the older format names them.
_KINDS = {
    "column": {"TableType": "OneWay"},
    "grouped": {"TableType": "TwoWay"},
    "nested": {"TableType": "TwoWay", "ExtTableType": "Nested"},
    "multivariable": {"TableType": "MultipleVariables"},
    "xy": {"TableType": "XY"},
    "survival": {"TableType": "Survival"},
    "contingency": {"TableType": "Contingency"},
}
_OF_SINGLE_VALUES = ("y_single", "y_replicates", "text", "text_replicates")


class _Package(ZipFile):
    _described = 0  # bytes so far, as one part may be named again and again

    def described(self, name: str) -> Any:
        self._described += self.getinfo(name).file_size
        if self._described > _MOST_DESCRIBED:
            raise InputError(f"Its tables' descriptions unpack to over {_MOST_DESCRIBED:,} bytes, which is too much.")
        return json.loads(self.read(name))


def is_prism_package(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"data/sheets/" in data and _DOCUMENT.encode() in data


def tables_of(data: bytes) -> dict[str, DataTable]:
    try:
        with _Package(io.BytesIO(data)) as package:
            size = sum(each.file_size for each in package.infolist() if each.filename.endswith((".csv", ".json")))
            if size > 25 * LIMITS["cells"]:
                raise InputError(f"It unpacks to {size:,} bytes, too much for the limit of {LIMITS['cells']:,} cells.")
            sheets = package.described(_DOCUMENT)["sheets"].get("data", ())
            return by_title([_table(package, package.described(f"data/sheets/{each}/sheet.json")) for each in sheets])
    except InputError:
        raise
    except (BadZipFile, zlib.error, csv.Error, EOFError, LookupError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"It is a Prism file that is cut short or damaged ({error}).") from None


def _table(package: _Package, sheet: dict[str, Any]) -> DataTable:
    about = sheet["table"]
    attributes = _KINDS.get(about["format"], {"TableType": about["format"]})
    is_of_values = about["dataFormat"] in _OF_SINGLE_VALUES
    table = DataTable({**attributes, "YFormat": "replicates" if is_of_values else about["dataFormat"]}, _title(sheet))
    if (path := f"data/tables/{about['uid']}/data.csv") not in package.namelist():
        return table
    check_text(pieces_of(content := package.read(path)), is_long=False)
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    check_extent(len(rows), max(map(len, rows), default=0))
    subcolumns = ([tidy(cell) for cell in cells] for cells in zip_longest(*rows, fillvalue=""))
    if about.get("rowTitlesDataSet"):
        table.row_titles.subcolumns.append(next(subcolumns, []))
    for name in about["dataSets"]:
        data_set = package.described(f"data/sets/{name}.json")
        table.columns.append(column := DataColumn(_title(data_set)))
        replicates = _replicates(data_set)
        is_single = about["dataFormat"] in ("y_single", "text")
        for at, cells in zip(
            range(1 if is_single else about.get("replicatesCount", len(replicates))), subcolumns, strict=False
        ):
            for row in _excluded_rows(replicates.get(at, {}), len(cells)):
                if cells[row]:
                    table.excluded.append((row + 1, column.title))
                cells[row] = ""
            column.subcolumns.append(list(map(with_decimal_point, cells)))
    if is_of_values and "xDataSet" not in about and any(map(any, subcolumns)):
        raise ValueError(f"{table.title!r} has more columns than data sets")
    return table


def _title(described: dict[str, Any]) -> str:
    title = described.get("title", "")
    return tidy(title.get("string", "") if isinstance(title, dict) else str(title))


def _replicates(data_set: dict[str, Any]) -> dict[int, dict[str, Any]]:
    """What is said of each subcolumn, by its place."""
    ranges = data_set.get("replicate ranges", ())
    found = {at: each["replicate"] for each in ranges for at in _places(each["range"], LIMITS["columns"])}
    return found or dict(enumerate(data_set.get("replicates", ())))


def _excluded_rows(replicate: dict[str, Any], count: int) -> list[int]:
    if "EXCLUDED" in replicate.get("commonAttributes", ()):
        return list(range(count))
    marked = (each for each in replicate.get("cellAttributes", ()) if "EXCLUDED" in each.get("attributes", ()))
    return [row for each in marked for row in _places(each["rows"], count)]


def _places(text: object, count: int) -> list[int]:
    """The places below `count` that a text such as "0~2,5" lists."""
    spans = (each.split("~") for each in str(text).split(","))
    return [at for span in spans for at in range(int(span[0]), min(int(span[-1]) + 1, count))]
