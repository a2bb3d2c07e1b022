"""A value with its 95% interval, and how each kind is written."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._wording import estimated, number, percent, range_text


@dataclass(frozen=True)
class Measure:
    value: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, value: ArrayLike, interval: ArrayLike) -> Self:
        low, high = np.asarray(interval, float).tolist()
        return cls(np.asarray(value, float).item(), (low, high))

    @property
    def text(self) -> str:
        low, high = map(self._figure, self.interval)
        return f"{self._figure(self.value)} ({low}{' to ' if self.interval[0] < 0 else '–'}{high})"

    def to_dict(self) -> dict[str, Any]:
        """JSON has no infinity."""
        value, *interval = (each if math.isfinite(each) else None for each in (self.value, *self.interval))
        return {"value": value, "interval": interval}

    @property
    def _is_narrow(self) -> bool:
        return self.interval[1] - self.interval[0] < 0.08

    def _figure(self, value: float) -> str:
        return f"{value:z.{3 if self._is_narrow else 2}f}".replace("-", "−")


class Proportion(Measure):
    """An estimate, which is never claimed to be all or nothing."""

    @property
    def text(self) -> str:
        decimals = int(self._is_narrow)
        return f"{estimated(self.value, decimals)} ({range_text(*self.interval, decimals)})"


class Share(Measure):
    """As counted."""

    @property
    def text(self) -> str:
        decimals = int(self._is_narrow)
        return f"{percent(self.value, decimals)} ({range_text(*self.interval, decimals)})"


class PercentagePoints(Measure):
    """A difference between two proportions, in percentage points."""

    def _figure(self, value: float) -> str:
        return f"{100 * value:z.{int(self._is_narrow)}f}".replace("-", "−")


class Ratio(Measure):
    def _figure(self, value: float) -> str:
        if value > 10_000 or 0 < value < 0.001:
            return "∞" if math.isinf(value) else "over 10,000" if value > 1 else "under 0.001"
        return number(value, 2) if value >= 10 or value == 0 else f"{value:#.2g}"
