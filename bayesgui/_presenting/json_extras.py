"""The extras, their values and simulation runs as plain JSON. The keys are a public interface."""

import math
from functools import singledispatch
from typing import Any

import msgspec

from bayesgui._analysis.curves import AllThresholds, DecisionCurves, Roc
from bayesgui._analysis.extras import Unavailable
from bayesgui._analysis.feature_importance import FeatureImportance, PanelSizes
from bayesgui._analysis.overview import Overview
from bayesgui._analysis.results import Results
from bayesgui._analysis.robustness import Robustness
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.calibration import RISK_THRESHOLDS, Calibration, DecisionCurve
from bayesgui._assessing.covariates import Adjustment, Balance
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.subgroups import SUBGROUP_MEASURES, Subgroups
from bayesgui._core.adjustment import AdjustedAucs
from bayesgui._core.roc import BAND_RATES, Curve
from bayesgui._presenting.covariate_words import covariates_answer
from bayesgui._presenting.summaries import summary
from bayesgui._stopping.forecast import Forecast
from bayesgui._stopping.history import History
from bayesgui._stopping.trials import Run

QUARTILE_NAMES = ("lower_quartile", "median", "upper_quartile")


def extra_to_json(extra: object) -> Any:
    fields = to_json(extra)
    return fields if isinstance(fields, list) else {"summary": summary(extra), **fields}


@singledispatch
def to_json(value: object) -> Any:
    raise TypeError(f"{type(value).__name__} has no JSON form.")


@to_json.register
def _nothing(nothing: None) -> None:
    return None


@to_json.register
def _unavailable(unavailable: Unavailable) -> dict[str, Any]:
    return {"unavailable": True}


@to_json.register
def _estimate(estimate: IntervalEstimate) -> dict[str, Any]:
    """An estimate with its interval. An infinite value becomes null, as JSON has no infinity."""
    value, *interval = (each if math.isfinite(each) else None for each in (estimate.value, *estimate.interval))
    return {"value": value, "interval": interval}


@to_json.register
def _curve(curve: Curve) -> dict[str, object]:
    rates = {"false_positive_rate": curve.false_positive_rate.tolist(), "sensitivity": curve.sensitivity.tolist()}
    return {**rates, "auc": curve.auc}


@to_json.register
def _forecast(forecast: Forecast) -> dict[str, Any]:
    low, middle, high = forecast.quantiles or (None, None, None)
    sizes, chances = forecast.curve
    return {
        "more_specimens": middle,
        "range": None if middle is None else [low, high],
        "by_class": dict(zip(forecast.class_names, forecast.by_class, strict=True)) if forecast.by_class else None,
        "chance": forecast.chance,
        "curve": {"more_specimens": sizes.astype(int).tolist(), "chance": chances.tolist()},
        "horizon": forecast.horizon,
        "futures": forecast.futures,
        "cost": forecast.cost,
    }


@to_json.register
def _history(history: History) -> dict[str, Any]:
    steps = [step._asdict() for step in history.steps]
    return {"steps": steps, "first_crossing": history.first_crossing, "sorted_by_class": history.sorted_by_class}


@to_json.register
def _roc(roc: Roc) -> dict[str, Any]:
    low, high = roc.band.tolist()
    return {
        "expected": to_json(roc.expected),
        "band": {"false_positive_rate": BAND_RATES.tolist(), "low": low, "high": high},
        "observed": to_json(roc.observed),
        "bayesian": to_json(roc.bayesian),
        "operating_point": list(roc.operating_point),
    }


@to_json.register
def _thresholds(thresholds: AllThresholds) -> dict[str, Any]:
    rows = [
        {
            "value": thresholds.value(place),
            **({"positive_if": thresholds.condition(place)} if thresholds.levels else {}),
            "counts": thresholds.counts(place)._asdict(),
            "sensitivity": float(thresholds.counted.sensitivity[place]),
            "specificity": float(thresholds.counted.specificity[place]),
        }
        for place in thresholds.places
    ]
    return {"on": thresholds.name, "positive_when": thresholds.positive_when, "rows": rows}


@to_json.register
def _calibration(calibration: Calibration) -> dict[str, Any]:
    groups = [{"n": size, "predicted": chance, "observed": to_json(seen)} for size, chance, seen in calibration.groups]
    line = {"slope": to_json(calibration.slope), "intercept": to_json(calibration.intercept)}
    return {"groups": groups, "brier": calibration.brier, **line}


@to_json.register
def _decision_curve(curve: DecisionCurve) -> dict[str, Any]:
    lines = {"threshold": RISK_THRESHOLDS, "net_benefit": curve.net_benefit, "treat_all": curve.treat_all}
    return {"n": curve.size, "prevalence": curve.prevalence, **{key: each.tolist() for key, each in lines.items()}}


@to_json.register
def _decision_curves(found: DecisionCurves) -> dict[str, Any]:
    panels, validated = (
        {name: to_json(curve) for name, curve in each.items()} for each in (found.panels, found.panels_in_validation)
    )
    validation = found.validation and to_json(found.validation) | {"panels": validated}
    return to_json(found.headline) | {"panels": panels, "validation": validation}


@to_json.register
def _overview(found: Overview) -> dict[str, Any]:
    shares = {"variance_shares": found.variance_shares.tolist(), "explained_by": found.explained}
    return {"markers": found.markers, **shares, "scores": found.scores.tolist()}


@to_json.register
def _robustness(robustness: Robustness) -> dict[str, Any]:
    return {
        "priors": [
            {"prior": title, "error": loss.mean, "rms": loss.rms, "interval": list(loss.interval), "verdict": code}
            for title, loss, code, *_ in robustness.variants
        ]
    }


@to_json.register
def _importance(importance: FeatureImportance) -> dict[str, Any]:
    return {
        "features": {
            role.feature: {"error_without": role.without and role.without.mean, "weights_per_sd": role.weights}
            for role in importance.roles
        }
    }


@to_json.register
def _sizes(sizes: PanelSizes) -> dict[str, Any]:
    rows = [{"kept": size, "error": each.mean, "interval": list(each.interval)} for size, each in sizes.errors.items()]
    return {"candidates": sizes.candidates, "best_first": sizes.best_first, "rows": rows}


@to_json.register
def _markers(markers: Markers) -> list[dict[str, Any]]:
    found = markers.statistics
    columns = {
        "auc": found.auc,
        "p": found.p,
        "q": markers.q,
        "median_positive": found.positive_median,
        "median_negative": found.negative_median,
        "fold_change": markers.fold_changes,
        "cut_off": found.cut_off,
        "counted_sensitivity": found.sensitivity,
        "counted_specificity": found.specificity,
        "beyond_limit_positive": markers.beyond[0],
        "beyond_limit_negative": markers.beyond[1],
    }
    return [
        {
            "name": name,
            "n": int(found.positives[at] + found.negatives[at]),
            "positive_when": "above" if found.sign[at] > 0 else "below",
            "interval": markers.intervals[at].tolist() if math.isfinite(found.auc[at]) else None,
            **{key: float(each[at]) if math.isfinite(each[at]) else None for key, each in columns.items()},
            **({"positive_if": markers.condition(at)} if markers.levels[at] else {}),
            **({"adjusted_auc": _adjusted_auc(markers.adjusted, at)} if markers.adjusted else {}),
            **_class_tests(markers, at),
        }
        for at, name in enumerate(markers.names)
    ]


def _class_tests(markers: Markers, at: int) -> dict[str, Any]:
    if (found := markers.among_classes) is None:
        return {}
    return {
        "kruskal_p": finite(float(found.kruskal_p[at])),
        "trend_p": finite(float(found.trend_p[at])) if markers.is_ordered else None,
        "dunn": [{"classes": list(pair), "p": finite(p)} for pair, p in markers.class_comparisons(at).items()],
    }


def run_to_dict(run: Run, design: int) -> dict[str, Any]:
    means = run.means(design) if len(run) else {}
    return {
        **msgspec.to_builtins(run.plan.designs[design]),
        "trials": len(run),
        "trials_planned": run.plan.trials,
        "seed": run.plan.seed,
        **{key: mean.value for key, mean in means.items()},
        "standard_errors": {key: mean.standard_error for key, mean in means.items()},
    }


def _adjusted_auc(found: AdjustedAucs, at: int) -> dict[str, Any] | None:
    fields = {"value": float(found.auc[at]), "interval": found.intervals[at].tolist(), "n": int(found.sizes[at])}
    return fields if math.isfinite(found.auc[at]) else None


def finite(value: float | None) -> float | None:
    """JSON and spreadsheets have neither NaN nor infinity."""
    return value if value is not None and math.isfinite(value) else None


def covariates_to_json(results: Results) -> dict[str, Any] | None:
    if (found := results.covariates) is None:
        return None
    added = found.added
    return {
        "summary": covariates_answer(results),
        "balance": [balance_to_json(each, results.class_names) | {"status": each.status} for each in found.balance],
        **_adjustment(found.adjustment),
        "one_by_one": list(map(_adjustment, found.one_by_one)),
        "added_auc": added and to_json(added.added) | {"n": added.size},
        "covariates_auc": added and to_json(added.alone),
        "combined_auc": added and to_json(added.together),
    }


def balance_to_json(each: Balance, class_names: list[str]) -> dict[str, Any]:
    by_class = (
        dict(zip(each.levels or QUARTILE_NAMES, map(finite, row), strict=True)) for row in each.by_class.tolist()
    )
    return {
        "column": each.name,
        "n": each.known,
        "classes": dict(zip(class_names, by_class, strict=True)),
        "standardised_difference": finite(each.difference),
        "p": each.p,
    }


def _adjustment(found: Adjustment | None) -> dict[str, Any]:
    return {
        "adjusted_for": list(found.names) if found else [],
        "n": found and found.size,
        "unadjusted_auc": found and to_json(found.plain),
        "adjusted_auc": found and to_json(found.adjusted),
    }


def subgroups_to_json(found: Subgroups | None) -> dict[str, Any]:
    rows = [
        {
            "column": each.column,
            "level": each.level,
            "n": each.size,
            "counts": each.counts._asdict(),
            "against_all_negatives": each.borrows_controls,
            **{name: to_json(each.measures.get(name)) for name in SUBGROUP_MEASURES},
        }
        for each in (found.rows if found else ())
    ]
    tests = [
        {"column": each.column, "measure": each.measure, "p": each.p, "adjusted_p": each.adjusted_p}
        for each in (found.tests if found else ())
    ]
    return {"subgroups": rows, "subgroup_tests": tests}
