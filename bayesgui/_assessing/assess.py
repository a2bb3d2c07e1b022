"""The one way to learn how good a classifier is. The headline, history, forecast, planning and the API all use it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from bayesgui._assessing.resampling import Folds, OutOfFold, Refittable
from bayesgui._core.arrays import Indices, Matrix, random_stream
from bayesgui._core.estimation.checking import Evidence, PlugIn
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, Effort, successive_estimates
from bayesgui._core.rules import error_loss
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._study.lock import StoredAssessment
from bayesgui._study.prior import AutomaticPrior

CHECKING_FOLDS = 10
_SELECTION_FOLDS, _SELECTION_REPEATS = 5, 10
# Cross-validation that repeats a selection is about as noisy as an independent test set this much smaller.
_SELECTION_EFFICIENCY = 0.7
# The plug-in's Monte Carlo points, as a share of those of the model's own estimate.
_PLUG_IN_SHARE = 0.25


class Method(Enum):
    BAYESIAN = "Bayesian estimate"
    CHECKED = "Bayesian estimate checked against the specimens"
    COUNTED = "cross-validation, which takes nothing on trust from the prior"
    RESAMPLED = "cross-validation that chooses or weighs the markers again"


@dataclass(frozen=True, eq=False)
class Assessment:
    """A classifier's estimated loss, both from the model alone and checked against the specimens."""

    method: Method
    estimate: LossEstimate  # the one to believe: one of the next two
    model_only: LossEstimate  # the paper's, which takes the model and the features as given
    checked: LossEstimate | None  # the estimate checked against the specimens, if it was
    is_refitted: bool = False  # the check used cross-validation
    is_provisional: bool = False  # a first value, before cross-validation

    @classmethod
    def of_stored(cls, stored: StoredAssessment, sample: Sample) -> Self:
        model_only, checked = stored.model_only, stored.checked
        if checked and (stored.is_resampled or not sample.study.trusts_model):
            method = Method.COUNTED if is_counted(sample) else Method.CHECKED
            method = Method.RESAMPLED if stored.is_resampled else method
            return cls(method, checked, model_only, checked, stored.is_refitted)
        return cls(Method.BAYESIAN, model_only, model_only, checked if stored.is_refitted else None, stored.is_refitted)

    def stored(self, loss: Matrix) -> StoredAssessment:
        return StoredAssessment(loss, self.model_only, self.checked, self.method is Method.RESAMPLED, self.is_refitted)


def assess(
    refittable: Refittable,
    loss: Matrix | None = None,
    effort: Effort = DEFAULT_EFFORT,
    rng: np.random.Generator | None = None,
) -> Iterator[Assessment | None]:
    """Ever finer assessments of `loss`, by default the error rate, until the caller has enough or `effort` is spent.

    If `refittable` cannot be fitted again, the check takes its form that needs no refitting.
    """
    sample, fitted = refittable.sample, refittable.fitted
    loss = error_loss(len(sample.classes)) if loss is None else loss
    for stored in refittable.locked.assessments if refittable.locked else ():
        if np.array_equal(stored.loss, loss):
            yield Assessment.of_stored(stored, sample)
            return
    rng = rng or random_stream(sample.study.settings.seed, "error")
    if sample.study.trusts_model:  # its RMS is then the one to believe
        effort = replace(effort, means_only=False)
    rule, effort = sample.model.rule_with_gaps(fitted, rng), fitted.within(effort, sample.model.has_gaps)
    rounds = successive_estimates(sample.model.posterior, rule, rng, loss, effort)
    first, check = next(rounds), _Checker(refittable, loss, effort.first_round)
    if refittable.refit and not (sample.is_selected or is_counted(sample)):  # for which only resampling gives a value
        yield replace(check.of(first, None), is_provisional=True)
    held_out = yield from cross_validated(refittable)
    for model_only in chain([first], rounds):
        yield replace(check.of(model_only, held_out), is_refitted=held_out is not None)


def is_counted(sample: Sample) -> bool:
    """Whether the estimate is a count of held-out mistakes. Any but the automatic prior could mislead a correction."""
    return not (sample.study.trusts_model or isinstance(sample.study.settings.prior, AutomaticPrior))


def assess_precisely(
    refittable: Refittable, loss: Matrix | None = None, effort: Effort = DEFAULT_EFFORT
) -> Iterator[Assessment | None]:
    """`assess`, until the precision that `effort` asks for."""
    for found in assess(refittable, loss, effort):
        yield found
        if found and not found.is_provisional and effort.is_met_by(found.model_only) and not effort.paper_pairs:
            return


class _Checker:
    """Chooses the method, and keeps the plug-in's Monte Carlo in step with the model's."""

    def __init__(self, refittable: Refittable, loss: Matrix, fewest_points: int) -> None:
        self._refittable, self._sample = refittable, refittable.sample
        self._loss, self._fewest_points = loss, fewest_points
        self._shares = refittable.sample.model.posterior.class_probability

    def of(self, model_only: LossEstimate, held_out: OutOfFold | None) -> Assessment:
        if self._sample.is_selected and held_out:
            resampled = self._counted(held_out, _SELECTION_EFFICIENCY, "resampling")
            return Assessment(Method.RESAMPLED, resampled, model_only, resampled)
        if isinstance(self._sample.study.settings.prior, AutomaticPrior):
            is_wanted = held_out or not self._sample.study.trusts_model
            method, checked = Method.CHECKED, self._corrected(model_only, held_out) if is_wanted else None
        else:
            method, checked = Method.COUNTED, self._counted(held_out, 1, "cross-validation") if held_out else None
        if self._sample.study.trusts_model or checked is None:
            return Assessment(Method.BAYESIAN, model_only, model_only, checked)
        return Assessment(method, checked, model_only, checked)

    def _counted(self, held_out: OutOfFold, efficiency: float, method: str) -> LossEstimate:
        """The estimate from held-out counts. The spread between runs of cross-validation is its Monte Carlo error."""

        def estimate_from(confusion: Matrix | Indices) -> LossEstimate:
            rates = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
            counts = rates * self._sample.model.counts[:, None] * efficiency * self._sample.information
            return LossEstimate.from_counts(counts, self._loss, self._shares, method)

        estimate, runs = estimate_from(held_out.confusion), held_out.by_repeat
        return estimate.with_errors_from(list(map(estimate_from, runs))) if len(runs) > 1 else estimate

    def _corrected(self, model_only: LossEstimate, held_out: OutOfFold | None) -> LossEstimate:
        plug_in = self._plug_in.refined_to(int(_PLUG_IN_SHARE * max(model_only.points, self._fewest_points)))
        confusions = self._refittable.corrected_confusion, held_out.confusion if held_out else None
        evidence = Evidence(
            *confusions,
            self._loss,
            self._shares,
            self._sample.model.crowding,
            self._sample.model.pilot_worth,
            self._sample.information,
        )
        method = f"{model_only.method}, checked" if held_out else f"{model_only.method}, checked without refitting"
        return evidence.corrected(model_only, plug_in, self._refittable.fitted.memorises, method)

    @cached_property
    def _plug_in(self) -> PlugIn:
        rng = random_stream(self._sample.study.settings.seed, "plug-in")
        model = self._sample.model
        return PlugIn(model.groups, model.rule_with_gaps(self._refittable.fitted, rng), self._loss, rng)


def checking_folds(sample: Sample) -> Folds:
    """The folds that check an estimate. Large samples need no repeats to average out the choice of folds."""
    if sample.is_wide:  # a signature is far steadier than a choice of features
        return Folds(CHECKING_FOLDS, int(np.clip(200 // len(sample), 1, 2)))
    if sample.ranks:
        return Folds(_SELECTION_FOLDS, int(np.clip(2_000 // len(sample), 1, _SELECTION_REPEATS)))
    return Folds(CHECKING_FOLDS)


def cross_validated(refittable: Refittable) -> Pausing[OutOfFold | None]:
    if locked := refittable.locked:
        return OutOfFold.of_stored(refittable.sample, *locked.check) if locked.check else None
    with suppress(InputError):  # too few specimens, which the warnings report
        folds = checking_folds(refittable.sample)
        return (yield from refittable.out_of_fold(folds))
    return None
