"""What clinicians read: sensitivity, specificity, predictive values and likelihood ratios, each with its interval."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Indices, Matrix, random_stream
from bayesgui._core.belief import ClassProbability
from bayesgui._core.estimation.estimate import TAILS, LossEstimate
from bayesgui._core.intervals import proportion_ratio_interval, wilson
from bayesgui._core.rules import at_prevalence
from bayesgui._fitting.sample import Sample
from bayesgui._study.settings import Prevalence
from bayesgui._wording import estimated, extra_digits, number, percent, range_text

MEASURES = (
    "sensitivity",
    "specificity",
    "positive predictive value",
    "negative predictive value",
    "positive likelihood ratio",
    "negative likelihood ratio",
    "auc",
)
_DRAWS = 20_000


@dataclass(frozen=True)
class IntervalEstimate:
    """A point estimate with its 95% interval."""

    value: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, value: ArrayLike, interval: ArrayLike) -> Self:
        low, high = np.asarray(interval, float).tolist()
        return cls(np.asarray(value, float).item(), (low, high))

    @property
    def text(self) -> str:
        low, high = map(self._figure, self.interval)
        return f"{self._figure(self.value)} ({low}{' to ' if self.interval[0] < 0 else '–'}{high})"

    @property
    def point(self) -> str:
        """The estimate's text without its interval."""
        return self.text.partition(" (")[0]

    @property
    def is_narrow(self) -> bool:
        return self.interval[1] - self.interval[0] < 0.08

    def _figure(self, value: float) -> str:
        return f"{value:z.{2 + extra_digits(self.is_narrow)}f}".replace("-", "−")


class Proportion(IntervalEstimate):
    """An estimated proportion, which is never shown as 0% or 100%."""

    @property
    def text(self) -> str:
        is_extreme = min(self.value, 1 - self.value) < 0.01  # whole percents would say nothing
        decimals = extra_digits(self.is_narrow) or int(is_extreme and self.is_narrow)
        return f"{estimated(self.value, decimals)} ({range_text(*self.interval, decimals)})"


class Share(IntervalEstimate):
    """An observed proportion, which is shown as it was counted."""

    @property
    def text(self) -> str:
        decimals = extra_digits(self.is_narrow)
        return f"{percent(self.value, decimals)} ({range_text(*self.interval, decimals)})"


class PercentagePoints(IntervalEstimate):
    """A difference between two proportions, in percentage points."""

    def _figure(self, value: float) -> str:
        return f"{100 * value:z.{extra_digits(self.is_narrow)}f}".replace("-", "−")


class Ratio(IntervalEstimate):
    def _figure(self, value: float) -> str:
        if value > 10_000 or 0 < value < 0.001:
            return "∞" if math.isinf(value) else "over 10,000" if value > 1 else "under 0.001"
        return number(value, 2) if value >= 10 or value == 0 else f"{value:#.2g}".rstrip(".")


class Counts(NamedTuple):
    """The 2 x 2 table, of the positive class against the rest."""

    tp: int
    fn: int
    fp: int
    tn: int

    @classmethod
    def of(cls, confusion: Indices, positive: int) -> Self:
        found = confusion[positive, positive]
        positives, called = confusion[positive].sum(), confusion[:, positive].sum()
        cells = found, positives - found, called - found, confusion.sum() - positives - called + found
        return cls(*map(int, cells))

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of positive and of negative specimens."""
        return self.tp + self.fn, self.fp + self.tn

    def measures(self, prevalence: Prevalence = None, information: float = 1) -> dict[str, IntervalEstimate]:
        """The measures that these counts allow. Predictive values need a `prevalence`."""
        tp, fn, fp, tn = (count * information for count in self)
        shares = {"sensitivity": (tp, fn), "specificity": (tn, fp)}
        if prevalence == "sample":
            shares |= {"positive predictive value": (tp, fp), "negative predictive value": (tn, fn)}
        found: dict[str, IntervalEstimate] = {name: share_of(*cells) for name, cells in shares.items() if sum(cells)}
        for side, (hits, other_hits) in {"positive": (tp, fp), "negative": (fn, tn)}.items():
            if tp + fn and fp + tn and hits + other_hits:
                value = hits * (fp + tn) / (other_hits * (tp + fn)) if other_hits else np.inf
                ratio = Ratio.of(value, proportion_ratio_interval(hits, tp + fn, other_hits, fp + tn))
                found[f"{side} likelihood ratio"] = ratio
                if prevalence is not None and prevalence != "sample":
                    found[f"{side} predictive value"] = _predictive_value(side, ratio, prevalence)
        return found


def share_of(hits: float, misses: float) -> Share:
    """The proportion of hits, with Wilson's interval."""
    share = hits / (hits + misses)
    return Share.of(share, wilson(share, hits + misses))


def _predictive_value(side: str, ratio: Ratio, prevalence: float) -> Share:
    """Bayes' rule, applied to both ends of the likelihood ratio's interval too."""
    negative = 1 / (1 + np.array([ratio.value, *ratio.interval]) * prevalence / (1 - prevalence))
    value, *ends = negative if side == "negative" else 1 - negative
    return Share.of(value, sorted(ends))


def positive_or_not_loss(class_count: int, positive: int) -> Matrix:
    """The loss matrix that counts only mistakes between the positive class and the rest.

    With two classes, its expected loss is the error rate.
    """
    is_positive = np.arange(class_count) == positive
    return (is_positive[:, None] != is_positive).astype(float)


def expected_measures(mistakes: LossEstimate, sample: Sample) -> dict[str, IntervalEstimate]:
    settings, shares = sample.study.settings, sample.model.posterior.class_probability
    if settings.prevalence == "sample" and shares.known:  # as under a goal, whose shares are not the specimens'
        shares = ClassProbability(sample.model.counts + 1.0)
    return diagnostics_of(
        mistakes, shares, sample.positive, settings.prevalence, random_stream(settings.seed, "ratios")
    )


def diagnostics_of(
    mistakes: LossEstimate,
    class_probability: ClassProbability,
    positive: int,
    prevalence: Prevalence,
    rng: np.random.Generator,
) -> dict[str, IntervalEstimate]:
    """The diagnostic measures to expect of new specimens. `mistakes` is the estimate of `positive_or_not_loss`.

    Within one model, the classes are drawn independently.
    """
    weights = mistakes.overall.model_weights
    models = rng.choice(len(weights), _DRAWS, p=weights)
    drawn = np.column_stack([loss.draw(models, rng) for loss in mistakes.by_class])
    means = np.array([[loss.mean for loss in mistakes.by_class]])
    ranges = _diagnostic_measures(drawn, class_probability.draw(_DRAWS, rng), positive, prevalence)
    values = _diagnostic_measures(means, class_probability.mean[None], positive, prevalence)
    return {
        name: (Ratio if name.endswith("ratio") else Proportion).of(value, np.quantile(ranges[name], TAILS))
        for name, value in values.items()
        if prevalence or "predictive" not in name
    }


def _diagnostic_measures(mistakes: Matrix, shares: Matrix, positive: int, prevalence: Prevalence) -> dict[str, Matrix]:
    shares = shares if prevalence is None or prevalence == "sample" else at_prevalence(shares, positive, prevalence)
    wrong = mistakes * shares
    missed, false_alarms = wrong[:, positive], np.delete(wrong, positive, axis=1).sum(axis=1)
    found, cleared = shares[:, positive] - missed, 1 - shares[:, positive] - false_alarms
    tiny = 1e-100
    sensitivity, specificity = found / (found + missed + tiny), cleared / (cleared + false_alarms + tiny)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "positive predictive value": found / (found + false_alarms + tiny),
        "negative predictive value": cleared / (cleared + missed + tiny),
        "positive likelihood ratio": sensitivity / (1 - specificity + tiny),
        "negative likelihood ratio": (1 - sensitivity) / (specificity + tiny),
    }
