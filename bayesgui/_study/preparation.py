"""Recipes that turn raw values into those that are analysed. A study stores these, and never their results."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from bayesgui._study.changing import Whole

# What a feature's numbers are. A Ct is a logarithm that falls as the amount rises; "other" is no marker, as an age.
Quantity: TypeAlias = Literal["amount", "logarithm", "ct", "other"]
OverallWay: TypeAlias = Literal["sum", "median", "quotient"]

MOST_FILLED_IN = 0.2  # of a feature's values


class MissingCode(Struct, frozen=True, forbid_unknown_fields=True):
    """A number that means "not measured"."""

    value: float
    features: tuple[Whole, ...] = ()  # if none, in every feature


class Normalisation(Struct, frozen=True, forbid_unknown_fields=True):
    by: OverallWay | Whole  # or the reference marker
    markers: Annotated[tuple[Whole, ...], Meta(min_length=1)]
    subtracts: bool = False  # as the markers are logarithms
    fewest: Whole = 1  # markers that a specimen must have, for their sum or median to be like the others'


class Preparation(Struct, frozen=True, forbid_unknown_fields=True):
    """In the order in which they are applied. Replicates are averaged before normalising."""

    missing_codes: tuple[MissingCode, ...] = ()
    treats_limits: bool = False
    normalisation: Normalisation | None = None
    fills_in: bool = False
    formulas: dict[Whole, str] = {}  # by derived feature, as `formula.parse` writes them

    @property
    def is_learnt(self) -> bool:
        """Whether one specimen's values can depend on the others'."""
        has_profile = self.normalisation is not None and self.normalisation.by == "quotient"
        return self.treats_limits or self.fills_in or has_profile

    def is_normalised(self, feature: int) -> bool:
        return self.normalisation is not None and feature in self.normalisation.markers


AS_MEASURED = Preparation()
