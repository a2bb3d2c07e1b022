"""How sure each claim of a goal must be, so that a test on its limit passes only so often. See docs/stopping.md."""

import math
from functools import lru_cache

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.estimation.checking import smoothed_error_rate
from bayesgui._limits import LIMITS
from bayesgui._study.settings import StoppingRule

_SPLITS = 20  # even shares of a batch that one class may have, besides each whole count. The riskiest of all decides
_MOST_WHOLE_COUNTS = 200
_MOST_LOOKS, _MOST_COUNTED = 80, 2500  # that are followed exactly
_TOSSES_IN_A_LOOK = 25  # of a fair coin, whose count stands in for a normal statistic
_PRECISION = 0.002  # in standard errors


def needed_for(claim: str, rule: StoppingRule, counted: Matrix | float = 0.0) -> Matrix | float:
    """The probability that one claim of the goal must reach, where it rests on so many `counted` specimens."""
    assert rule.near_miss
    if rule.plan and rule.plan.design == rule.design and claim in rule.plan.needed:
        return rule.plan.needed[claim]
    target = rule.goal[claim]
    limit = None if claim == "auc" else target if claim == "error_below" else 1 - target
    if claim == "within" or (rule.has_one_look and limit is None):
        return 1 - rule.near_miss
    if rule.has_one_look and limit:
        # A plan asks about thousands of studies, which have only a few sizes between them.
        sizes, places = np.unique(np.maximum(np.rint(counted), 1).astype(int), return_inverse=True)
        return _for_one_look(limit, sizes, rule.near_miss)[places]
    largest = rule.largest or LIMITS["specimens"]
    return _for_many_looks(limit, rule.near_miss, rule.batch, math.ceil(rule.smallest / rule.batch), largest)


def _chance(mistakes: Matrix, counted: Matrix | Indices | int, limit: float) -> Matrix:
    """The probability that a rate of mistakes is below `limit`, as the checked estimate of a settled test gives it."""
    rate = smoothed_error_rate(mistakes, np.asarray(counted))
    return scipy.special.betainc(rate * (counted + 1), (1 - rate) * (counted + 1), limit)


def _for_one_look(limit: float, counted: Indices, risk: float) -> Matrix:
    """Halfway between the last count of mistakes that the exact binomial test passes and the first that it fails."""
    most = np.floor(scipy.special.bdtrik(risk, counted, limit))
    return np.where(scipy.special.bdtr(most, counted, limit) <= risk, _chance(most + 0.5, counted, limit), 1.0)


@lru_cache(256)
def _for_many_looks(limit: float | None, risk: float, batch: int, first_look: int, largest: int) -> float:
    looks = np.arange(first_look, max(math.ceil(largest / batch), first_look) + 1)
    if limit is None or looks[0] * batch > _MOST_COUNTED:
        walks = [_Walk(0.5, np.rint(_TOSSES_IN_A_LOOK * looks / math.ceil(first_look / 20)))]
    else:
        whole = np.rint(np.linspace(1, batch, min(batch, _MOST_WHOLE_COUNTS))) / batch
        shares, totals = np.union1d(whole, np.arange(1, _SPLITS) / _SPLITS)[::-1], np.minimum(batch * looks, largest)
        walks = [_Walk(limit, np.rint(share * totals)) for share in shares if share * largest >= 1]
    low = float(scipy.special.ndtri(1 - risk))
    for walk in walks:
        high = 7.0 if walk.risk(low) > risk else low
        while high - low > _PRECISION:
            middle = (low + high) / 2
            low, high = (middle, high) if walk.risk(middle) > risk else (low, middle)
        low = high
    return float(scipy.special.ndtr(low))


@lru_cache(_MOST_COUNTED)
def _evidence(count: int, limit: float) -> Matrix:
    """In standard errors, for each number of mistakes that could pass."""
    return np.asarray(scipy.special.ndtri(_chance(np.arange(count * limit + 1), count, limit)))


@lru_cache(16)
def _mistakes_among(count: int, limit: float) -> Matrix:
    return np.diff(scipy.special.bdtr(np.arange(count + 1), count, limit), prepend=0)


class _Walk:
    """The count of mistakes, look by look, of a test that lies exactly on its limit."""

    def __init__(self, limit: float, sizes: Matrix) -> None:
        sizes = np.unique(sizes[sizes > 0]).astype(int)
        exact = sizes[: max(min(_MOST_LOOKS, np.sum(sizes <= _MOST_COUNTED)), 1)]
        self._beyond = math.log(sizes[-1] / exact[-1]) if len(sizes) else 0.0
        self._later_looks = len(sizes) - len(exact)
        # A count above the limit's own can never pass, and never falls.
        self._evidence = [_evidence(n, limit) for n in exact.tolist()]
        self._width = len(self._evidence[-1]) if len(sizes) else 0
        steps = np.diff(exact, prepend=0).tolist()
        self._steps = [_mistakes_among(n, limit) for n in steps]

    def risk(self, threshold: float) -> float:
        """The chance of ever standing `threshold` standard errors inside the limit."""
        going, passed = np.ones(1), 0.0
        for step, evidence in zip(self._steps, self._evidence, strict=True):
            going = np.convolve(going, step)[: self._width]
            passing = np.count_nonzero(evidence >= threshold)
            passed += going[:passing].sum()
            going[:passing] = 0
        # Later looks add no more than unbroken watching would (Siegmund, 1985), nor than each would alone.
        watched = self._beyond * threshold * math.exp(-(threshold**2) / 2) / math.sqrt(8 * math.pi)
        return passed + min(watched, self._later_looks * scipy.special.ndtr(-threshold))
