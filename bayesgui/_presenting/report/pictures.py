"""The report's figures: its own, and those that the study has saved."""

import re
from dataclasses import replace

from bayesgui._analysis.overview import Overview
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.charts.marks import Chart, lettered_caption
from bayesgui._presenting.charts.overview import colouring_column, components_chart
from bayesgui._presenting.charts.scene import main_chart
from bayesgui._presenting.charts.view import RIVALS
from bayesgui._presenting.composing import extras_of, figure_charts
from bayesgui._presenting.displays import CHARTS
from bayesgui._presenting.report.content import TEXT_WIDTH_MM, Block, Paragraph, Picture, ReportInputs
from bayesgui._study.figures import SavedFigure

_FOREST_MM, _FOREST_ROW_MM = 120, 6


def extras_of_saved(inputs: ReportInputs) -> list[str]:
    saved = [name for figure in inputs.study.report.figures for name in extras_of(figure)]
    return [*saved, *["markers"] * inputs.shows("markers")]


def main_figures(inputs: ReportInputs) -> list[Block]:
    """The charts of the sections that are shown, as two figures; and then the saved ones."""
    saved_charts = {panel.chart for figure in inputs.study.report.figures for panel in figure.panels}

    def unsaved(section: str, *keys: str) -> list[Chart]:
        return inputs.charts(*(key for key in keys if key not in saved_charts)) if inputs.shows(section) else []

    of_markers = [*([] if "plot" in saved_charts else [_main_chart(inputs)]), *unsaved("markers", "dots")]
    of_accuracy = [*unsaved("diagnostics", "roc", "calibration"), *unsaved("panels", "panels")]
    if len(inputs.results.features) > 1 and len(of_accuracy) % 2:
        of_accuracy += unsaved("markers", "marker-rocs")
    titled = ("The specimens and their markers", of_markers), ("Performance of the classifier", of_accuracy)
    own = [Picture.of_panels(charts, title) for title, charts in titled if charts]
    shown = "The specimens were plotted by class" + ", and the classifier's performance as curves" * bool(of_accuracy)
    saved = [_saved(inputs, figure) for figure in inputs.study.report.figures]
    return [Paragraph(f"{shown}{inputs.see(*own, *saved)}."), *own, *saved]


def _main_chart(inputs: ReportInputs) -> Chart:
    chart = main_chart(inputs.study, inputs.view, hidden=frozenset({RIVALS}))
    drawn = {mark.label.partition(":")[0] for mark in chart.marks}
    names = [
        f"{each.label}, {each.title}" for each in CLASSIFIERS.values() if each.label in drawn and each.is_abbreviated
    ]
    key = f"{'; '.join(names)}." if names else ""
    return replace(chart, caption=f"{chart.caption} {key}".strip())


def _saved(inputs: ReportInputs, figure: SavedFigure) -> Block:
    try:
        charts = figure_charts(inputs, figure)
    except InputError as error:
        return Paragraph(str(error), "note", f"The saved figure '{figure.name}' is left out.")
    shrinking = min(TEXT_WIDTH_MM / figure.width_mm, 1)
    sizes = shrinking * figure.width_mm, figure.height_mm and shrinking * figure.height_mm
    caption = lettered_caption(charts) if charts[1:] else charts[0].caption
    title = re.sub(r"^fig(ure|\.)? ?\w?\d+\w?[.:]? *", "", figure.name, flags=re.IGNORECASE)  # the report numbers it
    return Picture(
        title or charts[0].title, caption, charts, *sizes, figure.columns, True, shrinking * figure.font_size
    )


def forest(chart: Chart) -> Picture:
    return Picture.of([chart], _FOREST_MM, height_mm=min(26 + _FOREST_ROW_MM * len(chart.y_ticks or ()), 200))


def overview(inputs: ReportInputs) -> list[Block]:
    """The components are coloured by the class, and again by the chosen column or the one that explains the most."""
    charts, found, study = inputs.charts("volcano"), inputs.extras["overview"], inputs.study
    if isinstance(found, Overview):
        names = ("", study.report.colour_by or next(iter(found.explained), ""))
        columns = dict.fromkeys(colouring_column(study, each).name for each in names)
        first, *others = (components_chart(study, found, name) for name in columns)
        charts += [first, *(replace(chart, caption="") for chart in others)]
    return [Picture.of_panels(charts, "All the markers")] if charts else []


def sizes(inputs: ReportInputs) -> list[Block]:
    charts = inputs.charts("sizes", "stability")
    return [Picture.of_panels(charts, "A small panel") if charts else Paragraph(CHARTS["sizes"].why_not(inputs))]
