"""How the estimate and the verdict change as the prior is made weaker or stronger."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from bayesgui._analysis.results import Results
from bayesgui._assessing.assess import Method, assess_precisely
from bayesgui._assessing.checks import run_checks
from bayesgui._assessing.checks.columns import check_open_matters
from bayesgui._assessing.checks.covariates import check_covariates
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._core.estimation.refinement import VARIANT_EFFORT
from bayesgui._core.gaussian_priors import scale_effective_n
from bayesgui._core.structures import with_structure
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import awaited
from bayesgui._stopping.decision import VerdictCode
from bayesgui._stopping.verdict import assess_test, judge
from bayesgui._study import edits
from bayesgui._study.prior import (
    AutomaticPrior,
    ClassPrior,
    ClassShares,
    FlatPrior,
    PriorSpec,
    StatedBins,
    StatedPrior,
    UniformBins,
    shares_one_covariance,
    structure_of,
)

_FACTORS = {0.1: "10× weaker", 1 / 3: "3× weaker", 1.0: "", 3.0: "3× stronger", 10.0: "10× stronger"}


class PriorVariant(NamedTuple):
    title: str
    error: LossPosterior
    verdict: VerdictCode
    is_yours: bool
    method: Method


@dataclass(frozen=True, eq=False)
class Robustness:
    variants: tuple[PriorVariant, ...]


def robustness(sample: Sample, results: Results) -> Iterator[Robustness | None]:
    name, found = results.lead, Robustness(())
    on_same_scale, logged = sample.study, sample.model.logged_features
    for feature in (feature for feature in sample.features.tolist() if on_same_scale.features[feature].is_numeric):
        is_logged = on_same_scale.features[feature].name in logged
        on_same_scale = edits.set_scale(on_same_scale, feature, "log" if is_logged else "linear")
    for title, prior in _priors(sample).items():
        if prior is None:
            variant = PriorVariant(
                title, results.headline.estimate.overall, results.verdict.code, True, results.headline.method
            )
        else:
            other = replace(sample, study=edits.configure(on_same_scale, prior=prior))
            try:
                refittable = Refittable.of(other, name)
                assessment = yield from awaited(assess_precisely(refittable, effort=VARIANT_EFFORT))
            except InputError:
                continue
            assessed = yield from assess_test(refittable, assessment, VARIANT_EFFORT)
            covariates = check_covariates(other, results.covariates)  # no prior undoes confounding
            warnings = (*check_open_matters(other.study), *(yield from run_checks(refittable, assessment)), *covariates)
            verdict = judge(assessed, warnings, refittable)
            variant = PriorVariant(title, assessment.estimate.overall, verdict.code, False, assessment.method)
        yield (found := Robustness((*found.variants, variant)))


def _priors(sample: Sample) -> dict[str, PriorSpec | None]:
    """The priors to compare, by title; None stands for the study's own."""
    model, spec = sample.model, sample.model.spec
    shares = spec.class_probability
    if shares is None and model.class_probability.known:
        shares = ClassShares(known=dict(zip(sample.class_names, model.class_probability.mean.tolist(), strict=True)))
    automatic = AutomaticPrior(class_probability=shares)
    match spec:
        case AutomaticPrior():
            flat, one_spread = (FlatPrior(shared, class_probability=shares) for shared in (False, True))
            return {"automatic": None, "flat, one spread": one_spread, "flat": flat}
        case FlatPrior():
            return {"flat": None, "automatic": automatic}
        case UniformBins():
            counts = sorted({max(spec.bins - 1, 2), spec.bins, spec.bins + 1})
            return {f"{bins} bins": None if bins == spec.bins else structs.replace(spec, bins=bins) for bins in counts}

    def scaled(factor: float) -> PriorSpec:
        if isinstance(spec, StatedBins):
            weights = {name: tuple(factor * weight for weight in each) for name, each in spec.classes.items()}
            return structs.replace(spec, classes=weights)
        structure, stated = structure_of(spec), model.prior.gaussians[0].classes
        beliefs = [with_structure(scale_effective_n(each, factor), structure) for each in stated]
        classes = dict(zip(sample.class_names, map(ClassPrior.from_belief, beliefs), strict=True))
        names, logged = tuple(sample.feature_names), tuple(model.logged_features)
        return StatedPrior(
            classes, shares_one_covariance(spec), logged, structure, features=names, class_probability=shares
        )

    priors = {title or "as stated": scaled(factor) if title else None for factor, title in _FACTORS.items()}
    return priors if spec.is_discrete else priors | {"automatic": automatic}
