"""The risk that a near miss passes, against plain simulation and the exact binomial test."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from scipy import stats

from bayesgui import plan
from bayesgui._core.estimation.checking import smoothed_error_rate
from bayesgui._stopping.decision import StoppingEvidence, decide
from bayesgui._stopping.goals import ErrorRates
from bayesgui._stopping.near_miss import needed_for
from bayesgui._study.settings import AdoptedPlan, StoppingRule, with_stopping


def verdicts(rule, missed, positives, negatives=0, **evidence):
    """For a test with no false alarm, and each of these counts of missed positives."""
    counts = np.tile([float(negatives), positives], (len(missed), 1))
    errors = smoothed_error_rate(np.column_stack([0 * missed, missed]), counts)
    rates = ErrorRates(errors, errors, counts, np.full(2, 0.5), 1)
    return decide(StoppingEvidence(rule, counts, error_rates=rates, **evidence))


@pytest.mark.parametrize(
    ("risk", "batch", "largest"), [(0.05, 4, 200), (0.15, 12, 180), (0.01, 30, 300), (0.05, 2, 500)]
)
def test_a_test_on_its_limit_passes_about_as_often_as_allowed_and_no_more(risk, batch, largest):
    rule, rng = StoppingRule(sensitivity=0.8, near_miss=risk, batch=batch, largest=largest), np.random.default_rng(0)
    missed, has_passed = np.zeros(40_000, int), np.zeros(40_000, bool)
    for size in range(batch, largest + 1, batch):
        missed += rng.binomial(batch, 0.2, len(missed))
        has_passed |= (verdicts(rule, np.arange(size + 1), size) == "stop")[missed]
    assert 0.6 * risk < has_passed.mean() < risk + 2.5 * np.sqrt(risk / len(missed))


def test_the_threshold_of_an_auc_is_pococks():
    rule = StoppingRule(auc=0.8, near_miss=0.025, batch=40, largest=200)
    assert stats.norm.ppf(needed_for("auc", rule)) == pytest.approx(2.413, abs=0.05)  # for five looks


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(5, 400), st.floats(0.5, 0.97), st.floats(0.01, 0.2))
def test_one_look_is_the_exact_binomial_test(size, least, risk):
    rule, missed = StoppingRule(sensitivity=least, near_miss=risk, smallest=size, largest=size), np.arange(size + 1)
    assert np.array_equal(verdicts(rule, missed, size) == "stop", stats.binom.cdf(missed, size, 1 - least) <= risk)


def test_more_looks_need_more_and_an_adopted_threshold_stays():
    rule = StoppingRule(sensitivity=0.8, near_miss=0.05, batch=20, largest=100)
    rules = rule, structs.replace(rule, batch=4), structs.replace(rule, batch=4, largest=None)
    assert (np.diff([0.95, *(needed_for("sensitivity", each) for each in rules), 1]) > 0).all()
    adopted = structs.replace(rule, plan=AdoptedPlan(date(2026, 1, 5), rule.design, {"sensitivity": 0.97}))
    assert needed_for("sensitivity", adopted) == 0.97
    assert needed_for("sensitivity", structs.replace(adopted, batch=4)) == needed_for("sensitivity", rules[1])


def test_the_risk_ends_with_the_last_look_and_a_settled_test_can_be_out_of_reach():
    rule = StoppingRule(sensitivity=0.8, near_miss=0.05, batch=10, largest=120)
    assert [verdicts(rule, np.array([0]), size).item() for size in (124, 130)] == ["stop", "limit"]
    assert verdicts(rule, np.array([10, 17]), 80, 20, is_settled=True).tolist() == ["continue", "futile"]
    assert verdicts(structs.replace(rule, largest=2000), np.array([17]), 80, 20, is_settled=True) == "continue"


def test_a_certainty_that_is_asked_for_later_decides():
    rule = with_stopping(StoppingRule(sensitivity=0.8, near_miss=0.05), {"certainty": 0.9}, [])
    assert rule.design == {"sensitivity": 0.8, "certainty": 0.9, "batch": 4, "smallest": 4}


@pytest.mark.slow
def test_savings_are_quoted_at_equal_risk():
    goal, expected = {"sensitivity": 0.85, "specificity": 0.8}, {"sensitivity": 0.95, "specificity": 0.9}
    held, loose = plan(goal, expected), plan(goal | {"certainty": 0.95}, expected)
    assert max(held[each]["false_pass"] for each in ("fixed", "stopping_early")) < 0.055
    assert held["saving"]["specimens"] > 0.35 * held["fixed"]["specimens"]
    fair, early = loose["fixed_at_equal_risk"], loose["stopping_early"]
    assert loose["fixed"]["false_pass"] < fair["false_pass"] <= early["false_pass"]
    assert loose["saving"]["specimens"] == fair["specimens"] - early["specimens"]
