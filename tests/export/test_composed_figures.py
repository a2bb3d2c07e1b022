"""Figures of several panels, and the charts that papers print."""

import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox
from pypdf import PdfReader
from reports import only, report_text
from scipy import stats
from sklearn.metrics import roc_auc_score

from bayesgui.__main__ import main
from bayesgui._errors import InputError
from bayesgui._export.drawing.files import style
from bayesgui._export.drawing.fonts import Fonts
from bayesgui._export.drawing.page import FigurePage
from bayesgui._export.figures import Composition, FigureOptions, FigureSource, render_source
from bayesgui._presenting.displays import Analysed
from bayesgui._storing.study_file import load_study, save_study
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.figures import FigurePanel, SavedFigure
from bayesgui._wording import journal_p

RNG = np.random.default_rng(3)
LABELS = np.arange(40) % 2
POINTS = RNG.standard_normal((40, 2)) + [0.5, 1.0] * LABELS[:, None]


@pytest.fixture(scope="module")
def analysed():
    study = edits.exclude(
        study_of(POINTS, LABELS, classifiers=("lda",), estimators=(), prevalence="sample"), [0, 1], "clotted"
    )
    return Analysed(study, results_of(study))


def source_of(analysed, *panels, **sizes):
    return FigureSource(Composition(analysed, SavedFigure("Figure", panels, **sizes)))


def charts_of(analysed, *panels):
    return source_of(analysed, *panels).contents()[0]


def with_figure(study, *panels):
    return replace(study, report=changed(study.report, figures=(SavedFigure("Our markers", panels),)))


def test_a_dot_plot_shows_just_the_tested_specimens_and_their_p(analysed):
    (chart,) = charts_of(analysed, FigurePanel("dots", ("Marker 1",)))
    values, labels = POINTS[2:, 0], LABELS[2:]
    p = stats.mannwhitneyu(values[labels == 0], values[labels == 1], method="exact").pvalue
    assert chart.brackets == ((0, 1, f"p = {p:.3f}"),)
    drawn = np.concatenate([mark.y for mark in chart.marks if hasattr(mark, "shape")])
    assert sorted(drawn) == pytest.approx(sorted(values))
    assert [name for _, name in chart.x_ticks] == ["control (n = 19)", "disease (n = 19)"]


def test_each_pair_of_three_classes_has_its_own_bracket():
    labels = np.arange(45) % 3
    study = study_of(RNG.standard_normal((45, 1)) + 5 * (labels == 1)[:, None], labels, estimators=())
    (chart,) = charts_of(Analysed(study, results_of(study)), FigurePanel("dots"))
    is_tiny = {(left, right): text == "p < 0.001" for left, right, text in chart.brackets}
    assert is_tiny == {(0, 1): True, (0, 2): False, (1, 2): True}


@pytest.mark.parametrize(("p", "text"), [(9e-4, "< 0.001"), (0.0496, "0.049"), (0.05, "0.050"), (1, "> 0.999")])
def test_a_p_is_never_rounded_across_the_level(p, text):
    assert journal_p(p) == text


def test_overlaid_curves_give_each_auc_with_its_interval_and_n(analysed):
    (chart,) = charts_of(analysed, FigurePanel("marker-rocs"))
    found = [re.fullmatch(r"Marker (\d), AUC (\S+) \((\S+)–(\S+)\), n = 38", mark.label) for mark in chart.marks[1:]]
    assert len(found) == 2
    for match, line in zip(found, chart.marks[1:], strict=True):
        area = roc_auc_score(LABELS[2:], POINTS[2:, int(match[1]) - 1])
        assert match[2] == f"{area:.2f}" and float(match[3]) < area < float(match[4])
        assert np.trapezoid(line.y, line.x) == pytest.approx(1e4 * area)


@pytest.mark.slow
def test_the_axes_of_a_grid_are_aligned_and_no_legend_covers_another_panel(analysed):
    charts = charts_of(analysed, *map(FigurePanel, ("roc", "dots", "calibration", "decision-curve")))
    page = FigurePage(charts, 340, Fonts.covering("a"), 8, columns=2, lettered=True)
    page.add_own_legends()
    figure = page.finish(None)
    a, b, c, d = (axes.get_window_extent() for axes in figure.axes)
    assert (a.x0, a.x1, b.x0, b.x1, a.y1, c.y1) == pytest.approx((c.x0, c.x1, d.x0, d.x1, b.y1, d.y1))
    assert (a.height, c.height) == pytest.approx((a.width, c.width))  # their diagonals are at 45°
    legends = [each.get_window_extent() for each in figure.findobj(Legend)]
    assert len(legends) == 3 and not any(legend.overlaps(box) for legend in legends for box in (a, b, c, d))
    assert all(figure.bbox.contains(*legend.p0) and figure.bbox.contains(*legend.p1) for legend in legends)


@pytest.mark.slow
@pytest.mark.parametrize("height", [None, 300, 330, 360, 400, 450])
@pytest.mark.parametrize("columns", [1, 2])
def test_panels_stay_on_the_page_and_apart_at_any_height(analysed, height, columns):
    kinds = ("roc", "calibration", "decision-curve", "dots")[: 2 * columns]
    fonts = Fonts.covering("a")
    with matplotlib.style.context(style(fonts, 8)):
        page = FigurePage(charts_of(analysed, *map(FigurePanel, kinds)), 170 * columns, fonts, 8, columns, True)
        page.add_own_legends()
        figure = page.finish(height)
        boxes = [axes.get_tightbbox() for axes in figure.axes]
    assert Bbox.union([figure.bbox, *boxes]).bounds == figure.bbox.bounds
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.slow
def test_edits_reach_the_figure_as_text_and_hidden_points_are_owned_up_to(analysed):
    title = "$x^2$ <b> & \\alpha"
    panels = (
        FigurePanel("dots", ("Marker 2",), title=title, y_label="ng/mL", y_limits=(0, None)),
        FigurePanel("roc", legend="none"),
    )
    source = source_of(analysed, *panels)
    rendered = render_source(source, source.suited(FigureOptions()), "svg")
    texts = set(ElementTree.fromstring(rendered.content).itertext())
    assert {title, "ng/mL", "A", "B"} <= texts and "95% band" not in texts
    assert rendered.warnings == (f"{np.sum(POINTS[2:, 1] < 0)} of 38 points lie outside the axes.",)


@pytest.mark.parametrize(
    ("panel", "message"),
    [
        ({"chart": "pie"}, "no chart 'pie'"),
        ({"chart": "subgroups"}, "This study has no chart"),
        ({"chart": "dots", "markers": ("IL6",)}, "no marker 'IL6'"),
        ({"chart": "roc", "x_limits": (5, 5)}, "must start below"),
        ({"chart": "roc", "x_limits": (500, None)}, "cannot run from 500"),
    ],
)
def test_a_panel_that_cannot_be_drawn_says_why(analysed, panel, message):
    with pytest.raises(InputError, match=message):
        charts_of(analysed, FigurePanel(**panel))


@pytest.mark.slow
def test_a_saved_figure_follows_its_marker_and_its_data_into_the_report(analysed, tmp_path):
    save_study(with_figure(analysed.study, FigurePanel("dots", ("Marker 1",), y_label="ng/mL")), tmp_path / "s.bayes")
    study = edits.delete(edits.rename_feature(load_study(tmp_path / "s.bayes"), 0, "IL6"), [2, 4, 6])
    text = report_text(only(study, "figures"), tmp_path / "r.pdf")
    assert all(each in text for each in ("Figure 2. Our markers", "ng/mL", "control (n = 16)"))
    broken = only(with_figure(study, FigurePanel("dots", ("gone",))), "figures")
    assert "'Our markers' is left out. The study has no marker 'gone'" in report_text(broken, tmp_path / "r.html")


@pytest.mark.slow
def test_the_command_line_letters_saves_and_redraws_a_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_study(study_of(*gaussian_sample(), classifiers=("lda",), estimators=()), tmp_path / "s.bayes")
    charts = ["--charts", "roc", "dots:Marker 2", "calibration", "--figure-name", "Main", "--save", "t.bayes"]
    assert main(["analyze", "s.bayes", "--figure", "f.pdf", *charts]) == 0
    (page,) = PdfReader("f.pdf").pages
    assert float(page.mediabox.width) == pytest.approx(180 / 25.4 * 72, abs=0.1)
    assert "(B) Marker 2 by class" in page.extract_text() and {"A", "B", "C"} <= set(page.extract_text().split())
    assert main(["analyze", "t.bayes", "--figure", "g.pdf", "--figure-name", "Main"]) == 0
    assert (tmp_path / "g.pdf").read_bytes() == (tmp_path / "f.pdf").read_bytes()
