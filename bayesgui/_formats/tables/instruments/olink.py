"""Olink's exports, wide and long, without what Olink's own `clean_npx` leaves out."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesgui._core.arrays import Mask
from bayesgui._errors import InputError
from bayesgui._formats.tables.grid import EMPTY, NUMBER, Cells, Grid, grid_of
from bayesgui._formats.tables.layouts.layout import Layout, with_markers
from bayesgui._formats.tables.model import Notes
from bayesgui._formats.tables.vocabulary import quoted_list
from bayesgui._study.columns import Kind

WIDE_SIGNATURE = re.compile(r'^"?Assay"?([\t;,]).*\n(?:.*\n){0,2}"?Olink ?ID"?\1', re.MULTILINE | re.IGNORECASE)
# These only record how the NPX came about, and would take a million rows past the limit on cells.
UNREAD_COLUMNS = re.compile(
    r"WellID|DataAnalysisRefID|UniProt|Block|Count|ExtNPX|Normalization|\w*Version|\w*CV|\w*QC(Warn|Fail)|MissingFreq"
)
_ASSAY_ID = re.compile(r"OID\d{5}(_OID\d{5})?")
_CONTROL_ASSAY = re.compile(r"\b(inc|det|ext|amp)[a-z]*[\s_](ctrl|control)", re.IGNORECASE)
_ABOUT_ASSAYS = re.compile(
    r"panel|assay( warning)?|uniprot( id)?|olink ?id|units?|missing (data )?freq.*|normali[sz]ation"
    r"|(plate |max |lowest |highest )?[lu]?(lo[dq]|ql|quantifiable.*)",
    re.IGNORECASE,
)
# One cell, under the project's name, says what the values are.
_SCALES: dict[str, Kind] = {"npx": "log2", "ct": "ct", "quantified": "amount", "quant": "amount"}
_ID, _PLATE = "SampleID", "Plate ID"


def read_wide(grid: Grid, notes: Notes) -> Layout:
    is_about = _holds(grid.cells[:, 0], _ABOUT_ASSAYS.fullmatch)
    about = {row[0].lower().replace(" ", ""): row for row in grid.cells[is_about]}
    names, top = about["assay"], int(is_about.argmax())
    panels = about.get("panel", np.zeros_like(names))
    is_assay = _holds(about["olinkid"], _ASSAY_ID.fullmatch) & ~_holds(names, _CONTROL_ASSAY.search)
    body = grid.rows(~is_about & (np.arange(len(is_about)) > top) & (grid.kinds[:, 0] != EMPTY)).changed(np.copy)
    if not (len(body.cells) and is_assay.any()):
        raise InputError("It is an Olink export with no sample or no assay. It may be cut short.")
    if not is_about[-1] and body.kinds[-1, np.flatnonzero(names != "")[-1]] == EMPTY:
        raise InputError("It is an Olink export that is cut short. Export it again.")
    by_plate = grid.cells[np.strings.lower(grid.cells[:, 0]) == "assay warning"]
    if (is_warned := is_assay & (np.strings.find(np.strings.lower(by_plate), "warn") >= 0).any(axis=0)).any():
        _note_left_out(names[is_warned], "Olink warns of these assays", notes)
    for column in np.flatnonzero(np.strings.lower(names) == "qc warning"):
        _note_warnings(body.cells[:, 0], body.cells[:, column], notes)
        if (has_failed := _holds(body.cells[:, column], _says("fail"))).any():
            _note_left_out(body.cells[has_failed, 0], f"these samples failed Olink's check on {panels[column]}", notes)
            body.empty(np.ix_(has_failed, is_assay & (panels == panels[column])))
    is_assay &= ~is_warned
    plates = [" + ".join(dict.fromkeys(filter(None, row))) for row in body.cells[:, names == _PLATE].tolist()]
    facts = grid_of(map(list, zip(body.cells[:, 0].tolist(), plates, strict=True)))
    layout = with_markers(
        Layout((_ID, _PLATE), facts, "row", True), names[is_assay].tolist(), body.columns(is_assay), notes
    )
    stated = (_SCALES.get(text.lower().removesuffix(" data")) for text in grid.cells[:top, 0].tolist()[::-1])
    return replace(
        layout if any(plates) else layout.without([_PLATE]),
        id_column=_ID,
        kind=next(filter(None, stated), "log2"),
        descriptions=dict(zip(layout.names[2:], panels[is_assay].tolist(), strict=True)),
    )


def cleaned(layout: Layout, notes: Notes) -> Layout:
    """A long table without its controls and its failed values, if it is Olink's."""
    if not all(map(layout.has, (_ID, "OlinkID", "Assay"))):
        return layout
    body, places = layout.body, {name.lower(): at for at, name in enumerate(layout.names)}

    def holds(test: Callable[[str], object], *names: str) -> Mask:
        found = np.zeros(len(body.cells), bool)
        for texts, rows in (body.distinct(places[name]) for name in names if name in places):
            found |= np.array([bool(test(each)) for each in texts])[rows]
        return found

    samples, assays = body.cells[:, places["sampleid"]], body.cells[:, places["assay"]]
    reasons = {
        "these are Olink's control samples": (samples, holds(_says("control"), "sampletype", "sample_type")),
        "these are Olink's control assays": (assays, holds(_CONTROL_ASSAY.search, "assaytype", "assay_type", "assay")),
        "these assays have no valid OlinkID": (assays, ~holds(_ASSAY_ID.fullmatch, "olinkid")),
        "Olink warns of these assays' values": (assays, holds(_says("warn"), "assayqc", "assay_warning")),
        "these samples' values failed Olink's check": (samples, holds(_says("fail"), "sampleqc", "qc_warning")),
    }
    if "npx" in places:
        is_measured = layout.codes[places["olinkid"]][body.kinds[:, places["npx"]] == NUMBER]
        reasons["these assays have no value"] = assays, ~np.isin(layout.codes[places["olinkid"]], is_measured)
    kept = np.ones(len(body.cells), bool)
    for reason, (names, rows) in reasons.items():
        if (rows & kept).any():
            _note_left_out(names[rows & kept], reason, notes)
        kept &= ~rows
    if not kept.any():
        raise InputError("It is an Olink export in which every value is a control's, or has failed.")
    for name in {"sampleqc", "qc_warning"} & places.keys():
        _note_warnings(samples[kept], body.cells[kept, places[name]], notes)
    return layout if kept.all() else replace(layout, body=body.rows(kept))


def _says(word: str) -> Callable[[str], bool]:
    return lambda text: word in text.lower()


def _holds(cells: Cells, test: Callable[[str], object]) -> Mask:
    return np.array([bool(test(each)) for each in cells.tolist()], bool)


def _note_left_out(names: Cells, reason: str, notes: Notes) -> None:
    distinct = list(dict.fromkeys(names.tolist()))
    notes.append(f"Left out, as {reason}: {quoted_list(distinct)}.")
    for name in distinct:
        notes.leave_out(0, name, reason)


def _note_warnings(samples: Cells, checks: Cells, notes: Notes) -> None:
    if warned := list(dict.fromkeys(samples[_holds(checks, _says("warn"))].tolist())):
        notes.append(f"Olink's check warns of these samples, which were kept: {quoted_list(warned)}.")
