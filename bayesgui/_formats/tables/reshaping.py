"""Which steps bring a table to one row for each specimen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import sample_sheet, vocabulary
from bayesgui._formats.tables.instruments import meso_scale, olink
from bayesgui._formats.tables.layouts import feature_rows, shape
from bayesgui._formats.tables.layouts.class_columns import USUAL_NAME, could_be_class_columns, stacked
from bayesgui._formats.tables.layouts.layout import Layout, MissingColumnError
from bayesgui._formats.tables.layouts.long import (
    crossed_columns,
    guess_long,
    is_plate_export,
    long_columns,
    long_to_wide,
    with_ids_filled_down,
    without_omitted,
)
from bayesgui._formats.tables.model import CLASS_COLUMNS, Notes, ReadOptions
from bayesgui._formats.tables.sample_sheet import SheetLink
from bayesgui._formats.tables.vocabulary import folded, quoted_list
from bayesgui._study.records import Reading


def reshaped(
    layout: Layout, options: ReadOptions, sheets: Sequence[Layout], notes: Notes
) -> tuple[Layout, ReadOptions]:
    """The layout with one row for each specimen, and the options as used. `sheets` are layouts of any sample sheet."""
    like, way = options.like or Reading(), options.specimens_in
    is_like_classes = like.class_columns and could_be_class_columns(layout) and not layout.has(like.class_columns)
    if way == CLASS_COLUMNS or (way is None and is_like_classes and options.label != ""):
        return stacked(layout, value_name(options, USUAL_NAME), notes), replace(options, specimens_in=CLASS_COLUMNS)
    is_maxquant = feature_rows.is_maxquant(list(layout.names))
    long = options.long
    if long is None and way is None and not is_maxquant:
        if like.long and all(map(layout.has, like.long)):
            long = like.long
        else:
            long, options = _guessed_long(layout, options, sheets)
    if long:
        if options.id_column is None and like.id_column and layout.has(like.id_column):
            options = replace(options, id_column=like.id_column)
        layout = meso_scale.cleaned(
            olink.cleaned(layout, notes), layout.names[layout.find(long[1], Remedy.LONG)], notes
        )
        wide = long_to_wide(layout, long, options, notes)
        return wide, replace(options, long=long, specimens_in="rows")
    if is_plate_export(layout):
        layout = without_omitted(layout, notes)
    if way != "rows" and (found := _as_feature_rows(layout, options, sheets, is_maxquant, notes)):
        return found
    return shape.with_numbered_counts(with_ids_filled_down(layout, notes)), replace(options, specimens_in="rows")


def _guessed_long(
    layout: Layout, options: ReadOptions, sheets: Sequence[Layout]
) -> tuple[tuple[str, str] | None, ReadOptions]:
    """The columns of names and values, by their names or else by the table's shape; and the options with any id."""

    @cache
    def is_in_sheet(column: int) -> bool:
        ids = layout.body.distinct(column)[0] if sheets and not layout.is_numeric[column] else []
        link = sample_sheet.best_link(ids, sheets) if ids else None
        return bool(link and not link.matches.is_by_part and link.matches.size > len(link.sheet.body.cells) / 2)

    try:
        long, problem = guess_long(layout, options), None
    except MissingColumnError as error:
        long, problem = None, error
    if not long and (crossed := crossed_columns(layout, options, is_in_sheet)):
        return long_columns(layout, *crossed), replace(options, id_column=options.id_column or layout.names[crossed[0]])
    if problem:
        raise problem
    return long, options


def value_name(options: ReadOptions, usual: str) -> str:
    """The name for the one feature of a table whose headings are all classes."""
    asked = options.features[0] if options.features and len(options.features) == 1 else ""
    return asked or (options.like.class_columns if options.like else "") or usual


def _as_feature_rows(
    layout: Layout, options: ReadOptions, sheets: Sequence[Layout], is_maxquant: bool, notes: Notes
) -> tuple[Layout, ReadOptions] | None:
    like = options.like or Reading()
    if like.names_column and layout.has(like.names_column) and not options.names_column:
        affix = like.headings if like.headings and feature_rows.headings_with_affix(layout, like.headings) else None
        options = replace(options, names_column=like.names_column, headings=options.headings or affix)
    is_known = is_maxquant or options.names_column or options.headings or options.specimens_in == "columns"
    headings = feature_rows.measured_headings(layout)
    link = sample_sheet.best_link(headings, sheets) if sheets and layout.has_header else None
    if not is_known and link:
        rival = sample_sheet.link_by_ids(layout, sheets, options)
        is_known = not rival or _headings_fit_better(layout, headings, link, rival)
    if not sheets and options.label is None:
        column = layout.names[0] if is_known else feature_rows.column_of_features(layout)
        if column:
            raise feature_rows.no_classes_error(options.names_column or column)
    if not is_known:
        return None

    layout, affix = feature_rows.without_control_probes(layout, notes), options.headings
    if is_maxquant:
        layout, affix = (
            feature_rows.without_decoys(layout, notes),
            affix or feature_rows.maxquant_measure(layout, notes),
        )
    elif affix is None and link and link.matches.is_by_part:
        affix = feature_rows.shared_affix(link.matches.keys, notes)
    if affix:
        specimens = feature_rows.headings_with_affix(layout, affix)
    else:
        specimens = {heading: heading for heading in (link.matches.keys if link else headings)}
    names = feature_rows.names_column(
        layout,
        options,
        specimens if affix or link else {},
        feature_rows.maxquant_names_column(layout) if is_maxquant else "",
    )
    if not affix and (others := [each for each in headings if each not in specimens and each != names]):
        notes.append(f"These columns are not in the sample sheet, and were left out: {quoted_list(others, 20)}.")
        for each in others:
            notes.leave_out(layout.body.column_numbers[layout.names.index(each)], each, "it is not in the sample sheet")
    turned = feature_rows.transposed_by_headings(layout, specimens, names, affix or "", notes)
    options = replace(options, specimens_in="columns", names_column=names, headings=affix or None)
    return feature_rows.with_zeros_undetected(turned) if is_maxquant else turned, options


def _headings_fit_better(layout: Layout, headings: list[str], link: SheetLink, rival: SheetLink) -> bool:
    """Numbered specimens match headings such as "Day 1"; and any column that counts the rows, with most left over."""
    assert rival.id_column is not None
    is_named = vocabulary.SPECIMEN_NAME.fullmatch(layout.words[rival.id_column]) or (
        folded(layout.names[rival.id_column]) == folded(rival.sheet.names[rival.key])
    )
    if is_named and link.matches.is_by_part and 2 * rival.matches.size >= link.matches.size:
        return False
    if rival.merit < link.merit:
        return True
    share_of_rows = rival.matches.size / shape.distinct(layout.codes[rival.id_column])
    if 2 * link.matches.size < rival.matches.size or len(link.matches.keys) / len(headings) <= share_of_rows:
        return False
    if shape.rows_are_features(layout):
        return True
    message = (
        f"The sample sheet's ids match both the headings and the column {layout.names[rival.id_column]!r}. Say "
        "whether the specimens are in the columns or in the rows."
    )
    raise InputError(Advice(message, Remedy.SPECIMENS_IN))
