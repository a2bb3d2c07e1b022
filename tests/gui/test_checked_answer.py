"""The controls that belong to the checked estimate, to priors on a log scale and to the positive class."""

import math

import numpy as np
import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from bayesgui._core.gaussian_priors import LabTerms
from bayesgui._gui.widgets.table import TableView
from bayesgui._presenting.sentences import answer_sentence


def written(path, points, labels, names=("control", "disease")):
    rows = [f"{x},{y},{names[label]}" for (x, y), label in zip(points, labels, strict=True)]
    path.write_text("\n".join(["Marker 1,Marker 2,group", *rows]), "utf-8")
    return path


def concentrations(per_class=30, seed=0):
    X, y = gaussian_sample(per_class, seed=seed)
    return np.column_stack([10 * np.exp(X[:, 0]), X[:, 1]]), y


def mostly_undetected():
    X, y = gaussian_sample(60)
    return study_of(np.maximum(X, 1) - 3, y)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "picked", "offered", "positive"),
    [
        (("sepsis", "Контроль"), None, "sepsis", "sepsis"),
        (("1", "2"), None, "(a guess)", None),
        (("1", "2"), "1", "(a guess)", "1"),
    ],
)
def test_the_import_asks_for_the_positive_class_and_enter_confirms_no_guess(
    user, tmp_path, names, picked, offered, positive
):
    def answer(dialog):
        assert dialog.positive.isVisible() and offered in dialog.positive.currentText()
        if picked:
            dialog.positive.setCurrentIndex(index := dialog.positive.findText(picked))
            dialog.positive.activated.emit(index)
        click_button(dialog, "Import")

    user.expect(answer)
    user.window.files.open(written(tmp_path / "serum.csv", *gaussian_sample(), names))
    assert user.study.settings.positive_class == positive and user.results().positive_is_guess == (positive is None)


@pytest.mark.slow
def test_a_class_that_is_not_compared_cannot_be_the_positive_one(user, tmp_path):
    def answer(dialog):
        assert dialog.positive.currentText() == "cancer"
        dialog.classes.list.findItems("cancer", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Unchecked)
        QApplication.processEvents()
        assert dialog.positive.findText("cancer") < 0
        click_button(dialog, "Import")

    user.expect(answer)
    user.window.files.open(written(tmp_path / "a.csv", *gaussian_sample(classes=3), ("cancer", "polyp", "healthy")))
    assert user.results().positive_class == "polyp"


@pytest.mark.slow
def test_a_logged_feature_is_stated_as_a_median_and_a_fold(user):
    user.open(study_of(*concentrations()))
    dock = user.show("prior")
    user.choose(dock.model, "Stated")
    user.wait(dock.beliefs.lab.log_note.isVisible)
    fields, name = dock.beliefs.lab.features.fields, dock.beliefs.class_choice.key
    for place, text in ((0, "20"), (1, "3")):
        user.enter(fields[0, place], text)
    stated = user.study.settings.prior
    terms = LabTerms.of(stated.classes[name].to_belief())
    assert stated.logged == ("Marker 1",) and user.results().logged_features == ["Marker 1"]
    assert (terms.typical[0], terms.spread[0]) == pytest.approx((math.log(20), math.log(3)))
    user.enter(fields[0, 1], "0.5")
    assert user.study.settings.prior is stated and "above 1" in dock.beliefs.lab.features.problem.text()


@pytest.mark.slow
def test_a_pilot_shows_its_worth_and_the_studys_own_file_is_no_pilot(user, tmp_path):
    def is_refused(dialog):
        click_button(dialog, "Import")
        assert "count twice" in dialog.problem.text()
        dialog.reject()

    user.open(study := study_of(*concentrations()))
    user.pick_file(written(tmp_path / "own.csv", *concentrations()))
    user.expect(is_refused)
    user.trigger("pilot")
    assert user.study is study
    user.pick_file(written(tmp_path / "pilot.csv", *concentrations(12, seed=1)))
    user.expect("Import")
    user.trigger("pilot")
    tug = user.docks.prior.tug
    user.wait(lambda: "count for about" in tug.pilot.text())
    assert tug.view.isVisible()
    assert tug.pilot.text() in user.docks.result.headline.beside.text()
    assert {"control, pilot", "disease, pilot"} <= set(user.overlay())


@pytest.mark.slow
def test_trusting_the_model_makes_the_papers_estimate_the_answer(user):
    user.open(mostly_undetected())
    checked, headline = user.results(), user.docks.result.headline
    user.wait(lambda: headline.sentence.text() == answer_sentence(checked))
    click_button(user.show("prior"), "Trust the model")
    trusted = user.results()
    user.wait(lambda: headline.sentence.text() == answer_sentence(trusted) != answer_sentence(checked))
    alone = checked.headline.model_only.overall
    assert trusted.headline.estimate.overall.mean == pytest.approx(alone.mean, abs=0.002)
    user.trigger("undo")
    user.wait(lambda: not user.docks.prior.trust.isChecked())


def test_compare_shows_the_papers_estimate_beside_the_checked_one(user):
    def rows():
        tables = [each.table for each in page.findChildren(TableView) if each.isVisible()]
        return {cells[0]: cells[1] for table in tables for cells in table.rows}

    user.open(mostly_undetected())
    headline, page = user.results().headline, user.show("compare")
    page.show_section("Other estimators of the error")
    user.wait(lambda: "Checked" in rows())
    shown = [float(rows()[title].split("%")[0]) / 100 for title in ("Checked", "Model only")]
    assert shown == pytest.approx([headline.estimate.overall.mean, headline.model_only.overall.mean], abs=0.005)
    assert abs(shown[0] - shown[1]) > 0.01


def test_a_feature_that_follows_from_others_is_dropped_by_its_button(user):
    X, y = gaussian_sample(30)
    user.open(study_of(np.column_stack([X, X.sum(axis=1)]), y))
    user.results()
    user.wait(lambda: not user.docks.result.findings.is_dimmed)
    click_button(user.docks.result, "1 note")
    click_button(user.docks.result, "Drop Marker 3")
    user.docks.result.findings.fold.heading.setChecked(False)
    results = user.results()
    assert results.features == ["Marker 1", "Marker 2"] and not results.warnings
