"""The table of classical error estimators. The window, the command line and the report all read it.

Each is a generator that pauses after every fit, so that a job can be cancelled there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from bayesgui._assessing.resampling import (
    TRAINING_WEIGHT,
    Bootstrap,
    Folds,
    HoldOut,
    LeaveOneOut,
    OutOfFold,
    Refittable,
    Scheme,
    confusion_of,
    error_of,
    resample_together,
)
from bayesgui._core.arrays import Indices, random_stream, varies
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._preparing.matrix import rows_of_test_file
from bayesgui._study.settings import EstimatorName, Tuning

_BOLSTERING_POINTS = 50_000


@dataclass(frozen=True)
class ClassicalEstimate:
    error: float
    how: str  # what was really done


@dataclass(frozen=True)
class Estimator:
    title: str
    measure: Callable[[Refittable], Pausing[ClassicalEstimate]]
    largest_sample: int = 200_000
    tuning: tuple[str, ...] = ()
    scheme: Callable[[Tuning], Scheme] | None = None  # if it resamples


def measure(estimator: EstimatorName, refittable: Refittable) -> Pausing[ClassicalEstimate]:
    """Run one error estimator. Raises `InputError` with the reason if it cannot, or should not, be run."""
    if reason := _why_skipped(estimator, refittable.sample):
        raise InputError(reason)
    return (yield from ESTIMATORS[estimator].measure(refittable))


def _why_skipped(estimator: EstimatorName, sample: Sample) -> str:
    if len(sample) > (largest := ESTIMATORS[estimator].largest_sample):
        return f"Skipped, as too slow for more than {largest:,} specimens."
    if estimator == "loo" and (sample.is_wide or sample.study.settings.follow_up):
        return f"Skipped, as too slow {'for a signature' if sample.is_wide else 'with follow-up'}."
    return ""


def resample_for(estimator: EstimatorName, classifiers: Sequence[Refittable]) -> Pausing[None]:
    """Resample one sample's `classifiers` together, which saves time when each is then measured."""
    sample, entry = classifiers[0].sample, ESTIMATORS[estimator]
    if entry.scheme and not _why_skipped(estimator, sample):
        yield from resample_together(classifiers, entry.scheme(sample.study.settings.tuning))


def _held_out(estimator: EstimatorName, refittable: Refittable) -> Pausing[OutOfFold]:
    scheme = ESTIMATORS[estimator].scheme
    assert scheme
    return refittable.out_of_fold(scheme(refittable.sample.study.settings.tuning))


def _training(refittable: Refittable) -> Pausing[ClassicalEstimate]:
    yield
    return _counted(refittable, refittable.confusion, f"all {len(refittable.sample):,} specimens")


def _validation(refittable: Refittable) -> Pausing[ClassicalEstimate]:
    found = yield from _held_out("validation", refittable)
    return _counted(refittable, found.confusion, f"{found.calls.sum():,} specimens held out")


def _cross_validation(refittable: Refittable) -> Pausing[ClassicalEstimate]:
    asked = refittable.sample.study.settings.tuning.folds
    found = yield from _held_out("cv", refittable)
    how = f"{asked} folds" if found.fits == asked else f"{found.fits} folds, not {asked}, as a class is that small"
    return _counted(refittable, found.confusion, how)


def _leave_one_out(refittable: Refittable) -> Pausing[ClassicalEstimate]:
    found = yield from _held_out("loo", refittable)
    return _counted(refittable, found.confusion, f"{found.fits:,} fits")


def _bootstrap(refittable: Refittable) -> Pausing[ClassicalEstimate]:
    asked, shares = refittable.sample.study.settings.tuning.bootstrap_samples, refittable.sample.model.class_shares
    found = yield from _held_out("bootstrap", refittable)
    how = f"{asked} resamples" if found.fits == asked else f"{found.fits} resamples of {asked} could be used"
    own, held_out = error_of(refittable.confusion, shares), error_of(found.confusion, shares)
    return ClassicalEstimate(TRAINING_WEIGHT * own + (1 - TRAINING_WEIGHT) * held_out, how)


def _counted(refittable: Refittable, confusion: Indices, how: str) -> ClassicalEstimate:
    return ClassicalEstimate(error_of(confusion, refittable.sample.model.class_shares), how)


def _bolstered(refittable: Refittable) -> Pausing[ClassicalEstimate]:
    from scipy.spatial import KDTree

    sample, model, fitted = refittable.sample, refittable.sample.model, refittable.fitted
    if model.spec.is_discrete:
        raise InputError("It is not for the discrete model.")
    if model.counts.min() < 2:
        name = sample.class_names[model.counts.argmin()]
        raise InputError(f"It needs two specimens of every class, and '{name}' has one.")
    rng, size = random_stream(sample.study.settings.seed, "bolstering"), len(model.terms)
    units = np.where(varies(model.points), np.nanstd(model.points, axis=0), 1)  # round kernels in z-scores
    errors = []
    for label, group in enumerate(model.groups):
        nearest = KDTree(group / units).query(group / units, k=2)[0][:, 1]
        widths = nearest.mean() / np.sqrt(scipy.special.chdtri(size, 0.5)) * units
        if (rule := fitted.linear) and not model.has_gaps:
            spread = np.linalg.norm(rule.coefficients * widths) + 1e-300
            errors.append(
                scipy.special.ndtr((1 - 2 * label) * (group @ rule.coefficients + rule.intercept) / spread).mean()
            )
        else:
            centres = np.repeat(
                group[np.lexsort(group.T)], max(int(_BOLSTERING_POINTS / fitted.slowness / len(group)), 2), axis=0
            )
            calls = model.rule_with_gaps(fitted, rng)(centres + widths * rng.standard_normal(centres.shape))
            errors.append(np.mean(calls != label))
        yield
    return ClassicalEstimate(float(model.class_shares @ errors), "Gaussian kernels")


def _test_file(refittable: Refittable) -> Pausing[ClassicalEstimate]:
    yield
    sample = refittable.sample
    if not sample.study.test_file:
        raise InputError("No test file has been given.")
    new, offered = sample.validation(), rows_of_test_file(sample.study)
    new = replace(new, rows=np.intersect1d(new.rows, offered))
    if not len(new):
        raise InputError("The test file has no specimen of these classes that can be called.")
    called = sample.decision_rule(refittable.fitted).predict(new.points).labels
    confusion = confusion_of(new.labels, called, len(sample.classes))
    # Unless the user has said how common the classes are, the test file's own mix stands.
    shares = sample.model.class_shares if sample.model.spec.class_probability else confusion.sum(axis=1) * 1.0
    how = f"{confusion.sum():,} of {len(offered):,} test specimens"
    if sample.study.is_tested_on_itself:
        how += ", but from the very file that it was fitted to, so this is no test"
    return ClassicalEstimate(error_of(confusion, shares), how)


ESTIMATORS: dict[EstimatorName, Estimator] = {
    "training": Estimator("Training error", _training),
    "validation": Estimator(
        "Validation split",
        _validation,
        tuning=("validation_share",),
        scheme=lambda tuning: HoldOut(tuning.validation_share),
    ),
    "cv": Estimator(
        "Cross-validation",
        _cross_validation,
        tuning=("folds",),
        scheme=lambda tuning: Folds(tuning.folds),
    ),
    "loo": Estimator("Leave-one-out", _leave_one_out, 500, scheme=lambda _: LeaveOneOut()),
    "bootstrap": Estimator(
        ".632 bootstrap",
        _bootstrap,
        2_000,
        ("bootstrap_samples",),
        lambda tuning: Bootstrap(tuning.bootstrap_samples),
    ),
    "bolstered": Estimator("Bolstered", _bolstered, 5_000),
    "test": Estimator("Test file", _test_file),
}
