"""Tables that come after the first: adding their specimens to a study, or calling them with its classifier."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bayesgui._analysis.pipeline import results_to_verdict
from bayesgui._analysis.results import Results
from bayesgui._api.opening import read_options
from bayesgui._api.option_edits import answers
from bayesgui._api.request import Request, names, pairs
from bayesgui._api.sources import Reader, Source, source_name
from bayesgui._core.arrays import Indices
from bayesgui._editing.deciding import decided, with_first_decisions
from bayesgui._errors import Advice, InputError, Remedy, advice_of, remedies_of
from bayesgui._fitting.headline import predictor_of
from bayesgui._fitting.sample import Sample
from bayesgui._formats import importing
from bayesgui._formats.appending import append_table, needed_columns, options_like
from bayesgui._formats.growing_sheet import KnownRows, LaterTable
from bayesgui._formats.table_facts import subject_count
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._jobs import finished
from bayesgui._preparing.inputs import prepared_values
from bayesgui._preparing.matrix import callable_values, why_missing
from bayesgui._presenting.classifier_tables import predictions_note
from bayesgui._presenting.gap_words import advice_fields
from bayesgui._presenting.import_words import added_sentence, remarks_on_later_table
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import finding_line, findings_among
from bayesgui._reviewing import OF_CELLS, Unanswered, new_questions
from bayesgui._reviewing.values import other_units
from bayesgui._study import edits
from bayesgui._study.changing import class_name
from bayesgui._study.predictor import Predictions, Predictor
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import counted, estimated, listed


def with_table(
    study: Study, source: Source, options: Mapping[str, Any], known_rows: KnownRows | None, reader: Reader
) -> Study:
    """The study with the table's new specimens. A study that is only a plan takes it as its first."""
    name = source_name(source)
    if not len(study.specimens):
        table = reader.table(source, read_options(options, ReadOptions()))
        for note in table.notes:
            reader.tell(Advice.of("Note: ", note))
        first = importing.new_study(table, name, positive="".join(names(options.get("positive_class"))) or None)
        first = with_first_decisions(importing.with_plan_of(first, study), are_features_chosen=False)
        return importing.ready_to_analyse(_answered(study, first, options, reader))
    table = reader.table(source, read_options(options, options_like(study)))
    later = LaterTable.of(study, table, name)
    if later.needs_an_answer and not known_rows:
        raise InputError(Advice(f"{later.difference_sentence} Nothing was added.", Remedy.KNOWN_ROWS))
    added = _answered(study, later.added(known_rows or "keep"), options, reader)
    if len(added.sources) == len(study.sources) and later.new_rows:
        reader.tell(f"{name} was not added.")
        return study
    for sentence in (added_sentence(later, known_rows or "keep"), *remarks_on_later_table(later, table, added)):
        reader.tell(sentence)
    return added


def _answered(before: Study, added: Study, options: Mapping[str, Any], reader: Reader) -> Study:
    """The study with a new table, once all that the table raises is decided or answered."""
    if added is before:
        return before
    added = decided(answers(added, options.get("answers"), Request(options, reader)))
    if questions := new_questions(before, added):
        raise Unanswered(questions)
    return added


class Predicted(NamedTuple):
    """The calls of a table's specimens."""

    predictor: Predictor
    study: Study  # with the table's rows after its own
    predictions: Predictions  # for all its rows
    rows: Indices  # those of the table, with replicates counting once
    results: Results  # of the study, whose findings go with each call

    @property
    def table(self) -> Table:
        columns: dict[str, Any] = {"Row": lambda record: str(record["row"]), "Id": "id"}
        columns["Class"] = lambda record: record["class"] or ""
        for name in self.predictions.class_names:
            columns[f"P({name})"] = lambda record, name=name: (
                estimated(record["probabilities"][name], 0) if record["probabilities"] else ""
            )
        if self.predictions.is_lacking[self.rows].any():
            columns["Lacks"] = lambda record: listed(record["missing"], 3) if record["missing"] else ""
            columns["Measure next"] = lambda record: record["measure_next"] or ""
        columns["Warning"] = lambda record: record["warning"] or ""
        return Table.of(
            "Predictions", list(map(self._record, self.rows.tolist())), columns, predictions_note(self.results)
        )

    def warning(self, row: int) -> str:
        if self.predictions.labels[row] != NO_CLASS:
            return self.predictions.flag(row)
        return why_missing(self.study, row, np.array(self.study.positions_of(self.predictor.inputs.feature_names)))

    def _record(self, row: int) -> dict[str, Any]:
        found, specimens = self.predictions, self.study.specimens
        is_called = found.labels[row] != NO_CLASS
        probabilities = dict(zip(found.class_names, found.probabilities[row].tolist(), strict=True))
        return {
            "row": int(specimens.rows[row]),
            "id": specimens.names[row],
            "class": found.call(row) if is_called else None,
            "probabilities": probabilities if is_called else None,
            **advice_fields(found, row),
            "warning": self.warning(row) or None,
        }


def predict_table(saved: Study, source: Source, options: Mapping[str, Any], reader: Reader) -> Predicted:
    results, sample = finished(results_to_verdict(edits.configure(saved, panels=()))), Sample.of(saved)
    predictor = predictor_of(sample)
    for finding in findings_among(results.warnings):
        reader.alert(finding_line(finding))
    reading = replace(
        read_options(options, options_like(saved)),
        label="",
        features=None if sample.is_wide else needed_columns(saved, sample.features),
    )
    try:
        table = reader.table(source, reading)
    except InputError as error:
        if Remedy.FEATURES not in remedies_of(advice_of(error)):
            raise
        raise InputError(f"{error} If a marker was not measured, add an empty column of its name.") from None
    for note in (note for note in table.notes if Remedy.SUBJECT in remedies_of(note)):
        reader.tell(Advice.of("Note: ", note))
    # The study's own specimens with no class must not be averaged with these.
    known = edits.delete(saved, saved.specimens.keys[saved.specimens.labels == NO_CLASS])
    study = decided(append_table(known, table, source_name(source)), OF_CELLS)
    replies = {class_name(topic): reply for topic, reply in pairs(options.get("answers"))}
    for matter in other_units(study):
        is_denied = any(replies.get(topic) in ("no", False) for topic in (matter.code, *matter.columns))
        if not (is_denied or matter.is_settled_in(study)):
            raise Unanswered([matter])
    for before, now in ((saved.features[feature], study.features[feature]) for feature in sample.features):
        if saved.settings.prior.is_discrete and not now.has_order and (strays := now.levels[len(before.levels) :]):
            levels = ", ".join(before.levels)
            raise InputError(f"{source_name(source)}: {before.name} is '{strays[0]}', not one of {levels}.")
    rows = np.flatnonzero(study.is_first_replicate & (np.arange(len(study.specimens)) >= len(known.specimens)))
    if len(rows) < len(table.ids):
        reader.tell(
            f"Note: Replicates were averaged: {len(table.ids):,} rows became {counted(len(rows), 'prediction')}."
        )
    elif table.suspected and subject_count(table, table.suspected) < len(rows):
        reader.tell(Advice(f"Note: Rows that share {listed(table.suspected)} were not averaged.", Remedy.SUBJECT))
    predictions = predictor.rule.predict(callable_values(study, prepared_values(predictor.inputs, study)))
    return Predicted(predictor, study, replace(predictions, class_names=sample.class_names), rows, results)
