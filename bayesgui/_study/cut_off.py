"""A threshold on one marker, or on P(positive | x), and the words for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bayesgui._study.references import ColumnName
from bayesgui._study.settings import ClassifierName, CutOffRule
from bayesgui._wording import number_within


@dataclass(frozen=True)
class CutOff:
    value: float  # in the user's units; a specimen exactly at it is negative
    positive_when: Literal["above", "below"]
    marker: ColumnName | None  # None if it is on P(positive | x)
    base: ClassifierName  # gives the probabilities and, among many classes, the call of a negative specimen
    rule: CutOffRule
    sensitivity: float  # on the specimens that it was chosen on
    is_beyond_all: bool  # it lies beyond all of those specimens' values
    clearance: float  # how far rounding may move it without changing a call; 0 if it was typed
    levels: tuple[str, ...] = ()  # of an ordered marker, whose `value` lies between two of their positions

    @property
    def sign(self) -> int:
        return 1 if self.positive_when == "above" else -1

    @property
    def value_text(self) -> str:
        return number_within(self.value, self.clearance)

    @property
    def condition(self) -> str:
        """The words that complete "Positive if the marker is", such as "above 61.2"."""
        if self.levels:
            return level_condition(self.levels, self.sign, self.value)
        return f"{self.positive_when} {self.value_text}"

    def quantity(self, positive_class: str) -> str:
        return f"P({positive_class})" if self.marker is None else self.marker


def levels_between(levels: Sequence[str], low: float, high: float) -> str:
    """Describe the levels whose positions lie strictly between `low` and `high`, such as "2+ or higher"."""
    inside = [level for position, level in enumerate(levels) if low < position < high]
    if len(inside) in (0, len(levels)):
        return "at any level" if inside else "at no level"
    if len(inside) == 1:
        return inside[0]
    if inside[-1] == levels[-1]:
        return f"{inside[0]} or higher"
    return f"{inside[-1]} or lower" if inside[0] == levels[0] else f"from {inside[0]} to {inside[-1]}"


def level_condition(levels: Sequence[str], sign: float, cut: float) -> str:
    return levels_between(levels, cut, np.inf) if sign > 0 else levels_between(levels, -np.inf, cut)
