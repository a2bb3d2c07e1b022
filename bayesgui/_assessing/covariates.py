"""Is it the markers, or who was studied? The covariates' balance, the adjusted AUC, and what the markers add."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from bayesgui._assessing.assess import checking_folds
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.discrimination import (
    FITTED_EFFICIENCY,
    Discrimination,
    auc_from_placements,
    auc_on,
    marker_sign,
    mean_by_specimen,
    paired_variance,
)
from bayesgui._assessing.resampling import Refittable, Split
from bayesgui._core.adjustment import (
    MOST_EXPLAINED,
    AdjustedAucs,
    adjusted_aucs,
    covariate_terms,
    discriminant_scores,
    explained_share,
    on_additive_scale,
    within_class_p,
)
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.group_tests import holm, independence_p, standardised_difference, standardised_difference_of_counts
from bayesgui._core.intervals import Z_LIMITS
from bayesgui._core.marker_statistics import marker_statistics
from bayesgui._core.paired import has_pairs, paired_p_values
from bayesgui._core.roc import placements
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing
from bayesgui._preparing.covariates import Covariate, covariates_of
from bayesgui._preparing.matrix import subjects_of
from bayesgui._study import edits
from bayesgui._study.covariate_edits import covariate_names
from bayesgui._study.gap_models import GaussianGaps
from bayesgui._study.study import Study

# Whether a covariate is adjusted for, and if not, why.
CovariateStatus: TypeAlias = Literal[
    "adjusted",
    "constant",
    "blank in a class",
    "too many levels",
    "consequence",
    "not chosen",
    "whole classifier",  # the classifier has no marker, so there is nothing to adjust
    "often missing",
    "too few specimens",
]
UNUSABLE: tuple[CovariateStatus, ...] = ("constant", "blank in a class", "too many levels")
CROWDED_OUT: tuple[CovariateStatus, ...] = ("often missing", "too few specimens")  # these are checked one at a time
LEVEL = 0.05
MOST_LEVELS = 30
_FEWEST_KNOWN = 3  # in each class
_SPECIMENS_PER_LEVEL, _SPECIMENS_PER_TERM = 3, 4
_LEAST_KEPT = 2 / 3  # of the specimens, once those that lack a covariate are left out
_MOST_PLOTTED = 2000


class Balance(NamedTuple):
    """How one covariate is spread over the classes. The figures set the positive class against the rest."""

    name: str
    levels: tuple[str, ...]
    by_class: Matrix  # each class's counts of the levels, or its three quartiles
    by_side: Matrix  # the same, for the positive class and the rest
    known: int
    status: CovariateStatus
    unread: tuple[str, ...]
    difference: float | None = None  # standardised
    p: float | None = None
    explained: float = 0.0  # the share of the class that it explains

    @property
    def differs(self) -> bool:
        return self.p is not None and self.p < LEVEL

    @property
    def hardly_overlaps(self) -> bool:
        return self.differs and self.explained >= MOST_EXPLAINED


class Adjustment(NamedTuple):
    """The classifier's AUC before and after adjusting, on the specimens that have these covariates."""

    names: tuple[str, ...]
    size: int
    plain: IntervalEstimate
    adjusted: IntervalEstimate | None  # None where the classes hardly overlap in them
    explaining: tuple[str, ...]  # those that differ between the classes, and also predict the score within them
    unmatched: int  # specimens at a level that the other class lacks, which tell nothing of the classes

    @property
    def takes_evidence_away(self) -> bool:
        """Adjusting widens any interval, so one that reaches 0.5 counts only with a covariate to explain it."""
        return bool(self.explaining and self.adjusted and self.adjusted.interval[0] <= 0.5 < self.plain.interval[0])


class AddedValue(NamedTuple):
    """Cross-validated AUCs of the covariates alone and with the markers."""

    size: int
    alone: IntervalEstimate
    together: IntervalEstimate
    added: IntervalEstimate  # over the covariates alone, or over chance if they do worse


class ScoresByCovariate(NamedTuple):
    """The points of a chart: the classifier's score against the covariate that most needs adjusting for."""

    covariate: Balance
    marker: str  # if the score is a lone marker's own value
    values: Vector
    scores: Vector
    is_positive: Mask


@dataclass(frozen=True, eq=False)
class Covariates:
    balance: tuple[Balance, ...]
    is_paired: bool
    unexamined: int  # covariates beyond `MOST_COVARIATES`
    adjustment: Adjustment | None = None
    one_by_one: tuple[Adjustment, ...] = ()  # for those that differ, but are `CROWDED_OUT`
    added: AddedValue | None = None
    plotted: ScoresByCovariate | None = None

    def named(self, names: Sequence[str]) -> list[Balance]:
        return [each for each in self.balance if each.name in names]

    @property
    def differing(self) -> list[Balance]:
        """The covariates in which the classes differ, allowing for how many were tested; the clearest first."""
        tested = sorted((each for each in self.balance if each.p is not None), key=lambda each: each.p or 0)
        return [each for each, p in zip(tested, holm([each.p or 0 for each in tested]), strict=True) if p < LEVEL]


def balance_of(study: Study, rows: Indices, labels: Indices, positive: int) -> list[Balance]:
    """Each covariate's balance on these `rows`, with the choice of those to adjust for."""
    covariates, subjects = covariates_of(study), subjects_of(study, rows)
    count = int(labels.max()) + 1
    balance = {name: _balance(each, rows, labels, positive, subjects, count) for name, each in covariates.items()}
    settings, has_all, terms = study.settings, np.ones(len(rows), bool), 0
    has_marker = not set(study.used_feature_names) <= covariates.keys()
    # The least balanced come first, as there may not be specimens for all.
    for each in sorted((each for each in balance.values() if each.p is not None), key=lambda each: each.p or 0):
        covariate = covariates[each.name]
        known = has_all & ~np.isnan(covariate.values[rows])
        more = covariate_terms(covariate.values[rows][known], covariate.is_categorical).shape[1] if known.any() else 0
        reasons: dict[CovariateStatus, bool] = {
            "consequence": each.name in settings.consequences,
            "not chosen": settings.adjust_for is not None and each.name not in settings.adjust_for,
            "whole classifier": not has_marker and each.name in study.used_feature_names,
            "often missing": settings.adjust_for is None and known.mean() < _LEAST_KEPT,
            "too few specimens": (terms + more) * _SPECIMENS_PER_TERM > known.sum()
            or np.bincount(labels[known] == positive, minlength=2).min() < _FEWEST_KNOWN,
        }
        if reason := next((key for key, applies in reasons.items() if applies), None):
            balance[each.name] = each._replace(status=reason)
        else:
            has_all, terms = known, terms + more
    return list(balance.values())


def balance_in_validation(new: Sample) -> tuple[Balance, ...]:
    """Of the covariates that these specimens have. Nothing is adjusted for among them."""
    found = (
        _balance(each, new.rows, new.labels, new.positive, new.subjects, len(new.classes))
        for each in covariates_of(new.study).values()
    )
    return tuple(each for each in found if each.known)


def _balance(
    covariate: Covariate, rows: Indices, labels: Indices, positive: int, subjects: Indices, class_count: int
) -> Balance:
    known = ~np.isnan(covariate.values[rows])
    values, labels, subjects = covariate.values[rows][known], labels[known], subjects[known]
    is_positive, distinct = labels == positive, np.unique(values)

    def summaries(*groups: Mask) -> Matrix:
        if covariate.levels:
            return np.array([np.bincount(values[each].astype(int), minlength=len(covariate.levels)) for each in groups])
        return np.array([np.quantile(values[each] if each.any() else np.nan, [0.25, 0.5, 0.75]) for each in groups])

    by_class, by_side = (
        summaries(*(labels == each for each in range(class_count))),
        summaries(is_positive, ~is_positive),
    )
    found = Balance(covariate.name, covariate.levels, by_class, by_side, len(values), "adjusted", covariate.unread)
    if min(is_positive.sum(), (~is_positive).sum()) < _FEWEST_KNOWN:
        return found._replace(status="blank in a class")
    if len(distinct) == 1:
        return found._replace(status="constant")
    if covariate.is_categorical and len(distinct) > min(max(len(values) / _SPECIMENS_PER_LEVEL, 2), MOST_LEVELS):
        return found._replace(status="too many levels")
    if not covariate.is_categorical:
        difference = standardised_difference(values[is_positive], values[~is_positive])
        p = rank_test_p(values[:, None], is_positive, subjects).item()
    else:
        counts = by_side.astype(int)
        difference, p = standardised_difference_of_counts(counts), independence_p(counts)
        if has_pairs(is_positive, subjects):  # McNemar's test of each level, with Bonferroni's allowance
            by_level = paired_p_values((values[:, None] == distinct) * 1.0, is_positive, subjects)
            p = min(float(by_level.min()) * (len(distinct) if len(distinct) > 2 else 1), 1)
    explained = explained_share(covariate_terms(values, covariate.is_categorical), is_positive)
    return found._replace(difference=difference, p=p, explained=explained)


def rank_test_p(values: Matrix, is_positive: Mask, subjects: Indices) -> Vector:
    if has_pairs(is_positive, subjects):
        return paired_p_values(values, is_positive, subjects)
    return np.nan_to_num(marker_statistics(values, is_positive).p, nan=1)


def adjust_columns(
    study: Study, rows: Indices, values: Matrix, is_positive: Mask, names: Sequence[str], efficiency: float = 1.0
) -> AdjustedAucs:
    """The AUC of each column of `values`, adjusted for the covariates with these `names`."""
    covariates = [covariates_of(study)[name] for name in names]
    known = _having(covariates, rows)
    terms, subjects = _terms(covariates, rows[known], rows[known]), subjects_of(study, rows)
    return adjusted_aucs(values[known], is_positive[known], terms, subjects[known], efficiency)


def assess_covariates(
    refittable: Refittable, discrimination: Discrimination | None, is_brief: bool = False
) -> Pausing[Covariates | None]:
    """None if the study has no covariates. A brief one has just what the warnings need."""
    sample, study = refittable.sample, refittable.sample.study
    if not (covariates := covariates_of(study)):
        return None
    balance = balance_of(study, sample.rows, sample.labels, sample.positive)
    is_paired = has_pairs(sample.labels == sample.positive, sample.subjects)
    found = Covariates(tuple(balance), is_paired, len(covariate_names(study)) - len(covariates))
    if discrimination is None:
        return found
    sign = 0 if discrimination.is_fitted else marker_sign(refittable)
    scores = sample.points[:, 0] if sign else discrimination.scores  # a marker keeps its sign, to allow its logarithm
    crowded_out = [each for each in found.differing if each.status in CROWDED_OUT]
    singly = [_adjustment(sample, discrimination, scores, sign or 1, [each]) for each in crowded_out]
    found = replace(found, one_by_one=tuple(filter(None, singly)))
    chosen = [each for each in balance if each.status == "adjusted"]
    if not chosen or not (adjustment := _adjustment(sample, discrimination, scores, sign or 1, chosen)):
        return found
    added = (yield from _added_value(refittable, adjustment.names)) if adjustment.adjusted and not is_brief else None
    leading = min(found.named(adjustment.explaining) or chosen, key=lambda each: each.p or 0)
    values = covariates[leading.name].values[sample.rows]
    shown = np.flatnonzero(~np.isnan(values + scores))[:: 1 + len(sample) // _MOST_PLOTTED]
    marker = sample.feature_names[0] if sign else ""
    plotted = ScoresByCovariate(leading, marker, values[shown], scores[shown], discrimination.is_positive[shown])
    return replace(found, adjustment=adjustment, added=added, plotted=plotted)


def _adjustment(
    sample: Sample, discrimination: Discrimination, scores: Vector, sign: int, chosen: Sequence[Balance]
) -> Adjustment | None:
    """`scores` times `sign` are higher in the positive class. None if hardly a specimen has them and the covariates."""
    names, covariates = tuple(each.name for each in chosen), covariates_of(sample.study)
    known = _having([covariates[name] for name in names], sample.rows) & ~np.isnan(scores)
    rows, scores, is_positive = sample.rows[known], scores[known], discrimination.is_positive[known]
    if min(is_positive.sum(), (~is_positive).sum()) < _FEWEST_KNOWN:
        return None
    plain = discrimination.auc
    if not known.all():
        plain = auc_on(sign * scores, is_positive, sample.subjects[known], discrimination.efficiency)
    found = adjust_columns(sample.study, rows, scores[:, None], is_positive, names, discrimination.efficiency)
    adjusted = None
    if not (np.isnan(found.auc[0]) or any(each.hardly_overlaps for each in chosen)):
        turned = found.towards(np.array([sign]))
        adjusted = IntervalEstimate.of(turned.auc[0], turned.intervals[0])
    even = on_additive_scale(scores[:, None], is_positive, _terms([covariates[name] for name in names], rows, rows))[
        :, 0
    ]
    explaining = [
        each.name
        for each in chosen
        if each.differs and within_class_p(even, is_positive, _terms([covariates[each.name]], rows, rows)) < LEVEL
    ]
    levels = [covariates[name].values[rows] for name in names if covariates[name].is_categorical]
    is_unmatched = [~np.isin(each, np.intersect1d(each[is_positive], each[~is_positive])) for each in levels]
    return Adjustment(names, len(rows), plain, adjusted, tuple(explaining), int(np.any(is_unmatched, axis=0).sum()))


def _added_value(refittable: Refittable, names: Sequence[str]) -> Pausing[AddedValue | None]:
    """Both scores are linear discriminants. Each fold chooses and scales the markers again, as for the classifier."""
    sample = refittable.sample
    covariates, is_positive = [covariates_of(sample.study)[name] for name in names], sample.labels == sample.positive
    known, tested, scores = _having(covariates, sample.rows), [], []
    try:
        for split in refittable.splits(checking_folds(sample)):
            yield
            positions, by_model = _held_out_scores(split, covariates, split.testing[known[split.testing]])
            tested.append(positions)
            scores.append(by_model)
    except InputError:
        return None
    times, count = np.concatenate(tested), len(sample)
    if not len(times) or not np.ptp(is_positive[times] * 1):
        return None
    kept = np.unique(times)
    placed = [mean_by_specimen(times, placements(each, is_positive[times]), count)[kept] for each in np.hstack(scores)]
    is_positive, subjects = is_positive[kept], sample.subjects[kept]
    alone, together = (auc_from_placements(each, is_positive, subjects, FITTED_EFFICIENCY) for each in placed)
    gain = together.value - max(alone.value, 0.5)  # folds make useless covariates look worse than useless
    spread = np.sqrt(
        paired_variance(placed[1] - placed[0], is_positive, subjects) / FITTED_EFFICIENCY / sample.information
    )
    spread = max(spread, 1 / len(kept))  # the same ranking of a few specimens proves no tie
    return AddedValue(len(kept), alone, together, IntervalEstimate.of(gain, gain + Z_LIMITS * spread))


def _held_out_scores(split: Split, covariates: Sequence[Covariate], testing: Indices) -> tuple[Indices, Matrix]:
    """The positions among `testing` that can be scored, and their scores by the covariates alone and with markers."""
    part = split.part
    if part.study.settings.prior.is_discrete:  # bins have no scale to be linear on
        part = replace(part, study=edits.use_preset(part.study, "automatic"))
    model, known = part.model, _having(covariates, part.rows)
    is_positive, names = part.labels[known] == part.positive, {each.name for each in covariates}
    if not is_positive.any() or is_positive.all():
        raise InputError("A class has no specimen with every covariate.")
    points = part.values_of(split.sample.rows[testing])
    is_usable = part.recipes.are_usable(points)
    markers = [model.features[term.feature].name not in names for term in model.terms]
    rows, new_rows = part.rows[known], split.sample.rows[testing[is_usable]]
    alone = _terms(covariates, rows, rows), _terms(covariates, new_rows, rows)
    scaled = [model.fitting_points[known], model.scale.forward(points[is_usable])]
    if isinstance(model.gap_model, GaussianGaps):
        scaled[1] = model.gap_model.expected(scaled[1])
    together = [np.hstack([terms, each[:, markers]]) for terms, each in zip(alone, scaled, strict=True)]
    return testing[is_usable], np.array([discriminant_scores(old, is_positive, new) for old, new in (alone, together)])


def _having(covariates: Sequence[Covariate], rows: Indices) -> Mask:
    return ~np.any([np.isnan(each.values[rows]) for each in covariates], axis=0)


def _terms(covariates: Sequence[Covariate], rows: Indices, training: Indices) -> Matrix:
    return np.hstack(
        [covariate_terms(each.values[rows], each.is_categorical, each.values[training]) for each in covariates]
    )
