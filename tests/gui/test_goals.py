import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtGui import QGuiApplication

from bayesgui import plan


@pytest.mark.slow
def test_a_goal_is_filled_in_and_its_cut_off_taken_and_the_look_recorded(user):
    user.open(study_of(*gaussian_sample(50, 1, 2)))
    page = user.show("stopping")
    assert page.goal.fields["rates", "sensitivity"].isVisible() and user.results().verdict.probability is None
    user.enter(page.goal.fields["rates", "sensitivity"], "120")
    assert "between 0 and 100" in page.goal.problem.text()
    user.enter(page.goal.fields["rates", "sensitivity"], "88")
    user.enter(page.goal.fields["rates", "specificity"], "50")
    before = user.results().verdict.probability
    assert user.study.settings.stopping.goal == {"sensitivity": 0.88, "specificity": 0.5}
    user.wait(lambda: page.offer.isVisible() and page.history.view.chart and not page.history.is_dimmed)
    assert page.history.view.chart.y_label == "Probability (%)" and page.criteria.view.table.title == "The goal"
    click_button(page, "Use that cut-off")
    assert user.results().verdict.probability > before
    user.wait(page.record.isEnabled)
    click_button(page, "Record this look")
    user.wait(lambda: page.looks.table)
    assert page.looks.table.rows[0][1] == "control: 50; disease: 50"
    user.choose(page.goal.form, "Four limits")
    assert user.results().verdict.probability is None and "RMS" in page.goal.remark.text()
    user.choose(page.goal.form, "good enough")
    assert user.study.settings.stopping.goal == {"sensitivity": 0.88, "specificity": 0.5}


@pytest.mark.slow
def test_a_study_is_planned_before_its_first_specimen(user):
    sizing = user.show("stopping").sizing
    user.wait(lambda: sizing.sizing)
    user.choose(sizing.goal.form, "precisely")
    user.wait(lambda: sizing.sizing.rule.goal == {"within": 0.05})
    user.choose(sizing.goal.form, "AUC")
    user.enter(sizing.goal.fields["auc", "auc"], "0.75")
    user.choose(sizing.source, "An AUC")
    user.wait(lambda: ("auc", 0) in sizing.numbers.fields)
    user.enter(sizing.numbers.fields["auc", 0], "0,87")
    user.wait(lambda: sizing.sizing.expected.auc < 0.9 and sizing.exports[0].isEnabled())
    click_button(sizing, "Copy a paragraph")
    expected = plan({"auc": 0.75, "near_miss": 0.05}, {"auc": 0.87})["protocol"].replace("'positive'", "'disease'")
    assert QGuiApplication.clipboard().text() == expected.replace("'negative'", "'control'")
    user.choose(sizing.source, "pilot")
    user.wait(lambda: "no specimens" in sizing.answer.text())


@pytest.mark.slow
def test_an_adopted_plan_follows_the_study_through_its_batches(user, tmp_path):
    sizing = user.show("stopping").sizing
    user.enter(sizing.goal.fields["rates", "sensitivity"], "80")
    user.enter(sizing.goal.fields["near_miss", "batch"], "20")
    user.wait(lambda: sizing.exports[0].isEnabled() and sizing.sizing.rule.batch == 20)
    user.pick(sizing.exports[0].menu(), "Stopping early")
    rule = user.study.settings.stopping
    assert (rule.near_miss, rule.largest) == (0.05, sizing.sizing.early.largest) and rule.plan.design == rule.design
    rows = [
        f"S{at},{x:.4f},{('control', 'disease')[y]}"
        for at, ((x,), y) in enumerate(zip(*gaussian_sample(20, 1), strict=True))
    ]
    user.pick_file(path := tmp_path / "sheet.csv")
    for size in (20, 40):
        path.write_text("\n".join(["Sample,IL6,Group", *rows[:size]]))
        user.expect("Import")
        user.trigger("append")
    page = user.show("stopping")
    user.wait(lambda: f"up to {rule.largest}" in page.progress.text() and page.progress_bar.value() == 40)
    assert [sum(look.counts.values()) for look in user.study.looks] == [20, 40]
    user.trigger("undo")
    assert (len(user.study.specimens), len(user.study.looks)) == (20, 1)
