"""Specimens as marks: in a scatter plot, and in a dot plot with each class's median and quartiles."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, occurrences
from bayesgui._preparing.fates import as_far_as_known
from bayesgui._preparing.matrix import batches_of, matrix_of
from bayesgui._preparing.pilots import pilot_rows
from bayesgui._preparing.recipe_steps import title_of
from bayesgui._presenting.charts.axes import LINEAR, Axis, Range, Ticks, axis_for
from bayesgui._presenting.charts.marks import (
    DOTTED,
    INK,
    MUTED,
    Chart,
    Line,
    Mark,
    Points,
    Shape,
    class_shape,
    joined,
    padded,
)
from bayesgui._presenting.charts.view import LAYERS, View, axis_title
from bayesgui._presenting.sentences import provenance
from bayesgui._study.assay_controls import is_assay_control
from bayesgui._study.follow_up import unknown_fates
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import counted, shortened

_BATCH_SHAPES: tuple[Shape, ...] = ("square", "triangle", "diamond", "down", "pentagon", "left", "right", "star")
_MARGIN = 0.05  # of an axis, which its padding leaves free
_FAINT_GREY = 205
_ROWS = 34  # of dots that fit one above another
_DOTS_ACROSS = 24  # the whole plot
_WIDEST_SWARM, _MEDIAN_WIDTH, _CAP_WIDTH = 0.8, 0.6, 0.24  # in columns


def outside(positions: Matrix, x_range: Range, y_range: Range) -> Mask:
    low, high = np.transpose([x_range, y_range])
    return ((positions < low) | (positions > high)).any(axis=1) & ~np.isnan(positions).any(axis=1)


def outside_note(positions: Matrix, x_range: Range, y_range: Range) -> str:
    count = int(outside(positions, x_range, y_range).sum())
    verb = "lies" if count == 1 else "lie"
    return f"{count:,} of {counted(len(positions), 'point')} {verb} outside the axes." if count else ""


def missing_values_note(positions: Matrix, has_margins: bool = False) -> str:
    gaps = np.isnan(positions).sum(axis=1)
    at_margin, undrawn = int(np.sum(gaps == 1) * has_margins), int(np.sum(gaps > has_margins))
    notes = [f"At the margin, for want of the other value: {counted(at_margin, 'specimen')}."] * bool(at_margin)
    return " ".join(notes + [f"Not drawn, for want of a value: {counted(undrawn, 'specimen')}."] * bool(undrawn))


def hidden_points_note(positions: Matrix, x_range: Range, y_range: Range, has_margins: bool = False) -> str:
    return f"{outside_note(positions, x_range, y_range)} {missing_values_note(positions, has_margins)}".strip()


def specimen_marks(study: Study, positions: Matrix) -> list[Points]:
    """One mark for each class, one for specimens to predict, any for a class's validation, and one for the excluded."""
    study = as_far_as_known(study)
    specimens, is_lost = study.specimens, unknown_fates(study)
    size = 9 if len(specimens) <= 500 else 6 if len(specimens) <= 3000 else 4
    shown, excluded = (
        ~np.isnan(positions).any(axis=1) & study.is_first_replicate & study.is_kept,
        specimens.exclusions != "",
    )
    set_aside = study.is_set_aside & np.array([*(each.used for each in study.classes), False])[specimens.labels]

    def mark(
        rows: Mask, colour: str, shape: Shape, filled: bool, label: str, among: Mask = ~is_lost | excluded
    ) -> Points:
        x, y = positions[rows & among & shown & ~study.is_pilot].T
        return Points(x, y, colour, shape, size, filled, label if len(x) else "")

    return [
        *(
            mark(
                (specimens.labels == index) & ~excluded & ~set_aside,
                group.colour,
                class_shape(index),
                group.used,
                group.name,
            )
            for index, group in enumerate(study.classes)
        ),
        mark((specimens.labels == NO_CLASS) & ~excluded, INK, "diamond", False, "to predict"),
        *(
            mark(
                (specimens.labels == index) & ~excluded & set_aside,
                group.colour,
                class_shape(index),
                False,
                f"{group.name}, validation",
            )
            for index, group in enumerate(study.classes if set_aside.any() else ())
        ),
        *([mark(~excluded, MUTED, "circle", False, "fate unknown", is_lost)] if is_lost.any() else []),
        mark(excluded, MUTED, "hexagon", False, "excluded"),
    ]


def pilot_marks(study: Study, view: View) -> list[Points]:
    """The pilot's specimens, small and faint."""
    if not study.has_pilot or not view.has_margins:
        return []
    rows, positions, marks = pilot_rows(study), view.positions(study), list[Points]()
    rows = rows[~np.isnan(positions[rows]).any(axis=1)]
    for label in np.unique(study.specimens.labels[rows]).tolist():
        group, (x, y) = study.classes[label], positions[rows[study.specimens.labels[rows] == label]].T
        faint = "#" + bytes((level + _FAINT_GREY) // 2 for level in bytes.fromhex(group.colour[1:])).hex()
        marks.append(Points(x, y, faint, class_shape(label), 5, label=f"{group.name}, pilot"))
    return marks


def has_a_margin(study: Study) -> Mask:
    """The rows that are drawn even if they lack a value: all but those of a class that is not compared."""
    return np.array([*(group.used for group in study.classes), True])[study.specimens.labels]


def margin_marks(study: Study, view: View, misclassified: Indices) -> list[Mark]:
    """The specimens that have only one of the view's two values, along the edge of that value's axis."""
    if not view.has_margins:
        return []
    positions = view.positions(study)
    is_shown = (np.isnan(positions).sum(axis=1) == 1) & has_a_margin(study)
    # Each class has a lane of its own, so that none hides another.
    lanes = _MARGIN * (study.specimens.labels % (len(study.classes) + 1) + 0.7) / (len(study.classes) + 1)
    placed, edges = np.where(is_shown[:, None], positions, np.nan), list[Mark]()
    for side, (axis, ends) in enumerate(zip(view.axes, view.ranges, strict=True)):
        if (is_lacking := is_shown & np.isnan(positions[:, side])).any():
            low, high = axis.span(ends)
            placed[is_lacking, side] = axis.value(low + lanes[is_lacking] * (high - low))
            line = np.array([np.full(2, axis.value(np.array(low + _MARGIN * (high - low)))), view.ranges[1 - side]])
            edges.append(Line(line[side], line[1 - side], MUTED, 0.8, DOTTED, "" if edges else "Beyond: not measured"))
    rings = misclassified_mark(study, placed, np.intersect1d(misclassified, study.specimens.keys[is_shown]))
    marks = *specimen_marks(study, placed), rings
    dots = [replace(mark, size=0.65 * mark.size, label="") for mark in marks if len(mark.x)]
    return [*edges, *dots]


def batch_marks(study: Study, positions: Matrix) -> list[Points]:
    """An outline round each specimen, with a shape for each batch. Past so many shapes, the rest share the last."""
    rows = np.flatnonzero(study.is_first_replicate & ~np.isnan(positions).any(axis=1))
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


class Quartiles(NamedTuple):
    size: int
    low: float
    median: float
    high: float


def quartiles_by_class(study: Study, values: Vector) -> dict[int, Quartiles]:
    """Each class's quartiles of `values` (one per row). Replicates count once; excluded or set-aside rows do not."""
    study = as_far_as_known(study)
    specimens = study.specimens
    counted = (
        np.isfinite(values) & ~unknown_fates(study) & study.takes_part & study.is_first_replicate & ~study.is_set_aside
    )
    groups = {label: values[counted & (specimens.labels == label)] for label in range(len(study.classes))}
    return {
        label: Quartiles(len(group), *np.quantile(group, [0.25, 0.5, 0.75]).tolist())
        for label, group in groups.items()
        if len(group)
    }


def dot_chart(study: Study, feature: int, logged: bool) -> Chart:
    values = matrix_of(study, features=[feature])[:, 0]
    name, axis = title_of(study, feature), axis_for(values, logged)
    positions, ticks = beeswarm(study, values, axis)
    dots, named = specimen_marks(study, positions), len(study.classes) + 1
    # The columns name the classes, so only specimens that take no part need a legend.
    marks: tuple[Mark, ...] = (
        *(replace(mark, label="", size=0.85 * mark.size) for mark in dots[:named]),
        *(replace(mark, size=0.85 * mark.size) for mark in dots[named:-1]),
        dots[-1],
        *median_marks(study, values, _columns(study)),
    )
    x_range, y_range = column_range(ticks), padded(values, axis=axis)
    return Chart(
        f"{shortened(name, 36)} by class",
        "",
        axis_title(name, axis),
        marks,
        x_range,
        y_range,
        x_ticks=ticks,
        y_ticks=tuple(enumerate(study.features[feature].levels)) or None,
        caption=" ".join(
            filter(None, [hidden_points_note(positions[study.is_first_replicate], x_range, y_range), provenance(study)])
        ),
        axes=(LINEAR, axis),
    )


def beeswarm(study: Study, values: Vector, axis: Axis, labels: list[int] | None = None) -> tuple[Matrix, Ticks]:
    """The specimens' positions in a beeswarm plot with a column for each class, and the names of the columns."""
    study = as_far_as_known(study)
    labels, heights = labels or _columns(study), axis.place(values)
    across = np.full(len(values), np.nan)
    if (known := np.isfinite(heights) & study.is_first_replicate & ~study.is_pilot).any():
        low, extent = heights[known].min(), np.ptp(heights[known]) or 1
        for column, label in enumerate(labels):
            if (members := known & (study.specimens.labels == label)).any():
                steps = _side_by_side(((heights[members] - low) / extent * _ROWS).astype(int))
                across[members] = column + steps * min(len(labels) / _DOTS_ACROSS, _WIDEST_SWARM / (np.ptp(steps) or 1))
    names = ["to predict" if label == NO_CLASS else study.classes[label].name for label in labels]
    return np.column_stack([across[study.first_replicate], values]), tuple(enumerate(names))


def column_range(ticks: Ticks) -> tuple[float, float]:
    return -0.6, max(len(ticks), 1) - 0.4


def median_marks(study: Study, values: Vector, columns: list[int]) -> list[Line]:
    middles, whiskers = [], []
    for label, (_, low, median, high) in quartiles_by_class(study, values).items():
        x = columns.index(label)
        middles.append(_horizontal_bar(x, _MEDIAN_WIDTH, median))
        whiskers += [
            _horizontal_bar(x, _CAP_WIDTH, low),
            _horizontal_bar(x, _CAP_WIDTH, high),
            np.array([[x, low], [x, high]]),
        ]
    return [Line(*joined(middles), INK, 2.4, label="Median"), Line(*joined(whiskers), INK, 1, label="Quartiles")]


def _columns(study: Study) -> list[int]:
    """The labels of the dot plot's columns: the classes that have specimens, and then any NO_CLASS."""
    return sorted(np.unique(as_far_as_known(study).specimens.labels).tolist(), key=lambda label: label == NO_CLASS)


def called_columns(study: Study) -> list[int]:
    """The columns of a plot of scores. Controls of the assay get no call, and so have none."""
    controls = [at for at, group in enumerate(study.classes) if not group.used and is_assay_control(group.name)]
    return [label for label in _columns(study) if label not in controls]


def _side_by_side(rows: Indices) -> Vector:
    """Steps from the middle of a column, such that the dots of each row are centred on it."""
    return occurrences(rows) - (np.bincount(rows)[rows] - 1) / 2


def _horizontal_bar(x: float, width: float, y: float) -> Matrix:
    return np.array([[x - width / 2, y], [x + width / 2, y]])
