"""A grey zone: one cut-off rules out, another rules in, and specimens between them get no call."""

from dataclasses import dataclass

import numpy as np

from bayesgui._assessing.assess import Assessment, assess_precisely
from bayesgui._assessing.diagnostics import (
    Counts,
    IntervalEstimate,
    Proportion,
    expected_measures,
    positive_or_not_loss,
    share_of,
)
from bayesgui._assessing.resampling import Refittable, confusion_of
from bayesgui._core.arrays import Indices, Mask
from bayesgui._core.estimation.refinement import MEANS_ONLY_EFFORT
from bayesgui._core.intervals import wilson
from bayesgui._fitting.cut_off_classifier import grey_zone_rules
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited
from bayesgui._study.cut_off import CutOff

_OF_RULING_OUT, _OF_RULING_IN = (
    ("sensitivity", "negative predictive value"),
    ("specificity", "positive predictive value"),
)
GREY_ZONE_MEASURES = ("share", *_OF_RULING_OUT, *_OF_RULING_IN)


@dataclass(frozen=True, eq=False)
class GreyZone:
    rule_out: CutOff
    rule_in: CutOff
    expected: dict[str, IntervalEstimate]  # of new specimens, by `GREY_ZONE_MEASURES`


def assess_ends(sample: Sample) -> Pausing[list[Assessment]]:
    """Each end is assessed as it would be as the study's one cut-off, and so is chosen again in resampling."""
    settings, assessments = sample.study.settings, []
    if sample.locked:
        return [Assessment.of_stored(stored, sample) for stored in sample.locked.grey_zone]
    if settings.grey_zone and sample.grey_zone:
        loss = positive_or_not_loss(len(sample.classes), sample.positive)
        for rule, fitted in zip(grey_zone_rules(settings.grey_zone), sample.grey_zone, strict=True):
            refittable = Refittable.of(sample.with_cut_off(rule), "cut_off", fitted)
            assessments.append((yield from awaited(assess_precisely(refittable, loss, MEANS_ONLY_EFFORT))))
    return assessments


def assess_grey_zone(sample: Sample) -> Pausing[GreyZone | None]:
    shares = sample.model.posterior.class_probability
    if sample.grey_zone is None:
        return None
    ends = yield from assess_ends(sample)
    ruling_out, ruling_in = (expected_measures(end.estimate, sample) for end in ends)
    between = np.clip(
        [ruling_out[key].value - ruling_in[key].value for key in ("sensitivity", "specificity")] * np.array([1, -1]),
        0,
        1,
    )
    positives = sample.prevalence or float(shares.mean[sample.positive])
    weights, sizes = np.array([positives, 1 - positives]), np.bincount(sample.labels != sample.positive)
    share = Proportion.of(weights @ between, wilson(weights @ between, 1 / (weights**2 / sizes).sum()))
    return GreyZone(*sample.grey_zone.cut_offs, _measures(share, ruling_out, ruling_in))


def counted_grey_zone(sample: Sample, calls: Indices, is_positive: Mask) -> dict[str, IntervalEstimate]:
    """The measures of a grey zone's `calls`, as counted."""
    is_grey, is_ruled_in = calls == len(sample.classes), calls == sample.positive
    ruling_out, ruling_in = (
        Counts.of(confusion_of(is_positive * 1, called * 1, 2), 1).measures(sample.prevalence)
        for called in (is_grey | is_ruled_in, is_ruled_in)
    )
    share = share_of(int(is_grey.sum()), int((~is_grey).sum()))
    if sample.prevalence and 0 < is_positive.sum() < len(is_positive):  # for the mix that the expected share is for
        weights, sides = np.array([sample.prevalence, 1 - sample.prevalence]), (is_positive, ~is_positive)
        mixed, worth = (
            weights @ [is_grey[side].mean() for side in sides],
            1 / (weights**2 @ [1 / side.sum() for side in sides]),
        )
        share = share_of(mixed * worth, (1 - mixed) * worth)
    return _measures(share, ruling_out, ruling_in)


def _measures(
    share: IntervalEstimate, ruling_out: dict[str, IntervalEstimate], ruling_in: dict[str, IntervalEstimate]
) -> dict[str, IntervalEstimate]:
    ends = (ruling_out, _OF_RULING_OUT), (ruling_in, _OF_RULING_IN)
    return {"share": share} | {key: found[key] for found, keys in ends for key in keys if key in found}
