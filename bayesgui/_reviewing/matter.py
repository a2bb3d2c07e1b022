"""Something in a study's data that must be settled before its numbers can be right."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bayesgui._study import edits
from bayesgui._study.records import Settled
from bayesgui._study.study import Study


def _unchanged(study: Study) -> Study:
    return study


@dataclass(frozen=True)
class Fix:
    """An edit that a button makes."""

    label: str
    edit: Callable[[Study], Study] = _unchanged


@dataclass(frozen=True)
class Matter:
    """It is decided for the user if it `is_clear`, and is otherwise a question."""

    code: str
    evidence: str  # a sentence that names its columns, with any remedies
    question: str  # whose safer answer is yes
    yes: Fix
    no: Fix
    columns: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    is_clear: bool = False
    is_of_new_specimens: bool = False  # and so can be answered under a lock
    may_be_follow_up: bool = False  # its column could be a follow-up time, which is a third answer

    @property
    def topic(self) -> str:
        """The name under which a program answers it."""
        return self.columns[0] if self.columns else self.code

    @property
    def is_about_rows(self) -> bool:
        """Its columns say what a row is, so it matters though they are in no classifier."""
        return self.code in ("count_column", "repeated_subjects")

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for the same matter in two states of a study."""
        return self.code, self.columns, self.texts

    def is_settled_in(self, study: Study) -> bool:
        """A record that names nothing settles every matter of its code."""
        return any(
            record.code == self.code
            and (not (record.columns or record.texts) or record.texts == self.texts)
            and (not record.columns or set(record.columns) >= set(self.columns))
            for record in study.settled
        )

    @property
    def answers(self) -> tuple[Fix, Fix]:
        """Yes and no, each as the edit that also records it."""
        yes, no = (partial(self.answered, is_yes=is_yes) for is_yes in (True, False))
        return Fix(self.yes.label, yes), Fix(self.no.label, no)

    def answered(self, study: Study, is_yes: bool, is_decision: bool = False) -> Study:
        edited = (self.yes if is_yes else self.no).edit(study)
        return edits.settle(edited, Settled(self.code, self.columns, self.texts, is_decision))
