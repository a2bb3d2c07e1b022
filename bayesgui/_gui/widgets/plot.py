"""Axes that follow the theme, and a view of any chart."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QAction, QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from bayesgui._core.arrays import Vector
from bayesgui._gui import theme
from bayesgui._gui.widgets.axis import OVERHANG, AxisItem
from bayesgui._gui.widgets.items import item_for
from bayesgui._gui.widgets.layouts import column
from bayesgui._gui.widgets.legend import Legend
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.charts.axes import LINEAR, Axes, Range, Ticks
from bayesgui._presenting.charts.marks import INK, MUTED, Chart, Mark, placed
from bayesgui._wording import shortened


class Plot(pg.GraphicsView):
    """Its own menu, buttons and automatic ranging are off."""

    def __init__(self) -> None:
        super().__init__()
        self._groups: dict[int, tuple[Sequence[Mark], list[Any]]] = {}
        self.axes: Axes = (LINEAR, LINEAR)
        self._described: object = None
        self.item = pg.PlotItem(axisItems={side: AxisItem(side) for side in ("left", "bottom")}, enableMenu=False)
        self.item.hideButtons()
        self.item.layout.setContentsMargins(2, 8, OVERHANG, 2)
        self.box = self.item.getViewBox()
        self.box.disableAutoRange()
        self.setCentralItem(self.item)
        self._restyle()

    def show_marks(self, marks: Sequence[Mark], depth: int = 0) -> None:
        """Replace the marks at one depth; deeper numbers are drawn on top."""
        for item in self._groups.get(depth, ((), []))[1]:
            self.box.removeItem(item)
        items = [item_for(placed(mark, self.axes)) for mark in marks]
        for order, item in enumerate(items):
            item.setZValue(1000 * depth + order)
            self.box.addItem(item, ignoreBounds=True)
        self._groups[depth] = marks, items

    def fade(self, depth: int) -> None:
        for item in self._groups.get(depth, ((), []))[1]:
            item.setOpacity(0.3)

    def label_axes(self, labels: Sequence[str], ticks: Sequence[Ticks | None], axes: Axes) -> None:
        """Comes before the marks, which are placed along `axes`."""
        self.axes = axes
        if self._described != (labels, ticks, axes):
            self._described = labels, ticks, axes
            for side, label, names, scale in zip(("bottom", "left"), labels, ticks, axes, strict=True):
                self.item.getAxis(side).describe(label, names, scale)

    def show_ranges(self, x_range: Range, y_range: Range) -> None:
        self.box.setRange(xRange=self.axes[0].span(x_range), yRange=self.axes[1].span(y_range), padding=0)

    def place_at(self, pixel: QPointF) -> Vector:
        point = self.box.mapSceneToView(self.viewportTransform().inverted()[0].map(pixel))
        return np.array([point.x(), point.y()])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "box" in vars(self):
            self._restyle()
        super().changeEvent(event)

    def _restyle(self) -> None:
        self.setBackground(QApplication.palette().color(QPalette.ColorRole.Base))
        for side in ("left", "bottom"):
            self.item.getAxis(side).setPen(theme.colour(MUTED))
            self.item.getAxis(side).setTextPen(theme.colour(INK))
        for depth, (marks, _) in list(self._groups.items()):
            self.show_marks(marks, depth)


class ChartView(QWidget):
    """A chart with its title, legend and caption. Its menu hands the chart to `export`, or to `copy`."""

    def __init__(
        self,
        export: Callable[[Chart], object],
        copy: Callable[[Chart], object],
        captioned: bool = True,
        fills: bool = False,
    ) -> None:
        """If it `fills`, it takes all the height that it is given."""
        super().__init__()
        self.chart: Chart | None = None
        self._captioned, self._fills = captioned, fills
        self._title, self._legend, self._caption = Text(bold=True), Legend(), Text(tone="muted")
        self._column = column(self._title, self._legend, self._caption)
        self._column.addStretch(0)  # takes what the plot has no use for
        self._column.setSpacing(4)
        self.setLayout(self._column)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setToolTip("Right-click to export or copy")
        for text, act in (("Export figure…", export), ("Copy figure", copy)):
            self.addAction(action := QAction(text, self))
            action.triggered.connect(lambda _=False, act=act: self.chart and act(self.chart))

    @cached_property
    def plot(self) -> Plot:
        """Made with the first chart, so that the window does not wait for it."""
        plot = Plot()
        plot.box.setMouseEnabled(False, False)
        plot.setInteractive(False)
        plot.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        plot.setMinimumWidth(180)
        self._column.insertWidget(1, plot, 1)
        return plot

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.setVisible(chart is not None)
        if chart:
            self.setAccessibleName(chart.title)
            self.plot.label_axes((chart.x_label, chart.y_label), (chart.x_ticks, chart.y_ticks), chart.axes)
            self.plot.show_ranges(chart.x_range, chart.y_range)
            self.plot.show_marks(chart.marks)
            self._legend.show_marks(chart.marks)
            self._title.say(shortened(chart.title, 80))
            self._caption.say(chart.caption if self._captioned else "")
            self._limit_height(chart)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.chart:
            self._limit_height(self.chart)

    def _limit_height(self, chart: Chart) -> None:
        """Named rows need a line each, and nothing reads better for being taller than it is wide."""
        if self._fills:
            return
        line = self.fontMetrics().height()
        rows = len(chart.y_ticks) if chart.y_ticks and not chart.y_label else 0
        least = (4 + rows) * line + 2 * rows if rows else 13 * line
        self.plot.setMinimumHeight(least)
        self.plot.setMaximumHeight(max(least, min(self.width(), (12 + 3 * rows) * line) if rows else self.width()))
