"""A grey zone in sentences and as a table."""

from typing import Any

from bayesgui._analysis.results import Results
from bayesgui._presenting.records import key_of
from bayesgui._presenting.sentences import positive_class_words, prevalence_text
from bayesgui._presenting.table import Table, Writer
from bayesgui._presenting.terms import expected_heading

_TITLES = {
    "share": "Indeterminate",
    "sensitivity": "Positives not ruled out",
    "negative predictive value": "Right, when ruled out",
    "specificity": "Negatives not ruled in",
    "positive predictive value": "Right, when ruled in",
}


def grey_zone_rule(results: Results) -> str:
    if (zone := results.grey_zone) is None:
        return ""
    return (
        f"Rule '{results.positive_class}' in if {zone.rule_in.quantity(results.positive_class)} is "
        f"{zone.rule_in.condition}, and out unless it is {zone.rule_out.condition}. In between, it is indeterminate."
    )


def grey_zone_answer(results: Results) -> str:
    if (zone := results.grey_zone) is None:
        return ""
    return f"{grey_zone_rule(results)} Expect that of {zone.expected['share'].text} of new {results.unit}s."


def grey_zone_table(results: Results) -> Table | None:
    if (zone := results.grey_zone) is None:
        return None
    columns: dict[str, Writer] = {
        "Measure": lambda record: _TITLES[record["measure"].replace("_", " ")],
        expected_heading(): "expected",
    }
    measures: list[dict[str, Any]] = [
        {"measure": key_of(name), "expected": zone.expected[name]} for name in zone.expected
    ]
    if results.validation:
        columns["Found in validation"] = "found"
        for record, name in zip(measures, zone.expected, strict=True):
            record["found"] = results.validation.grey_zone.get(name)
    note = "With 95% intervals, which allow for having chosen both cut-offs on these specimens."
    if results.prevalence:
        note += f" Predictive values and the first row are for a prevalence of {prevalence_text(results)}."
    return Table.of(f"Grey zone for {positive_class_words(results)}", measures, columns, note)
