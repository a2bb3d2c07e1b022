"""The one kind of result table. Its records keep their numbers, under the JSON's keys, and its rows are their text.

The window, the terminal and the report print the rows. A workbook and a notebook take `columns`, and the JSON takes
the records themselves.
"""

import html
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias, TypeVar

from bayesgui._assessing.diagnostics import IntervalEstimate

Cell: TypeAlias = str | float | bool | None
Columns: TypeAlias = dict[str, list[Any]]  # of cells, by heading
Record: TypeAlias = Mapping[str, Any]  # JSON's values, and estimates with their intervals
Writer: TypeAlias = str | Callable[[Record], str]  # a record's key, or how to write a cell from the record
NONE = "–"
_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Table:
    title: str
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    note: str = ""
    # There may be fewer than rows, where the text has subheadings. A table that is only words has none.
    records: Sequence[Record] = field(default=(), compare=False)
    findings: str = ""  # of its study, which go with a copy of it

    @classmethod
    def of(cls, title: str, records: Sequence[Record], columns: Mapping[str, Writer], note: str = "") -> Self:
        """A row for each record, with these columns by heading."""

        def row(record: Record) -> tuple[str, ...]:
            return tuple(write(record) if callable(write) else text_of(record.get(write)) for write in columns.values())

        rows = LazyRows(records, row) if isinstance(records, LazyRows) else list(map(row, records))
        return cls(title, tuple(columns), rows, note, records)

    @classmethod
    def of_numbers(cls, title: str, records: Sequence[Record]) -> Self:
        """A table that is only for programs and workbooks."""
        return cls(title, (), (), records=records)

    def copied_rows(self) -> list[tuple[str, ...]]:
        rows = [tuple(map(str.strip, row)) for row in (self.headings, *self.rows)]
        return [*rows, (self.findings,)] if self.findings else rows

    def columns(self) -> Columns:
        """The records with one value to a cell. An estimate `auc` becomes `auc`, `auc_low` and `auc_high`."""
        flat = [dict(_flattened("", plain(record))) for record in self.records]
        columns = {key: [record.get(key) for record in flat] for key in {key: None for row in flat for key in row}}
        # What was None throughout, under a key that other records spread over several columns.
        stems = {key.rpartition("_")[0] for key in columns}
        return {key: cells for key, cells in columns.items() if key not in stems or cells.count(None) < len(cells)}

    def to_html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            style = "text-align: left; white-space: pre-wrap"
            return "<tr>" + "".join(f'<{tag} style="{style}">{html.escape(cell)}</{tag}>' for cell in cells) + "</tr>"

        rows = "".join([row("th", self.headings), *(row("td", cells) for cells in self.rows)])
        note = f"<p><small>{html.escape(self.note)}</small></p>" if self.note else ""
        return f"<table><caption>{html.escape(self.title)}</caption>{rows}</table>{note}"


class LazyRows(Sequence[_Row]):
    """Rows that are made on demand, for a table so long that only those in view should be."""

    def __init__(self, keys: Sequence[Any], write: Callable[[Any], _Row]) -> None:
        self._keys, self._write = keys, write

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, at: Any) -> Any:
        return [self._write(key) for key in self._keys[at]] if isinstance(at, slice) else self._write(self._keys[at])


def text_of(value: IntervalEstimate | int | str | None) -> str:
    if isinstance(value, IntervalEstimate):
        return value.text
    return NONE if value is None else f"{value:,}" if isinstance(value, int) else value


def plain(value: Any) -> Any:
    """A record, or any part of one, as JSON's own values. JSON and spreadsheets have neither NaN nor infinity."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, IntervalEstimate):
        return {"value": plain(value.value), "interval": plain(value.interval)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return plain(value.tolist()) if hasattr(value, "tolist") else list(map(plain, value))


def with_nan(columns: Columns) -> Columns:
    """NaN in place of None in each column of numbers, so that a program can compute with it."""

    def filled(cells: list[Cell]) -> list[Cell]:
        is_numeric = any(type(cell) in (int, float) for cell in cells)
        return [math.nan if cell is None and is_numeric else cell for cell in cells]

    return {heading: filled(cells) for heading, cells in columns.items()}


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Cell]]:
    def joined(key: object) -> str:
        return f"{name}_{key}" if name else str(key)

    if isinstance(value, dict):
        is_estimate = bool(name) and value.keys() >= {"value", "interval"}
        for key, item in value.items():
            if key == "interval" and item:
                stem = name if is_estimate else joined(key)
                yield from zip((f"{stem}_low", f"{stem}_high"), item, strict=True)
            else:
                yield from _flattened(name if is_estimate and key == "value" else joined(key), item)
    elif not isinstance(value, list):
        yield name, value
    elif all(isinstance(item, str) or (isinstance(item, dict) and "message" in item) for item in value):
        yield name, "; ".join(item if isinstance(item, str) else item["message"] for item in value)
    else:
        for number, item in enumerate(value, 1):
            yield from _flattened(joined(number), item)
