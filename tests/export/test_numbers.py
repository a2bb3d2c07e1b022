import csv
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from python_calamine import CalamineWorkbook

from bayesgui._analysis.extras import compute_extra
from bayesgui._errors import InputError
from bayesgui._export.numbers import SHEETS, export_numbers, export_predictions
from bayesgui._fitting.sample import Sample
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.reader import read_table
from bayesgui._jobs import finished
from bayesgui._study import edits
from bayesgui._study.columns import Column
from bayesgui._study.prior import FlatPrior
from bayesgui._study.recipe_edits import set_limits, set_recipes
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Study


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def workbook_rows(path):
    book = CalamineWorkbook.from_path(path)
    sheets = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    return {name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for name, rows in sheets.items()}


def round_trip(study, path):
    warnings = finished(export_numbers(study, path)).warnings
    return new_study(read_table(path), path.name), " ".join(warnings)


def kinds_of(study):
    return [(each.name, each.scale, each.kind, each.levels) for each in study.features]


def assert_same_specimens(again, study):
    def classes(study):
        return [[*study.class_names, None][label] for label in study.specimens.labels]

    assert kinds_of(again) == kinds_of(study)
    assert classes(again) == classes(study)
    assert_array_equal(again.specimens.values, study.specimens.values)
    assert_array_equal(again.specimens.names, study.specimens.names)
    assert again.specimens.odd_cells == study.specimens.odd_cells


@pytest.fixture(scope="module")
def workbook(study, run, tmp_path_factory):
    path = tmp_path_factory.mktemp("numbers") / "all.xlsx"
    assert finished(export_numbers(replace(study, runs=(run.to_stored(),)), path)).share == 1
    return workbook_rows(path)


def test_the_workbook_has_the_numbers_of_json_to_the_last_digit(workbook, printed):
    lacking = {
        "Panels",
        "Contrasts",
        "Principal components",
        "Who was studied",
        "Adjusted AUC",
        "Subgroups",
        "Subgroups in validation",
    }  # the study has none
    assert list(workbook) == [title for title in SHEETS.values() if title not in lacking]
    found = {row["quantity"]: row["value"] for row in workbook["Results"]}
    assert found["headline / error"] == printed["headline"]["error"]
    assert [found[f"headline / interval / {end}"] for end in ("low", "high")] == printed["headline"]["interval"]
    assert (
        found["classifiers / lda / estimators / cv / rms"] == printed["classifiers"]["lda"]["estimators"]["cv"]["rms"]
    )
    assert found["classes / disease / mean / 2"] == printed["classes"]["disease"]["mean"][1]
    assert found["stopping / verdict"] == printed["stopping"]["verdict"]


def test_the_workbook_has_every_trial_and_prediction(workbook, run, results):
    assert [row["true_error"] for row in workbook["Simulation trials"]] == [
        value for design in range(4) for value in run.column(design, "true_error")
    ]
    unlabelled = workbook["Predictions"][35]
    assert (unlabelled["id"], unlabelled["class"], unlabelled["predicted"]) == ("S36", "", "disease")
    assert unlabelled["P(disease)"] == results.predictions.probabilities[35, 1]


def test_the_history_marks_its_first_crossing_and_follows_the_prior(workbook, study, results, tmp_path):
    history, rows = finished(compute_extra("history", study, results)), workbook["Stopping history"]
    assert [row["n"] for row in rows if row["first_crossing"]] == [history.first_crossing]
    assert [row["rms"] for row in rows] == [step.rms for step in history.steps]
    flat = edits.configure(study, prior=FlatPrior())
    finished(export_numbers(flat, tmp_path / "flat.csv", "history"))
    assert not {float(row["rms"]) for row in csv_rows(tmp_path / "flat.csv")} & {row["rms"] for row in rows}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_awkward_specimens_import_again_unchanged(make_study, tmp_path, suffix):
    names = ("IL6 (µg/L) <LOD>", "=A1+1", "@tiny", "group")
    study = make_study(names, ("+ve", "'quoted", '对照, "x"'), 12)
    values = study.specimens.values * [-1, 1e8, 1e-300, 0]
    values[:, 3], values[2, 0], values[3, 1], values[4, 1] = np.arange(12) % 2, np.nan, np.nan, np.nan
    labels, ids = [*study.specimens.labels[:-1], NO_CLASS], ["007", "-1a", "{=1}", "http://x", *"abcdefgh"]
    study = replace(
        study,
        columns=(*study.features[:3], Column("group", kind="categories", levels=("-x", "y"))),
        specimens=Specimens.create(values, labels, Origin.TYPED, ids, odd_cells={(2, 0): "<LOD", (3, 1): "-inf"}),
    )
    again, _ = round_trip(set_limits(study, are_treated=False), tmp_path / f"specimens.{suffix}")
    assert_same_specimens(again, study)


@pytest.mark.parametrize("features", [("IL6", "CRP"), ("IL6",)])
def test_an_analysed_study_imports_again_from_its_workbook(make_study, tmp_path, features):
    study = make_study(features, count=80)
    study = edits.configure(study, classifiers=("lda",), stopping={"batch": 40})
    again, warnings = round_trip(study, tmp_path / "all.xlsx")
    assert_same_specimens(again, study)
    assert not warnings


def test_no_text_becomes_a_formula(symbols, tmp_path):
    study = edits.use_features(edits.name_specimens(symbols, [0, 1], ["{=1+1}", "@SUM(1)"]), [0])
    finished(export_numbers(study, tmp_path / "names.csv"))
    assert [(row["id"], row["class"]) for row in csv_rows(tmp_path / "names.csv")[:2]] == [
        ("{=1+1}", "_ctrl"),
        ("'@SUM(1)", "'=A1+1"),
    ]
    finished(export_numbers(study, tmp_path / "names.xlsx"))
    assert {row["class"] for row in workbook_rows(tmp_path / "names.xlsx")["Predictions"]} == set(study.class_names)
    with zipfile.ZipFile(tmp_path / "names.xlsx") as package:
        assert not any(b"</f>" in package.read(name) for name in package.namelist())


def test_exclusions_and_origins_are_told_and_never_become_features(study, tmp_path):
    study = edits.move(edits.exclude(study, [0, 2], "haemolysed"), [11, 12, 13], [0], [0.5])
    again, warnings = round_trip(study, tmp_path / "specimens.csv")
    assert kinds_of(again) == kinds_of(study)
    assert_array_equal(Sample.of(set_recipes(again, complete_only=True)).points, Sample.of(study).points)
    assert "3 excluded specimens" in warnings and "3 edited" in warnings
    assert "unmeasured" in " ".join(again.sources[0].notes)
    assert "excluded from control (haemolysed)" in [*csv_rows(tmp_path / "specimens.csv")[0].values()][-1]


def test_a_column_that_would_be_misread_is_named(make_study, tmp_path):
    again, warnings = round_trip(make_study(("IL6", "date")), tmp_path / "specimens.csv")
    assert again.feature_names == ["IL6"] and "'date'" in warnings


def test_specimens_export_even_if_nothing_else_can(make_study, tmp_path):
    study = make_study(classes=("control",))
    again, warnings = round_trip(study, tmp_path / "one.xlsx")
    assert_same_specimens(again, study)
    assert "Add a second class" in warnings
    assert finished(export_numbers(Study.empty(), tmp_path / "empty.csv")).share == 1
    for sheet, cause in {"results": "second class", "trials": "No simulation"}.items():
        with pytest.raises(InputError, match=cause):
            finished(export_numbers(study, tmp_path / "none.csv", sheet))
    assert not (tmp_path / "none.csv").exists()


def test_a_table_too_wide_for_a_workbook_is_not_cut_short(make_study, tmp_path):
    study = make_study([f"gene {number}" for number in range(16_384)], ("control",), 2)
    with pytest.raises(InputError, match="export it as CSV"):
        finished(export_numbers(study, tmp_path / "wide.xlsx"))


@pytest.mark.parametrize(("name", "sheet"), [("numbers.ods", None), ("gone/numbers.csv", None), ("a.csv", "other")])
def test_a_bad_request_is_refused_before_any_work(study, tmp_path, name, sheet):
    with pytest.raises(InputError):
        export_numbers(study, tmp_path / name, sheet)


def test_predictions_are_written_for_the_rows_asked_for(study, results, tmp_path):
    for name in ("new.csv", "new.xlsx"):
        export_predictions(study, results.predictions, np.array([7, 35]), tmp_path / name, "")
    for incomplete, unlabelled in (csv_rows(tmp_path / "new.csv"), workbook_rows(tmp_path / "new.xlsx")["Predictions"]):
        assert (incomplete["id"], incomplete["predicted"], incomplete["P(control)"]) == ("S08", "", "")
        assert float(unlabelled["P(control)"]) == results.predictions.probabilities[35, 0]


@pytest.mark.parametrize(("seed", "cell"), [(10**15 - 1, 10**15 - 1), (12345678901234567891, "12345678901234567891")])
def test_a_long_seed_keeps_every_digit(study, tmp_path, seed, cell):
    finished(export_numbers(edits.configure(study, seed=seed), tmp_path / "seed.xlsx", "results"))
    assert {"quantity": "seed", "value": cell} in workbook_rows(tmp_path / "seed.xlsx")["Results"]
