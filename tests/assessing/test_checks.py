import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import gaussian_sample, results_of, study_of

from bayesgui._api.classifier import OptimalBayesianClassifier
from bayesgui._assessing.assess import Method
from bayesgui._core.gaussian_priors import LabTerms
from bayesgui._editing.priors import prior_from_unused_features, state_beliefs
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._presenting.classifier_tables import estimator_table
from bayesgui._presenting.stopping_words import verdict_reason
from bayesgui._presenting.warning_words import message_of
from bayesgui._reviewing.rows import copies
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior
from bayesgui._study.recipe_edits import set_recipes


def warnings_of(study):
    return {each.code: each for each in results_of(study).warnings}


def with_stated_prior(study, centres, worth=20):
    beliefs = [LabTerms(np.full(2, centre), np.ones(2), np.eye(2), worth, worth).to_belief() for centre in centres]
    study = edits.configure(study, trust_model=True)
    return state_beliefs(study, [0, 1], dict(zip(study.class_names, beliefs, strict=True)), shared=False)


@pytest.mark.slow
def test_clean_samples_seldom_warn():
    studies = [study_of(*gaussian_sample(25, 1 + seed % 4, 2.5, seed=seed)) for seed in range(40)]
    assert sum(bool(warnings_of(study)) for study in studies) <= 4


def test_a_prior_in_conflict_is_serious_and_one_click_from_mended():
    study = study_of(*gaussian_sample())
    assert not warnings_of(with_stated_prior(study, (0.0, 1.4)))
    wrong = with_stated_prior(study, (0.0, 4.0))
    warning = warnings_of(wrong)["prior_conflict"]
    assert "'disease'" in message_of(warning) and results_of(wrong).verdict.code == "unreliable"
    assert not warnings_of(warning.remedy.edit(wrong))


def test_skew_is_mended_by_a_log_scale():
    X, y = gaussian_sample(40)
    X[:, 0] = np.exp(X[:, 0])
    study = edits.set_scale(study_of(X, y), 0, "linear")
    warning = warnings_of(study)["skewed"]
    assert "Marker 1" in message_of(warning) and "skewed" not in warnings_of(warning.remedy.edit(study))


def test_heavy_tails_are_told_from_skew():
    X, y = gaussian_sample(100)
    X[:, 1] = np.tile([1, -1], 100) * np.repeat(np.random.default_rng(1).standard_t(3, 100), 2)
    assert "Marker 2" in message_of(warnings_of(study_of(X, y))["heavy_tails"])


def test_an_outlier_is_named():
    X, y = gaussian_sample()
    X[7, 0] -= 12
    warning = warnings_of(edits.name_specimens(study_of(X, y), [7], ["P-07"]))["outliers"]
    assert "P-07" in message_of(warning) and warning.specimens == (7,)


def test_ties_at_a_detection_limit_are_told_from_rounding():
    X, y = gaussian_sample(40)
    assert "ties" not in warnings_of(study_of(np.round(X), y))
    assert "Marker 1 at 0" in message_of(warnings_of(study_of(np.maximum(X, [0, -9]), y))["ties"])


def test_repeated_ids_are_serious():
    warning = warnings_of(edits.name_specimens(study_of(*gaussian_sample()), [1, 5], ["a", "a"]))["repeated_subjects"]
    assert warning.serious


@pytest.mark.slow
def test_too_few_specimens_for_the_features_is_serious():
    assert "few_specimens" not in warnings_of(study_of(*gaussian_sample(8, 20, 4)))
    study = study_of(*gaussian_sample(8, 21, 4))
    warning = warnings_of(study)["few_specimens"]
    assert warning.serious and len(Sample.of(warning.remedy.edit(study)).features) == 4


def test_a_marker_that_was_never_detected_is_left_out_of_a_panel():
    X, y = gaussian_sample(features=3)
    with_constant = study_of(np.insert(X, 1, 0.5, axis=1), y)
    assert warnings_of(with_constant)["constant_feature"].facts == {"names": with_constant.feature_names[1]}
    found, expected = (results_of(each).headline.estimate.overall.mean for each in (with_constant, study_of(X, y)))
    assert found == pytest.approx(expected)
    one, other = (
        OptimalBayesianClassifier().fit(each, y).predict_proba(each) for each in (X, np.insert(X, 1, 0, axis=1))
    )
    assert one == pytest.approx(other)


def test_a_flat_prior_cannot_say_stop_on_a_small_sample():
    assert (
        results_of(study_of(*gaussian_sample(15, 5, 5), prior=FlatPrior(), trust_model=True)).verdict.code
        == "unreliable"
    )


def test_noise_is_called_noise():
    assert "no_signal" in warnings_of(study_of(*gaussian_sample(30, distance=0)))


def test_a_firm_prior_that_the_specimens_do_not_bear_out_differs_from_cross_validation():
    study = with_stated_prior(study_of(*gaussian_sample(40, distance=0)), (-1.0, 1.0), worth=3000)
    assert warnings_of(study)["cross_validation_differs"].serious and warnings_of(study)["no_signal"].serious


def test_many_specimens_left_out_are_reported_by_row_and_only_while_the_feature_is_in_use():
    X, y = gaussian_sample()
    X[:8, 1] = np.nan
    study = set_recipes(study_of(X, y), complete_only=True)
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
    assert results.headline.model_only.overall.interval[1] < 0.5
    assert results.classifiers["obc"].error is results.headline.estimate and not results.is_optimistic
    assert "optimistic" in next(message_of(each) for each in results.warnings if each.code == "selection")


def test_a_stated_prior_does_not_switch_off_the_correction_for_selection():
    study = study_of(*gaussian_sample(20, 300, 0), select_top=3)
    results = results_of(prior_from_unused_features(study, Sample.of(study).features.tolist()))
    assert results.headline.method is Method.RESAMPLED and results.headline.estimate.overall.interval[1] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("wild", [999, -99, 1e-6, 1e9])
@pytest.mark.parametrize("name", ["obc", "lda", "qda", "logistic"])
def test_one_typo_is_named_and_swings_neither_the_boundary_nor_the_answer(name, wild):
    (X, y), new = gaussian_sample(40, distance=1.8), gaussian_sample(500, distance=1.8, seed=1)[0] + 10
    clean = study_of(X + 10, y, classifiers=[name])
    spoilt = edits.set_values(clean, [5], [0], [wild])
    calls = [
        (sample := Sample.of(each)).decision_rule(sample.fit(name)).predict(new).labels for each in (clean, spoilt)
    ]
    before, after = results_of(clean), results_of(spoilt)
    assert np.mean(calls[0] != calls[1]) < 0.06
    assert after.headline.estimate.overall.mean == pytest.approx(before.headline.estimate.overall.mean, abs=0.03)
    assert not after.is_doubtful and any(each.specimens == (5,) for each in after.warnings)


def test_a_feature_that_repeats_the_class_ranks_first():
    X, y = gaussian_sample(features=4)
    assert Sample.of(study_of(np.column_stack([X, y]), y, select_top=1)).features.tolist() == [4]


def test_a_feature_that_no_specimen_has_is_named():
    X, y = gaussian_sample()
    study = study_of(X * [1, np.nan], y)
    assert results_of(study).unmeasured == ["Marker 2"]
    assert "40 of 40 lack Marker 2" in results_of(set_recipes(study, complete_only=True)).problem


@pytest.mark.slow
def test_keeping_the_best_of_picked_features_still_allows_for_the_picking():
    study = study_of(*gaussian_sample(15, 2000, 0), select_top=40)
    picked = edits.pick_features(study, Sample.of(study).features.tolist(), seeing_ranks=True)
    fix = warnings_of(picked)["few_specimens"].remedy
    results = results_of(fix.edit(picked))
    assert (fix.label, results.selected_from) == ("Keep the best 9", 2000)
    assert results.headline.estimate.overall.interval[1] > 0.5


def test_skew_and_ties_void_a_verdict_only_where_the_model_is_trusted():
    X, y = gaussian_sample(150, distance=4)
    study = study_of(np.c_[np.maximum(X[:, 0], 1), np.exp(2 * X[:, 1]) - 9], y)
    assert {"skewed", "ties"} <= set(warnings_of(study)) and results_of(study).verdict.code == "stop"
    assert results_of(edits.configure(study, trust_model=True)).verdict.code == "unreliable"


def test_a_trusted_model_that_the_specimens_contradict_is_serious_and_quotes_the_figure_of_compare():
    X, y = gaussian_sample(200, distance=6)
    X += 40 * (np.arange(400) % 25 == 0)[:, None] * y[:, None]  # a long tail
    study = study_of(X, y, prior=FlatPrior(), trust_model=True)
    results, warning = results_of(study), warnings_of(study)["cross_validation_differs"]
    (_, shown), *_ = (row for row in estimator_table(results).rows if row[0] == "Checked")
    assert warning.serious and shown.split()[0] in message_of(warning)
    assert results_of(warning.remedy.edit(study)).verdict.code == "stop"


@pytest.mark.parametrize(("features", "times"), [(2, 2), (2, 3), (1, 2), (6, [1] * 8 + [4] * 8)])
def test_copied_rows_are_a_question_and_one_click_from_mended(features, times):
    X, y = gaussian_sample(8, features)
    study = study_of(np.repeat(X.round(3), times, axis=0), np.repeat(y, times))
    (question,) = results_of(study).questions
    assert results_of(question.answered(study, is_yes=True)).sample_size == 16


@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from([10, 40, 200]), st.sampled_from([0.5, 1, 2]))
def test_coarse_scores_and_undetected_markers_are_no_copies(seed, features, per_class, step):
    X, y = gaussian_sample(per_class, features, seed=seed)
    alike = X + X[:, :1]
    for points in (np.round(X / step), np.round(alike / step), np.where(alike[:, :1] < 2.5, 0, np.exp(X))):
        assert not list(copies(study_of(points, y)))


@pytest.mark.parametrize("derive", [lambda a, b: a * b / 405, lambda a, b: a + 2 * b, lambda a, b: (a / b).round(3)])
def test_a_feature_that_follows_from_others_is_named_with_a_button_to_drop_it(derive):
    X, y = gaussian_sample(features=4)
    X = np.exp(X / 2)
    study = study_of(np.column_stack([X[:, :3], derive(X[:, 0], X[:, 2]), X[:, 3]]), y)
    warning = warnings_of(study)["dependent_feature"]
    assert message_of(warning).startswith("Marker 4 follows almost exactly from Marker 1 and Marker 3,")
    assert not warning.serious and warning.remedy.edit(study).used_features == (0, 1, 2, 4)


def test_features_that_are_only_alike_or_wild_together_do_not_follow_from_each_other():
    X, y = gaussian_sample()
    assert "dependent_feature" not in warnings_of(study_of(np.c_[X[:, 0], X[:, 0] + 0.1 * X[:, 1]], y))
    X[3] = 5000
    assert "dependent_feature" not in warnings_of(study_of(X, y))


def test_a_verdict_that_rests_mostly_on_the_prior_says_so():
    few, many = (
        results_of(with_stated_prior(study_of(*gaussian_sample(per_class, distance=3)), (0.0, 2.1), worth=40))
        for per_class in (6, 50)
    )
    assert few.verdict.code == many.verdict.code == "stop"
    assert "mostly on the prior" in verdict_reason(few) and "prior" not in verdict_reason(many)


def test_a_prior_from_unused_features_needs_one_in_use():
    with pytest.raises(InputError, match="a feature in use"):
        prior_from_unused_features(study_of(*gaussian_sample(10, 30)), [])
