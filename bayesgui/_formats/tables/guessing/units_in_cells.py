"""Cells that carry their unit, such as "13.2 mg/L" or "<7 pg/ml"."""

import re
from dataclasses import replace

import numpy as np

from bayesgui._formats.tables.grid import FLAG, NUMBER, TEXT, grid_of
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.vocabulary import folded, has_unit, names_classes, names_specimens, unit_in
from bayesgui._limits import LIMITS

_NUMBER_AND_WORD = re.compile(r"((?:[<>≤≥]=? ?)?[\d.,]*\d) ?([^\W\d]\S*)")
_LOOKED_AT = 20  # cells of text in a column


def without_units_in_cells(layout: Layout, options: ReadOptions) -> Layout:
    """Take the unit out of such cells. Where a column has several, they go to a column of units, to be asked about."""
    is_worded, is_flag = layout.body.kinds == TEXT, layout.body.kinds == FLAG
    if limits := list(filter(_parted, set(layout.body.cells[is_flag].tolist()))):
        is_worded[is_flag] = np.isin(layout.body.cells[is_flag], limits)
    for column in np.flatnonzero(is_worded.any(axis=0)).tolist():
        rows = np.flatnonzero(is_worded[:, column])
        if not any(map(_parted, layout.body.cells[rows[:_LOOKED_AT], column].tolist())):
            continue
        cells = layout.body.cells[:, column].tolist()
        body, name, plain = layout.body.changed(np.copy), layout.names[column], layout.words[column]
        recur = (
            len(set(cells)) <= min(LIMITS["classes"], len(cells) / 2) and not (body.kinds[:, column] == NUMBER).any()
        )
        is_named = name in (options.label, options.id_column) or names_classes(plain) or names_specimens(plain)
        if recur or is_named:  # such as doses or ranges that name groups
            body.kinds[rows, column] = TEXT
            layout = replace(layout, body=body)
            continue
        numbers, units = zip(*(_parted(cell) or (cell, "") for cell in cells), strict=True)
        read = grid_of([number] for number in numbers)
        for layer in ("cells", "kinds", "by_point", "by_comma"):
            getattr(body, layer)[read.row_numbers - 1, column] = getattr(read, layer)[:, 0]
        layout, usual = replace(layout, body=body), unit_in(name) if has_unit(name) else ""
        if len(set(map(folded, (*units, usual))) - {""}) > 1:
            of_units = grid_of([unit or usual or next(filter(None, units))] for unit in units)
            of_units = replace(of_units, row_numbers=body.row_numbers)
            layout = replace(layout, names=(*layout.names, f"{name} unit"), body=body.beside(of_units))
        elif not usual:
            described = f"{layout.descriptions.get(name, '')} ({max(units)})".strip()
            layout = replace(layout, descriptions=layout.descriptions | {name: described})
    return layout


def _parted(cell: str) -> tuple[str, str] | None:
    found = _NUMBER_AND_WORD.fullmatch(cell.strip())
    return (found[1], found[2]) if found and _is_a_concentration(found[2]) else None


def _is_a_concentration(unit: str) -> bool:
    return has_unit(f"value {unit}") and ("/" in unit or unit.endswith("M"))
