"""Choosing a threshold on one marker, or on P(positive | x)."""

from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.roc import ThresholdCriterion, Thresholds


@dataclass(frozen=True, eq=False)
class CutOffChooser:
    """Chooses the direction and the cut, on the sample or on many resamples of it at once."""

    values: Vector
    is_positive: Mask
    may_be_lower: bool  # a marker may be lower in the positive class; a probability may not
    aim: ThresholdCriterion | float  # the criterion to maximise, or a fixed cut-off

    def choose(self, times: Matrix | None = None) -> tuple[Matrix, Matrix]:
        """The direction as a sign, and the threshold on sign × value; one of each for every row of `times`."""
        return self._choose(Thresholds.of(self.values, self.is_positive, times))

    def rates(self, sign: int, cut: float) -> Vector:
        """Sensitivity and specificity on the sample."""
        return Thresholds.of(sign * self.values, self.is_positive).rates_at(cut)

    def optimism(self, times: Matrix) -> Vector:
        """Efron's bootstrap optimism of the sensitivity and specificity, with a row of `times` for each resample."""
        whole, resampled = (Thresholds.of(self.values, self.is_positive, each) for each in (None, times))
        signs, cuts = self._choose(resampled)
        apparent, real = (
            np.where(signs > 0, each.rates_at(cuts), each.mirrored().rates_at(cuts)) for each in (resampled, whole)
        )
        return (apparent - real).mean(axis=1)

    def _choose(self, rising: Thresholds) -> tuple[Matrix, Matrix]:
        falls = (rising.auc < 0.5) & self.may_be_lower
        signs = np.where(falls, -1, 1)
        if not callable(self.aim):
            return signs, signs * self.aim
        cuts = rising.best_cut(self.aim)
        return signs, np.where(falls, rising.mirrored().best_cut(self.aim), cuts) if falls.any() else cuts
