"""Many studies at once, look by look, reduced to each class's count of mistakes.

The checked estimate tends to that count, whatever the classifier and the data's shape, so nothing need be fitted.
docs/stopping.md gives the reasoning.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._assessing.checks.prior import FEWEST_OF_A_CLASS
from bayesgui._assessing.goals import FEWEST_FOR_FUTILITY, GoalPart, chance_of, most_helpful, parts_of, surely_fails
from bayesgui._assessing.standing import Rate, Standing
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.belief import ClassProbability
from bayesgui._core.estimation.checking import PSEUDO_COUNT, rate_from
from bayesgui._core.estimation.estimate import TAILS
from bayesgui._core.intervals import auc_variance
from bayesgui._study.settings import StoppingRule

_MOST_LOOKS = 150  # beyond that, batches are taken together


class Truths(NamedTuple):
    """A row for each study."""

    errors: Matrix  # by class, of the classifier as it is now
    learning: Vector  # the share of those that endless further specimens would remove
    auc: Vector
    arrivals: Matrix  # how common each class is among the specimens that come


@dataclass(frozen=True, eq=False)
class Setting:
    """What all the studies have in common."""

    start: Standing
    counts: Vector  # specimens in hand
    rule: StoppingRule
    prices: Vector
    class_probability: ClassProbability  # given the specimens in hand
    cut_off: str = ""  # the way in which one is chosen again at each look, if it is


class Endings(NamedTuple):
    """A row for each study."""

    added: Matrix  # by class, when it ended
    met: Mask


def collect_counts(
    setting: Setting, truths: Truths, horizon: int, rng: np.random.Generator
) -> Iterator[Endings | None]:
    """Each study ends when the verdict is to stop or that it is futile, or else with `horizon` further specimens."""
    rule, count = setting.rule, len(truths.errors)
    batch = rule.stride(horizon, _MOST_LOOKS)
    tally, going = _Tally(setting, truths), np.arange(count)
    endings = Endings(np.zeros_like(truths.errors), np.zeros(count, bool))
    parts = parts_of(tally.standing(), rule)
    for collected in range(0, horizon, batch):
        size = min(batch, horizon - collected)
        if parts and rule.can_choose:
            advised = most_helpful(parts, tally.counts, setting.prices, size)
            tally.add(size * np.eye(len(setting.counts), dtype=int)[advised], rng)
        else:
            tally.add(rng.multinomial(size, tally.truths.arrivals), rng)
        standing = tally.standing()
        parts = parts_of(standing, rule)
        met, futile = _by_goal(standing, parts, tally) if parts else _by_limits(standing, tally)
        met &= tally.counts.sum(axis=1) >= rule.smallest
        endings.added[going], endings.met[going] = tally.added, met
        goes_on = ~met & ~futile
        if not goes_on.any():
            break
        going, parts = (
            going[goes_on],
            [each._replace(chance=each.chance[goes_on], variances=each.variances[goes_on]) for each in parts],
        )
        tally.keep(goes_on)
        yield None
    yield endings


class _Tally:
    def __init__(self, setting: Setting, truths: Truths) -> None:
        start, self.setting, self.truths = setting.start, setting, truths
        self.added = np.zeros_like(truths.errors)
        self._mistakes = self.added + start.errors * (start.worth + 2 * PSEUDO_COUNT) - PSEUDO_COUNT
        # After a selection, a specimen is worth less than one that is simply counted.
        self._efficiency = np.where(setting.counts, start.worth / np.maximum(setting.counts, 1), 1).clip(0.5, 1)
        self._auc_efficiency = sum(start.auc_sizes) / setting.counts.sum() if setting.counts.any() else 1
        self._auc = np.full(len(self.added), start.auc)

    @property
    def counts(self) -> Matrix:
        return self.setting.counts + self.added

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
        self.truths = Truths(*(each[kept] for each in self.truths))

    def standing(self) -> Standing:
        start, belief = self.setting.start, self.setting.class_probability
        worth = start.worth + self._efficiency * self.added
        # The excess error of a fitted rule falls as 1/n.
        remaining = 1 - self.truths.learning * self.added.sum(axis=1) / np.maximum(self.counts.sum(axis=1), 1)
        errors = rate_from(self._mistakes * remaining[:, None], worth)
        weights = np.broadcast_to(belief.weights, worth.shape) if belief.known else belief.weights + self.added
        shares = weights / weights.sum(axis=1, keepdims=True)
        auc = 1 - (1 - self._auc.clip(0, 1)) * remaining
        standing = Standing(
            errors, errors * start.wrong_side / start.errors, worth, shares, start.positive, auc, self._auc_sizes()
        )
        if (moved := recut(standing, self.setting.cut_off, start, self.setting.rule)) is standing:
            return standing
        # The cut-off in hand lies where these specimens put it, and leaves there only as others outweigh them.
        ideal = recut(start, self.setting.cut_off, start, self.setting.rule)
        aside = scipy.special.ndtri(start.errors) - scipy.special.ndtri(ideal.errors)
        share = self.setting.counts.sum() / self.counts.sum(axis=1, keepdims=True)
        errors = scipy.special.ndtr(scipy.special.ndtri(moved.errors) + share * aside)
        return replace(moved, errors=errors, wrong_side=errors)

    def _auc_sizes(self) -> tuple[Vector, Vector]:
        positives = self.counts[:, self.setting.start.positive]
        sides = positives, self.counts.sum(axis=1) - positives
        return np.maximum(self._auc_efficiency * sides[0], 1e-9), np.maximum(self._auc_efficiency * sides[1], 1e-9)

    def _auc_information(self) -> Vector:
        return 1 / np.abs(auc_variance(self.truths.auc, *self._auc_sizes()))


def recut(standing: Standing, way: str, start: Standing, rule: StoppingRule) -> Standing:
    """With the threshold moved along a binormal ROC curve, to where that `way` of choosing it would put it."""
    is_for_goal = way == "goal" and rule.sensitivity and rule.specificity
    if len(standing.is_positive) > 2 or not (is_for_goal or way in ("sensitivity", "specificity")):
        return standing
    positive, probits = standing.positive, scipy.special.ndtri(standing.errors)
    if is_for_goal:  # as many standard errors inside one limit as inside the other
        limits = 1 - np.where(standing.is_positive, rule.sensitivity or 0, rule.specificity or 0)
        ends = scipy.special.ndtri(limits)
        spreads = np.sqrt(limits * (1 - limits) / (standing.worth + 2)) * np.exp(ends**2 / 2)
        probits = ends + (probits - ends).sum(axis=-1, keepdims=True) * spreads / spreads.sum(axis=-1, keepdims=True)
    else:
        held = np.arange(2) == (positive if way == "sensitivity" else 1 - positive)
        stays = scipy.special.ndtri(start.errors[held])
        probits = np.where(held, stays, probits.sum(axis=-1, keepdims=True) - stays)
    errors = scipy.special.ndtr(probits).clip(
        *(rate_from(each, standing.worth) for each in (0 * standing.worth, standing.worth))
    )
    return replace(standing, errors=errors, wrong_side=errors)


def _by_goal(standing: Standing, parts: list[GoalPart], tally: _Tally) -> tuple[Mask, Mask]:
    rule, fewest = tally.setting.rule, tally.counts.min(axis=1)
    met = (chance_of(parts) >= rule.certainty) & (fewest >= FEWEST_OF_A_CLASS)
    futile = surely_fails(parts, rule) & (fewest >= FEWEST_FOR_FUTILITY)
    if futile.any():  # at the best cut-off too? One rate alone can always be reached.
        both = rule.sensitivity and rule.specificity
        at_best = parts_of(recut(standing, "goal", standing, rule), rule)
        futile &= surely_fails([each for each in at_best if both or each.quantity in ("auc", "error")], rule)
    return met, futile


def _by_limits(standing: Standing, tally: _Tally) -> tuple[Mask, Mask]:
    rule, belief, overall = tally.setting.rule, tally.setting.class_probability, standing.error
    if not belief.known:  # the shares are uncertain too
        spread = standing.shares * (standing.errors - overall.mean[:, None]) ** 2
        overall = Rate(
            overall.mean, overall.variances + spread / (belief.weights.sum() + tally.added.sum(axis=1) + 1)[:, None]
        )
    limited = [(overall, rule.rms, rule.error)]
    limited += [(standing.class_error(label), rule.class_rms, rule.class_error) for label in range(len(belief.weights))]
    precise = np.all([rate.variance <= rms**2 for rate, rms, _ in limited], axis=0)
    if not precise.any():
        return precise, precise.copy()
    low_enough = np.all([rate.mean <= error for rate, _, error in limited], axis=0)
    hopeless = np.any([rate.chance_below(error) < TAILS[0] for rate, _, error in limited], axis=0)
    return precise & low_enough, precise & hopeless
