"""The last step: a layout with one row for each specimen, and the roles of its columns, to an `ImportedTable`."""

from dataclasses import replace
from math import isfinite

import numpy as np

from bayesgui._formats.tables.design import design_of
from bayesgui._formats.tables.grid import EMPTY, MISSING, NUMBER
from bayesgui._formats.tables.layout import Layout, MissingColumnError
from bayesgui._formats.tables.levels import clean_levels
from bayesgui._formats.tables.measurements import guess_decimal, read_measurements
from bayesgui._formats.tables.model import ImportedTable, ReadOptions
from bayesgui._formats.tables.notes import Notes
from bayesgui._formats.tables.quantities import notes_on_quantities, quantities_of
from bayesgui._formats.tables.roles import ColumnRoles
from bayesgui._formats.tables.vocabulary import folded, quoted_list, tidy
from bayesgui._numerals import numbers_among, read_number

_LOWEST_CODE_FOR_NO_CLASS = 9  # 0 may mean "not measured" and still be a class


def with_words_missing(layout: Layout, codes: tuple[str, ...]) -> Layout:
    """Codes that are numbers stay as they are, for a recipe that can be undone."""
    words = [folded(code) for code in codes if not numbers_among([code])]
    if not words:
        return layout
    body = layout.body.changed(np.copy)
    is_coded = body.kinds != NUMBER
    is_coded[is_coded] = [folded(text) in words for text in body.cells[is_coded].tolist()]
    body.cells[is_coded], body.kinds[is_coded] = "", EMPTY
    return replace(layout, body=body)


def table_of(layout: Layout, roles: ColumnRoles, options: ReadOptions, notes: Notes) -> ImportedTable:
    body, names = layout.body, layout.names
    codes = [code for code in numbers_among(options.missing or ()) if not 0 <= code < _LOWEST_CODE_FOR_NO_CLASS]

    def levels(column: int) -> list[str | None]:
        found = clean_levels(body.cells[:, column].tolist(), names[column], notes)
        coded = {each for each in set(found) if each and isfinite(value := read_number(each, ".")) and value in codes}
        return [None if each in coded else each for each in found]

    features = sorted(roles.numeric + roles.categorical)
    if not features:
        raise MissingColumnError(f"No column holds measurements; the columns are {quoted_list(names)}.")
    numeric = np.isin(np.arange(len(names)), roles.numeric)
    usual = options.like.decimal if options.like else "."
    decimal = options.decimal or guess_decimal(layout, numeric, options.separator, usual, notes)
    values = read_measurements(layout, numeric, decimal, notes)
    is_odd = np.isnan(values) & numeric & (body.kinds != EMPTY) & (body.kinds != MISSING)
    if body.is_copy is not None and (copies := body.is_copy & numeric).any():
        values[copies], is_odd[copies] = np.nan, False
        merged = quoted_list([names[column] for column in np.flatnonzero(copies.any(axis=0))])
        notes.append(f"A merged number counts once, in its first cell: {merged}.")

    categories = {}
    for feature in np.flatnonzero(~numeric[features]).tolist():
        cleaned = levels(features[feature])
        categories[feature] = tuple(sorted({level for level in cleaned if level is not None}))
        positions: dict[str | None, int] = {level: code for code, level in enumerate(categories[feature])}
        values[:, features[feature]] = [positions.get(level, np.nan) for level in cleaned]

    values = values.take(features, axis=1)
    odd_cells = {(row, at): body.cells[row, features[at]] for row, at in np.argwhere(is_odd[:, features]).tolist()}
    quantities = quantities_of(layout, features, values, odd_cells)
    for place, column in enumerate(features):
        if place in categories:
            quantities[place] = "amount"  # the default, as for a typed one
        elif column in roles.of_the_run:
            quantities[place] = "other"
    notes.extend(notes_on_quantities([names[column] for column in features], quantities))
    labels: list[str | None] = [None] * len(values) if roles.label is None else levels(roles.label)
    design = design_of(layout, roles, labels, options, notes)
    ids = [""] * len(values) if roles.id_column is None else map(tidy, body.cells[:, roles.id_column])
    return ImportedTable(
        options=replace(options, decimal=decimal, batch=design.batch),
        columns=names,
        feature_names=tuple(names[column] for column in features),
        values=values,
        categories=categories,
        quantities=tuple(quantities),
        odd_cells=odd_cells,
        labels=tuple(design.labels),
        ids=tuple(ids),
        rows=tuple(body.row_numbers.tolist()),
        exclusions=tuple(design.exclusions),
        texts={name: tuple(column) for name, column in design.texts.items()},
        subject=design.subject,
        suspected=design.suspected,
        notes=tuple(notes),
        skipped=tuple(notes.skipped),
    )
