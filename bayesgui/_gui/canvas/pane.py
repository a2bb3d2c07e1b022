"""The canvas with what surrounds it: the choice of view, the dot plot, the legend and the notes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QWidget

from bayesgui._gui.canvas.canvas import Canvas
from bayesgui._gui.canvas.view_bar import ViewBar
from bayesgui._gui.live_widget import Context
from bayesgui._gui.widgets.dot_plot import DotPlot
from bayesgui._gui.widgets.layouts import button, column, holder, row
from bayesgui._gui.widgets.legend import Legend
from bayesgui._gui.widgets.text import Text, tooltip
from bayesgui._presenting.charts.specimen_marks import lacking_note, outside_note
from bayesgui._presenting.charts.view import DOT_PLOT

_NARROW = 560  # pixels


class CanvasPane(QWidget):
    def __init__(self, canvas: Canvas, context: Context) -> None:
        super().__init__()
        self.canvas, self._document = canvas, canvas.document
        self.bar, self.legend = ViewBar(canvas), Legend(least_rows=1)
        self.dots = DotPlot(context.export_chart, context.copy_chart, fills=True)
        # The notes keep one height and the others float, so that the plot never moves under the pointer.
        self.notes, self.outside = Text(tone="muted", scale=0.92), Text(tone="caution", bold=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.outside.setParent(canvas)
        self.outside.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.outside.setAutoFillBackground(True)
        self.outside.setMargin(3)
        self.welcome, self._note_room = _Welcome(canvas), holder(column(self.notes))

        plots = row((column((canvas, 1), self.legend), 2), (self.dots, 1))
        self.setLayout(column(self.bar, (plots, 1), self._note_room, margin=4))
        canvas.view_changed.connect(self._show_dots)
        canvas.drawn.connect(self._annotate)
        canvas.box.sigResized.connect(lambda: self._annotate())
        self._document.replaced.connect(lambda: self.welcome.setVisible(False))
        self._show_dots()

    def _show_dots(self) -> None:
        view = self.canvas.view
        is_wanted = view.is_strip and DOT_PLOT not in view.hidden
        self.dots.show_marker(self._document.study, view.features[0] if is_wanted else None, view.logged[0])

    def _annotate(self) -> None:
        canvas, positions = self.canvas, self.canvas.placement.positions
        if len(positions) == len((study := self._document.study).specimens):
            positions = positions[study.is_leader]
        self.legend.show_marks(canvas.marks)
        outside = outside_note(positions, *canvas.view.ranges)
        self.outside.say(outside and f"{outside} Fit shows all.")
        left = int(canvas.box.sceneBoundingRect().left()) + 6
        width = min(canvas.width() - left - 14, self.outside.fontMetrics().horizontalAdvance(self.outside.text()) + 12)
        self.outside.setGeometry(left, 2, width, self.outside.heightForWidth(width))
        is_placed = canvas.view.kind == "features" or canvas.overlay.projected
        self._write_notes(" ".join([lacking_note(positions) if is_placed else "", *canvas.overlay.notes]).strip())
        if len(self._document.study.specimens):
            self.welcome.hide()
        self.welcome.fit_into(canvas.width() - left)
        self.welcome.move((canvas.width() + left - self.welcome.width()) // 2, 12)

    def _write_notes(self, text: str) -> None:
        metrics, lines = self.notes.fontMetrics(), 2 if self.width() > _NARROW else 4
        self._note_room.setFixedHeight(lines * metrics.lineSpacing() + 2)
        room = lines * (self.width() - metrics.horizontalAdvance("a long word"))  # what wrapping may waste
        self.notes.say(metrics.elidedText(text, Qt.TextElideMode.ElideRight, room))
        self.notes.setToolTip(tooltip(text))


class _Welcome(QFrame):
    """The ways to start. It keeps to the top, as a click anywhere else already adds a point."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.open_button, self.example_button = QPushButton("Open a spreadsheet…"), QPushButton("Try an example")
        clicking = button("Click points", self.hide, "Click anywhere on the plot. Keys 1 and 2 choose the class.")
        hint = Text("Drop a spreadsheet here, or click on the plot to add specimens.")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = row(self.open_button, clicking, self.example_button)
        self.setLayout(column(hint, self._buttons, margin=10))
        self._natural_width = hint.fontMetrics().horizontalAdvance(hint.text()) + 30

    def fit_into(self, room: int) -> None:
        is_narrow, directions = room < self._natural_width, QBoxLayout.Direction
        self._buttons.setDirection(directions.TopToBottom if is_narrow else directions.LeftToRight)
        width = min(self._natural_width, room - 24)
        self.resize(width, self.heightForWidth(width))
