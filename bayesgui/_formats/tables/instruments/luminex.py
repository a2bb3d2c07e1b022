"""Luminex xPONENT: a block for each statistic of the beads, with a row for each well."""

import re
from dataclasses import replace

import numpy as np

from bayesgui._errors import InputError
from bayesgui._formats.tables.grid import EMPTY, Grid, grid_of
from bayesgui._formats.tables.layouts.blocks import Block
from bayesgui._formats.tables.layouts.layout import Layout, lay_out, unique_names
from bayesgui._formats.tables.model import Notes
from bayesgui._numerals import numbers_among
from bayesgui._wording import counted

SIGNATURE = re.compile(r'^"?DataType:"?([\t;,])', re.MULTILINE)
USUAL_BLOCK = "Median"
_FEWEST_BEADS = 35  # Luminex's own minimum for a median
_WELL = re.compile(r"[A-P]\d+")
_CONTROLS = {
    "blank": re.compile(r"B|(.*[-_ ])?(background|blank)[-_ ]?\d*", re.IGNORECASE),
    "standard": re.compile(r"S|(.*[-_ ])?(standard|std)[-_ ]?\d*", re.IGNORECASE),
}
_WELL_TYPE = "Well type"
_SAMPLE, _OF_THE_WELL = "Sample", ("Location", "Total Events", "Notes")


def blocks(grid: Grid) -> list[Block]:
    """The blocks that have a row for each sample."""
    first = grid.cells[:, 0]
    starts, ends = np.flatnonzero(first == "DataType:"), np.flatnonzero((first == "DataType:") | (first == "-- CRC --"))
    found = []
    for start in starts.tolist():
        end = int(next(iter(ends[ends > start]), len(first)))
        if end > start + 2 and _SAMPLE in grid.cells[start + 1, :2]:
            problem = _cut_short(grid, start + 1) if end == len(first) else ""
            found.append(Block(str(grid.cells[start, 1]), grid.rows(slice(start + 1, end)), problem))
    if not found:
        raise InputError("It is a Luminex export with no results for any sample. It may be cut short.")
    return [
        each._replace(title=title)
        for each, title in zip(found, unique_names([each.title for each in found], []), strict=True)
    ]


def _cut_short(grid: Grid, header: int) -> str:
    """Why a last block, which nothing closes, cannot be whole; empty if it may be."""
    stated = numbers_among(grid.cells[:header][grid.cells[:header, 0] == "Samples", 1].tolist())
    last = np.flatnonzero(grid.kinds[header])[-1]
    lacks_wells = grid.cells[header, 0] == "Location" and len(grid.cells) - header - 1 < max(stated, default=0)
    return (
        "It is a Luminex export that is cut short. Export it again."
        if lacks_wells or grid.kinds[-1, last] == EMPTY
        else ""
    )


def checked(block: Grid, whole: Grid, notes: Notes) -> Grid:
    """The block without the values that rest on too few beads, and the wells that the instrument gave a warning."""
    wells, block = block.cells[:, 0].tolist(), block.changed(np.copy)
    # In a file of several runs, each run's counts and warnings follow its medians.
    counts, warnings = (_next_block(whole, title, block.row_numbers[0]) for title in ("Count", "Warnings/Errors"))
    if counts and counts.cells[:, 0].tolist() == wells and counts.row_numbers[0] != block.row_numbers[0]:
        is_few = (counts.by_point < _FEWEST_BEADS) & ~np.isin(block.cells[0], (_SAMPLE, *_OF_THE_WELL))
        for row, column in np.argwhere(is_few).tolist():
            title = f"{block.cells[0, column]} of {block.cells[row, 1]}"
            notes.leave_out(block.row_numbers[row], title, f"it rests on fewer than {_FEWEST_BEADS} beads")
        if is_few.any():
            notes.append(
                f"Left out, as under {_FEWEST_BEADS} beads were counted: {counted(int(is_few.sum()), 'value')}."
            )
            block.empty(is_few)
    is_warned = np.zeros(len(wells), bool)
    for location, status, message, *_ in warnings.cells[1:].tolist() if warnings else ():
        is_there = np.array([_WELL.findall(well) == _WELL.findall(location) != [] for well in wells])
        is_fault = status.lower() in ("warning", "error")
        for row in np.flatnonzero(is_there).tolist():
            notes.append(
                f"{'Left out' if is_fault else 'Kept'}: {block.cells[row, 1]!r}, of which xPONENT says: {message}"
            )
            if is_fault:
                notes.leave_out(block.row_numbers[row], block.cells[row, 1], f"xPONENT's status is {status}")
        is_warned |= is_there & is_fault
    return block.rows(~is_warned)


def _next_block(grid: Grid, title: str, row_number: int) -> Grid | None:
    is_edge = np.isin(grid.cells[:, 0], ("DataType:", "-- CRC --"))
    starts = np.flatnonzero(is_edge & (grid.cells[:, 1] == title) & (grid.row_numbers >= row_number - 1))
    return grid.rows(~is_edge & (is_edge.cumsum() == is_edge.cumsum()[starts[0]])) if len(starts) else None


def read(block: Grid, notes: Notes) -> Layout:
    layout = lay_out(block, int(block.row_numbers[0]), "row", None, notes, is_measured=False).without(_OF_THE_WELL)
    samples = layout.body.cells[:, layout.names.index(_SAMPLE)].tolist()
    has_replicates = len(set(samples)) < len(samples)
    if has_replicates:
        notes.append("Wells with the same sample name were taken as replicates, to be averaged.")
    markers = frozenset(layout.names) - {_SAMPLE}
    kinds = [next((kind for kind, name in _CONTROLS.items() if name.fullmatch(sample)), "sample") for sample in samples]
    if len(set(kinds)) > 1 and _WELL_TYPE not in layout.names:
        body = grid_of([kind] for kind in kinds).beside(layout.body)
        layout = replace(layout, names=(_WELL_TYPE, *layout.names), body=body, hidden=frozenset([_WELL_TYPE]))
    return replace(layout, markers=markers, kind="amount", id_column=_SAMPLE, subject=(_SAMPLE,) * has_replicates)
