"""Labelled specimens that no classifier was fitted to: those of a test file, and those from after a lock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._errors import InputError
from bayesgui._fitting.matrix import later_rows, matrix_of, matrix_of_others
from bayesgui._fitting.sample import Sample
from bayesgui._study.records import HeldOut
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Study
from bayesgui._study.subjects import leading_rows, subject_names, subject_numbers
from bayesgui._study.substitution import beyond_limits


@dataclass(frozen=True, eq=False)
class NewSpecimens:
    origin: str  # as it reads in a sentence
    values: Matrix  # of every feature of the study
    labels: Indices  # positions in the sample's classes, or NO_CLASS for another
    names: list[str]
    subjects: list[tuple[str, ...]]  # each empty if it names none
    has_limits: Mask  # by feature: whether any of its values lies beyond a detection limit

    @classmethod
    def of_test_file(cls, sample: Sample) -> Self:
        study, held_out = sample.study, sample.study.held_out
        if held_out is None:
            raise InputError("No test file has been given.")
        needed = (study.features[each].name for each in study.inputs_of(sample.features))
        if lacking := [name for name in needed if name not in held_out.features]:
            raise InputError(f"The test file has no column '{lacking[0]}'.")
        specimens, columns = _specimens_of(held_out, study), tuple(held_out.texts)
        leaders = leading_rows(specimens, subject_numbers(specimens, columns), np.zeros(len(specimens), bool))
        rows, subjects = np.unique(leaders), subject_names(specimens, columns)
        return cls(
            f"from {held_out.source.name}",
            matrix_of_others(study, specimens, leaders)[rows],
            _positions(held_out.labels, sample)[rows],
            specimens.names[rows].tolist(),
            [subjects[row] for row in rows],
            np.logical_or.reduce(beyond_limits(study, specimens)),
        )

    @classmethod
    def after_lock(cls, sample: Sample, day: date) -> Self:
        study, rows = sample.study, later_rows(sample.study)
        subjects = subject_names(study.specimens, study.settings.subject_columns)
        return cls(
            f"added after the lock of {day}",
            matrix_of(study, rows),
            _positions([study.class_names[label] for label in study.specimens.labels[rows]], sample),
            study.specimens.names[rows].tolist(),
            [subjects[row] for row in rows],
            np.logical_or.reduce(beyond_limits(study)[study.rows_led_by(rows)]),
        )

    def followed_by(self, more: Self) -> Self:
        values, labels = np.vstack([self.values, more.values]), np.append(self.labels, more.labels)
        origin, has_limits = f"{self.origin} or {more.origin}", self.has_limits | more.has_limits
        return type(self)(origin, values, labels, self.names + more.names, self.subjects + more.subjects, has_limits)

    def usable(self, sample: Sample) -> Self:
        """Those of the sample's classes that have all its features."""
        kept = (self.labels != NO_CLASS) & ~np.isnan(self.values[:, sample.features]).any(axis=1)
        names, subjects = list(compress(self.names, kept)), list(compress(self.subjects, kept))
        return type(self)(self.origin, self.values[kept], self.labels[kept], names, subjects, self.has_limits)


def _specimens_of(held_out: HeldOut, study: Study) -> Specimens:
    """With the study's columns. Its labels only tell its own classes apart."""
    positions = {name: index for index, name in enumerate(study.feature_names)}
    columns = [positions[name] for name in held_out.features]
    values = np.full((len(held_out.labels), len(positions)), np.nan)
    values[:, columns] = np.array(held_out.values, float)
    odd_cells = {(row, columns[place]): text for row, place, text in held_out.odd_cells}
    labels = np.unique(held_out.labels, return_inverse=True)[1]
    specimens = Specimens.create(values, labels, Origin.IMPORTED, held_out.names or None, odd_cells=odd_cells)
    return replace(specimens, texts={name: np.array(each, object) for name, each in held_out.texts.items()})


def _positions(classes: Sequence[str], sample: Sample) -> Indices:
    positions = {name: index for index, name in enumerate(sample.class_names)}
    return np.array([positions.get(name, NO_CLASS) for name in classes], int)
