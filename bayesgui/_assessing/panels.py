"""Named sets of markers, compared in pairs on the specimens that both can use."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._assessing.assess import Assessment, assess_precisely, cross_validated
from bayesgui._assessing.calibration import Risks
from bayesgui._assessing.checks import run_checks
from bayesgui._assessing.checks.covariates import check_covariates
from bayesgui._assessing.checks.warning import A_PANEL, StudyWarning
from bayesgui._assessing.covariates import assess_covariates
from bayesgui._assessing.diagnostics import (
    IntervalEstimate,
    PercentagePoints,
    expected_measures,
    positive_or_not_loss,
)
from bayesgui._assessing.discrimination import Discrimination, paired_variance, scores_for
from bayesgui._assessing.replicates_and_batches import held_out_batches
from bayesgui._assessing.resampling import Refittable
from bayesgui._assessing.validation import Validation, validate
from bayesgui._core.arrays import Indices, Vector
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._core.estimation.refinement import MEANS_ONLY_EFFORT
from bayesgui._core.intervals import Z_LIMITS, newcombe
from bayesgui._core.roc import Curve
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited
from bayesgui._preparing.matrix import eligible_rows, usable_rows
from bayesgui._study import edits
from bayesgui._study.cut_off import CutOff
from bayesgui._study.preparation import Selection
from bayesgui._study.prior import UniformBins
from bayesgui._study.settings import MOST_PANELS, ClassifierName, Panel
from bayesgui._wording import listed

IN_USE = "Main panel"


class PanelResult(NamedTuple):
    name: str
    features: list[str]
    size: int
    auc: IntervalEstimate
    error: LossPosterior
    warnings: tuple[StudyWarning, ...]  # those that it would have as the headline
    counts: list[int]  # of positive and of other specimens
    measures: dict[str, IntervalEstimate]  # to be expected of new specimens
    cut_off: CutOff | None
    validation: Validation | None


class ValidatedDifference(NamedTuple):
    size: int
    auc_difference: IntervalEstimate
    p: float
    aucs: tuple[float, float]


class Comparison(NamedTuple):
    """Two panels on the same specimens. Differences are the first minus the second."""

    first: str
    second: str
    size: int
    auc_difference: IntervalEstimate
    p: float
    chance_of_higher_auc: float
    error_difference: PercentagePoints
    chance_of_lower_error: float
    in_validation: ValidatedDifference | None
    aucs: tuple[float, float]  # of the two, on these specimens


@dataclass(frozen=True, eq=False)
class Panels:
    results: tuple[PanelResult, ...]
    comparisons: tuple[Comparison, ...]
    problems: tuple[str, ...]
    curves: tuple[Curve, ...] = ()  # of `results`, on the specimens that all can use, if those are enough
    shared_size: int = 0
    shared_aucs: tuple[IntervalEstimate, ...] = ()  # of the curves
    risks: tuple[Risks | None, ...] = ()  # on the same specimens as the curves

    def warnings_beyond(self, known: Sequence[StudyWarning]) -> Iterator[StudyWarning]:
        """Each warning that the headline does not share, once, with the panels that it is about."""
        said = list(known)
        for warning in (each for panel in self.results for each in panel.warnings):
            if warning.is_finding and not any(map(warning.says_the_same, said)):
                said.append(warning)
                names = [f"'{each.name}'" for each in self.results if any(map(warning.says_the_same, each.warnings))]
                yield replace(warning, part=f"{A_PANEL}{'s' if names[1:] else ''} {listed(names, MOST_PANELS)}")


class _AssessedPanel(NamedTuple):
    discrimination: Discrimination
    error: LossPosterior
    mistakes: Vector  # how often each specimen was called wrongly while held out
    shares: Vector
    labels: Indices
    refittable: Refittable
    assessment: Assessment
    risks: Risks | None


def compare_panels(lead: Refittable, name: ClassifierName, headline: Assessment) -> Pausing[Panels]:
    """Assess each panel and compare every pair. A lone panel is compared with the markers in use."""
    sample, cache = lead.sample, _PanelCache(lead, name, headline)
    panels = _panels_of(sample)
    found = yield from awaited(_compare(panels, cache, checks_covariates=False))
    assessed, on_shared = [each for each in panels if each.name in {result.name for result in found.results}], []
    try:
        for panel in assessed:
            on_shared.append((yield from cache.of(panel, *assessed)))
    except InputError:
        return found
    curves, risks = tuple(each.discrimination.curve for each in on_shared), tuple(each.risks for each in on_shared)
    aucs, size = tuple(each.discrimination.auc for each in on_shared), len(on_shared[0].labels) if on_shared else 0
    return replace(found, curves=curves, risks=risks, shared_size=size, shared_aucs=aucs)


def _panels_of(sample: Sample) -> list[Panel]:
    """The named panels. Until there are two to compare, the markers in use come first."""
    named, in_use = sample.study.settings.panels, Panel(IN_USE, tuple(sample.features.tolist()))
    is_enough = len(named) > 1 or any(set(panel.features) == set(in_use.features) for panel in named)
    return list(named) if is_enough else [in_use, *named]


def panels_of_contrast(lead: Refittable, name: ClassifierName) -> Iterator[Panels | None]:
    """The panels as they come. No headline warns for them, so they do it all."""
    return _compare(_panels_of(lead.sample), _PanelCache(lead, name), checks_covariates=True)


def _compare(panels: Sequence[Panel], cache: "_PanelCache", checks_covariates: bool) -> Iterator[Panels | None]:
    found, assessed = Panels((), (), ()), {}
    for panel in panels:
        try:
            assessed[panel] = yield from cache.of(panel)
            sample = assessed[panel].refittable.sample
            result = yield from _result(panel, assessed[panel], checks_covariates)
            lacking = listed([sample.study.features[feature].name for feature in sample.unmeasured])
            note = [f"In '{panel.name}', {lacking} is left out, as one class has no value of it."] * bool(
                sample.unmeasured
            )
            yield (found := replace(found, results=(*found.results, result), problems=(*found.problems, *note)))
        except InputError as error:
            yield (found := replace(found, problems=(*found.problems, f"'{panel.name}' cannot be assessed. {error}")))
    for first, second in combinations(assessed, 2):
        try:
            pair = (yield from cache.of(first, second)), (yield from cache.of(second, first))
            validated = _validated_difference(assessed[first].refittable, assessed[second].refittable)
            comparison = _compared(first.name, second.name, *pair, validated)
            yield (found := replace(found, comparisons=(*found.comparisons, comparison)))
        except InputError as error:
            problem = f"'{first.name}' and '{second.name}' share too few specimens. {error}"
            yield (found := replace(found, problems=(*found.problems, problem)))


def _result(panel: Panel, assessed: _AssessedPanel, checks_covariates: bool) -> Pausing[PanelResult]:
    refittable, sample, mistakes = assessed.refittable, assessed.refittable.sample, assessed.assessment
    batches = yield from held_out_batches(refittable)
    warnings, validation = (yield from run_checks(refittable, mistakes, batches)), None
    with suppress(InputError):  # no specimen that was set aside has this panel
        validation = validate(refittable)
    if checks_covariates:
        covariates = yield from assess_covariates(refittable, assessed.discrimination, is_brief=True)
        warnings += (*check_covariates(sample, covariates), *(validation.warnings if validation else ()))
    if len(sample.classes) > 2:
        loss = positive_or_not_loss(len(sample.classes), sample.positive)
        mistakes = yield from awaited(assess_precisely(refittable, loss, MEANS_ONLY_EFFORT))
    rates, auc = expected_measures(mistakes.estimate, sample), assessed.discrimination.auc
    return PanelResult(
        name=panel.name,
        features=[sample.study.features[each].name for each in panel.features if each not in sample.unmeasured],
        size=len(sample),
        auc=auc,
        error=assessed.error,
        warnings=warnings,
        counts=np.bincount(sample.labels != sample.positive).tolist(),
        measures=rates | {"auc": auc},
        cut_off=refittable.fitted.cut_off,
        validation=validation,
    )


class _PanelCache:
    """A cache of each panel's assessment on each set of specimens."""

    def __init__(self, lead: Refittable, name: ClassifierName, headline: Assessment | None = None) -> None:
        self._lead, self._name, self._headline = lead, name, headline
        self._found: dict[tuple[Panel, bytes], _AssessedPanel] = {}

    def of(self, panel: Panel, *rivals: Panel) -> Pausing[_AssessedPanel]:
        rows = reduce(np.intersect1d, [self._sample_of(each).rows for each in (panel, *rivals)])
        if (key := (panel, rows.tobytes())) not in self._found:
            refittable = self._refittable(panel, rows)
            self._found[key] = yield from _assess_panel(
                refittable, self._headline if refittable is self._lead else None
            )
        return self._found[key]

    def _sample_of(self, panel: Panel) -> Sample:
        lead, features = self._lead.sample, np.array(panel.features)
        if set(panel.features) == set(lead.features.tolist()):
            return lead
        rows = usable_rows(lead.recipes, eligible_rows(lead.study), features)
        rows = rows[np.isin(lead.study.specimens.labels[rows], lead.classes)]
        return Sample(lead.study, rows, lead.classes, features, lead.recipes).without_unmeasured()

    def _refittable(self, panel: Panel, rows: Indices) -> Refittable:
        sample, cut_off, name = self._lead.sample, self._lead.fitted.cut_off, self._name
        if set(panel.features) == set(sample.features.tolist()):  # with any choice that led to them
            return self._lead if len(rows) == len(sample) else Refittable.of(replace(sample, rows=rows), name)
        study = replace(sample.study, selection=Selection(panel.features))
        if not isinstance(study.settings.prior, UniformBins):  # a stated prior is about other features
            study = edits.use_preset(study, "automatic")
        if cut_off and (cut_off.rule.way == "value" or study.settings.prior.is_discrete):
            name = cut_off.base
        return Refittable.of(replace(self._sample_of(panel), study=study, rows=rows), name)


def _assess_panel(refittable: Refittable, known: Assessment | None) -> Pausing[_AssessedPanel]:
    sample = refittable.sample
    assessment = known or (yield from awaited(assess_precisely(refittable, effort=MEANS_ONLY_EFFORT)))
    held_out = yield from cross_validated(refittable)
    if held_out is None or (discrimination := Discrimination.of(refittable, held_out)) is None:
        raise InputError("There are too few specimens to hold any out.")
    right, turns = held_out.calls[np.arange(len(sample)), sample.labels], held_out.calls.sum(axis=1)
    mistakes, shares = (turns - right) / np.maximum(turns, 1), sample.model.posterior.class_probability.mean
    return _AssessedPanel(
        discrimination,
        assessment.estimate.overall,
        mistakes,
        shares,
        sample.labels,
        refittable,
        assessment,
        Risks.held_out(sample, held_out),
    )


def _compared(
    first_name: str,
    second_name: str,
    first: _AssessedPanel,
    second: _AssessedPanel,
    validated: ValidatedDifference | None,
) -> Comparison:
    """The differences between two panels' honest estimates, with spreads from each specimen's held-out results."""
    one, other = first.discrimination, second.discrimination
    gain, spread = one.curve.auc - other.curve.auc, _spread(one, other)
    excess, differences = first.error.mean - second.error.mean, first.mistakes - second.mistakes
    # One more disagreement in each class, so that two panels which made the same mistakes are not taken as equal.
    groups = [differences[first.labels == label] for label in range(len(first.shares))]
    error_spread = np.sqrt(first.shares**2 @ [(each.var() + 1 / len(each)) / len(each) for each in groups])
    return Comparison(
        first_name,
        second_name,
        size=len(first.labels),
        auc_difference=IntervalEstimate.of(gain, (gain + Z_LIMITS * spread).clip(-1, 1)),
        p=float(2 * scipy.special.ndtr(-abs(gain) / spread)),
        chance_of_higher_auc=float(scipy.special.ndtr(gain / spread)),
        error_difference=PercentagePoints.of(excess, (excess + Z_LIMITS * error_spread).clip(-1, 1)),
        chance_of_lower_error=float(scipy.special.ndtr(-excess / error_spread)),
        in_validation=validated,
        aucs=(one.curve.auc, other.curve.auc),
    )


def _spread(one: Discrimination, other: Discrimination) -> float:
    """The standard error of the difference between two AUCs on the same specimens."""
    spread = np.sqrt(
        paired_variance(one.placements - other.placements, one.is_positive, one.subjects) / one.information
    )
    # Both may separate these specimens perfectly, which proves no tie.
    return float(spread if spread > 1e-12 else (1 - newcombe(1, *one.sizes)[0]) / Z_LIMITS[1])


def _validated_difference(*pair: Refittable) -> ValidatedDifference | None:
    """DeLong's test on the validation specimens that both panels can use."""
    rows = np.intersect1d(pair[0].sample.validation().rows, pair[1].sample.validation().rows)
    new = [replace(each.sample, rows=rows, is_validation=True) for each in pair]
    is_positive = new[0].labels == pair[0].sample.positive
    if min(is_positive.sum(), (~is_positive).sum()) < 2:
        return None
    one, other = (
        Discrimination.of_fixed(scores_for(each, sample.points), is_positive, sample.subjects)
        for each, sample in zip(pair, new, strict=True)
    )
    gain, spread = one.curve.auc - other.curve.auc, _spread(one, other)
    difference = IntervalEstimate.of(gain, (gain + Z_LIMITS * spread).clip(-1, 1))
    return ValidatedDifference(
        len(rows),
        difference,
        float(2 * scipy.special.ndtr(-abs(gain) / spread)),
        (one.curve.auc, other.curve.auc),
    )
