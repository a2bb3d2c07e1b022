"""What a test is expected to be like, from whatever a grant applicant knows."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import scipy

from bayesgui._assessing.standing import Standing
from bayesgui._core.arrays import Vector
from bayesgui._core.intervals import auc_variance
from bayesgui._errors import InputError
from bayesgui._fitting.thresholded import merit_for_goal
from bayesgui._planning.counting import Truths
from bayesgui._study.records import Expectation
from bayesgui._study.settings import StoppingRule

_NOMINAL_SIZE = 100  # of each class; the best cut-off hardly depends on it
_SUREST = 1e-4


@dataclass(frozen=True, eq=False)
class Expected:
    """Pairs are of the negative class and then the positive one."""

    errors: Vector
    auc: float
    positive_share: float
    shares: Vector = field(default_factory=lambda: np.full(2, 0.5))  # by which the error weighs the two
    worth: Vector | None = None  # how well a pilot knows the errors; None if they are taken as certain
    auc_variance: float = 0.0

    @classmethod
    def stated(cls, expectation: Expectation, rule: StoppingRule) -> Self:
        """Whatever is not given follows from a normal marker, with its cut-off where the goal's chance is best."""
        if expectation.source == "rates":
            rates = np.array([expectation.specificity, expectation.sensitivity])
            return cls(
                1 - rates,
                float(scipy.special.ndtr(scipy.special.ndtri(rates).sum() / 2**0.5)),
                expectation.positive_share,
            )
        means, spreads = _normal_marker(expectation)
        distance = abs(means[1] - means[0])
        cuts = np.linspace(-3 * spreads[0], distance + 3 * spreads[1], 2001)
        found, cleared = scipy.special.ndtr((distance - cuts) / spreads[1]), scipy.special.ndtr(cuts / spreads[0])
        best = merit_for_goal(rule, 0.5, _NOMINAL_SIZE, _NOMINAL_SIZE)(found, cleared).argmax()
        errors = (1 - np.array([cleared[best], found[best]])).clip(_SUREST, 1 - _SUREST)
        return cls(
            errors,
            min(float(scipy.special.ndtr(distance / np.hypot(*spreads))), 1 - _SUREST),
            expectation.positive_share,
        )

    @classmethod
    def of_pilot(cls, standing: Standing, positive_share: float) -> Self:
        """With the uncertainty of its checked estimate."""
        rates = standing.false_alarms, standing.missed
        errors, variances = np.array([(rate.mean, rate.variance) for rate in rates]).T
        auc = float(np.clip(standing.auc, _SUREST, 1 - 0.5 / (sum(standing.auc_sizes) + 2)))
        spread = min(abs(float(auc_variance(auc, *standing.auc_sizes))), auc * (1 - auc) / 2)
        return cls(errors, auc, positive_share, worth=errors * (1 - errors) / variances - 1, auc_variance=spread)

    def just_missing(self, rule: StoppingRule) -> list[Self]:
        """For each claim of the goal, a test that is as expected but for lying right on that limit."""
        sure, tests = replace(self, worth=None, auc_variance=0), []
        for label, least in enumerate((rule.specificity, rule.sensitivity)):
            if least is not None:
                tests.append(replace(sure, errors=np.where(np.arange(2) == label, 1 - least, self.errors)))
        if rule.auc is not None:
            tests.append(replace(sure, auc=rule.auc))
        if rule.error_below is not None:
            tests.append(
                replace(
                    sure, errors=(self.errors * rule.error_below / (self.shares @ self.errors)).clip(0, 1 - _SUREST)
                )
            )
        return tests

    def chances_of_mistakes(self, label: int, size: int) -> Vector:
        """Of 0 to `size` mistakes: binomial, or beta-binomial after a pilot."""
        wrong, error = np.arange(size + 1), self.errors[label]
        logs = -np.log(size + 1) - scipy.special.betaln(wrong + 1, size - wrong + 1)
        if self.worth is None:
            return np.exp(logs + wrong * np.log(error) + (size - wrong) * np.log1p(-error))
        shapes = self.worth[label] * np.array([error, 1 - error])
        return np.exp(
            logs + scipy.special.betaln(wrong + shapes[0], size - wrong + shapes[1]) - scipy.special.betaln(*shapes)
        )

    def draw(self, count: int, rng: np.random.Generator) -> Truths:
        errors, aucs = np.tile(self.errors, (count, 1)), np.full(count, self.auc)
        if self.worth is not None:
            errors = rng.beta(errors * self.worth, (1 - errors) * self.worth)
            total = self.auc * (1 - self.auc) / self.auc_variance - 1
            aucs = rng.beta(aucs * total, (1 - aucs) * total).clip(_SUREST, 1 - _SUREST)
        return Truths(
            errors, np.zeros(count), aucs, np.tile([1 - self.positive_share, self.positive_share], (count, 1))
        )


def _normal_marker(expectation: Expectation) -> tuple[Vector, Vector]:
    """Its means and SDs. A skewed one is taken as log-normal, and these are then of its logarithm."""
    if expectation.source == "auc":
        return np.array([0, 2**0.5 * scipy.special.ndtri(expectation.auc)]), np.ones(2)
    means = np.array([expectation.negative_mean, expectation.positive_mean])
    spreads = np.array([expectation.negative_sd, expectation.positive_sd])
    if expectation.source == "means":
        return means, spreads
    if means.min() <= 0:
        raise InputError("A skewed marker is taken as log-normal, so its means must be above 0.")
    variances = np.log1p((spreads / means) ** 2)
    return np.log(means) - variances / 2, np.sqrt(variances)
