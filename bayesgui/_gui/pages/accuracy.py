"""What clinicians read: sensitivity and specificity, the confusion matrix and the ROC curve, with the costs."""

from bayesgui._assessing.results import Estimated
from bayesgui._gui.live_views import LiveChart, LiveTable
from bayesgui._gui.live_widget import Context
from bayesgui._gui.pages.page import Page
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import row
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._presenting.accuracy_tables import accuracy_table, confusion_table
from bayesgui._presenting.charts.accuracy import roc_chart
from bayesgui._presenting.sentences import TERMS
from bayesgui._study import edits
from bayesgui._study.positive_class import positive_position


class AccuracyPage(Page):
    title = "Accuracy"
    purpose = "Once there is an estimate, this page shows the ROC curve, sensitivity and specificity."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.positive = Choice("Positive class", self._choose_positive, TERMS["positive class"])
        self.costs = NumberGrid(self._set_cost, longest_title=14)
        self.roc = LiveChart(context, lambda results, roc: roc_chart(roc), "roc")
        self.roc.setToolTip(tooltip(TERMS["auc"]))
        self.measures, self.confusion = LiveTable(context, accuracy_table), LiveTable(context, confusion_table)
        why = "Raise a mistake's cost, and the boundary moves to avoid it."
        self.arrange(
            [self.roc],
            [
                row(plain_label("Positive class"), (self.positive, 1)),
                self.measures,
                self.confusion,
                Text("Cost of each decision, by true class", bold=True, tip=why),
                self.costs,
            ],
        )

    def refresh_controls(self) -> None:
        settings, names = self.document.study.settings, self.document.study.used_class_names
        if isinstance(self.live.results, Estimated):
            positive: str | None = self.live.results.positive_class
        else:
            positive = names[positive_position(names, settings.positive_class)] if names else None
        self.positive.show_options({name: name for name in names}, positive)
        rows = {
            true: Row(true, [settings.costs.get(true, {}).get(called, int(called != true)) for called in names])
            for true in names
        }
        self.costs.show_rows(rows, [f"call {name}" for name in names])

    def _choose_positive(self, name: str) -> None:
        self.document.attempt("choose the positive class", edits.configure, positive_class=name)

    def _set_cost(self, true: str, place: int, cost: float) -> None:
        self.document.apply("change a cost", edits.set_cost, true, self.document.study.used_class_names[place], cost)
