"""MaxQuant's tables of protein groups and of peptides."""

from dataclasses import replace

import numpy as np

from bayesgui._errors import Advice, Remedy
from bayesgui._formats.tables.feature_rows import headed
from bayesgui._formats.tables.grid import FLAG
from bayesgui._formats.tables.layout import Layout
from bayesgui._formats.tables.notes import Notes
from bayesgui._formats.tables.vocabulary import words
from bayesgui._study.detection import UNDETECTED
from bayesgui._wording import counted

_MEASURES = ("LFQ intensity", "Reporter intensity corrected", "Intensity")
_OWN_COLUMNS = {"majority protein ids", "leading razor protein", "protein ids"}
# By reason: the columns that mark such a row with "+", and how its accession begins.
_UNWANTED = {
    "decoy": (("reverse",), "REV__"),
    "contaminant": (("potential contaminant", "contaminant"), "CON__"),
}


def is_maxquant(names: list[str]) -> bool:
    if "intensity" not in " ".join(names).lower():  # much the quicker test, for a wide table
        return False
    plain = [words(name.replace("IDs", "ids")) for name in names[:5000]]
    return bool(_OWN_COLUMNS.intersection(plain)) and any("intensity " in name for name in plain)


def usual_names(layout: Layout) -> str:
    preferred = ("sequence", "gene names")
    return next((layout.names[layout.words.index(each)] for each in preferred if each in layout.words), "")


def measure_of(layout: Layout, notes: Notes) -> str:
    measure = next((each for each in _MEASURES if headed(layout, each)), _MEASURES[0])
    if measure != _MEASURES[0]:
        notes.append(
            Advice(f"There are no LFQ columns, so {measure!r} was read. Consider normalising.", Remedy.HEADINGS)
        )
    return measure


def without_decoys(layout: Layout, notes: Notes) -> Layout:
    cells, kept = layout.body.cells, np.ones(len(layout.body.cells), bool)
    for kind, (columns, start) in _UNWANTED.items():
        is_marked = (cells[:, [at for at, name in enumerate(layout.words) if name in columns]] == "+").any(axis=1)
        rows = kept & (is_marked | np.strings.startswith(cells[:, 0], start))
        if rows.any():
            notes.leave_out_rows(layout.body.row_numbers[rows].tolist(), "row", f"it is a {kind}")
            notes.append(f"Left out, as MaxQuant marks them: {counted(int(rows.sum()), kind)}.")
        kept &= ~rows
    return replace(layout, body=layout.body.rows(kept))


def with_zeros_undetected(layout: Layout) -> Layout:
    body = layout.body.changed(np.copy)
    zeros = (body.by_point == 0) & np.array([name in layout.markers for name in layout.names])
    body.cells[zeros], body.kinds[zeros] = UNDETECTED, FLAG
    body.by_point[zeros] = body.by_comma[zeros] = np.nan
    return replace(layout, body=body)
