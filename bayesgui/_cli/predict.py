"""`bayesgui predict`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from bayesgui._cli import options
from bayesgui._cli.printing import print_json, print_table, warn
from bayesgui._cli.reading import read_safely
from bayesgui._errors import InputError, located
from bayesgui._export.numbers import export_predictions
from bayesgui._fitting.matrix import matrix_of, missing_value
from bayesgui._fitting.prediction import FAR_OUTSIDE, predict
from bayesgui._fitting.sample import Sample, fit_headline
from bayesgui._formats.importing import append_table
from bayesgui._formats.study_file import load_study
from bayesgui._presenting.tables import Table
from bayesgui._study.specimens import NO_CLASS
from bayesgui._wording import estimated


def predict_command(arguments: Namespace) -> int:
    options.check_targets([arguments.study, arguments.table], [arguments.output])
    sample = Sample.of(load_study(arguments.study))
    try:
        classifier, fitted = fit_headline(sample)
    except InputError as error:
        raise located(arguments.study, error) from None
    reading = replace(options.read_options(arguments), label="", features=tuple(sample.feature_names))
    table = read_safely(arguments.table, reading)
    study = append_table(sample.study, table, arguments.table.name)
    for before, now in ((sample.study.features[index], study.features[index]) for index in sample.features):
        if strays := now.categories[len(before.categories) :]:
            raise InputError(
                f"{arguments.table}: {before.name} is '{strays[0]}', not one of {', '.join(before.categories)}."
            )
    specimens = study.specimens
    predictions = predict(sample, fitted, matrix_of(study, features=sample.features))
    rows = np.arange(len(sample.study.specimens), len(specimens))

    records: list[dict[str, Any]] = []
    for row in rows.tolist():
        known = predictions.labels[row] != NO_CLASS
        warning = (
            (FAR_OUTSIDE if predictions.far_outside[row] else None)
            if known
            else missing_value(study, row, sample.features)
        )
        probabilities = dict(zip(sample.class_names, predictions.probabilities[row].tolist(), strict=True))
        records.append(
            {
                "row": int(specimens.rows[row]),
                "id": specimens.names[row],
                "class": sample.class_names[predictions.labels[row]] if known else None,
                "probabilities": probabilities if known else None,
                "warning": warning,
            }
        )
        if warning:
            warn(f"Warning: {specimens.title(row)}: {warning}.")

    if arguments.output:
        export_predictions(study, predictions, rows, arguments.output)
    if arguments.json:
        print_json({"classifier": classifier, "features": sample.feature_names, "predictions": records})
    elif not arguments.output:
        headings = ("Row", "Id", "Class", *(f"P({name})" for name in sample.class_names), "Warning")
        print_table(Table("Predictions", headings, [_cells(record, len(sample.classes)) for record in records]))
    return 0


def _cells(record: dict[str, Any], class_count: int) -> tuple[str, ...]:
    chances = [estimated(each, 0) for each in (record["probabilities"] or {}).values()] or [""] * class_count
    return str(record["row"]), record["id"], record["class"] or "", *chances, record["warning"] or ""
