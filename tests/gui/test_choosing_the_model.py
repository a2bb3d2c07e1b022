import pytest
from making import gaussian_sample, study_of

from bayesgui._core.gaussian_priors import LabTerms


def test_the_result_panel_names_the_classifier_and_chooses_another(user):
    user.open(study_of(*gaussian_sample()))
    choice = user.window.docks.result.rates.classifier
    user.wait(lambda: choice.currentText() == "Optimal Bayesian classifier")
    user.choose(choice, "Logistic regression")
    user.wait(lambda: list(user.results().classifiers) == ["logistic", "obc"])
    assert user.results().lead == "logistic"


@pytest.mark.slow
def test_the_number_of_markers_can_be_left_to_the_program(user):
    X, y = gaussian_sample(15, 8, 0)
    X[:, 3] += 6 * y
    user.open(study_of(X, y))
    page = user.show("compare")
    page.show_section("How many markers")
    user.wait(lambda: page.take_panel.button.isVisible())
    page.take_panel.button.click()
    user.wait(lambda: user.results().features == [user.study.feature_names[3]])


def test_one_spread_for_all_markers_is_typed_once(user):
    user.open(study_of(*gaussian_sample()))
    dock = user.window.docks.prior
    user.window.docks.reveal("prior")
    user.wait(lambda: dock.model.count())
    user.choose(dock.model, "Stated by you")
    user.choose(dock.structure, "Independent, and all of one spread")
    dock.beliefs.lab._set_feature(1, 1, 3.0)
    assert LabTerms.of(user.results().prior.gaussians[0].classes[0]).spread == pytest.approx([3, 3])
