"""The parts of the Result panel that speak of the data: questions, findings, and what was done."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QPushButton

from bayesgui._analysis.results import Refused, Results
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._errors import Remedy
from bayesgui._gui.live_views import Context, LiveWidget, ResultsView
from bayesgui._gui.widgets.layouts import Disclosure, FlowLayout, button, clear, column, holder
from bayesgui._gui.widgets.text import Text
from bayesgui._preparing.left_out import FILTERED_OUT
from bayesgui._presenting.decisions import decisions_in, decisions_of, other_steps
from bayesgui._presenting.warning_words import findings_among, message_of
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._wording import counted, listed, shortened


class Questions(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._asked: Sequence[Matter] = ()
        self._list = column()
        self.setLayout(self._list)

    def refresh(self) -> None:
        questions = self.live.results.questions if isinstance(self.live.results, Refused) else ()
        if questions is not self._asked:
            self._asked = questions
            clear(self._list)
            for matter in questions:
                words = Text(f"{matter.evidence} {matter.question}", "caution", bold=True)
                timed = (
                    [button("It is the follow-up time…", self.context.choose_follow_up)]
                    if matter.may_be_follow_up
                    else []
                )
                _add_entry(self._list, words, [*timed, *_buttons(self, matter.answers)])


class Findings(ResultsView):
    """The gravest finding; or, `folded`, the others and the notes."""

    def __init__(self, context: Context, folded: bool = False) -> None:
        super().__init__(context)
        self._entries, self._is_folded = column(), folded
        self._shown_contents: list[object] | None = None
        if folded:
            self.fold = Disclosure("", self._entries)
        self.arrange(self.fold if folded else self._entries)

    def display(self, results: Results, extra: None) -> None:
        findings, notes = findings_among(results.warnings), [note for note in results.warnings if not note.is_finding]
        warnings = [*findings[1:], *notes] if self._is_folded else findings[:1]
        # Not at each stage of the results, which would take a button from under the pointer.
        contents: list[object] = [
            (message_of(warning), warning.serious, warning.specimens, warning.remedy and warning.remedy.label)
            for warning in warnings
        ]
        if contents == self._shown_contents:
            return
        self._shown_contents = contents
        clear(self._entries)
        for warning in warnings:
            tone = "bad" if warning.serious else "caution" if warning.is_finding else "muted"
            _add_entry(
                self._entries, Text("⚠ " * warning.is_finding + message_of(warning), tone), self._actions(warning)
            )
        if self._is_folded:
            counts = {"more finding": len(findings[1:]), "note": len(notes)}
            self.fold.heading.setText(listed([counted(count, what) for what, count in counts.items() if count]))
            self.fold.setVisible(bool(warnings))

    def _actions(self, warning: StudyWarning) -> list[QPushButton]:
        actions = _buttons(self, filter(None, (warning.remedy, warning.denial)))
        if Remedy.COVARIATES in message_of(warning).remedies:
            actions.insert(0, button("Show me", self.context.show_covariates))
        if warning.specimens:
            actions.append(button("Select them", partial(self.document.select, warning.specimens)))
        return actions


class WhatWasDone(ResultsView):
    """Each decision with the button that reverses it, and then all else that was done to the specimens."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._decisions, self.steps = column(), Text(tone="muted")
        self.fold = Disclosure("What was done", self._decisions, self.steps)
        self._messages: list[str] = []
        self.arrange(self.fold)

    def display(self, results: Results, extra: None) -> None:
        study = self.document.study
        decisions = [*study.once(decisions_of), *decisions_in(results)]
        if (messages := [decision.message for decision in decisions]) != self._messages:
            self._messages = messages
            clear(self._decisions)
            for decision in decisions:
                _add_entry(self._decisions, Text(decision.message), _buttons(self, [decision.undo]))
        steps = [*other_steps(study, results), *_left_out(results)]
        self.steps.say("\n".join(steps))
        self.fold.heading.setText(f"What was done ({len(decisions) + len(steps)})")
        self.fold.setVisible(bool(decisions or steps))


def _left_out(results: Results) -> list[str]:
    skipped = [
        f"{each.title} ({each.reason})"
        for each in results.skipped
        if each.is_in_study and not each.to_predict and each.reason != FILTERED_OUT
    ]
    unread = Counter(each.reason for each in results.skipped if not each.is_in_study)
    skipped += [f"{counted(count, 'line')} of the file ({reason})" for reason, count in unread.items()]
    return [f"Left out: {listed(skipped, 4)}."] if skipped else []


def _buttons(view: LiveWidget, fixes: Iterable[Fix]) -> list[QPushButton]:
    return [
        button(shortened(fix.label, 38), partial(view.document.attempt, fix.label.lower(), fix.edit), fix.label)
        for fix in fixes
    ]


def _add_entry(layout: QBoxLayout, words: Text, buttons: Sequence[QPushButton]) -> None:
    layout.addWidget(words)
    if buttons:
        layout.addWidget(holder(FlowLayout(buttons)))
