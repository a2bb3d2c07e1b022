"""True errors, in a practice study whose population is known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np

from bayesgui._core.arrays import Indices, Matrix, random_stream
from bayesgui._core.population import Population
from bayesgui._fitting.sample import Sample
from bayesgui._study.fitted import Fitted
from bayesgui._study.prior import StatedBins
from bayesgui._study.records import KnownPopulation
from bayesgui._study.settings import ClassifierName


@dataclass(frozen=True)
class TrueErrors:
    bayes: float
    by_classifier: dict[ClassifierName, float]


def population_of(sample: Sample) -> Population | None:
    """The known population, if it covers the sample's classes and features."""
    if sample.study.population is None or not len(sample.classes) or not len(sample.features):
        return None
    whole, classes, features = whole_population(sample.study.population), sample.classes, sample.features
    if classes.max() >= whole.means.shape[0] or features.max() >= whole.means.shape[1]:
        return None
    return replace(
        whole,
        shares=whole.shares[classes] / whole.shares[classes].sum(),
        means=whole.means[np.ix_(classes, features)],
        covariances=whole.covariances[np.ix_(classes, features, features)],
    )


def true_errors(sample: Sample, fits: Mapping[ClassifierName, Fitted]) -> TrueErrors | None:
    population = population_of(sample)
    if population is None or isinstance(sample.model.spec, StatedBins):
        return None

    def decide(fitted: Fitted, points: Matrix) -> Indices:
        return fitted.rule(sample.model.scale.forward(points))

    # The same points for every rule, so that their differences are not noise.
    stream = partial(random_stream, sample.study.settings.seed, "truth")
    errors = {name: population.error_of(partial(decide, fitted), stream()) for name, fitted in fits.items()}
    return TrueErrors(population.error_of(population.bayes_rule, stream()), errors)


def whole_population(known: KnownPopulation) -> Population:
    return Population(*map(np.array, msgspec.structs.astuple(known)))
