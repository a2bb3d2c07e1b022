"""The canvas's base class and mouse tools. A gesture is a generator, started by a press and sent each position."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, Signal

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._editing.priors import centres, move_centre
from bayesgui._gui.canvas.viewpoint import Viewpoint
from bayesgui._gui.live import LiveResults
from bayesgui._gui.widgets.plot import Plot
from bayesgui._presenting.charts.marks import DASHED, Line, Points
from bayesgui._presenting.charts.painter import classifier_style
from bayesgui._presenting.charts.view import View
from bayesgui._study import edits
from bayesgui._study.prior import StatedPrior
from bayesgui._study.settings import CutOffRule
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study

Gesture: TypeAlias = Generator[None, Vector, None]

_MANY = 2000  # specimens, above which their marks are thinned
_BOX = 3  # the depth of the selection box
# In pixels.
_REACH, _ERASER_REACH = 9, 13  # within which the pointer is on a point
_PATCH = 5  # thinning keeps one mark in a square of this side
_DRAG_DISTANCE = 4  # a click may move this far and still not be a drag
_SPRAY_SPREAD, _SPRAY_STEP = 20, 9


def prior_handles(study: Study, view: View, features: Sequence[int]) -> dict[str, Points]:
    """The draggable centres of a stated prior, by class name. In a one-feature view they are on the zero line."""
    if (
        not isinstance(study.settings.prior, StatedPrior)
        or "prior" in view.hidden
        or not set(view.features) <= set(features)
    ):
        return {}
    handles: dict[str, Points] = {}
    for name, centre in centres(study, features).items():
        x, y = np.append(centre[[features.index(each) for each in view.features]], 0)[:2, None]
        colour = study.classes[study.class_names.index(name)].colour
        # One that lies on others is larger, so that they all show.
        size = 17 + 7 * sum((other.x, other.y) == (x, y) for other in handles.values())
        handles[name] = Points(x, y, colour, "plus", size, False, "" if handles else "Prior's centre (drag it)")
    return handles


class CanvasBase(Plot):
    """The part of the canvas that tools use. A position is in data units; a place is after any log scaling."""

    hinted = Signal(str)
    row_edit_requested = Signal()  # asks for the specimen table, to type the values that a click cannot give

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
        """The draggable handle at the top of a marker's cut-off line."""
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
        """Thin very many `rows` to one for each patch of the screen, as their marks would only cover each other."""
        if len(rows) <= _MANY:
            return rows
        patches = np.floor(self.places[rows] / (_PATCH * self.pixel_size))
        return rows[np.unique(patches @ [1, 1j], return_index=True)[1]]

    def near(self, at: Vector, places: Matrix, reach: float = _REACH) -> Indices:
        """Which of `places` lie within `reach` pixels, nearest first."""
        distances = np.hypot(*((places - at) / self.pixel_size).T)
        within = np.flatnonzero(distances <= reach)
        return within[np.argsort(distances[within])]


class Tool(NamedTuple):
    title: str
    key: str
    tip: str
    gesture: Callable[[CanvasBase, Vector, bool], Gesture]


def pan(canvas: CanvasBase, start: Vector, adding: bool) -> Gesture:
    while True:
        canvas.box.translateBy((start - (yield)) * [1, not canvas.view.is_strip])


def drag_of_handle(canvas: CanvasBase, at: Vector) -> Callable[[CanvasBase, Vector, bool], Gesture] | None:
    """The gesture that drags the cut-off or a prior's centre, if one of them is under the pointer."""

    def is_under(handle: Points | None) -> bool:
        return handle is not None and len(canvas.near(at, canvas.places_of(np.column_stack([handle.x, handle.y])))) > 0

    if is_under(canvas.cut_off_handle()):
        return _drag_cut_off
    topmost_first = reversed(canvas.handles().items())
    return next((partial(_drag_prior, name) for name, handle in topmost_first if is_under(handle)), None)


def _drag_cut_off(canvas: CanvasBase, start: Vector, adding: bool) -> Gesture:
    gesture, marker = object(), canvas.view.features[0]
    while _pixels_between(canvas, start, at := (yield)) < _DRAG_DISTANCE:
        pass
    while True:
        rule = CutOffRule("value", float(_rounded(canvas, at[None])[0, 0]), marker, by_eye=True)
        if not canvas.document.attempt("drag the cut-off", edits.configure, cut_off=rule, gesture=gesture):
            return
        at = yield


def _select(canvas: CanvasBase, start: Vector, adding: bool) -> Gesture:
    document = canvas.document
    under = document.study.with_replicates(document.study.specimens.keys[canvas.near(start, canvas.places)[:1]])
    if not len(under):
        yield from _select_box(canvas, start, adding)
    elif adding:
        document.select(np.setxor1d(document.selection, under))
    else:
        if under[0] not in document.selection:
            document.select(under)
        yield from _drag_selection(canvas, start)


def _select_box(canvas: CanvasBase, start: Vector, adding: bool) -> Gesture:
    document = canvas.document
    kept = document.selection if adding else document.selection[:0]
    document.select(kept)
    try:
        while True:
            low, high = np.sort([start, (yield)], axis=0)
            corners = canvas.positions_at(np.array([low, (high[0], low[1]), high, (low[0], high[1]), low]))
            canvas.show_marks([Line(corners[:, 0], corners[:, 1], "link", 1, DASHED)], _BOX)
            inside = ((canvas.places >= low) & (canvas.places <= high)).all(axis=1)
            document.select(np.union1d(kept, document.study.specimens.keys[inside]))
    finally:
        canvas.show_marks([], _BOX)


def _drag_selection(canvas: CanvasBase, start: Vector) -> Gesture:
    document, gesture = canvas.document, object()
    while _pixels_between(canvas, start, at := (yield)) < _DRAG_DISTANCE:
        pass
    study = document.study
    if not _shows_features(canvas):
        return
    if (
        not canvas.unlocked
        and (study.specimens.origins[study.specimens.having(document.selection)] == Origin.IMPORTED).any()
    ):
        canvas.hinted.emit("Imported specimens are locked. To drag them, choose Edit > Unlock imported specimens.")
        return
    keys, features = document.selection, canvas.view.features
    before = canvas.view.values(study)[study.specimens.having(keys)]
    # An undo, or new results, may change the selection or the view while the button is down.
    while keys is document.selection and features == canvas.view.features:
        moves = zip(canvas.axes, before.T, at - start, canvas.pixel_size, strict=False)
        after = np.column_stack([axis.shifted(values, distance, pixel) for axis, values, distance, pixel in moves])
        now = canvas.view.values(document.study)[document.study.specimens.having(keys)]
        if not document.attempt("move", edits.move, keys, features, after - now, gesture=gesture):
            return
        at = yield


def _drag_prior(name: str, canvas: CanvasBase, start: Vector, adding: bool) -> Gesture:
    gesture = object()
    while True:
        to = _rounded(canvas, (yield)[None])[0]
        features = canvas.live.prior_features
        if not canvas.document.attempt(
            "move the prior", move_centre, features, name, canvas.view.features, to, gesture=gesture
        ):
            return


def _add(canvas: CanvasBase, start: Vector, adding: bool) -> Gesture:
    if _place(canvas, "add a point", start[None], None) and _hides_features(canvas):
        canvas.document.select(canvas.document.study.specimens.keys[-1:])
        canvas.row_edit_requested.emit()
    yield


def _spray(canvas: CanvasBase, at: Vector, adding: bool) -> Gesture:
    if _hides_features(canvas):
        canvas.hinted.emit("Spray needs every feature in use to be on an axis, as it cannot give values to the others.")
        return
    rng, gesture, count = np.random.default_rng(), object(), 3
    while _place(canvas, "spray", at + rng.normal(0, _SPRAY_SPREAD, (count, 2)) * canvas.pixel_size, gesture):
        last, count = at, 1
        while _pixels_between(canvas, last, at := (yield)) < _SPRAY_STEP:
            pass


def _erase(canvas: CanvasBase, at: Vector, adding: bool) -> Gesture:
    document, gesture = canvas.document, object()
    while True:
        keys = document.study.specimens.keys[canvas.near(at, canvas.places, _ERASER_REACH)]
        if not document.attempt("erase", edits.delete, keys, gesture=gesture):
            return
        at = yield


def _place(canvas: CanvasBase, text: str, places: Matrix, gesture: object) -> bool:
    if not _shows_features(canvas):
        return False
    document, features, values = canvas.document, canvas.view.features, _rounded(canvas, places)
    return document.attempt(
        text, edits.add_points, features, values, document.active_class, Origin.CLICKED, gesture=gesture
    )


def _shows_features(canvas: CanvasBase) -> bool:
    """Whether the axes are features. If not, the user is told why points cannot be edited."""
    if canvas.view.kind != "features":
        canvas.hinted.emit("A place in this view is no measurement. To add or move points, choose the Features view.")
    return canvas.view.kind == "features"


def _hides_features(canvas: CanvasBase) -> bool:
    return len(canvas.live.features) > len(canvas.view.features)


def _rounded(canvas: CanvasBase, places: Matrix) -> Matrix:
    """The values of the features in view at `places`, rounded to suit the pixel size."""
    sides = range(len(canvas.view.features))
    return np.column_stack([canvas.axes[side].picked(places[:, side], canvas.pixel_size[side]) for side in sides])


def _pixels_between(canvas: CanvasBase, one: Vector, other: Vector) -> float:
    return float(np.hypot(*((one - other) / canvas.pixel_size)))


TOOLS = {
    "select": Tool("Select", "V", "Click or draw a box to select, and drag to move", _select),
    "add": Tool("Add", "A", "Click to add a point of the active class", _add),
    "spray": Tool("Spray", "S", "Drag to scatter points of the active class", _spray),
    "erase": Tool("Erase", "E", "Drag over points to delete them", _erase),
}
