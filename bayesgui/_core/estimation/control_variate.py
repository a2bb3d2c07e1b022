"""A half-space that mimics a rule. Its moments are exact, so only the difference is left to sampling."""

import math
from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Matrix, Vector
from bayesgui._core.estimation.half_space import half_space_moments
from bayesgui._core.estimation.moments import ClassLoss
from bayesgui._core.estimation.points import inverse_chi_quantiles, normal_quantiles, shifted_sobol
from bayesgui._core.gaussian import NormalInverseWishart

_FITTING_STEPS = 4
_FEWEST_UNUSUAL_POINTS = 4
_LARGEST_USEFUL_MISFIT = 0.9


@dataclass(frozen=True, eq=False)
class ControlVariate:
    """The loss is about `base`, plus `height` where `direction` · u > `threshold`. A height of 0 is no half-space."""

    base: float
    height: float
    direction: Vector
    threshold: float
    probability: float  # of the half-space
    variance: float  # of that probability
    unusual_share: float  # of the points whose loss is not `base`
    missed_share: float  # of the points whose loss the control gets wrong

    @property
    def frame(self) -> Matrix:
        """An orthogonal matrix whose first column is along `direction` (a Householder reflection)."""
        sign = 1.0 if self.direction[0] < 0 else -1.0
        normal = self.direction.copy()
        normal[0] -= sign
        return sign * (np.eye(len(normal)) - np.outer(normal, normal) * (2 / (normal @ normal)))


def fit_control(
    belief: NormalInverseWishart, class_loss: ClassLoss, count: int, rng: np.random.Generator
) -> ControlVariate:
    """Fit to a pilot batch of `count` classified points, which no estimate then uses."""
    levels = shifted_sobol(belief.dimensions + 1, 1, count, rng)
    normals = normal_quantiles(levels[:-1])
    whitened = normals * inverse_chi_quantiles(belief.tail_degrees, levels[-1])
    losses = class_loss(belief.unwhiten(whitened))
    base = float(np.partition(losses, count // 2)[count // 2])
    excess = losses - base
    unusual = excess != 0
    found = int(np.count_nonzero(unusual))
    share = max(found, 1) / count
    no_control = ControlVariate(base, 0.0, np.eye(belief.dimensions)[0], 0.0, 0.0, 0.0, share, share)
    if found < _FEWEST_UNUSUAL_POINTS:
        return no_control

    # The normal points at the mean of the region. After the first step, only the misfit is left to sample.
    pull = normals @ unusual / count
    for _ in range(_FITTING_STEPS):
        direction = pull / max(math.hypot(*pull), 1e-300)
        positions = direction @ whitened
        threshold = float(np.partition(positions, count - found - 1)[count - found - 1])
        inside = positions > threshold
        own_pull = math.exp(-belief.tail_degrees / 2 * math.log1p(threshold**2)) / math.sqrt(2 * math.pi)
        pull = own_pull * direction + normals @ (unusual - inside.astype(float)) / count

    height = float(excess.sum() / found)
    misfit = excess - height * inside
    if misfit @ misfit > _LARGEST_USEFUL_MISFIT * (excess @ excess):
        return no_control
    missed = max(int(np.count_nonzero(misfit)), 2) / count
    return ControlVariate(base, height, direction, threshold, *half_space_moments(belief, threshold), share, missed)
