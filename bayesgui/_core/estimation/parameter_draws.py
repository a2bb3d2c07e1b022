"""The estimator for heavy tails: draw means and covariances, and a few points from each. Every term is bounded."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from bayesgui._core.arrays import Matrix, Vector
from bayesgui._core.estimation.control_variate import ControlVariate
from bayesgui._core.estimation.moments import REPLICATES, ClassLoss, Moments, leave_one_out
from bayesgui._core.gaussian import GaussianModel


class ParameterDraws:
    def __init__(
        self,
        model: GaussianModel,
        losses: Sequence[ClassLoss],
        controls: Sequence[ControlVariate],
        rng: np.random.Generator,
    ) -> None:
        self._model, self._losses, self._controls, self._rng = model, losses, controls, rng
        # A draw costs more with more features, so it pays to use each one longer.
        self._points_per_draw = 16 + round(8 * math.sqrt(model.classes[0].dimensions))

    def sample(self, points: int) -> Moments:
        per_replicate = max(points // (self._points_per_draw * REPLICATES), 2)
        draws, class_count = per_replicate * REPLICATES, len(self._losses)
        columns = []
        for index, belief in enumerate(self._model.classes):
            if index == 0 or not self._model.shared:
                roots = belief.draw_covariance_roots(draws, self._rng)
            columns.append(self._class_draws(index, roots))
        exact, misfit, noise = np.array(columns).transpose(1, 2, 0).reshape(3, REPLICATES, per_replicate, class_count)

        def covariance(values: Matrix) -> Matrix:
            means, count = leave_one_out(values.mean(axis=1)), draws - per_replicate
            products = leave_one_out(values.swapaxes(1, 2) @ values / per_replicate)
            return (products - means[:, :, None] * means[:, None, :]) * (count / (count - 1))

        own = np.eye(class_count)
        known_means = [control.mean for control in self._controls]
        known_variances = [control.height**2 * control.variance for control in self._controls]
        covariances = covariance(exact + misfit) * (1 if self._model.shared else own)
        covariances += own * (known_variances - covariance(exact) - leave_one_out(noise.mean(axis=1))[:, None, :])
        return Moments(known_means + leave_one_out(misfit.mean(axis=1)), covariances)

    def _class_draws(self, index: int, roots: Matrix) -> tuple[Vector, Vector, Vector]:
        """For each draw: the control's exact loss, the sampled misfit, and the sampling variance of that."""
        belief, control, count = self._model.classes[index], self._controls[index], self._points_per_draw
        spread = math.sqrt(1 - belief.pair_correlation)
        centres = math.sqrt(belief.pair_correlation) * self._rng.standard_normal((len(roots), belief.dimensions, 1))
        normals = centres + spread * self._rng.standard_normal((len(roots), belief.dimensions, count))
        whitened = (roots @ normals).swapaxes(0, 1).reshape(belief.dimensions, -1)
        inside = control.direction @ whitened > control.threshold
        misfit = self._losses[index](belief.unwhiten(whitened)) - control.base - control.height * inside
        misfit = misfit.reshape(-1, count)

        along = control.direction @ roots
        margins = (along * centres[:, :, 0]).sum(axis=1) - control.threshold
        exact = control.height * scipy.special.ndtr(margins / (spread * np.linalg.norm(along, axis=1)))
        return exact, misfit.mean(axis=1), misfit.var(axis=1, ddof=1) / count
