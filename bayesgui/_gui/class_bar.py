"""The classes as buttons on the toolbar, each with its mark and its count."""

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QIcon, QPainter, QPixmap

from bayesgui._gui.document import Document
from bayesgui._gui.widgets.items import point_style
from bayesgui._gui.widgets.layouts import toolbar
from bayesgui._gui.widgets.text import caption, tooltip
from bayesgui._limits import LIMITS
from bayesgui._presenting.charts.marks import Points, class_shape
from bayesgui._wording import shortened


class ClassBar(QObject):
    menu_wanted = Signal(QPoint)

    def __init__(self, document: Document, add_class: QAction) -> None:
        super().__init__(document)
        self.bar = toolbar("Classes")
        self._document, self._add_class = document, add_class
        self._buttons = QActionGroup(self)
        self._classes: object = None
        self.bar.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.bar.customContextMenuRequested.connect(self._open_menu)
        self.bar.addAction(add_class)
        self.bar.widgetForAction(add_class).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)  # type: ignore[attr-defined]
        self._buttons.triggered.connect(lambda action: document.activate_class(action.data()))
        document.changed.connect(self.refresh)
        document.active_class_changed.connect(self.refresh)
        self.refresh()

    def refresh(self, restyle: bool = False) -> None:
        study = self._document.study
        if restyle or study.classes != self._classes:
            self._classes = study.classes
            for action in self._buttons.actions():
                self._buttons.removeAction(action)
                self.bar.removeAction(action)
                action.deleteLater()
            for index, group in enumerate(study.classes[: 2 * LIMITS["classes"]]):
                action = QAction(
                    _mark(Points(np.zeros(1), np.zeros(1), group.colour, class_shape(index), filled=group.used)),
                    "",
                    self._buttons,
                    checkable=True,
                )
                action.setData(index)
                action.setToolTip(
                    tooltip(f"Add points to {group.name} (key {index + 1}). Right-click to rename or recolour.")
                )
                self.bar.insertAction(self._add_class, action)
        for action, group, count in zip(self._buttons.actions(), study.classes, study.class_counts, strict=False):
            action.setText(f"{caption(shortened(group.name, 14))} ({count:,})")
            action.setIconText(action.text())
            action.setChecked(action.data() == self._document.active_class)

    def _open_menu(self, place: QPoint) -> None:
        if (action := self.bar.actionAt(place)) in self._buttons.actions():
            self._document.activate_class(action.data())
            self.menu_wanted.emit(self.bar.mapToGlobal(place))


def _mark(points: Points) -> QIcon:
    pixmap, style = QPixmap(54, 54), point_style(points)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(27, 27)
        style["pen"].setWidthF(3)
        drawSymbol(painter, style["symbol"], 4 * style["size"], style["pen"], style["brush"])
    return QIcon(pixmap)
