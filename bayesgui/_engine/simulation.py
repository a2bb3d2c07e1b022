"""Simulated trials in chunks, on any `concurrent.futures` executor."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._engine.cluster import connected
from bayesgui._engine.worker import REPORTING_INTERVAL, prepare_process
from bayesgui._errors import WorkersLost
from bayesgui._planning.tally import Run
from bayesgui._planning.trial import run_trials
from bayesgui._study.records import Plan, Trials

_CHUNK = 10  # trials
_CHUNKS_AHEAD = 4  # for each worker; a bound, so that memory does not grow with the number of trials
_MOST_WORKERS = 61  # Windows allows no more


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def simulate(
    plan: Plan, workers: int = 1, scheduler: str | None = None, tell: Callable[[str], None] | None = None
) -> Generator[Run | None, None, None]:
    """Yields the trials done so far, which are always the first ones, whatever the number of workers.

    `tell` is given the reason for a wait. After `WorkersLost`, the last trials that were yielded still hold.
    """
    if scheduler:
        with connected(scheduler, tell) as cluster:
            for progress in simulate_on(cluster.executor, cluster.threads, plan):
                yield progress
                if progress is None:
                    cluster.watch()
    elif workers > 1:
        with _local_processes(workers) as (executor, count):
            yield from simulate_on(executor, count, plan)
    else:
        outcomes = _room_for(plan)
        for trial in range(plan.trials):
            outcomes[trial] = run_trials(plan, trial, trial + 1)[0]
            yield Run(plan, outcomes[: trial + 1])


def simulate_on(executor: Executor, workers: int, plan: Plan) -> Iterator[Run | None]:
    outcomes, done = _room_for(plan), 0
    chunks = (
        executor.submit(run_trials, plan, start, min(start + _CHUNK, plan.trials))
        for start in range(0, plan.trials, _CHUNK)
    )
    pending: deque[Future[Matrix]] = deque(islice(chunks, _CHUNKS_AHEAD * workers))
    while pending:
        if not wait([pending[0]], REPORTING_INTERVAL).done:
            yield None
            continue
        chunk = pending.popleft().result()
        outcomes[done : done + len(chunk)] = chunk
        done += len(chunk)
        yield Run(plan, outcomes[:done])
        pending.extend(islice(chunks, 1))  # last, since it fails if the workers are lost


def _room_for(plan: Plan) -> Matrix:
    return np.empty((plan.trials, len(plan.designs), len(Trials.__struct_fields__)))


@contextmanager
def _local_processes(workers: int) -> Iterator[tuple[Executor, int]]:
    workers, others = min(workers, _MOST_WORKERS), set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), prepare_process) as executor:
        try:
            yield executor, workers
        except BaseException as error:
            # Whoever cancelled should not have to wait for the chunks under way.
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            if isinstance(error, BrokenExecutor):
                raise WorkersLost("A worker process stopped, perhaps for lack of memory.") from error
            raise
