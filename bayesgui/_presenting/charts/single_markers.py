"""Which single markers a figure shows, and a paper's dot plot of one, with its tests."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesgui._analysis.single_markers import Markers
from bayesgui._errors import InputError
from bayesgui._preparing.fates import as_far_as_known, known_classes
from bayesgui._preparing.matrix import eligible_rows, matrix_of
from bayesgui._preparing.recipe_steps import title_of
from bayesgui._presenting.charts.axes import LINEAR, axis_for
from bayesgui._presenting.charts.marks import Bracket, Chart, padded
from bayesgui._presenting.charts.specimens import beeswarm, column_range, median_marks, specimen_marks
from bayesgui._presenting.charts.view import axis_title, suits_a_log
from bayesgui._presenting.sentences import provenance, rank_test_name
from bayesgui._study.follow_up import unknown_fates
from bayesgui._study.study import Study
from bayesgui._wording import counted, journal_p, p_is, shortened

MOST_CURVES = 8
_MOST_FULLY_BRACKETED = 4  # classes; of more, only neighbours have a bracket


def places_of(markers: Markers, chosen: Sequence[str], in_use: Sequence[str], most: int) -> list[int]:
    """Where the `chosen` markers stand in the order of AUC; if none is, the best of those in use."""
    places = {name: at for at, name in enumerate(markers.names) if not np.isnan(markers.statistics.auc[at])}
    if lacking := [name for name in chosen if name not in places]:
        raise InputError(f"The study has no marker '{lacking[0]}' with values in both classes.")
    if len(chosen) > most:
        raise InputError(f"That chart takes at most {counted(most, 'marker')}, not {len(chosen):,}.")
    return [places[name] for name in chosen] or [at for name, at in places.items() if name in in_use][:most]


def tested_dot_chart(study: Study, markers: Markers, place: int) -> Chart:
    """A paper's dot plot: only the specimens that the marker was tested on, with a bracket for each comparison."""
    feature, rows = int(markers.features[place]), eligible_rows(as_far_as_known(study))
    rows, lost = rows[~unknown_fates(study)[rows]], np.count_nonzero(unknown_fates(study)[rows])
    values = np.full(len(study.specimens), np.nan)
    values[rows] = matrix_of(study, rows, [feature])[:, 0]
    name, axis = title_of(study, feature), axis_for(values, suits_a_log(study, feature))
    columns = [index for index, each in enumerate(study.classes) if each.name in markers.class_names]
    positions, ticks = beeswarm(study, values, axis, columns)
    dots = [replace(mark, label="", size=0.75 * mark.size) for mark in specimen_marks(study, positions)]
    sizes = np.bincount(known_classes(study)[~np.isnan(values)], minlength=len(study.classes))[columns]
    brackets, test = _brackets(markers, place, [each for _, each in ticks])
    undrawn = f" The test also allows for {lost:,} whose fate is unknown, who are not drawn." * bool(lost)
    return Chart(
        f"{shortened(name, 36)} by class",
        "",
        axis_title(name, axis),
        (*dots, *(replace(line, label="") for line in median_marks(study, values, columns))),
        column_range(ticks),
        padded(values, axis=axis),
        x_ticks=tuple((at, f"{each} (n = {size:,})") for (at, each), size in zip(ticks, sizes, strict=True)),
        y_ticks=tuple(enumerate(study.features[feature].levels)) or None,
        caption=f"Bars are medians and quartiles; p is from {test}.{undrawn} {provenance(study)}".strip(),
        axes=(LINEAR, axis),
        brackets=brackets,
    )


def _brackets(markers: Markers, place: int, names: list[str]) -> tuple[tuple[Bracket, ...], str]:
    """The brackets between the columns with these names, and the test that they report."""
    if markers.among_classes:
        tests, test = markers.class_comparisons(place), "Dunn's test, with Holm's adjustment for all the pairs"
    else:
        tests, test = {(names[0], names[1]): float(markers.statistics.p[place])}, rank_test_name(markers)
    if markers.tested > 1:
        test += ", not adjusted for the number of markers"
    brackets = []
    for pair, p in tests.items():
        left, right = sorted(map(names.index, pair))
        if not np.isnan(p) and (len(names) <= _MOST_FULLY_BRACKETED or right - left == 1):
            brackets.append(Bracket(left, right, p_is(journal_p(p))))
    return tuple(brackets), test
