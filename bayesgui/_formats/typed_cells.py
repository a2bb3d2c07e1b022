"""Text typed or pasted into the cells of the specimen table."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._errors import InputError
from bayesgui._numerals import parse_number, read_number
from bayesgui._study import class_edits, edits
from bayesgui._study.changing import position_of_name
from bayesgui._study.columns import Column
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study

# Fields that are not features.
ID, LABEL = -2, -1


def type_block(study: Study, rows: Indices, fields: Sequence[int], texts: list[list[str]]) -> Study:
    """Enter `texts` into those `rows` and `fields`. Further lines become new specimens, as yet with no class."""
    if (width := max(map(len, texts))) > len(fields):
        raise InputError(f"The block is {width} cells wide, but only {len(fields)} can be filled from here.")
    if extra := len(texts) - len(rows):
        rows = np.append(rows, len(study.specimens) + np.arange(extra))
        study = edits.add_points(study, [], np.empty((extra, 0)), NO_CLASS, Origin.TYPED)
    columns = [[cell.strip() for cell in cells] for cells in zip_longest(*texts, fillvalue="")]
    numeric = {at for at, field in enumerate(fields[:width]) if field >= 0 and not study.features[field].levels}
    marks = {at: _decimal_marks(columns[at]) for at in numeric}
    usual = _commonest(sum(marks.values(), Counter()))
    for place, (field, cells) in enumerate(zip(fields, columns, strict=False)):
        if field == ID:
            study = edits.name_specimens(study, rows, cells)
        elif field == LABEL:
            study = _set_labels(study, rows, cells)
        else:
            # As in the importer, a column that shows its own mark keeps it.
            decimal = _commonest(marks.get(place, Counter())) or usual
            values = [_value(study.features[field], cell, decimal) for cell in cells]
            study = edits.set_values(study, rows, [field] * len(cells), values)
    return study


def _decimal_marks(cells: list[str]) -> Counter[str]:
    """How many of the cells are numbers only with a decimal point, and how many only with a comma."""
    readings = ([mark for mark in ".," if math.isfinite(read_number(cell, mark))] for cell in cells)
    return Counter(marks[0] for marks in readings if len(marks) == 1)


def _commonest(marks: Counter[str]) -> str:
    """The commoner decimal mark, or "" if they tie."""
    return "" if marks["."] == marks[","] else max(marks, key=marks.__getitem__)


def _set_labels(study: Study, rows: Indices, names: list[str]) -> Study:
    for name in dict.fromkeys(names):
        if name and study.position_of_class(name) is None:
            study = class_edits.add_class(study, name)
        label = study.position_of_class(name)
        keys = study.specimens.keys[rows[np.array(names) == name]]
        study = edits.relabel(study, keys, NO_CLASS if label is None else label)
    return study


def _value(feature: Column, text: str, decimal: str) -> float:
    if not text:
        return np.nan
    if not feature.levels:
        if decimal and "%" not in text and math.isfinite(value := read_number(text, decimal)):
            return value
        try:
            return parse_number(text)
        except InputError as error:
            raise InputError(f"{feature.name}: {error}") from None
    if (position := position_of_name(text, feature.levels)) is None:
        raise InputError(f"{feature.name} must be one of: {', '.join(feature.levels)}.")
    return position
