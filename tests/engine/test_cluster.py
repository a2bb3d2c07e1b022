"""`bayesgui simulate --scheduler`, on clusters that listen on this computer alone."""

import json
import re
import subprocess
import sys

import clusters
import numpy as np
import pytest
from clusters import local_cluster

from bayesgui.__main__ import main
from bayesgui._engine import simulation as watched
from bayesgui._engine.simulation import simulate
from bayesgui._errors import InputError, WorkersLost
from bayesgui._jobs import finished
from bayesgui._stopping.plans import plan_from_prior
from bayesgui._study.changing import changed
from bayesgui._study.prior import PaperPrior
from bayesgui._study.records import Design

PLAN = changed(plan_from_prior(PaperPrior("medium"), 2, [Design(fixed=10)]), trials=23)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(watched, "_ASKING_INTERVAL", 0)
    monkeypatch.setattr(watched, "_CONNECTING", 3)


@pytest.mark.slow
def test_a_dask_cluster_gives_identical_trials():
    with local_cluster(1, processes=True) as cluster:
        run = finished(simulate(PLAN, scheduler=cluster.scheduler_address))
    assert np.array_equal(run.outcomes, finished(simulate(PLAN)).outcomes)


def test_a_scheduler_without_workers_is_named_and_then_given_up(monkeypatch, capsys):
    monkeypatch.setattr(watched, "_WITHOUT_WORKERS", 0)
    with local_cluster(0) as cluster:
        assert main(["simulate", "--json", "--scheduler", cluster.scheduler_address]) == 1
    out, err = capsys.readouterr()
    assert not out and re.search("has no workers.*No worker joined.* 0 of 1,000 trials", err, re.DOTALL)


def test_a_worker_that_joins_late_does_the_trials():
    told = []
    with local_cluster(0) as cluster:

        def start_a_worker(message):
            told.append(message)
            cluster.scale(1)

        assert len(finished(simulate(PLAN, scheduler=cluster.scheduler_address, tell=start_a_worker))) == PLAN.trials
    assert len(told) == 1


@pytest.fixture
def complaint_after(monkeypatch, capsys):
    """Lets `mishap` happen once some trials are done, and expects those to be reported."""

    def run(mishap, address):
        def interrupted(*arguments):
            job = simulate(*arguments)
            yield next(filter(None, job))
            mishap()
            yield from job

        monkeypatch.setattr("bayesgui._cli.planning.simulate", interrupted)
        assert main(["simulate", "--fixed", "10", "--trials", "100000", "--json", "--scheduler", address]) == 1
        out, err = capsys.readouterr()
        done = json.loads(out)["trials"]
        assert done >= 10 and f"{done:,} of 100,000 trials were done" in err
        return err

    return run


@pytest.mark.slow
def test_a_lost_scheduler_keeps_the_trials_that_were_done(complaint_after, caplog):
    with subprocess.Popen([sys.executable, clusters.__file__], stdout=subprocess.PIPE, text=True) as scheduler:
        try:
            assert "stopped answering" in complaint_after(scheduler.kill, scheduler.stdout.readline().strip())
        finally:
            scheduler.kill()
    assert not any(record.exc_info for record in caplog.records)


@pytest.mark.slow
def test_losing_every_worker_keeps_the_trials_that_were_done(complaint_after, monkeypatch):
    monkeypatch.setattr(watched, "_WITHOUT_WORKERS", 0)
    with local_cluster(1) as cluster:
        assert "No worker joined" in complaint_after(lambda: cluster.scale(0), cluster.scheduler_address)


def test_a_trial_that_is_refused_is_not_taken_for_a_loss():
    with local_cluster(1) as cluster, pytest.raises(InputError, match="QDA fails") as raised:
        finished(simulate(changed(PLAN, designs=(Design("qda", 4),)), scheduler=cluster.scheduler_address))
    assert not isinstance(raised.value, WorkersLost)
