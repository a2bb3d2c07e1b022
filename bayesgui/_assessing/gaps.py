"""A sample's gaps: where they are, and what they cost in accuracy."""

from dataclasses import dataclass

import numpy as np
import scipy

from bayesgui._assessing.diagnostics import Share
from bayesgui._core.arrays import Indices, has_gaps, random_stream
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import MEANS_ONLY_EFFORT, successive_estimates
from bayesgui._fitting.sample import Sample
from bayesgui._study.fitted import Fitted


@dataclass(frozen=True, eq=False)
class Gaps:
    by_class: Indices  # (classes, features): how many specimens lack each
    incomplete: Indices  # by class: how many lack any
    error_if_complete: Share | None  # of the same classifier, for new specimens that have every marker

    @classmethod
    def of(cls, sample: Sample, fitted: Fitted, estimate: LossEstimate, model_only: LossEstimate) -> "Gaps | None":
        if not has_gaps(sample.points):
            return None
        counts, is_incomplete = gap_counts(sample), np.isnan(sample.points).any(axis=1)
        incomplete = np.bincount(sample.labels[is_incomplete], minlength=len(counts))
        return cls(
            counts, incomplete, None if sample.is_wide else _error_if_complete(sample, fitted, estimate, model_only)
        )


def gap_counts(sample: Sample) -> Indices:
    is_lacking = np.isnan(sample.points)
    return np.array([is_lacking[sample.labels == label].sum(axis=0) for label in range(len(sample.classes))])


def _error_if_complete(sample: Sample, fitted: Fitted, estimate: LossEstimate, model_only: LossEstimate) -> Share:
    """The estimate, moved on the probit scale as far as the model's own moves when nothing is missing.

    Few specimens, or none, may have every marker, so their mistakes cannot be counted.
    """
    rng, effort = random_stream(sample.study.settings.seed, "complete"), fitted.within(MEANS_ONLY_EFFORT)
    whole = next(successive_estimates(sample.model.posterior, fitted.rule, rng, None, effort)).overall.mean
    error = estimate.overall
    probits = scipy.special.ndtri(
        np.clip([whole, model_only.overall.mean, error.mean, *error.interval], 1e-9, 1 - 1e-9)
    )
    shift, middle = probits[0] - probits[1], probits[2]
    # The shift is itself uncertain, by about half its size.
    reach = np.sign(probits[3:] - middle) * np.hypot(probits[3:] - middle, shift)
    return Share.of(scipy.special.ndtr(middle + shift), scipy.special.ndtr(middle + shift + reach))
