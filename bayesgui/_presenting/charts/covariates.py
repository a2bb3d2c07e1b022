"""Charts of covariates, subgroups and contrasts: forest plots, and the score against a covariate."""

from collections.abc import Sequence

import numpy as np

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.results import Results
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.subgroups import Subgroups
from bayesgui._core.arrays import random_stream
from bayesgui._presenting.charts.axes import LINEAR, LogAxis
from bayesgui._presenting.charts.marks import (
    ACCENT,
    INK,
    MUTED,
    ORANGE,
    Chart,
    Guide,
    Line,
    Mark,
    Points,
    Shape,
    class_shape,
    joined,
    padded,
)
from bayesgui._presenting.charts.view import axis_title
from bayesgui._presenting.covariate_words import adjustment_rows
from bayesgui._presenting.terms import MEASURE_TITLES
from bayesgui._study.study import Study
from bayesgui._wording import shortened

# Each measure's colour and shape, and how far above its subgroup's row it stands.
_STYLES: dict[str, tuple[str, Shape, float]] = {
    "sensitivity": (ORANGE, "triangle", 0.24),
    "specificity": (ACCENT, "square", 0.0),
    "auc": (INK, "circle", -0.24),
}
_JITTER = 0.12


def _bars(
    estimates: Sequence[IntervalEstimate], heights: Sequence[float], colour: str, shape: Shape, label: str = ""
) -> list[Mark]:
    bars = joined([np.column_stack([each.interval, [y, y]]) for each, y in zip(estimates, heights, strict=True)])
    values = np.array([each.value for each in estimates])
    return [Line(*bars, colour), Points(values, np.array(heights, float), colour, shape, 7, label=label)]


def _forest(title: str, x_label: str, names: Sequence[str], marks: Sequence[Mark], left: float, caption: str) -> Chart:
    ticks = tuple((-float(row), name) for row, name in enumerate(names))
    return Chart(title, x_label, "", tuple(marks), (left, 1.02), (0.4 - len(names), 0.6), None, ticks, caption)


def adjustment_chart(results: Results) -> Chart | None:
    if results.covariates is None or len(rows := adjustment_rows(results.covariates)) < 2:
        return None
    titles, aucs, _ = zip(*rows, strict=True)
    marks = [Guide("x", 0.5, label="Chance"), *_bars(aucs, [-row for row in range(len(rows))], INK, "circle")]
    left = min(0.5, *(each.interval[0] for each in aucs)) - 0.04
    return _forest("The AUC, with and without covariates", "AUC", titles, marks, left, "Bars are 95% intervals.")


def subgroup_chart(found: Subgroups | None, in_validation: bool = False) -> Chart | None:
    rows = [
        (f"{shortened(each.column, 14)} {shortened(each.level, 16)} (n = {each.size:,})", each.measures)
        for each in (found.rows if found else ())
    ]
    return _measures_forest("Subgroups in validation" if in_validation else "Subgroups", rows)


def contrast_chart(found: Contrasts, in_validation: bool = False) -> Chart | None:
    rows: list[tuple[str, dict[str, IntervalEstimate]]] = []
    for contrast in found.results:
        tested = [(each.name, each.validation if in_validation else each) for each in contrast.panels.results]
        if own := [(shortened(name, 24), each.measures) for name, each in tested if each]:
            rows += [(f"{shortened(contrast.title, 38)}:", {}), *own]
    return _measures_forest("Contrasts in validation" if in_validation else "Contrasts", rows)


def _measures_forest(title: str, rows: Sequence[tuple[str, dict[str, IntervalEstimate]]]) -> Chart | None:
    marks: list[Mark] = []
    left = 0.5
    for key, (colour, shape, lift) in _STYLES.items():
        if having := {lift - at: measures[key] for at, (_, measures) in enumerate(rows) if key in measures}:
            marks += _bars(list(having.values()), list(having), colour, shape, MEASURE_TITLES[key])
            left = min(left, *(each.interval[0] for each in having.values()))
    names, x_label = [name for name, _ in rows], "Estimate"
    return _forest(title, x_label, names, marks, left - 0.03, "Bars are 95% intervals.") if marks else None


def covariate_chart(study: Study, results: Results) -> Chart | None:
    """Where the classes' points lie on one slope or level, it is the covariate that the score is measuring."""
    if not (results.covariates and (found := results.covariates.plotted)):
        return None
    name, levels, x, y = found.covariate.name, found.covariate.levels, found.values, found.scores
    if levels:
        x = (
            x
            + np.where(found.is_positive, 1.4, -1.4) * _JITTER
            + random_stream(0, "jitter").uniform(-1, 1, len(x)) * _JITTER
        )
    marks = []
    for side, members in zip(results.sides[::-1], (~found.is_positive, found.is_positive), strict=True):
        at = study.position_of_class(side)
        colour = MUTED if at is None else study.classes[at].colour
        marks.append(Points(x[members], y[members], colour, class_shape(at or 0), 6, label=shortened(side)))
    axis = LogAxis(float(y.min())) if found.marker in results.logged_features and y.min() > 0 else LINEAR
    score = found.marker or "Held-out score"
    return Chart(
        f"{score} against {name}",
        name,
        axis_title(score, axis),
        tuple(marks),
        padded(x),
        padded(y, axis=axis),
        tuple((float(code), shortened(level, 14)) for code, level in enumerate(levels)) or None,
        caption=f"If it is the markers, the classes stand apart at the same {name} too.",
        axes=(LINEAR, axis),
    )
