"""The size of a study, before its first specimen."""

from collections.abc import Mapping
from typing import Any

from bayesgui._analysis.study_size import PLANNED_CLASSES, prepared
from bayesgui._api.analysis import Analysis
from bayesgui._api.inputs import Seed, checked_seed
from bayesgui._jobs import finished
from bayesgui._presenting.protocol import plan_size, sizing_to_dict
from bayesgui._study.study import Study


def plan(
    goal: Mapping[str, float | bool | None],
    expected: Mapping[str, float] | None = None,
    *,
    pilot: Analysis | None = None,
    random_state: Seed = 0,
) -> dict[str, Any]:
    """How many specimens a goal needs, with a fixed size and when stopping early: what `bayesgui plan --json` prints.

    `goal` takes the keys of `analyze`'s `stopping`. `expected` holds a "sensitivity" and "specificity", or an "auc",
    or "positive_mean", "positive_sd", "negative_mean" and "negative_sd"; or else a `pilot` says what to expect. It may
    also hold the "assurance", by default 0.8, and the "positive_share" of a study that cannot choose its specimens.
    A pilot is taken to be from elsewhere, unless "same_site" is true.

    >>> from bayesgui import plan
    >>> found = plan({"sensitivity": 0.8, "specificity": 0.8}, {"auc": 0.97})
    >>> found["stopping_early"]["specimens"] < found["fixed"]["specimens"]
    True
    """
    study = pilot._study if pilot else Study.empty(class_names=PLANNED_CLASSES)
    return sizing_to_dict(finished(plan_size(prepared(study, goal, expected or {}, checked_seed(random_state)))))
