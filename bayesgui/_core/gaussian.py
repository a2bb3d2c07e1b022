"""The Gaussian model: conjugate beliefs about each class's mean and covariance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import scipy

from bayesgui._core.arrays import (
    Indices,
    Mask,
    Matrix,
    Vector,
    has_gaps,
    is_positive_definite,
    scatter_of,
    triangular_inverse,
)
from bayesgui._core.densities import EffectiveDensities, IndependentDensities
from bayesgui._core.family import ClassDensities, ConjugateModel, PredictiveTest, Rule
from bayesgui._core.half_space import LinearRule, half_space_covariance, half_space_moments

# What is known of a covariance matrix. `structures.py` has the beliefs for all but the general one.
Structure: TypeAlias = Literal["general", "diagonal", "spherical", "known"]


class ClassSummaries(NamedTuple):
    """The sufficient statistics of a sample for a Gaussian model, with a row for each class."""

    counts: Vector  # not whole, if specimens have gaps
    means: Matrix
    scatters: Matrix

    @classmethod
    def of(cls, groups: Sequence[Matrix]) -> Self:
        """Summarise each class's points. No class may be empty."""
        counts, means = [len(group) for group in groups], [group.mean(axis=0) for group in groups]
        return cls(np.array(counts, float), np.array(means), np.array([scatter_of(group) for group in groups]))

    def sharing(self, shared: Mask) -> Self:
        """With the spread of the `shared` columns, and the others' slopes on them, pooled over the classes.

        Each class keeps its own residual scatter, and the total scatter is unchanged.
        """
        total, degrees = self.scatters.sum(axis=0), np.maximum(self.counts - 1, 0)
        slopes = np.zeros_like(total)
        slopes[shared] = np.linalg.pinv(total[np.ix_(shared, shared)], hermitian=True) @ total[shared]
        to_residuals = np.eye(len(total)) - slopes
        explained = slopes.T @ total @ slopes / max(degrees.sum(), 1)
        scatters = to_residuals.T @ self.scatters @ to_residuals + degrees[:, None, None] * explained
        return self._replace(scatters=scatters)


@dataclass(frozen=True, eq=False)
class NormalInverseWishart:
    """Belief about one class's mean and covariance (Dalton, eq. 10).

    The paper's m, ν, S and κ are `mean`, `mean_weight`, `scatter` and `degrees_of_freedom`.
    """

    mean: Vector
    mean_weight: float
    scatter: Matrix
    degrees_of_freedom: float
    structure: ClassVar[Structure] = "general"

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
        """The Cholesky factor that maps whitened points, z / sqrt(χ²) under the effective density, to x − mean."""
        return np.linalg.cholesky(self.scatter * (1 + 1 / self.mean_weight))

    def updated(self, points: Matrix) -> Self:
        """Return the posterior after seeing `points`, of shape (n, features)."""
        return self.after(len(points), points.mean(axis=0), scatter_of(points)) if len(points) else self

    def after(self, count: float, observed_mean: Vector, observed_scatter: Matrix) -> Self:
        """The posterior, given a sample's sufficient statistics."""
        mean, surprise = mean_update(self.mean, self.mean_weight, observed_mean, count)
        scatter, degrees = self.scatter_after(observed_scatter, surprise, count)
        return type(self)(mean, self.mean_weight + count, scatter, degrees)

    def scatter_after(self, observed: Matrix, surprise: Matrix, count: float) -> tuple[Matrix, float]:
        """The posterior's scatter and degrees of freedom."""
        return self.scatter + observed + surprise, self.degrees_of_freedom + count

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

    def half_space_moments(self, threshold: float) -> tuple[float, float]:
        """The mean and variance of the class's probability of the whitened half-space beyond `threshold`."""
        return half_space_moments(self.tail_degrees, self.mean_weight, threshold)

    def predictive_p_values(self, points: Matrix) -> Iterator[tuple[float, int | None]]:
        """F tests, under this prior, of the mean of `points`, and then of each numbered feature's spread."""
        if has_gaps(points):  # each feature by itself, on the values that it has
            for feature, column in enumerate(points.T):
                if len(known := column[~np.isnan(column), None]):
                    tests = self.marginal([feature]).predictive_p_values(known)
                    yield from ((p, None if spread_of is None else feature) for p, spread_of in tests)
            return
        count, size, degrees = len(points), self.dimensions, self.tail_degrees
        if degrees <= 0 or not is_positive_definite(self.scatter):
            return
        if self.mean_weight > 0:
            whitener = triangular_inverse(np.linalg.cholesky(self.scatter * (1 / self.mean_weight + 1 / count)))
            distance = squared_mahalanobis(whitener, points.mean(axis=0, keepdims=True), self.mean)[0]
            yield float(scipy.special.fdtrc(size, degrees, distance * degrees / size)), None
        if count > 2:
            ratios = scatter_of(points).diagonal() / (count - 1) / (self.scatter.diagonal() / degrees)
            for feature, below in enumerate(scipy.special.fdtr(count - 1, degrees, ratios)):
                yield 2 * min(below, 1 - below), feature

    def draw_covariance_roots(self, count: int, rng: np.random.Generator) -> Matrix:
        """Matrices R, shape (count, features, features), with R Rᵀ inverse-Wishart of unit scatter (Bartlett)."""
        size = self.dimensions
        factors = np.tril(rng.standard_normal((count, size, size)), -1)
        squares = rng.chisquare(self.degrees_of_freedom - np.arange(size), (count, size))
        # Barely proper beliefs draw exact zeros.
        factors[:, range(size), range(size)] = np.sqrt(np.maximum(squares, 1e-20))
        return np.linalg.inv(factors.swapaxes(1, 2))


@dataclass(frozen=True, eq=False)
class GaussianModel(ConjugateModel):
    """One normal-inverse-Wishart per class. If `shared`, they have one covariance, so equal scatter and degrees."""

    classes: tuple[NormalInverseWishart, ...]
    shared: bool = False

    def updated(self, groups: Sequence[Matrix]) -> Self:
        return self._with([belief.updated(points) for belief, points in zip(self.classes, groups, strict=True)])

    def after(self, summaries: ClassSummaries) -> Self:
        return self._with(
            list(map(NormalInverseWishart.after, self.classes, summaries.counts.tolist(), *summaries[1:]))
        )

    def estimates_after(self, summaries: ClassSummaries) -> tuple[Matrix, Matrix]:
        """Each class's mean and covariance, as the posterior has them."""
        beliefs = self.after(summaries).classes
        covariances = [belief.scatter / belief.degrees_of_freedom for belief in beliefs]
        return np.array([belief.mean for belief in beliefs]), np.array(covariances)

    def _with(self, beliefs: list[NormalInverseWishart]) -> Self:
        """The posterior, from that of each class by itself."""
        if self.shared:
            prior = self.classes[0]
            scatter = prior.scatter + sum(belief.scatter - prior.scatter for belief in beliefs)
            degrees = prior.degrees_of_freedom + sum(
                each.degrees_of_freedom - prior.degrees_of_freedom for each in beliefs
            )
            beliefs = [replace(belief, scatter=scatter, degrees_of_freedom=degrees) for belief in beliefs]
        return replace(self, classes=tuple(beliefs))

    @property
    def structure(self) -> Structure:
        return self.classes[0].structure

    @property
    def log_normaliser(self) -> float:
        assert self.structure == "general", "Only these are ever mixed."
        size = self.classes[0].dimensions
        total = -size / 2 * sum(math.log(belief.mean_weight) for belief in self.classes)
        covariances = self.classes[: 1 if self.shared else None]
        return total + sum(float(wishart_log_normaliser(each.scatter, each.degrees_of_freedom)) for each in covariances)

    @classmethod
    def densities(cls, models: Sequence[Self], weights: Vector) -> ClassDensities:
        if models[0].structure != "diagonal":
            return cls.t_densities(models, weights)
        (model,) = models
        features = range(model.classes[0].dimensions)
        margins = (cls(tuple(each.marginal([at]) for each in model.classes)) for at in features)
        return IndependentDensities([cls.t_densities([each], weights) for each in margins])

    @classmethod
    def t_densities(cls, models: Sequence[Self], weights: Vector) -> EffectiveDensities:
        means, mean_weights, scatters, degrees = (
            np.array([[getattr(belief, field) for belief in model.classes] for model in models], float)
            for field in ("mean", "mean_weight", "scatter", "degrees_of_freedom")
        )
        return EffectiveDensities.of(means, mean_weights, scatters, degrees, weights)

    def draw_studies(self, labels: Indices, count: int, rng: np.random.Generator) -> Matrix:
        points = rng.standard_normal((count, len(labels), self.classes[0].dimensions))
        for label, each in enumerate(self.classes):
            if label == 0 or not self.shared:
                roots = np.linalg.cholesky(each.scatter) @ each.draw_covariance_roots(count, rng)
            centres = rng.standard_normal((count, 1, each.dimensions)) / np.sqrt(each.mean_weight)
            points[:, labels == label] = each.mean + (centres + points[:, labels == label]) @ roots.mT
        return points

    @property
    def worth(self) -> float:
        return sum(each.mean_weight for each in self.classes)

    @property
    def improper_classes(self) -> list[int]:
        return [label for label, each in enumerate(self.classes) if not each.is_proper]

    @property
    def is_vague(self) -> bool:
        return any(each.mean_weight < 1 or not each.is_proper for each in self.classes)

    def predictive_tests(self, groups: Sequence[Matrix]) -> Iterator[PredictiveTest]:
        for label, (belief, points) in enumerate(zip(self.classes, groups, strict=True)):
            yield from (PredictiveTest(p, label, feature) for p, feature in belief.predictive_p_values(points))

    def exact_moments(self, rule: Rule, loss: Matrix) -> tuple[Vector, Matrix] | None:
        if not isinstance(rule, LinearRule) or self.structure == "diagonal":
            return None
        thresholds = [rule.whitened_threshold(each.mean, each.root) for each in self.classes]
        shares, variances = np.array(list(map(NormalInverseWishart.half_space_moments, self.classes, thresholds))).T
        covariance = np.diag(variances)
        if self.shared:
            covariance[0, 1] = covariance[1, 0] = half_space_covariance(self.classes[0].tail_degrees, *thresholds)
        steps = loss[:, 1] - loss[:, 0]
        return loss[:, 0] + steps * shares, covariance * np.outer(steps, steps)


def mean_update(mean: Matrix, weight: Matrix | float, observed: Matrix, count: Vector | float) -> tuple[Matrix, Matrix]:
    """The posterior mean, and what the shift adds to the scatter (Dalton, eq. 10). Leading axes broadcast."""
    shift, share = observed - mean, np.asarray(count / (weight + count))[..., None]
    squares = shift[..., None] * shift[..., None, :]
    return mean + share * shift, np.asarray(weight)[..., None, None] * share[..., None] * squares


def wishart_log_normaliser(scatter: Matrix, degrees: Vector | float) -> Vector:
    """The inverse-Wishart's log normalising constant, without its powers of 2 and π, for one scatter or a stack."""
    gammas = scipy.special.gammaln(np.subtract.outer(degrees, np.arange(scatter.shape[-1])) / 2).sum(axis=-1)
    return gammas - degrees / 2 * np.linalg.slogdet(scatter)[1]


def squared_mahalanobis(whitener: Matrix, points: Matrix, centre: Vector) -> Vector:
    """Squared Mahalanobis distances of `points`, of shape (n, features), from `centre`."""
    whitened = whitener @ (points.T - centre[:, None])
    return np.einsum("ij,ij->j", whitened, whitened)
