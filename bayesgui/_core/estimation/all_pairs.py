"""The default estimator: N classified points give N² pairs, because their joint density has a closed form."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bayesgui._core.arrays import Matrix, Vector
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


class AllPairs:
    def __init__(
        self,
        model: GaussianModel,
        losses: Sequence[ClassLoss],
        controls: Sequence[ControlVariate],
        rng: np.random.Generator,
    ) -> None:
        self._model, self._losses, self._controls, self._rng = model, losses, controls, rng
        self._frames = [control.frame for control in controls]

    def sample(self, points: int) -> Moments:
        moments, run = Moments.zeros(len(self._losses)), points // REPLICATES
        uncontrolled = []
        for index, control in enumerate(self._controls):
            whitened, excess = self._classify_points(index, run)
            moments.means[:, index], moments.covariances[:, index, index] = self._class_moments(
                index, whitened, excess, run
            )
            if self._model.shared:
                places = np.flatnonzero(excess != 0)
                common = (self._frames[index] @ whitened[:, places]).T
                uncontrolled.append(WeightedPoints.gather(common, excess[places], places, run, control.unusual_share))

        # A shared covariance ties the classes' errors together, though their means are independent.
        belief = self._model.classes[0]
        for (one, left), (other, right) in combinations(enumerate(uncontrolled), 2):
            across = PairKernel(belief.dimensions, belief.tail_degrees, 0.0).mean_over_pairs(left, right)
            moments.covariances[:, one, other] = moments.covariances[:, other, one] = across
        return moments

    def _classify_points(self, index: int, run: int) -> tuple[Matrix, Vector]:
        """Whitened points in the control's frame, shape (features, n), and their loss above the control's base."""
        belief = self._model.classes[index]
        levels = shifted_sobol(belief.dimensions + 1, REPLICATES, run, self._rng)
        root, count = belief.root @ self._frames[index], levels.shape[1]
        whitened, losses = np.empty((belief.dimensions, count), np.float32), np.empty(count)
        step = max(_BLOCK // belief.dimensions, 2048)
        for block in (slice(start, start + step) for start in range(0, count, step)):
            spreads = inverse_chi_quantiles(belief.tail_degrees, levels[-1, block])
            whitened[:, block] = part = normal_quantiles(levels[:-1, block]) * spreads
            points = root @ part
            points += belief.mean[:, None]
            losses[block] = self._losses[index](points.T)
        return whitened, losses - self._controls[index].base

    def _class_moments(self, index: int, whitened: Matrix, excess: Vector, run: int) -> tuple[Vector, Vector]:
        belief, control = self._model.classes[index], self._controls[index]
        misfit = excess - control.height * (whitened[0] > control.threshold)
        places = np.flatnonzero(misfit != 0)
        points, weights = whitened[:, places].T.astype(float), misfit[places]
        gathered = WeightedPoints.gather(points, weights, places, run, control.missed_share)
        kernel = PairKernel(belief.dimensions, belief.tail_degrees, belief.pair_correlation)

        mean = control.base + control.height * control.probability + leave_one_out(gathered.sums.masses)
        variance = control.height**2 * control.variance + kernel.mean_over_pairs(gathered, gathered)
        if control.height:
            lift = probability_given_point(belief, control.threshold, points[:, 0]) - control.probability
            with_control = np.bincount(places // run, weights * lift, REPLICATES) / run
            variance += 2 * control.height * leave_one_out(with_control)
        return mean, variance
