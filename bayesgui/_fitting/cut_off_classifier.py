"""A classifier that calls a specimen positive beyond a cut-off."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Vector
from bayesgui._core.half_space import LinearRule
from bayesgui._core.roc import ThresholdCriterion, goal_criterion, weighted_accuracy, with_sensitivity, with_specificity
from bayesgui._core.rules import at_prevalence, error_loss
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import classifier_order
from bayesgui._fitting.cut_offs import CutOffChooser
from bayesgui._fitting.model import Model, cost_matrix
from bayesgui._study.cut_off import CutOff
from bayesgui._study.fitted import Fitted, Threshold
from bayesgui._study.settings import ClassifierName, CutOffRule, Settings, StoppingRule


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedCutOff(Fitted):
    """A cut-off that was chosen just now, and so can be chosen again on resamples."""

    chooser: CutOffChooser


def fit_cut_off(
    rule: CutOffRule,
    model: Model,
    settings: Settings,
    positive: int,
    marker: Vector | None,
    fit: Callable[[ClassifierName], Fitted],
) -> FittedCutOff:
    """Fit a cut-off on `marker`, the specimens' values in the user's units, or on P(positive | x) if that is None.

    `fit` gives each classifier that it could be built on.
    """
    if not model.counts.all():
        raise InputError("It needs a specimen of every class.")
    name, base = _base(settings, fit)
    assert base.probabilities
    values = base.probabilities(model.points)[positive] if marker is None else marker
    aim = rule.level if rule.way == "value" else _criterion(rule, model, settings, positive)
    chooser = CutOffChooser(values, model.labels == positive, marker is not None, aim)
    signs, cut = chooser.choose()
    sign, value = int(signs), float(signs * cut)
    if rule.way != "value":
        value = _clamped(value, values, is_probability=marker is None)
    called = np.count_nonzero(sign * values > sign * value)
    cut_off = CutOff(
        value,
        "above" if sign > 0 else "below",
        None if marker is None else model.features[0].name,
        name,
        rule,
        sensitivity=float(chooser.rates(sign, sign * value)[0]),
        is_beyond_all=called in (0, len(values)),
        clearance=0 if rule.is_given else float(np.abs(values - value).min()),
        levels=() if marker is None else model.features[0].levels,
    )
    along_marker = None if marker is None else _excess(cut_off, model)
    threshold = Threshold(cut_off, positive, len(model.class_names), along_marker)
    return FittedCutOff(base.scorer, base.costs, base.converged, threshold, base.gaps, chooser=chooser)


def _base(settings: Settings, fit: Callable[[ClassifierName], Fitted]) -> tuple[ClassifierName, Fitted]:
    """The first of the user's classifiers that gives probabilities, or else the OBC."""
    for name in classifier_order(settings):
        with suppress(InputError):
            if name != "cut_off" and (fitted := fit(name)).probabilities:
                return name, fitted
    return "obc", fit("obc")


def _criterion(rule: CutOffRule, model: Model, settings: Settings, positive: int) -> ThresholdCriterion:
    if rule.way in ("sensitivity", "specificity"):
        return (with_sensitivity if rule.way == "sensitivity" else with_specificity)(rule.level)
    if rule.way == "youden":
        return weighted_accuracy(0.5)
    if rule.way == "goal":
        positives, share = int(model.counts[positive]), float(model.class_shares[positive])
        return criterion_for_goal(settings.stopping, share, positives, len(model.labels) - positives)
    shares, costs = model.class_shares, cost_matrix(settings.costs, model.class_names)
    costs = error_loss(len(shares)) if costs is None else costs
    if rule.way == "prevalence" and (prevalence := settings.prevalence_among(model.counts.tolist(), positive)):
        shares = at_prevalence(shares, positive, prevalence)
    others = np.arange(len(shares)) != positive
    missing = shares[positive] * np.average(costs[positive] - costs[positive, positive], weights=shares * others)
    alarming = (shares * others) @ (costs[:, positive] - costs.diagonal())
    if min(missing, alarming) < 0 or missing + alarming == 0:
        raise InputError("These costs do not make mistakes dearer than right calls, so they cannot set a cut-off.")
    return weighted_accuracy(float(missing / (missing + alarming)))


def criterion_for_goal(rule: StoppingRule, positive_share: float, positives: int, negatives: int) -> ThresholdCriterion:
    """The criterion for a cut-off that best meets the stopping goal.

    A goal for one rate alone would be best met by calling everyone the same, so the other is held above a half.
    """
    if rule.sensitivity is None and rule.specificity is None:
        return weighted_accuracy(positive_share)
    return goal_criterion(rule.sensitivity or 0.5, rule.specificity or 0.5, positives, negatives)


def _clamped(value: float, values: Vector, is_probability: bool) -> float:
    """Keep a cut-off that is beyond all the values possible: no negative concentration, and no probability above 1."""
    if values.min() > 0:
        value = max(value, float(values.min()) / 2)
    return min(max(value, 0), (float(values.max()) + 1) / 2) if is_probability else value


def _excess(cut_off: CutOff, model: Model) -> LinearRule:
    """How far a point lies on the positive side of a cut-off on a marker."""
    place = float(model.scale.forward(np.array([[cut_off.value]]))[0, 0])
    place += cut_off.sign * 8 * abs(np.spacing(place or 1e-200))  # so that a value at the cut-off is negative
    # In spreads, so that folds which chose different markers can be pooled; a power of two rounds nothing.
    slope = cut_off.sign * 2.0 ** -np.frexp(model.points.std())[1]
    return LinearRule(np.array([slope]), -slope * place)


def grey_zone_rules(rates: tuple[float, float]) -> tuple[CutOffRule, CutOffRule]:
    return CutOffRule("sensitivity", rates[0]), CutOffRule("specificity", rates[1])
