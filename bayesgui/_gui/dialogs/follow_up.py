"""Asking for a follow-up time, which class is the event, and by when."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtWidgets import QLineEdit, QWidget

from bayesgui._errors import InputError
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import row, run_dialog
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._numerals import parse_number
from bayesgui._study import edits
from bayesgui._study.follow_up import proposed, set_follow_up
from bayesgui._study.study import Study

_NOTE = "Everyone counts for as long as they were followed. The other classes in use count as censored."


class EventAndHorizon(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.event_class, self.horizon, self._column = Choice("The event"), QLineEdit(), ""
        self.horizon.setAccessibleName("Horizon")
        self.horizon.setToolTip("In the units of the follow-up time. Five years are 1826 days.")
        self.setLayout(row(plain_label("The event is"), (self.event_class, 1), plain_label("by"), (self.horizon, 1)))

    def propose(self, study: Study, column: str) -> None:
        self._column, known = column, study.settings.follow_up
        event, horizon = study.settings.positive_class, known.horizon if known else 0
        if not (known and known.column == column):
            with suppress(InputError):
                event, horizon = proposed(study, column)
        self.event_class.show_options({name: name for name in study.used_class_names}, event)
        self.horizon.setText(f"{horizon:g}" if horizon else "")

    def applied(self, study: Study) -> Study:
        return set_follow_up(study, self._column, self.event_class.key or "", parse_number(self.horizon.text()))


def ask_follow_up(parent: QWidget, study: Study, commit: Callable[[Callable[[Study], Study]], object]) -> None:
    columns = [study.features[feature] for feature in study.measured_features]
    known, likely = study.settings.follow_up, [column.name for column in columns if column.doubt == "outcome"]
    form = EventAndHorizon()

    def choose(name: str) -> None:
        form.setEnabled(bool(name))
        if name:
            form.propose(study, name)

    time = Choice("Follow-up time", choose)
    options = {"": "None: compare the classes as they are", **{column.name: column.name for column in columns}}
    time.show_options(options, known.column if known else next(iter(likely), ""))
    choose(time.key)

    def finish() -> None:
        commit(form.applied if time.key else lambda study: edits.configure(study, follow_up=None))

    parts = row(plain_label("Follow-up time"), (time, 1)), form, Text(_NOTE, "muted")
    run_dialog(Prompt(parent, "Who has the event, and by when?", finish, *parts))
