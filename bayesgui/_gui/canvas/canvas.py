"""The scatter plot: specimens are drawn at once, and the overlays as soon as the worker has them."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent

from bayesgui._core.arrays import Vector
from bayesgui._engine.worker import warm_up
from bayesgui._gui.canvas.tools import TOOLS, CanvasBase, Gesture, drag_of_handle, pan
from bayesgui._gui.live import Channel, LiveResults
from bayesgui._presenting.charts.axes import LINEAR
from bayesgui._presenting.charts.marks import Mark, Points
from bayesgui._presenting.charts.scene import Scene, draw_scene, shows_prior_alone
from bayesgui._presenting.charts.specimens import batch_marks, misclassified_mark, specimen_marks
from bayesgui._presenting.charts.view import FURTHEST
from bayesgui._wording import digits_for, estimated, number, shortened

_OVERLAYS, _SPECIMENS, _RINGS = 0, 1, 2  # depths
_FADE_MS = 400
_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Down: (0, -1), Qt.Key.Key_Up: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class Canvas(CanvasBase):
    view_changed = Signal()  # also when the study changes
    drawn = Signal()
    hovered = Signal(str)
    menu_requested = Signal(object)

    def __init__(self, live: LiveResults) -> None:
        super().__init__(live)
        self.tool = "add"
        self.overlay = Scene(self.view)
        self.placement = self.overlay.placement(self.document.study)
        self._newest = self.overlay  # the latest scene, which may be of a view that is not yet shown
        self._is_setting_range = False
        self._specimen_marks: list[Points] = []
        self._rings: list[Mark] = []
        self._gesture: Gesture | None = None
        self._pressed_at = QPointF()
        self.setAccessibleName("Scatter plot of the specimens")
        self.setMouseTracking(True)
        self.setAcceptDrops(False)  # the window takes them
        self.box.setMouseMode(pg.ViewBox.PanMode)

        self.channel = Channel(self, interrupts=False, niceness=6, warm_up=warm_up)
        self.channel.value.connect(self._receive)
        self.channel.done.connect(self._take_framing)
        self._fade_timer = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fade_timer.timeout.connect(lambda: self.fade(_OVERLAYS))
        self.document.replaced.connect(self._reset_state)
        self.document.changed.connect(lambda: self.viewpoint.follow_study(by_pointer=self._gesture is not None))
        self.document.selection_changed.connect(self._draw_rings)
        live.updated.connect(self.viewpoint.follow_features)
        self.viewpoint.changed.connect(self._redraw)
        self.box.sigRangeChanged.connect(self._follow_range)
        self._redraw()

    def set_tool(self, tool: str) -> None:
        self.tool = tool
        self.viewport().setCursor(Qt.CursorShape.ArrowCursor if tool == "select" else Qt.CursorShape.CrossCursor)

    @property
    def marks(self) -> list[Mark]:
        return [*self._specimen_marks, *self.overlay.marks, *self._rings]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self._pressed_at = event.position()
        if self._gesture or not self.box.sceneBoundingRect().contains(event.position()):
            return
        tool = TOOLS[self.tool].gesture if event.button() == Qt.MouseButton.LeftButton else pan
        if event.button() == Qt.MouseButton.LeftButton:
            # With any tool, so that reaching for a handle never makes a specimen.
            tool = drag_of_handle(self, self.place_at(event.position())) or tool
        adding = event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier)
        self._gesture = tool(self, self.place_at(event.position()), bool(adding))
        self._advance(None)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.place_at(event.position())
        self._advance(at)
        self.hovered.emit(self._describe(at) if self.box.sceneBoundingRect().contains(event.position()) else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._end_gesture()
        if event.button() == Qt.MouseButton.RightButton and (event.position() - self._pressed_at).manhattanLength() < 4:
            under = self.document.study.specimens.keys[self.near(self.place_at(event.position()), self.places)[:1]]
            if len(under) and under[0] not in self.document.selection:
                self.document.select(self.document.study.with_replicates(under))
            self.menu_requested.emit(event.globalPosition().toPoint())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:  # the right button opens it only if it did not pan
            self.menu_requested.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit("")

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
            if self.viewpoint.framing:
                self._request_overlay()

    def _reset_state(self) -> None:
        self._end_gesture()
        self.channel.cancel()
        self.viewpoint.reset_state()
        self.overlay, self.unlocked = Scene(self.view), False
        self.show_marks([], _OVERLAYS)

    def _redraw(self) -> None:
        self._request_overlay()  # first, so that the worker starts while the points are drawn
        study = self.document.study
        if not self.overlay.view.is_like(self.view) or not (
            len(study.specimens) or shows_prior_alone(study, self.view)
        ):
            self.overlay = Scene(self.view)
            self.show_marks([], _OVERLAYS)
        self._draw_specimens()
        self._draw_rings()
        if not self._fade_timer.isActive():
            self._fade_timer.start()

    def _draw_specimens(self) -> None:
        study, view = self.document.study, self.view
        self.placement = self.overlay.placement(study)
        self.label_axes(self.placement.labels, self.placement.ticks, view.axes)
        self._show_view()
        self.places = self.places_of(self.placement.positions)
        self._specimen_marks = specimen_marks(study, self.placement.positions)
        if "batches" not in view.hidden:
            self._specimen_marks += batch_marks(study, self.placement.positions)
        self.show_marks([mark for mark in self._specimen_marks if len(mark.x)], _SPECIMENS)
        self.view_changed.emit()

    def _show_view(self) -> None:
        self._is_setting_range = True
        self.box.setMouseEnabled(True, not self.view.is_strip)
        for side, axis, ends in zip("xy", self.axes, self.view.ranges, strict=True):
            # On a log axis, a few turns of the wheel would pass any number that can be worked with.
            furthest = 1e307 if axis == LINEAR else max(math.log10(FURTHEST), *map(abs, axis.span(ends)))
            self.box.setLimits(**{f"{side}Min": -furthest, f"{side}Max": furthest})
        self.show_ranges(*self.view.ranges)
        self._is_setting_range = False

    def _follow_range(self) -> None:
        if not self._is_setting_range:
            self.viewpoint.hold(
                *(axis.range_of(span) for axis, span in zip(self.axes, self.box.viewRange(), strict=True))
            )
            self._request_overlay()

    def _request_overlay(self) -> None:
        self.channel.submit(draw_scene, self.document.study.for_analysis(), self.view, self.viewpoint.framing)

    def _receive(self, scene: Scene) -> None:
        self._newest = scene
        if scene.view.is_like(self.view):
            self._show_overlay(scene, moves_specimens=self.view.kind != "features")

    def _take_framing(self) -> None:
        if self.viewpoint.framing and not self._gesture:
            before = self.view
            self.viewpoint.adopt(self._newest)
            if self.view != before:
                self._show_overlay(self._newest, moves_specimens=True)

    def _show_overlay(self, scene: Scene, moves_specimens: bool) -> None:
        self.overlay = scene
        self._fade_timer.stop()
        if moves_specimens:
            self._draw_specimens()
        self.show_marks(scene.marks, _OVERLAYS)
        self._draw_rings()

    def _draw_rings(self) -> None:
        study, positions = self.document.study, self.placement.positions
        if len(positions) != len(study.specimens):  # about to be redrawn
            return
        self.cut_off = self.overlay.cut_off
        chosen = positions[self.thinned(np.flatnonzero(study.specimens.having(self.document.selection)))]
        rings = [
            misclassified_mark(study, positions, self.overlay.misclassified),
            Points(chosen[:, 0], chosen[:, 1], "link", "square", 17, filled=False),
            *self.handles().values(),
            *filter(None, [self.cut_off_handle()]),
        ]
        self._rings = [ring for ring in rings if np.isfinite(ring.x + ring.y).any()]
        self.show_marks(self._rings, _RINGS)
        self.drawn.emit()

    def _describe(self, at: Vector) -> str:
        study, under, (position,) = self.document.study, self.near(at, self.places)[:1], self.positions_at(at[None])
        sides = zip(position, self.view.ranges, self.placement.ticks, strict=True)
        parts = ["; ".join(number(value, digits_for(*ends)) for value, ends, names in sides if names is None)]
        if len(under):
            label = study.specimens.labels[under[0]]
            parts = [f"{study.specimens.title(under[0])} ({study.classes[label].name if label >= 0 else 'to predict'})"]
        if (chances := self.overlay.probabilities_at(*position)) is not None:
            names = [shortened(name) for name in self.overlay.class_names]
            parts += [f"P({names[each]}) {estimated(chances[each], 0)}" for each in sorted(np.argsort(-chances)[:3])]
        return "   ".join(parts)
