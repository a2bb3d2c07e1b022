"""A classifier as plain data, from named raw columns to calls and probabilities. A lock stores one.

`_preparing/inputs.py` works out its features from a study's columns, and its `DecisionRule` does the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.bins import Binning
from bayesgui._core.scale import CodedScale, Indicators, LogScale
from bayesgui._core.signature import Signature
from bayesgui._study.columns import Column
from bayesgui._study.fitted import Fitted, GreyZoneEnds
from bayesgui._study.gap_models import best_to_measure
from bayesgui._study.preparation import Preparation
from bayesgui._study.scorers import BeliefScorer
from bayesgui._study.settings import ClassifierName
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.stored import Stored

INDETERMINATE = "indeterminate"
FAR_OUTSIDE = "far outside the observed range, so its class is a guess"
UNSEEN_LEVEL = "of a category that no training specimen had, so its class is a guess"


@dataclass(frozen=True, eq=False)
class Predictions:
    class_names: list[str]
    labels: Indices  # positions in `class_names`, or NO_CLASS where there is no call
    probabilities: Matrix  # (specimens, classes); NaN where there is no call
    far_outside: Mask
    has_unseen_level: Mask
    calls: Indices  # as `labels`; but by a grey zone, if there is one, within which they follow the last class
    feature_names: Sequence[str]
    is_lacking: Mask  # (specimens, features)
    measure_next: Indices  # the lacking feature that is likeliest to put the call right; or -1

    @property
    def call_names(self) -> list[str]:
        return [*self.class_names, INDETERMINATE]

    def call(self, row: int) -> str:
        return self.call_names[self.calls[row]]

    def chances_of_calls(self, rows: Indices | int) -> Vector:
        """The probability of the class that each row is called; NaN if it is called none."""
        calls = np.asarray(self.calls[rows])
        return np.where(calls < len(self.class_names), self.probabilities[rows, calls % len(self.class_names)], np.nan)

    def flag(self, row: int) -> str:
        """Why this specimen's call is a guess, if it is."""
        return UNSEEN_LEVEL if self.has_unseen_level[row] else FAR_OUTSIDE if self.far_outside[row] else ""


class Learnt(Stored, frozen=True):
    """What the recipes learnt from the training specimens, by column; NaN where there was nothing to learn."""

    below: Vector  # stands for a cell that is beyond a limit and does not say which, such as "<LOD"
    above: Vector
    halves: Vector  # of the smallest positive values
    typical: Vector | None  # by normalised marker: the specimen that quotients are taken against
    medians: Vector | None  # that fill in gaps


class Inputs(Stored, frozen=True):
    """How raw columns become the classifier's features."""

    columns: tuple[Column, ...]
    preparation: Preparation  # its positions, like `features`, are among these `columns`
    learnt: Learnt
    features: tuple[int, ...]

    @property
    def feature_names(self) -> list[str]:
        return [self.columns[position].name for position in self.features]


class Scaling(Stored, frozen=True):
    """From the user's units to the model's scale: logarithms and indicators, or bins, or a signature."""

    floors: Vector | None
    indicators: dict[int, Indicators]
    bin_edges: tuple[Vector, ...] = ()
    signature: Signature | None = None

    @classmethod
    def of(cls, scale: LogScale | Binning) -> Self:
        if isinstance(scale, Binning):
            return cls(None, {}, scale.edges)
        if isinstance(scale, Signature):
            return cls(None, {}, signature=scale)
        return cls(scale.floors, dict(scale.indicators) if isinstance(scale, CodedScale) else {})

    @cached_property
    def scale(self) -> LogScale | Binning:
        if self.floors is None:
            return self.signature or Binning(self.bin_edges)
        return CodedScale(self.floors, self.indicators) if self.indicators else LogScale(self.floors)


class DecisionRule(Stored, frozen=True):
    """How the features' values, in the user's units, become calls and probabilities."""

    class_names: tuple[str, ...]
    feature_names: tuple[str, ...]
    scaling: Scaling
    reach: Vector | None  # absurd values are clipped to this size: they would overflow, and their class is the same
    usual_range: tuple[Vector, Vector]  # beyond which a call is flagged
    fitted: Fitted
    posterior: BeliefScorer  # gives the probabilities, if `fitted` has none of its own
    grey_zone: GreyZoneEnds | None

    def scaled(self, points: Matrix) -> Matrix:
        return self.scaling.scale.forward(points if self.reach is None else points.clip(-self.reach, self.reach))

    def can_call(self, points: Matrix) -> Mask:
        is_known = ~np.isnan(points)
        return np.asarray(is_known.any(axis=1) if self.fitted.gaps else is_known.all(axis=1))

    def predict(self, points: Matrix) -> Predictions:
        """Classify `points`, of shape (specimens, features), each from the values that it has."""
        scale, is_called, is_lacking = self.scaling.scale, self.can_call(points), np.isnan(points)
        labels, probabilities = np.full(len(points), NO_CLASS), np.full((len(points), len(self.class_names)), np.nan)
        calls, measure_next = labels.copy(), np.full(len(points), -1)
        if is_called.any():
            scaled = self.scaled(points[is_called])
            labels[is_called] = calls[is_called] = self.fitted.calls(scaled)
            if self.grey_zone:
                calls[is_called] = self.grey_zone.calls(scaled, len(self.class_names))
            chances = self.fitted.probabilities or Fitted(self.posterior, gaps=self.fitted.gaps).probabilities
            assert chances
            probabilities[is_called] = chances(scaled).T
        rows = np.flatnonzero(is_lacking.any(axis=1))
        if isinstance(scale, Signature):
            measure_next[rows] = np.where(is_lacking[rows], scale.importances, -1).argmax(axis=1)
        elif (gaps := self.fitted.gaps) and len(rows):
            overlaps = gaps.overlaps(self.scaled(points[rows]), scale.term_features)
            measure_next[rows] = best_to_measure(overlaps, np.nan_to_num(probabilities[rows], nan=1), is_lacking[rows])
        (low, high), new = self.usual_range, scale.forward(points) if isinstance(scale, LogScale) else points
        is_far = np.any((new < low) | (new > high), axis=1)
        is_unseen = scale.has_unseen_level(points) if isinstance(scale, CodedScale) else np.zeros_like(is_far)
        flags = is_far & is_called, is_unseen & is_called
        return Predictions(
            list(self.class_names), labels, probabilities, *flags, calls, self.feature_names, is_lacking, measure_next
        )


class Predictor(Stored, frozen=True):
    name: ClassifierName
    inputs: Inputs
    rule: DecisionRule

    @cached_property
    def classifiers(self) -> dict[ClassifierName, Fitted]:
        """By name, the classifier and any that its cut-offs are built on."""
        fitted, grey_zone = self.rule.fitted, self.rule.grey_zone or ()
        bases = {each.cut_off.base: each.base for each in (fitted, *grey_zone) if each.cut_off}
        return bases | {self.name: fitted}
