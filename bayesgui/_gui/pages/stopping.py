"""The When to stop page: one goal, how the study stands against it, and the size that it needs."""

from datetime import date

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar

from bayesgui._analysis.results import Results
from bayesgui._gui.live_views import Context, ForecastView, LiveChart, LiveSummary, LiveTable, VerdictView
from bayesgui._gui.pages.goal import GoalEditor
from bayesgui._gui.pages.page import ChartSplitter, Page
from bayesgui._gui.pages.plan import Simulations, SizingSection
from bayesgui._gui.widgets.layouts import Part, button, row
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.charts.stopping import history_charts
from bayesgui._presenting.interim_looks import looks_table, record_look
from bayesgui._presenting.stopping_words import (
    judged_size,
    progress_sentence,
    verdict_reason_with_advice,
    worthwhile_offer,
)
from bayesgui._stopping.history import History
from bayesgui._study import edits

_MIN_HEIGHT_FOR_GOAL_CHOICE = 330  # pixels
_SIMULATIONS = "Simulate censored sampling"


class HistoryCaption(LiveSummary):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "history", "muted")

    def display(self, results: Results, extra: History) -> None:
        self.sentence.say(history_charts(extra, self.document.study.looks)[0].caption)


class StoppingPage(Page):
    purpose = "Once there is an estimate, this page says whether you can stop collecting, and shows how it has changed."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.goal = GoalEditor(context)
        self.sizing, self.simulations = SizingSection(context, self.goal), Simulations(context)
        self.verdict = VerdictView(context, verdict_reason_with_advice)
        self.offer = button("Use that cut-off", self._take_offer)
        self.forecast, self.criteria = ForecastView(context), LiveTable(context, "criteria")
        self.history = LiveChart(context, "history", captioned=False)
        self.spreads = LiveChart(context, "history-detail", captioned=False, explains=False)
        self.chances = LiveChart(context, "forecast", captioned=False, explains=False)
        self.record = button("Record this look", self._record, "Keep today's date, size and verdict for the report.")
        self.looks = TableView(titled=True)
        beside: list[Part] = [
            self.verdict,
            row(self.offer, None),
            self.forecast,
            self.criteria,
            HistoryCaption(context),
            row(self.record, None),
            self.looks,
        ]
        sections = {
            "So far": ChartSplitter([(self.history, 6), (self.spreads, 5)], beside),
            "Forecast": ChartSplitter([self.chances], [ForecastView(context)]),
            "Plan the size": self.sizing,
            _SIMULATIONS: self.simulations,
        }
        self.progress, self.progress_bar = Text(), QProgressBar(textVisible=False)
        self.progress_bar.setFixedHeight(6)
        self.progress_bar.setAccessibleName("Progress towards the planned size")
        self.arrange_in_sections([self.goal, self.progress, self.progress_bar], sections)
        self.sections.currentChanged.connect(self.schedule)

    def first_section(self) -> int:
        return 0 if len(self.document.study.specimens) else self.sections.indexOf(self.sizing)

    def has_charts(self) -> bool:
        return super().has_charts() or self.sections.currentWidget() in (self.sizing, self.simulations)

    def reproduce_figure_one(self) -> None:
        self.show_section(_SIMULATIONS)
        self.simulations.start_figure_one()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Below the plot, the goal shrinks to its sentence, which leaves the chart its room."""
        self.goal.choosing.setVisible(self.height() >= _MIN_HEIGHT_FOR_GOAL_CHOICE)
        self.goal.refresh()
        super().resizeEvent(event)

    def refresh_controls(self) -> None:
        results = self.live.results
        self.offer.setVisible(isinstance(results, Results) and worthwhile_offer(results) is not None)
        self.record.setEnabled(isinstance(results, Results))
        study, finished = self.document.study, results if isinstance(results, Results) else None
        self.looks.show_table(looks_table(study))
        self.progress.say(progress_sentence(study, finished))
        self.progress_bar.setVisible(study.settings.stopping.plan is not None)
        self.progress_bar.setMaximum(most := study.settings.stopping.as_planned.largest or 1)
        self.progress_bar.setValue(min(judged_size(study, finished), most))

    def _take_offer(self) -> None:
        if isinstance(results := self.live.results, Results) and results.offered_cut_off:
            self.document.apply("set the cut-off", edits.configure, cut_off=results.offered_cut_off.cut_off.rule)

    def _record(self) -> None:
        if isinstance(self.live.results, Results):
            self.document.apply("record a look", record_look, self.live.results, date.today())
