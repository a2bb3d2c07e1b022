"""Results as plain JSON values. The keys that docs/formats.md shows are public."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import msgspec

from bayesgui._analysis.extras import Extra
from bayesgui._analysis.results import Results
from bayesgui._assessing.assess import Assessment, Method
from bayesgui._assessing.diagnostics import Counts
from bayesgui._assessing.panels import Panels
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Indices
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._fitting.equations import Equation, Score
from bayesgui._formats.prior_file import prior_to_dict
from bayesgui._presenting import records
from bayesgui._presenting.decisions import decisions_of
from bayesgui._presenting.gap_words import gap_records
from bayesgui._presenting.grey_zone_words import grey_zone_rule
from bayesgui._presenting.json_extras import (
    balance_to_json,
    covariates_to_json,
    extra_to_json,
    subgroups_to_json,
    to_json,
)
from bayesgui._presenting.preparation_words import step_sentences
from bayesgui._presenting.prognosis_words import prognosis_record
from bayesgui._presenting.records import loss_fields, measure_fields
from bayesgui._presenting.rule import equation_meaning, equation_text, odds_ratio_fields, rule_sentence
from bayesgui._presenting.sentences import (
    answer_sentence,
    describe_class_probability,
    describe_prior,
    leave_one_out_bound,
    notes_of,
)
from bayesgui._presenting.stopping_words import departures, verdict_reason
from bayesgui._presenting.table import plain
from bayesgui._presenting.warning_words import findings_among, warning_record
from bayesgui._stopping.verdict import Verdict
from bayesgui._study.column_list import ListedColumn, columns_of
from bayesgui._study.conditions import condition_words
from bayesgui._study.cut_off import CutOff
from bayesgui._study.settings import ClassifierName
from bayesgui._study.study import Study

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
        fields["odds_ratios"] = {ratio.feature: odds_ratio_fields(ratio) for ratio in score.odds_ratios}
    return fields


def analysis_to_dict(
    study: Study, results: Results, extras: Mapping[str, Extra], with_remedies: Callable[[str], str] = str
) -> dict[str, Any]:
    """What --json prints. `with_remedies` adds to a warning what would answer it, such as the command line's flags."""
    found = {name.replace("-", "_"): extra_to_json(extra) for name, extra in extras.items()}
    looks = {"looks": msgspec.to_builtins(list(study.looks)), "departures": departures(study)}
    done = {
        "decisions": [decision.record for decision in decisions_of(study, results)],
        "columns": list(map(_column, columns_of(study))),
    }
    return results_to_dict(results, with_remedies) | looks | done | found


def _column(column: ListedColumn) -> dict[str, Any]:
    kind = column.kind if column.is_feature else None
    fields = {"name": column.name, "role": column.role, "kind": kind, "guessed": column.is_guessed}
    return fields | ({"levels": list(column.levels)} if column.levels else {})


def results_to_dict(results: Results, with_remedies: Callable[[str], str] = str) -> dict[str, Any]:
    headline, names, settings = results.headline, results.class_names, results.settings
    (guess, guessing_error), panels = results.baseline, results.panels or Panels((), (), ())
    fields = {
        "features": results.features,
        "classes": {
            name: {"n": count, "mean": mean}
            for name, count, mean in zip(names, results.counts, results.means.tolist(), strict=True)
        },
        "skipped": [{"row": each.row, "reason": each.reason} for each in results.skipped],
        "gaps": _gaps(results),
        "preparation": _preparation(results),
        "headline": {
            "text": answer_sentence(results),
            "classifier": results.lead,
            "method": "resampling" if headline.method in (Method.RESAMPLED, Method.COUNTED) else "bayesian",
            "checked": headline.method is not Method.BAYESIAN,
            **loss_fields(headline.estimate.overall),
            **_both_estimates(headline, lambda estimate: loss_fields(estimate.overall)),
        },
        "prognosis": results.prognosis and prognosis_record(results.prognosis),
        "ceiling": results.ceiling,
        "pilot": results.pilot
        and {"n": results.pilot.size, "worth": results.pilot.worth, "lacks": results.pilot.lacks},
        "classifiers": {name: _classifier(name, results) for name in results.classifiers},
        "rule": rule_to_dict(results),
        "unavailable": dict(results.unavailable),
        "stopping": _stopping(results),
        "warnings": [warning_record(each, with_remedies) for each in findings_among(results.warnings)],
        "notes": list(map(str, notes_of(results))),
        "diagnostics": {
            "positive_class": results.positive_class,
            "positive_class_is_guess": results.positive_is_guess,
            "prevalence": results.prevalence,
            **measure_fields(results.diagnostics),
        },
        "counted": {"counts": results.two_by_two._asdict(), **measure_fields(results.counted)},
        "cut_off": _cut_off(results.cut_off, results.two_by_two) if results.cut_off else None,
        "panels": records.panel_records(panels),
        "comparisons": records.comparison_records(panels),
        "grey_zone": _grey_zone(results),
        "class_pairs": records.class_pair_records(results),
        "other_classes": [
            {"class": each.name, "n": each.size, "called_positive": each.called_positive}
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
    return plain(fields)


def _estimate(estimate: LossEstimate, class_names: list[str]) -> dict[str, Any]:
    by_class = {name: loss_fields(loss) for name, loss in zip(class_names, estimate.by_class, strict=True)}
    return {**loss_fields(estimate.overall), "classes": by_class, "method": estimate.method}


def _both_estimates(assessment: Assessment, fields: Callable[[LossEstimate], dict[str, Any]]) -> dict[str, Any]:
    """The model-only and the checked estimate, each written by `fields`."""
    checked = assessment.checked
    return {"model_only": fields(assessment.model_only), "checked_estimate": fields(checked) if checked else None}


def _cost(estimate: LossEstimate) -> dict[str, Any]:
    return {_COST_KEYS.get(key, key): value for key, value in loss_fields(estimate.overall).items()}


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
    if equation := results.rule.equations.get(name):
        fields["equation"] = _equation(equation)
    if result.linear:
        fields["coefficients"] = dict(zip(results.terms, result.linear.coefficients.tolist(), strict=True))
        fields["intercept"] = result.linear.intercept
    if result.true_error is not None:
        fields["true_error"] = result.true_error
    return fields


def _confusion(confusion: Indices, names: list[str]) -> dict[str, dict[str, int]]:
    return {true: dict(zip(names, row, strict=True)) for true, row in zip(names, confusion.tolist(), strict=True)}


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


def _gaps(results: Results) -> dict[str, Any] | None:
    if (gaps := results.gaps) is None:
        return None
    incomplete = dict(zip(results.class_names, gaps.incomplete.tolist(), strict=True))
    return {"incomplete": incomplete, "markers": gap_records(results), "error_if_complete": gaps.error_if_complete}


def _grey_zone(results: Results) -> dict[str, Any] | None:
    if (zone := results.grey_zone) is None:
        return None
    low, high = sorted(each.value for each in (zone.rule_out, zone.rule_in))
    where = {"low": low, "high": high, "marker": zone.rule_in.marker, "positive_when": zone.rule_in.positive_when}
    return {"text": grey_zone_rule(results), **where, **measure_fields(zone.expected, list(zone.expected))}


def _validation(validation: Validation, results: Results) -> dict[str, Any]:
    return {
        "goal": _validation_goal(results),
        "specimens": validation.origin,
        "n": validation.size,
        "left_out": validation.left_out,
        "counts": validation.counts._asdict(),
        "confusion": _confusion(validation.confusion, results.class_names),
        **measure_fields(validation.measures),
        "error": validation.error,
        "prognosis": validation.prognosis and prognosis_record(validation.prognosis),
        "curve": to_json(validation.curve),
        "calibration": to_json(validation.calibration),
        "grey_zone": measure_fields(validation.grey_zone, list(validation.grey_zone)) or None,
        "balance": [balance_to_json(each, results.class_names) for each in validation.balance],
        **subgroups_to_json(validation.subgroups),
        "warnings": [each.code for each in validation.warnings if each.is_finding],
    }


def _stopping(results: Results) -> dict[str, Any]:
    offer, rule = results.offered_cut_off, results.settings.stopping
    best = offer and {
        "value": offer.cut_off.value,
        "positive_when": offer.cut_off.positive_when,
        "probability": offer.probability,
    }
    leading = results.leading_verdict
    training = _verdict(results, results.verdict) if leading.of_validation else None
    plan = rule.plan and {"day": str(rule.plan.day), **rule.plan.design}
    return _verdict(results, leading) | {"best_cut_off": best, "plan": plan, "training": training}


def _validation_goal(results: Results) -> dict[str, Any] | None:
    if not (results.validation_verdict and (verdict := results.validation_verdict.verdict).parts):
        return None
    fields = _verdict(results, verdict)
    return {"met": verdict.code == "stop", **fields.pop("goal"), **fields}


def _verdict(results: Results, verdict: Verdict) -> dict[str, Any]:
    rule, parts = verdict.rule, records.goal_records(verdict)
    return {
        "verdict": verdict.code,
        "reason": verdict_reason(results, verdict),
        "criteria": records.criterion_records(verdict, results.class_names),
        "probability": verdict.probability,
        "next_class": verdict.next_class,
        "goal": {"certainty": rule.certainty, "near_miss": rule.near_miss, "parts": parts} if parts else None,
    }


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
