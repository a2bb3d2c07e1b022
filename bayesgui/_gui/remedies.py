"""Names the window's control for each `Remedy`, so that a message can say where to fix its problem."""

from bayesgui._errors import Advice, Remedy, remedies_of, with_remedies
from bayesgui._reviewing.values import TREAT_LIMITS

CONTROLS = {
    Remedy.LABEL: "Class column",
    Remedy.ID_COLUMN: "Id column",
    Remedy.SPECIMENS_IN: "Specimens are in",
    Remedy.HEADER_ROW: "Header row",
    Remedy.SHEET: "Sheet",
    Remedy.BLOCK: "Block",
    Remedy.SEPARATOR: "Separator",
    Remedy.DECIMAL: "Decimal mark",
    Remedy.ENCODING: "Encoding",
    Remedy.FEATURES: "Columns",
    Remedy.CLASSES: "Classes to compare",
    Remedy.KEEP_BEST: "Columns > Keep the best",
    Remedy.SUBSTITUTE: "Data > Substitute",
    Remedy.BINNED_MODEL: "Prior > Bins",
    Remedy.POSITIVE_CLASS: "Positive class",
    Remedy.PREVALENCE: "Result > Prevalence and costs",
    Remedy.SUBJECT: "Subject",
    Remedy.BATCH: "Batch",
    Remedy.MISSING: "Missing codes",
    Remedy.LONG: "Specimens are in",
    Remedy.SAMPLE_SHEET: "Sample sheet",
    Remedy.LIMITS: TREAT_LIMITS.label,
    Remedy.FILL_IN: "Fill in a few missing values with the median",
    Remedy.COMPLETE_ONLY: "Leave out specimens that lack a value",
    Remedy.ROLE: "Role",
    Remedy.KIND: "Kind",
    Remedy.LEVELS: "Columns > Kind > ordered",
    Remedy.MERGE: "Merge",
    Remedy.HEADINGS: "Headings with",
    Remedy.NAMES: "Names column",
    Remedy.HIDDEN: "Leave out hidden rows",
    Remedy.UNLOCK: "Accuracy > Validation",
    Remedy.COVARIATES: "Accuracy > Covariates",
    Remedy.KNOWN_ROWS: "Add specimens",
    Remedy.GOAL: "When to stop",
    Remedy.FOLLOW_UP: "Data > Follow-up time",
    Remedy.ONLY: "Data > Keep only some specimens",
}


# The preview of a later table has no lists and no recipes, since those are the study's.
_OF_THE_STUDY = (Remedy.FEATURES, Remedy.CLASSES, Remedy.ROLE, Remedy.KIND, Remedy.MERGE)
_LATER_CONTROLS: dict[Remedy, str] = {
    **{remedy: title for remedy, title in CONTROLS.items() if remedy not in _OF_THE_STUDY},
    **dict.fromkeys((Remedy.LIMITS, Remedy.FILL_IN, Remedy.COMPLETE_ONLY), "Data > Prepare the values"),
}


def with_later_controls(message: str) -> str:
    """Like `with_controls`, for the preview of a table that is added to an existing study."""
    offered = Advice(message, *(each for each in remedies_of(message) if each in _LATER_CONTROLS))
    return with_remedies(offered, {remedy: f"“{title}”" for remedy, title in _LATER_CONTROLS.items()})


def with_controls(message: str) -> str:
    return with_remedies(message, {remedy: f"“{title}”" for remedy, title in CONTROLS.items()})
