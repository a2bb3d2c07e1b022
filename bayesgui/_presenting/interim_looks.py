"""Interim looks at the stopping verdict: recording one, and the table of all."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import groupby

import msgspec
import numpy as np

from bayesgui._analysis.pipeline import analyse
from bayesgui._analysis.results import Results
from bayesgui._errors import InputError
from bayesgui._preparing.matrix import raw_matrix_of
from bayesgui._presenting.stopping_words import aim_words, as_addressed
from bayesgui._presenting.table import Table
from bayesgui._study import edits
from bayesgui._study.records import RecordedLook
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import by_class, estimated


def record_look(study: Study, results: Results, day: date) -> Study:
    """The study with a look at its `results` recorded, unless that only repeats the last look."""
    rule, verdict = study.settings.stopping, results.leading_verdict
    counts, error = results.counts, results.headline.estimate.overall.mean
    if verdict.of_validation and (judged := results.validation_verdict):
        counts, error = judged.counts.tolist(), float(judged.error_rates.error.mean)
    by_name = dict(zip(results.class_names, counts, strict=True))
    look = RecordedLook(day, by_name, verdict.code, aim_words(rule), error, verdict.probability, verdict.of_validation)
    return study if look in study.looks[-1:] or not verdict.size else edits.record(study, looks=(*study.looks, look))


def is_a_batch(before: Study, after: Study) -> bool:
    """Whether specimens of known class have come or changed. A first table is a batch only under a goal."""
    is_running = bool(len(before.specimens) or before.settings.stopping.goal)
    return is_running and after.specimens is not before.specimens and _labelled(before) != _labelled(after)


def _labelled(study: Study) -> bytes:
    specimens = study.specimens
    return np.column_stack([specimens.labels, raw_matrix_of(study)])[specimens.labels != NO_CLASS].tobytes()


def looks_around_a_batch(before: Study, after: Study, day: date) -> Iterator[tuple[RecordedLook, ...] | None]:
    """The study's looks, with one at the new batch; and one at the study before it, if it had none."""
    looks = after.looks
    for study in ([] if looks else [before]) + [after] if is_a_batch(before, after) else []:
        with suppress(InputError):  # too few specimens for a verdict
            for stage in analyse(study):
                if isinstance(stage, Results):
                    looks = record_look(replace(study, looks=looks), stage, day).looks
                    break
                yield None
    yield looks


def looks_table(study: Study) -> Table | None:
    rows = [
        (
            str(look.day),
            by_class(list(look.counts), list(look.counts.values())) + " in validation" * look.of_validation,
            f"error {estimated(look.error, 0)}"
            if look.probability is None
            else f"goal {estimated(look.probability, 1)}",
            as_addressed(look.verdict),
        )
        for look in study.looks
    ]
    changes = [next(alike) for _, alike in groupby(study.looks, lambda look: look.aim)]
    note = " ".join(f"From {look.day} the aim was {look.aim}." for look in changes)
    if changes and changes[-1].aim != aim_words(study.settings.stopping):
        note += f" Since the last look it has been {aim_words(study.settings.stopping)}."
    headings = ("Date", f"{study.unit.capitalize()}s", "Then", "Verdict")
    return Table("Recorded looks", headings, rows, note, msgspec.to_builtins(study.looks)) if rows else None
