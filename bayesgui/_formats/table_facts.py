"""What can be said of a table that has been read, without a study."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

from bayesgui._errors import Advice, Remedy
from bayesgui._formats.names import position_of_name
from bayesgui._formats.tables.model import ImportedTable
from bayesgui._formats.tables.vocabulary import is_assay_control
from bayesgui._wording import listed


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


def with_subjects(table: ImportedTable, columns: tuple[str, ...]) -> ImportedTable:
    """With what it suspected accepted."""
    return replace(table, subject=columns, suspected=())


def subject_keys(table: ImportedTable, columns: Sequence[str]) -> list[Hashable]:
    """A row that names no subject is one by itself."""
    keys = zip(*(table.texts[name] for name in columns), strict=True) if columns else [("",)] * len(table.ids)
    return [key if all(key) else row for row, key in enumerate(keys)]


def subject_count(table: ImportedTable, columns: Sequence[str]) -> int:
    return len(set(subject_keys(table, columns)))


def class_names_in(table: ImportedTable) -> list[str]:
    """Sorted, with numbers in their numerical order."""

    def natural(label: str) -> list[str | int]:
        return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]{1,18})", label))]

    return sorted({label for label in table.labels if label is not None}, key=lambda label: (natural(label), label))
