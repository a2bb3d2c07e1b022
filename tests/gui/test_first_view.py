"""What is in view when a study opens, and that it fits a small screen."""

import numpy as np
import pytest
from making import gaussian_sample, study_of
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QStyleOptionViewItem

from bayesgui._editing.examples import load_example
from bayesgui._study import edits
from bayesgui._study.records import Source
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study


def boundaries(user):
    return {"OBC", "LDA", "QDA"} & set(user.overlay())


@pytest.mark.slow
def test_an_imported_table_has_one_boundary_and_its_columns_in_front_and_clicked_points_have_all(user):
    study = study_of(*gaussian_sample(), classifiers=("obc", "lda", "qda"))
    user.open(edits.record(study, sources=(Source("serum.csv"),)))
    assert boundaries(user) == {"OBC"} and user.docks.columns.isVisible()
    user.pick(user.window.pane.bar.layers, "LDA boundary")
    assert boundaries(user) == {"OBC", "LDA"}

    user.open(Study.empty())
    user.wait(user.docks.prior.isVisible)
    user.click_two_classes()
    assert boundaries(user) == {"OBC", "LDA", "QDA"}


def test_the_result_gives_the_auc_and_folds_away_a_warning_that_the_estimate_allows_for(user):
    X, y = gaussian_sample(30)
    user.open(study_of(X.clip(min=0.5), y))
    results, dock = user.results(), user.docks.result
    user.wait(dock.findings.fold.isVisible)
    assert "ties" in [each.code for each in results.warnings if not each.is_finding]
    assert not dock.findings.fold.heading.isChecked() and "note" in dock.findings.fold.heading.text()
    assert dock.rates.lines["auc"].text() == f"AUC {results.diagnostics['auc'].text}"


@pytest.mark.parametrize(("per_class", "flag"), [(20, ""), (3, " ⚠")])
def test_a_prediction_gives_the_positive_class_probability_and_a_flag_under_a_red_warning(user, per_class, flag):
    X, y = gaussian_sample(per_class, distance=4)
    user.open(edits.add_points(study_of(X, y), [0, 1], [X[y == 0].mean(axis=0)], [NO_CLASS], Origin.IMPORTED))
    user.results()
    page = user.show("predictions").view
    user.wait(page.table.isVisible)
    view = page.model
    _, call, probability, *_ = view.table.rows[0]
    assert (view.table.headings[2], call) == ("P(disease)", "control")
    assert float(probability.partition("%")[0].lstrip("<below ")) < 50 and probability.partition("%")[2] == flag


@pytest.mark.slow
def test_nothing_moves_under_the_pointer_while_a_classifier_is_added(user):
    user.open(study_of(*gaussian_sample()))
    user.results()
    page, places = user.show("compare"), set()
    user.wait(lambda: page.errors.view.isVisible() and page.hint.isHidden())
    user.show("compare")
    box = page.classifiers["lda"]
    box.click()
    user.wait(lambda: places.add(box.mapTo(user.window, QPoint()).toTuple()) or user.window.live.results)
    user.results()
    assert places == {box.mapTo(user.window, QPoint()).toTuple()}


@pytest.mark.slow
def test_every_tab_fits_1366_by_768(user):
    user.open(edits.configure(load_example("age"), grey_zone=(0.95, 0.95)))
    user.results()
    for key in ("accuracy", "compare", "stopping"):
        bar = user.show(key).sections.tabBar()
        assert max(bar.tabRect(at).right() for at in range(bar.count())) <= bar.width(), key
    assert user.window.size().toTuple() == (1366, 768)


@pytest.mark.slow
def test_a_number_that_the_tables_edge_would_cut_is_not_drawn_in_part(user):
    user.open(load_example("age"))
    table = user.show("markers").table
    user.wait(lambda: table.rows.rowCount() and table.isEnabled())
    drawn = []
    for place in range(table.rows.columnCount()):
        option, index = QStyleOptionViewItem(), table.rows.index(0, place)
        option.rect = table.visualRect(index)
        table.itemDelegate().initStyleOption(option, index)
        drawn.append((option.rect.right() <= table.viewport().width(), option.text == index.data()))
    assert set(drawn) == {(True, True), (False, False)}


@pytest.mark.slow
def test_a_long_number_far_down_the_markers_is_not_clipped(user):
    X, y = gaussian_sample(15, 80, distance=0)
    X = np.exp(X + 3 * y[:, None])
    X[:, -1] = np.where((y == 1) ^ (np.arange(30) % 3 == 0), 1.234e7, 1) * (1 + np.arange(30) / 100)
    user.open(study_of(X, y, select_top=2))
    page = user.show("markers")
    user.wait(lambda: page.list.rowCount() == 80)
    page.table.scrollToBottom()
    width = page.table.fontMetrics().horizontalAdvance
    for place, cell in list(enumerate(page.list.table.rows[79]))[1:]:
        assert width(cell) < page.table.columnWidth(place), cell


@pytest.mark.slow
def test_the_papers_figure_shows_its_five_panels(user):
    page = user.simulations()
    user.wait(lambda: page.numbers.fields)
    user.enter(page.numbers.fields["trials", 0], "4")
    user.trigger("figure_one")
    user.wait(lambda: user.study.runs and page.charts[-1].isVisible())
    assert [view.chart.title[:3] for view in page.charts] == ["(a)", "(b)", "(c)", "(d)", "(e)"]
    assert page.source.key == "medium"
    user.enter(page.numbers.fields["trials", 0], "1000")
