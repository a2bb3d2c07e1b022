"""Charts on a page, with their letters, legends and notes. Lengths are in points."""

import math
import warnings
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, blended_transform_factory, offset_copy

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
_ROUNDS = 3
_NO_SOLUTION = "constrained_layout not applied"  # matplotlib only warns
_CRAMPED = "There is no room left for the plot. Make the figure larger or the font smaller, or leave out the legend."


class FigurePage:
    """Stacks notes, a table and a legend from the bottom up, and gives constrained layout the rest for the subplots."""

    def __init__(
        self, charts: Sequence[Chart], width: float, fonts: Fonts, font_size: float, columns: int, lettered: bool
    ) -> None:
        self.figure = Figure((width / POINTS_PER_INCH,) * 2, dpi=POINTS_PER_INCH)
        FigureCanvasAgg(self.figure)
        self.warnings: list[str] = []
        self._fonts, self._size, self._width = fonts, font_size, width - 2 * _MARGIN
        self._points = Affine2D().scale(1 / POINTS_PER_INCH) + self.figure.dpi_scale_trans
        self._used_height: float = _MARGIN
        self._rows = math.ceil(len(charts) / (columns or max(self._width // (_NARROWEST_PANEL * font_size), 1)))
        self._columns = min(columns, len(charts)) or math.ceil(len(charts) / self._rows)
        cells = self.figure.add_gridspec(self._rows, self._columns)
        self._subplots = [
            Subplot(self.figure.add_subplot(cells[position]), chart, fonts, font_size, len(charts) > 1)
            for position, chart in enumerate(charts)
        ]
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
            legend.remove()
            subplot.axes.add_artist(legend).set_clip_on(False)  # only then does the layout make room for it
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
        height = height or self._natural_page_height()
        self.figure.set_figheight(height / POINTS_PER_INCH)
        letters = [self._letter(*each) for each in enumerate(self._subplots) if self._lettered]
        self._arrange()
        for subplot in self._subplots:
            subplot.draw_brackets()
        self._move_to_corners(letters)
        if legend := self._legend_in_grid:
            rise = ((height - _MARGIN - self._used_height) / self._rows - legend.get_window_extent().height) / 2
            if rise < -self._size:
                raise InputError(_CRAMPED)
            self._move(legend, self._middle_of(self._columns - 1), self._used_height + max(rise, 0))
        return self.figure

    def _arrange(self) -> None:
        # The engine pads every side of a subplot, so its area reaches past the margins by that much.
        pads = np.array([0.5, 0.35]) * self._size
        page = np.array(self.figure.bbox.size)
        corner, far_corner = [_MARGIN, self._used_height] - pads, page - _MARGIN + pads
        area = (*corner / page, *(far_corner - corner) / page)
        if min(far_corner - corner) <= 0:
            raise InputError(_CRAMPED)
        across, up = pads / POINTS_PER_INCH
        engine = ConstrainedLayoutEngine(w_pad=across, h_pad=up, wspace=0, hspace=0, rect=area)
        # Ticks and labels depend on the size of the axes, which depends on the room that they take.
        for _ in range(_ROUNDS):
            for position, subplot in enumerate(self._subplots):
                subplot.write_labels(self._cell_width)
                if legend := self._legends_beneath.get(position):
                    self._hang(legend, subplot.axes, self._middle_of(position % self._columns))
            with warnings.catch_warnings(record=True) as complaints:
                warnings.filterwarnings("always", _NO_SOLUTION)
                engine.execute(self.figure)
            for axes in self.figure.axes:
                axes.apply_aspect()
            is_unsolved = any(str(complaint.message).startswith(_NO_SOLUTION) for complaint in complaints)
            if is_unsolved or min(min(axes.bbox.size) for axes in self.figure.axes) < 2 * self._size:
                raise InputError(_CRAMPED)

    def _hang(self, legend: Legend, axes: Axes, x: float) -> None:
        """Hang a legend beneath the labels of `axes`, so that it moves with them."""
        labels = axes.xaxis.get_tightbbox()
        drop = (axes.bbox.y0 - labels.y0 if labels else 0) + 0.4 * self._size
        below = offset_copy(axes.transAxes, self.figure, y=-drop, units="points")
        legend.set_bbox_to_anchor((x, 0), blended_transform_factory(self._points, below))

    def _letter(self, position: int, subplot: Subplot) -> Annotation:
        """A panel's letter, as near to the axes as it may be, so that the layout leaves room for it."""
        return subplot.axes.annotate(
            ascii_uppercase[position],
            (0, 1),
            (-1.8 * self._size, 1.6 * self._size),
            xycoords="axes fraction",
            textcoords="offset points",
            fontsize=1.3 * self._size,
            fontweight="bold",
            va="top",
        )

    def _move_to_corners(self, letters: list[Annotation]) -> None:
        """Line the letters up with the outermost label of their column and the highest title of their row."""
        panels = [subplot.axes for subplot in self._subplots[: len(letters)]]
        boxes = [axes.get_tightbbox(bbox_extra_artists=[letter]) for axes, letter in zip(panels, letters, strict=True)]
        for position, (axes, letter) in enumerate(zip(panels, letters, strict=True)):
            column = position % self._columns
            left = min(box.x0 for box in boxes[column :: self._columns] if box)
            top = max(box.y1 for box in boxes[position - column :][: self._columns] if box)
            letter.xyann = (left - axes.bbox.x0, top - axes.bbox.y1)

    def _middle_of(self, column: int) -> float:
        return _MARGIN + (column + 0.5) * self._cell_width

    def _natural_page_height(self) -> float:
        wanted = [self._natural_height(subplot.chart) for subplot in self._subplots]
        row_height = max(*wanted, self._legend_in_grid.get_window_extent().height if self._legend_in_grid else 0)
        beneath = np.zeros(self._rows)  # the room that each row's own legends take
        for position, legend in self._legends_beneath.items():
            row = position // self._columns
            beneath[row] = max(beneath[row], legend.get_window_extent().height + 0.8 * self._size)
        return float(self._used_height + self._rows * row_height + beneath.sum() + _MARGIN)

    def _natural_height(self, chart: Chart) -> float:
        title = 2 * self._size if len(self._subplots) > 1 else 0
        if chart.y_ticks and not chart.y_label:  # named rows, each as tall as the bars that share it
            bars = sum(isinstance(mark, Line) for mark in chart.marks)
            return title + self._size * (4 + len(chart.y_ticks) * (1.6 + 0.65 * bars))
        return title + min(
            self._cell_width * (0.97 if chart.x_range == chart.y_range else 0.8), _TALLEST_PANEL * self._size
        )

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
