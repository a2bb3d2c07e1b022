"""What a chart is made of. Coordinates are in data units and sizes in points; all text is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesgui._core.arrays import Vector
from bayesgui._errors import InputError
from bayesgui._presenting.charts.axes import LINEAR, Axes, Axis, Range, Ticks
from bayesgui._study.figures import FigurePanel, LegendPlace
from bayesgui._study.study import COLOURS

# Colours are "#rrggbb", or one of these two, which follow the theme on screen and are dark on white in exports.
INK, MUTED = "ink", "muted"
ACCENT, ORANGE, GREEN = COLOURS[:3]

# Lengths of dash and gap, in line widths.
Dash: TypeAlias = tuple[float, ...]
SOLID: Dash = ()
DASHED: Dash = (5, 2.5)
DOTTED: Dash = (1, 2)
DASH_DOT: Dash = (6, 2, 1, 2)

Shape: TypeAlias = Literal[
    "circle", "cross", "square", "triangle", "plus", "down", "star", "pentagon", "left", "right", "diamond", "hexagon"
]
_SHAPES: tuple[Shape, ...] = Shape.__args__  # type: ignore[attr-defined]


def class_shape(index: int) -> Shape:
    return _SHAPES[index % len(_SHAPES)]


@dataclass(frozen=True, eq=False)
class Line:
    """A polyline, broken at each NaN. Like every mark, it enters the legend if it has a label."""

    x: Vector
    y: Vector
    colour: str = INK
    width: float = 1.5
    dash: Dash = SOLID
    label: str = ""


@dataclass(frozen=True, eq=False)
class Points:
    x: Vector
    y: Vector
    colour: str = INK
    shape: Shape = "circle"
    size: float = 8
    filled: bool = True
    label: str = ""


@dataclass(frozen=True, eq=False)
class Band:
    """A translucent area between two curves."""

    x: Vector
    low: Vector
    high: Vector
    colour: str = MUTED
    label: str = ""


@dataclass(frozen=True)
class Guide:
    """A line right across the plot, at `value` on `axis`."""

    axis: Literal["x", "y"]
    value: float
    colour: str = MUTED
    dash: Dash = DASHED
    label: str = ""


@dataclass(frozen=True, eq=False)
class Image:
    rgba: NDArray[np.uint8]  # (rows from the bottom, columns, 4), evenly spaced along the axes
    x_range: Range
    y_range: Range
    label: str = ""


@dataclass(frozen=True)
class Note:
    """Words or a number, centred on a place in the plot."""

    x: float
    y: float
    text: str
    colour: str = INK
    label: str = ""


Mark: TypeAlias = Line | Points | Band | Guide | Image | Note


class Bracket(NamedTuple):
    """Joins two columns of a dot plot, above their dots. Only an exported figure draws it."""

    left: float
    right: float
    text: str


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    marks: tuple[Mark, ...]  # from the bottom up
    x_range: Range
    y_range: Range
    x_ticks: Ticks | None = None  # positions and names, in place of numbers
    y_ticks: Ticks | None = None
    caption: str = ""  # what a reader must know to read it rightly
    axes: Axes = (LINEAR, LINEAR)
    warning: str = ""  # for whoever exports it, who may leave the caption out
    findings: str = ""  # of its study. They are printed under it even where the caption is not
    brackets: tuple[Bracket, ...] = ()
    legend: LegendPlace = "auto"
    free_corner: LegendPlace = "beneath"  # where a legend that is small enough would hide nothing


def placed(mark: Mark, axes: Axes) -> Mark:
    """The mark with its values converted to places along `axes`, ready to draw."""
    x, y = axes
    match mark:
        case Line() | Points():
            return replace(mark, x=x.place(mark.x), y=y.place(mark.y))
        case Note():
            return replace(mark, x=float(x.place(mark.x)), y=float(y.place(mark.y)))
        case Band():
            return replace(mark, x=x.place(mark.x), low=y.place(mark.low), high=y.place(mark.high))
        case Guide():
            return replace(mark, value=float((x if mark.axis == "x" else y).place(mark.value)))
    return replace(mark, x_range=x.span(mark.x_range), y_range=y.span(mark.y_range))


def padded(values: Vector, share: float = 0.08, axis: Axis = LINEAR) -> Range:
    """A range that shows all finite `values` with a margin."""
    places = axis.place(values)
    finite = places[np.isfinite(places)]
    if not len(finite):
        return (0.0, 10.0) if axis == LINEAR else (0.1, 100.0)
    low, high = float(finite.min()), float(finite.max())
    margin = share * (high - low) or 0.1 * abs(high) or 1.0
    return axis.range_of([low - margin, high + margin])


def limited(ranges: tuple[Range, Range], axes: Axes, panel: FigurePanel) -> tuple[Range, Range]:
    """The ranges of both axes, with any limits that the panel sets."""
    found = []
    for own, axis, limits in zip(ranges, axes, (panel.x_limits, panel.y_limits), strict=True):
        low, high = (end if limit is None else limit for end, limit in zip(own, limits, strict=True))
        if limits != (None, None) and not (low < high and axis.holds(np.array([low, high]))):
            raise InputError(f"This axis cannot run from {low:g} to {high:g}.")
        found.append((low, high))
    return found[0], found[1]


def joined(pieces: list[NDArray[np.floating]]) -> tuple[Vector, Vector]:
    """The x and y of one line through several pieces, each of shape (n, 2)."""
    gap = np.full((1, 2), np.nan)
    points = np.vstack([part for piece in pieces for part in (piece, gap)] or [gap])
    return points[:, 0], points[:, 1]


def caption_of(charts: Sequence[Chart]) -> str:
    """The charts' captions joined, each once. A caption of just one panel among several names that panel."""
    captions = [chart.caption for chart in charts]
    named = (
        f"{chart.title}: {chart.caption}" if captions.count(chart.caption) == 1 < len(charts) else chart.caption
        for chart in charts
        if chart.caption
    )
    return " ".join(dict.fromkeys(named))


def lettered_caption(charts: Sequence[Chart]) -> str:
    """What each panel is, after its letter, and then its caption."""
    parts = (
        f"({letter}) {chart.title + '.' if chart.title else ''} {chart.caption}".split()
        for letter, chart in zip(ascii_uppercase, charts, strict=False)
    )
    return " ".join(word for words in parts for word in words)
