"""What a tool may use of the canvas: the study behind it, and its geometry."""

import numpy as np
from PySide6.QtCore import QPointF, Signal

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._gui.live import LiveResults
from bayesgui._gui.widgets.plot import Plot
from bayesgui._presenting.charts.view import View

_REACH = 9  # pixels, within which the pointer is on a point


class Surface(Plot):
    hinted = Signal(str)
    row_wanted = Signal()  # for the values that a click cannot give

    def __init__(self, live: LiveResults) -> None:
        super().__init__()
        self.live, self.document = live, live.document
        self.view, self.unlocked = View((0, 1)), False
        self.positions: Matrix = np.empty((0, 2))

    def to_data(self, pixel: QPointF) -> Vector:
        point = self.box.mapSceneToView(self.viewportTransform().inverted()[0].map(pixel))
        return np.array([point.x(), point.y()])

    def to_pixel(self, x: float, y: float) -> QPointF:
        return self.viewportTransform().map(self.box.mapViewToScene(QPointF(x, y)))

    @property
    def pixel_size(self) -> Vector:
        return np.diff(self.box.viewRange()).ravel() / np.maximum([self.box.width(), self.box.height()], 1)

    def near(self, at: Vector, points: Matrix, reach: float = _REACH) -> Indices:
        """Which of `points` lie within `reach` pixels, nearest first."""
        distances = np.hypot(*((points - at) / self.pixel_size).T)
        within = np.flatnonzero(distances <= reach)
        return within[np.argsort(distances[within])]
