"""Parquet files, such as Olink's."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bayesgui._errors import InputError
from bayesgui._formats.tables.files.containers import check_bytes
from bayesgui._formats.tables.grid import SPARE_CELLS, grid_of
from bayesgui._formats.tables.instruments.olink import UNREAD_COLUMNS
from bayesgui._formats.tables.layouts.layout import Layout, unique_names
from bayesgui._formats.tables.model import Notes
from bayesgui._limits import LIMITS, check_limit

_BATCH_CELLS, _BYTES_PER_ROW = 2**17, 2**10


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1\x15")


def read_parquet(data: bytes, notes: Notes) -> Layout:
    from arro3 import io
    from arro3.core import DataType

    def rows() -> Iterator[list[str]]:
        count = size = 0
        # A small file may repeat one long text in every row, so it is unpacked a little at a time.
        batch_size = max(min(_BATCH_CELLS // len(names), len(data) // _BYTES_PER_ROW), 1)
        for batch in io.read_parquet(data, batch_size=batch_size):
            count, size = count + batch.num_rows, size + sum(_length(batch.column(at)) for at in range(len(names)))
            check_bytes(size, count * len(names))
            if count * len(kept) > LIMITS["cells"] + SPARE_CELLS:
                check_limit("cells", count * len(kept))
            columns = (batch.column(at).cast(DataType.string()).to_pylist() for at in kept)
            yield from ([cell.strip() if cell else "" for cell in row] for row in zip(*columns, strict=True))

    try:
        schema = io.read_parquet(data).schema
        names, is_olink = schema.names, "OlinkID" in schema.names
        kept = [at for at, name in enumerate(names) if not (is_olink and UNREAD_COLUMNS.fullmatch(name))]
        index = [name for name in _pandas_index(schema.metadata_str) if name in names]
        is_stored = [DataType.is_numeric(schema.types[at]) for at in kept]
        body = grid_of(rows(), is_long=True)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the library's Rust is not an Exception
        raise InputError(f"It is a Parquet file that is cut short, damaged or no plain table ({error}).") from None
    if not len(body.cells):
        raise InputError("There is nothing in it.")
    body.by_comma[:, is_stored] = body.by_point[:, is_stored]  # no decimal mark can change a stored number
    layout = Layout(unique_names([names[at] for at in kept], notes), body, "row", has_header=True)
    # A data frame's index is no measurement: unnamed numbers only count its rows, and anything else names them.
    counting = [
        name for name in index if name.startswith("__index_level_") and layout.is_numeric[layout.names.index(name)]
    ]
    naming = [
        name
        for name in index
        if name not in counting and len(set(layout.codes[layout.names.index(name)].tolist())) == len(body.cells)
    ]
    return replace(layout.without(counting), id_column=naming[0] if naming else None)


def _pandas_index(metadata: dict[str, str]) -> list[str]:
    """The columns that pandas stored its index in. It describes a plain range, and does not store it."""
    return [name for name in json.loads(metadata.get("pandas", "{}")).get("index_columns", ()) if isinstance(name, str)]


def _length(column: Any) -> int:
    """The bytes that a column takes once each cell has its own copy of its text."""
    from arro3.core import DataType

    return int((column.cast(DataType.string()) if DataType.is_dictionary(column.type) else column).nbytes)
