import numpy as np
import pytest
from making import gaussian_sample, study_of
from scipy import stats

from bayesgui import InputError, analyze, plan
from bayesgui._analysis.study_size import has_same_sizing_inputs
from bayesgui._study import class_edits, edits
from bayesgui._study.records import Expectation

GOAL, RATES = {"sensitivity": 0.8, "specificity": 0.7}, {"sensitivity": 0.93, "specificity": 0.88}


def passing(size, least, certainty=0.95):
    """By the number of mistakes: whether the bench would stop."""
    rate = ((np.arange(size + 1) + 0.25) / (size + 0.5)).clip(0.5 / (size + 1), 1 - 0.5 / (size + 1))
    return stats.beta.cdf(1 - least, rate * (size + 1), (1 - rate) * (size + 1))


def power(size, least, true):
    return stats.binom.pmf(np.arange(size + 1), size, 1 - true) @ (passing(size, least) >= 0.95)


@pytest.mark.slow
@pytest.mark.parametrize(("least", "true", "assurance"), [(0.8, 0.92, 0.8), (0.85, 0.95, 0.9), (0.7, 0.78, 0.8)])
def test_a_fixed_design_for_one_proportion_is_the_exact_binomial_one(least, true, assurance):
    fixed = plan(
        {"sensitivity": least, "certainty": 0.95}, {"sensitivity": true, "specificity": 0.9, "assurance": assurance}
    )["fixed"]
    size = 1 + max(size for size in range(5, 400) if power(size, least, true) < assurance)
    assert fixed["by_class"] == {"negative": 5, "positive": size}
    assert (fixed["assurance"], fixed["false_pass"]) == pytest.approx(
        (power(size, least, true), power(size, least, least)), abs=5e-4
    )
    # The textbook's exact test is a little stricter than its level, and so asks for a little more.
    sizes = np.arange(5, 400)
    textbook = 1 + sizes[stats.binom.sf(stats.binom.isf(0.05, sizes, least), sizes, true) < assurance].max()
    assert 0.75 * textbook <= size <= textbook


@pytest.mark.slow
def test_a_fixed_design_for_both_rates_is_the_double_sum():
    fixed = plan(GOAL | {"certainty": 0.95}, RATES)["fixed"]
    controls, cases = map(int, fixed["by_class"].values())
    stops = np.outer(passing(cases, 0.8), passing(controls, 0.7)) >= 0.95
    exact = (
        stats.binom.pmf(range(cases + 1), cases, 0.07) @ stops @ stats.binom.pmf(range(controls + 1), controls, 0.12)
    )
    assert fixed["assurance"] == pytest.approx(exact, abs=0.005) and 0.8 <= fixed["assurance"] < 0.85


def test_stopping_early_is_as_an_exact_recursion_says():
    early = plan({"sensitivity": 0.8, "certainty": 0.95, "batch": 5, "largest": 65}, RATES)["stopping_early"]

    def follow(true):
        going, passed, used = np.ones(1), 0, 5  # five controls, as every class needs so many
        for size in range(5, 61, 5):
            used += 5 * going.sum()
            going = np.convolve(going, stats.binom.pmf(range(6), 5, 1 - true))
            stops = passing(size, 0.8) >= 0.95
            passed, going = passed + going[stops].sum(), going * ~stops
        return passed, used

    assert early["assurance"] == pytest.approx(follow(0.93)[0], abs=0.02) and early["specimens"] == pytest.approx(
        follow(0.93)[1], rel=0.04
    )
    assert early["false_pass"] == pytest.approx(follow(0.8)[0], abs=0.03) and early["false_pass"] > 0.12


@pytest.mark.slow
def test_the_bench_reaches_the_goal_as_often_as_the_plan_says():
    goal = GOAL | {"certainty": 0.95}
    found = plan(goal, RATES)["fixed"]
    y = np.repeat([0, 1], list(map(int, found["by_class"].values())))
    means = np.where(y, stats.norm.ppf(0.93), -stats.norm.ppf(0.88))[:, None]
    studies = (
        analyze(
            np.random.default_rng(seed).normal(means), y, classifiers=["lda"], estimators=[], cut_off=0, stopping=goal
        )
        for seed in range(50)
    )
    assert np.mean([each.to_dict()["stopping"]["verdict"] == "stop" for each in studies]) == pytest.approx(
        found["assurance"], abs=0.12
    )


@pytest.mark.slow
def test_prices_shift_the_split_and_the_saving_is_in_money_too():
    goal, rates = {"sensitivity": 0.7, "specificity": 0.7, "price": 1}, {"sensitivity": 0.82, "specificity": 0.82}
    even, dear = (plan(goal | {"price.positive": price}, rates) for price in (1, 20))
    assert dear["fixed"]["cost"] < np.dot([1, 20], list(even["fixed"]["by_class"].values()))
    assert dear["fixed"]["by_class"]["positive"] < even["fixed"]["by_class"]["positive"]
    assert dear["fixed"]["cost"] == np.dot([1, 20], list(dear["fixed"]["by_class"].values()))
    assert dear["saving"]["cost"] == dear["fixed_at_equal_risk"]["cost"] - dear["stopping_early"]["cost"] > 0
    assert f"{dear['fixed']['largest']} specimens" in dear["protocol"] and "just misses" in dear["protocol"]


@pytest.mark.slow
def test_a_study_that_cannot_choose_takes_them_as_they_come():
    found = plan(GOAL | {"can_choose": False}, RATES | {"positive_share": 0.1})
    for design in (found["fixed"], found["stopping_early"]):
        assert design["by_class"]["positive"] / design["specimens"] == pytest.approx(0.1, abs=0.01)


@pytest.mark.slow
def test_an_auc_and_published_means_describe_one_normal_marker():
    means = {"positive_mean": 4, "positive_sd": 2, "negative_mean": 10, "negative_sd": 2}
    one, other = plan(GOAL, means), plan(GOAL, {"auc": stats.norm.cdf(3 / 2**0.5)})
    assert (
        one["expected"] == pytest.approx(other["expected"]) and one["fixed"]["by_class"] == other["fixed"]["by_class"]
    )
    assert stats.norm.ppf([one["expected"]["sensitivity"], one["expected"]["specificity"]]).sum() == pytest.approx(3)


@pytest.mark.slow
def test_goals_of_precision_and_for_the_auc_follow_their_normal_formulas():
    precise = plan({"within": 0.05}, {"sensitivity": 0.8, "specificity": 0.8})["fixed"]
    assert (
        precise["specimens"] == pytest.approx(2 * 0.16 * (stats.norm.isf(0.0127) / 0.05) ** 2, rel=0.1)
        and precise["false_pass"] is None
    )
    found, rng = plan({"auc": 0.75}, {"auc": 0.87})["fixed"], np.random.default_rng(0)
    controls, cases = map(int, found["by_class"].values())
    areas = [
        stats.mannwhitneyu(
            rng.normal(2**0.5 * stats.norm.ppf(auc), 1, (2000, cases)), rng.normal(size=(2000, controls)), axis=1
        ).statistic
        for auc in (0.75, 0.87)
    ]
    assert np.mean(areas[1] > np.quantile(areas[0], 0.95)) == pytest.approx(0.8, abs=0.06)


@pytest.mark.slow
def test_a_pilots_uncertainty_asks_for_more_and_may_put_the_goal_out_of_reach():
    pilot = analyze(*gaussian_sample(40, distance=3), classifiers=["obc"], estimators=[])
    unsure = plan(GOAL, pilot=pilot)
    sure = plan(GOAL, {key: unsure["expected"][key] for key in RATES})
    assert unsure["fixed"]["specimens"] > 1.1 * sure["fixed"]["specimens"]
    assert not plan({"sensitivity": 0.97, "largest": 500}, pilot=pilot)["reachable"]


@pytest.mark.parametrize(
    ("goal", "expected", "reason"),
    [({}, RATES, "needs a goal"), (GOAL, {"sensitivity": 0.9}, "what you expect"), (GOAL, {}, "what you expect")],
)
def test_a_plan_that_lacks_something_says_what(goal, expected, reason):
    with pytest.raises(InputError, match=reason):
        plan(goal, expected)


@pytest.mark.slow
def test_a_skewed_marker_is_planned_as_the_log_normal_with_its_means_and_sds():
    cases, controls = stats.lognorm(0.8, scale=np.e**2), stats.lognorm(0.6, scale=np.e**0.5)
    figures = {"positive_mean": cases.mean(), "positive_sd": cases.std()}
    figures |= {"negative_mean": controls.mean(), "negative_sd": controls.std()}
    skewed, normal = (plan(GOAL, figures | {"skewed": each}) for each in (True, False))
    assert skewed["expected"]["auc"] == pytest.approx(stats.norm.cdf(1.5)) and "log-normal" in skewed["protocol"]
    assert skewed["reachable"] and not normal["reachable"] and normal["protocol"].startswith("No study can be planned")
    with pytest.raises(InputError, match="goes with means"):
        plan(GOAL, RATES | {"skewed": True})


def test_only_a_pilots_specimens_make_a_plan_stale():
    study = study_of(*gaussian_sample())
    pilot = edits.record(study, expectation=Expectation(source="pilot"))
    assert has_same_sizing_inputs(study, edits.delete(study, [0])) and not has_same_sizing_inputs(
        pilot, edits.delete(pilot, [0])
    )
    assert not has_same_sizing_inputs(study, pilot) and not has_same_sizing_inputs(
        study, class_edits.rename_class(study, 1, "sepsis")
    )
