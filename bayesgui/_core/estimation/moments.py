"""What every estimator returns: the posterior mean and covariance of the class losses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self, TypeAlias

import numpy as np

from bayesgui._core.arrays import Matrix, Vector

REPLICATES = 8

# The loss of deciding on points of shape (n, features) that belong to one class.
ClassLoss: TypeAlias = Callable[[Matrix], Vector]


@dataclass(frozen=True, eq=False)
class Moments:
    """Row r leaves replicate r out, so the rows give the jackknife standard error of anything derived."""

    means: Matrix  # (replicates, classes)
    covariances: Matrix  # (replicates, classes, classes)

    @classmethod
    def exact(cls, means: Vector, covariance: Matrix) -> Self:
        return cls(np.tile(means, (REPLICATES, 1)), np.tile(covariance, (REPLICATES, 1, 1)))

    @classmethod
    def zeros(cls, class_count: int) -> Self:
        return cls(np.zeros((REPLICATES, class_count)), np.zeros((REPLICATES, class_count, class_count)))

    def blended(self, other: Self, share: float) -> Self:
        """The average with an independent estimate that did `share` of the total work."""
        return type(self)(
            self.means + share * (other.means - self.means),
            self.covariances + share * (other.covariances - self.covariances),
        )


class Sampler(Protocol):
    def sample(self, points: int) -> Moments:
        """An unbiased estimate from about this many fresh points per class."""


def leave_one_out(values: Matrix) -> Matrix:
    """Means over the first axis, the replicates, with each left out in turn."""
    return (values.sum(axis=0) - values) / (REPLICATES - 1)


def jackknife_error(rows: Matrix) -> Matrix:
    deviations = rows - rows[0]  # exact rows then give exactly zero
    deviations -= deviations.sum(axis=0) / REPLICATES
    return np.sqrt((deviations * deviations).sum(axis=0) * ((REPLICATES - 1) / REPLICATES))
