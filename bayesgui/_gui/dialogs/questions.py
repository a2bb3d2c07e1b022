"""The import preview's questions, each with its safer answer chosen."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bayesgui._gui.dialogs.follow_up import EventAndHorizon
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import clear, column, row
from bayesgui._gui.widgets.text import Text
from bayesgui._reviewing import questions_of
from bayesgui._reviewing.matter import Matter
from bayesgui._study.study import Study

_FOLLOW_UP = "follow-up"
_MOST_SHOWN = 4  # any others are asked in the Result panel


class QuestionList(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self.follow_up = EventAndHorizon()
        self._questions: Sequence[Matter] = ()
        self._answers: dict[tuple[object, ...], bool | str] = {}  # they outlast another reading of the table
        self._timed: tuple[object, ...] = ()
        self._list = column()
        self.setLayout(column(self._list, self.follow_up))
        self.follow_up.hide()

    def show_questions(self, study: Study | None) -> None:
        self._questions, self.choices = questions_of(study)[:_MOST_SHOWN] if study else [], []
        timed = next((matter for matter in self._questions if matter.may_be_follow_up), None)
        if study and timed and self._timed != (latest := (timed.identity, study.used_class_names)):
            self._timed = latest
            self._answers.setdefault(timed.identity, _FOLLOW_UP)
            self.follow_up.propose(study, timed.topic)
        clear(self._list)
        for matter in self._questions:
            question = "What is it?" if matter is timed else matter.question
            answers: dict[bool | str, str] = {True: f"Yes: {matter.yes.label}", False: f"No: {matter.no.label}"}
            if matter is timed:
                answers = {
                    _FOLLOW_UP: "It is the follow-up time",
                    True: "An outcome: leave it out",
                    False: matter.no.label,
                }
            choice = Choice(question, partial(self._answer, matter))
            choice.show_options(answers, self._answers.get(matter.identity, True))
            self._list.addLayout(row((Text(f"{matter.evidence} {question}", "caution", bold=True), 3), (choice, 1)))
            self.choices.append(choice)
        self._show_follow_up()

    def answered(self, study: Study) -> Study:
        for matter in self._questions:
            answer = self._answers.get(matter.identity, True)
            study = self.follow_up.applied(study) if answer == _FOLLOW_UP else matter.answered(study, bool(answer))
        return study

    def _answer(self, matter: Matter, answer: bool | str) -> None:
        self._answers[matter.identity] = answer
        self._show_follow_up()
        self.changed.emit()

    def _show_follow_up(self) -> None:
        self.follow_up.setVisible(_FOLLOW_UP in (self._answers.get(matter.identity) for matter in self._questions))
