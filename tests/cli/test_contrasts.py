"""One table's filter, validation cohort, contrasts, ordered classes and overview, from the command line."""

import json

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from scipy import stats
from sklearn.metrics import roc_auc_score

from bayesgui.__main__ import main
from bayesgui._storing.study_file import load_study
from bayesgui._study import class_edits, edits
from bayesgui._study.contrasts import contrast_title

_RNG, GRADE = np.random.default_rng(2), np.arange(150) % 3
TABLE = pd.DataFrame(
    {
        "Id": [f"S{at}" for at in range(150)],
        "Cohort": np.where(np.arange(150) < 96, "first", "second"),
        "Age": _RNG.integers(30, 80, 150),
        "Stage": np.where(GRADE == 2, _RNG.choice(["I", "II", "III", "IV"], 150), ""),
        "IL6": (10 + _RNG.normal(0.8 * GRADE)).round(3),
        "CRP": np.where(np.arange(150) % 7, (10 + _RNG.normal(0.5 * GRADE)).round(3), np.nan),
        "Group": np.array(["healthy", "benign", "cancer"])[GRADE],
    }
)
QUICK = ("--classifiers", "obc", "--estimators", "cv")
TWO = ("--classes", "healthy", "cancer", "--positive", "cancer")
PANELS = ("--panel", "one", "IL6", "--panel", "both", "IL6", "CRP")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def analysed(*flags, table=TABLE, features=("IL6",), code=0):
        if isinstance(table, pd.DataFrame):
            table.to_csv("table.csv", index=False)
        source = [table] if isinstance(table, str) else ["table.csv", "--label", "Group", "--features", *features]
        assert main(["analyze", *source, "--json", *QUICK, *map(str, flags)]) == code
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return analysed


@pytest.mark.parametrize(
    ("flags", "query"),
    [
        (("--only", "stage", "i", "II"), "Stage in ['', 'I', 'II']"),
        (("--only", "Age", "40..65", "--only", "Cohort", "first"), "40 <= Age <= 65 and Cohort == 'first'"),
    ],
)
def test_a_filter_gives_what_the_cut_table_does(run, flags, query):
    filtered, cut = run(*TWO, *flags), run(*TWO, table=TABLE.query(query))
    for key in ("classes", "headline", "diagnostics", "other_classes"):
        assert filtered[key] == cut[key]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--only", "Stage", "V"), "No specimen has 'V' in Stage. Its values are: I, II, III and IV."),
        (("--only", "Id", "S0", "S3", "S2"), "would leave 1 specimen of 'cancer'"),
        (("--only", "Age", "200.."), "No specimen has Age in the range"),
        (("--only", "Group", "cancer"), "holds the classes"),
        (("--validate-on", "Cohort", "first", "second"), "would leave 0 specimens"),
        (("--contrast", "cancer", "cancer"), "both sides"),
        (("--contrast", "benign+", "healthy"), "needs the order"),
        (("--grey-zone", "0.9"), "a sensitivity and a specificity"),
    ],
)
def test_a_bad_choice_is_refused_in_words(run, flags, message):
    assert message in run(*TWO, *flags, code=2)


@pytest.mark.slow
def test_a_cohort_validates_as_a_second_file_would_and_panels_are_compared_on_it(run):
    second = TABLE.query("Cohort == 'second' and Group != 'benign'")
    second.to_csv("second.csv", index=False)
    by_column = run(*TWO, *PANELS, "--validate-on", "Cohort", "second", "--panel", "other", "CRP")
    by_file = run(*TWO, "--test", "second.csv", table=TABLE.query("Cohort == 'first'"))
    assert by_column["headline"] == by_file["headline"]
    assert all(by_column["validation"][key] == by_file["validation"][key] for key in ("counts", "auc", "calibration"))
    shared, compared = second.dropna(), by_column["comparisons"][1]["validation"]
    one, other = (roc_auc_score(shared.Group == "cancer", shared[name]) for name in ("IL6", "CRP"))
    assert (compared["n"], compared["auc_difference"]["value"]) == (len(shared), pytest.approx(one - other))


@pytest.mark.slow
def test_each_contrast_is_what_that_study_alone_gives_and_the_first_leads(run):
    early, order = ("Stage", "I", "II"), ("--levels", "Group", "healthy", "benign", "cancer")
    contrasts = [("cancer", "benign"), ("cancer", "healthy", *early), ("benign+", "rest")]
    found = run(*PANELS, *order, "--cut-off", "youden", *(word for each in contrasts for word in ("--contrast", *each)))
    assert set(found["classes"]) == {"benign", "cancer"} and [each["leads"] for each in found["contrasts"][::2]] == [
        True,
        False,
        False,
    ]
    assert found["contrasts"][-1]["contrast"] == "benign or worse against healthy"
    studies = [
        ("--classes", "benign", "cancer", "--positive", "cancer"),
        (*TWO, "--only", *early),
        ("--merge", "ill", "benign", "cancer", "--positive", "ill"),
    ]
    for row, flags in zip(found["contrasts"][1::2], studies, strict=True):
        alone = run(*order, *flags, "--cut-off", "youden", features=("IL6", "CRP"))
        for key in ("auc", "sensitivity", "specificity"):
            assert row[key]["interval"] == pytest.approx(alone["diagnostics"][key]["interval"], abs=0.005)


def test_a_contrast_has_its_own_warnings_and_problems(run):
    table = TABLE.assign(Site=np.where(GRADE == 1, "north", "south"))
    table.loc[0, "Group"] = "rare"
    found = run(
        "--contrast",
        "cancer",
        "healthy",
        "--contrast",
        "cancer",
        "benign",
        "--contrast",
        "rare",
        "healthy",
        table=table,
    )
    codes = [{each["code"] for each in row.get("warnings", ())} for row in found["contrasts"]]
    assert "batch_is_class" in codes[1] - codes[0] - {each["code"] for each in found["warnings"]}
    assert found["contrasts"][2]["panel"] is None and "too few" in found["contrasts"][2]["problems"][0]


def test_the_share_of_another_class_that_is_called_positive_is_counted(run):
    (other,) = run(*TWO, "--cut-off", 10.9)["other_classes"]
    assert (other["class"], other["called_positive"]["value"]) == ("benign", np.mean(TABLE.IL6[GRADE == 1] > 10.9))


def test_three_ordered_classes_get_their_pairs_and_tests(run):
    found = run("--levels", "Group", "healthy", "benign", "cancer", "--extras", "markers", features=("IL6", "CRP"))
    crp, known = next(each for each in found["markers"] if each["name"] == "CRP"), TABLE.CRP.notna().to_numpy()
    values, grades, ranks = TABLE.CRP[known], GRADE[known], stats.rankdata(TABLE.CRP[known])
    assert crp["kruskal_p"] == pytest.approx(stats.kruskal(*(values[grades == at] for at in range(3))).pvalue)
    assert crp["trend_p"] == pytest.approx(
        2 * stats.norm.sf(np.corrcoef(ranks, grades)[0, 1] * (len(ranks) - 1) ** 0.5)
    )
    low, high = ranks[grades == 0], ranks[grades == 2]
    z = (high.mean() - low.mean()) / (ranks.var(ddof=1) * (1 / len(low) + 1 / len(high))) ** 0.5
    assert crp["dunn"][1] == {"classes": ["healthy", "cancer"], "p": pytest.approx(3 * 2 * stats.norm.sf(z))}
    aucs = [each["auc"]["value"] for each in found["class_pairs"]]
    assert aucs == pytest.approx(stats.norm.cdf(np.array([1, 2, 1]) * np.hypot(0.8, 0.5) / 2**0.5), abs=0.08)


@pytest.mark.slow
def test_the_choices_are_saved_follow_a_renaming_and_reach_the_report_and_the_workbook(run, tmp_path):
    flags = (
        "--only",
        "Age",
        "35..",
        "--validate-on",
        "Cohort",
        "second",
        "--contrast",
        "cancer",
        "healthy",
        "--grey-zone",
        0.9,
        0.9,
        "--prevalence",
        "sample",
    )
    outputs = (
        "--report",
        "r.html",
        "--numbers",
        "n.xlsx",
        "--figure",
        "f.svg",
        "--charts",
        "contrasts",
        "decision-curve",
    )
    first = run(*flags, *PANELS, "--save", "s.bayes", *outputs)
    assert run(table="s.bayes") == first
    report, workbook = (tmp_path / "r.html").read_text(), CalamineWorkbook.from_path("n.xlsx")
    for text in (
        "outside the filter",
        "Age is at least 35",
        "each contrast, in validation",
        "indeterminate",
        "Net benefit",
    ):
        assert text in report
    headings, row, *_ = workbook.get_sheet_by_name("Contrasts").to_python()
    assert row[headings.index("auc")] == first["contrasts"][0]["auc"]["value"]
    study = load_study(tmp_path / "s.bayes")
    renamed = edits.rename_feature(
        class_edits.rename_class(study, study.class_names.index("cancer"), "PDAC"),
        study.feature_names.index("Age"),
        "Years",
    )
    assert contrast_title(renamed, renamed.settings.contrasts[0]) == "PDAC against healthy"
    assert np.array_equal(renamed.is_kept, TABLE.Age >= 35)
    assert run("--only", "none", "--validate-on", "none", table="s.bayes")["classes"]["cancer"]["n"] == 50


def test_a_lock_holds_the_filter(run):
    run(*TWO, "--only", "Stage", "I", "II", "--validate-on", "Cohort", "second", "--lock", "--save", "s.bayes")
    assert run(table="s.bayes")["validation"]["specimens"] == "whose Cohort is second"
    assert "locked" in run("--only", "Stage", "I", table="s.bayes", code=2)


@pytest.mark.slow
def test_a_plate_shows_itself_in_the_principal_components(run, tmp_path):
    plate = np.arange(150) // 50
    markers = {f"m{at}x": 10 + _RNG.normal(2.0 * (plate == 1)) for at in range(12)}
    table = pd.DataFrame({**markers, "Plate": np.array(["A", "B", "C"])[plate], "Group": TABLE.Group})
    flags = ("--extras", "overview", "--figure", "f.svg", "--charts", "volcano", "components", "--colour-by", "plate")
    found, values = run(*flags, table=table, features=tuple(markers))["overview"], np.array(list(markers.values()))
    assert found["variance_shares"][0] == pytest.approx(np.linalg.eigvalsh(np.corrcoef(values))[-1] / 12, abs=0.02)
    assert found["explained_by"]["Plate"] > 0.8 and found["explained_by"].get("Group", 0) < 0.05
    assert "by Plate" in (tmp_path / "f.svg").read_text()
