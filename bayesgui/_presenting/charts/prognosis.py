"""Charts of follow-up: Kaplan-Meier curves with the numbers at risk, and a forest plot of hazard ratios."""

import numpy as np

from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.prognosis import Prognosis
from bayesgui._presenting.charts.axes import LINEAR, axis_for
from bayesgui._presenting.charts.marks import (
    ACCENT,
    DASHED,
    DOTTED,
    INK,
    MUTED,
    ORANGE,
    SOLID,
    Band,
    Chart,
    Guide,
    Line,
    Mark,
    Note,
    Points,
    joined,
    padded,
)
from bayesgui._presenting.prognosis_words import GROUP_NAMES, groups_sentence, hazard_table

_ROW = 10.0  # of the numbers at risk, in the percent of the axis


def survival_chart(prognosis: Prognosis | None, in_validation: bool = False) -> Chart | None:
    if prognosis is None:
        return None
    end = float(prognosis.everyone.followed[-1])
    x_ticks = tuple(LINEAR.ticks((0, end), 6, lambda label: 1))
    times, y_ticks = np.array([time for time, _ in x_ticks]), [(float(y), str(y)) for y in range(0, 101, 25)]
    horizon = Line(np.full(2, prognosis.horizon), np.array([0.0, 100]), MUTED, 1, DOTTED, "Horizon")
    marks: list[Mark] = [Guide("y", 0, MUTED, SOLID), horizon]
    for row, (side, curve) in enumerate(prognosis.groups.items(), 1):
        colour, x = ORANGE if side else ACCENT, np.repeat(curve.times, 2)[1:]
        free, low, high = 100 * np.repeat(curve.free, 2, axis=1)[:, :-1]
        marks += [Band(x, low, high, colour), Line(x, free, colour, 1.8, DASHED if side else SOLID, GROUP_NAMES[side])]
        marks.append(Points(curve.censored, 100 * curve.free_at(curve.censored)[0], colour, "plus", 4))
        marks += [Note(t, -row * _ROW, f"{n:,}", colour) for t, n in zip(times, curve.at_risk(times), strict=True)]
        y_ticks.append((-row * _ROW, GROUP_NAMES[side]))
    return Chart(
        "Kaplan-Meier curves" + " in validation" * in_validation,
        prognosis.column,
        "Free of the event (%)",
        tuple(marks),
        (-0.07 * end, 1.05 * end),
        (-(len(prognosis.groups) + 0.6) * _ROW, 103),
        x_ticks,
        tuple(y_ticks),
        f"Bands are 95% intervals, crosses mark censoring, and beneath are the numbers at risk. "
        f"{groups_sentence(prognosis)}",
    )


def hazard_chart(markers: Markers) -> Chart | None:
    if not (table := hazard_table(markers)) or not table.records:
        return None
    marks: list[Mark] = [Guide("x", 1)]
    shown = [1.0]
    for key, label, colour, shift in (
        ("hazard_ratio", "Alone", INK, 0.0),
        ("adjusted_hazard_ratio", "Adjusted", ACCENT, 0.3),
    ):
        found = [(-row - shift, record[key]) for row, record in enumerate(table.records) if record[key]]
        if found:
            bars = joined([np.column_stack([ratio["interval"], [y, y]]) for y, ratio in found])
            heights, values = np.array([(y, ratio["value"]) for y, ratio in found]).T
            marks += [
                Line(*bars, colour),
                Points(values, heights, colour, "square" if shift else "circle", 6, label=label),
            ]
            shown += bars[0].clip(0.01, 100).tolist()
    ticks = tuple((-float(row), f"{name}, per {per}") for row, (name, per, *_) in enumerate(table.rows))
    axis = axis_for(np.array(shown), True)
    ranges = padded(np.array(shown), axis=axis), (0.3 - len(ticks), 0.6)
    return Chart(table.title, "Hazard ratio", "", tuple(marks), *ranges, None, ticks, table.note, (axis, LINEAR))
