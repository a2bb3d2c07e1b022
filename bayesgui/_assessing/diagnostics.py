"""What clinicians read: sensitivity, specificity and predictive values."""

from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._core.belief import ClassProbability
from bayesgui._core.estimation.estimate import TAILS, LossEstimate
from bayesgui._wording import estimated, range_text

_DRAWS = 20_000


@dataclass(frozen=True)
class Proportion:
    value: float
    interval: tuple[float, float]

    @property
    def text(self) -> str:
        decimals = int(self.interval[1] - self.interval[0] < 0.08)
        return f"{estimated(self.value, decimals)} ({range_text(*self.interval, decimals)})"


def positive_or_not_loss(class_count: int, positive: int) -> Matrix:
    """Counts only mistakes between the positive class and the rest. With two classes, that is the error."""
    is_positive = np.arange(class_count) == positive
    return (is_positive[:, None] != is_positive).astype(float)


def diagnostics_of(
    mistakes: LossEstimate, class_probability: ClassProbability, positive: int, rng: np.random.Generator
) -> dict[str, Proportion]:
    """`mistakes` is the estimate of `positive_or_not_loss`. Within one model, the classes are drawn independently."""
    weights = mistakes.overall.model_weights
    models = rng.choice(len(weights), _DRAWS, p=weights)
    drawn = np.column_stack([loss.draw(models, rng) for loss in mistakes.by_class])
    ranges = _ratios(drawn, class_probability.draw(_DRAWS, rng), positive)
    values = _ratios(np.array([[loss.mean for loss in mistakes.by_class]]), class_probability.mean[None], positive)
    return {
        name: Proportion(float(values[name][0]), tuple(np.quantile(ranges[name], TAILS).tolist())) for name in values
    }


def _ratios(mistakes: Matrix, shares: Matrix, positive: int) -> dict[str, Matrix]:
    wrong = mistakes * shares
    missed, false_alarms = wrong[:, positive], np.delete(wrong, positive, axis=1).sum(axis=1)
    found, cleared = shares[:, positive] - missed, 1 - shares[:, positive] - false_alarms
    tiny = np.finfo(float).tiny
    return {
        "sensitivity": found / (found + missed + tiny),
        "specificity": cleared / (cleared + false_alarms + tiny),
        "positive predictive value": found / (found + false_alarms + tiny),
        "negative predictive value": cleared / (cleared + missed + tiny),
    }
