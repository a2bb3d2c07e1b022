"""Findings, which say what the numbers cannot show, and lesser notes. docs/warnings.md lists them."""

from dataclasses import replace

from bayesgui._assessing.assess import Assessment, cross_validated
from bayesgui._assessing.checks.classifier import (
    Headline,
    check_agreement,
    check_boundaries,
    check_convergence,
    check_cut_off,
    check_selection,
    check_signal,
)
from bayesgui._assessing.checks.columns import check_divisor, check_doubted_markers
from bayesgui._assessing.checks.design import (
    check_batch_error,
    check_batches,
    check_subjects,
    check_ties,
)
from bayesgui._assessing.checks.distributions import check_dependence, check_outliers, check_tails
from bayesgui._assessing.checks.prior import (
    check_conflict,
    check_constants,
    check_paper_prior,
    check_prior_weight,
    check_size,
)
from bayesgui._assessing.checks.values import check_gaps, check_left_out
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.replicates_and_batches import Batches
from bayesgui._assessing.resampling import Refittable
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing

__all__ = ["check_specimens_set_aside", "run_checks"]

# Checks of the specimens, whether they train a classifier or test it.
_DATA_CHECKS = (check_subjects, check_batches, check_left_out, check_gaps)
_SAMPLE_CHECKS = (
    check_doubted_markers,
    *_DATA_CHECKS,
    check_divisor,
    check_size,
    check_conflict,
    check_constants,
    check_paper_prior,
    check_prior_weight,
)
# Of the shape that a Gaussian model takes each feature to have. A signature asks for none.
_SHAPE_CHECKS = (check_dependence, check_ties, check_tails, check_outliers)
_HEADLINE_CHECKS = (check_convergence, check_cut_off, check_boundaries, check_selection, check_agreement, check_signal)


def run_checks(
    refittable: Refittable, headline: Assessment, batches: Batches | None = None
) -> Pausing[tuple[StudyWarning, ...]]:
    """All the warnings about a classifier and its sample, serious ones first."""
    held_out = yield from cross_validated(refittable)
    checks = _SAMPLE_CHECKS if refittable.sample.is_wide else (*_SAMPLE_CHECKS, *_SHAPE_CHECKS)
    warnings = [warning for check in checks for warning in check(refittable.sample)]
    judged = Headline(refittable, headline, held_out.confusion if held_out else None)
    warnings += [warning for check in _HEADLINE_CHECKS for warning in check(judged)]
    warnings += check_batch_error(refittable.sample, batches, headline)
    return tuple(sorted(warnings, key=lambda warning: not warning.serious))


def check_specimens_set_aside(validation: Sample) -> tuple[StudyWarning, ...]:
    """Give the validation specimens the same data checks as the training specimens."""
    checks = _DATA_CHECKS if len(validation) else (check_left_out,)
    return tuple(replace(warning, part="the validation") for check in checks for warning in check(validation))
