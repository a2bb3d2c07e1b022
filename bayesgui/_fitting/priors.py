"""Turns a prior as the user states it (`PriorSpec`) into a `Belief`, and checks that it fits the study."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args

import numpy as np

from bayesgui._core.belief import Belief, ClassProbability
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.family import ConjugateModel
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart
from bayesgui._core.gaussian_priors import paper_prior
from bayesgui._errors import InputError
from bayesgui._limits import LARGEST_EFFECTIVE_N, LARGEST_VALUE
from bayesgui._study.prior import (
    ClassPrior,
    FlatPrior,
    Information,
    PaperPrior,
    PriorName,
    PriorSpec,
    StatedBins,
    StatedPrior,
)

PRIOR_TITLES: dict[PriorName, str] = {
    "automatic": "Automatic",
    "gaussian": "Stated by you",
    "flat": "Flat",
    **{name: f"Dalton's {name} prior" for name in get_args(Information)},
    "binned": "Bins (discrete model)",
    "discrete": "Stated bin weights",
}


def class_probability(spec: PriorSpec, class_names: Sequence[str]) -> ClassProbability:
    shares = spec.class_probability
    if shares is None:
        return ClassProbability(np.ones(len(class_names)), known=isinstance(spec, PaperPrior))
    _check_stated(shares.weights, class_names, "class probability")
    _check_effective_n("A class's Dirichlet weight", max(shares.weights.values()))
    return ClassProbability(np.array([shares.weights[name] for name in class_names]), known=bool(shares.known))


def _flat_model(spec: FlatPrior, class_names: Sequence[str], feature_names: Sequence[str]) -> GaussianModel:
    return GaussianModel((NormalInverseWishart.flat(len(feature_names)),) * len(class_names), spec.shared)


def _paper_model(spec: PaperPrior, class_names: Sequence[str], feature_names: Sequence[str]) -> GaussianModel:
    if len(class_names) != 2:
        raise InputError(f"The {spec.name} prior is for two classes, not {len(class_names)}. Choose another.")
    return paper_prior(spec.information, len(feature_names))


def _gaussian_model(spec: StatedPrior, class_names: Sequence[str], feature_names: Sequence[str]) -> GaussianModel:
    _check_stated(spec.classes, class_names, "prior")
    for name in class_names:
        _check_magnitudes(name, spec.classes[name])
    columns = _prior_columns(spec, feature_names)
    beliefs = (spec.classes[name].to_belief(spec.structure).marginal(columns) for name in class_names)
    return GaussianModel(tuple(beliefs), spec.shared)


def _discrete_model(spec: StatedBins, class_names: Sequence[str], feature_names: Sequence[str]) -> DiscreteModel:
    _check_stated(spec.classes, class_names, "prior")
    weights = np.array([spec.classes[name] for name in class_names], float)
    _check_effective_n("A bin's weight", weights.max())
    return DiscreteModel(weights)


# The model that each type of prior stands for. The automatic prior and uniform bins are made from the data instead.
_MODELS: dict[type, Callable[[Any, Sequence[str], Sequence[str]], ConjugateModel]] = {
    FlatPrior: _flat_model,
    PaperPrior: _paper_model,
    StatedPrior: _gaussian_model,
    StatedBins: _discrete_model,
}


def stated_belief(spec: PriorSpec, class_names: Sequence[str], feature_names: Sequence[str]) -> Belief:
    """The belief that a prior stands for, if it does not depend on the data."""
    if spec.needs_specimens:
        raise InputError(f"The {spec.name} prior needs specimens.")
    return Belief.single(_MODELS[type(spec)](spec, class_names, feature_names), class_probability(spec, class_names))


def check_same_classes(spec: PriorSpec, class_names: Sequence[str]) -> None:
    """Refuse a prior from outside the study that names other classes, since a stray name there is a mistake."""
    named = {*spec.stated_classes, *(spec.class_probability.weights if spec.class_probability else ())}
    if named and named != set(class_names):
        raise InputError(
            f"The prior names the classes {sorted(named)}, but the data has {sorted(class_names)}. "
            "Give both the same class names."
        )


def _check_magnitudes(name: str, stated: ClassPrior) -> None:
    _check_effective_n(f"The prior of '{name}'", max(stated.mean_weight, abs(stated.degrees_of_freedom)))
    if max(np.abs(stated.mean).max(), np.sqrt(np.diag(stated.scatter).max())) > LARGEST_VALUE:
        raise InputError(f"The prior of '{name}' has values too large to compute with. Give it in other units.")


def _check_effective_n(what: str, worth: float) -> None:
    if worth > LARGEST_EFFECTIVE_N:
        raise InputError(
            f"{what} is worth {worth:.3g} specimens, and at most {LARGEST_EFFECTIVE_N:.0e} can be computed with."
        )


def _check_stated(stated: Mapping[str, object], class_names: Sequence[str], what: str) -> None:
    if missing := [name for name in class_names if name not in stated]:
        raise InputError(f"The {what} says nothing about the class '{missing[0]}'. State it, or choose another prior.")


def _prior_columns(spec: StatedPrior, feature_names: Sequence[str]) -> Sequence[int]:
    if spec.features is None:
        size = spec.dimensions
        if size != len(feature_names):
            raise InputError(f"The prior is about {size} features, but {len(feature_names)} are in use.")
        return range(size)
    if missing := [name for name in feature_names if name not in spec.features]:
        raise InputError(f"The prior says nothing about the feature '{missing[0]}'. State it, or choose another prior.")
    return [spec.features.index(name) for name in feature_names]
