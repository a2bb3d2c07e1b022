"""Validation: the headline classifier tried on specimens that played no part in making it, and checks of those."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from bayesgui._assessing.calibration import Calibration, Risks, check_calibration
from bayesgui._assessing.checks import check_specimens_set_aside
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.covariates import Balance, balance_in_validation
from bayesgui._assessing.diagnostics import Counts, IntervalEstimate, Share, share_of
from bayesgui._assessing.discrimination import empirical_auc, scores_for
from bayesgui._assessing.grey_zone import counted_grey_zone
from bayesgui._assessing.prognosis import Prognosis
from bayesgui._assessing.resampling import Refittable, confusion_of
from bayesgui._assessing.subgroups import Calls, Subgroups, subgroups_of
from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.marker_statistics import marker_statistics
from bayesgui._core.paired import has_pairs
from bayesgui._core.roc import Curve
from bayesgui._errors import InputError
from bayesgui._fitting.headline import unseen_levels
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.matrix import (
    repeats_training,
    rows_after_lock,
    rows_of_test_file,
    validation_rows,
)
from bayesgui._reviewing.matter import Fix
from bayesgui._study import class_edits
from bayesgui._study.class_names import lookalikes, means_unknown
from bayesgui._study.conditions import condition_words
from bayesgui._study.predictor import Predictions
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._study.tries import classifiers_tried
from bayesgui._wording import counted, listed, number

_SHIFT_LEVEL = 0.01  # for all features together
_LEAST_SHIFT = 0.64  # the AUC of half a standard deviation


def check_overlap(sample: Sample, new: Sample) -> Iterator[StudyWarning]:
    study, names = sample.study, sample.study.specimens.names
    if count := len(_repeats(study)):
        yield StudyWarning("validation_repeats", {"count": counted(count, "specimen")})
    # Two files may each number their rows from 1.
    known = {name for name in names[sample.rows] if name and not name.isdigit()}
    if repeated := [name for name in dict.fromkeys(names[new.rows]) if name in known]:
        yield StudyWarning("validation_overlap", {"names": listed(repeated)})
    if (count := classifiers_tried(study)) > 1:
        yield StudyWarning("validation_reused", {"count": count})


def _repeats(study: Study) -> Indices:
    return np.flatnonzero(repeats_training(study) & study.is_first_replicate)


def check_shift(sample: Sample, new: Sample) -> Iterator[StudyWarning]:
    """Warn of features that shifted since training. Each class is tested apart, so a new mix is no shift."""
    numeric = [at for at, feature in enumerate(sample.features) if sample.study.features[feature].is_numeric]
    labels, shifts = np.unique(new.labels), []
    for label in labels if numeric else ():
        before, after = sample.points[sample.labels == label], new.points[new.labels == label]
        is_new = np.repeat([False, True], [len(before), len(after)])
        found = marker_statistics(np.vstack([before, after])[:, numeric], is_new)
        for at in np.flatnonzero((found.p * len(numeric) * len(labels) < _SHIFT_LEVEL) & (found.auc > _LEAST_SHIFT)):
            medians = f"from {number(found.negative_median[at], 3)} to {number(found.positive_median[at], 3)}"
            shifts.append(f"{sample.feature_names[numeric[at]]} in '{sample.class_names[label]}' (median {medians})")
    if shifts:
        yield StudyWarning("validation_shift", {"shifts": listed(shifts, 4)})


def check_unseen_levels(sample: Sample, points: Matrix, predictions: Predictions) -> Iterator[StudyWarning]:
    if count := int(predictions.has_unseen_level.sum()):
        levels = listed(unseen_levels(sample, sample.study, points), 4)
        yield StudyWarning("validation_level", {"specimens": counted(count, "validation specimen"), "levels": levels})


def check_other_classes(sample: Sample) -> Iterator[StudyWarning]:
    """Warn of a class that only the test file has, which is more often a misspelling than a choice."""
    study = sample.study
    labels = study.specimens.labels[rows_of_test_file(study)]
    strangers = np.setdiff1d(labels[labels != NO_CLASS], study.specimens.labels[~study.specimens.is_test])
    for label in strangers.tolist():
        name, count = study.class_names[label], int(np.sum(labels == label))
        if not means_unknown(name):
            alike = [other for other in sample.class_names if lookalikes([name, other])]
            fix = (
                Fix(f"Merge it with '{alike[0]}'", partial(class_edits.merge_classes, name=alike[0], parts=[name]))
                if alike
                else None
            )
            facts = {"name": name, "specimens": counted(count, "specimen")}
            yield StudyWarning("validation_class", facts, remedy=fix, part="the validation")


@dataclass(frozen=True, eq=False)
class Validation:
    origin: str  # of its specimens
    rows: Indices
    left_out: int  # of another class, lacking a value, or repeating a training specimen
    confusion: Indices
    counts: Counts
    measures: dict[str, IntervalEstimate]
    error: Share
    curve: Curve | None  # these three need specimens on both sides
    calibration: Calibration | None
    risks: Risks | None
    grey_zone: dict[str, IntervalEstimate]
    subgroups: Subgroups | None
    balance: tuple[Balance, ...]
    is_paired: bool
    warnings: tuple[StudyWarning, ...]
    unit: str  # what its size counts
    information: float  # in a specimen, beside one whose class is known
    prognosis: Prognosis | None

    @property
    def is_doubtful(self) -> bool:
        return any(warning.serious for warning in self.warnings)

    @property
    def class_counts(self) -> list[int]:
        return [int(row.sum()) for row in self.confusion]

    @property
    def size(self) -> int:
        return int(self.confusion.sum())


def validate(refittable: Refittable) -> Validation | None:
    """Test the classifier on any specimens set aside, or give None. Raises `InputError` if they are unusable."""
    sample, study = refittable.sample, refittable.sample.study
    origins = [f"from {study.test_file.source.name}"] if study.test_file else []
    if condition := study.settings.validate_on:
        origins.append(f"whose {condition_words(condition)}")
    if study.lock and len(rows_after_lock(study)):
        origins.append(f"added after the lock of {study.lock.day}")
    if not (origin := " or ".join(origins)):
        return None
    new = sample.validation()
    if not len(new) and len(_repeats(study)):
        raise InputError(f"The specimens {origin} are training specimens, or of their subjects, and so test nothing.")
    if not len(new):
        raise InputError(f"No specimen {origin} is of these classes and has the features in use.")
    points, is_positive = new.points, new.labels == sample.positive
    predictions = sample.decision_rule(refittable.fitted).predict(points)
    confusion = confusion_of(new.labels, predictions.labels, len(sample.classes))
    counts, curve, risks = Counts.of(confusion, sample.positive), None, None
    measures = counts.measures(study.settings.prevalence, new.information)
    scores = scores_for(refittable, points)
    if is_positive.any() and not is_positive.all():
        measures["auc"], curve = (
            empirical_auc(scores, is_positive, new.subjects, new.information),
            Curve.of(scores, is_positive),
        )
        if refittable.fitted.probabilities:
            risks = Risks.of(sample, predictions.probabilities[:, sample.positive], is_positive)
    # Another mix of classes is no fault of the classifier, unless its probabilities are meant as a cohort's risks.
    calibration = Calibration.of(risks._replace(is_stated=not study.settings.follow_up)) if risks else None
    return Validation(
        origin=origin,
        rows=new.rows,
        unit=new.unit,
        left_out=len({*validation_rows(study), *rows_of_test_file(study), *_repeats(study)}) - len(new),
        confusion=confusion,
        counts=counts,
        measures=measures,
        error=share_of(*new.information * np.array([confusion.sum() - confusion.trace(), confusion.trace()])),
        curve=curve,
        calibration=calibration,
        risks=risks,
        grey_zone=counted_grey_zone(sample, predictions.calls, is_positive) if sample.grey_zone else {},
        subgroups=subgroups_of(new, sample, Calls(predictions.labels == sample.positive, scores, new.information)),
        information=new.information,
        prognosis=Prognosis.of(new, predictions.labels == sample.positive, scores, is_held_out=False),
        balance=balance_in_validation(new),
        is_paired=has_pairs(is_positive, new.subjects),
        warnings=(
            *check_other_classes(sample),
            *check_overlap(sample, new),
            *check_shift(sample, new),
            *check_unseen_levels(sample, points, predictions),
            *check_calibration(calibration, "the validation"),
            *check_specimens_set_aside(new),
        ),
    )
