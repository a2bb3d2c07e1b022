"""A warning to the user, and the edit that would answer it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from bayesgui._study import edits, recipe_edits
from bayesgui._study.settings import CutOffRule
from bayesgui._study.study import Study


@dataclass(frozen=True)
class Fix:
    """An edit that a button beside the warning makes."""

    label: str
    edit: Callable[[Study], Study]


A_PANEL = "the panel"  # how the `part` of a warning about panels begins
_ASIDES = ("poor_calibration", "skewed/try a log")  # the calls and the AUC stand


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
    def is_allowed_for(self) -> bool:
        """Whether the warning only tells of something that the estimate already allows for."""
        return self.key.endswith("/allowed")

    @property
    def doubts_headline(self) -> bool:
        return self.serious and not self.part

    @property
    def is_about_a_panel(self) -> bool:
        return self.part.startswith(A_PANEL)

    @property
    def bears_on_the_answer(self) -> bool:
        """Whether heeding it could change the error, the AUC or the verdict, or what they mean."""
        is_aside = not self.serious and (self.is_allowed_for or self.key.startswith(_ASIDES))
        return not (is_aside or self.is_about_a_panel)

    def says_the_same(self, other: Self) -> bool:
        return (self.key, self.facts) == (other.key, other.facts)


USE_AUTOMATIC = Fix("Use the automatic prior", partial(edits.use_preset, name="automatic"))
USE_BINS = Fix("Use bins", partial(edits.use_preset, name="binned"))
SEPARATE_SUBJECTS = Fix("They are separate subjects", recipe_edits.reject_suspected_subjects)
STOP_TRUSTING = Fix("Use the checked estimate", partial(edits.configure, trust_model=False))
TREAT_LIMITS = Fix("Treat values beyond a limit", partial(recipe_edits.set_recipes, treats_limits=True))
FILL_IN = Fix("Fill in a few missing values", partial(recipe_edits.set_recipes, fills_in=True))
USE_YOUDEN = Fix("Choose it by Youden's index", partial(edits.configure, cut_off=CutOffRule("youden")))
