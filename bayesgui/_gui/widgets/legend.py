"""A legend that stands beside its plot, so that it never hides a point."""

from collections.abc import Sequence

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bayesgui._gui import theme
from bayesgui._gui.widgets.items import pen, point_style, wash
from bayesgui._presenting.charts.marks import INK, MUTED, Band, Guide, Line, Mark, Points
from bayesgui._wording import shortened

_SAMPLE, _GAP = 24, 12  # pixels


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
        self.entries = [(shortened(mark.label, 44), mark) for mark in marks if mark.label]
        if before != (labels := [label for label, _ in self.entries]):
            self.setAccessibleName("Legend: " + ", ".join(labels))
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
        painter.fillRect(QRect(-9, -5, 18, 10), wash(mark.colour if isinstance(mark, Band) else MUTED))
