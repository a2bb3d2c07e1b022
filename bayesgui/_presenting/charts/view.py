"""What part of a study the scatter plot shows, where its specimens stand in it, and the view that suits a study."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.gaps import with_means_in_gaps
from bayesgui._core.gaussian_priors import LabTerms
from bayesgui._core.scale import LogScale
from bayesgui._core.separation import best_pair
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.fates import as_far_as_known
from bayesgui._preparing.matrix import complete_rows, eligible_rows, matrix_of, recipes_of
from bayesgui._preparing.recipe_steps import title_of
from bayesgui._presenting.charts.axes import LINEAR, Axes, Axis, Range, Ticks, axis_for
from bayesgui._presenting.charts.marks import padded
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study

Kind: TypeAlias = Literal["features", "directions", "score"]
KINDS: dict[Kind, str] = {
    "features": "The features",
    "directions": "Discriminant directions",
    "score": "Score by class",
}

# Each classifier's name is also a layer: its boundary.
LAYERS = {
    "shading": "Class probability",
    "pointwise": "Pointwise error, 1 − max P(class | x)",
    "effective": "Effective densities",
    "fitted": "Fitted densities",
    "prior": "Prior",
    "misclassified": "Misclassified",
    "truth": "True population",
    "batches": "Batches",
}
HIDDEN_AT_FIRST = frozenset({"pointwise", "effective", "fitted", "prior", "truth"})
_DENSITIES = ("effective", "fitted", "prior", "truth")
RIVALS = "rivals"  # the boundaries of all classifiers but the headline's
DOT_PLOT = "dots"  # a layer of the window alone, beside the densities of one feature

_SPREADS_IN_VIEW = 4.5  # either side of a prior's centre, which leaves room for its doubt
FURTHEST = 1e30  # some classifiers refuse a value that single precision cannot hold
_FEW_LEVELS = 5
_FINEST = 1e-14  # range, as a share of its ends

# With one feature, probabilities run from 0 to 1 and the specimens lie in strips beneath.
STRIP_RANGE: Range = (-0.62, 1.3)
_STRIPS_TOP, _STRIPS_HEIGHT = -0.22, 0.38
_PROBABILITY_TICKS: Ticks = tuple((value, f"{value:g}") for value in (0, 0.25, 0.5, 0.75, 1))


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the specimens stand, and what the axes are called."""

    keys: Indices
    positions: Matrix  # (specimens, 2); NaN where a value is missing
    labels: tuple[str, str] = ("", "")
    ticks: tuple[Ticks | None, Ticks | None] = (None, None)  # names, in place of numbers

    def of_keys(self, keys: Indices) -> Self:
        positions, known = np.full((len(keys), 2), np.nan), np.isin(keys, self.keys)
        positions[known] = self.positions[np.searchsorted(self.keys, keys[known])]
        return replace(self, keys=keys, positions=positions)


@dataclass(frozen=True)
class View:
    """What the scatter plot shows: its features, ranges, axes and layers."""

    features: tuple[int, ...]  # of the study: x and y, or x alone
    x_range: Range = (0.0, 10.0)
    y_range: Range = (0.0, 10.0)
    hidden: frozenset[str] = HIDDEN_AT_FIRST
    columns: int = 160  # of the grid on which boundaries and shading are worked out
    axes: Axes = (LINEAR, LINEAR)
    kind: Kind = "features"  # any other keeps `features` only to come back to

    @classmethod
    def of(cls, study: Study, features: Sequence[int]) -> Self:
        """A view of the first one or two of `features` on linear axes, fitted to the specimens."""
        return cls((0, 1)).showing(study, features[:2], [False, False])

    @property
    def is_strip(self) -> bool:
        return self.kind == "features" and len(self.features) == 1

    @property
    def has_margins(self) -> bool:
        """Whether a specimen that lacks one of its values is drawn at the edge."""
        return self.kind == "features" and len(self.features) == 2

    @property
    def ranges(self) -> tuple[Range, Range]:
        return self.x_range, self.y_range

    @property
    def logged(self) -> list[bool]:
        """Whether each of `features` is on a log axis."""
        return [self.kind == "features" and axis != LINEAR for axis in self.axes[: len(self.features)]]

    def is_like(self, other: "View") -> bool:
        """Whether what was drawn for one view can be shown in the other."""
        return (self.kind, self.features, self.axes) == (other.kind, other.features, other.axes)

    def can_draw(self, layer: str) -> bool:
        if self.kind == "score":
            return layer in ("misclassified", "batches")
        return self.kind == "features" or layer not in _DENSITIES

    def showing(self, study: Study, features: Sequence[int], logged: Sequence[bool]) -> Self:
        """A view of `features`, fitted to the specimens. One feature starts with its densities, and a pair without."""
        hidden = self.hidden
        if len(features) != len(self.features):
            hidden = hidden - {"effective"} if len(features) == 1 else hidden | {"effective"}
        columns = matrix_of(study, features=features).T
        x, y, *_ = *(axis_for(*each) for each in zip(columns, logged, strict=False)), LINEAR
        view = replace(self, features=tuple(map(int, features)), hidden=hidden, axes=(x, y), kind="features")
        across, up = view.positions(study).T
        y_range = STRIP_RANGE if view.is_strip else padded(up, axis=y)
        return replace(view, x_range=padded(across, axis=x), y_range=y_range)

    def fitted(self, study: Study) -> Self:
        return self.showing(study, self.features, self.logged)

    def holding(self, study: Study) -> Self:
        """The view with the same ranges, and with each log axis extended to show any new zero."""
        if self.kind != "features":
            return self
        x, y = (
            axis if axis.holds(values) else axis_for(values, True)
            for axis, values in zip(self.axes, self.positions(study).T, strict=True)
        )
        return replace(self, axes=(x, y))

    def limited(self, x_range: Range, y_range: Range) -> Self:
        """The view with these ranges. Raises `InputError` if its axes cannot show them."""
        for axis, (low, high) in zip(self.axes, (x_range, y_range), strict=True):
            if not high - low > _FINEST * max(abs(low), abs(high)):
                raise InputError("Each axis must run from a lower number to a higher one.")
            if np.isnan(axis.span((low, high))).any():
                raise InputError("This log axis must start above 0. To show 0, switch its log off.")
            if max(abs(low), abs(high)) > FURTHEST and (low, high) not in self.ranges:
                raise InputError(f"A limit must lie within ±{FURTHEST:g}.")
        return replace(self, x_range=x_range, y_range=y_range)

    def grid_span(self, side: int) -> Range:
        """The places over which the model is drawn: on a log axis, not through negative values."""
        return self.axes[side].span(self.axes[side].possible(self.ranges[side]))

    def values(self, study: Study) -> Matrix:
        return matrix_of(study, features=self.features)

    def positions(self, study: Study) -> Matrix:
        specimens, values = as_far_as_known(study).specimens, self.values(study)
        if len(self.features) == 2:
            return values
        # The golden ratio spreads ties evenly, and gives a specimen the same place after every edit.
        jitter = (specimens.keys[study.first_replicate] * 0.618034) % 1 * 0.6 + 0.2
        strips = len(study.classes) + int((specimens.labels == NO_CLASS).any())
        return np.column_stack([values, _STRIPS_TOP - (specimens.labels % strips + jitter) * _STRIPS_HEIGHT / strips])

    def placement(self, study: Study) -> Placement:
        shown = [study.features[index] for index in self.features]
        titles = [title_of(study, index) for index in self.features]
        labels = [*map(axis_title, titles, self.axes), "Probability"]
        ticks = [*(tuple(enumerate(each.levels)) or None for each in shown), _PROBABILITY_TICKS]
        return Placement(study.specimens.keys, self.positions(study), (labels[0], labels[1]), (ticks[0], ticks[1]))


def axis_title(name: str, axis: Axis) -> str:
    return name if axis == LINEAR else f"{name} (log scale)"


@dataclass(frozen=True)
class Framing:
    """Which parts of a view are chosen automatically. By default, all of them."""

    pair: bool = True
    ranges: bool = True  # otherwise they change only with a scale
    chosen_logs: Mapping[int, bool] = field(default_factory=dict)  # the user's choice of a log axis, by feature


def framed(sample: Sample, view: View, framing: Framing) -> View:
    """The view with the pair of features, log axes and ranges that `framing` leaves to be chosen."""
    model, features = sample.model, view.features
    if framing.pair and len(sample.features) > 2:
        ordered = np.flatnonzero([each.has_order or model.spec.is_discrete for each in model.features])
        # A score of a few levels would pile the specimens on as many lines.
        graded = ordered[[len(np.unique(values)) > _FEW_LEVELS for values in sample.points.T[ordered]]]
        columns = next((choice for choice in (graded, ordered) if len(choice) > 1), np.arange(len(sample.features)))
        points = with_means_in_gaps(sample.points) if model.spec.is_discrete else model.fitting_points
        features = tuple(sample.features[columns[list(best_pair(points[:, columns], sample.labels))]].tolist())
    names = sample.study.feature_names
    logged = [framing.chosen_logs.get(each, names[each] in model.logged_features) for each in features]
    if not framing.ranges and (features, logged) == (view.features, view.logged):
        return view
    return view.showing(sample.study, features, logged)


def around_the_prior(view: View, sample: Sample) -> View:
    """The view with ranges that show where each class is expected, before any specimen."""
    model, columns = sample.model, [sample.features.tolist().index(each) for each in view.features]
    logged = [model.features[each].name in model.logged_features for each in columns]
    view = view.showing(sample.study, view.features, logged)
    terms = list(filter(None, map(LabTerms.of, model.prior.gaussians[0].classes)))
    if not terms:
        return view
    ends = np.array([each.typical + side * _SPREADS_IN_VIEW * each.spread for each in terms for side in (-1, 1)])
    ends = model.scale.inverse(ends)[:, columns] if isinstance(model.scale, LogScale) else ends[:, columns]
    x_range, *y_range = ((float(each.min()), float(each.max())) for each in ends.T)
    return replace(view, x_range=x_range, y_range=y_range[0] if y_range else view.y_range)


def suits_a_log(study: Study, feature: int) -> bool:
    """Whether a model of this feature alone would take its logarithm."""
    features = np.array([feature])
    rows = complete_rows(recipes_of(study), eligible_rows(study), features)
    with suppress(InputError):
        sample = Sample(study, rows, np.unique(study.specimens.labels[rows]), features, recipes_of(study))
        return bool(sample.model.logged_features)
    return False
