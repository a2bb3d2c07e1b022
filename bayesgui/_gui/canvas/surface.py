"""What a tool may use of the canvas: the study behind it, and its geometry.

Positions are in the user's units. Places are distances along the axes, which differ from them on a log axis.
"""

import numpy as np
from PySide6.QtCore import QPointF, Signal

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._gui.canvas.handles import prior_handles
from bayesgui._gui.canvas.viewpoint import Viewpoint
from bayesgui._gui.live import LiveResults
from bayesgui._gui.widgets.plot import Plot
from bayesgui._presenting.charts.marks import Points
from bayesgui._presenting.charts.painter import classifier_style
from bayesgui._presenting.charts.view import View

_REACH = 9  # pixels, within which the pointer is on a point
_MANY, _PATCH = 2000, 5  # specimens, and pixels


class Surface(Plot):
    hinted = Signal(str)
    row_wanted = Signal()  # for the values that a click cannot give

    def __init__(self, live: LiveResults) -> None:
        super().__init__()
        self.live, self.document = live, live.document
        self.viewpoint, self.unlocked = Viewpoint(live), False
        self.places: Matrix = np.empty((0, 2))  # of the specimens
        self.cut_off: float | None = None  # on the marker in view

    @property
    def view(self) -> View:
        return self.viewpoint.view

    def handles(self) -> dict[str, Points]:
        """The centres of a stated prior, by class."""
        if not self.view.can_draw("prior"):
            return {}
        return prior_handles(self.document.study, self.view, self.live.prior_features)

    def cut_off_handle(self) -> Points | None:
        """At the top of the line of a marker's cut-off."""
        if self.cut_off is None or not self.view.is_strip or self.document.study.settings.cut_off is None:
            return None
        colour, _ = classifier_style("cut_off")
        return Points(np.array([self.cut_off]), np.ones(1), colour, "diamond", 15, label="Cut-off (drag it)")

    def places_of(self, positions: Matrix) -> Matrix:
        return np.column_stack([axis.place(values) for axis, values in zip(self.axes, positions.T, strict=True)])

    def positions_at(self, places: Matrix) -> Matrix:
        return np.column_stack([axis.value(each) for axis, each in zip(self.axes, places.T, strict=True)])

    def to_pixel(self, x: float, y: float) -> QPointF:
        (place,) = self.places_of(np.array([[x, y]]))
        return self.viewportTransform().map(self.box.mapViewToScene(QPointF(*place)))

    @property
    def pixel_size(self) -> Vector:
        return np.diff(self.box.viewRange()).ravel() / np.maximum([self.box.width(), self.box.height()], 1)

    def thinned(self, rows: Indices) -> Indices:
        """Of very many specimens, one for each patch of the screen. Their marks would only cover each other."""
        if len(rows) <= _MANY:
            return rows
        patches = np.floor(self.places[rows] / (_PATCH * self.pixel_size))
        return rows[np.unique(patches @ [1, 1j], return_index=True)[1]]

    def near(self, at: Vector, places: Matrix, reach: float = _REACH) -> Indices:
        """Which of `places` lie within `reach` pixels, nearest first."""
        distances = np.hypot(*((places - at) / self.pixel_size).T)
        within = np.flatnonzero(distances <= reach)
        return within[np.argsort(distances[within])]
