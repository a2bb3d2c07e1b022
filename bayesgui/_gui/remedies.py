"""The control that answers each remedy."""

from bayesgui._errors import Remedy, with_remedies

CONTROLS = {
    Remedy.LABEL: "Class column",
    Remedy.ID_COLUMN: "Id column",
    Remedy.SPECIMENS_IN: "Specimens are in",
    Remedy.HEADER_ROW: "Header row",
    Remedy.SHEET: "Sheet",
    Remedy.SEPARATOR: "Separator",
    Remedy.DECIMAL: "Decimal mark",
    Remedy.ENCODING: "Encoding",
    Remedy.FEATURES: "Features to use",
    Remedy.CLASSES: "Classes to compare",
    Remedy.KEEP_BEST: "Features > Keep the best",
    Remedy.SUBSTITUTE: "Data > Substitute",
    Remedy.BINNED_MODEL: "Prior > Bins",
    Remedy.POSITIVE_CLASS: "Positive class",
    Remedy.PREVALENCE: "Accuracy > Prevalence",
    Remedy.SUBJECT: "Subject",
    Remedy.BATCH: "Batch",
    Remedy.MISSING: "Missing codes",
    Remedy.LONG: "Specimens are in",
    Remedy.SAMPLE_SHEET: "Sample sheet",
    Remedy.LIMITS: "Treat values beyond a limit",
    Remedy.FILL_IN: "Fill in a few missing values",
    Remedy.QUANTITY: "Values are",
    Remedy.HEADINGS: "Headings with",
    Remedy.NAMES: "Names column",
    Remedy.HIDDEN: "Leave out hidden rows",
    Remedy.UNLOCK: "Accuracy > Validation",
    Remedy.GOAL: "When to stop",
}


def with_controls(message: str) -> str:
    return with_remedies(message, {remedy: f"“{title}”" for remedy, title in CONTROLS.items()})
