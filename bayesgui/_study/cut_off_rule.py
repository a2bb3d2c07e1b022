"""How the threshold is set: on the marker itself if there is only one, and else on P(positive | x)."""

import math
from typing import Annotated, Literal, Self, TypeAlias

from msgspec import Meta, Struct

from bayesgui._errors import InputError

# "prevalence" is the least cost at the stated prevalence: the one way in which that moves a threshold.
Way: TypeAlias = Literal["youden", "sensitivity", "specificity", "costs", "prevalence", "goal", "value"]
WAYS_TO_WRITE = "youden, sensitivity=0.9, specificity=0.9, costs, prevalence, goal or a number"


class CutOffRule(Struct, frozen=True, forbid_unknown_fields=True):
    way: Way
    level: float = 0.0  # the required rate, or the value itself
    marker: Annotated[int, Meta(ge=0)] | None = None  # the feature whose units a value is in; None for a probability
    by_eye: bool = False  # a value that was picked by looking at these specimens

    def __post_init__(self) -> None:
        if not math.isfinite(self.level):
            raise InputError("A cut-off must be a finite number.")
        if self.way in ("sensitivity", "specificity") and not 0 <= self.level <= 1:
            raise InputError(f"A required {self.way} is a share such as 0.9 or 90%, not {self.level:g}.")

    @property
    def is_given(self) -> bool:
        """Whether the specimens had no say in it."""
        return self.way == "value" and not self.by_eye

    @classmethod
    def from_text(cls, given: object) -> Self:
        word, _, rate = (part.strip() for part in str(given).lower().partition("="))
        if word in ("youden", "costs", "prevalence", "goal") and not rate:
            return cls(word)  # type: ignore[arg-type]
        way, number = (word, rate) if word in ("sensitivity", "specificity") else ("value", str(given))
        try:
            level = float(number[:-1]) / 100 if rate.endswith("%") else float(number)
        except ValueError:
            raise InputError(f"{given!r} is no cut-off. Give {WAYS_TO_WRITE}.") from None
        return cls(way, level)  # type: ignore[arg-type]
