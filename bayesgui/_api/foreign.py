"""Someone else's fitted classifier, as one that can be assessed."""

import math
import warnings
from functools import partial
from typing import Any, cast

import numpy as np
from sklearn.base import OneToOneFeatureMixin, clone
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline

from bayesgui._api.classifier import OptimalBayesianClassifier
from bayesgui._api.inputs import LabelledData
from bayesgui._assessing.resampling import Fold, Refittable, Split
from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.family import Rule
from bayesgui._core.half_space import LinearRule
from bayesgui._core.scale import LogScale
from bayesgui._errors import InputError
from bayesgui._fitting.model import Model
from bayesgui._fitting.sample import Sample
from bayesgui._study.fitted import Fitted
from bayesgui._study.scorers import AnyScorer, Scorer

# A copy fitted to the same specimens must agree on this share of them, or the original was not simply fitted to them.
_LEAST_AGREEMENT = 0.9


class _Decisions(Scorer, frozen=True):
    """Scores of 1 for the class that a rule calls, and 0 for the others. Being code, it is never stored."""

    rule: Rule
    class_count: int
    is_smooth: bool

    @property
    def memorises(self) -> bool:
        return not self.is_smooth

    def scores(self, points: Matrix) -> Matrix:
        return np.eye(self.class_count)[:, self.rule(points)]


class _Foreign(Fitted):
    @property
    def rule(self) -> Rule:
        return cast(_Decisions, self.scorer).rule


def of_rule(rule: Rule, class_count: int, memorises: bool = True) -> Fitted:
    """Wrap a classifier that offers nothing but its decisions."""
    return _Foreign(cast(AnyScorer, _Decisions(rule, class_count, not memorises)))


def refittable_of(classifier: Any, data: LabelledData, sample: Sample) -> Refittable:
    """Wrap a caller's classifier, as one that can be refitted only where that is needed and is seen to work."""
    rule = _rule_of(classifier, data, sample.model)
    if sample.study.trusts_model:
        return Refittable(sample, of_rule(rule, len(data.classes)))
    fitted = of_rule(rule, len(data.classes), memorises=not _is_smooth(classifier))
    refittable = Refittable(sample, fitted, partial(_refit, classifier, data))
    try:
        again = _refit(classifier, data, Split(sample, sample.rows, sample.rows)).fitted.rule(data.points)
    except InputError:
        return refittable.without_refitting()
    agreement = np.mean(again == rule(sample.model.points))
    return refittable if agreement >= _LEAST_AGREEMENT else refittable.without_refitting()


def _refit(classifier: Any, data: LabelledData, split: Split) -> Fold:
    training, testing = split.training, split.testing
    try:
        with warnings.catch_warnings(action="ignore"):
            if (fresh := clone(classifier)) is classifier:
                raise TypeError("It is frozen.")
            unseeded = [
                key for key, value in fresh.get_params().items() if key.endswith("random_state") and value is None
            ]
            fresh.set_params(**dict.fromkeys(unseeded, split.sample.study.settings.seed % 2**32))
            fresh.fit(_as_given(classifier, data, data.points[training]), data.classes[data.labels[training]])
            called = _predict(fresh, data, data.points[testing])
    except Exception as error:  # it is not our code, and may fail in any way
        raise InputError(str(error)) from error
    return Fold(of_rule(lambda _: called, len(data.classes)), testing, data.points[testing])


def _is_smooth(classifier: Any) -> bool:
    """Whether the classifier is linear or Gaussian in the features as given, and so cannot memorise specimens."""
    *steps, last = [step for _, step in classifier.steps] if isinstance(classifier, Pipeline) else [classifier]
    gaussian = isinstance(last, OptimalBayesianClassifier | QuadraticDiscriminantAnalysis | GaussianNB)
    return all(isinstance(step, OneToOneFeatureMixin) for step in steps) and (gaussian or hasattr(last, "coef_"))


def _as_given(classifier: Any, data: LabelledData, points: Matrix) -> Any:
    return data.frame(points) if data.columns and hasattr(classifier, "feature_names_in_") else points


def _predict(classifier: Any, data: LabelledData, points: Matrix) -> Indices:
    predicted = classifier.predict(_as_given(classifier, data, points))
    return _class_numbers(np.asarray(predicted).reshape(len(points)), data.classes)


def _rule_of(classifier: Any, data: LabelledData, fitted: Model) -> Rule:
    """`classifier` as a function from the model's scale to class numbers, by the fastest route that is faithful."""
    scale = fitted.scale
    if not isinstance(scale, LogScale):
        raise InputError("estimate_error cannot bin for you. Give X as bin numbers, with a prior of model 'discrete'.")

    def predict(points: Matrix) -> Indices:
        return _predict(classifier, data, scale.inverse(points))

    if type(classifier) is OptimalBayesianClassifier and _shares_scale(classifier, data, scale):
        return classifier._rule
    if not scale.logged.any() and not fitted.spec.is_discrete and (linear := _linear_rule(classifier, data)):
        # Having coefficients does not prove that predict uses them, as with a tuned threshold.
        probes = np.vstack([data.points, _around_boundary(linear, data.points)])
        if np.array_equal(linear(probes), predict(probes)):
            return linear
    return predict


def _shares_scale(classifier: OptimalBayesianClassifier, data: LabelledData, scale: LogScale) -> bool:
    own = getattr(classifier, "_scale", None)
    return (
        isinstance(own, LogScale)
        and np.array_equal(own.floors, scale.floors, equal_nan=True)
        and np.array_equal(classifier.classes_, data.classes)
        and list(getattr(classifier, "feature_names_in_", data.columns or ())) == list(data.columns or ())
    )


def _linear_rule(classifier: Any, data: LabelledData) -> LinearRule | None:
    slopes, intercept = (np.ravel(getattr(classifier, name, ())) for name in ("coef_", "intercept_"))
    if len(data.classes) != 2 or slopes.shape != data.points.shape[1:] or intercept.shape != (1,):
        return None
    sign = 1 if getattr(classifier, "classes_", data.classes)[1] == data.classes[1] else -1
    return LinearRule(sign * slopes.astype(float), sign * float(intercept[0]))


def _around_boundary(rule: LinearRule, points: Matrix) -> Matrix:
    """The points moved to just either side of the boundary."""
    scores = points @ rule.coefficients + rule.intercept
    step = rule.coefficients / (math.hypot(*rule.coefficients) ** 2 or 1)
    return np.vstack([points - np.outer(scores + side * scores.std(), step) for side in (-1e-4, 1e-4)])


def _class_numbers(predicted: np.ndarray, classes: np.ndarray) -> Indices:
    numbers, known = np.zeros(len(predicted), np.int8), predicted == classes[0]
    for number, label in enumerate(classes[1:], 1):
        matches = predicted == label
        numbers += np.int8(number) * matches
        known |= matches
    if not known.all():
        raise InputError(
            f"The model predicts {predicted[~known][0]!r}, which is not a class in y. Use the same labels."
        )
    return numbers
