"""Shrunk discriminants: how far to shrink the correlations between markers, and how many markers pay their way."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.belief import normalised_exp
from bayesgui._core.gaussian import ClassSummaries

_LOG_ODDS = np.array([0, 0, -1, -2])  # of the candidates, from the strongest ridge to the weakest
_SHARPNESS = 20  # with which a smaller expected error is preferred


def correlation_ridge(classes: ClassSummaries) -> float:
    """The specimens' worth of a diagonal covariance to add to the pooled scatter.

    Most panels gain from a strong one. A difference that lies in the ratio of two correlated markers needs a weak one.
    """
    count, size = int(classes.counts.sum()), classes.means.shape[1]
    if size == 1:
        return 0.0
    ridges = _candidate_ridges(count, size)
    steadied = np.arcsin(np.sqrt(expected_errors(classes, ridges)))  # its noise does not depend on the error
    return float(np.exp(normalised_exp(_LOG_ODDS - _SHARPNESS * np.sqrt(count) * steadied) @ np.log(ridges)))


@lru_cache  # the folds of one sample have few sizes
def _candidate_ridges(count: int, size: int) -> Vector:
    # A handful of specimens must not be made to seem sure of their spread.
    strongest = min(3 * (size + 4), count + 2 * size)
    return np.geomspace(strongest, (size + 4) * min(size / count, 1) / 2, len(_LOG_ODDS))


def expected_errors(classes: ClassSummaries, ridges: Vector) -> Vector:
    """The true error of LDA with each ridge, averaged over the pairs of classes (Zollanvari and Dougherty, 2015)."""
    pooled, degrees = classes.scatters.sum(axis=0), (classes.counts - 1).sum()
    spreads = np.sqrt(pooled.diagonal() / degrees)
    scatters, axes = np.linalg.eigh(pooled / np.outer(spreads, spreads))
    scatters = scatters.clip(0)
    one, other = np.array(list(combinations(range(len(classes.counts)), 2))).T
    squared_gaps = (((classes.means[one] - classes.means[other]) / spreads) @ axes).T ** 2
    precisions = 1 / (scatters + ridges[:, None])
    fitted = (precisions @ scatters)[:, None]  # the degrees of freedom that the rule spends
    left = np.maximum(degrees - fitted, 0.02 * degrees)
    separations = precisions @ squared_gaps - fitted / left * (1 / classes.counts[one] + 1 / classes.counts[other])
    noise = np.sqrt((precisions**2 * scatters * degrees) @ squared_gaps) / left
    return scipy.special.ndtr(-separations / (2 * noise + 1e-12)).mean(axis=1)


def least_redundant(values: Matrix, labels: Indices) -> Indices:
    """The columns in the order of a greedy choice, by ranks.

    Each step takes the largest separation, times 1 less the largest squared correlation with a column already taken.
    """
    if not values.size:
        return np.arange(values.shape[1])
    ranks = scipy.stats.rankdata(values, axis=0, nan_policy="omit" if np.isnan(values).any() else "propagate")
    ranks = np.nan_to_num(ranks - (np.sum(~np.isnan(values), axis=0) + 1) / 2)
    within = ClassSummaries.of([ranks[labels == each] for each in np.unique(labels)]).scatters.sum(axis=0)
    squares = within.diagonal() + 1e-9
    merits, likeness = np.sum(ranks**2, axis=0) / squares - 1, within**2 / np.outer(squares, squares)
    order, repeated = list[int](), np.zeros(len(merits))
    for _ in merits:
        discounted = merits * (1 - repeated)
        discounted[order] = -np.inf
        order.append(int(discounted.argmax()))
        repeated = np.maximum(repeated, likeness[order[-1]])
    return np.array(order)


def losses_by_size(training: Matrix, labels: Indices, tested: Matrix, truth: Indices, sizes: Sequence[int]) -> Matrix:
    """The Brier loss of each `tested` row under a shrunk LDA of the first few columns, for each of `sizes`.

    It works on ranks, with a missing value in the middle, and stands in for a classifier that is slower to fit.
    """

    def centred_ranks(values: Matrix) -> Matrix:
        columns = zip(np.sort(training, axis=0).T, values.T, strict=True)
        ranks = np.array([seen.searchsorted(new) + seen.searchsorted(new, "right") for seen, new in columns]).T
        return np.where(np.isnan(values), 0, ranks / np.maximum(np.isfinite(training).sum(axis=0), 1) - 1)

    classes, ranks, new_ranks = np.unique(labels), centred_ranks(training), centred_ranks(tested)
    counts, means, scatters = ClassSummaries.of([ranks[labels == each] for each in classes])
    pooled, losses = scatters.sum(axis=0) / len(labels), []
    for size in sizes:
        within, share = pooled[:size, :size], (size + 4) / (size + 4 + len(labels))
        within = (1 - share) * within + np.diag(share * within.diagonal() + 1e-3)
        slopes = np.linalg.solve(within, means[:, :size].T).T
        offsets = np.log(counts) - (slopes * means[:, :size]).sum(axis=1) / 2
        chances = normalised_exp(slopes @ new_ranks[:, :size].T + offsets[:, None])
        losses.append(((chances - (classes[:, None] == truth)) ** 2).sum(axis=0))
    return np.array(losses)
