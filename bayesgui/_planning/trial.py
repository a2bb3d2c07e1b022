"""One simulated study after another (Dalton, section 5)."""

from dataclasses import dataclass, replace

import numpy as np

from bayesgui._assessing.stopping import DECIDING_EFFORT, criteria_of, settle
from bayesgui._core.arrays import Indices, Matrix, random_stream
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import ROUGH_EFFORT, endless_refinement, estimate_loss
from bayesgui._core.population import Population
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS, Fitted, fit_classifier
from bayesgui._fitting.model import Model
from bayesgui._planning.plans import FIRST_PER_CLASS, belief_of, largest_sample
from bayesgui._study.records import Design, Plan, Trials

NEGLIGIBLE_WEIGHT = 0.005


@dataclass(frozen=True, eq=False)
class DrawnStudy:
    """A population, and all the specimens that any design might collect from it."""

    population: Population
    points: Matrix
    labels: Indices

    def model(self, prior: Belief, size: int) -> Model:
        points, labels = self.points[:size], self.labels[:size]
        return Model.of_simulation(prior, prior.updated(points, labels).pruned(NEGLIGIBLE_WEIGHT), points, labels)


def draw_study(prior: Belief, size: int, seed: int, trial: int) -> DrawnStudy:
    """Two specimens of each class, then random labels. A larger `size` only adds to the end."""
    rng = random_stream(seed, "population", trial)
    population = Population.draw_from(prior, rng)
    first = np.tile(np.arange(prior.class_count), FIRST_PER_CLASS)
    labels = np.append(first, population.draw_labels(max(size - len(first), 0), rng))[:size]
    return DrawnStudy(population, population.draw_points(labels, random_stream(seed, "specimens", trial)), labels)


def run_trials(plan: Plan, start: int, stop: int) -> Matrix:
    """Shape (trials, designs, fields of `Trials`). Each trial depends only on the plan and its own number."""
    prior = belief_of(plan)
    size = max(design.fixed or largest_sample(plan.stopping) for design in plan.designs)
    outcomes = np.empty((stop - start, len(plan.designs), len(Trials.__struct_fields__)))
    for trial in range(start, stop):
        drawn = draw_study(prior, size, plan.seed, trial)
        population = drawn.population
        bayes_error = population.error_of(population.bayes_rule, random_stream(plan.seed, "truth", trial))
        for index, design in enumerate(plan.designs):
            fitted, estimate, count, met = _collect(
                plan, design, prior, drawn, random_stream(plan.seed, "error", trial)
            )
            true_error = population.error_of(fitted.rule, random_stream(plan.seed, "truth", trial))
            loss = estimate.overall
            outcomes[trial - start, index] = bayes_error, true_error, loss.mean, loss.rms, count, met
    return outcomes


def _collect(
    plan: Plan, design: Design, prior: Belief, drawn: DrawnStudy, rng: np.random.Generator
) -> tuple[Fitted, LossEstimate, int, bool]:
    rule, last = plan.stopping, design.fixed or largest_sample(plan.stopping)
    steps = () if design.fixed else range(FIRST_PER_CLASS * prior.class_count, last, rule.batch)
    for size in [*(step for step in steps if step >= rule.smallest), last]:
        model = drawn.model(prior, size)
        try:
            fitted = fit_classifier(design.classifier, model, plan.tuning)
        except InputError as error:
            if size < last:
                continue
            raise InputError(f"{CLASSIFIERS[design.classifier].label} fails with {size} specimens. {error}") from None

        if plan.paper_pairs:
            # Taken at face value, as in the paper, so that the effect of its noise shows.
            effort = replace(ROUGH_EFFORT, paper_pairs=plan.paper_pairs)
            estimate = estimate_loss(model.posterior, fitted.rule, rng, effort=effort)
            met = all(each.value <= each.limit for each in criteria_of(estimate, rule))
        else:
            rounds = endless_refinement(model.posterior, fitted.rule, rng, None, fitted.within(DECIDING_EFFORT))
            estimate, met = settle(rounds, rule)
            while (met or size == last) and not ROUGH_EFFORT.is_met_by(estimate) and (finer := next(rounds, None)):
                estimate = finer  # this one is reported, so its own noise must not swell the realised RMS
        if met:
            break
    return fitted, estimate, size, met
