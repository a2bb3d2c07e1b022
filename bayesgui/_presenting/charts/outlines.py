"""Curves in the plane: boundaries between classes, and regions that hold a share of a density."""

from collections.abc import Sequence

import numpy as np
import scipy
from contourpy import contour_generator

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.densities import EffectiveDensities
from bayesgui._core.estimation.points import inverse_chi_quantiles, normal_quantiles, shifted_sobol
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart

REGION = 0.9  # the share of a density that its outline holds
_CIRCLE = np.array([np.cos(angles := np.linspace(0, 2 * np.pi, 121)), np.sin(angles)])


def contours(x: Vector, y: Vector, heights: Matrix, level: float) -> list[Matrix]:
    """`heights` is flat, row by row from the bottom."""
    return list(contour_generator(x, y, heights.reshape(len(y), len(x)), line_type="Separate").lines(level))  # type: ignore[arg-type]


def boundaries(x: Vector, y: Vector, scores: Matrix) -> list[Matrix]:
    """Where the class of largest score changes. Each stretch is drawn once, so that dashes stay dashes."""
    pieces = []
    for label in range(len(scores) - 1):
        rivals = np.delete(scores, label, axis=0)
        margins = scores[label] - rivals.max(axis=0)
        # A tie goes to the earlier class, as in the rule itself.
        later_rival = rivals.argmax(axis=0) >= label
        for piece in contours(x, y, np.where(margins == 0, np.where(later_rival, 1e-9, -1e-9), margins), 0):
            piece[~later_rival[_nearest(y, piece[:, 1]) * len(x) + _nearest(x, piece[:, 0])]] = np.nan
            pieces.append(piece)
    return pieces


def gaussian_ellipse(mean: Vector, covariance: Matrix) -> Matrix:
    return (np.linalg.cholesky(covariance) @ _CIRCLE).T * np.sqrt(scipy.special.chdtri(2, 1 - REGION)) + mean


def effective_ellipse(belief: NormalInverseWishart) -> Matrix:
    return belief.unwhiten(
        _CIRCLE * np.sqrt(scipy.special.fdtri(2, belief.tail_degrees, REGION) * 2 / belief.tail_degrees)
    )


def mixture_density(beliefs: Sequence[NormalInverseWishart], weights: Vector, points: Matrix) -> Vector:
    return np.exp(
        EffectiveDensities.of([GaussianModel((belief,)) for belief in beliefs], weights).logarithms(points)[0]
    )


def density_levels(beliefs: Sequence[NormalInverseWishart], weights: Vector, shares: Sequence[float]) -> Vector:
    """The heights above which the mixture holds each of `shares`."""
    levels = shifted_sobol(3, 1, 512, np.random.default_rng(0))
    normals = normal_quantiles(levels[:2])
    points = np.vstack(
        [each.unwhiten(normals * inverse_chi_quantiles(each.tail_degrees, levels[2])) for each in beliefs]
    )
    heights, masses = mixture_density(beliefs, weights, points), np.repeat(weights, levels.shape[1])
    return np.quantile(heights, 1 - np.array(shares), weights=masses, method="inverted_cdf")


def _nearest(grid: Vector, values: Vector) -> Indices:
    return np.rint((values - grid[0]) / (grid[1] - grid[0])).astype(int).clip(0, len(grid) - 1)
