"""The product's promise, on generated data whose true error is counted on a large fresh sample."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from scipy import stats

from bayesgui._assessing.assess import Assessment, assess_precisely, checking_folds, cross_validated
from bayesgui._assessing.resampling import Refittable, error_of, splits_of
from bayesgui._core.estimation.refinement import ROUGH_EFFORT
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished, returned
from bayesgui._study import edits


def skewed(X, y, rng):
    return rng.exponential(1, X.shape) - 2 + y[:, None]  # negative, so no logarithm can mend it


def tied(X, y, rng):
    return np.where(rng.random(X.shape) < 0.25, 0, np.exp(0.6 * X + 2).round())


def contaminated(X, y, rng):
    """Far apart, but some are mislabelled and some mistyped."""
    mixed_up = np.where(rng.random(len(y)) < 0.08, 1 - y, y)
    return (rng.standard_normal(X.shape) + 4 * mixed_up[:, None] + 9) * np.where(rng.random(X.shape) < 0.01, 10, 1)


def gaussian(X, y, rng):
    return X


def noise(X, y, rng):
    return rng.standard_normal(X.shape)


def derived(X, y, rng):
    """The last is the sum of two others, but for rounding. QDA's boundary hangs on that rounding."""
    return np.column_stack([X, X[:, 0] + X[:, 1] + 1e-3 * (1 + y) * rng.standard_normal(len(y))])


def unequal(X, y, rng):
    return X * (1 + 0.8 * y[:, None])


def drawn(shape, per_class, features, seed):
    X, y = gaussian_sample(per_class, features, seed=seed)
    return shape(X, y, np.random.default_rng([seed, 1])), y


class SizingOutcome(NamedTuple):
    assessment: Assessment
    truth: np.ndarray  # by class
    counted: float  # by cross-validation


@cache
def studies(shape, per_class, features=2, count=30, name="obc", select_top=None):
    (new, labels), found = drawn(shape, 3000, features, seed=10**6), []
    for seed in range(count):
        sample = Sample.of(study_of(*drawn(shape, per_class, features, seed), select_top=select_top, seed=seed))
        refittable = Refittable.of(sample, name)
        assessment = finished(assess_precisely(refittable, effort=ROUGH_EFFORT))
        wrong = sample.decision_rule(refittable.fitted).predict(new[:, sample.features]).labels != labels
        counted = error_of(returned(cross_validated(refittable)).confusion, np.ones(2))
        found.append(SizingOutcome(assessment, np.array([wrong[labels == label].mean() for label in (0, 1)]), counted))
    return found


def holds(loss, truth):
    return loss.interval[0] <= truth <= loss.interval[1]


def coverage(found, which="estimate"):
    return np.mean([holds(getattr(each.assessment, which).overall, each.truth.mean()) for each in found])


def class_coverage(found):
    return np.mean([list(map(holds, each.assessment.estimate.by_class, each.truth)) for each in found])


def misses(found, which="estimate"):
    return np.array([getattr(each.assessment, which).overall.mean - each.truth.mean() for each in found])


def root_mean_square(values):
    return np.sqrt(np.mean(np.square(values)))


def awkward(per_class, **options):
    return [each for shape in (skewed, tied, contaminated) for each in studies(shape, per_class, **options)]


@pytest.mark.slow
@pytest.mark.parametrize(("per_class", "count"), [(15, 100), (150, 30)])
def test_the_interval_holds_on_awkward_data_and_is_no_wider_than_it_needs(per_class, count):
    found = awkward(per_class, count=count)
    assert coverage(found) >= 0.92 and class_coverage(found) >= 0.91
    claimed = root_mean_square([each.assessment.estimate.overall.rms for each in found])
    assert 0.75 < root_mean_square(misses(found)) / claimed < 1.1


@pytest.mark.slow
def test_the_model_alone_would_not_hold_there():
    assert coverage(awkward(150, count=30), "model_only") < 0.7


@pytest.mark.slow
def test_the_estimate_of_a_small_study_is_unbiased_and_nearer_than_cross_validation():
    found = awkward(15) + studies(gaussian, 15, 5) + studies(noise, 15, 5)
    rival = [each.counted - each.truth.mean() for each in found]
    assert abs(misses(found).mean()) < 0.015 and root_mean_square(misses(found)) < 0.8 * root_mean_square(rival)


@pytest.mark.parametrize("shape", [skewed, tied, contaminated])
def test_the_estimate_tends_to_the_counted_error(shape):
    results = results_of(study_of(*drawn(shape, 3000, 2, seed=0), estimators=["cv"]))
    counted = results.classifiers["obc"].estimators["cv"].error
    checked, alone = results.headline.estimate.overall, results.headline.model_only.overall
    assert abs(checked.mean - counted) < 0.5 * checked.rms and abs(alone.mean - counted) > 1.5 * checked.rms


@pytest.mark.slow
@pytest.mark.parametrize("name", ["knn", "tree"])
def test_a_rule_that_memorises_is_not_flattered(name):
    found = studies(gaussian, 25, 4, 20, name) + studies(tied, 60, 2, 20, name)
    assert coverage(found) >= 0.9 and class_coverage(found) >= 0.88 and misses(found).mean() > -0.01


def test_a_model_that_misreads_a_rule_cannot_invent_mistakes_that_no_count_shows():
    found = studies(derived, 60, 2, 8, "qda")
    assert misses(found, "model_only").mean() > 0.2 and misses(found).mean() < 0.06


def test_no_mistake_in_thirty_does_not_rule_out_a_few_in_a_hundred():
    found = results_of(study_of(*gaussian_sample(15, distance=12)))
    assert 0.05 < found.headline.estimate.overall.interval[1] < 0.16
    assert found.diagnostics["sensitivity"].interval[0] == pytest.approx(stats.beta(15.5, 0.5).ppf(0.025), abs=0.02)


@pytest.mark.slow
def test_an_expected_cost_is_checked_as_a_count_of_costs_would_be():
    X, y = gaussian_sample(1500, classes=3)
    study = edits.configure(study_of(np.maximum(X, 1), y), costs={"disease": {"control": 5, "class 2": 2}})
    sample, found = Sample.of(study), results_of(study).classifiers["obc"]
    paid = sample.costs[y, sample.fit("obc").rule(sample.model.points)]
    assert (found.cost.overall.mean, found.cost.overall.rms) == pytest.approx((paid.mean(), stats.sem(paid)), rel=0.03)


@pytest.mark.slow
def test_the_automatic_prior_is_not_fooled_by_noise_and_not_blind_to_a_signal():
    assert -0.06 < misses(studies(noise, 15, 5), "model_only").mean() < 0
    assert abs(misses(studies(gaussian, 15, 5), "model_only").mean()) < 0.04
    assert coverage(studies(noise, 15, 5) + studies(gaussian, 15, 5), "model_only") >= 0.88


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "rival"), [(gaussian, "lda"), (unequal, "qda")])
def test_the_automatic_prior_does_about_as_well_as_the_rule_that_knows_the_spreads(shape, rival):
    ours, theirs = (np.mean([each.truth for each in studies(shape, 15, 5, name=name)]) for name in ("obc", rival))
    assert ours < theirs + 0.008


@pytest.mark.slow
def test_the_interval_holds_after_a_selection_and_is_no_wider_than_it_needs():
    found = studies(noise, 15, 60, 20, "lda", 3) + studies(gaussian, 15, 12, 20, "lda", 3)
    claimed = root_mean_square([each.assessment.estimate.overall.rms for each in found])
    assert coverage(found) >= 0.92 and 0.65 < root_mean_square(misses(found)) / claimed < 1.1
    assert abs(misses(found).mean()) < 0.03 and misses(found, "model_only").mean() < -0.1


@pytest.mark.slow
def test_a_selection_is_judged_as_by_a_somewhat_smaller_test_set_whatever_the_folds():
    X, y = drawn(noise, 15, 40, seed=0)
    refittable = (Refittable.of(Sample.of(study_of(X, y, select_top=3, seed=seed)), "lda") for seed in range(8))
    found = [finished(assess_precisely(each, effort=ROUGH_EFFORT)).estimate.overall for each in refittable]
    means, rms = np.array([(each.mean, each.rms) for each in found]).T
    assert 1.05 < np.mean(rms / np.sqrt(means * (1 - means) / len(y))) < 1.3
    assert means.std() < 0.35 * rms.mean()


@pytest.mark.parametrize("select_top", [None, 1])
def test_the_folds_keep_enough_specimens_to_speak_for_the_whole_sample(select_top):
    sample = Sample.of(study_of(*gaussian_sample(), select_top=select_top))
    splits = splits_of(sample, checking_folds(sample))
    assert min(len(training) for training, _ in splits) >= 0.8 * len(sample)


def test_many_small_classes_are_not_blamed_for_mistakes_that_they_never_made():
    results = results_of(study_of(*gaussian_sample(7, 4, distance=40, classes=6), select_top=2))
    assert results.headline.estimate.overall.mean < 0.05 and results.headline.estimate.overall.interval[0] < 0.01
