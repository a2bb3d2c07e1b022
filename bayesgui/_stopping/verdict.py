"""The verdict on a fitted classifier: gathering its evidence, refining that until it is clear, and deciding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesgui._assessing.assess import Assessment, assess_precisely, cross_validated
from bayesgui._assessing.ceiling import ceiling_of
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.diagnostics import positive_or_not_loss
from bayesgui._assessing.discrimination import Discrimination
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.arrays import Mask, Vector
from bayesgui._core.estimation.checking import smoothed_error_rate
from bayesgui._core.estimation.refinement import Effort
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited
from bayesgui._stopping.decision import (
    Criterion,
    StoppingEvidence,
    VerdictCode,
    criteria_of,
    decide_one,
)
from bayesgui._stopping.goals import (
    ErrorRates,
    GoalPart,
    goal_probability,
    most_helpful,
    relative_prices,
)
from bayesgui._study.settings import Settings, StoppingRule

# Most decisions are far from a limit, so start rough.
DECIDING_EFFORT = Effort(first_round=2**9, largest_round=2**15, most_points=2**15)


@dataclass(frozen=True, eq=False)
class AssessedTest:
    """A classifier's assessment, with the sensitivity, specificity and AUC that a goal needs beside its error."""

    sample: Sample
    errors: Assessment
    wrong_side: Assessment  # of the mistakes between the positive class and the rest
    discrimination: Discrimination | None

    @cached_property
    def error_rates(self) -> ErrorRates:
        """A goal rests on the checked estimate, even where the headline trusts the model."""
        sample, assessments = self.sample, (self.errors, self.wrong_side)
        has_goal = bool(sample.study.settings.stopping.goal)
        errors, wrong_side = (each.checked if has_goal and each.checked else each.estimate for each in assessments)
        error_rates = ErrorRates.of(errors, wrong_side, sample.model.posterior.class_probability.mean, sample.positive)
        if has_goal and self.errors.checked is None:  # too few specimens to check anything
            return replace(error_rates, effective_n=0 * error_rates.effective_n)
        found = self.discrimination
        return replace(error_rates, auc=found.curve.auc, auc_sizes=found.sizes) if found else error_rates

    def evidence(self, is_reliable: bool) -> StoppingEvidence:
        rule, roc = self.sample.study.settings.stopping, self._along_roc if self.discrimination else None
        criteria = criteria_of(self.errors.estimate, rule)
        is_settled = is_in_the_protocol(self.sample.study.settings)
        return StoppingEvidence(
            rule, self.sample.model.counts, criteria, self.error_rates, roc, is_reliable, is_settled
        )

    def _along_roc(self, studies: Mask, cut_offs: Vector) -> ErrorRates:
        """The error rates along the cross-validated curve, each as sure as those at the present cut-off."""
        assert self.discrimination
        curve, places = self.discrimination.curve, 2 * cut_offs[:, None]
        found = np.interp(places, curve.false_positive_rate + curve.sensitivity, curve.sensitivity)
        moved = self.error_rates.at_cut_offs(studies, 1 - found, places - found)
        rates = smoothed_error_rate(moved.errors * moved.effective_n, moved.effective_n)
        return replace(moved, errors=rates, wrong_side=rates)


def is_in_the_protocol(settings: Settings) -> bool:
    """Whether the cut-off was given under a risk, which moving it would break."""
    return bool(settings.stopping.near_miss and settings.cut_off and settings.cut_off.is_given)


def assess_test(refittable: Refittable, errors: Assessment, effort: Effort) -> Pausing[AssessedTest]:
    sample, wrong_side = refittable.sample, errors
    if len(sample.classes) > 2:
        one_against_rest = positive_or_not_loss(len(sample.classes), sample.positive)
        wrong_side = yield from awaited(assess_precisely(refittable, one_against_rest, effort))
    held_out = yield from cross_validated(refittable)
    return AssessedTest(sample, errors, wrong_side, Discrimination.of(refittable, held_out))


@dataclass(frozen=True)
class Verdict:
    """The decision for the user's own study, with the facts that explain it."""

    code: VerdictCode
    criteria: tuple[Criterion, ...]  # the four limits, which decide only if there is no goal
    parts: tuple[GoalPart, ...]  # of the goal
    rule: StoppingRule
    size: int  # of the sample that was judged
    next_class: str  # whose specimens would help most
    awaits_smallest: bool  # it would be to stop, but for the smallest sample
    surely_fails_here: bool  # the goal surely fails, or is out of reach, at the present cut-off
    is_settled: bool  # no other cut-off was tried
    is_overrun: bool  # past the last look that the risk allows for
    of_validation: bool = False

    @property
    def probability(self) -> float | None:
        return float(goal_probability(self.parts)) if self.parts else None


def settle(assessments: Iterator[Assessment | None], rule: StoppingRule) -> Pausing[Assessment]:
    """Refine an assessment until it is clear whether all criteria are met, as a noisy RMS would pass too early."""
    for found in assessments:
        if found and not found.is_provisional:
            latest, criteria = found, criteria_of(found.estimate, rule)
            if (
                rule.goal
                or all(each.is_clear for each in criteria)
                or any(each.is_clear and not each.is_met for each in criteria)
            ):
                break
        yield
    return latest


def judge(assessed: AssessedTest, warnings: Sequence[StudyWarning], refittable: Refittable) -> Verdict:
    evidence = assessed.evidence(is_reliable=not any(warning.doubts_headline for warning in warnings))
    error = assessed.errors.estimate.overall
    room = error.mean - ceiling_of(refittable, error).value
    return verdict_on(replace(evidence, room_to_learn=room), assessed.sample.class_names)


def verdict_on(evidence: StoppingEvidence, class_names: Sequence[str]) -> Verdict:
    assert evidence.error_rates
    rule, code, parts, criteria = evidence.rule, decide_one(evidence), tuple(evidence.parts), tuple(evidence.criteria)
    counts, prices = evidence.counts * 1.0, relative_prices(rule, class_names)
    label = (
        most_helpful(parts, counts, prices, rule.batch, rule)
        if parts
        else _least_certain(criteria, evidence.error_rates)
    )
    return Verdict(
        code,
        criteria,
        parts,
        rule,
        int(counts.sum()),
        next_class=class_names[int(label)],
        awaits_smallest=code == "continue" and evidence.is_enough and bool(evidence.holds),
        surely_fails_here=bool(evidence.surely_fails_here),
        is_settled=evidence.is_settled,
        is_overrun=bool(evidence.is_overrun),
    )


def _least_certain(criteria: Sequence[Criterion], error_rates: ErrorRates) -> int:
    """The class behind the uncertainty that is furthest from its limit."""
    worst = max((each for each in criteria if each.quantity == "rms"), key=lambda each: each.value / each.limit)
    if worst.class_index is not None:
        return worst.class_index
    return int((error_rates.error.variances / (error_rates.effective_n + 2)).argmax())
