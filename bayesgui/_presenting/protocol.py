"""Planned studies in words, tables and JSON: the size that a goal needs, its protocol, and simulated trials."""

import math
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from itertools import permutations
from typing import Any

from msgspec import structs

from bayesgui import __version__
from bayesgui._analysis.study_size import size_for_study
from bayesgui._errors import InputError
from bayesgui._fitting.model import cost_matrix
from bayesgui._presenting.stopping_words import goal_words, needed_text
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import message_of
from bayesgui._stopping.goals import POOR_CHANCE
from bayesgui._stopping.near_miss import needed_for
from bayesgui._stopping.plans import design_title, is_figure_one, published
from bayesgui._stopping.sizing import SIMULATED_STUDIES, Sizing, SizingOutcome
from bayesgui._stopping.trials import FIGURES, Mean, Run
from bayesgui._study import edits
from bayesgui._study.settings import AdoptedPlan, StoppingRule
from bayesgui._study.study import Study
from bayesgui._wording import estimated, given, listed, number, percent

_NEAR_MISS = "a test that lies on one limit of the goal; the one-sided type I error, over all looks"
_CERTAINTY = "the posterior probability that all of this holds"
_EARLY_STOP = (
    "Dalton's OBC stops earlier, probably because a noisy Monte Carlo RMS dips under the limit by chance: its "
    "sampler with 20,000 pairs reproduces that."
)


def sizing_sentence(sizing: Sizing) -> str:
    fixed, early = sizing.fixed, sizing.early
    if not sizing.is_reachable:
        return (
            f"Even with {fixed.largest:,} {sizing.unit}s, the chance of reaching the goal is "
            f"{estimated(fixed.assurance, 0)}. The test must be expected to do better than the goal asks. "
            f"{_expectation_sentence(sizing)}"
        )
    sentence = f"A fixed study needs {fixed.largest:,} {sizing.unit}s: {_class_sizes(sizing, fixed)}."
    if not early:
        return sentence
    risk = "" if sizing.rule.near_miss or early.false_pass is None else ", at a higher risk"
    return f"{sentence} Stopping early, expect {early.sizes.sum():,.0f}{risk}."


def sizing_remark(sizing: Sizing) -> str:
    """What the stated figures were taken to mean, where that is not plain."""
    stated = sizing.expectation
    remarks = [_expectation_sentence(sizing)] if stated.source != "rates" and sizing.is_reachable else []
    sides = (stated.positive_mean, stated.positive_sd), (stated.negative_mean, stated.negative_sd)
    if stated.source == "means" and all(mean > 0 for mean, _ in sides) and any(sd > mean / 2 for mean, sd in sides):
        remarks.append(
            "An SD of over half its mean suggests a skewed marker. Planned as skewed, it may need far fewer."
        )
    return " ".join(remarks)


def sizing_table(sizing: Sizing) -> Table | None:
    if sizing.is_hopeless:
        return None
    outcomes = [sizing.fixed, sizing.early]

    def row(title: str, write: Callable[[SizingOutcome], str]) -> tuple[str, ...]:
        return title, *(write(each) if each else "…" for each in outcomes)

    (negative, positive), units = sizing.class_names, f"{sizing.unit.capitalize()}s"
    rows = [
        row(f"{units}, on average", lambda each: f"{each.sizes.sum():,.0f}"),
        row(f"    {positive}", lambda each: f"{each.sizes[1]:,.0f}"),
        row(f"    {negative}", lambda each: f"{round(each.sizes.sum()) - round(each.sizes[1]):,}"),
        row("At most", lambda each: f"{each.largest:,}"),
    ]
    if sizing.is_reachable:  # giving up early is no saving
        rows.append(row(f"{units} saved", partial(_saved, sizing, lambda each: each.sizes.sum())))
    if sizing.cost(sizing.fixed) is not None:
        rows.append(row("Cost, on average", lambda each: _amount(sizing.cost(each) or 0)))
        if sizing.is_reachable:
            rows.append(row("Money saved", partial(_saved, sizing, lambda each: sizing.cost(each) or 0)))
    rows.append(row("Reaches the goal", lambda each: estimated(each.assurance, 0)))
    note = f"Stopping early looks after every {sizing.rule.batch:,} {sizing.unit}s."
    if sizing.fixed.false_pass is not None:
        rows.append(row("A near miss passes", lambda each: estimated(each.false_pass or 0, 0)))
        note += f" {_equal_risk_sentence(sizing)}"
    return Table("Sample size", ("", "Fixed size", "Stopping early"), rows, note)


def protocol_paragraph(sizing: Sizing) -> str:
    rule, fixed, early = sizing.rule, sizing.fixed, sizing.early
    if sizing.is_hopeless:
        return f"No study can be planned to {goal_words(rule)}. {sizing_sentence(sizing)}"
    sentences = [
        f"The study aims to {goal_words(rule)} ({_NEAR_MISS if rule.near_miss else _CERTAINTY}).",
        _expectation_sentence(sizing),
        f"With a fixed size of {fixed.largest:,} {sizing.unit}s "
        f"({_class_sizes(sizing, fixed)}{_costing(sizing, fixed)}), "
        f"the chance of reaching the goal is {estimated(fixed.assurance, 0)}.",
    ]
    if early:
        whom = "of whichever class brings the goal nearest" if rule.can_choose else "as they come"
        sentences.append(
            f"If instead {sizing.unit}s are collected in batches of {rule.batch:,}, {whom}, until the goal holds or "
            f"is out of reach, up to at most {early.largest:,}, that chance is {estimated(early.assurance, 0)} and the "
            f"expected size is {early.sizes.sum():,.0f} ({_class_sizes(sizing, early)}{_costing(sizing, early)})."
        )
        if needed := _needed(early.rule):
            claims = [
                f"{needed_text(each)} for {key.replace('_', ' ').replace('auc', 'the AUC')}"
                for key, each in needed.items()
            ]
            sentences.append(
                f"The goal holds once its claims have posterior probabilities of {listed(claims)}. It is out of reach "
                f"once the predictive probability of that is under {given(POOR_CHANCE)}, which is not binding."
            )
        if early.false_pass is not None and fixed.false_pass is not None:
            sentences.append(
                f"A test that just misses the goal would pass in {estimated(fixed.false_pass, 0)} of fixed studies, "
                f"and in {estimated(early.false_pass, 0)} of those that stop early."
            )
    sentences.append(
        "These figures take the test as settled; one that is fitted or selected on the same specimens needs more. "
        f"They come from binomial probabilities and {SIMULATED_STUDIES:,} simulated studies, in BayesGUI {__version__}."
    )
    return " ".join(sentences)


def adopt_plan(study: Study, sizing: Sizing, is_fixed: bool, day: date) -> Study:
    """The study with one of the two designs as its protocol."""
    outcome = sizing.fixed if is_fixed else sizing.early
    if outcome is None or sizing.is_hopeless:
        raise InputError(f"There is no plan to adopt. {sizing_sentence(sizing)}")
    if study.settings.stopping.plan and study.looks:
        raise InputError(
            "This study has been looked at under its plan, which must stay on record. Change its goal or largest "
            "sample instead, and the report will say so."
        )
    rule = structs.replace(outcome.rule, plan=None)
    expected_size, expectation = float(outcome.sizes.sum()), _expectation_sentence(sizing)
    plan = AdoptedPlan(day, rule.design, _needed(rule), expected_size, outcome.assurance, expectation)
    return edits.configure(study, stopping=structs.replace(rule, plan=plan))


def _needed(rule: StoppingRule) -> dict[str, float]:
    """Each claim's threshold, if the design fixes one for all its looks."""
    is_constant = rule.near_miss and not rule.has_one_look
    return {claim: float(needed_for(claim, rule)) for claim in rule.goal if is_constant}


def sizing_to_dict(sizing: Sizing) -> dict[str, Any]:
    def fields(outcome: SizingOutcome) -> dict[str, Any]:
        return {
            "specimens": float(outcome.sizes.sum()),
            "by_class": dict(zip(sizing.class_names, outcome.sizes.tolist(), strict=True)),
            "largest": outcome.largest,
            "assurance": outcome.assurance,
            "false_pass": outcome.false_pass,
            "cost": sizing.cost(outcome),
            "stopping": outcome.rule.design | {"can_choose": outcome.rule.can_choose},
            "curve": {"specimens": outcome.curve[0].tolist(), "chance": outcome.curve[1].tolist()},
        }

    assert sizing.early and sizing.comparator
    fixed, early, (false_alarms, missed) = fields(sizing.fixed), fields(sizing.early), sizing.expected.errors.tolist()
    fair = fields(sizing.comparator)
    saving = {key: None if fair[key] is None else fair[key] - early[key] for key in ("specimens", "cost")}
    return {
        "goal": sizing.rule.goal | {"certainty": sizing.rule.certainty, "near_miss": sizing.rule.near_miss},
        "expected": {"sensitivity": 1 - missed, "specificity": 1 - false_alarms, "auc": sizing.expected.auc},
        "reachable": sizing.is_reachable,
        "fixed": fixed,
        "stopping_early": early,
        "fixed_at_equal_risk": fair,
        "saving": saving,
        "protocol": protocol_paragraph(sizing),
    }


def _expectation_sentence(sizing: Sizing) -> str:
    stated, (negative, positive), errors = sizing.expectation, sizing.class_names, sizing.expected.errors
    write = given if stated.source == "rates" else partial(percent, decimals=0)
    rates = f"a sensitivity of {write(1 - errors[1])} and a specificity of {write(1 - errors[0])}"
    means = (
        f"{number(stated.positive_mean)} (SD {number(stated.positive_sd)}) in '{positive}' and "
        f"{number(stated.negative_mean)} (SD {number(stated.negative_sd)}) in '{negative}'"
    )
    elsewhere = "" if stated.same_site else ", as is the way that tests vary between sites"
    sentence = {
        "rates": f"We expect {rates}.",
        "auc": f"We expect an AUC of {stated.auc:g}, which for a normal marker of equal spreads allows {rates}.",
        "means": f"We expect means of {means}, which for a normal marker allow {rates}.",
        "skewed": f"We expect means of {means}, which for a log-normal marker allow {rates}.",
        "pilot": f"A pilot suggests {rates}. Its uncertainty is allowed for{elsewhere}, and its specimens are not "
        "counted.",
    }[stated.source]
    if sizing.rule.auc and stated.source != "auc":
        sentence += f" The AUC is taken as {sizing.expected.auc:.2f}."
    return (
        sentence if sizing.rule.can_choose else f"{sentence} About {given(stated.positive_share)} will be '{positive}'."
    )


def _class_sizes(sizing: Sizing, outcome: SizingOutcome) -> str:
    positives, total = round(outcome.sizes[1]), round(outcome.sizes.sum())
    return f"{positives:,} '{sizing.class_names[1]}' and {total - positives:,} '{sizing.class_names[0]}'"


def _costing(sizing: Sizing, outcome: SizingOutcome) -> str:
    return "" if (cost := sizing.cost(outcome)) is None else f", costing {_amount(cost)}"


def _equal_risk_sentence(sizing: Sizing) -> str:
    if sizing.rule.near_miss:
        return f"Both designs hold the risk that a near miss passes at {given(sizing.rule.near_miss)}."
    size = f", which needs {sizing.comparator.largest:,}" if sizing.comparator else ""
    return (
        f"Each look is another chance for a near miss, so savings are against a fixed design of that higher risk{size}."
    )


def _saved(sizing: Sizing, measure: Callable[[SizingOutcome], float], outcome: SizingOutcome) -> str:
    if outcome is sizing.fixed or not sizing.comparator:
        return "–"
    before, after = measure(sizing.comparator), measure(outcome)
    return f"{_amount(before - after)} ({percent(1 - after / before, 0)})" if after < before else "–"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 1 else number(value, 2)


def run_table(run: Run) -> Table:
    """Each design's means with their standard errors; for Figure 1, with the paper's values beneath each."""
    rows, beside_paper = [], is_figure_one(run.plan)
    for index, design in enumerate(run.plan.designs):
        rows.append((design_title(design), *_figure_texts(run, index)))
        if beside_paper:
            values = published(design)
            texts = {
                key: f"{value:g}" if key == "sample_size" else f"{100 * value:#.3g}%" for key, value in values.items()
            }
            rows.append(("    in Dalton's paper", *(texts.get(key, "") for key in FIGURES)))
    note = f"Means of {len(run):,} trials ± standard error; seed {run.plan.seed}."
    if run.plan.pilot:
        note = f"Sample sizes are in addition to the {run.plan.pilot:,} specimens already in hand. {note}"
        if run.plan.checked:
            note += " Estimates were checked against the specimens, as on the bench."
        if not run.plan.pilot_specimens.labels:
            note += " In this older run, only the OBC was fitted to those too; run it again for the others."
    if cost_matrix(run.plan.costs, run.plan.priors[0].stated_classes) is not None:
        note += " The classifiers allowed for the costs; the figures are error rates."
    return Table(run.plan.title, ("Design", *FIGURES.values()), rows, f"{note} {_EARLY_STOP}" if beside_paper else note)


def run_sentence(run: Run) -> str:
    """What stopping early did for the first classifier that was simulated both ways."""
    designs = run.plan.designs
    for (one, fixed), (other, early) in permutations(enumerate(designs), 2):
        if fixed.fixed and not early.fixed and fixed.classifier == early.classifier:
            before, after = run.means(one), run.means(other)
            return (
                f"Stopping as soon as the limits held took {after['sample_size'].value:,.0f} specimens on average, in "
                f"place of {fixed.fixed:,}. The true error was {percent(after['true_error'].value)}, in place of "
                f"{percent(before['true_error'].value)}."
            )
    return ""


def plan_size(study: Study) -> Iterator[Sizing | None]:
    """The job that the window, the command line and Python all run to plan a study."""
    return size_for_study(study, message_of)


def _figure_texts(run: Run, design: int) -> list[str]:
    """Each figure with its standard error, to as many digits as that supports."""
    return [_figure_text(key, mean) for key, mean in run.means(design).items()]


def _figure_text(key: str, mean: Mean) -> str:
    factor, unit = (1, "") if key == "sample_size" else (100, "%")
    if not mean.standard_error:
        return f"{mean.value * factor:.3g}{unit}"
    error = mean.standard_error * factor
    decimals = min(max(-math.floor(math.log10(error)), 0), 3)
    return f"{mean.value * factor:.{decimals}f} ± {error:.{decimals}f}{unit}"
