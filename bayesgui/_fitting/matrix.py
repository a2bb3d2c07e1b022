"""The one step from a study's raw values to the numbers that are analysed, and which rows can take part.

A subject's replicates all have their mean as values, and the first of them, the leader, alone takes part.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._fitting.recipes import Recipes, without_codes
from bayesgui._study import formula
from bayesgui._study.specimens import Specimens
from bayesgui._study.study import Study
from bayesgui._wording import number


class _Prepared:
    """A study's values as learnt from all its eligible rows, and from the last part of them that was asked for."""

    def __init__(self, study: Study) -> None:
        self.recipes = _recipes(study, study.specimens, study.leaders)
        self.whole = self.recipes.values(eligible_rows(study))
        self._last = eligible_rows(study), self.whole

    def learnt_from(self, basis: Indices) -> Matrix:
        if not np.array_equal(basis, (last := self._last)[0]):
            self._last = last = basis, self.recipes.values(basis)
        return last[1]


_PREPARED = WeakKeyDictionary[Study, _Prepared]()


def matrix_of(
    study: Study, rows: ArrayLike | None = None, features: ArrayLike | None = None, basis: Indices | None = None
) -> Matrix:
    """Shape (rows, features), by default all of them; NaN where a value is missing.

    Recipes learn from the rows of `basis`, by default all that are eligible.
    """
    if not study.is_prepared:
        return raw_matrix_of(study, rows, features)
    prepared = _prepared(study)
    values = prepared.learnt_from(basis) if basis is not None and study.preparation.is_learnt else prepared.whole
    return _block(values, rows, features)


def raw_matrix_of(study: Study, rows: ArrayLike | None = None, features: ArrayLike | None = None) -> Matrix:
    """As they were imported or typed."""
    return _block(study.specimens.values, rows, features)


def measurements_of(study: Study, rows: ArrayLike | None = None, features: ArrayLike | None = None) -> Matrix:
    """The single values that go into any average: without codes, and with limits treated."""
    if not study.is_prepared:
        return raw_matrix_of(study, rows, features)
    return _block(_prepared(study).recipes.with_stand_ins(eligible_rows(study)), rows, features)


def matrix_of_others(study: Study, others: Specimens, leaders: Indices) -> Matrix:
    """Specimens from outside the study, prepared as its own are. They teach its recipes nothing."""
    if not study.is_prepared and (leaders == np.arange(len(others))).all():
        return others.values
    count = len(study.specimens)
    recipes = _recipes(study, study.specimens.followed_by(others), np.append(study.leaders, leaders + count))
    return recipes.values(eligible_rows(study))[count:]


def complete_rows(study: Study, rows: Indices, features: Indices, basis: Indices | None = None) -> Indices:
    return rows[~np.isnan(matrix_of(study, rows, features, basis)).any(axis=1)]


def subjects_of(study: Study, rows: Indices) -> Indices:
    """A number for each row, from 0. A row that names no subject is one by itself."""
    if not study.subject_columns:
        return np.arange(len(rows))
    return np.unique(study.subjects[rows], return_inverse=True)[1]


def batches_of(study: Study, rows: Indices) -> tuple[list[str], Indices]:
    """The batches of these rows, and each row's place among them, or -1. An average over several is of them all."""
    if not (column := study.settings.batch_column):
        return [], np.full(len(rows), -1)
    own: dict[int, set[str]] = {}
    for leader, text in zip(study.leaders.tolist(), study.specimens.text(column).tolist(), strict=True):
        own.setdefault(leader, set()).add(text)
    texts = [" + ".join(sorted(own[leader] - {""})) for leader in study.leaders[rows].tolist()]
    names = sorted(set(texts) - {""}, key=lambda name: (len(name), name))
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places.get(text, -1) for text in texts], int)


def eligible_rows(study: Study) -> Indices:
    """Specimens that a classifier may be fitted to: of a class in use, not excluded, and from before any lock."""
    return np.flatnonzero(_is_labelled(study) & ~study.is_after_lock)


def later_rows(study: Study) -> Indices:
    """Those that would be eligible, but test a locked classifier."""
    return np.flatnonzero(_is_labelled(study) & study.is_after_lock)


def rows_to_predict(study: Study) -> Mask:
    return ~_is_of_a_used_class(study) & _counts(study)


def missing_value(study: Study, row: int, features: Indices) -> str:
    """Names the first of `features` that a specimen lacks, or what that would have been worked out from."""
    specimens, preparation = study.specimens, study.preparation
    feature = int(features[np.isnan(matrix_of(study, [row], features)).argmax()])
    name, raw = study.features[feature].name, specimens.values[[row]]
    if feature in preparation.formulas:
        inputs = np.array(formula.inputs_of(preparation.formulas[feature]))
        has_inputs = not np.isnan(matrix_of(study, [row], inputs)).any()
        return f"the formula for {name} gives no number" if has_inputs else missing_value(study, row, inputs)
    if np.isnan(raw[0, feature]):
        text = specimens.odd_cells.get((int(specimens.keys[row]), feature))
        return f"{name} is " + ("missing" if text is None else f"'{text}'")
    if np.isnan(without_codes(study, raw)[0, feature]):
        return f"{name} is {number(raw[0, feature], 8)}, which means missing"
    if not (normalisation := preparation.normalisation) or feature not in normalisation.markers:
        return f"its replicates differ in {name}"
    if isinstance(normalisation.by, int):
        return f"it has no usable {study.features[normalisation.by].name} to normalise by"
    return "it lacks too many markers to be normalised"


def _is_labelled(study: Study) -> Mask:
    return _is_of_a_used_class(study) & _counts(study)


def _is_of_a_used_class(study: Study) -> Mask:
    return np.isin(study.specimens.labels, [index for index, group in enumerate(study.classes) if group.used])


def _counts(study: Study) -> Mask:
    return (study.specimens.exclusions == "") & study.is_leader


def _prepared(study: Study) -> _Prepared:
    if study not in _PREPARED:
        _PREPARED[study] = _Prepared(study)
    return _PREPARED[study]


def _recipes(study: Study, specimens: Specimens, leaders: Indices) -> Recipes:
    odd_cells = {}
    if study.preparation.treats_limits or study.preparation.fills_in:
        rows = {key: row for row, key in enumerate(specimens.keys.tolist())}
        odd_cells = {(rows[key], feature): text for (key, feature), text in specimens.odd_cells.items()}
    return Recipes(study, specimens.values, odd_cells, leaders)


def _block(values: Matrix, rows: ArrayLike | None, features: ArrayLike | None) -> Matrix:
    rows = np.arange(len(values)) if rows is None else rows
    features = np.arange(values.shape[1]) if features is None else features
    return values[np.asarray(rows, int)[:, None], np.asarray(features, int)]
