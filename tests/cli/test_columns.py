"""Roles, kinds and classes from the command line; and one path for training, validation, panels and predictions."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from reports import only, report_text
from sklearn.metrics import roc_auc_score

from bayesgui import analyze
from bayesgui.__main__ import main
from bayesgui._storing.study_file import load_study

QUICK = ("--classifiers", "obc", "--estimators")
GRADES = ("neg", "trace", "1+", "2+", "3+")


def patients(count=40, gap=1.5, seed=0):
    rng, ill = np.random.default_rng(seed), np.arange(count) % 2
    values = np.exp(2 + 0.4 * (rng.standard_normal((count, 3)) + ill[:, None] * [gap, 0, 0])).round(2)
    return pd.DataFrame(values, columns=["IL6", "CRP", "TNF"]).assign(Group=np.array(["control", "disease"])[ill])


def in_triplicate(frame, column="Patient", start=0):
    wells = (
        frame.assign(**{column: [f"P{start + at}" for at in frame.index]})
        .loc[frame.index.repeat(3)]
        .reset_index(drop=True)
    )
    return wells.assign(IL6=wells.IL6 + wells.index % 3 / 100, Sample=[f"W{start}x{at}" for at in wells.index])


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    """Tables among the arguments are written to files."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, command="analyze"):
        words = list(map(str, arguments))
        for at, each in enumerate(arguments):
            if isinstance(each, pd.DataFrame):
                words[at] = f"table{at}.csv"
                each.to_csv(words[at], index=False)
        status = main([command, *words, *(QUICK if command == "analyze" else ()), "--json"])
        printed = capsys.readouterr()
        return json.loads(printed.out) if status == 0 else printed.err

    return run


def warning(result, code):
    return next((each for each in result["warnings"] if each["code"] == code), None)


def decision(result, code):
    return next((each for each in result["decisions"] if each["code"] == code), None)


def numbers_of(value):
    if isinstance(value, dict | list):
        return [
            number for each in (value.values() if isinstance(value, dict) else value) for number in numbers_of(each)
        ]
    return [] if isinstance(value, str) else [value]


WORDS = """Ct LN log2 log10 NPX age sex death SOFA score count plate batch id sample patient date group class race phone
QC dCt value assay notes (pg/mL)""".split()


@pytest.mark.slow
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join),
    st.sampled_from(["amount", "log2", "ct"]),
    st.booleans(),
)
def test_no_markers_name_changes_a_number_once_its_role_and_kind_are_stated(run, name, kind, is_whole):
    frame = patients(16).rename(columns={"Group": "Diagnosis"})
    frame["IL6"] = (frame.IL6.round() if is_whole else frame.IL6).astype(object).mask(frame.IL6 < 6, "<LOD")

    def numbers(name):
        flags = (
            "--role",
            name,
            "marker",
            "--kind",
            name,
            kind,
            "--limits",
            "--normalise",
            "sum",
            "--extras",
            "markers",
        )
        return numbers_of(run(frame.rename(columns={"IL6": name}), *flags))

    assert numbers(name) == numbers("Plain")


def test_a_score_that_enters_the_sum_is_named_and_can_be_stated_away(run):
    frame = patients(60, gap=0)
    frame["Murray"] = np.where(frame.Group == "disease", 30 + frame.index % 9, frame.index % 3)
    flags = (frame, "--features", "IL6", "CRP", "--normalise", "sum")
    unaided, told = run(*flags), run(*flags, "--role", "Murray", "covariate")
    assert "--answer Murray yes" in unaided
    assert run(*flags, "--answer", "Murray", "yes")["headline"] == told["headline"]
    assert told["headline"]["error"] > 0.35
    insisted = run(*flags, "--answer", "Murray", "no")
    assert "Murray" in warning(insisted, "divisor_separates")["message"]


@pytest.mark.slow
def test_the_markers_of_a_sum_are_named_in_the_result_the_report_and_the_calculator(run, tmp_path):
    result = run(
        patients().assign(Age=range(30, 70)), "--normalise", "sum", "--calculator", "c.xlsx", "--save", "s.bayes"
    )
    named = "the sum of its 3 markers (IL6, CRP and TNF)"
    assert named in result["preparation"]["steps"][0] and result["preparation"]["normalised_markers"] == [
        "IL6",
        "CRP",
        "TNF",
    ]
    assert named in str(CalamineWorkbook.from_path(tmp_path / "c.xlsx").get_sheet_by_index(1).to_python())
    assert named in report_text(only(load_study(tmp_path / "s.bayes"), "methods"), tmp_path / "r.html")


def test_an_ordered_marker_has_its_auc_and_its_cut_off_in_its_own_words(run):
    frame = patients()
    ranks = np.digitize(frame.IL6, [6, 8, 11, 16])
    table, is_ill = frame[["Group"]].assign(Protein=np.array(GRADES)[ranks]), frame.Group == "disease"
    result = run(table, "--cut-off", "2+", "--extras", "markers", "thresholds")
    assert (
        result["markers"][0]["auc"] == pytest.approx(roc_auc_score(is_ill, ranks))
        and result["markers"][0]["fold_change"] is None
    )
    assert (
        "Protein is 2+ or higher" in result["rule"]["text"]
        and result["counted"]["counts"]["tp"] == (ranks[is_ill] >= 3).sum()
    )
    assert [row["positive_if"] for row in result["thresholds"]["rows"]] == [
        *(f"{each} or higher" for each in GRADES[1:-1]),
        "3+",
    ]
    assert "is trace or lower" in run(table, "--cut-off", "trace", "--positive", "control")["rule"]["text"]
    assert "is no level of Protein" in run(table, "--cut-off", "1.5")


def test_a_later_table_may_spell_a_level_otherwise_or_bring_a_higher_one(run):
    frame = patients()
    run(
        frame[["Group"]].assign(Protein=np.array(GRADES)[np.digitize(frame.IL6, [6, 8, 11])]),
        "--cut-off",
        "2+",
        "--save",
        "s.bayes",
    )
    calls = run("s.bayes", pd.DataFrame({"Protein": ["Negative", "+", "++", "4+"]}), command="predict")["predictions"]
    assert [each["class"] for each in calls] == ["control", "control", "disease", "disease"]


def test_a_frequency_table_gives_what_its_rows_do_written_out(run):
    table = pd.DataFrame(
        {"Rating": [1, 2, 3, 4] * 2, "Group": np.repeat(["well", "ill"], 4), "Patients": [30, 9, 4, 0, 2, 5, 11, 20]}
    )
    written = table.loc[table.index.repeat(table.Patients), ["Rating", "Group"]]
    counted, plain = (
        run(table, "--role", "Patients", "count", "--extras", "markers"),
        run(written, "--extras", "markers"),
    )
    assert all(counted[key] == plain[key] for key in ("headline", "diagnostics", "markers", "warnings"))
    assert run(table)["headline"] == plain["headline"]
    assert run(table, "--test", table.assign(Patients=table.Patients + 1))["validation"]["n"] == 89


def test_classes_as_people_type_them_never_pass_in_silence(run):
    frame = patients().assign(Group=["Negative", "Positive", "Negative", "pos", "pending"] * 8)
    unaided, merged = run(frame), run(frame, "--merge", "cancer", "pos", "Positive", "--positive", "cancer")
    assert {name: each["n"] for name, each in unaided["classes"].items()} == {"Negative": 16, "Positive": 16}
    assert {name: each["n"] for name, each in merged["classes"].items()} == {"Negative": 16, "cancer": 16}
    assert {each["reason"] for each in merged["skipped"]} == {"the class 'pending' is not in use"}
    assert "--answer unknown_as_class" in run(patients().assign(Group=["ill", "unknown"] * 20))


def test_values_that_differ_by_rounding_are_tied(run):
    frame = pd.DataFrame(
        {"Score": [0.1, 0.3, 0.3, 0.3, 0.1 + 0.2, 0.1 + 0.2, 0.5, 0.6], "Group": np.repeat(["well", "ill"], 4)}
    )
    assert run(frame, "--extras", "markers")["markers"][0]["auc"] == roc_auc_score(
        frame.Group == "ill", frame.Score.round(3)
    )


def test_a_subject_column_in_which_nothing_recurs_is_remarked_on(run):
    result = run(patients().assign(Donor=[f"D{at}" for at in range(40)]), "--subject", "Donor")
    assert "No two rows have the same Donor, so none were averaged." in result["notes"]


@pytest.mark.parametrize("is_named_late", [False, True])
def test_a_test_file_may_call_its_subjects_otherwise(run, is_named_late):
    training, test = in_triplicate(patients(16)), in_triplicate(patients(10, seed=1), "Donor", 100)
    result = run(training, "--test", test, "--save", "s.bayes", *(() if is_named_late else ("--subject", "Patient")))
    assert bool(decision(result, "repeated_subjects")) == is_named_late
    assert (result["validation"]["n"], result["validation"]["warnings"]) == (10, [])


def test_pairs_with_replicates_get_one_call_for_each_subject_and_class(run):
    wells = in_triplicate(patients())
    wells["Patient"] = [f"P{at // 6}" for at in wells.index]
    run(wells, "--subject", "Patient", "--save", "s.bayes")
    assert len(run("s.bayes", wells, command="predict")["predictions"]) == 40


def test_each_table_settles_its_own_decimal_mark(run, tmp_path):
    patients().to_csv("first.csv", sep=";", decimal=",", index=False)
    run("first.csv", "--limits", "--features", "IL6", "--save", "s.bayes")
    limit, number = run("s.bayes", pd.DataFrame({"IL6": ["<2.500", "1.25"]}), command="predict")["predictions"]
    assert limit["probabilities"] == number["probabilities"]


@pytest.mark.slow
def test_a_substitute_reaches_the_test_file_and_later_predictions_in_any_order(run):
    training, test = (
        each.assign(IL6=each.IL6.astype(object).mask(each.IL6 < 7, "<LOD")) for each in (patients(), patients(seed=3))
    )
    unaided = run(training, "--no-limits", "--complete-only", "--test", test, "--save", "first.bayes")
    assert any(each["about"] == "the validation" and "<LOD" in each["message"] for each in unaided["warnings"])
    run(training, "--substitute", "<LOD", "3", "--save", "second.bayes")
    one, other = run("first.bayes", "--substitute", "<LOD", "3"), run("second.bayes", "--test", test)
    assert one["validation"]["n"] == 40 and one["validation"]["auc"] == other["validation"]["auc"]
    assert all(each["class"] for each in run("second.bayes", test, command="predict")["predictions"])


def test_a_code_in_the_test_file_is_taken_as_missing_under_a_lock_too(run):
    test = patients(seed=3)
    test.loc[::5, "IL6"] = 999
    run(patients(), "--lock", "--save", "s.bayes")
    result = run("s.bayes", "--test", test, "--save", "s.bayes")
    blank = run("s.bayes", "--test", test.replace(999, np.nan))["validation"]
    assert result["validation"]["auc"] == blank["auc"]
    assert "999" in decision(result, "missing_code")["message"]


def test_the_same_markers_draw_the_same_warnings_as_the_headline_and_as_a_panel(run):
    frame = patients(60)
    frame.loc[(frame.Group == "control") & (frame.index < 40), "CRP"] = np.nan
    headline, beside = (
        run(frame, "--features", "IL6", "CRP"),
        run(frame, "--features", "IL6", "--panel", "both", "IL6", "CRP"),
    )
    messages = [
        [(each["message"].partition(" See ")[0], each["serious"]) for each in found["warnings"]]
        for found in (headline, beside["panels"][1])
    ]
    assert messages[0] == messages[1] and warning(headline, "gaps_follow_class")
    assert (
        warning(beside, "gaps_follow_class")["about"] == "the panel 'both'"
        and beside["stopping"]["verdict"] != "unreliable"
    )


@pytest.mark.slow
def test_gaps_are_left_out_or_filled_in_only_if_that_is_asked_for(run):
    few, many = patients(60), patients(60)
    few.loc[:9, "CRP"] = many.loc[:17, "CRP"] = np.nan
    assert warning(run(many), "left_out") is None
    left_out = warning(run(many, "--complete-only"), "left_out")
    assert left_out["remedy"] == "Use every specimen"
    assert "CRP (in 18)" in left_out["message"]
    assert "10 missing values were filled in" in run(few, "--fill-in")["preparation"]["steps"][0]
    assert run(many, "--fill-in")["preparation"]["steps"][0].startswith("No value of the features in use was filled in")


def test_long_chains_of_formulas_are_worked_out_once_and_deep_ones_refused(run):
    chain = [word for step in range(40) for word in ("--derive", f"d{step + 1}", f"(d{step} + d{step}) / 2")]
    frame = patients().rename(columns={"IL6": "d0"})
    assert run(frame, *chain)["classes"]["control"]["mean"][-1] == pytest.approx(frame.d0[::2].mean())
    assert "nested too deeply" in run(frame, "--derive", "d", " " + "-" * 330 + "CRP")


@pytest.mark.slow
def test_python_gives_what_the_command_line_does(run):
    frame = patients().assign(Murray=np.arange(40) % 7, CRP=lambda each: np.log10(each.CRP).round(3))
    printed = run(
        frame, "--role", "Murray", "covariate", "--kind", "CRP", "log10", "--normalise", "sum", "--extras", "markers"
    )
    options = {
        "roles": {"Murray": "covariate"},
        "kinds": {1: "log10"},
        "normalise": "sum",
        "classifiers": ["obc"],
        "estimators": [],
    }
    found = analyze(frame.drop(columns="Group"), frame.Group, **options).to_dict(["markers"])
    assert (found["headline"], found["markers"]) == (printed["headline"], printed["markers"])
    assert {"name": "Murray", "role": "covariate", "kind": "amount", "guessed": False} in printed["columns"]


def test_a_lone_column_of_words_asks_for_their_order(run):
    table = patients()[["Group"]].assign(Colour=["pale", "vivid", "dull", "dull", "pale"] * 8)
    assert "words of Colour (dull, pale and vivid) have an order, give it. See --levels." in run(table)
    assert run(table, "--levels", "Colour", "pale", "dull", "vivid")["features"] == ["Colour"]


@pytest.mark.slow
def test_titres_that_the_study_has_not_seen_keep_their_side_of_the_cut_off(run):
    frame, titres = patients(), np.array(["1:40", "1:80", "1:160"])
    run(frame[["Group"]].assign(ANA=titres[np.digitize(frame.IL6, [8, 11])]), "--cut-off", "1:80", "--save", "s.bayes")
    later = pd.DataFrame(
        {"ANA": ["1:20", "1:640", "1:80", "1:40"], "Group": ["control", "disease", "disease", "control"]}
    )
    result = run("s.bayes", "--test", later)
    assert result["validation"]["counts"] == {"tp": 2, "fn": 0, "fp": 0, "tn": 2}
    assert result["preparation"]["steps"] == ["In ANA, '1:20' is no level, and counted as 1:40."]


def test_a_class_that_only_the_test_file_has_is_named_and_can_be_merged(run):
    test = patients(seed=1).assign(Group=["control", "disease", "ctrl", "disease"] * 10)
    assert run(patients(), "--test", test)["validation"]["n"] == 40
    test["Group"] = test.Group.replace("ctrl", "contorl")
    assert warning(run(patients(), "--test", test), "validation_class")["remedy"] == "Merge it with 'control'"
    assert run(patients(), "--test", test, "--merge", "control", "contorl")["validation"]["n"] == 40


def test_a_two_by_two_table_gives_its_own_counts(run):
    table = pd.DataFrame({"Test": ["pos", "neg"] * 2, "Disease": ["yes", "yes", "no", "no"], "n": [45, 5, 10, 40]})
    assert run(table, "--role", "n", "count")["counted"]["counts"] == {"tp": 45, "fn": 5, "fp": 10, "tn": 40}
