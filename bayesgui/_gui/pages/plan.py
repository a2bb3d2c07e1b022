"""The sections of the When to stop page that look ahead: the size that a goal needs, and simulations."""

from dataclasses import replace
from datetime import date
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QPushButton

from bayesgui._analysis.study_size import EXPECTATION_FIELDS, has_same_sizing_inputs, plan_for_study
from bayesgui._engine.simulation import available_cores, simulate
from bayesgui._engine.worker import Failure
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS, suits
from bayesgui._formats.files import write_atomically
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.live import Channel
from bayesgui._gui.live_views import Context, LiveWidget
from bayesgui._gui.pages.goal import GoalEditor
from bayesgui._gui.pages.page import ChartSplitter
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import Part, button, checkbox, column, menu_button, row
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.charts.stopping import run_charts, sizing_chart
from bayesgui._presenting.protocol import (
    adopt_plan,
    plan_size,
    protocol_paragraph,
    run_sentence,
    run_table,
    sizing_remark,
    sizing_sentence,
    sizing_table,
)
from bayesgui._presenting.stopping_words import goal_words
from bayesgui._presenting.table import Table
from bayesgui._presenting.terms import TERMS, meaning_of
from bayesgui._stopping.plans import PAPER_FIXED_SAMPLE, SOURCES, figure_one_plan
from bayesgui._stopping.sizing import Sizing
from bayesgui._stopping.trials import Run
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.prior import Family
from bayesgui._study.records import Design, Plan
from bayesgui._study.study import Study

_SOURCES = {
    "rates": "A sensitivity and specificity",
    "auc": "An AUC",
    "means": "Published means and SDs",
    "skewed": "Means and SDs of a skewed marker",
    "pilot": "This study, as a pilot",
}
_TITLES = {
    "sensitivity": "Expected sensitivity (%)",
    "specificity": "Expected specificity (%)",
    "auc": "Expected AUC",
    "positive_mean": "Mean of the positives",
    "positive_sd": "SD of the positives",
    "negative_mean": "Mean of the negatives",
    "negative_sd": "SD of the negatives",
    "assurance": "Assurance (%)",
    "positive_share": "Positives among all (%)",
}
_PERCENTAGES = {key for key, title in _TITLES.items() if title.endswith("(%)")}
_MOST_CHARTS = 5  # those of the paper's Figure 1
_PURPOSE = "Run simulated studies to compare a fixed sample size with stopping as soon as the limits hold."


class SizingSection(LiveWidget):
    def __init__(self, context: Context, goal: GoalEditor) -> None:
        super().__init__(context)
        self.sizing: Sizing | None = None
        self._asked: Study | None = None
        self.channel = Channel(self, niceness=6)
        self.channel.value.connect(self._receive)
        self.channel.failed.connect(lambda failure: self._receive(None, failure.message))
        self.goal = goal
        self.goal.form_chosen.connect(self.schedule)
        self.source = Choice("What you know", lambda source: self._expect(source=source))
        self.numbers, self.answer = NumberGrid(self._set_number), Text(bold=True)
        self.remark = Text()
        self.same_site = checkbox(
            "The study will be at the pilot's site",
            lambda is_same: self._expect(same_site=is_same),
            "Otherwise the plan allows for the way that tests vary between sites.",
        )
        self.chart, self.table = self.chart_view(captioned=False), TableView()
        adoption = QMenu(self)
        adoption.addAction("Stopping early", lambda: self._adopt(is_fixed=False))
        adoption.addAction("The fixed size", lambda: self._adopt(is_fixed=True))
        self.exports = (
            menu_button("Adopt", adoption, "Make one design this study's protocol. The verdict then keeps to it."),
            button("Copy a paragraph", self._copy, "For the protocol or the grant"),
            button("Save it…", self._save),
        )
        beside: list[Part] = [
            row(plain_label("I know"), (self.source, 1)),
            self.numbers,
            self.same_site,
            self.remark,
            self.table,
            row(*self.exports, None),
        ]
        self.setLayout(column(column(self.answer, margin=8), (ChartSplitter([self.chart], beside), 1)))

    def refresh(self) -> None:
        study = self.document.study
        expectation, keys = study.expectation, [*EXPECTATION_FIELDS[study.expectation.source], "assurance"]
        self.source.show_options(_SOURCES | ({"pilot": "The pilot"} if study.has_pilot else {}), expectation.source)
        self.same_site.setVisible(expectation.source == "pilot")
        self.same_site.setChecked(expectation.same_site)
        keys += [] if study.settings.stopping.can_choose else ["positive_share"]
        values = {key: getattr(expectation, key) * (100 if key in _PERCENTAGES else 1) for key in keys}
        self.numbers.show_rows({key: Row(_TITLES[key], [values[key]], meaning_of(key)) for key in keys})
        if not (rule := study.settings.stopping).goal:
            study = edits.configure(study, stopping=changed(self.goal.with_default_risk(rule), **self.goal.example))
        if self._asked is None or not has_same_sizing_inputs(study, self._asked):
            self._asked = replace(study.for_analysis(), expectation=expectation)
            self.channel.submit(plan_size, self._asked)
            for part in (self.answer, self.remark, self.chart, self.table, *self.exports):
                part.setEnabled(False)
        elif self.sizing and not self.channel.busy:  # the example may have become the goal
            self._receive(self.sizing)

    def _receive(self, sizing: Sizing | None, problem: str = "") -> None:
        self.sizing = sizing
        self.answer.say(self._for_example + sizing_sentence(sizing) if sizing else problem)
        self.remark.say(sizing_remark(sizing) if sizing else "")
        self.chart.show_chart(sizing_chart(sizing) if sizing and not sizing.is_hopeless else None)
        self.table.show_table(sizing_table(sizing) if sizing else None)
        for part in (self.answer, self.remark, self.chart, self.table):
            part.setEnabled(True)
        for export in self.exports:
            export.setEnabled(sizing is not None and sizing.early is not None and not sizing.is_hopeless)

    @property
    def _for_example(self) -> str:
        is_example = not self.document.study.settings.stopping.goal
        return f"Say that the goal is to {goal_words(self.sizing.rule)}. " if self.sizing and is_example else ""

    def _set_number(self, key: str, place: int, value: float) -> None:
        if key == "assurance" and not 50 <= value <= 99:
            raise InputError("Give a percentage from 50 to 99.")
        if key in _PERCENTAGES and not 0 < value < 100:
            raise InputError("Give a percentage between 0 and 100.")
        self._expect(**{key: value / 100 if key in _PERCENTAGES else value})

    def _expect(self, **changes: Any) -> None:
        self.document.apply(
            "change the plan", edits.record, expectation=changed(self.document.study.expectation, **changes)
        )

    def _adopt(self, is_fixed: bool) -> None:
        if not self.document.study.settings.stopping.goal:
            self.document.refused.emit("Fill in the goal first. This plan is only for an example.")
        elif self.sizing:
            self.document.attempt("adopt the plan", adopt_plan, self.sizing, is_fixed, date.today())

    def _copy(self) -> None:
        if self.sizing:
            QGuiApplication.clipboard().setText(protocol_paragraph(self.sizing))
            self.document.noted.emit("The paragraph is on the clipboard.")

    def _save(self) -> None:
        sizing = self.sizing
        if sizing and (path := prompts.file_to_save(self, "Save the paragraph", "protocol", {".txt": "Text"})):
            write_atomically(path, f"{protocol_paragraph(sizing)}\n".encode())
            self.document.noted.emit(f"Wrote {path.name}")


class Simulations(LiveWidget):
    progressed = Signal(int, int)  # trials done and planned; both 0 when idle
    figure_requested = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.run: Run | None = None
        self._drawn: Run | None = None
        self._numbers = {"fixed": PAPER_FIXED_SAMPLE, "trials": 1000}
        self.channel = Channel(self, niceness=12)
        self.channel.value.connect(self._receive)
        self.channel.done.connect(self._end)
        self.channel.failed.connect(self._fail)
        self.document.replaced.connect(self._forget)

        self.source = Choice("Populations from", tip="What the simulated populations are drawn from.")
        self.source.show_options(SOURCES, "posterior")
        self._classifiers = QMenu(self)
        for name, classifier in CLASSIFIERS.items():
            if suits(name, Family.GAUSSIAN):
                action = self._classifiers.addAction(classifier.label)
                action.setData(name)
                action.setCheckable(True)
                action.setChecked(name == "obc")
                action.toggled.connect(self.schedule)
        self._classifier_button = QPushButton()
        self._classifier_button.setAccessibleName("Classifiers to simulate")
        self._classifier_button.setMenu(self._classifiers)
        self.numbers = NumberGrid(self._set_number)
        self.run_button = button("Run", self._run_or_cancel, TERMS["censored sampling"])
        self.problem, self.conclusion = Text(tone="bad"), Text(bold=True)
        self.stored = Choice("Stored runs", self._show_stored)
        self._export = button("Export…", lambda: self.figure_requested.emit(self.run))
        self._remove = button("Remove", self._remove_stored)
        self.table, self.charts = TableView(), [self.chart_view() for _ in range(_MOST_CHARTS)]
        first, *others = self.charts
        self.hint = Text(_PURPOSE, "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        halves = ChartSplitter(
            [self.hint, first, row(*others[:2]), row(*others[2:])],
            [
                row(plain_label("Populations from"), (self.source, 1)),
                self.numbers,
                row(plain_label("Classifiers"), (self._classifier_button, 1), self.run_button),
                self.problem,
                row((self.stored, 1), self._export, self._remove),
                self.conclusion,
                self.table,
            ],
        )
        self.setLayout(column(halves))

    def start_figure_one(self) -> None:
        plan = changed(figure_one_plan(), trials=self._numbers["trials"], seed=self.document.study.settings.seed)
        self.source.show_options(SOURCES, "medium")  # so that the controls describe what runs
        self._numbers["fixed"] = PAPER_FIXED_SAMPLE
        for action in self._classifiers.actions():
            action.setChecked(any(action.data() == design.classifier for design in plan.designs))
        self._start(plan)

    def cancel(self) -> None:
        """Stop the simulation, and keep the trials that are done."""
        if self.channel.busy:
            self.channel.cancel()
            self._end()

    def refresh(self) -> None:
        busy, runs = self.channel.busy, self.document.study.runs
        chosen = [action.text() for action in self._classifiers.actions() if action.isChecked()]
        self._classifier_button.setText(", ".join(chosen) if 0 < len(chosen) < 4 else f"{len(chosen)} classifiers")
        self.run_button.setText("Cancel" if busy else "Run")
        self.numbers.show_rows(
            {
                "fixed": Row(
                    "Fixed size", [self._numbers["fixed"]], "The sample size to hold against stopping when ready."
                ),
                "trials": Row("Trials", [self._numbers["trials"]], "The number of simulated studies."),
            }
        )
        titles = {
            at: f"{at + 1}. {each.plan.title}, {len(each.trials[0].rms):,} trials" for at, each in enumerate(runs)
        }
        if not busy and (len(titles) != self.stored.count() or not runs):
            self.stored.show_options(titles, len(runs) - 1)
            self.run = Run.from_stored(runs[-1]) if runs else None
        for widget in (self.stored, self._export, self._remove):
            widget.setVisible(bool(runs))
            widget.setEnabled(not busy)
        self.hint.setVisible(self.run is None)
        if self.run is not self._drawn or self.run is None:
            self._drawn = self.run
            self.table.show_table(_transposed(run_table(self.run)) if self.run else None)
            self.conclusion.say(run_sentence(self.run) if self.run else "")
            charts = run_charts(self.run) if self.run else ()
            for view, chart in zip_longest(self.charts, charts):
                view.show_chart(chart)

    def _set_number(self, key: str, place: int, value: Any) -> None:
        changed(Design() if key == "fixed" else figure_one_plan(), **{key: value})
        self._numbers[key] = value

    def _run_or_cancel(self) -> None:
        if self.channel.busy:
            self.cancel()
            return
        names = [action.data() for action in self._classifiers.actions() if action.isChecked()]
        designs = [Design(name, fixed) for name in names for fixed in (self._numbers["fixed"], None)]
        try:
            plan = plan_for_study(self.document.study, self.live.results, self.source.key, designs)
        except InputError as error:
            self.problem.say(str(error))
        else:
            self._start(changed(plan, trials=self._numbers["trials"]))

    def _start(self, plan: Plan) -> None:
        self.cancel()
        self.run = None
        self.problem.say("")
        self.channel.submit(simulate, plan, max(available_cores() - 1, 1))  # one core stays with the window
        self.progressed.emit(0, plan.trials)
        self.schedule()

    def _receive(self, run: Run) -> None:
        self.run = run
        self.progressed.emit(len(run), run.plan.trials)
        # Slowly enough to read, and to leave the window its time.
        if self.isVisible() and not self._refresh_timer.isActive():
            self._refresh_timer.start(300)

    def schedule(self) -> None:
        if self.isVisible():
            self._refresh_timer.start(0)

    def _end(self) -> None:
        self.progressed.emit(0, 0)
        if run := self.run:
            self.document.attempt("run a simulation", edits.record, runs=(*self.document.study.runs, run.to_stored()))
        self.schedule()

    def _fail(self, failure: Failure) -> None:
        self.problem.say(failure.message)
        self._end()

    def _forget(self) -> None:
        self.channel.cancel()
        self.run = None
        self.stored.show_options({}, None)
        self.problem.say("")
        self.progressed.emit(0, 0)

    def _show_stored(self, index: int) -> None:
        self.run = Run.from_stored(self.document.study.runs[index])
        self.refresh()

    def _remove_stored(self) -> None:
        kept = tuple(run for index, run in enumerate(self.document.study.runs) if index != self.stored.key)
        self.document.attempt("remove a simulation", edits.record, runs=kept)


def _transposed(table: Table) -> Table:
    """Transpose the table to a column for each design, since there are few designs and many figures."""
    headings, *rows = zip(table.headings, *table.rows, strict=True)
    return replace(table, headings=tuple(heading.strip() for heading in headings), rows=rows)
