"""Tabs whose front one is plain to see."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar, QTabWidget


class UnderlinedTabs(QTabWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setTabBar(_Bar(expanding=False))
        self.setDocumentMode(True)
        self.tabBar().setAccessibleName(name)


class _Bar(QTabBar):
    """In dark colours, the style alone hardly tells the page in front from the others."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        tab = self.tabRect(self.currentIndex())
        with QPainter(self) as painter:
            painter.fillRect(tab.adjusted(2, tab.height() - 3, -2, 0), self.palette().highlight())
