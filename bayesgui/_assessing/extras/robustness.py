"""How the estimate and the verdict change as the prior is made weaker or stronger."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from msgspec import structs

from bayesgui._assessing.assess import assess_precisely
from bayesgui._assessing.checks import check_sample
from bayesgui._assessing.resampling import Trained
from bayesgui._assessing.results import Results
from bayesgui._assessing.stopping import VERDICT_TITLES, VerdictCode, judge
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._core.estimation.refinement import VARIANT_EFFORT
from bayesgui._core.lab_terms import scaled_worth
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import awaited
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
)
from bayesgui._wording import error_text

_FACTORS = {0.1: "10× weaker", 1 / 3: "3× weaker", 1.0: "", 3.0: "3× stronger", 10.0: "10× stronger"}
# Warnings about one prior, which say nothing about another.
_ABOUT_THE_PRIOR = {"prior_conflict", "cross_validation_differs", "few_specimens"}


class Variant(NamedTuple):
    title: str
    error: LossPosterior
    verdict: VerdictCode
    is_yours: bool


@dataclass(frozen=True, eq=False)
class Robustness:
    variants: tuple[Variant, ...]

    @property
    def sentence(self) -> str:
        if len(self.variants) < 2:
            return "No other prior suits these specimens."
        errors = sorted((variant.error for variant in self.variants), key=lambda error: error.mean)
        low, high = error_text(errors[0]), error_text(errors[-1])
        span = f"stays at {low}" if low == high else f"runs from {low} to {high}"
        yours = next((variant for variant in self.variants if variant.is_yours), self.variants[0])
        others = [each for each in self.variants if each.verdict != yours.verdict]
        change = (
            "the verdict holds, except where a prior is too unreliable to give one" if others else "the verdict holds"
        )
        if differing := next((each for each in others if each.verdict != "unreliable"), None):
            change = f"the verdict changes ({differing.title}: “{VERDICT_TITLES[differing.verdict]}”)"
        return f"Across these priors the Bayesian estimate {span}, and {change}."

    def to_dict(self) -> dict[str, Any]:
        return {
            "priors": [
                {"prior": title, "error": loss.mean, "rms": loss.rms, "interval": list(loss.interval), "verdict": code}
                for title, loss, code, _ in self.variants
            ]
        }


def robustness(sample: Sample, results: Results) -> Iterator[Robustness | None]:
    name, found = results.lead, Robustness(())
    standing = [each.message for each in results.warnings if each.serious and each.code not in _ABOUT_THE_PRIOR]
    for title, prior in _priors(sample).items():
        if prior is None:
            variant = Variant(title, results.classifiers[name].error.overall, results.verdict.code, True)
        else:
            other = replace(sample, study=edits.configure(sample.study, prior=prior))
            try:
                assessment = yield from awaited(assess_precisely(Trained.of(other, name), effort=VARIANT_EFFORT))
            except InputError:
                continue
            doubts = standing + [each.message for each in check_sample(other) if each.serious]
            verdict = judge(
                assessment.estimate, sample.study.settings.stopping, len(sample), sample.class_names, doubts
            )
            variant = Variant(title, assessment.model_only.overall, verdict.code, False)
        yield (found := Robustness((*found.variants, variant)))


def _priors(sample: Sample) -> dict[str, PriorSpec | None]:
    """By title; None is the study's own."""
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
        beliefs = [ClassPrior.from_belief(scaled_worth(each, factor)) for each in model.prior.gaussians[0].classes]
        classes = dict(zip(sample.class_names, beliefs, strict=True))
        return StatedPrior(classes, shares_one_covariance(spec), class_probability=shares)

    priors = {title or "as stated": scaled(factor) if title else None for factor, title in _FACTORS.items()}
    return priors if spec.is_discrete else priors | {"automatic": automatic}
