"""Columns that only say how to reach a person. They are dropped as the table is read, so no study holds them."""

import re
from dataclasses import replace

import numpy as np

from bayesgui._errors import Advice, Remedy
from bayesgui._formats.tables.grid import TEXT
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.vocabulary import DATE, folded, quoted_list

_SURE_CELL = re.compile(r"[^@\s]+@[^@\s]+\.\w{2,}|(\+|00)\d{1,3}[ (-][\d ()-]{7,}|\(?\d{3}\)?[ -]\d{3}-\d{4}")
# TEL and ZIP are genes too, so a name counts only with cells to match.
_NAMES_AND_CELLS = [
    (re.compile(name), re.compile(cell, re.IGNORECASE))
    for name, cell in (
        (r"\b((tele)?phone|telefon|tel|mobile|cell ?phone|fax|contact|ssn)\b", r"\+?(\D{0,2}\d){7,15}(\.0)?"),
        (r"\b(zip|postal|post) ?code\b|^(zip|plz)$", r"\d{4,5}(-\d{4}|\.0)?|[a-z]\w{1,3} ?\w{3}"),
        (r"\b(e ?mail|add?ress?e?|street|next of kin)\b", r".*[^\W\d]{2}.*"),
    )
]
_REMARKS = re.compile(r"\b(notes?|comments?|remarks?)$")
_IN_A_REMARK = re.compile(r"(?<![^@\s])[^@\s]+@[^@\s]+\.\w{2,}|(?<![\d.-])\+?\d(?:[ ()-]{0,2}\d){9,14}(?![\d.:])")
_ROWS_LOOKED_AT = 200


def without_contact_details(layout: Layout, options: ReadOptions, notes: list[str]) -> Layout:
    """A column that the user asks for as a feature, or gives a role, is no such column."""
    layout = _with_remarks_cleared(layout)
    asked = set(map(folded, (*(options.features or ()), *options.stated)))
    has_text = (layout.body.kinds[:_ROWS_LOOKED_AT] == TEXT).any(axis=0)
    names = [
        name
        for column, name in enumerate(layout.names)
        if name not in layout.markers
        and _holds_contacts(layout, column, has_text[column])
        and folded(name) not in asked
    ]
    if not names:
        return layout
    notes.append(Advice(f"Not kept, as they are contact details: {quoted_list(names)}.", Remedy.ROLE))
    return layout.without(names)


def _with_remarks_cleared(layout: Layout) -> Layout:
    for column in (column for column, name in enumerate(layout.words) if _REMARKS.search(name)):
        cells = layout.body.cells[:, column].tolist()
        if (cleared := [_IN_A_REMARK.sub("…", cell) for cell in cells]) != cells:
            layout = replace(layout, body=layout.body.changed(np.copy))
            layout.body.cells[:, column] = cleared
    return layout


def _holds_contacts(layout: Layout, column: int, has_text: bool) -> bool:
    patterns = [cell for name, cell in _NAMES_AND_CELLS if name.search(layout.words[column])]
    if not (patterns or has_text):
        return False
    cells = [cell.strip() for cell in layout.body.cells[:_ROWS_LOOKED_AT, column].tolist() if cell]
    matching = [
        cell
        for cell in cells
        if not DATE.fullmatch(cell) and any(pattern.fullmatch(cell) for pattern in (_SURE_CELL, *patterns))
    ]
    return 2 * len(matching) > len(cells)
