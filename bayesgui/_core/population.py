"""A known Gaussian population: the truth that simulations and practice measure against."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector, has_gaps
from bayesgui._core.belief import Belief
from bayesgui._core.densities import Ellipsoids
from bayesgui._core.estimation.points import LONGEST_RUN, normal_quantiles, shifted_sobol
from bayesgui._core.family import Rule
from bayesgui._core.half_space import LinearRule
from bayesgui._core.rules import best_class


@dataclass(frozen=True, eq=False)
class Population:
    shares: Vector
    means: Matrix  # (classes, features)
    covariances: Matrix  # (classes, features, features)

    @classmethod
    def draw_from(cls, belief: Belief, rng: np.random.Generator) -> Self:
        """One population that a proper Gaussian `belief` allows."""
        model = belief.gaussians[rng.choice(len(belief.weights), p=belief.weights)]
        means, covariances = [], []
        for index, each in enumerate(model.classes):
            if index == 0 or not model.shared:
                root = np.linalg.cholesky(each.scatter) @ each.draw_covariance_roots(1, rng)[0]
            means.append(each.mean + root @ rng.standard_normal(each.dimensions) / np.sqrt(each.mean_weight))
            covariances.append(root @ root.T)
        return cls(belief.class_probability.draw(1, rng)[0], np.array(means), np.array(covariances))

    @cached_property
    def roots(self) -> Matrix:
        # Barely proper beliefs draw covariances that rounding would make singular.
        return np.linalg.cholesky(self.covariances * (1 + 1e-12 * np.eye(self.means.shape[1])))

    @cached_property
    def _ellipsoids(self) -> Ellipsoids:
        return Ellipsoids(self.means, self.roots)

    def draw_labels(self, count: int, rng: np.random.Generator) -> Indices:
        return rng.choice(len(self.shares), count, p=self.shares)

    def draw_points(self, labels: Indices, rng: np.random.Generator) -> Matrix:
        normals = rng.standard_normal((len(labels), self.means.shape[1]))
        return self.means[labels] + np.einsum("nij,nj->ni", self.roots[labels], normals)

    def log_scores(self, points: Matrix) -> Matrix:
        """ln P(class | x), up to a constant for each point; shape (classes, n)."""
        peaks = np.log(self.shares) - self._ellipsoids.log_volumes
        if has_gaps(points):
            distances, lost = self._ellipsoids.marginals(points)
            return peaks[:, None] + lost - distances / 2
        return peaks[:, None] - self._ellipsoids.squared_distances(points) / 2

    def bayes_rule(self, points: Matrix) -> Indices:
        return best_class(self.log_scores(points))

    def error_of(self, rule: Rule, rng: np.random.Generator) -> float:
        """The true error: exact for a linear rule, and otherwise good to about 0.001."""
        if isinstance(rule, LinearRule):
            spreads = np.linalg.norm(rule.coefficients @ self.roots, axis=1) + 1e-300
            scores = self.means @ rule.coefficients + rule.intercept
            return float(self.shares @ scipy.special.ndtr(np.array([1, -1]) * scores / spreads))
        size = self.means.shape[1]
        runs, length = (1, 2**12) if size <= 2 else (2, LONGEST_RUN)
        normals = normal_quantiles(shifted_sobol(size, runs, length, rng))
        errors = [
            np.mean(rule((root @ normals + mean[:, None]).T) != label)
            for label, (mean, root) in enumerate(zip(self.means, self.roots, strict=True))
        ]
        return float(self.shares @ errors)


def draw_studies(belief: Belief, labels: Indices, count: int, rng: np.random.Generator) -> Matrix:
    """Specimens with these `labels` from `count` populations that `belief` allows: (count, labels, features)."""
    counts = rng.multinomial(count, belief.weights).tolist()
    studies = [model.draw_studies(labels, drawn, rng) for model, drawn in zip(belief.models, counts, strict=True)]
    return np.concatenate(studies)
