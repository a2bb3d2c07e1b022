"""One chart on matplotlib's axes. Lengths are in points."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from bayesgui._export.drawing.fonts import Fonts
from bayesgui._presenting.charts.axes import Ticks
from bayesgui._presenting.charts.marks import (
    INK,
    MUTED,
    Band,
    Bracket,
    Chart,
    Dash,
    Guide,
    Image,
    Line,
    Mark,
    Note,
    Points,
    Shape,
    placed,
)

_COLOURS = {INK: "#000000", MUTED: "#8c8c8c"}
_MARKERS: dict[Shape, str] = {
    **{"circle": "o", "cross": "X", "square": "s", "triangle": "^", "diamond": "D", "plus": "P"},
    **{"down": "v", "star": "*", "pentagon": "p", "left": "<", "right": ">", "hexagon": "h"},
}
# So that all shapes look about as large as the circle.
_MARKER_SCALES = {"X": 1.15, "s": 0.88, "D": 0.82, "P": 1.15, "*": 1.4}
_SCREEN_TEXT = 15  # marks are sized for a screen; on paper they shrink as if its text had this size
_MOST_VECTOR_POINTS = 5_000
MOST_LINES = 3  # of a name, before it would squeeze the plot
_TICK_SPACING = 2.6  # at least, in font sizes
_BRACKET_PITCH = 1.7  # in font sizes
SMALL_PRINT = 0.875  # of the font size


class Subplot:
    def __init__(self, axes: Axes, chart: Chart, fonts: Fonts, font_size: float, titled: bool) -> None:
        self.axes, self.chart, self._fonts, self._size, self._titled = axes, chart, fonts, font_size, titled
        self._scale = font_size / _SCREEN_TEXT
        drawn = [(mark.label, self._draw(placed(mark, chart.axes), layer)) for layer, mark in enumerate(chart.marks)]
        # Specimens are drawn last, but are what a reader looks up first.
        ranked = sorted(zip(chart.marks, drawn, strict=True), key=lambda pair: _legend_rank(pair[0]))
        self.legend = [entry for mark, entry in ranked if mark.label]
        self._spans = chart.axes[0].span(chart.x_range), chart.axes[1].span(chart.y_range)
        self._bracket_levels = _levels(chart.brackets)
        axes.set(xlim=self._spans[0], ylim=self._spans[1])
        if chart.x_range == chart.y_range:  # as a ROC curve's, whose diagonal is at 45°
            axes.set(box_aspect=1, anchor="NW")
        for spine in axes.spines.values():
            spine.set_zorder(len(chart.marks))

    def write_labels(self, cell_width: float) -> None:
        """Write the title, axis labels and ticks, wrapped to the present size of the axes."""
        axes, chart, (width, height) = self.axes, self.chart, self.axes.bbox.size

        def wrapped(text: str, room: float) -> str:
            return self._fonts.wrapped(text, self._size, room, MOST_LINES)

        self._make_headroom(height)
        axes.set_xlabel(wrapped(chart.x_label, 0.95 * width))
        axes.set_ylabel(wrapped(chart.y_label, 0.95 * height))
        if self._titled:
            axes.set_title(wrapped(chart.title, width), loc="left")
        name_rooms = 0.9 * width / len(chart.x_ticks or "1"), 0.4 * cell_width
        for side, (axis, names) in enumerate(((axes.xaxis, chart.x_ticks), (axes.yaxis, chart.y_ticks))):
            low, high = self._spans[side]
            if names is None:
                shown = dict(self._numeric_ticks(side))
            else:
                shown = {place: wrapped(name, name_rooms[side]) for place, name in names if low <= place <= high}
            axis.set_ticks(list(shown), list(shown.values()))
            axis.set_ticks(chart.axes[side].minor_ticks((low, high)), minor=True)

    def _make_headroom(self, height: float) -> None:
        """Keep the top of the axes for any brackets, above the range of the values."""
        if self._bracket_levels:
            low, high = self._spans[1]
            share = min((max(self._bracket_levels) + 1) * _BRACKET_PITCH * self._size / height, 0.6)
            self.axes.set_ylim(low, low + (high - low) / (1 - share))
            self.axes.spines["left"].set_bounds(low, high)

    def draw_brackets(self) -> None:
        """Draw them once the axes have their last size."""
        axes, high = self.axes, self._spans[1][1]
        pitch = (axes.get_ylim()[1] - high) / (max(self._bracket_levels, default=0) + 1)
        for (left, right, text), level in zip(self.chart.brackets, self._bracket_levels, strict=True):
            y = high + (level + 0.25) * pitch
            ends = np.repeat([left + 0.04, right - 0.04], 2)
            axes.plot(ends, [y - 0.18 * pitch, y, y, y - 0.18 * pitch], color="black", lw=self._scale)
            axes.text((left + right) / 2, y + 0.15 * pitch, text, ha="center", size=SMALL_PRINT * self._size)

    def _numeric_ticks(self, side: int) -> Ticks:
        def room_for(label: str) -> float:
            return max(0 if side else self._fonts.width(label, self._size) + self._size, _TICK_SPACING * self._size)

        return self.chart.axes[side].ticks(self._spans[side], self.axes.bbox.size[side], room_for)

    def _draw(self, mark: Mark, layer: int) -> Artist:
        """Draw a mark, and return its handle for the legend."""
        axes = self.axes
        if isinstance(mark, Image):
            extent = (*mark.x_range, *mark.y_range)
            axes.imshow(mark.rgba, origin="lower", extent=extent, aspect="auto", interpolation="bilinear", zorder=layer)
            strongest = mark.rgba.reshape(-1, 4)[mark.rgba[..., 3].argmax()]
            return Patch(facecolor=tuple(strongest / 255), linewidth=0)
        colour = _COLOURS.get(mark.colour, mark.colour)
        match mark:
            case Note():
                size = SMALL_PRINT * self._size
                return axes.text(mark.x, mark.y, mark.text, color=colour, size=size, ha="center", va="center")
            case Band():
                return axes.fill_between(mark.x, mark.low, mark.high, color=colour, alpha=0.22, lw=0, zorder=layer)
            case Guide():
                across = axes.axvline if mark.axis == "x" else axes.axhline
                return across(mark.value, color=colour, lw=1.3 * self._scale, ls=_line_style(mark.dash), zorder=layer)
            case Line():
                width = mark.width * self._scale * 1.1
                return axes.plot(mark.x, mark.y, color=colour, lw=width, ls=_line_style(mark.dash), zorder=layer)[0]
        return self._draw_points(mark, colour, layer)

    def _draw_points(self, mark: Points, colour: str, layer: int) -> Artist:
        marker = _MARKERS[mark.shape]
        darker = tuple(0.4 * part for part in to_rgb(colour))
        return self.axes.plot(
            mark.x,
            mark.y,
            linestyle="none",
            marker=marker,
            markersize=0.88 * mark.size * self._scale * _MARKER_SCALES.get(marker, 1),
            markerfacecolor=colour if mark.filled else "none",
            markeredgecolor=darker if mark.filled else colour,
            markeredgewidth=self._scale * (0.6 if mark.filled else 1.1),
            rasterized=len(mark.x) > _MOST_VECTOR_POINTS,
            zorder=layer,
        )[0]


def _levels(brackets: Sequence[Bracket]) -> list[int]:
    """How high each bracket stands: the narrowest lowest, and none touching another."""
    levels: dict[Bracket, int] = {}
    for bracket in sorted(brackets, key=lambda each: each.right - each.left):
        crossed = {level for each, level in levels.items() if each.left <= bracket.right and bracket.left <= each.right}
        levels[bracket] = next(level for level in count() if level not in crossed)
    return [levels[each] for each in brackets]


def _legend_rank(mark: Mark) -> int:
    return 0 if isinstance(mark, Points) else 2 if isinstance(mark, Image) else 1


def _line_style(dash: Dash) -> str | tuple[float, Dash]:
    return (0, dash) if dash else "solid"
