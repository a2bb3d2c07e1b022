import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of

from bayesgui._assessing.assess import Method
from bayesgui._core.lab_terms import LabTerms
from bayesgui._fitting.prior_editing import prior_from_unused_features, state_beliefs
from bayesgui._fitting.sample import Sample
from bayesgui._presenting.sentences import answer_of
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior


def warnings_of(study):
    return {each.code: each for each in results_of(study).warnings}


def with_stated_prior(study, centres, worth=20):
    beliefs = [LabTerms(np.full(2, centre), np.ones(2), np.eye(2), worth, worth).to_belief() for centre in centres]
    return state_beliefs(study, [0, 1], dict(zip(study.class_names, beliefs, strict=True)), shared=False)


def test_clean_samples_seldom_warn():
    studies = [study_of(*gaussian_sample(25, 1 + seed % 4, 2.5, seed=seed)) for seed in range(40)]
    assert sum(bool(warnings_of(study)) for study in studies) <= 4


def test_a_prior_in_conflict_is_serious_and_one_click_from_mended():
    study = study_of(*gaussian_sample())
    assert not warnings_of(with_stated_prior(study, (0.0, 1.4)))
    wrong = with_stated_prior(study, (0.0, 4.0))
    caution = warnings_of(wrong)["prior_conflict"]
    assert "'disease'" in caution.message and results_of(wrong).verdict.code == "unreliable"
    assert not warnings_of(caution.remedy.edit(wrong))


def test_skew_is_mended_by_a_log_scale():
    X, y = gaussian_sample(40)
    X[:, 0] = np.exp(X[:, 0])
    study = edits.set_scale(study_of(X, y), 0, "linear")
    caution = warnings_of(study)["skewed"]
    assert "Marker 1" in caution.message and "skewed" not in warnings_of(caution.remedy.edit(study))


def test_heavy_tails_are_told_from_skew():
    X, y = gaussian_sample(100)
    X[:, 1] = np.tile([1, -1], 100) * np.repeat(np.random.default_rng(1).standard_t(3, 100), 2)
    assert "Marker 2" in warnings_of(study_of(X, y))["heavy_tails"].message


def test_an_outlier_is_named():
    X, y = gaussian_sample()
    X[7, 0] -= 12
    caution = warnings_of(edits.name_specimens(study_of(X, y), [7], ["P-07"]))["outliers"]
    assert "P-07" in caution.message and caution.specimens == (7,)


def test_ties_at_a_detection_limit_are_told_from_rounding():
    X, y = gaussian_sample(40)
    assert "ties" not in warnings_of(study_of(np.round(X), y))
    assert "Marker 1 at 0" in warnings_of(study_of(np.maximum(X, [0, -9]), y))["ties"].message


def test_repeated_ids_are_serious():
    caution = warnings_of(edits.name_specimens(study_of(*gaussian_sample()), [1, 5], ["a", "a"]))["repeated_ids"]
    assert caution.serious and caution.specimens == (1, 5)


def test_too_few_specimens_for_the_features_is_serious():
    study = study_of(*gaussian_sample(8, 9, 4))
    caution = warnings_of(study)["few_specimens"]
    assert caution.serious and len(Sample.of(caution.remedy.edit(study)).features) == 4


def test_a_flat_prior_cannot_say_stop_on_a_small_sample():
    assert results_of(study_of(*gaussian_sample(15, 5, 5), prior=FlatPrior())).verdict.code == "unreliable"


def test_noise_is_called_noise():
    assert "no_signal" in warnings_of(study_of(*gaussian_sample(30, distance=0)))


def test_a_firm_prior_that_the_specimens_do_not_bear_out_differs_from_cross_validation():
    study = with_stated_prior(study_of(*gaussian_sample(40, distance=0)), (-1.0, 1.0), worth=3000)
    assert warnings_of(study)["cross_validation_differs"].serious and warnings_of(study)["no_signal"].serious


def test_many_specimens_left_out_are_reported_by_row_and_only_while_the_feature_is_in_use():
    X, y = gaussian_sample()
    X[:8, 1] = np.nan
    study = study_of(X, y)
    assert "left_out" in warnings_of(study)
    assert [(each.row, each.reason) for each in results_of(study).skipped][-1] == (8, "Marker 2 is missing")
    assert not results_of(edits.use_features(study, [0])).skipped


@pytest.mark.parametrize("picked", [False, True])
def test_features_chosen_on_noise_do_not_fool_the_headline(picked):
    study = study_of(*gaussian_sample(20, 1000, 0), select_top=4)
    if picked:
        study = edits.pick_features(study, Sample.of(study).features.tolist()[1:], seeing_ranks=True)
    results = results_of(study)
    low, high = results.headline.estimate.overall.interval
    assert results.headline.method is Method.RESAMPLED and low < 0.5 < high
    assert results.classifiers["obc"].error.overall.interval[1] < 0.5
    assert "optimistic" in next(each.message for each in results.warnings if each.code == "selection")


def test_a_stated_prior_does_not_switch_off_the_correction_for_selection():
    study = study_of(*gaussian_sample(20, 300, 0), select_top=3)
    results = results_of(prior_from_unused_features(study, Sample.of(study).features.tolist()))
    assert results.headline.method is Method.RESAMPLED and results.headline.estimate.overall.interval[1] > 0.5


def test_one_typo_cannot_make_the_answer_look_good():
    X, y = gaussian_sample(40, distance=1.3)
    X[5, 0] = 999
    assert answer_of(results_of(study_of(X, y))).startswith("Not to be relied on")


def test_a_feature_that_repeats_the_class_ranks_first():
    X, y = gaussian_sample(features=4)
    assert Sample.of(study_of(np.column_stack([X, y]), y, select_top=1)).features.tolist() == [4]


def test_a_feature_that_no_specimen_has_is_named():
    X, y = gaussian_sample()
    assert "40 of 40 lack Marker 2" in results_of(study_of(X * [1, np.nan], y)).problem


def test_keeping_the_best_of_picked_features_still_allows_for_the_picking():
    study = study_of(*gaussian_sample(15, 2000, 0), select_top=10)
    picked = edits.pick_features(study, Sample.of(study).features.tolist(), seeing_ranks=True)
    fix = warnings_of(picked)["few_specimens"].remedy
    results = results_of(fix.edit(picked))
    assert (fix.label, results.selected_from) == ("Keep the best 9", 2000)
    assert results.headline.estimate.overall.interval[1] > 0.5
