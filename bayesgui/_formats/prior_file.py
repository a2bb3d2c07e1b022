"""A prior as a JSON file, in the public layout that `Prior.from_dict` also takes."""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct, structs

from bayesgui._core.gaussian import Structure
from bayesgui._core.structures import KNOWN_WORTH
from bayesgui._errors import InputError, located
from bayesgui._formats.files import read_bytes, write_atomically
from bayesgui._study.changing import plain
from bayesgui._study.prior import (
    PRESETS,
    AutomaticPrior,
    BinCount,
    ClassPrior,
    ClassShares,
    FlatPrior,
    PriorName,
    PriorSpec,
    StatedBins,
    StatedPrior,
    UniformBins,
    checked_prior,
    logged_by,
)
from bayesgui._wording import listed

_SPREAD_FIELDS: dict[Structure, tuple[str, ...]] = {
    "general": ("scatter", "degrees_of_freedom"),
    "diagonal": ("variance", "degrees_of_freedom"),
    "spherical": ("variance", "degrees_of_freedom"),
    "known": ("known_covariance",),
}


class _ClassLayout(Struct, forbid_unknown_fields=True):
    """One class in the file: the fields of `_SPREAD_FIELDS` with its mean, or `bin_weights` for a discrete prior."""

    mean: tuple[float, ...] | None = None
    mean_weight: float | None = None
    scatter: tuple[tuple[float, ...], ...] | None = None
    degrees_of_freedom: float | None = None
    known_covariance: tuple[tuple[float, ...], ...] | None = None
    variance: float | tuple[float, ...] | None = None
    bin_weights: tuple[float, ...] = ()


class _Layout(Struct, forbid_unknown_fields=True):
    model: PriorName = "gaussian"
    covariance: Literal["per-class", "shared"] = "per-class"
    classes: dict[str, _ClassLayout] = {}
    class_probability: ClassShares | None = None
    features: tuple[str, ...] | None = None
    log_features: tuple[str, ...] = ()
    bins: BinCount = UniformBins().bins
    structure: Structure = "general"


def parse_prior(fields: object) -> PriorSpec:
    try:
        layout = msgspec.convert(plain(fields), _Layout)
    except msgspec.ValidationError as error:
        raise InputError(f"The prior cannot be read: {error}.") from None
    prior = structs.replace(_source(layout), class_probability=layout.class_probability, features=layout.features)
    return checked_prior(prior)


def prior_to_dict(prior: PriorSpec) -> dict[str, Any]:
    fields: dict[str, Any] = {"model": prior.name}
    if isinstance(prior, FlatPrior | StatedPrior):
        fields["covariance"] = "shared" if prior.shared else "per-class"
    if isinstance(prior, StatedPrior):
        fields["structure"] = prior.structure != "general" and prior.structure
        fields["classes"] = {name: _class_fields(each, prior.structure) for name, each in prior.classes.items()}
    elif isinstance(prior, StatedBins):
        fields["classes"] = {name: {"bin_weights": weights} for name, weights in prior.classes.items()}
    fields |= {
        "class_probability": prior.class_probability,
        "features": prior.features,
        "log_features": logged_by(prior),
    }
    if isinstance(prior, UniformBins):
        fields["bins"] = prior.bins
    return msgspec.json.decode(msgspec.json.encode({key: value for key, value in fields.items() if value}))


def _source(layout: _Layout) -> PriorSpec:
    shared = layout.covariance == "shared"
    if layout.model in PRESETS and layout.classes:
        raise InputError(f"The {layout.model} prior takes no 'classes'; leave them out, or use the model 'gaussian'.")
    if layout.log_features and layout.model != "gaussian":
        raise InputError("Only a prior of the model 'gaussian' takes 'log_features'.")
    if layout.structure != "general" and layout.model != "gaussian":
        raise InputError("Only a prior of the model 'gaussian' takes a 'structure'.")
    match layout.model:
        case "automatic":
            return AutomaticPrior()
        case "gaussian":
            classes = {name: _class_prior(name, each, layout.structure) for name, each in layout.classes.items()}
            return StatedPrior(classes, shared, layout.log_features, layout.structure)
        case "discrete":
            return StatedBins({name: each.bin_weights for name, each in layout.classes.items()})
        case "flat":
            return FlatPrior(shared)
        case "binned":
            return UniformBins(layout.bins)
    return PRESETS[layout.model]


def _class_prior(name: str, stated: _ClassLayout, structure: Structure) -> ClassPrior:
    wanted = ["mean", "mean_weight", *_SPREAD_FIELDS[structure]]
    given = [key for key, value in structs.asdict(stated).items() if value not in (None, ()) and key != "bin_weights"]
    if strays := [key for key in given if key not in wanted]:
        raise InputError(f"In the prior of '{name}', {strays[0]} is not for the structure '{structure}'.")
    if not stated.mean or stated.mean_weight is None or len(given) < len(wanted):
        raise InputError(f"In the prior of '{name}', give all of {listed(wanted)}.")
    size, scatter, degrees = len(stated.mean), stated.scatter or (), stated.degrees_of_freedom or 0.0
    if stated.known_covariance:
        scatter = tuple(tuple(KNOWN_WORTH * each for each in row) for row in stated.known_covariance)
        degrees = KNOWN_WORTH + size + 1
    elif stated.variance is not None:
        variances = np.ravel(stated.variance)
        if len(variances) not in (1, size) or (structure == "spherical" and np.ptp(variances)) or degrees < 0:
            which = "one variance" + (", or one for each feature," if structure == "diagonal" else "")
            raise InputError(f"In the prior of '{name}', give {which} and degrees_of_freedom of at least 0.")
        scatter, degrees = tuple(map(tuple, (np.eye(size) * variances * degrees).tolist())), degrees + size - 1
    return ClassPrior(stated.mean, stated.mean_weight, scatter, degrees)


def _class_fields(stated: ClassPrior, structure: Structure) -> object:
    if structure == "general":
        return stated
    belief, mean = stated.to_belief(structure), {"mean": stated.mean, "mean_weight": stated.mean_weight}
    if structure == "known":
        return mean | {"known_covariance": (belief.scatter / KNOWN_WORTH).tolist()}
    variances = (belief.scatter.diagonal() / (belief.tail_degrees or 1)).tolist()
    variance = variances if structure == "diagonal" else variances[0]
    return mean | {"variance": variance, "degrees_of_freedom": belief.tail_degrees}


def load_prior(path: Path) -> PriorSpec:
    content = read_bytes(path)
    try:
        return parse_prior(json.loads(content))
    except InputError as error:
        raise located(path, error) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def save_prior(prior: PriorSpec, path: Path) -> None:
    write_atomically(path, json.dumps(prior_to_dict(prior), indent=2, ensure_ascii=False).encode() + b"\n")
