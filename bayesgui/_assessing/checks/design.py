"""Checks of the study's design: are the rows of separate subjects, and were the classes measured alike?"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy

from bayesgui._assessing.assess import Assessment
from bayesgui._assessing.checks.distributions import is_code
from bayesgui._assessing.checks.prior import SPECIMENS_PER_BIN
from bayesgui._assessing.checks.warning import USE_BINS, StudyWarning
from bayesgui._assessing.replicates_and_batches import Batches
from bayesgui._core.arrays import Indices
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.matrix import batches_of
from bayesgui._reviewing.matter import Fix
from bayesgui._study import recipe_edits
from bayesgui._study.prior import UniformBins
from bayesgui._study.specimens import Origin
from bayesgui._wording import counted, error_text, listed, number, percent

# Limits on Youden's index, for telling a class from the rest by the batch alone.
_CONFOUNDED, _UNEVEN = 0.7, 0.3
_LEVEL = 0.05
_UNNAMED_SHARE = 1 / 3
_TIED_SHARE, _SERIOUS_TIED_SHARE = 0.12, 0.35


def check_subjects(sample: Sample) -> Iterator[StudyWarning]:
    study = sample.study
    if not (columns := study.settings.subject_columns):
        return
    is_unnamed = np.array([not study.subject_names[row] for row in sample.rows.tolist()])
    if count := int(np.count_nonzero(is_unnamed & (study.specimens.origins[sample.rows] == Origin.IMPORTED))):
        facts = {"columns": listed(columns), "rows": counted(count, "imported row")}
        keys = tuple(sample.keys[is_unnamed].tolist())
        yield StudyWarning("no_subject", facts, count > _UNNAMED_SHARE * len(sample), None, keys)


def check_batches(sample: Sample) -> Iterator[StudyWarning]:
    names, batches = batches_of(sample.study, sample.rows)
    if len(names) < 2 or len(np.unique(sample.labels)) < len(sample.classes):
        return
    sides = [sample.positive] if len(sample.classes) == 2 else range(len(sample.classes))
    # Rows that name no batch are one more, as they too were measured somewhere.
    found = {label: _imbalance(batches % (len(names) + 1), sample.labels == label) for label in sides}
    unlikely = {label: index for label, (index, p) in found.items() if p < _LEVEL / len(sides) and index >= _UNEVEN}
    if not unlikely:
        return
    label, column = max(unlikely, key=unlikely.__getitem__), sample.study.settings.batch_column
    inside, name = sample.labels == label, sample.class_names[label]
    shares = [
        f"{batch}: {np.count_nonzero(inside[batches == at]):,} of {np.count_nonzero(batches == at):,}"
        for at, batch in enumerate(names)
    ]
    facts = {"name": name, "column": column, "shares": listed(shares, 5)}
    if unlikely[label] >= _CONFOUNDED:
        denial = Fix(f"{column} is no batch", partial(recipe_edits.set_batches, column=None))
        yield StudyWarning("batch_is_class", facts, serious=True, denial=denial)
    else:
        yield StudyWarning("uneven_batches", facts)


def check_batch_error(sample: Sample, batches: Batches | None, headline: Assessment) -> Iterator[StudyWarning]:
    if not batches or batches.error is None:
        return
    usual = headline.estimate.overall
    noise = math.sqrt(batches.error * (1 - batches.error) / len(sample))
    if batches.error > max(usual.interval[1], usual.mean + 2 * noise):
        facts = {"column": batches.column, "error": percent(batches.error, 0), "usual": error_text(usual)}
        yield StudyWarning("batch_effect", facts)


def _imbalance(batches: Indices, is_inside: np.ndarray) -> tuple[float, float]:
    """The best Youden's index that batches alone can reach, and Pearson's p for it."""
    counts = np.array([np.bincount(batches[side], minlength=batches.max() + 1) for side in (is_inside, ~is_inside)])
    counts = counts[:, counts.any(axis=0)]
    shares, p = (
        counts / counts.sum(axis=1, keepdims=True),
        scipy.stats.chi2_contingency(counts, correction=False).pvalue,
    )
    return float(np.abs(shares[0] - shares[1]).sum() / 2), float(p)


def check_ties(sample: Sample) -> Iterator[StudyWarning]:
    if sample.model.spec.is_discrete:
        return
    piles = []
    for feature, column in zip(sample.model.features, sample.points.T, strict=True):
        # Levels and codes are ties by nature, which only a trusted model cannot bear.
        if not feature.is_numeric or (is_code(column) and not sample.study.trusts_model):
            continue
        column = column[~np.isnan(column)]
        values, counts = np.unique(column, return_counts=True)
        end = 0 if counts[0] >= counts[-1] else -1
        # Rounding makes ties everywhere; a limit piles them at one end.
        usual = np.median(counts[1:-1].tolist() or 0)
        if counts[end] >= max(4, _TIED_SHARE * len(column)) and counts[end] >= 2 * usual:
            piles.append((int(counts[end]), f"{feature.name} at {number(values[end])}"))
    if piles:
        most = max(piles)[0]
        facts = {"most": most, "piles": [text for _, text in piles]}
        if not sample.study.trusts_model:
            yield StudyWarning("ties/allowed", facts)
            return
        affordable = SPECIMENS_PER_BIN * UniformBins().bins ** len(sample.features) <= len(sample)
        yield StudyWarning("ties", facts, most >= _SERIOUS_TIED_SHARE * len(sample), USE_BINS if affordable else None)
