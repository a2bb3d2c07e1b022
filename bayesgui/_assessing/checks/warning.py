"""A warning to the user, and the edit that would answer it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from bayesgui._reviewing.matter import Fix
from bayesgui._study import edits
from bayesgui._study.settings import CutOffRule

A_PANEL = "the panel"  # how the `part` of a warning about panels begins
# By key: what the estimate allows for, or what leaves its meaning as it is.
_NOTES = (
    "skewed/allowed", "skewed/try a log", "heavy_tails/allowed", "ties/allowed", "outliers", "dependent_feature",
    "constant_feature", "selection", "classes_differ", "no_subject", "no_grey_zone", "two_boundaries/other class",
    "validation_repeats",
)  # fmt: skip


@dataclass(frozen=True)
class StudyWarning:
    """What a check found. `_presenting/warning_words.py` makes a sentence of its `key` and `facts`."""

    key: str  # its public code, and after a slash the variant, if the code has several
    facts: Mapping[str, Any] = field(default_factory=dict)  # rounded as shown, so that equal facts are one warning
    serious: bool = False  # the numbers cannot carry a verdict
    remedy: Fix | None = None
    specimens: tuple[int, ...] = ()  # the keys of those concerned
    denial: Fix | None = None  # for a user who knows that the suspicion is wrong
    part: str = ""  # what it speaks against, if not the headline: a panel, or the validation

    @property
    def code(self) -> str:
        return self.key.partition("/")[0]

    @property
    def is_finding(self) -> bool:
        """Whether it goes with the numbers wherever they go. Anything else is a note."""
        return self.serious or self.key not in _NOTES

    @property
    def doubts_headline(self) -> bool:
        return self.serious and not self.part

    @property
    def is_about_validation(self) -> bool:
        return self.part == "the validation" or self.code.startswith("validation_")

    @property
    def is_about_a_panel(self) -> bool:
        return self.part.startswith(A_PANEL)

    def says_the_same(self, other: Self) -> bool:
        return (self.key, self.facts) == (other.key, other.facts)


USE_AUTOMATIC = Fix("Use the automatic prior", partial(edits.use_preset, name="automatic"))
USE_BINS = Fix("Use bins", partial(edits.use_preset, name="binned"))
STOP_TRUSTING = Fix("Use the checked estimate", partial(edits.configure, trust_model=False))
USE_YOUDEN = Fix("Choose it by Youden's index", partial(edits.configure, cut_off=CutOffRule("youden")))
