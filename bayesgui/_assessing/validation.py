"""The headline classifier, tried on specimens that played no part in making it."""

from dataclasses import dataclass
from functools import reduce

from bayesgui._assessing.calibration import Calibration
from bayesgui._assessing.checks.caution import Caution
from bayesgui._assessing.checks.validation import check_overlap, check_shift
from bayesgui._assessing.diagnostics import Counts, share_of
from bayesgui._assessing.discrimination import counted_auc, scores_for
from bayesgui._assessing.measures import Measure, Share
from bayesgui._assessing.resampling import Trained, confusion_of
from bayesgui._core.arrays import Indices
from bayesgui._core.roc import Curve
from bayesgui._errors import InputError
from bayesgui._fitting.matrix import later_rows
from bayesgui._fitting.new_specimens import NewSpecimens
from bayesgui._fitting.prediction import predict
from bayesgui._fitting.sample import Sample


@dataclass(frozen=True, eq=False)
class Validation:
    origin: str  # of its specimens
    left_out: int  # of another class, or lacking a value
    confusion: Indices
    counts: Counts
    measures: dict[str, Measure]
    error: Share
    curve: Curve | None  # these two need specimens on both sides
    calibration: Calibration | None
    warnings: tuple[Caution, ...]
    unit: str  # what its size counts

    @property
    def size(self) -> int:
        return int(self.confusion.sum())


def set_aside(sample: Sample) -> NewSpecimens | None:
    """Those of the test file, and those that came after the lock."""
    study = sample.study
    parts = [NewSpecimens.of_test_file(sample)] if study.held_out else []
    if study.lock and len(later_rows(study)):
        parts.append(NewSpecimens.after_lock(sample, study.lock.day))
    return reduce(NewSpecimens.followed_by, parts) if parts else None


def validate(trained: Trained) -> Validation | None:
    """None if no specimens have been set aside. Raises `InputError` if they cannot be used."""
    sample, study = trained.sample, trained.sample.study
    if (offered := set_aside(sample)) is None:
        return None
    new = offered.usable(sample)
    if not len(new.labels):
        raise InputError(f"No specimen {new.origin} is of these classes and has every feature in use.")
    points, is_positive = new.values[:, sample.features], new.labels == sample.positive
    predictions = predict(sample, trained.fitted, points)
    confusion = confusion_of(new.labels, predictions.labels, len(sample.classes))
    counts, curve, calibration = Counts.of(confusion, sample.positive), None, None
    measures = counts.measures(study.settings.prevalence)
    if is_positive.any() and not is_positive.all():
        scores = scores_for(trained, points)
        measures["auc"], curve = counted_auc(scores, is_positive), Curve.of(scores, is_positive)
        if trained.fitted.probabilities:
            calibration = Calibration.of(sample, predictions.probabilities[:, sample.positive], is_positive)
    return Validation(
        origin=new.origin,
        unit="subject" if len(set(filter(None, new.subjects))) == len(new.labels) else "specimen",
        left_out=len(offered.labels) - len(new.labels),
        confusion=confusion,
        counts=counts,
        measures=measures,
        error=share_of(confusion.sum() - confusion.trace(), confusion.trace()),
        curve=curve,
        calibration=calibration,
        warnings=(*check_overlap(sample, new), *check_shift(sample, new)),
    )
