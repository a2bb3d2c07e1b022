"""Charts of simulated trials, and the paper's Figure 1."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesgui._core.arrays import Vector
from bayesgui._jobs import finished
from bayesgui._planning.examples import paper_setting
from bayesgui._planning.plans import design_title, largest_sample
from bayesgui._planning.tally import Run
from bayesgui._presenting.charts.marks import DASH_DOT, DASHED, DOTTED, SOLID, Band, Chart, Guide, Line, Mark, padded
from bayesgui._presenting.charts.scene import draw_scene, scene_chart
from bayesgui._presenting.charts.view import View
from bayesgui._study.study import COLOURS

_MOST_BARS = 50
_DASHES = (SOLID, DASHED, DOTTED, DASH_DOT)


def run_charts(run: Run) -> list[Chart]:
    """The conditional RMS of every design, and the sample size of those that stop when ready."""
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


def figure_one_charts(run: Run) -> list[Chart]:
    """The five panels, from a run of `figure_one_plan`."""
    study = paper_setting(run.plan.seed)
    view = replace(
        View.of(study, study.used_features),
        hidden=frozenset({"shading", "pointwise", "effective", "prior", "misclassified"}),
    )
    example = replace(
        scene_chart(study, finished(draw_scene(study, view))),
        title=f"Simulated, n = {len(study.specimens)}",
        caption="",
    )
    panels = [example]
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
