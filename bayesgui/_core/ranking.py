"""Features ranked by how far each one alone separates the classes."""

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.sorted_columns import SortedColumns

_LEAST_COMPLETE = 0.8


def rank_scores(columns: SortedColumns, labels: Indices, times: Indices) -> Vector:
    """The Kruskal-Wallis H of each column, with each row counted so many `times`. No outlier or skew can sway it."""
    members = np.where(labels[:, None] == np.unique(labels[times > 0]), times[:, None], 0.0)
    sizes, ranks = columns.has_value @ members, columns.ranks(times)
    total = sizes.sum(axis=1)
    excesses = ranks @ members - sizes * total[:, None] / 2
    squares = np.square(ranks, out=ranks) @ members.sum(axis=1) - total**3 / 4
    with np.errstate(all="ignore"):
        scores = (total - 1) * (excesses**2 / sizes).sum(axis=1) / squares
    return np.where((total >= _LEAST_COMPLETE * times.sum()) & np.isfinite(scores), scores, 0.0)


def anova_scores(values: Matrix, labels: Indices) -> Vector:
    """The one-way ANOVA F of each column. One that is constant, or missing too often to be of use, scores 0."""
    if not len(values):
        return np.zeros(values.shape[1])
    present = ~np.isnan(values)
    members = (labels == np.unique(labels)[:, None]).astype(float)
    with np.errstate(all="ignore"):
        centred = np.where(present, values - np.fmin.reduce(values, axis=0, initial=np.inf), 0)
        counts, sums = members @ present, members @ centred
        total = counts.sum(axis=0)
        explained = (sums**2 / counts).sum(axis=0)
        between = (explained - sums.sum(axis=0) ** 2 / total) / (len(members) - 1)
        within = (np.einsum("ij,ij->j", centred, centred) - explained) / (total - len(members))
        scores = between / np.maximum(within, 1e-12 * between)  # finite for a perfect marker
    usable = (total >= _LEAST_COMPLETE * len(values)) & np.isfinite(scores)
    return np.where(usable, scores, 0.0)


def ranked(scores: Vector) -> Indices:
    """Positions, best first."""
    return np.argsort(-scores, kind="stable")
