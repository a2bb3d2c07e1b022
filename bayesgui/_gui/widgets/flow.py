"""Widgets in a line that wraps, like the words of a sentence."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

_GAP = 4


class WrappingRow(QLayout):
    def __init__(self, widgets: Sequence[QWidget]) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(100, self._line_height)

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in zip(self._items, self._places(area.width()), strict=True):
            item.setGeometry(place.translated(area.topLeft()))

    @property
    def _line_height(self) -> int:
        return max((item.sizeHint().height() for item in self._items), default=0)

    def _places(self, width: int) -> list[QRect]:
        at, places, height = QPoint(), [], self._line_height
        for item in self._items:
            size = QSize(item.sizeHint().width(), height)
            if at.x() and at.x() + size.width() > width:
                at = QPoint(0, at.y() + height + _GAP)
            places.append(QRect(at, size))
            at += QPoint(size.width() + _GAP, 0)
        return places
