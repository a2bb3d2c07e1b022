"""The table of priors, and the beliefs that they stand for."""

from collections.abc import Mapping, Sequence

import numpy as np

from bayesgui._core.belief import Belief, ClassProbability
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart
from bayesgui._core.presets import PAPER_PRIORS, paper_prior
from bayesgui._errors import InputError
from bayesgui._study.prior import PriorModel, PriorSpec

PAPER_PRIOR_NOTE = (
    "This prior is the paper's, for values near 0 with a spread of 0.17. It is meant for simulation and practice."
)


PRIOR_TITLES: dict[PriorModel, str] = {
    "automatic": "Automatic",
    "gaussian": "Stated by you",
    "flat": "Flat",
    "low": "The paper's low prior",
    "medium": "The paper's medium prior",
    "high": "The paper's high prior",
    "binned": "Bins (discrete model)",
    "discrete": "Stated bin weights",
}


PRIOR_MEANINGS: dict[PriorModel, str] = {
    "automatic": "The automatic prior takes its scale from the specimens, and doubts that the classes differ until "
    "they show it.",
    "gaussian": "The prior is used exactly as stated, in the features' own units.",
    "flat": "A flat prior expects the classes to differ enormously, which flatters small samples.",
    **dict.fromkeys(PAPER_PRIORS, PAPER_PRIOR_NOTE),  # type: ignore[arg-type]
    "binned": "The features are cut into bins, and each class is thought equally likely to fall in any of them.",
    "discrete": "The prior's bin weights are used exactly as stated.",
}


def class_probability(spec: PriorSpec, class_names: Sequence[str]) -> ClassProbability:
    shares = spec.class_probability
    if shares is None:
        return ClassProbability(np.ones(len(class_names)), known=spec.model in PAPER_PRIORS)
    _check_stated(shares.weights, class_names, "class probability")
    return ClassProbability(np.array([shares.weights[name] for name in class_names]), known=bool(shares.known))


def stated_belief(spec: PriorSpec, class_names: Sequence[str], feature_names: Sequence[str]) -> Belief:
    """The prior, for the models that do not depend on the data."""
    size, shared = len(feature_names), spec.covariance == "shared"
    model: GaussianModel | DiscreteModel
    if spec.model == "flat":
        model = GaussianModel((NormalInverseWishart.flat(size),) * len(class_names), shared)
    elif spec.model in PAPER_PRIORS:
        if len(class_names) != 2:
            raise InputError(f"The {spec.model} prior is for two classes, not {len(class_names)}. Choose another.")
        model = paper_prior(spec.model, size)
    else:
        _check_stated(spec.classes, class_names, "prior")
        stated = [spec.classes[name] for name in class_names]
        if spec.model == "discrete":
            model = DiscreteModel(np.array([each.bin_weights for each in stated], float))
        else:
            columns = _prior_columns(spec, feature_names)
            model = GaussianModel(tuple(each.to_belief().marginal(columns) for each in stated), shared)
    return Belief.single(model, class_probability(spec, class_names))


def check_same_classes(spec: PriorSpec, class_names: Sequence[str]) -> None:
    """For a prior that comes from outside the study, where a stray class name is a mistake."""
    if spec.named_classes and spec.named_classes != set(class_names):
        raise InputError(
            f"The prior names the classes {sorted(spec.named_classes)}, but the data has {sorted(class_names)}. "
            "Give both the same class names."
        )


def _check_stated(stated: Mapping[str, object], class_names: Sequence[str], what: str) -> None:
    if missing := [name for name in class_names if name not in stated]:
        raise InputError(f"The {what} says nothing about the class '{missing[0]}'. State it, or choose another prior.")


def _prior_columns(spec: PriorSpec, feature_names: Sequence[str]) -> Sequence[int]:
    if spec.features is None:
        size = len(next(iter(spec.classes.values())).mean or ())
        if size != len(feature_names):
            raise InputError(f"The prior is about {size} features, but {len(feature_names)} are in use.")
        return range(size)
    if missing := [name for name in feature_names if name not in spec.features]:
        raise InputError(f"The prior says nothing about the feature '{missing[0]}'. State it, or choose another prior.")
    return [spec.features.index(name) for name in feature_names]
