"""What each kind of classifier learns, as plain data that a study file can hold, and the scores that follow from it.

A scorer takes points of shape (n, terms) on the model's scale, and gives scores of shape (classes, n). The largest
score makes the call. These fields are part of the file format.
"""

from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
import scipy
from msgspec import structs

from bayesgui._core.arrays import Indices, Matrix, Vector, varies
from bayesgui._core.belief import Belief, ClassProbability, normalised_exp
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.family import ConjugateModel
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart, Structure
from bayesgui._core.population import Population
from bayesgui._core.structures import BELIEFS
from bayesgui._core.tempering import Tempering
from bayesgui._study.gap_models import ClassScores, GapModel, GaussianGaps
from bayesgui._study.stored import Stored

_TIE_BREAK = 1e-6  # too little to outweigh one vote
_KERNEL_BLOCK = 2**18  # values at a time


class Scorer(Stored, frozen=True, tag_field="kind"):
    def scores(self, points: Matrix) -> Matrix:
        raise NotImplementedError

    def scores_with_gaps(self, points: Matrix, gaps: GapModel) -> Matrix:
        """The scores of points that may lack values, averaged over what those could be."""
        return gaps.average(self.scores, points)

    @property
    def calibration(self) -> Tempering | None:
        return getattr(self, "tempering", None)

    def tempered(self, tempering: Tempering) -> Self:
        """With calibrated probabilities. Only a scorer that `gives_log_probabilities` can be."""
        return structs.replace(self, tempering=tempering)

    @property
    def gives_log_probabilities(self) -> bool:
        """Whether the scores are ln P(class | x), up to a constant for each point. Only those can take costs."""
        return False

    @property
    def probabilities(self) -> ClassScores | None:
        """Its own idea of P(class | x), if it has one."""
        return (lambda points: normalised_exp(self.scores(points))) if self.gives_log_probabilities else None

    @property
    def slowness(self) -> float:
        """Roughly, the time for one point relative to that of a Gaussian rule."""
        return 1.0

    @property
    def memorises(self) -> bool:
        """Whether its mistakes on its own specimens say little about new ones."""
        return False


class _Gaussians(Stored, frozen=True, tag_field="family", tag="gaussian"):
    classes: tuple[NormalInverseWishart, ...]
    shared: bool
    structure: Structure

    @property
    def model(self) -> ConjugateModel:
        belief = BELIEFS[self.structure]
        classes = (belief(each.mean, each.mean_weight, each.scatter, each.degrees_of_freedom) for each in self.classes)
        return GaussianModel(tuple(classes), self.shared)


class _Bins(Stored, frozen=True, tag_field="family", tag="discrete"):
    bin_weights: Matrix

    @property
    def model(self) -> ConjugateModel:
        return DiscreteModel(self.bin_weights)


class BeliefScorer(Scorer, frozen=True, tag="belief"):
    """The optimal Bayesian classifier: a weighted list of conjugate models."""

    models: tuple[_Gaussians | _Bins, ...]
    weights: Vector
    class_probability: ClassProbability
    tempering: Tempering | None = None
    gives_log_probabilities: ClassVar[bool] = True

    @classmethod
    def of(cls, belief: Belief) -> Self:
        gaussians = [_Gaussians(model.classes, model.shared, model.structure) for model in belief.gaussians]
        bins = [_Bins(model.bin_weights) for model in belief.models if isinstance(model, DiscreteModel)]
        scorer = cls((*gaussians, *bins), belief.weights, belief.class_probability)
        vars(scorer)["belief"] = belief  # with the densities that it has already worked out
        return scorer

    @cached_property
    def belief(self) -> Belief:
        return Belief(tuple(stored.model for stored in self.models), self.weights, self.class_probability)

    def scores(self, points: Matrix) -> Matrix:
        scores = self.belief.log_scores(points)
        return self.tempering(scores) if self.tempering else scores

    def tempered(self, tempering: Tempering) -> Self:
        scorer = structs.replace(self, tempering=tempering)
        vars(scorer)["belief"] = self.belief
        return scorer

    def scores_with_gaps(self, points: Matrix, gaps: GapModel) -> Matrix:
        if self.belief.gaussians:  # whose marginals are in closed form
            return self.scores(points)
        return np.log(gaps.average(lambda bins: self.belief.probabilities(bins).T, points))


class LinearScorer(Scorer, frozen=True, tag="linear"):
    slopes: Matrix  # (classes, terms)
    intercepts: Vector
    is_log_odds: bool = False
    tempering: Tempering | None = None  # which its slopes and intercepts already include

    def tempered(self, tempering: Tempering) -> Self:
        return type(self)(tempering.slope * self.slopes, tempering.slope * self.intercepts, True, tempering)

    @property
    def gives_log_probabilities(self) -> bool:
        return self.is_log_odds

    def scores(self, points: Matrix) -> Matrix:
        return self.slopes @ points.T + self.intercepts[:, None]

    def scores_with_gaps(self, points: Matrix, gaps: GapModel) -> Matrix:
        assert isinstance(gaps, GaussianGaps)
        return gaps.linear_average(self.slopes, self.intercepts, self.is_log_odds, points)


class QuadraticScorer(Scorer, frozen=True, tag="quadratic"):
    population: Population
    tempering: Tempering | None = None
    gives_log_probabilities: ClassVar[bool] = True

    def scores(self, points: Matrix) -> Matrix:
        scores = self.population.log_scores(points)
        return self.tempering(scores) if self.tempering else scores

    def scores_with_gaps(self, points: Matrix, gaps: GapModel) -> Matrix:
        return self.scores(points)


class HistogramScorer(Scorer, frozen=True, tag="histogram"):
    shares: Matrix  # (classes, bins): each class's share of the specimens in each bin

    def scores(self, points: Matrix) -> Matrix:
        return self.shares[:, DiscreteModel(self.shares).bin_numbers(points)]


class ZScores(Stored, frozen=True):
    centre: Vector
    spread: Vector

    @classmethod
    def of(cls, points: Matrix) -> Self:
        return cls(points.mean(axis=0), np.where(varies(points), points.std(axis=0), 1))

    def __call__(self, points: Matrix) -> Matrix:
        return np.clip((points - self.centre) / self.spread, -1e15, 1e15)


class SupportVectorScorer(Scorer, frozen=True, tag="support vectors"):
    """A machine for each pair of classes, in the order of `itertools.combinations`. Among many classes, they vote."""

    z_scores: ZScores
    kernel: Literal["linear", "rbf"]
    gamma: float
    vectors: Matrix
    weights: Matrix  # (pairs, vectors); a positive sum favours the pair's second class
    intercepts: Vector
    class_count: int

    @property
    def slowness(self) -> float:
        return 2 + len(self.vectors) / 10

    @property
    def memorises(self) -> bool:
        return self.kernel == "rbf"

    def scores(self, points: Matrix) -> Matrix:
        blocks = np.array_split(self.z_scores(points), len(points) * len(self.vectors) // _KERNEL_BLOCK + 1)
        margins = np.hstack([self.weights @ self._kernel(block) for block in blocks]) + self.intercepts[:, None]
        if self.class_count == 2:
            return np.vstack([np.zeros_like(margins), margins])
        votes, sums = np.zeros((2, self.class_count, len(points)))
        for (first, second), margin in zip(combinations(range(self.class_count), 2), margins, strict=True):
            votes[first] += margin <= 0
            votes[second] += margin > 0
            sums[first] -= margin
            sums[second] += margin
        return votes + sums / (3 * (np.abs(sums) + 1))  # the margins only settle a tied vote

    def _kernel(self, z_scores: Matrix) -> Matrix:
        if self.kernel == "linear":
            return self.vectors @ z_scores.T
        return np.exp(-self.gamma * scipy.spatial.distance.cdist(self.vectors, z_scores, "sqeuclidean"))


class NeighbourScorer(Scorer, frozen=True, tag="neighbours"):
    z_scores: ZScores
    specimens: Matrix  # as z-scores
    labels: Indices
    count: int
    memorises: ClassVar[bool] = True

    @property
    def probabilities(self) -> ClassScores:
        return self.scores

    @property
    def slowness(self) -> float:
        return 8 + (self.specimens.size / 500 if self.specimens.shape[1] > 3 else 0)

    def scores(self, points: Matrix) -> Matrix:
        """Shares of the vote. A tie goes to the nearer neighbours, never to the class whose name comes first."""
        distances, neighbours = self._index.kneighbors(self.z_scores(points))
        shares = distances / (distances.sum(axis=1, keepdims=True) + np.finfo(float).tiny)
        weights, labels = 1 - _TIE_BREAK * (shares - _TIE_BREAK * 0.5 ** np.arange(self.count)), self.labels[neighbours]
        votes = np.array([(weights * (labels == label)).sum(axis=1) for label in range(self.labels.max() + 1)])
        return votes / votes.sum(axis=0)

    @cached_property
    def _index(self) -> Any:
        """A search index of the stored specimens. It learns nothing."""
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors(n_neighbors=self.count).fit(self.specimens)


class TreeScorer(Scorer, frozen=True, tag="tree"):
    """A tree as arrays by node. A node's children come after it."""

    z_scores: ZScores
    terms: Indices  # that each node asks about
    thresholds: Vector  # a z-score above it goes to the second child
    children: Indices  # (nodes, 2); -1 at a leaf
    shares: Matrix  # (nodes, classes)
    centres: Matrix  # of the classes, as z-scores
    memorises: ClassVar[bool] = True

    @property
    def probabilities(self) -> ClassScores:
        return self._leaf_shares

    def scores(self, points: Matrix) -> Matrix:
        """A tied leaf goes to the class whose centre is nearest."""
        z_scores = self.z_scores(points)
        distances = np.array([((z_scores - centre) ** 2).sum(axis=1) for centre in self.centres])
        return self._leaf_shares(points) - _TIE_BREAK * distances / (1 + distances.sum(axis=0))

    def _leaf_shares(self, points: Matrix) -> Matrix:
        z_scores = self.z_scores(points).astype(np.float32)  # the precision at which the thresholds were chosen
        rows, nodes = np.arange(len(points)), np.zeros(len(points), int)
        while True:
            is_above = z_scores[rows, self.terms[nodes]] > self.thresholds[nodes]
            following = np.maximum(self.children[nodes, is_above * 1], nodes)
            if np.array_equal(following, nodes):
                return self.shares[nodes].T
            nodes = following


AnyScorer: TypeAlias = (
    BeliefScorer | LinearScorer | QuadraticScorer | HistogramScorer | SupportVectorScorer | NeighbourScorer | TreeScorer
)
