"""Dalton and Dougherty's other Gaussian models, in which the covariance is diagonal, spherical or known.

Each keeps the general belief's parameters, such that any one feature has the same margin as there: its variance is a
scaled inverse χ² with `tail_degrees`, whose scale times those degrees is its entry of `scatter`.
"""

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._core.gaussian import NormalInverseWishart, Structure

# A t density with so many degrees of freedom is Gaussian to seven digits. A power of two rounds nothing.
KNOWN_WORTH = 2.0**24


class DiagonalBelief(NormalInverseWishart):
    """Independent features, each with a variance of its own."""

    structure = "diagonal"

    def scatter_after(self, observed: Matrix, surprise: Matrix, count: float) -> tuple[Matrix, float]:
        return self.scatter + np.diag((observed + surprise).diagonal()), self.degrees_of_freedom + count

    def draw_covariance_roots(self, count: int, rng: np.random.Generator) -> Matrix:
        return _diagonal_roots(self, rng.chisquare(self.tail_degrees, (count, 1, self.dimensions)))


class SphericalBelief(NormalInverseWishart):
    """Independent features with one variance."""

    structure = "spherical"

    def scatter_after(self, observed: Matrix, surprise: Matrix, count: float) -> tuple[Matrix, float]:
        size = self.dimensions
        return self.scatter + (observed + surprise).trace() * np.eye(size), self.degrees_of_freedom + count * size

    def draw_covariance_roots(self, count: int, rng: np.random.Generator) -> Matrix:
        return _diagonal_roots(self, rng.chisquare(self.tail_degrees, (count, 1, 1)))


class KnownBelief(NormalInverseWishart):
    """A covariance of `scatter` / `KNOWN_WORTH`, which no specimen changes."""

    structure = "known"

    def scatter_after(self, observed: Matrix, surprise: Matrix, count: float) -> tuple[Matrix, float]:
        return self.scatter, self.degrees_of_freedom

    def draw_covariance_roots(self, count: int, rng: np.random.Generator) -> Matrix:
        return _diagonal_roots(self, np.full((count, 1, 1), KNOWN_WORTH))


BELIEFS = {each.structure: each for each in (NormalInverseWishart, DiagonalBelief, SphericalBelief, KnownBelief)}


def _diagonal_roots(belief: NormalInverseWishart, squares: Matrix) -> Matrix:
    return np.eye(belief.dimensions) / np.sqrt(np.maximum(squares, 1e-20))


def with_structure(belief: NormalInverseWishart, structure: Structure) -> NormalInverseWishart:
    """The nearest belief of that structure. To become known, a covariance must have an expected value."""
    size, scatter, degrees = belief.dimensions, belief.scatter, belief.degrees_of_freedom
    if "known" in (structure, belief.structure):
        worth = KNOWN_WORTH if structure == "known" else max(belief.mean_weight, 1)
        scatter, degrees = scatter * (worth / (degrees - size - 1)), worth + size + 1
    if structure == "diagonal":
        scatter = np.diag(scatter.diagonal())
    elif structure == "spherical":
        variances = scatter.diagonal()
        scatter = np.eye(size) * (variances.mean() if np.ptp(variances) else variances[0])
    return BELIEFS[structure](belief.mean, belief.mean_weight, scatter, degrees)
