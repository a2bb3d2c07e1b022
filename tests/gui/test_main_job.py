import json

import numpy as np
import pytest
from driver import CONTROLS, DISEASED, click_button
from making import gaussian_sample, results_of, study_of
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableWidget

from bayesgui.__main__ import main
from bayesgui._gui import theme
from bayesgui._gui.dialogs.crash import CrashDialog, report_exception
from bayesgui._gui.widgets.lab_form import LabForm
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.classifier_tables import error_table
from bayesgui._presenting.sentences import answer_sentence
from bayesgui._study import edits


@pytest.mark.slow
def test_from_an_empty_canvas_to_a_reopened_study(user, tmp_path, capsys):
    headline, prior = user.docks.result.headline, user.docks.prior
    user.wait(lambda: "Click on the plot" in headline.message.text())
    user.click_two_classes()
    assert user.study.specimens.values == pytest.approx(np.array(CONTROLS + DISEASED), abs=0.04)
    automatic = user.results().headline.estimate.overall.mean
    assert headline.sentence.text() == answer_sentence(user.results()) and not headline.is_dimmed

    user.choose(prior.model, "Stated by you")
    user.enter(prior.beliefs.lab.overall.fields["worth", 0], "12,5")
    assert headline.is_dimmed and user.study.settings.prior.classes["control"].mean_weight == 12.5
    stated = user.results().headline.estimate.overall.mean
    assert stated > automatic

    user.focus(user.canvas)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.results().headline.estimate.overall.mean == automatic
    user.press("Ctrl+Y", "Ctrl+Y")
    user.pick_file(tmp_path / "clicked")
    user.press("Ctrl+S")
    assert user.window.windowTitle().endswith("BayesGUI") and not user.window.isWindowModified()
    user.press("Ctrl+N")
    assert not len(user.study.specimens)
    user.pick_file(tmp_path / "clicked.bayes")
    user.press("Ctrl+O")
    assert user.results().headline.estimate.overall.mean == stated and user.canvas.tool == "select"
    assert user.docks.result.details.errors.table.rows == error_table(results_of(user.study)).rows
    main(["analyze", str(tmp_path / "clicked.bayes"), "--json"])
    assert json.loads(capsys.readouterr().out)["headline"]["error"] == stated


@pytest.mark.slow
def test_the_boundary_is_really_painted_and_follows_a_zoom(user):
    user.click_two_classes()
    user.press("+", "+")
    line = user.overlay()["OBC"]
    assert np.nanmin(line.y) == pytest.approx(user.canvas.box.viewRange()[1][0]) and np.nanmin(line.y) > 1
    picture, middle = user.canvas.grab().toImage(), len(line.x) // 3
    place = user.pixel((line.x[middle], line.y[middle]))
    assert min(QColor(picture.pixel(place.x() + step, place.y())).lightness() for step in (-1, 0, 1)) < 130
    assert QColor(picture.pixel(place.x() + 40, place.y())).lightness() > 200


@pytest.mark.slow
def test_layers_switch_and_the_legend_follows(user):
    user.click_two_classes()
    for title in ("Effective densities", "QDA boundary", "Tree boundary"):
        user.pick(user.window.pane.bar.layers, title)
    user.overlay()
    labels = [label for label, _ in user.window.pane.legend.entries]
    assert {"OBC", "Tree", "Effective densities (50% and 90%)"} <= set(labels) and "QDA" not in labels


def test_the_cursor_reads_out_probabilities_and_names_a_point(user):
    user.click_two_classes()
    user.overlay()
    assert "P(disease) 9" in user.hover((7.3, 5.5)) and user.hover(DISEASED[0]).startswith("#7 (disease)")


@pytest.mark.parametrize(
    ("grid", "field", "text", "explanation"),
    [
        ("weights", ("mean_weight", 0), "-1", "cannot be negative"),
        ("arrays", (0, 2), "99", "impossible correlations"),
        ("arrays", (0, 0), "abc", "abc"),
    ],
)
def test_an_invalid_value_is_explained_where_it_was_typed_and_changes_nothing(user, grid, field, text, explanation):
    user.choose(user.docks.prior.preset, "medium")
    user.docks.prior.beliefs.expert.heading.setChecked(True)
    before, steps, fields = user.study, user.document.history.count(), getattr(user.docks.prior.beliefs, grid)
    user.enter(fields.fields[field], text)
    assert explanation in fields.problem.text() and fields.problem.isVisible()
    assert user.study is before and user.document.history.count() == steps
    user.press("Esc")
    assert not fields.problem.text()


def test_lab_terms_expert_parameters_and_the_dragged_centre_stay_in_step(user, tmp_path):
    user.choose(user.docks.prior.model, "Stated by you")
    editor = user.docks.prior.beliefs
    user.enter(editor.lab.features.fields[0, 1], "0.0295")
    user.enter(editor.lab.overall.fields["worth", 0], "10")
    assert float(editor.arrays.fields[0, 1].text()) == pytest.approx(10 * 0.0295**2)
    assert editor.weights.fields["degrees_of_freedom", 0].text() == "13"
    user.settle()
    user.focus(user.canvas)
    user.press("V")
    user.drag((6, 6), (2, 7))
    user.wait(lambda: float(editor.lab.features.fields[1, 0].text()) == pytest.approx(7, abs=0.05))
    assert editor.class_choice.key == "disease"

    prior = user.study.settings.prior
    user.pick_file(tmp_path / "prior.json")
    user.trigger("save_prior")
    user.choose(user.docks.prior.model, "Flat")
    user.trigger("load_prior")
    assert user.study.settings.prior == prior


def test_chosen_group_sizes_ask_for_the_prevalence(user):
    user.open(study_of(*gaussian_sample()))
    user.choose(user.class_mix.sampling, "Yes")
    user.enter(user.class_mix.shares.fields[1, 0], "5")
    assert user.results().posterior.class_probability.mean == pytest.approx([0.95, 0.05])


def test_a_pilot_can_come_before_the_first_specimen(user, tmp_path):
    rows = [f"{x},{y},{name}" for name, points in (("control", CONTROLS), ("disease", DISEASED)) for x, y in points]
    (tmp_path / "pilot.csv").write_text("\n".join(["Marker 1,Marker 2,group", *rows]))
    user.pick_file(tmp_path / "pilot.csv")
    user.expect("Import")
    user.trigger("pilot")
    assert user.study.is_pilot.sum() == 12
    assert user.study.settings.prior.name == "automatic"
    assert user.window.status.counts.text().startswith("0 specimens")


def test_a_warnings_remedy_is_one_click(user):
    X, y = gaussian_sample(40)
    user.open(edits.set_scale(study_of(np.column_stack([np.exp(X[:, 0]), X[:, 1]]), y), 0, "linear"))
    user.results()
    user.wait(lambda: not user.docks.result.findings.is_dimmed)
    user.docks.result.findings.fold.heading.setChecked(True)
    click_button(user.docks.result, "Use log of Marker 1")
    user.docks.result.findings.fold.heading.setChecked(False)
    assert user.results().logged_features == ["Marker 1"]


@pytest.mark.slow
def test_the_last_edit_wins_during_a_long_run_and_cancel_keeps_its_trials(user):
    user.click_two_classes()
    user.pages.put("stopping", "below")
    plan = user.simulations()
    user.choose(plan.source, "medium")
    click_button(plan, "Run")
    user.wait(lambda: plan.run and plan.charts[0].chart)
    user.focus(user.canvas)
    user.press("V")
    for step in range(20):
        user.drag(user.study.specimens.values[0], (2 + step % 2 * 3, 1), steps=2)
    assert user.results().headline.estimate.overall.mean == results_of(user.study).headline.estimate.overall.mean
    assert plan.channel.busy
    click_button(user.window.status, "Cancel")
    (stored,) = user.study.runs
    assert not plan.channel.busy and 0 < len(stored.trials[1].rms) < stored.plan.trials
    assert user.window.live.results is not None  # storing a run does not change the analysis


def test_an_improper_prior_cannot_be_planned_with(user):
    user.choose(user.docks.prior.model, "Flat")
    plan = user.simulations()
    user.choose(plan.source, "study's prior")
    click_button(plan, "Run")
    assert "improper" in plan.problem.text() and not plan.channel.busy


@pytest.mark.slow
def test_the_history_is_recomputed_when_the_prior_changes(user):
    user.trigger("example:paper")
    view = user.show("stopping").spreads

    def crossing():
        user.wait(lambda: user.window.live.is_complete("history") and not view.is_dimmed)
        return [mark.value for mark in view.view.chart.marks if mark.label == "First met"]

    def loosen(dialog):
        user.enter(dialog.grid.fields["rms", 0], "4")
        user.enter(dialog.grid.fields["class_rms", 0], "8")
        click_button(dialog, "Close")

    user.expect(loosen)
    user.trigger("criteria")
    assert crossing()[0] > 4
    user.choose(user.docks.prior.preset, "high")
    assert view.is_dimmed and crossing() == [4]


@pytest.mark.slow
def test_every_page_fills_and_a_cost_moves_the_operating_point(user):
    user.open(study_of(*gaussian_sample(), estimators=["cv"]))
    click_button(user.show("compare"), "kNN")
    user.results()
    user.pages["compare"].show_section("Other estimators of the error")
    user.wait(lambda: user.pages["compare"].table.view.table.headings == ("Estimator", "OBC", "kNN"))
    user.wait(lambda: user.pages["compare"].robustness.view.chart)
    accuracy = user.show("accuracy")

    def sensitivity():
        user.wait(lambda: user.window.live.extra("roc") and not accuracy.roc.is_dimmed)
        return accuracy.roc.view.chart.marks[-1].y[0]

    before = sensitivity()
    user.enter(user.class_mix.costs.fields["disease", 0], "6")
    assert sensitivity() > before + 5


@pytest.mark.slow
def test_practice_hides_the_truth_until_it_is_revealed(user):
    def start(dialog):
        assert not any(form.isVisible() for form in dialog.findChildren(LabForm))
        click_button(dialog, "Start")

    user.expect(start)
    user.trigger("practice")
    user.press("Ctrl+D", "Ctrl+D")
    truth = user.docks.result.truth.view
    assert len(user.study.specimens) == 12 and user.results().bayes_error
    assert not truth.isVisible() and "Bayes classifier" not in user.overlay()
    assert "True error" not in user.docks.result.details.errors.table.headings
    user.press("Ctrl+T")
    user.wait(truth.isVisible)
    user.show("result")
    assert truth.table.headings[-1] == "True error"
    assert not truth.findChild(QTableWidget).horizontalScrollBar().maximum()
    assert "Bayes classifier" in user.overlay() and "was simulated" in user.window.status.counts.text()


def test_switching_to_dark_keeps_all_text_readable(user):
    user.open(study_of(*gaussian_sample(4)))
    user.results()
    for name, dark in (("dark", True), ("light", False)):
        theme.apply(name)
        user.wait(lambda dark=dark: (user.canvas.backgroundBrush().color().lightness() < 100) == dark)
        inks = [
            label.palette().color(label.foregroundRole())
            for label in user.window.findChildren(Text)
            if label.isVisible() and label.isEnabled()
        ]
        inks.append(user.canvas.item.getAxis("left").textPen().color())
        assert len(inks) > 5 and all(
            abs(ink.lightness() - user.window.palette().window().color().lightness()) > 100 for ink in inks
        )


def test_the_default_layout_fits_a_small_laptop(user):
    assert user.window.minimumSizeHint().width() < 1366 and user.window.minimumSizeHint().height() < 700
    assert user.canvas.rect().contains(user.canvas.mapFrom(user.window, user.window.rect().center()))


def test_an_unexpected_error_is_shown_logged_and_survived(user, tmp_path):
    user.click_two_classes()
    before = user.study
    report_exception(user.window, KeyError("<b>odd</b>"))
    dialog = user.window.findChild(CrashDialog)
    assert "<b>odd</b>" in dialog.details.toPlainText() in (tmp_path / "home" / "errors.log").read_text()
    assert user.study is before and dialog.windowModality() == Qt.WindowModality.NonModal
    dialog.close()
