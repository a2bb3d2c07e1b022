"""A table's specimens into a study, matched to its features and classes by name."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Matrix
from bayesgui._errors import InputError
from bayesgui._formats.files import readable
from bayesgui._formats.names import position_of_name
from bayesgui._formats.table_facts import class_names_in
from bayesgui._formats.tables.model import ImportedTable
from bayesgui._formats.tables.vocabulary import is_assay_control
from bayesgui._limits import check_limit
from bayesgui._numerals import numbers_among
from bayesgui._study import edits, recipe_edits
from bayesgui._study.preparation import MissingCode
from bayesgui._study.records import HeldOut, Source
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Study


def pilot_study(study: Study, table: ImportedTable) -> Study:
    """The specimens of `table` alone, with the features and classes of `study`."""
    return append_table(edits.delete(replace(study, lock=None), study.specimens.keys), table, "The pilot")


def append_table(study: Study, table: ImportedTable, name: str, origin: Origin = Origin.IMPORTED) -> Study:
    """Columns and classes are matched by name. New classes are added; new columns are not."""
    for label in class_names_in(table):
        if position_of_name(label, study.class_names) is None:
            is_used = not is_assay_control(label) or len(study.used_class_names) < 2
            study = edits.add_class(study, label, is_used)
    needed = () if study.selection.select_top else study.used_features
    study, values, columns = _aligned(study, table, name, needed)
    numbers = {label: position_of_name(label, study.class_names) for label in class_names_in(table)}
    labels = np.array([NO_CLASS if label is None else numbers[label] for label in table.labels], int)
    odd = {(row, columns[column]): text for (row, column), text in table.odd_cells.items() if column in columns}
    study, texts = _with_design(study, table)
    more = Specimens.create(values, labels, origin, table.ids, table.rows, odd)
    study = edits.append(study, replace(more, exclusions=np.array(table.exclusions, object), texts=texts))
    return replace(study, sources=(*study.sources, _source(table, name)))


def with_test_table(study: Study, table: ImportedTable, name: str) -> Study:
    labelled = [row for row, label in enumerate(table.labels) if label is not None and not table.exclusions[row]]
    labels = {label: position_of_name(label, study.class_names) for label in class_names_in(table)}
    if not labelled or all(position is None for position in labels.values()):
        raise InputError(f"{name} has none of the study's classes ({', '.join(study.class_names)}).")
    study, values, columns = _aligned(study, table, name, study.used_features)
    features, places = sorted(columns.values()), {row: place for place, row in enumerate(labelled)}
    names = {label: label if at is None else study.class_names[at] for label, at in labels.items()}
    held_out = HeldOut(
        _source(table, name),
        tuple(study.features[index].name for index in features),
        tuple(
            tuple(None if value != value else value for value in row)
            for row in values[np.ix_(labelled, features)].tolist()
        ),
        tuple(names[table.labels[row] or ""] for row in labelled),
        tuple(table.ids[row] for row in labelled),
        {column: tuple(table.texts[column][row] for row in labelled) for column in table.subject},
        tuple(
            (places[row], bisect_left(features, columns[column]), text)
            for (row, column), text in table.odd_cells.items()
            if row in places and column in columns
        ),
    )
    return replace(study, held_out=held_out)


def unmatched_columns(study: Study, table: ImportedTable) -> list[str]:
    matched = _matching_columns(study, table)
    return [each for column, each in enumerate(table.feature_names) if column not in matched]


def _with_design(study: Study, table: ImportedTable) -> tuple[Study, dict[str, np.ndarray]]:
    """The study with the subjects, batches and codes that are new to it; and the table's texts, by its names."""
    settings, declared = study.settings, {code.value for code in study.preparation.missing_codes if not code.features}
    if codes := [code for code in dict.fromkeys(numbers_among(table.options.missing or ())) if code not in declared]:
        study = recipe_edits.declare_missing(study, list(map(MissingCode, codes)))
    subject, batch = settings.subject_columns or table.subject, settings.batch_column or table.options.batch or None
    suspected = settings.suspected_subjects or table.suspected
    if (column := study.reading.id_column) in (*subject, *suspected) and column not in study.specimens.texts:
        study = edits.set_text_column(study, column, study.specimens.names.tolist())
    texts = dict(table.texts)
    if table.subject and table.subject != subject:  # this table names its subjects by other columns
        keys = zip(*(table.texts[name] for name in table.subject), strict=True)
        texts |= dict.fromkeys(subject, tuple(" ".join(key) if all(key) else "" for key in keys))
    elif not table.subject:
        texts = {name: each for name, each in texts.items() if name not in subject}
    if column in study.specimens.texts and column not in subject:
        texts.setdefault(column, table.ids)
    if batch and table.options.batch:
        texts[batch] = table.texts[table.options.batch]
    if table.suspected and not set(suspected) <= texts.keys():
        suspected = table.suspected
    study = edits.configure(study, subject_columns=subject, suspected_subjects=suspected, batch_column=batch)
    return study, {name: np.array(each, object) for name, each in texts.items()}


def _source(table: ImportedTable, name: str) -> Source:
    return Source(readable(name), table.checksum, tuple(map(str, table.notes)), table.skipped)


def _matching_columns(study: Study, table: ImportedTable) -> dict[int, int]:
    """Table column -> study feature. Letter case counts only where it tells two names apart."""
    exact = {each: index for index, each in enumerate(study.feature_names)}
    for derived in study.preparation.formulas:  # always worked out afresh
        del exact[study.features[derived].name]
    spare = exact.keys() - set(table.feature_names)
    loose = {each.casefold(): exact[each] for each in spare}
    found = {column: exact.get(each, loose.get(each.casefold())) for column, each in enumerate(table.feature_names)}
    return {column: feature for column, feature in found.items() if feature is not None}


def _aligned(
    study: Study, table: ImportedTable, name: str, needed: Sequence[int]
) -> tuple[Study, Matrix, dict[int, int]]:
    """The table's values in the study's columns, and the study with any new categories."""
    columns = _matching_columns(study, table)
    # A sum over fewer markers would be another sum, whichever features are chosen.
    normalisation = study.preparation.normalisation
    summed = normalisation.markers if normalisation and not isinstance(normalisation.by, int) else ()
    if lacking := sorted({*study.inputs_of(needed), *summed} - set(columns.values())):
        use = "is in use" if lacking[0] in needed else "the study's features are worked out from"
        raise InputError(f"{name} has no column of numbers called '{study.features[lacking[0]].name}', which {use}.")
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
