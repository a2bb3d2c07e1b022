"""Later tables: reading one as the first was read, and adding its specimens, matched by column and class names."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.files import readable
from bayesgui._formats.table_facts import class_names_in, proposed_subject, subject_keys, usual_classes
from bayesgui._formats.tables.levels import Scale, scale_of
from bayesgui._formats.tables.model import ImportedTable, Preview, ReadOptions
from bayesgui._formats.tables.vocabulary import folded, has_unit
from bayesgui._limits import check_limit
from bayesgui._numerals import is_number, numbers_among, read_number
from bayesgui._study import class_edits, edits, recipe_edits
from bayesgui._study.class_names import are_synonyms
from bayesgui._study.column_edits import expand_counts
from bayesgui._study.column_list import ReadCells, cells_of, columns_of, natural_order, read_cells
from bayesgui._study.columns import Column
from bayesgui._study.detection_limits import LIMIT_WITH_NUMBER
from bayesgui._study.preparation import MissingCode
from bayesgui._study.records import HeldOutFile, Source
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Study
from bayesgui._study.subjects import ALIKE, first_occurrences

_OTHER_MARK = str.maketrans(".,", ",.")


def pilot_specimens(study: Study, table: ImportedTable, name: str) -> tuple[Study, Specimens, Source]:
    """The table's specimens of the study's classes. Unlike any other table, it may lack a marker in use."""
    labels = tuple(label if label and study.position_of_class(label) is not None else None for label in table.labels)
    if not any(labels):
        raise InputError(f"{name} has none of the study's classes ({', '.join(study.class_names)}).")
    study, more = _specimens_of(study, replace(table, labels=labels), name, Origin.PILOT, _texts_of(study, table))
    more = _one_for_each(more, subject_keys(table, table.subject or table.suspected), study)
    more = more.subset(more.labels != NO_CLASS)
    return study, more, _source(study, more, table, name)


def _one_for_each(specimens: Specimens, subjects: Sequence[Hashable], study: Study) -> Specimens:
    """One row for each subject and class, with the mean of its measurements. The study's own may have no subjects."""
    firsts = first_occurrences(zip(subjects, specimens.labels.tolist(), specimens.exclusions.tolist(), strict=True))
    is_first, is_known = firsts == np.arange(len(firsts)), ~np.isnan(specimens.values)
    if is_first.all() or study.subject_columns:
        return specimens
    totals, counts = np.zeros((2, *specimens.values.shape))
    np.add.at(totals, firsts, np.where(is_known, specimens.values, 0))
    np.add.at(counts, firsts, is_known)
    is_averaged = (counts > 0) & [feature.is_numeric for feature in study.features]
    return replace(specimens, values=np.where(is_averaged, totals / counts.clip(1), specimens.values)).subset(is_first)


def append_table(study: Study, table: ImportedTable, name: str, origin: Origin = Origin.IMPORTED) -> Study:
    """Add the table's specimens to the study. New classes are added; new columns are not."""
    for label in sorted(set(class_names_in(table)) - set(study.class_names), key=natural_order):
        if study.position_of_class(label) is None:
            is_used = label in usual_classes([*study.used_class_names, label])
            study = class_edits.add_class(study, label, is_used)
    study, texts = _with_design(study, table)
    study, more = _specimens_of(study, table, name, origin, texts)
    return replace(edits.append(study, more), sources=(*study.sources, _source(study, more, table, name)))


def with_test_table(study: Study, table: ImportedTable, name: str) -> Study:
    """Make `table` the test file, in place of any earlier one. A class that the study lacks is added, but not used."""
    study, labels = edits.remove_test_file(study), class_names_in(table)
    if all(study.position_of_class(label) is None for label in labels):
        raise InputError(f"{name} has none of the study's classes ({', '.join(study.class_names)}).")
    for label in labels:
        if study.position_of_class(label) is None:
            study = class_edits.add_class(study, label, used=False)
    # Only a study with no subjects of its own lets the test file name them in its own way.
    own_subjects = () if study.settings.subject_columns else proposed_subject(table) or table.subject
    texts = _texts_of(study, table) | {each: table.texts[each] for each in own_subjects}
    study, more = _specimens_of(study, table, name, Origin.IMPORTED, texts)
    more = replace(more, is_test=np.ones(len(more), bool)).subset(more.labels != NO_CLASS)
    more = replace(more, texts={each: cells for each, cells in more.texts.items() if cells.any()})
    return replace(edits.append(study, more), test_file=HeldOutFile(_source(study, more, table, name), own_subjects))


def unmatched_columns(study: Study, table: ImportedTable) -> list[str]:
    known = {each.name.casefold() for each in columns_of(study)}
    return [name for name in table.feature_names if name.casefold() not in known]


def _with_design(study: Study, table: ImportedTable) -> tuple[Study, dict[str, Sequence[str]]]:
    """Add the table's new subjects, batches and missing-value codes to the study; also return `_texts_of` the table."""
    settings, declared = study.settings, {code.value for code in study.preparation.missing_codes if not code.features}
    if codes := [code for code in dict.fromkeys(numbers_among(table.options.missing or ())) if code not in declared]:
        study = recipe_edits.declare_missing(study, list(map(MissingCode, codes)))
    subject, batch = settings.subject_columns or table.subject, settings.batch_column or table.options.batch or None
    suspected = settings.suspected_subjects
    if table.suspected and (not suspected or (len(suspected) > 1 and None in map(table.cells, suspected))):
        suspected = table.suspected
    if wanted := {*subject, *suspected} - study.specimens.texts.keys():
        for column in (each for each in columns_of(study) if each.name in wanted):
            study = edits.set_text_column(study, column.name, cells_of(study, column))
    study = edits.configure(study, subject_columns=subject, suspected_subjects=suspected, batch_column=batch)
    return study, _texts_of(study, table)


def _texts_of(study: Study, table: ImportedTable) -> dict[str, Sequence[str]]:
    """The table's cells for each of the study's text columns, whatever the table calls its subjects and batches."""
    settings = study.settings
    subject, suspected, batch = settings.subject_columns, settings.suspected_subjects, settings.batch_column
    wanted = {**study.specimens.texts, **dict.fromkeys((*subject, *suspected, *filter(None, [batch])))}
    if not table.options.label:  # specimens to predict may still come in pairs
        wanted[study.reading.label] = None
    texts: dict[str, Sequence[str]] = {name: cells for name in wanted if name and (cells := table.cells(name))}
    if study.reading.id_column in wanted and study.reading.id_column not in subject:
        texts.setdefault(study.reading.id_column, table.ids)
    if not table.subject:  # the user has said that its rows are separate, or nothing names their subjects
        texts = {name: cells for name, cells in texts.items() if name not in subject}
    for ours, theirs in ((suspected, table.suspected), (subject, table.subject)):
        if theirs and theirs != ours and (ours is subject or not set(ours) <= texts.keys()):
            keys = zip(*(table.texts[name] for name in theirs), strict=True)
            texts |= dict.fromkeys(ours, tuple(" ".join(key) if all(key) else "" for key in keys))
    if batch and table.options.batch:
        texts[batch] = table.texts[table.options.batch]
    return texts


def _specimens_of(
    study: Study, table: ImportedTable, name: str, origin: Origin, texts: dict[str, Sequence[str]]
) -> tuple[Study, Specimens]:
    """The table's rows in the study's columns, and the study with any levels that are new."""
    check_limit("cells", len(table.values) * len(study.features))
    values, features = np.full((len(table.values), len(study.features)), np.nan), list(study.features)
    columns = _matching_columns(study, table)
    alike = {
        column: index
        for column, index in columns.items()
        if features[index] is table.features[column]
        or (features[index].is_numeric and table.features[column].is_numeric)
    }
    for column, index in alike.items():
        _check_same_unit(features[index], table.features[column], name)
    values[:, list(alike.values())] = table.values[:, list(alike)]
    is_other_mark = (table.options.decimal or ".") != study.reading.decimal
    odd = {
        (row, alike[column]): _with_decimal_mark_swapped(text) if is_other_mark else text
        for (row, column), text in table.odd_cells.items()
        if column in alike
    }
    found, own_names = set(alike.values()), {index: table.feature_names[column] for column, index in columns.items()}
    others = set(map(str.casefold, (*table.texts, table.options.id_column or "")))
    for index, feature in enumerate(study.features):
        is_given = index in own_names or feature.name.casefold() in others
        if is_given and index not in found and index not in study.preparation.formulas:
            read = _read_as(
                feature, table.cells(own_names.get(index, feature.name)) or [], table, name, index in own_names
            )
            if index in own_names or not np.isnan(read.values).all():
                features[index], values[:, index] = read.feature, read.values
                odd |= {(row, index): text for row, text in read.odd.items()}
                found.add(index)
    if origin != Origin.PILOT:
        _check_needed(study, found, name)
    numbers: dict[str, int | None] = {each: at for at, each in enumerate(study.class_names)}
    numbers |= {label: study.position_of_class(label) for label in class_names_in(table) if label not in numbers}
    labels = np.array([NO_CLASS if label is None else numbers[label] for label in table.labels], int)
    more = replace(
        Specimens.create(values, labels, origin, table.ids, table.rows, odd),
        exclusions=np.array(table.exclusions, object),
        texts={each: np.array(cells, object) for each, cells in texts.items()},
    )
    if study.reading.count_column and table.options.label and (counts := table.cells(study.reading.count_column)):
        more = expand_counts(more, counts, study.reading.count_column)
    return study.with_features(features), more


def _check_same_unit(ours: Column, theirs: Column, name: str) -> None:
    """Columns of one name can still differ in the unit that their cells or their labels give."""
    if ours.unit == theirs.unit or ours.role == "ignore" or theirs.unit in theirs.name:
        return
    if has_unit(f"value {ours.unit}") and has_unit(f"value {theirs.unit}") and folded(ours.unit) != folded(theirs.unit):
        raise InputError(f"'{ours.name}' is in {theirs.unit} in {name}, and in {ours.unit} in the study. Convert it.")


def _read_as(feature: Column, cells: list[str], table: ImportedTable, name: str, must_fit: bool) -> ReadCells:
    read = read_cells(_spelt_as(feature.levels, cells), feature, table.options.decimal or ".")
    if read.odd and feature.kind == "ordered" and (rank_of := scale_of(feature.levels)):
        read = _with_unseen_levels(read, rank_of)
    given = [cell for cell in cells if cell]
    is_foreign = all(map(is_number, given)) and feature.levels and not any(map(is_number, feature.levels))
    is_foreign = is_foreign and (feature.kind == "categories" or bool(np.isnan(read.values).any()))
    if must_fit and given and (is_foreign or (feature.is_numeric and len(read.odd) == len(given))):
        raise InputError(f"'{feature.name}' holds numbers in one of the study and {name}, and text in the other.")
    return read


def _spelt_as(levels: Sequence[str], cells: list[str]) -> list[str]:
    """The cells, with "F" for "female" if that is the study's spelling. Numbers are codes, and match no word."""
    words = [level for level in levels if not is_number(level)]
    matches = {
        cell: [level for level in words if are_synonyms(cell, level)]
        for cell in set(cells) - {"", *levels}
        if words and not is_number(cell)
    }
    return [matches[cell][0] if len(matches.get(cell, ())) == 1 else cell for cell in cells]


def _with_unseen_levels(read: ReadCells, rank_of: Scale) -> ReadCells:
    """Place the steps of an ordered feature's scale that it has not seen, without moving its own levels.

    A step above them all becomes a level. Any other counts as the next level down, or the lowest, and keeps its text.
    """
    ranks = {
        text: rank
        for text in (*read.odd.values(), *read.feature.levels)
        if (rank := rank_of(text.casefold())) is not None
    }
    highest = ranks[read.feature.levels[-1]]
    higher = {ranks[text]: text for text in sorted(ranks, key=ranks.__getitem__) if ranks[text] > highest}
    levels, values, odd = (*read.feature.levels, *higher.values()), read.values.copy(), dict(read.odd)
    steps = [ranks[level] for level in levels]
    for row, text in read.odd.items():
        if text in ranks:
            values[row] = max(bisect_right(steps, ranks[text]) - 1, 0)
            if ranks[text] in steps:
                del odd[row]
    return ReadCells(structs.replace(read.feature, levels=levels), values, odd)


def _with_decimal_mark_swapped(text: str) -> str:
    """Swap the decimal mark in an ambiguous limit such as <2.500, to match the study's first table."""
    found = LIMIT_WITH_NUMBER.fullmatch(text)
    is_ambiguous = found and all(math.isfinite(read_number(found[1] or found[2], mark)) for mark in ".,")
    return text.translate(_OTHER_MARK) if is_ambiguous else text


def _check_needed(study: Study, found: set[int], name: str) -> None:
    needed, normalisation = (
        () if study.selection.select_top or study.is_wide else study.used_features,
        study.preparation.normalisation,
    )
    # A sum over fewer markers would be another sum, whichever features are chosen.
    summed = normalisation.markers if normalisation and not isinstance(normalisation.by, int) else ()
    if lacking := sorted({*study.inputs_of(needed), *summed} - found):
        use = "is in use" if lacking[0] in needed else "the study's features are worked out from"
        raise InputError(
            f"{name} has no column of numbers called '{study.features[lacking[0]].name}', which {use}. "
            "If it was not measured, add an empty column of that name."
        )
    if study.features and not found:
        message = f"{name} has none of the study's features as a column. If they are its rows, say so."
        raise InputError(Advice(message, Remedy.SPECIMENS_IN))


def _source(study: Study, more: Specimens, table: ImportedTable, name: str) -> Source:
    keys = study.specimens.next_key, study.specimens.next_key + more.next_key
    return Source(readable(name), table.checksum, tuple(map(str, table.notes)), table.skipped, keys)


def _matching_columns(study: Study, table: ImportedTable) -> dict[int, int]:
    """Table column -> study feature. Letter case counts only where it tells two names apart."""
    exact = {each: index for index, each in enumerate(study.feature_names)}
    for derived in study.preparation.formulas:  # always worked out afresh
        del exact[study.features[derived].name]
    spare = exact.keys() - set(table.feature_names)
    loose = {each.casefold(): exact[each] for each in spare}
    found = {column: exact.get(each, loose.get(each.casefold())) for column, each in enumerate(table.feature_names)}
    return {column: feature for column, feature in found.items() if feature is not None}


def options_like(study: Study) -> ReadOptions:
    """The options that read a later table as the study's first was read."""
    reading, settings = study.reading, study.settings
    codes = [repr(code.value) for code in study.preparation.missing_codes if not code.features]
    return ReadOptions(
        encoding=reading.encoding or None,
        missing=(*reading.missing, *(code.removesuffix(".0") for code in codes)) or None,
        skip_hidden=reading.skip_hidden or None,
        stated=tuple(each.name for each in study.features if each.role != "ignore" and not each.role_is_guessed),
        like=reading,
        like_subject=tuple(name for name in settings.subject_columns if name != ALIKE),
        like_batch=settings.batch_column or "",
    )


def needed_columns(study: Study, features: Iterable[int]) -> tuple[str, ...]:
    """The columns that a later table must have, to give these features."""
    return tuple(study.features[each].name for each in study.inputs_of(features))


def column_of_known_classes(study: Study, found: Preview) -> str | None:
    """In a later batch, the column that most often holds the study's classes, even if it holds only one of them."""
    names = {name.casefold() for each in study.classes for name in (each.name, *each.aliases)}
    hits = {
        column: sum(cell.strip().casefold() in names for cell in cells)
        for column, cells in zip(found.columns, zip(*found.cells, strict=False), strict=False)
        if column not in study.used_feature_names
    }
    best = max(hits, key=lambda column: (hits[column], column == found.options.label), default=None)
    # Any column of small numbers may hold "1" or "2", so those prove less than a guess from its name.
    numeric = all(name.isdigit() for name in names) and found.table is not None
    return best if best and hits[best] and not numeric else None
