"""A prior or a posterior: a mixture of conjugate models, together with the class probabilities."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.family import ClassDensities, ConjugateModel
from bayesgui._core.gaussian import GaussianModel


@dataclass(frozen=True, eq=False)
class ClassProbability:
    """How common each class is: `known` proportions, or the weights of a Dirichlet."""

    weights: Vector
    known: bool = False

    @property
    def mean(self) -> Vector:
        return self.weights / self.weights.sum()

    @cached_property
    def log_means(self) -> Matrix:
        """The log of each class's mean probability, as a column to add to scores of shape (classes, n)."""
        return np.log(self.mean)[:, None]

    @property
    def covariance(self) -> Matrix:
        spread = np.diag(self.mean) - np.outer(self.mean, self.mean)
        return spread * (0 if self.known else 1 / (self.weights.sum() + 1))

    def updated(self, counts: Indices | Vector) -> Self:
        return self if self.known else replace(self, weights=self.weights + counts)

    def draw(self, count: int, rng: np.random.Generator) -> Matrix:
        return np.tile(self.mean, (count, 1)) if self.known else rng.dirichlet(self.weights, count)


@dataclass(frozen=True, eq=False)
class Belief:
    """A weighted list of conjugate models, and the class probabilities. A single prior is a list of one."""

    models: tuple[ConjugateModel, ...]
    weights: Vector
    class_probability: ClassProbability

    @classmethod
    def single(cls, model: ConjugateModel, class_probability: ClassProbability) -> Self:
        return cls((model,), np.ones(1), class_probability)

    @property
    def class_count(self) -> int:
        return len(self.class_probability.weights)

    @property
    def gaussians(self) -> tuple[GaussianModel, ...]:
        """The models, typed as Gaussian ones; empty if the belief is of another family."""
        return tuple(model for model in self.models if isinstance(model, GaussianModel))

    @property
    def improper_classes(self) -> list[int]:
        """The classes whose distribution is improper under any of the models."""
        return sorted({label for model in self.models for label in model.improper_classes})

    def updated(self, points: Matrix, labels: Indices) -> Self:
        """The posterior after seeing `points`, whose `labels` are class numbers."""
        groups = split_by_class(points, labels, self.class_count)
        models = tuple(model.updated(groups) for model in self.models)
        weights = self.weights
        if len(models) > 1:
            gains = [new.log_normaliser - old.log_normaliser for new, old in zip(models, self.models, strict=True)]
            weights = normalised_exp(np.log(weights) + gains)
        return type(self)(models, weights, self.class_probability.updated(np.array([len(group) for group in groups])))

    def pruned(self, least_weight: float) -> Self:
        """This belief without the models lighter than `least_weight`, which cost time and change little."""
        kept = np.flatnonzero(self.weights >= least_weight)
        weights = self.weights[kept]
        return replace(self, models=tuple(self.models[index] for index in kept), weights=weights / weights.sum())

    @cached_property
    def densities(self) -> ClassDensities:
        return type(self.models[0]).densities(self.models, self.weights)

    def log_scores(self, points: Matrix) -> Matrix:
        """ln P(class | x), up to a constant for each point; shape (classes, n)."""
        scores = self.densities.logarithms(points)
        scores += self.class_probability.log_means
        return scores

    def probabilities(self, points: Matrix) -> Matrix:
        """P(class | x), shape (n, classes)."""
        return normalised_exp(self.log_scores(points)).T


def split_by_class(points: Matrix, labels: Indices, class_count: int) -> list[Matrix]:
    return [points[labels == index] for index in range(class_count)]


def normalised_exp(logarithms: Matrix) -> Matrix:
    """The softmax along the first axis."""
    shares = np.exp(logarithms - logarithms.max(axis=0))
    return shares / shares.sum(axis=0)
