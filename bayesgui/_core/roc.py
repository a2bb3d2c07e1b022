"""ROC curves, their areas and their bands."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.intervals import ENDS, wilson
from bayesgui._core.thresholds import Thresholds

_MOST_POINTS = 400
BAND_RATES = np.linspace(0, 1, 201)  # the false positive rates at which a band is given


@dataclass(frozen=True, eq=False)
class Curve:
    false_positive_rate: Vector
    sensitivity: Vector
    auc: float

    @classmethod
    def of(cls, scores: Vector, is_positive: Mask, weights: Vector | None = None) -> Self:
        cuts = Thresholds.of(scores, is_positive, weights)
        kept = np.unique(np.linspace(0, len(cuts.values), _MOST_POINTS).round().astype(int))[::-1]
        return cls(1 - cuts.specificity[kept], cuts.sensitivity[kept], float(cuts.auc))

    def towards(self, other: "Curve", share: float) -> "Curve":
        """Moved at right angles to the diagonal, which moves its area by the same share."""
        places = np.union1d(self._places, other._places)
        own, others = (np.interp(places, each._places, each.sensitivity) for each in (self, other))
        sensitivity = own + share * (others - own)
        return Curve((places - sensitivity).clip(0, 1), sensitivity, self.auc + share * (other.auc - self.auc))

    def band(self, positives: float, negatives: float) -> Matrix:
        """Pointwise 95% limits of the sensitivity: the envelope of each point's joint Wilson region."""
        angles, rates = np.linspace(0, np.pi / 2, 13)[:, None], []
        for z, outermost in zip(ENDS, (np.min, np.max), strict=True):
            x = wilson(self.false_positive_rate, negatives, -z * np.cos(angles))
            y = wilson(self.sensitivity, positives, z * np.sin(angles))
            shifted = [np.interp(BAND_RATES, *each, left=0, right=1) for each in zip(x, y, strict=True)]
            rates.append(outermost(shifted, axis=0))
        return np.array(rates)

    def to_dict(self) -> dict[str, object]:
        rates = {"false_positive_rate": self.false_positive_rate.tolist(), "sensitivity": self.sensitivity.tolist()}
        return {**rates, "auc": self.auc}

    @property
    def _places(self) -> Vector:
        return self.false_positive_rate + self.sensitivity


def placements(scores: Vector, is_positive: Mask) -> Vector:
    """The share of the other side that each specimen is ranked rightly against. Either side's mean is the AUC."""
    cuts = Thresholds.of(scores, is_positive)
    place = np.searchsorted(cuts.values, scores)
    rates = cuts.specificity, cuts.sensitivity
    return np.where(is_positive, *((rate[place] + rate[place + 1]) / 2 for rate in rates))


def delong_variance(placed: Vector, is_positive: Mask) -> float:
    """Of an AUC from its placements, or of a paired difference from theirs (DeLong and others, 1988)."""
    sides = placed[is_positive], placed[~is_positive]
    return sum(float(side.var(ddof=1)) / len(side) for side in sides) if min(map(len, sides)) > 1 else 0.0
