"""How many specimens a goal needs, before the first: with a fixed size, and with sequential stopping."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import scipy
from msgspec import structs

from bayesgui._assessing.checks.prior import FEWEST_OF_A_CLASS
from bayesgui._core.arrays import Vector, random_stream
from bayesgui._core.automatic_prior import SITE_CHANCES, SITE_VARIANCES
from bayesgui._core.belief import ClassProbability
from bayesgui._core.estimation.checking import smoothed_error_rate
from bayesgui._core.intervals import auc_variance
from bayesgui._errors import InputError
from bayesgui._fitting.cut_off_classifier import criterion_for_goal
from bayesgui._jobs import Pausing, awaited
from bayesgui._stopping.decision import StoppingEvidence, decide
from bayesgui._stopping.goals import ErrorRates, relative_prices
from bayesgui._stopping.look_by_look import CountingSetup, StudyEndings, TruePerformance, collect_counts
from bayesgui._study.records import Expectation
from bayesgui._study.settings import StoppingRule

_NOMINAL_SIZE = 100  # of each class; the best cut-off hardly depends on it
_EPSILON = 1e-4
LARGEST_PLAN = 20_000
SIMULATED_STUDIES = 2000
_HOPELESS = 0.2  # assurance
_POSITIVE_SHARES = (0.5, 0.35, 0.65, 0.2, 0.8, 0.1, 0.9, 0.0, 1.0)
_LARGEST_TO_FIXED = (1, 1.05, 1.1, 1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 1.7, 2, 3)
_WIDEST_TOOTH = 120  # of the assurance's sawtooth, in specimens
# A Fibonacci lattice: each of its coordinates takes every one of so many even steps once.
_STEPS = 2584
_LATTICE = (np.outer([1, 1597, 781], np.arange(_STEPS)) % _STEPS + 0.5) / _STEPS


@dataclass(frozen=True, eq=False)
class ExpectedPerformance:
    """The performance that a plan assumes of the test. Pairs are of the negative class and then the positive."""

    errors: Vector
    auc: float
    positive_share: float
    shares: Vector = field(default_factory=lambda: np.full(2, 0.5))  # by which the error weighs the two
    effective_n: Vector | None = None  # how well a pilot knows the errors; None if they are taken as certain
    auc_variance: float = 0.0

    @classmethod
    def stated(cls, expectation: Expectation, rule: StoppingRule) -> Self:
        """From the user's figures. The rest follows from a normal marker, cut where the goal's chance is best."""
        if expectation.source == "rates":
            rates = np.array([expectation.specificity, expectation.sensitivity])
            auc = float(scipy.special.ndtr(scipy.special.ndtri(rates).sum() / 2**0.5))
            return cls(1 - rates, auc, expectation.positive_share)
        means, spreads = _normal_marker(expectation)
        distance = abs(means[1] - means[0])
        cuts = np.linspace(-3 * spreads[0], distance + 3 * spreads[1], 2001)
        found, cleared = scipy.special.ndtr((distance - cuts) / spreads[1]), scipy.special.ndtr(cuts / spreads[0])
        best = criterion_for_goal(rule, 0.5, _NOMINAL_SIZE, _NOMINAL_SIZE)(found, cleared).argmax()
        errors = (1 - np.array([cleared[best], found[best]])).clip(_EPSILON, 1 - _EPSILON)
        auc = min(float(scipy.special.ndtr(distance / np.hypot(*spreads))), 1 - _EPSILON)
        return cls(errors, auc, expectation.positive_share)

    @classmethod
    def of_pilot(cls, error_rates: ErrorRates, expectation: Expectation) -> Self:
        """A pilot's performance, with the uncertainty of its checked estimate and of its being from elsewhere."""
        rates = error_rates.false_alarms, error_rates.missed
        errors, variances = np.array([(rate.mean, rate.variance) for rate in rates]).T
        auc = float(np.clip(error_rates.auc, _EPSILON, 1 - 0.5 / (sum(error_rates.auc_sizes) + 2)))
        spread = abs(float(auc_variance(auc, *error_rates.auc_sizes)))
        if not expectation.same_site:
            # A distance d between the classes gives errors of Φ(−d / 2), and an AUC of Φ(d / √2).
            between = float(np.average(SITE_VARIANCES, weights=SITE_CHANCES))
            errors, added = _with_probit_noise(errors, between / 4)
            (auc,), (added_to_auc,) = _with_probit_noise(np.array([auc]), between / 2)
            variances, spread = np.minimum(variances + added, errors * (1 - errors) / 2), spread + added_to_auc
        effective_n, spread = errors * (1 - errors) / variances - 1, min(spread, auc * (1 - auc) / 2)
        return cls(errors, auc, expectation.positive_share, effective_n=effective_n, auc_variance=spread)

    def just_missing(self, rule: StoppingRule) -> list[Self]:
        """For each claim of the goal, a test that is as expected but for lying right on that limit."""
        sure, tests = replace(self, effective_n=None, auc_variance=0), []
        for label, least in enumerate((rule.specificity, rule.sensitivity)):
            if least is not None:
                tests.append(replace(sure, errors=np.where(np.arange(2) == label, 1 - least, self.errors)))
        if rule.auc is not None:
            tests.append(replace(sure, auc=rule.auc))
        if rule.error_below is not None:
            errors = (self.errors * rule.error_below / (self.shares @ self.errors)).clip(0, 1 - _EPSILON)
            tests.append(replace(sure, errors=errors))
        return tests

    def mistakes_pmf(self, label: int, size: int) -> Vector:
        """The probabilities of 0 to `size` mistakes: binomial, or beta-binomial after a pilot."""
        wrong, error = np.arange(size + 1), self.errors[label]
        logs = -np.log(size + 1) - scipy.special.betaln(wrong + 1, size - wrong + 1)
        if self.effective_n is None:
            return np.exp(logs + wrong * np.log(error) + (size - wrong) * np.log1p(-error))
        shapes = self.effective_n[label] * np.array([error, 1 - error])
        return np.exp(
            logs + scipy.special.betaln(wrong + shapes[0], size - wrong + shapes[1]) - scipy.special.betaln(*shapes)
        )

    def draw(self, count: int, rng: np.random.Generator) -> TruePerformance:
        errors, aucs = np.tile(self.errors, (count, 1)), np.full(count, self.auc)
        if self.effective_n is not None:
            errors = rng.beta(errors * self.effective_n, (1 - errors) * self.effective_n)
            total = self.auc * (1 - self.auc) / self.auc_variance - 1
            aucs = rng.beta(aucs * total, (1 - aucs) * total).clip(_EPSILON, 1 - _EPSILON)
        return TruePerformance(
            errors, np.zeros(count), aucs, np.tile([1 - self.positive_share, self.positive_share], (count, 1))
        )


def _with_probit_noise(rates: Vector, variance: float) -> tuple[Vector, Vector]:
    """The mean and the variance of each rate, once its probit has noise of this variance."""
    probits = scipy.special.ndtri(rates) / np.sqrt(1 + variance)
    means = scipy.special.ndtr(probits)
    return means, means * (1 - means) - 2 * scipy.special.owens_t(probits, 1 / np.sqrt(1 + 2 * variance))


def _normal_marker(expectation: Expectation) -> tuple[Vector, Vector]:
    """The marker's mean and SD in each class; of its logarithm if it is skewed, and so taken as log-normal."""
    if expectation.source == "auc":
        return np.array([0, 2**0.5 * scipy.special.ndtri(expectation.auc)]), np.ones(2)
    means = np.array([expectation.negative_mean, expectation.positive_mean])
    spreads = np.array([expectation.negative_sd, expectation.positive_sd])
    if expectation.source == "means":
        return means, spreads
    if means.min() <= 0:
        raise InputError("A skewed marker is taken as log-normal, so its means must be above 0.")
    variances = np.log1p((spreads / means) ** 2)
    return np.log(means) - variances / 2, np.sqrt(variances)


class SizingOutcome(NamedTuple):
    """The size and assurance of one design. Sizes are of the negative class and then the positive one."""

    sizes: Vector  # on average
    largest: int
    assurance: float
    false_pass: float | None  # for a test that just misses; None for a goal of precision
    curve: tuple[Vector, Vector]  # the chance of success by each total size
    rule: StoppingRule  # that carries it out


@dataclass(frozen=True, eq=False)
class Sizing:
    rule: StoppingRule
    expectation: Expectation
    expected: ExpectedPerformance
    class_names: Sequence[str]  # negative, positive
    unit: str  # what is counted: "specimen", or "subject"
    fixed: SizingOutcome
    early: SizingOutcome | None = None  # until it has been simulated
    comparator: SizingOutcome | None = None  # the fixed design with the risk of `early`, for savings to be fair

    @property
    def is_reachable(self) -> bool:
        return self.fixed.assurance >= self.expectation.assurance

    @property
    def is_hopeless(self) -> bool:
        """Whether the assurance is so low that no design is worth showing."""
        return self.fixed.assurance < _HOPELESS

    def cost(self, outcome: SizingOutcome) -> float | None:
        prices = self.rule.prices_of(self.class_names)
        return float(outcome.sizes @ prices) if prices else None


def size_study(
    rule: StoppingRule,
    expectation: Expectation,
    expected: ExpectedPerformance,
    class_names: Sequence[str],
    seed: int,
    unit: str,
) -> Iterator[Sizing | None]:
    """Yields the fixed design first, and again with the sequential one once that is simulated."""
    prices = relative_prices(rule, class_names)
    fixed = _fixed(rule, expected, expectation.assurance, prices)
    yield (found := Sizing(rule, expectation, expected, class_names, unit, fixed))
    early = yield from _stopping_early(found, prices, seed)
    if not rule.near_miss and early.false_pass is not None:
        risk = float(np.clip(early.false_pass, 1e-3, 0.49))
        fixed = _fixed(structs.replace(rule, near_miss=risk), expected, expectation.assurance, prices)
    yield replace(found, early=early, comparator=fixed)


def _fixed(rule: StoppingRule, expected: ExpectedPerformance, wanted: float, prices: Vector) -> SizingOutcome:
    shares = _POSITIVE_SHARES if rule.can_choose else (expected.positive_share,)
    design = _best_of([_FixedDesigns(rule, expected, share) for share in shares], wanted, prices)
    sizes = design.sizes(design.stable_size(wanted))
    total = int(sizes.sum())
    totals = np.unique(np.linspace(2 * FEWEST_OF_A_CLASS, 1.6 * total, 60).astype(int))
    curve = (
        np.array([design.sizes(each).sum() for each in totals]),
        np.array([design.assurance(each) for each in totals]),
    )
    false_pass = max((fixed_assurance(rule, each, sizes) for each in expected.just_missing(rule)), default=None)
    at_once = structs.replace(rule, smallest=total, largest=total)
    return SizingOutcome(sizes, total, fixed_assurance(rule, expected, sizes), false_pass, curve, at_once)


def fixed_assurance(rule: StoppingRule, expected: ExpectedPerformance, sizes: Vector) -> float:
    """The chance that the verdict is to stop at exactly these sizes. Its binomial counts are good to 1 in 2,500."""
    total = max(rule.smallest, int(sizes.sum()))
    rule = structs.replace(rule, smallest=total, largest=total)
    mistakes = [
        np.searchsorted(np.cumsum(expected.mistakes_pmf(label, int(size))), _LATTICE[label])
        for label, size in enumerate(sizes)
    ]
    # Without a goal for the AUC, studies with the same counts are alike, and one stands for them all.
    kinds = np.arange(_STEPS) if rule.auc else mistakes[0] * (LARGEST_PLAN + 2) + mistakes[1]
    _, firsts, weights = np.unique(kinds, return_index=True, return_counts=True)
    errors = smoothed_error_rate(np.column_stack(mistakes)[firsts], sizes)
    spread = np.sqrt(auc_variance(expected.auc, sizes[1], sizes[0]) + expected.auc_variance)
    auc = (expected.auc + spread * scipy.special.ndtri(_LATTICE[2, firsts])).clip(0, 1)
    error_rates = ErrorRates(errors, errors, sizes, expected.shares, 1, auc, (sizes[1], sizes[0]))
    return float(np.average(decide(StoppingEvidence(rule, sizes, error_rates=error_rates)) == "stop", weights=weights))


class _FixedDesigns:
    """The fixed-size designs that have one share of positive specimens."""

    def __init__(self, rule: StoppingRule, expected: ExpectedPerformance, share: float) -> None:
        self._rule, self._expected, self._share = rule, expected, share
        self._most = min(rule.largest or LARGEST_PLAN, LARGEST_PLAN)
        self.assurance = cache(self._assurance)

    def sizes(self, total: int) -> Vector:
        positives = int(
            np.clip(round(self._share * total), FEWEST_OF_A_CLASS, max(total - FEWEST_OF_A_CLASS, FEWEST_OF_A_CLASS))
        )
        return np.array([max(total - positives, FEWEST_OF_A_CLASS), positives], float)

    def merit(self, total: int, wanted: float, prices: Vector) -> tuple[float, float]:
        """A sort key, least best: the shortfall in assurance, and then the cost."""
        return max(wanted - self.assurance(total), 0), float(self.sizes(total) @ prices)

    def stable_size(self, wanted: float) -> int:
        """The size from which the assurance stays reached. Whole counts make it a sawtooth, so one size may be luck."""
        first = self.first_size(wanted)
        later = range(first, min(first + min(first // 2, _WIDEST_TOOTH), self._most))
        last_short = max((total for total in later if self.assurance(total) < wanted), default=first - 1)
        return last_short + 1 if self.assurance(last_short + 1) >= wanted else first

    @property
    def _least(self) -> int:
        return min(max(2 * FEWEST_OF_A_CLASS, self._rule.smallest), self._most)

    def first_size(self, wanted: float) -> int:
        high = self._least
        while high < self._most and self.assurance(high) < wanted:
            high = min(2 * high, self._most)
        if self.assurance(high) < wanted:
            return high
        totals = range(max(high // 2, self._least), high + 1)
        return totals[bisect_left(totals, True, key=lambda total: self.assurance(total) >= wanted)]

    def _assurance(self, total: int) -> float:
        return fixed_assurance(self._rule, self._expected, self.sizes(total))


def _best_of(designs: list[_FixedDesigns], wanted: float, prices: Vector) -> _FixedDesigns:
    """The cheapest family of designs that reaches the `wanted` assurance.

    The first size to reach it is quick to find, and is never above the size from which it stays reached. So a family
    that loses even at that first size needs no exact search.
    """
    merits: dict[_FixedDesigns, tuple[float, float]] = {}
    bounds = {design: design.merit(design.first_size(wanted), wanted, prices) for design in designs}
    for design in sorted(designs, key=bounds.__getitem__):
        if all(bounds[design] < merit for merit in merits.values()):
            merits[design] = design.merit(design.stable_size(wanted), wanted, prices)
    return min(merits, key=merits.__getitem__)


def _stopping_early(found: Sizing, prices: Vector, seed: int) -> Pausing[SizingOutcome]:
    """Simulate the sequential design, up to the user's largest sample or the least that gives the assurance."""
    rule, expected, rng = found.rule, found.expected, random_stream(seed, "sizing")
    nothing = ErrorRates(np.full(2, 0.5), np.full(2, 0.5), np.zeros(2), expected.shares, 1)
    shares = ClassProbability(expected.shares, known=True)

    def collected(truth: ExpectedPerformance, largest: int) -> Pausing[StudyEndings]:
        bounded = structs.replace(rule, largest=largest)
        setup = CountingSetup(nothing, np.zeros(2), bounded, prices, shares, is_settled=bool(rule.near_miss))
        return (yield from awaited(collect_counts(setup, truth.draw(SIMULATED_STUDIES, rng), largest, rng)))

    largest = min(rule.largest or int(1.6 * found.fixed.largest), LARGEST_PLAN)
    if rule.near_miss and not rule.largest:  # the largest sample moves the thresholds, so each must be tried
        for factor in _LARGEST_TO_FIXED:
            largest = min(rule.batch * math.ceil(factor * found.fixed.largest / rule.batch), LARGEST_PLAN)
            endings = yield from collected(expected, largest)
            if endings.met.mean() >= found.expectation.assurance or not found.is_reachable:
                break
    else:
        endings = yield from collected(expected, largest)
    totals = endings.added.sum(axis=1)
    sizes, counts = np.unique(totals[endings.met], return_counts=True)
    chances = np.cumsum(counts) / SIMULATED_STUDIES
    if not (rule.largest or rule.near_miss):
        enough = sizes[chances >= max(found.expectation.assurance, found.fixed.assurance)]
        largest = int(enough[0]) if len(enough) else found.fixed.largest
    used = endings.added * np.minimum(largest / totals, 1)[:, None]
    passes = []
    for truth in expected.just_missing(rule):
        passes.append(float((yield from collected(truth, largest)).met.mean()))
    assurance = float(np.mean(endings.met & (totals <= largest)))
    curve, bounded = (np.append(0, sizes), np.append(0, chances)), structs.replace(rule, largest=largest)
    return SizingOutcome(used.mean(axis=0), largest, assurance, max(passes, default=None), curve, bounded)
