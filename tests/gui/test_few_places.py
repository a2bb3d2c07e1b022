"""The Result panel fits and keeps still, predictions have their page, and what experts need is folded away."""

import csv

import numpy as np
import pandas as pd
import pytest
from driver import click_button
from making import gaussian_sample, results_of, study_of
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLineEdit

from bayesgui._core.gaussian_priors import LabTerms
from bayesgui._editing.examples import load_example
from bayesgui._editing.priors import state_belief
from bayesgui._gui.pages.goal import GoalEditor
from bayesgui._presenting.warning_words import message_of
from bayesgui._study import class_edits, edits
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study


def settle(user):
    user.results()
    user.wait(lambda: not user.window.live.is_working)
    user.show("result")


def cohort(path):
    """Three statuses, a follow-up time, covariates, and gaps that follow the outcome."""
    rng, count = np.random.default_rng(0), 200
    scores = rng.standard_normal((count, 4))
    death, last_seen = rng.exponential(3000 * np.exp(-scores[:, 0])), rng.uniform(400, 4500, count)
    status = np.where(death < last_seen, 2, rng.random(count) < 0.1)
    table = pd.DataFrame(np.exp(scores).round(2), columns=["bili", "chol", "copper", "albumin"])
    table.loc[(status == 2) & (rng.random(count) < 0.6), "chol"] = np.nan
    age = rng.normal(50 + 5 * status, 8).round()
    table.assign(age=age, time=np.minimum(death, last_seen).round() + 1, status=status).to_csv(path, index=False)
    return path


@pytest.mark.slow
@pytest.mark.parametrize("source", ["two-markers", "age", "cohort"])
def test_the_result_panel_fits_1366_by_768(user, tmp_path, source):
    if source == "cohort":
        user.expect("Import")
        user.window.files.open(cohort(tmp_path / "cohort.csv"))
    else:
        user.open(load_example(source))
    settle(user)
    panel = user.docks.result
    assert panel.verdict.title.isVisible()
    assert panel.headline.beside.isVisible()
    assert not panel.done.fold.heading.isChecked()
    assert panel.area.verticalScrollBar().maximum() == 0
    assert panel.area.horizontalScrollBar().maximum() == 0


@pytest.mark.slow
def test_opening_a_fold_moves_neither_a_heading_nor_the_answer(user, qtbot):
    user.open(study_of(*gaussian_sample(15), classifiers=("obc",), estimators=()))
    settle(user)
    panel = user.docks.result
    folds = panel.rates.fold, panel.details.fold, panel.mix_fold

    def places():
        qtbot.wait(20)
        return [part.mapTo(panel, QPoint()) for part in (panel.headline.sentence, *(fold.heading for fold in folds))]

    before = places()
    for fold in folds:
        fold.heading.click()
        assert places() == before
        assert [other.heading.isChecked() for other in folds] == [other is fold for other in folds]
        assert panel.drawer.pane.height() > 200
    panel.mix_fold.heading.click()
    assert places() == before
    assert panel.drawer.pane.height() == 0


@pytest.mark.slow
def test_no_button_of_the_result_panel_moves_as_later_results_arrive(user):
    user.open(load_example("age"))
    panel, places = user.docks.result, {}

    def is_over():
        for button in panel.findChildren(QAbstractButton):
            if button.isVisible() and button.isEnabled() and not button.visibleRegion().isEmpty():
                places.setdefault(button.text(), set()).add(button.mapTo(user.window, QPoint()).toTuple())
        return user.window.live.is_complete("forecast")

    settle(user)
    user.document.apply("move", edits.move, [0], [0], 0.01)
    user.wait(is_over)
    user.show("result")
    is_over()
    assert "Show me" in places
    assert {text: seen for text, seen in places.items() if len(seen) > 1} == {}


@pytest.mark.slow
def test_a_follow_up_chosen_in_the_preview_keeps_its_event_and_leads_the_accuracy_page(user, tmp_path):
    def accept(dialog):
        assert not dialog.positive.isVisible()
        assert dialog.questions.y() < dialog.reading.y()
        click_button(dialog, "Import")

    user.expect(accept)
    user.window.files.open(cohort(tmp_path / "cohort.csv"))
    assert user.results().prognosis
    user.document.apply("set the grey zone", edits.configure, grey_zone=(0.9, 0.9))
    tabs = user.show("accuracy").sections
    assert tabs.tabText(tabs.currentIndex()) == "Prognosis"
    assert tabs.count() == 5


@pytest.mark.parametrize(("text", "is_read"), [("IL6,Group\n1,a\n2,a\n3,b\n4,b", True), ("one\ntwo\nthree", False)])
def test_the_separator_is_folded_away_unless_the_reading_fails(user, tmp_path, text, is_read):
    def look(dialog):
        assert dialog.choices["separator"].isVisible() != is_read
        click_button(dialog, "More choices")
        assert dialog.choices["encoding"].isVisible()
        dialog.reject()

    (tmp_path / "table.csv").write_text(text)
    user.expect(look)
    user.window.files.open(tmp_path / "table.csv")


@pytest.mark.slow
def test_predictions_open_by_themselves_and_are_sorted_and_exported_with_the_findings(user, tmp_path):
    user.open(study_of(*gaussian_sample(4, 3, distance=4)))
    assert not user.pages.tabs["centre"].isTabVisible(5)
    (tmp_path / "new.csv").write_text("Sample,Marker 1,Marker 2,Marker 3\nS10,0,0,0\nS9,3,3,3\nS2,1,,\n")
    user.pick_file(tmp_path / "new.csv")
    user.expect("Import")
    user.trigger("predict")
    view = user.pages.in_front.view
    settle(user)
    rows = {row[0]: row for row in view.model.table.rows}
    assert (rows["S10"][1], rows["S9"][1]) == ("control", "disease")
    assert rows["S2"][3] == "Marker 2 and Marker 3"
    assert rows["S2"][4] in ("Marker 2", "Marker 3")
    view.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert [row[0] for row in view.model.table.rows] == ["S2", "S9", "S10"]
    view.table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    user.pick_file(tmp_path / "calls.csv")
    click_button(view, "Export…")
    written = list(csv.DictReader((tmp_path / "calls.csv").read_text("utf-8-sig").splitlines()))
    assert [record["id"] for record in written] == ["S9", "S2", "S10"]
    assert view.note.text().startswith("Not to be relied on")
    assert view.note.text() in written[0].values()
    user.trigger("undo")
    assert user.canvas.isVisible()


def test_new_specimens_are_shown_apart_from_those_of_a_class_that_is_not_compared(user):
    points = np.random.default_rng(0).standard_normal((20, 2))
    study = study_of(points[:18], np.arange(18) % 3, classifiers=("obc",), estimators=())
    study = class_edits.use_classes(study, study.class_names[:2])
    user.open(edits.add_points(study, [0, 1], points[18:], [NO_CLASS] * 2, Origin.TYPED))
    view = user.show("predictions").view
    user.wait(lambda: view.model.specimens.tolist() == [18, 19])
    view.others.click()
    assert len(view.model.specimens) == 8


def test_planning_and_stopping_share_one_goal(user):
    page = user.show("stopping")
    assert page.sizing.isVisible()
    assert user.window.findChildren(GoalEditor) == [page.goal]


def test_the_papers_priors_and_the_estimators_are_folded_but_within_reach(user):
    user.open(study_of(*gaussian_sample()))
    dock = user.show("prior")
    assert dock.model.findText("paper", Qt.MatchFlag.MatchContains) < 0
    click_button(dock, "Dalton's priors")
    user.choose(dock.preset, "medium")
    assert dock.model.currentText() == "Dalton's medium prior"
    click_button(dock, "Dalton's priors")
    page = user.show("compare")
    assert not page.estimators["cv"].isVisible()
    click_button(page, "Other estimators of the error")
    assert page.estimators["cv"].isVisible()


@pytest.mark.slow
def test_the_tug_of_war_follows_a_slider_before_there_are_results(user, monkeypatch):
    user.open(study_of(*gaussian_sample()))
    dock = user.show("prior")
    user.choose(dock.model, "Stated by you")
    settle(user)
    before = dock.tug.view.chart.marks[2].x[0]
    monkeypatch.setattr(user.window.live.channel, "submit", lambda *_: None)
    dock.beliefs.lab.features.sliders[0, 0].setValue(90)
    user.wait(lambda: dock.tug.view.chart.marks[2].x[0] > before + 1)
    assert not dock.tug.is_dimmed


def test_a_prior_stated_on_a_blank_canvas_has_its_centres_apart(user):
    user.choose(user.show("prior").model, "Stated by you")
    user.settle()
    one, other = (user.pixel((handle.x[0], handle.y[0])) for handle in user.canvas.handles().values())
    assert (one - other).manhattanLength() > 40


def test_a_prior_that_was_worked_out_is_readable(user):
    correlation = np.array([[1, 0.2, 0.4], [0.2, 1, 0.6], [0.4, 0.6, 1]])
    terms = LabTerms(np.array([123.456789, 1 / 3, 7]), np.array([21.987654, 1 / 7, 1]), correlation, 12, 12)
    user.open(state_belief(Study.empty(3), [0, 1, 2], "control", terms.to_belief()))
    form = user.show("prior").beliefs.lab
    assert [field.text() for field in form.features.fields.values()] == ["123.5", "22", "0.333", "0.143", "7", "1"]
    assert form.overall.fields["correlation", 0].placeholderText() == "0.20 to 0.60"


@pytest.mark.parametrize("levels", [(0, 1), (2012, 2013, 2014, 2015, 2016, 2017)])
def test_a_yes_or_no_or_a_year_gets_no_advice_about_logs_or_limits(levels):
    X, y = gaussian_sample(60)
    X[:, 1] = np.take(levels, np.random.default_rng(0).geometric(0.8, len(y)) - 1, mode="clip")
    for warning in results_of(edits.set_scale(study_of(X, y), 1, "linear")).warnings:
        assert "detection limit" not in message_of(warning)
        assert "log" not in (warning.remedy.label if warning.remedy else "")


@pytest.mark.slow
def test_three_markers_ticked_for_a_dot_plot_give_three(user):
    def tick(dialog):
        for place in range(4):
            dialog.editor.markers.item(place).setCheckState(Qt.CheckState.Checked)
        dialog.editor.markers.item(1).setCheckState(Qt.CheckState.Unchecked)
        click_button(dialog, "Save in the study")

    user.open(study_of(*gaussian_sample(features=4)))
    user.expect(tick)
    user.trigger("compose")
    panels = [(panel.chart, *panel.markers) for panel in user.study.report.figures[0].panels]
    assert panels == [("dots", "Marker 1"), ("dots", "Marker 3"), ("dots", "Marker 4"), ("roc",)]


def test_classes_are_renamed_in_place(user):
    user.open(study_of(*gaussian_sample(classes=3)))
    classes = user.show("columns").classes.list

    def rename(place, name):
        user.focus(classes)
        classes.setCurrentRow(place)
        QTest.keyClick(classes, Qt.Key.Key_F2)
        user.type(f"{name}\n")
        user.show("columns")

    for place, name in enumerate(["healthy", "benign", "cancer"]):
        rename(place, name)
    assert user.study.class_names == ["healthy", "benign", "cancer"]
    user.expect("OK")
    rename(0, "cancer")
    user.wait(lambda: user.messages)
    user.wait(lambda: classes.item(0).text() == "healthy")


def test_a_column_is_labelled_by_its_own_button(user):
    def fill_in(dialog):
        for field, text in zip(dialog.findChildren(QLineEdit), ("Interleukin 6", "pg/mL"), strict=True):
            field.setText(text)
        click_button(dialog, "OK")

    user.open(study_of(*gaussian_sample()))
    editor = user.show("columns").columns
    editor.table.selectRow([column.name for column in editor.model.shown].index("Marker 1"))
    user.expect(fill_in)
    click_button(editor, "Label…")
    assert (user.study.features[0].label, user.study.features[0].shown_unit) == ("Interleukin 6", "pg/mL")


def test_no_recovery_copy_outlasts_a_save_even_for_a_moment(user, tmp_path):
    user.click((2, 2))
    autosave = user.window.files.autosave
    user.wait(lambda: autosave._copy and autosave._copy.path.exists())
    user.pick_file(tmp_path / "saved.bayes")
    user.window.files.save()
    assert not autosave._copy.path.exists()


@pytest.mark.slow
def test_a_wide_table_opens_on_its_score_and_on_the_way_to_a_small_panel(user):
    user.open(load_example("wide-table"))
    user.wait(lambda: user.canvas.view.kind == "score")
    page = user.show("compare")
    user.results()
    user.wait(lambda: user.window.live.is_complete("sizes"))
    marked = user.window.live.extra("sizes")
    user.wait(lambda: page.sizes.view.chart is not None and "about as good" in page.sizes.view.chart.caption)
    click_button(page, "Take the small panel")
    assert list(user.results().features) == marked.best_first[: marked.panel]
    top = user.show("columns").top.fields["top", 0]
    user.wait(lambda: top.placeholderText().endswith("chosen for you"))
