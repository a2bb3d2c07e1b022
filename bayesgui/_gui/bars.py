"""The bars around the window: the classes on the toolbar, the filter, and the status bar."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QActionGroup, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QWidget

from bayesgui._editing.subsets import keep_only
from bayesgui._gui.document import Document
from bayesgui._gui.live import LiveResults
from bayesgui._gui.widgets.items import point_style
from bayesgui._gui.widgets.layouts import button, row, toolbar
from bayesgui._gui.widgets.text import Text, caption, plain_label, tooltip
from bayesgui._limits import LIMITS
from bayesgui._preparing.fates import counts_of_known_fates
from bayesgui._preparing.matrix import rows_of_test_file
from bayesgui._preparing.pilots import pilot_rows
from bayesgui._presenting.charts.marks import Points, class_shape
from bayesgui._presenting.contrast_words import filter_sentence, held_out_sentence
from bayesgui._presenting.sentences import provenance
from bayesgui._wording import counted, shortened

_STAGE_MS = 700
_NOTICE_MS = 10_000


class ClassBar(QObject):
    menu_requested = Signal(QPoint)

    def __init__(self, document: Document, add_class: QAction) -> None:
        super().__init__(document)
        self.bar = toolbar("Classes")
        self._document, self._add_class = document, add_class
        self._buttons = QActionGroup(self)
        self._classes: object = None
        self.bar.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.bar.customContextMenuRequested.connect(self._open_menu)
        self.bar.addAction(add_class)
        self.bar.widgetForAction(add_class).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)  # type: ignore[attr-defined]
        self._buttons.triggered.connect(lambda action: document.activate_class(action.data()))
        document.changed.connect(self.refresh)
        document.active_class_changed.connect(self.refresh)
        self.refresh()

    def refresh(self, restyle: bool = False) -> None:
        study = self._document.study
        if restyle or study.classes != self._classes:
            self._classes = study.classes
            for action in self._buttons.actions():
                self._buttons.removeAction(action)
                self.bar.removeAction(action)
                action.deleteLater()
            for index, group in enumerate(study.classes[: 2 * LIMITS["classes"]]):
                action = QAction(
                    _mark(Points(np.zeros(1), np.zeros(1), group.colour, class_shape(index), filled=group.used)),
                    "",
                    self._buttons,
                    checkable=True,
                )
                action.setData(index)
                action.setToolTip(
                    tooltip(f"Add points to {group.name} (key {index + 1}). Right-click to rename or recolour.")
                )
                self.bar.insertAction(self._add_class, action)
        counts = counts_of_known_fates(study)
        for action, group, count in zip(self._buttons.actions(), study.classes, counts, strict=False):
            action.setText(f"{caption(shortened(group.name, 14))} ({count:,})")
            action.setIconText(action.text())
            action.setChecked(action.data() == self._document.active_class)

    def _open_menu(self, place: QPoint) -> None:
        if (action := self.bar.actionAt(place)) in self._buttons.actions():
            self._document.activate_class(action.data())
            self.menu_requested.emit(self.bar.mapToGlobal(place))


class FilterBar(QWidget):
    """Says which specimens take part, above every page, while that is not all of them."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.text = document, Text(tone="caution")
        self.remove = button("Remove the filter", partial(document.apply, "remove the filter", keep_only, ()))
        self.setLayout(row((self.text, 1), self.remove, margin=4))
        document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study = self._document.study
        sentences = filter_sentence(study.settings, 6), held_out_sentence(study.settings, 6)
        count = f" That is {study.is_kept.sum():,} of {counted(len(study.specimens), 'row')}." * bool(sentences[0])
        self.text.say(f"{sentences[0]}{count} {sentences[1]}".strip())
        self.remove.setVisible(bool(study.settings.only))
        self.setVisible(any(sentences))


def _mark(points: Points) -> QIcon:
    pixmap, style = QPixmap(54, 54), point_style(points)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(27, 27)
        style["pen"].setWidthF(3)
        drawSymbol(painter, style["symbol"], 4 * style["size"], style["pen"], style["brush"])
    return QIcon(pixmap)


class StatusBar(QStatusBar):
    def __init__(self, live: LiveResults, cancel: Callable[[], None]) -> None:
        super().__init__()
        self._live = live
        self.counts, self.progress, self.cancel = plain_label(""), QProgressBar(), button("Cancel", cancel)
        self.counts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress.setFormat("Simulating: %v of %m")
        self.progress.setAccessibleName("Progress of the simulation")
        self.progress.setFixedWidth(260)
        self.addWidget(self.counts, 1)
        self.readout = plain_label("")
        self.readout.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.readout.setMinimumWidth(1)  # a long name must not widen the window
        self.addPermanentWidget(self.readout)
        for widget in (self.progress, self.cancel):
            # The bar must not grow when they appear, or the plot would move under the pointer.
            widget.setFixedHeight(self.fontMetrics().height() + 4)
            self.addPermanentWidget(widget)
        self.counts.setMinimumHeight(self.cancel.height())
        self.show_progress(0, 0)
        self._count_timer = QTimer(self, singleShot=True, interval=0)
        self._count_timer.timeout.connect(self._count)
        for signal in (live.document.changed, live.document.selection_changed, live.updated):
            signal.connect(self._count_timer.start)
        live.channel.staged.connect(lambda stage: self.showMessage(f"{stage.text}: {stage.share:.0%}", _STAGE_MS))
        self._count()

    def say(self, text: str) -> None:
        self.showMessage(text, _NOTICE_MS)

    def show_progress(self, done: int, planned: int) -> None:
        self.progress.setMaximum(max(planned, 1))
        self.progress.setValue(done)
        self.progress.setVisible(planned > 0)
        self.cancel.setVisible(planned > 0)

    def _count(self) -> None:
        study, selected, results = self._live.document.study, len(self._live.document.selection), self._live.results
        is_own = study.is_own & ~study.is_pilot
        parts = [
            counted(int(study.is_first_replicate[is_own].sum()), study.unit),
            counted(len(self._live.features), "feature") + " in use",
        ]
        if not study.is_first_replicate[is_own].all():
            parts[0] += f" from {is_own.sum():,} rows"
        if study.test_file:
            parts.append(f"{len(rows_of_test_file(study)):,} in the test file")
        if study.has_pilot:
            used, rows = len(pilot_rows(study)), int((study.is_pilot & study.is_first_replicate).sum())
            parts.append(f"{rows:,} in the pilot" + f" ({used:,} of them used)" * (used < rows))
        if results and (left_out := sum(each.is_in_study for each in results.skipped)):
            parts.append(f"{left_out:,}{'' if study.is_first_replicate.all() else ' rows'} left out or to predict")
        if selected:
            parts.append(f"{selected:,} selected")
        credit = [note for source in study.sources if not source.checksum for note in source.notes[:1]]
        self.counts.setText(" ".join([", ".join(parts) + ".", provenance(study), *credit[:1]]))
