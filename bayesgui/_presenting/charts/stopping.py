"""Charts of stopping: the history, the forecast, simulated trials and the paper's Figure 1."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._core.arrays import Vector
from bayesgui._editing.examples import paper_setting
from bayesgui._jobs import finished
from bayesgui._presenting.charts.marks import (
    ACCENT,
    DASH_DOT,
    DASHED,
    DOTTED,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    SOLID,
    Band,
    Chart,
    Guide,
    Line,
    Mark,
    Points,
    padded,
)
from bayesgui._presenting.charts.scene import draw_scene, scene_chart
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.protocol import sizing_sentence
from bayesgui._presenting.stopping_words import aim_words
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.terms import MEASURE_TITLES
from bayesgui._stopping.forecast import Forecast
from bayesgui._stopping.history import History
from bayesgui._stopping.plans import design_title, is_figure_one, largest_sample
from bayesgui._stopping.sizing import Sizing
from bayesgui._stopping.trials import Run
from bayesgui._study.records import RecordedLook
from bayesgui._study.study import COLOURS
from bayesgui._wording import given

_LIMIT_COLOUR, _MET_COLOUR = ORANGE, GREEN
_MOST_BARS = 50
_FURTHEST_LIMIT = 10  # times the sample, beyond which the largest sample is off the chart
LOOKS_DIFFER = (
    "Recorded looks are as they stood on the day. The line is worked out afresh, from today's rows and settings and "
    "only at its own steps, so it can pass them by."
)
_DASHES = (SOLID, DASHED, DOTTED, DASH_DOT)


def history_charts(
    history: History, looks: Sequence[RecordedLook] = (), ceiling: IntervalEstimate | None = None
) -> tuple[Chart, Chart]:
    """Two charts against sample size: the goal's probability and the error or, with no goal, the error and its RMS."""
    rule, n = history.rule, np.array([step.n for step in history.steps], float)
    error, low, high, rms = 100 * np.array([(step.error, step.low, step.high, step.rms) for step in history.steps]).T
    crossing = [Guide("x", history.first_crossing, _MET_COLOUR, DOTTED, "First met")] if history.first_crossing else []
    looks = [each for each in looks if not each.of_validation and each.aim == aim_words(rule)]
    looked_at = np.array([sum(each.counts.values()) for each in looks], float)
    recorded = 100 * np.array([each.probability if rule.goal else each.error for each in looks], float)
    caption, span = summary(history), np.append(n, looked_at)
    if rule.largest and rule.largest <= _FURTHEST_LIMIT * n[-1]:
        crossing.append(Guide("x", rule.largest, MUTED, DASH_DOT, "Largest sample"))
        span = np.append(span, rule.largest)
    # Over so short a stretch, the usual ticks would fall on halves of a specimen.
    ticks = tuple((each, f"{each:.0f}") for each in np.arange(n[0], n[-1] + 1)) if np.ptp(span) < 8 else None

    def chart(title: str, y_label: str, values: Vector, limit: float | None, top: float, *beneath: Mark) -> Chart:
        guides = (
            [] if limit is None else [Guide("y", 100 * limit, _LIMIT_COLOUR, label="Needed" if rule.goal else "Limit")]
        )
        label = "All together" if any(isinstance(each, Line) for each in beneath) else ""
        marks = (
            *beneath,
            Line(n, values, ACCENT, label=label),
            Points(n[-1:], values[-1:], ACCENT),
            *guides,
            *crossing,
        )
        y_range = (0, 1.05 * max(top, 100 * (limit or 0)))
        return Chart(
            f"{title} as {history.unit}s came in",
            f"{history.unit.capitalize()}s",
            y_label,
            marks,
            padded(span, 0.04),
            y_range,
            ticks,
            caption=caption,
        )

    def with_looks(drawn: Chart, values: Vector) -> Chart:
        if not looks:
            return drawn
        agrees = np.abs(np.interp(looked_at, n, values) - recorded).max() < 1
        why = "" if agrees else f" {LOOKS_DIFFER}"
        marks = (*drawn.marks, Points(looked_at, recorded, _LIMIT_COLOUR, label="Recorded looks"))
        return replace(drawn, marks=marks, caption=caption + why)

    band = Band(n, low, high, ACCENT, "95% interval")
    errors = chart("Error", "Error (%)", error, rule.error_below if rule.goal else rule.error, high.max(), band)
    if ceiling:
        across, (least, most) = np.array(errors.x_range), 100 * np.array(ceiling.interval)
        beneath = Band(across, np.full(2, least), np.full(2, most), MUTED)
        level = Guide("y", 100 * ceiling.value, INK, DOTTED, "With unlimited specimens, and its interval")
        errors = replace(errors, marks=(beneath, level, *errors.marks))
    if not rule.goal:
        return with_looks(errors, error), chart("Uncertainty", "RMS (%)", rms, rule.rms, rms.max())
    chances = 100 * np.array([step.probability for step in history.steps], float)
    if not rule.near_miss:
        return with_looks(chart("The goal", "Probability (%)", chances, rule.certainty, 100), chances), errors
    by_part = 100 * np.array([step.part_chances for step in history.steps]).T
    parts = [
        Line(n, values, COLOURS[at + 2], 1, _DASHES[at % 3 + 1], MEASURE_TITLES.get(part.quantity, "Error"))
        for at, (part, values) in enumerate(zip(history.parts, by_part, strict=True))
        if len(by_part) > 1
    ]
    needed = max(float(part.needed) for part in history.parts)
    return with_looks(chart("The goal", "Probability (%)", chances, needed, 100, *parts), chances), errors


def forecast_chart(forecast: Forecast) -> Chart:
    sizes, chances = forecast.curve
    marks = (Line(*_stairs(sizes, chances), ACCENT, 2),)
    # Most of the curve's rise, and a little of its flat end.
    end = min(1.3 * sizes[np.searchsorted(chances, 0.95 * chances[-1])], forecast.horizon) or forecast.horizon
    title, further = f"Chance of success with further {forecast.unit}s", f"Further {forecast.unit}s"
    return Chart(title, further, "Chance by then (%)", marks, (0, float(end)), (0, 105), caption=summary(forecast))


def sizing_chart(sizing: Sizing) -> Chart:
    sizes, chances = sizing.fixed.curve
    wanted = sizing.expectation.assurance
    marks: list[Mark] = [
        Guide("y", 100 * wanted, MUTED, label=f"Assurance of {given(wanted)}"),
        Line(sizes, 100 * chances, ACCENT, 2, label="Fixed size"),
    ]
    marks.append(Points(np.array([sizing.fixed.largest], float), np.array([100 * sizing.fixed.assurance]), ACCENT))
    if early := sizing.early:
        marks.append(Line(*_stairs(*early.curve), _LIMIT_COLOUR, 2, DASHED, "Stopping early, by then"))
    title = "Chance of reaching the goal"
    return Chart(
        title,
        f"{sizing.unit.capitalize()}s",
        "Chance (%)",
        tuple(marks),
        (0, float(sizes[-1])),
        (0, 105),
        caption=sizing_sentence(sizing),
    )


def _stairs(sizes: Vector, chances: Vector) -> tuple[Vector, Vector]:
    """The curve as a step function, in percent, since a study can end only at an interim look."""
    return np.repeat(sizes, 2)[1:], 100 * np.repeat(chances, 2)[:-1]


def run_charts(run: Run) -> list[Chart]:
    """The conditional RMS of every design, and the sample size of those that stop when ready; or Figure 1."""
    if is_figure_one(run.plan):
        return _figure_one_charts(run)
    designs = range(len(run.plan.designs))
    censored = [design for design in designs if not run.plan.designs[design].fixed]
    return [rms_chart(run, designs), *([size_chart(run, censored)] if censored else [])]


def rms_chart(run: Run, designs: Sequence[int]) -> Chart:
    values = {design: 100 * run.column(design, "rms") for design in designs}
    edges = np.linspace(*padded(np.concatenate([*values.values()])), 41)
    limit = Guide("x", 100 * run.plan.stopping.rms, label="Limit on the RMS")
    return _histograms(run, values, edges, "Conditional RMS at the end", "Conditional RMS (%)", [limit])


def size_chart(run: Run, designs: Sequence[int]) -> Chart:
    rule = run.plan.stopping
    # Whole batches, or the bars would alternate with gaps.
    width = rule.stride(largest_sample(rule), _MOST_BARS)
    edges = np.arange(0, largest_sample(rule) + 2 * width, width) - rule.batch / 2
    values = {design: run.column(design, "sample_size") for design in designs}
    return _histograms(run, values, edges, "Sample size at the stop", "Specimens", [])


@lru_cache(1)  # the window draws the figure again as the trials come in
def _simulated_sample_chart(seed: int) -> Chart:
    study = paper_setting(seed)
    view = replace(
        View.of(study, study.used_features),
        hidden=frozenset({"shading", "pointwise", "effective", "prior", "misclassified"}),
    )
    chart = scene_chart(study, finished(draw_scene(study, view)))
    return replace(chart, title=f"Simulated, n = {len(study.specimens)}", caption="")


def _figure_one_charts(run: Run) -> list[Chart]:
    """The five panels of the paper's Figure 1, from a run of `figure_one_plan`."""
    panels = [_simulated_sample_chart(run.plan.seed)]
    for index, design in enumerate(run.plan.designs):
        # Paired panels share their axes: draw both, and keep one.
        alike = [at for at, other in enumerate(run.plan.designs) if other.fixed == design.fixed]
        draw = rms_chart if design.fixed else size_chart
        chart, title = draw(run, alike), design_title(design)
        band, outline = chart.marks[2 * alike.index(index) :][:2]
        assert isinstance(outline, Line)
        marks = (band, replace(outline, dash=SOLID, label=""), *chart.marks[2 * len(alike) :])
        panels.append(replace(chart, title=title, marks=marks, caption=""))
    return [replace(panel, title=f"({letter}) {panel.title}") for letter, panel in zip("abcde", panels, strict=True)]


def _histograms(
    run: Run, values: dict[int, Vector], edges: Vector, title: str, x_label: str, guides: list[Mark]
) -> Chart:
    marks: list[Mark] = []
    x, top = np.repeat(edges, 2), 0.0
    for design, column in values.items():
        heights = np.pad(np.repeat(np.histogram(column, edges)[0] * 100 / len(column), 2), 1)
        colour, label = COLOURS[design % len(COLOURS)], design_title(run.plan.designs[design])
        marks += [Band(x, 0 * x, heights, colour), Line(x, heights, colour, 1.2, _DASHES[design % len(_DASHES)], label)]
        top = max(top, heights.max())
    ranges = (float(edges[0]), float(edges[-1])), (0, 1.15 * top)
    return Chart(title, x_label, "Trials (%)", (*marks, *guides), *ranges, caption=f"{len(run):,} simulated trials.")
