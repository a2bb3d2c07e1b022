"""Which items of the STARD 2015 and TRIPOD+AI guidelines this very report covers, and which are left to the author."""

from collections.abc import Callable
from typing import NamedTuple

from bayesgui._fitting.decision_intervals import MOST_NAMED
from bayesgui._presenting.report.content import Block, Paragraph, ReportInputs, TableBlock
from bayesgui._presenting.report.references import REFERENCES
from bayesgui._presenting.rule import base_classifier
from bayesgui._presenting.table import Table

_PAGE_ONE, _WHOLE_RULE, _SAMPLE_SIZE = "page one", "whole rule", "sample size"
_Test = Callable[[ReportInputs], object]


class _Item(NamedTuple):
    topic: str
    stard: str
    tripod: str
    parts: tuple[str, ...] = ()  # of the report, that speak of it
    rest: str = ""  # what even those leave to the author
    applies: _Test = lambda inputs: True


def _is_validated(inputs: ReportInputs) -> bool:
    return inputs.results.validation is not None


_METHODS = ("methods",)
_ITEMS = (
    _Item("Title and abstract", "1, 2", "1, 2"),
    _Item("Background, intended use, inequalities and aims", "3, 4", "3a–3c, 4"),
    _Item("Design, sources, dates, setting, eligibility and sampling", "5–9", "5a, 5b, 6a, 6b"),
    _Item("Treatment, and the time between test and reference standard", "22", "6c"),
    _Item("Preparing and checking the data", "", "7", _METHODS, "What was done before the import"),
    _Item("The reference standard: what, why, and who read it", "10b, 11, 12b", "8a, 8b"),
    _Item("The markers: why these, and how they were measured", "10a", "9a–9c", _METHODS, "Assays, units and readers"),
    _Item("Blinding of those who read either test", "13a, 13b", "8c, 9b"),
    _Item("How the sample size was arrived at", "18", "10", (_SAMPLE_SIZE,), "The size or rule planned beforehand"),
    _Item("How missing values were handled", "16", "11", _METHODS),
    _Item("How indeterminate results were handled", "15", "", ("grey-zone",), "Any that the assay itself gave"),
    _Item("Use of the data; handling of markers; the model and its internal validation", "", "12a–12c", _METHODS),
    _Item("Differences between centres or other clusters", "", "12d, 23b", ("subgroups",), "Whether they are clusters"),
    _Item("How accuracy was estimated and compared", "14", "12e", _METHODS),
    _Item("How the validation specimens were called", "", "12g", _METHODS, applies=_is_validated),
    _Item("Any updating of the model after validation", "", "12f, 24", applies=_is_validated),
    _Item("Methods for class imbalance, and any recalibration", "", "13", _METHODS, "That none resampled the classes"),
    _Item("Fairness", "", "14"),
    _Item("What the test gives, and what counts as positive", "12a", "15", _METHODS, "Whether that was planned"),
    _Item("How the data for development and for evaluation differ", "", "16", _METHODS, "Setting and eligibility"),
    _Item("Ethical approval and consent", "", "17"),
    _Item("Funding, interests, protocol, registration, data and code", "28–30", "18a–18f"),
    _Item("Involvement of patients and the public", "", "19"),
    _Item("Flow of specimens, as a diagram", "19", "20a", ("data",), "Those screened but never entered"),
    _Item("Who the participants were", "20", "20b", ("data",), "Any facts that are not among the columns"),
    _Item("Severity of disease, and other diagnoses", "21a, 21b", ""),
    _Item("Training and validation specimens compared", "", "20c", ("supplement validation",), applies=_is_validated),
    _Item("Numbers of specimens in each class", "", "21", (_PAGE_ONE, "data")),
    _Item("The whole rule, and how to use it", "", "22", (_WHOLE_RULE,)),
    _Item("Calls against true classes", "23", "", ("data", "supplement diagnostics")),
    _Item("Accuracy, with intervals", "24", "23a", (_PAGE_ONE, "diagnostics", "validation")),
    _Item("Accuracy in subgroups", "17", "23a", ("subgroups",), "Whether they were planned beforehand"),
    _Item("Harm done by either test", "25", ""),
    _Item("Interpretation, limitations, use in practice and next steps", "26, 27", "25, 26, 27a–27c"),
)


# REMARK's items in order: the topic, and the parts of the report that speak of it.
_REMARK = (
    ("The marker, the aims and any hypotheses", ()),
    ("The patients, their source and eligibility", ()),
    ("Treatments, and how they were chosen", ()),
    ("The biological material, and its storage", ()),
    ("The assay, its quality control and blinding", ()),
    ("Selection of cases, the period, and the median follow-up", ("data",)),
    ("The clinical end points", _METHODS),
    ("All the candidate variables", ("markers",)),
    ("The reason for the sample size", ()),
    ("Statistical methods, and missing values", _METHODS),
    ("How marker values and cut-offs were handled", _METHODS),
    ("Flow of patients, and the numbers of events", ("data",)),
    ("Demographics, prognostic variables and markers", ("data",)),
    ("The marker's relation to standard prognostic variables", ()),
    ("Univariable effects, and Kaplan-Meier curves", ("prognosis",)),
    ("Multivariable effects, with intervals", ("prognosis",)),
    ("Effects adjusted for the standard prognostic variables", ("prognosis",)),
    ("Checks of assumptions, and internal validation", ("diagnostics",)),
    ("Interpretation and limitations", ("limitations",)),
    ("Implications for research and practice", ()),
)


def remark(inputs: ReportInputs) -> list[Block]:
    rows: list[tuple[str, ...]] = [
        (topic, str(item), ", ".join(inputs.places[key] for key in parts if key in inputs.places) or "To add")
        for item, (topic, parts) in enumerate(_REMARK, 1)
    ]
    table = Table("REMARK's items", ("Topic", "Item", "Where"), rows, "Proportional hazards were not tested.")
    return [Paragraph(REFERENCES["remark"], "reference", "–"), TableBlock.of(table, text_columns=(1, 2))]


def checklist(inputs: ReportInputs) -> list[Block]:
    places = {_PAGE_ONE: "Page one", **inputs.places}
    if place := _place_of_rule(inputs):
        places[_WHOLE_RULE] = place
    if "methods" in places and inputs.shows("stopping"):
        places[_SAMPLE_SIZE] = places["methods"]
    covered: list[tuple[str, ...]] = []
    left: list[tuple[str, ...]] = []
    for item in (each for each in _ITEMS if each.applies(inputs)):
        cells = item.topic, item.stard or "–", item.tripod or "–"
        if found := [places[key] for key in item.parts if key in places]:
            covered.append((*cells, ", ".join(found), item.rest or "–"))
        else:
            left.append(cells)
    notes = []
    if _WHOLE_RULE not in places:
        notes.append(
            f"For the whole rule, supply the {'calculator' if inputs.results.rule.has_calculator else 'saved study'}."
        )
    if idle := [item.tripod for item in _ITEMS if not item.applies(inputs)]:
        notes.append(f"With no validation, TRIPOD+AI's {', '.join(idle)} do not apply.")
    headings = ("Topic", "STARD", "TRIPOD+AI", "Where", "Still to add")
    return [
        Paragraph(
            "Topics are in brief, with their items' numbers. Check the manuscript against the guidelines themselves."
        ),
        Paragraph(REFERENCES["stard"], "reference", "–"),
        Paragraph(REFERENCES["tripod"], "reference", "–"),
        TableBlock.of(Table("Items that the report covers", headings, covered), text_columns=(1, 2, 3, 4)),
        TableBlock.of(Table("Items left to the author", headings[:3], left, " ".join(notes)), text_columns=(1, 2)),
    ]


def _place_of_rule(inputs: ReportInputs) -> str | None:
    """Where the report says enough to call a new specimen, if it does."""
    results = inputs.results
    on_marker = results.cut_off and results.cut_off.marker is not None and len(results.class_names) == 2
    if on_marker or 0 < len(results.rule.intervals) <= MOST_NAMED:
        return "Page one"
    return inputs.places.get("equations") if base_classifier(results) in results.rule.equations else None
