"""The tables that are only for programs and workbooks, since the window shows their contents in other ways."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from bayesgui._analysis.curves import DecisionCurves
from bayesgui._analysis.overview import Overview
from bayesgui._analysis.results import Results
from bayesgui._assessing.calibration import RISK_THRESHOLDS
from bayesgui._core.arrays import Indices
from bayesgui._preparing.fates import known_classes
from bayesgui._presenting.classifier_tables import prediction_records
from bayesgui._presenting.json_output import results_to_dict
from bayesgui._presenting.table import Record, Table
from bayesgui._stopping.history import History
from bayesgui._stopping.plans import design_title
from bayesgui._study.predictor import Predictions
from bayesgui._study.records import Trials
from bayesgui._study.study import Study


def measure_table(results: Results) -> Table:
    """Every rate and count of the headline classifier, wherever it was found."""
    sets = {"expected of new specimens": results.diagnostics, "counted on these": results.counted}
    sets |= {f"{pair.higher} against {pair.lower}": {"auc": pair.auc} for pair in results.class_pairs}
    sets |= {
        f"of {other.name}, not in use": {"called positive": other.called_positive} for other in results.other_classes
    }
    if results.grey_zone:
        sets["with the grey zone"] = results.grey_zone.expected
    counts = {"counted on these": results.two_by_two}
    if validation := results.validation:
        sets["in validation"] = validation.measures | {"error": validation.error}
        sets["with the grey zone, in validation"] = validation.grey_zone
        counts["in validation"] = validation.counts
    measure, records = f"measure for {results.positive_class}", list[Record]()
    if cut_off := results.cut_off:
        side = "" if cut_off.levels else f" {cut_off.positive_when}"
        rule = f"positive if {cut_off.quantity(results.positive_class)} is{side}"
        records.append(
            {measure: "cut-off", "kind": rule, "value": cut_off.condition if cut_off.levels else cut_off.value}
        )
    for kind, found in sets.items():
        records += [{measure: name, "kind": kind, **vars(estimate)} for name, estimate in found.items()]
    for kind, cells in counts.items():
        records += [{measure: name, "kind": kind, "value": count} for name, count in cells._asdict().items()]
    return Table.of_numbers("Accuracy", records)


def decision_table(found: DecisionCurves) -> Table:
    curves = [("held out", "", found.headline), *(("held out", *panel) for panel in found.panels.items())]
    curves += [("validation", "", found.validation)] if found.validation else []
    curves += [("validation", *panel) for panel in found.panels_in_validation.items()]
    records = [
        {"specimens": specimens, "panel": panel or None, "n": curve.size, "prevalence": curve.prevalence}
        | dict(zip(("threshold", "net_benefit", "treat_all"), cells, strict=True))
        for specimens, panel, curve in curves
        for cells in np.column_stack([RISK_THRESHOLDS, curve.net_benefit, curve.treat_all]).tolist()
    ]
    return Table.of_numbers("Decision curve", records)


def component_table(study: Study, found: Overview) -> Table:
    labels, class_names = known_classes(study), [*study.class_names, None]
    records = [
        {
            "id": study.specimens.title(row),
            "class": class_names[labels[row]],
            "component_1": x,
            "component_2": y,
        }
        for row, (x, y) in zip(found.rows.tolist(), found.scores.tolist(), strict=True)
    ]
    return Table.of_numbers("Principal components", records)


def all_predictions(study: Study, predictions: Predictions, rows: Indices) -> Table:
    return Table.of_numbers("Predictions", prediction_records(study, predictions, rows))


def result_table(results: Results) -> Table:
    """What --json prints, one value to a row."""
    return Table.of_numbers("Results", list(_quantities(results_to_dict(results), ())))


def _quantities(value: Any, path: tuple[str, ...]) -> Iterator[Record]:
    if isinstance(value, list):
        value = dict(zip(("low", "high"), value, strict=True) if path[-1] == "interval" else enumerate(value, 1))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _quantities(item, (*path, str(key)))
    elif value is not None:
        yield {"quantity": " / ".join(path), "value": value}


def history_table(history: History) -> Table:
    steps = [{**step._asdict(), "first_crossing": step.n == history.first_crossing} for step in history.steps]
    return Table.of_numbers(
        "Stopping history", [{key: step[key] for key in step if key != "part_chances"} for step in steps]
    )


def trial_table(study: Study) -> Table:
    records = [
        {
            "simulation": number,
            "title": run.plan.title,
            "seed": run.plan.seed,
            "design": design_title(design),
            "trial": trial,
        }
        | dict(zip(Trials.__struct_fields__, outcome, strict=True))
        for number, run in enumerate(study.runs, 1)
        for design, trials in zip(run.plan.designs, run.trials, strict=True)
        for trial, outcome in enumerate(zip(*msgspec.structs.astuple(trials), strict=True), 1)
    ]
    return Table.of_numbers("Simulation trials", records)
