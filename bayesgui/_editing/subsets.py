"""Edits of which specimens take part: the filter, and those that a column keeps for validation."""

from collections.abc import Sequence

import numpy as np

from bayesgui._errors import InputError
from bayesgui._numerals import parse_number
from bayesgui._preparing.matrix import eligible_rows
from bayesgui._study import edits
from bayesgui._study.column_list import columns_named, natural_order
from bayesgui._study.conditions import condition_words, match_key, meets
from bayesgui._study.settings import Condition
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed

_RANGE = ".."
_FEWEST_IN_A_CLASS = 2


def values_in(study: Study, column: str) -> list[str]:
    """A column's distinct cells, in the order of its levels or else a natural one."""
    (found,), cells = columns_named(study, [column]), set(study.cells(column)) - {""}
    return [each for each in found.levels if each in cells] + sorted(cells - set(found.levels), key=natural_order)


def written_condition(study: Study, column: str, values: Sequence[str]) -> Condition:
    """From some of a column's values, or from one range of numbers such as "50..65" or "50.."."""
    (found,) = columns_named(study, [column])
    if found.role == "class":
        raise InputError(f"{found.name} holds the classes. Choose the classes to compare instead.")
    if not values:
        raise InputError(f"Give at least one value of {found.name}.")
    known = {match_key(each): each for each in ["", *values_in(study, found.name)]}
    if len(values) == 1 and _RANGE in values[0] and match_key(values[0]) not in known:
        low, high = (parse_number(each) if each.strip() else None for each in values[0].split(_RANGE, 1))
        condition = Condition(found.name, (), low, high)
        if low is high is None or not meets(study.cells(found.name), condition).any():
            raise InputError(f"No specimen has {found.name} in the range {values[0]}.")
        return condition
    if strays := [each for each in values if match_key(each) not in known]:
        there = listed(list(known.values())[1:], 20) or "none"
        raise InputError(f"No specimen has '{strays[0]}' in {found.name}. Its values are: {there}.")
    return Condition(found.name, tuple(dict.fromkeys(known[match_key(each)] for each in values)))


def keep_only(study: Study, conditions: Sequence[Condition]) -> Study:
    changed = edits.configure(study, only=conditions)
    return with_enough_left(study, changed, "That filter") if conditions else changed


def validate_on(study: Study, condition: Condition | None) -> Study:
    changed = edits.configure(study, validate_on=condition)
    return with_enough_left(study, changed, f"Validating where {condition_words(condition)}") if condition else changed


def with_enough_left(before: Study, after: Study, cause: str) -> Study:
    """Refuse a change that takes a class in use below the fewest specimens that can be analysed."""
    had, has = (
        np.bincount(each.specimens.labels[eligible_rows(each)], minlength=len(each.classes)) for each in (before, after)
    )
    for label in np.flatnonzero(has < np.minimum(had, _FEWEST_IN_A_CLASS)):
        raise InputError(
            f"{cause} would leave {counted(int(has[label]), after.unit)} of '{after.class_names[label]}' to learn "
            "from. Choose other values, or take that class out of use."
        )
    return after
