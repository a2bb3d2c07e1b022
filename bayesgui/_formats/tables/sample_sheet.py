"""A separate table of the specimens' classes and other facts, joined to their measurements."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.files import containers, delimited, spss_and_stata
from bayesgui._formats.tables.files.containers import unpacked
from bayesgui._formats.tables.files.workbook import Workbook, is_workbook
from bayesgui._formats.tables.grid import EMPTY, NUMBER, TEXT, Grid
from bayesgui._formats.tables.layouts import shape
from bayesgui._formats.tables.layouts.header import guess_header
from bayesgui._formats.tables.layouts.id_matching import (
    Matches,
    contradiction_error,
    disagreement,
    groups_of,
    match,
    shared_cells,
)
from bayesgui._formats.tables.layouts.layout import BLANK, Layout, MissingColumnError, lay_out, turned
from bayesgui._formats.tables.model import InformationalNote, Notes, ReadOptions
from bayesgui._formats.tables.vocabulary import folded, quoted_list, tidy

_SHEET_ID = "Sample sheet id"
_MOST_TRIED = 30  # columns on each side
_LEADING = 3  # columns, which are tried even if they hold numbers
_SAME_HEADING = 0.5  # of a matched id


@dataclass(frozen=True, eq=False)
class SheetLink:
    """The column of one reading of the sheet that matches the specimens' ids."""

    sheet: Layout
    key: int
    matches: Matches
    merit: float
    id_column: int | None = None  # of the measurements, unless their headings were matched


def candidate_layouts_of_file(data: bytes, encoding: str | None) -> list[Layout]:
    data = unpacked(data, is_long=False)
    if spss_and_stata.is_spss_or_stata(data):
        return [spss_and_stata.read_spss_or_stata(data, None, Notes())]
    if is_workbook(data):
        return [each for grid in Workbook(data).grids(None).values() for each in candidate_layouts(grid, None)]
    containers.check_text(containers.pieces_of(data), is_long=False)
    text = delimited.decode(data, encoding)[0]
    lines = delimited.split_lines(text)
    # Words alone say little about the separator, either.
    separators = [each for each in "\t;,|" if each in text] or [" "]
    grids = {separator: delimited.read_grid(lines, separator) for separator in separators}
    return [each for separator, grid in grids.items() for each in candidate_layouts(grid, separator)]


def candidate_layouts(grid: Grid, separator: str | None) -> Iterator[Layout]:
    """Yield each plausible layout of a sample sheet. Words alone do not show the header, so the ids decide later."""
    if not grid.kinds.any():
        return
    for each, row_word in ((grid, "row"), (turned(grid, separator), "column")):
        for header_row in dict.fromkeys(
            [*each.row_numbers[_possible_headers(each)].tolist(), *[0] * _may_lack_header(each)]
        ):
            with suppress(InputError):
                yield lay_out(each, header_row, row_word, separator, Notes(), is_measured=False)


def _may_lack_header(grid: Grid) -> bool:
    """A first row with a word above a column of numbers is a header."""
    return len(grid.cells) < 4 or not ((grid.kinds[0] == TEXT) & (grid.kinds[1:] == NUMBER).all(axis=0)).any()


def _possible_headers(grid: Grid) -> list[int]:
    filled = (grid.kinds != EMPTY).sum(axis=1)
    first = int((filled >= np.median(filled)).argmax())
    # Above row names, the header has a blank or is one name short.
    shorter = [first - 1] if first and filled[first - 1] >= filled[first] - 1 else []
    if shorter and grid.kinds[first - 1, grid.kinds[first].astype(bool).argmax()] == EMPTY:
        return shorter
    guess = guess_header(grid)
    return [first, int(filled.argmax()), *shorter, *([] if guess is None else [guess])]


def best_link(ids: Sequence[str], sheets: Sequence[Layout], ids_are_named: bool = True) -> SheetLink | None:
    """The sample sheet column that best matches `ids`, among all the candidate layouts."""
    links = []
    for sheet in sheets:
        for key in range(min(len(sheet.names), _MOST_TRIED) if len(sheet.names) > 1 else 0):
            keys = sheet.body.cells[:, key].tolist()
            is_named = vocabulary.names_specimens(sheet.words[key]) or sheet.words[key] == "experiment"  # MaxQuant's
            if is_named or len(set(keys)) >= len(keys) / 2 > 2 or len(set(keys)) > len(keys) / 2:
                matches = match(ids, keys)
                # Two columns of small numbers always have some in common.
                is_doubtful = sheet.is_numeric[key] and not (is_named and ids_are_named)
                merit = matches.size * (0.3 if is_doubtful else 0.9 if matches.is_by_part else 1) + is_named / 10
                merit -= (len(keys) - matches.size) / len(keys) / 100  # as when the header is taken for a specimen
                is_by_chance = is_doubtful or (sheet.is_numeric[key] and matches.is_by_part)
                if matches.size >= min(2, len(keys)) and not (is_by_chance and 2 * matches.size < len(set(keys))):
                    links.append(SheetLink(sheet, key, matches, merit))
    return max(links, key=lambda link: link.merit, default=None)


def link_by_ids(layout: Layout, sheets: Sequence[Layout], options: ReadOptions) -> SheetLink | None:
    return next(iter(_links_by_ids(layout, sheets, options)), None)


def _links_by_ids(layout: Layout, sheets: Sequence[Layout], options: ReadOptions) -> list[SheetLink]:
    """The best first."""
    links = []
    for column in _id_columns(layout, sheets, options):
        name = layout.names[column]
        is_named = vocabulary.names_specimens(layout.words[column]) or any(sheet.has(name) for sheet in sheets)
        if link := best_link(layout.body.cells[:, column].tolist(), sheets, is_named or bool(options.id_column)):
            is_same = folded(name) in (folded(link.sheet.names[link.key]), folded(options.id_column or ""))
            links.append(replace(link, id_column=column, merit=link.merit + _SAME_HEADING * is_same))
    return sorted(links, key=lambda link: -link.merit)


def _check_one_link_fits(layout: Layout, links: list[SheetLink]) -> None:
    """A running number matches numbered specimens as well as their own numbers do, and gives them other classes."""
    best, columns = links[0], [link.id_column for link in links if link.id_column is not None]
    for link, column in zip(links[1:], columns[1:], strict=True):
        is_as_good = link.merit == best.merit and link.sheet.names[link.key] == best.sheet.names[best.key]
        own, other = (
            [each.matches.keys.get(cell) for cell in layout.body.cells[:, at].tolist()]
            for each, at in ((best, columns[0]), (link, column))
        )
        if is_as_good and own != other:
            message = (
                f"Both {layout.names[columns[0]]!r} and {layout.names[column]!r} match the sample sheet's ids, in "
                "different orders. Say which names the specimens."
            )
            raise InputError(Advice(message, Remedy.ID_COLUMN))


def joined(layout: Layout, sheets: Sequence[Layout], options: ReadOptions, notes: Notes) -> Layout:
    links = _links_by_ids(layout, sheets, options)
    if not links or (link := links[0]).id_column is None:
        raise _no_match(layout, sheets, options)
    _check_one_link_fits(layout, links)
    is_distinct = len(set(layout.body.cells[:, link.id_column].tolist())) == len(layout.body.cells)
    if vocabulary.names_classes(layout.words[link.id_column]) and not layout.has(shape.SAMPLE):  # as mothur's Group
        names = tuple(shape.SAMPLE if at == link.id_column else name for at, name in enumerate(layout.names))
        layout = replace(layout, names=names, id_column=shape.SAMPLE) if is_distinct else layout
    elif is_distinct and not (layout.id_column or any(map(vocabulary.names_specimens, layout.words[:_MOST_TRIED]))):
        layout = replace(layout, id_column=layout.names[link.id_column])  # and not a plate's X1, X2...
    facts, keys = _one_row_for_each_id(link, options, notes)
    ids = layout.body.cells[:, link.id_column].tolist()
    rows = np.array([keys.get(link.matches.keys.get(each, ""), BLANK) for each in ids])
    _note_matches(link, layout.names[link.id_column], ids, notes)

    added = facts.body.gathered(rows[:, None], np.arange(len(facts.names)), layout.body.row_numbers)
    theirs = _without_key(replace(facts, body=added), link, layout, options)
    ours, theirs = _without_shared(layout, theirs, ids, notes)
    matched = [each for each in ids if each in link.matches.keys]
    is_recurring = len(set(matched)) < len(matched) and not vocabulary.is_bookkeeping(layout.words[link.id_column])
    suspected = [_SHEET_ID] if _SHEET_ID in theirs.names else [layout.names[link.id_column]] if is_recurring else []
    names = (*theirs.names, *ours.names)
    return replace(
        ours,
        names=names,
        body=theirs.body.beside(ours.body),
        facts=frozenset({*theirs.names, *filter(facts.has, set(ours.names) - ours.markers)}),
        suspected=tuple(name for name in suspected if name in names),
    )


def _without_key(facts: Layout, link: SheetLink, layout: Layout, options: ReadOptions) -> Layout:
    """Drop the sheet's own id column, unless it is asked for or several of the table's ids share one of its ids."""
    key = link.sheet.names[link.key]
    if folded(key) in _stated(options) and not layout.has(key):
        return facts
    if link.matches.size < len(set(map(folded, link.matches.keys))):
        return replace(facts, names=tuple(_SHEET_ID if name == key else name for name in facts.names))
    return facts.without([key])


def _without_shared(ours: Layout, theirs: Layout, ids: list[str], notes: Notes) -> tuple[Layout, Layout]:
    """Keep one copy of a column that both table and sheet have. Where they differ, the sheet is believed."""
    places, names = {folded(name): column for column, name in enumerate(ours.names)}, list(theirs.names)
    overruled, repeated = [], []
    for column, name in enumerate(theirs.names):
        if (own := places.get(folded(name))) is None:
            continue
        cells = zip(ids, ours.body.cells[:, own].tolist(), theirs.body.cells[:, column].tolist(), strict=True)
        differing = [each for each, one, other in cells if other and folded(one) != folded(other)]
        if not differing:
            repeated.append(name)
        elif ours.names[own] in ours.markers or ours.names[own] == ours.id_column or not theirs.has_header:
            names[column] = f"{name} (sample sheet)"
        else:
            overruled.append(ours.names[own])
            who = quoted_list(list(dict.fromkeys(differing)))
            notes.append(f"The table and the sample sheet differ in {name!r} for {who}. The sheet's was taken.")
    return ours.without(overruled), replace(theirs, names=tuple(names)).without(repeated)


def _stated(options: ReadOptions) -> set[str]:
    named = options.label, options.id_column, options.batch, *(options.subject or options.like_subject)
    return {folded(name) for name in named if name}


def _id_columns(layout: Layout, sheets: Sequence[Layout], options: ReadOptions) -> list[int]:
    """The columns to try against the sheet, which may list the specimens or the subjects that they came from."""
    others = [at for at, name in enumerate(layout.names) if name not in layout.markers]
    stated = [at for at in others if folded(layout.names[at]) == folded(options.id_column or layout.id_column or "")]
    in_a_sheet = {folded(name) for sheet in sheets for name in sheet.names[:_MOST_TRIED]}
    likely = [
        at
        for at in others
        if at < _LEADING
        or not layout.is_numeric[at]
        or vocabulary.names_specimens(layout.words[at])
        or folded(layout.names[at]) in in_a_sheet
    ]
    return list(dict.fromkeys([*stated, *likely]))[:_MOST_TRIED]


def _one_row_for_each_id(link: SheetLink, options: ReadOptions, notes: Notes) -> tuple[Layout, dict[str, int]]:
    sheet = link.sheet
    keys = sheet.body.cells[:, link.key].tolist()
    is_used = np.isin(keys, list(link.matches.keys.values()))
    sheet = replace(sheet, body=sheet.body.rows(is_used))
    keys = sheet.body.cells[:, link.key].tolist()
    groups = groups_of([np.unique(keys, return_inverse=True)[1]])
    stated = _stated(options)
    codes, dropped = {}, []
    for column, name in enumerate(sheet.names):
        each = sheet.codes[column] if len(set(keys)) < len(keys) else np.arange(len(keys))
        if not (rows := disagreement(each, groups)):
            codes[column] = each
        elif folded(name) in stated or vocabulary.names_classes(sheet.words[column]):
            raise InputError(f"In the sample sheet, {contradiction_error(sheet, link.key, column, rows)}")
        else:
            dropped.append(name)
    if dropped:
        unread = quoted_list(dropped)
        notes.append(f"The sample sheet repeats some ids, and these columns then differ, so were not read: {unread}.")
    names = tuple(sheet.names[column] for column in codes)
    facts = Layout(names, shared_cells(sheet, codes, groups), sheet.row_word, sheet.has_header)
    return facts, dict(zip(keys, groups.tolist(), strict=True))


def _note_matches(link: SheetLink, id_name: str, ids: list[str], notes: Notes) -> None:
    matched, key_name = link.matches.keys, link.sheet.names[link.key]
    notes.append(InformationalNote(f"{id_name!r} was matched to {key_name!r} of the sample sheet."))
    if loose := [f"{each} = {key}" for each, key in matched.items() if folded(each) != folded(key)]:
        notes.append(f"These ids were matched though they are not the same: {quoted_list(loose, 4)}.")
    if lacking := [each for each in dict.fromkeys(ids) if each not in matched]:
        notes.append(f"Not in the sample sheet: {quoted_list(lacking, 20)}.")
    used = set(matched.values())
    if spare := [
        tidy(key) for key in dict.fromkeys(link.sheet.body.cells[:, link.key].tolist()) if key and key not in used
    ]:
        notes.append(f"In the sample sheet, but not measured: {quoted_list(spare, 20)}.")


def _no_match(layout: Layout, sheets: Sequence[Layout], options: ReadOptions) -> InputError:
    ours = [layout.body.cells[:3, column].tolist() for column in _id_columns(layout, sheets, options)[:1]]
    theirs = [quoted_list(sheet.body.cells[:3, 0].tolist()) for sheet in sheets[:1]]
    message = (
        f"No column of the sample sheet matches the specimens' ids or the headings. The sheet begins with "
        f"{''.join(theirs) or 'nothing'}, and the table with {quoted_list(ours[0] if ours else layout.names, 3)}."
    )
    return MissingColumnError(Advice(message, Remedy.SAMPLE_SHEET, Remedy.ID_COLUMN))
