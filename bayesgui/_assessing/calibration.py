"""Whether specimens that are given a probability of 70% are positive 70% of the time, and what acting on it gains."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.diagnostics import IntervalEstimate, Share, share_of
from bayesgui._assessing.resampling import OutOfFold
from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.intervals import Z_LIMITS
from bayesgui._fitting.sample import Sample
from bayesgui._wording import listed

_GROUP_SIZE, _MOST_GROUPS = 15, 10
_PROBABILITY_FLOOR = 1e-6
_USABLE_SLOPES, _USABLE_INTERCEPT = (0.7, 1.4), 0.25
_Z_FOR_ALL_THRESHOLDS = 2.5  # neighbouring thresholds count much the same specimens, so they are as some four tests
RISK_THRESHOLDS = np.arange(1, 100) / 100


class Risks(NamedTuple):
    """The probabilities of being positive that specimens were given by a classifier that was not fitted to them."""

    log_odds: Vector
    is_positive: Mask
    assumed: float  # the share of positives that they are for
    is_stated: bool  # that share was stated, and not learnt

    @classmethod
    def of(cls, sample: Sample, chances: Vector, is_positive: Mask) -> Self:
        log_odds, model = scipy.special.logit(chances.clip(_PROBABILITY_FLOOR, 1 - _PROBABILITY_FLOOR)), sample.model
        return cls(log_odds, is_positive, float(model.class_shares[sample.positive]), model.class_probability.known)

    @classmethod
    def held_out(cls, sample: Sample, held_out: OutOfFold | None) -> Self | None:
        """From each specimen's last turn, as the mean of several would be better than any one classifier."""
        chances = np.full(len(sample), np.nan)
        if held_out and (turns := held_out.turns).has_probabilities:
            chances[turns.tested] = turns.by_class[sample.positive]
        tested = ~np.isnan(chances)
        is_positive = sample.labels[tested] == sample.positive
        return cls.of(sample, chances[tested], is_positive) if 0 < is_positive.sum() < len(is_positive) else None

    def at(self, prevalence: float | None) -> Vector:
        """The log-odds at a `prevalence`; by default as they are, or at this mix if theirs was only stated."""
        if prevalence is None:
            prevalence = float(self.is_positive.mean()) if self.is_stated else self.assumed
        return self.log_odds + scipy.special.logit(prevalence) - scipy.special.logit(self.assumed)


class RiskGroup(NamedTuple):
    size: int
    predicted: float
    observed: Share


@dataclass(frozen=True)
class Calibration:
    groups: tuple[RiskGroup, ...]
    brier: float
    slope: IntervalEstimate | None  # of the outcome on the log-odds; None where the classes do not overlap
    intercept: IntervalEstimate  # what must be added to the log-odds for their mean probability to be right
    is_adjusted: bool  # from a stated class probability to the mix of these specimens

    @classmethod
    def of(cls, risks: Risks) -> Self:
        log_odds, is_positive = risks.at(None), risks.is_positive
        chances = scipy.special.expit(log_odds)
        count = int(np.clip(len(chances) // _GROUP_SIZE, 3, _MOST_GROUPS))
        numbers = np.searchsorted(np.quantile(chances, np.arange(1, count) / count), chances)
        members = [numbers == each for each in np.unique(numbers)]
        groups = tuple(
            RiskGroup(
                int(each.sum()),
                float(chances[each].mean()),
                share_of((each & is_positive).sum(), (each & ~is_positive).sum()),
            )
            for each in members
        )
        brier = float(np.mean((chances - is_positive) ** 2))
        return cls(groups, brier, _slope(log_odds, is_positive), _intercept(log_odds, is_positive), risks.is_stated)

    @property
    def faults(self) -> list[str]:
        """How the probabilities are shown to be wrong, by enough to matter."""
        least, most = self.slope.interval if self.slope else (1, 1)
        found = {
            "too extreme": most < _USABLE_SLOPES[0],
            "not extreme enough": least > _USABLE_SLOPES[1],
            "too high for this mix of classes": self.intercept.interval[1] < -_USABLE_INTERCEPT,
            "too low for this mix of classes": self.intercept.interval[0] > _USABLE_INTERCEPT,
        }
        return [fault for fault, is_found in found.items() if is_found]


def check_calibration(calibration: Calibration | None, part: str = "") -> Iterator[StudyWarning]:
    if calibration and calibration.faults:
        yield StudyWarning("poor_calibration", {"faults": listed(calibration.faults)}, part=part)


def _intercept(log_odds: Vector, is_positive: Mask) -> IntervalEstimate:
    shift = _shift_to_fit(log_odds, is_positive)
    chances = scipy.special.expit(log_odds + shift)
    return IntervalEstimate.of(shift, shift + Z_LIMITS / np.sqrt(chances @ (1 - chances)))


def _shift_to_fit(log_odds: Vector, is_positive: Mask) -> float:
    """What must be added to the log-odds for the probabilities to sum to the number of positives."""
    reach = np.abs(log_odds).max() + 40
    return float(
        scipy.optimize.brentq(lambda by: scipy.special.expit(log_odds + by).sum() - is_positive.sum(), -reach, reach)
    )


def _slope(log_odds: Vector, is_positive: Mask) -> IntervalEstimate | None:
    """The slope of a logistic regression: the root of its score, with the intercept at its best for each slope."""
    positives, negatives = log_odds[is_positive], log_odds[~is_positive]
    if positives.min() >= negatives.max() or negatives.min() >= positives.max():
        return None

    def chances_at(slope: float) -> Vector:
        return np.asarray(scipy.special.expit(slope * log_odds + _shift_to_fit(slope * log_odds, is_positive)))

    def score(slope: float) -> float:
        return float((is_positive - chances_at(slope)) @ log_odds)

    reach = 4.0
    while score(-reach) * score(reach) > 0:
        reach *= 4
    slope = scipy.optimize.brentq(score, -reach, reach)
    weights = chances_at(slope) * (1 - chances_at(slope))
    information = weights @ (log_odds - np.average(log_odds, weights=weights)) ** 2
    return IntervalEstimate.of(slope, slope + Z_LIMITS / np.sqrt(information))


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """Net benefit (Vickers and Elkin, 2006) at each of `RISK_THRESHOLDS`: true positives less weighted false ones."""

    prevalence: float
    size: int
    net_benefit: Vector
    treat_all: Vector
    interval: Matrix  # of the net benefit, with a row for each end
    is_beneficial: Mask  # where it is shown to beat both treating all and treating none, allowing for all thresholds

    @classmethod
    def of(cls, risks: Risks, prevalence: float | None) -> Self:
        log_odds, odds = risks.at(prevalence), RISK_THRESHOLDS / (1 - RISK_THRESHOLDS)
        found, alarmed = (
            1 - np.sort(log_odds[side]).searchsorted(np.log(odds)) / side.sum()
            for side in (risks.is_positive, ~risks.is_positive)
        )
        share = float(risks.is_positive.mean()) if prevalence is None else prevalence
        benefit, treat_all = share * found - (1 - share) * odds * alarmed, share - (1 - share) * odds
        variances = [
            (smoothed := (rate * count + 1) / (count + 2)) * (1 - smoothed) / (count + 2)
            for rate, count in ((found, risks.is_positive.sum()), (alarmed, (~risks.is_positive).sum()))
        ]
        error = np.sqrt(share**2 * variances[0] + ((1 - share) * odds) ** 2 * variances[1])
        is_beneficial = benefit - _Z_FOR_ALL_THRESHOLDS * error > np.maximum(treat_all, 0)
        return cls(share, len(log_odds), benefit, treat_all, benefit + Z_LIMITS[:, None] * error, is_beneficial)
