"""The ROC curve of the headline classifier: as observed on the sample, and as expected on new specimens."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayesgui._assessing.results import Results
from bayesgui._core.arrays import Mask, Vector, random_stream
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.population import Population
from bayesgui._fitting.classifiers import Fitted
from bayesgui._fitting.sample import Sample

_POPULATIONS = 1000
_POINTS_PER_CLASS = 48
_CURVE_POINTS = 400


class Curve(NamedTuple):
    false_positive_rate: Vector
    sensitivity: Vector
    auc: float


@dataclass(frozen=True, eq=False)
class Roc:
    observed: Curve
    bayesian: Curve
    operating_point: tuple[float, float]  # false positive rate and sensitivity
    optimistic: bool

    @property
    def sentence(self) -> str:
        expected = "above 0.99" if self.bayesian.auc > 0.995 else f"{self.bayesian.auc:.2f}"
        sentence = (
            f"AUC {expected} expected on new specimens if the model holds; {self.observed.auc:.2f} observed on these."
        )
        if self.optimistic:
            sentence += " Both are optimistic, as the features were chosen on these specimens; "
            sentence += "the operating point allows for that."
        return sentence

    def to_dict(self) -> dict[str, Any]:
        curves = {"observed": self.observed, "bayesian": self.bayesian}
        return {
            **{
                name: {key: np.asarray(value).tolist() for key, value in curve._asdict().items()}
                for name, curve in curves.items()
            },
            "operating_point": list(self.operating_point),
        }


def roc(sample: Sample, results: Results) -> Iterator[Roc | None]:
    fitted, positive, model = sample.fit(results.lead), sample.positive, sample.model
    observed = _curve(fitted.margins(model.points, positive), sample.labels == positive, None)
    yield None
    if isinstance(bins := model.posterior.models[0], DiscreteModel):
        weights = bins.bin_probabilities * model.posterior.class_probability.mean[:, None]
        is_positive = np.repeat(np.arange(len(weights)) == positive, bins.bin_count)
        expected = _curve(np.tile(fitted.margins(bins.bins, positive), len(weights)), is_positive, weights.ravel())
    else:
        expected = _expected_curve(sample, fitted)
    point = 1 - results.diagnostics["specificity"].value, results.diagnostics["sensitivity"].value
    yield Roc(observed, expected, point, sample.ranks is not None)


def _expected_curve(sample: Sample, fitted: Fitted) -> Curve:
    """The curve pools all populations. The AUC compares specimens within one, as a real study would."""
    posterior, rng = sample.model.posterior, random_stream(sample.study.settings.seed, "roc")
    labels = np.repeat(np.arange(posterior.class_count), max(int(_POINTS_PER_CLASS / fitted.slowness), 4))
    points = np.vstack([Population.draw_from(posterior, rng).draw_points(labels, rng) for _ in range(_POPULATIONS)])
    margins, is_positive = fitted.margins(points, sample.positive).reshape(_POPULATIONS, -1), labels == sample.positive
    weights = posterior.class_probability.mean[labels]
    wins = np.sign(margins[:, is_positive, None] - margins[:, None, ~is_positive]).mean(axis=(0, 1))
    pooled = _curve(margins.ravel(), np.tile(is_positive, _POPULATIONS), np.tile(weights, _POPULATIONS))
    return pooled._replace(auc=(1 + float(np.average(wins, weights=weights[~is_positive]))) / 2)


def _curve(margins: Vector, is_positive: Mask, weights: Vector | None) -> Curve:
    from sklearn.metrics import auc, roc_curve

    false_positives, true_positives, _ = roc_curve(is_positive, margins, sample_weight=weights)
    kept = np.unique(np.linspace(0, len(true_positives) - 1, _CURVE_POINTS).round().astype(int))
    return Curve(false_positives[kept], true_positives[kept], float(auc(false_positives, true_positives)))
