"""Adjusted AUCs, tests between groups and paired statistics, against scipy and brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

from bayesgui._core.adjustment import (
    adjusted_aucs,
    covariate_terms,
    discriminant_scores,
    explained_share,
    within_class_p,
)
from bayesgui._core.gaussian import ClassSummaries
from bayesgui._core.group_tests import equal_aucs_p, holm, independence_p, standardised_difference_of_counts
from bayesgui._core.paired import design_effects, paired_p_values, placement_values

seeds = st.integers(0, 10_000)


def cohort(size, effect, seed=0):
    rng, is_ill = np.random.default_rng(seed), np.arange(size) % 2 == 1
    age = rng.normal(1.2 * is_ill)
    return rng.normal(effect * is_ill + 1.5 * age), is_ill, age


def adjusted(values, is_ill, age):
    return adjusted_aucs(np.column_stack([values]), is_ill, covariate_terms(age, False), np.arange(len(age)))


@pytest.mark.parametrize("effect", [0, 1.2])
def test_the_adjusted_auc_is_that_at_a_given_age_on_either_scale(effect):
    marker, is_ill, age = cohort(6000, effect)
    assert roc_auc_score(is_ill, marker) > 0.75
    for values in (marker, np.exp(marker)):
        assert adjusted(values, is_ill, age).auc == pytest.approx(stats.norm.cdf(effect / 2**0.5), abs=0.02)


@pytest.mark.parametrize("effect", [0, 1.2, 2.5])
def test_one_long_tail_as_a_curved_classifiers_scores_have_does_not_change_the_adjusted_auc(effect):
    marker, is_ill, age = cohort(6000, effect)
    bend = np.quantile(marker, 0.3)
    bent = np.where(marker < bend, bend + 10 * (marker - bend), marker)
    assert adjusted(bent, is_ill, age).auc == pytest.approx(stats.norm.cdf(effect / 2**0.5), abs=0.02)


@given(seeds)
def test_each_column_is_adjusted_on_the_specimens_that_have_it(seed):
    marker, is_ill, age = cohort(40, 1, seed)
    terms, gappy = covariate_terms(age, False), np.where(np.arange(40) % 5 == 0, np.nan, marker)
    both, has = adjusted_aucs(np.column_stack([marker, gappy]), is_ill, terms, np.arange(40)), ~np.isnan(gappy)
    alone = adjusted_aucs(marker[has, None], is_ill[has], terms[has], np.arange(32))
    assert both.sizes.tolist() == [40, 32] and both.intervals[1] == pytest.approx(alone.intervals[0], nan_ok=True)


def test_the_interval_widens_as_the_covariate_explains_the_class_until_there_is_none():
    rng, is_ill = np.random.default_rng(0), np.arange(200) % 2 == 1
    marker, noise = rng.standard_normal((2, 200))
    widths = [np.ptp(adjusted(marker, is_ill, noise + gap * is_ill).intervals) for gap in (0, 2, 6)]
    assert widths[1] == pytest.approx(widths[0] * 2**0.5, rel=0.15) and np.isnan(widths[2])


def test_the_regressions_are_scikit_learns_and_scipys():
    marker, is_ill, age = cohort(50, 1)
    r2 = LinearRegression().fit(age[:, None], is_ill).score(age[:, None], is_ill)
    assert explained_share(age[:, None], is_ill) == pytest.approx(1 - (1 - r2) * 49 / 48)
    within = [each - np.where(is_ill, each[is_ill].mean(), each[~is_ill].mean()) for each in (marker, age)]
    r = stats.pearsonr(*within).statistic
    assert within_class_p(marker, is_ill, age[:, None]) == pytest.approx(
        2 * stats.t.sf(r * (47 / (1 - r**2)) ** 0.5, 47)
    )


@pytest.mark.slow
def test_tables_of_counts():
    large, small = np.array([[30, 20, 15], [18, 25, 30]]), np.array([[4, 0, 1], [0, 3, 2]])
    assert independence_p(large) == pytest.approx(stats.chi2_contingency(large).pvalue)
    rows, levels = (np.repeat(each.ravel(), small.ravel()) for each in np.indices(small.shape))

    def pearson(shuffled):
        return stats.chi2_contingency(stats.contingency.crosstab(shuffled, levels).count).statistic

    brute = stats.permutation_test(
        [rows], pearson, permutation_type="pairings", n_resamples=1500, alternative="greater"
    )
    assert independence_p(small) == pytest.approx(brute.pvalue, abs=0.03)
    assert standardised_difference_of_counts(np.array([[30, 70], [60, 40]])) == pytest.approx(0.3 / 0.225**0.5)
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_equal_aucs_are_seldom_told_apart_and_unequal_ones_are():
    rng, sizes = np.random.default_rng(0), np.array([8, 20, 40])

    def rejects(gaps):
        pairs = [(rng.normal(gap, 1, (size, 1)), rng.normal(0, 1, size)) for gap, size in zip(gaps, sizes, strict=True)]
        return equal_aucs_p(np.array([np.mean(ill > well) for ill, well in pairs]), sizes, sizes) < 0.05

    assert (
        np.mean([rejects([1.2] * 3) for _ in range(400)])
        < 0.07
        < 0.8
        < np.mean([rejects([1, 0, 2]) for _ in range(50)])
    )


def pairs(count, correlation, rng):
    is_ill, subjects = np.arange(2 * count) % 2 == 1, np.arange(2 * count) // 2
    shared = correlation**0.5 * rng.standard_normal(count)[subjects]
    return (
        (0.5 * is_ill + shared + (1 - correlation) ** 0.5 * rng.standard_normal(2 * count))[:, None],
        is_ill,
        subjects,
    )


@given(seeds, st.sampled_from([8, 30, 80]))
def test_pairs_get_wilcoxons_test(seed, count):
    values, is_ill, subjects = pairs(count, 0.5, np.random.default_rng(seed))
    expected = stats.wilcoxon(values[is_ill, 0], values[~is_ill, 0]).pvalue
    assert paired_p_values(values, is_ill, subjects) == pytest.approx(expected)


def test_subjects_with_no_partner_get_the_rank_sum_test():
    values, is_ill, _ = pairs(20, 0, np.random.default_rng(0))
    expected = stats.ranksums(values[is_ill, 0], values[~is_ill, 0]).pvalue
    assert paired_p_values(values, is_ill, np.arange(40)) == pytest.approx(expected)


def test_the_design_effect_of_pairs_is_the_ratio_of_the_aucs_variances():
    rng, variances = np.random.default_rng(0), []
    for correlation in (0, 0.4):
        values = np.hstack([pairs(40, correlation, rng)[0] for _ in range(1500)])
        _, is_ill, subjects = pairs(40, 0, rng)
        placed = placement_values(values, is_ill)
        variances.append(placed[is_ill].mean(axis=0).var())
    assert placed[is_ill, 0].mean() == pytest.approx(roc_auc_score(is_ill, values[:, 0]))
    assert design_effects(placed, is_ill, subjects).mean() == pytest.approx(variances[1] / variances[0], abs=0.07)


def test_pooling_the_spread_of_indicators_keeps_the_total_scatter():
    rng = np.random.default_rng(0)
    own = ClassSummaries.of(
        [np.column_stack([rng.standard_normal(n), rng.random(n) < p]) for n, p in ((20, 0), (30, 0.5))]
    )
    pooled = own.sharing(np.array([False, True]))
    assert pooled.scatters.sum(axis=0) == pytest.approx(own.scatters.sum(axis=0))
    assert pooled.scatters[0, 1, 1] / 19 == pytest.approx(pooled.scatters[1, 1, 1] / 29) and own.scatters[0, 1, 1] == 0


def test_discriminant_scores_do_not_depend_on_the_order_of_the_training_rows():
    marker, is_ill, age = cohort(40, 1)
    training, tested = np.column_stack([marker, age]), np.eye(2)
    scores = discriminant_scores(training, is_ill, tested)
    assert scores.tolist() == discriminant_scores(training[::-1], is_ill[::-1], tested).tolist()
