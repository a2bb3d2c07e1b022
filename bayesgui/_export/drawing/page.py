"""Charts on a page, in a grid, with their letters, legends and notes. Lengths are in points."""

import math
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from bayesgui._errors import InputError
from bayesgui._export.drawing.fonts import Fonts, printable
from bayesgui._export.drawing.subplot import MOST_LINES, SMALL_PRINT, Subplot
from bayesgui._presenting.charts.marks import (
    Chart,
    Line,
)
from bayesgui._presenting.table import Table

POINTS_PER_INCH = 72
_MARGIN = 3
_NARROWEST_PANEL, _TALLEST_PANEL = 19, 38  # in font sizes
_CORNER_SHARES = 0.72, 0.36  # of the axes, that a legend in a corner may take across and up
_SMALLEST_READABLE = 5
_CRAMPED = "There is no room left for the plot. Make the figure larger or the font smaller, or leave out the legend."


class FigurePage:
    """Lays a figure out from the bottom up: notes, table and legend as they are added, and then the subplots."""

    def __init__(
        self, charts: Sequence[Chart], width: float, fonts: Fonts, font_size: float, columns: int, lettered: bool
    ) -> None:
        self.figure = Figure((width / POINTS_PER_INCH,) * 2, dpi=POINTS_PER_INCH)
        FigureCanvasAgg(self.figure)
        self.warnings: list[str] = []
        self._fonts, self._size, self._width = fonts, font_size, width - 2 * _MARGIN
        self._points = Affine2D().scale(1 / POINTS_PER_INCH) + self.figure.dpi_scale_trans
        self._used_height: float = _MARGIN
        self._subplots = [
            Subplot(self.figure.add_axes((0, 0, 1, 1)), chart, fonts, font_size, len(charts) > 1) for chart in charts
        ]
        self._rows = math.ceil(len(charts) / (columns or max(self._width // (_NARROWEST_PANEL * font_size), 1)))
        self._columns = min(columns, len(charts)) or math.ceil(len(charts) / self._rows)
        self._cell_width = self._width / self._columns
        self._lettered = lettered
        self._legend_in_grid: Legend | None = None
        self._legends_beneath: dict[int, Legend] = {}  # by subplot

    def add_note(self, text: str) -> None:
        size = SMALL_PRINT * self._size
        if text:
            note = self._write(
                self._fonts.wrapped(text, size, self._width), _MARGIN, self._used_height, size, va="bottom"
            )
            self._used_height += note.get_window_extent().height + 0.7 * self._size

    def add_table(self, table: Table) -> None:
        self.add_note(table.note)
        rows = [tuple(map(printable, row)) for row in (table.headings, *table.rows)]
        widths = np.array([[self._fonts.width(cell, self._size) + self._size for cell in row] for row in rows]).max(0)
        size = self._size * min(SMALL_PRINT, self._width / widths.sum())
        if size < min(_SMALLEST_READABLE, SMALL_PRINT * self._size):
            self.warnings.append(f"The table's text had to shrink to {size:.1f} pt. Make the figure wider.")
        right_edges, pitch = _MARGIN + widths.cumsum() * self._width / widths.sum(), 1.55 * size
        for place, (first, *others) in enumerate(reversed(rows)):
            baseline, name = self._used_height + (place + 0.27) * pitch, first.lstrip()
            self._write(name, _MARGIN if name == first else _MARGIN + size, baseline, size)
            for cell, edge in zip(others, right_edges[1:], strict=True):
                self._write(cell, edge, baseline, size, ha="right")
        for place in (0, len(rows) - 1, len(rows)):
            ends, level = [_MARGIN, _MARGIN + self._width], [self._used_height + place * pitch] * 2
            self.figure.add_artist(Line2D(ends, level, color="black", linewidth=0.5, transform=self._points))
        self._used_height += len(rows) * pitch + self._size

    def add_own_legends(self) -> None:
        """Give each subplot a legend of its own: where it asks, or in its free corner if that has room, or beneath."""
        inside = self._cell_width - 6 * self._size  # about the size of the axes
        for position, subplot in enumerate(self._subplots):
            if not subplot.legend or (wanted := subplot.chart.legend) == "none":
                continue
            if (place := subplot.chart.free_corner if wanted == "auto" else wanted) != "beneath":
                legend = self._legend(subplot.legend, "", _CORNER_SHARES[0] * inside, 1, place)
                if wanted != "auto" or legend.get_window_extent().height <= _CORNER_SHARES[1] * inside:
                    legend.set_bbox_to_anchor((0.02, 0.02, 0.96, 0.96), subplot.axes.transAxes)
                    continue
                legend.remove()
            room = self._cell_width - self._size
            legend = self._legend(subplot.legend, "", room, 2 if subplot.legend[1:] else 1, "upper center")
            if legend.get_window_extent().width > room:
                legend.remove()
                legend = self._legend(subplot.legend, "", room, 1, "upper center")
            self._legends_beneath[position] = legend

    def add_shared_legend(self) -> None:
        """Add one legend for all subplots: in the grid's spare cell if it has one, or else beneath them."""
        keyed = [subplot for subplot in self._subplots if subplot.legend]
        if not keyed:
            return
        entries = list(keyed[0].legend)
        for subplot in keyed[1:]:
            entries += [entry for entry in subplot.legend if entry[0] not in dict(entries)]
        title = keyed[0].chart.title if len(keyed) == 1 < len(self._subplots) else ""
        if len(self._subplots) % self._columns:
            self._legend_in_grid = self._legend(entries, title, self._cell_width - 2 * self._size, 1)
            return
        # As many columns as fit; a long list rather wraps its names than falls back to one.
        layouts = [(self._width, columns) for columns in range(min(len(entries), 6), 1, -1)]
        if len(entries) > 5:
            layouts.append((self._width / 2 - self._size / 2, 2))
        for room, columns in [*layouts, (self._width, 1)]:
            rows = math.ceil(len(entries) / columns)
            legend = self._legend(entries, title, room, math.ceil(len(entries) / rows))
            if legend.get_window_extent().width <= self._width or columns == 1:
                break
            legend.remove()
        self._move(legend, _MARGIN + self._width / 2, self._used_height)
        self._used_height += legend.get_window_extent().height + 0.6 * self._size

    def finish(self, height: float | None) -> Figure:
        """Give the subplots what is left of `height`, or else the height that suits them."""
        legend, (rows, columns) = self._legend_in_grid, np.divmod(np.arange(len(self._subplots)), self._columns)
        beneath = np.zeros(self._rows)  # the room that each row's own legends take
        for position, own in self._legends_beneath.items():
            beneath[rows[position]] = max(beneath[rows[position]], own.get_window_extent().height + 0.8 * self._size)
        if height is None:
            wanted = [self._natural_height(subplot.chart) for subplot in self._subplots]
            row_height = max(*wanted, legend.get_window_extent().height if legend else 0)
            height = self._used_height + self._rows * row_height + beneath.sum() + _MARGIN
        self.figure.set_figheight(height / POINTS_PER_INCH)
        cell = np.array([self._cell_width, (height - _MARGIN - self._used_height - beneath.sum()) / self._rows])
        corners = [_MARGIN, self._used_height] + np.column_stack([columns, self._rows - 1 - rows]) * cell
        corners[:, 1] += beneath[::-1].cumsum()[::-1][rows]
        # Ticks and labels depend on the size of the axes, which depends on the room that they take.
        insets = np.zeros((len(self._subplots), 4))
        for _ in range(3):
            self._place(corners, cell, insets)
            for subplot in self._subplots:
                subplot.write_labels(self._cell_width)
            needed = np.array([self._overhang(subplot) for subplot in self._subplots])
            for side, lines in enumerate((columns, rows, columns, rows)):
                insets[:, side] = [needed[lines == line, side].max() for line in lines]
            if self._lettered:  # an untitled panel still needs room for its letter
                insets[:, 3] = np.maximum(insets[:, 3], 1.6 * self._size)
                insets[:, 0] = np.maximum(insets[:, 0], 1.8 * self._size)
            insets[columns > 0, 0] += self._size
            insets[rows > 0, 3] += 0.7 * self._size
        self._place(corners, cell, insets)
        for position, (subplot, (left, bottom)) in enumerate(zip(self._subplots, corners, strict=True)):
            subplot.draw_brackets()
            if position in self._legends_beneath:
                self._move(self._legends_beneath[position], left + cell[0] / 2, bottom - 0.4 * self._size)
            if self._lettered:
                x, y = (
                    left + self._size * (columns[position] > 0),
                    bottom + cell[1] - 0.7 * self._size * (rows[position] > 0),
                )
                self._write(ascii_uppercase[position], x, y, 1.3 * self._size, va="top").set_fontweight("bold")
        if legend:
            rise = (cell[1] - legend.get_window_extent().height) / 2
            self._move(legend, _MARGIN + self._width - cell[0] / 2, self._used_height + max(rise, 0))
        return self.figure

    def _natural_height(self, chart: Chart) -> float:
        title = 2 * self._size if len(self._subplots) > 1 else 0
        if chart.y_ticks and not chart.y_label:  # named rows, each as tall as the bars that share it
            bars = sum(isinstance(mark, Line) for mark in chart.marks)
            return title + self._size * (4 + len(chart.y_ticks) * (1.6 + 0.65 * bars))
        return title + min(
            self._cell_width * (0.97 if chart.x_range == chart.y_range else 0.8), _TALLEST_PANEL * self._size
        )

    def _place(self, corners: np.ndarray, cell: np.ndarray, insets: np.ndarray) -> None:
        page = self.figure.bbox.size
        for subplot, corner, inset in zip(self._subplots, corners, insets, strict=True):
            size = cell - inset[:2] - inset[2:]
            if size.min() < 2 * self._size:
                raise InputError(_CRAMPED)
            if subplot.chart.x_range == subplot.chart.y_range:  # as a ROC curve's, whose diagonal is at 45°
                corner, size = np.add(corner, [0, size[1] - size.min()]), np.full(2, size.min())
            subplot.axes.set_position((*(corner + inset[:2]) / page, *size / page))

    def _overhang(self, subplot: Subplot) -> np.ndarray:
        """How far the labels reach beyond the axes: left, down, right and up."""
        whole = subplot.axes.get_tightbbox(bbox_extra_artists=[])
        assert whole
        return np.abs(np.subtract(whole.extents, subplot.axes.bbox.extents))

    def _legend(
        self, entries: list[tuple[str, Artist]], title: str, width: float, columns: int, anchor: Any = "lower center"
    ) -> Legend:
        size = SMALL_PRINT * self._size
        labels = [self._fonts.wrapped(label, size, width - 3.3 * size, MOST_LINES) for label, _ in entries]
        legend = self.figure.legend(
            [handle for _, handle in entries],
            ["label"] * len(labels),
            loc=anchor,
            ncols=columns,
            fontsize=size,
            title=self._fonts.wrapped(title, size, width),
            title_fontsize=size,
            alignment="left",
        )
        # Set afterwards, as some versions of matplotlib drop an entry whose label starts with an underscore.
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        return legend

    def _move(self, legend: Legend, x: float, y: float) -> None:
        legend.set_bbox_to_anchor((x, y), self._points)

    def _write(self, text: str, x: float, y: float, size: float, ha: str = "left", va: str = "baseline") -> Text:
        return self.figure.text(x, y, text, fontsize=size, ha=ha, va=va, transform=self._points)
