"""A prior as the user states it: one type for each source, which knows its model's family."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias, cast

import numpy as np
from msgspec import Meta, Struct, structs

from bayesgui._core.gaussian import NormalInverseWishart
from bayesgui._core.scale import ScaleChoice

# As on the command line and in a prior's file.
PriorName: TypeAlias = Literal["automatic", "flat", "low", "medium", "high", "binned", "gaussian", "discrete"]
Information: TypeAlias = Literal["low", "medium", "high"]
BinCount: TypeAlias = Annotated[int, Meta(ge=2, le=100)]


class Family(Enum):
    GAUSSIAN = "Gaussian"
    DISCRETE = "discrete"


class ClassPrior(Struct, frozen=True, forbid_unknown_fields=True):
    mean: tuple[float, ...]
    mean_weight: float
    scatter: tuple[tuple[float, ...], ...]
    degrees_of_freedom: float

    @classmethod
    def from_belief(cls, belief: NormalInverseWishart) -> Self:
        scatter = tuple(map(tuple, ((belief.scatter + belief.scatter.T) / 2).tolist()))
        return cls(tuple(belief.mean.tolist()), float(belief.mean_weight), scatter, float(belief.degrees_of_freedom))

    def to_belief(self) -> NormalInverseWishart:
        mean, scatter = np.array(self.mean, float), np.array(self.scatter, float)
        return NormalInverseWishart(mean, self.mean_weight, scatter, self.degrees_of_freedom)


class ClassShares(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    known: dict[str, float] | None = None
    dirichlet: dict[str, float] | None = None

    @property
    def weights(self) -> dict[str, float]:
        return self.known or self.dirichlet or {}

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        """Of the same kind; known shares are scaled to add up to 1."""
        if not self.known:
            return type(self)(dirichlet=dict(weights))
        return type(self)(known={name: weight / sum(weights.values()) for name, weight in weights.items()})


class _Prior(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="source"):
    family: ClassVar[Family] = Family.GAUSSIAN
    # The features' own choices of scale that it follows. Stated numbers are in fixed units, and so follow none.
    scales: ClassVar[tuple[ScaleChoice, ...]] = ()

    class_probability: ClassShares | None = None
    features: tuple[str, ...] | None = None  # if given, features are matched by name rather than by position

    @property
    def name(self) -> PriorName:
        return cast(PriorName, self.__struct_config__.tag)

    @property
    def is_discrete(self) -> bool:
        return self.family is Family.DISCRETE

    @property
    def stated_classes(self) -> list[str]:
        return list(self.classes) if isinstance(self, StatedPrior | StatedBins) else []

    def with_keys(self, change: Callable[[Mapping[str, Any]], dict[str, Any]]) -> Self:
        """With `change` made to everything that is kept by class name."""
        shares = self.class_probability
        prior = structs.replace(self, class_probability=shares and shares.with_weights(change(shares.weights)))
        if isinstance(prior, StatedPrior | StatedBins):
            return structs.replace(prior, classes=change(prior.classes))
        return prior


class AutomaticPrior(_Prior, frozen=True, tag="automatic"):
    scales: ClassVar = ("automatic", "log")


class FlatPrior(_Prior, frozen=True, tag="flat"):
    scales: ClassVar = ("log",)
    shared: bool = False  # one covariance for all classes


class PaperPrior(_Prior, frozen=True, tag="paper"):
    information: Information

    @property
    def name(self) -> PriorName:
        return self.information


class StatedPrior(_Prior, frozen=True, tag="gaussian"):
    classes: dict[str, ClassPrior]
    shared: bool = False
    logged: tuple[str, ...] = ()  # of `features`, those whose natural logarithms it describes

    @property
    def dimensions(self) -> int:
        return len(next(iter(self.classes.values())).mean)


class UniformBins(_Prior, frozen=True, tag="binned"):
    family: ClassVar = Family.DISCRETE
    bins: BinCount = 3  # for each numeric feature


class StatedBins(_Prior, frozen=True, tag="discrete"):
    family: ClassVar = Family.DISCRETE
    classes: dict[str, tuple[float, ...]]  # the weight of each bin


PriorSpec: TypeAlias = AutomaticPrior | FlatPrior | PaperPrior | StatedPrior | UniformBins | StatedBins

# These need no numbers from the user.
PRESETS: dict[str, PriorSpec] = {
    each.name: each
    for each in (
        AutomaticPrior(),
        FlatPrior(),
        PaperPrior("low"),
        PaperPrior("medium"),
        PaperPrior("high"),
        UniformBins(),
    )
}


def logged_by(prior: PriorSpec) -> tuple[str, ...]:
    return prior.logged if isinstance(prior, StatedPrior) else ()


def shares_one_covariance(prior: PriorSpec) -> bool:
    return isinstance(prior, FlatPrior | StatedPrior) and prior.shared


def without_key(mapping: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name != key}


def rename_key(mapping: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
    return {new if name == old else name: value for name, value in mapping.items() if name != new or old == new}
