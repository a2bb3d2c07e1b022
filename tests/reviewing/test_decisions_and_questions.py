"""With no option given, a table gets the right number or a question; and each decision is reversed by its flags."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import first_study
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from bayesgui import InputError, Study, analyze
from bayesgui.__main__ import main
from bayesgui._formats.tables.reader import read_text
from bayesgui._presenting.decisions import decisions_of
from bayesgui._reviewing import questions_of

QUICK = {"classifiers": ["obc"], "estimators": []}
SIZE = 60
ILL = np.arange(SIZE) >= SIZE // 2


def patients(gap=1.5, seed=0, **columns):
    values = np.exp(2 + 0.3 * (np.random.default_rng(seed).standard_normal((SIZE, 2)) + np.outer(ILL, [gap, 0])))
    frame = pd.DataFrame(values.round(3), columns=["IL6", "CRP"])
    return frame.assign(**{"Group": np.where(ILL, "disease", "control"), **columns})


def with_cells(frame, rows, text):
    frame = frame.astype({"IL6": object})
    frame.loc[rows, "IL6"] = text
    return frame


def in_triplicate(frame, noise=0.01):
    wells = frame.loc[frame.index.repeat(3)].reset_index(drop=True)
    wells[["IL6", "CRP"]] *= np.random.default_rng(1).normal(1, noise, (len(wells), 2))
    return wells.round(3)


def raw_counts():
    rng = np.random.default_rng(2)
    counts = rng.poisson(np.outer(np.where(ILL, 3, 1) * rng.uniform(1, 2, SIZE), rng.uniform(5, 200, 120)))
    return pd.DataFrame(counts).add_prefix("G").assign(Group=np.where(ILL, "disease", "control"))


def fitted_probabilities():
    frame = patients()[["IL6", "CRP"]]
    return LogisticRegression(C=1e9, tol=1e-10).fit(frame, ILL).predict_proba(frame)[:, 1].round(5)


RNG = np.random.default_rng(5)
AGES = RNG.integers(30, 80, SIZE)
DECIDED = {
    "limits": with_cells(patients(), [0, 1, 2], "<2"),
    "missing_code": with_cells(patients(), [0, 31], 999),
    "repeated_subjects": in_triplicate(patients(Patient=[f"P{at}" for at in range(SIZE)])),
    "one_class_twice": patients(Group=np.where(ILL, ["pos", "Positive"] * 30, "Negative")),
    "not_a_marker": patients(Kx=4000 + np.cumsum(RNG.integers(1, 9, SIZE))),
    "covariates": patients(Age=AGES),
    "ignored": patients(Well=RNG.permutation(SIZE)),
    "sparse_markers": patients(TNF=np.where(np.arange(SIZE) % 7 == 0, RNG.random(SIZE).round(2), np.nan)),
    "raw_counts": raw_counts(),
    "rarefied": raw_counts(),
    "batch": patients(Plate=np.arange(SIZE) % 3),
    "positive_class": patients(Group=np.where(ILL, "x", "y")),
    "class_column": patients(Status=np.tile(["a", "b"], 30)).rename(columns={"Group": "Type"}),
    "count_column": pd.DataFrame({"Rating": [1, 2, 3] * 2, "Group": [*"aaabbb"], "Count": [9, 4, 2, 1, 5, 12]}),
    "failed_replicates": with_cells(in_triplicate(patients(Patient=[f"P{at}" for at in range(SIZE)])), [178], "<0.1"),
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The JSON of a command, or its message if it is refused. Tables among the arguments are written to files."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, command="analyze"):
        words = [f"table{at}.csv" if isinstance(word, pd.DataFrame) else word for at, word in enumerate(arguments)]
        for word, frame in zip(words, arguments, strict=True):
            if isinstance(frame, pd.DataFrame):
                frame.to_csv(word, index=False)
        quick = ["--classifiers", "obc", "--estimators"] if command == "analyze" else []
        code, printed = main([command, *words, "--json", *quick]), capsys.readouterr()
        assert code in (0, 2)
        assert code == 0 or not printed.out
        return printed.err if code else json.loads(printed.out)

    return call


def by_code(result):
    return {decision["code"]: decision for decision in result["decisions"]}


def study_of(frame):
    return first_study(read_text(frame.to_csv(index=False)))


@pytest.mark.slow
@pytest.mark.parametrize("code", DECIDED)
def test_a_decision_is_stored_and_reversed_by_its_flags_in_a_table_and_in_its_study(run, code):
    decided = run(DECIDED[code], "--save", "s.bayes")
    assert run("s.bayes")["decisions"] == decided["decisions"]
    undo = shlex.split(by_code(decided)[code]["undo"])
    of_table, of_study = run(DECIDED[code], *undo), run("s.bayes", *undo)
    assert code not in by_code(of_table)
    assert code not in by_code(of_study)
    assert (of_study["features"], of_study["classes"]) == (of_table["features"], of_table["classes"])
    keys = ("features", "classes", "diagnostics", "preparation")
    assert [of_table[key] for key in keys] != [decided[key] for key in keys]


@pytest.mark.parametrize("code", DECIDED)
def test_a_decision_is_reversed_by_its_button_and_raises_no_question(code):
    study = study_of(DECIDED[code])
    undone = next(decision for decision in decisions_of(study) if decision.code == code).undo.edit(study)
    assert code not in [decision.code for decision in decisions_of(undone)]
    assert not questions_of(undone)


def test_values_beyond_a_limit_keep_their_rank(run):
    frame = patients()
    found = run(with_cells(frame, frame.IL6 < 7, "<7"), "--extras", "markers")["markers"][0]
    assert found["auc"] == pytest.approx(roc_auc_score(ILL, frame.IL6.where(frame.IL6 >= 7, 0)))


def test_counts_are_divided_by_a_median_of_ratios_and_unequal_depths_that_are_kept_are_a_finding(run):
    result, counts = run(raw_counts(), "--rarefy", "none"), raw_counts().drop(columns="Group")
    sizes = (counts / counts.median()).where(counts > 0).median(axis=1)
    assert result["classes"]["disease"]["mean"] == pytest.approx(
        counts[result["features"]].div(sizes, axis=0)[ILL].mean().tolist()
    )
    assert "divisor_separates" in [finding["code"] for finding in result["warnings"]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Lab no", RNG.permutation(SIZE) * 37 + 1000),
        ("Kx", RNG.permutation(SIZE) + 5000),
        ("Taken", 45_000 + RNG.integers(0, 200, SIZE) + 300 * ILL),
        ("When", 20_240_100 + RNG.integers(1, 28, SIZE) + 100 * ILL),
        ("PRE_1", RNG.random(SIZE).round(4)),
        ("Zq", fitted_probabilities()),
    ],
)
def test_a_serial_number_a_date_or_a_saved_prediction_is_neither_marker_nor_covariate(run, name, values):
    result = run(patients(**{name: values}))
    assert (result["features"], result["covariates"]) == (["IL6", "CRP"], None)
    assert name in by_code(result)["not_a_marker"]["message"]


@pytest.mark.parametrize("name", ["Box", "Storage days", "Freeze thaw"])
def test_how_a_specimen_was_kept_is_checked_for_confounding(run, name):
    result = run(patients(**{name: RNG.integers(1, 4, SIZE) + 3 * ILL}))
    assert (result["features"], result["stopping"]["verdict"]) == (["IL6", "CRP"], "unreliable")
    assert f"hardly overlap in {name}" in result["headline"]["text"]


WEIGHTS = np.sort(RNG.normal(3000, 500, SIZE)).round(1)[np.r_[RNG.permutation(30), 30 + RNG.permutation(30)]]
ASKED = {
    "FU_months": patients(FU_months=np.where(ILL, RNG.exponential(12, SIZE), RNG.uniform(40, 90, SIZE)).round(1)),
    "bwt": patients(bwt=WEIGHTS),
    "Urea": patients(Urea=RNG.uniform(3, 6, SIZE).round(2), **{"Urea unit": ["mg/dL", "mmol/L"] * 30}),
    "TNF": patients(TNF=(RNG.uniform(3, 6, SIZE) * np.tile([1, 1000], 30)).round(2)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ASKED)
def test_a_doubtful_column_gives_no_number_and_no_file_until_it_is_answered(run, tmp_path, name):
    refusal = run(ASKED[name], "--save", "s.bayes", "--report", "r.html", "--figure", "f.png")
    assert f"--answer {name} yes" in refusal
    assert [path.name for path in tmp_path.iterdir()] == ["table0.csv"]
    without = run(ASKED[name], "--answer", name, "yes", "--save", "s.bayes")
    assert (without["headline"], without["covariates"]) == (run(patients())["headline"], None)
    kept = run(ASKED[name], "--answer", name, "no")
    assert kept["features"][2:] == [name] or kept["covariates"]
    later = ASKED[name].assign(IL6=patients(seed=1).IL6, CRP=patients(seed=1).CRP)
    assert run("s.bayes", later, command="add")["classes"]["control"]["n"] == 60


@pytest.mark.parametrize("export", ["report", "supplement", "calculator", "numbers"])
def test_python_raises_a_question_for_every_result(tmp_path, export):
    study, suffix = Study.open(ASKED["bwt"], **QUICK), ".xlsx" if export in ("calculator", "numbers") else ".html"
    for attempt in (study.analyze, study.lock, lambda: study.export(**{export: tmp_path / f"out{suffix}"})):
        with pytest.raises(InputError, match=r"answers=\{'bwt': 'yes'\}"):
            attempt()
    with pytest.raises(InputError, match="bwt"):
        study.predict(patients(bwt=WEIGHTS))


def test_a_doubtful_column_that_the_chosen_features_leave_out_is_not_adjusted_for(run):
    result = run(ASKED["FU_months"], "--features", "IL6")
    assert result["covariates"] is None
    assert "FU_months" in by_code(result)["not_a_marker"]["message"]


def test_a_consequence_of_the_disease_leaves_the_classifier(run):
    frame = patients(stage=np.where(ILL, RNG.integers(1, 5, SIZE), 0))
    assert run(frame, "--features", "IL6", "stage", "--consequences", "stage")["features"] == ["IL6"]


def test_replicates_with_ids_of_their_own_are_averaged_once_the_user_agrees_and_in_later_tables_too(run):
    def wells(seed):
        extra = {f"M{at}": np.random.default_rng([seed, at]).uniform(1, 9, SIZE) for at in range(4)}
        return in_triplicate(patients(seed=seed, **extra)).assign(Sample=[f"T{seed}x{at * 7}" for at in range(180)])

    assert "--answer replicates yes" in run(wells(0))
    assert run(wells(0), "--answer", "replicates", "yes", "--save", "s.bayes")["classes"]["control"]["n"] == 30
    assert run("s.bayes", wells(1), command="add")["classes"]["control"]["n"] == 60


def test_arrays_are_taken_as_they_are_unless_half_their_rows_are_copies():
    X = np.column_stack([patients().IL6, np.arange(SIZE), WEIGHTS])
    assert len(analyze(X, ILL, **QUICK).to_dict()["features"]) == 3
    with pytest.raises(InputError, match="copies"):
        analyze(np.tile(X, (2, 1)), np.tile(ILL, 2), **QUICK)
    once = analyze(np.tile(X, (2, 1)), np.tile(ILL, 2), **QUICK, answers={"copies": "yes"})
    assert sum(group["n"] for group in once.to_dict()["classes"].values()) == SIZE


@pytest.mark.parametrize("command", ["add", "predict"])
def test_a_later_table_in_other_units_is_a_question(run, command):
    run(patients(), "--save", "s.bayes")
    later = patients(seed=1).assign(IL6=lambda frame: 1000 * frame.IL6)
    assert "--answer IL6 yes" in run("s.bayes", later, command=command)
    assert run("s.bayes")["classes"]["control"]["n"] == 30
    assert isinstance(run("s.bayes", later, "--answer", "IL6", "no", command=command), dict)


def test_a_new_specimen_beyond_a_limit_is_called_though_no_training_specimen_was(run):
    run(patients(), "--lock", "--save", "s.bayes")
    found = run("s.bayes", pd.DataFrame({"IL6": ["<8", 4.0], "CRP": 7.1}), command="predict")["predictions"]
    assert found[0]["probabilities"] == pytest.approx(found[1]["probabilities"])


@pytest.mark.slow
def test_a_later_table_may_spell_a_level_otherwise(run):
    run(patients(Sex=["F", "M"] * 30), "--subgroups", "Sex", "--save", "s.bayes")
    grown = run("s.bayes", patients(seed=1, Sex=["female", "male"] * 30), command="add")
    assert [subgroup["level"] for subgroup in grown["subgroups"]] == ["F", "M"]


def test_an_age_beyond_a_limit_is_inside_an_open_range(run):
    result = run(patients(Age=[">89", *(AGES[1:] + 20)]), "--only", "Age", "50..")
    assert result["classes"]["control"]["n"] == 30


@pytest.mark.slow
@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(6, 60), st.integers(1, 8), st.sampled_from([0, 1, 2.5]), st.integers(0, 3))
def test_ordinary_tables_get_no_question_and_lose_no_marker(seed, per_class, markers, gap, decimals):
    rng, ill = np.random.default_rng(seed), np.arange(2 * per_class) >= per_class
    scores = rng.standard_normal((len(ill), markers)) + rng.standard_normal((len(ill), 1)) + gap * ill[:, None]
    frame = pd.DataFrame(np.exp(4 + 0.4 * scores).round(decimals)).add_prefix("M")
    study = study_of(frame.assign(Group=np.where(ill, "disease", "control")))
    assert (questions_of(study), len(study.used_features)) == ([], markers)
