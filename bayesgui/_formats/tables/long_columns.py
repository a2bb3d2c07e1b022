"""Whether a table has a row for each measurement, and which of its columns hold the names, ids and values."""

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.layout import Layout, MissingColumnError
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.records import BLANK, codes_of, disagreement, groups_of, name_codes_of
from bayesgui._formats.tables.vocabulary import folded, quoted_list

_MOST_COLUMNS = 100  # a wider table is not taken for a long one unasked


def guess_long(layout: Layout, options: ReadOptions) -> tuple[str, str] | None:
    """The columns of names and of values, if every sample returns for several assays."""
    if len(layout.names) > _MOST_COLUMNS or (options.features and all(map(layout.has, options.features))):
        return None
    for column in _name_columns(layout, options):
        names = filled_down(name_codes_of(layout, column))
        if not 1 < _distinct(names) <= len(names) / 2 or layout.is_numeric[column]:
            continue
        if (id_column := column_of_ids(layout, options, column, names)) is None:
            others = [name for at, name in enumerate(layout.words) if at != column]
            has_classes = options.label or any(map(vocabulary.names_classes, others))
            if has_classes and column in layout.named(vocabulary.ASSAY_NAME) and layout.named(vocabulary.VALUE_NAME):
                raise without_ids(layout, column)
            continue
        ids = filled_down(codes_of(layout, id_column))
        if groups_of([ids, names]).max() + 1 >= 1.5 * _distinct(ids):
            return layout.names[column], layout.names[_value_column(layout, column, ids, names)]
    return None


def _name_columns(layout: Layout, options: ReadOptions) -> list[int]:
    """The likeliest first. Beside a column called "value" and one of classes, any column of words may be it."""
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


def without_ids(layout: Layout, name_column: int) -> InputError:
    message = (
        f"Each row holds one measurement (see {layout.names[name_column]!r}), but no column seems to say of which "
        "specimen. Name that column; or, if each row really is a specimen, say so."
    )
    return MissingColumnError(Advice(message, Remedy.ID_COLUMN, Remedy.LONG, Remedy.SPECIMENS_IN))


def _distinct(codes: Indices) -> int:
    return len(np.unique(codes[codes != BLANK]))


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
    numbered = [at for at in layout.named(vocabulary.BIOLOGICAL_REPLICATE) if at in free]
    for candidates in (named, stated, numbered, last_resort):
        merits = {}
        for column in candidates:
            ids = filled_down(codes_of(layout, column))
            is_of_assays = _distinct(names) > 1 and not disagreement(names, groups_of([ids]))
            is_class = vocabulary.names_classes(layout.words[column]) or layout.names[column] == options.label
            if _distinct(ids) and not is_of_assays and not is_class:
                is_sample = layout.words[column].startswith(("sample", "specimen"))
                merits[column] = is_sample, _distinct(ids)
        if merits:
            best = max(merits, key=merits.__getitem__)
            # A column such as the sex would pass for an id with very many replicates.
            is_plausible = candidates is not last_resort or merits[best][1] * _distinct(names) * 4 >= len(names)
            return best if is_plausible else None
    return None


def _value_column(layout: Layout, name_column: int, ids: Indices, names: Indices) -> int:
    named = [at for at in layout.named(vocabulary.VALUE_NAME) if layout.is_numeric[at]]
    # An instrument's own result goes before what it has worked out from that.
    for columns in ([at for at in named if layout.words[at] in ("npx", "ct", "cq", "cp", "cт")], named):
        if len(columns) == 1:
            return columns[0]
    measured = [
        column
        for column in np.flatnonzero(layout.is_numeric).tolist()
        if not vocabulary.is_bookkeeping(layout.words[column])
        and all(disagreement(codes_of(layout, column), groups_of([each])) for each in (ids, names))
    ]
    if len(measured) == 1:
        return measured[0]
    message = (
        f"Each row holds one measurement (see {layout.names[name_column]!r}), not one specimen. Say which column has "
        f"the values{': one of ' + quoted_list([layout.names[at] for at in measured]) if measured else ''}."
    )
    raise MissingColumnError(Advice(message, Remedy.LONG, Remedy.SPECIMENS_IN))


def filled_down(codes: Indices) -> Indices:
    """People type a name only on the first row of its block. Then filled rows seldom follow each other."""
    is_filled = codes != BLANK
    if not is_filled[0] or np.count_nonzero(is_filled[1:] & is_filled[:-1]) > 0.1 * is_filled.sum():
        return codes
    return codes[np.maximum.accumulate(np.where(is_filled, np.arange(len(codes)), 0))]
