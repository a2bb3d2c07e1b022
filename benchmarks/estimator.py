"""Time to a given precision of the conditional RMS: all pairs beside the paper's sampler.

A method's cost is its time per call multiplied by the variance of its MSE; the gain is the ratio of the costs. Noise
below 0.05% of the RMS earns nothing.
"""

import sys
from dataclasses import replace
from functools import partial

from measuring import gaussian_study, paper_sample, processor_seconds, report

from bayesgui._api.foreign import of_rule

# isort: split
from collections.abc import Iterator

import numpy as np

from bayesgui._assessing.assess import assess_precisely
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, Effort
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished
from bayesgui._study import edits

PAPERS = replace(DEFAULT_EFFORT, paper_pairs=2**15)


def ring(points: Matrix) -> Indices:
    radii = np.hypot(points[:, 0] + 0.3, points[:, 1] + 0.3)
    return ((radii > 0.04) & (radii < 0.3)).astype(np.intp)


def time_and_squares(refittable: Refittable, effort: Effort, calls: int = 100) -> tuple[float, Matrix]:
    squares = []

    def call(seed: int) -> None:
        reseeded = replace(refittable.sample, study=edits.configure(refittable.sample.study, seed=seed))
        found = finished(assess_precisely(Refittable(reseeded, refittable.fitted), effort=effort))
        squares.append(found.model_only.overall.rms**2)

    seconds = [processor_seconds(partial(call, seed)) for seed in range(calls)]
    return float(np.median(seconds)), np.array(squares)


def cases() -> Iterator[tuple[str, Refittable, int]]:
    for size in (2, 5, 10):
        sample = Sample.of(edits.configure(gaussian_study(60, size), trust_model=True))
        yield f"automatic prior, {size} features", Refittable(sample, sample.fit("obc")), 30_000
    for size in (2, 5, 10):
        sample = paper_sample(size)
        yield f"stated prior, {size} features", Refittable(sample, sample.fit("obc")), 10_000
    yield "stated prior, a ring", Refittable(paper_sample(2), of_rule(ring, 2)), 2_000


def main() -> int:
    held = []
    for name, refittable, target in cases():
        (ours, squares), (papers, noisy) = (time_and_squares(refittable, effort) for effort in (DEFAULT_EFFORT, PAPERS))
        variance = max(squares.var(), (0.001 * squares.mean()) ** 2)
        extra = f"{ours * 1e3:.1f} ms, noise {squares.std() / squares.mean() / 2:.2%}"
        gain = papers * noisy.var() / (ours * variance)
        held.append(report(f"{name}: gain", gain, target, at_most=False, extra=extra))
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
