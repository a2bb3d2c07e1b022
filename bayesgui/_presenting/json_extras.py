"""The extras, their values and simulation runs as plain JSON. The keys are a public interface."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import msgspec

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.curves import AllThresholds, DecisionCurves, Roc
from bayesgui._analysis.extras import Unavailable
from bayesgui._analysis.feature_importance import FeatureImportance, PanelSizes
from bayesgui._analysis.overview import Overview
from bayesgui._analysis.results import Results
from bayesgui._analysis.robustness import Robustness
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.calibration import RISK_THRESHOLDS, Calibration, DecisionCurve
from bayesgui._assessing.covariates import Adjustment, Balance
from bayesgui._assessing.subgroups import Subgroups
from bayesgui._core.roc import BAND_RATES, Curve
from bayesgui._presenting import records
from bayesgui._presenting.covariate_words import QUARTILE_NAMES, covariates_answer
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import Record, plain
from bayesgui._stopping.forecast import Forecast
from bayesgui._stopping.history import History
from bayesgui._stopping.trials import Run


def extra_to_json(extra: object) -> Any:
    fields = plain(to_json(extra))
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
    rows = records.threshold_records(thresholds)
    return {"on": thresholds.name, "positive_when": thresholds.positive_when, "rows": rows}


@to_json.register
def _calibration(calibration: Calibration) -> dict[str, Any]:
    line = {"slope": calibration.slope, "intercept": calibration.intercept}
    return {"groups": records.calibration_records(calibration), "brier": calibration.brier, **line}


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
    return {"priors": records.prior_records(robustness)}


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
    return {
        "candidates": sizes.candidates,
        "best_first": sizes.best_first,
        "panel": sizes.best_first[: sizes.panel],
        "rows": records.size_records(sizes),
    }


@to_json.register
def _markers(markers: Markers) -> Sequence[Record]:
    return records.marker_records(markers)


@to_json.register
def _contrasts(found: Contrasts) -> Sequence[Record]:
    return records.contrast_records(found, with_comparisons=True)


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


def covariates_to_json(results: Results) -> dict[str, Any] | None:
    if (found := results.covariates) is None:
        return None
    added = found.added
    return {
        "summary": covariates_answer(results),
        "balance": [balance_to_json(each, results.class_names) | {"status": each.status} for each in found.balance],
        **_adjustment(found.adjustment),
        "one_by_one": list(map(_adjustment, found.one_by_one)),
        "added_auc": added and plain(added.added) | {"n": added.size},
        "covariates_auc": added and added.alone,
        "combined_auc": added and added.together,
    }


def balance_to_json(each: Balance, class_names: list[str]) -> dict[str, Any]:
    by_class = (dict(zip(each.levels or QUARTILE_NAMES, row, strict=True)) for row in each.by_class.tolist())
    return {
        "column": each.name,
        "n": each.known,
        "classes": dict(zip(class_names, by_class, strict=True)),
        "standardised_difference": each.difference,
        "p": each.p,
    }


def _adjustment(found: Adjustment | None) -> dict[str, Any]:
    return {
        "adjusted_for": list(found.names) if found else [],
        "n": found and found.size,
        "unadjusted_auc": found and found.plain,
        "adjusted_auc": found and found.adjusted,
    }


def subgroups_to_json(found: Subgroups | None) -> dict[str, Any]:
    tests = [
        {"column": each.column, "measure": each.measure, "p": each.p, "adjusted_p": each.adjusted_p}
        for each in (found.tests if found else ())
    ]
    return {"subgroups": records.subgroup_records(found), "subgroup_tests": tests}
