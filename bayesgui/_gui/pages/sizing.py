"""How many specimens a goal needs, before the first."""

from dataclasses import replace
from typing import Any

from PySide6.QtGui import QGuiApplication

from bayesgui._errors import InputError
from bayesgui._formats.files import write_atomically
from bayesgui._gui.channel import Channel
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.live_widget import Context, LiveWidget
from bayesgui._gui.pages.goal_editor import GoalEditor
from bayesgui._gui.pages.page import Halves
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import Part, button, column, row
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._planning.sizing import Sizing
from bayesgui._planning.study_size import FIGURES_OF, plan_size, plans_alike
from bayesgui._presenting.charts.stopping import sizing_chart
from bayesgui._presenting.protocol import protocol_paragraph, sizing_remark, sizing_sentence, sizing_table
from bayesgui._presenting.terms import TERMS
from bayesgui._study import edits
from bayesgui._study.changing import changed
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
_MEANWHILE = "Until you fill this in, the plan is for the example in grey."


class SizingSection(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sizing: Sizing | None = None
        self._asked: Study | None = None
        self.channel = Channel(self, niceness=6)
        self.channel.value.connect(self._receive)
        self.channel.failed.connect(lambda failure: self._receive(None, failure.message))
        self.goal = GoalEditor(context, _MEANWHILE, offers_limits=False)
        self.goal.form_chosen.connect(self.refresh)
        self.source = Choice("What you know", lambda source: self._expect(source=source))
        self.numbers, self.answer = NumberGrid(self._set_number), Text(bold=True)
        self.remark = Text()
        self.chart, self.table = self.chart_view(captioned=False), TableView()
        self.exports = (
            button("Copy a paragraph", self._copy, "For the protocol or the grant"),
            button("Save it…", self._save),
        )
        beside: list[Part] = [
            row(plain_label("I know"), (self.source, 1)),
            self.numbers,
            self.remark,
            self.table,
            row(*self.exports, None),
        ]
        self.setLayout(column(column(self.goal, self.answer, margin=8), (Halves([self.chart], beside), 1)))

    def refresh(self) -> None:
        study = self.document.study
        expectation, keys = study.expectation, [*FIGURES_OF[study.expectation.source], "assurance"]
        self.source.show_options(_SOURCES, expectation.source)
        keys += [] if study.settings.stopping.can_choose else ["positive_share"]
        values = {key: getattr(expectation, key) * (100 if key in _PERCENTAGES else 1) for key in keys}
        self.numbers.show_rows({key: Row(_TITLES[key], [values[key]], TERMS.get(key, "")) for key in keys})
        if not (rule := study.settings.stopping).goal:
            study = edits.configure(study, stopping=changed(rule, **self.goal.example))
        if self._asked is None or not plans_alike(study, self._asked):
            self._asked = replace(study.for_analysis(), expectation=expectation)
            self.channel.submit(plan_size, self._asked)
            for part in (self.answer, self.remark, self.chart, self.table, *self.exports):
                part.setEnabled(False)

    def _receive(self, sizing: Sizing | None, problem: str = "") -> None:
        self.sizing = sizing
        self.answer.say(sizing_sentence(sizing) if sizing else problem)
        self.remark.say(sizing_remark(sizing) if sizing else "")
        self.chart.show_chart(sizing_chart(sizing) if sizing and not sizing.is_hopeless else None)
        self.table.show_table(sizing_table(sizing) if sizing else None)
        for part in (self.answer, self.remark, self.chart, self.table):
            part.setEnabled(True)
        for export in self.exports:
            export.setEnabled(sizing is not None and sizing.early is not None and not sizing.is_hopeless)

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

    def _copy(self) -> None:
        if self.sizing:
            QGuiApplication.clipboard().setText(protocol_paragraph(self.sizing))
            self.document.noted.emit("The paragraph is on the clipboard.")

    def _save(self) -> None:
        if (sizing := self.sizing) and (
            path := prompts.file_to_save(self, "Save the paragraph", "protocol", {".txt": "Text"})
        ):
            write_atomically(path, f"{protocol_paragraph(sizing)}\n".encode())
            self.document.noted.emit(f"Wrote {path.name}")
