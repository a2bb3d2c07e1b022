"""Two ways to pick a cut-off by eye: along the ROC curve, and from the table of all."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QShowEvent

from bayesgui._assessing.extras.roc import Roc
from bayesgui._assessing.extras.thresholds import AllThresholds
from bayesgui._assessing.results import Results
from bayesgui._core.arrays import Vector
from bayesgui._gui.live_views import LiveChart
from bayesgui._gui.live_widget import Context, Findings
from bayesgui._gui.widgets.layouts import button, row
from bayesgui._gui.widgets.long_table import LongTable
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.accuracy_tables import threshold_table
from bayesgui._presenting.charts.accuracy import candidate_marks, roc_chart
from bayesgui._study import edits

_CANDIDATE = 1  # its depth in the plot
_REACH = 0.08  # of the axes, within which a press is on the curve or its point


class DraggableRoc(LiveChart):
    """While the button is down, only the counts follow. They need no fitting, so they keep up with the pointer."""

    dragged = Signal(object, int)  # `AllThresholds` and a place in them; or None, once it ends

    def __init__(self, context: Context) -> None:
        super().__init__(context, lambda results, roc: roc_chart(roc), "roc")
        self._held: tuple[AllThresholds, int] | None = None

    def display(self, results: Results, extra: Roc) -> None:
        super().display(results, extra)
        self.view.plot.viewport().installEventFilter(self)
        self.view.plot.viewport().setCursor(Qt.CursorShape.OpenHandCursor)

    def showEvent(self, event: QShowEvent) -> None:
        self.live.want(self.view, "thresholds")
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.live.want(self.view, "")
        super().hideEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or Qt.MouseButton.LeftButton not in event.buttons() | event.button():
            return False
        at = self.view.plot.place_at(event.position()) / 100
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._release()
        elif self._held:
            self._hold(self._held[0], at)
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._press(at)
        return True

    def _press(self, at: Vector) -> None:
        found, roc = self.live.extra("thresholds"), self.live.extra("roc")
        if isinstance(found, AllThresholds) and found.places and isinstance(roc, Roc):
            across = np.append(roc.expected.false_positive_rate, roc.operating_point[0]) - at[0]
            up = np.append(roc.expected.sensitivity, roc.operating_point[1]) - at[1]
            if np.hypot(across, up).min() < _REACH:
                self._hold(found, at)

    def _hold(self, found: AllThresholds, at: Vector) -> None:
        if (held := (found, found.nearest(*at))) != self._held:
            self._held = held
            self.view.plot.show_marks(candidate_marks(*held), _CANDIDATE)
            self.dragged.emit(*held)

    def _release(self) -> None:
        held, self._held = self._held, None
        if held:
            self.view.plot.show_marks([], _CANDIDATE)
            if held[0] is self.live.extra("thresholds"):  # and not those of before an undo
                self.document.attempt("drag the cut-off", edits.configure, cut_off=held[0].rule(held[1]))
            self.dragged.emit(None, 0)


class ThresholdsView(Findings):
    extra_name = "thresholds"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table, self._note = LongTable("Every cut-off"), Text(tone="muted")
        self.table.activated.connect(self._use)
        self.arrange((self.table, 1), row((self._note, 1), button("Use this cut-off", self._use)))

    def display(self, results: Results, extra: AllThresholds) -> None:
        self._found = extra
        self.table.rows.show_table(threshold_table(extra))
        self.table.fit_columns()
        self._note.say(extra.sentence)
        if extra.places:
            present = results.counted["specificity"].value, results.counted["sensitivity"].value
            self.table.selectRow(extra.places.index(extra.nearest(1 - present[0], present[1])))

    def _use(self) -> None:
        if (row := self.table.currentIndex().row()) >= 0:
            self.document.attempt("set the cut-off", edits.configure, cut_off=self._found.rule(self._found.places[row]))
