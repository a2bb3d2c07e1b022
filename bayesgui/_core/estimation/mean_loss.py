"""The estimate without its RMS, for when the specimens' counts will give the uncertainty anyway."""

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.moments import REPLICATES, Moments, leave_one_out
from bayesgui._core.estimation.points import LEVELS, inverse_chi_quantiles, normal_quantiles, shifted_sobol
from bayesgui._core.rules import Rule


class MeanLoss:
    """Each class's expected loss is that under its effective density, so one batch serves all of a belief's models."""

    def __init__(self, belief: Belief, rule: Rule, loss: Matrix, rng: np.random.Generator) -> None:
        self._belief, self._rule, self._loss, self._rng = belief, rule, loss, rng

    def sample(self, points: int) -> Moments:
        models, moments = self._belief.gaussians, Moments.zeros(len(self._loss))
        levels = shifted_sobol(models[0].classes[0].dimensions + 2, REPLICATES, points // REPLICATES, self._rng)
        # The last coordinate picks the model, and the one before it the spread.
        order = np.argsort(levels[-1], kind="stable")
        ends = np.searchsorted(levels[-1, order], LEVELS * np.cumsum(self._belief.weights)[:-1])
        normals, spreads = (
            np.split(normal_quantiles(levels[:-2, order]), ends, axis=1),
            np.split(levels[-2, order], ends),
        )
        for label, losses in enumerate(self._loss):
            drawn = [
                belief.unwhiten(normal * inverse_chi_quantiles(belief.tail_degrees, spread)).T
                for belief, normal, spread in zip(
                    (model.classes[label] for model in models), normals, spreads, strict=True
                )
            ]
            totals = np.bincount(order // (points // REPLICATES), losses.take(self._rule(np.hstack(drawn).T)))
            moments.means[:, label] = leave_one_out(totals * REPLICATES / points)
        return moments
