"""What the import preview and the Columns panel say of a table and of its columns."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from bayesgui._errors import Advice, Remedy, remedies_of
from bayesgui._formats.appending import unmatched_columns
from bayesgui._formats.growing_sheet import LEFT_OUT_COLUMNS, KnownRows, LaterTable
from bayesgui._formats.importing import KEPT_OF_A_WIDE_TABLE
from bayesgui._formats.table_facts import class_names_in, notes_on_classes, subject_count, subject_keys, usual_classes
from bayesgui._formats.tables.model import ImportedTable, InformationalNote
from bayesgui._preparing.matrix import raw_matrix_of
from bayesgui._preparing.recipe_steps import definition_of
from bayesgui._study.column_list import ListedColumn
from bayesgui._study.columns import Doubt, Kind, Role
from bayesgui._study.detection_limits import beyond
from bayesgui._study.follow_up import Followed
from bayesgui._study.study import Study
from bayesgui._study.subjects import recurs
from bayesgui._wording import by_class, counted, listed

ROLE_MEANINGS: dict[Role, str] = {
    "marker": "Measured in the specimen. Only markers are ranked, normalised or summed.",
    "covariate": "A fact about the person or the specimen, such as an age, a sex or a clinical score.",
    "ignore": "Kept, and never used.",
    "class": "The groups that are to be told apart.",
    "id": "The name of each specimen.",
    "subject": "One patient, animal or culture. Its rows of one class are averaged.",
    "batch": "The plate, run or site. The error is also given with whole batches held out.",
    "count": "How many specimens the row stands for.",
}
KIND_MEANINGS: dict[Kind, str] = {
    "amount": "A plain number, such as a concentration.",
    "log2": "A logarithm to base 2, such as Olink's NPX.",
    "log10": "A logarithm to base 10.",
    "ln": "A natural logarithm.",
    "log": "A logarithm whose base is not known. It has no fold change.",
    "ct": "A qPCR cycle, which is lower where there is more.",
    "ordered": "Levels with an order, such as neg, trace, 1+ and 2+.",
    "categories": "Levels with no order, such as blood groups.",
}
_DOUBTS: dict[Doubt, str] = {
    "outcome": "named like an outcome, which a new specimen would lack",
    "cut": "may be what the classes were cut from",
    "serial": "looks like a serial number",
    "date": "looks like a date",
    "prediction": "looks like a saved prediction",
    "score": "looks like a clinical score, and is in the sum for normalising",
    "count": "may count the specimens that each row stands for",
    "scale": "its kind is a guess that could change the answer",
    "class": "another column may hold the classes",
}
_MOST_LEVELS = 6
_MOST_CLASSES = 12
_COLUMN_REMEDIES = {Remedy.FEATURES, Remedy.NAMES, Remedy.HEADINGS, Remedy.SPECIMENS_IN, Remedy.BATCH, Remedy.ENCODING}


def role_text(column: ListedColumn) -> str:
    return f"{column.role} ?" if column.doubt not in ("", "scale") else column.role


def kind_text(column: ListedColumn) -> str:
    if column.kind == "ordered":
        levels = column.levels if len(column.levels) <= _MOST_LEVELS else (*column.levels[:2], "…", column.levels[-1])
        return " < ".join(levels)
    text = "Ct" if column.kind == "ct" else column.kind if column.is_feature else ""
    return f"{text} ?" if column.doubt == "scale" else text


def remark_on(study: Study, column: ListedColumn) -> str:
    specimens, index = study.specimens, column.feature
    remarks = [_DOUBTS.get(column.doubt, "")]
    if column.role == "subject" and not study.once(_subjects_recur):
        remarks.append("no two rows are of one subject")
    if index is not None:
        remarks += [study.features[index].description, definition_of(study, index)]
        lacking = np.count_nonzero(np.isnan(raw_matrix_of(study, features=[index])))
        if lacking and index not in study.preparation.formulas:
            remarks.append(f"missing in {lacking:,} of {len(specimens):,}")
    if column.kind == "categories":
        remarks.append(listed(column.levels, _MOST_LEVELS))
    return "; ".join(filter(None, remarks))


def _subjects_recur(study: Study) -> bool:
    return recurs(study.specimens, study.subject_columns)


def table_summary(table: ImportedTable, subject: Sequence[str]) -> str:
    """A table's numbers of specimens by class, in words. Replicates count once."""
    rows = zip(subject_keys(table, subject), table.labels, table.exclusions, strict=True)
    counted_once = {(key, label) for key, label, excluded in rows if not excluded}
    counts = Counter(label for _, label in counted_once)
    are_subjects = subject and len({key for key, _ in counted_once}) == len(counted_once)
    return _summary(class_names_in(table), counts, "subject" if are_subjects else "specimen", len(table.labels))


def study_summary(study: Study) -> str:
    specimens, names = study.specimens, [*study.class_names, None]
    counts = Counter(
        names[label] for label in specimens.labels[study.is_first_replicate & (specimens.exclusions == "")].tolist()
    )
    return _summary(study.class_names, counts, study.unit, 0 if study.reading.count_column else len(specimens))


def _summary(names: Sequence[str], counts: Counter[str | None], unit: str, rows: int) -> str:
    sizes = [
        by_class(names[:_MOST_CLASSES], [counts[name] for name in names[:_MOST_CLASSES]]),
        "…" if len(names) > _MOST_CLASSES else "",
        f"to predict: {counts[None]:,}" if None in counts else "",
    ]
    from_rows = f", from {counted(rows, 'row')}" if counts.total() < rows else ""
    return f"{counted(counts.total(), unit)} ({'; '.join(filter(None, sizes))}){from_rows}"


def wide_table_note(study: Study) -> str:
    return (
        f"{len(study.used_features):,} markers are too many for this prior, so the best {KEPT_OF_A_WIDE_TABLE} are "
        "kept, and the answer allows for choosing them."
    )


def subject_note(table: ImportedTable) -> str:
    columns = table.suspected
    return Advice(
        f"Going by {listed(columns)}, these {len(table.ids):,} rows are of "
        f"{counted(subject_count(table, columns), 'subject')}. Those of one subject and class will be averaged.",
        Remedy.SUBJECT,
    )


def notes_by_consequence(table: ImportedTable, treats_limits: bool) -> list[str]:
    """The import's notes in order: what costs specimens or may be misread, the columns' roles, then mere records."""

    def rank(note: str) -> int:
        return 2 if isinstance(note, InformationalNote) else int(bool(_COLUMN_REMEDIES.intersection(remedies_of(note))))

    names = class_names_in(table)
    return [
        *non_numeric_note(table, treats_limits),
        *sorted([*notes_on_classes(names, usual_classes(names)), *table.notes], key=rank),
    ]


def has_limits(table: ImportedTable) -> bool:
    return any(beyond(text, "amount", ".").is_treatable for text in set(table.odd_cells.values()))


def non_numeric_note(table: ImportedTable, treats_limits: bool) -> list[str]:
    """A note on any cells that are not numbers."""
    treated = {
        text for text in set(table.odd_cells.values()) if treats_limits and beyond(text, "amount", ".").is_treatable
    }
    if not (cells := sorted(each for each in table.odd_cells.items() if each[1] not in treated)):
        return []
    first = [
        f"{table.ids[at] or f'row {table.rows[at]}'}, {table.feature_names[feature]}: '{text}'"
        for (at, feature), text in cells[:3]
    ]
    message = (
        f"Not numbers: {counted(len(cells), 'cell')} ({'; '.join(first)}{'; …' if cells[3:] else ''}). They "
        "count as not measured."
    )
    return [Advice(message, Remedy.LIMITS if has_limits(table) and not treats_limits else Remedy.SUBSTITUTE)]


def added_sentence(later: LaterTable, known_rows: KnownRows) -> str:
    known, noun = 0 if known_rows == "repeat" else len(later.known), "row" if later.grown.has_subjects else "specimen"
    sentence = f"Added {counted(later.new_rows + len(later.known) - known, noun)}."
    if not known:
        return sentence
    updated = len({each.specimen for each in later.differences}) if known_rows == "update" else 0
    had = f"The study already had {known:,} of the table's rows"
    return f"{sentence} {had}" + (f", and updated {updated:,} of them." if updated else ".")


def remarks_on_later_table(later: LaterTable, table: ImportedTable, added: Study) -> Iterator[str]:
    """What the user would not expect of having added this table."""
    before, count = later.study, len(later.study.specimens)
    if columns := unmatched_columns(before, table):
        yield LEFT_OUT_COLUMNS.format(listed(columns))
    if classes := added.class_names[len(before.classes) :]:
        yield f"These classes are new to the study: {listed(classes)}."
    if (followed := Followed.of(added)) and (untimed := np.sum((followed.has_status & ~followed.has_time)[count:])):
        yield f"Left out, for want of a follow-up time: {counted(int(untimed), 'specimen')}."
    if returning := sorted(set(added.subject_names[count:]).intersection(added.subject_names[:count]) - {()}):
        yield f"The study already had these subjects, who still count once: {listed(list(map(' '.join, returning)))}."
