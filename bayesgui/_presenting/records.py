"""Results as records. The JSON prints these, and each table holds the same ones behind its text."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.curves import AllThresholds
from bayesgui._analysis.feature_importance import PanelSizes
from bayesgui._analysis.results import Results
from bayesgui._analysis.robustness import Robustness
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.calibration import Calibration
from bayesgui._assessing.diagnostics import MEASURES, IntervalEstimate
from bayesgui._assessing.panels import Panels
from bayesgui._assessing.subgroups import SUBGROUP_MEASURES, Subgroups
from bayesgui._assessing.validation import Validation
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._presenting.prognosis_words import hazard_fields
from bayesgui._presenting.table import LazyRows, Record
from bayesgui._presenting.warning_words import findings_among, warning_record
from bayesgui._stopping.verdict import Verdict


def loss_fields(loss: LossPosterior) -> dict[str, Any]:
    return {
        "error": loss.mean,
        "rms": loss.rms,
        "interval": list(loss.interval),
        "error_standard_error": loss.mean_standard_error,
        "rms_standard_error": loss.rms_standard_error,
    }


def measure_fields(measures: Mapping[str, IntervalEstimate], names: Sequence[str] = MEASURES) -> dict[str, Any]:
    return {key_of(name): measures.get(name) for name in names}


def key_of(measure: str) -> str:
    return measure.replace(" ", "_")


def panel_records(panels: Panels) -> list[dict[str, Any]]:
    return [
        {
            "name": panel.name,
            "features": panel.features,
            "n": panel.size,
            **measure_fields(panel.measures),
            **loss_fields(panel.error),
            "cut_off": panel.cut_off and {"value": panel.cut_off.value, "positive_if": panel.cut_off.condition},
            "validation": panel.validation and _counted(panel.validation),
            "warnings": list(map(warning_record, findings_among(panel.warnings))),
        }
        for panel in panels.results
    ]


def _counted(validation: Validation) -> Record:
    return {"n": validation.size, "counts": validation.counts._asdict(), **measure_fields(validation.measures)}


def comparison_records(panels: Panels) -> list[Record]:
    return [
        {
            "first": pair.first,
            "second": pair.second,
            "n": pair.size,
            "aucs": pair.aucs,
            "auc_difference": pair.auc_difference,
            "p": pair.p,
            "probability_first_is_better": pair.chance_of_higher_auc,
            "error_difference": pair.error_difference,
            "probability_first_errs_less": pair.chance_of_lower_error,
            "validation": (tested := pair.in_validation)
            and {"n": tested.size, "aucs": tested.aucs, "auc_difference": tested.auc_difference, "p": tested.p},
        }
        for pair in panels.comparisons
    ]


def contrast_records(found: Contrasts, with_comparisons: bool = False) -> list[Record]:
    """A record for each contrast and panel; or one with its `problems`, for a contrast that has none."""
    records: list[Record] = []
    for contrast in found.results:
        positive, negative = contrast.sides or (None, None)
        common = {"contrast": contrast.title, "positive": positive, "negative": negative, "leads": contrast.leads}
        for panel in panel_records(contrast.panels) or [{"name": None}]:
            record = {**common, "problems": contrast.panels.problems, "panel": panel.pop("name"), **panel}
            pairs = [pair for pair in comparison_records(contrast.panels) if pair["first"] == record["panel"]]
            records.append(record | {"comparisons": pairs} if with_comparisons else record)
    return records


def class_pair_records(results: Results) -> list[Record]:
    return [{"classes": [pair.lower, pair.higher], "n": pair.size, "auc": pair.auc} for pair in results.class_pairs]


def subgroup_records(found: Subgroups | None) -> list[Record]:
    return [
        {
            "column": subgroup.column,
            "level": subgroup.level,
            "n": subgroup.size,
            "counts": subgroup.counts._asdict(),
            "against_all_negatives": subgroup.borrows_controls,
            **measure_fields(subgroup.measures, SUBGROUP_MEASURES),
        }
        for subgroup in (found.rows if found else ())
    ]


def threshold_records(found: AllThresholds) -> Sequence[Record]:
    def record(place: int) -> Record:
        return {
            "value": found.value(place),
            **({"positive_if": found.condition(place)} if found.levels else {}),
            "counts": found.counts(place)._asdict(),
            "sensitivity": found.counted.sensitivity[place],
            "specificity": found.counted.specificity[place],
        }

    return LazyRows(found.places, record)


def calibration_records(calibration: Calibration) -> list[Record]:
    return [{"n": size, "predicted": chance, "observed": seen} for size, chance, seen in calibration.groups]


def prior_records(robustness: Robustness) -> list[Record]:
    return [
        {"prior": title, "error": loss.mean, "rms": loss.rms, "interval": loss.interval, "verdict": verdict}
        for title, loss, verdict, *_ in robustness.variants
    ]


def size_records(sizes: PanelSizes) -> list[Record]:
    return [{"kept": size, "error": loss.mean, "interval": loss.interval} for size, loss in sizes.errors.items()]


def criterion_records(verdict: Verdict, class_names: Sequence[str]) -> list[Record]:
    return [
        {
            "quantity": criterion.quantity,
            "class": None if criterion.class_index is None else class_names[criterion.class_index],
            "value": float(criterion.value),
            "limit": criterion.limit,
            "met": bool(criterion.is_met),
        }
        for criterion in verdict.criteria
    ]


def goal_records(verdict: Verdict) -> list[Record]:
    return [
        {
            "quantity": part.quantity,
            "within" if part.is_precision else "limit": part.target,
            "value": float(part.value),
            "probability": float(part.chance),
            "needed": float(part.needed),
        }
        for part in verdict.parts
    ]


def marker_records(markers: Markers, places: Sequence[int] | None = None) -> Sequence[Record]:
    """For the markers at `places` in the order of AUC; by default all."""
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
    optional = {"chosen_share": markers.chosen_shares, "qc_cv": markers.qc_cvs}
    columns |= {key: values for key, values in optional.items() if values is not None}

    def record(at: int) -> Record:
        fields: dict[str, Any] = {
            "name": markers.names[at],
            "n": int(found.positives[at] + found.negatives[at]),
            "positive_when": "above" if found.sign[at] > 0 else "below",
            "interval": markers.intervals[at].tolist() if math.isfinite(found.auc[at]) else None,
            **{key: float(values[at]) for key, values in columns.items()},
        }
        if markers.levels[at]:
            fields["positive_if"] = markers.condition(at)
        if adjusted := markers.adjusted:
            estimate = {"value": adjusted.auc[at], "interval": adjusted.intervals[at], "n": int(adjusted.sizes[at])}
            fields["adjusted_auc"] = estimate if math.isfinite(adjusted.auc[at]) else None
        return {**fields, **class_test_fields(markers, at), **hazard_fields(markers, at)}

    return LazyRows(range(len(markers.names)) if places is None else places, record)


def class_test_fields(markers: Markers, at: int) -> dict[str, Any]:
    if (found := markers.among_classes) is None:
        return {}
    return {
        "kruskal_p": found.kruskal_p[at],
        "trend_p": found.trend_p[at] if markers.is_ordered else None,
        "dunn": [{"classes": pair, "p": p} for pair, p in markers.class_comparisons(at).items()],
    }
