"""`bayesgui predict`."""

from argparse import Namespace

from bayesgui._cli.printing import print_json, show, warn
from bayesgui._cli.study import CommandStudy, check_outputs, options_of
from bayesgui._export.numbers import export_predictions
from bayesgui._presenting.warning_words import findings_among, warning_record


def predict_command(arguments: Namespace) -> int:
    check_outputs([arguments.study, arguments.table], [arguments.output])
    predicted = CommandStudy._saved(arguments.study)._predicted(arguments.table, options_of(arguments))
    table, predictor = predicted.table, predicted.predictor
    for row, record in zip(predicted.rows.tolist(), table.records, strict=True):
        if record["warning"]:
            warn(f"Warning: {predicted.study.specimens.title(row)}: {record['warning']}.")
    if arguments.output:
        export_predictions(predicted.study, predicted.predictions, predicted.rows, arguments.output, table.note)
    if arguments.json:
        results = predicted.results
        print_json(
            {
                "classifier": predictor.name,
                "features": predictor.inputs.feature_names,
                "mix": dict(zip(results.class_names, results.posterior.class_probability.mean.tolist(), strict=True)),
                "warnings": [warning_record(finding) for finding in findings_among(results.warnings)],
                "predictions": table.records,
            }
        )
    elif not arguments.output:
        show(table)
    return 0
