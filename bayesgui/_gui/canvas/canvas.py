"""The scatter plot: specimens are drawn at once, and the overlays as soon as the worker has them."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent

from bayesgui._core.arrays import Vector
from bayesgui._engine.warm_up import warm_up
from bayesgui._gui.canvas.handles import prior_handles
from bayesgui._gui.canvas.surface import Surface
from bayesgui._gui.canvas.tools import TOOLS, Gesture, pan
from bayesgui._gui.channel import Channel
from bayesgui._gui.live import LiveResults
from bayesgui._presenting.charts.marks import Mark, Points
from bayesgui._presenting.charts.scene import Scene, draw_scene
from bayesgui._presenting.charts.view import View, misclassified_mark, specimen_marks
from bayesgui._wording import estimated, number

_OVERLAYS, _SPECIMENS, _RINGS = 0, 1, 2  # depths
_FADE_MS = 400
_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Down: (0, -1), Qt.Key.Key_Up: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class Canvas(Surface):
    view_changed = Signal()  # its features or layers
    drawn = Signal()
    pointed = Signal(str)
    menu_wanted = Signal(object)

    def __init__(self, live: LiveResults) -> None:
        super().__init__(live)
        self.tool = "add"
        self.overlay = Scene(self.view)
        self._features: list[int] = []
        self._specimen_marks: list[Points] = []
        self._rings: list[Mark] = []
        self._gesture: Gesture | None = None
        self._pressed_at = QPointF()
        self.setAccessibleName("Scatter plot of the specimens")
        self.setMouseTracking(True)
        self.setAcceptDrops(False)  # the window takes them
        self.box.setMouseMode(pg.ViewBox.PanMode)

        self.channel = Channel(self, interrupts=False, niceness=6, warm_up=warm_up)
        self.channel.value.connect(self._show_overlay)
        self._fading = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fading.timeout.connect(lambda: self.fade(_OVERLAYS))
        self.document.replaced.connect(self._start_afresh)
        self.document.changed.connect(self._follow_study)
        self.document.selection_changed.connect(self._draw_rings)
        live.updated.connect(self._follow_features)
        self.box.sigRangeChanged.connect(self._follow_range)
        self._start_afresh()
        self._follow_study()

    def set_tool(self, tool: str) -> None:
        self.tool = tool
        self.viewport().setCursor(Qt.CursorShape.ArrowCursor if tool == "select" else Qt.CursorShape.CrossCursor)

    def fit(self) -> None:
        self._set_view(self.view.fitted(self.document.study))

    def show_features(self, features: list[int]) -> None:
        self._set_view(replace(self.view, features=tuple(features)).fitted(self.document.study))

    def show_layer(self, layer: str, shown: bool) -> None:
        self._set_view(replace(self.view, hidden=self.view.hidden - {layer} if shown else self.view.hidden | {layer}))

    @property
    def marks(self) -> list[Mark]:
        return [*self._specimen_marks, *self.overlay.marks, *self._rings]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self._pressed_at = event.position()
        if self._gesture or not self.box.sceneBoundingRect().contains(event.position()):
            return
        tool = TOOLS[self.tool].gesture if event.button() == Qt.MouseButton.LeftButton else pan
        adding = event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier)
        self._gesture = tool(self, self.to_data(event.position()), bool(adding))
        self._advance(None)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.to_data(event.position())
        self._advance(at)
        self.pointed.emit(self._describe(at) if self.box.sceneBoundingRect().contains(event.position()) else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._end_gesture()
        if event.button() == Qt.MouseButton.RightButton and (event.position() - self._pressed_at).manhattanLength() < 4:
            under = self.document.study.specimens.keys[self.near(self.to_data(event.position()), self.positions)[:1]]
            if len(under) and under[0] not in self.document.selection:
                self.document.select(under)
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:  # the right button opens it only if it did not pan
            self.menu_wanted.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _PANS.get(event.key()):  # type: ignore[call-overload]
            self.box.translateBy(np.diff(self.box.viewRange()).ravel() * step / 10)
        elif factor := _ZOOMS.get(event.key()):  # type: ignore[call-overload]
            self.box.scaleBy((factor, 1 if self.view.is_strip else factor))
        elif event.key() == Qt.Key.Key_Escape:
            self.document.select([])
        else:
            event.ignore()

    def _advance(self, at: Vector | None) -> None:
        if self._gesture:
            try:
                self._gesture.send(at)  # type: ignore[arg-type]
            except StopIteration:
                self._gesture = None

    def _end_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.close()

    def _start_afresh(self) -> None:
        self._features, self.unlocked = [], False
        self._follow_features(afresh=True)

    def _follow_features(self, afresh: bool = False) -> None:
        features, study = self.live.features, self.document.study
        if features == self._features and not afresh:
            return
        self._features = features
        if afresh or not set(self.view.features) <= set(features) or len(self.view.features) < min(len(features), 2):
            view = View.of(study, features or [0])
            self._set_view(view if afresh or view.is_strip else replace(view, hidden=self.view.hidden))
        else:
            self.view_changed.emit()

    def _set_view(self, view: View) -> None:
        if view.features != self.view.features or not len(self._features) or not len(self.document.study.specimens):
            self.channel.cancel()
            self._show_overlay(Scene(view))
        self.view = view
        self.box.setMouseEnabled(True, not view.is_strip)
        self.box.setRange(xRange=view.x_range, yRange=view.y_range, padding=0)
        self._follow_study()
        self.view_changed.emit()

    def _follow_study(self) -> None:
        self._follow_features()
        self._request_overlay()  # first, so that the worker starts while the points are drawn
        study = self.document.study
        self.label_axes(self.view.axis_labels(study), self.view.ticks(study))
        self.positions = self.view.positions(study)
        self._specimen_marks = specimen_marks(study, self.positions)
        self.show_marks([mark for mark in self._specimen_marks if len(mark.x)], _SPECIMENS)
        self._draw_rings()
        if not self._fading.isActive():
            self._fading.start()

    def _follow_range(self) -> None:
        x_range, y_range = map(tuple, self.box.viewRange())
        self.view = replace(self.view, x_range=x_range, y_range=y_range)
        self._request_overlay()

    def _request_overlay(self) -> None:
        self.channel.submit(draw_scene, self.document.study.for_analysis(), self.view)

    def _show_overlay(self, scene: Scene) -> None:
        self.overlay = scene
        self._fading.stop()
        self.show_marks(scene.marks, _OVERLAYS)
        self._draw_rings()

    def _draw_rings(self) -> None:
        study = self.document.study
        if len(self.positions) != len(study.specimens):  # about to be redrawn
            return
        chosen = self.positions[study.specimens.having(self.document.selection)]
        rings = [
            misclassified_mark(study, self.positions, self.overlay.misclassified),
            Points(chosen[:, 0], chosen[:, 1], "link", "square", 17, filled=False),
            *prior_handles(study, self.view, self._features).values(),
        ]
        self._rings = [ring for ring in rings if np.isfinite(ring.x + ring.y).any()]
        self.show_marks(self._rings, _RINGS)
        self.drawn.emit()

    def _describe(self, at: Vector) -> str:
        study, under = self.document.study, self.near(at, self.positions)[:1]
        parts = ["; ".join(number(value) for value in at[: len(self.view.features)])]
        if len(under):
            label = study.specimens.labels[under[0]]
            parts = [f"{study.specimens.title(under[0])} ({study.classes[label].name if label >= 0 else 'to predict'})"]
        if (chances := self.overlay.probabilities_at(*at)) is not None:
            likeliest = sorted(np.argsort(-chances)[:3])
            parts += [f"P({self.overlay.class_names[each]}) {estimated(chances[each], 0)}" for each in likeliest]
        return "   ".join(parts)
