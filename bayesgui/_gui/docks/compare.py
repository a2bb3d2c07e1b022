"""Classifiers and error estimators, side by side."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._assessing.results import Results
from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order, suits
from bayesgui._gui.dialogs.settings import TuningDialog
from bayesgui._gui.docks.live_widget import Context, Findings, LiveWidget
from bayesgui._gui.widgets.layouts import button, checkbox, column, row, run_dialog, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._presenting.charts.estimates import comparison_chart
from bayesgui._presenting.tables import HEADING_TERMS, estimator_table
from bayesgui._study import edits


class CompareDock(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        self.classifiers = {name: self._choice("classifiers", name, each.label) for name, each in CLASSIFIERS.items()}
        # The test file's estimator comes and goes with the file.
        self.estimators = {
            name: self._choice("estimators", name, each.title) for name, each in ESTIMATORS.items() if name != "test"
        }
        for place, boxes in enumerate((self.classifiers.values(), self.estimators.values())):
            for line, box in enumerate(boxes):
                grid.addWidget(box, line, place)
        grid.addWidget(
            button("Settings…", lambda: run_dialog(TuningDialog(self, self.document))), len(self.estimators), 1, 2, 1
        )
        choices = scrolling(grid, None)
        choices.setFixedWidth(grid.sizeHint().width() + 32)
        self.comparison = Comparison(context)
        self.setLayout(row(choices, (column(self.comparison, margin=4), 1)))

    def refresh(self) -> None:
        settings = self.document.study.settings
        for name, box in self.classifiers.items():
            box.setVisible(suits(name, settings.prior.family))
            box.setEnabled(not settings.prior.is_discrete)
            box.setChecked(name in classifier_order(settings))
        for estimator, box in self.estimators.items():
            box.setChecked(estimator in settings.estimators)

    def _choice(self, field: str, name: str, title: str) -> QCheckBox:
        return checkbox(title, partial(self._toggle, field, name), HEADING_TERMS[title])

    def _toggle(self, field: str, name: str, on: bool) -> None:
        current = getattr(self.document.study.settings, field)
        chosen = [*current, name] if on else [each for each in current if each != name]
        if chosen or field == "estimators":
            self.document.apply(f"choose {field}", edits.configure, **{field: chosen})
        self.refresh()


class Comparison(Findings):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.chart, self.table = self.chart_view(), TableView()
        self.arrange(row((self.chart, 1), (scrolling(self.table, None, margin=0), 1)))

    def display(self, results: Results, extra: None) -> None:
        chart, table = comparison_chart(results), estimator_table(results)
        self.chart.show_chart(chart)
        self.table.show_table(table if results.finished else replace(table, note=f"{table.note} More to come…"))
