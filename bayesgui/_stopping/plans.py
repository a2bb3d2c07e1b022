"""Plans of simulated studies: the belief that a stored plan stands for, and the experiment of the paper's Figure 1."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from bayesgui._core.belief import Belief
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.priors import PRIOR_TITLES, stated_belief
from bayesgui._limits import check_limit
from bayesgui._stopping.look_by_look import InitialSample
from bayesgui._study.changing import changed
from bayesgui._study.prior import (
    AutomaticPrior,
    ClassPrior,
    ClassShares,
    Information,
    PaperPrior,
    PriorSpec,
    StatedPrior,
)
from bayesgui._study.records import Design, Plan
from bayesgui._study.settings import Settings, StoppingRule

FIRST_PER_CLASS = 2
PAPER_LARGEST_SAMPLE = 160
PAPER_FIXED_SAMPLE = 60
PAPER_DIMENSIONS = 2

# What a study's simulations and practice can draw their populations from.
SOURCES = {
    "posterior": "This study's posterior",
    "prior": "This study's prior",
    **{name: PRIOR_TITLES[name] for name in get_args(Information)},
}

_REMEDY = "Choose Dalton's low, medium or high prior, state one of your own, or start from a pilot's posterior."
TITLE = "Dalton's Figure 1"
_BAYES_ERROR = 0.158
_KEYS = ("true_error", "claimed_rms", "sample_size")
_PUBLISHED = {
    Design("lda", PAPER_FIXED_SAMPLE): (0.170, 0.0295, 60),
    Design("lda"): (0.169, 0.029, 62.1),
    Design("obc", PAPER_FIXED_SAMPLE): (0.162, 0.0288, 60),
    Design("obc"): (0.165, 0.0258, 35.8),
}


def drawable_prior(spec: PriorSpec, class_names: Sequence[str], feature_names: Sequence[str]) -> Belief:
    """The belief of `spec`, if populations can be drawn from it."""
    check_limit("features in one model", len(feature_names))
    if spec.is_discrete:
        raise InputError(f"Simulation needs the Gaussian model. {_REMEDY}")
    if isinstance(spec, AutomaticPrior):
        raise InputError(f"The automatic prior needs specimens, so no population can be drawn from it. {_REMEDY}")
    belief = stated_belief(spec, class_names, feature_names)
    if belief.improper_classes:
        raise InputError(f"This prior is improper (too vague), so no population can be drawn from it. {_REMEDY}")
    return belief


def plan_from_belief(title: str, belief: Belief, class_names: Sequence[str], designs: Sequence[Design]) -> Plan:
    probability = belief.class_probability
    weights = dict(
        zip(class_names, (probability.mean if probability.known else probability.weights).tolist(), strict=True)
    )
    shares = ClassShares(known=weights) if probability.known else ClassShares(dirichlet=weights)
    priors = tuple(
        StatedPrior(
            shared=model.shared,
            structure=model.structure,
            classes=dict(zip(class_names, map(ClassPrior.from_belief, model.classes), strict=True)),
            class_probability=shares,
        )
        for model in belief.gaussians
    )
    return Plan(title, priors, tuple(belief.weights.tolist()), tuple(designs))


def plan_from_prior(spec: PriorSpec, dimensions: int | None, designs: Sequence[Design]) -> Plan:
    """A plan for a prior with no study around it. A stated prior knows its own number of features."""
    size = dimensions or (spec.dimensions if isinstance(spec, StatedPrior) else PAPER_DIMENSIONS)
    features = spec.features if spec.features and len(spec.features) == size else [""] * size
    names = list(spec.stated_classes or (spec.class_probability or ClassShares()).weights or "01")
    return plan_from_belief(PRIOR_TITLES[spec.name], drawable_prior(spec, names, features), names, designs)


def initial_sample_of(plan: Plan) -> InitialSample:
    names, size, pilot = plan.priors[0].stated_classes, plan.priors[0].dimensions, plan.pilot_specimens
    parts = [drawable_prior(spec, names, [""] * size) for spec in plan.priors]
    belief = Belief(tuple(part.models[0] for part in parts), np.array(plan.weights), parts[0].class_probability)
    settings = Settings(tuning=plan.tuning, costs=plan.costs, stopping=plan.stopping, trust_model=not plan.checked)
    return InitialSample(belief, names, np.reshape(pilot.points, (-1, size)), np.array(pilot.labels, int), settings)


def largest_sample(rule: StoppingRule) -> int:
    return rule.largest or max(PAPER_LARGEST_SAMPLE, rule.smallest)


def design_title(design: Design) -> str:
    return f"{CLASSIFIERS[design.classifier].label}, " + (f"n = {design.fixed}" if design.fixed else "stop when ready")


def figure_one_plan() -> Plan:
    return changed(plan_from_prior(PaperPrior("medium"), PAPER_DIMENSIONS, list(_PUBLISHED)), title=TITLE)


def is_figure_one(plan: Plan) -> bool:
    return plan.title.endswith("Figure 1") and plan.designs == tuple(_PUBLISHED)


def published(design: Design) -> dict[str, float]:
    """The paper's results for one design of its Figure 1."""
    return {"bayes_error": _BAYES_ERROR, **dict(zip(_KEYS, _PUBLISHED[design], strict=True))}
