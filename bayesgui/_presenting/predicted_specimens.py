"""The specimens to predict, as a table that can be sorted."""

from collections.abc import Callable

import numpy as np

from bayesgui._analysis.results import Results
from bayesgui._core.arrays import Indices
from bayesgui._presenting.classifier_tables import (
    prediction_records,
    predictions_note,
    probability_heading,
    probability_text,
)
from bayesgui._presenting.gap_words import advice_fields
from bayesgui._presenting.table import LazyRows, Table
from bayesgui._study.column_list import natural_order
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import listed

_PROBABILITY = 2  # its column


def _columns(study: Study, results: Results) -> dict[str, Callable[[int], str]]:
    predictions = results.predictions

    def is_called(row: int) -> bool:
        return bool(predictions.labels[row] != NO_CLASS)

    def probability(row: int) -> str:
        is_flagged = is_called(row) and (results.is_doubtful or predictions.flag(row))
        return probability_text(results, row) + " ⚠" * bool(is_flagged)

    def note(row: int) -> str:
        label = study.specimens.labels[row]
        known = "" if label == NO_CLASS else f"is '{study.classes[label].name}', a class that is not compared"
        return "; ".join(filter(None, [predictions.flag(row), known]))

    return {
        "Specimen": study.specimens.title,
        "Predicted": lambda row: predictions.call(row) if is_called(row) else "lacks a value",
        probability_heading(results): probability,
        "Lacks": lambda row: listed(advice_fields(predictions, row)["missing"], 4),
        "Measure next": lambda row: advice_fields(predictions, row)["measure_next"] or "",
        "Note": note,
    }


def prediction_table(study: Study, results: Results, rows: Indices) -> Table:
    columns = _columns(study, results)
    cells = LazyRows(rows.tolist(), lambda row: tuple(write(row) for write in columns.values()))
    records = prediction_records(study, results.predictions, rows)
    note = predictions_note(results)
    return Table("Predictions", tuple(columns), cells, note, records, findings=note)


def order_of_predictions(study: Study, results: Results, rows: Indices, column: int, descending: bool) -> Indices:
    """`rows` by one column of their table, with blanks last; as they are if `column` is -1."""
    if column < 0:
        return rows
    if column != _PROBABILITY:
        texts = list(map(list(_columns(study, results).values())[column], rows.tolist()))
        ranks = {text: rank for rank, text in enumerate(sorted(set(texts), key=natural_order)) if text}
        keys = np.array([ranks.get(text, np.nan) for text in texts], float)
    elif len(results.class_names) == 2:
        keys = results.predictions.probabilities[rows, results.class_names.index(results.positive_class)]
    else:
        keys = results.predictions.chances_of_calls(rows)
    return rows[np.argsort(-keys if descending else keys, kind="stable")]
