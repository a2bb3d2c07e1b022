"""Scores as polynomials, and the linear one that stands in for an all but linear optimal Bayesian classifier."""

from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Matrix, Vector, random_stream
from bayesgui._core.belief import normalised_exp
from bayesgui._core.population import draw_studies
from bayesgui._study.scorers import BeliefScorer, LinearScorer, Scorer

# A linear rule stands for the OBC if it gives this share of specimens the same class, and nearly the same probability.
_LEAST_AGREEMENT, _LARGEST_GAP = 0.99, 0.05
_DRAWN_STUDIES, _DRAWN_SPECIMENS = 16, 128


@dataclass(frozen=True, eq=False)
class Polynomial:
    """With d = x − `centre` on the model's scale, class k scores constants[k] + slopes[k]·d + dᵀ curvatures[k] d."""

    centre: Vector
    constants: Vector
    slopes: Matrix
    curvatures: Matrix | None


def linear_stand_in(scorer: BeliefScorer) -> tuple[Polynomial, float] | None:
    """The linear scores nearest to the OBC's, with their agreement on drawn specimens; None if they are not near."""
    posterior = scorer.belief
    if not posterior.gaussians or min(each.tail_degrees for each in posterior.gaussians[0].classes) <= 2:
        return None
    labels = np.arange(_DRAWN_SPECIMENS) % posterior.class_count
    points = np.vstack(list(draw_studies(posterior, labels, _DRAWN_STUDIES, random_stream(0, "equation"))))
    scores, centre, spreads = scorer.scores(points), points.mean(axis=0), points.std(axis=0)
    chances, design = normalised_exp(scores), np.column_stack([np.ones(len(points)), (points - centre) / spreads])
    closeness = np.sqrt(1.001 - chances.max(axis=0))[:, None]  # the fit matters where the call is close
    fit = np.linalg.lstsq(design * closeness, (scores - scores[0]).T * closeness)[0]
    linear = normalised_exp((design @ fit).T)
    agreement = float(np.mean(linear.argmax(axis=0) == chances.argmax(axis=0)))
    if (
        agreement < _LEAST_AGREEMENT
        or np.quantile(np.abs(linear - chances).max(axis=0), _LEAST_AGREEMENT) > _LARGEST_GAP
    ):
        return None
    return Polynomial(centre, fit[0], fit[1:].T / spreads, None), agreement


def needs_bend(scorer: Scorer) -> bool:
    """Whether calibration bends the log-odds. That would spoil the equation of a rule that is linear, or all but so."""
    if scorer.calibration:
        return scorer.calibration.bends
    return not (isinstance(scorer, LinearScorer) or (isinstance(scorer, BeliefScorer) and linear_stand_in(scorer)))
