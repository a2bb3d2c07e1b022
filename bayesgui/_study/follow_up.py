"""Follow-up as it was recorded: each person's time and status, and the horizons that they can speak of."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np

from bayesgui._core.arrays import Mask, Vector
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._numerals import is_number, plain_cell, read_number
from bayesgui._study import class_edits, column_edits, edits
from bayesgui._study.changing import changed
from bayesgui._study.detection_limits import odd_cells
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import counted, number

EVENT, NO_EVENT = "event", "no event"
FEWEST_ON_A_SIDE = 5  # events by the horizon, and people followed beyond it
_AT_LEAST = re.compile(r"[>≥]=? ?([\d.,]+)|([\d.,]+) ?\+")
# Round horizons, by the longest time below which the unit is probably years, months or days.
_ROUND_HORIZONS = {
    40: (0.5, 1, 2, 3, 5, 10, 15, 20),
    400: (3, 6, 12, 24, 36, 60, 120, 180),
    np.inf: (30, 90, 180, 365, 730, 1096, 1826, 3652, 5479, 7305),
}


@dataclass(frozen=True, eq=False)
class Followed:
    """By row of the study."""

    times: Vector
    had_event: Mask  # at any time
    has_status: Mask  # the event, or censoring
    horizon: float
    event_class: int
    other_class: int

    @classmethod
    def of(cls, study: Study) -> Self | None:
        if (follow_up := study.settings.follow_up) is None:
            return None
        used = [label for label, group in enumerate(study.classes) if group.used]
        event = study.position_of_class(study.settings.positive_class or "")
        if len(used) != 2 or event is None or event not in used or follow_up.column not in study.feature_names:
            return None
        specimens, (column,) = study.specimens, study.positions_of([follow_up.column])
        statuses = np.where(specimens.statuses == NO_CLASS, specimens.labels, specimens.statuses)
        times, is_open = recorded_times(study, column)
        had_event = (statuses == event) & ~is_open
        return cls(times, had_event, np.isin(statuses, used), follow_up.horizon, event, sum(used) - event)

    @property
    def has_time(self) -> Mask:
        return self.has_status & (self.times >= 0)

    @property
    def is_case(self) -> Mask:
        return self.has_time & self.had_event & (self.times <= self.horizon)

    @property
    def is_lost(self) -> Mask:
        """Last seen before the horizon, without the event."""
        return self.has_time & ~self.had_event & (self.times < self.horizon)


def recorded_times(study: Study, column: int) -> tuple[Vector, Mask]:
    """Each row's time, and whether it is only a lower bound, as ">60" and "12.3+" are. "<1" is half of 1."""
    times, is_open = study.specimens.values[:, column].copy(), np.zeros(len(study.specimens), bool)
    codes = [code.value for code in study.preparation.missing_codes if not code.features or column in code.features]
    times[np.isin(times, codes)] = np.nan
    for cell in (cell for cell in odd_cells(study) if cell.feature == column):
        if bound := _AT_LEAST.fullmatch(plain_cell(cell.text)):
            times[cell.row], is_open[cell.row] = read_number(bound[1] or bound[2], study.reading.decimal), True
        else:
            times[cell.row] = cell.meaning.number
    return times, is_open


def unknown_fates(study: Study) -> Mask:
    return followed.is_lost if (followed := study.once(Followed.of)) else np.zeros(len(study.specimens), bool)


def horizon_range(times: Vector, had_event: Mask) -> tuple[float, float]:
    """The earliest and the latest horizon with enough people on each side; NaN if there is none."""
    if had_event.sum() < FEWEST_ON_A_SIDE or len(times) < 2 * FEWEST_ON_A_SIDE:
        return np.nan, np.nan
    low, high = np.sort(times[had_event])[FEWEST_ON_A_SIDE - 1], np.sort(times)[-FEWEST_ON_A_SIDE]
    return (float(low), float(high)) if low < high else (np.nan, np.nan)


def check_follow_up(study: Study) -> None:
    if not study.settings.follow_up:
        return
    if (followed := Followed.of(study)) is None:
        message = "With a follow-up time there must be two classes in use: the event, and the rest."
        raise InputError(Advice(message, Remedy.FOLLOW_UP))
    _check_one_fate_each(study, followed)
    rows = followed.has_time & study.takes_part & study.is_first_replicate & ~study.is_set_aside
    (low, high), horizon = horizon_range(followed.times[rows], followed.had_event[rows]), followed.horizon
    if low <= horizon <= high:
        return
    if np.isnan(low):
        events = counted(int(followed.had_event[rows].sum()), "event")
        raise InputError(f"With {events}, no horizon has {FEWEST_ON_A_SIDE} before it and as many people beyond it.")
    fault = "had the event by" if horizon < low else "were followed to"
    message = (
        f"Fewer than {FEWEST_ON_A_SIDE} people {fault} {number(horizon, 8)}. Choose a horizon from {number(low, 8)} "
        f"to {number(high, 8)}."
    )
    raise InputError(Advice(message, Remedy.FOLLOW_UP))


def _check_one_fate_each(study: Study, followed: Followed) -> None:
    """Rows of several visits are no replicates: only the last has the fate, and only the first can predict it."""
    if not study.has_subjects:
        return
    fates: dict[int, tuple[float, bool]] = {}
    for row in np.flatnonzero(followed.has_time & study.takes_part).tolist():
        fate = float(followed.times[row]), bool(followed.had_event[row])
        if fates.setdefault(int(study.subjects[row]), fate) != fate:
            raise InputError(
                Advice(
                    f"The rows of '{' '.join(study.subject_names[row])}' differ in their follow-up time or status. "
                    "Give each person one row, with the markers from the start and the last time and status.",
                    Remedy.SUBJECT,
                )
            )


def proposed(study: Study, column: str) -> tuple[str, float]:
    """The likeliest event, and a round horizon near the middle of the times. No marker has a say."""
    times, labels = recorded_times(study, study.positions_of([column])[0])[0], study.specimens.labels
    medians = {
        group.name: np.median(own)
        for label, group in enumerate(study.classes)
        if group.used and len(own := times[(labels == label) & (times >= 0)])
    }
    if not medians or not (times > 0).any():
        raise InputError(f"{column} holds no follow-up times.")
    middle, longest = np.median(times[times > 0]), np.nanmax(times)
    rounded = next(horizons for limit, horizons in _ROUND_HORIZONS.items() if longest < limit)
    horizon = min((*rounded, 10.0 ** np.floor(np.log10(middle))), key=lambda each: abs(np.log(each / middle)))
    return min(medians, key=medians.__getitem__), float(horizon)


def set_follow_up(study: Study, column: str, event: str, horizon: float) -> Study:
    """Make `event` the positive class and merge the others in use, all of which then count as censored."""
    if column not in study.feature_names or not study.features[study.positions_of([column])[0]].is_numeric:
        raise InputError(f"The follow-up time must be a column of numbers, which '{column}' is not.")
    if isinstance(horizon, Real) and not horizon > 0:
        raise InputError(f"The horizon must be a time above 0, not {horizon:g}.")
    event = study.class_names[class_edits.class_named(study, event)]
    if not (others := [name for name in study.used_class_names if name != event]):
        raise InputError(f"Everyone in use is '{event}'. A prognosis needs some who did not have the event.")
    study = column_edits.set_role(study, [column], "ignore")
    if others[1:] or is_number(event):  # such names would say nothing in a sentence
        study = class_edits.merge_classes(class_edits.merge_classes(study, NO_EVENT, others), EVENT, [event])
        event = EVENT
    settings = study.settings
    study = edits.configure(
        study,
        follow_up={"column": column, "horizon": horizon},
        positive_class=event,
        prevalence=settings.prevalence or "sample",
        stopping=changed(settings.stopping, can_choose=False),
    )
    check_follow_up(study)
    return study
