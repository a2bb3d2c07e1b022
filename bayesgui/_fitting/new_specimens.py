"""Labelled specimens that no classifier was fitted to: those of a test file, and those from after a lock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import compress
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Matrix
from bayesgui._errors import InputError
from bayesgui._fitting.matrix import later_rows, matrix_of
from bayesgui._fitting.sample import Sample
from bayesgui._study.specimens import NO_CLASS


@dataclass(frozen=True, eq=False)
class NewSpecimens:
    origin: str  # as it reads in a sentence
    values: Matrix  # of every feature of the study
    labels: Indices  # positions in the sample's classes, or NO_CLASS for another
    names: list[str]

    @classmethod
    def of_test_file(cls, sample: Sample) -> Self:
        study, held_out = sample.study, sample.study.held_out
        if held_out is None:
            raise InputError("No test file has been given.")
        if lacking := [feature for feature in sample.feature_names if feature not in held_out.features]:
            raise InputError(f"The test file has no column '{lacking[0]}'.")
        positions = {name: index for index, name in enumerate(study.feature_names)}
        values = np.full((len(held_out.labels), len(positions)), np.nan)
        values[:, [positions[name] for name in held_out.features]] = np.array(held_out.values, float)
        names = list(held_out.names) or [""] * len(values)
        return cls(f"from {held_out.source.name}", values, _positions(held_out.labels, sample), names)

    @classmethod
    def after_lock(cls, sample: Sample, day: date) -> Self:
        study, rows = sample.study, later_rows(sample.study)
        labels = _positions([study.class_names[label] for label in study.specimens.labels[rows]], sample)
        return cls(
            f"added after the lock of {day}", matrix_of(study, rows), labels, study.specimens.names[rows].tolist()
        )

    def followed_by(self, more: Self) -> Self:
        values, labels = np.vstack([self.values, more.values]), np.append(self.labels, more.labels)
        return type(self)(f"{self.origin} or {more.origin}", values, labels, self.names + more.names)

    def usable(self, sample: Sample) -> Self:
        """Those of the sample's classes that have all its features."""
        kept = (self.labels != NO_CLASS) & ~np.isnan(self.values[:, sample.features]).any(axis=1)
        return type(self)(self.origin, self.values[kept], self.labels[kept], list(compress(self.names, kept)))


def _positions(classes: Sequence[str], sample: Sample) -> Indices:
    positions = {name: index for index, name in enumerate(sample.class_names)}
    return np.array([positions.get(name, NO_CLASS) for name in classes], int)
