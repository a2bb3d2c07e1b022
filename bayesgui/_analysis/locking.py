"""Locking a classifier: fitting it for the last time, and storing it with its estimate."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from bayesgui._analysis.pipeline import effort_for, refined
from bayesgui._assessing.assess import cross_validated
from bayesgui._assessing.diagnostics import positive_or_not_loss
from bayesgui._assessing.estimators import resample_for
from bayesgui._assessing.grey_zone import assess_ends
from bayesgui._assessing.replicates_and_batches import held_out_batches
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.rules import error_loss
from bayesgui._fitting.headline import fit_headline, predictor_of
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited
from bayesgui._preparing.matrix import eligible_rows
from bayesgui._reviewing import refuse_if_unanswered
from bayesgui._stopping.verdict import assess_test
from bayesgui._study import edits
from bayesgui._study.lock import Lock, LockedClassifier
from bayesgui._study.scorers import BeliefScorer
from bayesgui._study.study import Study


def new_lock(study: Study, day: date) -> Iterator[tuple[Lock, str] | None]:
    """A job that gives the lock and the name of its positive class, for `with_lock`."""
    refuse_if_unanswered(study)
    sample = Sample.of(study)
    classifier = yield from locked_classifier(sample)
    yield Lock(_known_keys(study), day, classifier), sample.class_names[sample.positive]


def with_lock(study: Study, lock: Lock, positive_class: str) -> Study:
    """The positive class is stated, so that renaming a class cannot turn the guess round."""
    return study if study.lock else replace(edits.configure(study, positive_class=positive_class), lock=lock)


def locked_classifier(sample: Sample) -> Pausing[LockedClassifier]:
    """The headline's classifier, with everything that it would otherwise have to be fitted again for."""
    headline, class_count = fit_headline(sample), len(sample.classes)
    refittable = Refittable.of(sample, *headline)
    result = yield from awaited(refined(refittable, gives_verdict=True))
    assessments, one_against_rest = (
        [result.assessment.stored(error_loss(class_count))],
        positive_or_not_loss(class_count, sample.positive),
    )
    if class_count > 2:
        assessed = yield from assess_test(refittable, result.assessment, effort_for(sample))
        assessments.append(assessed.wrong_side.stored(one_against_rest))
    if result.cost_assessment and sample.costs is not None:
        assessments.append(result.cost_assessment.stored(sample.costs))
    held_out, ends = (yield from cross_validated(refittable)), (yield from assess_ends(sample))
    yield from held_out_batches(refittable)
    for estimator in sample.study.settings.estimators:
        yield from resample_for(estimator, [refittable])
    return LockedClassifier(
        predictor=predictor_of(sample, headline),
        trained_on=tuple(sample.keys.tolist()),
        prior=BeliefScorer.of(sample.model.prior),
        assessments=tuple(assessments),
        grey_zone=tuple(end.stored(one_against_rest) for end in ends),
        check=(held_out.stored, held_out.turns) if held_out else None,
        resamplings=refittable.resamplings(),
        fates=tuple(sample.classes[sample.labels].tolist()) if sample.study.settings.follow_up else (),
        pilot_worth=sample.model.pilot_worth,
    )


def _known_keys(study: Study) -> tuple[int, ...]:
    """Also those that lack a value: had they been measured since, they would not be a fair test."""
    named = {name for contrast in study.settings.contrasts for name in contrast.positive + contrast.negative}
    compared = [label for label, group in enumerate(study.classes) if named & {group.name, *group.aliases}]
    in_contrasts = np.isin(study.specimens.labels, compared) & study.takes_part & ~study.is_set_aside
    rows = np.union1d(eligible_rows(study), np.flatnonzero(in_contrasts))
    return tuple(study.with_replicates(study.specimens.keys[rows]).tolist())
