"""Calibration of a classifier's probabilities, by one slope that is learnt from held-out specimens."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector

# The prior of the slope is log-normal. A curved classifier needs a little more, to make up for the bend.
MEDIAN_SLOPES, SLOPE_SPREAD = {False: 1.0, True: 1.1}, 0.2
_STEPS = np.linspace(-6, 6, 49)  # in spreads
_MOST_SPECIMENS = 5_000  # tell one slope well enough


@dataclass(frozen=True)
class Tempering:
    """Multiplies log-odds s by `slope`. If it `bends`, they first become 2 asinh(s / 2), which tames wild ones."""

    slope: float
    bends: bool

    @classmethod
    def fit(cls, log_scores: Matrix, labels: Indices, bends: bool) -> Self:
        """The slope's posterior mean, given held-out `log_scores` of shape (classes, n)."""
        stride = len(labels) // _MOST_SPECIMENS + 1
        scores, labels = cls(1, bends)(log_scores[:, ::stride]).clip(min=-30), labels[::stride]
        slopes: Vector = MEDIAN_SLOPES[bends] * np.exp(SLOPE_SPREAD * _STEPS)
        totals = np.log(np.exp(slopes[:, None, None] * scores).sum(axis=1)).sum(axis=1)
        log_weights = slopes * scores[labels, np.arange(len(labels))].sum() - totals - _STEPS**2 / 2
        return cls(float(np.average(slopes, weights=np.exp(log_weights - log_weights.max()))), bends)

    def __call__(self, log_scores: Matrix) -> Matrix:
        """Calibrated scores of shape (classes, n). The likeliest class stays the likeliest."""
        behind = log_scores - log_scores.max(axis=0)
        return np.asarray(self.slope * (2 * np.arcsinh(behind / 2) if self.bends else behind))
