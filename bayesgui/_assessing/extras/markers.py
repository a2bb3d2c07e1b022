"""Every numeric feature by itself, in use or not, but for those of the run: the positive class against the rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from bayesgui._assessing.extras.fold_change import NO_LOGARITHM, bases_of, fold_changes
from bayesgui._assessing.measures import Measure
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.intervals import delong
from bayesgui._core.marker_statistics import MarkerStatistics, marker_statistics
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._fitting.matrix import eligible_rows, matrix_of
from bayesgui._formats.tables.quantities import features_of_the_run
from bayesgui._study.positive_class import name_of_the_rest, positive_position
from bayesgui._study.study import Study
from bayesgui._study.substitution import beyond_limits
from bayesgui._wording import listed


@dataclass(frozen=True, eq=False)
class Markers:
    """Its columns are in order of AUC."""

    features: Indices
    names: list[str]
    statistics: MarkerStatistics
    intervals: Matrix
    q: Vector  # Benjamini and Hochberg's false discovery rate
    bases: Vector  # of those that are logarithms
    beyond: Matrix  # the share of the positives' values that lie beyond a detection limit, and then of the rest's
    treats_limits: bool  # or else those are left out
    positive_class: str
    rest: str  # the name of the other class, or of several

    @cached_property
    def fold_changes(self) -> Vector:
        return fold_changes(self.statistics.positive_median, self.statistics.negative_median, self.bases)

    @property
    def fold_change_meaning(self) -> str:
        meaning = "The fold change is the ratio of the median amounts"
        if (self.bases == NO_LOGARITHM).all():
            return f"{meaning}."
        return f"{meaning}. Logarithms are taken as base 2 unless named otherwise, and one Ct lower as twice as much."

    @property
    def tested(self) -> int:
        """How many have values on both sides."""
        return int(np.isfinite(self.q).sum())

    def auc(self, place: int) -> Measure:
        return Measure.of(self.statistics.auc[place], self.intervals[place])

    @property
    def warning(self) -> str:
        names = [self.names[at] for at in np.flatnonzero(self.beyond.any(axis=0))]
        if self.treats_limits or not names:
            return ""
        message = (
            f"Values beyond a detection limit are left out of {listed(names, 3)}, which can hide a difference or even "
            "reverse it."
        )
        return Advice(message, Remedy.LIMITS)

    @property
    def sentence(self) -> str:
        if np.isnan(self.statistics.auc[0]):
            return "No marker has values in both classes."
        best = self.names[0]
        if self.beyond[:, 0].any() and not self.treats_limits:
            best = f"Without its values beyond a limit, {best}"
        if self.tested == 1:
            return f"{best} has an AUC of {self.auc(0).text}."
        return (
            f"{best} has the highest AUC, {self.auc(0).text}, though the best of {self.tested:,} is "
            f"flattered by luck. At a false discovery rate of 5%, the classes differ in {np.sum(self.q < 0.05):,}."
        )

    def to_dict(self) -> list[dict[str, Any]]:
        found = self.statistics
        columns = {
            "auc": found.auc,
            "p": found.p,
            "q": self.q,
            "median_positive": found.positive_median,
            "median_negative": found.negative_median,
            "fold_change": self.fold_changes,
            "cut_off": found.cut_off,
            "counted_sensitivity": found.sensitivity,
            "counted_specificity": found.specificity,
            "beyond_limit_positive": self.beyond[0],
            "beyond_limit_negative": self.beyond[1],
        }
        return [
            {
                "name": name,
                "n": int(found.positives[at] + found.negatives[at]),
                "positive_when": "above" if found.sign[at] > 0 else "below",
                "interval": self.intervals[at].tolist() if math.isfinite(found.auc[at]) else None,
                **{key: float(each[at]) if math.isfinite(each[at]) else None for key, each in columns.items()},
            }
            for at, name in enumerate(self.names)
        ]


def markers(study: Study) -> Iterator[Markers]:
    """It needs no model, and takes each marker on all the specimens that have it."""
    rows, is_positive, positive_class, rest = sides_of(study)
    features = np.array(sorted(set(study.numeric_features) - features_of_the_run(study)), int)
    if not len(features):
        raise InputError("No feature holds numbers.")
    found = marker_statistics(matrix_of(study, rows, features), is_positive)
    order = np.argsort(-found.auc, kind="stable")
    found = MarkerStatistics(*(column[order] for column in found))
    q, tested = found.p.copy(), ~np.isnan(found.p)
    q[tested] = scipy.stats.false_discovery_control(found.p[tested])
    with np.errstate(all="ignore"):
        intervals = delong(found.auc, found.variance, found.positives, found.negatives)
    features, treats_limits = features[order], study.preparation.treats_limits
    names, bases = [study.features[each].name for each in features], bases_of(study)[features]
    is_beyond, sides = beyond_limits(study), (study.rows_led_by(rows[side]) for side in (is_positive, ~is_positive))
    beyond = np.array([is_beyond[side].mean(axis=0)[features] for side in sides])
    yield Markers(features, names, found, intervals, q, bases, beyond, treats_limits, positive_class, rest)


def sides_of(study: Study) -> tuple[Indices, Mask, str, str]:
    """The eligible rows, which of them are positive, and what the two sides are called."""
    rows = eligible_rows(study)
    classes = np.unique(labels := study.specimens.labels[rows])
    if len(classes) < 2:
        raise InputError("Markers can be compared once there are specimens of two classes.")
    names = [study.classes[each].name for each in classes]
    positive = positive_position(names, study.settings.positive_class)
    return rows, labels == classes[positive], names[positive], name_of_the_rest(names, names[positive])
