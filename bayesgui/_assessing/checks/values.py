"""Checks of the gaps: do they follow the class, and which specimens are left out for want of a value?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy

from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.gaps import gap_counts
from bayesgui._core.arrays import Indices, Mask
from bayesgui._core.marker_statistics import marker_statistics
from bayesgui._errors import Remedy
from bayesgui._fitting.sample import Sample
from bayesgui._reviewing.matter import Fix
from bayesgui._reviewing.values import TREAT_LIMITS
from bayesgui._study import recipe_edits
from bayesgui._study.detection_limits import beyond_limits, odd_cells
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed

_LEFT_OUT_SHARE = 0.1
_USE_EVERY_SPECIMEN = Fix("Use every specimen", partial(recipe_edits.set_recipes, complete_only=False))
_UNEQUAL_SHARE, _LEVEL = 0.15, 0.05
_LEVEL_OF_GAPS = 0.01  # for all markers and classes together


def check_left_out(sample: Sample) -> Iterator[StudyWarning]:
    study, offered = sample.study, sample.offered_rows
    is_lacking = ~np.isin(offered, sample.rows)
    keys, is_beyond = study.specimens.keys, beyond_limits(study)[:, study.inputs_of(sample.features)].any(axis=1)
    treatable = set() if study.preparation.treats_limits else set(keys[is_beyond].tolist())
    lacking = study.replicate_rows(offered[is_lacking])
    unequal = _unequal_loss(study, study.specimens.labels[offered], is_lacking)
    if unequal or is_lacking.sum() > _LEFT_OUT_SHARE * len(offered):
        gaps = np.isnan(sample.values_of(offered[is_lacking]))
        remedies, fix = _remedies_for_gaps(sample, bool(treatable.intersection(keys[lacking].tolist())))
        counts = unequal or {"lacking": int(is_lacking.sum()), "offered": counted(len(offered), sample.unit)}
        facts = {**counts, "causes": _causes(sample, gaps, lacking), "remedies": remedies}
        key = "left_out/unequal" if unequal else "left_out"
        yield StudyWarning(key, facts, bool(unequal), fix, tuple(keys[lacking].tolist()))
    if partly := treatable.intersection(keys[study.replicate_rows(sample.rows)].tolist()):
        facts = {"rows": counted(len(partly), "row")}
        yield StudyWarning("limits_ignored", facts, False, TREAT_LIMITS, tuple(sorted(partly)))


def _causes(sample: Sample, gaps: Mask, rows: Indices) -> str:
    """The columns that these rows lack, the worst first, each with any text that stands in its cells."""
    study, lacking = sample.study, set(rows.tolist())
    features, counts = sample.features, gaps.sum(axis=0)
    if study.preparation.normalisation or study.preparation.formulas:  # the gap may be in what they are made from
        inputs = np.array(study.inputs_of(features))
        raw_counts = np.isnan(sample.recipes.single_values(inputs)[np.unique(study.first_replicate[rows])]).sum(axis=0)
        features, counts = (inputs, raw_counts) if raw_counts.any() else (features, counts)
    texts = {cell.feature: f", as with '{cell.text}'" for cell in reversed(odd_cells(study)) if cell.row in lacking}
    worst = [at for at in np.argsort(-counts, kind="stable").tolist() if counts[at]]
    return listed(
        [f"{study.features[features[at]].name} (in {counts[at]:,}{texts.get(features[at], '')})" for at in worst]
    )


def _remedies_for_gaps(sample: Sample, has_limits: bool) -> tuple[tuple[Remedy, ...], Fix | None]:
    if has_limits:
        return (Remedy.LIMITS, Remedy.SUBSTITUTE), TREAT_LIMITS
    if sample.is_validation:  # the classifier is not to be changed for their sake
        return (), None
    if sample.study.preparation.complete_only and len(sample.features) > 1:
        return (Remedy.COMPLETE_ONLY,), _USE_EVERY_SPECIMEN
    return (Remedy.FEATURES,), None


def _unequal_loss(study: Study, labels: Indices, is_lacking: Mask) -> dict[str, Any]:
    """The counts of a class that loses clearly more specimens than the rest, by Fisher's exact test; or nothing."""
    classes = np.unique(labels).tolist()
    for label in classes if is_lacking.any() and len(classes) > 1 else ():
        own, rest = is_lacking[labels == label], is_lacking[labels != label]
        p = scipy.stats.hypergeom.sf(own.sum() - 1, len(labels), is_lacking.sum(), len(own))
        if own.mean() - rest.mean() >= _UNEQUAL_SHARE and p < _LEVEL / len(classes):
            counts = {"own": int(own.sum()), "size": len(own), "rest": int(rest.sum()), "rest_size": len(rest)}
            return {"name": study.classes[label].name, **counts}
    return {}


def check_gaps(sample: Sample) -> Iterator[StudyWarning]:
    """Find a class that lacks some markers far more often than the others do, by Fisher's exact test."""
    counts, sizes = gap_counts(sample), np.bincount(sample.labels, minlength=len(sample.classes))[:, None]
    totals, others = counts.sum(axis=0), len(sample) - sizes
    if not totals.any() or not others.all():
        return
    excess = counts / np.maximum(sizes, 1) - (totals - counts) / others
    p = scipy.stats.hypergeom.sf(counts - 1, len(sample), totals, sizes) * len(sizes) * np.count_nonzero(totals)
    is_unequal = (p < _LEVEL_OF_GAPS) & (excess >= _UNEQUAL_SHARE)
    if not is_unequal.any():
        is_unequal = _by_number_of_gaps(sample)[:, None] & (excess > 0)
    if is_unequal.any():
        label = int(np.where(is_unequal, excess, 0).max(axis=1).argmax())
        features = [at for at in np.argsort(-excess[label]).tolist() if is_unequal[label, at]]
        worst = features[0]
        facts = {
            "name": sample.class_names[label],
            "markers": listed([sample.feature_names[at] for at in features], 4),
            "worst": sample.feature_names[worst],
            "own": f"{counts[label, worst]:,} of {sizes[label, 0]:,}",
            "rest": f"{totals[worst] - counts[label, worst]:,} of {others[label, 0]:,}",
        }
        yield StudyWarning("gaps_follow_class", facts)


def _by_number_of_gaps(sample: Sample) -> Mask:
    """The classes whose specimens have clearly more gaps in all, though no one marker shows it."""
    gaps = np.isnan(sample.points).sum(axis=1, keepdims=True) * 1.0
    tests = [marker_statistics(gaps, sample.labels == label) for label in range(len(sample.classes))]
    return np.array(
        [
            test.sign[0] > 0 and test.auc[0] > 0.5 + _UNEQUAL_SHARE and test.p[0] < _LEVEL_OF_GAPS / len(tests)
            for test in tests
        ]
    )
