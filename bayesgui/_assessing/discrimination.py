"""How well a classifier's score ranks positive specimens above the others, whatever the threshold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.resampling import TRAINING_WEIGHT, OutOfFold, Refittable
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.intervals import delong, newcombe
from bayesgui._core.paired import design_effects, has_pairs
from bayesgui._core.roc import Curve, Thresholds, delong_variance, placements

# Specimens that a score was fitted to tell its AUC about as well as this share of them would if they were new.
FITTED_EFFICIENCY = 0.75
# A lone marker stands for its classifier, unless that gains this much AUC by calling both extremes alike.
_TWO_SIDED_GAIN = 0.05


def marker_sign(refittable: Refittable) -> int:
    """The direction of the lone marker that the ROC curve runs along; 0 if it runs along a fitted score."""
    sample, fitted = refittable.sample, refittable.fitted
    if sample.marker is None:
        return 0
    if fitted.cut_off:
        return fitted.cut_off.sign
    scores = sample.points[:, 0], fitted.evidence(sample.model.points, sample.positive)
    marker, classifier = (float(Thresholds.of(each, sample.labels == sample.positive).auc) for each in scores)
    return 0 if classifier > max(marker, 1 - marker) + _TWO_SIDED_GAIN else -1 if marker < 0.5 else 1


def scores_for(refittable: Refittable, points: Matrix) -> Vector:
    """The scores that the ROC curve runs along, for `points` in the user's units."""
    if sign := marker_sign(refittable):
        return sign * points[:, 0]
    sample, fitted = refittable.sample, refittable.fitted
    return fitted.evidence(sample.decision_rule(fitted).scaled(points), sample.positive)


def mean_by_specimen(tested: Indices, values: Vector, count: int) -> Vector:
    """The mean of each of `count` specimens' `values`, one for each time that it was `tested`; NaN if it never was."""
    times = np.bincount(tested, minlength=count)
    return np.bincount(tested, values, count) / np.where(times, times, np.nan)


def paired_variance(placed: Vector, is_positive: Mask, subjects: Indices) -> float:
    """DeLong's variance, allowing for any subjects that are on both sides."""
    return delong_variance(placed, is_positive) * design_effects(placed[:, None], is_positive, subjects).item()


def auc_from_placements(placed: Vector, is_positive: Mask, subjects: Indices, efficiency: float) -> IntervalEstimate:
    """With Newcombe's interval, which stays wide among few specimens. Each is worth `efficiency` of a new one."""
    auc, worth = placed[is_positive].mean(), efficiency / design_effects(placed[:, None], is_positive, subjects).item()
    return IntervalEstimate.of(auc, newcombe(auc, worth * is_positive.sum(), worth * (~is_positive).sum()))


def auc_on(scores: Vector, is_positive: Mask, subjects: Indices, efficiency: float) -> IntervalEstimate:
    """The AUC of some of the specimens' `scores`, as `auc_from_placements` gives it."""
    return auc_from_placements(placements(scores, is_positive), is_positive, subjects, efficiency)


def empirical_auc(scores: Vector, is_positive: Mask, subjects: Indices, information: float = 1) -> IntervalEstimate:
    """The empirical AUC with DeLong's interval, which holds for a score that was not fitted to these specimens."""
    placed = placements(scores, is_positive)
    auc, sizes = placed[is_positive].mean(), (is_positive.sum(), (~is_positive).sum())
    return IntervalEstimate.of(auc, delong(auc, paired_variance(placed, is_positive, subjects) / information, *sizes))


@dataclass(frozen=True, eq=False)
class Discrimination:
    """The ROC curve and AUC to expect of new specimens, from training and held-out scores."""

    is_positive: Mask
    subjects: Indices
    own: Vector  # the specimens' scores
    tested: Indices  # each time that a specimen was held out
    held_out: Vector  # its score then
    training_weight: float
    information: float = 1.0  # in a specimen, beside one whose class is known

    @classmethod
    def of(cls, refittable: Refittable, held_out: OutOfFold | None) -> Self | None:
        """None if the score was fitted and no specimens could be held out."""
        sample = refittable.sample
        is_positive, own = sample.labels == sample.positive, scores_for(refittable, sample.points)
        if marker_sign(refittable) and not sample.is_selected:  # nothing was fitted
            return replace(cls.of_fixed(own, is_positive, sample.subjects), information=sample.information)
        if held_out is None:
            return None
        tested, scores = held_out.turns.tested, held_out.turns.evidence
        training_weight = 0 if sample.is_selected or refittable.fitted.memorises else TRAINING_WEIGHT
        if not np.ptp(is_positive[tested] * 1):
            return None
        return cls(is_positive, sample.subjects, own, tested, scores, training_weight, sample.information)

    @classmethod
    def of_fixed(cls, scores: Vector, is_positive: Mask, subjects: Indices) -> Self:
        """Of scores that owe nothing to these specimens."""
        return cls(is_positive, subjects, scores, np.arange(len(scores)), scores, 1)

    @property
    def is_fitted(self) -> bool:
        return self.training_weight < 1

    @property
    def sizes(self) -> tuple[float, float]:
        """The effective numbers of positive and of other specimens, as a test set."""
        efficiency = self.efficiency
        if has_pairs(self.is_positive, self.subjects):
            efficiency /= design_effects(self.placements[:, None], self.is_positive, self.subjects).item()
        return efficiency * int(self.is_positive.sum()), efficiency * int((~self.is_positive).sum())

    @property
    def efficiency(self) -> float:
        return self.information * (FITTED_EFFICIENCY if self.is_fitted else 1)

    @cached_property
    def scores(self) -> Vector:
        """Each specimen's mean score while held out; NaN if it never was."""
        return mean_by_specimen(self.tested, self.held_out, len(self.own))

    @cached_property
    def curve(self) -> Curve:
        held_out = Curve.of(self.held_out, self.is_positive[self.tested])
        return held_out.towards(Curve.of(self.own, self.is_positive), self.training_weight)

    @property
    def auc(self) -> IntervalEstimate:
        if not self.is_fitted:
            return empirical_auc(self.own, self.is_positive, self.subjects, self.information)
        return IntervalEstimate.of(self.curve.auc, newcombe(self.curve.auc, *self.sizes))

    @property
    def placements(self) -> Vector:
        """Each specimen's mean DeLong placement while held out, or the AUC if it never was."""
        placed = placements(self.held_out, self.is_positive[self.tested])
        return np.nan_to_num(mean_by_specimen(self.tested, placed, len(self.own)), nan=self.curve.auc)


class ClassPair(NamedTuple):
    lower: str  # the earlier in the study's order
    higher: str
    size: int
    auc: IntervalEstimate


def class_pairs(refittable: Refittable, held_out: OutOfFold | None) -> Iterator[ClassPair]:
    """Among three classes or more, the AUC of each pair: of a lone marker, or of the odds of one against the other."""
    sample, names = refittable.sample, refittable.sample.class_names
    if len(names) < 3 or held_out is None:
        return

    fitted, tested, unseen = refittable.fitted, held_out.turns.tested, held_out.turns.by_class
    own = (fitted.probabilities or fitted.scores)(sample.model.points)
    if fitted.probabilities:
        own, unseen = np.log(own.clip(1e-300)), np.log(unseen.clip(1e-300))
    weight = 0 if sample.is_selected or refittable.fitted.memorises else TRAINING_WEIGHT
    for one, other in combinations(range(len(names)), 2):
        members = np.flatnonzero(np.isin(sample.labels, (one, other)))
        sides, turns = (sample.labels[members] == other, sample.subjects[members]), np.isin(tested, members)
        if sample.marker is not None and not sample.is_selected:
            auc = max(
                (empirical_auc(sign * sample.points[members, 0], *sides) for sign in (1, -1)),
                key=lambda each: each.value,
            )
        elif len(set(sample.labels[tested[turns]])) == 2:
            held = members.searchsorted(tested[turns]), (unseen[other] - unseen[one])[turns]
            auc = Discrimination(*sides, (own[other] - own[one])[members], *held, weight).auc
        else:
            continue
        yield ClassPair(names[one], names[other], len(members), auc)
