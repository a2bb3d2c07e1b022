"""Many Gaussian or t densities at once, as stacked coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from bayesgui._core.arrays import Matrix, Vector, has_gaps, triangular_inverse
from bayesgui._core.gaps import Conditionals, runs_of, with_whole_points

_BLOCK = 2**16  # whitened values at a time, which stay in the processor's cache
_SHORTEST_BLOCK = 256  # points


class Ellipsoids:
    """A stack of centres, each with the Cholesky factor of its matrix, to measure Mahalanobis distances from."""

    def __init__(self, centres: Matrix, roots: Matrix) -> None:
        self.centres, self.whiteners = centres, triangular_inverse(roots)
        self.log_volumes = np.log(roots.diagonal(axis1=-2, axis2=-1)).sum(axis=-1)
        # One product whitens for them all. Measured from one of the centres, a large offset costs no digits.
        size = centres.shape[-1]
        self._origin = centres.reshape(-1, size)[0]
        offsets = self.whiteners @ (self._origin - centres)[..., None]
        self._affine = np.concatenate([self.whiteners, offsets], axis=-1).reshape(-1, size + 1)

    def squared_distances(self, points: Matrix, precision: type = np.float64) -> Matrix:
        """Squared Mahalanobis distances, shape (*stack, n), computed in double precision and stored at `precision`."""
        count, size = points.shape
        distances: Matrix = np.empty((self.log_volumes.size, count), precision)
        step = max(_BLOCK // len(self._affine), _SHORTEST_BLOCK)
        for start in range(0, count, step):
            block = points[start : start + step].T
            lifted = np.ones((size + 1, block.shape[1]))
            np.subtract(block, self._origin[:, None], out=lifted[:size])
            whitened = (self._affine @ lifted).reshape(len(distances), size, -1)
            distances[:, start : start + step] = np.einsum("sdn,sdn->sn", whitened, whitened)
        return distances.reshape(*self.log_volumes.shape, count)

    def marginals(self, points: Matrix) -> tuple[Matrix, Matrix]:
        """The squared distances over the values that each point has, and the log volume that its gaps take away."""
        is_lacking, shape = np.isnan(points), (*self.log_volumes.shape, len(points))
        distances, lost = np.zeros((2, self.log_volumes.size, len(points)))
        centres = self.centres.reshape(len(distances), -1)
        for runs in runs_of(is_lacking, centres.size):
            conditionals = Conditionals.of(centres, self._precisions, points, runs)
            distances[:, runs.rows] = conditionals.squared_distances
            lost[:, runs.rows] = conditionals.log_volumes[..., None]
        return with_whole_points(distances.reshape(shape), self.squared_distances, points), lost.reshape(shape)

    @cached_property
    def _precisions(self) -> Matrix:
        return (self.whiteners.mT @ self.whiteners).reshape(-1, *self.whiteners.shape[-2:])


@dataclass(frozen=True, eq=False)
class EffectiveDensities:
    """Each class's density, averaged over all that a belief allows: a weighted sum of multivariate t densities.

    A term's logarithm is peak − power · ln(1 + squared distance). The arrays are by model, then class.
    """

    ellipsoids: Ellipsoids
    peaks: Matrix  # with the model's weight
    powers: Matrix

    @classmethod
    def of(cls, means: Matrix, mean_weights: Matrix, scatters: Matrix, degrees: Matrix, weights: Vector) -> Self:
        """Build the densities from stacked normal-inverse-Wishart parameters and the weight of each model."""
        ellipsoids = Ellipsoids(means, np.linalg.cholesky(scatters * (1 + 1 / mean_weights)[..., None, None]))
        powers, half_size = (degrees + 1) / 2, means.shape[-1] / 2
        gammas = scipy.special.gammaln(powers) - scipy.special.gammaln(powers - half_size)
        shares = np.log(np.maximum(weights, np.finfo(float).tiny))[:, None]
        return cls(ellipsoids, shares + gammas - half_size * np.log(np.pi) - ellipsoids.log_volumes, powers)

    def terms(self, points: Matrix) -> Matrix:
        """The log of each model's weighted density at `points`, shape (models, classes, n)."""
        peaks, powers = self.peaks[..., None], self.powers[..., None]
        if not has_gaps(points):
            return peaks - powers * np.log1p(self.ellipsoids.squared_distances(points))
        # The marginal of a t density is another, with the same degrees of freedom.
        (distances, lost), gaps = self.ellipsoids.marginals(points), np.isnan(points).sum(axis=1)
        halves = np.arange(gaps.max() + 1) / 2
        gammas = scipy.special.gammaln(powers - halves) - scipy.special.gammaln(powers) + halves * np.log(np.pi)
        return np.asarray((peaks + gammas)[..., gaps] + lost - (powers - gaps / 2) * np.log1p(distances))

    def logarithms(self, points: Matrix) -> Matrix:
        """The log density of each class at `points`, shape (classes, n)."""
        return _log_sum_exp(self.terms(points))

    def fast_logarithms(self, points: Matrix) -> Matrix:
        """`logarithms` up to a constant, but several times faster; where finite, good to `fast_error_bound`."""
        with np.errstate(over="ignore", invalid="ignore"):
            terms = self.ellipsoids.squared_distances(points, np.float32)
            terms += 1
            np.log(terms, out=terms)
            terms *= -self.powers[..., None].astype(np.float32)
            terms += (self.peaks - self.peaks.max())[..., None].astype(np.float32)
            return _log_sum_exp(terms)

    @cached_property
    def fast_error_bound(self) -> float:
        """A bound on the error of `fast_logarithms`. A float32 logarithm is under 90, and good to a few in 10⁷."""
        return 2e-5 * float(self.powers.max()) + 1e-6 * float(np.ptp(self.peaks))


@dataclass(frozen=True, eq=False)
class IndependentDensities:
    """The effective densities of independent features: a product of one t density for each."""

    by_feature: Sequence[EffectiveDensities]

    def logarithms(self, points: Matrix) -> Matrix:
        return np.sum([each.logarithms(points[:, at, None]) for at, each in enumerate(self.by_feature)], axis=0)


def _log_sum_exp(terms: Matrix) -> Matrix:
    """ln Σ exp over the first axis. Overwrites `terms`."""
    if len(terms) == 1:
        return terms[0]
    largest = terms.max(axis=0)
    terms -= largest
    return largest + np.log(np.exp(terms, out=terms).sum(axis=0))
