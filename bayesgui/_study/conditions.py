"""Which specimens meet a condition on a column, and the condition in words."""

import math

import numpy as np

from bayesgui._core.arrays import Mask
from bayesgui._numerals import read_number
from bayesgui._study.settings import Condition
from bayesgui._study.specimens import Texts
from bayesgui._wording import listed, number


def meets(cells: Texts, condition: Condition) -> Mask:
    """Letter case does not count, and 2.0 is 2."""
    wanted = set(map(match_key, condition.values))
    low = -math.inf if condition.low is None else condition.low
    high = math.inf if condition.high is None else condition.high
    is_met = {
        text: match_key(text) in wanted if wanted else low <= _number_or_limit(text) <= high for text in set(cells)
    }
    return np.array([is_met[text] for text in cells.tolist()], bool)


def match_key(text: str) -> str | float:
    return text.strip().casefold() if math.isnan(value := _number(text)) else value


def _number_or_limit(text: str) -> float:
    """A cell such as ">89" lies just beyond its number."""
    sign, number = text[:1], _number(text.lstrip("<>≤≥= "))
    is_strict = sign in ("<", ">") and text[1:2] != "="
    return math.nextafter(number, math.inf if sign == ">" else -math.inf) if is_strict else number


def _number(text: str) -> float:
    return read_number(text, ".") if text else math.nan


def condition_words(condition: Condition, most: int = 12) -> str:
    """Such as "stage is I or II"."""
    if values := [each or "blank" for each in condition.values]:
        *others, last = (
            values if len(values) <= most else [*values[: most - 1], f"one of {len(values) - most + 1} more"]
        )
        return f"{condition.column} is " + " or ".join(filter(None, [", ".join(others), last]))
    low, high = (None if each is None else number(each, 8) for each in (condition.low, condition.high))
    span = f"from {low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
    return f"{condition.column} is {span}"


def conditions_words(conditions: tuple[Condition, ...], most: int = 12) -> str:
    return listed([condition_words(each, most) for each in conditions], 20)
