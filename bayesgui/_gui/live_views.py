"""Widgets that follow the results: they refresh only while visible, and dim while what they show is stale."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bayesgui._analysis.extras import Extra, Unavailable
from bayesgui._analysis.results import Estimated, Refused, Results
from bayesgui._gui.live import LiveResults
from bayesgui._gui.modal_jobs import ModalJobs
from bayesgui._gui.remedies import with_controls
from bayesgui._gui.widgets.layouts import UNBOUNDED, Part, column, holder
from bayesgui._gui.widgets.plot import ChartView
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.charts.marks import Chart
from bayesgui._presenting.displays import CHARTS, TABLES, Analysed
from bayesgui._presenting.stopping_words import verdict_title
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.terms import TERMS
from bayesgui._stopping.forecast import Forecast

WORKING, AWAITING_ANSWERS = "Working…", "There is no number until you answer this, as it changes the result."
_FOREST_MARGIN, _FOREST_ROW = 130, 30  # pixels
_TONES = {"stop": "good", "unreliable": "bad", "futile": "caution", "limit": "caution", "continue": "ink"}


@dataclass(frozen=True)
class Context:
    """What a panel or a page may use of the window."""

    live: LiveResults
    modal_jobs: ModalJobs
    export_chart: Callable[[Chart], object]
    copy_chart: Callable[[Chart], object]
    choose_test_file: Callable[[], object]
    export_calculator: Callable[[], object]
    show_covariates: Callable[[], object]
    choose_validation_column: Callable[[], object]
    add_contrast: Callable[[], object]
    choose_grey_zone: Callable[[], object]
    show_class_mix: Callable[[], object]
    choose_follow_up: Callable[[], object]
    predict: Callable[[], object]


class LiveWidget(QWidget):
    """A widget whose `refresh` is called, while it is visible, after edits and new results."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context, self.live, self.document = context, context.live, context.live.document
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self.refresh)
        self.document.changed.connect(self.schedule)
        self.live.updated.connect(self.schedule)

    def refresh(self) -> None:
        raise NotImplementedError

    def schedule(self) -> None:
        if self.isVisible():
            self._refresh_timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_timer.start()

    def chart_view(self, captioned: bool = True) -> ChartView:
        return ChartView(self.context.export_chart, self.context.copy_chart, captioned)


class ResultsView(LiveWidget):
    """Shows the results or an extra analysis. Until they arrive, the last ones stay, dimmed and disabled."""

    extra_name = ""
    stage: type[Estimated] = Results  # the earliest stage of results that it can show
    when_complete = False  # wait for the whole extra, as partial versions would mislead
    explains = True  # say that the extra is on its way, or why there is none
    tells_problems = False  # say why there are no results; once in the window is enough

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.message = Text(tone="muted")
        self.is_dimmed = False
        self._shown: object = None

    def arrange(self, *parts: Part) -> None:
        self._content = holder(column(*parts))
        self._content.hide()
        self.setLayout(column(self.message, (self._content, 1)))
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._dim_overlay = _DimOverlay(self)
        self.document.replaced.connect(lambda: self._say(""))  # not even dimmed, as they are another study's

    def display(self, results: Any, extra: Any) -> None:
        raise NotImplementedError

    def analysed(self, results: Results, extra: Extra = None) -> Analysed:
        return Analysed(self.document.study, results, extras={self.extra_name: extra})

    def refresh(self) -> None:
        results, extra = self.live.shown_results(), self.live.extra(self.extra_name)
        problem = self.live.failure or (results.problem if isinstance(results, Refused) else "")
        if isinstance(results, Refused) and results.questions:
            self._say(AWAITING_ANSWERS if self.tells_problems else "")
        elif problem:
            self._say(with_controls(problem) if self.tells_problems else "")
        elif isinstance(extra, Unavailable):
            self._say(summary(extra) if self.explains else "")
        elif isinstance(results, self.stage) and self._has_extra():
            if self._shown is not (latest := extra or results):
                self._shown = latest
                self.display(results, extra)
            self.message.say("")
            self._content.show()
            self._dim(False)
        else:
            if self._content.isHidden() and (self.extra_name or not self.message.text()):
                is_awaited = self.tells_problems or (self.explains and self.extra_name and results)
                self.message.say(WORKING if is_awaited else "")
            self._dim(True)

    def schedule(self) -> None:
        super().schedule()
        if self.live.results is None:
            self._dim(True)

    def showEvent(self, event: QShowEvent) -> None:
        self.live.want(self, self.extra_name)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.live.want(self, "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._dim_overlay.resize(self.size())

    def _has_extra(self) -> bool:
        if self.when_complete:
            return self.live.is_complete(self.extra_name)
        return not self.extra_name or self.live.extra(self.extra_name) is not None

    def _say(self, text: str) -> None:
        self._shown = None
        self._content.hide()
        self.message.say(text)
        self._dim(False)

    def _dim(self, dimmed: bool) -> None:
        if dimmed != self.is_dimmed:
            self.is_dimmed = dimmed
            self._content.setEnabled(not dimmed)
            self._dim_overlay.raise_()
        self._dim_overlay.setVisible(dimmed and not self._content.isHidden())


class _DimOverlay(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        haze = self.palette().window().color()
        haze.setAlpha(165)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), haze)


class LiveChart(ResultsView):
    """Shows the chart with this `key` in `CHARTS`."""

    def __init__(self, context: Context, key: str, captioned: bool = True, explains: bool = True) -> None:
        super().__init__(context)
        self._key, self.explains = key, explains
        self.extra_name, self.when_complete = CHARTS[key].extra, CHARTS[key].when_complete
        self.view = self.chart_view(captioned)
        self.arrange(self.view)

    def display(self, results: Results, extra: Any) -> None:
        self.view.show_chart(self.analysed(results, extra).chart(self._key))

    def refresh(self) -> None:
        super().refresh()
        # Without a chart it leaves its room to the others. It cannot hide, or it would never refresh.
        longest = UNBOUNDED * bool(self.message.text() or self.view.isVisibleTo(self))
        self.setMaximumHeight(longest)


class ForestPlot(LiveChart):
    """A chart that grows with its number of rows."""

    def display(self, results: Results, extra: Any) -> None:
        super().display(results, extra)
        rows = len(self.view.chart.y_ticks or ()) if self.view.chart else 0
        self.setMinimumHeight(rows and _FOREST_MARGIN + _FOREST_ROW * rows)


class LiveTable(ResultsView):
    """Shows the table with this `key` in `TABLES`."""

    def __init__(self, context: Context, key: str, explains: bool = True) -> None:
        super().__init__(context)
        self._key, self.explains = key, explains
        self.extra_name, self.when_complete = TABLES[key].extra, TABLES[key].when_complete
        self.view = TableView(titled=True)
        self.arrange(self.view)

    def display(self, results: Results, extra: Any) -> None:
        self.view.show_table(self.analysed(results, extra).table(self._key))


class LiveText(ResultsView):
    def __init__(self, context: Context, make: Callable[[Results], str], bold: bool = False, tone: str = "ink") -> None:
        super().__init__(context)
        self._make, self.text = make, Text(tone=tone, bold=bold)
        self.arrange(self.text)

    def display(self, results: Results, extra: None) -> None:
        self.text.say(self._make(results))


class LiveSummary(ResultsView):
    """Sums up the extra with this name."""

    when_complete, explains = True, False

    def __init__(self, context: Context, extra_name: str, tone: str = "ink") -> None:
        super().__init__(context)
        self.extra_name, self.sentence = extra_name, Text(tone=tone)
        self.arrange(self.sentence)

    def display(self, results: Results, extra: Extra) -> None:
        self.sentence.say(summary(extra))


class VerdictView(ResultsView):
    def __init__(self, context: Context, explain: Callable[[Results], str]) -> None:
        super().__init__(context)
        self._explain = explain
        self.title, self.explanation = Text(bold=True, scale=1.15, tip=TERMS["censored sampling"]), Text()
        self.arrange(self.title, self.explanation)

    def display(self, results: Results, extra: None) -> None:
        self.title.say(verdict_title(results), _TONES[results.leading_verdict.code])
        self.explanation.say(self._explain(results))


class ForecastView(ResultsView):
    extra_name = "forecast"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sentence = Text(tip="From simulated future batches. The range holds 80% of those that met the criteria.")
        self.arrange(self.sentence)

    def refresh(self) -> None:
        super().refresh()
        results = self.live.shown_results()
        if self.is_dimmed and isinstance(results, Results) and results.leading_verdict.code == "stop":
            self._say("")  # an old count of specimens to collect would contradict it

    def display(self, results: Results, extra: Forecast) -> None:
        self.sentence.say(summary(extra) if extra.is_complete else f"{summary(extra)} Refining…")
