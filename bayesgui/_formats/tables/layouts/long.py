"""Long tables, with one row for each measurement as instruments export them, turned to one row for each specimen."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import itemgetter

import numpy as np

from bayesgui._core.arrays import Indices, Mask, first_places, occurrences
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import EMPTY, FLAG, NUMBER, check_extent, grid_of
from bayesgui._formats.tables.kind_names import kind_named
from bayesgui._formats.tables.layouts import shape
from bayesgui._formats.tables.layouts.id_matching import (
    contradiction_error,
    disagreement,
    first_filled,
    groups_of,
    name_codes_of,
    shared_cells,
)
from bayesgui._formats.tables.layouts.layout import BLANK, Layout, MissingColumnError, with_markers
from bayesgui._formats.tables.layouts.shape import distinct
from bayesgui._formats.tables.model import Notes, ReadOptions
from bayesgui._formats.tables.vocabulary import folded, quoted_list, tidy
from bayesgui._limits import LIMITS
from bayesgui._wording import counted

_OLINK_ID = re.compile("olink ?id")
_MOST_COLUMNS = 100  # a wider table is not taken for a long one unasked
_OF_A_PLATE = re.compile("well( position)?|pos"), vocabulary.ASSAY_NAME, vocabulary.VALUE_NAME
# An instrument's own result goes before what it has worked out from that; but a fitted amount before its signal.
_BEST_VALUES = re.compile("npx|c[tqpт]"), re.compile("(obs|calc|calculated|final) conc.*"), vocabulary.VALUE_NAME
_SAMPLED = 23  # one line in so many is looked at first
_YES = ("true", "yes", "y", "1", "x")


def guess_long(layout: Layout, options: ReadOptions) -> tuple[str, str] | None:
    """The columns of names and of values, if every sample returns for several assays."""
    if len(layout.names) > _MOST_COLUMNS or _has_features(layout, options):
        return None
    for column in _name_columns(layout, options):
        names = filled_down(name_codes_of(layout, column))
        if not (0 if is_plate_export(layout) else 1) < distinct(names) <= len(names) / 2 or layout.is_numeric[column]:
            continue
        if (id_column := column_of_ids(layout, options, column, names)) is None:
            others = [name for at, name in enumerate(layout.words) if at != column]
            has_classes = options.label or any(map(vocabulary.names_classes, others))
            if has_classes and column in layout.named(vocabulary.ASSAY_NAME) and layout.named(vocabulary.VALUE_NAME):
                raise no_ids_error(layout, column)
            continue
        ids = filled_down(layout.codes[id_column])
        if groups_of([ids, names]).max() + 1 >= 1.5 * distinct(ids) or is_plate_export(layout):
            return long_columns(layout, id_column, column)
    return None


def crossed_columns(layout: Layout, options: ReadOptions, is_in_sheet: Callable[[int], bool]) -> tuple[int, int] | None:
    """The columns of ids and of assays, if the table's shape shows that each row is one measurement.

    Raises `InputError` if it may be, but the values cannot tell.
    """
    if len(layout.names) > _MOST_COLUMNS:
        return None
    stated = folded(options.label or "")
    groupings = [
        at
        for at in range(len(layout.names))
        if not layout.is_numeric[at] or is_in_sheet(at) or vocabulary.names_specimens(layout.words[at])
    ]
    classes = [at for at in range(len(layout.names)) if folded(layout.names[at]) == stated] or groupings
    numbered = [at for at in range(len(layout.names)) if at not in groupings and shape.recurs_evenly(layout, at)]
    crossings = shape.crossings(layout, groupings + numbered)
    pairs = [pair for crossing in crossings for pair in (crossing, crossing[::-1]) if not layout.is_numeric[pair[1]]]
    for id_column, name_column in sorted(pairs, key=lambda pair: not is_in_sheet(pair[0])):
        ids, names, name = layout.codes[id_column], layout.codes[name_column], layout.words[name_column]
        has_class = is_in_sheet(id_column) or any(
            1 < distinct(layout.codes[at]) < distinct(ids) / 2 and not disagreement(layout.codes[at], groups_of([ids]))
            for at in classes
            if not vocabulary.ASSAY_NAME.fullmatch(layout.words[at])
        )
        is_of_the_design = (
            vocabulary.names_classes(name) or vocabulary.VISIT_NAME.search(name) or vocabulary.is_bookkeeping(name)
        )
        if is_of_the_design or not has_class or is_in_sheet(name_column):
            continue
        if (verdict := shape.names_assays(layout, ids, names)) and not _has_features(layout, options):
            return id_column, name_column
        if verdict is not False:
            message = (
                f"Each {layout.names[id_column]!r} has a row for each {layout.names[name_column]!r}. If those are "
                "different markers, name that column and the one with the values; or, if each row really is a "
                "specimen, say so."
            )
            raise InputError(Advice(message, Remedy.LONG, Remedy.SPECIMENS_IN))
    if not _has_features(layout, options):
        _check_crossed_without_classes(layout, [each for each in crossings if set(each) <= set(groupings)])
    return None


def _check_crossed_without_classes(layout: Layout, crossings: list[shape.Crossing]) -> None:
    """Many names crossed with many others are assays and specimens, though no column gives the specimens' classes."""
    for id_column, name_column in (pair for crossing in crossings for pair in (crossing, crossing[::-1])):
        ids, names = layout.codes[id_column], layout.codes[name_column]
        id_name, name = layout.words[id_column], layout.words[name_column]
        is_many = distinct(names) > LIMITS["classes"]
        is_of_the_design = vocabulary.suggests_a_role(name) or vocabulary.VISIT_NAME.search(f"{id_name} {name}")
        could_be_assays = vocabulary.ASSAY_NAME.fullmatch(name) or (is_many and not is_of_the_design)
        could_be_ids = not (vocabulary.ASSAY_NAME.fullmatch(id_name) or vocabulary.names_classes(id_name))
        if (
            could_be_assays
            and could_be_ids
            and distinct(ids) > LIMITS["classes"]
            and shape.names_assays(layout, ids, names)
        ):
            message = (
                f"Each {layout.names[id_column]!r} has a row for each {layout.names[name_column]!r}, so a row is "
                "one measurement, and no column gives the specimens' classes. Add a sample sheet; or, if each row "
                "really is a specimen, say so."
            )
            raise MissingColumnError(Advice(message, Remedy.SAMPLE_SHEET, Remedy.SPECIMENS_IN))


def _has_features(layout: Layout, options: ReadOptions) -> bool:
    return bool(options.features and all(map(layout.has, options.features)))


def is_plate_export(layout: Layout) -> bool:
    """Whether it has a well, an assay and a value in each row, and so is long even with a single assay."""
    return all(layout.named(each) for each in _OF_A_PLATE)


def without_omitted(layout: Layout, notes: Notes) -> Layout:
    for column in layout.named(vocabulary.OMIT_NAME):
        is_marked = np.isin(np.strings.lower(layout.body.cells[:, column]), _YES)
        layout = _without_rows(layout, {f"it is marked under {layout.names[column]}": is_marked}, notes)
    return layout


def _name_columns(layout: Layout, options: ReadOptions) -> list[int]:
    """Columns that may name the assays, likeliest first. Beside a "value" and a class column, any with words may."""
    named = sorted(
        layout.named(vocabulary.ASSAY_NAME),
        key=lambda at: not layout.words[at].startswith(("assay", "target", "analyte")),
    )
    has_classes = options.label or options.sample_sheet or any(map(vocabulary.CLASS_NAME.search, layout.words))
    if has_classes and layout.named(vocabulary.VALUE_NAME):
        spoken_for = (
            vocabulary.CLASS_NAME.search,
            vocabulary.is_bookkeeping,
            vocabulary.VISIT_NAME.search,
            vocabulary.SPECIMEN_NAME.fullmatch,
        )
        named += [at for at, name in enumerate(layout.words) if not any(is_so(name) for is_so in spoken_for)]
    return [at for at in dict.fromkeys(named) if folded(layout.names[at]) != folded(options.label or "")]


def check_long_size(lines: list[str], separator: str, options: ReadOptions) -> None:
    """Refuse a long text whose specimens and assays are past the limits, before its cells are read."""
    header = [cell.strip('" ') for cell in lines[0].split(separator)]
    wanted = (options.id_column, vocabulary.SPECIMEN_NAME), (options.long and options.long[0], vocabulary.ASSAY_NAME)
    found = [
        [at for at, name in enumerate(header) if (name == given if given else usual.fullmatch(vocabulary.words(name)))]
        for given, usual in wanted
    ]
    if len(lines) <= LIMITS["specimens"] or not all(found):
        return
    for stride in (_SAMPLED, 1):
        rows = (line.split(separator) for line in lines[1::stride])
        pairs = [(row[found[0][0]], row[found[1][0]]) for row in rows if len(row) == len(header)]
        ids, names = (Counter(map(itemgetter(at), pairs)) for at in (0, 1))
        check_extent(len(ids), len(names))
        # Whatever was seen only once may stand for many that were passed over.
        most_ids, most_names = (len(each) + stride * list(each.values()).count(1) for each in (ids, names))
        if most_ids < LIMITS["specimens"] and most_ids * most_names < LIMITS["cells"]:
            return


def no_ids_error(layout: Layout, name_column: int) -> InputError:
    message = (
        f"Each row holds one measurement (see {layout.names[name_column]!r}), but no column seems to say of which "
        "specimen. Name that column; or, if each row really is a specimen, say so."
    )
    return MissingColumnError(Advice(message, Remedy.ID_COLUMN, Remedy.LONG, Remedy.SPECIMENS_IN))


def column_of_ids(
    layout: Layout, options: ReadOptions, name_column: int, names: Indices, value_column: int | None = None
) -> int | None:
    """The finest of the columns that name a specimen, and not an assay or a single row."""
    if options.id_column:
        return layout.find(options.id_column, Remedy.ID_COLUMN)
    free = [at for at in range(len(layout.names)) if at not in (name_column, value_column)]
    stated = [at for at in free if folded(layout.names[at]) in map(folded, options.subject or ())]
    named = [at for at in free if vocabulary.names_specimens(layout.words[at])]
    last_resort = [] if value_column is None else [at for at in free if not layout.is_numeric[at]]
    if value_column is not None and not named:
        last_resort += [at for at in free if layout.is_numeric[at] and shape.recurs_evenly(layout, at)]
    numbered = [at for at in layout.named(vocabulary.BIOLOGICAL_REPLICATE) if at in free]
    for candidates in (named, stated, numbered, last_resort):
        merits = {}
        for column in candidates:
            ids = filled_down(layout.codes[column])
            is_of_assays = distinct(names) > 1 and not disagreement(names, groups_of([ids]))
            is_class = vocabulary.names_classes(layout.words[column]) or layout.names[column] == options.label
            if distinct(ids) and not is_of_assays and not is_class:
                is_sample = layout.words[column].startswith(("sample", "specimen"))
                merits[column] = is_sample, distinct(ids)
        if merits:
            best = max(merits, key=merits.__getitem__)
            # A column such as the sex would pass for an id with very many replicates.
            is_plausible = candidates is not last_resort or merits[best][1] * distinct(names) * 4 >= len(names)
            return best if is_plausible else None
    return None


def long_columns(layout: Layout, id_column: int, name_column: int) -> tuple[str, str]:
    """The columns of names and of values."""
    ids, names = filled_down(layout.codes[id_column]), filled_down(name_codes_of(layout, name_column))
    for pattern in _BEST_VALUES:
        named = [at for at in layout.named(pattern, layout.named(vocabulary.VALUE_NAME)) if layout.is_numeric[at]]
        if len(named) == 1:
            return layout.names[name_column], layout.names[named[0]]
    measured = [layout.names[column] for column in shape.measured_in_each_row(layout, ids, names)]
    if len(measured) == 1:
        return layout.names[name_column], measured[0]
    message = (
        f"Each row holds one measurement (see {layout.names[name_column]!r}), not one specimen. Say which column has "
        f"the values{': one of ' + quoted_list(measured) if measured else ''}."
    )
    raise MissingColumnError(Advice(message, Remedy.LONG, Remedy.SPECIMENS_IN))


def filled_down(codes: Indices) -> Indices:
    """Fill blanks from above if a name is typed only on its block's first row, so that filled rows seldom adjoin."""
    is_filled = codes != BLANK
    if not is_filled[0] or np.count_nonzero(is_filled[1:] & is_filled[:-1]) > 0.1 * is_filled.sum():
        return codes
    return codes[np.maximum.accumulate(np.where(is_filled, np.arange(len(codes)), 0))]


def with_ids_filled_down(layout: Layout, notes: Notes) -> Layout:
    """A plate reader names a specimen only beside the first of its wells."""
    for column in layout.named(vocabulary.SPECIMEN_NAME)[:1]:
        filled = filled_down(codes := layout.codes[column])
        if (filled != codes).any() and distinct(codes) > LIMITS["classes"] / 2:
            return _with_cells_from(layout, column, filled, notes)
    return layout


def _with_cells_from(layout: Layout, column: int, rows: Indices, notes: Notes) -> Layout:
    notes.append(f"An empty {layout.names[column]!r} was taken to be the one above it.")
    sources = np.repeat(np.arange(len(rows), dtype=np.int32)[:, None], len(layout.names), axis=1)
    sources[:, column] = rows
    body = layout.body.gathered(sources, np.arange(len(layout.names)), layout.body.row_numbers)
    return replace(layout, body=replace(body, column_numbers=layout.body.column_numbers))


def long_to_wide(layout: Layout, long: tuple[str, str], options: ReadOptions, notes: Notes) -> Layout:
    name_column, value_column = (layout.find(name, Remedy.LONG) for name in long)
    if name_column == value_column or not np.isin(layout.body.kinds[:, value_column], (NUMBER, FLAG)).any():
        message = (
            f"{layout.names[value_column]!r} holds no measurements. Give the column of names, then that of values."
        )
        raise InputError(Advice(message, Remedy.LONG))
    id_column = column_of_ids(
        layout, options, name_column, filled_down(name_codes_of(layout, name_column)), value_column
    )
    if id_column is None:
        raise no_ids_error(layout, name_column)
    if id_column in (name_column, value_column):
        raise InputError(
            Advice(f"{layout.names[id_column]!r} cannot also name the specimens.", Remedy.ID_COLUMN, Remedy.LONG)
        )
    layout = _usable_rows(layout, id_column, name_column, value_column, notes)
    markers, marker_names = _markers(layout, id_column, name_column, value_column, notes)
    _check_units(layout, name_column, markers)
    others = [at for at in range(len(layout.names)) if at not in (name_column, value_column)]
    codes = {column: layout.codes[column] for column in others}
    specimens, keys = _specimens(layout, options, id_column, codes, markers)

    measurements = groups_of([specimens, markers])
    is_repeated = measurements.max() + 1 < len(measurements)
    wells = groups_of([specimens, occurrences(measurements)]) if is_repeated else specimens
    firsts = first_places(wells)
    check_extent(len(firsts), len(marker_names))
    places = np.full((len(firsts), len(marker_names)), BLANK)
    places[wells, markers] = np.arange(len(wells))
    values = layout.body.gathered(places, np.array([value_column]), layout.body.row_numbers[firsts])
    facts = _facts(layout, options, codes, specimens, id_column)
    facts = replace(facts, body=facts.body.rows(specimens[firsts]))

    name, value, id_name = (layout.names[column] for column in (name_column, value_column, id_column))
    notes.append(Advice(f"Each row was read as the {value!r} of one {name!r} in one {id_name!r}.", Remedy.LONG))
    has_replicates = len(firsts) > specimens.max() + 1
    if has_replicates:
        notes.append(f"Rows that repeat a {name!r} for one {id_name!r} were taken as replicates, to be averaged.")
    return replace(
        with_markers(facts, marker_names, values, notes),
        kind=kind_named(value),
        id_column=id_name,
        subject=keys if has_replicates or vocabulary.is_bookkeeping(layout.words[id_column]) else (),
    )


def _usable_rows(layout: Layout, id_column: int, name_column: int, value_column: int, notes: Notes) -> Layout:
    body = layout.body
    codes = {id_column: layout.codes[id_column], name_column: name_codes_of(layout, name_column)}
    # An instrument lists its unused wells too.
    is_unused = (codes[id_column] == BLANK) & (codes[name_column] == BLANK) & (body.kinds[:, value_column] != NUMBER)
    for column in (id_column, name_column):
        filled = np.where(is_unused, BLANK, filled_down(codes[column]))
        if (filled != codes[column]).any():
            layout, codes[column] = _with_cells_from(layout, column, filled, notes), filled
    reasons = {f"it has no {layout.names[column]}": each == BLANK for column, each in codes.items()}
    return without_omitted(_without_rows(layout, reasons, notes), notes)


def _without_rows(layout: Layout, reasons: dict[str, Mask], notes: Notes) -> Layout:
    body, kept = layout.body, np.ones(len(layout.body.cells), bool)
    for reason, rows in reasons.items():
        if numbers := body.row_numbers[rows & kept].tolist():
            notes.leave_out_rows(numbers, layout.row_word, reason)
            notes.append(f"Left out, as {reason}: {counted(len(numbers), layout.row_word)} ({quoted_list(numbers)}).")
        kept &= ~rows
    if not kept.any():
        raise InputError(Advice("No row has both a specimen and the name of a measurement.", Remedy.LONG))
    return layout if kept.all() else replace(layout, body=layout.body.rows(kept))


def _markers(
    layout: Layout, id_column: int, name_column: int, value_column: int, notes: Notes
) -> tuple[Indices, list[str]]:
    """Each row's marker, and the markers' names. One protein on two panels is two assays, each with its own scale."""
    cells, names = layout.body.cells, name_codes_of(layout, name_column)
    apart = [at for each in (vocabulary.PANEL_NAME, _OLINK_ID) for at in layout.named(each)[:1] if at != name_column]
    markers = groups_of([names, *(layout.codes[at] for at in apart)])
    for column in _telling_assays_apart(layout, layout.codes[id_column], markers, value_column):
        apart, markers = [*apart, column], groups_of([markers, layout.codes[column]])
    firsts = first_places(markers)
    plain = [tidy(cells[row, name_column]) for row in names[firsts]]
    if len(spellings := set(map(tidy, layout.body.distinct(name_column)[0])) - set(plain)):
        notes.append(
            f"These names were merged with others that differ only in spelling: {quoted_list(sorted(spellings))}."
        )
    shared = {name for name, count in Counter(plain).items() if count > 1}
    if shared:
        notes.append(
            f"These have several panels, ids or transitions, and were kept apart: {quoted_list(sorted(shared))}."
        )
    for column in apart:
        longer = [f"{name} ({cells[row, column]})" for name, row in zip(plain, firsts, strict=True)]
        before, after = Counter(plain), Counter(longer)
        plain = [new if after[new] < before[old] else old for old, new in zip(plain, longer, strict=True)]
    return markers, plain


def _telling_assays_apart(layout: Layout, ids: Indices, markers: Indices, value_column: int) -> Iterator[int]:
    """Columns that show rows of one specimen and name to be no replicates, as a fragment's mass does."""
    measurements = groups_of([ids, markers]).max() + 1
    for column in range(len(layout.names)):
        name = layout.words[column]
        if measurements == len(ids):
            return
        if column == value_column or vocabulary.suggests_a_role(name) or vocabulary.VISIT_NAME.search(name):
            continue
        finer = groups_of([markers, codes := layout.codes[column]])
        count, names = finer.max() + 1, markers.max() + 1
        # A replicate's number is the same few under every name; a mass is each assay's own, in every specimen.
        is_of_the_assay = distinct(codes) >= 0.6 * count or count < 1.2 * names
        is_shared = (finer_measurements := groups_of([ids, finer]).max() + 1) >= 0.8 * count * distinct(ids)
        if names > 1 and is_of_the_assay and is_shared and finer_measurements > measurements:
            yield column
            markers, measurements = finer, finer_measurements


def _check_units(layout: Layout, name_column: int, markers: Indices) -> None:
    for column in layout.named(vocabulary.UNIT_NAME):
        if rows := disagreement(layout.codes[column], markers):
            raise contradiction_error(layout, name_column, column, rows)


def _specimens(
    layout: Layout, options: ReadOptions, id_column: int, codes: dict[int, Indices], markers: Indices
) -> tuple[Indices, tuple[str, ...]]:
    """Each row's specimen, and the columns that tell them apart: an id may be measured anew, as on another day."""
    specimens, keys = groups_of([codes[id_column]]), [layout.names[id_column]]
    stated = set(map(folded, (options.label or "", *(options.subject or ()))))
    for column, each in codes.items():
        name, is_stated = layout.words[column], folded(layout.names[column]) in stated
        is_named = vocabulary.names_classes(name) or vocabulary.VISIT_NAME.search(name)
        is_named = is_named or vocabulary.BIOLOGICAL_REPLICATE.fullmatch(name)
        is_of_the_well = (layout.is_numeric[column] or vocabulary.is_bookkeeping(name)) and not is_named
        if not is_stated and (is_of_the_well or not disagreement(each, markers)):
            continue
        if not (rows := disagreement(each, specimens)):
            continue
        filled = _filled_within_groups(each, specimens)
        finer = groups_of([specimens, filled])
        before, after = (groups_of([groups, markers]).max() + 1 for groups in (specimens, finer))
        has_whole_sets = after >= 0.9 * (finer.max() + 1) * (markers.max() + 1)
        if has_whole_sets or ((is_stated or is_named) and after >= 1.3 * before):
            specimens, codes[column] = finer, filled
            keys.append(layout.names[column])
        elif is_stated or vocabulary.CLASS_NAME.fullmatch(name):
            raise contradiction_error(layout, id_column, column, rows)
    return specimens, tuple(keys)


def _filled_within_groups(codes: Indices, groups: Indices) -> Indices:
    """Fill each blank with the last code above it in its group."""
    last = dict(enumerate(codes[first_filled(codes, groups)].tolist()))
    filled = codes.copy()
    for row, (code, group) in enumerate(zip(codes.tolist(), groups.tolist(), strict=True)):
        filled[row] = last[group] = last[group] if code == BLANK else code
    return np.where(first_filled(codes, groups)[groups] == BLANK, BLANK, filled)


def _facts(
    layout: Layout, options: ReadOptions, codes: dict[int, Indices], specimens: Indices, id_column: int
) -> Layout:
    """One row for each specimen, with the columns that describe it. A specimen on several plates lists them all."""
    is_filled = (layout.body.kinds != EMPTY).any(axis=0)
    about = {
        column: each
        for column, each in codes.items()
        if column == id_column or (is_filled[column] and not disagreement(each, specimens))
    }
    body = shared_cells(layout, about, specimens)
    names = [layout.names[column] for column in about]
    for column in sorted(codes.keys() - about.keys()):
        is_stated = folded(layout.names[column]) == folded(options.batch or "")
        if is_stated or vocabulary.BATCH_NAME.fullmatch(layout.words[column]):
            plates: list[set[str]] = [set() for _ in range(len(body.cells))]
            for specimen, text in zip(specimens.tolist(), layout.body.cells[:, column].tolist(), strict=True):
                plates[specimen].add(text)
            body = body.beside(grid_of([" + ".join(sorted(each - {""}))] for each in plates))
            names.append(layout.names[column])
    return Layout(tuple(names), body, layout.row_word, has_header=True, stated=layout.stated)
