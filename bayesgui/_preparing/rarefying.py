"""Rarefying: thinning counts to a common depth, so that a deeper specimen has no fewer zeros and no less noise."""

import zlib

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector

_FAILED_SHARE = 1 / 4  # of its class's median total


def totals_by_class(totals: Vector, labels: Indices) -> list[Vector]:
    """Each class's total counts, from the shallowest class to the deepest."""
    return sorted((totals[labels == label] for label in np.unique(labels)), key=np.median)


def least_depth(totals: Vector, labels: Indices) -> int:
    """The least total in the shallowest class. One failed specimen must not cost all the others their reads."""
    if not len(totals):
        return 0
    shallowest = totals_by_class(totals, labels)[0]
    return int(shallowest[shallowest >= _FAILED_SHARE * np.median(shallowest)].min())


def rarefied(counts: Matrix, depth: int) -> Matrix:
    """Each row with every count kept by chance, so that about `depth` remain. A row always gets the same draw.

    Estimated counts are rounded. The order of the columns only decides which of equal counts gets which draw.
    """
    thinned = np.rint(np.nan_to_num(counts)).clip(0, 2**31 - 1).astype("<i4")
    for row in thinned:
        if (total := row.sum()) > depth:
            order = np.argsort(row, kind="stable")
            # The legacy generator's stream is frozen, so a locked classifier keeps its calls.
            row[order] = np.random.RandomState(zlib.crc32(row[order].tobytes())).binomial(row[order], depth / total)
    return np.where(np.isnan(counts), np.nan, thinned)
