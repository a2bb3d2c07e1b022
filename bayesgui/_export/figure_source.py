"""What a figure is of: charts that are ready, or a view of a study that has still to be worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from bayesgui._export.figures import WIDTH_PRESETS, FigureOptions, Rendered, export_figure, main_chart, render_figure
from bayesgui._planning.figure_one import is_figure_one
from bayesgui._planning.tally import Run
from bayesgui._presenting.charts.marks import Chart
from bayesgui._presenting.charts.simulations import figure_one_charts, run_charts
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.simulation_table import run_table
from bayesgui._presenting.table import Table
from bayesgui._study.study import Study


@dataclass(frozen=True, eq=False)
class FigureSource:
    content: Chart | Run | Study
    view: View | None = None  # of a study

    def hides(self, layer: str) -> bool:
        return self.view is not None and layer in self.view.hidden

    def with_layers(self, shown: Mapping[str, bool]) -> Self:
        assert self.view
        hidden = (self.view.hidden - set(shown)) | {layer for layer, is_shown in shown.items() if not is_shown}
        return replace(self, view=replace(self.view, hidden=hidden))

    def suited(self, options: FigureOptions) -> FigureOptions:
        """A simulation has several panels and a table, and needs the width of a page."""
        wide = replace(options, width_mm=max(WIDTH_PRESETS.values()), height_mm=None)
        return wide if isinstance(self.content, Run) else options

    def contents(self) -> tuple[Sequence[Chart], Table | None]:
        content = self.content
        if isinstance(content, Run):
            return figure_one_charts(content) if is_figure_one(content.plan) else run_charts(content), run_table(
                content
            )
        return [content if isinstance(content, Chart) else main_chart(content, self.view)], None


def render_source(source: FigureSource, options: FigureOptions, format: str) -> Rendered:
    charts, table = source.contents()
    return render_figure(charts, options, format, table)


def export_source(source: FigureSource, options: FigureOptions, path: Path) -> tuple[str, ...]:
    """Returns any warnings for the user."""
    charts, table = source.contents()
    return export_figure(charts, options, path, table)
