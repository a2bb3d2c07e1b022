"""Tables for the workbook: every digit, and one number to a cell. Programs read these, so keep their columns."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.curves import AllThresholds, DecisionCurves
from bayesgui._analysis.overview import Overview
from bayesgui._analysis.results import Results
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.calibration import RISK_THRESHOLDS
from bayesgui._assessing.diagnostics import Counts, IntervalEstimate
from bayesgui._assessing.panels import Comparison, Panels, ValidatedDifference
from bayesgui._assessing.subgroups import SUBGROUP_MEASURES
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Indices
from bayesgui._fitting.sample import Predictions
from bayesgui._presenting.contrast_words import CONTRAST_MEASURES
from bayesgui._presenting.covariate_words import NOT_ADJUSTED, adjustment_rows
from bayesgui._presenting.json_extras import QUARTILE_NAMES, finite, to_json
from bayesgui._presenting.json_output import results_to_dict
from bayesgui._presenting.table import Cell, Sheet
from bayesgui._stopping.history import History
from bayesgui._stopping.plans import design_title
from bayesgui._study.records import Trials
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study


def accuracy_sheet(results: Results) -> Sheet:
    sets = {"expected of new specimens": results.diagnostics, "counted on these": results.counted}
    sets |= {f"{each.higher} against {each.lower}": {"auc": each.auc} for each in results.class_pairs}
    sets |= {f"of {each.name}, not in use": {"called positive": each.called_positive} for each in results.other_classes}
    if results.grey_zone:
        sets["with the grey zone"] = results.grey_zone.expected
    counts = {"counted on these": results.two_by_two}
    if validation := results.validation:
        sets["in validation"] = validation.measures | {"error": validation.error}
        sets["with the grey zone, in validation"] = validation.grey_zone
        counts["in validation"] = validation.counts
    rows: list[list[Cell]] = [
        [name, where, *_cells(each)] for where, found in sets.items() for name, each in found.items()
    ]
    rows += [
        [name, where, count, None, None] for where, found in counts.items() for name, count in found._asdict().items()
    ]
    if cut_off := results.cut_off:
        side = "" if cut_off.levels else f" {cut_off.positive_when}"
        rule = f"positive if {cut_off.quantity(results.positive_class)} is{side}"
        rows.insert(0, ["cut-off", rule, cut_off.condition if cut_off.levels else cut_off.value, None, None])
    return Sheet((f"measure for {results.positive_class}", "kind", "value", "interval low", "interval high"), rows)


def panel_sheet(panels: Panels) -> Sheet:
    rows: list[list[Cell]] = []
    for each in panels.results:
        rows.append([each.name, None, each.size, *_cells(each.auc), each.error.mean, *each.error.interval, None, None])
    for pair in panels.comparisons:
        differences = [*_cells(pair.auc_difference), *_cells(pair.error_difference)]
        rows.append([pair.first, pair.second, pair.size, *differences, pair.p, pair.chance_of_higher_auc])
    tested = [_validated(each.validation) for each in panels.results]
    tested += [_difference(each.in_validation) for each in panels.comparisons]
    rows = [row + more for row, more in zip(rows, tested, strict=True)]
    headings = ("panel", "minus panel", "n", *_with_ends("auc", "error"), "p", "probability first is better")
    return Sheet((*headings, "validation n", *_with_ends("validation auc"), "validation p"), rows)


def _with_ends(*names: str) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", " low", " high")]


def _validated(found: Validation | None) -> list[Cell]:
    return [found.size, *_cells(found.measures.get("auc")), None] if found else [None] * 5


def _difference(found: Comparison | ValidatedDifference | None) -> list[Cell]:
    return [found.size, *_cells(found.auc_difference), found.p] if found else [None] * 5


def contrast_sheet(found: Contrasts) -> Sheet:
    def cells(measures: dict[str, IntervalEstimate]) -> list[Cell]:
        return [cell for key in CONTRAST_MEASURES for cell in _cells(measures.get(key))]

    rows: list[list[Cell]] = []
    for title, panels in ((each.title, each.panels) for each in found.results):
        for each in panels.results:
            rows.append([title, "expected", each.name, None, each.size, *cells(each.measures), None])
            if tested := each.validation:
                rows.append([title, "validation", each.name, None, tested.size, *cells(tested.measures), None])
        for pair in panels.comparisons:
            for kind, gap in (("expected", pair), ("validation", pair.in_validation)):
                if gap:
                    rows.append(
                        [title, kind, pair.first, pair.second, gap.size, *cells({"auc": gap.auc_difference}), gap.p]
                    )
    return Sheet(("contrast", "kind", "panel", "minus panel", "n", *_with_ends(*CONTRAST_MEASURES), "p"), rows)


def decision_sheet(found: DecisionCurves) -> Sheet:
    curves = [("held out", "", found.headline), *(("held out", *each) for each in found.panels.items())]
    curves += [("validation", "", found.validation)] if found.validation else []
    curves += [("validation", *each) for each in found.panels_in_validation.items()]
    rows = [
        [specimens, panel or None, curve.size, curve.prevalence, *cells]
        for specimens, panel, curve in curves
        for cells in np.column_stack([RISK_THRESHOLDS, curve.net_benefit, curve.treat_all]).tolist()
    ]
    return Sheet(("specimens", "panel", "n", "prevalence", "threshold", "net benefit", "treat all"), rows)


def component_sheet(study: Study, found: Overview) -> Sheet:
    specimens, scores = study.specimens, zip(found.rows.tolist(), found.scores.tolist(), strict=True)
    rows = [[specimens.title(row), study.class_names[specimens.labels[row]], *each] for row, each in scores]
    return Sheet(("id", "class", "component 1", "component 2"), rows)


def marker_sheet(markers: Markers) -> Sheet:
    records = to_json(markers)
    for record in records:
        record["auc_low"], record["auc_high"] = record.pop("interval") or (None, None)
        if "adjusted_auc" in record:
            adjusted = record.pop("adjusted_auc") or {"value": None, "interval": (None, None), "n": None}
            cells = adjusted["value"], *adjusted["interval"], adjusted["n"]
            record |= zip(("adjusted_auc", "adjusted_low", "adjusted_high", "adjusted_n"), cells, strict=True)
        record |= {"dunn p, {} and {}".format(*each["classes"]): each["p"] for each in record.pop("dunn", ())}
    keys = list(dict.fromkeys(["name", "n", "auc", "auc_low", "auc_high", *(key for each in records for key in each)]))
    return Sheet(
        tuple(key.replace("_", " ") for key in keys), [[record.get(key) for key in keys] for record in records]
    )


def threshold_sheet(found: AllThresholds) -> Sheet:
    rates = found.counted.sensitivity.tolist(), found.counted.specificity.tolist()
    rows = [
        [found.condition(at) if found.levels else found.value(at), rates[0][at], rates[1][at], *found.counts(at)]
        for at in found.places
    ]
    rule = f"positive if {found.name} is {'' if found.levels else found.positive_when}".strip()
    return Sheet((rule, "counted sensitivity", "counted specificity", *Counts._fields), rows)


def _cells(measure: IntervalEstimate | None) -> list[Cell]:
    fields = to_json(measure)
    return [fields["value"], *fields["interval"]] if fields else [None] * 3


def prediction_sheet(study: Study, predictions: Predictions, rows: Indices) -> Sheet:
    specimens, names = study.specimens, predictions.class_names

    def cells(row: int) -> list[Cell]:
        given = None if specimens.labels[row] == NO_CLASS else study.class_names[specimens.labels[row]]
        if predictions.labels[row] == NO_CLASS:
            return [specimens.title(row), given, None, *[None] * len(names), "a value is missing"]
        note = predictions.flag(row) or None
        return [specimens.title(row), given, predictions.call(row), *predictions.probabilities[row].tolist(), note]

    return Sheet(("id", "class", "predicted", *(f"P({name})" for name in names), "note"), [cells(row) for row in rows])


def result_sheet(results: Results) -> Sheet:
    """What --json prints, one value to a row."""
    return Sheet(("quantity", "value"), list(_flattened(results_to_dict(results), ())))


def _flattened(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, Cell]]:
    if isinstance(value, list):
        value = dict(zip(("low", "high"), value, strict=True) if path[-1] == "interval" else enumerate(value, 1))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flattened(item, (*path, str(key)))
    elif value is not None:
        yield " / ".join(path), value


def history_sheet(history: History) -> Sheet:
    first = history.first_crossing
    headings = (
        "specimens",
        "error",
        "interval low",
        "interval high",
        "rms",
        "criteria met",
        "first crossing",
        "probability of the goal",
    )
    rows = [
        (each.n, each.error, each.low, each.high, each.rms, each.met, each.n == first, each.probability)
        for each in history.steps
    ]
    return Sheet(headings, rows)


def trial_sheet(study: Study) -> Sheet:
    rows: list[tuple[Any, ...]] = [
        (number, run.plan.title, run.plan.seed, design_title(design), trial, *outcome)
        for number, run in enumerate(study.runs, 1)
        for design, trials in zip(run.plan.designs, run.trials, strict=True)
        for trial, outcome in enumerate(zip(*msgspec.structs.astuple(trials), strict=True), 1)
    ]
    return Sheet(("simulation", "title", "seed", "design", "trial", *Trials.__struct_fields__), rows)


def balance_sheet(results: Results) -> Sheet | None:
    if results.covariates is None:
        return None
    rows: list[list[Cell]] = []
    sets = {
        "training": results.covariates.balance,
        "validation": results.validation.balance if results.validation else (),
    }
    for specimens, balance in sets.items():
        for each in balance:
            why_not = NOT_ADJUSTED.get(each.status) if specimens == "training" else None
            figures: list[Cell] = [each.known, finite(each.difference), each.p, why_not, specimens]
            for name, values in zip(each.levels or QUARTILE_NAMES, each.by_class.T.tolist(), strict=True):
                rows.append([each.name, name, *map(finite, values), *figures])
    headings = ("covariate", "level or quartile", *results.class_names, "n", "standardised difference", "p")
    return Sheet((*headings, "why not adjusted for", "specimens"), rows)


def adjustment_sheet(results: Results) -> Sheet | None:
    if (found := results.covariates) is None:
        return None
    rows = adjustment_rows(found) + (
        [("What the markers add", found.added.added, found.added.size)] if found.added else []
    )
    return Sheet(
        ("auc", "value", "interval low", "interval high", "n"),
        [[title, *_cells(each), size] for title, each, size in rows],
    )


def subgroup_sheet(results: Results) -> Sheet | None:
    rows: list[list[Cell]] = []
    sets = {"training": results.subgroups, "validation": results.validation.subgroups if results.validation else None}
    for specimens, found in sets.items():
        tests = {(each.column, each.measure): each.adjusted_p for each in found.tests} if found else {}
        for each in found.rows if found else ():
            rows.append([specimens, each.column, each.level, each.size, *each.counts, each.borrows_controls])
            for name in SUBGROUP_MEASURES:
                rows[-1] += _cells(each.measures.get(name))
                rows[-1].append(tests.get((each.column, name)))
    measures = [f"{name}{end}" for name in SUBGROUP_MEASURES for end in ("", " low", " high", " differs, p")]
    headings = ("specimens", "column", "level", "n", *Counts._fields, "against all negatives", *measures)
    return Sheet(headings, rows) if rows else None
