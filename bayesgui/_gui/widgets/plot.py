"""Charts on the screen: axes that follow the theme, a legend beside them, and a view of any chart."""

import html
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QAction, QFontMetrics, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from bayesgui._core.arrays import Vector
from bayesgui._gui import theme
from bayesgui._gui.widgets.items import item_for, pen, point_style, translucent_brush
from bayesgui._gui.widgets.layouts import column
from bayesgui._gui.widgets.text import Text, tooltip
from bayesgui._presenting.charts.axes import LINEAR, Axes, Axis, Range, Ticks
from bayesgui._presenting.charts.marks import INK, MUTED, Band, Chart, Guide, Line, Mark, Points, placed
from bayesgui._presenting.charts.specimens import dot_chart
from bayesgui._presenting.terms import meaning_of
from bayesgui._study.study import Study
from bayesgui._wording import shortened

OVERHANG = 14  # pixels by which a label may reach beyond its axis
_LABEL_GAP = 14  # pixels between the labels of ticks
_LONGEST_NAME = 32  # characters, beside a row
_SAMPLE, _GAP = 24, 12  # pixels


class AxisItem(pg.AxisItem):
    """An axis with the same ticks as the exported figures, and text that is elided to fit."""

    def __init__(self, side: str) -> None:
        self.scale_of, self.title = LINEAR, ""
        self.names: Ticks | None = None
        self._labels: dict[float, str] = {}
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTextLevel=0, textFillLimits=[(0, 10)], hideOverlappingLabels=OVERHANG)

    def describe(self, title: str, names: Ticks | None, scale: Axis) -> None:
        self.title, self.names, self.scale_of = title, names, scale
        self._write_title()
        self.showLabel(bool(title))
        if self.orientation == "left":  # pyqtgraph would make room only after it has drawn
            widths = [self._metrics().horizontalAdvance(shortened(name, _LONGEST_NAME)) for _, name in names or ()]
            self.setWidth(max(widths) + (34 if title else 14) if widths else None)
        self.picture = None
        self.update()

    def tickValues(self, low: float, high: float, length: float) -> list[tuple[float, list[float]]]:
        metrics, is_level = self._metrics(), self.orientation == "bottom"
        if self.names is None:
            least = 2.2 * metrics.height()
            self._labels = dict(
                self.scale_of.ticks(
                    (low, high),
                    length,
                    lambda label: max(metrics.horizontalAdvance(label) + _LABEL_GAP, least) if is_level else least,
                )
            )
        else:
            step = min(np.diff(np.unique([place for place, _ in self.names])), default=1)
            room = int(length / max((high - low) / step, 1)) - 4
            self._labels = {
                place: metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)
                if is_level
                else shortened(name, _LONGEST_NAME)
                for place, name in self.names
                if low <= place <= high
            }
        return [(1, list(self._labels)), (1, self.scale_of.minor_ticks((low, high)))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self._labels.get(value, "") for value in values]

    def resizeEvent(self, event: object = None) -> None:
        self._write_title()
        super().resizeEvent(event)

    def _metrics(self) -> QFontMetrics:
        return QFontMetrics(self.font())

    def _write_title(self) -> None:
        room = self.size().width() if self.orientation == "bottom" else self.size().height()
        text = html.escape(self._metrics().elidedText(self.title, Qt.TextElideMode.ElideMiddle, int(room)))
        if text != self.labelText:
            self.setLabel(text)


class Legend(QWidget):
    def __init__(self, least_rows: int = 0) -> None:
        """Room kept for `least_rows` stops the plot from jumping as entries come and go."""
        super().__init__()
        self._least_rows = least_rows
        self.entries: list[tuple[str, Mark]] = []
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_marks(self, marks: Sequence[Mark]) -> None:
        before = [label for label, _ in self.entries]
        self.entries = [(shortened(mark.label, 56), mark) for mark in marks if mark.label]
        if before != (labels := [label for label, _ in self.entries]):
            self.setAccessibleName("Legend: " + ", ".join(labels))
            self.setToolTip(tooltip("\n".join(f"{each}: {meaning_of(each)}" for each in labels if meaning_of(each))))
            self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        places, height = self._places(width), self.fontMetrics().height()
        return max(places[-1].y() + height if places else 0, self._least_rows * height)

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (label, mark), place in zip(self.entries, self._places(self.width()), strict=True):
                painter.setPen(theme.colour(INK))
                painter.drawText(place + QPoint(_SAMPLE + 4, metrics.ascent()), label)
                painter.save()
                painter.translate(place + QPoint(_SAMPLE // 2, metrics.height() // 2))
                _draw_sample(painter, mark)
                painter.restore()

    def _places(self, width: int) -> list[QPoint]:
        places, x, y = [], 4, 0
        for label, _ in self.entries:
            length = _SAMPLE + 4 + self.fontMetrics().horizontalAdvance(label)
            if x > 4 and x + length > width:
                x, y = 4, y + self.fontMetrics().height()
            places.append(QPoint(x, y))
            x += length + _GAP
        return places


def _draw_sample(painter: QPainter, mark: Mark) -> None:
    if isinstance(mark, Points):
        style = point_style(mark)
        drawSymbol(painter, style["symbol"], min(max(style["size"], 8), 13), style["pen"], style["brush"])
    elif isinstance(mark, Line | Guide):
        painter.setPen(pen(mark.colour, mark.width if isinstance(mark, Line) else 1, mark.dash))
        painter.drawLine(-_SAMPLE // 2, 0, _SAMPLE // 2, 0)
    else:
        painter.fillRect(QRect(-9, -5, 18, 10), translucent_brush(mark.colour if isinstance(mark, Band) else MUTED))


class Plot(pg.GraphicsView):
    """A pyqtgraph view of marks, with pyqtgraph's own menu, buttons and automatic ranging off."""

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
        """Replace the marks at one depth; higher numbers are drawn on top."""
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
        """Set the axes' titles, ticks and scales. Call it before `show_marks`, which places marks on these scales."""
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
        """With `fills`, the plot takes all the height that it is given."""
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
        """The plot, made only with the first chart so that the window does not wait for it."""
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
        """Bound the plot's height: a line for each named row, and otherwise no taller than it is wide."""
        if self._fills:
            return
        line = self.fontMetrics().height()
        rows = len(chart.y_ticks) if chart.y_ticks and not chart.y_label else 0
        least = (4 + max(rows, 5)) * line + 2 * rows if rows else max(13, 3 * len((chart.y_ticks or ())[:7])) * line
        self.plot.setMinimumHeight(least)
        # A layout does not count wrapped text in its least height, and would let the plot cover it.
        words = [each for each in (self._title, self._legend, self._caption) if not each.isHidden()]
        self.setMinimumHeight(least + sum(each.heightForWidth(self.width()) + self._column.spacing() for each in words))
        self.plot.setMaximumHeight(max(least, min(self.width(), (12 + 3 * rows) * line) if rows else self.width()))


class DotPlot(ChartView):
    _drawn: object = None

    def show_marker(self, study: Study, feature: int | None, logged: bool) -> None:
        if (wanted := (study.values_cache_key, feature, logged)) != self._drawn:
            self._drawn = wanted
            self.show_chart(None if feature is None else dot_chart(study, feature, logged))
