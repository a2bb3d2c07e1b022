"""Classify specimens with the headline classifier."""

from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.scale import LogScale
from bayesgui._fitting.fitted import Fitted
from bayesgui._fitting.sample import Sample
from bayesgui._limits import LARGEST_VALUE
from bayesgui._study.specimens import NO_CLASS

FAR_OUTSIDE = "far outside the observed range, so its class is a guess"
# Beyond the observed range by this share of its width.
_FAR = 0.5


@dataclass(frozen=True, eq=False)
class Predictions:
    class_names: list[str]
    labels: Indices  # positions in `class_names`, or NO_CLASS where a value is missing
    probabilities: Matrix  # (specimens, classes); NaN where a value is missing
    far_outside: Mask


def predict(sample: Sample, fitted: Fitted, points: Matrix) -> Predictions:
    """`points` hold the sample's features, in the user's units."""
    model, complete = sample.model, ~np.isnan(points).any(axis=1)
    labels, probabilities = np.full(len(points), NO_CLASS), np.full((len(points), len(sample.classes)), np.nan)
    if complete.any():
        scaled = scaled_within_reach(sample, points[complete])
        labels[complete] = fitted.rule(scaled)
        own = fitted.probabilities
        probabilities[complete] = own(scaled).T if own else model.posterior.probabilities(scaled)

    low, high = usual_range(sample)
    new = model.scale.forward(points) if isinstance(model.scale, LogScale) else points
    far = np.any((new < low) | (new > high), axis=1)
    return Predictions(sample.class_names, labels, probabilities, far & complete)


def usual_range(sample: Sample) -> tuple[Vector, Vector]:
    """Each feature's two limits, beyond which a prediction is flagged; as logarithms where it is logged."""
    seen = sample.model.points if isinstance(sample.model.scale, LogScale) else sample.points
    low, high = seen.min(axis=0), seen.max(axis=0)
    return low - _FAR * (high - low), high + _FAR * (high - low)


def scaled_within_reach(sample: Sample, points: Matrix) -> Matrix:
    """Distances from an absurd value would overflow, and its class no longer depends on just how absurd it is."""
    largest = np.abs(sample.points).max(axis=0)
    reach = 1e15 * np.where(largest, largest, 1).clip(max=LARGEST_VALUE)
    return sample.model.scale.forward(points if sample.model.spec.is_discrete else points.clip(-reach, reach))
