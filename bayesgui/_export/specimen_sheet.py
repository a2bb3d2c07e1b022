"""The specimens as a table that imports again, and what the user must know where it does not."""

import csv
import io
from itertools import chain, count
from pathlib import Path

import numpy as np

from bayesgui._errors import InputError
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.model import ImportedTable, ReadOptions
from bayesgui._formats.tables.vocabulary import CLASS_NAME, words
from bayesgui._preparing.matrix import matrix_of
from bayesgui._presenting.sentences import provenance
from bayesgui._presenting.table import Cell, Columns
from bayesgui._study import edits
from bayesgui._study.column_list import columns_of
from bayesgui._study.covariate_edits import covariate_names
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed

TITLE = "Specimens"
# The importer names the columns that it passes over, so this heading reaches whoever imports the file.
_NOTES = "notes on excluded or unmeasured points"


def specimen_sheet(study: Study, only_analysed: bool) -> Columns:
    return dict(_columns(edits.own_part(study), only_analysed))


def pilot_table(study: Study) -> ImportedTable:
    """The specimens that take part in a study, for another one to borrow from."""
    from bayesgui._formats.tables.reader import read_text

    own, text = edits.own_part(study), io.StringIO()
    columns = specimen_sheet(edits.delete(own, own.specimens.keys[~own.takes_part]), only_analysed=True)
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    label, stated = _class_heading(study), tuple(column.name for column in study.features if column.role != "ignore")
    options = ReadOptions(separator=",", header_row=1, decimal=".", specimens_in="rows", label=label, stated=stated)
    return read_text(text.getvalue(), options, "The pilot")


def _class_heading(study: Study) -> str:
    return _unused_name(study.feature_names, "class", "group", "label")


def round_trip_warnings(study: Study, path: Path, only_analysed: bool) -> list[str]:
    """What would change if the written file were imported. It is read back, as only that shows the guesses."""
    from bayesgui._formats.tables.reader import read_table

    study, warnings = edits.own_part(study), []
    if excluded := int((study.specimens.exclusions != "").sum()):
        warnings.append(
            f"A table cannot mark exclusions, so the class of {counted(excluded, 'excluded specimen')} was moved to "
            "the notes column. Importing the file leaves them out of the analysis."
        )
    if unmeasured := provenance(study):
        warnings.append(f"{unmeasured} The notes column says so, but an import counts them as measured.")
    if study.is_prepared:
        warnings.append("The table has the single values as measured. Importing it does not average or prepare them.")
    try:
        table = read_table(path)
        again = dict(_columns(new_study(table, path.name)))
    except InputError as error:
        return [*warnings, f"The specimens will not import again as they are. {error}"]
    columns = [
        (name, cells) for name, cells in _columns(study, only_analysed) if name not in (_NOTES, *study.specimens.texts)
    ]
    if changed := [repr(name) for name, cells in columns if again.get(name) != cells]:
        warnings.append(f"When importing the specimens again, check {listed(changed)}: the guesses read it otherwise.")
    return warnings


def _columns(study: Study, only_analysed: bool = False) -> list[tuple[str, list[Cell]]]:
    specimens, names = study.specimens, study.feature_names
    labels = np.where(specimens.exclusions == "", specimens.labels, NO_CLASS).tolist()
    class_names: list[Cell] = [*study.class_names, None]
    classes = (_class_heading(study), [class_names[label] for label in labels])
    ids = (
        [(_unused_name(names, "id", "specimen id", "sample id"), specimens.names.tolist())]
        if specimens.names.any()
        else []
    )
    notes = [_note(study, row) for row in range(len(specimens))]
    taken = {_NOTES, *names, classes[0], study.reading.label, *(heading for heading, _ in ids), study.reading.id_column}
    rest = [(name, [text or None for text in each]) for name, each in specimens.texts.items() if name not in taken]
    # A count column is dropped: the rows that it stood for are written out, and must not be counted again.
    rest = [each for each in (*rest, *zip(names, _values(study), strict=True)) if each[0] != study.reading.count_column]
    if only_analysed:
        settings = study.settings
        used = {
            *covariate_names(study),
            *(condition.column for condition in (*settings.only, settings.validate_on, settings.pilot_on) if condition),
        }
        ignored = {column.name for column in columns_of(study) if column.role == "ignore"} - used
        rest = [(name, cells) for name, cells in rest if name not in ignored]
    if any(notes):
        rest.append((_NOTES, notes))
    # Of several columns that are named like a class, the importer prefers the last.
    rivalled = any(CLASS_NAME.fullmatch(words(name)) for name in names)
    return [*ids, *rest, classes] if rivalled else [*ids, classes, *rest]


def _values(study: Study) -> list[list[Cell]]:
    """Each feature's column of cells: as measured, or as worked out by its formula."""
    specimens, columns = study.specimens, []
    shown, derived = specimens.values.copy(), list(study.preparation.formulas)
    shown[:, derived] = matrix_of(study, features=derived)
    for feature, values in zip(study.features, shown.T.tolist(), strict=True):
        levels = feature.levels
        columns.append([None if value != value else levels[int(value)] if levels else value for value in values])
    for (key, index), text in specimens.odd_cells.items():
        row = int(np.searchsorted(specimens.keys, key))
        if columns[index][row] is None:  # otherwise it has a substitute
            columns[index][row] = text
    return columns


def _note(study: Study, row: int) -> Cell:
    specimens, facts = study.specimens, []
    if reason := specimens.exclusions[row]:
        label = specimens.labels[row]
        facts.append(f"excluded{'' if label == NO_CLASS else f' from {study.class_names[label]}'} ({reason})")
    if (origin := Origin(specimens.origins[row])) not in (Origin.IMPORTED, Origin.TYPED):
        facts.append(origin.name.lower())
    # Numbered, as a column in which a few texts recur would be imported as a feature.
    return f"specimen {row + 1}: {'; '.join(facts)}" if facts else None


def _unused_name(taken: list[str], *choices: str) -> str:
    numbered = (f"{choices[0]} {number}" for number in count(2))
    return next(each for each in chain(choices, numbered) if each not in taken)
