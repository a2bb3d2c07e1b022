"""How many more specimens it will take, found by simulating future batches from the posterior."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from bayesgui._assessing.extras.history import NOT_AFTER_SELECTION
from bayesgui._assessing.results import Results
from bayesgui._assessing.stopping import DECIDING_EFFORT, Criterion, criteria_of, is_futile
from bayesgui._core.arrays import random_stream
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.population import Population
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import awaited
from bayesgui._planning.sequential import Future, Start, collect
from bayesgui._wording import number, percent

FUTURES, _FEWEST_FUTURES = 100, 20
_HORIZON = 500  # more specimens, unless the user has set a largest sample
_RANGE = (0.1, 0.5, 0.9)
_FEWEST_TO_QUOTE = 5
_EFFORT = replace(DECIDING_EFFORT, most_points=2**12)


@dataclass(frozen=True)
class Forecast:
    needed: tuple[int, ...]  # further specimens, in each future that met the criteria
    futures: int
    horizon: int
    price: float | None

    @property
    def is_complete(self) -> bool:
        return self.futures == FUTURES

    @property
    def chance(self) -> float:
        return len(self.needed) / self.futures

    @property
    def quantiles(self) -> list[int] | None:
        """Low, median and high, among the futures that met the criteria."""
        if len(self.needed) < _FEWEST_TO_QUOTE:
            return None
        return np.quantile(self.needed, _RANGE, method="nearest").astype(int).tolist()

    @property
    def sentence(self) -> str:
        rounded = round(self.chance * 20) / 20  # all that this many futures support
        chance = "over 95%" if rounded == 1 else "under 5%" if rounded == 0 else f"about {percent(rounded, 0)}"
        odds = f"The chance of meeting the criteria within {self.horizon:,} more specimens is {chance}."
        if not self.quantiles:
            return odds
        low, middle, high = self.quantiles
        cost = "" if self.price is None else f", costing about {number(middle * self.price)}"
        amount = f"{middle:,} more specimens ({low:,} to {high:,}){cost}."
        return f"About {amount} {odds}" if self.chance >= 0.5 else f"{odds} If they are met, it takes about {amount}"

    def to_dict(self) -> dict[str, Any]:
        low, middle, high = self.quantiles or (None, None, None)
        return {
            "more_specimens": middle,
            "range": None if middle is None else [low, high],
            "chance": self.chance,
            "horizon": self.horizon,
            "futures": self.futures,
            "cost": None if middle is None or self.price is None else middle * self.price,
        }


def forecast(sample: Sample, results: Results) -> Iterator[Forecast | None]:
    rule = sample.study.settings.stopping
    if sample.ranks:
        raise InputError(NOT_AFTER_SELECTION.format("forecast"))
    if sample.model.spec.is_discrete:
        raise InputError("A forecast needs the Gaussian model.")
    if results.verdict.code == "unreliable":
        raise InputError("There is no forecast while a serious warning stands.")
    if results.verdict.code != "continue":
        raise InputError("No forecast is needed.")
    horizon = rule.largest - len(sample) if rule.largest else max(_HORIZON, len(sample), rule.smallest)
    model, settings, needed = sample.model, sample.study.settings, []
    if (cut_off := settings.cut_off) and cut_off.marker is not None:  # the futures are on the model's scale
        level = model.scale.forward(np.full((1, len(sample.features)), cut_off.level))[0, 0]
        settings = structs.replace(settings, cut_off=structs.replace(cut_off, level=float(level), marker=0))
    start = Start(model.posterior, sample.class_names, model.fitting_points, model.labels, settings)

    def schedule(collected: int, estimate: LossEstimate | None) -> int:
        criteria, count = criteria_of(estimate or results.headline.estimate, rule), len(sample) + collected
        if collected >= horizon or is_futile(criteria):
            return 0
        stride = max(_stride(criteria, count), rule.smallest - count, 1)
        return min(collected + rule.batch * math.ceil(stride / rule.batch), horizon)

    for index in range(FUTURES):
        rng = random_stream(settings.seed, "forecast", index)
        population = Population.draw_from(model.posterior, rng)
        labels = population.draw_labels(horizon, rng)
        future = Future(population, population.draw_points(labels, rng), labels)
        end = yield from awaited(collect(start, future, results.lead, schedule, _EFFORT, rng))
        if end.met:
            needed.append(end.collected)
        if index + 1 >= _FEWEST_FUTURES:
            yield Forecast(tuple(needed), index + 1, horizon, rule.price)


def _stride(criteria: list[Criterion], count: int) -> float:
    """Batches that can be passed over: an RMS falls as 1/√n, and an error more slowly still."""
    excess = max(each.value / each.limit for each in criteria if each.quantity == "rms")
    if excess <= 1:
        return 0.15 * count
    return min(0.4 * (excess**2 - 1), 0.5) * count
