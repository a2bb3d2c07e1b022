import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bayesgui.__main__ import main
from bayesgui._engine.simulation import simulate, simulate_on
from bayesgui._jobs import finished
from bayesgui._presenting.protocol import run_sentence
from bayesgui._stopping.plans import figure_one_plan, plan_from_prior
from bayesgui._stopping.trials import Run
from bayesgui._study.changing import changed
from bayesgui._study.prior import PaperPrior
from bayesgui._study.records import Design


@pytest.fixture(scope="module")
def inline():
    return finished(simulate(changed(plan_from_prior(PaperPrior("medium"), 2, [Design()]), trials=23)))


@pytest.mark.slow
def test_any_executor_gives_identical_trials(inline):
    with ThreadPoolExecutor(3) as threads:
        assert np.array_equal(finished(simulate_on(threads, 3, inline.plan)).outcomes, inline.outcomes)
    assert np.array_equal(finished(simulate(inline.plan, workers=2)).outcomes, inline.outcomes)


@pytest.mark.slow
def test_a_lost_worker_keeps_the_trials_that_were_done(monkeypatch, capsys):
    def losing(*arguments):
        others, job = set(multiprocessing.active_children()), simulate(*arguments)
        yield next(filter(None, job))
        (set(multiprocessing.active_children()) - others).pop().kill()
        yield from job

    monkeypatch.setattr("bayesgui._cli.planning.simulate", losing)
    assert main(["simulate", "--fixed", "10", "--trials", "100000", "--workers", "2", "--json"]) == 1
    out, err = capsys.readouterr()
    done = json.loads(out)["trials"]
    assert done >= 10 and f"lack of memory. {done:,} of 100,000 trials were done" in err


def test_a_designs_trials_do_not_depend_on_the_other_designs(inline):
    assert np.array_equal(
        finished(simulate(changed(figure_one_plan(), trials=3))).outcomes[:, 3], inline.outcomes[:3, 0]
    )


def test_a_censored_trial_stops_on_a_batch_with_its_criteria_met(inline):
    met = inline.column(0, "criteria_met") == 1
    assert met.any() and (inline.column(0, "sample_size") % 4 == 0).all()
    assert (inline.column(0, "rms")[met] <= 0.0295).all() and (inline.column(0, "estimate")[met] <= 0.3).all()
    assert np.array_equal(Run.from_stored(inline.to_stored()).outcomes, inline.outcomes)


def test_a_run_says_what_stopping_early_saved():
    plan = plan_from_prior(PaperPrior("medium"), 2, [Design(), Design(fixed=60)])
    run = finished(simulate(changed(plan, trials=3)))
    assert f"took {run.column(0, 'sample_size').mean():.0f} specimens on average, in place of 60" in run_sentence(run)
