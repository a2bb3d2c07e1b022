"""The ROC curve of the headline classifier: as expected of new specimens, as counted, and under the model alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesgui._assessing.assess import cross_validated
from bayesgui._assessing.discrimination import Discrimination, scores_for
from bayesgui._assessing.measures import Measure
from bayesgui._assessing.resampling import Trained
from bayesgui._assessing.results import Results
from bayesgui._core.arrays import Matrix, random_stream
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.intervals import newcombe
from bayesgui._core.population import draw_studies
from bayesgui._core.roc import BAND_RATES, Curve
from bayesgui._errors import InputError
from bayesgui._fitting.fitted import Fitted
from bayesgui._fitting.sample import Sample

_POPULATIONS = 1000
_POINTS_PER_CLASS = 48


@dataclass(frozen=True, eq=False)
class Roc:
    expected: Curve
    band: Matrix  # its lower and upper limits, at `BAND_RATES`
    auc: Measure
    # After a choice of features these two would make noise look good, so both are the expected curve.
    observed: Curve
    bayesian: Curve
    operating_point: tuple[float, float]  # false positive rate and sensitivity
    is_fitted: bool
    is_selected: bool

    @property
    def sentence(self) -> str:
        sentence = f"AUC {self.auc.text}"
        if self.is_selected:
            return f"{sentence} expected of new specimens, from folds that repeat the choice of features."
        if self.is_fitted:
            return f"{sentence} expected of new specimens; {self.observed.auc:.2f} on these, which flatter it."
        return f"{sentence} for the marker itself, to which nothing was fitted."

    def to_dict(self) -> dict[str, Any]:
        low, high = self.band.tolist()
        return {
            "expected": self.expected.to_dict(),
            "band": {"false_positive_rate": BAND_RATES.tolist(), "low": low, "high": high},
            "observed": self.observed.to_dict(),
            "bayesian": self.bayesian.to_dict(),
            "operating_point": list(self.operating_point),
        }


def roc(sample: Sample, results: Results) -> Iterator[Roc | None]:
    trained = Trained.of(sample, results.lead)
    point = 1 - results.diagnostics["specificity"].value, results.diagnostics["sensitivity"].value
    found = Discrimination.of(trained, (yield from cross_validated(trained)))
    if sample.ranks:
        if found is None:
            raise InputError("There are too few specimens to repeat the choice of features, so there is no curve.")
        observed = bayesian = found.curve
    else:
        observed = Curve.of(scores_for(trained, sample.points), sample.labels == sample.positive)
        bayesian = _model_curve(sample, trained.fitted)
    # With too few specimens to hold any out, the model is all there is to go on.
    curve, sizes = (found.curve, found.sizes) if found else (bayesian, results.two_by_two.sizes)
    auc, is_fitted = (
        (found.auc, found.is_fitted) if found else (Measure.of(curve.auc, newcombe(curve.auc, *sizes)), True)
    )
    yield Roc(curve, curve.band(*sizes), auc, observed, bayesian, point, is_fitted, bool(sample.ranks))


def _model_curve(sample: Sample, fitted: Fitted) -> Curve:
    """The curve pools all populations. The AUC compares specimens within one, as a real study would."""
    posterior, rng = sample.model.posterior, random_stream(sample.study.settings.seed, "roc")
    if isinstance(bins := posterior.models[0], DiscreteModel):
        chances = bins.bin_probabilities * posterior.class_probability.mean[:, None]
        is_positive = np.repeat(np.arange(len(chances)) == sample.positive, bins.bin_count)
        return Curve.of(np.tile(fitted.margins(bins.bins, sample.positive), len(chances)), is_positive, chances.ravel())
    labels = np.repeat(np.arange(posterior.class_count), max(int(_POINTS_PER_CLASS / fitted.slowness), 4))
    points = draw_studies(posterior, labels, _POPULATIONS, rng).reshape(-1, len(sample.features))
    margins, is_positive = fitted.margins(points, sample.positive).reshape(_POPULATIONS, -1), labels == sample.positive
    weights = posterior.class_probability.mean[labels]
    wins = np.sign(margins[:, is_positive, None] - margins[:, None, ~is_positive]).mean(axis=(0, 1))
    pooled = Curve.of(margins.ravel(), np.tile(is_positive, _POPULATIONS), np.tile(weights, _POPULATIONS))
    return replace(pooled, auc=(1 + float(np.average(wins, weights=weights[~is_positive]))) / 2)
