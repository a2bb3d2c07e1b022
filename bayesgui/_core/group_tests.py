"""Whether groups differ: standardised differences, tests of counts and of AUCs, and the allowance for many tests."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Indices, Matrix, Vector, random_stream
from bayesgui._core.intervals import auc_variance

_LEAST_EXPECTED, _RANDOM_TABLES = 5, 4000


def standardised_difference(positive: Vector, negative: Vector) -> float:
    """The difference of the means, over the root of the mean of the two variances."""
    spread = np.sqrt((positive.var(ddof=1) + negative.var(ddof=1)) / 2)
    return float((positive.mean() - negative.mean()) / spread) if spread else np.inf


def standardised_difference_of_counts(counts: Indices) -> float:
    """Of a 2 x levels table (Yang and Dalton, 2012). It has no sign, and is infinite if no level is in both rows."""
    if not counts.all(axis=0).any():
        return np.inf
    shares = counts / counts.sum(axis=1, keepdims=True)
    covariance, gap = (np.diag(shares.sum(axis=0)) - shares.T @ shares) / 2, shares[0] - shares[1]
    return float(np.sqrt(max(gap @ np.linalg.pinv(covariance, rtol=1e-10, hermitian=True) @ gap, 0)))


def independence_p(counts: Indices) -> float:
    """Fisher's test of a 2 x 2 table, and Pearson's of a larger one: by random tables, if any count is to be small."""
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    if min(counts.shape) < 2:
        return 1.0
    if counts.shape == (2, 2):
        return float(scipy.stats.fisher_exact(counts).pvalue)
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    seen, p, _, expected = scipy.stats.chi2_contingency(counts)
    if expected.min() >= _LEAST_EXPECTED:
        return float(p)
    tables = scipy.stats.random_table(rows, columns).rvs(_RANDOM_TABLES, random_state=random_stream(0, "tables"))
    as_large = np.count_nonzero(((tables - expected) ** 2 / expected).sum(axis=(1, 2)) >= seen - 1e-9)
    return (as_large + 1) / (_RANDOM_TABLES + 1)


def equal_aucs_p(aucs: Vector, positives: Vector, negatives: Vector, spreads: tuple[float, float] = (0, 0)) -> float:
    """Cochran's test that independent groups have one AUC, with each one's variance taken at their mean.

    `spreads` are the pooled variances of the positives' placements and of the negatives', which may be far from equal.
    """
    mean = np.average(aucs, weights=positives * negatives / (positives + negatives))
    variances = auc_variance(np.clip(mean, 0.05, 0.95), positives, negatives)  # one wrong pair proves nothing
    variances = np.maximum(variances, spreads[0] / positives + spreads[1] / negatives)
    spread = ((aucs - np.average(aucs, weights=1 / variances)) ** 2 / variances).sum()
    return float(scipy.special.chdtrc(len(aucs) - 1, spread))


def holm(p_values: ArrayLike) -> Vector:
    """P-values that allow for how many there are along the last axis (Holm, 1979)."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    scaled = np.take_along_axis(p, order, -1) * np.arange(p.shape[-1], 0, -1)
    return np.take_along_axis(np.maximum.accumulate(scaled, axis=-1).clip(max=1), np.argsort(order), -1)


class ClassTests(NamedTuple):
    """Rank tests of each column among several classes; NaN where one lacks values."""

    kruskal_p: Vector
    trend_p: Vector  # Cuzick's, for the classes in their order
    dunn_p: Matrix  # (pairs of classes, columns), with Holm's allowance for the pairs


def class_tests(values: Matrix, labels: Indices) -> ClassTests:
    """All three allow for ties. A missing value is left out of its own column only."""
    is_known, members = ~np.isnan(values), np.eye(labels.max() + 1)[labels].T
    sizes, count = members @ is_known, is_known.sum(axis=0)
    ranks = np.where(is_known, scipy.stats.rankdata(np.where(is_known, values, np.inf), axis=0) - (count + 1) / 2, 0)
    one, other = np.triu_indices(len(members), 1)
    with np.errstate(all="ignore"):
        variance, means = (ranks**2).sum(axis=0) / (count - 1), members @ ranks / sizes
        kruskal = (sizes * means**2).sum(axis=0) / variance
        steps = np.arange(len(members))[:, None] - np.arange(len(members)) @ sizes / count
        trend = (steps * sizes * means).sum(axis=0) / np.sqrt(variance * (sizes * steps**2).sum(axis=0))
        dunn = (means[one] - means[other]) / np.sqrt(variance * (1 / sizes[one] + 1 / sizes[other]))
    trend_p, dunn_p = (2 * scipy.special.ndtr(-np.abs(z)) for z in (trend, dunn))
    return ClassTests(scipy.special.chdtrc(len(members) - 1, kruskal), trend_p, holm(dunn_p.T).T)
