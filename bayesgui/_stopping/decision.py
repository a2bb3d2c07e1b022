"""The one rule for whether to stop collecting, for a real study or for thousands of simulated ones at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.estimation.estimate import LossEstimate, LossPosterior
from bayesgui._stopping.goals import (
    BetaRate,
    ErrorRates,
    GoalPart,
    goal_holds,
    goal_parts,
    is_out_of_reach,
    surely_fails,
)
from bayesgui._study.settings import StoppingRule

VerdictCode: TypeAlias = Literal["unreliable", "stop", "futile", "limit", "continue"]
# The error rates of some of the studies, at cut-offs that run from 0 (all called negative) to 1 (all positive).
RocCurves: TypeAlias = Callable[[Mask, Vector], ErrorRates]

FEWEST_FOR_FUTILITY = 20  # specimens of each class
# Standard errors of the Monte Carlo between a value and its limit, before more work could not change the side.
_CLEAR_MARGIN = 3.0
_CUT_OFFS = np.linspace(0, 1, 201)


class Criterion(NamedTuple):
    """One of censored sampling's limits, on an error or on its RMS. Values are arrays if `loss` is of many studies."""

    quantity: Literal["rms", "error"]
    class_index: int | None  # None is overall
    loss: LossPosterior | BetaRate
    limit: float
    noise: float = 0.0  # the Monte Carlo standard error of `value`

    @property
    def value(self) -> Any:
        return self.loss.rms if self.quantity == "rms" else self.loss.mean

    @property
    def is_clear(self) -> Any:
        return abs(self.value - self.limit) >= _CLEAR_MARGIN * self.noise

    @property
    def is_met(self) -> Any:
        """Whether the value is below the limit by at least its own Monte Carlo error."""
        return self.value + self.noise <= self.limit

    @property
    def is_hopeless(self) -> Any:
        return self.quantity == "error" and self.loss.is_surely_above(self.limit)


def criteria_on(
    overall: LossPosterior | BetaRate, by_class: Sequence[LossPosterior | BetaRate], rule: StoppingRule
) -> list[Criterion]:
    """The limits on the RMS and then on the error, with every value taken as free of Monte Carlo noise."""
    return [
        Criterion("rms", None, overall, rule.rms),
        *(Criterion("rms", index, loss, rule.class_rms) for index, loss in enumerate(by_class)),
        Criterion("error", None, overall, rule.error),
        *(Criterion("error", index, loss, rule.class_error) for index, loss in enumerate(by_class)),
    ]


def criteria_of(estimate: LossEstimate, rule: StoppingRule) -> list[Criterion]:
    """The limits on an estimate, each with its Monte Carlo noise."""
    losses = [estimate.overall, *estimate.by_class]
    noises = [*(each.rms_standard_error for each in losses), *(each.mean_standard_error for each in losses)]
    criteria = criteria_on(estimate.overall, estimate.by_class, rule)
    return [each._replace(noise=noise) for each, noise in zip(criteria, noises, strict=True)]


@dataclass(frozen=True, eq=False)
class StoppingEvidence:
    """The inputs of the stopping rule. Classes are on the last axis; an axis before it holds simulated studies."""

    rule: StoppingRule
    counts: Matrix | Indices
    criteria: Sequence[Criterion] = ()  # which decide if the rule has no goal
    error_rates: ErrorRates | None = None  # which decide if it has
    roc: RocCurves | None = None  # without it, only a settled test's goal is found futile
    is_reliable: Mask | bool = True  # no serious finding stands
    is_settled: bool = False  # its cut-off cannot move, so no other is tried
    is_enough: bool = True  # there are specimens enough of each class to stop on
    room_to_learn: float | None = None  # by how much more specimens could still lower the error, if that is known

    @cached_property
    def parts(self) -> list[GoalPart]:
        return goal_parts(self.error_rates, self.rule) if self.error_rates else []

    @property
    def holds(self) -> Mask:
        return goal_holds(self.parts, self.rule) if self.parts else np.all([each.is_met for each in self.criteria], 0)

    @cached_property
    def surely_fails_here(self) -> Mask:
        """Whether the goal surely fails at the present cut-off, on enough specimens to try the others."""
        if self.roc is None and not self.is_settled:
            return np.array(False)
        return _fails(self.parts, self.counts, self.rule) & (self.counts.min(axis=-1) >= FEWEST_FOR_FUTILITY)

    @property
    def is_overrun(self) -> Mask:
        """Whether a whole batch has come since the last look that the risk allows for."""
        rule = self.rule
        is_bounded = rule.near_miss and rule.largest and rule.goal and not rule.has_one_look
        return self.counts.sum(axis=-1) >= ((rule.largest or 0) + rule.batch if is_bounded else np.inf)


def _fails(parts: Sequence[GoalPart], counts: Matrix | Indices, rule: StoppingRule) -> Mask:
    return surely_fails(parts, rule) | is_out_of_reach(parts, counts * 1.0, rule)


def decide(evidence: StoppingEvidence) -> NDArray[np.str_]:
    """Each study's `VerdictCode`. docs/stopping.md has the table that this follows."""
    rule, size = evidence.rule, evidence.counts.sum(axis=-1)
    holds = evidence.holds
    is_futile = _fails_at_every_cut_off(evidence) if evidence.parts else _cannot_reach_the_limits(evidence)
    outcomes: dict[VerdictCode, Any] = {
        "unreliable": np.logical_not(evidence.is_reliable),
        "stop": holds & (size >= rule.smallest) & evidence.is_enough & ~evidence.is_overrun,
        "futile": is_futile & ~holds,
        "limit": size >= (rule.largest or np.inf),
    }
    return np.select(list(outcomes.values()), list(outcomes), "continue")


def decide_one(evidence: StoppingEvidence) -> VerdictCode:
    """`decide`, for the evidence of a single study."""
    return cast(VerdictCode, decide(evidence).item())


def _fails_at_every_cut_off(evidence: StoppingEvidence) -> Mask:
    rule, is_futile = evidence.rule, np.array(evidence.surely_fails_here)
    for step in (20, 4, 1):  # a few cut-offs are enough to clear most studies
        if evidence.roc and is_futile.any() and not evidence.is_settled:
            elsewhere = goal_parts(evidence.roc(is_futile, _CUT_OFFS[::step]), rule)
            is_futile[is_futile] = np.atleast_2d(_fails(elsewhere, evidence.counts[is_futile], rule)).all(axis=0)
    return is_futile


def _cannot_reach_the_limits(evidence: StoppingEvidence) -> Mask:
    """An error that is still uncertain may be so high that no amount of learning would bring it within its limit."""
    if evidence.room_to_learn is not None and evidence.counts.min() >= FEWEST_FOR_FUTILITY:
        overall = next(each for each in evidence.criteria if (each.quantity, each.class_index) == ("error", None))
        if overall.loss.is_surely_above(min(overall.limit + evidence.room_to_learn, 1)):
            return np.array(True)
    return _is_surely_too_high(evidence.criteria)


def _is_surely_too_high(criteria: Sequence[Criterion]) -> Mask:
    """Whether an error that is known well enough is surely above its limit."""
    is_precise = np.all([each.is_met for each in criteria if each.quantity == "rms"], axis=0)
    if not is_precise.any():
        return is_precise
    return is_precise & reduce(np.logical_or, (each.is_hopeless for each in criteria))
