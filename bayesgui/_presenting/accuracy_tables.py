"""The tables of a diagnostic paper: accuracy, the 2 x 2 counts, validation and every threshold."""

from functools import partial

import numpy as np

from bayesgui._analysis.curves import AllThresholds
from bayesgui._analysis.results import Results
from bayesgui._assessing.calibration import Calibration
from bayesgui._assessing.diagnostics import MEASURES, Counts, Proportion
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Indices
from bayesgui._presenting import records
from bayesgui._presenting.prognosis_words import estimated_fates_sentence
from bayesgui._presenting.sentences import positive_class_words, positive_if, prevalence_text
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import LazyRows, Record, Table, Writer
from bayesgui._presenting.terms import MEASURE_TITLES, counted_heading, expected_heading
from bayesgui._presenting.warning_words import with_finding
from bayesgui._wording import counted, estimated, listed, number_within, percent

_OPTIMISM_NOTE = "The classifier was made from these same specimens, so the counts are optimistic."
LEFT_OUT_OF_VALIDATION = "lacked a value, were of another class or repeated training specimens"
_IN_VALIDATION = "Calls in validation"


def accuracy_table(results: Results) -> Table:
    found = [
        {
            "measure": records.key_of(name),
            "expected": results.diagnostics.get(name),
            "counted": results.counted.get(name),
        }
        for name in MEASURE_TITLES
        if results.prevalence or "predictive" not in name
    ]
    columns: dict[str, Writer] = {
        "Measure": _measure_title,
        expected_heading(): "expected",
        counted_heading(): "counted",
    }
    guess, error = results.baseline
    notes = [
        "With 95% intervals. The first column is the estimate for new specimens; the second is optimistic.",
        _prevalence_note(results),
    ]
    if results.settings.prevalence in (None, "sample"):  # the error is not at any other
        notes.append(f"Always guessing '{guess}' gives an error of {percent(error, 1 if error < 0.1 else 0)}.")
    return Table.of(f"Accuracy for {positive_class_words(results)}", found, columns, " ".join(notes))


def _measure_title(record: Record) -> str:
    return MEASURE_TITLES.get(record["measure"].replace("_", " "), "Error")


def _prevalence_note(results: Results) -> str:
    if results.prevalence is None:
        return "There are no predictive values, as no prevalence was stated."
    return f"Predictive values are for a prevalence of {prevalence_text(results)}."


def two_by_two_table(results: Results, counts: Counts | None = None) -> Table:
    """The 2 x 2 table of the headline classifier, or of the `counts` at another threshold."""
    note = "" if results.learnt_nothing and not counts else _OPTIMISM_NOTE
    note = f"{note} {estimated_fates_sentence(results.prognosis)}".strip()
    return _two_by_two("Calls on these specimens", results, counts or results.two_by_two, note)


def _two_by_two(title: str, results: Results, counts: Counts, note: str) -> Table:
    found = [
        {"class": name, "called_positive": cells[0], "called_negative": cells[1]}
        for name, cells in zip(results.sides, (counts[:2], counts[2:]), strict=True)
    ]
    columns = {"True class": "class", "Called positive": "called_positive", "Called negative": "called_negative"}
    return Table.of(title, found, columns, note)


def confusion_table(results: Results) -> Table:
    return _confusion("Confusion matrix", results, results.classifiers[results.lead].confusion, _OPTIMISM_NOTE)


def validation_confusion_table(results: Results) -> Table | None:
    validation = results.validation
    return _confusion(_IN_VALIDATION, results, validation.confusion, "") if validation else None


def _confusion(title: str, results: Results, confusion: Indices, note: str) -> Table:
    names, keys = results.class_names, [f"called_{name}" for name in results.class_names]
    found = [
        {"class": true, **dict(zip(keys, row, strict=True))}
        for true, row in zip(names, confusion.tolist(), strict=True)
    ]
    return Table.of(
        title, found, {"True class": "class"} | {f"called {name}": f"called_{name}" for name in names}, note
    )


def validation_sentence(validation: Validation) -> str:
    found = [f"{name} {validation.measures[name].text}" for name in MEASURES[:2] if name in validation.measures]
    found.append(f"error {validation.error.text}")
    sentence = f"Validation on {counted(validation.size, validation.unit)} {validation.origin}: {listed(found)}."
    sentence = with_finding(sentence, validation.warnings)
    if validation.left_out:
        sentence += f" Another {validation.left_out:,} {LEFT_OUT_OF_VALIDATION}."
    return sentence


def validation_counts_table(results: Results) -> Table | None:
    validation = results.validation
    return _two_by_two(_IN_VALIDATION, results, validation.counts, "") if validation else None


def validation_table(results: Results) -> Table | None:
    if (validation := results.validation) is None:
        return None
    found = [
        {"measure": records.key_of(name), "found": validation.measures[name], "expected": results.diagnostics.get(name)}
        for name in MEASURE_TITLES
        if name in validation.measures
    ]
    error = results.headline.estimate.overall
    found.append({"measure": "error", "found": validation.error, "expected": Proportion(error.mean, error.interval)})
    note = f"With 95% intervals, on {counted(validation.size, validation.unit)} {validation.origin}."
    mixed = "The errors and the predictive values" if results.settings.prevalence == "sample" else "The errors"
    if results.posterior.class_probability.known:
        note += f" {mixed} found are for their own mix of classes; those expected, for the assumed shares."
    else:
        note += f" {mixed} of each set are for its own mix of classes."
    if results.settings.prevalence != "sample":
        note += f" {_prevalence_note(results)}"
    columns: dict[str, Writer] = {"Measure": _measure_title, "Found": "found", "Expected": "expected"}
    return Table.of(f"Validation for {positive_class_words(results)}", found, columns, note)


def calibration_table(calibration: Calibration) -> Table:
    columns: dict[str, Writer] = {
        "Predicted": lambda group: estimated(group["predicted"], 0),
        "Really positive": "observed",
        "n": "n",
    }
    note = "Specimens are grouped by the probability that they were given. Intervals are Wilson's."
    return Table.of("Predicted and observed", records.calibration_records(calibration), columns, note)


def candidate_sentence(found: AllThresholds, place: int) -> str:
    """The rule and the counted rates of the candidate cut-off at index `place`."""
    value, sensitivity, specificity, *_ = _threshold_row(found, place)
    rates = f"sensitivity {sensitivity}, specificity {specificity}"
    condition = value if found.levels else f"{found.positive_when} {value}"
    return f"{positive_if(found.name, condition)}: {rates}, as counted here."


def threshold_table(found: AllThresholds) -> Table:
    headings = (
        "Positive if" if found.levels else f"Positive {found.positive_when}",
        "Sensitivity",
        "Specificity",
        "Youden's index",
        "TP",
        "FN",
        "FP",
        "TN",
    )
    direction = {"on": found.name, "positive_when": found.positive_when}
    return Table(
        f"Every cut-off for {found.name}",
        headings,
        LazyRows(found.places, partial(_threshold_row, found)),
        summary(found),
        LazyRows(records.threshold_records(found), lambda record: {**direction, **record}),
    )


def _threshold_row(found: AllThresholds, place: int) -> tuple[str, ...]:
    rates = found.counted.sensitivity[place], found.counted.specificity[place]
    value = number_within(found.value(place), float(np.ptp(found.counted.values[place - 1 : place + 1])) / 2)
    return (
        found.condition(place) if found.levels else value,
        *map(percent, rates),
        f"{sum(rates) - 1:z.2f}".replace("-", "−"),
        *(f"{count:,}" for count in found.counts(place)),
    )
