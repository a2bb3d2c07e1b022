"""Charts, tables and sentences from `_presenting`, kept in step with the results."""

from collections.abc import Callable
from typing import Any

from bayesgui._assessing.extras.history import History
from bayesgui._assessing.results import Results
from bayesgui._gui.live_widget import Context, Findings
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text
from bayesgui._planning.forecast import Forecast
from bayesgui._presenting.charts.marks import Chart
from bayesgui._presenting.table import Table
from bayesgui._presenting.terms import TERMS

_TONES = {"stop": "good", "unreliable": "bad", "futile": "caution", "limit": "caution", "continue": "ink"}


class LiveChart(Findings):
    """Shows `make(results)`, or `make(results, extra)` if it names an extra."""

    def __init__(
        self,
        context: Context,
        make: Callable[..., Chart | None],
        extra_name: str = "",
        when_complete: bool = False,
        captioned: bool = True,
    ) -> None:
        super().__init__(context)
        self._make, self.extra_name, self.when_complete = make, extra_name, when_complete
        self.view = self.chart_view(captioned)
        self.arrange(self.view)

    def display(self, results: Results, extra: Any) -> None:
        self.view.show_chart(self._make(results, extra) if self.extra_name else self._make(results))


class LiveTable(Findings):
    """Shows `make(results)`, or `make(results, extra)` if it names an extra."""

    def __init__(self, context: Context, make: Callable[..., Table | None], extra_name: str = "") -> None:
        super().__init__(context)
        self._make, self.extra_name = make, extra_name
        self.view = TableView(titled=True)
        self.arrange(self.view)

    def display(self, results: Results, extra: Any) -> None:
        self.view.show_table(self._make(results, extra) if self.extra_name else self._make(results))


class LiveText(Findings):
    def __init__(self, context: Context, make: Callable[[Results], str], bold: bool = False) -> None:
        super().__init__(context)
        self._make, self.text = make, Text(bold=bold)
        self.arrange(self.text)

    def display(self, results: Results, extra: None) -> None:
        self.text.say(self._make(results))


class VerdictView(Findings):
    def __init__(self, context: Context, explain: Callable[[Results], str]) -> None:
        super().__init__(context)
        self._explain = explain
        self.title, self.explanation = Text(bold=True, scale=1.15, tip=TERMS["stopping"]), Text()
        self.arrange(self.title, self.explanation)

    def display(self, results: Results, extra: None) -> None:
        self.title.say(results.verdict.title, _TONES[results.verdict.code])
        self.explanation.say(self._explain(results))


class HistoryView(Findings):
    extra_name, when_complete, explains = "history", True, False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sentence = Text(tone="muted")
        self.arrange(self.sentence)

    def display(self, results: Results, extra: History) -> None:
        self.sentence.say(extra.sentence)


class ForecastView(Findings):
    extra_name = "forecast"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sentence = Text(tip="From simulated future batches. The range holds 80% of those that met the criteria.")
        self.arrange(self.sentence)

    def display(self, results: Results, extra: Forecast) -> None:
        self.sentence.say(extra.sentence if extra.is_complete else f"{extra.sentence} Refining…")
