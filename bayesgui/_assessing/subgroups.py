"""How the one classifier does in each subgroup, and whether the subgroups really differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._assessing.assess import cross_validated
from bayesgui._assessing.covariates import MOST_LEVELS
from bayesgui._assessing.diagnostics import Counts, IntervalEstimate
from bayesgui._assessing.discrimination import Discrimination, auc_on
from bayesgui._assessing.resampling import Refittable, confusion_of
from bayesgui._core.arrays import Indices, Mask, Vector
from bayesgui._core.group_tests import equal_aucs_p, holm, independence_p
from bayesgui._core.roc import placements
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._preparing.covariates import Covariate, covariates_of
from bayesgui._wording import number

SUBGROUP_MEASURES = ("sensitivity", "specificity", "auc")


class Calls(NamedTuple):
    """What a classifier made of each specimen of a sample."""

    is_called_positive: Mask
    scores: Vector  # NaN for a specimen that could not be called
    efficiency: float  # of a specimen, for the AUC, beside a new one
    is_held_out: bool = False


class Subgroup(NamedTuple):
    column: str
    level: str
    size: int  # its own specimens
    counts: Counts
    measures: dict[str, IntervalEstimate]
    borrows_controls: bool  # it has only positive specimens, and is set against all the others


class SubgroupTest(NamedTuple):
    """A test that one measure is the same at every level of a column."""

    column: str
    measure: str
    p: float
    adjusted_p: float = 1.0  # allowing for all the tests


@dataclass(frozen=True, eq=False)
class Subgroups:
    rows: tuple[Subgroup, ...]
    tests: tuple[SubgroupTest, ...]
    unknown: dict[str, int]  # by column: the specimens that are in none of its subgroups
    passed_over: tuple[str, ...]  # columns with one level, or too many
    at_median: tuple[str, ...]  # columns that were cut there
    is_held_out: bool


def unflattered_calls(refittable: Refittable, discrimination: Discrimination | None) -> Pausing[Calls | None]:
    """From cross-validation, unless neither the marker nor its cut-off owes anything to these specimens."""
    sample, cut_off = refittable.sample, refittable.fitted.cut_off
    if discrimination is None:
        return None
    scores, is_given = (
        discrimination.scores,
        cut_off and cut_off.marker and cut_off.rule.is_given and not sample.is_selected,
    )
    if is_given:
        called = refittable.fitted.calls(sample.model.points)
    elif held_out := (yield from cross_validated(refittable)):
        called = np.nan_to_num(held_out.scores, nan=0).argmax(axis=1)
        scores = np.where(held_out.calls.any(axis=1), scores, np.nan)
    else:
        return None
    return Calls(called == sample.positive, scores, discrimination.efficiency, not is_given)


def subgroups_of(sample: Sample, training: Sample, calls: Calls) -> Subgroups | None:
    """The subgroups of `sample`. A number is cut at the median of `training`, so that validation has the same ones."""
    covariates = covariates_of(sample.study)
    if not (wanted := [each for each in sample.study.settings.subgroups if each.column in covariates]):
        return None
    is_positive, is_called = sample.labels == sample.positive, ~np.isnan(calls.scores)
    rows, tests, unknown, passed_over = [], list[SubgroupTest](), {}, []
    for column, cuts in ((each.column, each.cuts) for each in wanted):
        members = _members(covariates[column], cuts, sample.rows, training.rows)
        members = {level: each & is_called for level, each in members.items() if (each & is_called).any()}
        if not members or len(members) > MOST_LEVELS or (len(members) == 1 and sample is training):
            passed_over.append(column)
            continue
        controls = ~is_positive & is_called
        own = [_subgroup(column, level, each, controls, sample, calls) for level, each in members.items()]
        rows += own
        tests += _tests(own, [(calls.scores[each], is_positive[each]) for each in members.values()], calls.efficiency)
        counted = is_called & is_positive if all(each.borrows_controls for each in own) else is_called
        unknown[column] = int(np.sum(counted & ~np.any(list(members.values()), axis=0)))
    adjusted = holm([each.p for each in tests]).tolist()
    tests = [each._replace(adjusted_p=p) for each, p in zip(tests, adjusted, strict=True)]
    at_median = [each.column for each in wanted if _is_cut_at_median(covariates[each.column], each.cuts, training.rows)]
    return Subgroups(tuple(rows), tuple(tests), unknown, tuple(passed_over), tuple(at_median), calls.is_held_out)


def _is_cut_at_median(covariate: Covariate, cuts: Sequence[float], training: Indices) -> bool:
    values = covariate.values[training]
    return not (covariate.levels or cuts) and len(np.unique(values[~np.isnan(values)])) > 2


def _members(covariate: Covariate, cuts: Sequence[float], rows: Indices, training: Indices) -> dict[str, Mask]:
    """Which of `rows` are in each subgroup, by its name."""
    values, seen = covariate.values[rows], covariate.values[training]
    seen = seen[~np.isnan(seen)]
    if cuts and covariate.numbers is not None:
        values = covariate.numbers[rows]
    elif covariate.levels:
        return {level: values == code for code, level in enumerate(covariate.levels)}
    if _is_cut_at_median(covariate, cuts, training):
        median = float(np.median(seen))
        cuts = [median if median < seen.max() else seen[seen < median].max()]
    elif not cuts:  # such as two doses
        return {number(each, 8): values == each for each in np.unique(values[~np.isnan(values)])}
    texts = [number(each, 8) for each in cuts]
    names = [f"≤ {texts[0]}", *(f"> {low}, ≤ {high}" for low, high in pairwise(texts)), f"> {texts[-1]}"]
    edges = pairwise([-np.inf, *cuts, np.inf])
    return {name: (values > low) & (values <= high) for name, (low, high) in zip(names, edges, strict=True)}


def _subgroup(column: str, level: str, own: Mask, controls: Mask, sample: Sample, calls: Calls) -> Subgroup:
    borrows = bool(controls.any() and not (own & controls).any())
    counted = own | controls if borrows else own
    is_positive, called = ~controls[counted], calls.is_called_positive[counted]
    counts = Counts.of(confusion_of(is_positive * 1, called * 1, 2), 1)
    measures = {
        name: each for name, each in counts.measures(None, sample.information).items() if name in SUBGROUP_MEASURES
    }
    if all(counts.sizes):
        measures["auc"] = auc_on(calls.scores[counted], is_positive, sample.subjects[counted], calls.efficiency)
    return Subgroup(column, level, int(own.sum()), counts, measures, borrows)


def _tests(
    subgroups: Sequence[Subgroup], scored: Sequence[tuple[Vector, Mask]], efficiency: float
) -> Iterator[SubgroupTest]:
    """For each measure that at least two subgroups have of their own. Borrowed controls count for none."""
    scores = [own for own, _ in scored]
    column, whole = subgroups[0].column, [each for each in subgroups if not each.borrows_controls]
    tables = {
        "sensitivity": [each.counts[:2] for each in subgroups],
        "specificity": [each.counts[2:] for each in whole],
    }
    for measure, table in tables.items():
        if sum(map(any, table)) > 1:
            yield SubgroupTest(column, measure, independence_p(np.array(table)))
    if len(compared := [each for each in whole if "auc" in each.measures]) > 1:
        aucs, sizes = [each.measures["auc"].value for each in compared], [each.counts.sizes for each in compared]
        positives, negatives = efficiency * np.array(sizes).T
        yield SubgroupTest(
            column, "auc", equal_aucs_p(np.array(aucs), positives, negatives, _placement_spreads(scored))
        )
    elif not whole and len(scores) > 1 and np.ptp(np.concatenate(scores)):  # against the same controls, as for stages
        yield SubgroupTest(column, "auc", float(scipy.stats.kruskal(*scores).pvalue))


def _placement_spreads(scored: Sequence[tuple[Vector, Mask]]) -> tuple[float, float]:
    """The variance of the placements within the subgroups, of the positives and of the others."""
    both = [(placements(scores, sides), sides) for scores, sides in scored if 0 < sides.sum() < len(sides)]
    groups = ([placed[sides == side] for placed, sides in both] for side in (True, False))
    first, second = (
        sum(len(own) * own.var() for own in side) / max(sum(len(own) - 1 for own in side), 1) for side in groups
    )
    return first, second
