"""One simulated study after another, each under every design of a plan."""

from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

import numpy as np

from bayesgui._assessing.stopping import DECIDING_EFFORT
from bayesgui._core.arrays import Indices, Matrix, random_stream
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._core.estimation.refinement import ROUGH_EFFORT
from bayesgui._core.population import Population
from bayesgui._jobs import finished
from bayesgui._planning.plans import FIRST_PER_CLASS, largest_sample, start_of
from bayesgui._planning.sequential import Future, Look, Schedule, Start, collect
from bayesgui._study.records import Design, Plan, Trials


def run_trials(plan: Plan, first: int, stop: int) -> Matrix:
    """Shape (trials, designs, fields of `Trials`). Each trial depends only on the plan and its own number."""
    start = start_of(plan)
    size = max(design.fixed or largest_sample(plan.stopping) for design in plan.designs)
    effort = replace(ROUGH_EFFORT, paper_pairs=plan.paper_pairs) if plan.paper_pairs else DECIDING_EFFORT
    outcomes = np.empty((stop - first, len(plan.designs), len(Trials.__struct_fields__)))
    for trial in range(first, stop):
        future, stream = draw_future(start, size, plan.seed, trial), partial(random_stream, plan.seed, chunk=trial)
        bayes_error = future.population.error_of(future.population.bayes_rule, stream("truth"))
        for index, design in enumerate(plan.designs):
            end = finished(collect(start, future, design.classifier, _schedule(start, design), effort, stream("error")))
            true_error, loss = future.population.error_of(end.fitted.rule, stream("truth")), _reported(end)
            outcomes[trial - first, index] = bayes_error, true_error, loss.mean, loss.rms, end.collected, end.met
    return outcomes


def _first_labels(start: Start) -> Indices:
    """Without a pilot, a study begins with a few specimens of each class."""
    return np.tile(np.arange(start.belief.class_count), 0 if len(start.labels) else FIRST_PER_CLASS)


def draw_future(start: Start, size: int, seed: int, trial: int) -> Future:
    """A larger `size` only adds to the end."""
    rng, first = random_stream(seed, "population", trial), _first_labels(start)
    population = Population.draw_from(start.belief, rng)
    labels = np.append(first, population.draw_labels(max(size - len(first), 0), rng))[:size]
    return Future(population, population.draw_points(labels, random_stream(seed, "specimens", trial)), labels)


def _schedule(start: Start, design: Design) -> Schedule:
    rule = start.settings.stopping
    last = design.fixed or largest_sample(rule)
    batches = () if design.fixed else range(len(_first_labels(start)), last, rule.batch)
    looks = [0, *(size for size in batches if size >= rule.smallest), last, 0]
    following = dict(pairwise(looks))
    return lambda collected, estimate: following[collected]


def _reported(end: Look) -> LossPosterior:
    """Refined, so that its own noise does not swell the realised RMS."""
    for found in chain([end.assessment], filter(None, end.finer)):
        if ROUGH_EFFORT.is_met_by(found.model_only):
            break
    return found.estimate.overall
