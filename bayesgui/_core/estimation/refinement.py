"""Estimating a rule's loss: exactly where its family can, or else by Monte Carlo, in ever larger rounds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.all_pairs import AllPairs, has_light_tails, pool_means
from bayesgui._core.estimation.control_variate import ControlVariate, fit_control
from bayesgui._core.estimation.estimate import REPLICATES, ClassLoss, LossEstimate, Moments, Sampler, leave_one_out
from bayesgui._core.estimation.points import (
    LEVELS,
    inverse_chi_quantiles,
    normal_quantiles,
    power_of_two,
    shifted_sobol,
)
from bayesgui._core.estimation.samplers import PaperPairs, ParameterDraws
from bayesgui._core.family import ConjugateModel, Rule
from bayesgui._core.gaussian import GaussianModel
from bayesgui._core.rules import error_loss

_SMALLEST_ROUND = 512


class MeanLoss:
    """A `Sampler` of the mean loss without its RMS, for when the specimens' counts will give the uncertainty.

    Each class's expected loss is that under its effective density, so one batch serves all of a belief's models.
    """

    def __init__(self, belief: Belief, rule: Rule, loss: Matrix, rng: np.random.Generator) -> None:
        self._belief, self._rule, self._loss, self._rng = belief, rule, loss, rng

    def sample(self, points: int) -> Moments:
        models, moments = self._belief.gaussians, Moments.zeros(len(self._loss))
        levels = shifted_sobol(models[0].classes[0].dimensions + 2, REPLICATES, points // REPLICATES, self._rng)
        # The last coordinate picks the model, and the one before it the spread.
        order = np.argsort(levels[-1], kind="stable")
        ends = np.searchsorted(levels[-1, order], LEVELS * np.cumsum(self._belief.weights)[:-1])
        normals = np.split(normal_quantiles(levels[:-2, order]), ends, axis=1)
        spreads = np.split(levels[-2, order], ends)
        for label, losses in enumerate(self._loss):
            beliefs = (model.classes[label] for model in models)
            drawn = [
                belief.unwhiten(normal * inverse_chi_quantiles(belief.tail_degrees, spread)).T
                for belief, normal, spread in zip(beliefs, normals, spreads, strict=True)
            ]
            totals = np.bincount(order // (points // REPLICATES), losses.take(self._rule(np.hstack(drawn).T)))
            moments.means[:, label] = leave_one_out(totals * REPLICATES / points)
        return moments


_METHODS = {
    AllPairs: "all pairs",
    ParameterDraws: "parameter draws",
    PaperPairs: "Dalton's pairs",
    MeanLoss: "means",
}


@dataclass(frozen=True)
class Effort:
    """How precise to be, and how much work to spend on it. Work is counted in classified points per class."""

    error_tolerance: float = 0.0005
    relative_rms_tolerance: float = 0.01
    rms_tolerance: float = 0.0002
    first_round: int = 2**15
    largest_round: int = 2**16
    most_points: int = 2**23
    paper_pairs: int | None = None  # use the paper's sampler, with this many pairs per class
    relative_error_tolerance: float = 0.0  # as a share of the RMS, where that allows more
    means_only: bool = False  # the RMS is not wanted, and comes out as about 0

    def is_met_by(self, estimate: LossEstimate) -> bool:
        loss = estimate.overall
        allowed = max(self.relative_rms_tolerance * loss.rms, self.rms_tolerance * loss.largest)
        allowed_in_mean = max(self.relative_error_tolerance * loss.rms, self.error_tolerance * loss.largest)
        return loss.rms_standard_error <= allowed and loss.mean_standard_error <= allowed_in_mean


DEFAULT_EFFORT = Effort()
# For a classifier beside the headline's, which decides nothing. The noise stays under half of the last digit shown.
SECONDARY_EFFORT = Effort(rms_tolerance=0.0005, relative_error_tolerance=0.025)
# Where specimens have gaps, which make each point dearer and noisier. The noise stays under a twentieth of the RMS.
GAPS_EFFORT = Effort(0.001, 0.07, 0.001, first_round=2**12, largest_round=2**13, relative_error_tolerance=0.05)
# For a study that differs from the user's own in one respect.
VARIANT_EFFORT = Effort(0.001, first_round=2**14, most_points=2**18)
# The same, where only the corrected estimate is shown, so that the model's RMS is not needed.
MEANS_ONLY_EFFORT = replace(VARIANT_EFFORT, means_only=True)
# For values that are only plotted, or are one of many that get averaged.
ROUGH_EFFORT = Effort(0.002, 0.03, 0.0005, first_round=2**12, largest_round=2**15, most_points=2**16)


def successive_estimates(
    belief: Belief, rule: Rule, rng: np.random.Generator, loss: Matrix | None, effort: Effort
) -> Iterator[LossEstimate]:
    """Yield ever more precise estimates of `rule`'s loss, by default its error rate, up to `effort.most_points`."""
    loss = error_loss(belief.class_count) if loss is None else loss
    weights = belief.weights

    def combine(moments: list[Moments], method: str, points: int) -> LossEstimate:
        return LossEstimate.combine(moments, weights, belief.class_probability, loss.max(axis=1), method, points)

    if exact := _exact_moments(belief, rule, loss, effort):
        yield combine(exact, "exact", 0)
        return

    samplers = list(_SAMPLERS[type(belief.models[0])](belief, rule, loss, effort, rng))
    if effort.means_only:
        weights = np.ones(1)
    method = " and ".join(sorted({_METHODS[type(sampler)] for sampler in samplers}))
    moments = [Moments.zeros(belief.class_count) for _ in samplers]
    spent, total = np.zeros(len(samplers)), 0
    # More even than the weights, since a light model that differs from the rest still adds much to the RMS.
    shares = weights if effort.paper_pairs else np.sqrt(weights) / np.sqrt(weights).sum()
    if sum(isinstance(sampler, AllPairs) for sampler in samplers) > 1:  # pooled, half the points are as good
        effort = replace(effort, first_round=effort.first_round // 2)
    for size in _round_sizes(effort):
        points = [
            max(round(each), 8) if effort.paper_pairs else max(power_of_two(each), _SMALLEST_ROUND)
            for each in size * shares
        ]
        found = [sampler.sample(count) for sampler, count in zip(samplers, points, strict=True)]
        pool_means(samplers, found)
        spent += points
        moments = list(map(Moments.blended, moments, found, points / spent))
        total += size
        yield combine(moments, method, total)


def _round_sizes(effort: Effort) -> Iterator[int]:
    if effort.paper_pairs:
        full_rounds, rest = divmod(effort.paper_pairs, effort.largest_round)
        yield from [effort.largest_round] * full_rounds + [rest] * (rest > 0)
        return
    size, total = effort.first_round, 0
    while total < effort.most_points:
        yield size
        total += size
        size = min(4 * size, effort.largest_round)


def _exact_moments(belief: Belief, rule: Rule, loss: Matrix, effort: Effort) -> list[Moments] | None:
    if effort.paper_pairs and type(belief.models[0]) in _SAMPLERS:
        return None
    found = [model.exact_moments(rule, loss) for model in belief.models]
    return [Moments.exact(*each) for each in found if each] if all(found) else None


def _class_loss(rule: Rule, losses: Matrix) -> ClassLoss:
    return lambda points: losses.take(rule(points))


def _gaussian_samplers(
    belief: Belief, rule: Rule, loss: Matrix, effort: Effort, rng: np.random.Generator
) -> Iterator[Sampler]:
    """A sampler for each model, all sharing the half-spaces fitted under the likeliest; or one for the means alone."""
    # The samplers of points rest on the joint density of two under an inverse-Wishart, of which "known" is the limit.
    is_wishart = belief.gaussians[0].structure in ("general", "known")
    if effort.means_only and is_wishart:
        yield MeanLoss(belief, rule, loss, rng)
        return
    losses = [_class_loss(rule, row) for row in loss]
    if effort.paper_pairs and is_wishart:
        yield from (PaperPairs(model, losses, rng) for model in belief.gaussians)
        return
    likeliest, pilot = belief.gaussians[belief.weights.argmax()].classes, max(effort.first_round // 16, 256)
    fitted = [fit_control(each, class_loss, pilot, rng) for each, class_loss in zip(likeliest, losses, strict=True)]
    for model in belief.gaussians:
        controls = list(map(ControlVariate.for_belief, fitted, likeliest, model.classes))
        kind = AllPairs if is_wishart and all(map(has_light_tails, model.classes)) else ParameterDraws
        yield kind(model, losses, controls, rng)


# The Monte Carlo of each family whose moments are not always exact.
_SAMPLERS: dict[type[ConjugateModel], Callable[..., Iterator[Sampler]]] = {GaussianModel: _gaussian_samplers}
