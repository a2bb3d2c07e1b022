"""Findings go wherever the numbers go, and what was tried on the same specimens is counted."""

import itertools

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics import roc_auc_score

from bayesgui import InputError, Study, analyze, plan
from bayesgui.__main__ import main

QUICK = {"classifiers": ["obc"], "estimators": []}
DOUBT = "Not to be relied on: Plate nearly gives the class away"


def table(seed=0, markers=2, gap=1.5, size=60, **columns):
    ill = np.arange(size) % 2
    scores = np.random.default_rng(seed).standard_normal((size, markers)) + gap * ill[:, None]
    frame = pd.DataFrame(np.exp(2 + 0.3 * scores).round(3)).add_prefix("M")
    return frame.assign(Group=np.where(ill, "disease", "control"), **columns)


def saved(frame, tmp_path, **options):
    Study.open(frame, **QUICK, **options).save(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.bayes")
    return Study.open(path)


@pytest.mark.slow
def test_a_finding_goes_with_the_headline_a_figure_every_sheet_and_each_prediction(tmp_path):
    study = Study.open(table(Plate=np.arange(60) % 2), **QUICK)
    with pytest.warns(UserWarning, match="Serious finding: Plate"):
        analysis = study.analyze()
    assert "; but Plate nearly gives the class away" in analysis.to_dict()["headline"]["text"]
    assert any(DOUBT in " ".join(text.get_text().split()) for text in analysis.figure("roc").texts)
    study.export(numbers=tmp_path / "n.xlsx").save(tmp_path / "s.bayes")
    book = CalamineWorkbook.from_path(tmp_path / "n.xlsx")
    for name in set(book.sheet_names) - {"Specimens"}:
        assert DOUBT in book.get_sheet_by_name(name).to_python()[-1][-1]
    table(1).to_csv(tmp_path / "new.csv", index=False)
    main(["predict", str(tmp_path / "s.bayes"), str(tmp_path / "new.csv"), "--output", str(tmp_path / "calls.csv")])
    (caution,) = set(pd.read_csv(tmp_path / "calls.csv").caution)
    assert DOUBT in caution
    assert "50% are 'disease'" in caution


def test_a_sound_study_has_no_finding_and_no_footnote(recwarn):
    analysis = Study.open(table(), **QUICK).analyze()
    assert (analysis.to_dict()["warnings"], analysis.figure("roc").texts[1:], recwarn.list) == ([], [], [])


@pytest.mark.slow
def test_predictive_values_and_net_benefit_need_a_prevalence():
    unstated = Study.open(table(), **QUICK, grey_zone=(0.98, 0.98), test=table(1))
    found = unstated.analyze().to_dict()
    for part in ("diagnostics", "counted", "validation", "grey_zone"):
        assert found[part].get("positive_predictive_value") is None
    with pytest.raises(InputError, match="needs a prevalence"):
        unstated.analyze().table("decision-curve")
    counted = unstated.with_options(prevalence="sample").analyze().to_dict()["counted"]
    hits, alarms = counted["counts"]["tp"], counted["counts"]["fp"]
    assert counted["positive_predictive_value"]["value"] == pytest.approx(hits / (hits + alarms))


@pytest.mark.slow
def test_a_goal_holds_its_risk_unless_a_certainty_is_given():
    goal, expected = {"sensitivity": 0.8}, {"sensitivity": 0.95, "specificity": 0.9}
    assert plan(goal, expected)["stopping_early"]["false_pass"] < 0.06
    assert plan(goal | {"certainty": 0.95}, expected)["stopping_early"]["false_pass"] > 0.1
    frame = table()
    assert (
        analyze(frame[["M0"]], frame.Group, **QUICK, stopping=goal).to_dict()["stopping"]["goal"]["near_miss"] == 0.05
    )


@pytest.mark.parametrize(("gap", "size", "verdict"), [(0, 90, "futile"), (0, 30, "continue"), (0.9, 90, "continue")])
def test_markers_that_cannot_reach_the_limits_are_futile(gap, size, verdict):
    assert Study.open(table(gap=gap, size=size), **QUICK).analyze().to_dict()["stopping"]["verdict"] == verdict


@pytest.mark.slow
def test_classifiers_that_were_tried_on_one_validation_set_are_counted(tmp_path):
    study = saved(table(markers=4), tmp_path, test=table(1, markers=4))
    assert "tried" not in study.analyze().to_dict()["headline"]["text"]
    for features in (["M0"], ["M1"], ["M0"], ["M2", "M3"]):
        study = study.with_options(features=features)
    study.save(tmp_path / "kept.bayes").export(report=tmp_path / "r.html")
    assert "4 classifiers were tried" in Study.open(tmp_path / "kept.bayes").analyze().to_dict()["headline"]["text"]
    assert "4 classifiers have been tried" in (tmp_path / "r.html").read_text("utf-8")
    assert "tried" not in study.with_options(test=table(2, markers=4)).analyze().to_dict()["headline"]["text"]


@pytest.mark.slow
def test_markers_chosen_in_a_saved_study_count_as_a_choice_unless_the_user_denies_it(tmp_path):
    study, beforehand = saved(table(markers=8), tmp_path), Study.open(table(markers=8), **QUICK, features=["M3"])
    chosen = study.with_options(features=["M3"])
    assert (chosen.analyze().to_dict()["selected_from"], beforehand.analyze().to_dict()["selected_from"]) == (8, None)
    denied = study.with_options(features=["M3"], answers={"chosen_on_results": "no"})
    assert denied.analyze().to_dict()["headline"] == beforehand.analyze().to_dict()["headline"]


def best_choice(frame, is_ratio):
    names = list(frame.columns[:-1])
    scores = (
        {f"{a} / {b}": frame[a] / frame[b] for a, b in itertools.combinations(names, 2)} if is_ratio else frame[names]
    )
    best = max(scores, key=lambda name: abs(roc_auc_score(frame.Group, scores[name]) - 0.5))
    return {"derive": {"ratio": best}, "features": ["ratio"]} if is_ratio else {"features": [best]}


@pytest.mark.slow
@pytest.mark.parametrize("is_ratio", [False, True])
def test_the_best_of_eight_noise_markers_or_of_their_ratios_seldom_seems_to_work(tmp_path, is_ratio):
    frames = [table(seed, markers=8, gap=0, size=40) for seed in range(30)]
    studies = [saved(frame, tmp_path).with_options(**best_choice(frame, is_ratio)) for frame in frames]
    assert sum(study.analyze().to_dict()["diagnostics"]["auc"]["interval"][0] > 0.5 for study in studies) <= 3


def test_a_ratio_that_really_works_survives_being_chosen_again(tmp_path):
    frame = table(markers=6, gap=0)
    dilution = np.exp(np.random.default_rng(9).normal(0, 1, 60))
    frame["M0"] *= dilution * np.where(frame.Group == "disease", 3, 1)
    frame["M1"] *= dilution
    found = saved(frame, tmp_path).with_options(derive={"ratio": "M0 / M1"}, features=["ratio"]).analyze().to_dict()
    assert found["headline"]["method"] == "resampling"
    assert found["diagnostics"]["auc"]["value"] == pytest.approx(
        roc_auc_score(frame.Group, frame.M0 / frame.M1), abs=0.05
    )


def test_training_specimens_never_count_as_validation():
    locked = Study.open(table(), **QUICK).lock()
    again = locked.add(pd.concat([table(), table(1)[:10]]), known_rows="repeat").analyze().to_dict()["validation"]
    assert again["counts"] == locked.add(table(1)[:10]).analyze().to_dict()["validation"]["counts"]
    assert Study.open(table(), **QUICK, test=table()).analyze().to_dict()["validation"] is None
