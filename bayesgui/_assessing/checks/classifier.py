"""Checks of the fitted classifier: does evidence that needs no prior agree with it, and does its cut-off make sense?"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._assessing.assess import Assessment, Method
from bayesgui._assessing.checks.warning import STOP_TRUSTING, USE_YOUDEN, StudyWarning
from bayesgui._assessing.resampling import Refittable, error_of
from bayesgui._core.arrays import Indices, is_positive_definite, scatter_of
from bayesgui._core.belief import split_by_class
from bayesgui._core.gaps import with_means_in_gaps
from bayesgui._core.paired import has_pairs, paired_p_values
from bayesgui._errors import InputError
from bayesgui._fitting.decision_intervals import decision_intervals_of, where_called
from bayesgui._fitting.sample import Sample
from bayesgui._reviewing.matter import Fix
from bayesgui._study import edits
from bayesgui._wording import error_text, given, number

_SIGNAL_LEVEL = 0.025  # for each of two tests
_STANDARD_ERRORS_APART = 2.5
_LEAST_GAP = 0.03
_USE_ONE_CUT_OFF = Fix("Use a single cut-off", USE_YOUDEN.edit)


class Headline(NamedTuple):
    refittable: Refittable
    assessment: Assessment
    held_out: Indices | None  # its cross-validated confusion, if there can be one


def check_convergence(headline: Headline) -> Iterator[StudyWarning]:
    if not headline.refittable.fitted.converged:
        yield StudyWarning("not_converged", serious=True)


def check_agreement(headline: Headline) -> Iterator[StudyWarning]:
    """Warn if cross-validation contradicts a trusted model, which nothing else would show."""
    sample, assessment, held_out = headline.refittable.sample, headline.assessment, headline.held_out
    if assessment.method is not Method.BAYESIAN or assessment.checked is None or held_out is None:
        return
    bayesian, shares, counts = assessment.model_only.overall, sample.model.class_shares, sample.model.counts
    resampled = error_of(held_out, shares)
    # Without a signal, held-out specimens do worse than chance, as each one's absence tilts the fit against it.
    if min(resampled, bayesian.interval[1]) >= 1 - shares.max() - _LEAST_GAP / 2:
        return
    middle, checked = (resampled + bayesian.mean) / 2, assessment.checked.overall
    noise = math.sqrt(middle * (1 - middle) * (shares**2 / counts).sum())
    # A count of few mistakes is no proof of an even lower error.
    gap = resampled - bayesian.mean if resampled > bayesian.mean else bayesian.mean - checked.mean
    if gap > max(_STANDARD_ERRORS_APART * noise, min(_LEAST_GAP, middle)):
        facts = {"checked": error_text(checked), "own": error_text(bayesian)}
        yield StudyWarning("cross_validation_differs", facts, True, STOP_TRUSTING)


def check_selection(headline: Headline) -> Iterator[StudyWarning]:
    sample = headline.refittable.sample
    if not (sample.ranks or (sample.is_wide and headline.held_out is None)):
        return
    facts = {
        "candidates": len(sample.ranks.candidates if sample.ranks else sample.features),
        "own": error_text(headline.assessment.model_only.overall),
    }
    if headline.held_out is None:
        yield StudyWarning("selection/uncorrected", facts, serious=True)
    else:
        yield StudyWarning("selection", facts)


def check_signal(headline: Headline) -> Iterator[StudyWarning]:
    sample, held_out = headline.refittable.sample, headline.held_out
    if held_out is None and (sample.is_selected or sample.model.spec.is_discrete):
        return  # there is no test to make
    by_hits = 1.0 if held_out is None else _p_of_hit_rates(held_out, sample.model.counts)
    if min(_p_of_equal_means(sample), _p_within_pairs(sample), by_hits) < _SIGNAL_LEVEL:
        return
    guessing = 1 - float(sample.model.posterior.class_probability.mean.max())
    # An estimate that agrees can still carry a verdict: that the markers are not good enough.
    claims_signal = not sample.is_selected and headline.assessment.estimate.overall.interval[1] < guessing - _LEAST_GAP
    yield StudyWarning("no_signal/claimed" if claims_signal else "no_signal", serious=claims_signal)


def _p_of_equal_means(sample: Sample) -> float:
    """The p-value of Wilks' test of equal means, in Bartlett's form."""
    model, size, classes = sample.model, len(sample.model.terms), len(sample.classes)
    if sample.is_selected or model.spec.is_discrete:
        return 1.0
    points = with_means_in_gaps(model.points) if model.has_gaps else model.fitting_points
    within = np.sum([scatter_of(group) for group in split_by_class(points, sample.labels, classes)], axis=0)
    if not is_positive_definite(within):
        return 1.0
    ratio = np.linalg.slogdet(scatter_of(points))[1] - np.linalg.slogdet(within)[1]
    return float(scipy.special.chdtrc(size * (classes - 1), max((len(sample) - 1 - (size + classes) / 2) * ratio, 0)))


def _p_within_pairs(sample: Sample) -> float:
    """The least p-value of the markers' paired tests, with Bonferroni's allowance. Pairs show what groups hide."""
    is_positive = sample.labels == sample.positive
    if sample.is_selected or sample.model.spec.is_discrete or not has_pairs(is_positive, sample.subjects):
        return 1.0
    p = np.nan_to_num(paired_p_values(sample.model.points, is_positive, sample.subjects), nan=1)
    return float(p.min() * len(p))


def _p_of_hit_rates(held_out: Indices, counts: Indices) -> float:
    """The p-value for no signal, under which the classes' hit rates sum to 1 for any classifier and class sizes."""
    rates = held_out / np.maximum(held_out.sum(axis=1, keepdims=True), 1)
    called = held_out.sum(axis=0) / held_out.sum()
    noise = math.sqrt((called * (1 - called) / counts).sum())
    return float(scipy.special.ndtr((1 - rates.trace()) / noise)) if noise else 1.0


def check_boundaries(headline: Headline) -> Iterator[StudyWarning]:
    sample, fitted = headline.refittable.sample, headline.refittable.fitted
    intervals = () if fitted.cut_off else decision_intervals_of(sample, fitted)
    labels = [each.label for each in intervals]
    if not (split := [label for label in dict.fromkeys(labels) if labels.count(label) > 1]):
        return
    label = sample.positive if sample.positive in split else split[0]
    facts = {
        "count": "two" if len(intervals) == 3 else len(intervals) - 1,
        "marker": sample.feature_names[0],
        "name": sample.class_names[label],
        "where": where_called(intervals, label),
    }
    # Among many classes, a cut-off sets only the positive class apart from the rest.
    if len(sample.classes) == 2 or label == sample.positive:
        yield StudyWarning("two_boundaries", facts, remedy=_USE_ONE_CUT_OFF)
    else:
        yield StudyWarning("two_boundaries/other class", facts)


def check_cut_off(headline: Headline) -> Iterator[StudyWarning]:
    sample, cut_off = headline.refittable.sample, headline.refittable.fitted.cut_off
    if cut_off is None and (rule := sample.study.settings.cut_off):
        try:
            sample.fit("cut_off")
        except InputError as error:
            fix = (
                USE_YOUDEN if rule.way == "value" else Fix("Remove the cut-off", partial(edits.configure, cut_off=None))
            )
            yield StudyWarning("cut_off_unused", {"problem": str(error)}, remedy=fix)
    elif cut_off and cut_off.is_beyond_all:
        rule, call = cut_off.rule, "positive" if cut_off.sensitivity else "negative"
        if rule.way in ("sensitivity", "specificity"):
            key, facts = "cut_off_beyond/rate", {"rate": rule.way, "level": given(rule.level)}
        elif cut_off.levels:
            key, facts = "cut_off_beyond/level", {}
        else:
            key, facts = "cut_off_beyond", {"value": number(cut_off.value)}
        yield StudyWarning(key, {**facts, "call": call}, remedy=USE_YOUDEN)
