"""When to stop: the verdict, the criteria, the history and the forecast."""

from bayesgui._assessing.extras.history import History
from bayesgui._assessing.results import Results
from bayesgui._gui.dialogs.settings import StoppingDialog
from bayesgui._gui.live_views import ForecastView, LiveChart, LiveTable, VerdictView
from bayesgui._gui.live_widget import Context
from bayesgui._gui.pages.page import Page
from bayesgui._gui.widgets.layouts import button, row, run_dialog
from bayesgui._presenting.charts.estimates import error_posterior_chart, history_charts
from bayesgui._presenting.charts.marks import Chart
from bayesgui._presenting.extras import Unavailable
from bayesgui._presenting.sentences import TERMS
from bayesgui._presenting.tables import criteria_table


class StoppingPage(Page):
    title = "When to stop"
    purpose = "Once there is an estimate, this page says whether you can stop collecting, and shows how it has changed."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.verdict = VerdictView(context, lambda results: results.verdict.reason)
        self.forecast, self.criteria = ForecastView(context), LiveTable(context, criteria_table)
        # Only when complete, as a part of the history would show the wrong first crossing.
        self.errors = LiveChart(context, _errors, "history", when_complete=True, captioned=False)
        self.spreads = LiveChart(context, _spreads, "history", when_complete=True)
        self.spreads.explains = False
        edit = button("Edit the criteria…", lambda: run_dialog(StoppingDialog(self, self.document)), TERMS["stopping"])
        self.posterior = LiveChart(context, error_posterior_chart)
        self.posterior.hide()
        self.arrange(
            [self.posterior, self.errors, self.spreads], [self.verdict, self.forecast, self.criteria, row(edit, None)]
        )

    def refresh_controls(self) -> None:
        """Where there can be no history, the present stands in for it."""
        if history := self.live.extra("history"):
            self.posterior.setVisible(isinstance(history, Unavailable))
            self.spreads.setVisible(not isinstance(history, Unavailable))


def _errors(results: Results, history: History) -> Chart:
    return history_charts(history)[0]


def _spreads(results: Results, history: History) -> Chart:
    return history_charts(history)[1]
