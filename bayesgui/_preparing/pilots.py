"""Which rows make up a study's pilot, and whether they can serve as one."""

from dataclasses import replace

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._core.coincidence import MOST_COMPARED, shared_rows
from bayesgui._core.pilot import FEWEST_IN_A_PILOT
from bayesgui._errors import InputError
from bayesgui._preparing.matrix import matrix_of, raw_matrix_of
from bayesgui._study import edits
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study
from bayesgui._wording import listed

_TWICE = "A specimen in both would count twice, and flatter the result."


def pilot_rows(study: Study) -> Indices:
    """The pilot's specimens of the classes in use. Replicates count once."""
    is_used = np.array([*(group.used for group in study.classes), False])[study.specimens.labels]
    is_counted = study.is_kept & (study.specimens.exclusions == "") & study.is_first_replicate
    return np.flatnonzero(study.is_pilot & is_used & is_counted)


def pilot_alone(study: Study) -> Study:
    """The study's pilot, as a study by itself."""
    alone = edits.delete(replace(study, lock=None, test_file=None), study.specimens.keys[~study.is_pilot])
    specimens = alone.specimens.with_column("origins", slice(None), Origin.IMPORTED)
    return edits.configure(replace(alone, specimens=specimens, pilot_file=None), pilot_on=None, validate_on=None)


def check_pilot(study: Study) -> None:
    """Refuse a pilot that shares specimens with the study, or has too little in common with it."""
    check_pilot_is_apart(study)
    rows, names = pilot_rows(study), listed(study.used_class_names)
    labels = study.specimens.labels[rows]
    if np.count_nonzero(np.bincount(labels) >= FEWEST_IN_A_PILOT) < 2:
        raise InputError(f"A pilot needs {FEWEST_IN_A_PILOT} specimens each of two of the study's classes ({names}).")
    if np.isnan(matrix_of(study, rows, study.used_features)).all():
        raise InputError(f"The pilot has none of the markers in use ({listed(study.used_feature_names)}).")


def check_pilot_is_apart(study: Study) -> None:
    if not study.has_pilot:
        return
    specimens, theirs = study.specimens, pilot_rows(study)
    ours = np.flatnonzero(study.takes_part & (specimens.labels >= 0))
    if not (len(ours) and len(theirs)):
        return
    subjects = [" ".join(name) for name in study.subject_names]
    for kind, names in (("ids", specimens.names.tolist()), ("subjects", subjects)):
        shared = {names[row] for row in theirs.tolist()} & {names[row] for row in ours.tolist()} - {""}
        # Two files may each number their rows from 1.
        if both := sorted(name for name in shared if not (study.pilot_file and name.isdigit())):
            raise InputError(
                f"The pilot has {kind} that the study has too: {listed(both)}. {_TWICE} Exclude them from one, or "
                f"give them other {kind} if they are other specimens."
            )
    before, after = raw_matrix_of(study, theirs), raw_matrix_of(study, ours)
    is_compared = ~np.isnan(before).all(axis=0) & np.array([column.role != "ignore" for column in study.features])
    columns = np.flatnonzero(is_compared)[:MOST_COMPARED]
    if len(columns) and (count := shared_rows(before[:, columns], after[:, columns])):
        raise InputError(f"{count:,} of the pilot's specimens have the same values as the study's own. {_TWICE}")
