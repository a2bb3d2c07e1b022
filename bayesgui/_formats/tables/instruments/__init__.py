"""Instruments' own exports. Each is known by its signature, as text with any separator or as a sheet of a workbook."""

import re
from collections.abc import Callable
from typing import NamedTuple

from bayesgui._formats.tables.grid import Grid
from bayesgui._formats.tables.instruments import luminex, mwtab, olink, somascan
from bayesgui._formats.tables.layouts.blocks import Block
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.model import Notes

_HEAD = 400  # lines, within which a signature stands


class Instrument(NamedTuple):
    signature: re.Pattern[str]  # of the start of a line; its group is the separator
    read: Callable[[Grid, Notes], Layout]  # the whole grid, or one of its blocks
    is_needed: Callable[[list[str]], list[bool]] | None = None  # by line, if free text could upset their splitting
    blocks: Callable[[Grid], list[Block]] | None = None
    usual_block: str = ""
    checked: Callable[[Grid, Grid, Notes], Grid] = lambda block, whole, notes: block  # by what other blocks say of it


INSTRUMENTS = (
    Instrument(
        luminex.SIGNATURE, luminex.read, blocks=luminex.blocks, usual_block=luminex.USUAL_BLOCK, checked=luminex.checked
    ),
    Instrument(olink.WIDE_SIGNATURE, olink.read_wide),
    Instrument(somascan.SIGNATURE, somascan.read, somascan.is_needed),
    Instrument(mwtab.SIGNATURE, mwtab.read, mwtab.is_needed),
)


def instrument_of_lines(lines: list[str]) -> tuple[Instrument, str] | None:
    """The instrument that wrote these lines, and their separator."""
    head = "\n".join(line[:200] for line in lines[:_HEAD])
    return next(((each, found[1]) for each in INSTRUMENTS if (found := each.signature.search(head))), None)


def instrument_of_grid(grid: Grid) -> Instrument | None:
    found = instrument_of_lines(["\t".join(row) for row in grid.cells[:_HEAD, :3].tolist()])
    return found[0] if found else None
