"""Results as plain JSON values. The keys are a public interface: add to them, and never rename or remove one."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import msgspec

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.extras import Extra
from bayesgui._analysis.results import Results
from bayesgui._assessing.assess import Assessment, Method
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.diagnostics import MEASURES, Counts, IntervalEstimate
from bayesgui._assessing.panels import Panels
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Indices
from bayesgui._core.estimation.estimate import LossEstimate, LossPosterior
from bayesgui._fitting.cut_offs import CutOff
from bayesgui._fitting.equations import Equation, Score
from bayesgui._formats.prior_file import prior_to_dict
from bayesgui._presenting.grey_zone_words import grey_zone_rule
from bayesgui._presenting.json_extras import (
    balance_to_json,
    covariates_to_json,
    extra_to_json,
    subgroups_to_json,
    to_json,
)
from bayesgui._presenting.preparation_words import step_sentences
from bayesgui._presenting.rule import equation_meaning, equation_text, odds_ratio_unit, rule_sentence
from bayesgui._presenting.sentences import describe_class_probability, describe_prior, leave_one_out_bound, notes_of
from bayesgui._presenting.stopping_words import departures, verdict_reason
from bayesgui._presenting.warning_words import message_of
from bayesgui._stopping.verdict import Verdict
from bayesgui._study.column_list import Column, columns_of
from bayesgui._study.conditions import condition_words
from bayesgui._study.settings import ClassifierName
from bayesgui._study.study import Study
from bayesgui._wording import listed

_COST_KEYS = {"error": "cost", "error_standard_error": "cost_standard_error"}


def rule_to_dict(results: Results) -> dict[str, Any]:
    ranges = [
        {"from": each.low, "to": each.high, "call": results.class_names[each.label]} for each in results.rule.intervals
    ]
    return {
        "text": rule_sentence(results),
        "classifier": results.lead,
        "positive_class": results.positive_class,
        "ranges": ranges or None,
        "calculator": results.rule.has_calculator,
    }


def linear_fields(results: Results, name: ClassifierName) -> dict[str, Any]:
    """A classifier's `equation`; and, to come before its `coefficients`, the scale and the class that those are for."""
    fields: dict[str, Any] = {}
    if equation := results.rule.equations.get(name):
        fields["equation"] = _equation(equation)
    if results.classifiers[name].linear:
        towards, logged = results.class_names[1], results.logged_features
        scale = f"the natural logarithms of {listed(logged, 50)}, and any other" if logged else "each"
        fields["coefficients_note"] = (
            f"The coefficients and intercept below are for {scale} feature in its own units. A sum above 0 calls "
            f"'{towards}', allowing for any costs. To quote, use the {'equation' if equation else 'rule'}, which is "
            f"for '{results.positive_class}'."
        )
        fields["coefficients_class"] = towards
        fields["coefficients_scale"] = {each: "ln" if each in logged else "linear" for each in results.terms}
    return fields


def _equation(equation: Equation) -> dict[str, Any]:
    return {
        "meaning": equation_meaning(equation),
        "gives": "log-odds" if equation.is_log_odds else "score",
        "against": equation.reference,
        "for": {name: _score(equation, name, score) for name, score in equation.scores.items()},
        "log_floors": equation.floors,
        **({"reference_levels": equation.references} if equation.references else {}),
        **({"agreement": equation.agreement} if equation.agreement else {}),
    }


def _score(equation: Equation, class_name: str, score: Score) -> dict[str, Any]:
    fields = {
        "text": equation_text(equation, class_name),
        "intercept": score.intercept,
        "coefficients": dict(zip(equation.terms, score.coefficients.tolist(), strict=True)),
    }
    if score.odds_ratios:
        fields["odds_ratios"] = {
            each.feature: {
                "value": each.value,
                "interval": each.interval and list(each.interval),
                "per": odds_ratio_unit(each),
            }
            for each in score.odds_ratios
        }
    return fields


def analysis_to_dict(
    study: Study, results: Results, extras: Mapping[str, Extra], with_remedies: Callable[[str], str] = str
) -> dict[str, Any]:
    """What --json prints. `with_remedies` adds to a warning what would answer it, such as the command line's flags."""
    found = {name.replace("-", "_"): extra_to_json(extra) for name, extra in extras.items()}
    looks = {"looks": msgspec.to_builtins(list(study.looks)), "departures": departures(study)}
    return results_to_dict(results, with_remedies) | looks | {"columns": list(map(_column, columns_of(study)))} | found


def _column(column: Column) -> dict[str, Any]:
    fields = {"name": column.name, "role": column.role, "kind": column.kind, "guessed": column.is_guessed}
    return fields | ({"levels": list(column.levels)} if column.levels else {})


def results_to_dict(results: Results, with_remedies: Callable[[str], str] = str) -> dict[str, Any]:
    headline, names, settings = results.headline, results.class_names, results.settings
    guess, guessing_error = results.baseline
    return {
        "features": results.features,
        "classes": {
            name: {"n": count, "mean": mean}
            for name, count, mean in zip(names, results.counts, results.means.tolist(), strict=True)
        },
        "skipped": [{"row": each.row, "reason": each.reason} for each in results.skipped],
        "preparation": _preparation(results),
        "headline": {
            "classifier": results.lead,
            "method": "resampling" if headline.method is Method.RESAMPLED else "bayesian",
            "checked": headline.method is not Method.BAYESIAN,
            **_loss(headline.estimate.overall),
            **_both_estimates(headline, lambda estimate: _loss(estimate.overall)),
        },
        "classifiers": {name: _classifier(name, results) for name in results.classifiers},
        "rule": rule_to_dict(results),
        "unavailable": dict(results.unavailable),
        "stopping": _stopping(results),
        "warnings": [_warning(each, with_remedies) for each in results.warnings],
        "notes": list(map(str, notes_of(results))),
        "diagnostics": {
            "positive_class": results.positive_class,
            "positive_class_is_guess": results.positive_is_guess,
            "prevalence": settings.prevalence,
            **_measures(results.diagnostics),
        },
        "counted": {"counts": results.two_by_two._asdict(), **_measures(results.counted)},
        "cut_off": _cut_off(results.cut_off, results.two_by_two) if results.cut_off else None,
        **_panels(results.panels or Panels((), (), ())),
        "grey_zone": _grey_zone(results),
        "class_pairs": [
            {"classes": [each.lower, each.higher], "n": each.size, "auc": to_json(each.auc)}
            for each in results.class_pairs
        ],
        "other_classes": [
            {"class": each.name, "n": each.size, "called_positive": to_json(each.called_positive)}
            for each in results.other_classes
        ],
        "only": [condition_words(each, 1000) for each in settings.only],
        "covariates": covariates_to_json(results),
        **subgroups_to_json(results.subgroups),
        "validation": _validation(results.validation, results) if results.validation else None,
        "baseline": {"class": guess, "error": guessing_error},
        "prior": {
            "stated": prior_to_dict(settings.prior),
            "description": f"{describe_prior(results)} {describe_class_probability(results)}",
            "log_features": results.logged_features,
        },
        "selected_from": results.selected_from,
        "distribution_free_bound": leave_one_out_bound(results),
        "bayes_error": results.bayes_error,
        "seed": settings.seed,
    }


def _loss(loss: LossPosterior) -> dict[str, Any]:
    return {
        "error": loss.mean,
        "rms": loss.rms,
        "interval": list(loss.interval),
        "error_standard_error": loss.mean_standard_error,
        "rms_standard_error": loss.rms_standard_error,
    }


def _estimate(estimate: LossEstimate, class_names: list[str]) -> dict[str, Any]:
    by_class = {name: _loss(loss) for name, loss in zip(class_names, estimate.by_class, strict=True)}
    return {**_loss(estimate.overall), "classes": by_class, "method": estimate.method}


def _both_estimates(assessment: Assessment, fields: Callable[[LossEstimate], dict[str, Any]]) -> dict[str, Any]:
    """The model-only and the checked estimate, each written by `fields`."""
    checked = assessment.checked
    return {"model_only": fields(assessment.model_only), "checked_estimate": fields(checked) if checked else None}


def _cost(estimate: LossEstimate) -> dict[str, Any]:
    return {_COST_KEYS.get(key, key): value for key, value in _loss(estimate.overall).items()}


def _classifier(name: ClassifierName, results: Results) -> dict[str, Any]:
    result, names = results.classifiers[name], results.class_names
    fields = {
        **_estimate(result.error, names),
        **_both_estimates(result.assessment, partial(_estimate, class_names=names)),
        "converged": result.converged,
        "precise": result.precise,
        "optimistic": results.is_optimistic,
        "confusion": _confusion(result.confusion, names),
        "estimators": {name: msgspec.to_builtins(each) for name, each in result.estimators.items()},
    }
    if result.cost and result.cost_assessment:
        fields["expected_cost"] = _cost(result.cost) | _both_estimates(result.cost_assessment, _cost)
    fields |= linear_fields(results, name)
    if result.linear:
        fields["coefficients"] = dict(zip(results.terms, result.linear.coefficients.tolist(), strict=True))
        fields["intercept"] = result.linear.intercept
    if result.true_error is not None:
        fields["true_error"] = result.true_error
    return fields


def _confusion(confusion: Indices, names: list[str]) -> dict[str, dict[str, int]]:
    return {true: dict(zip(names, row, strict=True)) for true, row in zip(names, confusion.tolist(), strict=True)}


def _measures(measures: dict[str, IntervalEstimate]) -> dict[str, Any]:
    return {name.replace(" ", "_"): to_json(measures[name]) if name in measures else None for name in MEASURES}


def _cut_off(cut_off: CutOff, counts: Counts) -> dict[str, Any]:
    return {
        "value": cut_off.value,
        "positive_when": cut_off.positive_when,
        "marker": cut_off.marker,
        "positive_if": cut_off.condition,
        "probabilities_from": cut_off.base,
        "chosen_by": "eye" if cut_off.rule.by_eye else cut_off.rule.way,
        "counts": counts._asdict(),
    }


def _grey_zone(results: Results) -> dict[str, Any] | None:
    if (zone := results.grey_zone) is None:
        return None
    low, high = sorted(each.value for each in (zone.rule_out, zone.rule_in))
    where = {"low": low, "high": high, "marker": zone.rule_in.marker, "positive_when": zone.rule_in.positive_when}
    return {"text": grey_zone_rule(results), **where, **_by_key(zone.expected)}


def _by_key(measures: dict[str, IntervalEstimate]) -> dict[str, Any]:
    return {name.replace(" ", "_"): to_json(each) for name, each in measures.items()}


@to_json.register
def _contrasts(found: Contrasts) -> list[dict[str, Any]]:
    """A row for each contrast and panel; or one with its `problems`, for a contrast that has none."""
    rows = []
    for each in found.results:
        positive, negative = each.sides or (None, None)
        common: dict[str, Any] = {
            "contrast": each.title,
            "positive": positive,
            "negative": negative,
            "leads": each.leads,
        }
        common |= {"problems": list(each.panels.problems)}
        fields = _panels(each.panels)
        for panel in fields["panels"] or [{"name": None}]:
            comparisons = [pair for pair in fields["comparisons"] if pair["first"] == panel["name"]]
            rows.append({**common, "panel": panel.pop("name"), **panel, "comparisons": comparisons})
    return rows


def _counted(validation: Validation | None) -> dict[str, Any] | None:
    if validation is None:
        return None
    return {"n": validation.size, "counts": validation.counts._asdict(), **_measures(validation.measures)}


def _panels(panels: Panels) -> dict[str, Any]:
    results = [
        {
            "name": each.name,
            "features": each.features,
            "n": each.size,
            **_measures(each.measures),
            **_loss(each.error),
            "cut_off": each.cut_off and {"value": each.cut_off.value, "positive_if": each.cut_off.condition},
            "validation": _counted(each.validation),
            "warnings": list(map(_warning, each.warnings)),
        }
        for each in panels.results
    ]
    comparisons = [
        {
            "first": each.first,
            "second": each.second,
            "n": each.size,
            "auc_difference": to_json(each.auc_difference),
            "p": each.p,
            "probability_first_is_better": each.chance_of_higher_auc,
            "error_difference": to_json(each.error_difference),
            "probability_first_errs_less": each.chance_of_lower_error,
            "validation": (tested := each.in_validation)
            and {"n": tested.size, "auc_difference": to_json(tested.auc_difference), "p": tested.p},
        }
        for each in panels.comparisons
    ]
    return {"panels": results, "comparisons": comparisons}


def _validation(validation: Validation, results: Results) -> dict[str, Any]:
    return {
        "goal": _validation_goal(results),
        "specimens": validation.origin,
        "n": validation.size,
        "left_out": validation.left_out,
        "counts": validation.counts._asdict(),
        "confusion": _confusion(validation.confusion, results.class_names),
        **_measures(validation.measures),
        "error": to_json(validation.error),
        "curve": to_json(validation.curve),
        "calibration": to_json(validation.calibration),
        "grey_zone": _by_key(validation.grey_zone) or None,
        "balance": [balance_to_json(each, results.class_names) for each in validation.balance],
        **subgroups_to_json(validation.subgroups),
        "warnings": [each.code for each in validation.warnings],
    }


def _stopping(results: Results) -> dict[str, Any]:
    offer, rule = results.offered_cut_off, results.settings.stopping
    best = offer and {
        "value": offer.cut_off.value,
        "positive_when": offer.cut_off.positive_when,
        "probability": offer.probability,
    }
    plan = rule.plan and {"day": str(rule.plan.day), **rule.plan.design}
    return _verdict(results, results.verdict) | {"best_cut_off": best, "plan": plan}


def _validation_goal(results: Results) -> dict[str, Any] | None:
    if not (results.validation_verdict and (verdict := results.validation_verdict.verdict).parts):
        return None
    fields = _verdict(results, verdict)
    return {"met": verdict.code == "stop", **fields.pop("goal"), **fields}


def _verdict(results: Results, verdict: Verdict) -> dict[str, Any]:
    class_names = results.class_names
    criteria = [
        {
            "quantity": each.quantity,
            "class": None if each.class_index is None else class_names[each.class_index],
            "value": float(each.value),
            "limit": each.limit,
            "met": bool(each.is_met),
        }
        for each in verdict.criteria
    ]
    return {"verdict": verdict.code, "reason": verdict_reason(results, verdict), "criteria": criteria} | _goal(verdict)


def _preparation(results: Results) -> dict[str, Any]:
    found = results.replicates_and_batches
    batches = found.batches
    return {
        "unit": results.unit,
        "subject_columns": list(found.subject_columns),
        "rows": found.rows,
        "subjects": found.subjects,
        "paired": found.paired,
        "scatter": [{"feature": each.feature, "sd": each.sd, "cv": each.cv} for each in found.scatter],
        "batches": batches
        and {"column": batches.column, "count": batches.count, "error": batches.error, "problem": batches.problem},
        "steps": step_sentences(results),
        "definitions": dict(found.definitions),
        "normalised_markers": list(found.normalised_markers),
        "subjects_recur": found.subjects_recur,
    }


def _goal(verdict: Verdict) -> dict[str, Any]:
    rule = verdict.rule
    parts = [
        {
            "quantity": each.quantity,
            "within" if each.is_precision else "limit": each.target,
            "value": float(each.value),
            "probability": float(each.chance),
            "needed": float(each.needed),
        }
        for each in verdict.parts
    ]
    return {
        "probability": verdict.probability,
        "next_class": verdict.next_class,
        "goal": {"certainty": rule.certainty, "near_miss": rule.near_miss, "parts": parts} if parts else None,
    }


def _warning(warning: StudyWarning, with_remedies: Callable[[str], str] = str) -> dict[str, Any]:
    remedy = warning.remedy.label if warning.remedy else None
    return {
        "code": warning.code,
        "message": str(with_remedies(message_of(warning))),
        "serious": warning.serious,
        "remedy": remedy,
        "about": warning.part or "the headline",
    }
