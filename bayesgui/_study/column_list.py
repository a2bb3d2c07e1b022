"""The table of columns as users see it, with the part that each plays in the study; and their cells as words."""

import math
import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Vector
from bayesgui._errors import InputError
from bayesgui._numerals import read_number
from bayesgui._study.changing import position_of_name
from bayesgui._study.columns import Column, DesignRole, Role
from bayesgui._study.study import ID_COLUMN, Study
from bayesgui._wording import listed


class ListedColumn(Column, frozen=True):
    """A column with what the rest of the study says of it: any design role, and a derived feature's kind."""

    role: Role = "ignore"  # type: ignore[assignment]
    feature: int | None = None  # its position among the features

    @property
    def is_guessed(self) -> bool:
        """Whether the user has said nothing of this column, or has yet to settle a doubt."""
        return bool(self.doubt) or (self.role_is_guessed and (self.kind_is_guessed or self.feature is None))


class ReadCells(NamedTuple):
    feature: Column  # with any categories that were new
    values: Vector
    odd: dict[int, str]  # by row


def class_column_of(study: Study) -> str:
    return study.reading.label or "Class"


def id_column_of(study: Study) -> str:
    return study.reading.id_column or ID_COLUMN


def design_roles(study: Study) -> dict[str, DesignRole]:
    """The design role of each column that has one. Ids that also name the subjects, say, get the weightier role."""
    settings = study.settings
    by_role: dict[DesignRole, Sequence[str | None]] = {
        "id": [id_column_of(study) if study.specimens.names.any() else None],
        "batch": [settings.batch_column],
        "subject": study.subject_columns,
        "count": [study.reading.count_column],
        "class": [class_column_of(study)],
    }
    return {name: role for role, names in by_role.items() for name in names if name}


def columns_of(study: Study) -> list[ListedColumn]:
    """All the study's columns, in the order of its first table."""
    return study.once(_columns)


def _columns(study: Study) -> list[ListedColumn]:
    roles, normalisation = design_roles(study), study.preparation.normalisation
    summed = set(normalisation.markers) if normalisation and not isinstance(normalisation.by, int) else ()
    positions = {name: position for position, name in enumerate(study.feature_names)}

    def listed_column(column: Column) -> ListedColumn:
        fields, position = structs.asdict(column), positions.get(column.name)
        fields |= {"role": roles.get(column.name, column.role), "feature": position}
        if position is not None:
            fields["kind"] = study.kinds[position]
            if column.doubt == "score" and position not in summed:  # it matters only in a sum
                fields["doubt"] = ""
        elif fields["role"] == "class":
            fields["kind"] = "ordered" if study.settings.classes_are_ordered else "categories"
            fields["levels"] = tuple(study.used_class_names)
        return ListedColumn(**fields)

    # Clicked points have classes and ids too, though no table named those columns.
    named = {column.name for column in study.columns}
    unnamed = [Column.of_text(name) for name in {**roles, **study.specimens.texts} if name not in named]
    first = next((place for place, column in enumerate(study.columns) if column.is_feature), 0)
    return list(map(listed_column, (*study.columns[:first], *unnamed, *study.columns[first:])))


def columns_named(study: Study, names: Sequence[str]) -> list[ListedColumn]:
    """Look up columns by name. Letter case counts only where it tells two apart."""
    columns = {each.name: each for each in columns_of(study)}
    all_names, found = list(columns), []
    for name in names:
        if name in columns:
            found.append(columns[name])
        elif (position := position_of_name(name, all_names)) is not None:
            found.append(columns[all_names[position]])
        else:
            close = get_close_matches(name, all_names, 1)
            hint = f"Did you mean '{close[0]}'?" if close else f"There are: {listed(all_names, 20)}."
            raise InputError(f"There is no column '{name}'. {hint}")
    return found


def cells_of(study: Study, column: ListedColumn) -> list[str]:
    """A column's cells as the user gave them; "" where there is none."""
    if column.role == "class":
        return np.array([*study.class_names, ""], object)[study.specimens.labels].tolist()
    return study.cells(column.name).tolist()


def read_cells(cells: Sequence[str], feature: Column, decimal: str) -> ReadCells:
    """The values of `cells` as the feature's kind has them. A word outside an ordered scale is an odd cell."""
    texts, levels = [text for text in dict.fromkeys(cells) if text], list(feature.levels)
    values: dict[str, float] = {}
    if feature.is_numeric:
        readings = [{text: read_number(text, mark) for text in texts} for mark in (decimal, ".", ",")]
        values = max(readings, key=lambda reading: sum(map(math.isfinite, reading.values())))
    else:
        places = {level.casefold(): at for at, level in enumerate(levels)} | {
            each: at for at, each in enumerate(levels)
        }
        for text in sorted(texts, key=natural_order):
            if text not in places and text.casefold() not in places and feature.kind == "categories":
                places[text] = len(levels)
                levels.append(text)
            values[text] = places.get(text, places.get(text.casefold(), math.nan))
    numbers = np.array([values.get(text, math.nan) for text in cells], float)
    odd = {row: cells[row] for row in np.flatnonzero(np.isnan(numbers)).tolist() if cells[row]}
    return ReadCells(structs.replace(feature, levels=tuple(levels)), numbers, odd)


def holds_numbers(cells: Sequence[str]) -> bool:
    """Whether a column of text is one of numbers, perhaps with a few cells such as ">89"."""
    return 2 * int(np.isfinite(read_cells(cells, Column(""), ".").values).sum()) > sum(map(bool, cells))


def natural_order(text: str) -> tuple[float, list[str | int], str]:
    """A key that sorts numbers by their value, and then words, with "S2" before "S10"."""
    pieces = [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]{1,18})", text))]
    return value if math.isfinite(value := read_number(text, ".")) else math.inf, pieces, text
