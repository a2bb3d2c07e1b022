"""The import preview's questions, each with its safer answer chosen."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import clear, column, row
from bayesgui._gui.widgets.text import Text
from bayesgui._reviewing.matter import Matter
from bayesgui._study.study import Study

_MOST_SHOWN = 4  # any others are asked in the Result panel


class QuestionList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self._questions: Sequence[Matter] = ()
        self._answers: dict[tuple[object, ...], bool] = {}  # they outlast another reading of the table
        self._list = column()
        self.setLayout(self._list)

    def show_questions(self, questions: Sequence[Matter]) -> None:
        self._questions, self.choices = questions[:_MOST_SHOWN], []
        clear(self._list)
        for matter in self._questions:
            choice = Choice(matter.question, partial(self._answers.__setitem__, matter.identity))
            answers = {True: f"Yes: {matter.yes.label}", False: f"No: {matter.no.label}"}
            choice.show_options(answers, self._answers.get(matter.identity, True))
            self._list.addLayout(
                row((Text(f"{matter.evidence} {matter.question}", "caution", bold=True), 3), (choice, 1))
            )
            self.choices.append(choice)

    def answered(self, study: Study) -> Study:
        for matter in self._questions:
            study = matter.answered(study, self._answers.get(matter.identity, True))
        return study
