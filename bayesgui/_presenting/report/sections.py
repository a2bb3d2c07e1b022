"""The sections of the report and of its supplement. A study stores the keys of those left out, so none may change.

A topic that has a part in each has the same key in both, and is left out of both together.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bayesgui._analysis.overview import is_wide
from bayesgui._presenting.report import (
    accuracy,
    checked_estimate,
    checklist,
    limitations,
    methods,
    pictures,
    specimens,
    supplement,
)
from bayesgui._presenting.report.content import Block, ReportInputs


class SectionSpec(NamedTuple):
    title: str
    write: Callable[[ReportInputs], list[Block]]  # no blocks, if the study has nothing for it
    extra_names: tuple[str, ...] | Callable[[ReportInputs], Iterable[str]] = ()  # the extras that it reads
    applies: Callable[[ReportInputs], object] = lambda inputs: True  # known before those are worked out

    def extras(self, inputs: ReportInputs) -> Iterable[str]:
        return self.extra_names(inputs) if callable(self.extra_names) else self.extra_names


def _has_contrasts(inputs: ReportInputs) -> bool:
    return bool(inputs.study.settings.contrasts)


def _extras_in_methods(inputs: ReportInputs) -> list[str]:
    """The methods come first, and describe all that the later sections show."""
    later = (spec for key, spec in REPORT.items() if key != "methods" and inputs.shows(key) and spec.applies(inputs))
    return [name for spec in later for name in spec.extras(inputs)]


REPORT = {
    "methods": SectionSpec("Methods", methods.methods, _extras_in_methods),
    "data": SectionSpec("Specimens", specimens.data),
    "validation": SectionSpec("Validation", accuracy.validation, lambda inputs: ["roc"] * inputs.shows("diagnostics")),
    "diagnostics": SectionSpec("Accuracy", accuracy.diagnostics, ("roc", "calibration")),
    "prognosis": SectionSpec("Prognosis", accuracy.prognosis, ("markers",), lambda inputs: inputs.results.prognosis),
    "equations": SectionSpec("The model", accuracy.equations),
    "figures": SectionSpec("Figures", pictures.main_figures, pictures.extras_of_saved),
    "contrasts": SectionSpec("Contrasts", accuracy.contrasts, ("contrasts",), _has_contrasts),
    "panels": SectionSpec("Panels compared", accuracy.panels),
    "markers": SectionSpec("Single markers", accuracy.markers, ("markers",)),
    "overview": SectionSpec(
        "Overview of the markers", pictures.overview, ("markers", "overview"), lambda inputs: is_wide(inputs.study)
    ),
    "sizes": SectionSpec(
        "A small panel", pictures.sizes, ("sizes", "markers"), lambda inputs: inputs.results.is_selected
    ),
    "grey-zone": SectionSpec("Grey zone", accuracy.grey_zone),
    "decision-curve": SectionSpec("Net benefit", accuracy.net_benefit, ("decision-curve",)),
    "covariates": SectionSpec("Covariates", accuracy.covariates),
    "subgroups": SectionSpec("Subgroups", accuracy.subgroups),
    "stopping": SectionSpec("Interim looks", accuracy.looks),
    "limitations": SectionSpec("Limitations", limitations.limitations),
    "references": SectionSpec("References", lambda inputs: inputs.references(inputs.cite)),
}
ALWAYS = ("limitations", "references")
# What each length of report leaves out.
LENGTHS: dict[str, tuple[str, ...]] = {
    "short": (
        "markers", "overview", "sizes", "decision-curve", "stopping", "contrast-cautions", "sensitivity", "comparison",
        "roles", "simulations", "specimens",
    ),
    "full": (),
}  # fmt: skip
SUPPLEMENT = {
    "data": SectionSpec("Sources and specimens", specimens.sources),
    "checked-estimate": SectionSpec("The checked estimate", checked_estimate.write_up),
    "diagnostics": SectionSpec("Calls and calibration", supplement.calls, ("calibration",)),
    "contrasts": SectionSpec("Contrasts", supplement.contrasts, ("contrasts",), _has_contrasts),
    "contrast-cautions": SectionSpec(
        "Warnings on the contrasts", supplement.contrast_cautions, ("contrasts",), _has_contrasts
    ),
    "panels": SectionSpec("Panels compared", lambda inputs: inputs.tables("panel-comparisons")),
    "markers": SectionSpec("Single markers", lambda inputs: inputs.tables("class-tests"), ("markers",)),
    "covariates": SectionSpec("Covariates", supplement.covariates),
    "validation": SectionSpec("Validation specimens", supplement.validation),
    "stopping": SectionSpec("When to stop", supplement.stopping, ("history", "forecast")),
    "prior": SectionSpec("Prior", supplement.prior),
    "sensitivity": SectionSpec("Sensitivity to the prior", supplement.robustness, ("sensitivity",)),
    "comparison": SectionSpec("Classifiers and error estimators", supplement.comparison),
    "roles": SectionSpec(
        "Role of each feature",
        supplement.feature_importance,
        ("roles",),
        lambda inputs: inputs.results.features[1:] and not inputs.results.is_wide,
    ),
    "simulations": SectionSpec("Simulations", supplement.simulations),
    "specimens": SectionSpec("Misclassified and predicted specimens", specimens.by_specimen),
    "methods": SectionSpec("Reproducing the numbers", supplement.reproducing),
    "remark": SectionSpec("REMARK items", checklist.remark, applies=lambda inputs: inputs.results.prognosis),
    "checklist": SectionSpec("STARD and TRIPOD+AI items", checklist.checklist),
}
