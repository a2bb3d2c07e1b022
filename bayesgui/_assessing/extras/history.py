"""The estimate as it would have stood after each batch, in the order of collection."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bayesgui._assessing.assess import assess
from bayesgui._assessing.checks import check_size
from bayesgui._assessing.resampling import Trained
from bayesgui._assessing.results import Results
from bayesgui._assessing.stopping import DECIDING_EFFORT, meets, settle
from bayesgui._core.arrays import random_stream
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import ROUGH_EFFORT
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._study.settings import ClassifierName, StoppingRule

_MOST_STEPS = 80
_EFFORT = replace(DECIDING_EFFORT, first_round=ROUGH_EFFORT.first_round)

NOT_AFTER_SELECTION = "There is no {}: as the features were chosen on these specimens, it would be optimistic."


class Step(NamedTuple):
    n: int
    error: float
    low: float
    high: float
    rms: float
    met: bool


@dataclass(frozen=True)
class History:
    steps: tuple[Step, ...]
    rule: StoppingRule
    stride: int
    sorted_by_class: bool

    @property
    def first_crossing(self) -> int | None:
        return next((step.n for step in self.steps if step.met), None)

    @property
    def sentence(self) -> str:
        crossing = self.first_crossing
        parts = [f"The criteria first held at {crossing} specimens." if crossing else "The criteria have not held yet."]
        if self.stride > self.rule.batch:
            parts.append(f"They were checked every {self.stride} specimens.")
        if self.sorted_by_class:
            parts.append("The rows are sorted by class, so this is not the order in which they were collected.")
        return " ".join(parts)

    def to_dict(self) -> dict[str, Any]:
        steps = [step._asdict() for step in self.steps]
        return {"steps": steps, "first_crossing": self.first_crossing, "sorted_by_class": self.sorted_by_class}


def history(sample: Sample, results: Results) -> Iterator[History | None]:
    if sample.ranks:
        raise InputError(NOT_AFTER_SELECTION.format("history of the estimate"))
    rule, count = sample.study.settings.stopping, len(sample)
    stride = rule.batch * -(-count // (rule.batch * _MOST_STEPS))
    in_blocks = np.count_nonzero(np.diff(sample.labels)) == len(sample.classes) - 1 and count > 3 * len(sample.classes)
    found = History((), rule, stride, bool(in_blocks))
    for size in range(2 * len(sample.classes), count, stride):
        try:
            part = sample.part(np.arange(size))
            step = _step(part, (yield from _estimate(part, results.lead)))
        except InputError:
            yield None  # too few specimens so far
        else:
            yield (found := replace(found, steps=(*found.steps, step)))
    yield replace(found, steps=(*found.steps, _step(sample, results.headline.estimate)))


def _estimate(part: Sample, name: ClassifierName) -> Pausing[LossEstimate]:
    settings, trained = part.study.settings, Trained.of(part, name)
    if not part.model.counts.all():
        raise InputError("A class has not appeared yet.")
    if settings.trusts_model or not trained.fitted.memorises:
        trained = trained.without_refitting()
    rng = random_stream(settings.seed, "history", len(part))
    return (yield from settle(assess(trained, effort=_EFFORT, rng=rng), settings.stopping)).estimate


def _step(part: Sample, estimate: LossEstimate) -> Step:
    rule, loss = part.study.settings.stopping, estimate.overall
    enough = len(part) >= rule.smallest and not any(caution.serious for caution in check_size(part))
    met = enough and meets(estimate, rule)
    return Step(len(part), loss.mean, *loss.interval, loss.rms, met)
