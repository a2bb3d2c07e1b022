"""The automatic prior: sceptical conjugate priors on the data's own scale, weighted by how well each explains it.

Each member of the mixture answers two questions: how far the class means stray from their common centre, and how much
each class's covariance resembles the others'. No class's scatter enters its own prior, apart from its scale, so the
specimens are not counted twice.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.belief import Belief, ClassProbability, normalised_exp
from bayesgui._core.gaussian import (
    ClassSummaries,
    GaussianModel,
    NormalInverseWishart,
    mean_update,
    wishart_log_normaliser,
)
from bayesgui._core.shrinkage import correlation_ridge

# How firmly the means are held to their centre. The largest says "the classes do not differ".
_MEAN_WEIGHTS = np.array([0.2, 0.7, 2.5, 10.0, 40.0, 400.0])
_BORROWED = 2  # specimens' worth of covariance that a class borrows from the others, for each feature and one more
_NEGLIGIBLE_WEIGHT = 0.1
_SHARED_ODDS = 3.0
_ALIKE_SHARES = 0.1  # of the distance between the means that two members keep
_COST_OF_A_SIZE = 6.0  # in log-odds, for fitting it to the class itself
_RIDGE = 0.3  # specimens' worth of a diagonal covariance, which keeps a singular scatter usable
# How far a difference between the classes may vary between sites, in within-class covariances, and the chance of each.
# The chance that is left over is that of a pilot which says nothing of this study (Schmidli and others, 2014).
SITE_VARIANCES, SITE_CHANCES = np.array([0, 0.1, 0.4]), np.array([0.25, 0.18, 0.07])
_PILOT_SCATTER_SHARE = 0.5


class _Scatter(NamedTuple):
    """A scatter matrix with its degrees of freedom. Leading axes stack classes or members, and broadcast."""

    matrix: Matrix
    degrees: Vector

    def plus(self, other: "_Scatter") -> "_Scatter":
        return _Scatter(self.matrix + other.matrix, self.degrees + other.degrees)

    def with_degrees(self, degrees: Vector) -> "_Scatter":
        return _Scatter(self.matrix * (degrees / self.degrees)[..., None, None], degrees)

    def padding(self, variances: Vector, least_degrees: float) -> "_Scatter":
        """The diagonal scatter to add to this one so that it has at least `least_degrees` degrees of freedom."""
        lacking = np.maximum(least_degrees - self.degrees, 0)
        return _Scatter(np.diag(variances) * (lacking + _RIDGE)[..., None, None], lacking)

    def padded(self, variances: Vector, least_degrees: float) -> "_Scatter":
        return self.plus(self.padding(variances, least_degrees))

    def log_evidence(self, observed: "_Scatter") -> Vector:
        return wishart_log_normaliser(*self.plus(observed)) - wishart_log_normaliser(*self)


class _CovariancePrior(NamedTuple):
    """One candidate prior for the classes' covariances."""

    shared: bool
    prior: _Scatter  # by class
    predictor: _Scatter  # of each class's scatter; how well it does gives the weight
    log_odds: float = 0.0

    def with_ridge(self, ridge: float, scatters: _Scatter, pooled: _Scatter) -> "_CovariancePrior":
        """With `ridge` more specimens' worth of belief that the features, at their own spreads, are uncorrelated."""
        size = len(pooled.matrix)
        known = pooled if self.shared else self.prior.plus(scatters)
        matrix = ridge * np.eye(size) * known.matrix / np.asarray(known.degrees)[..., None, None]
        # A shrunk scatter needs less of the widening that the inverse-Wishart gives to many features.
        return self._replace(prior=self.prior.plus(_Scatter(matrix, np.array(ridge + size // 2))))

    def with_scatter(self, by_class: _Scatter) -> "_CovariancePrior":
        added = _Scatter(by_class.matrix.sum(axis=0), by_class.degrees.sum()) if self.shared else by_class
        return self._replace(prior=self.prior.plus(added))


class _Members(NamedTuple):
    """The parameters of the mixture's members, as arrays indexed by member and then by class."""

    means: Matrix
    mean_weights: Matrix
    scatters: _Scatter
    shared: Mask

    def models(self) -> tuple[GaussianModel, ...]:
        means, mean_weights, scatters, shared = self
        members = zip(means, mean_weights.tolist(), scatters.matrix, scatters.degrees.tolist(), strict=True)
        return tuple(
            GaussianModel(tuple(map(NormalInverseWishart, *member)), is_shared)
            for member, is_shared in zip(members, shared.tolist(), strict=True)
        )


class PilotEvidence(NamedTuple):
    """What earlier specimens say of the classes, in the study's own units. The level of their site is left out."""

    offsets: Matrix  # of each class's mean from the common centre
    counts: Vector  # 0 for a class that the pilot lacks
    scatters: Matrix
    has_term: Mask  # the offsets and scatters of the others are filled in from the study


@dataclass(frozen=True, eq=False)
class AutomaticFit:
    posterior: Belief
    _members_before: _Members
    _class_probability_before: ClassProbability
    pilot_worth: float = 0.0  # in specimens of the study's own

    @cached_property
    def prior(self) -> Belief:
        """The prior members that kept any weight, with their posterior weights. Lazy, since no fold needs it."""
        return Belief(self._members_before.models(), self.posterior.weights, self._class_probability_before)


def fit_automatic(
    classes: ClassSummaries, class_probability: ClassProbability, pilot: PilotEvidence | None = None
) -> AutomaticFit:
    """Weigh the members by their evidence and update them. Every feature must vary within some class."""
    counts, means, size = classes.counts, classes.means, classes.means.shape[1]
    scatters, pooled, variances = scatters_of(classes)
    spreads = list(covariance_priors(scatters, pooled, variances, [_BORROWED]))
    if scatters.degrees.min() >= 2:
        spreads.append(_proportional(spreads[0].predictor, scatters))
    spread_scores, ridge = _tempered(evidence_for(spreads, scatters), size), correlation_ridge(classes)
    spreads = [each.with_ridge(ridge, scatters, pooled) for each in spreads]
    within = _Scatter(pooled.matrix + spreads[0].prior.matrix[0], pooled.degrees + spreads[0].prior.degrees[0] + 1)

    centre_scores = common_centres(means, counts, within, _MEAN_WEIGHTS[:, None])[1]
    mean_weights = _fewer_mean_weights(_MEAN_WEIGHTS, normalised_exp(centre_scores), counts)[:, None]
    centres = common_centres(means, counts, within, mean_weights)[0][:, None]
    chances, worth = np.full(len(centres), 1 / len(centres)), 0.0
    if pilot:
        related, pilot_centres, pilot_weights, worth = _borrowed(pilot, classes, within)
        centres = np.vstack([np.broadcast_to(centres.mean(axis=0), means.shape)[None], pilot_centres[None]])
        mean_weights = np.array([np.full(len(counts), np.exp(np.log(mean_weights).mean())), pilot_weights])
        chances, share = np.array([1 - related, related]), related * _PILOT_SCATTER_SHARE
        lent = _Scatter(share * pilot.scatters, share * np.maximum(pilot.counts - 1, 0))
        spreads = [each.with_scatter(lent) for each in spreads]
    weights = np.outer(normalised_exp(spread_scores), chances).ravel()
    fit = updated_mixture(classes, class_probability, spreads, centres, mean_weights, weights, _NEGLIGIBLE_WEIGHT)
    return replace(fit, pilot_worth=worth)


def _borrowed(pilot: PilotEvidence, classes: ClassSummaries, within: _Scatter) -> tuple[float, Matrix, Vector, float]:
    """The chance that the pilot bears on the study; the means that it expects, and their weights; and its worth."""
    counts, means, shared = classes.counts, classes.means, pilot.has_term
    worths = pilot.counts / (1 + pilot.counts * SITE_VARIANCES[:, None] / 2)
    grid = np.maximum(worths, _MEAN_WEIGHTS[1])
    of_shared = _Scatter(within.matrix[np.ix_(shared, shared)], within.degrees - np.count_nonzero(~shared))
    if_related = common_centres((means - pilot.offsets)[:, shared], counts, of_shared, grid)[1] + np.log(SITE_CHANCES)
    if_not = common_centres(means[:, shared], counts, of_shared, _MEAN_WEIGHTS[:, None])[1]
    if_not += np.log((1 - SITE_CHANCES.sum()) / len(if_not))
    chances, given_related = normalised_exp(np.append(if_related, if_not))[: len(grid)], normalised_exp(if_related)
    # One member stands for the three, and moves the means as far as they do on average.
    weights = counts / (given_related @ (counts / (counts + grid))) - counts
    centre = common_centres(means - pilot.offsets, counts, within, weights[None])[0]
    return float(chances.sum()), centre + pilot.offsets, weights, float(chances @ worths.sum(axis=1))


def scatters_of(classes: ClassSummaries) -> tuple[_Scatter, _Scatter, Vector]:
    """Each class's scatter, their sum, and the pooled variances."""
    scatters = _Scatter(classes.scatters, classes.counts - 1.0)
    pooled = _Scatter(scatters.matrix.sum(axis=0), scatters.degrees.sum())
    return scatters, pooled, pooled.matrix.diagonal() / pooled.degrees


def evidence_for(spreads: Sequence[_CovariancePrior], scatters: _Scatter) -> Vector:
    """The log-odds of each prior for the covariances, once the classes' scatters are seen."""
    scores = _stacked([each.predictor for each in spreads]).log_evidence(scatters).sum(axis=1)
    # In a chain of predictions, the first class would have nothing to be predicted from.
    return scores * (1 - 1 / len(scatters.degrees)) + [each.log_odds for each in spreads]


def updated_mixture(
    classes: ClassSummaries,
    class_probability: ClassProbability,
    spreads: Sequence[_CovariancePrior],
    centres: Matrix,
    mean_weights: Matrix,
    weights: Vector,
    least_weight: float,
) -> AutomaticFit:
    """Update the members that have weight. There is one for each spread with each centre, in that order.

    `centres` and `mean_weights` go by member and then by class, or have one entry for all classes.
    """
    counts, means, kept = classes.counts, classes.means, np.flatnonzero(weights >= least_weight)
    rows, columns = np.divmod(kept, len(centres))
    shared, prior = np.array([spreads[row].shared for row in rows]), _stacked([spreads[row].prior for row in rows])
    centres = np.broadcast_to(centres[columns], (len(kept), *means.shape)).copy()
    mean_weights = np.broadcast_to(mean_weights[columns], (len(kept), len(counts)))

    new_means, surprises = mean_update(centres, mean_weights, means, counts)
    learnt = _Scatter(classes.scatters + surprises, np.where(shared[:, None], counts.sum(), counts))
    learnt.matrix[shared] = learnt.matrix[shared].sum(axis=1, keepdims=True)
    before = _Members(centres, mean_weights, prior, shared)
    after = _Members(new_means, mean_weights + counts, prior.plus(learnt), shared)
    posterior = Belief(after.models(), weights[kept] / weights[kept].sum(), class_probability.updated(counts))
    return AutomaticFit(posterior, before, class_probability)


def _tempered(spread_scores: Vector, size: int) -> Vector:
    """Real classes differ in spread and tails more often than it pays to classify by that, the more so in a panel."""
    scores = (spread_scores - spread_scores[0] + math.log(_SHARED_ODDS)) / (1 + (size - 1) / 4)
    scores[0] = math.log(_SHARED_ODDS) + (size - 1) / 3
    return scores


def _fewer_mean_weights(mean_weights: Vector, weights: Vector, counts: Vector) -> Vector:
    """Two mean weights to stand for the whole grid, or one if they would be alike.

    Each shrinks the class means as much as one half of the grid's posterior does on average.
    """
    count, lower_half = counts.mean(), np.clip(0.5 - (weights.cumsum() - weights), 0, weights)
    shares_kept = 2 * np.array([lower_half, weights - lower_half]) @ (count / (count + mean_weights))
    if np.ptp(shares_kept) < _ALIKE_SHARES:
        shares_kept = shares_kept.mean(keepdims=True)
    return count / shares_kept - count


def common_centres(means: Matrix, counts: Vector, within: _Scatter, mean_weights: Matrix) -> tuple[Matrix, Vector]:
    """For each row of weights, the likeliest common centre, and the means' log likelihood with it integrated out."""
    precisions = mean_weights * counts / (mean_weights + counts)
    centres = precisions @ means / precisions.sum(axis=1, keepdims=True)
    offsets = means - centres[:, None]
    between = _Scatter((offsets * precisions[..., None]).mT @ offsets, np.array(len(means) - 1))
    volumes = means.shape[1] / 2 * (np.log(precisions).sum(axis=1) - np.log(precisions.sum(axis=1)))
    return centres, volumes + within.log_evidence(between)


def covariance_priors(
    scatters: _Scatter, pooled: _Scatter, variances: Vector, borrowed_per_feature: Sequence[int]
) -> Iterator[_CovariancePrior]:
    size, count = len(variances), len(scatters.degrees)
    # Summed afresh, since taking a large scatter from the total would leave only its rounding.
    besides = 1 - np.eye(count)
    others = _Scatter(np.einsum("ij,jkl->ikl", besides, scatters.matrix), besides @ scatters.degrees)
    others, padding = others.padded(variances, size + 1), pooled.padding(variances, size + 2)
    # One degree of freedom goes on the centre.
    common = _Scatter(padding.matrix[None].repeat(count, axis=0), np.full(count, padding.degrees - 1))
    yield _CovariancePrior(True, common, others, math.log(_SHARED_ODDS))
    if (fewest := scatters.degrees.min()) < 2:
        return
    for per_feature in borrowed_per_feature:
        if (borrowed := per_feature * (size + 1)) < others.degrees.max():
            prior = others.with_degrees(np.minimum(borrowed, others.degrees))
            yield _CovariancePrior(False, prior, prior)
    own = scatters.matrix * np.eye(size) / scatters.degrees[:, None, None]
    if fewest >= size + 2 and own.any(axis=1).all():
        # Spreads too unlike to borrow. Each class's scales are fitted to itself, which costs a unit apiece.
        prior, predictor = _Scatter(_RIDGE * own, np.zeros(count)), _Scatter(own, np.full(count, size))
        yield _CovariancePrior(False, prior, predictor, -size * (count - 1))


def _proportional(others: _Scatter, scatters: _Scatter) -> _CovariancePrior:
    """Each class has the others' shape at a size of its own, as when patients vary more than controls in everything."""
    borrowed = others.with_degrees(np.minimum(2 * (others.matrix.shape[-1] + 1), others.degrees))
    own, theirs = (each.matrix.diagonal(axis1=1, axis2=2) / each.degrees[:, None] for each in (scatters, borrowed))
    sizes = np.median(own / theirs, axis=1).clip(0.01, 100)
    prior = _Scatter(borrowed.matrix * sizes[:, None, None], borrowed.degrees)
    return _CovariancePrior(False, prior, prior, -_COST_OF_A_SIZE * (len(sizes) - 1))


def _stacked(scatters: list[_Scatter]) -> _Scatter:
    return _Scatter(np.array([each.matrix for each in scatters]), np.array([each.degrees for each in scatters]))
