import numpy as np
import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from bayesgui._export.figures import FigureOptions
from bayesgui._preparing.matrix import matrix_of
from bayesgui._presenting.charts.specimens import outside
from bayesgui._study import class_edits, edits
from bayesgui._study.specimens import Origin


def concentrations(features=2, zeros=False):
    X, y = gaussian_sample(30, features)
    values = 10 * np.exp(2 * X)
    return study_of(np.where(zeros & (values < 3), 0, values), y)


def count_outside(user):
    pixels = [user.canvas.to_pixel(*point) for point in user.canvas.placement.positions]
    return sum(not user.canvas.box.sceneBoundingRect().contains(pixel) for pixel in pixels)


def add_far_batch(user, tmp_path, x):
    (tmp_path / "more.csv").write_text("Marker 1,Marker 2,group\n" + f"{x},1.5,disease\n" * 3)
    user.pick_file(tmp_path / "more.csv")
    user.expect("Import")
    user.trigger("append")
    user.settle()


def typing_limits(*texts):
    def answer(dialog):
        for field, text in zip(dialog.findChildren(QLineEdit), texts, strict=False):
            field.setText(text)
        click_button(dialog, "OK")

    return answer


@pytest.mark.slow
def test_the_plot_follows_imports_until_it_is_zoomed_and_then_counts_what_is_outside(user, tmp_path):
    user.open(study_of(*gaussian_sample(10)))
    add_far_batch(user, tmp_path, -40)
    assert not count_outside(user) and not user.window.pane.outside.isVisible()
    user.focus(user.canvas)
    user.press("-")
    held = user.canvas.view.ranges
    add_far_batch(user, tmp_path, 900)
    assert user.canvas.view.ranges == held and count_outside(user) == 3
    assert user.window.pane.outside.isVisible() and "3 of 26 points lie outside" in user.window.pane.outside.text()

    user.pick_file(tmp_path / "figure.svg")
    user.expect("Export…", "OK")
    user.trigger("figure")
    assert "3 of 26" in user.messages[-1] and "3 of 26" in (tmp_path / "figure.svg").read_text("utf-8")
    user.press("F")
    assert not count_outside(user) and not user.window.pane.outside.isVisible()


@pytest.mark.slow
def test_the_plot_follows_typing_but_never_moves_under_the_pointer(user):
    user.settle()
    start = user.canvas.view
    for key, points in (("1", (0.1, 0.2, 0.15, 0.4, 0.3, 1.5)), ("2", (1, 2, 1.5, 3, 9.5, 0.8))):
        user.press(key)
        for x, y in zip(points, (1, 5, 3, 4, 2, 6), strict=True):
            user.click((x, y))
    assert user.results().logged_features
    user.press("Ctrl+Z", "Ctrl+Y")
    user.settle()
    assert user.canvas.view == start
    dock = user.show("specimens")
    user.focus(dock.table)
    dock.table.setCurrentIndex(dock.model.index(12, 0))
    user.type("new\ndisease\n250\n4\n")
    user.settle()
    assert user.canvas.view.x_range[1] > 250 and user.canvas.view.logged[0] and not count_outside(user)


def test_skewed_concentrations_open_on_log_axes_and_are_painted_there(user):
    user.open(study := concentrations())
    assert user.canvas.view.logged == [True, True] and {"1", "10", "100", "1000"} <= set(user.ticks("bottom").values())
    across = [user.pixel(point).x() for point in study.specimens.values]
    assert 0.3 < (np.median(across) - min(across)) / np.ptp(across) < 0.7
    control = study.specimens.values[study.specimens.labels == 0]
    painted = QColor(user.canvas.grab().toImage().pixel(user.pixel(control[control[:, 0].argmin()])))
    assert painted.name() == study.classes[0].colour
    user.pick(user.window.pane.bar.scales, "Log axis for Marker 1")
    user.settle()
    assert user.canvas.view.logged == [False, True] and user.study is study


@pytest.mark.slow
def test_clicking_dragging_spraying_and_zeros_work_on_log_axes(user):
    user.open(concentrations(zeros=True))
    assert user.canvas.view.logged == [True, True] and not count_outside(user) and "0" in user.ticks("left").values()
    user.press("A")
    user.click((0, 2000))
    assert user.study.specimens.values[-1].tolist() == [0, pytest.approx(2000, rel=0.03)]
    user.click((5, 3000))
    user.press("V")
    user.document.select(user.study.specimens.keys[-2:])
    user.drag((5, 3000), (5, 300))
    assert user.study.specimens.values[-2:] == pytest.approx(np.array([[0, 200], [5, 300]]), rel=0.05)
    user.press("S")
    user.drag((0, 100), (1000, 100), steps=40)
    sprayed = user.study.specimens.values[62:]
    assert sprayed.min() == 0 and np.log10(sprayed[:, 1]).mean() == pytest.approx(2, abs=0.1)
    user.press("E")
    user.click(sprayed[-1])
    assert sprayed[-1].tolist() not in user.study.specimens.values.tolist()


@pytest.mark.slow
def test_a_zero_that_comes_while_zoomed_is_counted_and_can_be_panned_to(user):
    user.open(concentrations())
    user.press("-")
    user.document.apply("type", edits.add_points, [0, 1], [[0, 30]], 0, Origin.TYPED)
    assert np.isfinite(user.canvas.places).all()
    user.press(*["-"] * 40)
    assert not count_outside(user) and "OBC" in user.overlay()


def test_limits_are_typed_and_impossible_ones_are_explained(user):
    def first_wrongly(dialog):
        for texts, explanation in ((("9", "2"), "lower number"), (("0", "2"), "above 0"), (("a", "2"), "not a number")):
            typing_limits(*texts)(dialog)
            assert explanation in dialog.problem.text()
        typing_limits("1", "100", "0,5", "50")(dialog)

    user.open(concentrations())
    user.expect(first_wrongly)
    user.pick(user.window.pane.bar.scales, "Type the limits")
    assert user.canvas.view.ranges == ((1, 100), (0.5, 50))
    assert user.canvas.box.viewRange()[0] == pytest.approx([0, 2])
    expected = outside(user.study.specimens.values, (1, 100), (0.5, 50)).sum()
    assert user.window.pane.outside.text().startswith(f"{expected} of 60") and expected == count_outside(user) > 0


def test_limits_offer_no_negative_concentration_and_an_end_that_is_left_alone_stays(user):
    def only_the_last(dialog):
        fields = dialog.findChildren(QLineEdit)
        assert fields[0].text() == fields[2].text() == "0"
        fields[3].setText("5000")
        click_button(dialog, "OK")

    user.open(concentrations(zeros=True))
    x_range, (low, _) = user.canvas.view.ranges
    user.expect(only_the_last)
    user.pick(user.window.pane.bar.scales, "Type the limits")
    assert user.canvas.view.ranges == (x_range, (low, 5000))


@pytest.mark.slow
def test_many_features_open_on_the_best_pair_and_no_view_changes_the_study(user):
    X, y = gaussian_sample(30, 5, distance=0)
    user.open(study := study_of(X + np.outer(y, [0, 0, 1.5, 0, 2.5]), y))
    bar, results = user.window.pane.bar, user.results()
    assert [choice.currentText() for choice in bar.axes] == ["Marker 5", "Marker 3"]
    for choice, text in ((bar.axes[0], "Marker 1"), (bar.axes[1], "none"), (bar.kind, "Discr"), (bar.kind, "Score")):
        user.choose(choice, text)
        user.settle()
        assert not count_outside(user) and any("OBC" in label for label in user.overlay())
    user.pick(bar.scales, "pair that separates best")
    user.settle()
    assert user.canvas.view.features == (4, 2) and user.study is study and user.window.live.results is results


@pytest.mark.slow
def test_in_the_score_view_points_can_be_selected_and_erased_but_not_made(user):
    user.open(study := study_of(*gaussian_sample(features=3)))
    user.choose(user.window.pane.bar.kind, "Score")
    user.settle()
    top = user.canvas.placement.positions[:, 1].argmax()
    user.press("A")
    user.click((0.5, 0))
    assert user.study is study and "no measurement" in user.window.status.currentMessage()
    user.press("V")
    user.click(user.canvas.placement.positions[top])
    assert user.document.selection.tolist() == [top]
    user.press("Del")
    user.settle()
    assert np.isfinite(user.canvas.places).all() and len(user.canvas.places) == 39


def test_one_marker_has_its_dot_plot_beside_its_densities(user):
    user.open(study := concentrations(1))
    dots = user.window.pane.dots
    assert dots.isVisible() and dots.chart.y_label == "Marker 1 (log scale)" and "Effective densities" in user.overlay()
    assert dots.mapTo(user.window, dots.rect().topLeft()).x() > user.canvas.mapTo(user.window, user.pixel((10, 0))).x()
    median = next(mark for mark in dots.chart.marks if mark.label == "Median").y[0]
    assert median == np.median(matrix_of(study)[study.specimens.labels == 0])
    user.pick(user.window.pane.bar.layers, "Dot plot")
    assert not dots.isVisible()


def test_long_ticks_and_long_names_leave_the_plot_readable(user):
    X, y = gaussian_sample()
    study = class_edits.rename_class(study_of(1e6 + X / 1000, y), 1, "sepsis" * 92)
    width = user.window.width()
    user.open(edits.rename_feature(edits.rename_feature(study, 0, "x" * 550), 1, "Interleukin " * 46))
    user.results()
    ticks, metrics = user.ticks("bottom"), user.canvas.fontMetrics()
    gaps = np.diff([user.pixel((place, 1e6)).x() for place in ticks])
    assert len(set(ticks.values())) == len(ticks) > 2 and gaps.min() > max(
        map(metrics.horizontalAdvance, ticks.values())
    )
    assert user.window.width() == width and user.canvas.box.width() > 550 and user.canvas.box.height() > 400
    assert user.canvas.item.getAxis("left").label.boundingRect().width() < user.canvas.height()


@pytest.mark.slow
def test_a_figure_is_copied_after_an_export_at_the_finest_resolution(user, monkeypatch):
    def finest(dialog):
        user.choose(dialog.preset, "Double")
        user.choose(dialog.font_choice, "DejaVu Serif")
        for key, text in (("height_mm", "200"), ("dpi", "1200")):
            field = dialog.numbers.fields[key, 0]
            field.selectAll()
            QTest.keyClicks(field, text)
            field.editingFinished.emit()
        click_button(dialog, "Export…")

    monkeypatch.setattr(user.window.exports, "_options", FigureOptions())  # and the window is left with these
    user.open(study_of(*gaussian_sample()))
    user.pick_file("")  # the options are kept, and the slow file is not needed
    user.expect(finest)
    user.trigger("figure")
    assert user.window.exports._options == FigureOptions(180, 200, 1200, font="DejaVu Serif")
    QGuiApplication.clipboard().clear()
    user.trigger("copy_figure")
    assert QGuiApplication.clipboard().image().width() > 3000 and "clipboard" in user.window.status.currentMessage()
