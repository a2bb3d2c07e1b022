"""Classical 95% confidence intervals for proportions, ratios of proportions and AUCs."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Matrix
from bayesgui._core.estimation.estimate import TAILS

# The standard normal's quantiles at the two ends of an interval.
Z_LIMITS = np.array([NormalDist().inv_cdf(tail) for tail in TAILS])
_FEWEST_MISPLACED = 1  # specimens' worth of pairs out of order, in the smaller class


def wilson(share: ArrayLike, count: ArrayLike, z: ArrayLike = Z_LIMITS) -> Matrix:
    """Wilson's (1927) score limits: the true proportions from which the observed `share` is `z` standard errors."""
    share, weight = np.asarray(share), np.square(z) / count
    reach = np.sign(z) * np.sqrt(np.maximum(weight * share * (1 - share), 0) + weight**2 / 4)
    return ((share + weight / 2 + reach) / (1 + weight)).clip(0, 1)


def proportion_ratio_interval(hits: float, count: float, other_hits: float, other_count: float) -> Matrix:
    """The log-scale interval for a ratio of two proportions (Simel, Samsa and Matchar, 1991).

    A zero count gets half a specimen, and leaves its end of the interval open.
    """
    half = 0.0 if hits and other_hits and hits + other_hits < count + other_count else 0.5
    above, below = hits + half, other_hits + half
    variance = 1 / above - 1 / (count + 2 * half) + 1 / below - 1 / (other_count + 2 * half)
    ends = above / (count + 2 * half) / (below / (other_count + 2 * half)) * np.exp(Z_LIMITS * np.sqrt(variance))
    return np.where([hits > 0, other_hits > 0], ends, [0, np.inf])


def auc_variance(true: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> Matrix:
    """The variance of a sample's AUC around the `true` one (Newcombe, 2006, method 5)."""
    true = np.asarray(true)
    pairs = 1 + (np.add(positives, negatives) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    return true * (1 - true) * pairs / np.multiply(positives, negatives)


def newcombe(auc: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> Matrix:
    """Newcombe's score interval for an AUC, with its two ends on the last axis. Its width is never 0."""
    auc, positives, negatives = (np.asarray(each, float)[..., None] for each in (auc, positives, negatives))
    near, far = auc + np.zeros(2), np.zeros_like(auc) + np.array([0.0, 1.0])
    for _ in range(30):
        true = (near + far) / 2
        is_inside = (true - auc) ** 2 <= Z_LIMITS**2 * auc_variance(true, positives, negatives)
        near, far = np.where(is_inside, true, near), np.where(is_inside, far, true)
    return near


def delong(auc: ArrayLike, variance: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> Matrix:
    """DeLong's interval for an AUC. Few pairs out of order tell its variance badly, so it then takes in Newcombe's."""
    auc, variance, positives, negatives = np.broadcast_arrays(auc, variance, positives, negatives)
    ends = (auc[..., None] + Z_LIMITS * np.sqrt(np.nan_to_num(variance))[..., None]).clip(0, 1)
    misplaced = np.minimum(auc, 1 - auc) * np.minimum(positives, negatives)
    if (widened := ~(variance > 0) | (misplaced < _FEWEST_MISPLACED)).any():
        both = np.concatenate([ends[widened], newcombe(auc[widened], positives[widened], negatives[widened])], axis=-1)
        ends[widened] = np.stack([both.min(axis=-1), both.max(axis=-1)], axis=-1)
    return ends
