"""The last step of reading: a layout and the roles of its columns become an `ImportedTable`."""

import re
from dataclasses import replace

import numpy as np

from bayesgui._core.arrays import Mask, Matrix
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables.grid import EMPTY, FLAG, MISSING, NUMBER, TEXT
from bayesgui._formats.tables.guessing.column_roles import ColumnRoles
from bayesgui._formats.tables.guessing.design import guess_grouping
from bayesgui._formats.tables.guessing.features import FeatureGuesses, holds_codes, notes_on_features
from bayesgui._formats.tables.layouts.layout import Layout, MissingColumnError
from bayesgui._formats.tables.layouts.long import filled_down
from bayesgui._formats.tables.levels import LevelOrder, clean_levels, order_of
from bayesgui._formats.tables.model import ImportedTable, Notes, ReadOptions
from bayesgui._formats.tables.vocabulary import COUNT_NAME, folded, quoted_list, tidy
from bayesgui._numerals import numbers_among, plain_cell, read_number
from bayesgui._study.column_list import ReadCells, read_cells
from bayesgui._study.columns import Column
from bayesgui._study.detection_limits import LIMIT_WITH_NUMBER

_FLAGGED_WHOLE = re.compile(r"(\d+)(?:HH?|LL?)")
_LOW_PERCENT = 3  # around 1%, a plain 0.8 could be either
_LOWEST_CODE_FOR_NO_CLASS = 9  # 0 may mean "not measured" and still be a class


def guess_decimal(layout: Layout, numeric: Mask, separator: str | None, usual: str, notes: list[str]) -> str:
    """Guess the decimal mark, or raise if it is ambiguous. `usual` is that of an earlier table from the same source."""
    body = layout.body
    points, commas = (int((evidence & numeric).sum()) for evidence in _evidence(layout))
    if points != commas:
        return "." if points > commas else ","
    doubtful = _doubtful(layout) & numeric
    if not doubtful.any():
        return "."

    if usual == "," and separator != ",":
        notes.append(Advice("The decimal mark was taken to be a comma, as in the study's first table.", Remedy.DECIMAL))
        return usual

    # 1.234 is at face value unless something hints at thousands: semicolons, or a 980 in the same column.
    with_comma = doubtful & (abs(body.by_point) > abs(body.by_comma))
    beside_whole = (doubtful.any(axis=0) & (body.by_point == body.by_comma)).any()
    row, column = np.argwhere(with_comma if with_comma.any() else doubtful)[0]
    text = body.cells[row, column]
    if with_comma.any() or separator == ";" or (beside_whole and separator != ","):
        raise InputError(
            Advice(
                f"In {layout.row_word} {body.row_numbers[row]}, {layout.names[column]!r} is {text!r}, which could be "
                f"{body.by_point[row, column]:g} or {body.by_comma[row, column]:g}. Give the decimal mark.",
                Remedy.DECIMAL,
            )
        )
    if separator != ",":
        notes.append(Advice(f"The point in numbers such as {text} was read as the decimal mark.", Remedy.DECIMAL))
    return "."


def with_limits_as_numbers(layout: Layout) -> Layout:
    """Read cells such as <2,5 as numbers, since they show the decimal mark as well as any other."""
    body = layout.body
    is_flag = body.kinds == FLAG
    texts = body.cells[is_flag].tolist()
    numbers = {
        text: found[1] or found[2] for text in set(texts) if (found := LIMIT_WITH_NUMBER.fullmatch(plain_cell(text)))
    }
    if not any("." in text or "," in text for text in numbers):
        return layout
    by_point, by_comma = body.by_point.copy(), body.by_comma.copy()
    for layer, mark in ((by_point, "."), (by_comma, ",")):
        readings = {text: read_number(number, mark) for text, number in numbers.items()}
        layer[is_flag] = [readings.get(text, np.nan) for text in texts]
    return replace(layout, body=replace(body, by_point=by_point, by_comma=by_comma))


def read_measurements(layout: Layout, numeric: Mask, decimal: str, notes: list[str]) -> Matrix:
    """Return a value for every cell of the body, NaN where there is no number or no sure one."""
    body = layout.body
    points, commas = (evidence.any(axis=0) & numeric for evidence in _evidence(layout))
    # A column pasted in from another computer keeps its own mark.
    with_comma = np.where(points == commas, decimal == ",", commas)
    if (own := numeric & (with_comma != (decimal == ","))).any():
        notes.append(f"These columns were read with a decimal mark other than {decimal!r}: {_names(layout, own)}.")
    values = np.where(with_comma, body.by_comma, body.by_point)
    if (mixed := points & commas).any():
        values[_doubtful(layout) & mixed] = np.nan
        notes.append(f"These columns mix decimal marks, and only {decimal!r} was read: {_names(layout, mixed)}.")

    for row, column in np.argwhere((body.kinds == TEXT) & numeric).tolist():
        if flagged := _FLAGGED_WHOLE.fullmatch(body.cells[row, column]):  # among numbers, this is no name
            values[row, column] = float(flagged[1])
    return _with_percentages(layout, values, numeric, notes) if body.has_percent else values


def _with_percentages(layout: Layout, values: Matrix, numeric: Mask, notes: list[str]) -> Matrix:
    """Read 12% as 12; or as 0.12 beside fractions, as a workbook stores them. Beside a plain 15 it is a question."""
    is_number = (layout.body.kinds == NUMBER) & numeric
    is_percent = is_number & (
        (np.strings.find(layout.body.cells, "%") >= 0) | (np.strings.find(layout.body.cells, "％") >= 0)
    )
    is_whole, as_fractions = np.zeros((2, len(numeric)), bool)
    for column in np.flatnonzero(is_percent.any(axis=0)):
        typed, plain = (
            values[is_number[:, column] & (is_percent[:, column] == sign), column] for sign in (True, False)
        )
        is_whole[column] = not plain.any()  # a plain 0 is on both scales
        as_fractions[column] = plain.any() and np.abs(plain).max() <= 1 and np.median(np.abs(typed)) > _LOW_PERCENT
    values[is_percent & as_fractions] /= 100
    values[is_percent & ~as_fractions & ~is_whole] = np.nan
    if is_whole.any():
        notes.append(f"These columns are in percent, so 12% was read as 12: {_names(layout, is_whole)}.")
    if as_fractions.any():
        notes.append(f"These columns hold fractions, so 12% was read as 0.12: {_names(layout, as_fractions)}.")
    return values


def _evidence(layout: Layout) -> tuple[Mask, Mask]:
    """Mark the cells that are numbers only with a decimal point, and those only with a decimal comma."""
    no_point, no_comma = np.isnan(layout.body.by_point), np.isnan(layout.body.by_comma)
    return no_comma & ~no_point, no_point & ~no_comma


def _doubtful(layout: Layout) -> Mask:
    """Mark the cells such as 1,234, which are a different number with each mark."""
    return (layout.body.by_point < layout.body.by_comma) | (layout.body.by_point > layout.body.by_comma)


def _names(layout: Layout, columns: Mask) -> str:
    return quoted_list([layout.names[column] for column in np.flatnonzero(columns)])


def with_words_missing(layout: Layout, codes: tuple[str, ...]) -> Layout:
    """Empty the cells that hold a word for "missing". Numeric codes are left to a recipe, which can be undone."""
    words = [folded(code) for code in codes if not numbers_among([code])]
    if not words:
        return layout
    body = layout.body.changed(np.copy)
    is_coded = body.kinds != NUMBER
    is_coded[is_coded] = [folded(text) in words for text in body.cells[is_coded].tolist()]
    body.empty(is_coded)
    return replace(layout, body=body)


def table_of(layout: Layout, roles: ColumnRoles, options: ReadOptions, notes: Notes) -> ImportedTable:
    body, names = layout.body, layout.names
    coded = [column for column in roles.numeric if column not in roles.asked and holds_codes(layout, column)]
    columns, worded = sorted(roles.numeric + roles.worded), sorted(roles.worded + coded)
    if not columns and not layout.stated:
        raise MissingColumnError(f"No column holds measurements; the columns are {quoted_list(names)}.")
    values, odd_cells, decimal = _numbers(layout, columns, np.isin(columns, worded, invert=True), options, notes)
    cleaned = _cleaned(layout, [*worded, *([] if roles.label is None else [roles.label])], options, notes)
    levels: dict[int, LevelOrder | tuple[str, ...]] = {}
    candidates = [at for at in columns if names[at] not in layout.stated and not COUNT_NAME.fullmatch(layout.words[at])]
    for column in worded:
        place = columns.index(column)
        levels[place], read = _read_levels(
            layout,
            column,
            cleaned[column],
            is_marker=column in roles.asked or names[column] in layout.stated or len(candidates) == 1,
        )
        values[:, place] = read.values
        odd_cells |= {(row, place): text for row, text in read.odd.items()}

    labels: list[str | None] = [None] * len(values) if roles.label is None else cleaned[roles.label]
    if roles.label is not None and not options.like and _head_their_blocks(labels):
        labels = [labels[row] for row in filled_down(layout.codes[roles.label])]
        notes.append(f"An empty {names[roles.label]!r} was taken to be the one above it.")
    stated = (*(options.subject or options.like_subject), options.batch or options.like_batch)
    grouping = {names[layout.find(name, Remedy.SUBJECT)] for name in stated if name and layout.has(name)}
    guesses = FeatureGuesses(layout, columns, values, odd_cells, levels, grouping)
    guesses.settle_roles(labels, has_ids=roles.id_column is not None)
    measured = [column for column, each in zip(columns, guesses.features, strict=True) if each.role == "marker"]
    design = guess_grouping(layout, roles, measured, labels, options, notes)
    if roles.asked:
        in_use = [columns.index(column) for column in roles.asked]
    else:
        in_use = guesses.in_use(design.specimen_keys())
    special = {names[column] for column in (roles.label, roles.id_column) if column is not None}
    text_names = sorted(set(range(len(names))) - set(columns))
    texts = {
        names[column]: [level or "" for level in clean_levels(body.cells[:, column].tolist(), "", [])]
        for column in text_names
        if names[column] not in special
    }
    of_the_design = {
        *design.subject,
        *design.suspected,
        design.batch,
        *layout.stated,
        *layout.described,
        *options.described,
    }
    features = guesses.features
    if roles.asked:  # only the markers' kinds can then be news
        notes.extend(
            notes_on_features(
                [each for each in features if each.role == "marker" and each.name not in of_the_design], ()
            )
        )
    else:
        unexplained = [each for each in features if each.name not in of_the_design]
        ignored = [name for name in texts if name not in of_the_design]
        notes.extend(notes_on_features(unexplained, ignored))
    ids = [""] * len(values) if roles.id_column is None else map(tidy, body.cells[:, roles.id_column])
    by_place = dict(zip(columns, features, strict=True))
    for place in text_names:
        is_doubted = place == roles.label and roles.class_is_doubted
        by_place[place] = Column.of_text(names[place], role_is_guessed=True, doubt="class" if is_doubted else "")
    return ImportedTable(
        options=replace(
            options, decimal=decimal, batch=design.batch, features=tuple(features[at].name for at in in_use)
        ),
        columns=tuple(by_place[place] for place in range(len(names))),
        values=values,
        odd_cells=odd_cells,
        labels=tuple(design.labels),
        ids=tuple(ids),
        rows=tuple(body.row_numbers.tolist()),
        exclusions=tuple(design.exclusions),
        texts={name: tuple(column) for name, column in (texts | design.texts).items()},
        subject=design.subject,
        suspected=design.suspected,
        notes=tuple(notes),
        skipped=tuple(notes.skipped),
    )


def _head_their_blocks(labels: list[str | None]) -> bool:
    """Whether each class is written once, with blanks beneath it, as a pivot table has them."""
    rows = [row for row, label in enumerate(labels) if label is not None]
    is_each_once = 1 < len(rows) == len({labels[row] for row in rows})
    return is_each_once and rows[0] == 0 and bool(np.diff([*rows, len(labels)]).min() > 1)


def _numbers(
    layout: Layout, columns: list[int], is_numeric: Mask, options: ReadOptions, notes: Notes
) -> tuple[Matrix, dict[tuple[int, int], str], str]:
    """The values and the odd cells, by position in `columns`; and the decimal mark."""
    body, numeric = layout.body, np.isin(np.arange(len(layout.names)), np.array(columns, int)[is_numeric])
    usual = options.like.decimal if options.like else "."
    decimal = options.decimal or guess_decimal(with_limits_as_numbers(layout), numeric, options.separator, usual, notes)
    values = read_measurements(layout, numeric, decimal, notes)
    is_odd = np.isnan(values) & numeric & (body.kinds != EMPTY) & (body.kinds != MISSING)
    if body.is_copy is not None and (copies := body.is_copy & numeric).any():
        values[copies], is_odd[copies] = np.nan, False
        merged = quoted_list([layout.names[column] for column in np.flatnonzero(copies.any(axis=0))])
        notes.append(f"A merged number counts once, in its first cell: {merged}.")
    odd_cells = {(row, at): body.cells[row, columns[at]] for row, at in np.argwhere(is_odd[:, columns]).tolist()}
    return values.take(columns, axis=1), odd_cells, decimal


def _cleaned(layout: Layout, columns: list[int], options: ReadOptions, notes: Notes) -> dict[int, list[str | None]]:
    """The levels of each column, with None for a cell that is missing or holds a declared code."""
    codes = [code for code in numbers_among(options.missing or ()) if not 0 <= code < _LOWEST_CODE_FOR_NO_CLASS]
    cleaned, with_na = {}, []
    for column in columns:
        cells = layout.body.cells[:, column].tolist()
        found = clean_levels(cells, layout.names[column], notes)
        coded = {each for each in set(found) if each and read_number(each, ".") in codes}
        cleaned[column] = [None if each in coded else each for each in found]
        if "NA" in cells and found[cells.index("NA")] is None:
            with_na.append(layout.names[column])
    if with_na:
        notes.append(f"In {quoted_list(with_na)}, 'NA' was read as missing.")
    return cleaned


def _read_levels(
    layout: Layout, column: int, cells: list[str | None], is_marker: bool
) -> tuple[LevelOrder | tuple[str, ...], ReadCells]:
    """Read a column's levels, ordered by their codes or words if possible. In a marker, neg and pos are an order."""
    name, present = layout.names[column], set(cells) - {None}
    labelled = tuple(level for level in layout.levels.get(name, ()) if level in present)
    order = order_of(cells, 2) if is_marker else order_of(cells)
    if name in layout.ordinal and len(labelled) > 1:
        order = LevelOrder(tuple(dict.fromkeys(layout.levels[name])), {}, is_of_an_assay=False)
    if order:
        cells = [order.spellings.get(cell or "", cell) for cell in cells]
    feature = Column(
        name,
        kind="ordered" if order else "categories",
        levels=order.levels if order else tuple(dict.fromkeys(labelled)),
    )
    read = read_cells([cell or "" for cell in cells], feature, ".")
    return order or read.feature.levels, read
