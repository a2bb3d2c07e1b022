"""The model's error estimate, corrected by the specimens' own error counts. docs/checked-estimate.md derives it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector, scatter_of
from bayesgui._core.belief import ClassProbability
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.estimation.estimate import REPLICATES, LossEstimate, Moments
from bayesgui._core.estimation.points import normal_quantiles, power_of_two, shifted_sobol
from bayesgui._core.family import Rule
from bayesgui._core.half_space import LinearRule

# Specimens' worth of belief that a class has the model's shape: the concentration of a Dirichlet process.
SHAPE_CONCENTRATION = 10
# The share that is believed of the model's allowance for fitting, which a sceptical prior overstates.
OPTIMISM_WEIGHT = 0.7
# The more features for each specimen, the less the model knows of its own fitting: the share grows between these.
HELD_OUT_SHARES = (0.3, 0.7)
# Specimens' worth of the model against held-out counts, for a rule that memorises its own specimens.
MODEL_EFFECTIVE_N = 20
# The model may not put a class's loss beyond this quantile of what its counts allow.
CEILING_LEVEL = 0.975
# Specimens added to each class, both as right and as wrong.
PSEUDO_COUNT = 0.25
# A pilot reaches the estimate only through the model, so only this share of its worth adds to the precision.
PILOT_SHARE = 0.4
MOST_BORROWED = 2.0  # times the study's own specimens

_SHORTEST_RUN, _LONGEST_RUN = 2**6, 2**11  # Sobol points in one replicate


class NoisyEstimate(NamedTuple):
    """Each class's loss, with its Monte Carlo error."""

    values: Vector
    errors: Vector


class PlugIn:
    """The loss of a rule if each class were the Gaussian with its sample's mean and covariance."""

    def __init__(self, groups: Sequence[Matrix], rule: Rule, loss: Matrix, rng: np.random.Generator) -> None:
        self._rule, self._loss, self._rng = rule, loss, rng
        self._means = np.array([group.mean(axis=0) for group in groups])
        self._roots = np.array([_covariance_root(group) for group in groups])
        self._totals, self._run = np.zeros((len(groups), REPLICATES)), 0

    def refined_to(self, points: int) -> NoisyEstimate:
        """The estimate from at least this many points per class, counting those of earlier calls."""
        rule, loss = self._rule, self._loss
        if isinstance(rule, LinearRule):
            spreads = np.linalg.norm(rule.coefficients @ self._roots, axis=1) + 1e-150
            called_second = scipy.special.ndtr((self._means @ rule.coefficients + rule.intercept) / spreads)
            return NoisyEstimate(loss[:, 0] + (loss[:, 1] - loss[:, 0]) * called_second, np.zeros(2))
        while (lacking := max(points // REPLICATES, _SHORTEST_RUN) - self._run) > 0:
            run = min(power_of_two(lacking), _LONGEST_RUN)
            for label, (mean, root) in enumerate(zip(self._means, self._roots, strict=True)):
                normals = normal_quantiles(shifted_sobol(len(mean), REPLICATES, run, self._rng))
                losses = loss[label].take(rule((root @ normals).T + mean))
                self._totals[label] += losses.reshape(REPLICATES, run).sum(axis=1)
            self._run += run
        replicates = self._totals / self._run
        return NoisyEstimate(replicates.mean(axis=1), replicates.std(axis=1, ddof=1) / math.sqrt(REPLICATES))


@dataclass(frozen=True, eq=False)
class Evidence:
    """One rule's confusion matrices, by true and predicted class, with which to correct the model's estimate."""

    own: Matrix  # on the specimens that it was fitted to
    held_out: Indices | None
    loss: Matrix
    class_probability: ClassProbability
    crowding: float = 0.0  # features beyond the first, for each specimen
    pilot_worth: float = 0.0
    information: float = 1.0  # in a specimen, beside one whose class is known

    def corrected(self, model_only: LossEstimate, plug_in: NoisyEstimate, memorises: bool, method: str) -> LossEstimate:
        counts = self.own.sum(axis=1)
        modelled = np.array([each.mean for each in model_only.by_class])
        optimism, gap = modelled - plug_in.values, self._mean_losses(self.own) - plug_in.values
        own_share = counts / (counts + SHAPE_CONCENTRATION)
        means = plug_in.values + OPTIMISM_WEIGHT * optimism + own_share * gap
        if memorises:
            means = self._shifted_to_overall(
                means, self._with_held_out(modelled, counts / (counts + MODEL_EFFECTIVE_N))
            )
        elif self.held_out is not None:
            share = min(HELD_OUT_SHARES[0] + self.crowding, HELD_OUT_SHARES[1])
            means = np.minimum(self._with_held_out(means, share), self._ceiling(modelled, self.held_out))
        estimate = replace(self._as_if_counted(means, method), points=model_only.points)
        modelled_errors = np.array([each.mean_standard_error for each in model_only.by_class])
        errors = OPTIMISM_WEIGHT * np.hypot(modelled_errors, plug_in.errors)  # neither weighs more than that
        return _with_errors(estimate, self._as_if_counted(means + errors, method)) if errors.any() else estimate

    def _ceiling(self, modelled: Vector, held_out: Indices) -> Vector:
        """A cap on each class's loss. A very bad model's optimism and gap count a fault twice, or invent it."""
        counts, least, span = self.own.sum(axis=1), self.loss.min(axis=1), np.ptp(self.loss, axis=1)
        counted = np.maximum(self._mean_losses(self.own), self._mean_losses(held_out))
        mistakes = counts * np.clip((counted - least) / np.where(span, span, 1), 0, 1)
        plausible = least + span * scipy.special.betaincinv(mistakes + 0.5, counts - mistakes + 0.5, CEILING_LEVEL)
        return np.maximum(counted, np.minimum(modelled, plausible))

    def _with_held_out(self, means: Vector, share: Vector | float) -> Vector:
        if self.held_out is None:
            return means
        counted = np.where(self.held_out.any(axis=1), self._mean_losses(self.held_out), means)
        return means + share * (counted - means)

    def _shifted_to_overall(self, means: Vector, level: Vector) -> Vector:
        """Shift `means` to the overall loss of `level`. An unstable rule's folds split errors by class differently."""
        shares, least = self.class_probability.mean, self.loss.min(axis=1)
        room = np.sqrt(np.maximum(level - least, 1e-12) * np.ptp(self.loss, axis=1))
        return means + room * (shares @ (level - means)) / (shares @ room or 1)

    def _mean_losses(self, confusion: Matrix | Indices) -> Vector:
        return (confusion * self.loss).sum(axis=1) / np.maximum(confusion.sum(axis=1), 1)

    def _as_if_counted(self, means: Vector, method: str) -> LossEstimate:
        """An estimate with these `means` and the uncertainty of a count, as the model saw the same specimens."""
        counts = self.information * self.own.sum(axis=1) / (1 + self.crowding / 2)  # many features use some up
        counts = counts * (1 + PILOT_SHARE * min(self.pilot_worth / self.own.sum(), MOST_BORROWED))
        least, span = self.loss.min(axis=1), np.ptp(self.loss, axis=1)
        shares = np.clip((means - least) / np.where(span, span, 1), 0, 1)
        # A class that can lose by only one of its many wrong calls gets only that part of the doubt.
        doubt = np.maximum((self.loss > least[:, None]).sum(axis=1), 1) / (len(counts) - 1)
        shares = smoothed_error_rate(shares * counts, counts, doubt)
        variances = self._relative_variance * span**2 * shares * (1 - shares) / (counts + 2)
        moments = [Moments.exact(least + span * shares, np.diag(variances))]
        return LossEstimate.combine(moments, np.ones(1), self.class_probability, self.loss.max(axis=1), method, 0)

    @cached_property
    def _relative_variance(self) -> Vector:
        """The variance of one specimen's loss, relative to an all-or-nothing loss. Only unequal costs lower it."""
        weights = self.own + 1 / len(self.own)
        means, variances = DiscreteModel(weights).loss_moments(self.loss)
        widest = (means - self.loss.min(axis=1)) * (self.loss.max(axis=1) - means)
        return variances * (weights.sum(axis=1) + 1) / np.where(widest > 0, widest, 1)


def smoothed_error_rate(mistakes: Matrix, counts: Matrix, doubt: Vector | float = 1) -> Matrix:
    """A class's error rate, smoothed by pseudo-counts: the mean of a beta posterior whose shapes sum to counts + 1."""
    lowest = 0.5 * doubt / (counts + 1)  # what Jeffreys' prior makes of no mistake at all
    return ((mistakes + PSEUDO_COUNT * doubt) / (counts + 2 * PSEUDO_COUNT)).clip(lowest, 1 - lowest)


def _covariance_root(group: Matrix) -> Matrix:
    """A square root of the group's covariance, which may be singular. Found on correlations, so units do not matter."""
    covariance = scatter_of(group) / max(len(group) - 1, 1)
    spreads = np.sqrt(covariance.diagonal())
    units = np.where(spreads, spreads, 1)
    values, vectors = np.linalg.eigh(covariance / np.outer(units, units))
    return spreads[:, None] * (vectors * np.sqrt(values.clip(0))) @ vectors.T


def _with_errors(estimate: LossEstimate, shifted: LossEstimate) -> LossEstimate:
    """Give `estimate` standard errors: its distances from `shifted`, whose inputs moved by their Monte Carlo errors."""
    overall, *by_class = (
        replace(one, mean_standard_error=abs(other.mean - one.mean), rms_standard_error=abs(other.rms - one.rms))
        for one, other in zip((estimate.overall, *estimate.by_class), (shifted.overall, *shifted.by_class), strict=True)
    )
    return replace(estimate, overall=overall, by_class=tuple(by_class))
