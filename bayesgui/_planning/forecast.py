"""How many more specimens it will take, found by simulating future batches from the posterior."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesgui._assessing.extras.history import NOT_AFTER_SELECTION
from bayesgui._assessing.results import Headline, Results
from bayesgui._assessing.stopping import DECIDING_EFFORT, Criterion, criteria_of, is_futile, settle
from bayesgui._core.arrays import random_stream
from bayesgui._core.estimation.refinement import endless_refinement
from bayesgui._core.population import Population
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import fit_classifier
from bayesgui._fitting.model import Model
from bayesgui._fitting.sample import Sample
from bayesgui._planning.trial import NEGLIGIBLE_WEIGHT
from bayesgui._wording import number, percent

FUTURES = 100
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
    assert results.headline and results.verdict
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
    needed = []
    for future in range(FUTURES):
        if more := (yield from _specimens_needed(sample, results.headline, horizon, future)):
            needed.append(more)
        if future >= 19:
            yield Forecast(tuple(needed), future + 1, horizon, rule.price)


def _specimens_needed(sample: Sample, headline: Headline, horizon: int, future: int) -> Generator[None, None, int]:
    """In one possible future; 0 if the criteria are not met within the horizon."""
    model, settings, rule = sample.model, sample.study.settings, sample.study.settings.stopping
    rng = random_stream(settings.seed, "forecast", future)
    population = Population.draw_from(model.posterior, rng)
    labels = population.draw_labels(horizon, rng)
    points = population.draw_points(labels, rng)
    more, criteria = 0, criteria_of(headline.error, rule)
    while more < horizon and not is_futile(criteria):
        stride = max(_stride(criteria, len(sample) + more), rule.smallest - len(sample) - more, 1)
        more = min(more + rule.batch * math.ceil(stride / rule.batch), horizon)
        posterior = model.posterior.updated(points[:more], labels[:more]).pruned(NEGLIGIBLE_WEIGHT)
        everything = np.vstack([model.points, points[:more]]), np.append(model.labels, labels[:more])
        later = Model.of_simulation(model.prior, posterior, *everything)
        fitted = fit_classifier(headline.classifier, later, settings.tuning, sample.costs)
        estimate, met = settle(endless_refinement(posterior, fitted.rule, rng, None, fitted.within(_EFFORT)), rule)
        if met:
            return more
        criteria = criteria_of(estimate, rule)
        yield
    return 0


def _stride(criteria: list[Criterion], count: int) -> float:
    """Batches that can be passed over: an RMS falls as 1/√n, and an error more slowly still."""
    excess = max(each.value / each.limit for each in criteria if each.quantity == "rms")
    if excess <= 1:
        return 0.15 * count
    return min(0.4 * (excess**2 - 1), 0.5) * count
