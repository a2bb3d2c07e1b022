"""The cut-off that would give the goal its best chance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesgui._assessing.assess import assess_precisely
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.estimation.refinement import MEANS_ONLY_EFFORT
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited
from bayesgui._stopping.goals import goal_holds, goal_parts, goal_probability
from bayesgui._stopping.verdict import Verdict, assess_test
from bayesgui._study import edits
from bayesgui._study.cut_off import CutOff
from bayesgui._study.fitted import Fitted
from bayesgui._study.settings import CutOffRule

FOR_THE_GOAL, _BALANCED = CutOffRule("goal"), CutOffRule("youden")


class OfferedCutOff(NamedTuple):
    cut_off: CutOff
    probability: float  # of the goal, or of the limits on each class's error, allowing for this choice
    is_enough: bool  # the goal would hold, or the errors lie within their limits


def better_cut_off(sample: Sample, verdict: Verdict, fitted: Fitted, error: float) -> Pausing[OfferedCutOff | None]:
    """The cut-off to offer; None if none would bear on the verdict, the user cannot choose one, or already has it."""
    study, rule = sample.study, sample.study.settings.stopping
    way = FOR_THE_GOAL if rule.goal else _BALANCED
    could_help = not rule.goal.keys() <= {"auc", "within"} if rule.goal else verdict.code == "futile"
    if not could_help or study.lock or study.settings.cut_off == way or verdict.code == "unreliable":
        return None
    # A call by the likeliest class already has the least error, so no other cut-off would bring that within its limit.
    present = fitted.cut_off
    if not (rule.goal or present) and fitted.probabilities and sample.costs is None and error > rule.error:
        return None
    try:
        refittable = Refittable.of(replace(sample, study=edits.configure(study, cut_off=way)), "cut_off")
    except InputError:
        return None
    offered = refittable.fitted.cut_off
    assert offered
    if present and (present.condition, present.marker) == (offered.condition, offered.marker):
        return None
    assessment = yield from awaited(assess_precisely(refittable, effort=MEANS_ONLY_EFFORT))
    rates = (yield from assess_test(refittable, assessment, MEANS_ONLY_EFFORT)).error_rates
    if parts := goal_parts(rates, rule):
        return OfferedCutOff(offered, float(goal_probability(parts)), bool(goal_holds(parts, rule)))
    if rates.error.mean > rule.error or rates.errors.max() > rule.class_error:
        return None
    chances = [rates.class_error(label).chance_below(rule.class_error) for label in range(len(sample.classes))]
    return OfferedCutOff(offered, float(np.prod(chances)), True)
