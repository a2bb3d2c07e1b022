"""From a study, with or without specimens, to the size that a new one would need, or to a plan of simulations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import structs

from bayesgui._analysis.pipeline import whole_results
from bayesgui._analysis.results import Described, Estimated
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import awaited
from bayesgui._preparing.pilots import pilot_alone
from bayesgui._stopping.plans import PAPER_DIMENSIONS, SOURCES, drawable_prior, plan_from_belief
from bayesgui._stopping.sizing import ExpectedPerformance, Sizing, size_study
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.class_names import name_of_the_rest, positive_position
from bayesgui._study.prior import PRESETS
from bayesgui._study.records import Design, Expectation, Plan
from bayesgui._study.settings import GOAL_KEYS, with_stopping
from bayesgui._study.study import Study
from bayesgui._wording import listed

# What a plan is for, until the user has stated a goal.
EXAMPLE_GOAL = {"sensitivity": 0.85, "specificity": 0.8}
PLANNED_CLASSES = ("negative", "positive")
_MEANS = ("positive_mean", "positive_sd", "negative_mean", "negative_sd")
# The fields of an `Expectation` that each source reads.
EXPECTATION_FIELDS: dict[str, tuple[str, ...]] = {
    "rates": ("sensitivity", "specificity"),
    "auc": ("auc",),
    "means": _MEANS,
    "skewed": _MEANS,
    "pilot": (),
}


def size_for_study(study: Study, describe: Callable[[StudyWarning], str]) -> Iterator[Sizing | None]:
    """The size that the study's goal needs. `describe` words the warning that keeps a pilot from carrying a plan."""
    if study.settings.follow_up:
        raise InputError("A plan cannot yet allow for people who are lost to follow-up.")
    expectation, rule = study.expectation, study.settings.stopping
    rule = rule if rule.goal else structs.replace(rule, **EXAMPLE_GOAL)
    names = study.used_class_names if len(study.used_class_names) > 1 else list(PLANNED_CLASSES)
    positive = names[positive_position(names, study.settings.positive_class)]
    if expectation.source == "pilot":
        pilot = pilot_alone(study) if study.has_pilot else study
        results = yield from awaited(whole_results(edits.configure(pilot, stopping=rule, estimators=(), panels=())))
        if results.is_doubtful:
            raise InputError(f"This pilot cannot carry a plan. {describe(results.warnings[0])}")
        expected = ExpectedPerformance.of_pilot(results.error_rates, expectation)
        names, positive = results.class_names, results.positive_class
    else:
        expected = ExpectedPerformance.stated(expectation, rule)
    sides = [name_of_the_rest(names, positive), positive]
    yield from size_study(rule, expectation, expected, sides, study.settings.seed, study.unit)


def has_same_sizing_inputs(one: Study, other: Study) -> bool:
    """Whether `size_for_study` gives the same for both. Only a pilot's specimens count."""

    def inputs(study: Study) -> tuple[object, ...]:
        return study.expectation, study.settings, study.used_class_names, study.unit

    return inputs(one) == inputs(other) and (one.expectation.source != "pilot" or one.analyses_like(other))


def prepared(study: Study, goal: Mapping[str, Any], expected: Mapping[str, Any], seed: int | None) -> Study:
    """The study with a goal and expected figures from a program. Which figures are given decides their source."""
    rule = with_stopping(study.settings.stopping, goal, study.class_names)
    if not rule.goal:
        raise InputError(Advice(f"A plan needs a goal: any of {', '.join(GOAL_KEYS)}.", Remedy.GOAL))
    expected = dict(expected)
    is_skewed, figures = expected.pop("skewed", False), expected.keys() - {"assurance", "positive_share", "same_site"}
    source = next((name for name, keys in EXPECTATION_FIELDS.items() if figures == set(keys)), None)
    if source is None or (source == "pilot") != bool(len(study.specimens)):
        ways = "; or ".join(listed(keys) for keys in dict.fromkeys(EXPECTATION_FIELDS.values()) if keys)
        raise InputError(f"Say in one way what you expect of the test: {ways}; or give a pilot.")
    if is_skewed not in (True, False) or (is_skewed and source != "means"):
        raise InputError("skewed is true or false, and goes with means and SDs.")
    source = "skewed" if is_skewed else source
    study = edits.configure(study, stopping=rule, seed=study.settings.seed if seed is None else seed)
    return edits.record(study, expectation=changed(Expectation(), **expected, source=source))


def plan_for_study(study: Study, results: Described | None, source: str, designs: Sequence[Design]) -> Plan:
    """A simulation plan that draws from `source`, a key of `SOURCES`. `results` are the study's so far."""
    settings, names = study.settings, study.used_class_names
    if settings.follow_up and source in ("posterior", "prior"):
        raise InputError("A simulation cannot yet allow for people who are lost to follow-up.")
    if not designs:
        raise InputError("Choose a classifier to simulate.")
    features = results.features if results else study.used_feature_names
    if source == "posterior":
        plan = _plan_from_pilot(study, results, designs)
    elif source == "prior":
        plan = plan_from_belief(SOURCES[source], drawable_prior(settings.prior, names, features), names, designs)
    else:
        names = names if len(names) == 2 else ["0", "1"]  # its own two classes bring their costs
        belief = drawable_prior(PRESETS[source], names, features or [""] * PAPER_DIMENSIONS)
        plan = plan_from_belief(SOURCES[source], belief, names, designs)
    shared = {name: getattr(settings, name) for name in ("tuning", "costs", "paper_pairs", "seed")}
    return changed(plan, **shared, stopping=settings.stopping.without_goal())


def _plan_from_pilot(study: Study, results: Described | None, designs: Sequence[Design]) -> Plan:
    if not (isinstance(results, Estimated) and results.posterior.gaussians):
        raise InputError("There is no Gaussian posterior yet. Add pilot specimens, or start from a prior.")
    if results.is_selected:
        raise InputError("This posterior is optimistic, as its features were chosen on these specimens. Use a prior.")
    model = Sample.of(study).model
    plan = plan_from_belief(SOURCES["posterior"], results.posterior, results.class_names, designs)
    specimens, checked = {"points": model.fitting_points, "labels": model.labels}, not study.trusts_model
    return changed(plan, pilot=results.sample_size, pilot_specimens=specimens, checked=checked)
