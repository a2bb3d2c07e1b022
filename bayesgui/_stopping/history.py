"""The estimate as it would have stood after each batch, in the order of collection."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayesgui._assessing.assess import assess, is_counted
from bayesgui._assessing.checks.prior import check_size
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.arrays import random_stream
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import ROUGH_EFFORT
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._stopping.decision import StoppingEvidence, VerdictCode, criteria_of, decide_one
from bayesgui._stopping.goals import GoalPart, goal_probability
from bayesgui._stopping.verdict import DECIDING_EFFORT, Verdict, assess_test, settle
from bayesgui._study.settings import ClassifierName, StoppingRule

_MOST_STEPS, _MOST_STEPS_WITH_SELECTION = 80, 12  # each of the latter repeats the choice fifty times
_MOST_CROWDED_WITHOUT_FOLDS = 1 / 3
_EFFORT = replace(DECIDING_EFFORT, first_round=ROUGH_EFFORT.first_round, means_only=True)


class Step(NamedTuple):
    """The estimate and the verdict after the first `n` specimens."""

    n: int
    error: float
    low: float
    high: float
    rms: float
    met: bool
    probability: float | None  # of the goal
    part_chances: tuple[float, ...]


@dataclass(frozen=True)
class History:
    steps: tuple[Step, ...]
    rule: StoppingRule
    stride: int
    sorted_by_class: bool
    unit: str = "specimen"
    is_reliable: bool = True  # no serious finding stands against the study
    parts: tuple[GoalPart, ...] = ()  # of the goal, as they stand now

    @property
    def first_crossing(self) -> int | None:
        return next((step.n for step in self.steps if step.met), None)


def history(sample: Sample, lead: ClassifierName, estimate: LossEstimate, verdict: Verdict) -> Iterator[History | None]:
    """Ever longer histories of the classifier `lead`. The last step is the whole sample's `estimate` and `verdict`."""
    rule, count = sample.study.settings.stopping, len(sample)
    most_steps = _MOST_STEPS_WITH_SELECTION if sample.is_selected else _MOST_STEPS
    stride = rule.stride(count, most_steps)
    in_blocks = np.count_nonzero(np.diff(sample.labels)) == len(sample.classes) - 1 and count > 3 * len(sample.classes)
    is_reliable = verdict.code != "unreliable"
    found = History((), rule, stride, bool(in_blocks), sample.unit, is_reliable, verdict.parts)
    for size in range(stride * math.ceil(2 * len(sample.classes) / stride), count, stride):
        try:
            step = yield from _step_of(sample.part(np.arange(size)), lead, is_reliable)
        except InputError:
            yield None  # too few specimens so far
        else:
            yield (found := replace(found, steps=(*found.steps, step)))
    yield replace(found, steps=(*found.steps, _step(sample, estimate, verdict.code, verdict.parts)))


def _step_of(part: Sample, name: ClassifierName, is_reliable: bool) -> Pausing[Step]:
    settings, refittable = part.study.settings, Refittable.of(part, name)
    rule = settings.stopping
    if not part.model.counts.all():
        raise InputError("A class has not appeared yet.")
    flatters_itself = refittable.fitted.memorises or part.model.crowding > _MOST_CROWDED_WITHOUT_FOLDS
    needs_folds = part.is_selected or rule.goal or is_counted(part) or (flatters_itself and not part.study.trusts_model)
    refittable = refittable if needs_folds else refittable.without_refitting()
    rounds = assess(refittable, effort=_EFFORT, rng=random_stream(settings.seed, "history", len(part)))
    assessment = yield from settle(rounds, rule)
    if (part.is_selected or is_counted(part)) and not assessment.is_refitted:
        raise InputError("There are too few specimens to hold any out.")
    is_reliable = is_reliable and not any(warning.serious for warning in check_size(part))
    if rule.goal:
        evidence = (yield from assess_test(refittable, assessment, _EFFORT)).evidence(is_reliable)
    else:
        criteria = criteria_of(assessment.estimate, rule)
        evidence = StoppingEvidence(rule, part.model.counts, criteria, is_reliable=is_reliable)
    return _step(part, assessment.estimate, decide_one(evidence), evidence.parts)


def _step(part: Sample, estimate: LossEstimate, verdict: VerdictCode, parts: Sequence[GoalPart]) -> Step:
    loss, probability = estimate.overall, float(goal_probability(parts)) if parts else None
    chances = tuple(float(each.chance) for each in parts)
    return Step(len(part), loss.mean, *loss.interval, loss.rms, verdict == "stop", probability, chances)
