"""The classifier whose error is the main result, and the predictor that it makes."""

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._core.scale import CodedScale
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.inputs import inputs_for
from bayesgui._preparing.pilots import check_pilot_is_apart
from bayesgui._study.fitted import Fitted
from bayesgui._study.predictor import Predictor
from bayesgui._study.settings import ClassifierName
from bayesgui._study.study import Study

_LEADING = 10  # markers of a signature


def fit_headline(sample: Sample) -> tuple[ClassifierName, Fitted]:
    """Fit the first classifier of `classifier_order` that can be fitted, whose error is the main result."""
    if sample.locked:
        return sample.locked.predictor.name, sample.locked.predictor.rule.fitted
    sample.study.once(check_pilot_is_apart)
    sample.model.posterior  # noqa: B018 (without one there is no headline, and its error says why)
    reasons = []
    for name in classifier_order(sample.study.settings):
        try:
            return name, sample.fit(name)
        except InputError as error:
            reasons.append(CLASSIFIERS[name].unavailable(error))
    raise InputError(" ".join(reasons))


def leading_features(sample: Sample) -> list[str]:
    """The features in use; or, of a signature, the few that weigh most."""
    if (signature := sample.model.signature) is None:
        return sample.feature_names
    return [sample.study.features[at].name for at in sample.features[np.argsort(-signature.importances)[:_LEADING]]]


def predictor_of(sample: Sample, headline: tuple[ClassifierName, Fitted] | None = None) -> Predictor:
    """The headline's classifier, from raw columns to calls: the stored one if it is locked, or else fitted now."""
    if sample.locked:
        return sample.locked.predictor
    name, fitted = headline or fit_headline(sample)
    return Predictor(name, inputs_for(sample.study, sample.recipes, sample.features), sample.decision_rule(fitted))


def unseen_levels(sample: Sample, study: Study, points: Matrix) -> list[str]:
    """Each level among `points` that no training specimen had, as "'B' in blood group". `study` has their words."""
    scale, features = sample.model.scale, [study.features[each] for each in sample.features]
    return [
        f"'{features[at].levels[int(code)]}' in {features[at].name}"
        for at, indicators in (scale.indicators.items() if isinstance(scale, CodedScale) else ())
        for code in np.unique(points[indicators.is_unseen(points[:, at]), at])
    ]
