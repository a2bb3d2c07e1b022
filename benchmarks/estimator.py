"""Time to a given precision of the conditional RMS: all pairs beside the paper's sampler.

A method's cost is its time per call multiplied by the variance of its MSE; the gain is the ratio of the costs. Noise
below 0.05% of the RMS earns nothing.
"""

import sys
from dataclasses import replace
from functools import partial

from measuring import processor_seconds, report

# isort: split
import numpy as np

from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, Effort, estimate_loss
from bayesgui._core.rules import OptimalRule, Rule
from bayesgui._planning.plans import drawable_prior
from bayesgui._planning.trial import draw_study
from bayesgui._study.prior import PaperPrior

PAPERS = replace(DEFAULT_EFFORT, paper_pairs=2**15)


def ring(points: Matrix) -> Indices:
    radii = np.hypot(points[:, 0] + 0.3, points[:, 1] + 0.3)
    return ((radii > 0.04) & (radii < 0.3)).astype(np.intp)


def time_and_squares(belief: Belief, rule: Rule, effort: Effort, calls: int = 100) -> tuple[float, Matrix]:
    squares = []

    def call(seed: int) -> None:
        squares.append(
            estimate_loss(belief, rule, np.random.default_rng(seed), effort=effort).overall.model_variances[0]
        )

    seconds = [processor_seconds(partial(call, seed)) for seed in range(calls)]
    return float(np.median(seconds)), np.array(squares)


def main() -> int:
    held = []
    for name, size, target in (("OBC", 2, 10_000), ("OBC", 5, 10_000), ("OBC", 10, 10_000), ("a ring", 2, 2_000)):
        prior = drawable_prior(PaperPrior("medium"), ["0", "1"], [""] * size)
        posterior = draw_study(prior, 60, seed=0, trial=0).model(prior, 60).posterior
        rule = OptimalRule(posterior) if name == "OBC" else ring
        (ours, squares), (papers, noisy) = (
            time_and_squares(posterior, rule, effort) for effort in (DEFAULT_EFFORT, PAPERS)
        )
        variance = max(squares.var(), (0.001 * squares.mean()) ** 2)
        extra = f"{ours * 1e3:.1f} ms, noise {squares.std() / squares.mean() / 2:.2%}"
        held.append(
            report(
                f"{name}, {size} features: gain",
                papers * noisy.var() / (ours * variance),
                target,
                at_most=False,
                extra=extra,
            )
        )
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
