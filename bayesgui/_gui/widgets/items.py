"""A chart's marks as pyqtgraph items."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QGuiApplication, QPainter, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from bayesgui._gui import theme
from bayesgui._presenting.charts.marks import Band, Dash, Guide, Line, Mark, Note, Points, Shape

SYMBOLS: dict[Shape, str] = {
    "circle": "o",
    "cross": "x",
    "square": "s",
    "triangle": "t1",
    "diamond": "d",
    "plus": "+",
    "down": "t",
    "star": "star",
    "pentagon": "p",
    "left": "t3",
    "right": "t2",
    "hexagon": "h",
}


def pen(colour: str, width: float = 1, dash: Dash = ()) -> QPen:
    # A cosmetic pen keeps its width through a zoom, but counts it in the screen's own pixels.
    made = QPen(theme.colour(colour), width * QGuiApplication.primaryScreen().devicePixelRatio())
    made.setCosmetic(True)
    if dash:
        made.setCapStyle(Qt.PenCapStyle.FlatCap)
        made.setDashPattern(list(dash))
    return made


def translucent_brush(colour: str) -> QBrush:
    translucent = theme.colour(colour)
    translucent.setAlpha(55)
    return QBrush(translucent)


def point_style(mark: Points) -> dict[str, Any]:
    thin = mark.shape in ("cross", "plus", "star")
    return {
        "symbol": SYMBOLS[mark.shape],
        "size": mark.size * (1.25 if thin else 1),
        "pen": pen(mark.colour, 0.6 if mark.filled else 1.1),
        "brush": QBrush(theme.colour(mark.colour)) if mark.filled else QBrush(),
    }


def item_for(mark: Mark) -> Any:
    if isinstance(mark, Line):
        return pg.PlotCurveItem(
            mark.x, mark.y, pen=pen(mark.colour, mark.width, mark.dash), connect="finite", antialias=True
        )
    if isinstance(mark, Points):
        has_place = np.isfinite(mark.x) & np.isfinite(mark.y)
        return pg.ScatterPlotItem(mark.x[has_place], mark.y[has_place], antialias=True, **point_style(mark))
    if isinstance(mark, Note):
        note = pg.TextItem(mark.text, theme.colour(mark.colour), anchor=(0.5, 0.5))
        note.setPos(mark.x, mark.y)
        return note
    if isinstance(mark, Guide):
        return pg.InfiniteLine(mark.value, 90 if mark.axis == "x" else 0, pen=pen(mark.colour, 1, mark.dash))
    if isinstance(mark, Band):
        area = QGraphicsPathItem(pg.arrayToQPath(np.append(mark.x, mark.x[::-1]), np.append(mark.high, mark.low[::-1])))
        area.setPen(QPen(Qt.PenStyle.NoPen))
        area.setBrush(translucent_brush(mark.colour))
        return area
    (left, right), (bottom, top) = mark.x_range, mark.y_range
    image = _SmoothImage(mark.rgba, axisOrder="row-major", levels=(0, 255))
    image.setRect(QRectF(left, bottom, right - left, top - bottom))
    return image


class _SmoothImage(pg.ImageItem):
    def paint(self, painter: QPainter, *arguments: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *arguments)
