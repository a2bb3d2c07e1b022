"""A fitted classifier on the model's scale: a scorer, with any costs and any cut-off that turn scores into calls."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.belief import normalised_exp
from bayesgui._core.estimation.points import power_of_two
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, Effort
from bayesgui._core.family import Rule
from bayesgui._core.half_space import LinearRule
from bayesgui._core.rules import OptimalRule, best_class, cost_scores
from bayesgui._study.cut_off import CutOff
from bayesgui._study.gap_models import DRAWS, ClassScores, GapModel
from bayesgui._study.scorers import AnyScorer, BeliefScorer, LinearScorer, Scorer
from bayesgui._study.stored import Stored

_ROUNDING = 1e-12  # of log-odds, so that a probability at the cut-off is negative


class Threshold(Stored, frozen=True):
    """A cut-off as it is applied."""

    cut_off: CutOff
    positive: int
    class_count: int
    along_marker: LinearRule | None  # how far a point lies on the positive side; None if it is on the probability


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted classifier, as plain data. Its methods take points, shape (n, terms), on the model's scale."""

    scorer: AnyScorer
    costs: Matrix | None = None  # by true class, then predicted
    converged: bool = True
    threshold: Threshold | None = None
    gaps: GapModel | None = None  # without one, it needs every value

    @property
    def cut_off(self) -> CutOff | None:
        return self.threshold.cut_off if self.threshold else None

    @property
    def plain(self) -> "Fitted":
        """Without anything that a subclass keeps of the fitting, so that it can be stored."""
        return Fitted(self.scorer, self.costs, self.converged, self.threshold, self.gaps)

    @cached_property
    def base(self) -> "Fitted":
        """The classifier without its cut-off."""
        return Fitted(self.scorer, self.costs, self.converged, gaps=self.gaps)

    @property
    def probabilities(self) -> ClassScores | None:
        return self._probabilities if self.scorer.probabilities else None

    def _probabilities(self, points: Matrix) -> Matrix:
        assert self.scorer.probabilities
        if not (gaps := self._gaps_in(points)):
            return self.scorer.probabilities(points)
        if self.scorer.gives_log_probabilities:
            return normalised_exp(self.scorer.scores_with_gaps(points, gaps))
        return gaps.average(self.scorer.probabilities, points)

    def _gaps_in(self, points: Matrix) -> GapModel | None:
        """The model of the gaps, if these points need it."""
        return self.gaps if self.gaps and self.gaps.is_needed_for(points) else None

    @property
    def slowness(self) -> float:
        return self.scorer.slowness

    @property
    def memorises(self) -> bool:
        return self.scorer.memorises and not (self.threshold and self.threshold.along_marker)

    def scores(self, points: Matrix) -> Matrix:
        """Shape (classes, n); the largest decides."""
        if self.threshold:
            return self._scores_beyond(self.threshold, points)
        if gaps := self._gaps_in(points):
            return cost_scores(self.scorer.scores_with_gaps(points, gaps), self.costs)
        if self._linear_scorer:
            return self._linear_scorer.scores(points)
        return cost_scores(self.scorer.scores(points), self.costs)

    @cached_property
    def linear(self) -> LinearRule | None:
        """The rule between two classes, if it is a straight line."""
        if threshold := self.threshold:
            if threshold.class_count > 2 or not (excess := threshold.along_marker):
                return None
            towards_second = 1 if threshold.positive == 1 else -1
            return LinearRule(towards_second * excess.coefficients, towards_second * excess.intercept)
        if (scorer := self._linear_scorer) is None or len(scorer.slopes) > 2:
            return None
        return LinearRule(scorer.slopes[1] - scorer.slopes[0], float(scorer.intercepts[1] - scorer.intercepts[0]))

    def calls(self, points: Matrix) -> Indices:
        return best_class(self.scores(points)) if self._gaps_in(points) else self.rule(points)

    @property
    def rule(self) -> Rule:
        """The calls of points that lack no value, in the form that is quickest to apply or to integrate."""
        scorer = self.scorer
        # It has a quicker way than the scores. Calibration moves a call only through costs or a cut-off.
        if isinstance(scorer, BeliefScorer) and not self.threshold and (self.costs is None or not scorer.tempering):
            return OptimalRule(scorer.belief, self.costs)
        return self.linear or (lambda points: best_class(self.scores(points)))

    def margins(self, points: Matrix, label: int) -> Vector:
        """The score of `label` minus the best other score, which is positive where `label` is predicted."""
        scores = self.scores(points)
        return scores[label] - np.delete(scores, label, axis=0).max(axis=0)

    def evidence(self, points: Matrix, label: int) -> Vector:
        """The score for a ROC curve: the log-odds of `label`, or its margin if it has none or cuts a single marker."""
        if self.probabilities is None or (self.cut_off and self.cut_off.marker is not None):
            return self.margins(points, label)
        chances = np.maximum(self.probabilities(points), np.finfo(float).tiny)
        return np.log(chances[label]) - np.log(np.delete(chances, label, axis=0).sum(axis=0))

    def within(self, effort: Effort = DEFAULT_EFFORT, has_gaps: bool = False) -> Effort:
        """`effort`, reduced so that a slow classifier's rounds stay short and its total time bearable."""
        needs_draws = has_gaps and type(self.scorer).scores_with_gaps is Scorer.scores_with_gaps
        cut = power_of_two(self.slowness * (2 * DRAWS if needs_draws else 1))
        return replace(
            effort,
            first_round=max(effort.first_round // cut, 2**10),
            largest_round=max(effort.largest_round // cut, 2**10),
            most_points=max(effort.most_points // cut, 2**13),
        )

    @cached_property
    def _linear_scorer(self) -> LinearScorer | None:
        """The scorer with the costs worked in, if it is linear and they only shift its boundary."""
        scorer, costs = self.scorer, self.costs
        if not isinstance(scorer, LinearScorer):
            return None
        if costs is None:
            return scorer
        regrets = np.array([costs[0, 1] - costs[0, 0], costs[1, 0] - costs[1, 1]])
        only_shift = len(costs) == 2 and (regrets > 0).all()
        return LinearScorer(scorer.slopes, scorer.intercepts + np.log(regrets)) if only_shift else None

    def _scores_beyond(self, threshold: Threshold, points: Matrix) -> Matrix:
        """How far beyond the cut-off for the positive class, and 0 for the best of the others."""
        positive = threshold.positive
        scores: Matrix = np.zeros((threshold.class_count, len(points)))
        if threshold.class_count > 2:
            scores = self.base.scores(points)
            scores = scores - np.delete(scores, positive, axis=0).max(axis=0)
        if threshold.along_marker:
            scores[positive] = threshold.along_marker.score(points)
        else:
            log_odds = scipy.special.logit(np.clip(threshold.cut_off.value, 1e-300, 1 - 1e-16))
            scores[positive] = self.base.evidence(points, positive) - log_odds - _ROUNDING
        return scores


class GreyZoneEnds(NamedTuple):
    rule_out: Fitted
    rule_in: Fitted

    @property
    def cut_offs(self) -> tuple[CutOff, CutOff]:
        assert self.rule_out.cut_off and self.rule_in.cut_off
        return self.rule_out.cut_off, self.rule_in.cut_off

    def calls(self, points: Matrix, indeterminate: int) -> Indices:
        """The class on which the two ends agree, or else `indeterminate`."""
        one, other = self.rule_out.calls(points), self.rule_in.calls(points)
        return np.where(one == other, one, indeterminate)
