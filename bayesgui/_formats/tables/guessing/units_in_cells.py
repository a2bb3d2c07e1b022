"""Cells that carry their unit, such as "13.2 mg/L" or "<7 pg/ml"."""

import re
from dataclasses import replace

import numpy as np

from bayesgui._formats.tables.grid import FLAG, NUMBER, TEXT, grid_of
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.vocabulary import folded, has_unit, unit_in
from bayesgui._limits import LIMITS

_NUMBER_AND_WORD = re.compile(r"((?:[<>≤≥]=? ?)?[\d.,]*\d) ?([^\W\d]\S*)")
_LOOKED_AT = 20  # cells of text in a column


def without_units_in_cells(layout: Layout) -> Layout:
    """Take the unit out of such cells. Where a column has several, they go to a column of units, to be asked about."""
    is_worded, is_flag = layout.body.kinds == TEXT, layout.body.kinds == FLAG
    if limits := list(filter(_parted, set(layout.body.cells[is_flag].tolist()))):
        is_worded[is_flag] = np.isin(layout.body.cells[is_flag], limits)
    for column in np.flatnonzero(is_worded.any(axis=0)).tolist():
        rows = np.flatnonzero(is_worded[:, column])
        if not any(map(_parted, layout.body.cells[rows[:_LOOKED_AT], column].tolist())):
            continue
        cells = layout.body.cells[:, column].tolist()
        if len(set(cells)) <= LIMITS["classes"] and np.mean(layout.body.kinds[:, column] == NUMBER) < 0.5:
            continue  # doses that name groups
        numbers, units = zip(*(_parted(cell) or (cell, "") for cell in cells), strict=True)
        body, read, name = layout.body.changed(np.copy), grid_of([number] for number in numbers), layout.names[column]
        for layer in ("cells", "kinds", "by_point", "by_comma"):
            getattr(body, layer)[read.row_numbers - 1, column] = getattr(read, layer)[:, 0]
        layout, usual = replace(layout, body=body), unit_in(name) if has_unit(name) else ""
        if len(set(map(folded, (*units, usual))) - {""}) > 1:
            of_units = grid_of([unit or usual or next(filter(None, units))] for unit in units)
            of_units = replace(of_units, row_numbers=body.row_numbers)
            layout = replace(layout, names=(*layout.names, f"{name} unit"), body=body.beside(of_units))
    return layout


def _parted(cell: str) -> tuple[str, str] | None:
    found = _NUMBER_AND_WORD.fullmatch(cell.strip())
    return (found[1], found[2]) if found and has_unit(f"value {found[2]}") else None
