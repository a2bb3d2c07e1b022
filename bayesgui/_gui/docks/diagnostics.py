"""What clinicians read: the confusion matrix, sensitivity and specificity, and the ROC curve, with the costs."""

from bayesgui._assessing.extras.roc import Roc
from bayesgui._assessing.results import Results
from bayesgui._gui.docks.live_widget import Context, Findings, LiveWidget
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import column, row, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._presenting.charts.estimates import roc_chart
from bayesgui._presenting.sentences import TERMS
from bayesgui._presenting.tables import confusion_table, diagnostics_table
from bayesgui._study import edits
from bayesgui._study.positive_class import positive_position


class DiagnosticsDock(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.positive = Choice("Positive class", self._choose_positive, "The class that the test is meant to detect.")
        self.costs = NumberGrid(self._set_cost)
        self.tables, self.roc = Tables(context), RocView(context)
        heading = Text(
            "Cost of each decision, by true class", tip="Raise a mistake's cost, and the boundary moves to avoid it."
        )
        choices = scrolling(row(plain_label("Positive class"), (self.positive, 1)), heading, self.costs, None)
        self.setLayout(row((choices, 4), (scrolling(self.tables, None), 10), (column(self.roc, margin=4), 5)))

    def refresh(self) -> None:
        settings, names = self.document.study.settings, self.document.study.used_class_names
        in_model = self.live.results.class_names if self.live.results and self.live.results.class_names else names
        positive = in_model[positive_position(in_model, settings.positive_class)] if in_model else None
        self.positive.show_options({name: name for name in names}, positive)
        rows = {
            true: Row(true, [settings.costs.get(true, {}).get(called, int(called != true)) for called in names])
            for true in names
        }
        self.costs.show_rows(rows, [f"call {name}" for name in names])

    def _choose_positive(self, name: str) -> None:
        self.document.apply("choose the positive class", edits.configure, positive_class=name)

    def _set_cost(self, true: str, place: int, cost: float) -> None:
        self.document.apply("change a cost", edits.set_cost, true, self.document.study.used_class_names[place], cost)


class Tables(Findings):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.confusion, self.measures = TableView(), TableView()
        self.arrange(row((column(self.confusion, None), 4), (column(self.measures, None), 5)))

    def display(self, results: Results, extra: None) -> None:
        self.confusion.show_table(confusion_table(results))
        self.measures.show_table(diagnostics_table(results))


class RocView(Findings):
    extra_name = "roc"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.chart = self.chart_view()
        self.arrange(self.chart)

    def display(self, results: Results, extra: Roc) -> None:
        self.chart.show_chart(roc_chart(extra))
        self.chart.setToolTip(tooltip(f"{extra.sentence} {TERMS['auc']}"))
