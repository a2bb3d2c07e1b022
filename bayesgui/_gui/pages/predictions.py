"""The Predictions page: each specimen that has no class in use, with its call and what to measure next."""

import numpy as np
from PySide6.QtCore import Qt

from bayesgui._analysis.results import Results
from bayesgui._core.arrays import Indices
from bayesgui._export.numbers import export_predictions
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.live_views import Context, ResultsView
from bayesgui._gui.pages.page import Page
from bayesgui._gui.widgets.layouts import button, checkbox, column, row
from bayesgui._gui.widgets.table import LongTable, RowsModel
from bayesgui._gui.widgets.text import Text
from bayesgui._preparing.matrix import rows_to_predict
from bayesgui._presenting.classifier_tables import predictions_note
from bayesgui._presenting.predicted_specimens import order_of_predictions, prediction_table
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study


class PredictionModel(RowsModel):
    def __init__(self) -> None:
        super().__init__()
        self.predicted: tuple[Study, Results] | None = None
        self.specimens = np.empty(0, int)  # the study's row for each row shown
        self._rows = self.specimens  # in the study's order
        self._sorting = -1, Qt.SortOrder.AscendingOrder

    def show_predictions(self, study: Study, results: Results, rows: Indices) -> None:
        self.predicted, self._rows = (study, results), rows
        self.sort(*self._sorting)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        if self.predicted:
            study, results = self.predicted
            is_descending = order == Qt.SortOrder.DescendingOrder
            self.specimens = order_of_predictions(study, results, self._rows, column, is_descending)
            self.show_table(prediction_table(study, results, self.specimens))


class PredictionView(ResultsView):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.model, self.note = PredictionModel(), Text()
        self.table = LongTable("Predictions", self.model)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setSortIndicatorClearable(True)
        self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.table.clicked.connect(lambda index: self._select(index.row()))
        export = button("Export…", self._export, "In the order shown, with the findings")
        self.others = checkbox("", lambda _: self._show_again())
        buttons = row(export, button("Predict from a file…", context.predict), self.others, None)
        self.arrange(buttons, (self.table, 1), self.note)

    def _show_again(self) -> None:
        self._shown = None
        self.refresh()

    def display(self, results: Results, extra: None) -> None:
        study = self.document.study
        rows = np.flatnonzero(rows_to_predict(study))
        # New specimens are not to be buried among those of a class that is not compared.
        is_new = study.specimens.labels[rows] == NO_CLASS
        has_both = bool(is_new.any() and not is_new.all())
        self.others.setText(f"Also the {np.count_nonzero(~is_new):,} of other classes")
        self.others.setVisible(has_both)
        self.model.show_predictions(study, results, rows[is_new] if has_both and not self.others.isChecked() else rows)
        self.table.fit_columns()
        has_findings = any(warning.is_finding for warning in results.warnings)
        self.note.say(
            predictions_note(results), "bad" if results.is_doubtful else "caution" if has_findings else "muted"
        )

    def _select(self, line: int) -> None:
        self.document.select([self.document.study.specimens.keys[self.model.specimens[line]]])

    def _export(self) -> None:
        assert self.model.predicted
        (study, results), rows, note = self.model.predicted, self.model.specimens, self.note.text()
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV"}
        if path := prompts.file_to_save(self, "Export predictions", f"{self.document.name} predictions", kinds):
            export_predictions(study, results.predictions, rows, path, note)
            self.document.noted.emit(f"Wrote {path}")


class PredictionsPage(Page):
    purpose = "Once there is a classifier, this page gives its call for each specimen that has no class."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.view = PredictionView(context)
        self.setLayout(column(self.hint, (self.view, 1), margin=8))
