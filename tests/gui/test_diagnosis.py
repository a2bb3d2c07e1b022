import numpy as np
import pytest
from driver import LEFT, PLAIN, click_button
from making import gaussian_sample, study_of
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QListWidget

from bayesgui._study import edits


def one_marker():
    X, y = gaussian_sample(25, 1)
    return study_of(np.exp(X).round(2), y)


def section(user, key, title):
    page = user.show(key)
    page.show_section(title)
    user.show(key)
    return page


def markers_page(user):
    X, y = gaussian_sample(30, 3, distance=0)
    X[:, 1] += 3 * y
    X[:, 2] = np.exp(2 * X[:, 2] - 2 * y)
    user.open(edits.use_features(study_of(X, y), [0, 1]))
    page = user.show("markers")
    user.wait(lambda: page.list.markers and page.roc.chart and page.table.isEnabled())
    return page, X, y


def click_cell(page, row, column):
    cell = page.table.visualRect(page.list.index(row, column))
    QTest.mouseClick(page.table.viewport(), LEFT, PLAIN, QPoint(cell.left() + 10, cell.center().y()))


def names(page):
    return [row[0] for row in page.list.table.rows]


@pytest.mark.slow
def test_the_markers_page_opens_on_the_strongest_and_shows_any_other_without_using_it(user):
    page, X, y = markers_page(user)
    study = user.study
    assert names(page) == ["Marker 2", "Marker 3", "Marker 1"] and page.dots.chart.y_label == "Marker 2"
    click_cell(page, 1, 1)
    user.wait(lambda: page.roc.chart.title == "ROC curve of Marker 3")
    assert page.dots.chart.y_label == "Marker 3 (log scale)" and user.study is study
    assert float(page.quartiles.table.rows[1][2]) == pytest.approx(np.median(X[y == 1, 2]), rel=1e-3)
    click_button(page, "Log axis")
    assert page.dots.chart.y_label == "Marker 3"


@pytest.mark.slow
def test_the_table_sorts_and_searches_and_a_tick_counts_as_selection(user):
    page, *_ = markers_page(user)
    page.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert names(page) == ["Marker 3", "Marker 2", "Marker 1"]
    page.table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    page.search.setText("ER 1")
    assert names(page) == ["Marker 1"]
    click_cell(page, 0, 0)
    assert user.study.used_features == (1,) and user.results().selected_from == 3
    page.search.setText("3")
    click_cell(page, 0, 1)
    click_button(page, "Use it alone, with a cut-off")
    assert (user.results().cut_off.marker, user.results().cut_off.positive_when) == ("Marker 3", "below")


@pytest.mark.slow
def test_a_cut_off_is_chosen_typed_and_shown_beside_the_answer(user):
    user.open(one_marker())
    controls = user.show("accuracy").controls
    user.choose(controls.way, "Sensitivity")
    user.enter(controls.level, "96")
    assert user.results().two_by_two.tp == 24
    user.choose(controls.way, "This value")
    assert user.results().two_by_two.tp == 24 and user.study.settings.cut_off.by_eye
    user.enter(controls.level, "2,5")
    user.enter(user.class_mix.prevalence.fields["prevalence", 0], "2%")
    user.results()
    user.wait(lambda: user.docks.result.rates.cut_off.text() == "Positive if Marker 1 is above 2.5")
    assert user.study.settings.prevalence == 0.02 and user.study.settings.cut_off.is_given


@pytest.mark.slow
def test_dragging_on_the_curve_shows_the_counts_at_once_and_sets_the_cut_off_on_release(user):
    user.open(study := one_marker())
    page = section(user, "accuracy", "ROC")
    user.wait(lambda: user.window.live.extra("roc") and user.window.live.extra("thresholds") and not page.roc.is_dimmed)
    plot, start = page.roc.view.plot, user.window.live.extra("roc").operating_point

    def pixel(x, y):
        return plot.viewportTransform().map(plot.box.mapViewToScene(QPointF(100 * x, 100 * y))).toPoint()

    QTest.mouseClick(plot.viewport(), LEFT, PLAIN, pixel(0.9, 0.1))
    QTest.mousePress(plot.viewport(), LEFT, PLAIN, pixel(*start))
    QTest.mouseMove(plot.viewport(), pixel(0, 0.2))
    assert page.counts.view.table.rows == [("disease", "5", "20"), ("control", "0", "25")] and user.study is study
    QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, pixel(0, 0.2))
    assert user.results().two_by_two == (5, 20, 0, 25) and user.study.settings.cut_off.by_eye


@pytest.mark.slow
def test_a_cut_off_from_the_table_can_be_dragged_on_the_plot_with_any_tool(user):
    user.open(one_marker())
    page = section(user, "accuracy", "Every cut-off")
    user.wait(
        lambda: (
            user.window.live.extra("thresholds") and page.thresholds.table.isVisible() and not page.thresholds.is_dimmed
        )
    )
    page.thresholds.table.selectRow(20)
    shown = float(page.thresholds.table.rows.table.rows[20][0])
    click_button(page, "Use this cut-off")
    assert user.results().cut_off.value == pytest.approx(shown, abs=0.01)
    user.trigger("add")
    user.wait(lambda: user.canvas.cut_off)
    user.drag((user.canvas.cut_off, 1), (9, 0.5))
    assert user.results().cut_off.value == pytest.approx(9, rel=0.03) and len(user.study.specimens) == 50
    user.trigger("undo")
    assert user.study.settings.cut_off.level == pytest.approx(shown, abs=0.01)


@pytest.mark.slow
def test_a_locked_classifier_refuses_edits_and_is_tested_by_what_is_clicked_later(user):
    user.open(study_of(*gaussian_sample()))
    click_button(section(user, "accuracy", "Validation"), "Lock the classifier")
    user.document.select([0])
    user.expect("OK")
    user.trigger("delete")
    user.wait(lambda: user.messages)
    assert "locked" in user.messages[0] and len(user.study.specimens) == 40
    user.trigger("add")
    user.click((-1, -1))
    assert (user.results().sample_size, user.results().validation.counts) == (40, (0, 0, 0, 1))
    user.expect("Unlock")
    click_button(section(user, "accuracy", "Validation"), "Unlock…")
    assert user.results().sample_size == 41


@pytest.mark.slow
def test_a_panel_is_named_compared_and_removed(user):
    def fill_in(dialog):
        dialog.findChild(QLineEdit).setText("<b>Age")
        dialog.findChild(QListWidget).item(1).setCheckState(Qt.CheckState.Checked)
        click_button(dialog, "OK")

    user.open(study_of(*gaussian_sample()))
    user.expect(fill_in)
    click_button(page := section(user, "compare", "Panels and contrasts"), "Add a panel…")
    user.wait(lambda: page.panels.comparisons.view.isVisible() and page.panels.curves.view.isVisible())
    assert page.panels.comparisons.view.table.rows[0][0] == "Main panel − <b>Age"
    click_button(page, "Remove")
    assert not user.results().panels
    section(user, "compare", "How many markers")
    user.wait(lambda: page.sizes.view.chart and page.importance_chart.view.chart and page.importance_table.view.table)


def test_one_marker_shows_where_its_classifier_turns_positive_before_any_cut_off(user):
    X, y = gaussian_sample(features=1)
    user.open(study_of(X, y, classifiers=("lda",)))
    user.results()
    page, line = user.show("accuracy"), user.docks.result.rates.cut_off
    user.wait(lambda: line.text().startswith("Positive if Marker 1 is above"))
    midway = (X[y == 0].mean() + X[y == 1].mean()) / 2
    assert float(line.text().split()[-1]) == pytest.approx(midway, abs=0.01)
    assert page.controls.sentence.text().startswith(f"{line.text()}, by the classifier's own rule.")
