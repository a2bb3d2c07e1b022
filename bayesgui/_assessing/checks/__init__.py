"""Warnings: what speaks against the headline. docs/warnings.md lists them."""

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
from bayesgui._assessing.checks.columns import (
    check_classes,
    check_count_columns,
    check_divisor,
    check_guessed_kinds,
    check_guessed_roles,
    check_normalising,
)
from bayesgui._assessing.checks.design import (
    check_batch_error,
    check_batches,
    check_copies,
    check_repeated_ids,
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
from bayesgui._assessing.checks.values import check_failed_replicates, check_left_out, check_missing_codes
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.replicates_and_batches import Batches
from bayesgui._assessing.resampling import Refittable
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing

__all__ = ["check_specimens_set_aside", "run_checks"]

# Checks of the specimens and their values, whether they train a classifier or test it.
_DATA_CHECKS = (check_subjects, check_repeated_ids, check_copies, check_batches, check_missing_codes)
_GAP_CHECKS = (check_left_out, check_failed_replicates)
_SAMPLE_CHECKS = (
    check_classes,
    check_count_columns,
    *_DATA_CHECKS,
    check_guessed_roles,
    check_guessed_kinds,
    check_normalising,
    check_divisor,
    check_size,
    check_conflict,
    check_constants,
    check_paper_prior,
    check_prior_weight,
    check_dependence,
    check_ties,
    check_tails,
    check_outliers,
    *_GAP_CHECKS,
)
_HEADLINE_CHECKS = (check_convergence, check_cut_off, check_boundaries, check_selection, check_agreement, check_signal)


def run_checks(
    refittable: Refittable, headline: Assessment, batches: Batches | None = None
) -> Pausing[tuple[StudyWarning, ...]]:
    """All the warnings about a classifier and its sample, serious ones first."""
    held_out = yield from cross_validated(refittable)
    warnings = [warning for check in _SAMPLE_CHECKS for warning in check(refittable.sample)]
    judged = Headline(refittable, headline, held_out.confusion if held_out else None)
    warnings += [warning for check in _HEADLINE_CHECKS for warning in check(judged)]
    warnings += check_batch_error(refittable.sample, batches, headline)
    return tuple(sorted(warnings, key=lambda warning: not warning.serious))


def check_specimens_set_aside(validation: Sample) -> tuple[StudyWarning, ...]:
    """Give the validation specimens the same data checks as the training specimens."""
    checks = (*_DATA_CHECKS, *_GAP_CHECKS) if len(validation) else (check_left_out,)
    return tuple(replace(warning, part="the validation") for check in checks for warning in check(validation))
