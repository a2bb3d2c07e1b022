"""The one step from a study's raw values to the numbers that are analysed, and which rows can take part."""

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._study.study import Study


def matrix_of(study: Study, rows: ArrayLike | None = None, features: ArrayLike | None = None) -> Matrix:
    """Shape (rows, features), by default all of them; NaN where a value is missing."""
    values = study.specimens.values
    rows = np.arange(len(values)) if rows is None else rows
    features = np.arange(values.shape[1]) if features is None else features
    return values[np.ix_(np.asarray(rows, int), np.asarray(features, int))]


def complete_rows(study: Study, rows: Indices, features: Indices) -> Indices:
    return rows[~np.isnan(matrix_of(study, rows, features)).any(axis=1)]


def subjects_of(study: Study, rows: Indices) -> Indices:
    """A number for each row, from 0 in order of appearance. A row that names no subject is one by itself."""
    columns = [study.specimens.text(name)[rows] for name in study.settings.subject_columns]
    if not columns:
        return np.arange(len(rows))
    numbers: dict[object, int] = {}
    keys = (texts if any(texts) else position for position, texts in enumerate(zip(*columns, strict=True)))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def eligible_rows(study: Study) -> Indices:
    """Specimens that a classifier may be fitted to: of a class in use, not excluded, and from before any lock."""
    return np.flatnonzero(_is_labelled(study) & ~_is_after_lock(study))


def later_rows(study: Study) -> Indices:
    """Those that would be eligible, but test a locked classifier."""
    return np.flatnonzero(_is_labelled(study) & _is_after_lock(study))


def _is_labelled(study: Study) -> Mask:
    return ~rows_to_predict(study) & (study.specimens.exclusions == "")


def _is_after_lock(study: Study) -> Mask:
    return ~study.specimens.having(study.lock.keys) if study.lock else np.zeros(len(study.specimens), bool)


def rows_to_predict(study: Study) -> Mask:
    used = [index for index, group in enumerate(study.classes) if group.used]
    return ~np.isin(study.specimens.labels, used) & (study.specimens.exclusions == "")


def missing_value(study: Study, row: int, features: Indices) -> str:
    """Names the first of `features` that a specimen lacks."""
    specimens = study.specimens
    feature = int(features[np.isnan(matrix_of(study, [row], features)).argmax()])
    text = specimens.odd_cells.get((int(specimens.keys[row]), feature))
    return f"{study.features[feature].name} is " + ("missing" if text is None else f"'{text}'")
