"""The Markers page: the table of all markers, and the dot plot and ROC curve of the chosen one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QSplitter

from bayesgui._analysis.overview import Overview, is_wide
from bayesgui._analysis.results import Estimated, Results
from bayesgui._analysis.single_markers import Markers, markers
from bayesgui._core.arrays import Indices
from bayesgui._editing.cut_offs_and_panels import use_alone
from bayesgui._errors import Remedy, remedies_of
from bayesgui._gui.live import Channel
from bayesgui._gui.live_views import WORKING, Context, LiveChart
from bayesgui._gui.pages.page import Page
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import UnderlinedTabs, button, checkbox, column, holder, row, scrolling
from bayesgui._gui.widgets.plot import DotPlot
from bayesgui._gui.widgets.table import Index, LongTable, RowsModel, TableView, check_state
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.charts.accuracy import marker_roc_chart
from bayesgui._presenting.charts.overview import colouring_column, volcano_chart
from bayesgui._presenting.charts.view import suits_a_log
from bayesgui._presenting.contrast_words import class_test_table
from bayesgui._presenting.marker_tables import marker_columns, marker_table, markers_warning, quartile_table
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import findings_note
from bayesgui._reviewing.values import TREAT_LIMITS
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.column_list import columns_of

_BY_AUC = 1
_PICKING = "Picking markers here flatters them, so the answer then allows for it."


class MarkerModel(RowsModel):
    def __init__(self, toggle: Callable[[int], object]) -> None:
        super().__init__()
        self._toggle = toggle
        self.markers: Markers | None = None
        self.places: Indices = np.empty(0, int)  # in `markers`, of the rows shown
        self._search, self._column, self._descending = "", _BY_AUC, True
        self._used: set[int] = set()

    def feature_at(self, row: int) -> int:
        assert self.markers
        return int(self.markers.features[self.places[row]])

    def row_of(self, feature: int | None) -> int | None:
        rows = np.flatnonzero(self.markers.features[self.places] == feature).tolist() if self.markers else []
        return rows[0] if rows else None

    def show_markers(self, markers: Markers | None) -> None:
        self.markers = markers
        self._rearrange()

    def show_used(self, features: list[int]) -> None:
        if set(features) != self._used:
            self._used = set(features)
            if self.rowCount():
                self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 0))

    def search(self, text: str) -> None:
        self._search = text.strip().casefold()
        self._rearrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descending = max(column, 0), order == Qt.SortOrder.DescendingOrder
        self._rearrange()

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.NoItemFlags if index.column() else Qt.ItemFlag.ItemIsUserCheckable)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.CheckStateRole and not index.column():
            return check_state(self.feature_at(index.row()) in self._used)
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self._toggle(self.feature_at(index.row()))
        return True

    def _rearrange(self) -> None:
        if self.markers is None:
            self.places = self.places[:0]
            self.show_table(Table("", (), ()))
            return
        columns, names = marker_columns(self.markers), [name.casefold() for name in self.markers.names]
        if self._column > len(columns):  # the last is there only while some values are beyond a limit
            order = np.arange(len(names))
        elif self._column:
            values = columns[self._column - 1].values
            order = np.argsort(-values if self._descending else values, kind="stable")  # blanks last, either way
        else:
            order = np.array(sorted(range(len(names)), key=names.__getitem__, reverse=self._descending))
        if self._search:
            about = self.markers.descriptions
            order = order[[self._search in f"{names[each]} {about[each].casefold()}" for each in order.tolist()]]
        self.places = order
        meanings = ["Tick the markers to use.", *(each.meaning for each in columns)]
        self.show_table(marker_table(self.markers, self.places.tolist()), meanings)


class Components(LiveChart):
    """The principal components, with a choice of the column that colours them."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "components")
        self.colour = Choice("Colour by", self._colour_by)
        self._content.layout().insertLayout(0, row(plain_label("Colour by"), (self.colour, 1)))  # type: ignore[union-attr]

    def display(self, results: Results, extra: Overview) -> None:
        study = self.document.study
        names = [
            each.name for each in columns_of(study) if each.role not in ("marker", "id")
        ] + results.leading_features
        self.colour.show_options({name: name for name in names}, colouring_column(study, study.report.colour_by).name)
        super().display(results, extra)

    def refresh(self) -> None:
        if colouring_column(study := self.document.study, study.report.colour_by).name != self.colour.key:
            self._shown = None
        super().refresh()

    def _colour_by(self, name: str) -> None:
        report = changed(self.document.study.report, colour_by=name)
        self._shown = None
        self.document.apply("colour the components", edits.record, report=report)


class MarkersPage(Page):
    """Each marker by itself. This needs no model, so it has its own worker and ignores the estimate's settings."""

    purpose = "Once there are specimens of two classes, this page shows how well each marker alone tells them apart."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.channel = Channel(self, niceness=6)
        self.channel.value.connect(self._receive)
        self.channel.done.connect(self.schedule)
        self.channel.failed.connect(lambda failure: self._receive(None, failure.message))
        self.search = QLineEdit(placeholderText="Search markers", clearButtonEnabled=True)
        self.search.setAccessibleName("Search markers")
        self.list = MarkerModel(self._toggle)
        self.table = LongTable("Markers", self.list)
        self.table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        self.search.textChanged.connect(self.list.search)
        self.list.modelReset.connect(self.schedule)
        self.table.selectionModel().currentRowChanged.connect(self._choose_row)
        self.alone = button("Use it alone, with a cut-off", self._use_alone, _PICKING)
        self.log, self.summary = checkbox("Log axis", self._choose_log), Text(tone="muted")
        self.warning, self.treat = Text(tone="bad"), button(TREAT_LIMITS.label, self._treat_limits)
        self.dots, self.quartiles = DotPlot(context.export_chart, context.copy_chart), TableView()
        self.roc, self.volcano, self.class_tests = self.chart_view(), self.chart_view(), TableView(titled=True)
        self.components = Components(context)
        self._chosen: int | None = None
        self._chosen_logs: dict[int, bool] = {}
        self._inputs: object = None  # what the table was last asked for
        self._curve_of: object = None
        self._is_following = False  # the page itself is moving the selection
        self._lay_out()
        self._reset_state()
        self.document.replaced.connect(self._reset_state)

    def has_charts(self) -> bool:
        return self.dots.chart is not None

    def refresh_controls(self) -> None:
        study = self.document.study
        settings = study.settings
        adjusting = settings.adjust_for, settings.consequences, settings.subgroups, settings.batch_column
        inputs = (
            study.values_cache_key,
            settings.positive_class,
            study.ranked_features,
            adjusting,
            settings.classes_are_ordered,
        )
        if inputs != self._inputs:
            self._inputs = inputs
            self.channel.submit(markers, study.for_analysis())
        self.table.setEnabled(not self.channel.busy)
        if self.channel.busy and self.list.markers is None and len(study.specimens):
            self.table.show()  # it holds the page's shape
            self.summary.say(WORKING)
        self.list.show_used(self.live.features)
        if isinstance(results := self.live.results, Results):
            self.list.table = replace(self.list.table, findings=findings_note(results.warnings))
        feature = self._marker_to_show()
        if (row := self.list.row_of(feature)) is not None and row != self.table.currentIndex().row():
            self._is_following = True
            self.table.selectRow(row)
            self._is_following = False
        for control in (self.log, self.alone):
            control.setEnabled(feature is not None and len(study.specimens) > 0)
        self.log.setChecked(feature is not None and self._is_logged(feature))
        self.dots.show_marker(study, feature if len(study.specimens) else None, self.log.isChecked())
        self.quartiles.show_table(None if feature is None else quartile_table(study, feature))
        self._show_curve(feature)
        self.views.tabBar().setVisible(is_wide(study))
        self.views.setTabVisible(1, is_wide(study))

    def showEvent(self, event: QShowEvent) -> None:
        self.live.shows_markers = True
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.live.shows_markers = False

    def _lay_out(self) -> None:
        controls, warning = row((self.search, 1), self.log, self.alone), row((self.warning, 1), self.treat)
        upper = column(controls, (self.table, 1), self.summary, warning, self.hint, margin=8)
        one = row((column((self.dots, 1), self.quartiles), 1), (self.roc, 1))
        self.views = UnderlinedTabs("Views of the markers")
        self.views.addTab(scrolling((one, 1), self.class_tests, margin=8), "This marker")
        self.views.addTab(scrolling(row((self.volcano, 1), (self.components, 1)), margin=8), "All markers")
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(holder(upper))
        halves.addWidget(self.views)
        halves.setSizes([4200, 5800])  # as shares
        self.setLayout(column(halves))

    def _receive(self, found: Markers | None, problem: str = "") -> None:
        self.list.show_markers(found)
        self.table.fit_columns()
        self.table.setVisible(found is not None)
        self.summary.say(summary(found) if found else problem if len(self.document.study.specimens) else "")
        self.warning.say(markers_warning(found) if found else "")
        self.treat.setVisible(found is not None and Remedy.LIMITS in remedies_of(markers_warning(found)))

    def _show_curve(self, feature: int | None) -> None:
        found = self.list.markers
        if self.channel.busy:  # the table is of other specimens
            for view in (self.roc, self.volcano, self.class_tests):
                view.setEnabled(False)
        elif (wanted := (found, feature)) != self._curve_of:
            self._curve_of, places = wanted, np.flatnonzero(found.features == feature).tolist() if found else []
            self.roc.show_chart(marker_roc_chart(self.document.study, found, places[0]) if found and places else None)
            self.volcano.show_chart(volcano_chart(found, *places) if found and is_wide(self.document.study) else None)
            self.class_tests.show_table(class_test_table(found, places) if found else None)
            for view in (self.roc, self.volcano, self.class_tests):
                view.setEnabled(True)

    def _marker_to_show(self) -> int | None:
        """The marker that the user chose, or else the strongest in use."""
        ranked, used, found = self.document.study.ranked_features, self.live.features, self.list.markers
        strongest = found.features[np.isin(found.features, used)][:1].tolist() if found else []
        return next((each for each in (self._chosen, *strongest, *used, *ranked[:1]) if each in ranked), None)

    def _is_logged(self, feature: int) -> bool:
        study, results = self.document.study, self.live.results
        if feature in self._chosen_logs:
            return self._chosen_logs[feature]
        if isinstance(results, Estimated) and (name := study.features[feature].name) in results.features:
            return name in results.logged_features
        return suits_a_log(study, feature)

    def _choose_row(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_following:
            self._chosen = self.list.feature_at(index.row())
            self.schedule()

    def _choose_log(self, logged: bool) -> None:
        if (feature := self._marker_to_show()) is not None:
            self._chosen_logs[feature] = logged
            self.refresh()

    def _toggle(self, feature: int) -> None:
        self.document.attempt("choose features", edits.pick_features, sorted({*self.live.features} ^ {feature}), True)

    def _treat_limits(self) -> None:
        self.document.apply(TREAT_LIMITS.label.lower(), TREAT_LIMITS.edit)

    def _use_alone(self) -> None:
        self.document.apply("use one marker alone", use_alone, self._marker_to_show())

    def _reset_state(self) -> None:
        self._chosen, self._chosen_logs, self._inputs, self._curve_of = None, {}, None, None
        self.channel.cancel()
        self.search.clear()
        self._receive(None)
        self.summary.say("")
        self.roc.show_chart(None)
