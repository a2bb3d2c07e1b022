import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of

from bayesgui._analysis.extras import compute_extra
from bayesgui._editing.cut_offs_and_panels import set_cut_off
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished
from bayesgui._presenting.json_extras import to_json
from bayesgui._presenting.summaries import summary
from bayesgui._stopping.forecast import plausible_truths
from bayesgui._stopping.look_by_look import CountingSetup, _Tally
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior, UniformBins
from bayesgui._study.settings import CutOffRule


def extra(name, study):
    return finished(compute_extra(name, study, results_of(study)))


@pytest.mark.slow
def test_the_forecast_follows_the_square_root_law_and_prices_it():
    study = study_of(*gaussian_sample(40, distance=2.5), prior=FlatPrior(), classifiers=["lda"])
    rms = results_of(study).headline.estimate.overall.rms
    found = extra("forecast", edits.configure(study, stopping={"rms": rms / 2**0.5, "class_rms": 1, "price": 50}))
    low, middle, high = found.quantiles
    assert low < 80 < high and middle == pytest.approx(80, abs=16) and found.chance > 0.95
    assert to_json(found)["cost"] == 50 * middle


@pytest.mark.slow
def test_the_forecast_says_when_the_criteria_are_out_of_reach():
    study = study_of(*gaussian_sample(40, distance=1), prior=FlatPrior(), classifiers=["lda"], stopping={"rms": 0.002})
    assert "under 5%" in summary(extra("forecast", study))


@pytest.mark.slow
@pytest.mark.parametrize("choices", [{}, {"select_top": 1}, {"prior": UniformBins(2)}, {"classifiers": ["knn"]}])
def test_every_study_has_a_forecast_that_follows_that_law(choices):
    study = study_of(*gaussian_sample(50, distance=2.5), **choices)
    rms = results_of(study).headline.estimate.overall.rms
    limits = {"rms": rms / 2**0.5, "class_rms": 1, "class_error": 1}
    found = extra("forecast", edits.configure(study, stopping=limits))
    low, middle, high = found.quantiles
    assert low < 100 < high and middle == pytest.approx(100, abs=24) and sum(found.by_class) == middle
    sizes, chances = found.curve
    assert (
        np.interp(middle, sizes, chances) == pytest.approx(found.chance / 2, abs=0.06) and chances[-1] == found.chance
    )


@pytest.mark.slow
def test_the_forecast_for_a_goal_is_split_and_priced_by_class():
    study = study_of(*gaussian_sample(20, 1, 4))
    goal = {"sensitivity": 0.95, "specificity": 0.6, "prices": {"control": 1, "disease": 10}}
    advised, unadvised = (
        extra("forecast", edits.configure(study, stopping=goal | {"can_choose": each})) for each in (True, False)
    )
    (controls, cases), (as_they_come, their_cases) = advised.by_class, unadvised.by_class
    assert (
        controls <= 0.1 * cases
        and advised.cost == controls + 10 * cases
        and f"{cases} of 'disease'" in summary(advised)
    )
    assert as_they_come == pytest.approx(their_cases, rel=0.3) and their_cases == pytest.approx(cases, rel=0.3)


@pytest.mark.slow
def test_in_the_long_run_the_chance_of_success_is_the_probability_of_the_goal():
    study = set_cut_off(study_of(*gaussian_sample(30, 1, 2.2)), CutOffRule("value", 1.1))
    study = edits.configure(study, stopping={"sensitivity": 0.8, "certainty": 0.99, "largest": 50_000})
    assert extra("forecast", study).chance == pytest.approx(results_of(study).verdict.probability, abs=0.06)


@pytest.mark.parametrize("seed", range(6))
def test_with_the_goals_own_cut_off_the_futures_start_where_the_bench_stands(seed):
    study = study_of(*gaussian_sample(30, 1, 1.9, seed=seed), stopping={"sensitivity": 0.75, "specificity": 0.75})
    results = results_of(study := set_cut_off(study, CutOffRule("goal")))
    counts, rule = np.array(results.counts, float), study.settings.stopping
    setting = CountingSetup(results.error_rates, counts, rule, np.ones(2), results.posterior.class_probability, "goal")
    truths = plausible_truths(Sample.of(study), results.present, 1, np.random.default_rng(0))
    assert _Tally(setting, truths).error_rates().errors[0] == pytest.approx(results.error_rates.errors, abs=1e-6)
