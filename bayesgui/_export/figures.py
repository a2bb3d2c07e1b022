"""Charts as files for a journal. A figure depends on its charts and options alone, never on the screen."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from bayesgui._analysis.pipeline import results_to_verdict, whole_results
from bayesgui._errors import InputError
from bayesgui._export.drawing import DEFAULT_FONT
from bayesgui._export.jobs import checked_format
from bayesgui._formats.files import write_atomically
from bayesgui._jobs import awaited, returned
from bayesgui._presenting.charts.axes import TICK_CHARACTERS
from bayesgui._presenting.charts.marks import Chart, caption_of, lettered_caption
from bayesgui._presenting.charts.scene import main_chart
from bayesgui._presenting.charts.stopping import run_charts
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.composing import extras_of, figure_charts
from bayesgui._presenting.displays import Analysed
from bayesgui._presenting.protocol import run_table
from bayesgui._presenting.report.content import Flow, Picture
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import findings_note
from bayesgui._reviewing import refuse_if_unanswered
from bayesgui._stopping.trials import Run
from bayesgui._study.figures import DOUBLE_COLUMN_MM, FIGURE_FONT_SIZE, MOST_FIGURE_PANELS, FigurePanel, SavedFigure
from bayesgui._study.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bayesgui._export.drawing.fonts import Fonts

FORMATS = ("pdf", "svg", "png", "tiff")
WIDTH_PRESETS = {"Single column": 85.0, "Double column": DOUBLE_COLUMN_MM}
# By field of `FigureOptions`: what it is called, its least and greatest values, and their unit.
RANGES = {
    "width_mm": ("width", 30, 600, "mm"),
    "height_mm": ("height", 20, 900, "mm"),
    "dpi": ("resolution", 30, 2400, "dpi"),
    "font_size": ("font size", 4, 36, "pt"),
    "columns": ("grid", 0, MOST_FIGURE_PANELS, "columns"),
}

SAVED_OPTIONS = ("width_mm", "height_mm", "font_size", "columns")  # a saved figure keeps these
MM_PER_INCH = 25.4
_MOST_PIXELS = 100_000_000


@dataclass(frozen=True)
class FigureOptions:
    width_mm: float = 85.0
    height_mm: float | None = None  # None suits the panels, legend and caption
    dpi: int = 300
    font_size: float = FIGURE_FONT_SIZE
    greyscale: bool = False
    legend: bool = True
    caption: bool = True
    font: str = DEFAULT_FONT
    embeds_fonts: bool = True  # in an SVG, for a viewer that lacks them
    columns: int = 0  # of panels; 0 is as many as fit
    lettered: bool = False  # several panels are A, B and C, each with its own legend

    def __post_init__(self) -> None:
        for field, (name, least, most, unit) in RANGES.items():
            if (value := getattr(self, field)) is not None and not least <= value <= most:
                raise InputError(f"A figure's {name} must be from {least} to {most:,} {unit}, not {value:g}.")
        _check_pixels(self.width_mm * (self.height_mm or self.width_mm / 2) / MM_PER_INCH**2, self.dpi)


class Rendered(NamedTuple):
    content: bytes
    warnings: tuple[str, ...]


def export_figure(
    charts: Sequence[Chart], options: FigureOptions, path: Path, table: Table | None = None
) -> tuple[str, ...]:
    """Write the figure in the format that the suffix names, and return any warnings for the user."""
    suffix = checked_format(path, (*FORMATS, "tif"))
    rendered = render_figure(charts, options, "tiff" if suffix == "tif" else suffix, table)
    write_atomically(path, rendered.content)
    return rendered.warnings


def render_figure(charts: Sequence[Chart], options: FigureOptions, format: str, table: Table | None = None) -> Rendered:
    """One chart, or several as titled panels in a grid, with `table` beneath them."""
    if format not in FORMATS:
        raise InputError(f"A figure cannot be made as {format!r}. Choose from {', '.join(FORMATS)}.")
    if not charts:
        raise InputError("There is nothing to draw yet.")
    from bayesgui._export.drawing import files

    with _drawn(charts, options, table) as (figure, fonts, problems):
        _check_pixels(figure.get_size_inches().prod(), options.dpi)
        if format in ("pdf", "svg"):
            content = files.vector_file(figure, format, options.dpi, fonts if options.embeds_fonts else None)
        else:
            content = files.raster_file(figure, format, options.dpi, options.greyscale)
    return Rendered(content, (*(chart.warning for chart in charts if chart.warning), *fonts.warnings, *problems))


def live_figure(charts: Sequence[Chart], options: FigureOptions) -> "Figure":
    """The figure itself, for a program to change or to show."""
    with _drawn(charts, options, None) as (figure, _, _):
        return figure


@contextmanager
def _drawn(
    charts: Sequence[Chart], options: FigureOptions, table: Table | None
) -> Iterator[tuple["Figure", "Fonts", Sequence[str]]]:
    """The figure, its fonts and any problems of layout, while matplotlib has the figure's style."""
    import matplotlib.style

    from bayesgui._export.drawing import files
    from bayesgui._export.drawing.fonts import Fonts
    from bayesgui._export.drawing.greyscale import in_grey
    from bayesgui._export.drawing.page import POINTS_PER_INCH, FigurePage

    fonts, points = Fonts.covering("".join(_texts(charts, table)), options.font), POINTS_PER_INCH / MM_PER_INCH
    with matplotlib.style.context(files.style(fonts, options.font_size)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `fonts` says so once, in plainer words
        shown, lettered = in_grey(charts) if options.greyscale else charts, options.lettered and len(charts) > 1
        page = FigurePage(shown, options.width_mm * points, fonts, options.font_size, options.columns, lettered)
        page.add_note(charts[0].findings)
        if options.caption:
            page.add_note(lettered_caption(charts) if lettered else caption_of(charts))
        if table:
            page.add_table(table)
        if options.legend and options.lettered:
            page.add_own_legends()
        elif options.legend:
            page.add_shared_legend()
        yield page.finish(options.height_mm and options.height_mm * points), fonts, page.warnings


def _texts(charts: Sequence[Chart], table: Table | None) -> Iterator[str]:
    yield f"{TICK_CHARACTERS}…"
    for chart in charts:
        yield from (chart.title, chart.x_label, chart.y_label, chart.caption, chart.findings)
        yield from (*(mark.label for mark in chart.marks), *(each.text for each in chart.brackets))
        yield from (name for _, name in (*(chart.x_ticks or ()), *(chart.y_ticks or ())))
    if table:
        yield from (table.note, *table.headings, *map("".join, table.rows))


def _check_pixels(square_inches: float, dpi: float) -> None:
    if square_inches * dpi**2 > _MOST_PIXELS:
        raise InputError(f"That is more than {_MOST_PIXELS:,} pixels. Make the figure smaller, or lower the dpi.")


class PictureFormat(NamedTuple):
    """The format in which a report writer wants its pictures."""

    format: str
    dpi: int
    embeds_fonts: bool = False  # embedding takes a third of the time


def draw_picture(picture: Picture, picture_format: PictureFormat) -> bytes:
    """A picture of the report, as the bytes of a file."""
    if flows := [each for each in picture.content if isinstance(each, Flow)]:
        from bayesgui._export.drawing.flow import flow_file

        return flow_file(flows, picture.width_mm / MM_PER_INCH, *picture_format)
    size, charts = (picture.width_mm, picture.height_mm), [each for each in picture.content if isinstance(each, Chart)]
    options = FigureOptions(*size, picture_format.dpi, caption=False, embeds_fonts=picture_format.embeds_fonts)
    options = replace(options, font_size=picture.font_size, columns=picture.columns, lettered=picture.lettered)
    return render_figure(charts, options, picture_format.format).content


def figure_of_charts(charts: Sequence[str], columns: int, name: str = "") -> SavedFigure:
    """A figure with a panel for each chart's key. "dots:IL6" chooses the marker."""
    asked = (str(chart).partition(":") for chart in charts)
    panels = tuple(FigurePanel(key, (marker,) if marker else ()) for key, _, marker in asked)
    sized = FigureOptions(WIDTH_PRESETS["Double column" if panels[1:] else "Single column"], columns=columns)
    figure = SavedFigure(name, panels, sized.columns, sized.width_mm)
    extras_of(figure)  # refuses an unknown chart before any work
    return figure


class Composition(NamedTuple):
    analysed: Analysed
    figure: SavedFigure


@dataclass(frozen=True, eq=False)
class FigureSource:
    """What a figure is of: a ready chart, a simulation, a view of a study that is still to be drawn, or panels."""

    content: Chart | Run | Study | Composition
    view: View | None = None  # of a study
    findings: str = ""  # of the study; a composition has its own

    def hides(self, layer: str) -> bool:
        return self.view is not None and layer in self.view.hidden

    def with_layers(self, shown: Mapping[str, bool]) -> Self:
        assert self.view
        hidden = (self.view.hidden - set(shown)) | {layer for layer, is_shown in shown.items() if not is_shown}
        return replace(self, view=replace(self.view, hidden=hidden))

    def suited(self, options: FigureOptions) -> FigureOptions:
        """The options, at a saved figure's own size, or widened to a page for a simulation's panels and table."""
        if isinstance(self.content, Composition):
            sizes = {name: getattr(self.content.figure, name) for name in SAVED_OPTIONS}
            return replace(options, **sizes, lettered=True)
        wide = replace(options, width_mm=max(WIDTH_PRESETS.values()), height_mm=None)
        return wide if isinstance(self.content, Run) else options

    def contents(self) -> tuple[Sequence[Chart], Table | None]:
        content = self.content
        if isinstance(content, Run):
            charts = run_charts(content)
            return charts, run_table(content)
        if isinstance(content, Composition):
            returned(content.analysed.work_out(extras_of(content.figure)))
            charts, findings = figure_charts(*content), findings_note(content.analysed.results.warnings)
        else:
            charts, findings = (
                [content if isinstance(content, Chart) else main_chart(content, self.view)],
                self.findings,
            )
        return [replace(chart, findings=findings) for chart in charts], None


def render_source(source: FigureSource, options: FigureOptions, format: str) -> Rendered:
    charts, table = source.contents()
    return render_figure(charts, options, format, table)


def export_source(source: FigureSource, options: FigureOptions, path: Path) -> tuple[str, ...]:
    """Write the figure of `source`, and return any warnings for the user."""
    charts, table = source.contents()
    return export_figure(charts, options, path, table)


def findings_of(study: Study) -> Iterator[str | None]:
    """A job that gives what must go with a figure of the study. One that cannot yet be analysed can still be drawn."""
    refuse_if_unanswered(study)
    try:
        yield findings_note((yield from awaited(results_to_verdict(study))).warnings)
    except InputError:
        yield ""


def analysed_afresh(study: Study) -> Iterator[Analysed | None]:
    yield Analysed(study, (yield from awaited(whole_results(study))))


def preview_composition(composition: Composition, options: FigureOptions) -> Iterator[Analysed | Rendered | None]:
    """A job that gives the analysis with any extras that it has gained, to be kept, and then the picture."""
    yield from composition.analysed.work_out(extras_of(composition.figure))
    yield composition.analysed
    yield render_source(FigureSource(composition), options, "png")
