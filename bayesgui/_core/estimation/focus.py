"""Importance sampling along one normal coordinate. Far from a boundary, a point tells nothing that is not known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy
from numpy.typing import NDArray

from bayesgui._core.arrays import Vector
from bayesgui._core.estimation.points import LEVELS, normal_quantiles

_SHARE = 0.75  # of the points; the rest stay put, so that none weighs more than four
_STRATUM_BITS = 8
_GRID = np.linspace(-8, 8, 321)
_STRATUM_ENDS = np.linspace(0, 1, (LEVELS >> _STRATUM_BITS) + 1)
_MARGIN, _NARROWEST = 1.6, 0.2
_LARGEST_USEFUL_WEIGHT = 0.9


@dataclass(frozen=True)
class Focus:
    """Most points are drawn from this normal distribution. By default it is the true one."""

    centre: float = 0.0
    width: float = 1.0

    @classmethod
    def on(cls, places: Vector) -> Self:
        """Where a pilot found its telling points, if they are close enough together for that to pay."""
        centre = float(places.mean())
        reach = float(np.mean((places - centre) ** 4)) ** 0.25  # stragglers count, as they would weigh the most
        focus = cls(centre, min(max(_MARGIN * reach, _NARROWEST), 1))
        return focus if focus.weights(places).mean() <= _LARGEST_USEFUL_WEIGHT else cls()

    def moved(self, distance: float) -> Self:
        return self if self == Focus() else type(self)(self.centre + distance, self.width)

    def drawn(self, levels: NDArray[np.uint16]) -> tuple[Vector, Vector]:
        """Normal variates, and their weights. They keep the order of `levels`, and so the balance of Sobol points."""
        if self == Focus():
            return normal_quantiles(levels), np.ones(len(levels))
        starts, lengths = self._strata
        stratum, within = levels >> _STRATUM_BITS, levels & (2**_STRATUM_BITS - 1)
        weights = lengths.take(stratum)
        return normal_quantiles((starts.take(stratum) + (within + 0.5) * weights).astype(np.uint16)), weights

    @cached_property
    def _strata(self) -> tuple[Vector, Vector]:
        """Equally often sampled stretches of the true distribution: the first level of each, and its stretch."""
        true = scipy.special.ndtr(_GRID)
        sampled = (1 - _SHARE) * true + _SHARE * scipy.special.ndtr((_GRID - self.centre) / self.width)
        ends = np.interp(_STRATUM_ENDS, sampled, true) * LEVELS
        return ends[:-1], np.diff(ends) / 2**_STRATUM_BITS

    def weights(self, places: Vector) -> Vector:
        """About those of `drawn`: the true density over the one that is sampled."""
        focused = np.exp((places**2 - ((places - self.centre) / self.width) ** 2) / 2) / self.width
        return 1 / (1 - _SHARE + _SHARE * focused)
