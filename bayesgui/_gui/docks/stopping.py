"""When to stop: the verdict, the criteria, the history and the forecast."""

from typing import Any

from PySide6.QtWidgets import QWidget

from bayesgui._assessing.extras.history import History
from bayesgui._assessing.results import Results
from bayesgui._gui.dialogs.settings import StoppingDialog
from bayesgui._gui.docks.live_widget import Context, Findings
from bayesgui._gui.widgets.layouts import button, column, row, run_dialog, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text
from bayesgui._planning.forecast import Forecast
from bayesgui._presenting.charts.estimates import history_charts
from bayesgui._presenting.sentences import TERMS
from bayesgui._presenting.tables import criteria_table

_TONES = {"stop": "good", "unreliable": "bad", "futile": "caution", "limit": "caution", "continue": "ink"}


class StoppingDock(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.verdict, self.forecast = VerdictView(context), ForecastView(context)
        self.criteria, self.history = CriteriaView(context), HistoryView(context)
        edit = button(
            "Edit the criteria…", lambda: run_dialog(StoppingDialog(self, context.live.document)), TERMS["stopping"]
        )
        words = scrolling(self.verdict, self.forecast, row(edit, None), None)
        self.setLayout(row((words, 4), (scrolling(self.criteria, None), 5), (column(self.history, margin=4), 8)))


class VerdictView(Findings):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.title, self.reason = Text(bold=True, scale=1.15, tip=TERMS["stopping"]), Text()
        self.arrange(self.title, self.reason)

    def _say(self, text: str) -> None:
        super()._say(text or "Once there is an estimate, this says whether you can stop collecting.")

    def display(self, results: Results, extra: None) -> None:
        self.title.say(results.verdict.title, _TONES[results.verdict.code])
        self.reason.say(results.verdict.reason)


class ForecastView(Findings):
    extra_name = "forecast"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sentence = Text(tip="From simulated future batches. The range holds 80% of those that met the criteria.")
        self.arrange(self.sentence)

    def display(self, results: Results, extra: Forecast) -> None:
        self.sentence.say(extra.sentence if extra.is_complete else f"{extra.sentence} Refining…")


class CriteriaView(Findings):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table = TableView()
        self.arrange(self.table)

    def display(self, results: Results, extra: Any) -> None:
        self.table.show_table(criteria_table(results))


class HistoryView(Findings):
    extra_name = "history"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.charts, self.sentence = (self.chart_view(), self.chart_view()), Text(tone="muted")
        self.arrange((row(*self.charts), 1), self.sentence)

    def is_ready(self) -> bool:
        return self.live.is_complete(self.extra_name)  # a part of it would show the wrong first crossing

    def display(self, results: Results, extra: History) -> None:
        for view, chart in zip(self.charts, history_charts(extra), strict=True):
            view.show_chart(chart)
        self.sentence.say(extra.sentence)
