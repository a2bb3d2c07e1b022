"""The discrete model: Dirichlet beliefs about each class's bin probabilities."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.family import ConjugateModel, PredictiveTest, Rule
from bayesgui._core.gaps import RuleWithGaps
from bayesgui._errors import InputError


@dataclass(frozen=True, eq=False)
class DiscreteModel(ConjugateModel):
    """Dirichlet `bin_weights` of shape (classes, bins). A point is one column that holds its bin number, from 0."""

    bin_weights: Matrix

    @property
    def bin_count(self) -> int:
        return self.bin_weights.shape[1]

    @property
    def bin_probabilities(self) -> Matrix:
        return self.bin_weights / self.bin_weights.sum(axis=1, keepdims=True)

    @property
    def bins(self) -> Matrix:
        """Every possible point."""
        return np.arange(self.bin_count, dtype=float)[:, None]

    def updated(self, groups: Sequence[Matrix]) -> Self:
        counts = [np.bincount(self.bin_numbers(points), minlength=self.bin_count) for points in groups]
        return type(self)(self.bin_weights + counts)

    @property
    def log_normaliser(self) -> float:
        log_gamma = scipy.special.gammaln
        return float(log_gamma(self.bin_weights).sum() - log_gamma(self.bin_weights.sum(axis=1)).sum())

    @classmethod
    def densities(cls, models: Sequence[Self], weights: Vector) -> Self:
        if len(models) == 1:
            return models[0]
        return cls(np.average([each.bin_probabilities for each in models], axis=0, weights=weights))

    def draw_studies(self, labels: Indices, count: int, rng: np.random.Generator) -> Matrix:
        chances = np.stack([rng.dirichlet(weights, count) for weights in self.bin_weights], axis=1)
        return rng.multinomial(1, chances[:, labels]) @ self.bins

    @property
    def worth(self) -> float:
        return float(self.bin_weights.sum())

    @property
    def improper_classes(self) -> list[int]:
        return np.flatnonzero(self.bin_weights.sum(axis=1) <= 0).tolist()

    @property
    def is_vague(self) -> bool:
        return False

    def predictive_tests(self, groups: Sequence[Matrix]) -> Iterator[PredictiveTest]:
        """No tests, since bin weights have no units to be wrong about."""
        return iter(())

    def exact_moments(self, rule: Rule, loss: Matrix) -> tuple[Vector, Matrix]:
        losses = rule.expected(loss, self.bins) if isinstance(rule, RuleWithGaps) else loss[:, rule(self.bins)]
        means, variances = self.loss_moments(losses)
        return means, np.diag(variances)

    def logarithms(self, points: Matrix) -> Matrix:
        return np.log(np.maximum(self.bin_probabilities, np.finfo(float).tiny))[:, self.bin_numbers(points)]

    def bin_numbers(self, points: Matrix) -> Indices:
        if points.shape[1] != 1 or not np.isin(points, self.bins).all():
            raise InputError(
                f"This discrete prior needs one feature that holds bin numbers from 0 to {self.bin_count - 1}."
            )
        return points[:, 0].astype(int)

    def loss_moments(self, bin_losses: Matrix) -> tuple[Vector, Vector]:
        """Exact mean and variance of each class's loss, given its loss in each bin."""
        means = (self.bin_probabilities * bin_losses).sum(axis=1)
        spread = (self.bin_probabilities * (bin_losses - means[:, None]) ** 2).sum(axis=1)
        return means, spread / (self.bin_weights.sum(axis=1) + 1)


def distribution_free_bound(sample_size: int) -> float:
    """Bound on the RMS of leave-one-out for the histogram rule (Dalton, eq. 1)."""
    return math.sqrt((1 + 6 / math.e) / sample_size + 6 / math.sqrt(math.pi * (sample_size - 1)))
