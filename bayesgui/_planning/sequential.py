"""Collecting from a simulated population, look by look, until the criteria hold (Dalton, section 5)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec import structs

from bayesgui._assessing.assess import Assessment, assess
from bayesgui._assessing.resampling import Trained
from bayesgui._assessing.stopping import criteria_of, meets, settle
from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import Effort
from bayesgui._core.population import Population
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.fitted import Fitted
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import awaited
from bayesgui._study.prior import AutomaticPrior
from bayesgui._study.settings import ClassifierName, Settings
from bayesgui._study.specimens import Origin, Specimens
from bayesgui._study.study import Study

_NEGLIGIBLE_WEIGHT = 0.005


@dataclass(frozen=True, eq=False)
class Start:
    """Where every simulated study begins. Points are on the model's scale."""

    belief: Belief  # given any specimens in hand
    class_names: Sequence[str]
    points: Matrix
    labels: Indices
    settings: Settings

    def followed_by(self, points: Matrix, labels: Indices) -> Sample:
        """The specimens in hand and then these, all of which a classifier is fitted to."""
        specimens = Specimens.create(np.vstack([self.points, points]), np.append(self.labels, labels), Origin.SIMULATED)
        posterior = self.belief.updated(points, labels).pruned(_NEGLIGIBLE_WEIGHT)
        return Sample.whole(replace(self._study, specimens=specimens), posterior)

    @cached_property
    def _study(self) -> Study:
        study = Study.empty(self.points.shape[1], tuple(self.class_names))
        features = tuple(structs.replace(feature, scale="linear") for feature in study.features)
        # The belief is given, so the prior no longer matters, and must not change the scale.
        settings = structs.replace(self.settings, prior=AutomaticPrior(), trust_model=self.settings.trusts_model)
        return replace(study, features=features, settings=settings)


@dataclass(frozen=True, eq=False)
class Future:
    """A population, and all the specimens that might be collected from it."""

    population: Population
    points: Matrix
    labels: Indices


class Look(NamedTuple):
    collected: int  # beyond those in hand
    fitted: Fitted
    assessment: Assessment
    met: bool
    finer: Iterator[Assessment | None]


# How many to have collected by the next look, given how many there are and the latest estimate; 0 ends the study.
Schedule: TypeAlias = Callable[[int, LossEstimate | None], int]


def collect(
    start: Start, future: Future, name: ClassifierName, schedule: Schedule, effort: Effort, rng: np.random.Generator
) -> Iterator[Look | None]:
    rule, collected, estimate = start.settings.stopping, 0, None
    while collected := schedule(collected, estimate):
        sample = start.followed_by(future.points[:collected], future.labels[:collected])
        try:
            trained = Trained(sample, sample.fit(name))
        except InputError as error:
            if schedule(collected, estimate):
                continue
            raise InputError(f"{CLASSIFIERS[name].label} fails with {len(sample)} specimens. {error}") from None
        rounds = assess(trained, effort=effort, rng=rng)
        if effort.paper_pairs:
            # Taken at face value, as in the paper, so that the effect of its noise shows.
            found = yield from awaited(rounds)
            met = all(each.value <= each.limit for each in criteria_of(found.estimate, rule))
        else:
            found = yield from settle(rounds, rule)
            met = meets(found.estimate, rule)
        yield Look(collected, trained.fitted, found, met, rounds)
        if met:
            return
        estimate = found.estimate
