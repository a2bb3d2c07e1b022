"""An axis of a plot on the screen."""

import html
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from bayesgui._presenting.charts.axes import LINEAR, Axis, Ticks
from bayesgui._wording import shortened

OVERHANG = 14  # pixels by which a label may reach beyond its axis
_LABEL_GAP = 14  # pixels between the labels of ticks


class AxisItem(pg.AxisItem):
    """Its ticks are those of the exports, and nothing on it is longer than its room."""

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
            widths = [self._metrics().horizontalAdvance(shortened(name, 22)) for _, name in names or ()]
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
            room = int(length / max(high - low, 1)) - 4
            self._labels = {
                place: metrics.elidedText(name, Qt.TextElideMode.ElideRight, room) if is_level else shortened(name, 22)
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
