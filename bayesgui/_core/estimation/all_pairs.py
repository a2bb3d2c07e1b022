"""The default estimator: N classified points give N² pairs, because their joint density has a closed form."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.estimation.control_variate import ControlVariate
from bayesgui._core.estimation.half_space import probability_given_point
from bayesgui._core.estimation.moments import REPLICATES, ClassLoss, Moments, leave_one_out
from bayesgui._core.estimation.pair_kernel import PairKernel, WeightedPoints
from bayesgui._core.estimation.points import inverse_chi_quantiles, normal_quantiles, shifted_sobol
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart

# Values per block of points. Blocks that fit the processor's cache halve the time.
_BLOCK = 2**15


def has_light_tails(belief: NormalInverseWishart) -> bool:
    """Elsewhere rare pairs dominate the sum, and even its standard error cannot be trusted."""
    size = belief.dimensions
    return belief.tail_degrees >= 2 * size + 7 and belief.mean_weight >= 2 + 2 * math.sqrt(size)


class _Terms(NamedTuple):
    """The points of one batch at which some function is not 0, with its weighted values there."""

    points: Matrix  # (n, features), whitened
    values: Vector
    places: Indices
    run: int

    def mean_with(self, factors: Vector) -> Vector:
        return leave_one_out(np.bincount(self.places // self.run, self.values * factors, REPLICATES) / self.run)


class _Batch(NamedTuple):
    """Of one class."""

    whitened: Matrix  # (features, n), in the control's frame
    frame: Matrix
    weights: Vector  # that undo the focus
    excess: Vector  # the loss above the control's base

    def terms(self, values: Vector) -> _Terms:
        places = np.flatnonzero(values)
        points = (self.frame @ self.whitened.take(places, axis=1)).T
        return _Terms(points, values[places] * self.weights[places], places, len(values) // REPLICATES)


class AllPairs:
    def __init__(
        self,
        model: GaussianModel,
        losses: Sequence[ClassLoss],
        controls: Sequence[ControlVariate],
        rng: np.random.Generator,
    ) -> None:
        self.model, self._losses, self.controls, self._rng = model, losses, controls, rng
        self._frames = [control.frame for control in controls]
        self.misfits: list[_Terms] = []  # by class, of the latest sample

    def sample(self, points: int) -> Moments:
        """A class's loss is its control's plus a misfit, and only what involves a misfit is left to the pairs."""
        moments, run = Moments.zeros(len(self._losses)), points // REPLICATES
        excesses, self.misfits, gathered = [], [], []
        for index, (belief, control) in enumerate(zip(self.model.classes, self.controls, strict=True)):
            batch = self._classify_points(index, run)
            misfit = batch.terms(batch.excess - control.height * (batch.whitened[0] > control.threshold))
            own = WeightedPoints.gather(*misfit, control.missed_share)
            kernel = PairKernel(belief.dimensions, belief.tail_degrees, belief.pair_correlation)
            moments.means[:, index] = control.mean + leave_one_out(own.sums.masses)
            moments.covariances[:, index, index] = (
                control.height**2 * control.variance
                + 2 * self._with_control(index, misfit, belief.pair_correlation)
                + kernel.mean_over_pairs(own, own)
            )
            self.misfits.append(misfit)
            if self.model.shared:
                excesses.append(batch.terms(batch.excess) if index and control.height else misfit)
                gathered.append(own)

        # A shared covariance ties the classes' errors together, though their means are independent.
        for one, other in combinations(range(len(gathered)), 2):
            moments.covariances[:, one, other] = moments.covariances[:, other, one] = (
                self._with_control(one, excesses[other], 0)
                + self._with_control(other, self.misfits[one], 0)
                + replace(kernel, correlation=0).mean_over_pairs(gathered[one], gathered[other])
            )
        return moments

    def _with_control(self, index: int, terms: _Terms, correlation: float) -> Vector | float:
        """The covariance of a class's control with the expectation of `terms`, whose points have that `correlation`."""
        control, degrees = self.controls[index], self.model.classes[index].tail_degrees
        if not control.height:
            return 0.0
        given = probability_given_point(degrees, correlation, control.threshold, terms.points @ control.direction)
        return control.height * terms.mean_with(given - control.probability)

    def _classify_points(self, index: int, run: int) -> _Batch:
        belief, control = self.model.classes[index], self.controls[index]
        levels = shifted_sobol(belief.dimensions + 1, REPLICATES, run, self._rng)
        firsts, weights = control.focus.drawn(levels[0])
        root, count = belief.root @ self._frames[index], levels.shape[1]
        whitened, losses = np.empty((belief.dimensions, count), np.float32), np.empty(count)
        step = max(_BLOCK // belief.dimensions, 2048)
        for block in (slice(start, start + step) for start in range(0, count, step)):
            spreads = inverse_chi_quantiles(belief.tail_degrees, levels[-1, block])
            part = normal_quantiles(levels[:-1, block])
            part[0] = firsts[block]
            part *= spreads
            whitened[:, block] = part
            points = root @ part
            points += belief.mean[:, None]
            losses[block] = self._losses[index](points.T)
        return _Batch(whitened, self._frames[index], weights, losses - control.base)
