"""The classes and subjects of an imported table, before it joins a study."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from bayesgui._errors import Advice, Remedy
from bayesgui._formats.tables.model import ImportedTable
from bayesgui._study.assay_controls import is_assay_control
from bayesgui._study.class_names import means_unknown
from bayesgui._study.column_list import natural_order
from bayesgui._wording import listed


def usual_classes(found: Sequence[str]) -> list[str]:
    """The classes to compare by default: all but QCs, blanks, standards and "unknown" ones, if two remain."""
    others = [each for each in found if not is_assay_control(each) and not means_unknown(each)]
    return others if len(others) >= 2 else list(found)


def notes_on_classes(found: Sequence[str], compared: Sequence[str]) -> list[str]:
    reasons = {
        "Left out as QC, blank or standard": is_assay_control,
        "Predicted, as their class is not known": means_unknown,
    }
    return [
        Advice(f"{reason}: the rows of {listed(unused)}.", Remedy.CLASSES)
        for reason, applies in reasons.items()
        if (unused := [f"'{each}'" for each in found if applies(each) and each not in compared])
    ]


def proposed_subject(table: ImportedTable) -> tuple[str, ...]:
    """The columns that seem to name the subjects, if they put the rows into fewer."""
    return table.suspected if subject_count(table, table.suspected) < subject_count(table, table.subject) else ()


def with_subjects(table: ImportedTable, columns: tuple[str, ...]) -> ImportedTable:
    """The table with `columns` confirmed as naming its subjects."""
    return replace(table, subject=columns, suspected=())


def subject_keys(table: ImportedTable, columns: Sequence[str]) -> list[Hashable]:
    """A key for each row, shared by the rows of one subject. A row that names no subject is one by itself."""
    keys = zip(*(table.texts[name] for name in columns), strict=True) if columns else [("",)] * len(table.ids)
    return [key if all(key) else row for row, key in enumerate(keys)]


def subject_count(table: ImportedTable, columns: Sequence[str]) -> int:
    return len(set(subject_keys(table, columns)))


def class_names_in(table: ImportedTable) -> list[str]:
    """The table's class names, sorted, with numbers in numerical order."""
    return sorted({label for label in table.labels if label is not None}, key=natural_order)
