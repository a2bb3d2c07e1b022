"""Every marker by itself, in use or not: the positive class against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import scipy

from bayesgui._analysis.feature_importance import with_small_panel
from bayesgui._assessing.covariates import adjust_columns, balance_of
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.prognosis import HazardRatios
from bayesgui._core.adjustment import AdjustedAucs
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.group_tests import ClassTests, class_tests
from bayesgui._core.intervals import delong
from bayesgui._core.marker_statistics import MarkerStatistics, marker_statistics
from bayesgui._core.paired import design_effects, has_pairs, paired_p_values, placement_values
from bayesgui._errors import InputError
from bayesgui._preparing.fates import information_in
from bayesgui._preparing.feature_ranks import chosen_shares
from bayesgui._preparing.matrix import eligible_rows, matrix_of, subjects_of
from bayesgui._reviewing.quality import qc_cvs
from bayesgui._study.class_names import name_of_the_rest, positive_position
from bayesgui._study.columns import LOG_BASES, Kind
from bayesgui._study.cut_off import level_condition
from bayesgui._study.detection_limits import beyond_limits
from bayesgui._study.study import Study


@dataclass(frozen=True, eq=False)
class Markers:
    """The statistics of each marker by itself, in order of AUC."""

    features: Indices
    names: list[str]
    descriptions: list[str]  # such as a SomaScan reagent's target
    statistics: MarkerStatistics
    intervals: Matrix
    q: Vector  # Benjamini and Hochberg's false discovery rate
    kinds: list[Kind]
    levels: list[tuple[str, ...]]  # of those that are ordered
    doubted: list[str]  # the names of those whose kind is a guess that may be wrong
    beyond: Matrix  # the share of the positives' values that lie beyond a detection limit, and then of the rest's
    treats_limits: bool  # or else those are left out
    positive_class: str
    rest: str  # the name of the other class, or of several
    is_paired: bool  # some subjects are on both sides
    adjusted_for: list[str]
    adjusted: AdjustedAucs | None
    class_names: list[str]
    among_classes: ClassTests | None  # if there are three or more
    is_ordered: bool  # so that a trend means something
    chosen_shares: Vector | None  # of resamples, if the study chooses among its markers
    qc_cvs: Vector | None  # if it has quality controls
    hazard_ratios: HazardRatios | None  # if it has follow-up

    @cached_property
    def fold_changes(self) -> Vector:
        """The ratios of median amounts. NaN for levels, for an unknown base, and where a median is not above 0."""
        positive, negative = self.statistics.positive_median, self.statistics.negative_median
        bases = np.array([LOG_BASES.get(kind, np.nan) for kind in self.kinds])
        with np.errstate(all="ignore"):
            ratios = np.where((positive > 0) & (negative > 0), positive / negative, np.nan)
            found = np.where(np.array(self.kinds) == "amount", ratios, np.exp(np.log(bases) * (positive - negative)))
        return np.where(np.isfinite(found), found, np.nan)

    def condition(self, place: int) -> str:
        """Where an ordered marker's call would turn positive, in its own words."""
        return level_condition(self.levels[place], self.statistics.sign[place], self.statistics.cut_off[place])

    def lacks_its_limits(self, place: int) -> bool:
        """Whether values beyond a detection limit were left out of this marker's statistics."""
        return bool(self.beyond[:, place].any()) and not self.treats_limits

    def class_comparisons(self, place: int) -> dict[tuple[str, str], float]:
        """Dunn's p for each pair of classes."""
        found = self.among_classes.dunn_p[:, place].tolist() if self.among_classes else []
        return dict(zip(combinations(self.class_names, 2), found, strict=False))

    @property
    def tested(self) -> int:
        """How many markers have values on both sides."""
        return int(np.isfinite(self.q).sum())

    def auc(self, place: int) -> IntervalEstimate:
        return IntervalEstimate.of(self.statistics.auc[place], self.intervals[place])


def markers(study: Study) -> Iterator[Markers | None]:
    """Compare the markers with no model, each on all the specimens that have it."""
    rows, is_positive, positive_class, rest = sides_of(study)
    features = np.array(study.ranked_features, int)
    if not len(features):
        raise InputError("No column is a marker.")
    values, subjects = matrix_of(study, rows, features), subjects_of(study, rows)
    found = marker_statistics(values, is_positive)
    if is_paired := has_pairs(is_positive, subjects):
        variance = found.variance * design_effects(placement_values(values, is_positive), is_positive, subjects)
        p = np.where(np.isnan(found.p), np.nan, paired_p_values(values, is_positive, subjects))
        found = found._replace(variance=variance, p=p)
    if (information := information_in(study, rows)) < 1:
        p = 2 * scipy.special.ndtr(scipy.special.ndtri(found.p / 2) * np.sqrt(information))
        found = found._replace(variance=found.variance / information, p=p)
    order = np.argsort(-found.auc, kind="stable")
    found = MarkerStatistics(*(column[order] for column in found))
    q, tested = found.p.copy(), ~np.isnan(found.p)
    q[tested] = scipy.stats.false_discovery_control(found.p[tested])
    with np.errstate(all="ignore"):
        intervals = delong(found.auc, found.variance, found.positives, found.negatives)
    adjusted_for, adjusted = _adjusted(study, rows, values[:, order], is_positive, features[order])
    features, treats_limits = features[order], study.preparation.treats_limits
    chosen, kinds = [study.features[each] for each in features], [study.kinds[each] for each in features]
    names, levels = [each.name for each in chosen], [each.levels for each in chosen]
    doubted = [each.name for each in chosen if each.doubt == "scale"]
    is_beyond, sides = beyond_limits(study), (study.replicate_rows(rows[side]) for side in (is_positive, ~is_positive))
    beyond = np.array([is_beyond[side].mean(axis=0)[features] for side in sides])
    classes, labels = np.unique(study.specimens.labels[rows], return_inverse=True)
    compared = Markers(
        features,
        names,
        [each.description for each in chosen],
        found,
        intervals,
        q,
        kinds,
        levels,
        doubted,
        beyond,
        treats_limits,
        positive_class,
        rest,
        is_paired,
        adjusted_for,
        adjusted and adjusted.towards(found.sign),
        [study.class_names[each] for each in classes],
        class_tests(values[:, order], labels) if len(classes) > 2 else None,
        study.settings.classes_are_ordered,
        None,
        qc_cvs(study, features),
        HazardRatios.of(study, rows, features, values[:, order], adjusted_for),
    )
    if study.is_wide:  # a signature chooses no markers, but its small panel does
        yield replace(compared, chosen_shares=np.full(len(features), np.nan))  # so that no column moves later
        study = yield from with_small_panel(study)
    shares = yield from chosen_shares(study)
    yield compared if shares is None else replace(compared, chosen_shares=shares[features])


def _adjusted(
    study: Study, rows: Indices, values: Matrix, is_positive: Mask, features: Indices
) -> tuple[list[str], AdjustedAucs | None]:
    """The covariates to adjust for, and each marker's adjusted AUC. A covariate is not adjusted for itself."""
    chosen = [each for each in balance_of(study, rows, is_positive * 1, 1) if each.status == "adjusted"]
    if not chosen or any(each.hardly_overlaps for each in chosen):
        return [], None
    names = [each.name for each in chosen]
    is_covariate = np.isin([study.features[each].name for each in features], names)
    return names, adjust_columns(
        study, rows, np.where(is_covariate, np.nan, values), is_positive, names, information_in(study, rows)
    )


def sides_of(study: Study) -> tuple[Indices, Mask, str, str]:
    """The eligible rows, which of them are positive, and what the two sides are called."""
    rows = eligible_rows(study)
    classes = np.unique(labels := study.specimens.labels[rows])
    if len(classes) < 2:
        raise InputError("Markers can be compared once there are specimens of two classes.")
    names = [study.classes[each].name for each in classes]
    positive = positive_position(names, study.settings.positive_class)
    return rows, labels == classes[positive], names[positive], name_of_the_rest(names, names[positive])
