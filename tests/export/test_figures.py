import io
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib
import matplotlib.style
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from making import gaussian_sample, study_of
from matplotlib import font_manager
from PIL import Image
from pypdf import PdfReader

from bayesgui._errors import InputError
from bayesgui._export.drawing import files
from bayesgui._export.drawing.fonts import Fonts
from bayesgui._export.drawing.greyscale import in_grey
from bayesgui._export.drawing.page import FigurePage
from bayesgui._export.figures import FORMATS, FigureOptions, export_figure, render_figure
from bayesgui._presenting.charts.marks import Chart, Line, Points
from bayesgui._presenting.charts.scene import main_chart
from bayesgui._presenting.charts.stopping import run_charts
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.protocol import run_table
from bayesgui._study import class_edits, edits

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def chart(study):
    return main_chart(study)


def svg_texts(content):
    return [element.text for element in ElementTree.fromstring(content).iter(f"{SVG}text")]


def picture(chart, **options):
    return Image.open(io.BytesIO(render_figure([chart], FigureOptions(**options), "png").content))


@pytest.mark.parametrize("name", ["figure.png", "figure.TIF"])
def test_a_single_column_is_1004_pixels_of_dark_on_white(chart, tmp_path, name):
    assert export_figure([chart], FigureOptions(height_mm=80), tmp_path / name) == ()
    with Image.open(tmp_path / name) as image:
        assert (image.size, image.mode, round(image.info["dpi"][0])) == ((1004, 945), "RGB", 300)
        assert image.getpixel((0, 0)) == (255, 255, 255)
        assert image.convert("L").getextrema()[0] == 0


@pytest.mark.slow
def test_a_pdf_has_its_size_and_embedded_truetype_text(chart):
    (page,) = PdfReader(io.BytesIO(render_figure([chart], FigureOptions(120, 90), "pdf").content)).pages
    assert [float(side) / 72 * 25.4 for side in page.mediabox[2:]] == pytest.approx([120, 90])
    assert all(name in page.extract_text() for name in ("IL6", "CRP", "control", "disease", "OBC"))
    fonts = page["/Resources"]["/Font"].values()
    assert {"/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"] for font in fonts} == {True}


@pytest.mark.slow
def test_another_process_and_other_settings_give_the_same_bytes(chart, tmp_path):
    (tmp_path / "chart").write_bytes(pickle.dumps(chart))
    script = (
        "import pathlib, pickle, sys\n"
        "from bayesgui._export import figures, numbers, report\n"
        "assert not {'matplotlib', 'typst', 'jinja2', 'xlsxwriter'} & set(sys.modules)\n"
        "chart = pickle.loads(pathlib.Path('chart').read_bytes())\n"
        "for each in figures.FORMATS:\n"
        "    figures.export_figure([chart], figures.FigureOptions(), pathlib.Path(f'figure.{each}'))\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    with matplotlib.rc_context({"figure.facecolor": "black", "text.color": "white", "savefig.bbox": "tight"}):
        for each in FORMATS:
            assert render_figure([chart], FigureOptions(), each).content == (tmp_path / f"figure.{each}").read_bytes()


@pytest.mark.slow
def test_names_with_symbols_stay_text(symbols):
    content = render_figure([main_chart(symbols)], FigureOptions(180), "svg").content
    assert {*symbols.class_names, *symbols.feature_names} <= set(svg_texts(content))
    assert b"@font-face{font-family:'DejaVu Sans';src:url(data:" in content


@pytest.mark.slow
def test_a_character_is_drawn_from_any_font_that_has_it_and_otherwise_reported(chart):
    # Matplotlib's own STIX has the first and DejaVu Sans has not; hardly any font has the second.
    fonts = Fonts.covering("a⌖")
    assert len(fonts.families) == 2 and not fonts.missing
    rendered = render_figure([replace(chart, x_label="⌖ \U00018b00\x07")], FigureOptions(), "svg")
    (warning,) = rendered.warnings
    assert "U+18B00" in warning and "U+2316" not in warning
    assert "⌖ \U00018b00 " in svg_texts(rendered.content)


def test_a_font_installed_after_the_warning_is_used(tmp_path, monkeypatch):
    assert Fonts.covering("\U00018b01").missing
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "sign"])
    builder.setupCharacterMap({0x18B01: "sign"})
    builder.setupGlyf(dict.fromkeys([".notdef", "sign"], TTGlyphPen(None).glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "sign"], (500, 0)))
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": "Latecomer", "styleName": "Regular"})
    builder.save(tmp_path / "new.ttf")
    (tmp_path / "damaged.ttf").write_text("not a font")
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, tmp_path.iterdir())))
    assert Fonts.covering("\U00018b01") == Fonts(("DejaVu Sans", "Latecomer"), missing="")


@pytest.mark.slow
def test_layers_legend_and_caption_can_be_left_out(study, chart):
    view = View.of(study, [0, 1])
    fewer = replace(main_chart(study, replace(view, hidden=view.hidden | {"lda"})), caption="Read with care.")
    whole, bare = (
        set(svg_texts(render_figure([fewer], FigureOptions(legend=shown, caption=shown), "svg").content))
        for shown in (True, False)
    )
    assert "LDA" in [mark.label for mark in chart.marks] and "LDA" not in whole
    assert {"OBC", "Read with care."} <= whole - bare


@pytest.mark.slow
def test_long_names_stay_on_the_page(chart):
    name = "a name that goes on " * 4 + "x" * 60
    marks = tuple(replace(mark, label=name + mark.label) if mark.label == "OBC" else mark for mark in chart.marks)
    pixels = np.array(picture(replace(chart, x_label=name, y_label=name, caption=name, marks=marks)).convert("L"))
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all()


def test_greyscale_tells_apart_what_only_colour_did(make_study):
    chart = main_chart(make_study(["IL6"], list("abcdef")))

    def dashes(chart):
        return [mark.dash for mark in chart.marks if isinstance(mark, Line) and mark.label]

    (grey,) = in_grey([chart])
    assert len(set(dashes(chart))) < len(dashes(chart)) == len(set(dashes(grey)))
    assert all(len(set(bytes.fromhex(mark.colour[1:]))) == 1 for mark in grey.marks if mark.colour.startswith("#"))
    assert picture(chart, greyscale=True, dpi=72).mode == "L"


@pytest.mark.slow
def test_figure_one_has_its_panels_and_its_table(run):
    charts, table = run_charts(run), run_table(run)
    rendered = render_figure(charts, FigureOptions(180), "svg", table)
    cells = {cell.strip() for row in (table.headings, *table.rows) for cell in row if cell}
    assert cells | {chart.title for chart in charts} <= set(svg_texts(rendered.content))
    assert not rendered.warnings
    assert "wider" in render_figure(charts[:1], FigureOptions(dpi=72), "png", table).warnings[0]


def test_a_large_scatter_is_an_image_inside_a_vector_file():
    chart = Chart("", "x", "y", (Points(*np.random.default_rng(0).random((2, 20_000))),), (0, 1), (0, 1))
    root = ElementTree.fromstring(render_figure([chart], FigureOptions(dpi=72), "svg").content)
    assert len(list(root.iter(f"{SVG}image"))) == 1 and len(list(root.iter(f"{SVG}use"))) < 100


@pytest.mark.parametrize(
    "options",
    [{"width_mm": 0}, {"height_mm": 1e6}, {"dpi": -1}, {"font_size": np.nan}, {"width_mm": 600, "dpi": 2400}],
)
def test_absurd_sizes_are_refused(options):
    with pytest.raises(InputError):
        FigureOptions(**options)


@pytest.mark.parametrize(
    ("name", "height", "cause"),
    [("figure.jpg", None, "must end in"), ("gone/figure.png", None, "no folder"), ("figure.png", 20, "no room")],
)
def test_a_refusal_leaves_no_file(chart, tmp_path, name, height, cause):
    with pytest.raises(InputError, match=cause):
        export_figure([chart], FigureOptions(height_mm=height), tmp_path / name)
    assert not list(tmp_path.iterdir())


def drawn_page(chart, width=240):
    """The chart's axes, as laid out on a page of that many points."""
    fonts = Fonts.covering("")
    with matplotlib.style.context(files.style(fonts, 8)):
        page = FigurePage([chart], width, fonts, 8, columns=0, lettered=False)
        page.add_shared_legend()
        (axes,) = page.finish(None).axes
        return axes, [label.get_window_extent() for label in axes.get_xticklabels()]


@pytest.mark.slow
def test_concentrations_are_exported_on_log_axes_in_real_units():
    X, y = gaussian_sample(40)
    texts = svg_texts(render_figure([main_chart(study_of(100 * np.exp(2 * X), y))], FigureOptions(), "svg").content)
    assert {"Marker 1 (log scale)", "10", "100", "1000", "10000"} <= set(texts)


@pytest.mark.slow
def test_a_figure_says_how_many_points_are_outside_even_without_its_caption():
    study = study_of([[1, 1], [2, 3], [8, 8], [9, 6], [50, 1], [3, -4]], [0, 0, 1, 1, 1, 0])
    chart = main_chart(study, View((0, 1)))
    assert chart.caption.startswith("2 of 6 points lie outside")
    assert render_figure([chart], FigureOptions(caption=False), "svg").warnings == (chart.caption,)
    assert not main_chart(study).caption


@pytest.mark.slow
def test_long_ticks_do_not_overlap_and_long_names_leave_room_for_the_plot():
    X, y = gaussian_sample()
    study = edits.rename_feature(study_of(1e6 + X / 1000, y), 1, "Interleukin " * 46)
    axes, boxes = drawn_page(main_chart(class_edits.rename_class(study, 0, "x" * 550)))
    assert len(boxes) > 1 and all(one.x1 < other.x0 for one, other in pairwise(boxes))
    assert axes.bbox.width > 130 and axes.bbox.height > 0.55 * axes.figure.bbox.height


@pytest.mark.slow
def test_a_figure_takes_the_font_that_is_chosen_or_says_why_not(chart):
    def embedded(font):
        rendered = render_figure([chart], FigureOptions(font=font), "pdf")
        fonts = PdfReader(io.BytesIO(rendered.content)).pages[0]["/Resources"]["/Font"].values()
        return {each["/BaseFont"].split("+")[-1] for each in fonts}, rendered.warnings

    assert embedded("dejavu serif") == ({"DejaVuSerif"}, ())
    fonts, (warning,) = embedded("No Such Sans")
    assert fonts == {"DejaVuSans"} and "'No Such Sans'" in warning
