import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from bayesgui._editing.examples import load_example
from bayesgui._study import edits


def titles(page):
    return [page.sections.tabText(at) for at in range(page.sections.count()) if page.sections.isTabVisible(at)]


def test_a_study_without_covariates_shows_nothing_of_them(user):
    user.open(study_of(*gaussian_sample()))
    page = user.show("accuracy")
    user.wait(lambda: titles(page)[-1] == "Validation")
    user.open(load_example("age"))
    user.show("accuracy")
    user.wait(lambda: titles(page)[-1] == "Covariates")


@pytest.mark.slow
def test_the_warning_leads_to_the_chart_and_can_be_answered_and_undone(user):
    user.open(load_example("age"))
    assert user.results().verdict.code == "unreliable"
    user.settle()
    click_button(user.window.docks.result, "Show me")
    sections = user.window.pages.accuracy.covariates
    user.wait(lambda: "may come from Age" in sections.answer.text.text())
    click_button(user.window.docks.result, "Age follows from the disease")
    user.wait(lambda: len(sections.adjusting.findChildren(QComboBox)) == 2)
    age, sex = sections.adjusting.findChildren(QComboBox)
    user.wait(lambda: age.currentText() == "Follows from the disease")
    assert user.results().verdict.code != "unreliable"
    user.choose(age, "Adjust for it")
    user.choose(sex, "Do not adjust")
    assert user.results().covariates.adjustment.names == ("Age",)


@pytest.mark.slow
def test_a_subgroup_is_ticked_and_cut_where_the_user_types(user):
    user.open(edits.configure(load_example("age"), subgroups=()))
    page = user.show("accuracy")
    page.show_section("Subgroups")
    controls, table = page.covariates.splitting, page.covariates.table.view
    user.wait(lambda: controls.findChildren(QLineEdit))
    user.enter(controls.findChild(QLineEdit), "50, 65")
    controls.findChildren(QCheckBox)[1].click()
    expected = ["Age", "≤ 50", "> 50, ≤ 65", "> 65", "Sex", "F", "M"]
    user.wait(lambda: table.table and [row[0].strip() for row in table.table.rows] == expected)


@pytest.mark.slow
@pytest.mark.parametrize("features", [[2], [0, 2], [0, 1, 2]])
def test_the_plot_draws_a_classifier_with_categories(user, features):
    user.open(edits.use_features(load_example("age"), features))
    assert "(Sex is M)" in user.results().terms and user.overlay()
