"""Ways to state a Gaussian prior: in a scientist's terms, from other data, or as in the paper's experiment."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayesgui._core.arrays import Matrix, Vector
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart
from bayesgui._errors import InputError

# Degrees of freedom per feature, and each entry of the second class's mean. The paper does not print these. The
# medium prior reproduces its results; the other two are ours, after the paper's.
PAPER_PRIORS = {"low": (3, -0.1719), "medium": (9, -0.2281), "high": (54, -0.2406)}
_VARIANCE = 0.03


@dataclass(frozen=True, eq=False)
class LabTerms:
    """A prior in a scientist's terms: typical values, spreads and correlations, with effective sample sizes.

    `worth` is that of the mean. `spread_worth` is κ − D − 1, the weight against n in the expected covariance's update.
    """

    typical: Vector
    spread: Vector
    correlation: Matrix
    worth: float
    spread_worth: float

    @classmethod
    def of(cls, belief: NormalInverseWishart) -> Self | None:
        """Express `belief` in these terms; None if it is too vague to have an expected covariance."""
        spread_worth = belief.degrees_of_freedom - belief.dimensions - 1
        if spread_worth <= 0 or not (belief.scatter.diagonal() > 0).all():
            return None
        return cls.of_moments(belief.mean, belief.scatter / spread_worth, belief.mean_weight, spread_worth)

    @classmethod
    def of_moments(cls, mean: Vector, covariance: Matrix, worth: float, spread_worth: float) -> Self:
        spread = np.sqrt(covariance.diagonal())
        return cls(mean, spread, covariance / np.outer(spread, spread), worth, spread_worth)

    @property
    def covariance(self) -> Matrix:
        return self.correlation * np.outer(self.spread, self.spread)

    def in_logarithms(self, feature: int) -> Self:
        """Put one feature on the log scale, taking `typical` as its median and 1 + spread / typical as its fold."""
        typical, spread = self.typical[feature], self.spread[feature]
        return self.with_feature(feature, math.log(typical), math.log1p(spread / typical))

    def out_of_logarithms(self, feature: int) -> Self:
        median = math.exp(self.typical[feature])
        return self.with_feature(feature, median, median * math.expm1(self.spread[feature]))

    def with_feature(self, feature: int, typical: float, spread: float) -> Self:
        changed = np.arange(len(self.typical)) == feature
        return replace(
            self, typical=np.where(changed, typical, self.typical), spread=np.where(changed, spread, self.spread)
        )

    def to_belief(self) -> NormalInverseWishart:
        scatter = self.spread_worth * self.correlation * np.outer(self.spread, self.spread)
        return NormalInverseWishart(self.typical, self.worth, scatter, self.spread_worth + len(self.typical) + 1)


def scale_effective_n(belief: NormalInverseWishart, factor: float) -> NormalInverseWishart:
    """A belief with the same expectations, and `factor` times the effective sample size."""
    if terms := LabTerms.of(belief):
        return replace(terms, worth=terms.worth * factor, spread_worth=terms.spread_worth * factor).to_belief()
    return replace(belief, mean_weight=belief.mean_weight * factor, scatter=belief.scatter * factor)


def from_discarded_features(values: Matrix, dimensions: int) -> NormalInverseWishart:
    """Match the moments of one class's unused features, shape (n, many), taking those in use to be like them."""
    count, many = values.shape
    if count < 3 or many < 10:
        raise InputError("This needs three specimens of each class, and ten complete features that are not in use.")
    means, variances = values.mean(axis=0), values.var(axis=0, ddof=1)
    typical, variance_of_means, variance_of_variances = variances.mean(), means.var(ddof=1), variances.var(ddof=1)
    if min(typical, variance_of_means, variance_of_variances) <= 0:
        raise InputError("The unused features are too alike to calibrate a prior.")
    # The variance of the row sums adds up every covariance, without a features-by-features matrix.
    covariance = (values.sum(axis=1).var(ddof=1) - variances.sum()) / (many * (many - 1))
    correlation = float(np.clip(covariance / typical, -0.99 / max(dimensions - 1, 1), 0.99))
    firmness = 2 * typical**2 / variance_of_variances
    shape = (1 - correlation) * np.eye(dimensions) + correlation
    return NormalInverseWishart(
        np.full(dimensions, means.mean()),
        typical / variance_of_means,
        typical * (firmness + 2) * shape,
        firmness + dimensions + 3,
    )


def paper_prior(information: str, dimensions: int) -> GaussianModel:
    """The two-class prior of Dalton's experiment, with "low", "medium" or "high" `information`."""
    per_feature, offset = PAPER_PRIORS[information]
    degrees = float(per_feature * dimensions)
    scatter = _VARIANCE * (degrees - dimensions - 1) * np.eye(dimensions)
    return GaussianModel(
        (
            NormalInverseWishart(np.zeros(dimensions), 2 * degrees, scatter, degrees),
            NormalInverseWishart(np.full(dimensions, offset), degrees, scatter, degrees),
        )
    )
