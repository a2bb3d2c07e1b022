import numpy as np
import pytest
import scipy

from bayesgui._core.survival import RiskSets, chances_by_horizon, concordance, cox_fits, share_of_information


def cohort(seed, count=40):
    """Whole times, so that many are tied."""
    rng = np.random.default_rng(seed)
    terms = rng.standard_normal((count, 2))
    events, lost = np.ceil(rng.exponential(5 * np.exp(-terms @ [0.8, -0.4]))), np.ceil(rng.exponential(9, count))
    return terms, np.minimum(events, lost), events <= lost


def efron_loss(slopes, terms, times, had_event):
    hazards, total = np.exp(terms @ slopes), 0.0
    for time in np.unique(times[had_event]):
        tied = had_event & (times == time)
        gone = np.arange(tied.sum()) / tied.sum()
        total += np.log(hazards[times >= time].sum() - gone * hazards[tied].sum()).sum() - np.log(hazards[tied]).sum()
    return total


@pytest.mark.parametrize("seed", range(4))
def test_cox_is_the_peak_of_efrons_likelihood_among_those_with_values(seed):
    terms, times, had_event = cohort(seed)
    patchy = terms.copy()
    patchy[:5, 0] = np.nan
    slopes, errors = cox_fits(RiskSets.of(times, had_event), np.array([terms, patchy]))
    for model, first in enumerate((0, 5)):
        known = terms[first:], times[first:], had_event[first:]
        peak = scipy.optimize.minimize(efron_loss, np.zeros(2), known, tol=1e-9).x
        steps = 1e-3 * np.eye(2)
        curvature = [
            [
                sum(a * b * efron_loss(peak + a * one + b * other, *known) for a in (1, -1) for b in (1, -1))
                for one in steps
            ]
            for other in steps
        ]
        assert slopes[model] == pytest.approx(peak, abs=1e-4)
        assert errors[model] == pytest.approx(np.sqrt(np.linalg.inv(np.divide(curvature, 4e-6)).diagonal()), rel=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_concordance_is_a_count_of_pairs(seed):
    terms, times, had_event = cohort(seed, 25 + seed)
    scores = terms[:, 0].round()
    outlasts = (times > times[:, None]) | ((times == times[:, None]) & ~had_event)
    right = (np.sign(scores[:, None] - scores) + 1) / 2
    assert concordance(scores, times, had_event)[0] == pytest.approx(right[outlasts & had_event[:, None]].mean())


def test_the_concordances_error_is_its_spread_between_cohorts():
    found = np.array([concordance(t[:, 0], times, events) for t, times, events in (cohort(s, 100) for s in range(200))])
    assert found[:, 1].mean() == pytest.approx(found[:, 0].std(), rel=0.15)


def test_without_markers_the_chances_add_up_to_kaplan_and_meiers_risk():
    rng = np.random.default_rng(0)
    events, lost = rng.exponential(5, 2000), rng.exponential(6, 2000)
    times, had_event = np.minimum(events, lost), events <= lost
    chances, _ = chances_by_horizon(np.empty((2000, 0)), times, had_event, 4)
    expected = np.where(had_event, times <= 4, chances).mean()
    risk = scipy.stats.ecdf(scipy.stats.CensoredData.right_censored(times, ~had_event)).cdf.evaluate(4)
    assert expected == pytest.approx(risk, abs=0.002)


def test_people_who_are_all_followed_count_in_full():
    times = np.arange(1.0, 21)
    assert share_of_information(times, times < 12, 10) == pytest.approx(1)
    assert share_of_information(times, times % 2 == 0, 10) < 0.9
