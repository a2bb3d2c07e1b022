from dataclasses import replace

import numpy as np
import pytest
from making import automatic_posterior, brute_force_loss, gaussian_sample, many_models, posterior_of, scipy_populations
from scipy import stats

from bayesgui._core.belief import Belief, ClassProbability
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.estimation.control_variate import ImportanceSampler
from bayesgui._core.estimation.points import LEVELS
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, successive_estimates
from bayesgui._core.half_space import LinearRule
from bayesgui._core.rules import OptimalRule, error_loss

LINE = LinearRule(np.array([1.0, 0.7]), -1.1)


def estimate(belief, rule, loss=None, seed=0, **effort):
    effort = replace(DEFAULT_EFFORT, **effort)
    for found in successive_estimates(belief, rule, np.random.default_rng(seed), loss, effort):
        if effort.is_met_by(found) and not effort.paper_pairs:
            break
    return found


def box(points):
    return (np.abs(points - 1.4) < 1.2).all(axis=1).astype(int)


@pytest.mark.slow
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("known", [False, True])
def test_exact_moments_match_draws_of_the_true_error(shared, known):
    belief, rng = posterior_of(*gaussian_sample(6), shared=shared, known=known), np.random.default_rng(0)
    errors = []
    for sign, (means, covariances) in zip((1, -1), scipy_populations(belief.models[0], 60_000, rng), strict=True):
        spreads = np.sqrt(covariances @ LINE.coefficients @ LINE.coefficients)
        errors.append(stats.norm.cdf(sign * (means @ LINE.coefficients + LINE.intercept) / spreads))
    truth = (belief.class_probability.draw(60_000, rng) * np.transpose(errors)).sum(axis=1)
    found = estimate(belief, LINE)
    assert found.method == "exact"
    assert (found.overall.mean, found.overall.rms) == pytest.approx((truth.mean(), truth.std()), rel=0.01)
    assert found.by_class[1].rms == pytest.approx(errors[1].std(), rel=0.01)
    assert found.overall.interval == pytest.approx(np.quantile(truth, [0.025, 0.975]), abs=0.012)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(("per_class", "method"), [(30, "all pairs"), (4, "parameter draws")])
def test_sampling_a_linear_rule_finds_its_exact_moments(per_class, method, shared):
    belief = posterior_of(*gaussian_sample(per_class), shared=shared, known=False)
    exact, sampled = estimate(belief, LINE).overall, estimate(belief, lambda points: LINE(points))
    assert sampled.method == method
    assert sampled.overall.mean == pytest.approx(exact.mean, abs=0.001)
    assert sampled.overall.rms == pytest.approx(exact.rms, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "options", "costs"),
    [
        ({"per_class": 20}, {}, None),
        ({"per_class": 4}, {}, None),
        ({"per_class": 12, "features": 3}, {"shared": True, "known": False}, None),
        ({"per_class": 12, "features": 6}, {}, None),
        ({"per_class": 12, "features": 1}, {"worth": 3}, None),
        ({"per_class": 15, "classes": 3}, {"known": False}, [[0, 1, 4], [2, 0, 1], [1, 3, 0.5]]),
    ],
)
def test_the_obc_matches_brute_force(sample, options, costs):
    belief = posterior_of(*gaussian_sample(**sample), **options)
    costs = costs and np.array(costs, float)
    rule, loss = OptimalRule(belief, costs), error_loss(belief.class_count) if costs is None else costs
    found, (mean, rms) = estimate(belief, rule, loss), brute_force_loss(belief, rule, loss)
    assert DEFAULT_EFFORT.is_met_by(found)
    assert found.overall.mean == pytest.approx(mean, abs=0.05 * rms + 0.001)
    assert found.overall.rms == pytest.approx(rms, rel=0.05)


def test_a_weighted_list_of_models_matches_brute_force():
    belief = many_models(*gaussian_sample(12, distance=1.2))
    assert len(belief.models) > 3
    found = estimate(belief, box).overall
    assert (found.mean, found.rms) == pytest.approx(brute_force_loss(belief, box, error_loss(2)), rel=0.04)


@pytest.mark.parametrize("shared", [False, True])
def test_all_pairs_agrees_with_the_papers_sampler(shared):
    belief = posterior_of(*gaussian_sample(14), shared=shared)
    ours, papers = estimate(belief, box), estimate(belief, box, paper_pairs=1_500_000)
    assert (ours.method, papers.method) == ("all pairs", "Dalton's pairs")
    assert papers.overall.rms_standard_error < 0.02 * papers.overall.rms
    assert (ours.overall.mean, ours.overall.rms) == pytest.approx((papers.overall.mean, papers.overall.rms), rel=0.03)


@pytest.mark.parametrize("per_class", [25, 5])
def test_the_claimed_standard_errors_are_the_real_ones(per_class):
    belief = posterior_of(*gaussian_sample(per_class))
    runs = [estimate(belief, box, seed=seed, first_round=2**12, most_points=2**12).overall for seed in range(60)]
    for value, claim in (("mean", "mean_standard_error"), ("rms", "rms_standard_error")):
        claimed = np.sqrt(np.mean([getattr(run, claim) ** 2 for run in runs]))
        assert 0.6 < np.std([getattr(run, value) for run in runs]) / claimed < 1.4


def test_the_same_seed_gives_the_same_numbers():
    belief = posterior_of(*gaussian_sample())
    first, again, other = (estimate(belief, box, seed=seed).overall.rms for seed in (1, 1, 2))
    assert first == again != other


def test_well_separated_classes_never_give_a_confident_zero():
    belief = posterior_of(*gaussian_sample(200, distance=40))
    found = estimate(belief, OptimalRule(belief)).overall
    assert 0 < found.mean < 1e-4 and found.rms > 0 and found.mean < found.interval[1] < 1e-3


@pytest.mark.parametrize("rule", [LinearRule(np.zeros(2), 1.0), lambda points: np.ones(len(points), int)])
def test_a_rule_that_always_gives_one_class_errs_by_the_other_ones_share(rule):
    found = estimate(posterior_of(*gaussian_sample(20), known=False), rule).overall
    assert (found.mean, found.rms) == pytest.approx((0.5, stats.beta(21, 21).std()), abs=1e-4)


def test_a_discrete_class_error_is_exactly_beta():
    belief = Belief.single(DiscreteModel(np.array([[9.0, 4, 2], [1, 3, 8]])), ClassProbability(np.ones(2), True))
    first = estimate(belief, OptimalRule(belief)).by_class[0]
    assert (first.mean, first.rms) == pytest.approx((stats.beta(2, 13).mean(), stats.beta(2, 13).std()))
    assert first.interval == pytest.approx(stats.beta(2, 13).interval(0.95))


@pytest.mark.slow
@pytest.mark.parametrize(("features", "distance"), [(2, 2), (4, 3.5)])
def test_pooled_and_focused_points_agree_with_the_papers_sampler_and_know_their_noise(features, distance):
    belief = many_models(*gaussian_sample(30, features, distance))
    rule = OptimalRule(belief)
    papers = estimate(belief, rule, paper_pairs=2**20).overall
    runs = [estimate(belief, rule, seed=seed, first_round=2**13, most_points=1).overall for seed in range(25)]
    assert len(belief.models) > 2
    for value in ("mean", "rms"):
        found, error = np.array([(getattr(run, value), getattr(run, f"{value}_standard_error")) for run in runs]).T
        assert found.mean() == pytest.approx(getattr(papers, value), abs=3 * getattr(papers, f"{value}_standard_error"))
        assert 0.5 < found.std() / np.sqrt(np.mean(error**2)) < 1.5


@pytest.mark.slow
def test_a_rule_that_no_half_space_mimics_reaches_its_precision_with_few_points_in_ten_features():
    def saddle(points):
        return (points**2 @ np.repeat([1, -1], 5) > 0).astype(int)

    belief = posterior_of(*gaussian_sample(40, 10))
    papers = estimate(belief, saddle, paper_pairs=2**19).overall
    runs = [estimate(belief, saddle, seed=seed, most_points=1).overall.rms for seed in range(20)]
    assert np.mean(runs) == pytest.approx(papers.rms, abs=3 * papers.rms_standard_error)
    assert np.std(runs) < DEFAULT_EFFORT.relative_rms_tolerance * np.mean(runs)


@pytest.mark.parametrize("shared", [False, True])
def test_a_linear_rule_in_disguise_gives_its_exact_moments(shared):
    belief, rule = posterior_of(*gaussian_sample(25, 3, 3), shared=shared), LinearRule(np.array([1, 0.4, 0.7]), -1.5)
    exact, sampled = estimate(belief, rule), estimate(belief, lambda points: rule(points))
    assert (exact.method, sampled.method) == ("exact", "all pairs")
    assert (sampled.overall.mean, sampled.overall.rms) == pytest.approx(
        (exact.overall.mean, exact.overall.rms), rel=0.004
    )


def test_the_means_alone_are_those_of_the_whole_estimate():
    belief = automatic_posterior(*gaussian_sample(8, classes=3))
    whole, alone = (estimate(belief, OptimalRule(belief), means_only=each) for each in (False, True))
    assert alone.method == "means"
    assert [each.mean for each in alone.by_class] == pytest.approx([each.mean for each in whole.by_class], abs=0.005)


@pytest.mark.parametrize("focus", [ImportanceSampler(2, 0.2), ImportanceSampler(-1, 1), ImportanceSampler(4, 0.5)])
def test_a_focus_is_undone_by_its_weights(focus):
    normals, weights = focus.drawn(np.arange(LEVELS).astype(np.uint16))
    assert np.mean(np.abs(normals - focus.centre) < 2 * focus.width) > 0.7
    for edge in (-2, 0, focus.centre):
        assert np.mean(weights * (normals > edge)) == pytest.approx(stats.norm.sf(edge), abs=5e-5)
