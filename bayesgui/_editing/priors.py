"""Edits of a study's prior that need its data: stating it, changing scales, and using unused features."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Vector
from bayesgui._core.gaussian import NormalInverseWishart, Structure
from bayesgui._core.gaussian_priors import LabTerms, from_discarded_features
from bayesgui._core.structures import with_structure
from bayesgui._editing.class_probabilities import sampling_of, set_shares, shares_for
from bayesgui._errors import InputError
from bayesgui._fitting.model import log_scale
from bayesgui._fitting.priors import stated_belief
from bayesgui._limits import check_limit
from bayesgui._preparing.matrix import complete_rows, eligible_rows, matrix_of, recipes_of
from bayesgui._study import edits
from bayesgui._study.prior import (
    ClassPrior,
    FlatPrior,
    PaperPrior,
    StatedPrior,
    logged_by,
    shares_one_covariance,
    structure_of,
)
from bayesgui._study.study import Study

Beliefs = dict[str, NormalInverseWishart]


def prior_features(study: Study, in_model: Sequence[int]) -> list[int]:
    """The features to edit the prior over: all that it states, in use or not, so that an edit drops none."""
    names = study.feature_names if study.settings.prior.features else []
    stated = [names.index(name) for name in study.settings.prior.features or () if name in names]
    return list(dict.fromkeys([*stated, *in_model]))


def logged_in_prior(study: Study, features: Sequence[int]) -> list[bool]:
    """Whether a prior on each feature is about its logarithm: as stated, or else as the present prior has it."""
    spec, chosen = study.settings.prior, [study.features[each] for each in features]
    if not spec.scales:
        return [each.name in logged_by(spec) for each in chosen]
    rows = complete_rows(recipes_of(study), eligible_rows(study), np.array(features, int))
    if len(rows) < 2:
        return [each.scale == "log" for each in chosen]
    scale = log_scale(spec, chosen, matrix_of(study, rows, features), study.specimens.labels[rows])
    return scale.logged.tolist()


def editable_beliefs(study: Study, features: Sequence[int]) -> Beliefs:
    """The prior's parameters for each class that is in use or stated; a weak default where it has none."""
    spec = structs.replace(study.settings.prior, class_probability=None)
    names = [study.features[each].name for each in features]
    wanted = [group.name for group in study.classes if group.used or group.name in spec.stated_classes]
    stated = [name for name in wanted if name in spec.classes] if isinstance(spec, StatedPrior) else wanted
    covered = [place for place, name in enumerate(names) if not spec.features or name in spec.features]
    weak, found = weak_default_prior(study, features).to_belief(), {}
    if covered and not spec.is_discrete:
        with suppress(InputError):  # it has no numbers, or is about other classes or features
            beliefs = stated_belief(spec, stated, [names[place] for place in covered]).gaussians[0].classes
            found = {name: _widened(each, covered, weak) for name, each in zip(stated, beliefs, strict=True)}
    filler = next(iter(found.values())) if found and shares_one_covariance(spec) else weak
    return {name: found.get(name, filler) for name in wanted}


def _widened(belief: NormalInverseWishart, covered: list[int], weak: NormalInverseWishart) -> NormalInverseWishart:
    """Extend `belief` to all the features of `weak`, which gives the expectations for those not `covered`."""
    mean, scatter = weak.mean.copy(), weak.scatter * max(belief.tail_degrees - 2, 0)
    if belief.structure == "spherical":
        scatter = belief.scatter[0, 0] * np.eye(weak.dimensions)
    mean[covered], scatter[np.ix_(covered, covered)] = belief.mean, belief.scatter
    degrees = belief.degrees_of_freedom + weak.dimensions - belief.dimensions
    return type(belief)(mean, belief.mean_weight, scatter, degrees)


def weak_default_prior(study: Study, features: Sequence[int]) -> LabTerms:
    """A default prior worth one specimen, and the same for every class so that the specimens do not count twice."""
    typical, spread, logged = [], [], logged_in_prior(study, features)
    values = matrix_of(study, np.flatnonzero(~study.is_set_aside), features)
    for column, is_logged in zip(values.T, logged, strict=True):
        seen = np.log(column[column > 0]) if is_logged else column[~np.isnan(column)]
        enough = len(seen) > 1 and np.ptp(seen) > 0
        if is_logged:  # round as a median and a fold, which is how they are shown
            median, fold = np.exp([seen.mean(), seen.std(ddof=1)]) if enough else (5.0, 2.0)
            typical.append(math.log(float(f"{median:.3g}")))
            spread.append(math.log1p(float(f"{fold - 1:.2g}")))
            continue
        spread.append(float(f"{seen.std(ddof=1):.2g}") if enough else 2.0)
        typical.append(round(seen.mean(), 1 - int(np.floor(np.log10(spread[-1])))) if enough else 5.0)
    return LabTerms(np.array(typical), np.array(spread), np.eye(len(features)), 1.0, 1.0)


def begin_stating(study: Study, features: Sequence[int]) -> Study:
    """Turn a preset into a stated prior that can be edited in lab terms."""
    check_can_state_prior(study, features)
    weak, beliefs = weak_default_prior(study, features), editable_beliefs(study, features)
    is_unstated = not isinstance(study.settings.prior, StatedPrior | PaperPrior)
    for place, (name, belief) in enumerate(beliefs.items()):
        if is_unstated or not LabTerms.of(belief):
            # On a blank canvas the centres start apart. Among specimens, that would be a claim about them.
            steps = 0 if len(study.specimens) else place - (len(beliefs) - 1) / 2
            beliefs[name] = replace(weak, typical=weak.typical + steps * weak.spread).to_belief()
    return state_beliefs(study, features, beliefs, shares_one_covariance(study.settings.prior))


def state_beliefs(
    study: Study,
    features: Sequence[int],
    beliefs: Mapping[str, NormalInverseWishart],
    shared: bool,
    logged: Sequence[bool] | None = None,
    structure: Structure | None = None,
) -> Study:
    """Make `beliefs` the stated prior, by default with the present scales and structure.

    If `shared`, all get the first's spread.
    """
    check_can_state_prior(study, features)
    structure = structure or structure_of(study.settings.prior)
    if structure == "known" and not all(map(LabTerms.of, beliefs.values())):
        raise InputError("A spread can be known only once it is stated. Give each class a spread above 0.")
    beliefs = {name: with_structure(each, structure) for name, each in beliefs.items()}
    spec, first = study.settings.prior, next(iter(beliefs.values()))
    common = {"scatter": first.scatter, "degrees_of_freedom": first.degrees_of_freedom} if shared else {}
    ordered = {name: beliefs[name] for name in study.class_names if name in beliefs}
    classes = {name: ClassPrior.from_belief(replace(each, **common)) for name, each in ordered.items()}  # type: ignore[arg-type]
    names = tuple(study.features[index].name for index in features)
    logs = tuple(compress(names, logged_in_prior(study, features) if logged is None else logged))
    stated = StatedPrior(classes, shared, logs, structure, features=names)
    known = sampling_of(study) == "known"
    shares = shares_for(study, known) if spec.class_probability or known else None
    if spec.class_probability and set(classes) <= set(spec.class_probability.weights):
        shares = spec.class_probability
    return set_shares(edits.set_prior(study, stated), shares)


def check_can_state_prior(study: Study, features: Sequence[int]) -> None:
    if not features or len(study.used_class_names) < 2:
        raise InputError("A prior needs two classes and a feature in use.")
    check_limit("features in one model", len(features))


def state_belief(study: Study, features: Sequence[int], class_name: str, belief: NormalInverseWishart) -> Study:
    others = {name: each for name, each in editable_beliefs(study, features).items() if name != class_name}
    return state_beliefs(study, features, {class_name: belief, **others}, shares_one_covariance(study.settings.prior))


def share_covariance(study: Study, features: Sequence[int], shared: bool) -> Study:
    if isinstance(prior := study.settings.prior, FlatPrior):
        return edits.set_prior(study, structs.replace(prior, shared=shared))
    return state_beliefs(study, features, editable_beliefs(study, features), shared)


def set_structure(study: Study, features: Sequence[int], structure: Structure) -> Study:
    shared = shares_one_covariance(study.settings.prior)
    return state_beliefs(study, features, editable_beliefs(study, features), shared, structure=structure)


def set_scale(study: Study, features: Sequence[int], feature: int, scale: str) -> Study:
    """Change a feature's scale. A stated prior keeps its typical values; its spreads become folds, or the reverse."""
    study = edits.set_scale(study, feature, scale)
    logged, place = logged_in_prior(study, features), features.index(feature)
    if not isinstance(study.settings.prior, StatedPrior) or logged[place] == (scale == "log"):
        return study
    beliefs = {}
    for name, belief in editable_beliefs(study, features).items():
        terms = LabTerms.of(belief)
        if terms is None or (scale == "log" and terms.typical[place] <= 0):
            raise InputError(f"To change this scale, first give '{name}' a spread, and a typical value above 0.")
        beliefs[name] = (terms.in_logarithms(place) if scale == "log" else terms.out_of_logarithms(place)).to_belief()
    logged[place] = scale == "log"
    return state_beliefs(study, features, beliefs, study.settings.prior.shared, logged)


def centres(study: Study, features: Sequence[int]) -> dict[str, Vector]:
    """The typical values of each class in use, in the user's units."""
    beliefs, logged = editable_beliefs(study, features), logged_in_prior(study, features)
    means = {name: beliefs[name].mean for name in study.used_class_names}
    return {name: np.exp(mean, out=mean.copy(), where=logged) for name, mean in means.items()}


def move_centre(study: Study, features: Sequence[int], class_name: str, moved: Sequence[int], to: Vector) -> Study:
    """Set one class's expected values of the features `moved`."""
    belief = editable_beliefs(study, features)[class_name]
    mean = belief.mean.copy()
    for feature, is_logged, value in zip(moved, logged_in_prior(study, moved), to.tolist(), strict=True):
        if value > 0 or not is_logged:
            mean[features.index(feature)] = math.log(value) if is_logged else value
    return state_belief(study, features, class_name, replace(belief, mean=mean))


def prior_from_unused_features(study: Study, features: Sequence[int]) -> Study:
    rows = eligible_rows(study)
    unused = np.setdiff1d(np.intersect1d(study.numeric_features, study.ranked_features), features)
    values = matrix_of(study, rows, unused)
    values, labels = values[:, ~np.isnan(values).any(axis=0)], study.specimens.labels[rows]
    in_logs = all(logged_in_prior(study, features)) and bool((values > 0).all())
    values = np.log(values) if in_logs else values
    beliefs = {
        name: from_discarded_features(values[labels == study.class_names.index(name)], len(features))
        for name in study.used_class_names
    }
    return state_beliefs(study, features, beliefs, shared=False, logged=[in_logs] * len(features), structure="general")
