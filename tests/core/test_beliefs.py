import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import automatic_posterior, gaussian_sample, posterior_of, scipy_populations
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.feature_selection import f_classif

from bayesgui._core.belief import Belief, ClassProbability
from bayesgui._core.bins import Binning
from bayesgui._core.discrete import distribution_free_bound
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart
from bayesgui._core.gaussian_priors import LabTerms, from_discarded_features, scale_effective_n
from bayesgui._core.half_space import LinearRule
from bayesgui._core.marker_statistics import anova_scores
from bayesgui._core.population import Population, draw_studies
from bayesgui._core.rules import OptimalRule
from bayesgui._core.scale import LogScale

EVEN = ClassProbability(np.ones(2))


def log_density(belief, points):
    return GaussianModel.densities([GaussianModel((belief,))], np.ones(1)).logarithms(points)[0]


def mixture(size, shared):
    beliefs = [
        NormalInverseWishart(np.full(size, at), 1.0 + at, (2.0 + at) * np.eye(size), size + 2.0) for at in (0, 1)
    ]
    return Belief(tuple(GaussianModel((each, each), shared) for each in beliefs), np.array([0.3, 0.7]), EVEN)


@given(st.integers(0, 999), st.integers(1, 4), st.booleans())
def test_updating_one_by_one_equals_updating_in_a_batch(seed, size, shared):
    points, labels = gaussian_sample(5, size, seed=seed)
    stepwise = mixture(size, shared)
    for at in range(len(labels)):
        stepwise = stepwise.updated(points[at : at + 1], labels[at : at + 1])
    batch = mixture(size, shared).updated(points, labels)
    assert_allclose(stepwise.weights, batch.weights, rtol=1e-8)
    assert_allclose(stepwise.log_scores(points), batch.log_scores(points), rtol=1e-8)


@pytest.mark.parametrize("shared", [False, True])
def test_a_mixture_is_reweighted_by_each_members_density_of_the_new_point(shared):
    prior, point = mixture(2, shared), np.array([[0.4, 2.0]])
    expected = prior.weights * [np.exp(log_density(model.classes[1], point)[0]) for model in prior.models]
    assert_allclose(prior.updated(point, np.array([1])).weights, expected / expected.sum())


def test_the_effective_density_is_scipys_t():
    points, labels = gaussian_sample(7, 3)
    belief = posterior_of(points, labels, worth=2).models[0].classes[0]
    shape = belief.scatter * (belief.mean_weight + 1) / (belief.mean_weight * belief.tail_degrees)
    assert_allclose(
        log_density(belief, points), stats.multivariate_t(belief.mean, shape, belief.tail_degrees).logpdf(points)
    )


def test_a_marginal_posterior_is_the_posterior_of_the_marginal_prior():
    points, _ = gaussian_sample(5, 3)
    prior = mixture(3, False).models[0].classes[0]
    one, other = prior.updated(points).marginal([2, 0]), prior.marginal([2, 0]).updated(points[:, [2, 0]])
    assert one.tail_degrees == prior.updated(points).tail_degrees
    assert_allclose(log_density(one, points[:, :2]), log_density(other, points[:, :2]))


@given(st.integers(0, 999), st.lists(st.integers(-8, 8), min_size=2, max_size=2), st.floats(-100, 100))
def test_the_automatic_prior_does_not_depend_on_units(seed, powers, shift):
    points, labels = gaussian_sample(8, seed=seed)
    converted = (points + shift) * 10.0 ** np.array(powers)
    one, other = (automatic_posterior(each, labels).probabilities(each) for each in (points, converted))
    assert_allclose(one, other, atol=1e-7)


def test_the_automatic_prior_gives_a_boundary_from_two_points_in_each_class():
    points, labels = np.array([[0, 0], [1, 0.5], [5, 5], [6, 4]]), np.array([0, 0, 1, 1])
    assert OptimalRule(automatic_posterior(points, labels))(points).tolist() == [0, 0, 1, 1]


def test_the_automatic_prior_bends_around_a_class_with_a_smaller_spread():
    points, labels = gaussian_sample(30, distance=0)
    rule = OptimalRule(automatic_posterior(points * np.where(labels, 4, 1)[:, None], labels))
    assert rule(np.array([[0, 0], [6, 0], [-6, 0], [0, 6], [0, -6]])).tolist() == [0, 1, 1, 1, 1]


def test_a_log_scale_is_chosen_only_for_a_skewed_feature_that_is_never_negative():
    points, labels = gaussian_sample(40, 3)
    points = np.column_stack([np.exp(points[:, 0]), points[:, 1] + 4, np.exp(points[:, 2]) - 1])
    assert LogScale.choose(points, labels, ["automatic"] * 3).logged.tolist() == [True, False, False]
    assert LogScale.choose(points, labels, ["linear", "log", "linear"]).logged.tolist() == [False, True, False]


@given(st.lists(st.floats(-1e3, 1e6), min_size=1, max_size=9))
def test_a_log_scale_is_invertible_through_zero(values):
    scale, points = LogScale(np.array([0.5])), np.array(values)[:, None]
    assert_allclose(scale.inverse(scale.forward(points)), points, atol=1e-9)


def test_bins_are_equally_full_and_keep_categories():
    points = np.column_stack([np.arange(12.0) ** 2, np.arange(12) % 2])
    binning = Binning.choose(points, 3, [0, 2])
    assert np.bincount(binning.forward(points)[:, 0].astype(int)).tolist() == [2] * binning.bin_count


def test_the_distribution_free_bound_matches_the_papers_example():
    assert distribution_free_bound(200) == pytest.approx(0.506, abs=5e-4)


def test_features_are_scored_by_the_anova_f_with_missing_values_left_out():
    points, labels = gaussian_sample(10, 4, classes=3)
    expected = f_classif(points, labels)[0]
    expected[1], points[0, 1] = f_classif(points[1:], labels[1:])[0][1], np.nan
    expected[2], points[:, 2] = 0, 7
    assert_allclose(anova_scores(points + 1e6, labels), expected, rtol=1e-6)


def test_lab_terms_are_the_expected_mean_and_covariance():
    terms = LabTerms(np.array([5.0, 18]), np.array([1.0, 2.5]), np.array([[1, 0.4], [0.4, 1]]), 12, 12)
    for belief in (terms.to_belief(), scale_effective_n(terms.to_belief(), 3)):
        assert_allclose(stats.invwishart(belief.degrees_of_freedom, belief.scatter).mean(), [[1, 1], [1, 6.25]])
    assert LabTerms.of(belief).worth == 36


def test_a_prior_from_discarded_features_has_their_moments():
    rng = np.random.default_rng(0)
    values = (rng.standard_normal((30, 400)) + rng.standard_normal((30, 1))) * rng.uniform(1, 2, 400) + rng.normal(
        9, 2, 400
    )
    belief = from_discarded_features(values, 3)
    ((means, covariances),) = scipy_populations(GaussianModel((belief,)), 40_000, rng)
    variances, between = values.var(axis=0, ddof=1), np.cov(values.T)[np.triu_indices(400, 1)]
    drawn = [
        means[:, 0].mean(),
        means[:, 0].var(),
        covariances[:, 0, 0].mean(),
        covariances[:, 0, 0].var(),
        covariances[:, 0, 1].mean(),
    ]
    assert_allclose(
        drawn, [values.mean(), values.mean(axis=0).var(), variances.mean(), variances.var(), between.mean()], rtol=0.05
    )


def test_populations_are_drawn_as_scipy_draws_them():
    belief, rng = posterior_of(*gaussian_sample(6), worth=2), np.random.default_rng(0)
    ours = [Population.draw_from(belief, rng) for _ in range(2000)]
    means, covariances = scipy_populations(belief.models[0], 2000, rng)[1]
    assert stats.ks_2samp([each.means[1, 1] for each in ours], means[:, 1]).pvalue > 0.01
    assert stats.ks_2samp([each.covariances[1, 0, 1] for each in ours], covariances[:, 0, 1]).pvalue > 0.01


def test_true_errors_match_the_closed_form_for_equal_spheres():
    population = Population(np.array([0.5, 0.5]), np.array([[0.0, 0], [2, 0]]), np.array([np.eye(2)] * 2))
    rng, exact = np.random.default_rng(0), stats.norm.cdf(-1)
    assert population.error_of(population.bayes_rule, rng) == pytest.approx(exact, abs=1e-3)
    assert population.error_of(LinearRule(np.array([1.0, 0]), -1), rng) == pytest.approx(exact)


@given(st.integers(0, 999), st.sampled_from([1, 1e3, 1e30]), st.sampled_from([None, 1e9]))
def test_screening_in_single_precision_changes_no_call(seed, reach, cost):
    belief, rng = automatic_posterior(*gaussian_sample(9, classes=3, seed=seed)), np.random.default_rng(seed)
    rule = OptimalRule(belief, cost and np.array([[0, 1, 1], [cost, 0, 1], [1, 2, 0]]))
    one, other = rng.standard_normal((2, 1000, 2)) * 3 * reach
    for _ in range(25):  # towards a boundary, where rounding decides
        middle = (one + other) / 2
        same = (rule.scores(middle).argmax(axis=0) == rule.scores(one).argmax(axis=0))[:, None]
        one, other = np.where(same, middle, one), np.where(same, other, middle)
    points = np.vstack([one, other])
    assert np.array_equal(rule(points), rule.scores(points).argmax(axis=0))


@pytest.mark.parametrize("shared", [False, True])
def test_two_specimens_of_a_drawn_study_share_their_populations_mean(shared):
    belief = posterior_of(*gaussian_sample(6), shared=shared, worth=2)
    first, second, _ = draw_studies(belief, np.array([1, 1, 0]), 40_000, np.random.default_rng(0))[..., 0].T
    one = belief.models[0].classes[1]
    variance = one.scatter[0, 0] * (1 + 1 / one.mean_weight) / (one.tail_degrees - 2)
    assert (first.mean(), first.var()) == pytest.approx((one.mean[0], variance), rel=0.04)
    assert np.corrcoef(first, second)[0, 1] == pytest.approx(one.pair_correlation, abs=0.02)
