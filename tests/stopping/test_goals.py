from datetime import date

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from scipy import stats

from bayesgui import InputError, analyze
from bayesgui._core.estimation.checking import smoothed_error_rate
from bayesgui._presenting.interim_looks import looks_table, record_look
from bayesgui._stopping.goals import ErrorRates, goal_parts, goal_probability, most_helpful
from bayesgui._storing.study_file import decode_study, encode_study
from bayesgui._study import edits
from bayesgui._study.settings import StoppingRule

GOAL = {"sensitivity": 0.85, "specificity": 0.8}


def found(X, y, stopping, extras=(), **options):
    return analyze(X, y, **{"classifiers": ["obc"], "estimators": [], **options}, stopping=stopping).to_dict(extras)


def unequal(controls, cases, distance, seed=0):
    y = np.random.default_rng(seed).permutation(np.repeat([0, 1], [controls, cases]))
    return np.random.default_rng(seed + 1).standard_normal((len(y), 1)) + distance * y[:, None], y


def beta_of(loss):
    total = loss["error"] * (1 - loss["error"]) / loss["rms"] ** 2 - 1
    return stats.beta(loss["error"] * total, (1 - loss["error"]) * total)


@pytest.mark.parametrize("options", [{}, {"trust_model": True}, {"prior": "flat"}, {"select_top": 1}])
def test_the_probability_is_that_of_the_checked_estimates(options):
    got = found(*gaussian_sample(30, distance=3), GOAL, **options)
    controls, cases = map(beta_of, got["classifiers"]["obc"]["checked_estimate"]["classes"].values())
    assert got["stopping"]["probability"] == pytest.approx(cases.cdf(0.15) * controls.cdf(0.2))


def test_goals_for_precision_the_error_and_the_auc():
    X, y = gaussian_sample(40)
    got = found(X, y, {"within": 0.1})
    chances = [
        np.diff(each.cdf(each.mean() + np.array([-0.1, 0.1])))
        for each in map(beta_of, got["classifiers"]["obc"]["classes"].values())
    ]
    assert got["stopping"]["probability"] == pytest.approx(np.prod(chances))
    assert found(X, y, {"error_below": got["headline"]["interval"][1]})["stopping"]["probability"] == pytest.approx(
        0.975, abs=1e-3
    )
    assert found(X, y, {"auc": got["diagnostics"]["auc"]["interval"][0]})["stopping"]["probability"] == pytest.approx(
        0.975, abs=1e-3
    )


@pytest.mark.slow
def test_it_stops_exactly_when_the_whole_goal_is_as_certain_as_asked():
    X, y = gaussian_sample(30, distance=3.2)
    stopping = found(X, y, GOAL)["stopping"]
    chance, weakest = stopping["probability"], min(each["probability"] for each in stopping["goal"]["parts"])
    verdicts = [
        found(X, y, GOAL | {"certainty": each})["stopping"]["verdict"]
        for each in (chance - 1e-4, (chance + weakest) / 2)
    ]
    assert verdicts == ["stop", "continue"]
    assert found(X, y, GOAL | {"certainty": 0.51, "smallest": 100})["stopping"]["verdict"] == "continue"


@pytest.mark.parametrize(
    ("sample", "goal", "options", "verdict"),
    [
        (unequal(60, 60, 0.5), GOAL, {}, "futile"),
        (unequal(100, 19, 0.1), GOAL, {}, "continue"),
        (unequal(60, 60, 0.5), {"auc": 0.85}, {}, "futile"),
        (unequal(60, 60, 0.5), {"error_below": 0.2}, {}, "futile"),
        (unequal(60, 60, 0.5), {"within": 0.01}, {}, "continue"),
        (unequal(60, 60, 0.5), {"sensitivity": 0.9}, {}, "continue"),  # a low enough cut-off reaches it
        (unequal(60, 60, 3), GOAL | {"certainty": 0.95}, {"cut_off": 3.2}, "continue"),  # a good marker, badly cut
        (unequal(60, 60, 3), GOAL, {"cut_off": 3.2}, "futile"),  # under a risk, a given cut-off cannot move
    ],
)
def test_futility_is_about_every_cut_off_and_never_about_precision(sample, goal, options, verdict):
    assert found(*sample, goal, **options)["stopping"]["verdict"] == verdict


def test_the_offered_cut_off_gives_what_was_offered_and_beats_the_others():
    X, y, goal = *unequal(50, 50, 2), {"sensitivity": 0.88, "specificity": 0.5}
    plain, chosen = (found(X, y, goal, cut_off=each) for each in (None, "goal"))
    offer = plain["stopping"]["best_cut_off"]
    assert (offer["value"], offer["probability"]) == pytest.approx(
        (chosen["cut_off"]["value"], chosen["stopping"]["probability"]), abs=1e-3
    )
    assert offer["probability"] > plain["stopping"]["probability"] + 0.2
    # The same value, had it been fixed beforehand, would need no allowance.
    assert offer["probability"] < found(X, y, goal, cut_off=offer["value"])["stopping"]["probability"]


@pytest.mark.slow
def test_the_advice_goes_to_the_class_in_doubt_unless_that_is_too_dear():
    X, y = unequal(20, 20, 5)

    def advised(**goal):
        return found(X, y, goal, cut_off=2.5)["stopping"]["next_class"]

    assert (advised(sensitivity=0.92, specificity=0.7), advised(sensitivity=0.7, specificity=0.92)) == ("1", "0")
    assert (
        advised(sensitivity=0.92, specificity=0.91),
        advised(sensitivity=0.92, specificity=0.91, price=1, **{"price.1": 9}),
    ) == ("1", "0")
    assert found(*unequal(80, 15, 2), {})["stopping"]["next_class"] == "1"
    with pytest.raises(InputError, match="names no class"):
        advised(**{"price.sepsis": 3})


def test_under_a_goal_the_mix_of_classes_moves_no_threshold_but_can_be_the_prevalence():
    X, y = unequal(300, 30, 2)
    grid = np.linspace(0, 2, 201)[:, None]
    plain, aimed = (analyze(X, y, None, ["obc"], [], stopping=each, prevalence="sample") for each in ({}, GOAL))
    assert grid[aimed.predict(grid).argmax(), 0] == pytest.approx(1, abs=0.2) and not plain.predict(grid[:160]).any()
    rates = aimed.to_dict()["diagnostics"]
    hit, clear = rates["sensitivity"]["value"], rates["specificity"]["value"]
    assert rates["positive_predictive_value"]["value"] == pytest.approx(31 * hit / (31 * hit + 301 * (1 - clear)))


@pytest.mark.slow
def test_with_many_classes_specificity_is_as_sure_as_all_the_others_together():
    got = found(*gaussian_sample(8, 1, 30, classes=12), {"specificity": 0.95}, positive_class=11)
    assert got["counted"]["counts"] == {"tp": 8, "fn": 0, "fp": 0, "tn": 88}
    assert got["stopping"]["probability"] == pytest.approx(stats.beta(0.5, 88.5).cdf(0.05), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"select_top": 1}, {"prior": "binned"}])
def test_every_study_has_a_history_that_ends_at_the_verdict(options):
    X, y = gaussian_sample(14, distance=2.5)
    got = found(X, y, {"sensitivity": 0.6, "specificity": 0.6, "batch": 8}, ["history"], **options)
    earlier, (*_, before, last) = (
        found(X[:24], y[:24], {"sensitivity": 0.6, "specificity": 0.6}, **options),
        got["history"]["steps"],
    )
    assert (before["n"], last["probability"]) == (24, got["stopping"]["probability"])
    assert before["probability"] == pytest.approx(earlier["stopping"]["probability"], abs=0.02)


def test_looks_are_kept_as_they_were():
    study = study_of(*gaussian_sample(), stopping=GOAL)
    first = record_look(study, results_of(study), date(2026, 1, 5))
    assert record_look(first, results_of(first), date(2026, 1, 5)) is first and first.analyses_like(study)
    fewer = edits.configure(edits.delete(first, [0, 1]), stopping={})
    table = looks_table(decode_study(encode_study(record_look(fewer, results_of(fewer), date(2026, 2, 5)))).study)
    assert table.rows[0][:2] == ("2026-01-05", "control: 20; disease: 20") and len(table.rows) == 2
    assert (
        "2026-01-05 the aim was to show that sensitivity" in table.note
        and "2026-02-05 the aim was an RMS" in table.note
    )


def test_the_advice_is_the_batch_that_would_settle_the_goal():
    """A few more of the small class would raise its chance faster at first, but have little left to gain."""
    counts, rule = np.array([6.0, 22]), StoppingRule(sensitivity=0.92, specificity=0.58, batch=8)

    def parts(sizes):
        spotless = smoothed_error_rate(np.zeros(2), sizes)
        return goal_parts(ErrorRates(spotless, spotless, sizes, np.full(2, 0.5), 1), rule)

    after = [goal_probability(parts(counts + 8 * each)) for each in np.eye(2)]
    assert (
        after[0] < rule.certainty < after[1] and most_helpful(parts(counts), counts, np.ones(2), rule.batch, rule) == 1
    )


def test_the_cut_off_in_use_is_not_offered_again():
    X, y = np.repeat([0.0, 1, 0, 1], [24, 6, 5, 25])[:, None], np.repeat([0, 1], 30)
    goal = {"sensitivity": 0.8, "specificity": 0.7}
    assert found(X, y, goal)["stopping"]["best_cut_off"]["value"] == 0.5
    assert found(X, y, goal, cut_off="youden")["stopping"]["best_cut_off"] is None
