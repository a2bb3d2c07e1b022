"""How raw values become the features of the model: the recipes, and the selection of features."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self, TypeAlias

from msgspec import Meta, Struct, structs

from bayesgui._study.changing import Whole
from bayesgui._study.references import ESSENTIAL, FeaturePosition, Formula

NormalisationMethod: TypeAlias = Literal["sum", "median", "quotient"]

FEWEST_COUNTED = 100  # features in a matrix of counts; a few kinds of cell, counted, are amounts
MOST_FILLED_IN = 0.2  # of a feature's values


class MissingCode(Struct, frozen=True, forbid_unknown_fields=True):
    """A number that means "not measured"."""

    value: float
    features: Annotated[tuple[FeaturePosition, ...], ESSENTIAL] = ()  # if none, in every feature


class Normalisation(Struct, frozen=True, forbid_unknown_fields=True):
    by: NormalisationMethod | FeaturePosition  # or the reference marker
    markers: Annotated[tuple[FeaturePosition, ...], Meta(min_length=1), ESSENTIAL]
    subtracts: bool = False  # as the markers are logarithms
    fewest: Whole = 1  # markers that a specimen must have, for their sum or median to be like the others'
    # If not 0, a specimen with more counts in all is first thinned to about so many. "auto" is learnt in each fold.
    depth: Whole | Literal["auto"] = 0

    @property
    def is_learnt(self) -> bool:
        return self.by == "quotient" or self.depth == "auto"


class Substitute(Struct, frozen=True, forbid_unknown_fields=True):
    """A number to stand for each cell that holds `text`."""

    text: str
    value: float | None  # None is half the feature's smallest positive value
    features: Annotated[tuple[FeaturePosition, ...], ESSENTIAL] = ()  # if none, in every feature


class CellRules(Struct, frozen=True, forbid_unknown_fields=True):
    """How cells are read. No option changes these, but a locked classifier keeps those that it was fitted under."""

    multiples: tuple[float, float] = (0.5, 1.1)  # of a limit, for the amount that stands for "<limit" and ">limit"
    passed_over: tuple[str, ...] = ()  # a cell that holds one of these is not taken as beyond a limit
    no_ct_is_high: bool = False  # "Undetermined" is a high value, even in a column that is no Ct
    is_rounded: bool = True  # so that 0.1 + 0.2 ties with 0.3


class Preparation(Struct, frozen=True, forbid_unknown_fields=True):
    """The preprocessing steps ("recipes"), in the order applied. Replicates are averaged before normalising."""

    missing_codes: tuple[MissingCode, ...] = ()
    substitutes: tuple[Substitute, ...] = ()  # a later one overrules an earlier
    treats_limits: bool = False
    normalisation: Normalisation | None = None
    fills_in: bool = False
    formulas: dict[FeaturePosition, Formula] = {}  # by derived feature, as `formula.parse` writes them
    cell_rules: CellRules = CellRules()
    complete_only: bool = False  # a specimen that still lacks a value after all this is left out

    @property
    def has_recipes(self) -> bool:
        return structs.replace(self, cell_rules=AS_MEASURED.cell_rules, complete_only=False) != AS_MEASURED

    @property
    def is_learnt(self) -> bool:
        """Whether one specimen's values can depend on the others'."""
        halves = any(each.value is None for each in self.substitutes)
        return (
            self.treats_limits or self.fills_in or halves or bool(self.normalisation and self.normalisation.is_learnt)
        )

    def is_normalised(self, feature: int) -> bool:
        return self.normalisation is not None and feature in self.normalisation.markers


AS_MEASURED = Preparation()


PANEL_SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 20)  # that are compared


class Selection(Struct, frozen=True, forbid_unknown_fields=True):
    """The features chosen, by position. Choosing on the specimens biases the error downwards, so that is recorded."""

    features: tuple[FeaturePosition, ...]  # in use
    select_top: Annotated[int, Meta(ge=1, le=200_000)] | None = None  # only so many of them, the best, are modelled
    looked_at: tuple[FeaturePosition, ...] = ()  # whose ranking guided the choice of `features`
    chooses_size: bool = False  # cross-validation chooses how many to keep, up to `select_top`
    # A small panel: a marker that says what a better one says moves down the ranking. Its size was chosen on the
    # specimens, so every fold chooses again, up to that size.
    skips_alike: bool = False

    @property
    def size(self) -> int:
        """The number of features in the model; or the most, if it `chooses_size`."""
        return min(self.select_top or len(self.features), len(self.features))

    @property
    def candidates(self) -> tuple[int, ...]:
        return tuple(sorted({*self.looked_at, *self.features})) if self.looked_at else self.features

    @property
    def is_learnt(self) -> bool:
        """Whether the features were chosen by looking at the specimens."""
        is_size_learnt = self.chooses_size or self.skips_alike
        return 0 < self.size < len(self.candidates) or (is_size_learnt and self.size > 1)

    def using(self, features: Sequence[int]) -> Self:
        """A selection of other features, which remembers all the candidates so far."""
        looked_at = self.candidates if self.is_learnt else self.looked_at
        if self.skips_alike:  # the small panel was of the markers that were in use
            return type(self)(tuple(map(int, features)), looked_at=looked_at)
        return structs.replace(self, features=tuple(map(int, features)), looked_at=looked_at)
