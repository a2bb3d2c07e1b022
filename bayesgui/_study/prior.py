"""A prior as the user states it, with one type for each source, and whether it makes sense whatever the data."""

import math
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias, cast

import numpy as np
from msgspec import Meta, Struct, structs

from bayesgui._core.arrays import is_positive_definite
from bayesgui._core.gaussian import NormalInverseWishart, Structure
from bayesgui._core.scale import ScaleChoice
from bayesgui._core.structures import BELIEFS, with_structure
from bayesgui._errors import InputError

# As on the command line and in a prior's file.
PriorName: TypeAlias = Literal["automatic", "flat", "low", "medium", "high", "binned", "gaussian", "discrete"]
Information: TypeAlias = Literal["low", "medium", "high"]
BinCount: TypeAlias = Annotated[int, Meta(ge=2, le=100)]


class Family(Enum):
    GAUSSIAN = "Gaussian"
    DISCRETE = "discrete"


class ClassPrior(Struct, frozen=True, forbid_unknown_fields=True):
    """One class's `NormalInverseWishart`, in the form that is saved."""

    mean: tuple[float, ...]
    mean_weight: float
    scatter: tuple[tuple[float, ...], ...]
    degrees_of_freedom: float

    @classmethod
    def from_belief(cls, belief: NormalInverseWishart) -> Self:
        scatter = tuple(map(tuple, ((belief.scatter + belief.scatter.T) / 2).tolist()))
        return cls(tuple(belief.mean.tolist()), float(belief.mean_weight), scatter, float(belief.degrees_of_freedom))

    def to_belief(self, structure: Structure = "general") -> NormalInverseWishart:
        mean, scatter = np.array(self.mean, float), np.array(self.scatter, float)
        return BELIEFS[structure](mean, self.mean_weight, scatter, self.degrees_of_freedom)


class ClassShares(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The class probabilities by name: either `known`, or the weights of a `dirichlet` prior."""

    known: dict[str, float] | None = None
    dirichlet: dict[str, float] | None = None

    @property
    def weights(self) -> dict[str, float]:
        return self.known or self.dirichlet or {}

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        """Shares of the same kind with these `weights`; known shares are scaled to add up to 1."""
        if not self.known:
            return type(self)(dirichlet=dict(weights))
        return type(self)(known={name: weight / sum(weights.values()) for name, weight in weights.items()})


class _Prior(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="source"):
    family: ClassVar[Family] = Family.GAUSSIAN
    # The features' own choices of scale that it follows. Stated numbers are in fixed units, and so follow none.
    scales: ClassVar[tuple[ScaleChoice, ...]] = ()
    needs_specimens: ClassVar[bool] = False  # it takes its scale from the specimens, and so cannot conflict with them
    takes_categories: ClassVar[bool] = False  # as indicators beside the measurements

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
        """A copy with `change` applied to every mapping that is keyed by class name."""
        shares = self.class_probability
        prior = structs.replace(self, class_probability=shares and shares.with_weights(change(shares.weights)))
        if isinstance(prior, StatedPrior | StatedBins):
            return structs.replace(prior, classes=change(prior.classes))
        return prior


class AutomaticPrior(_Prior, frozen=True, tag="automatic"):
    scales: ClassVar = ("automatic", "log")
    takes_categories: ClassVar = True
    needs_specimens: ClassVar = True


class FlatPrior(_Prior, frozen=True, tag="flat"):
    scales: ClassVar = ("log",)
    takes_categories: ClassVar = True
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
    structure: Structure = "general"

    @property
    def dimensions(self) -> int:
        return len(next(iter(self.classes.values())).mean)


class UniformBins(_Prior, frozen=True, tag="binned"):
    family: ClassVar = Family.DISCRETE
    needs_specimens: ClassVar = True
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
    """The names of the features whose logarithms a stated prior describes."""
    return prior.logged if isinstance(prior, StatedPrior) else ()


def shares_one_covariance(prior: PriorSpec) -> bool:
    return isinstance(prior, FlatPrior | StatedPrior) and prior.shared


def structure_of(prior: PriorSpec) -> Structure:
    return prior.structure if isinstance(prior, StatedPrior) else "general"


def without_key(mapping: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name != key}


def rename_key(mapping: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
    return {new if name == old else name: value for name, value in mapping.items() if name != new or old == new}


def checked_prior(prior: PriorSpec) -> PriorSpec:
    """Return `prior` if it makes sense by itself, whatever the data."""
    if isinstance(prior, StatedPrior | StatedBins):
        if len(prior.classes) < 2:
            raise InputError("A prior must state at least two classes under 'classes'.")
        for name in prior.classes:
            fault = _gaussian_fault(prior, name) if isinstance(prior, StatedPrior) else _discrete_fault(prior, name)
            if fault:
                raise InputError(f"In the prior of '{name}', {fault}.")
    if strays := set(logged_by(prior)) - set(prior.features or ()):
        raise InputError(f"The prior puts '{min(strays)}' on a log scale, so it must name it under 'features'.")
    if prior.class_probability is not None:
        _check_shares(prior.class_probability, prior.stated_classes)
    return prior


def _discrete_fault(prior: StatedBins, name: str) -> str:
    weights, first = prior.classes[name], next(iter(prior.classes.values()))
    if not weights or len(weights) != len(first):
        return "give bin_weights, as many for every class"
    return "" if all(0 <= weight < math.inf for weight in weights) else "bin weights cannot be negative"


def _gaussian_fault(prior: StatedPrior, name: str) -> str:
    stated, first = prior.classes[name], next(iter(prior.classes.values()))
    size = max(len(prior.features or first.mean), 1)
    if {len(stated.mean), len(stated.scatter), *map(len, stated.scatter)} != {size}:
        return f"the mean needs {size} values and the scatter {size} by {size}, one for each feature"
    scatter = np.array(stated.scatter)
    if not np.isfinite([*stated.mean, stated.mean_weight, stated.degrees_of_freedom, *scatter.flat]).all():
        return "every number must be finite"
    if stated.mean_weight < 0:
        return "the weight of the mean cannot be negative"
    if (scatter.diagonal() < 0).any():
        return "the diagonal of the scatter cannot be negative"
    spreads = np.sqrt(scatter.diagonal())
    correlations = scatter / np.maximum(np.outer(spreads, spreads), 1e-200)
    if not np.allclose(correlations, correlations.T):
        return "the scatter must be symmetric"
    if np.linalg.eigvalsh(correlations)[0] < -1e-9:
        return "the scatter implies impossible correlations; make its off-diagonal entries smaller"
    belief = stated.to_belief(prior.structure)
    if prior.structure == "known" and (belief.tail_degrees <= 2 or not is_positive_definite(scatter)):
        return "a known covariance must give every feature a spread of its own"
    if not np.allclose(with_structure(belief, prior.structure).scatter, scatter, atol=0):
        return f"the scatter must be {prior.structure}"
    if prior.shared and (stated.scatter != first.scatter or stated.degrees_of_freedom != first.degrees_of_freedom):
        return "the scatter and degrees of freedom must equal those of the other classes, as the covariance is shared"
    return ""


def _check_shares(shares: ClassShares, class_names: Sequence[str]) -> None:
    if bool(shares.known) == bool(shares.dirichlet):
        raise InputError("Give the class probability either as 'known' or as 'dirichlet'.")
    if not all(0 < weight < math.inf for weight in shares.weights.values()):
        raise InputError("Every class probability or Dirichlet weight must be above 0.")
    if shares.known and abs((total := sum(shares.known.values())) - 1) > 0.002:
        raise InputError(f"The known class probabilities add up to {total:g}; they must add up to 1.")
    if missing := set(class_names) - set(shares.weights):
        raise InputError(f"The class probability leaves out '{min(missing)}'.")
