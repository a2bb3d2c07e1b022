import shutil
from pathlib import Path

import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QTableWidget

from bayesgui._gui.storage import preferences
from bayesgui._gui.widgets.fields import NumberGrid, Row
from bayesgui._gui.widgets.plot import ChartView
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.window import MainWindow
from bayesgui._presenting.sentences import answer_sentence, other_estimate_sentence
from bayesgui._study import class_edits


def area(user, widget):
    return QRect(widget.mapTo(user.window, widget.rect().topLeft()), widget.size())


def shown(parent, kind):
    return [each for each in parent.findChildren(kind) if each.isVisible()]


def move(user, key, title):
    user.show(key)
    user.pick(user.pages.tabs[user.pages.places[key]].cornerWidget().menu(), title)
    user.show(key)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["accuracy", "compare", "stopping"])
def test_a_page_says_what_will_come_and_then_has_a_readable_chart_with_its_table_beside_it(user, key):
    (page := user.show(key)).sections.setCurrentIndex(key == "accuracy")
    user.wait(page.hint.isVisible)
    user.open(study_of(*gaussian_sample()))
    assert user.canvas.isVisible()
    user.show(key)
    user.wait(lambda: page.first_chart and shown(page, TableView) and not page.hint.isVisible())
    user.show(key)
    plot, table = (area(user, each) for each in (shown(page, ChartView)[0].plot, shown(page, TableView)[0]))
    assert plot.width() > 340 and plot.height() > 200 and plot.right() < table.left() < table.right()
    assert area(user, page).contains(plot) and area(user, page).contains(table)


@pytest.mark.slow
def test_pages_move_beside_and_below_the_plot_and_are_found_there_next_time(user):
    user.open(study_of(*gaussian_sample()))
    move(user, "accuracy", "Beside")
    move(user, "stopping", "Below")
    user.window.pages.remember()
    user.trigger("reset_layout")
    assert not user.pages["accuracy"].isVisible() and user.pages.tabs["centre"].tabText(2) == "Accuracy"
    user.window.pages.restore()
    user.wait(lambda: user.pages["accuracy"].first_chart and user.pages["stopping"].first_chart)
    plot, beside, below = (area(user, each) for each in (user.canvas, user.pages["accuracy"], user.pages["stopping"]))
    assert user.canvas.isVisible() and plot.right() < beside.left() and plot.bottom() < below.top()
    assert min(plot.width(), beside.width()) > 340 and user.window.width() == 1366


@pytest.mark.slow
def test_a_chart_below_the_plot_is_still_tall_enough_to_read(user):
    user.open(study_of(*gaussian_sample()))
    move(user, "stopping", "Below")
    page = user.pages["stopping"]
    user.wait(lambda: user.window.live.is_complete("history") and user.window.live.is_complete("forecast"))
    user.show("stopping")
    plot = page.history.view.plot
    assert plot.box.height() > 120 and area(user, page).contains(area(user, plot))


@pytest.mark.parametrize("damaged", [False, True])
def test_a_layout_from_the_first_release_keeps_its_panels_and_shows_the_result(user, damaged):
    """It had the specimens on the right, a page floating, another tabbed with the result, and the result closed."""
    Path(preferences().fileName()).parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "samples" / "preferences-0.1.0.ini", preferences().fileName())
    if damaged:
        for key in ("pages/stopping", "dividers/below"):
            preferences().setValue(key, "nowhere")
    user.docks.restore()
    user.pages.restore()
    user.window.showNormal()
    user.window.resize(1366, 768)
    user.show("plot")
    assert user.window.dockWidgetArea(user.docks.frames["specimens"]) == Qt.DockWidgetArea.RightDockWidgetArea
    assert user.docks.result.isVisible() and user.docks.result.height() > 200 and user.canvas.height() > 480
    assert user.pages.tabs["centre"].count() == 6


def test_a_layout_without_the_result_brings_it_back(user):
    user.docks.frames["result"].hide()
    user.docks.remember()
    user.docks.restore()
    user.show("plot")
    assert user.docks.result.isVisible()


@pytest.mark.slow
def test_the_result_panel_shows_the_answer_and_the_next_step_and_folds_the_rest(user):
    user.open(study_of(*gaussian_sample()))
    panel, results = user.docks.result, user.results()
    user.wait(lambda: "more specimens" in panel.forecast.sentence.text() and not panel.forecast.is_dimmed)
    labels = sorted(shown(panel, QLabel), key=lambda label: area(user, label).top())
    texts = [label.text() for label in labels]
    assert texts[:3] == [answer_sentence(results), other_estimate_sentence(results), "Keep collecting"]
    assert not shown(panel, TableView)
    assert not any("Sensitivity" in text or "Monte Carlo" in text for text in texts)
    assert area(user, panel).contains(area(user, panel.details))
    click_button(panel, "How sure this is")
    assert shown(panel, TableView)
    click_button(panel, "How sure this is")


@pytest.mark.slow
def test_copy_figure_takes_the_page_that_is_in_front(user):
    def copied():
        user.trigger("copy_figure")
        return QGuiApplication.clipboard().image()

    user.open(study_of(*gaussian_sample()))
    plot, page = copied(), user.show("accuracy")
    user.wait(lambda: page.first_chart)
    page.roc.view.actions()[1].trigger()
    assert plot != QGuiApplication.clipboard().image() == copied()


@pytest.mark.slow
def test_three_classes_and_three_classifiers_fit_their_tables_without_scrolling(user):
    study = study_of(*gaussian_sample(classes=3), classifiers=["obc", "lda", "qda"], estimators=["cv"])
    user.open(class_edits.rename_class(study, 2, "Chinstrap"))
    user.results()
    for key in ("accuracy", "compare"):
        page = user.show(key)
        user.wait(lambda page=page: shown(page, QTableWidget))
        user.show(key)
        assert not any(table.horizontalScrollBar().maximum() for table in shown(page, QTableWidget))


@pytest.mark.slow
def test_a_guessed_positive_class_is_said_with_the_rates_until_it_is_chosen(user):
    user.open(class_edits.rename_class(class_edits.rename_class(study_of(*gaussian_sample()), 0, "1"), 1, "2"))

    def says_guess():
        user.results()
        user.wait(lambda: not user.docks.result.rates.is_dimmed)
        user.docks.result.rates.fold.unfold()
        return any("guess" in label.text() for label in shown(user.docks.result, QLabel))

    assert says_guess()
    user.choose(user.show("accuracy").controls.positive, "2")
    assert not says_guess()


def test_headings_that_differ_only_at_their_ends_can_be_told_apart(qtbot):
    qtbot.addWidget(grid := NumberGrid(print))
    grid.show_rows({0: Row("cost", [0, 1])}, headings := ["call cultivar A", "call cultivar B"])
    assert set(headings) <= {" ".join(label.text().split()) for label in grid.findChildren(QLabel)}


@pytest.mark.slow
def test_a_page_that_is_built_late_fills_its_tab(qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESGUI_HOME", str(tmp_path))
    window = MainWindow()
    try:
        window.showNormal()
        window.resize(1500, 900)
        qtbot.waitExposed(window)
        qtbot.wait(50)
        room = window.pane.size()
        for key in ("markers", "accuracy", "compare", "stopping"):
            window.reveal(key)
            qtbot.waitUntil(lambda key=key: window.pages[key].size() == room, timeout=20_000)
    finally:
        window.shut_down()
        window.hide()
