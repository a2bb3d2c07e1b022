"""The numbers of a study at full precision, as CSV or as one workbook."""

from collections.abc import Generator, Iterator
from pathlib import Path

from bayesgui._analysis.overview import is_wide
from bayesgui._analysis.pipeline import whole_results
from bayesgui._core.arrays import Indices
from bayesgui._errors import InputError
from bayesgui._export import specimen_sheet
from bayesgui._export.jobs import Progress, checked_format
from bayesgui._export.spreadsheets import LONGEST_CELL, csv_file, fits_a_workbook, has_too_long_a_cell, workbook_file
from bayesgui._formats.files import refuse_to_replace_a_table, write_atomically
from bayesgui._jobs import awaited
from bayesgui._presenting.classifier_tables import predictions_note
from bayesgui._presenting.displays import NUMBER_SHEETS, TABLES, Analysed
from bayesgui._presenting.number_tables import all_predictions, trial_table
from bayesgui._presenting.table import Columns, Table
from bayesgui._presenting.warning_words import findings_note
from bayesgui._reviewing import refuse_if_unanswered
from bayesgui._study.covariate_edits import covariate_names
from bayesgui._study.predictor import Predictions
from bayesgui._study.study import Study

SHEETS = {
    "specimens": specimen_sheet.TITLE,
    **{key: title for key, (title, _) in NUMBER_SHEETS.items()},
    "trials": "Simulation trials",
}
FORMATS = ("xlsx", "csv")

_TOO_LARGE = "It is too large for a workbook; export it as CSV."


def export_numbers(study: Study, path: Path, sheet: str | None = None) -> Iterator[Progress | None]:
    """A job that writes a workbook of every sheet that exists, or a CSV file of `sheet` (by default the specimens)."""
    is_workbook = checked_format(path, FORMATS) == "xlsx"
    refuse_to_replace_a_table(path, study.checksums)
    if sheet is not None and sheet not in SHEETS:
        raise InputError(f"There is no sheet {sheet!r}. Choose from {', '.join(SHEETS)}.")
    lacking = {"trials": not study.runs, "panels": not study.settings.panels, "subgroups": not study.settings.subgroups}
    lacking |= dict.fromkeys(("balance", "adjustment"), not covariate_names(study))
    lacking["decision-curve"] = study.settings.prevalence is None
    lacking |= {"contrasts": not study.settings.contrasts, "components": not is_wide(study)}
    wanted = [key for key in SHEETS if not lacking.get(key)] if is_workbook else [sheet or "specimens"]
    return _export(study, path, wanted, is_workbook)


def export_predictions(study: Study, predictions: Predictions, rows: Indices, path: Path, note: str) -> None:
    """Write the predictions for `rows` alone, though `predictions` cover every specimen of the study."""
    is_workbook = checked_format(path, FORMATS) == "xlsx"
    sheet = _with_note(all_predictions(study, predictions, rows).columns(), note)
    write_atomically(path, workbook_file({SHEETS["predictions"]: sheet}) if is_workbook else csv_file(sheet))


def _export(study: Study, path: Path, wanted: list[str], is_workbook: bool) -> Iterator[Progress | None]:
    if wanted != ["specimens"]:  # which are no results, and the way to get them out of a study
        refuse_if_unanswered(study)
    found = yield from _sheets(study, wanted, is_workbook)
    sheets, reasons = {}, {}
    for key in wanted:
        if isinstance(each := found[key], str):
            reasons[SHEETS[key]] = each
        elif is_workbook and not fits_a_workbook(each):
            reasons[SHEETS[key]] = _TOO_LARGE
        else:
            sheets[SHEETS[key]] = each
    warnings = [
        f"Not exported: {', '.join(title for title in reasons if reasons[title] == reason)}. {reason}"
        for reason in dict.fromkeys(reasons.values())
    ]
    if cut := [title for title, sheet in sheets.items() if is_workbook and has_too_long_a_cell(sheet)]:
        warnings.append(f"In {', '.join(cut)}, a text was cut to the {LONGEST_CELL:,} characters that a cell can hold.")
    if not sheets:
        raise InputError(" ".join(warnings))
    yield Progress(0.8, f"Writing {path.name}")
    write_atomically(path, workbook_file(sheets) if is_workbook else csv_file(*sheets.values()))
    if specimen_sheet.TITLE in sheets:
        warnings += specimen_sheet.round_trip_warnings(study, path, only_analysed=is_workbook)
    yield Progress(1, f"Wrote {path.name}", tuple(warnings))


def _sheets(
    study: Study, wanted: list[str], is_workbook: bool
) -> Generator[Progress | None, None, dict[str, Columns | str]]:
    """Each wanted sheet, or the reason that there is none, by key."""
    found: dict[str, Columns | str] = {}
    if "specimens" in wanted:
        found["specimens"] = specimen_sheet.specimen_sheet(study, only_analysed=is_workbook)
    if "trials" in wanted:
        found["trials"] = trial_table(study).columns() if study.runs else "No simulation has been run in this study."
    if not (analysed := [key for key in wanted if key in NUMBER_SHEETS]):
        return found
    yield Progress(0, "Analysing")
    try:
        results = yield from awaited(whole_results(study))
    except InputError as error:
        return found | dict.fromkeys(analysed, str(error))
    analysis = Analysed(study, results)
    for key in analysed:
        title, table_keys = NUMBER_SHEETS[key]
        first = TABLES[table_keys[0]]
        if first.extra:
            yield Progress(0.5, f"Working out the {title.lower()}")
            yield from analysis.work_out([first.extra])
        tables = {name: table for name in table_keys if (table := analysis.table(name))}
        note = predictions_note(results) if key == "predictions" else findings_note(results.warnings)
        found[key] = _with_note(_stacked(tables, len(table_keys) > 1), note) if tables else first.why_not(analysis)
    return found


def _stacked(tables: dict[str, Table], names_them: bool) -> Columns:
    records = [
        {"table": key, **record} if names_them else record for key, table in tables.items() for record in table.records
    ]
    return Table.of_numbers("", records).columns()


def _with_note(sheet: Columns, note: str) -> Columns:
    """In every row, so that none can be copied without it."""
    return {**sheet, "caution": [note] * max(map(len, sheet.values()), default=0)} if note else sheet
