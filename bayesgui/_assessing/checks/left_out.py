"""Are values missing for a reason?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bayesgui._assessing.checks.caution import FILL_IN, TREAT_LIMITS, Caution, Fix
from bayesgui._core.arrays import Indices, Vector
from bayesgui._errors import Advice, Remedy
from bayesgui._fitting.matrix import eligible_rows, measurements_of
from bayesgui._fitting.sample import Sample
from bayesgui._study import edits
from bayesgui._study.preparation import MOST_FILLED_IN
from bayesgui._study.study import Study
from bayesgui._study.substitution import beyond_limits
from bayesgui._wording import counted, listed

_LEFT_OUT_SHARE = 0.1
_UNEQUAL_SHARE, _LEVEL = 0.15, 0.05
_FAR_FROM_LIMIT = 0.25  # the share of the measured values that are nearer to it


def check_left_out(sample: Sample) -> Iterator[Caution]:
    study, eligible = sample.study, eligible_rows(sample.study)
    is_lacking = ~np.isin(eligible, sample.rows)
    keys, is_beyond = study.specimens.keys, beyond_limits(study)[:, study.inputs_of(sample.features)].any(axis=1)
    treatable = set() if study.preparation.treats_limits else set(keys[is_beyond].tolist())
    lacking = study.rows_led_by(eligible[is_lacking])
    remedies, fix = _ways_on(sample, bool(treatable.intersection(keys[lacking].tolist())), float(is_lacking.mean()))
    if unequal := _unequal_loss(study, study.specimens.labels[eligible], is_lacking):
        message = (
            f"Values are lacking far more often in one class: {unequal}. Those that remain are not typical of it, as "
            "when its lowest values are all below a limit."
        )
        yield Caution("left_out", Advice(message, *remedies), True, fix, tuple(keys[lacking].tolist()))
    elif is_lacking.mean() > _LEFT_OUT_SHARE:
        message = (
            f"{is_lacking.sum():,} of {counted(len(eligible), sample.unit)} lack a value and are left out. The result "
            "holds only for specimens that can be measured."
        )
        yield Caution("left_out", Advice(message, *remedies), False, fix, tuple(keys[lacking].tolist()))
    if partly := treatable.intersection(keys[study.rows_led_by(sample.rows)].tolist()):
        message = (
            f"A value beyond a detection limit was passed over in {counted(len(partly), 'row')}. An average or a sum "
            "of the other values alone leans away from that limit."
        )
        yield Caution("limits_ignored", Advice(message, Remedy.LIMITS), False, TREAT_LIMITS, tuple(sorted(partly)))


def check_failed_replicates(sample: Sample) -> Iterator[Caution]:
    """A value beyond a limit beside replicates that are nowhere near it is more likely a well that failed."""
    study = sample.study
    if not study.preparation.treats_limits or study.is_leader.all():
        return
    rows, features = study.rows_led_by(sample.rows), sample.measured_inputs
    values, is_beyond = measurements_of(study, rows, features), beyond_limits(study)[:, features][rows]
    measured, leaders = np.where(is_beyond, np.nan, values), study.leaders[rows]
    failed = [
        (row, column)
        for row, column in np.argwhere(is_beyond).tolist()
        if _is_far(values[row, column], measured[leaders == leaders[row], column], measured[:, column])
    ]
    if failed:
        places = sorted({row for row, _ in failed})
        keys = tuple(study.specimens.keys[rows[places]].tolist())
        names = [study.features[features[column]].name for column in sorted({column for _, column in failed})]
        message = (
            f"In {counted(len(keys), 'row')}, {listed(names)} lies beyond a detection limit, though the replicates are "
            "far from it. If a well failed, the number that it was given drags the subject's average."
        )
        fix = Fix("Exclude those rows", partial(edits.exclude, keys=keys, reason="a replicate failed"))
        keeps_every_subject = np.isin(leaders, np.delete(leaders, places)).all()
        yield Caution("failed_replicates", message, False, fix if keeps_every_subject else None, keys)


def _is_far(stand_in: float, replicates: Vector, everyone: Vector) -> bool:
    replicates, everyone = replicates[~np.isnan(replicates)], everyone[~np.isnan(everyone)]
    if not len(replicates):
        return False
    return bool(np.mean(np.abs(everyone - stand_in) < np.abs(replicates - stand_in).min()) > _FAR_FROM_LIMIT)


def _ways_on(sample: Sample, has_limits: bool, share: float) -> tuple[tuple[Remedy, ...], Fix | None]:
    if has_limits:
        return (Remedy.LIMITS,), TREAT_LIMITS
    if (
        not sample.study.preparation.fills_in
        and share <= MOST_FILLED_IN * len(sample.features)
        and len(sample.features) > 1
    ):
        return (Remedy.FILL_IN, Remedy.FEATURES), FILL_IN
    return (Remedy.FEATURES,), None


def _unequal_loss(study: Study, labels: Indices, is_lacking: np.ndarray) -> str:
    """By Fisher's exact test of each class against the rest; empty if none loses clearly more."""
    classes = np.unique(labels).tolist()
    for label in classes if is_lacking.any() and len(classes) > 1 else ():
        own, rest = is_lacking[labels == label], is_lacking[labels != label]
        if own.mean() - rest.mean() >= _UNEQUAL_SHARE:
            from scipy import stats

            if stats.hypergeom.sf(own.sum() - 1, len(labels), is_lacking.sum(), len(own)) < _LEVEL / len(classes):
                name = study.classes[label].name
                return (
                    f"{own.sum():,} of {len(own):,} '{name}' are left out, and {rest.sum():,} of {len(rest):,} others"
                )
    return ""
