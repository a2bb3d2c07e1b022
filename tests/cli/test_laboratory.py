"""Replicates, plates, codes and recipes, from a file to what is printed and exported."""

import json

import numpy as np
import pandas as pd
import pytest
from making import results_of
from python_calamine import CalamineWorkbook
from reports import only, supplement_text
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from bayesgui import analyze
from bayesgui.__main__ import main
from bayesgui._editing.examples import load_example
from bayesgui._export.numbers import export_numbers
from bayesgui._jobs import finished
from bayesgui._presenting.charts.scene import Scene, scene_chart
from bayesgui._presenting.charts.specimens import quartiles_by_class
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.displays import Analysed
from bayesgui._storing.study_file import load_study
from bayesgui._study import edits


def patients(count=24, gap=1.5, seed=0):
    rng, ill = np.random.default_rng(seed), np.arange(count) % 2
    frame = pd.DataFrame(
        (10 + rng.standard_normal((count, 2)) + ill[:, None] * [gap, 0]).round(3), columns=["IL6", "CRP"]
    )
    return frame.assign(Group=np.array(["control", "disease"])[ill])


def in_triplicate(frame, start=0):
    wells = (
        frame.assign(Patient=[f"P{start + at}" for at in frame.index]).loc[frame.index.repeat(3)].reset_index(drop=True)
    )
    wells[["IL6", "CRP"]] += np.random.default_rng(1).normal(0, 0.2, (len(wells), 2)).round(3)
    return wells.assign(Sample=[f"T{start + at}" for at in wells.index])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(frame, *flags):
        if not isinstance(frame, str):
            frame.to_csv("t.csv", index=False)
        source = frame if isinstance(frame, str) else "t.csv"
        assert main(["analyze", source, "--json", "--estimators", "--classifiers", "obc", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def serious(result):
    return {each["code"]: each["message"] for each in result["warnings"] if each["serious"]}


def codes(result):
    return [each["code"] for each in result["warnings"]]


@pytest.mark.slow
def test_replicates_are_averaged_whether_or_not_the_subject_is_named(run):
    wells = in_triplicate(patients())
    assert run(wells)["headline"] == run(wells, "--subject", "Patient")["headline"]
    assert not serious(run(wells, "--subject", "none"))

    result, groups = (
        run(wells, "--subject", "Patient", "--extras", "markers"),
        wells.groupby("Patient", sort=False),
    )
    means = groups.agg({"IL6": "mean", "CRP": "mean", "Group": "first"})
    assert result["headline"]["error"] == pytest.approx(run(means)["headline"]["error"], abs=0.003)
    assert result["markers"][0]["auc"] == pytest.approx(roc_auc_score(means.Group, means.IL6))
    assert result["preparation"]["scatter"][0]["sd"] == pytest.approx(groups.IL6.var().mean() ** 0.5)
    python = analyze(wells[["IL6", "CRP"]], wells.Group, None, ["obc"], [], subjects=wells.Patient)
    assert python.to_dict()["headline"] == result["headline"]


def test_counts_and_the_forecast_speak_of_subjects(capsys):
    assert (
        main(["analyze", "--example", "replicates", "--extras", "forecast", "--estimators", "--classifiers", "obc"])
        == 0
    )
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.startswith("36 subjects (control: 18; sepsis: 18)") and "more subjects" in printed


def test_a_plate_that_gives_the_class_away_is_serious(run):
    frame = patients(40)
    nearly = np.where(frame.index < 4, 1, 1 + (frame.Group == "disease"))
    assert "Plate nearly gives the class away" in serious(run(frame.assign(Plate=nearly)))["batch_is_class"]
    assert not serious(run(frame.assign(Plate=nearly), "--batch", "none"))
    assert not serious(run(frame.assign(Plate=np.random.default_rng(0).permutation(40) // 2)))


def test_the_error_with_whole_plates_held_out_is_that_of_scikit_learn(run):
    frame = patients(60, gap=2.5).assign(Plate=np.arange(60) // 20)
    frame["IL6"] += 3 * (frame.Plate == 2)
    result = run(frame, "--classifiers", "lda", "--prior", "flat")
    X, y = frame[["IL6", "CRP"]], frame.Group
    called = cross_val_predict(LinearDiscriminantAnalysis(), X, y, groups=frame.Plate, cv=LeaveOneGroupOut())
    assert result["preparation"]["batches"]["error"] == pytest.approx(np.mean(called != y)) and not serious(result)
    python = analyze(X, y, "flat", ["lda"], [], batches=frame.Plate).to_dict()
    assert python["preparation"]["batches"]["error"] == result["preparation"]["batches"]["error"]


@pytest.mark.parametrize(("code", "is_far"), [(999, True), (-99, True), (9, False)])
def test_a_code_that_lies_far_out_is_missing_without_being_declared(run, code, is_far):
    frame = patients()
    frame.loc[[2, 7], "IL6"] = code
    assert [each["row"] for each in run(frame, "--complete-only")["skipped"]] == [4, 9] * is_far
    declared = run(frame, "--complete-only", "--missing", str(code))
    assert not serious(declared) and [each["row"] for each in declared["skipped"]] == [4, 9]


@pytest.mark.slow
def test_values_beyond_a_limit_keep_their_specimens_and_it_is_serious_to_lose_one_class_to_them(run):
    frame = patients(40).astype({"IL6": object})
    frame.loc[range(0, 18, 2), "IL6"] = ["*1.45", "<0.5", "<LOD"] * 3
    assert (
        "leave out 9 of 20 'control'" in (message := serious(run(frame, "--no-limits", "--complete-only"))["left_out"])
        and "--limits" in message
    )
    assert [each["n"] for each in run(frame)["classes"].values()] == [20, 20]
    assert "limits_ignored" in codes(run(frame, "--no-limits"))
    frame.loc[range(1, 16, 2), "IL6"] = np.nan
    assert "left_out" in codes(result := run(frame, "--no-limits", "--complete-only")) and "left_out" not in serious(
        result
    )


def test_an_undetected_well_is_not_averaged_away_in_silence(run):
    wells = in_triplicate(patients()).astype({"IL6": object})
    wells.loc[4, "IL6"] = "<LOD"
    assert ["limits_ignored" in codes(run(wells, "--subject", "Patient", *more)) for more in (["--no-limits"], [])] == [
        True,
        False,
    ]


def test_a_chosen_marker_that_is_named_like_an_outcome_is_a_finding(run):
    names = ("OS_months", "survival time", "Survivin", "OS9")
    assert [
        "outcome_as_marker" in codes(run(patients().rename(columns={"IL6": each}), "--features", each))
        for each in names
    ] == [
        True,
        True,
        False,
        False,
    ]


def test_dividing_ct_values_is_asked_about(run):
    frame = patients().assign(ACTB=10 + np.arange(24) % 5 / 4)
    frame[["IL6", "CRP", "ACTB"]] += 15
    result = run(frame, "--normalise", "ACTB", "--answer", "divided_logarithms", "yes")
    assert main(["analyze", "t.csv", "--normalise", "ACTB"]) == 2
    assert result["classes"]["control"]["mean"][0] == pytest.approx((frame.IL6 - frame.ACTB)[::2].mean())


@pytest.mark.slow
def test_recipes_reach_the_cut_off_new_specimens_the_report_and_the_calculator(run, tmp_path, capsys):
    wells, new = in_triplicate(patients(gap=3)), in_triplicate(patients(6, gap=3, seed=5), start=100)
    recipe = ["--subject", "Patient", "--derive", "ratio", "IL6 / CRP", "--features", "ratio", "--cut-off", "youden"]
    new.to_csv("new.csv", index=False)
    files = ["--save", "s.bayes", "--report", "r.html", "--calculator", "c.xlsx", "--test", "new.csv"]
    result = run(wells, *recipe, "--panel", "one", "ratio", "--panel", "other", "CRP", *files)
    means = new.groupby("Patient", sort=False)[["IL6", "CRP"]].mean()
    expected = np.where(result["cut_off"]["value"] < means.IL6 / means.CRP, "disease", "control").tolist()
    assert len(set(expected)) == 2 and sum(result["validation"]["counts"].values()) == 6
    assert result["comparisons"][0]["auc_difference"]["value"] > 0.2 and run("s.bayes")["cut_off"] == result["cut_off"]

    assert main(["predict", "s.bayes", "new.csv", "--json"]) == 0
    assert [each["class"] for each in json.loads(capsys.readouterr().out)["predictions"]] == expected
    python = analyze(
        wells[["IL6", "CRP"]],
        wells.Group,
        subjects=wells.Patient,
        derive={"ratio": "IL6 / CRP"},
        cut_off="youden",
        estimators=[],
    )
    assert python.predict(new[["IL6", "CRP"]], new.Patient)[::3].tolist() == expected

    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "applied unchanged to 6 subjects" in report
    assert "72 rows became 24 subjects" in report and "ratio was worked out as IL6 / CRP" in report
    cells = CalamineWorkbook.from_path("c.xlsx").get_sheet_by_name("Calculator").to_python()
    assert cells[3][1] == "IL6 / CRP" and "replicates are averaged first" in cells[0][0]


def test_there_is_no_calculator_for_a_quotient(run, capsys):
    patients().assign(TNF=np.arange(24) % 7 + 5.5).to_csv("t.csv", index=False)
    assert main(["analyze", "t.csv", "--normalise", "quotient", "--calculator", "c.xlsx", "--estimators"]) == 2
    assert "no calculator" in capsys.readouterr().err


def test_the_plot_has_a_point_for_each_subject_and_marks_its_plate():
    study = load_example("replicates")
    marks = {each.label: len(each.x) for each in scene_chart(study, Scene(View.of(study, [0, 1]))).marks if each.label}
    assert marks == {"control": 18, "sepsis": 18, "Plate 1": 12, "Plate 2": 12, "Plate 3": 12}
    assert [each.size for each in quartiles_by_class(study, study.specimens.values[:, 0]).values()] == [18, 18]


@pytest.mark.slow
def test_a_very_long_cell_is_cut_and_its_row_is_kept(tmp_path):
    study = edits.name_specimens(load_example("replicates"), [0], ["x" * 40_000])
    done = finished(export_numbers(study, path := tmp_path / "n.xlsx", "specimens"))
    row = CalamineWorkbook.from_path(path).get_sheet_by_name("Specimens").to_python()[1]
    assert len(row[0]) == 32_767 and study.specimens.values[0, 1] in row and "was cut" in done.warnings[0]


@pytest.mark.slow
def test_predictions_from_a_study_in_doubt_say_so(run, tmp_path, capsys):
    frame = patients(40).assign(Plate=np.arange(40) % 2)
    frame.loc[0, "Group"] = None
    frame.to_csv("new.csv", index=False)
    for flags, is_doubtful in (((), True), (("--batch", "none"), False)):
        run(frame, "--save", "s.bayes", *flags)
        assert main(["predict", "s.bayes", "new.csv"]) == 0
        assert ("Serious finding: Plate" in capsys.readouterr().err) == is_doubtful
        study, doubt = load_study(tmp_path / "s.bayes"), "Not to be relied on: Plate nearly gives the class away"
        assert (doubt in Analysed(study, results_of(study)).table("unknowns").note) == is_doubtful
        assert (doubt in supplement_text(only(study, "specimens"), tmp_path / "r.html")) == is_doubtful
