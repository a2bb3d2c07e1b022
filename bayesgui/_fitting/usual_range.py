"""How far from the specimens a value may lie before its prediction is flagged."""

from bayesgui._core.arrays import Vector
from bayesgui._core.scale import LogScale
from bayesgui._fitting.prediction import _FAR
from bayesgui._fitting.sample import Sample


def usual_range(sample: Sample) -> tuple[Vector, Vector]:
    """Each feature's two limits, as logarithms where it is logged."""
    seen = sample.model.points if isinstance(sample.model.scale, LogScale) else sample.points
    low, high = seen.min(axis=0), seen.max(axis=0)
    return low - _FAR * (high - low), high + _FAR * (high - low)
