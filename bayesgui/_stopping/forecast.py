"""How many more specimens it will take, and of which class, found by simulating future batches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from bayesgui._assessing.checks.prior import FEWEST_OF_A_CLASS
from bayesgui._assessing.resampling import error_of
from bayesgui._core.arrays import Indices, Matrix, Vector, random_stream
from bayesgui._core.belief import ClassProbability
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.intervals import auc_variance
from bayesgui._core.population import Population
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import awaited
from bayesgui._stopping.decision import Criterion, VerdictCode, criteria_of
from bayesgui._stopping.goals import ErrorRates, relative_prices
from bayesgui._stopping.look_by_look import (
    CountingSetup,
    FutureSpecimens,
    InitialSample,
    TruePerformance,
    collect,
    collect_counts,
)
from bayesgui._stopping.validation_verdict import ValidationVerdict
from bayesgui._stopping.verdict import DECIDING_EFFORT, is_in_the_protocol
from bayesgui._study.settings import ClassifierName, StoppingRule

_FITTED_FUTURES, _FEWEST_FUTURES, _COUNTED_FUTURES = 100, 20, 1000
_HORIZON, _GOAL_HORIZON = 500, 1000  # more specimens, unless the user has set a largest sample
_QUANTILES = (0.1, 0.5, 0.9)
_FEWEST_TO_QUOTE, _RAREST_TO_QUOTE = 5, 0.025
_EFFORT = replace(DECIDING_EFFORT, most_points=2**12)


@dataclass(frozen=True, eq=False)
class Forecast:
    needed: Matrix  # further specimens by class, in each future that met the criteria
    futures: int
    horizon: int
    class_names: list[str]
    rule: StoppingRule
    is_complete: bool = True
    unit: str = "specimen"
    is_counted: bool = True  # its futures are counts of mistakes, and not Gaussian populations

    @property
    def chance(self) -> float:
        return len(self.needed) / self.futures

    @property
    def quantiles(self) -> list[int] | None:
        """The low, median and high numbers of further specimens, among the futures that met the criteria."""
        if len(self.needed) < _FEWEST_TO_QUOTE or self.chance < _RAREST_TO_QUOTE:
            return None
        return np.quantile(self.needed.sum(axis=1), _QUANTILES, method="nearest").astype(int).tolist()

    @property
    def by_class(self) -> list[int] | None:
        """The median number of further specimens, split by class as in the futures that took about so many."""
        if not self.quantiles:
            return None
        middle, totals = self.quantiles[1], self.needed.sum(axis=1)
        distances = np.abs(totals - middle)
        typical = self.needed[distances <= np.quantile(distances, 0.25)].sum(axis=0)
        return np.diff(np.round(middle * np.cumsum([0, *typical]) / typical.sum())).astype(int).tolist()

    @property
    def cost(self) -> float | None:
        prices = self.rule.prices_of(self.class_names)
        return float(np.dot(self.by_class, prices)) if self.by_class and prices else None

    @property
    def curve(self) -> tuple[Vector, Vector]:
        """Further specimens, and the chance of success by then."""
        totals, counts = np.unique(self.needed.sum(axis=1), return_counts=True)
        sizes, chances = np.append(0, totals), np.append(0, np.cumsum(counts) / self.futures)
        if sizes[-1] == self.horizon:
            return sizes, chances
        return np.append(sizes, self.horizon), np.append(chances, chances[-1])


class ForecastStart(NamedTuple):
    """How the headline classifier stands today, which is where every future begins."""

    classifier: ClassifierName
    verdict: VerdictCode
    estimate: LossEstimate
    error_rates: ErrorRates
    confusion: Indices  # on the sample itself
    cut_off_way: str  # how a cut-off is chosen, if there is one
    can_learn: bool  # further specimens could improve the classifier
    validation: ValidationVerdict | None  # if further specimens only test it


def forecast(sample: Sample, present: ForecastStart) -> Iterator[Forecast | None]:
    settings, rule = sample.study.settings, sample.study.settings.stopping
    validation = present.validation
    verdict, size = (validation.verdict.code, validation.verdict.size) if validation else (present.verdict, len(sample))
    if verdict == "unreliable":
        raise InputError("There is no forecast while a serious finding stands.")
    if verdict != "continue":
        raise InputError("No forecast is needed.")
    if settings.follow_up:
        raise InputError("A forecast cannot yet allow for people who are lost to follow-up.")
    usual = _GOAL_HORIZON if rule.goal else _HORIZON
    horizon = rule.largest - size if rule.largest else max(usual, size, rule.smallest)
    if validation:
        return _of_validation(sample, present, validation, horizon)
    is_plain = not (sample.is_selected or settings.prior.is_discrete or sample.model.has_gaps)
    uses_populations = sample.study.trusts_model and not rule.goal and is_plain
    futures = (_from_populations if uses_populations else _from_counts)(sample, present, horizon)
    return (each and replace(each, unit=sample.unit) for each in futures)


def _from_counts(sample: Sample, present: ForecastStart, horizon: int) -> Iterator[Forecast | None]:
    settings, counts = sample.study.settings, sample.model.counts * 1.0
    rng = random_stream(settings.seed, "forecast")
    rule, belief = settings.stopping, sample.model.posterior.class_probability
    prices = relative_prices(rule, sample.class_names)
    is_settled = is_in_the_protocol(settings)
    setup = CountingSetup(present.error_rates, counts, rule, prices, belief, present.cut_off_way, is_settled)
    truths = plausible_truths(sample, present, _COUNTED_FUTURES, rng)
    endings = yield from awaited(collect_counts(setup, truths, horizon, rng))
    yield Forecast(endings.added[endings.met], _COUNTED_FUTURES, horizon, sample.class_names, rule)


def _of_validation(
    sample: Sample, present: ForecastStart, validation: ValidationVerdict, horizon: int
) -> Iterator[Forecast | None]:
    """Futures of a locked classifier. Until the validation has specimens enough, the training says what to expect."""
    rule, counted = validation.verdict.rule, validation.error_rates
    rng, prices = random_stream(sample.study.settings.seed, "forecast"), relative_prices(rule, sample.class_names)
    known = counted if validation.counts.min() >= FEWEST_OF_A_CLASS else present.error_rates
    truths = plausible_truths(sample, present._replace(error_rates=known, can_learn=False), _COUNTED_FUTURES, rng)
    shares = ClassProbability(counted.shares, known=True)
    setup = CountingSetup(counted, validation.counts * 1.0, rule, prices, shares, is_settled=True)
    endings = yield from awaited(collect_counts(setup, truths, horizon, rng))
    unit = f"validation {sample.unit}"
    yield Forecast(endings.added[endings.met], _COUNTED_FUTURES, horizon, sample.class_names, rule, unit=unit)


def plausible_truths(sample: Sample, present: ForecastStart, count: int, rng: np.random.Generator) -> TruePerformance:
    """True error rates and AUCs for `count` futures, drawn from what is now known of the headline classifier."""
    error_rates, total = present.error_rates, present.error_rates.effective_n + 1
    errors = rng.beta(error_rates.errors * total, (1 - error_rates.errors) * total, (count, len(total)))
    # A fitted rule's excess over the best error is about half its optimism; but noise teaches nothing.
    error, own = float(error_rates.error.mean), error_of(present.confusion, error_rates.shares)
    guessing = float(1 - error_rates.shares.max())
    excess = max(error - own, 0) / 2 * max(1 - error / guessing, 0)
    learning = rng.uniform(0, 2 * excess / error if present.can_learn else 0, count)
    sizes = error_rates.auc_sizes
    auc = float(np.clip(error_rates.auc, 0.01, 1 - 0.5 / (sum(sizes) + 2)))
    effective_n = max(auc * (1 - auc) / abs(float(auc_variance(auc, *sizes))), 1)
    aucs = rng.beta(auc * effective_n, (1 - auc) * effective_n, count).clip(1e-4, 1 - 1e-4)
    return TruePerformance(errors, learning, aucs, rng.dirichlet(sample.model.counts + 1, count))


def _from_populations(sample: Sample, present: ForecastStart, horizon: int) -> Iterator[Forecast | None]:
    """The paper's way: each future draws a population from the posterior, and fits the classifier at every look."""
    model, settings, needed = sample.model, sample.study.settings, np.empty((0, len(sample.classes)))
    rule, settings = settings.stopping, structs.replace(settings, trust_model=True)
    if (cut_off := settings.cut_off) and cut_off.marker is not None:  # the futures are on the model's scale
        level = model.scale.forward(np.full((1, len(sample.features)), cut_off.level))[0, 0]
        settings = structs.replace(settings, cut_off=structs.replace(cut_off, level=float(level), marker=0))
    start = InitialSample(model.posterior, sample.class_names, model.fitting_points, model.labels, settings)

    def schedule(collected: int, estimate: LossEstimate | None) -> int:
        criteria, count = criteria_of(estimate or present.estimate, rule), len(sample) + collected
        if collected >= horizon:
            return 0
        stride = max(_stride(criteria, count), rule.smallest - count, 1)
        return min(collected + rule.batch * math.ceil(stride / rule.batch), horizon)

    for done in range(1, _FITTED_FUTURES + 1):
        rng = random_stream(settings.seed, "forecast", done - 1)
        population = Population.draw_from(model.posterior, rng)
        labels = population.draw_labels(horizon, rng)
        future = FutureSpecimens(population, population.draw_points(labels, rng), labels)
        end = yield from awaited(
            collect(start, future, present.classifier, schedule, _EFFORT, rng, ends=("stop", "futile"))
        )
        if end.verdict == "stop":
            needed = np.vstack([needed, np.bincount(labels[: end.collected], minlength=len(sample.classes))])
        if done >= _FEWEST_FUTURES:
            yield Forecast(needed, done, horizon, sample.class_names, rule, done == _FITTED_FUTURES, is_counted=False)


def _stride(criteria: list[Criterion], count: int) -> float:
    """How many specimens to collect before the next look: an RMS falls as 1/√n, and an error more slowly still."""
    excess = max(each.value / each.limit for each in criteria if each.quantity == "rms")
    if excess <= 1:
        return 0.15 * count
    return min(0.4 * (excess**2 - 1), 0.5) * count
