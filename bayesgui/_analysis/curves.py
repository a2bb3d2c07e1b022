"""The headline classifier at every threshold: its ROC curve, its table of cut-offs, its calibration and net benefit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from bayesgui._analysis.results import Estimated, Results
from bayesgui._assessing.assess import cross_validated
from bayesgui._assessing.calibration import Calibration, DecisionCurve, Risks
from bayesgui._assessing.diagnostics import Counts, IntervalEstimate
from bayesgui._assessing.discrimination import Discrimination, scores_for
from bayesgui._assessing.panels import Panels
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.arrays import Matrix, random_stream
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.gaps import RuleWithGaps
from bayesgui._core.intervals import newcombe
from bayesgui._core.population import draw_studies
from bayesgui._core.roc import Curve, Thresholds
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.sample import Sample
from bayesgui._study.cut_off import level_condition
from bayesgui._study.fitted import Fitted
from bayesgui._study.settings import CutOffRule

_POPULATIONS = 1000
_POINTS_PER_CLASS = 48


@dataclass(frozen=True, eq=False)
class Roc:
    expected: Curve
    band: Matrix  # its lower and upper limits, at `BAND_RATES`
    auc: IntervalEstimate
    # After a choice of features these two would make noise look good, so both are the expected curve.
    observed: Curve
    bayesian: Curve
    operating_point: tuple[float, float]  # false positive rate and sensitivity
    is_fitted: bool
    is_selected: bool
    size: int

    @property
    def counted_text(self) -> str:
        """The AUC as counted, with as many digits as the expected one."""
        return IntervalEstimate(self.observed.auc, self.auc.interval).point


def roc(sample: Sample, results: Results) -> Iterator[Roc | None]:
    refittable = Refittable.of(sample, results.lead)
    point = 1 - results.diagnostics["specificity"].value, results.diagnostics["sensitivity"].value
    found = Discrimination.of(refittable, (yield from cross_validated(refittable)))
    if sample.is_selected:
        if found is None:
            raise InputError("There are too few specimens to repeat the choice of features, so there is no curve.")
        observed = bayesian = found.curve
    else:
        observed = Curve.of(scores_for(refittable, sample.points), sample.labels == sample.positive)
        bayesian = _model_curve(sample, refittable.fitted)
    # With too few specimens to hold any out, the model is all there is to go on.
    curve, sizes = (found.curve, found.sizes) if found else (bayesian, results.two_by_two.sizes)
    auc = found.auc if found else IntervalEstimate.of(curve.auc, newcombe(curve.auc, *sizes))
    is_fitted = found.is_fitted if found else True
    yield Roc(curve, curve.band(*sizes), auc, observed, bayesian, point, is_fitted, sample.is_selected, len(sample))


def _model_curve(sample: Sample, fitted: Fitted) -> Curve:
    """The posterior's ROC curve, pooled over populations. Its AUC compares within one, as a real study would."""
    posterior, rng = sample.model.posterior, random_stream(sample.study.settings.seed, "roc")
    if isinstance(bins := posterior.models[0], DiscreteModel):
        chances = bins.bin_probabilities * posterior.class_probability.mean[:, None]
        is_positive = np.repeat(np.arange(len(chances)) == sample.positive, bins.bin_count)
        return Curve.of(np.tile(fitted.margins(bins.bins, sample.positive), len(chances)), is_positive, chances.ravel())
    labels = np.repeat(np.arange(posterior.class_count), max(int(_POINTS_PER_CLASS / fitted.slowness), 4))
    points = draw_studies(posterior, labels, _POPULATIONS, rng).reshape(-1, len(sample.model.terms))
    if isinstance(rule := sample.model.rule_with_gaps(fitted, rng), RuleWithGaps):
        points = rule.with_gaps(points)
    margins, is_positive = fitted.margins(points, sample.positive).reshape(_POPULATIONS, -1), labels == sample.positive
    weights = posterior.class_probability.mean[labels]
    wins = np.sign(margins[:, is_positive, None] - margins[:, None, ~is_positive]).mean(axis=(0, 1))
    pooled = Curve.of(margins.ravel(), np.tile(is_positive, _POPULATIONS), np.tile(weights, _POPULATIONS))
    return replace(pooled, auc=(1 + float(np.average(wins, weights=weights[~is_positive]))) / 2)


@dataclass(frozen=True, eq=False)
class AllThresholds:
    counted: Thresholds  # of the values times `sign`
    sign: int
    marker: int | None  # the feature that they are on; None for P(positive | x)
    name: str  # of that quantity
    levels: tuple[str, ...]  # of an ordered marker

    @property
    def positive_when(self) -> Literal["above", "below"]:
        return "above" if self.sign > 0 else "below"

    @property
    def places(self) -> range:
        """The indices of the cuts between two values, from the most sensitive to the most specific."""
        return range(1, len(self.counted.values))

    def value(self, place: int) -> float:
        return float(self.sign * self.counted.cuts[place])

    def condition(self, place: int) -> str:
        """The cut at `place`, in the words of an ordered marker's levels."""
        return level_condition(self.levels, self.sign, self.value(place))

    def nearest(self, false_positive_rate: float, sensitivity: float) -> int:
        """The place of the cut that is closest to a point of the ROC chart."""
        across, up = 1 - self.counted.specificity - false_positive_rate, self.counted.sensitivity - sensitivity
        return 1 + int(np.hypot(across, up)[1:-1].argmin())

    def rule(self, place: int) -> CutOffRule:
        return CutOffRule("value", self.value(place), self.marker, by_eye=True)

    def counts(self, place: int) -> Counts:
        missed, cleared = self.counted.missed, self.counted.cleared
        return Counts(
            *map(int, (missed[-1] - missed[place], missed[place], cleared[-1] - cleared[place], cleared[place]))
        )


def thresholds(sample: Sample, results: Estimated) -> Iterator[AllThresholds]:
    fitted = sample.fit_cut_off(replace(sample, stand_in=CutOffRule("youden")).cut_off_rule())
    cut_off, chooser = fitted.cut_off, fitted.chooser
    assert cut_off
    found = Thresholds.of(cut_off.sign * chooser.values, chooser.is_positive)
    yield AllThresholds(found, cut_off.sign, sample.marker, cut_off.quantity(results.positive_class), cut_off.levels)


def calibration(sample: Sample, results: Results) -> Iterator[Calibration]:
    yield Calibration.of(_held_out_risks(sample, results))


def _held_out_risks(sample: Sample, results: Results) -> Risks:
    if results.risks:
        return results.risks
    if sample.fit(results.lead).probabilities is None:
        raise InputError(f"{CLASSIFIERS[results.lead].label} gives no probabilities to judge.")
    raise InputError("There are too few specimens to hold any out, so their probabilities cannot be judged.")


@dataclass(frozen=True, eq=False)
class DecisionCurves:
    headline: DecisionCurve
    panels: dict[str, DecisionCurve]  # on the specimens that all of them can use
    validation: DecisionCurve | None
    panels_in_validation: dict[str, DecisionCurve]  # likewise

    @property
    def leading(self) -> DecisionCurve:
        return self.validation or self.headline


def decision_curves(sample: Sample, results: Results) -> Iterator[DecisionCurves]:
    if (prevalence := results.prevalence) is None:
        raise InputError(
            "Net benefit needs a prevalence. State one, or that the specimens came as they do in practice."
        )
    curve = partial(DecisionCurve.of, prevalence=prevalence)
    panels, validation = results.panels or Panels((), (), ()), results.validation
    yield DecisionCurves(
        curve(_held_out_risks(sample, results)),
        {each.name: curve(risks) for each, risks in zip(panels.results, panels.risks, strict=False) if risks},
        curve(validation.risks) if validation and validation.risks else None,
        {name: curve(risks) for name, risks in _validated_on_the_same(panels)},
    )


def _validated_on_the_same(panels: Panels) -> Iterator[tuple[str, Risks]]:
    tested = {each.name: each.validation for each in panels.results if each.validation}
    for name, validation in tested.items():
        is_shared = np.all([np.isin(validation.rows, other.rows) for other in tested.values()], axis=0)
        if (risks := validation.risks) and len(set(risks.is_positive[is_shared])) == 2:
            yield name, risks._replace(log_odds=risks.log_odds[is_shared], is_positive=risks.is_positive[is_shared])
