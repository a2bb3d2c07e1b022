"""One study from its plan, through its batches, to its validation."""

import json

import pandas as pd
import pytest
from making import gaussian_sample
from scipy import stats

from bayesgui.__main__ import main
from bayesgui._storing.study_file import load_study

GOAL = ("--stopping", "sensitivity=0.7", "specificity=0.7", "near_miss=0.05", "batch=20")
QUICK = ("--classifiers", "obc", "--estimators")


def sheet(per_class, distance=3.0, seed=0):
    X, y = gaussian_sample(per_class, 2, distance, seed=seed)
    groups = [("healthy", "cancer")[each] for each in y]
    table = pd.DataFrame({"IL6": X[:, 0] + 10, "CRP": X[:, 1] + 10, "Group": groups}).round(4)
    return table.assign(Sample=[f"S{seed}x{at}" for at in range(len(y))])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*words, code=0):
        for table in (each for each in words if isinstance(each, pd.DataFrame)):
            table.to_csv("t.csv", index=False)
        words = ["t.csv" if isinstance(each, pd.DataFrame) else each for each in words]
        assert main(words) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in words else " ".join((out + err).split())

    return command


@pytest.fixture
def saved(tmp_path):
    return lambda: load_study(tmp_path / "s.bayes")


@pytest.mark.slow
def test_an_adopted_plan_bounds_the_study_and_each_batch_is_a_look(run):
    run("plan", *GOAL, "largest=60", "--expect", "auc=0.98", "--adopt", "s.bayes")
    table = sheet(32, 1.9)
    for size in (20, 40, 40, 64):
        said = run("add", "s.bayes", table[:size])
    found = run("analyze", "s.bayes", *QUICK, "--json", "--extras", "history")
    stopping, steps = found["stopping"], {step["n"]: step["probability"] for step in found["history"]["steps"]}
    assert stopping["verdict"] == "limit" and "up to 60" in said and "There are 64" in said
    looks = {sum(look["counts"].values()): look["probability"] for look in found["looks"]}
    assert list(looks) == [20, 40, 64] and looks == pytest.approx({size: steps[size] for size in looks}, abs=0.01)
    assert found["departures"] == []
    changed = run("analyze", "s.bayes", *QUICK, "--stopping", "sensitivity=0.6")
    assert "The goal was changed: the plan was to show that sensitivity is at least 70%" in changed
    assert "must stay on record" in run("plan", *GOAL, "--expect", "auc=0.98", "--adopt", "s.bayes", code=2)


@pytest.mark.slow
@pytest.mark.parametrize("columns", [["Sample", "IL6", "CRP", "Group"], ["IL6", "CRP", "Group"]])
def test_a_growing_sheet_gives_its_new_rows_and_its_corrections_only_when_asked(run, saved, columns):
    table = sheet(20)[columns].astype(object)
    run("analyze", table[:30].assign(CRP=["<LOD", *table.CRP[1:30]]), *QUICK, "--save", "s.bayes")
    table.loc[7, "Group"] = {"cancer": "healthy", "healthy": "cancer"}[table.Group[7]]
    refusal = run("add", "s.bayes", table, code=2)
    assert f"CRP: <LOD → {table.CRP[0]}" in refusal and f"→ {table.Group[7]})" in refusal and "2 known" in refusal
    assert len(saved().specimens) == 30
    run("add", "s.bayes", table, "--keep")
    assert len(saved().specimens) == 40 and saved().class_counts == [20, 20]
    assert "updated 2" in run("add", "s.bayes", table, "--update")
    study = saved()
    assert [study.class_names[each] for each in study.specimens.labels] == table.Group.tolist()
    assert study.specimens.values.tolist() == table[["IL6", "CRP"]].to_numpy().tolist()
    assert not study.specimens.odd_cells and len(study.looks) == 3
    assert "Added 0 specimens" in run("add", "s.bayes", table) and len(saved().looks) == 3


def test_ids_that_start_again_can_be_other_specimens(run, saved):
    run("analyze", sheet(10), *QUICK, "--save", "s.bayes")
    second = sheet(10, seed=1).assign(Sample=sheet(10).Sample)
    assert "--as-new" in run("add", "s.bayes", second, code=2)
    run("add", "s.bayes", second, "--as-new")
    assert len(saved().specimens) == 40


def test_coarse_values_without_ids_are_new_unless_they_could_be_the_whole_study_again(run, saved):
    table = pd.DataFrame(
        {"Score": [1, 2, 3, 3, 2] * 2 + [3, 4, 4, 5, 2] * 2, "Group": ["healthy"] * 10 + ["cancer"] * 10}
    )
    run("analyze", table, *QUICK, "--save", "s.bayes")
    assert "agree by chance" in run("add", "s.bayes", table[:18], code=2)
    run("add", "s.bayes", table[:18], "--as-new")
    run("add", "s.bayes", table[5:15])
    assert len(saved().specimens) == 48


def test_after_a_lock_the_validation_has_the_verdict_and_the_forecast(run, saved):
    training = sheet(8)
    run("analyze", training, *QUICK, *GOAL, "largest=200", "--lock", "--save", "s.bayes")
    said = run("analyze", "s.bayes", "--extras", "forecast")
    assert "no specimen has tested it" in said and "more validation specimens" in said
    assert "The validation meets the goal" in run("add", "s.bayes", sheet(40, seed=1))
    validation = run("analyze", "s.bayes", "--json")["validation"]
    counts, (sensitivity, _) = validation["counts"], validation["goal"]["parts"]
    mean = (counts["fn"] + 0.25) / 40.5
    assert sensitivity["probability"] == pytest.approx(stats.beta.cdf(0.3, 41 * mean, 41 * (1 - mean)))
    assert validation["goal"]["met"] and saved().looks[-1].of_validation
    assert "locked" in run("add", "s.bayes", training.assign(IL6=training.IL6 + 1), "--update", code=2)


def test_a_poor_validation_overrules_a_good_training(run):
    run("analyze", sheet(40, 4), *QUICK, *GOAL, "largest=200", "--lock", "--save", "s.bayes")
    assert "The validation falls short of the goal" in run("add", "s.bayes", sheet(40, 0.0, seed=1))


@pytest.mark.slow
def test_a_good_marker_of_a_rare_outcome_is_not_blamed_for_its_threshold(run):
    table = sheet(1500, 2.2)
    table = table[(table.Group == "healthy") | (table.index % 15 == 0)]
    said = run("analyze", table, *QUICK, "--stopping", "class_rms=0.07")
    assert "The threshold may be at fault" in said and "The markers are not at fault" in said
    assert "not at fault" not in run("analyze", sheet(300, 0.3), *QUICK)
