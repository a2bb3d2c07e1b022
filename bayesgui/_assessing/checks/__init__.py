"""Checks on whether the model, and so the headline, can be believed."""

from bayesgui._assessing.checks.caution import Caution, Fix
from bayesgui._assessing.checks.evidence import check_agreement, check_selection, check_signal
from bayesgui._assessing.checks.prior import check_conflict, check_paper_prior, check_size
from bayesgui._assessing.checks.shape import check_outliers, check_tails
from bayesgui._assessing.checks.specimens import check_left_out, check_repeats, check_ties
from bayesgui._core.arrays import Indices
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._fitting.sample import Sample

__all__ = ["Caution", "Fix", "check_sample", "check_size", "run_checks"]

_SAMPLE_CHECKS = (
    check_repeats,
    check_size,
    check_conflict,
    check_paper_prior,
    check_ties,
    check_tails,
    check_outliers,
    check_left_out,
)


def check_sample(sample: Sample) -> list[Caution]:
    """The checks that need no classifier."""
    return [caution for check in _SAMPLE_CHECKS for caution in check(sample)]


def run_checks(sample: Sample, bayesian: LossPosterior, held_out: Indices | None) -> tuple[Caution, ...]:
    """Serious ones first. `held_out` is the headline classifier's cross-validated confusion, if there can be one."""
    cautions = [
        *check_sample(sample),
        *(
            check_selection(sample.ranks, bayesian, held_out)
            if sample.ranks
            else check_agreement(sample, bayesian, held_out)
        ),
        *check_signal(sample, bayesian, held_out),
    ]
    return tuple(sorted(cautions, key=lambda caution: not caution.serious))
