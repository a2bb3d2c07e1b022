"""Checks of the gaps: which specimens are left out for want of a value, and is that for a reason?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from bayesgui._assessing.checks.warning import FILL_IN, StudyWarning
from bayesgui._core.arrays import Indices, Mask
from bayesgui._errors import Remedy
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.matrix import complete_rows, recipes_of
from bayesgui._reviewing.matter import Fix
from bayesgui._reviewing.values import TREAT_LIMITS
from bayesgui._study import edits
from bayesgui._study.detection_limits import beyond_limits, odd_cells
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed

_LEFT_OUT_SHARE, _WORTHWHILE_SHARE = 0.1, 0.5
_UNEQUAL_SHARE, _LEVEL = 0.15, 0.05


def check_left_out(sample: Sample) -> Iterator[StudyWarning]:
    study, offered = sample.study, sample.offered_rows
    is_lacking = ~np.isin(offered, sample.rows)
    keys, is_beyond = study.specimens.keys, beyond_limits(study)[:, study.inputs_of(sample.features)].any(axis=1)
    treatable = set() if study.preparation.treats_limits else set(keys[is_beyond].tolist())
    lacking = study.replicate_rows(offered[is_lacking])
    unequal = _unequal_loss(study, study.specimens.labels[offered], is_lacking)
    if unequal or is_lacking.sum() > _LEFT_OUT_SHARE * len(offered):
        gaps = np.isnan(sample.values_of(offered[is_lacking]))
        remedies, fix = _remedies_for_gaps(sample, gaps, bool(treatable.intersection(keys[lacking].tolist())))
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


def _remedies_for_gaps(sample: Sample, gaps: Mask, has_limits: bool) -> tuple[tuple[Remedy, ...], Fix | None]:
    """The remedies for these `gaps`, with a fix only if it brings back a good share of the specimens."""
    study = sample.study
    if has_limits:
        return (Remedy.LIMITS, Remedy.SUBSTITUTE), TREAT_LIMITS
    if sample.is_validation:  # the classifier is not to be changed for their sake
        return (), None
    if not study.preparation.fills_in and len(sample.features) > 1:
        filled = complete_rows(recipes_of(FILL_IN.edit(study)), sample.offered_rows, sample.features)
        if len(filled) - len(sample) >= _WORTHWHILE_SHARE * len(gaps):
            return (Remedy.FILL_IN, Remedy.FEATURES), FILL_IN
    sparse = gaps.sum(axis=0) > _LEFT_OUT_SHARE * len(sample.offered_rows)
    is_headline = set(sample.features.tolist()) == set(study.used_features)
    if is_headline and not sparse.all() and gaps[:, ~sparse].any(axis=1).mean() <= 1 - _WORTHWHILE_SHARE:
        names = listed([study.features[each].name for each in sample.features[sparse]], 3)
        return (Remedy.FEATURES,), Fix(
            f"Drop {names}", partial(edits.use_features, features=sample.features[~sparse].tolist())
        )
    return (Remedy.FEATURES,), None


def _unequal_loss(study: Study, labels: Indices, is_lacking: Mask) -> dict[str, Any]:
    """The counts of a class that loses clearly more specimens than the rest, by Fisher's exact test; or nothing."""
    classes = np.unique(labels).tolist()
    for label in classes if is_lacking.any() and len(classes) > 1 else ():
        own, rest = is_lacking[labels == label], is_lacking[labels != label]
        if own.mean() - rest.mean() >= _UNEQUAL_SHARE:
            from scipy import stats

            if stats.hypergeom.sf(own.sum() - 1, len(labels), is_lacking.sum(), len(own)) < _LEVEL / len(classes):
                counts = {"own": int(own.sum()), "size": len(own), "rest": int(rest.sum()), "rest_size": len(rest)}
                return {"name": study.classes[label].name, **counts}
    return {}
