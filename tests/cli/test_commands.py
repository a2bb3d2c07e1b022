import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from making import gaussian_sample

import bayesgui
from bayesgui import analyze
from bayesgui.__main__ import main
from bayesgui._cli.printing import FLAGS
from bayesgui._errors import Remedy

X, LABELS = gaussian_sample(15)
Y = np.array(["control", "sick"])[LABELS]
WITHOUT_THE_ODD = "--no-limits", "--complete-only"
PROGRAM = [sys.executable, "-m", "bayesgui"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (path := tmp_path / "lab.csv").open("w", newline="") as file:
        rows = [[f"S{at}", *row, label] for at, (row, label) in enumerate(zip(X.tolist(), Y, strict=True))]
        csv.writer(file).writerows([["id", "IL6", "CRP", "group"], *rows, ["odd", 1.5, "<0.5", "sick"]])
    return path


@pytest.fixture
def run(capsys):
    def call(*arguments, code=0):
        assert main(list(map(str, arguments))) == code
        out, err = capsys.readouterr()
        return err if code else json.loads(out) if "--json" in arguments else out

    return call


def test_the_command_line_and_the_api_give_the_same_numbers(table, run):
    printed, called = (
        run("analyze", table, *WITHOUT_THE_ODD, "--seed", 4, "--json"),
        analyze(X, Y, random_state=4).to_dict(),
    )
    assert all(printed[key] == called[key] for key in ("classes", "headline", "stopping", "diagnostics"))
    assert printed["classifiers"]["qda"] == called["classifiers"]["qda"]
    assert printed["skipped"] == [{"row": 32, "reason": "CRP is '<0.5'"}] and printed["features"] == ["IL6", "CRP"]


@pytest.mark.slow
def test_the_summary_gives_each_classifier_with_its_rms(table, run):
    summary, numbers = run("analyze", table), run("analyze", table, "--json")["classifiers"]
    for name, each in numbers.items():
        assert [name.upper(), f"{each['error']:.0%}", f"{each['rms']:.1%}"] in [
            line.split()[:3] for line in summary.splitlines()
        ]


def test_a_saved_study_keeps_every_flag_and_outlives_its_table(table, run):
    flags = "--prior flat --cost sick control 3 --stopping rms=0,05 --tuning folds=3 --substitute <0.5 0.25 --seed 2"
    (later := table.with_name("later.csv")).write_text("IL6,CRP,group\n0.31,0.2,control\n0.12,0.4,sick\n2.2,1.9,sick\n")
    first = run("analyze", table, *flags.split(), "--test", later, "--save", "s.bayes", "--json")
    table.unlink()
    assert run("analyze", "s.bayes", "--json") == first
    obc = first["classifiers"]["obc"]
    assert not first["skipped"] and obc["estimators"]["cv"]["note"] == "3 folds" and obc["estimators"]["test"]["error"]
    assert obc["expected_cost"]["cost"] > obc["error"] and first["stopping"]["criteria"][0]["limit"] == 0.05


def test_predict_matches_columns_by_name_and_warns(table, run, tmp_path):
    run("analyze", table, *WITHOUT_THE_ODD, "--save", "s.bayes")
    (tmp_path / "new.csv").write_text("id;CRP;IL6\na;-0,5;0,1\nb;90,0;2,0\nc;<LOD;1,0\n")
    near, far, odd = run("predict", "s.bayes", "new.csv", "--output", "out.csv", "--json")["predictions"]
    assert list(near["probabilities"].values()) == pytest.approx(
        analyze(X, Y, estimators=[]).predict_proba([[0.1, -0.5]])[0]
    )
    assert (near["class"], near["warning"]) == ("control", None) and "far outside" in far["warning"]
    assert (odd["class"], odd["warning"]) == (None, "CRP is '<LOD'")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 4


@pytest.mark.slow
def test_exports_need_no_screen(table, run, tmp_path):
    run(
        "analyze",
        table,
        "--classifiers",
        "lda",
        "--stopping",
        "largest=34",
        "--figure",
        "f.svg",
        "--report",
        "r.html",
        "--supplement",
        "s.html",
        "--numbers",
        "n.xlsx",
    )
    assert "IL6" in (tmp_path / "f.svg").read_text() and "Methods" in (tmp_path / "r.html").read_text()
    assert "bayesgui analyze" in (tmp_path / "s.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze nothing.csv", "nothing.csv"),
        ("analyze lab.csv --label grp", "grp"),
        ("analyze lab.csv --classes control ill", "no class 'ill'"),
        ("analyze lab.csv --classes control", "lab.csv: All specimens are 'control'"),
        ("analyze lab.csv --prior wide", "neither a file"),
        ("analyze lab.csv --prior lab.csv", "not valid JSON"),
        ("analyze lab.csv --select-top 0", "select top"),
        ("analyze lab.csv --stopping rsm=1", "no setting 'rsm'"),
        ("analyze lab.csv --cost sick control 1e13", "A cost must lie between 0 and 1,000,000,000,000, not 1e+13."),
        (
            "analyze lab.csv --tuning folds=1",
            "1 does not suit folds: give a whole number that is at least 2 and at most 100.",
        ),
        ("analyze lab.csv --tuning folds=many", "'many' does not suit folds: give a whole number that"),
        ("analyze lab.csv --tuning svm_kernel=round", "'round' does not suit svm kernel: give one of linear, rbf."),
        ("analyze lab.csv --id nr", "There is no column 'nr'. The columns are 'id', 'IL6', 'CRP', 'group'. See --id."),
        ("analyze lab.csv --numbers lab.csv", "also an input"),
        ("analyze lab.csv --save lab.txt", ".bayes"),
        ("analyze lab.csv --figure missing/f.pdf", "no folder"),
        ("predict lab.csv lab.csv", "not a BayesGUI study"),
        ("simulate --prior flat", "improper"),
        ("simulate --trials 0", "trials"),
        ("simulate --classifier qda --fixed 4 --workers 1", "QDA fails with 4"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(table, run, arguments, cause):
    assert cause in run(*arguments.split(), code=2)


@pytest.mark.slow
def test_figure_one_comes_from_one_command(run, tmp_path):
    designs = run("simulate", "--figure-one", "--trials", 4, "--workers", 1, "--figure", tmp_path / "f.svg", "--json")[
        "designs"
    ]
    assert [each["paper"]["sample_size"] for each in designs] == [60, 62.1, 60, 35.8]
    assert all(f"({letter})" in (tmp_path / "f.svg").read_text() for letter in "abcde")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_reports_the_trials_done():
    command = [*PROGRAM, "simulate", "--trials", "100000", "--workers", "2", "--json"]
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=restore
    ) as process:
        bar = b""
        while b"0/100000" not in bar.replace(b" 0/100000", b""):
            bar += process.stderr.read(1)
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert process.returncode == 130 and b"Traceback" not in err
    assert 10 <= json.loads(out)["trials"] < 100_000


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
@pytest.mark.parametrize(("screen", "advice"), [({}, "no screen"), ({"QT_QPA_PLATFORM": "absent"}, "apt-get install")])
def test_without_a_window_it_says_what_to_do(screen, advice):
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and "QT_" not in key}
    done = subprocess.run(PROGRAM, env=environment | screen, capture_output=True, text=True)
    assert done.returncode == 2 and advice in done.stderr and "bayesgui analyze" in done.stderr


def test_predict_refuses_a_category_that_the_study_has_never_seen(table, run, tmp_path):
    table.write_text("sex,group\n" + "female,a\nmale,b\nmale,a\n" * 6)
    run("analyze", table, "--label", "group", "--features", "sex", "--prior", "binned", "--save", "s.bayes")
    (tmp_path / "new.csv").write_text("id,sex\nx1,X\nx2,male\n")
    assert "sex is 'X'" in run("predict", "s.bayes", "new.csv", "--header-row", 1, code=2)


def test_every_remedy_is_a_real_flag_and_no_lower_layer_knows_one(capsys):
    for command in ("analyze", "add"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
    offered, flags = capsys.readouterr().out, [FLAGS[remedy].split()[0] for remedy in Remedy]
    assert all(flag in offered for flag in flags)
    package = Path(bayesgui.__file__).parent
    sources = [
        path
        for path in package.rglob("*.py")
        if "_cli" not in path.parts and path.name not in ("options.py", "decisions.py")
    ]
    assert [path for path in sources if any(flag in path.read_text("utf-8") for flag in flags)] == []


@pytest.mark.slow
def test_the_papers_estimate_stands_beside_the_checked_one_and_can_be_the_headline(table, run):
    checked, trusting = (
        run("analyze", table, *flags, "--json") for flags in ((), ("--trust-model", "--save", "s.bayes"))
    )
    assert (checked["headline"]["checked"], trusting["headline"]["checked"]) == (True, False)
    assert checked["headline"]["method"] == trusting["headline"]["method"] == "bayesian"
    for one, other in [
        (each["headline"] for each in (checked, trusting)),
        (each["classifiers"]["qda"] for each in (checked, trusting)),
    ]:
        assert one["model_only"]["error"] == pytest.approx(other["error"], abs=0.001)
        assert other["checked_estimate"]["error"] == pytest.approx(one["error"], abs=0.001)
    assert run("analyze", "s.bayes", "--json") == trusting
    assert run("analyze", "s.bayes", "--no-trust-model", "--json") == checked


@pytest.mark.slow
def test_a_cut_off_panels_and_a_lock_are_saved_and_agree_with_python(table, run):
    flags = "--cut-off", "sensitivity=0.9", "--prevalence", "5%", "--panel", "one", "IL6", "--panel", "other", "CRP"
    first = run(
        "analyze", table, *WITHOUT_THE_ODD, *flags, "--lock", "--save", "s.bayes", "--extras", "markers", "--json"
    )
    python = analyze(X, Y, cut_off="sensitivity=0.9", prevalence=0.05, panels={"one": [0], "other": [1]}).to_dict()
    assert first["cut_off"] == python["cut_off"] == run("analyze", "s.bayes", "--json")["cut_off"]
    assert first["comparisons"][0]["p"] == python["comparisons"][0]["p"] and len(first["markers"]) == 2
    assert "Call a specimen 'sick' if its probability is above" in run(
        "analyze", "s.bayes", "--extras", "thresholds", "markers"
    )
    assert "--no-lock" in run("analyze", "s.bayes", "--cut-off", "youden", code=2)
    assert run("analyze", "s.bayes", "--no-lock", "--cut-off", "none", "--json")["cut_off"] is None


@pytest.mark.slow
def test_a_goal_is_planned_pursued_and_its_looks_kept(table, run):
    goal = "--stopping", "sensitivity=70%", "specificity=0.7"
    planned = run(
        "plan", *goal, "price=5", "--expect", "auc=0.95", "--protocol", "p.txt", "--figure", "p.svg", "--json"
    )
    assert planned == bayesgui.plan({"sensitivity": 0.7, "specificity": 0.7, "price": 5}, {"auc": 0.95})
    assert Path("p.txt").read_text(encoding="utf-8").strip() == planned["protocol"] and Path("p.svg").exists()
    found = run(
        "analyze",
        table,
        *WITHOUT_THE_ODD,
        *goal,
        "price.sick=9",
        "can_choose=false",
        "--record-look",
        "--save",
        "s.bayes",
        "--json",
    )
    assert (
        found["stopping"]
        == analyze(X, Y, stopping={"sensitivity": 0.7, "specificity": 0.7, "price.sick": 9}).to_dict()["stopping"]
    )
    assert json.loads(Path("s.bayes").read_bytes())["looks"][0]["probability"] == found["stopping"]["probability"]
    assert "A pilot suggests" in run("plan", "--pilot", "s.bayes", "--stopping", "largest=300")
    assert "bayesgui plan" in run("simulate", *goal, code=2)


def test_a_wide_table_gets_an_answer_from_all_its_markers(tmp_path, capsys):
    X, y = gaussian_sample(10, 60)
    rows = [
        [*(f"m{at}x" for at in range(60)), "class"],
        *([*row, "ab"[label]] for row, label in zip(X, y, strict=True)),
    ]
    (path := tmp_path / "wide.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    assert main(["analyze", str(path), "--json", "--classifiers", "obc"]) == 0
    assert len(json.loads(capsys.readouterr().out)["features"]) == 60
