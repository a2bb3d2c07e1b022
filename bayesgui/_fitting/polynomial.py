"""The scores of a linear or quadratic classifier as plain coefficients, read off the fitted classifier itself."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from bayesgui._core.arrays import Matrix, Vector, varies
from bayesgui._fitting.classifiers import fit_classifier
from bayesgui._fitting.fitted import Fitted
from bayesgui._fitting.sample import Sample
from bayesgui._study.settings import ClassifierName

_LINEAR = ("lda", "logistic", "ols")


@dataclass(frozen=True, eq=False)
class Polynomial:
    """With d = x − `centre` on the model's scale, class k scores constants[k] + slopes[k]·d + dᵀ curvatures[k] d."""

    centre: Vector
    constants: Vector
    slopes: Matrix
    curvatures: Matrix | None


def is_linear(name: ClassifierName, fitted: Fitted) -> bool:
    return name in _LINEAR or (name == "svm" and fitted.linear is not None)


def polynomial_of(sample: Sample, name: ClassifierName, fitted: Fitted) -> Polynomial:
    """Of QDA or a linear classifier, before any costs. Differences are exact for a polynomial of this degree."""
    model = sample.model
    if sample.costs is not None and fitted.probabilities:
        fitted = fit_classifier(name, model, sample.study.settings.tuning)
    points = model.fitting_points
    # Powers of two, so that adding a step to the centre rounds next to nothing.
    steps = 2.0 ** np.frexp(np.where(varies(points), points.std(axis=0), 1))[1]
    centre, moves = points.mean(axis=0), np.diag(steps)
    middle, up, down = (fitted.scores(centre + each) for each in (0 * moves[:1], moves, -moves))
    curvatures = None
    if name == "qda":
        both = fitted.scores(centre + np.array([one + other for one, other in product(moves, repeat=2)]))
        mixed = both.reshape(-1, *moves.shape) - up[:, :, None] - up[:, None, :] + middle[:, :, None]
        curvatures = mixed / 2 / steps / steps[:, None]
    return Polynomial(centre, middle[:, 0], (up - down) / 2 / steps, curvatures)
