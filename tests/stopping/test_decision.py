"""One rule decides for the study, its history and every simulated one."""

from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from scipy import stats

from bayesgui._analysis.extras import compute_extra
from bayesgui._core.belief import ClassProbability
from bayesgui._jobs import finished
from bayesgui._stopping.decision import StoppingEvidence, decide, decide_one
from bayesgui._stopping.goals import ErrorRates
from bayesgui._stopping.look_by_look import CountingSetup, TruePerformance, along_binormal_roc, collect_counts
from bayesgui._study.prior import PaperPrior
from bayesgui._study.settings import StoppingRule

EVEN = np.full(2, 0.5)


def verdicts(errors, rule, size=200):
    """Of studies with these false alarms and misses, among `size` specimens of each class."""
    errors, sizes = np.array(errors, float), np.full(np.shape(errors), float(size))
    rates = ErrorRates(errors, errors, sizes, EVEN, 1)
    roc = lambda studies, cut_offs: along_binormal_roc(rates, studies, cut_offs)  # noqa: E731
    return decide(StoppingEvidence(rule, sizes, error_rates=rates, roc=roc)).tolist()


def test_many_studies_are_decided_as_each_is_alone():
    errors, rule = np.random.default_rng(0).uniform(0.02, 0.5, (60, 2)), StoppingRule(sensitivity=0.8, specificity=0.8)
    together = verdicts(errors, rule)
    assert together == [verdicts(each, rule) for each in errors] and {*together} == {"stop", "futile", "continue"}


def test_a_goal_is_futile_only_if_it_fails_at_every_cut_off():
    lopsided, poor = (0.005, 0.45), (0.4, 0.4)
    assert stats.norm.cdf(stats.norm.ppf(lopsided).mean()) < 0.1  # its error at the even cut-off
    for goal in ({"error_below": 0.15}, {"sensitivity": 0.8, "specificity": 0.8}):
        assert verdicts([lopsided, poor], StoppingRule(**goal)) == ["continue", "futile"]
    assert verdicts([poor], StoppingRule(sensitivity=0.9)) == ["continue"]  # one rate alone can always be reached
    assert verdicts([poor], StoppingRule(error_below=0.05), size=19) == ["continue"]


def test_the_first_verdict_that_applies_is_given():
    rates = ErrorRates(np.full(2, 0.01), np.full(2, 0.01), np.full(2, 50.0), EVEN, 1)

    def verdict(is_reliable=True, **limits):
        rule = StoppingRule(sensitivity=0.8, **limits)
        return decide_one(StoppingEvidence(rule, np.full(2, 50), error_rates=rates, is_reliable=is_reliable))

    assert [verdict(False), verdict(largest=100), verdict(smallest=101)] == ["unreliable", "stop", "continue"]
    assert verdict(specificity=0.99, largest=100) == "limit"


@pytest.mark.parametrize("smallest", [0, 150])
def test_no_simulated_study_stops_before_the_smallest_sample(smallest):
    rule = StoppingRule(sensitivity=0.6, specificity=0.6, smallest=smallest)
    setup = CountingSetup(ErrorRates(EVEN, EVEN, np.zeros(2), EVEN, 1), np.zeros(2), rule, EVEN, ClassProbability(EVEN))
    truths = TruePerformance(np.full((50, 2), 0.01), np.zeros(50), np.full(50, 0.99), np.full((50, 2), 0.5))
    endings = finished(collect_counts(setup, truths, 400, np.random.default_rng(0)))
    sizes = endings.added.sum(axis=1)
    assert endings.met.all() and smallest <= sizes.min() <= np.median(sizes) < smallest + 30


def test_a_goal_that_nothing_has_checked_is_no_surer_than_without_specimens():
    points, labels = [[0.0], [0.1], [0.05], [0.9]], [0, 0, 0, 1]  # the one case cannot be held out
    results = results_of(study_of(points, labels, prior=PaperPrior("high"), stopping={"sensitivity": 0.7}))
    assert results.headline.checked is None
    missed = results.error_rates.missed.mean  # a beta posterior with the weight of one specimen
    assert results.verdict.probability == pytest.approx(stats.beta.cdf(0.3, missed, 1 - missed))


@pytest.mark.slow
def test_no_step_of_the_history_counts_as_met_while_the_study_has_no_verdict():
    study = study_of(*gaussian_sample(30, distance=4), stopping={"sensitivity": 0.7})
    results = results_of(study)
    assert finished(compute_extra("history", study, results)).first_crossing
    doubted = replace(results, verdict=replace(results.verdict, code="unreliable"))
    assert finished(compute_extra("history", study, doubted)).first_crossing is None
