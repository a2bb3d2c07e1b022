"""Fences that keep a wild value, such as a typing error, from swinging a fit."""

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector

# Robust standard deviations from a class's median.
FENCE = 3.0
# Each of these shares of the absolute deviations gives a standard deviation. The later ones see past a pile of ties.
_SHARES = np.array([0.5, 0.7, 0.85])
_GAUSSIAN_DEVIATIONS = np.array([0.6745, 1.0364, 1.4395])


def fences(points: Matrix, labels: Indices) -> tuple[Vector, Vector]:
    """For each feature, the lowest and the highest value that is ordinary in any class."""
    groups = [points[labels == label] for label in np.unique(labels)]
    medians = np.array([_median(group) for group in groups])
    deviations = [np.abs(group - median) for group, median in zip(groups, medians, strict=True)]
    # A class is given at least the pooled spread, as its own may be small by chance.
    spreads = np.maximum([_spread(each) for each in deviations], _spread(np.vstack(deviations)))
    reach = np.where(spreads.any(axis=0), FENCE * spreads, np.inf)
    return (medians - reach).min(axis=0), (medians + reach).max(axis=0)


def tamed(points: Matrix, labels: Indices) -> Matrix:
    """With each value beyond a fence moved onto it."""
    return points.clip(*fences(points, labels))


def _median(points: Matrix) -> Vector:
    """numpy's own takes five times as long for a small sample, and every fold needs several."""
    ordered = np.sort(points, axis=0)
    return (ordered[(len(points) - 1) // 2] + ordered[len(points) // 2]) / 2


def _spread(deviations: Matrix) -> Vector:
    places = (_SHARES * (len(deviations) - 1)).astype(int)  # rounded down, so never the largest
    return (np.sort(deviations, axis=0)[places] / _GAUSSIAN_DEVIATIONS[:, None]).max(axis=0)
