"""Covariates and subgroups from a table: the flags, the saved study, the report and the workbook."""

import json

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from bayesgui import analyze
from bayesgui.__main__ import main
from bayesgui._storing.study_file import load_study
from bayesgui._study import edits

_RNG, Y = np.random.default_rng(1), np.arange(80) % 2
_AGE = _RNG.normal(55 + 12 * Y, 7).round()
TABLE = pd.DataFrame(
    {
        "IL6": np.exp(0.08 * _AGE + _RNG.normal(0, 0.3, 80)).round(2),
        "Age": _AGE,
        "Sex": _RNG.choice(["F", "M"], 80),
        "Group": np.where(Y, "disease", "control"),
    }
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("table.csv", index=False)

    def run(*arguments, command="analyze"):
        quick = ["--estimators", "cv", "--classifiers", "obc"] if command == "analyze" else []
        code, printed = main([command, *arguments, *quick, "--json"]), capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return run


@pytest.mark.slow
def test_the_flags_give_pythons_numbers_and_are_saved(run, tmp_path):
    result = run("table.csv", "--features", "IL6", "--subgroups", "Age=60", "sex", "--save", "s.bayes")
    facts = TABLE[["Age", "Sex"]]
    python = analyze(
        TABLE[["IL6"]], TABLE.Group, classifiers=["obc"], covariates=facts, subgroups=facts, split_at={"Age": 60}
    )
    for key in ("covariates", "subgroups"):
        assert result[key] == python.to_dict()[key] == run("s.bayes")[key]
    assert result["stopping"]["verdict"] == "unreliable" and result["subgroups"][0]["level"] == "≤ 60"
    assert run("s.bayes", "--covariates", "Sex")["covariates"]["adjusted_for"] == ["Sex"]
    none = run("s.bayes", "--covariates", "none", "--subgroups", "none")
    assert none["covariates"]["adjusted_auc"] is None and not none["subgroups"]
    renamed = edits.rename_feature(load_study(tmp_path / "s.bayes"), 1, "Years")
    assert [each.column for each in renamed.settings.subgroups] == ["Years", "Sex"]


def test_flags_that_cannot_apply_are_refused(run):
    assert "Did you mean 'Age'" in run("table.csv", "--covariates", "Agee")
    assert "is the class column" in run("table.csv", "--subgroups", "Group")
    assert "cannot be cut" in run("table.csv", "--subgroups", "Sex=1")


def test_predict_flags_a_new_category(run):
    run("table.csv", "--features", "IL6", "Sex", "--save", "s.bayes")
    pd.DataFrame({"IL6": [90, 90], "Sex": ["F", "X"]}).to_csv("new.csv", index=False)
    known, new = run("s.bayes", "new.csv", command="predict")["predictions"]
    assert known["warning"] is None and "no training specimen had" in new["warning"]


@pytest.mark.slow
def test_the_report_records_the_answer_and_the_workbook_has_the_numbers(run, tmp_path):
    flags = (
        "--features",
        "IL6",
        "--consequences",
        "Age",
        "--subgroups",
        "Sex",
        "--report",
        "r.html",
        "--numbers",
        "n.xlsx",
    )
    result, text = run("table.csv", *flags), (tmp_path / "r.html").read_text("utf-8")
    assert all(each in text for each in ("Age (stated to follow from the disease)", "Characteristics", "Janes", "Holm"))
    book = CalamineWorkbook.from_path("n.xlsx")
    adjusted, women = (
        book.get_sheet_by_name(name).to_python()[row] for name, row in (("Adjusted AUC", 2), ("Subgroups", 1))
    )
    assert adjusted[:2] == ["Adjusted", result["covariates"]["adjusted_auc"]["value"]]
    assert women[4:8] == list(result["subgroups"][0]["counts"].values())
