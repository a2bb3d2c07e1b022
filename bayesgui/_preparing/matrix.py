"""The one step from a study's raw values to the numbers that are analysed, and which rows can take part.

A subject's replicates all have their mean as values, and only the first of them takes part.
"""

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._core.coincidence import MOST_COMPARED, are_too_many_for_chance, kinds_of_rows
from bayesgui._preparing.inputs import RecipesUnderLock
from bayesgui._preparing.measurements import Measurements
from bayesgui._preparing.recipes import Recipes
from bayesgui._study import formula
from bayesgui._study.assay_controls import control_named, is_assay_control
from bayesgui._study.specimens import Texts
from bayesgui._study.study import Study
from bayesgui._study.subjects import subject_names
from bayesgui._wording import number

FAILED_LIBRARY = "it has too few counts"


def recipes_of(study: Study) -> Recipes:
    """The study's recipes, fitted to all its eligible rows and cached. A cross-validation fold fits its own."""
    return study.once(_fitted_to_all)


def _fitted_to_all(study: Study) -> Recipes:
    if locked := study.locked:
        return RecipesUnderLock(study, eligible_rows(study), locked.predictor.inputs)
    return Recipes.fit(study, eligible_rows(study))


def matrix_of(study: Study, rows: ArrayLike | None = None, features: ArrayLike | None = None) -> Matrix:
    """The prepared values, shape (rows, features), by default all of them; NaN where a value is missing."""
    rows = np.arange(len(study.specimens)) if rows is None else rows
    return recipes_of(study).transform(rows, np.arange(len(study.features)) if features is None else features)


def raw_matrix_of(study: Study, rows: ArrayLike | None = None, features: ArrayLike | None = None) -> Matrix:
    """The values as they were imported or typed, for display. No analysis may start from these."""
    values = study.specimens.values
    rows = np.arange(len(values)) if rows is None else np.asarray(rows, int)
    return values[rows] if features is None else values[rows[:, None], np.asarray(features, int)]


def complete_rows(recipes: Recipes, rows: Indices, features: Indices) -> Indices:
    return rows[~np.isnan(recipes.transform(rows, features)).any(axis=1)]


def usable_rows(recipes: Recipes, rows: Indices, features: Indices) -> Indices:
    """Those of `rows` that can take part in a model of these features."""
    return rows[recipes.are_usable(recipes.transform(rows, features))]


def subjects_of(study: Study, rows: Indices) -> Indices:
    """Each row's subject number, from 0. A row that names no subject is a subject by itself."""
    if not study.has_subjects:
        return np.arange(len(rows))
    return np.unique(study.subjects[rows], return_inverse=True)[1]


def batches_of(study: Study, rows: Indices) -> tuple[list[str], Indices]:
    """The batch names of these rows, and each row's index into them, or -1. Replicates across batches get "A + B"."""
    if not (column := study.settings.batch_column):
        return [], np.full(len(rows), -1)
    own: dict[int, set[str]] = {}
    for first, text in zip(study.first_replicate.tolist(), study.specimens.text(column).tolist(), strict=True):
        own.setdefault(first, set()).add(text)
    texts = [" + ".join(sorted(own[first] - {""})) for first in study.first_replicate[rows].tolist()]
    names = sorted(set(texts) - {""}, key=lambda name: (len(name), name))
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places.get(text, -1) for text in texts], int)


def eligible_rows(study: Study) -> Indices:
    """Specimens that a classifier may be fitted to: of a class in use, not excluded, and not set aside."""
    return np.flatnonzero(_is_labelled(study) & ~study.is_set_aside)


def rows_after_lock(study: Study) -> Indices:
    """The labelled rows that were added after the lock, and so only test the locked classifier."""
    return np.flatnonzero(_is_labelled(study) & study.is_after_lock)


def validation_rows(study: Study) -> Indices:
    """The labelled rows that are set aside for testing: from the test file, by a column, or added after the lock."""
    return np.flatnonzero(_is_labelled(study) & study.is_set_aside & ~repeats_training(study))


def repeats_training(study: Study) -> Mask:
    """The rows that are set aside, but can test nothing: they are training specimens again, or of their subjects."""
    return study.once(_repeats_training)


def _repeats_training(study: Study) -> Mask:
    is_labelled = _is_of_a_used_class(study) & study.takes_part
    old, new = (np.flatnonzero(is_labelled & (study.is_set_aside == is_new)) for is_new in (False, True))
    is_repeat, pilot = np.zeros(len(is_labelled), bool), np.flatnonzero(study.is_pilot)
    if not (len(old) and len(new)):
        return is_repeat
    is_repeat[new] = _are_copies(study, old, new) | np.isin(study.subjects[new], study.subjects[old])
    if len(pilot):  # which shaped the classifier too
        is_repeat[new] |= _are_copies(study, pilot, new)
    # Two files may each number their subjects from 1.
    for columns in filter(None, (study.settings.suspected_subjects, study.subject_columns)):
        names = subject_names(study.specimens, columns)
        known = {names[row] for row in [*old.tolist(), *pilot.tolist()] if not "".join(names[row]).isdigit()} - {()}
        is_repeat[new] |= [names[row] in known for row in new.tolist()]
    return np.isin(study.first_replicate, study.first_replicate[is_repeat])


def _are_copies(study: Study, old: Indices, new: Indices) -> Mask:
    """Which of the `new` rows have the values of `old` ones, unless that could be chance."""
    before, after = raw_matrix_of(study, old), raw_matrix_of(study, new)
    is_measured = ~np.isnan(before).all(axis=0) & ~np.isnan(after).all(axis=0)
    is_read = np.array([column.role != "ignore" for column in study.features])
    shared = np.flatnonzero(is_measured & is_read)[:MOST_COMPARED]
    before, after = before[:, shared], after[:, shared]
    kinds = kinds_of_rows(np.vstack([before, after]))
    is_copy = np.isin(kinds[len(old) :], kinds[: len(old)]) & ~np.isnan(after).all(axis=1)
    is_same_file = is_copy & study.specimens.is_test[new] & study.is_tested_on_itself
    return np.asarray(is_copy if are_too_many_for_chance(int(is_copy.sum()), before, after) else is_same_file)


def own_validation_rows(study: Study) -> Indices:
    """The `validation_rows` that are not from the test file."""
    rows = validation_rows(study)
    return rows[~study.specimens.is_test[rows]]


def rows_of_test_file(study: Study) -> Indices:
    """The test file's rows, of any class, unless excluded. Replicates count once."""
    return np.flatnonzero(study.specimens.is_test & _is_counted(study))


def rows_to_predict(study: Study) -> Mask:
    return ~_is_of_a_used_class(study) & _is_counted(study) & ~study.specimens.is_test & (controls_of(study) == "")


def controls_of(study: Study) -> Texts:
    """For each row, the QC, blank or standard that it is; or "" for a specimen."""
    return study.once(_controls)


def _controls(study: Study) -> Texts:
    names = [group.name if not group.used and is_assay_control(group.name) else "" for group in study.classes]
    controls, exclusions = np.array([*names, ""], object)[study.specimens.labels], study.specimens.exclusions
    for row in np.flatnonzero((exclusions != "") & (controls == "")):
        controls[row] = control_named(exclusions[row])
    return controls


def callable_values(study: Study, values: Matrix) -> Matrix:
    """Every row's `values`, with none for the assay's controls and failed libraries, which get no call."""
    is_uncalled = (controls_of(study) != "") | (study.specimens.exclusions == FAILED_LIBRARY)
    return np.where(is_uncalled[:, None], np.nan, values)


def why_missing(study: Study, row: int, features: Indices) -> str:
    """Say why a specimen lacks the first of `features` that it lacks, tracing a derived feature to its inputs."""
    specimens, preparation = study.specimens, study.preparation
    if control := controls_of(study)[row]:
        return f"it is a control of the assay ({control})"
    if specimens.exclusions[row] == FAILED_LIBRARY:
        return FAILED_LIBRARY
    feature = int(features[np.isnan(matrix_of(study, [row], features)).argmax()])
    name, raw = study.features[feature].name, specimens.values[[row]]
    if feature in preparation.formulas:
        inputs = np.array(formula.inputs_of(preparation.formulas[feature]))
        has_inputs = not np.isnan(matrix_of(study, [row], inputs)).any()
        return f"the formula for {name} gives no number" if has_inputs else why_missing(study, row, inputs)
    if np.isnan(raw[0, feature]):
        text = specimens.odd_cells.get((int(specimens.keys[row]), feature))
        return f"{name} is " + ("missing" if text is None else f"'{text}'")
    if np.isnan(Measurements.of(study).values[row, feature]):
        return f"{name} is {number(raw[0, feature], 8)}, which means missing"
    if not (normalisation := preparation.normalisation) or feature not in normalisation.markers:
        return f"its replicates differ in {name}"
    if isinstance(normalisation.by, int):
        return f"it has no usable {study.features[normalisation.by].name} to normalise by"
    return "it lacks too many markers to be normalised"


def _is_labelled(study: Study) -> Mask:
    return _is_of_a_used_class(study) & _is_counted(study)


def _is_of_a_used_class(study: Study) -> Mask:
    return np.isin(study.specimens.labels, [index for index, group in enumerate(study.classes) if group.used])


def _is_counted(study: Study) -> Mask:
    """Which rows count as specimens: those that take part, and are the first of their replicates."""
    return study.takes_part & study.is_first_replicate
