"""Stopping in words: the goal or the limits, how they stand, and what to do next."""

import math
from collections.abc import Sequence

from bayesgui._analysis.results import Results
from bayesgui._assessing.checks.prior import RESTS_ON_PRIOR
from bayesgui._presenting import records
from bayesgui._presenting.pilot_words import ceiling_sentence
from bayesgui._presenting.table import Table
from bayesgui._presenting.terms import MEASURE_TITLES
from bayesgui._presenting.warning_words import message_of
from bayesgui._stopping.decision import Criterion, VerdictCode
from bayesgui._stopping.goals import POOR_CHANCE
from bayesgui._stopping.offered_cut_off import OfferedCutOff
from bayesgui._stopping.verdict import Verdict
from bayesgui._study.settings import StoppingRule
from bayesgui._study.study import Study
from bayesgui._wording import chance_text, counted, estimated, given, is_journal_style, listed, percent

_WORTH_OFFERING = 0.02  # of probability
VERDICT_TITLES: dict[VerdictCode, str] = {
    "unreliable": "No verdict yet",
    "stop": "You can stop collecting",
    "futile": "These markers are unlikely to reach the limits",
    "limit": "The largest sample is reached",
    "continue": "Keep collecting",
}
_VALIDATION_TITLES: dict[VerdictCode, str] = {
    "unreliable": "No verdict on the validation",
    "stop": "The validation meets the {}",
    "futile": "The validation falls short of the {}",
    "limit": "The validation neither meets nor rules out the {}",
    "continue": "Keep collecting validation specimens",
}
_NO_GOAL = "That goes by default limits, as you have set no goal."
_NEXT_STEPS: dict[VerdictCode, str] = {
    "stop": "Next, export the report.",
    "futile": "Try other markers, or ask less of them.",
    "limit": "Report the answer with its range, or allow a larger sample.",
    "unreliable": "First deal with the finding in red.",
}


def goal_words(rule: StoppingRule) -> str:
    """The goal, in words that follow "The goal is to"."""
    claims = [
        f"{name} is at least {given(least)}"
        for name in ("sensitivity", "specificity")
        if (least := rule.goal.get(name))
    ]
    claims += [f"the AUC is at least {rule.auc:g}"] if rule.auc else []
    claims += [f"the error is below {given(rule.error_below)}"] if rule.error_below else []
    aims = [f"show that {listed(claims)}"] if claims else []
    aims += [f"know sensitivity and specificity to within {100 * rule.within:g} points"] if rule.within else []
    if rule.near_miss:
        return f"{', and to '.join(aims)}, with a risk of at most {given(rule.near_miss)} that a near miss passes"
    return f"{', and to '.join(aims)}, with {given(rule.certainty)} certainty"


def aim_words(rule: StoppingRule) -> str:
    return f"to {goal_words(rule)}" if rule.goal else criteria_words(rule)


def schedule_words(rule: StoppingRule, unit: str) -> str:
    if rule.has_one_look:
        return f"one look, at {counted(rule.largest or 0, unit)}"
    end = f"up to {rule.largest:,}" if rule.largest else "with no largest sample"
    start = f" from {rule.smallest:,} on" if rule.smallest > rule.batch else ""
    return f"a look after every {counted(rule.batch, unit)}{start}, {end}"


def progress_sentence(study: Study, results: Results | None) -> str:
    """How the study stands against its adopted plan; empty if it has none."""
    rule = study.settings.stopping
    if not rule.plan:
        return ""
    planned, size = rule.as_planned, judged_size(study, results)
    expected = "" if planned.has_one_look else f", and expected about {rule.plan.expected_size:,.0f}"
    whose = "The validation has" if results and results.leading_verdict.of_validation else "There are"
    sentences = [f"The plan of {rule.plan.day} has {schedule_words(planned, study.unit)}{expected}. {whose} {size:,}."]
    return " ".join([*sentences, *departures(study)])


def judged_size(study: Study, results: Results | None) -> int:
    return results.leading_verdict.size if results else sum(study.class_counts)


def departures(study: Study) -> list[str]:
    """Where the study has left its plan, or looked more often than its risk allows for."""
    rule, found = study.settings.stopping, []
    planned, schedule = rule.as_planned, schedule_words(rule, study.unit)
    if aim_words(planned) != aim_words(rule):
        found.append(f"The goal was changed: the plan was {aim_words(planned)}.")
    if schedule_words(planned, study.unit) != schedule:
        found.append(f"The schedule was changed to {schedule}.")
    for of_validation in (False, True) if rule.near_miss else ():
        sizes = {sum(each.counts.values()) for each in study.looks if each.of_validation == of_validation}
        allowed = 1 if rule.has_one_look else math.ceil(max(sizes, default=0) / rule.batch)
        if sum(size >= rule.smallest for size in sizes) > allowed:
            found.append("There were more looks than planned.")
    return [*found, "The stated risk does not allow for that."] if found else []


def criteria_words(rule: StoppingRule) -> str:
    return (
        f"an RMS of at most {percent(rule.rms, 2)} overall and {percent(rule.class_rms, 2)} in each class, and an "
        f"error of at most {percent(rule.error)} overall and {percent(rule.class_error)} in each class"
    )


def as_addressed(title: str) -> str:
    """A verdict's title, which a paper does not address to its reader."""
    return "Collection can stop" if is_journal_style() and title == VERDICT_TITLES["stop"] else title


def verdict_title(results: Results) -> str:
    verdict = results.leading_verdict
    if verdict.of_validation:
        return _VALIDATION_TITLES[verdict.code].format("goal" if verdict.parts else "limits")
    if verdict.code != "futile":
        return as_addressed(VERDICT_TITLES[verdict.code])
    if verdict.parts:
        return f"{'This test is' if verdict.is_settled else 'These markers are'} unlikely to reach the goal"
    return "The threshold may be at fault" if results.offered_cut_off else VERDICT_TITLES["futile"]


def verdict_reason(results: Results, verdict: Verdict | None = None) -> str:
    """Why the verdict is what it is; by default, the leading one."""
    verdict = verdict or results.leading_verdict
    if verdict.code == "unreliable":
        warnings = results.validation.warnings if verdict.of_validation and results.validation else ()
        doubts = [each for each in warnings if each.serious] or [
            each for each in results.warnings if each.doubts_headline
        ]
        return f"These numbers cannot carry a verdict. {message_of(doubts[0])}"
    if verdict.of_validation and not verdict.size:
        return "The classifier is locked, and no specimen has tested it yet."
    if verdict.awaits_smallest:
        return f"The smallest sample is set at {verdict.rule.smallest}."
    if verdict.is_overrun and verdict.code == "limit":
        return f"The risk is held only up to {verdict.rule.largest:,} {results.unit}s, and there are {verdict.size:,}."
    reason = _goal_reason(verdict) if verdict.parts else _limits_reason(verdict, results.class_names)
    if verdict.of_validation:
        return f"Of {counted(verdict.size, f'validation {results.unit}')}: {reason[0].lower()}{reason[1:]}"
    if verdict.parts and results.trusts_model and verdict.code != "futile":
        reason += " That is from the checked estimate, not from the model alone."
    if verdict.parts and verdict.code not in ("stop", "futile") and verdict.surely_fails_here:
        reason += " It surely fails at this threshold, but might hold at another."
    is_final = not verdict.parts and verdict.code in ("stop", "futile")
    if is_final and any(warning.code == RESTS_ON_PRIOR for warning in results.warnings):
        reason += " This rests mostly on the prior, not on the specimens."
    return reason


def verdict_reason_with_advice(results: Results) -> str:
    """The verdict's reason, followed by any advice on the goal."""
    ceiling = "" if results.leading_verdict.code == "stop" else ceiling_sentence(results)
    return " ".join(filter(None, (verdict_reason(results), goal_advice(results), ceiling)))


def _goal_reason(verdict: Verdict) -> str:
    rule, where = verdict.rule, "At its cut-off" if verdict.is_settled else "At every cut-off"
    if verdict.code == "futile" and rule.near_miss and rule.largest and verdict.size < rule.largest:
        return f"{where}, the chance of reaching the goal by {rule.largest:,} is under {given(POOR_CHANCE)}."
    if verdict.code == "futile":
        certainty = 1 - rule.near_miss if rule.near_miss else rule.certainty
        return f"{where}, some part of the goal fails with {given(certainty)} certainty."
    if not rule.near_miss:
        chance = chance_text(verdict.probability or 0, rule.certainty)
        return f"The probability that the goal holds is {chance}, and {given(rule.certainty)} is needed."
    weakest = min(verdict.parts, key=lambda part: float(part.chance - part.needed))
    name, needed = weakest.quantity.replace("auc", "AUC"), float(weakest.needed)
    if needed == 1:
        return f"So few specimens cannot show the {name} at this risk, even with no mistake."
    return (
        f"The probability that the {name} meets the goal is {chance_text(float(weakest.chance), needed)}. To hold the "
        f"risk at {given(rule.near_miss)}, it must reach {needed_text(needed)}."
    )


def needed_text(needed: float) -> str:
    return percent(needed, 1 if needed < 0.99 else 2 if needed < 0.9999 else 4)


def _limits_reason(verdict: Verdict, class_names: Sequence[str]) -> str:
    if verdict.code == "stop":
        return "The error is low enough, and known well enough, overall and in every class."
    if verdict.code == "futile":
        worst, side = next(each for each in verdict.criteria if each.is_hopeless), "surely above"
    else:
        worst = max(verdict.criteria, key=lambda each: (not each.is_met, each.value / each.limit))
        if worst.is_met:
            return "There are too few specimens of one class."
        side = "above" if worst.is_clear else "too close to"
    title, value, limit = _criterion_texts(worst, class_names)
    return f"The {title} is {value}, {side} its limit of {limit}."


def _criterion_texts(criterion: Criterion, class_names: Sequence[str]) -> tuple[str, str, str]:
    """The criterion's title, its value and its limit."""
    what, decimals = ("uncertainty", 2) if criterion.quantity == "rms" else ("error", 1)
    title = f"overall {what}" if criterion.class_index is None else f"{what} for '{class_names[criterion.class_index]}'"
    return title, estimated(criterion.value, decimals), percent(criterion.limit, decimals)


def goal_advice(results: Results) -> str:
    """Advice on a better cut-off, and on which class to collect."""
    verdict, sentences = results.leading_verdict, []
    if offer := worthwhile_offer(results):
        test = f"{offer.cut_off.quantity(results.positive_class)} {offer.cut_off.condition}"
        chance = chance_text(offer.probability, verdict.rule.certainty)
        sentences.append(
            f"With {test} as the cut-off the goal's probability would be {chance}, allowing for that choice."
            if verdict.parts
            else f"The markers are not at fault: with {test} as the cut-off, the errors would lie within the limits."
        )
    if not verdict.parts and verdict.code == "futile":
        sentences.append("Those limits are not a goal of this study; set one to say what the test must do.")
    if verdict.parts and verdict.code == "continue" and verdict.rule.can_choose and verdict.size:
        sentences.append(f"Specimens of '{verdict.next_class}' would help most.")
    return " ".join(sentences)


def worthwhile_offer(results: Results) -> OfferedCutOff | None:
    """The offered cut-off, if it helps enough to be worth mentioning, and the validation has not had its say."""
    offer, verdict = results.offered_cut_off, results.leading_verdict
    if offer is None or verdict.code == "stop" or verdict.of_validation:
        return None
    return offer if offer.is_enough or offer.probability >= (verdict.probability or 0) + _WORTH_OFFERING else None


def _goal_table(verdict: Verdict) -> Table:
    rule, rows = verdict.rule, list[tuple[str, ...]]()
    for part in verdict.parts:
        value, target, needed = float(part.value), given(part.target), float(part.needed)
        now, aim = estimated(value, 0), f"below {target}" if part.quantity == "error" else f"at least {target}"
        if part.quantity == "auc":
            now, aim = f"{value:.2f}", f"at least {part.target:g}"
        elif part.is_precision:
            aim = f"within {100 * part.target:g} points"
        cells = MEASURE_TITLES.get(part.quantity, "Error"), now, aim, _chance_cell(float(part.chance), needed)
        rows.append((*cells, needed_text(needed)) if rule.near_miss else cells)
    if len(rows) > 1 and not rule.near_miss:
        rows.append(("All together", "", "", _chance_cell(verdict.probability or 0, rule.certainty)))
    headings = ("Part", "Now", "Goal", "Probability", "Needed")[: len(rows[0])]
    return Table(
        "The goal, in validation" if verdict.of_validation else "The goal",
        headings,
        rows,
        "",
        records.goal_records(verdict),
    )


def _chance_cell(chance: float, needed: float) -> str:
    return f"{'✓' if chance >= needed and needed < 1 else '✗'} {chance_text(chance, needed)}"


def criteria_table(results: Results) -> Table | None:
    """The table of the goal if there is one, or else of the limits on the error and its RMS."""
    verdict = results.leading_verdict
    if not verdict.size:
        return None
    if verdict.parts:
        return _goal_table(verdict)
    rows = [(*_criterion_texts(each, results.class_names), _state(each)) for each in verdict.criteria]
    title = "Stopping criteria, in validation" if verdict.of_validation else "Stopping criteria"
    return Table(
        title, ("Criterion", "Now", "Limit", "State"), rows, "", records.criterion_records(verdict, results.class_names)
    )


def _state(criterion: Criterion) -> str:
    return "✓ met" if criterion.is_met else "✗ not met" if criterion.value > criterion.limit else "✗ too close to call"


def next_step(results: Results) -> str:
    verdict = results.leading_verdict
    if verdict.code == "stop" and not (verdict.parts or verdict.of_validation):
        return f"{_NO_GOAL} {_NEXT_STEPS['stop']}"
    if verdict.of_validation or (verdict.code == "futile" and not verdict.parts) or verdict.is_overrun:
        return verdict_reason_with_advice(results)
    if verdict.code == "continue":
        without_goal = f"{verdict_reason(results)} {_NO_GOAL} {ceiling_sentence(results)}".strip()
        return verdict_reason_with_advice(results) if verdict.parts else without_goal
    return f"{_NEXT_STEPS[verdict.code]} {'' if verdict.code == 'stop' else ceiling_sentence(results)}".strip()
