from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of

from bayesgui._engine.simulation import simulate, simulate_on
from bayesgui._errors import InputError
from bayesgui._jobs import finished
from bayesgui._planning.figure_one import figure_one_plan
from bayesgui._planning.plans import plan_for_study, plan_from_prior
from bayesgui._planning.tally import Run
from bayesgui._study.prior import PRESETS, PaperPrior
from bayesgui._study.records import Design
from bayesgui._study.settings import changed


def medium(design, **changes):
    return changed(plan_from_prior(PaperPrior("medium"), 2, [design]), **changes)


@pytest.fixture(scope="module")
def inline():
    return finished(simulate(medium(Design(), trials=23)))


def test_any_executor_gives_identical_trials(inline):
    with ThreadPoolExecutor(3) as threads:
        assert np.array_equal(finished(simulate_on(threads, 3, inline.plan)).outcomes, inline.outcomes)
    assert np.array_equal(finished(simulate(inline.plan, workers=2)).outcomes, inline.outcomes)


def test_a_dask_cluster_gives_identical_trials(inline):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert np.array_equal(
            finished(simulate(inline.plan, scheduler=cluster.scheduler_address)).outcomes, inline.outcomes
        )


def test_a_designs_trials_do_not_depend_on_the_other_designs(inline):
    assert np.array_equal(
        finished(simulate(changed(figure_one_plan(), trials=3))).outcomes[:, 3], inline.outcomes[:3, 0]
    )


def test_a_censored_trial_stops_on_a_batch_with_its_criteria_met(inline):
    met = inline.column(0, "criteria_met") == 1
    assert met.any() and (inline.column(0, "sample_size") % 4 == 0).all()
    assert (inline.column(0, "rms")[met] <= 0.0295).all() and (inline.column(0, "estimate")[met] <= 0.3).all()
    assert np.array_equal(Run.from_stored(inline.to_stored()).outcomes, inline.outcomes)


def test_the_fixed_lda_experiment_gives_the_papers_values():
    means = finished(simulate(medium(Design("lda", 60), trials=1200))).means(0)
    for key, published in {
        "bayes_error": 0.158,
        "true_error": 0.170,
        "claimed_rms": 0.0295,
        "realised_rms": 0.0295,
    }.items():
        assert means[key].value == pytest.approx(published, abs=3 * means[key].standard_error + 0.01 * published)


def test_the_papers_noisy_sampler_stops_early():
    means = finished(simulate(medium(Design(), trials=40, paper_pairs=20_000))).means(0)
    assert means["sample_size"].value == pytest.approx(35.8, abs=3 * means["sample_size"].standard_error)


def test_the_claimed_rms_is_realised_under_a_pilots_posterior():
    study = study_of(*gaussian_sample(8))
    plan = changed(plan_for_study(study, results_of(study), "posterior", [Design("lda", 24)]), trials=400)
    means = finished(simulate(plan)).means(0)
    assert len(plan.priors) > 1
    assert means["realised_rms"].value == pytest.approx(
        means["claimed_rms"].value, abs=3 * means["realised_rms"].standard_error
    )


@pytest.mark.parametrize("model", ["flat", "automatic", "binned"])
def test_a_prior_that_no_population_can_be_drawn_from_is_refused_with_the_remedy(model):
    with pytest.raises(InputError, match="low, medium or high"):
        plan_from_prior(PRESETS[model], 2, [Design()])
