"""The stopping criteria of censored sampling, and the verdict on whether to go on collecting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from bayesgui._assessing.assess import Assessment
from bayesgui._assessing.checks.caution import Caution
from bayesgui._assessing.checks.prior import RESTS_ON_PRIOR
from bayesgui._core.estimation.estimate import LossEstimate, LossPosterior
from bayesgui._core.estimation.refinement import Effort
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._study.settings import StoppingRule
from bayesgui._wording import estimated, percent

VerdictCode: TypeAlias = Literal["unreliable", "stop", "futile", "limit", "continue"]
VERDICT_TITLES: dict[VerdictCode, str] = {
    "unreliable": "No verdict yet",
    "stop": "You can stop collecting",
    "futile": "Precise, but these markers are not good enough",
    "limit": "The largest sample is reached",
    "continue": "Keep collecting",
}

# Most decisions are far from a limit, so start rough.
DECIDING_EFFORT = Effort(first_round=2**9, largest_round=2**15, most_points=2**15)
# Standard errors of the Monte Carlo between a value and its limit, before more work could not change the side.
_CLEAR = 3.0


class Criterion(NamedTuple):
    quantity: Literal["rms", "error"]
    class_index: int | None  # None is overall
    loss: LossPosterior
    limit: float

    @property
    def value(self) -> float:
        return self.loss.rms if self.quantity == "rms" else self.loss.mean

    @property
    def noise(self) -> float:
        return self.loss.rms_standard_error if self.quantity == "rms" else self.loss.mean_standard_error

    @property
    def is_clear(self) -> bool:
        return abs(self.value - self.limit) >= _CLEAR * self.noise

    @property
    def is_met(self) -> bool:
        """A value within its own Monte Carlo error of the limit does not count as below it."""
        return self.value + self.noise <= self.limit

    @property
    def is_hopeless(self) -> bool:
        return self.quantity == "error" and self.loss.interval[0] > self.limit

    @property
    def value_text(self) -> str:
        return estimated(self.value, 2 if self.quantity == "rms" else 1)

    @property
    def limit_text(self) -> str:
        return percent(self.limit, 2 if self.quantity == "rms" else 1)

    def title(self, class_names: Sequence[str]) -> str:
        what = "uncertainty" if self.quantity == "rms" else "error"
        return f"overall {what}" if self.class_index is None else f"{what} for '{class_names[self.class_index]}'"


@dataclass(frozen=True)
class Verdict:
    code: VerdictCode
    reason: str
    criteria: tuple[Criterion, ...]

    @property
    def title(self) -> str:
        return VERDICT_TITLES[self.code]


def criteria_of(estimate: LossEstimate, rule: StoppingRule) -> list[Criterion]:
    classes = list(enumerate(estimate.by_class))
    return [
        Criterion("rms", None, estimate.overall, rule.rms),
        *(Criterion("rms", index, loss, rule.class_rms) for index, loss in classes),
        Criterion("error", None, estimate.overall, rule.error),
        *(Criterion("error", index, loss, rule.class_error) for index, loss in classes),
    ]


def settle(assessments: Iterator[Assessment | None], rule: StoppingRule) -> Pausing[Assessment]:
    """Refine only until it is clear whether all criteria are met. A noisy RMS would dip under its limit early."""
    for found in assessments:
        if found and not found.is_provisional:
            latest, criteria = found, criteria_of(found.estimate, rule)
            if all(each.is_clear for each in criteria) or any(each.is_clear and not each.is_met for each in criteria):
                break
        yield
    return latest


def meets(estimate: LossEstimate, rule: StoppingRule) -> bool:
    return all(each.is_met for each in criteria_of(estimate, rule))


def is_futile(criteria: Sequence[Criterion]) -> bool:
    precise = all(each.is_met for each in criteria if each.quantity == "rms")
    return precise and any(each.is_hopeless for each in criteria)


def judge(estimate: LossEstimate, sample: Sample, warnings: Sequence[Caution]) -> Verdict:
    verdict = _verdict(estimate, sample, [warning.message for warning in warnings if warning.serious])
    if verdict.code in ("stop", "futile") and any(warning.code == RESTS_ON_PRIOR for warning in warnings):
        return replace(verdict, reason=f"{verdict.reason} This rests mostly on the prior, not on the specimens.")
    return verdict


def _verdict(estimate: LossEstimate, sample: Sample, doubts: Sequence[str]) -> Verdict:
    rule, count, class_names = sample.study.settings.stopping, len(sample), sample.class_names
    criteria = tuple(criteria_of(estimate, rule))
    unmet = [each for each in criteria if not each.is_met]
    if doubts:
        return Verdict("unreliable", f"These numbers cannot carry a verdict. {doubts[0]}", criteria)
    if not unmet and count >= rule.smallest:
        return Verdict("stop", "The error is low enough, and known well enough, overall and in every class.", criteria)
    if is_futile(criteria):
        worst = next(each for each in criteria if each.is_hopeless)
        reason = f"The {worst.title(class_names)} is {worst.value_text}, surely above its limit of {worst.limit_text}."
        return Verdict("futile", reason, criteria)
    lacking = _shortfall(unmet, class_names) if unmet else f"The smallest sample is set at {rule.smallest}."
    return Verdict("limit" if rule.largest is not None and count >= rule.largest else "continue", lacking, criteria)


def _shortfall(unmet: Sequence[Criterion], class_names: Sequence[str]) -> str:
    worst = unmet[int(np.argmax([each.value / each.limit for each in unmet]))]
    side = "above" if worst.is_clear else "too close to"
    return f"The {worst.title(class_names)} is {worst.value_text}, {side} its limit of {worst.limit_text}."
