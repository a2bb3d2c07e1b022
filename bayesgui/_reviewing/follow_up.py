"""Does a later table record its follow-up as the study does? It may have a new status, or times in another unit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._reviewing.values import later_tables, other_unit_matter
from bayesgui._study import class_edits
from bayesgui._study.class_names import means_unknown
from bayesgui._study.follow_up import recorded_times
from bayesgui._study.study import Study

_FACTOR_OF_UNITS = 5.0  # a week is 7 days, and a year 12 months
_FEWEST_TIMES = 5


def new_statuses(study: Study) -> Iterator[Matter]:
    if not study.settings.follow_up or (event := study.position_of_class(study.settings.positive_class or "")) is None:
        return
    labels = study.specimens.labels
    for source, is_new in later_tables(study):
        old = set(labels[~is_new].tolist())
        others = [label for label in sorted(old) if label not in (event, -1) and study.classes[label].used]
        for label in sorted(set(labels[is_new].tolist()) - old - {event, -1}) if others else ():
            if not means_unknown(name := study.class_names[label]):
                merged = partial(class_edits.merge_classes, parts=[name])
                yield Matter(
                    "new_status",
                    f"In {source.name}, the status '{name}' is new to the study.",
                    "Does it mean that those people had not had the event when they were last seen?",
                    Fix("They are censored", partial(merged, name=study.class_names[others[0]])),
                    Fix("They had the event", partial(merged, name=study.class_names[event])),
                    (name,),
                    is_of_new_specimens=True,
                )


def other_time_units(study: Study) -> Iterator[Matter]:
    if not (follow_up := study.settings.follow_up) or follow_up.column not in study.feature_names:
        return
    times = recorded_times(study, study.positions_of([follow_up.column])[0])[0]
    for source, is_new in later_tables(study):
        new, old = (times[rows & (times > 0)] for rows in (is_new, ~is_new & study.is_own))
        if min(len(new), len(old)) >= _FEWEST_TIMES:
            factor = float(np.quantile(new, 0.9) / np.quantile(old, 0.9))  # the longest times vary least with the risk
            if max(factor, 1 / factor) > _FACTOR_OF_UNITS:
                yield other_unit_matter(study, source, is_new, (follow_up.column,), factor)
