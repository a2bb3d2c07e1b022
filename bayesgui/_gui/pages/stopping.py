"""When to stop: the goal, the verdict, the history, the forecast and the recorded looks."""

from datetime import date

from PySide6.QtGui import QResizeEvent

from bayesgui._assessing.offered_cut_off import FOR_THE_GOAL
from bayesgui._assessing.results import Results
from bayesgui._gui.live_views import ForecastView, HistoryView, LiveChart, LiveTable, VerdictView
from bayesgui._gui.live_widget import Context
from bayesgui._gui.pages.goal_editor import GoalEditor
from bayesgui._gui.pages.page import Halves, Page
from bayesgui._gui.widgets.layouts import Part, button, row
from bayesgui._gui.widgets.table import TableView
from bayesgui._presenting.charts.stopping import forecast_chart, history_charts
from bayesgui._presenting.looks import looks_table, record_look
from bayesgui._presenting.stopping_words import criteria_table, goal_advice, worthwhile_offer
from bayesgui._study import edits

_MEANWHILE = "Until you fill this in, the verdict goes by default limits on the error and its uncertainty."
_LEAST_FOR_CHOOSING = 330  # pixels


class StoppingPage(Page):
    purpose = "Once there is an estimate, this page says whether you can stop collecting, and shows how it has changed."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.goal = GoalEditor(context, _MEANWHILE, offers_limits=True)
        self.verdict = VerdictView(context, lambda results: f"{results.verdict.reason} {goal_advice(results)}".strip())
        self.offer = button("Use that cut-off", self._take_offer)
        self.forecast, self.criteria = ForecastView(context), LiveTable(context, criteria_table)
        # Only when complete, as a part of the history would show the wrong first crossing.
        self.history = LiveChart(
            context, lambda results, found: history_charts(found)[0], "history", when_complete=True, captioned=False
        )
        self.spreads = LiveChart(
            context, lambda results, found: history_charts(found)[1], "history", when_complete=True, captioned=False
        )
        self.chances = LiveChart(context, lambda results, found: forecast_chart(found), "forecast", captioned=False)
        self.chances.explains = self.spreads.explains = False
        self.record = button("Record this look", self._record, "Keep today's date, size and verdict for the report.")
        self.looks = TableView(titled=True)
        beside: list[Part] = [
            self.verdict,
            row(self.offer, None),
            self.forecast,
            self.criteria,
            HistoryView(context),
            row(self.record, None),
            self.looks,
        ]
        sections = {
            "So far": Halves([self.history, self.spreads], beside),
            "Forecast": Halves([self.chances], [ForecastView(context)]),
        }
        self.arrange_in_sections([self.goal], sections)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Below the plot, the goal shrinks to its sentence, which leaves the chart its room."""
        self.goal.choosing.setVisible(self.height() >= _LEAST_FOR_CHOOSING)
        self.goal.refresh()
        super().resizeEvent(event)

    def refresh_controls(self) -> None:
        results = self.live.results
        self.offer.setVisible(isinstance(results, Results) and worthwhile_offer(results) is not None)
        self.record.setEnabled(isinstance(results, Results))
        self.looks.show_table(looks_table(self.document.study))

    def _take_offer(self) -> None:
        self.document.apply("set the cut-off", edits.configure, cut_off=FOR_THE_GOAL)

    def _record(self) -> None:
        if isinstance(self.live.results, Results):
            self.document.apply("record a look", record_look, self.live.results, date.today())
