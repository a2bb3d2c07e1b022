"""The canvas with what surrounds it: the choice of axes and layers, the read-out, the legend and the notes."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy, QToolButton, QWidget

from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order, suits
from bayesgui._gui.canvas.canvas import Canvas
from bayesgui._gui.live import LiveResults
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import button, column, row
from bayesgui._gui.widgets.legend import Legend
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.charts.view import LAYERS
from bayesgui._study import edits


class CanvasPane(QWidget):
    def __init__(self, live: LiveResults) -> None:
        super().__init__()
        self.canvas, self._document = Canvas(live), live.document
        self.axes = [
            Choice(f"Feature on the {name} axis", partial(self._choose_axis, at)) for at, name in enumerate("xy")
        ]
        self._y_label = plain_label("y")
        self.layers = QMenu("&Layers", self)
        self.layers.setToolTipsVisible(True)
        self.layers.aboutToShow.connect(self._list_layers)
        layers_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        layers_button.setText("Layers ")
        layers_button.setMenu(self.layers)
        self.readout = plain_label("")
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.legend = Legend(least_rows=1)
        # These float over the plot, so that it never moves under the pointer as they come and go.
        self.notes, self.welcome = Text(tone="muted", scale=0.92), _Welcome(self.canvas)
        self.notes.setParent(self.canvas)
        self.notes.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.notes.setAutoFillBackground(True)
        self.notes.setMargin(2)

        for choice in self.axes:
            choice.setMinimumContentsLength(12)
        bar = row(plain_label("x"), self.axes[0], self._y_label, self.axes[1], layers_button, (self.readout, 1))
        self.setLayout(column(bar, (self.canvas, 1), self.legend, margin=4))
        self.canvas.pointed.connect(self.readout.setText)
        self.canvas.view_changed.connect(self._list_axes)
        self.canvas.drawn.connect(self._annotate)
        self._document.changed.connect(self._list_axes)
        self._document.replaced.connect(lambda: self.welcome.setVisible(False))
        self._list_axes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._annotate()

    def _list_axes(self) -> None:
        study, shown = self._document.study, self.canvas.view.features
        names = {index: study.features[index].name for index in self.canvas.live.features[:200]}
        for choice, feature in zip(self.axes, shown, strict=False):
            choice.show_options(names, feature)
        for widget in (self._y_label, self.axes[1]):
            widget.setVisible(len(shown) == 2)

    def _choose_axis(self, axis: int, feature: int) -> None:
        features = list(self.canvas.view.features)
        if feature in features:  # swap, since one feature cannot be on both
            features[features.index(feature)] = features[axis]
        features[axis] = feature
        self.canvas.show_features(features)

    def _list_layers(self) -> None:
        settings, hidden = self._document.study.settings, self.canvas.view.hidden
        self.layers.clear()
        for name, classifier in CLASSIFIERS.items():
            if suits(name, settings.prior.family):
                self._add_layer(
                    name,
                    f"{classifier.label} boundary",
                    name in classifier_order(settings) and name not in hidden,
                    classifier.description,
                )
        self.layers.addSeparator()
        for layer, title in LAYERS.items():
            if layer != "truth":  # revealed from the Practice menu
                self._add_layer(layer, title, layer not in hidden, _LAYER_TIPS[layer])

    def _add_layer(self, layer: str, title: str, shown: bool, tip: str) -> None:
        action = self.layers.addAction(title)
        action.setToolTip(tip)
        action.setCheckable(True)
        action.setChecked(shown)
        action.triggered.connect(lambda: self._switch_layer(layer, not shown))

    def _switch_layer(self, layer: str, shown: bool) -> None:
        settings = self._document.study.settings
        if shown and layer in CLASSIFIERS and layer not in classifier_order(settings):
            self._document.apply("add a classifier", edits.configure, classifiers=(*settings.classifiers, layer))
        self.canvas.show_layer(layer, shown)

    def _annotate(self) -> None:
        canvas = self.canvas
        self.legend.show_marks(canvas.marks)
        self.notes.say("\n".join(canvas.overlay.notes[:3]))
        left = int(canvas.box.sceneBoundingRect().left()) + 6
        width = min(canvas.width() - left - 14, self.notes.fontMetrics().size(0, self.notes.text()).width() + 10)
        self.notes.setGeometry(left, 2, width, self.notes.heightForWidth(width))
        if len(self._document.study.specimens):
            self.welcome.hide()
        self.welcome.adjustSize()
        self.welcome.move((canvas.width() + left - self.welcome.width()) // 2, 12)


class _Welcome(QFrame):
    """The ways to start. It keeps to the top, as a click anywhere else already adds a point."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.open_button, self.example_button = QPushButton("Open a spreadsheet…"), QPushButton("Try an example")
        clicking = button("Click points", self.hide, "Click anywhere on the plot. Keys 1 and 2 choose the class.")
        hint = plain_label("Drop a spreadsheet here, or click on the plot to add specimens.")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(hint, row(self.open_button, clicking, self.example_button), margin=10))


_LAYER_TIPS = {
    "shading": "Colours the plot by the likeliest class; stronger where that is surer.",
    "pointwise": "The chance that the likeliest class is the wrong one, at each place.",
    "effective": "Where new specimens are expected, allowing for what is unknown about each class.",
    "fitted": "The Gaussian with each class's sample mean and covariance.",
    "prior": "Where specimens were expected before seeing any. A flat prior has nothing to draw.",
    "misclassified": "Rings the specimens that the headline classifier gets wrong, using all features in use.",
}
