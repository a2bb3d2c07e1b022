"""Views that take in every feature at once: the discriminant directions, and the classifier's score."""

from dataclasses import replace

import numpy as np

from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.separation import discriminant_directions
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.fitted import Fitted
from bayesgui._fitting.matrix import matrix_of
from bayesgui._fitting.sample import Sample
from bayesgui._presenting.charts.axes import LINEAR, Axis, LogAxis
from bayesgui._presenting.charts.dots import swarm
from bayesgui._presenting.charts.marks import Mark
from bayesgui._presenting.charts.plane import Plane
from bayesgui._presenting.charts.view import Placement, View, axis_title
from bayesgui._study.settings import ClassifierName
from bayesgui._wording import listed, shortened

_LARGEST_SCORE = 1e12  # a classifier that is certain may score infinity
_CROWDED = 12  # if the largest score is this many times the median one, a linear axis hides the rest


class Discriminants:
    def __init__(self, sample: Sample) -> None:
        if sample.model.spec.is_discrete or len(sample.features) < 2:
            raise InputError("Discriminant directions need two features or more, and a model without bins.")
        self.directions = discriminant_directions(sample.model.fitting_points, sample.labels, sample.positive)
        complete, points = _scaled_specimens(sample)
        positions = np.full((len(complete), 2), np.nan)
        positions[complete] = (points - self.directions.centre) @ self.directions.onto
        weights = np.abs(self.directions.onto) * sample.model.fitting_points.std(axis=0)[:, None]
        x, y = (_heaviest(sample.feature_names, column) for column in weights.T)
        second = "Second discriminant" if len(sample.classes) > 2 else "Where the spreads differ"
        labels = f"First discriminant (mostly {x})", f"{second} (mostly {y})"
        self.placement = Placement(sample.study.specimens.keys, positions, labels)


class DiscriminantPlane(Plane):
    def __init__(self, sample: Sample, view: View, discriminants: Discriminants) -> None:
        super().__init__(sample, replace(view, features=tuple(sample.features[:2].tolist())))  # any will do
        self._directions = discriminants.directions

    def scaled(self, shown: Matrix) -> Matrix:
        return self._directions.centre + shown @ self._directions.back

    def densities(self) -> list[Mark]:
        return []


def scores_of(sample: Sample, fitted: Fitted) -> Vector:
    """Of every specimen. With two classes, it is above zero where the positive one is called.

    With more, it is above zero where the specimen's own class is called, or for one that has none, its likeliest.
    """
    complete, points = _scaled_specimens(sample)
    scores = fitted.scores(points).clip(-_LARGEST_SCORE, _LARGEST_SCORE)
    labels = sample.study.specimens.labels[complete]
    if len(sample.classes) == 2:
        towards = np.full(len(points), sample.positive)
    else:
        towards = np.where(np.isin(labels, sample.classes), np.searchsorted(sample.classes, labels), scores.argmax(0))
    is_own = np.arange(len(scores))[:, None] == towards
    margins = np.full(len(complete), np.nan)
    margins[complete] = scores[towards, np.arange(len(points))] - np.where(is_own, -np.inf, scores).max(axis=0)
    return margins


def score_axis(scores: Vector) -> Axis:
    sizes = np.abs(scores[np.isfinite(scores)])
    typical = float(np.median(sizes))
    if not typical or sizes.max() <= _CROWDED * typical:
        return LINEAR
    return LogAxis(10 ** np.floor(np.log10(typical)), signed=True)


def score_placement(sample: Sample, name: ClassifierName, scores: Vector, axis: Axis) -> Placement:
    positions, ticks = swarm(sample.study, scores, axis)
    whose = f"'{shortened(sample.class_names[sample.positive])}'" if len(sample.classes) == 2 else "its own class"
    label = axis_title(f"{CLASSIFIERS[name].label}'s score for {whose}", axis)
    return Placement(sample.study.specimens.keys, positions, ("", label), (ticks, None))


def _scaled_specimens(sample: Sample) -> tuple[Mask, Matrix]:
    """Which specimens of the study have every value, and those on the model's scale."""
    values = matrix_of(sample.study, features=sample.features)
    complete = np.isnan(values).sum(axis=1) == 0
    return complete, sample.model.scale.forward(values[complete])


def _heaviest(names: list[str], weights: Vector) -> str:
    return listed([shortened(names[column], 18) for column in np.argsort(-weights)[:2]])
