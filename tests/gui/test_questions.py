"""Questions and findings, by the window's own controls."""

import numpy as np
import pandas as pd
import pytest
from driver import click_button
from making import first_study
from PySide6.QtGui import QGuiApplication

from bayesgui._formats.tables.reader import read_text
from bayesgui._study import edits

RNG = np.random.default_rng(0)
DEAD = np.arange(40) % 2
TABLE = pd.DataFrame((10 + RNG.standard_normal((40, 3)) + DEAD[:, None]).round(2), columns=["IL6", "CRP", "TNF"])
TABLE["Group"] = np.where(DEAD, "dead", "alive")
FOLLOWED = TABLE.assign(FU_months=(RNG.uniform(1, 30, 40) + 25 * (1 - DEAD)).round(1))


def study_of(frame):
    return first_study(read_text(frame.to_csv(index=False)))


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "role"), [(None, "ignore"), ("An outcome", "ignore"), ("It is a cov", "covariate")])
def test_the_preview_asks_with_the_safer_answer_chosen(user, tmp_path, answer, role):
    def reply(dialog):
        (choice,) = dialog.questions.choices
        assert choice.currentText() == "It is the follow-up time"
        if answer:
            user.choose(choice, answer)
        click_button(dialog, "Import")

    FOLLOWED.to_csv(tmp_path / "t.csv", index=False)
    user.expect(reply)
    user.window.files.open(tmp_path / "t.csv")
    assert user.results().verdict
    assert user.study.features[-1].role == role
    assert bool(user.study.settings.follow_up) == (answer is None)
    assert user.study.settings.prevalence == ("sample" if answer is None else None)


@pytest.mark.slow
def test_the_result_panel_gives_no_number_and_no_figure_until_its_question_is_answered(user):
    user.open(study_of(FOLLOWED))
    dock = user.show("result")
    user.wait(lambda: "no number" in dock.headline.message.text())
    assert not dock.headline.sentence.isVisible()
    user.expect("OK")
    user.window.exports.copy_figure()
    assert "FU_months" in user.messages[0]
    click_button(dock, "Leave it out")
    user.wait(dock.headline.sentence.isVisible)


def test_a_batch_in_other_units_is_asked_about_as_it_is_added(user, tmp_path):
    def add_and_give_up(dialog):
        click_button(dialog, "Import")
        assert dialog.problem.text() == "Nothing was added."
        dialog.reject()

    user.open(study := study_of(TABLE))
    TABLE.assign(IL6=TABLE.IL6 * 1000, CRP=TABLE.CRP + 0.003).to_csv(tmp_path / "later.csv", index=False)
    user.expect(add_and_give_up, "Do not use the table")
    user.window.imports.append(tmp_path / "later.csv")
    assert user.study is study


@pytest.mark.slow
def test_a_copied_table_has_the_findings_beneath_it(user):
    user.open(study_of(TABLE.assign(Plate=DEAD)))
    user.results()
    view = user.show("result").details.errors
    user.wait(lambda: view.table and view.table.findings)
    view._cells.copy()
    assert QGuiApplication.clipboard().text().splitlines()[-1].startswith("Not to be relied on: Plate")


@pytest.mark.slow
def test_undoing_a_try_on_the_validation_specimens_does_not_forget_it(user):
    study = study_of(TABLE.assign(Cohort=np.where(np.arange(40) % 4 < 2, "first", "second")))
    user.open(edits.configure(study, validate_on={"column": "Cohort", "values": ["second"]}))
    for feature in (0, 1):
        user.show("columns").use([feature], False)
        user.trigger("undo")
    assert [warning.facts for warning in user.results().warnings if warning.code == "validation_reused"] == [
        {"count": 3}
    ]
