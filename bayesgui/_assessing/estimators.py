"""The table of classical error estimators. The window, the command line and the report all read it.

Each is a generator that pauses after every fit, so that a job can be cancelled there.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector, random_stream
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import Fitted
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._study.settings import ClassifierName, EstimatorName

_Split: TypeAlias = tuple[Indices, Indices]

_BOLSTERING_POINTS = 50_000


@dataclass(frozen=True)
class Measured:
    error: float
    how: str  # what was really done


@dataclass(frozen=True)
class Estimator:
    title: str
    description: str
    measure: Callable[[Sample, ClassifierName, Fitted], Pausing[Measured]]
    largest_sample: int = 200_000
    tuning: tuple[str, ...] = ()


def measure(estimator: EstimatorName, sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    """Raises `InputError` with the reason if it cannot, or should not, be done."""
    largest = ESTIMATORS[estimator].largest_sample
    if len(sample) > largest:
        raise InputError(f"Skipped, as too slow for more than {largest:,} specimens.")
    return (yield from ESTIMATORS[estimator].measure(sample, name, fitted))


def confusion_of(labels: Indices, predicted: Indices, class_count: int) -> Indices:
    """Counts by true class, then predicted class."""
    return np.bincount(labels * class_count + predicted, minlength=class_count**2).reshape(class_count, -1)


def error_of(confusion: Matrix | Indices, shares: Vector) -> float:
    """Each class's error, weighted by how common the class is. Classes that were not tested do not count."""
    totals = confusion.sum(axis=1)
    tested = totals > 0
    return float(np.average(1 - confusion.diagonal()[tested] / totals[tested], weights=shares[tested]))


def stratified_folds(sample: Sample, folds: int, repeats: int = 1) -> list[_Split]:
    """Fewer than `folds` if a class is smaller than that."""
    from sklearn.model_selection import RepeatedStratifiedKFold

    splitter = RepeatedStratifiedKFold(
        n_splits=min(folds, _smallest_class(sample)), n_repeats=repeats, random_state=_split_seed(sample)
    )
    return list(splitter.split(sample.points, sample.labels))


def held_out_confusion(sample: Sample, name: ClassifierName, splits: Iterable[_Split]) -> Pausing[Indices]:
    """Everything that was learnt from the sample is learnt again in each split: features, scales and prior."""
    confusion = np.zeros((len(sample.classes),) * 2, int)
    for training, testing in splits:
        part = sample.part(training)
        try:
            fitted = part.fit(name)
        except InputError as error:
            raise InputError(f"Too few specimens remain once some are held out. {error}") from None
        confusion += _test(part, fitted, part.values_of(sample.rows[testing]), sample.labels[testing])
        yield
    if not confusion.any():
        raise InputError("No held-out specimen had all the chosen features.")
    return confusion


def _test(sample: Sample, fitted: Fitted, points: Matrix, labels: Indices) -> Indices:
    complete = ~np.isnan(points).any(axis=1)
    predicted = fitted.rule(sample.model.scale.forward(points[complete])) if complete.any() else labels[:0]
    return confusion_of(labels[complete], predicted, len(sample.classes))


def _smallest_class(sample: Sample) -> int:
    counts = sample.model.counts
    if counts.min() < 2:
        raise InputError(f"It needs two specimens of every class, and '{sample.class_names[counts.argmin()]}' has one.")
    return int(counts.min())


def _split_seed(sample: Sample) -> int:
    """The study's own seed, so that scikit-learn can be given the same splits."""
    return sample.study.settings.seed % 2**32


def _resampled(sample: Sample, name: ClassifierName, splits: Iterable[_Split], how: str) -> Pausing[Measured]:
    confusion = yield from held_out_confusion(sample, name, splits)
    return Measured(error_of(confusion, sample.model.class_shares), how)


def _training(sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    yield
    confusion = _test(sample, fitted, sample.points, sample.labels)
    return Measured(error_of(confusion, sample.model.class_shares), f"all {len(sample):,} specimens")


def _validation(sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    from sklearn.model_selection import StratifiedShuffleSplit

    _smallest_class(sample)
    share, classes = sample.study.settings.tuning.validation_share, len(sample.classes)
    held = int(np.clip(np.ceil(share * len(sample)), classes, len(sample) - classes))
    splitter = StratifiedShuffleSplit(1, test_size=held, random_state=_split_seed(sample))
    splits = list(splitter.split(sample.points, sample.labels))
    return (yield from _resampled(sample, name, splits, f"{held:,} specimens held out"))


def _cross_validation(sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    asked = sample.study.settings.tuning.folds
    splits = stratified_folds(sample, asked)
    how = f"{asked} folds" if len(splits) == asked else f"{len(splits)} folds, not {asked}, as a class is that small"
    return (yield from _resampled(sample, name, splits, how))


def _leave_one_out(sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    _smallest_class(sample)
    everyone = np.arange(len(sample))
    splits = [(np.delete(everyone, one), everyone[one : one + 1]) for one in everyone]
    return (yield from _resampled(sample, name, splits, f"{len(sample):,} fits"))


def _bootstrap(sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    _smallest_class(sample)
    settings, everyone = sample.study.settings, np.arange(len(sample))
    rng, asked = random_stream(settings.seed, "bootstrap"), settings.tuning.bootstrap_samples
    members = [np.flatnonzero(sample.labels == label) for label in range(len(sample.classes))]
    confusions = []
    for _ in range(asked):
        drawn = np.concatenate([rng.choice(group, len(group)) for group in members])
        try:
            confusions.append((yield from held_out_confusion(sample, name, [(drawn, np.setdiff1d(everyone, drawn))])))
        except InputError:
            yield  # a resample with too few distinct specimens
    if len(confusions) < asked / 2:
        raise InputError("Most resamples have too few distinct specimens to fit this classifier.")
    training = yield from _training(sample, name, fitted)
    error = 0.368 * training.error + 0.632 * error_of(np.sum(confusions, axis=0), sample.model.class_shares)
    return Measured(error, f"{len(confusions)} resamples" + f" of {asked} could be used" * (len(confusions) < asked))


def _bolstered(sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    from scipy.spatial import KDTree

    model = sample.model
    if model.spec.is_discrete:
        raise InputError("It is not for the discrete model.")
    _smallest_class(sample)
    rng, size = random_stream(sample.study.settings.seed, "bolstering"), len(sample.features)
    units = np.where(np.ptp(model.points, axis=0) > 0, model.points.std(axis=0), 1)  # round kernels in z-scores
    errors = []
    for label, group in enumerate(model.groups):
        nearest = KDTree(group / units).query(group / units, k=2)[0][:, 1]
        widths = nearest.mean() / np.sqrt(scipy.special.chdtri(size, 0.5)) * units
        if rule := fitted.linear:
            spread = np.linalg.norm(rule.coefficients * widths) + 1e-300
            errors.append(
                scipy.special.ndtr((1 - 2 * label) * (group @ rule.coefficients + rule.intercept) / spread).mean()
            )
        else:
            centres = np.repeat(group, max(int(_BOLSTERING_POINTS / fitted.slowness / len(group)), 2), axis=0)
            errors.append(np.mean(fitted.rule(centres + widths * rng.standard_normal(centres.shape)) != label))
        yield
    return Measured(float(model.class_shares @ errors), "Gaussian kernels")


def _test_file(sample: Sample, name: ClassifierName, fitted: Fitted) -> Pausing[Measured]:
    yield
    held_out = sample.study.held_out
    if held_out is None:
        raise InputError("No test file has been given.")
    if lacking := [feature for feature in sample.feature_names if feature not in held_out.features]:
        raise InputError(f"The test file has no column '{lacking[0]}'.")
    names, columns = sample.class_names, [held_out.features.index(feature) for feature in sample.feature_names]
    rows = [row for row, label in enumerate(held_out.labels) if label in names]
    labels = np.array([names.index(held_out.labels[row]) for row in rows], int)
    confusion = _test(sample, fitted, np.array(held_out.values, float)[np.ix_(rows, columns)], labels)
    if not confusion.any():
        raise InputError("The test file has no complete specimen of these classes.")
    # Unless the user has said how common the classes are, the test file's own mix stands.
    shares = sample.model.class_shares if sample.model.spec.class_probability else confusion.sum(axis=1) * 1.0
    how = f"{confusion.sum():,} of {len(held_out.labels):,} test specimens"
    if held_out.source.checksum in {source.checksum for source in sample.study.sources} - {""}:
        how += ", but from the very file that it was fitted to, so this is no test"
    return Measured(error_of(confusion, shares), how)


ESTIMATORS: dict[EstimatorName, Estimator] = {
    "training": Estimator("Training error", "Mistakes on the specimens it was fitted to; too hopeful.", _training),
    "validation": Estimator(
        "Validation split", "Fit to part of the sample, test on the rest.", _validation, tuning=("validation_share",)
    ),
    "cv": Estimator(
        "Cross-validation", "Stratified k-fold: each part is held out in turn.", _cross_validation, tuning=("folds",)
    ),
    "loo": Estimator("Leave-one-out", "Each specimen is held out in turn.", _leave_one_out, 500),
    "bootstrap": Estimator(
        ".632 bootstrap", "Blends the training and out-of-bag errors.", _bootstrap, 2_000, ("bootstrap_samples",)
    ),
    "bolstered": Estimator("Bolstered", "The training error, with each specimen blurred a little.", _bolstered, 5_000),
    "test": Estimator("Test file", "Mistakes on a separate file of labelled specimens.", _test_file),
}
