"""What a column is: its role in the study, the kind of its values, and whether those are only guessed."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self, TypeAlias, get_args

from msgspec import Struct

from bayesgui._core.scale import ScaleChoice
from bayesgui._study.references import ESSENTIAL, ColumnName

FeatureRole: TypeAlias = Literal["marker", "covariate", "ignore"]
DesignRole: TypeAlias = Literal["class", "id", "subject", "batch", "count"]  # these say what a row is
Role: TypeAlias = FeatureRole | DesignRole
FEATURE_ROLES: tuple[FeatureRole, ...] = get_args(FeatureRole)

# "log" is a logarithm whose base is not known. "text" is kept as it was written, as an id or a date is.
Kind: TypeAlias = Literal["amount", "log2", "log10", "ln", "log", "ct", "ordered", "categories", "text"]
KINDS: tuple[Kind, ...] = tuple(kind for kind in get_args(Kind) if kind != "text")  # that a user can state
CATEGORICAL_KINDS: tuple[Kind, ...] = ("ordered", "categories")
# By how much the amount is multiplied when the value rises by one. A Ct falls as the amount rises.
LOG_BASES: dict[Kind, float] = {"log2": 2, "log10": 10, "ln": math.e, "log": math.nan, "ct": 0.5}
KIND_PLURALS: dict[Kind, str] = {
    "amount": "amounts",
    "log2": "logarithms to base 2",
    "log10": "logarithms to base 10",
    "ln": "natural logarithms",
    "log": "logarithms of unknown base",
    "ct": "Ct values",
    "ordered": "ordered levels",
    "categories": "categories",
}

# Why a column may be no marker at all. It may be known only after the outcome; be what the classes were cut from; hold
# serial numbers or dates; or be a prediction that another program saved.
Leak: TypeAlias = Literal["outcome", "cut", "serial", "date", "prediction"]
LEAKS: tuple[Leak, ...] = get_args(Leak)
# Why a guess may matter. Besides those, the column may be a clinical score or a count of specimens; it may be on
# another scale; or another column may hold the classes.
Doubt: TypeAlias = Literal["", "score", "count", "scale", "class"] | Leak


class Column(Struct, frozen=True, forbid_unknown_fields=True):
    """One column of a study. Unless it is text, it is a feature: stored as numbers, so that a classifier can use it."""

    name: Annotated[ColumnName, ESSENTIAL]
    scale: ScaleChoice = "automatic"
    levels: tuple[str, ...] = ()  # of a worded kind, whose values are positions in this list
    role: FeatureRole = "marker"
    kind: Kind = "amount"
    role_is_guessed: bool = False
    kind_is_guessed: bool = False
    doubt: Doubt = ""
    description: str = ""  # such as an SPSS variable's label
    unit: str = ""  # as its heading gives it
    unit_column: ColumnName = ""  # that gives the unit of each of its cells
    label: str = ""  # what a report calls it, in place of its name
    shown_unit: str = ""  # as the user gave it, for tables and axes

    @classmethod
    def of_text(cls, name: str, role_is_guessed: bool = False, doubt: Doubt = "") -> Self:
        return cls(name, role="ignore", kind="text", role_is_guessed=role_is_guessed, doubt=doubt)

    @property
    def is_feature(self) -> bool:
        return self.kind != "text"

    @property
    def is_numeric(self) -> bool:
        return self.kind not in ("ordered", "categories", "text")

    @property
    def has_order(self) -> bool:
        return self.kind not in ("categories", "text")


def with_features(columns: Sequence[Column], features: Iterable[Column]) -> tuple[Column, ...]:
    """The table with `features` in the places of its own, and any further ones at its end."""
    remaining = iter(features)
    return (*(next(remaining) if column.is_feature else column for column in columns), *remaining)
