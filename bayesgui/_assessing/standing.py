"""What is known of a test, in the few numbers that a decision to stop needs."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.estimation.estimate import LossEstimate


class Rate(NamedTuple):
    """A proportion with a beta posterior."""

    mean: Matrix
    variances: Matrix  # what each class adds, on the last axis

    @property
    def variance(self) -> Matrix:
        return self.variances.sum(axis=-1)

    def chance_below(self, limit: Matrix | float) -> Matrix:
        total = np.maximum(self.mean * (1 - self.mean) / self.variance - 1, 1e-3)
        return scipy.special.betainc(self.mean * total, (1 - self.mean) * total, np.clip(limit, 0, 1))


@dataclass(frozen=True, eq=False)
class Standing:
    """Classes are on the last axis. An axis before it holds simulated studies, or other cut-offs."""

    errors: Matrix
    wrong_side: Matrix  # the part of those that crosses between the positive class and the rest
    worth: Matrix  # each is known as well as from counting so many specimens
    shares: Matrix
    positive: int
    auc: Matrix | float = 0.5
    auc_sizes: tuple[Matrix | float, Matrix | float] = (1e-9, 1e-9)  # what the two sides are worth for that

    @classmethod
    def of(cls, errors: LossEstimate, wrong_side: LossEstimate, shares: Vector, positive: int) -> Self:
        means, crossings = (
            np.array([loss.mean for loss in each.by_class]).clip(1e-9, 1 - 1e-9) for each in (errors, wrong_side)
        )
        variances = np.array([max(loss.rms**2, 1e-18) for loss in errors.by_class])
        return cls(means, crossings, np.maximum(means * (1 - means) / variances - 2, 0), shares, positive)

    @property
    def is_positive(self) -> Mask:
        return np.arange(self.errors.shape[-1]) == self.positive

    @property
    def error(self) -> Rate:
        return self._mixed(self.errors, self.shares)

    @property
    def missed(self) -> Rate:
        return self._mixed(self.wrong_side, self.is_positive * 1.0)

    @property
    def false_alarms(self) -> Rate:
        return self._mixed(self.wrong_side, self.shares * ~self.is_positive)

    def class_error(self, label: int) -> Rate:
        return self._mixed(self.errors, np.eye(self.errors.shape[-1])[label])

    def _mixed(self, rates: Matrix, weights: Matrix) -> Rate:
        weights = weights / weights.sum(axis=-1, keepdims=True)
        return Rate((weights * rates).sum(axis=-1), weights**2 * rates * (1 - rates) / (self.worth + 2))
