"""How often the 95% interval of an odds ratio holds the true one, under the default ridge penalty."""

import numpy as np
from scipy.special import expit

from bayesgui._api.inputs import LabelledData
from bayesgui._fitting.closed_form import polynomial_of
from bayesgui._fitting.equations import equation_of
from bayesgui._fitting.sample import Sample
from bayesgui._study import edits
from bayesgui._study.settings import Settings

STUDIES = 1000


def coverage(size: int, ratio: float, rng: np.random.Generator) -> float:
    """Of the first of three independent markers, whose odds ratio for one standard deviation is `ratio`."""
    held = 0
    for _ in range(STUDIES):
        points = rng.standard_normal((size, 3))
        labels = rng.random(size) < expit(points @ np.log([ratio, 2, 1]))
        study = LabelledData.check(points, labels.astype(int)).study(Settings(positive_class="1"))
        sample = Sample.of(edits.set_scale(study, 0, "linear"))
        fitted = sample.fit("logistic")
        equation = equation_of(sample, "logistic", fitted, polynomial_of(sample, "logistic", fitted))
        interval = equation.scores["1"].odds_ratios[0].interval
        held += interval[0] <= ratio <= interval[1]
    return held / STUDIES


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for size in (30, 100, 300):
        print(size, "specimens:", {ratio: coverage(size, ratio, rng) for ratio in (1, 2, 5, 10)}, flush=True)
