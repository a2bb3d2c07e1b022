"""Simulated collection, look by look: by refitting the classifier, as the paper does, or by counting its mistakes."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy
from msgspec import structs

from bayesgui._assessing.assess import Assessment, assess
from bayesgui._assessing.checks.prior import FEWEST_OF_A_CLASS
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.belief import Belief, ClassProbability
from bayesgui._core.estimation.checking import PSEUDO_COUNT, smoothed_error_rate
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import Effort
from bayesgui._core.intervals import auc_variance
from bayesgui._core.population import Population
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import awaited
from bayesgui._stopping.decision import (
    Criterion,
    StoppingEvidence,
    VerdictCode,
    criteria_of,
    criteria_on,
    decide,
    decide_one,
)
from bayesgui._stopping.goals import BetaRate, ErrorRates, goal_parts, most_helpful
from bayesgui._stopping.verdict import settle
from bayesgui._study.fitted import Fitted
from bayesgui._study.prior import AutomaticPrior
from bayesgui._study.settings import ClassifierName, Settings, StoppingRule
from bayesgui._study.specimens import Origin, Specimens
from bayesgui._study.study import Study

_NEGLIGIBLE_WEIGHT = 0.005
_FURTHEST_SHIFT = 4.0  # of a cut-off along a binormal curve, in standard deviations
_MOST_LOOKS = 150  # beyond that, batches are taken together


@dataclass(frozen=True, eq=False)
class InitialSample:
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
        settings = structs.replace(self.settings, prior=AutomaticPrior(), pilot_on=None)
        return study.with_features(features, settings=settings)


@dataclass(frozen=True, eq=False)
class FutureSpecimens:
    """A population, and all the specimens that might be collected from it."""

    population: Population
    points: Matrix
    labels: Indices


class Look(NamedTuple):
    """One interim analysis of a simulated study."""

    collected: int  # beyond those in hand
    fitted: Fitted
    assessment: Assessment
    verdict: VerdictCode
    finer: Iterator[Assessment | None]


# How many to have collected by the next look, given how many there are and the latest estimate; 0 ends the study.
Schedule: TypeAlias = Callable[[int, LossEstimate | None], int]


def collect(
    start: InitialSample,
    future: FutureSpecimens,
    name: ClassifierName,
    schedule: Schedule,
    effort: Effort,
    rng: np.random.Generator,
    ends: Container[VerdictCode] = ("stop",),
) -> Iterator[Look | None]:
    """One study's looks, refitting the classifier at each, until the verdict is one of `ends` or the schedule ends."""
    rule, collected, estimate = start.settings.stopping, 0, None
    while collected := schedule(collected, estimate):
        sample = start.followed_by(future.points[:collected], future.labels[:collected])
        try:
            refittable = Refittable(sample, sample.fit(name))
        except InputError as error:
            if schedule(collected, estimate):
                continue
            raise InputError(f"{CLASSIFIERS[name].label} fails with {len(sample)} specimens. {error}") from None
        rounds = assess(refittable, effort=effort, rng=rng)
        if effort.paper_pairs:
            # Taken at face value, as in the paper, so that the effect of its noise shows.
            found = yield from awaited(rounds)
            criteria = criteria_on(found.estimate.overall, found.estimate.by_class, rule)
        else:
            found = yield from settle(rounds, rule)
            criteria = criteria_of(found.estimate, rule)
        verdict = decide_one(StoppingEvidence(rule, sample.model.counts, criteria))
        yield Look(collected, refittable.fitted, found, verdict, rounds)
        if verdict in ends:
            return
        estimate = found.estimate


class TruePerformance(NamedTuple):
    """The classifier's true performance, with a row for each simulated study."""

    errors: Matrix  # by class, of the classifier as it is now
    learning: Vector  # the share of those that endless further specimens would remove
    auc: Vector
    arrivals: Matrix  # how common each class is among the specimens that come


@dataclass(frozen=True, eq=False)
class CountingSetup:
    """What all the studies that are simulated by counting mistakes have in common."""

    start: ErrorRates
    counts: Vector  # specimens in hand
    rule: StoppingRule
    prices: Vector
    class_probability: ClassProbability  # given the specimens in hand
    cut_off: str = ""  # the way in which one is chosen again at each look, if it is
    is_settled: bool = False  # no other cut-off is tried before giving up


class StudyEndings(NamedTuple):
    """How the simulated studies ended, with a row for each."""

    added: Matrix  # by class, when it ended
    met: Mask


def collect_counts(
    setup: CountingSetup, truths: TruePerformance, horizon: int, rng: np.random.Generator
) -> Iterator[StudyEndings | None]:
    """Simulate studies by counting mistakes, each until it stops, is futile or has `horizon` further specimens."""
    rule, count = setup.rule, len(truths.errors)
    batch = rule.stride(horizon, _MOST_LOOKS)
    tally, going = _Tally(setup, truths), np.arange(count)
    endings = StudyEndings(np.zeros_like(truths.errors), np.zeros(count, bool))
    parts = goal_parts(tally.error_rates(), rule)
    for collected in range(0, horizon, batch):
        size = min(batch, horizon - collected)
        if parts and rule.can_choose:
            advised = most_helpful(parts, tally.counts, setup.prices, size, rule)
            tally.add(size * np.eye(len(setup.counts), dtype=int)[advised], rng)
        else:
            tally.add(rng.multinomial(size, tally.truths.arrivals), rng)
        evidence = tally.evidence()
        verdicts, parts = decide(evidence), evidence.parts
        endings.added[going], endings.met[going] = tally.added, verdicts == "stop"
        goes_on = (verdicts != "stop") & (verdicts != "futile")
        if not goes_on.any():
            break
        going = going[goes_on]
        parts = [each.of_studies(goes_on) for each in parts]
        tally.keep(goes_on)
        yield None
    yield endings


class _Tally:
    """The running counts of the simulated studies that are still collecting."""

    def __init__(self, setup: CountingSetup, truths: TruePerformance) -> None:
        start, self.setup, self.truths = setup.start, setup, truths
        self.added = np.zeros_like(truths.errors)
        self._mistakes = self.added + start.errors * (start.effective_n + 2 * PSEUDO_COUNT) - PSEUDO_COUNT
        # After a selection, a specimen is worth less than one that is simply counted.
        self._efficiency = np.where(setup.counts, start.effective_n / np.maximum(setup.counts, 1), 1).clip(0.5, 1)
        self._auc_efficiency = sum(start.auc_sizes) / setup.counts.sum() if setup.counts.all() else 1
        self._auc = np.full(len(self.added), start.auc)

    @property
    def counts(self) -> Matrix:
        return self.setup.counts + self.added

    def add(self, batch: Indices, rng: np.random.Generator) -> None:
        before = self._auc_information()
        self.added += batch
        self._mistakes += self._efficiency * rng.binomial(batch, self.truths.errors)
        # The AUC is a running mean of ever more evidence, with the variance that Newcombe's formula gives it.
        now = self._auc_information()
        gained = np.maximum(now - before, 0)
        self._auc += (gained * (self.truths.auc - self._auc) + np.sqrt(gained) * rng.standard_normal(len(now))) / now

    def keep(self, kept: Mask) -> None:
        self.added, self._mistakes, self._auc = self.added[kept], self._mistakes[kept], self._auc[kept]
        self.truths = TruePerformance(*(each[kept] for each in self.truths))

    def error_rates(self) -> ErrorRates:
        start, belief = self.setup.start, self.setup.class_probability
        effective_n = start.effective_n + self._efficiency * self.added
        # The excess error of a fitted rule falls as 1/n.
        remaining = 1 - self.truths.learning * self.added.sum(axis=1) / np.maximum(self.counts.sum(axis=1), 1)
        errors = smoothed_error_rate(self._mistakes * remaining[:, None], effective_n)
        weights = np.broadcast_to(belief.weights, effective_n.shape) if belief.known else belief.weights + self.added
        shares = weights / weights.sum(axis=1, keepdims=True)
        auc = 1 - (1 - self._auc.clip(0, 1)) * remaining
        wrong_side = errors * start.wrong_side / start.errors
        error_rates = ErrorRates(errors, wrong_side, effective_n, shares, start.positive, auc, self._auc_sizes())
        if (moved := with_cut_off_moved(error_rates, self.setup.cut_off, start, self.setup.rule)) is error_rates:
            return error_rates
        # The cut-off in hand lies where these specimens put it, and leaves there only as others outweigh them.
        ideal = with_cut_off_moved(start, self.setup.cut_off, start, self.setup.rule)
        aside = scipy.special.ndtri(start.errors) - scipy.special.ndtri(ideal.errors)
        share = self.setup.counts.sum() / self.counts.sum(axis=1, keepdims=True)
        errors = scipy.special.ndtr(scipy.special.ndtri(moved.errors) + share * aside)
        return replace(moved, errors=errors, wrong_side=errors)

    def evidence(self) -> StoppingEvidence:
        rule, rates = self.setup.rule, self.error_rates()
        criteria = () if rule.goal else self._criteria(rates)
        is_reliable = self.counts.min(axis=1) >= FEWEST_OF_A_CLASS
        roc = partial(along_binormal_roc, rates)
        return StoppingEvidence(rule, self.counts, criteria, rates, roc, is_reliable, self.setup.is_settled)

    def _criteria(self, rates: ErrorRates) -> list[Criterion]:
        belief, overall = self.setup.class_probability, rates.error
        if not belief.known:  # the shares are uncertain too
            spread = rates.shares * (rates.errors - overall.mean[:, None]) ** 2
            weight = belief.weights.sum() + self.added.sum(axis=1) + 1
            overall = BetaRate(overall.mean, overall.variances + spread / weight[:, None])
        by_class = [rates.class_error(label) for label in range(len(belief.weights))]
        return criteria_on(overall, by_class, self.setup.rule)

    def _auc_sizes(self) -> tuple[Vector, Vector]:
        positives = self.counts[:, self.setup.start.positive]
        sides = positives, self.counts.sum(axis=1) - positives
        return np.maximum(self._auc_efficiency * sides[0], 1e-9), np.maximum(self._auc_efficiency * sides[1], 1e-9)

    def _auc_information(self) -> Vector:
        return 1 / np.abs(auc_variance(self.truths.auc, *self._auc_sizes()))


def with_cut_off_moved(error_rates: ErrorRates, way: str, start: ErrorRates, rule: StoppingRule) -> ErrorRates:
    """The rates once the cut-off has moved along a binormal ROC curve, to where that `way` would choose it."""
    is_for_goal = way == "goal" and rule.sensitivity and rule.specificity
    if len(error_rates.is_positive) > 2 or not (is_for_goal or way in ("sensitivity", "specificity")):
        return error_rates
    positive, probits = error_rates.positive, scipy.special.ndtri(error_rates.errors)
    if is_for_goal:  # as many standard errors inside one limit as inside the other
        limits = 1 - np.where(error_rates.is_positive, rule.sensitivity or 0, rule.specificity or 0)
        ends = scipy.special.ndtri(limits)
        spreads = np.sqrt(limits * (1 - limits) / (error_rates.effective_n + 2)) * np.exp(ends**2 / 2)
        probits = ends + (probits - ends).sum(axis=-1, keepdims=True) * spreads / spreads.sum(axis=-1, keepdims=True)
    else:
        held = np.arange(2) == (positive if way == "sensitivity" else 1 - positive)
        stays = scipy.special.ndtri(start.errors[held])
        probits = np.where(held, stays, probits.sum(axis=-1, keepdims=True) - stays)
    return _with_errors(error_rates, scipy.special.ndtr(probits))


def along_binormal_roc(error_rates: ErrorRates, studies: Mask, cut_offs: Vector) -> ErrorRates:
    """The rates at other cut-offs, on the binormal curve through each study's own, as counts have no scores."""
    probits = scipy.special.ndtri([error_rates.missed.mean[studies], error_rates.false_alarms.mean[studies]])
    middle, shifts = probits.mean(axis=0), _FURTHEST_SHIFT * (2 * cut_offs[:, None] - 1)
    moved = error_rates.at_cut_offs(studies, scipy.special.ndtr(middle - shifts), scipy.special.ndtr(middle + shifts))
    return _with_errors(moved, moved.errors)


def _with_errors(error_rates: ErrorRates, errors: Matrix) -> ErrorRates:
    """These `errors`, but none nearer to 0 or 1 than a count of so many specimens could show."""
    sizes = error_rates.effective_n
    errors = errors.clip(smoothed_error_rate(0 * sizes, sizes), smoothed_error_rate(sizes, sizes))
    return replace(error_rates, errors=errors, wrong_side=errors)
