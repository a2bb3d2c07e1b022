"""What a study's data leave open: matters to decide for the user, and questions to ask. See docs/decisions.md."""

from collections.abc import Sequence

from bayesgui._errors import Advice, InputError, remedies_of
from bayesgui._reviewing import classes, columns, follow_up, normalising, rows, values
from bayesgui._reviewing.matter import Matter
from bayesgui._study.covariate_edits import covariate_names
from bayesgui._study.study import Study

# Each gives the matters of a study, and they are decided in this order. A new table can raise any of these.
OF_ROWS = (classes.spellings, rows.count_column, rows.recurring_subjects, rows.new_replicates)
OF_CELLS = (values.limits, values.missing_codes, normalising.failed_libraries)
OF_ANY_TABLE = (*OF_ROWS, *OF_CELLS, values.failed_replicates)
# These guess at no column, and so also suit a program's arrays and typed points.
_OF_ANY_STUDY = (
    rows.recurring_subjects,
    rows.copies,
    values.missing_codes,
    values.failed_replicates,
    normalising.divided_logarithms,
)
_OF_AN_IMPORTED_STUDY = (
    *OF_ANY_TABLE,
    classes.unknown_class,
    columns.leaks,
    rows.copies,
    rows.alike_rows,
    values.percentages,
    values.two_units,
    values.other_units,
    follow_up.new_statuses,
    follow_up.other_time_units,
    normalising.possible_counts,
    normalising.divided_logarithms,
    normalising.scores_in_the_divisor,
)


class Unanswered(InputError):
    """There is no number until these questions are answered."""

    def __init__(self, questions: Sequence[Matter]) -> None:
        text = " ".join(f"{question.evidence} {question.question}" for question in questions)
        super().__init__(Advice(text, *(remedy for question in questions for remedy in remedies_of(question.evidence))))
        self.questions = questions

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """A worker sends only the words."""
        return InputError, self.args


def questions_of(study: Study) -> list[Matter]:
    """What the user must answer before there is a number."""
    return [matter for matter in open_matters(study) if _can_be_asked(matter, study)]


def new_questions(before: Study, after: Study) -> list[Matter]:
    """The questions that a later table has raised."""
    old = {matter.identity for matter in questions_of(before)}
    return [matter for matter in questions_of(after) if matter.identity not in old]


def refuse_if_unanswered(study: Study) -> None:
    if questions := questions_of(study):
        raise Unanswered(questions)


def open_matters(study: Study) -> list[Matter]:
    """All that is unsettled and bears on the results. What cannot be asked becomes a finding."""
    return study.once(_open_matters)


def _open_matters(study: Study) -> list[Matter]:
    detectors = _OF_AN_IMPORTED_STUDY if study.sources else _OF_ANY_STUDY
    matters = [matter for detect in detectors for matter in detect(study) if not matter.is_settled_in(study)]
    if not matters:
        return []
    chosen = set(study.selection.candidates).union(*(panel.features for panel in study.settings.panels))
    unused = set(study.feature_names) - {study.features[feature].name for feature in study.inputs_of(chosen)}
    idle = unused - {*covariate_names(study), study.settings.follow_up and study.settings.follow_up.column}
    return [matter for matter in matters if matter.is_about_rows or not (matter.columns and idle >= {*matter.columns})]


def _can_be_asked(matter: Matter, study: Study) -> bool:
    """A lock allows no answer that would change its classifier, and a program's arrays are taken as they are."""
    return matter.is_of_new_specimens if study.lock else bool(study.sources) or matter.code == "copies"
