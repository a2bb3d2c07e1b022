"""The Gaussian model: conjugate beliefs about each class's mean and covariance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector, is_positive_definite, scatter_of


class ClassSummaries(NamedTuple):
    """All that a Gaussian model takes from a sample, with a row for each class."""

    counts: Indices
    means: Matrix
    scatters: Matrix

    @classmethod
    def of(cls, groups: Sequence[Matrix]) -> Self:
        """Every class needs a point."""
        counts, means = [len(group) for group in groups], [group.mean(axis=0) for group in groups]
        return cls(np.array(counts), np.array(means), np.array([scatter_of(group) for group in groups]))


@dataclass(frozen=True, eq=False)
class NormalInverseWishart:
    """Belief about one class's mean and covariance (Dalton, eq. 10).

    The paper's m, ν, S and κ are `mean`, `mean_weight`, `scatter` and `degrees_of_freedom`.
    """

    mean: Vector
    mean_weight: float
    scatter: Matrix
    degrees_of_freedom: float

    @classmethod
    def flat(cls, dimensions: int) -> Self:
        return cls(np.zeros(dimensions), 0.0, np.zeros((dimensions, dimensions)), 0.0)

    @property
    def dimensions(self) -> int:
        return len(self.mean)

    @property
    def tail_degrees(self) -> float:
        """Degrees of freedom of the effective density, a multivariate t."""
        return self.degrees_of_freedom - self.dimensions + 1

    @property
    def pair_correlation(self) -> float:
        """Correlation of two future points, which share the unknown mean."""
        return 1 / (self.mean_weight + 1)

    @property
    def is_proper(self) -> bool:
        return self.mean_weight > 0 and self.tail_degrees > 0 and is_positive_definite(self.scatter)

    @cached_property
    def root(self) -> Matrix:
        """Maps whitened points, which are z / sqrt(χ²) under the effective density, to offsets from the mean."""
        return np.linalg.cholesky(self.scatter * (1 + 1 / self.mean_weight))

    def updated(self, points: Matrix) -> Self:
        """Return the posterior after seeing `points`, of shape (n, features)."""
        count = len(points)
        if count == 0:
            return self
        mean, surprise = mean_update(self.mean, self.mean_weight, points.mean(axis=0), count)
        scatter = self.scatter + scatter_of(points) + surprise
        return type(self)(mean, self.mean_weight + count, scatter, self.degrees_of_freedom + count)

    def marginal(self, features: Sequence[int]) -> Self:
        """The same belief about only some of the features."""
        kept = list(features)
        degrees = self.degrees_of_freedom - (self.dimensions - len(kept))
        return type(self)(self.mean[kept], self.mean_weight, self.scatter[np.ix_(kept, kept)], degrees)

    def unwhiten(self, columns: Matrix) -> Matrix:
        """Points of shape (n, features) from whitened ones of shape (features, n)."""
        points = self.root @ columns
        points += self.mean[:, None]
        return points.T

    def draw_covariance_roots(self, count: int, rng: np.random.Generator) -> Matrix:
        """Matrices R, shape (count, features, features), with R Rᵀ inverse-Wishart of unit scatter (Bartlett)."""
        size = self.dimensions
        factors = np.tril(rng.standard_normal((count, size, size)), -1)
        squares = rng.chisquare(self.degrees_of_freedom - np.arange(size), (count, size))
        # Barely proper beliefs draw exact zeros.
        factors[:, range(size), range(size)] = np.sqrt(np.maximum(squares, 1e-20))
        return np.linalg.inv(factors.swapaxes(1, 2))


@dataclass(frozen=True, eq=False)
class GaussianModel:
    """One belief per class. With `shared`, they have one covariance, and so the same scatter and degrees."""

    classes: tuple[NormalInverseWishart, ...]
    shared: bool = False

    def updated(self, groups: Sequence[Matrix]) -> Self:
        """Return the posterior after seeing each class's points."""
        beliefs = [belief.updated(points) for belief, points in zip(self.classes, groups, strict=True)]
        if self.shared:
            prior = self.classes[0]
            scatter = prior.scatter + sum(belief.scatter - prior.scatter for belief in beliefs)
            degrees = prior.degrees_of_freedom + sum(map(len, groups))
            beliefs = [replace(belief, scatter=scatter, degrees_of_freedom=degrees) for belief in beliefs]
        return replace(self, classes=tuple(beliefs))

    @property
    def log_normaliser(self) -> float:
        """Its gain in an update is the log marginal likelihood, but for a term that only counts the points."""
        size = self.classes[0].dimensions
        total = -size / 2 * sum(math.log(belief.mean_weight) for belief in self.classes)
        covariances = self.classes[: 1 if self.shared else None]
        return total + sum(float(wishart_log_normaliser(each.scatter, each.degrees_of_freedom)) for each in covariances)


def mean_update(mean: Matrix, weight: Matrix | float, observed: Matrix, count: Indices | int) -> tuple[Matrix, Matrix]:
    """The posterior mean, and what the shift adds to the scatter (Dalton, eq. 10). Leading axes broadcast."""
    shift, share = observed - mean, np.asarray(count / (weight + count))[..., None]
    squares = shift[..., None] * shift[..., None, :]
    return mean + share * shift, np.asarray(weight)[..., None, None] * share[..., None] * squares


def wishart_log_normaliser(scatter: Matrix, degrees: Vector | float) -> Vector:
    """Of one scatter, or of a stack of them."""
    gammas = scipy.special.gammaln(np.subtract.outer(degrees, np.arange(scatter.shape[-1])) / 2).sum(axis=-1)
    return gammas - degrees / 2 * np.linalg.slogdet(scatter)[1]


def triangular_inverse(root: Matrix) -> Matrix:
    """Of one root, or of a stack. Inverted at unit scale, so that features in very different units lose no digits."""
    scales = root.diagonal(axis1=-2, axis2=-1)
    return np.linalg.inv(root / scales[..., None]) / scales[..., None, :]


def squared_lengths(whitener: Matrix, points: Matrix, centre: Vector) -> Vector:
    """Squared Mahalanobis distances of `points`, of shape (n, features), from `centre`."""
    whitened = whitener @ (points.T - centre[:, None])
    return np.einsum("ij,ij->j", whitened, whitened)
