"""From a table that has been read to a new study, a further batch, or a test set."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Matrix
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.files import readable
from bayesgui._formats.tables import ImportedTable, Preview
from bayesgui._limits import LIMITS, check_limit
from bayesgui._study import edits
from bayesgui._study.positive_class import positive_position
from bayesgui._study.records import HeldOut, Source
from bayesgui._study.selection import Selection
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Feature, SpecimenClass, Study

_KEPT_OF_A_WIDE_TABLE = 3


def new_study(
    table: ImportedTable, name: str, classes: Sequence[str] | None = None, positive: str | None = None
) -> Study:
    """`classes` are those to compare, in order; specimens of any other are kept, and predicted."""
    found = class_names_in(table)
    chosen = found if classes is None else list(dict.fromkeys(_find(each, found, name) for each in classes))
    check_limit(
        "classes",
        len(chosen),
        Advice(f"Choose the classes of {name} to compare, or another class column.", Remedy.CLASSES, Remedy.LABEL),
    )
    names = chosen + [each for each in found if each not in chosen]
    by_colour = names.copy()
    if len(chosen) > 1:  # the positive class always has the second colour
        by_colour.insert(1, by_colour.pop(positive_position(chosen, positive)))
    positions = {each: index for index, each in enumerate(table.feature_names)}
    empty = Study(
        features=tuple(
            Feature(each, categories=table.categories.get(index, ())) for index, each in enumerate(table.feature_names)
        ),
        classes=tuple(
            structs.replace(SpecimenClass.numbered(each, by_colour.index(each)), used=each in chosen) for each in names
        ),
        settings=Settings(positive_class=positive if positive in chosen else None),
        specimens=Specimens.create(np.empty((0, len(positions))), 0, Origin.IMPORTED),
        selection=Selection(tuple(positions[each] for each in table.options.features or ())),
    )
    return append_table(empty, table, name)


def ready_to_analyse(study: Study) -> Study:
    """With the best few features, if there are too many for one model."""
    if not study.used_features:
        raise InputError("Tick at least one feature.")
    wide = len(study.used_features) > LIMITS["features in one model"]
    return edits.keep_best(study, _KEPT_OF_A_WIDE_TABLE) if wide else study


def pilot_study(study: Study, table: ImportedTable) -> Study:
    """The specimens of `table` alone, with the features and classes of `study`."""
    return append_table(edits.delete(replace(study, lock=None), study.specimens.keys), table, "The pilot")


def append_table(study: Study, table: ImportedTable, name: str, origin: Origin = Origin.IMPORTED) -> Study:
    """Columns and classes are matched by name. New classes are added; new columns are not."""
    for label in class_names_in(table):
        if position_of_name(label, study.class_names) is None:
            study = edits.add_class(study, label)
    study, values, columns = _aligned(study, table, name, () if study.selection.select_top else study.used_features)
    numbers = {label: position_of_name(label, study.class_names) for label in class_names_in(table)}
    labels = np.array([NO_CLASS if label is None else numbers[label] for label in table.labels], int)
    odd = {(row, columns[column]): text for (row, column), text in table.odd_cells.items() if column in columns}
    study = edits.append(study, Specimens.create(values, labels, origin, table.ids, table.rows, odd))
    return replace(study, sources=(*study.sources, _source(table, name)))


def with_test_table(study: Study, table: ImportedTable, name: str) -> Study:
    labelled = [row for row, label in enumerate(table.labels) if label is not None]
    labels = {label: position_of_name(label, study.class_names) for label in class_names_in(table)}
    if all(position is None for position in labels.values()):
        raise InputError(f"{name} has none of the study's classes ({', '.join(study.class_names)}).")
    study, values, columns = _aligned(study, table, name, study.used_features)
    features = sorted(columns.values())
    names = {label: label if at is None else study.class_names[at] for label, at in labels.items()}
    held_out = HeldOut(
        _source(table, name),
        tuple(study.features[index].name for index in features),
        tuple(
            tuple(None if value != value else value for value in row)
            for row in values[np.ix_(labelled, features)].tolist()
        ),
        tuple(names[label] for label in table.labels if label is not None),
        tuple(table.ids[row] for row in labelled),
    )
    return replace(study, held_out=held_out)


def column_of_known_classes(study: Study, found: Preview) -> str | None:
    """In a later batch, the column that most often holds the study's classes, even if it holds only one of them."""
    names = {name.casefold() for name in study.class_names}
    hits = {
        column: sum(cell.strip().casefold() in names for cell in cells)
        for column, cells in zip(found.columns, zip(*found.cells, strict=False), strict=False)
        if column not in study.used_feature_names
    }
    best = max(hits, key=lambda column: (hits[column], column == found.options.label), default=None)
    # Any column of small numbers may hold "1" or "2", so those prove less than a guess from its name.
    numeric = all(name.isdigit() for name in names) and found.table is not None
    return best if best and hits[best] and not numeric else None


def _source(table: ImportedTable, name: str) -> Source:
    return Source(readable(name), table.checksum, tuple(map(str, table.notes)))


def ids_already_present(study: Study, table: ImportedTable) -> list[str]:
    present = set(study.specimens.names.tolist()) - {""}
    return [each for each in dict.fromkeys(table.ids) if each in present]


def without_known_ids(study: Study, table: ImportedTable) -> ImportedTable:
    present = set(ids_already_present(study, table))
    kept = [row for row, each in enumerate(table.ids) if each not in present]
    places = {old: new for new, old in enumerate(kept)}
    return replace(
        table,
        values=table.values[kept],
        odd_cells={(places[row], column): text for (row, column), text in table.odd_cells.items() if row in places},
        **{field: tuple(getattr(table, field)[row] for row in kept) for field in ("labels", "ids", "rows")},  # type: ignore[arg-type]
    )


def unmatched_columns(study: Study, table: ImportedTable) -> list[str]:
    matched = _matching_columns(study, table)
    return [each for column, each in enumerate(table.feature_names) if column not in matched]


def class_names_in(table: ImportedTable) -> list[str]:
    """Sorted, with numbers in their numerical order."""

    def natural(label: str) -> list[str | int]:
        return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]{1,18})", label))]

    return sorted({label for label in table.labels if label is not None}, key=lambda label: (natural(label), label))


def _matching_columns(study: Study, table: ImportedTable) -> dict[int, int]:
    """Table column -> study feature. Letter case counts only where it tells two names apart."""
    exact = {each: index for index, each in enumerate(study.feature_names)}
    spare = exact.keys() - set(table.feature_names)
    loose = {each.casefold(): exact[each] for each in spare}
    found = {column: exact.get(each, loose.get(each.casefold())) for column, each in enumerate(table.feature_names)}
    return {column: feature for column, feature in found.items() if feature is not None}


def _aligned(
    study: Study, table: ImportedTable, name: str, needed: Sequence[int]
) -> tuple[Study, Matrix, dict[int, int]]:
    """The table's values in the study's columns, and the study with any new categories."""
    columns = _matching_columns(study, table)
    if lacking := sorted(set(needed) - set(columns.values())):
        raise InputError(
            f"{name} has no column of numbers called '{study.features[lacking[0]].name}', which is in use."
        )
    if not columns:
        raise InputError(f"{name} has none of the study's features as a column.")
    check_limit("cells", len(table.values) * len(study.features))
    values, features = np.full((len(table.values), len(study.features)), np.nan), list(study.features)
    values[:, list(columns.values())] = table.values[:, list(columns)]
    for column, index in columns.items():
        known, levels = features[index].categories, table.categories.get(column, ())
        given = ~np.isnan(values[:, index]) if known or levels else None
        if given is not None and given.any():
            if not (known and levels):
                raise InputError(
                    f"'{features[index].name}' holds numbers in one of the study and {name}, and text in the other."
                )
            known += tuple(level for level in levels if position_of_name(level, known) is None)
            values[given, index] = np.array([position_of_name(level, known) for level in levels])[
                values[given, index].astype(int)
            ]
            features[index] = structs.replace(features[index], categories=known)
    return replace(study, features=tuple(features)), values, columns


def position_of_name(name: str, names: Sequence[str]) -> int | None:
    if name in names:
        return names.index(name)
    return next((index for index, each in enumerate(names) if each.casefold() == name.strip().casefold()), None)


def _find(label: str, found: list[str], file_name: str) -> str:
    if (position := position_of_name(label, found)) is None:
        raise InputError(f"{file_name} has no class '{label}'. Its classes are: {', '.join(found[:20])}.")
    return found[position]
