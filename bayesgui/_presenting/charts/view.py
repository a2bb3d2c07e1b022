"""What part of a study the scatter plot shows, and where its specimens stand in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._errors import InputError
from bayesgui._fitting.matrix import batches_of, matrix_of
from bayesgui._fitting.recipe_words import title_of
from bayesgui._presenting.charts.axes import LINEAR, Axes, Axis, Range, Ticks, axis_for
from bayesgui._presenting.charts.marks import INK, MUTED, Points, Shape, class_shape, padded
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed, shortened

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
_BATCH_SHAPES: tuple[Shape, ...] = ("square", "triangle", "diamond", "down", "pentagon", "left", "right", "star")
DOT_PLOT = "dots"  # a layer of the window alone, beside the densities of one feature

FURTHEST = 1e30  # some classifiers refuse a value that single precision cannot hold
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
    features: tuple[int, ...]  # of the study: x and y, or x alone
    x_range: Range = (0.0, 10.0)
    y_range: Range = (0.0, 10.0)
    hidden: frozenset[str] = HIDDEN_AT_FIRST
    columns: int = 160  # of the grid on which boundaries and shading are worked out
    axes: Axes = (LINEAR, LINEAR)
    kind: Kind = "features"  # any other keeps `features` only to come back to

    @classmethod
    def of(cls, study: Study, features: Sequence[int]) -> Self:
        """The first one or two of `features` on linear axes, fitted to the specimens."""
        return cls((0, 1)).showing(study, features[:2], [False, False])

    @property
    def is_strip(self) -> bool:
        return self.kind == "features" and len(self.features) == 1

    @property
    def ranges(self) -> tuple[Range, Range]:
        return self.x_range, self.y_range

    @property
    def logged(self) -> list[bool]:
        """For each of `features`."""
        return [self.kind == "features" and axis != LINEAR for axis in self.axes[: len(self.features)]]

    def is_like(self, other: "View") -> bool:
        """Whether what was drawn for one can be shown in the other."""
        return (self.kind, self.features, self.axes) == (other.kind, other.features, other.axes)

    def can_draw(self, layer: str) -> bool:
        if self.kind == "score":
            return layer in ("misclassified", "batches")
        return self.kind == "features" or layer not in _DENSITIES

    def showing(self, study: Study, features: Sequence[int], logged: Sequence[bool]) -> Self:
        """Fitted to the specimens. One feature alone starts with its densities, and a pair without."""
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
        """With the same ranges, and a place on each log axis for any zero that has come."""
        if self.kind != "features":
            return self
        x, y = (
            axis if axis.holds(values) else axis_for(values, True)
            for axis, values in zip(self.axes, self.positions(study).T, strict=True)
        )
        return replace(self, axes=(x, y))

    def limited(self, x_range: Range, y_range: Range) -> Self:
        """Raises `InputError` if the axes cannot run so."""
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
        specimens, values = study.specimens, self.values(study)
        if len(self.features) == 2:
            return values
        # The golden ratio spreads ties evenly, and gives a specimen the same place after every edit.
        jitter = (specimens.keys[study.leaders] * 0.618034) % 1 * 0.6 + 0.2
        strips = len(study.classes) + int((specimens.labels == NO_CLASS).any())
        return np.column_stack([values, _STRIPS_TOP - (specimens.labels % strips + jitter) * _STRIPS_HEIGHT / strips])

    def placement(self, study: Study) -> Placement:
        shown = [study.features[index] for index in self.features]
        titles = [title_of(study, index) for index in self.features]
        labels = [*map(axis_title, titles, self.axes), "Probability"]
        ticks = [*(tuple(enumerate(each.categories)) or None for each in shown), _PROBABILITY_TICKS]
        return Placement(study.specimens.keys, self.positions(study), (labels[0], labels[1]), (ticks[0], ticks[1]))


def axis_title(name: str, axis: Axis) -> str:
    return name if axis == LINEAR else f"{name} (log scale)"


def outside(positions: Matrix, x_range: Range, y_range: Range) -> Mask:
    low, high = np.transpose([x_range, y_range])
    return ((positions < low) | (positions > high)).any(axis=1) & ~np.isnan(positions).any(axis=1)


def outside_note(positions: Matrix, x_range: Range, y_range: Range) -> str:
    count = int(outside(positions, x_range, y_range).sum())
    verb = "lies" if count == 1 else "lie"
    return f"{count:,} of {counted(len(positions), 'point')} {verb} outside the axes." if count else ""


def lacking_note(positions: Matrix) -> str:
    count = int(np.isnan(positions).any(axis=1).sum())
    return f"Not drawn, for want of a value: {counted(count, 'specimen')}." if count else ""


def unseen_note(positions: Matrix, x_range: Range, y_range: Range) -> str:
    return f"{outside_note(positions, x_range, y_range)} {lacking_note(positions)}".strip()


def specimen_marks(study: Study, positions: Matrix) -> list[Points]:
    """Always one mark for each class, then one for specimens to predict and one for those excluded."""
    specimens = study.specimens
    size = 9 if len(specimens) <= 500 else 6 if len(specimens) <= 3000 else 4
    shown, excluded = ~np.isnan(positions).any(axis=1) & study.is_leader, specimens.exclusions != ""

    def mark(rows: Mask, colour: str, shape: Shape, filled: bool, label: str) -> Points:
        x, y = positions[rows & shown].T
        return Points(x, y, colour, shape, size, filled, label if len(x) else "")

    return [
        *(
            mark((specimens.labels == index) & ~excluded, group.colour, class_shape(index), group.used, group.name)
            for index, group in enumerate(study.classes)
        ),
        mark((specimens.labels == NO_CLASS) & ~excluded, INK, "diamond", False, "to predict"),
        mark(excluded, MUTED, "hexagon", False, "excluded"),
    ]


def batch_marks(study: Study, positions: Matrix) -> list[Points]:
    """An outline round each specimen, with a shape for each batch. Past so many shapes, the rest share the last."""
    rows = np.flatnonzero(study.is_leader & ~np.isnan(positions).any(axis=1))
    names, batches = batches_of(study, rows)
    if len(names) > len(_BATCH_SHAPES):
        names, batches = [*names[: len(_BATCH_SHAPES) - 1], "others"], batches.clip(max=len(_BATCH_SHAPES) - 1)
    size, column = 20 if len(rows) <= 500 else 10, study.settings.batch_column or ""

    def mark(batch: int, name: str) -> Points:
        x, y = positions[rows[batches == batch]].T
        label = name if column.casefold() in name.casefold() else f"{column} {name}"
        return Points(x, y, MUTED, _BATCH_SHAPES[batch], size, False, shortened(label))

    return [mark(*each) for each in enumerate(names)] if len(names) > 1 else []


def misclassified_mark(study: Study, positions: Matrix, keys: Indices) -> Points:
    x, y = positions[study.specimens.having(keys)].T
    size = 16 if len(positions) <= 500 else 9
    return Points(x, y, INK, "circle", size, False, LAYERS["misclassified"] if len(x) else "")


def provenance(study: Study) -> str:
    """Says so if any specimens are not plain measurements."""
    counts = np.bincount(study.specimens.origins, minlength=len(Origin))
    total, kinds = len(study.specimens), (Origin.CLICKED, Origin.EDITED, Origin.SIMULATED)
    made = [f"{counts[each]:,} {each.name.lower()}" for each in kinds if counts[each]]
    if total and counts[list(kinds)].max() == total:
        return f"Every point was {Origin(int(counts.argmax())).name.lower()}, not measured."
    return f"Not all of the {total:,} points are measurements: {listed(made)}." if made else ""
