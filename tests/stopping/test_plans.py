from dataclasses import replace

import pytest
from making import gaussian_sample, results_of, study_of

from bayesgui._analysis.study_size import plan_for_study
from bayesgui._engine.simulation import simulate
from bayesgui._errors import InputError
from bayesgui._jobs import finished
from bayesgui._presenting.protocol import run_table
from bayesgui._stopping.plans import plan_from_prior
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.prior import PRESETS, AutomaticPrior, PaperPrior
from bayesgui._study.records import Design


def medium(design, **changes):
    return changed(plan_from_prior(PaperPrior("medium"), 2, [design]), **changes)


@pytest.mark.slow
def test_the_fixed_lda_experiment_gives_the_papers_values():
    means = finished(simulate(medium(Design("lda", 60), trials=1200))).means(0)
    for key, published in {
        "bayes_error": 0.158,
        "true_error": 0.170,
        "claimed_rms": 0.0295,
        "realised_rms": 0.0295,
    }.items():
        assert means[key].value == pytest.approx(published, abs=3 * means[key].standard_error + 0.01 * published)


@pytest.mark.slow
def test_the_papers_noisy_sampler_stops_early():
    means = finished(simulate(medium(Design(), trials=40, paper_pairs=20_000))).means(0)
    assert means["sample_size"].value == pytest.approx(35.8, abs=3 * means["sample_size"].standard_error)


@pytest.mark.slow
def test_the_claimed_rms_is_realised_under_a_pilots_posterior():
    study = study_of(*gaussian_sample(8), trust_model=True)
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


def planned(study, source, design, trials=60):
    return finished(simulate(changed(plan_for_study(study, results_of(study), source, [design]), trials=trials)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lda", "qda", "logistic"])
def test_a_pilots_specimens_are_in_every_fit(name):
    study = study_of(*gaussian_sample(100), classifiers=[name])
    run = planned(study, "posterior", Design(name, 8))
    now = results_of(study).headline.model_only.overall.mean
    assert run.means(0)["true_error"].value == pytest.approx(now, abs=0.01)
    assert (run.column(0, "sample_size") == 8).all()


@pytest.mark.slow
@pytest.mark.parametrize("source", ["posterior", "prior", "medium"])
def test_costs_reach_the_plan(source):
    study = study_of(*gaussian_sample(20), prior=PaperPrior("medium") if source == "prior" else AutomaticPrior())
    plain, wary = (
        planned(each, source, Design("lda", 40)) for each in (study, edits.set_cost(study, "disease", "control", 10))
    )
    assert wary.means(0)["true_error"].value > plain.means(0)["true_error"].value + 0.03
    assert "costs" in run_table(wary).note and "costs" not in run_table(plain).note


def test_a_stored_run_that_left_its_pilot_out_says_so():
    run = planned(study_of(*gaussian_sample()), "posterior", Design("lda", 8), trials=2)
    older = replace(run, plan=changed(run.plan, pilot_specimens={}))
    assert "only the OBC" in run_table(older).note and "only the OBC" not in run_table(run).note


def test_a_plan_from_a_pilot_is_as_unsure_as_the_bench():
    study = study_of(*gaussian_sample(30), classifiers=["lda"])
    for each in (study, edits.configure(study, trust_model=True)):
        claimed = planned(each, "posterior", Design("lda", 2), trials=10).means(0)["claimed_rms"].value
        assert claimed == pytest.approx(results_of(each).headline.estimate.overall.rms, rel=0.06)
