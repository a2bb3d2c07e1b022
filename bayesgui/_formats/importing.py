"""From a table that has been read to a new study, a further batch, or a test set."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Matrix
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.files import readable
from bayesgui._formats.tables import ImportedTable, Preview, ReadOptions
from bayesgui._formats.tables.delimited import GUESSED_ENCODINGS
from bayesgui._formats.tables.model import CLASS_COLUMNS
from bayesgui._formats.tables.vocabulary import is_assay_control
from bayesgui._limits import LIMITS, check_limit
from bayesgui._numerals import numbers_among
from bayesgui._study import edits, recipe_edits
from bayesgui._study.positive_class import positive_position
from bayesgui._study.preparation import MissingCode
from bayesgui._study.records import HeldOut, Reading, Source
from bayesgui._study.selection import Selection
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Feature, SpecimenClass, Study
from bayesgui._study.subjects import subject_names
from bayesgui._wording import listed

_KEPT_OF_A_WIDE_TABLE = 3
_BY_SPECIMEN = ("labels", "ids", "rows", "exclusions")
_SETTINGS_OF_A_TABLE = ("subject_columns", "suspected_subjects", "batch_column", "cut_off", "panels")
_Value = TypeVar("_Value")


def new_study(
    table: ImportedTable, name: str, classes: Sequence[str] | None = None, positive: str | None = None
) -> Study:
    """`classes` are those to compare, in order; specimens of any other are kept, and predicted."""
    found = class_names_in(table)
    chosen = (
        usual_classes(table) if classes is None else list(dict.fromkeys(_find(each, found, name) for each in classes))
    )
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
            Feature(each, categories=table.categories.get(index, ()), quantity=table.quantities[index])
            for index, each in enumerate(table.feature_names)
        ),
        classes=tuple(
            structs.replace(SpecimenClass.numbered(each, by_colour.index(each)), used=each in chosen) for each in names
        ),
        settings=Settings(positive_class=positive if positive in chosen else None),
        specimens=Specimens.create(np.empty((0, len(positions))), 0, Origin.IMPORTED),
        selection=Selection(tuple(positions[each] for each in table.options.features or ())),
        reading=_reading_of(table),
    )
    return append_table(empty, replace(table, notes=(*table.notes, *notes_on_classes(table, chosen))), name)


def with_plan_of(study: Study, earlier: Study) -> Study:
    """A first table keeps what was planned before there were specimens. Classes are matched as positive or not."""
    if len(earlier.specimens):
        return study
    planned, names, old_names = earlier.settings, study.used_class_names, earlier.used_class_names
    positive = study.settings.positive_class or (planned.positive_class if planned.positive_class in names else None)
    roles = {name: name for name in names if name in old_names}
    if len(old_names) == 2 and names:
        new_at, old_at = positive_position(names, positive), positive_position(old_names, planned.positive_class)
        roles = {name: old_names[old_at if at == new_at else 1 - old_at] for at, name in enumerate(names)}

    def renamed(by_class: Mapping[str, _Value]) -> dict[str, _Value]:
        return {name: by_class[old] for name, old in roles.items() if old in by_class}

    # A prior is about particular features and classes.
    is_alike = study.used_feature_names == earlier.used_feature_names and set(names) == set(old_names)
    settings = structs.replace(
        planned,
        prior=planned.prior if is_alike else study.settings.prior,
        stopping=structs.replace(planned.stopping, prices=renamed(planned.stopping.prices)),
        costs={true: renamed(row) for true, row in renamed(planned.costs).items()},
        positive_class=positive,
        **{name: getattr(study.settings, name) for name in _SETTINGS_OF_A_TABLE},
    )
    return replace(study, settings=settings, expectation=earlier.expectation, runs=earlier.runs, report=earlier.report)


def usual_classes(table: ImportedTable) -> list[str]:
    """All but the assay's QCs, blanks and standards, so long as two remain."""
    found = class_names_in(table)
    others = [each for each in found if not is_assay_control(each)]
    return others if len(others) >= 2 else found


def notes_on_classes(table: ImportedTable, chosen: Sequence[str] | None) -> list[str]:
    compared = usual_classes(table) if chosen is None else chosen
    controls = [each for each in class_names_in(table) if is_assay_control(each)]
    if not (unused := [f"'{each}'" for each in controls if position_of_name(each, compared) is None]):
        return []
    return [Advice(f"Left out as QC, blank or standard: the rows of {listed(unused)}.", Remedy.CLASSES)]


def options_like(study: Study) -> ReadOptions:
    """To read a later table as the first was."""
    reading, settings = study.reading, study.settings
    codes = [repr(code.value) for code in study.preparation.missing_codes if not code.features]
    return ReadOptions(
        encoding=reading.encoding or None,
        missing=(*reading.missing, *(code.removesuffix(".0") for code in codes)) or None,
        skip_hidden=reading.skip_hidden or None,
        like=reading,
        like_subject=settings.subject_columns,
        like_batch=settings.batch_column or "",
    )


def needed_columns(study: Study, features: Iterable[int]) -> tuple[str, ...]:
    """What a later table must have, to give these features."""
    return tuple(study.features[each].name for each in study.inputs_of(features))


def _reading_of(table: ImportedTable) -> Reading:
    options = table.options
    return Reading(
        label=options.label or "",
        id_column=options.id_column or "",
        long=options.long,
        class_columns=table.feature_names[-1] if options.specimens_in == CLASS_COLUMNS else "",
        names_column=options.names_column or "",
        headings=options.headings or "",
        sample_sheet=readable(Path(options.sample_sheet or "").name),
        is_of_separate_rows=options.subject == (),
        missing=tuple(code for code in options.missing or () if not numbers_among([code])),
        decimal="," if options.decimal == "," else ".",
        encoding="" if (options.encoding or "utf_8") in GUESSED_ENCODINGS else options.encoding or "",
        skip_hidden=bool(options.skip_hidden),
    )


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


def with_subjects(table: ImportedTable, columns: tuple[str, ...]) -> ImportedTable:
    """With what it suspected accepted."""
    return replace(table, subject=columns, suspected=())


def subject_keys(table: ImportedTable, columns: Sequence[str]) -> list[Hashable]:
    """A row that names no subject is one by itself."""
    keys = zip(*(table.texts[name] for name in columns), strict=True) if columns else [("",)] * len(table.ids)
    return [key if all(key) else row for row, key in enumerate(keys)]


def subject_count(table: ImportedTable, columns: Sequence[str]) -> int:
    return len(set(subject_keys(table, columns)))


def subjects_already_present(study: Study, table: ImportedTable) -> list[str]:
    present = set(subject_names(study.specimens, study.settings.subject_columns))
    theirs = dict.fromkeys(zip(*(table.texts[name] for name in table.subject), strict=True))
    return [" ".join(each) for each in theirs if tuple(map(str.casefold, each)) in present]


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
    return Source(readable(name), table.checksum, tuple(map(str, table.notes)), table.skipped)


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
        texts={name: tuple(column[row] for row in kept) for name, column in table.texts.items()},
        **{field: tuple(getattr(table, field)[row] for row in kept) for field in _BY_SPECIMEN},  # type: ignore[arg-type]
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


def position_of_name(name: str, names: Sequence[str]) -> int | None:
    if name in names:
        return names.index(name)
    return next((index for index, each in enumerate(names) if each.casefold() == name.strip().casefold()), None)


def _find(label: str, found: list[str], file_name: str) -> str:
    if (position := position_of_name(label, found)) is None:
        raise InputError(f"{file_name} has no class '{label}'. Its classes are: {', '.join(found[:20])}.")
    return found[position]
