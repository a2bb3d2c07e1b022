"""The verdict on the validation specimens, which only count a settled classifier's mistakes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from bayesgui._assessing.checks.prior import FEWEST_OF_A_CLASS
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Indices
from bayesgui._core.estimation.checking import smoothed_error_rate
from bayesgui._fitting.sample import Sample
from bayesgui._stopping.decision import StoppingEvidence, criteria_on
from bayesgui._stopping.goals import ErrorRates
from bayesgui._stopping.verdict import Verdict, verdict_on


class ValidationVerdict(NamedTuple):
    verdict: Verdict
    error_rates: ErrorRates
    counts: Indices


def judge_validation(sample: Sample, validation: Validation | None, training: ErrorRates) -> ValidationVerdict | None:
    """None if there is no validation, and none is awaited. Classes have the shares that they had in `training`."""
    study, classes, rule = sample.study, len(sample.classes), sample.study.settings.stopping
    if not (validation or study.lock):
        return None
    confusion = validation.confusion if validation else np.zeros((classes, classes), int)
    counts, called_positive = confusion.sum(axis=1), confusion[:, sample.positive]
    mistakes = counts - confusion.diagonal()
    crossing = np.where(training.is_positive, counts - called_positive, called_positive)
    errors, wrong_side = (smoothed_error_rate(each * 1.0, counts) for each in (mistakes, crossing))
    worths = counts * (validation.information if validation else 1.0)
    rates = ErrorRates(errors, wrong_side, worths, training.shares, sample.positive)
    if validation and validation.curve:
        positives = float(worths[sample.positive])
        rates = replace(rates, auc=validation.curve.auc, auc_sizes=(positives, worths.sum() - positives))
    if not study.lock:  # a file or a cohort is looked at once, whole
        rule = structs.replace(rule, smallest=int(counts.sum()), largest=int(counts.sum()))
    criteria = criteria_on(rates.error, [rates.class_error(label) for label in range(classes)], rule)
    is_reliable = not (validation and validation.is_doubtful)
    is_enough = bool(counts.min() >= FEWEST_OF_A_CLASS)
    evidence = StoppingEvidence(rule, counts, criteria, rates, None, is_reliable, is_settled=True, is_enough=is_enough)
    return ValidationVerdict(replace(verdict_on(evidence, sample.class_names), of_validation=True), rates, counts)
