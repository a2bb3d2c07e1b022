"""The headline classifier's error in a study that differs in one respect."""

from collections.abc import Generator
from dataclasses import replace

from bayesgui._core.arrays import random_stream
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, refine_loss
from bayesgui._fitting.sample import Sample
from bayesgui._study.settings import ClassifierName

_EFFORT = replace(DEFAULT_EFFORT, error_tolerance=0.001, first_round=2**14, most_points=2**18)


def error_in(variant: Sample, name: ClassifierName) -> Generator[None, None, LossEstimate]:
    fitted, rng = variant.fit(name), random_stream(variant.study.settings.seed, "error")
    estimates = []
    for estimate in refine_loss(variant.model.posterior, fitted.rule, rng, None, fitted.within(_EFFORT)):
        estimates.append(estimate)
        yield
    return estimates[-1]
