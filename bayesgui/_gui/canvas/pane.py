"""The canvas with what surrounds it: the choice of view, axes and layers, the dot plot and the legend."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QLineEdit, QMenu, QPushButton, QWidget

from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order, suits
from bayesgui._gui.canvas.canvas import Canvas
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.live_views import Context
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import button, column, holder, menu_button, row, run_dialog
from bayesgui._gui.widgets.plot import DotPlot, Legend
from bayesgui._gui.widgets.text import Text, caption, plain_label, tooltip
from bayesgui._numerals import parse_number
from bayesgui._preparing.matrix import controls_of
from bayesgui._presenting.charts.axes import Range
from bayesgui._presenting.charts.specimens import has_a_margin, missing_values_note, outside_note
from bayesgui._presenting.charts.view import DOT_PLOT, KINDS, LAYERS, RIVALS, Kind, View
from bayesgui._presenting.terms import meaning_of
from bayesgui._study import edits
from bayesgui._wording import digits_for, shortened

_MOST_LISTED = 200
_LAYER_TIPS = {
    "shading": "Colours the plot by the likeliest class; stronger where that is surer.",
    "pointwise": "The chance that the likeliest class is the wrong one, at each place.",
    "effective": "Where new specimens are expected, allowing for what is unknown about each class.",
    "fitted": "The Gaussian with each class's sample mean and covariance.",
    "prior": "Where specimens were expected before seeing any. A flat prior has nothing to draw.",
    "misclassified": "Rings the specimens that the headline classifier gets wrong, using all features in use.",
    "batches": "Outlines each specimen with a shape for its plate, run or site.",
}
_SMALL_PANEL = "For a few markers that do nearly as well, see Compare > How many markers."
_NARROW = 560  # pixels


def ask_limits(parent: QWidget, names: Sequence[str], view: View, commit: Callable[[Range, Range], object]) -> None:
    """Ask for the axes' limits. An axis with an empty name keeps its range."""
    grid, fields, offered = QGridLayout(), {}, {}
    for side, (name, axis, ends) in enumerate(zip(names, view.axes, view.ranges, strict=True)):
        if not name:
            continue
        digits = digits_for(*ends)
        # The margin beneath a log axis's zero would read as a negative concentration.
        offered[side] = [f"{float(f'{end:.{digits}g}'):.15g}" for end in axis.possible(ends)]
        fields[side] = list(map(QLineEdit, offered[side]))
        grid.addWidget(plain_label(shortened(name, 30), name), side, 0)
        for place, (word, field) in enumerate(zip(("from", "to"), fields[side], strict=True)):
            field.setAccessibleName(f"{name} {word}")
            grid.addWidget(plain_label(word), side, 1 + 2 * place)
            grid.addWidget(field, side, 2 + 2 * place)

    def typed(side: int) -> Range:
        """The range typed for one axis. An end that was not edited keeps its exact value."""
        if side not in fields:
            return view.ranges[side]
        low, high = (
            end if field.text() == text else parse_number(field.text())
            for end, field, text in zip(view.ranges[side], fields[side], offered[side], strict=True)
        )
        return low, high

    note = Text("The plot keeps these limits, in exports too, until you choose Fit.", "muted")
    run_dialog(Prompt(parent, "Axis limits", lambda: commit(typed(0), typed(1)), grid, note))


class ViewBar(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, self._viewpoint, self._document = canvas, canvas.viewpoint, canvas.document
        self.kind = Choice("View", self._choose_kind, "A view changes no result: every feature in use still counts.")
        self.axes = [Choice(f"Feature on the {name} axis", partial(self._choose, at)) for at, name in enumerate("xy")]
        self._labels = [plain_label(name) for name in "xy"]
        self.scales, self.layers = QMenu("&Axes", self), QMenu("&Layers", self)
        self.scales.aboutToShow.connect(self._list_scales)
        self.layers.aboutToShow.connect(self._list_layers)
        self.layers.setToolTipsVisible(True)
        for choice, letters in ((self.kind, 17), *((each, 12) for each in self.axes)):
            choice.setMinimumContentsLength(letters)
            choice.setMinimumWidth(56)
        x, y = zip(self._labels, self.axes, strict=True)
        self.setLayout(
            row(self.kind, *x, *y, menu_button("Axes", self.scales), menu_button("Layers", self.layers), None)
        )
        canvas.view_changed.connect(self._refresh)
        self._refresh()

    def type_limits(self) -> None:
        placement, view = self._canvas.placement, self._canvas.view
        names = [placement.labels[0], "" if view.is_strip else placement.labels[1]]
        ask_limits(self, names, view, self._viewpoint.set_limits)

    def _refresh(self) -> None:
        study, view, features = self._document.study, self._canvas.view, self._viewpoint.features
        self.kind.show_options(KINDS, view.kind)
        self.kind.setVisible(len(features) > 2)
        names = {each: shortened(study.features[each].name, 60) for each in (*features[:_MOST_LISTED], *view.features)}
        self.axes[0].show_options(names, view.features[0])
        self.axes[1].show_options({**names, None: "(none)"}, [*view.features, None][1])
        for side, widgets in enumerate(zip(self._labels, self.axes, strict=True)):
            for widget in widgets:
                widget.setVisible(view.kind == "features" and side < max(len(features), 1))

    def _choose_kind(self, kind: Kind) -> None:
        self._viewpoint.show_kind(kind)

    def _choose(self, side: int, feature: int | None) -> None:
        shown: list[int | None] = [*self._canvas.view.features, None][:2]
        if feature in shown:  # swap, since one feature cannot be on both
            shown[shown.index(feature)] = shown[side]
        shown[side] = feature
        self._viewpoint.show_features([each for each in shown if each is not None])

    def _list_scales(self) -> None:
        view, menu, viewpoint = self._canvas.view, self.scales, self._viewpoint
        menu.clear()
        for side, index in enumerate(view.features if view.kind == "features" else ()):
            if not (feature := self._document.study.features[index]).levels:
                title = f"Log axis for {caption(shortened(feature.name))}"
                _add_switch(menu, title, view.logged[side], partial(viewpoint.set_log, side))
        menu.addAction("Type the limits…", self.type_limits)
        if len(viewpoint.features) > 2:
            menu.addAction("Show the pair that separates best", viewpoint.show_best_pair)

    def _list_layers(self) -> None:
        settings, view, menu = self._document.study.settings, self._canvas.view, self.layers
        drawn = classifier_order(settings)[: 1 if RIVALS in view.hidden else None]
        menu.clear()
        for name, classifier in CLASSIFIERS.items():
            if suits(name, settings.prior.family) and view.can_draw(name):
                shown = name in drawn and name not in view.hidden
                _add_switch(menu, classifier.boundary, shown, partial(self._switch, name), meaning_of(classifier.label))
        menu.addSeparator()
        for layer, tip in _LAYER_TIPS.items():
            if view.can_draw(layer) and (layer != "batches" or settings.batch_column):
                _add_switch(menu, LAYERS[layer], layer not in view.hidden, partial(self._switch, layer), tip)
        if view.is_strip:
            _add_switch(menu, "Dot plot", DOT_PLOT not in view.hidden, partial(self._switch, DOT_PLOT))

    def _switch(self, layer: str, shown: bool) -> None:
        settings = self._document.study.settings
        if shown and layer in CLASSIFIERS and RIVALS in self._canvas.view.hidden:
            for rival in classifier_order(settings)[1:]:  # just the one that was asked for is to appear
                self._viewpoint.show_layer(rival, False)
            self._viewpoint.show_layer(RIVALS, True)
        if shown and layer in CLASSIFIERS and layer not in classifier_order(settings):
            self._document.attempt("add a classifier", edits.configure, classifiers=(*settings.classifiers, layer))
        self._viewpoint.show_layer(layer, shown)


def _add_switch(menu: QMenu, title: str, is_on: bool, switch: Callable[[bool], object], tip: str = "") -> None:
    action = menu.addAction(title)
    action.setToolTip(tip)
    action.setCheckable(True)
    action.setChecked(is_on)
    action.triggered.connect(lambda: switch(not is_on))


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
        self.welcome, self._note_room = _WelcomeBanner(canvas), holder(column(self.notes))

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
            has_no_score = (controls_of(study) != "") & (canvas.view.kind == "score")
            is_meant = has_a_margin(study) | ~np.isnan(positions).any(axis=1)
            positions = positions[study.is_first_replicate & ~study.is_pilot & ~has_no_score & is_meant]
        self.legend.show_marks(canvas.marks)
        outside = outside_note(positions, *canvas.view.ranges)
        self.outside.say(outside and f"{outside} Fit shows all.")
        left = int(canvas.box.sceneBoundingRect().left()) + 6
        width = min(canvas.width() - left - 14, self.outside.fontMetrics().horizontalAdvance(self.outside.text()) + 12)
        self.outside.setGeometry(left, 2, width, self.outside.heightForWidth(width))
        is_placed = canvas.view.kind == "features" or canvas.overlay.projected
        notes = [missing_values_note(positions, canvas.view.has_margins) if is_placed else "", *canvas.overlay.notes]
        self._write_notes(" ".join([*notes, _SMALL_PANEL * study.is_wide]).strip())
        if len(self._document.study.specimens) or canvas.overlay.marks:
            self.welcome.hide()
        self.welcome.fit_into(canvas.width() - left)
        self.welcome.move((canvas.width() + left - self.welcome.width()) // 2, 12)

    def _write_notes(self, text: str) -> None:
        metrics, lines = self.notes.fontMetrics(), 2 if self.width() > _NARROW else 4
        self._note_room.setFixedHeight(lines * metrics.lineSpacing() + 2)
        room = lines * (self.width() - metrics.horizontalAdvance("a long word"))  # what wrapping may waste
        self.notes.say(metrics.elidedText(text, Qt.TextElideMode.ElideRight, room))
        self.notes.setToolTip(tooltip(text))


class _WelcomeBanner(QFrame):
    """The ways to start, on an empty canvas. It keeps to the top, as a click anywhere else adds a point."""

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
