"""A slider for a number that has no natural ends. It keeps a span around the value, and moves it when it must."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QWheelEvent
from PySide6.QtWidgets import QSlider

from bayesgui._errors import InputError

_STEPS = 100


class Span(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    def step_of(self, value: float) -> int:
        low, high, at = np.log([*self[:2], value]) if self.is_log else (*self[:2], value)
        return round(float(np.clip((at - low) / (high - low), -1, 2)) * _STEPS)

    def value_at(self, step: int) -> float:
        """With no more digits than a step can tell."""
        values = (np.geomspace if self.is_log else np.linspace)(self.low, self.high, _STEPS + 1)
        return round(float(values[step]), -math.floor(math.log10(np.gradient(values)[step])))


class Slider(QSlider):
    """`commit` gets each value. The edits of one drag, or of one run of keys or of the wheel, share a `gesture`."""

    problem_changed = Signal(str)

    def __init__(self, name: str, commit: Callable[[float], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(f"{name}, slider")
        self.setRange(0, _STEPS)
        self.setFocusPolicy(Qt.FocusPolicy.WheelFocus)
        self._commit, self._span, self.gesture = commit, Span(0, 0), object()
        self._committed: float | None = None
        self.valueChanged.connect(self._move)
        for signal in (self.sliderPressed, self.sliderReleased):
            signal.connect(self._begin_gesture)

    def show_value(self, value: float, span: Span) -> None:
        """Show a value. `span` suits it, and is taken unless the user is moving along the present one."""
        is_own = self._committed is not None and math.isclose(value, self._committed, rel_tol=1e-6, abs_tol=1e-300)
        if self.isSliderDown() or (is_own and 0 < self.value() < _STEPS):
            return
        if not is_own:
            self._committed, self.gesture = None, object()
        self._span = span
        self.blockSignals(True)
        self.setValue(span.step_of(value))
        self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event)
        event.accept()  # at its end, too, or the panel would scroll from under the pointer

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._begin_gesture()
        super().focusOutEvent(event)

    def _begin_gesture(self) -> None:
        self.gesture = object()

    def _move(self, step: int) -> None:
        self._committed = self._span.value_at(step)
        try:
            self._commit(self._committed)
        except InputError as error:
            self.problem_changed.emit(str(error))
        else:
            self.problem_changed.emit("")
