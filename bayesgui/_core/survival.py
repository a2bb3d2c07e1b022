"""Times to an event, some of them censored: Cox's model, Harrell's concordance, and the chance of an unknown fate."""

from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector

_NEWTON_STEPS, _LONGEST_STEP = 25, 2.0
_PENALTIES = np.geomspace(1, 1e4, 13)  # the precisions of the coefficients' prior, for normal scores


class RiskSets(NamedTuple):
    """People from the longest followed to the shortest, so that a running sum is over those still at risk."""

    order: Indices
    had_event: Mask
    firsts: Indices  # the first and last place of those with the same time
    lasts: Indices

    @classmethod
    def of(cls, times: Vector, had_event: Mask) -> "RiskSets":
        order = np.argsort(-times, kind="stable")
        ordered = -times[order]
        return cls(order, had_event[order], ordered.searchsorted(ordered), ordered.searchsorted(ordered, "right") - 1)


def _score_and_information(sets: RiskSets, terms: Matrix, is_known: Mask, slopes: Matrix) -> tuple[Matrix, Matrix]:
    """Of Cox's partial likelihood with Efron's ties, for a stack of models. `terms` is (models, people, terms)."""
    is_event, events = sets.had_event & is_known, np.flatnonzero(sets.had_event)
    hazards = np.exp(np.clip(terms @ slopes[..., None], -200, 200)) * is_known[..., None]
    firsts, lasts = sets.firsts[events], sets.lasts[events]

    def running(values: Matrix) -> Matrix:
        return np.concatenate([np.zeros_like(values[:, :1]), values.cumsum(axis=1)], axis=1)

    counted = running(is_event * 1.0)
    gone = ((counted[:, events] - counted[:, firsts]) / np.maximum(counted[:, lasts + 1] - counted[:, firsts], 1))[
        ..., None
    ]

    def at_risk(values: Matrix) -> Matrix:
        tied = running(values * is_event[..., None])
        return np.asarray(running(values)[:, lasts + 1] - gone * (tied[:, lasts + 1] - tied[:, firsts]))

    shares = is_event[:, events, None] / np.maximum(at_risk(hazards), 1e-300)
    means = at_risk(hazards * terms) * shares
    # Each person's part in all the risk sets, so that no matrix is needed for each event.
    steps, less = np.zeros((2, *hazards.shape))
    np.add.at(steps.swapaxes(0, 1), lasts, shares.swapaxes(0, 1))
    np.add.at(less.swapaxes(0, 1), lasts, (shares * gone).swapaxes(0, 1))
    parts = hazards * (steps[:, ::-1].cumsum(axis=1)[:, ::-1] - less[:, sets.lasts] * is_event[..., None])
    return (terms * is_event[..., None]).sum(axis=1) - means.sum(axis=1), (terms * parts).mT @ terms - means.mT @ means


def cox_fits(sets: RiskSets, terms: Matrix, penalty: float = 0.0) -> tuple[Matrix, Matrix]:
    """The coefficients of a stack of models and their standard errors; NaN where the likelihood has no peak.

    `terms` has the shape (models, people, terms), with spreads near 1. A person who lacks a term is left out.
    """
    is_known = np.asarray(~np.isnan(terms[:, sets.order]).any(axis=2))
    terms, ridge = np.nan_to_num(terms[:, sets.order]), (penalty + 1e-9) * np.eye(terms.shape[2])
    slopes = np.zeros((len(terms), terms.shape[2]))
    for _ in range(_NEWTON_STEPS):
        score, information = _score_and_information(sets, terms, is_known, slopes)
        covariance = np.linalg.inv(information + ridge)
        step = (covariance @ (score - penalty * slopes)[..., None])[..., 0]
        lengths = np.abs(step).max(axis=1, keepdims=True)
        slopes += step / np.maximum(lengths / _LONGEST_STEP, 1)
        if lengths.max() < (1e-2 if penalty else 1e-6):
            break
    errors = np.sqrt(np.abs(covariance.diagonal(axis1=1, axis2=2)))
    is_found = (errors < 100) | bool(penalty)
    return np.where(is_found, slopes, np.nan), np.where(is_found, errors, np.nan)


def chances_by_horizon(scores: Matrix, times: Vector, had_event: Mask, horizon: float) -> tuple[Vector, Vector]:
    """For each person, the chance of the event by the horizon if they were free of it when last seen; and their hazard.

    It is from a ridge Cox model of the `scores`, with the penalty that the data make likeliest. Noise then counts for
    next to nothing, while a marker that tells who was followed for longer is allowed for.
    """
    had_event, times = had_event & (times <= horizon), np.minimum(times, horizon)
    sets, hazards = RiskSets.of(times, had_event), np.ones(len(times))
    if scores.size and had_event.any():
        start = scores[None, sets.order], np.ones((1, len(times)), bool), np.zeros((1, scores.shape[1]))
        (score,), (information,) = _score_and_information(sets, *start)
        sizes, axes = np.linalg.eigh(information)
        sizes = sizes.clip(0) + _PENALTIES[:, None]
        evidence = ((score @ axes) ** 2 / sizes - np.log(sizes / _PENALTIES[:, None])).sum(axis=1)
        hazards = np.exp(scores @ cox_fits(sets, scores[None], _PENALTIES[evidence.argmax()])[0][0])
    steps = sets.had_event / hazards[sets.order].cumsum()[sets.lasts]  # Breslow's baseline
    still_to_come = np.empty(len(times))
    still_to_come[sets.order] = np.append(0, steps.cumsum())[sets.firsts]
    return -np.expm1(-still_to_come * hazards), hazards


def share_of_information(times: Vector, had_event: Mask, horizon: float) -> float:
    """How much these people tell of the risk by the horizon, beside as many who were all followed to it (Greenwood)."""
    event_times, events = np.unique(times[had_event & (times <= horizon)], return_counts=True)
    at_risk = len(times) - np.sort(times).searchsorted(event_times)
    if not len(events) or (at_risk == events).any():
        return 1.0
    survival = np.prod(1 - events / at_risk)
    return float(min((1 - survival) / survival / np.sum(events / at_risk / (at_risk - events)) / len(times), 1))


def concordance(scores: Vector, times: Vector, had_event: Mask) -> tuple[float, float]:
    """Harrell's C, for scores that rise with the risk, and its standard error. It takes n log² n steps."""
    # Those who come later in this order outlasted the earlier. Events at one time are not compared.
    places = np.unique(np.column_stack([times, ~had_event]), axis=0, return_inverse=True)[1].ravel()
    ranks = np.unique(scores, return_inverse=True)[1]
    pairs, right = np.zeros((2, len(times)))
    everyone = np.ones(len(times), bool)
    for sign, others, counts in ((-1, everyone, had_event), (1, had_event, everyone)):
        order = np.argsort(sign * places[others], kind="stable")
        ends = (sign * places[others])[order].searchsorted(sign * places)
        keys = ranks if sign < 0 else ranks.max() - ranks
        below, level = (_count_below(keys[others][order], ends, keys + extra) for extra in (0, 1))
        pairs, right = pairs + counts * ends, right + counts * (below + level) / 2
    if not pairs.any():
        return 0.5, 0.5
    value = right.sum() / pairs.sum()
    return float(value), float(2 * np.linalg.norm(right - value * pairs) / pairs.sum())


def _count_below(values: Indices, ends: Indices, limits: Indices) -> Indices:
    """For each end and limit, how many of `values[:end]` are below the limit."""
    counts, span = np.zeros(len(ends), int), int(limits.max()) + 2
    for level in range(len(values).bit_length()):
        keys, blocks = np.sort((np.arange(len(values)) >> level) * span + values), (ends >> level) - 1
        counts += (ends >> level & 1) * (keys.searchsorted(blocks * span + limits) - (blocks << level))
    return counts


def normal_scores(values: Matrix) -> Matrix:
    """Each column's ranks as normal quantiles; 0 where a value is missing."""
    is_known = ~np.isnan(values)
    ranks = scipy.stats.rankdata(np.where(is_known, values, np.inf), axis=0)
    return np.where(is_known, scipy.special.ndtri(np.minimum(ranks / (is_known.sum(axis=0) + 1), 1)), 0)
