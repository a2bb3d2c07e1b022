import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from bayesgui._core.intervals import delong, newcombe, proportion_ratio_interval, wilson
from bayesgui._core.marker_statistics import SortedColumns, marker_statistics, rank_scores, ranked
from bayesgui._core.roc import (
    BAND_RATES,
    Curve,
    Thresholds,
    delong_variance,
    placements,
    weighted_accuracy,
    with_sensitivity,
    with_specificity,
)

SEEDED = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def messy(seed, columns=6):
    """Tied, partly missing and of either direction."""
    rng = np.random.default_rng(seed)
    is_positive = rng.permutation(np.repeat([True, False], rng.integers(5, 25, 2)))
    values = rng.normal(size=(len(is_positive), columns)) + np.outer(is_positive, rng.normal(size=columns))
    values[:, ::2] = values[:, ::2].round()
    values[rng.integers(len(values), size=2), 1:3] = np.nan
    return values, is_positive


def rates(scores, is_positive, cut):
    return np.mean(scores[is_positive] > cut), np.mean(scores[~is_positive] <= cut)


def midpoints(scores):
    return np.convolve(np.unique(scores), [0.5, 0.5], "valid")


@pytest.mark.slow
@SEEDED
@given(st.integers(0, 10**6))
def test_the_table_of_markers_is_scipys_column_by_column(seed):
    values, is_positive = messy(seed)
    found = marker_statistics(values, is_positive)
    for at, column in enumerate(values.T):
        known, side = column[~np.isnan(column)], is_positive[~np.isnan(column)]
        scores, wins = found.sign[at] * known, (np.sign(known[side][:, None] - known[~side]) + 1) / 2
        assert found.auc[at] == pytest.approx(roc_auc_score(side, scores)) and found.auc[at] >= 0.5
        method = "exact" if len(set(known)) == len(known) else "asymptotic"  # as in R, under 50 in a class
        assert found.p[at] == pytest.approx(stats.mannwhitneyu(known[side], known[~side], method=method).pvalue)
        assert found.variance[at] == pytest.approx(sum(stats.sem(wins.mean(axis)) ** 2 for axis in (0, 1)))
        assert (found.positive_median[at], found.negative_median[at]) == (
            np.median(known[side]),
            np.median(known[~side]),
        )
        best = max(sum(rates(scores, side, cut)) for cut in midpoints(scores))
        assert rates(scores, side, found.sign[at] * found.cut_off[at]) == pytest.approx(
            (found.sensitivity[at], found.specificity[at])
        )
        assert found.sensitivity[at] + found.specificity[at] == pytest.approx(best)
        assert found.sign[at] * found.cut_off[at] == Thresholds.of(scores, side).best_cut(weighted_accuracy(0.5))
        assert delong_variance(placements(known, side), side) == pytest.approx(found.variance[at])


@SEEDED
@given(st.integers(0, 10**6))
def test_ranks_within_a_resample_need_no_sorting_again(seed):
    values, _ = messy(seed)
    rng, labels = np.random.default_rng(seed), np.arange(len(values)) % 3
    times = rng.integers(1, 4, len(values)) * (np.arange(len(values)) != 4)
    for column, score in zip(values.T, rank_scores(SortedColumns(values), labels, times), strict=True):
        drawn, classes = np.repeat(column, times), np.repeat(labels, times)
        if np.isnan(drawn).mean() < 0.2:
            assert score == pytest.approx(stats.kruskal(*(drawn[classes == c] for c in range(3)), nan_policy="omit")[0])


@SEEDED
@given(
    st.integers(0, 10**6),
    st.sampled_from([weighted_accuracy(0.5), weighted_accuracy(0.8), with_sensitivity(0.9), with_specificity(0.75)]),
)
def test_many_resamples_at_once_choose_as_a_search_of_each_would(seed, merit):
    values, is_positive = messy(seed)
    scores, times = values[:, 3 + seed % 2], np.random.default_rng(seed).integers(0, 3, (5, len(values)))
    times[:, [is_positive.argmax(), is_positive.argmin()]] = 1
    for cut, each in zip(Thresholds.of(scores, is_positive, times).best_cut(merit), times, strict=True):
        drawn, side = np.repeat(scores, each), np.repeat(is_positive, each)
        best = max((merit(*map(np.array, rates(drawn, side, other))) for other in midpoints(drawn)), default=-np.inf)
        if best > -np.inf:
            assert np.isclose(midpoints(drawn), cut).any() and merit(
                *map(np.array, rates(drawn, side, cut))
            ) == pytest.approx(best, abs=1e-13)
        elif len(midpoints(drawn)):
            assert not drawn.min() <= cut <= drawn.max() and merit(*map(np.array, rates(drawn, side, cut))) > -np.inf


@pytest.mark.parametrize(("hits", "count"), [(0, 9), (26, 41), (40, 40)])
def test_wilsons_interval_is_scipys(hits, count):
    assert wilson(hits / count, count) == pytest.approx(stats.binomtest(hits, count).proportion_ci(method="wilson"))


def test_a_likelihood_ratio_has_the_interval_of_a_relative_risk_and_is_open_where_a_cell_is_empty():
    assert proportion_ratio_interval(26, 41, 14, 72) == pytest.approx(
        stats.contingency.relative_risk(26, 41, 14, 72).confidence_interval()
    )
    assert 1 < proportion_ratio_interval(20, 25, 0, 30)[0] < proportion_ratio_interval(20, 25, 0, 30)[1] == np.inf
    assert proportion_ratio_interval(0, 25, 20, 30)[0] == 0 and np.ptp(proportion_ratio_interval(9, 9, 9, 9)) > 0.1


def test_a_perfect_marker_is_not_certain():
    assert 0.8 < delong(1, 0, 10, 10)[0] < 0.95 < delong(1, 0, 100, 100)[0] < 1


@pytest.mark.parametrize("distance", [0.5, 2])
def test_the_band_and_newcombes_interval_hold_the_true_curve_and_area(distance):
    rng, side, held = np.random.default_rng(1), np.repeat([True, False], [25, 40]), []
    places = [20, 60, 100]
    truth, area = stats.norm.cdf(distance + stats.norm.ppf(BAND_RATES[places])), stats.norm.cdf(distance / 2**0.5)
    for _ in range(300):
        curve = Curve.of(rng.normal(size=65) + distance * side, side)
        (low, high), ends = curve.band(25, 40)[:, places], newcombe(curve.auc, 25, 40)
        held.append([np.mean((low <= truth) & (truth <= high)), ends[0] <= area <= ends[1]])
    assert (np.mean(held, axis=0) > 0.92).all() and (np.mean(held, axis=0) < 0.995).all()


def test_a_blend_of_curves_has_the_blend_of_their_areas():
    values, is_positive = messy(3)
    blend = Curve.of(values[:, 0], is_positive).towards(Curve.of(values[:, 3], is_positive), 0.3)
    areas = [roc_auc_score(is_positive, values[:, at]) for at in (0, 3)]
    assert blend.auc == pytest.approx(np.dot([0.7, 0.3], areas))
    assert blend.auc == pytest.approx(np.trapezoid(blend.sensitivity, blend.false_positive_rate))


@pytest.mark.parametrize("each", [10, 49])
def test_a_perfect_marker_has_the_exact_p_of_its_two_orders(each):
    found = marker_statistics(np.arange(2.0 * each)[:, None], np.arange(2 * each) < each)
    assert found.p[0] == pytest.approx(2 / math.comb(2 * each, each), abs=0)


def test_an_auc_near_1_has_an_interval_that_holds_and_any_other_has_delongs():
    is_positive = np.arange(40) < 20
    values = np.random.default_rng(0).standard_normal((40, 2000)) + is_positive[:, None] * 2**0.5 * stats.norm.ppf(0.96)
    found = marker_statistics(values, is_positive)
    low, high = delong(found.auc, found.variance, 20, 20).T
    assert np.mean((low <= 0.96) & (high >= 0.96)) > 0.94
    assert delong(0.9, 0.04**2, 20, 20) == pytest.approx([0.9 - 1.96 * 0.04, 0.9 + 1.96 * 0.04], abs=1e-5)


@SEEDED
@given(st.lists(st.integers(0, 5), min_size=1, max_size=30), st.integers(1, 40))
def test_the_best_few_are_the_start_of_the_whole_ranking_even_among_ties(scores, most):
    expected = sorted(range(len(scores)), key=lambda position: -scores[position])[:most]
    assert ranked(np.array(scores, float), most).tolist() == expected
