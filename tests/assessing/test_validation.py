from datetime import date

import numpy as np
import pytest
from making import gaussian_sample, lock, results_of, study_of
from scipy import stats
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score

from bayesgui import InputError, analyze
from bayesgui._editing.cut_offs_and_panels import set_cut_off, set_panel
from bayesgui._editing.lock import apply, unlock
from bayesgui._presenting.json_output import results_to_dict
from bayesgui._presenting.warning_words import message_of
from bayesgui._storing.study_file import decode_study, encode_study
from bayesgui._study import class_edits, edits
from bayesgui._study.settings import CutOffRule
from bayesgui._study.specimens import NO_CLASS, Origin

QUICK = {"classifiers": ["obc"], "estimators": []}
X, Y = gaussian_sample(25)
LATER, LATER_Y = gaussian_sample(20, seed=1)


def locked(study=None):
    return lock(set_cut_off(study or study_of(X, Y), CutOffRule("youden")), date(2026, 3, 1))


def extended(study, points=LATER, labels=LATER_Y):
    return edits.add_points(study, [0, 1], points, labels, Origin.IMPORTED)


def codes(points, labels, training=(X, Y)):
    return analyze(*training, **QUICK, test=(points, labels)).to_dict()["validation"]["warnings"]


def test_a_test_set_gets_scikit_learns_figures():
    analysis = analyze(X, Y, **QUICK, cut_off="youden", test=(LATER, LATER_Y))
    got, chances = analysis.to_dict()["validation"], analysis.predict_proba(LATER)[:, 1]
    (tn, fp), (fn, tp) = confusion_matrix(LATER_Y, analysis.predict(LATER))
    assert got["counts"] == {"tp": tp, "fn": fn, "fp": fp, "tn": tn} and got["warnings"] == []
    assert got["error"]["interval"] == pytest.approx(stats.binomtest(fp + fn, 40).proportion_ci(method="wilson"))
    assert got["auc"]["value"] == pytest.approx(roc_auc_score(LATER_Y, chances))
    assert got["calibration"]["brier"] == pytest.approx(brier_score_loss(LATER_Y, chances))


@pytest.mark.slow
def test_specimens_after_a_lock_test_the_classifier_and_do_not_change_it():
    before, after = (
        results_to_dict(results_of(decode_study(encode_study(each)).study)) for each in (locked(), extended(locked()))
    )
    expected = analyze(X, Y, **QUICK, cut_off="youden", test=(LATER, LATER_Y)).to_dict()["validation"]
    assert after["validation"]["counts"] == expected["counts"] and "2026-03-01" in after["validation"]["specimens"]
    assert before == after | {"validation": None, "stopping": before["stopping"]}  # the verdict is the validation's
    assert results_of(unlock(extended(locked()))).sample_size == 90


def test_a_specimen_whose_class_is_learnt_after_the_lock_is_a_test():
    study = locked(extended(study_of(X, Y), [[3, 3]], NO_CLASS))
    results = results_of(apply(study, edits.relabel, [50], 1))
    assert results.sample_size == 50 and results.validation.counts == (1, 0, 0, 0) and results.validation.curve is None


@pytest.mark.parametrize(
    "edit",
    [
        lambda study: edits.delete(study, [3]),
        lambda study: edits.exclude(study, [3], "haemolysed"),
        lambda study: edits.relabel(study, range(5), 0),
        lambda study: edits.set_values(study, [3], [1], [7.0]),
        lambda study: edits.use_features(study, [0]),
        lambda study: edits.set_scale(study, 0, "log"),
        lambda study: edits.use_preset(study, "flat"),
        lambda study: edits.configure(study, classifiers=["lda"]),
        lambda study: edits.configure(study, positive_class="control"),
        lambda study: class_edits.change_class(study, 0, used=False),
        lambda study: edits.set_cost(study, "disease", "control", 3),
        lambda study: set_cut_off(study, CutOffRule("value", 0.3)),
    ],
)
def test_nothing_changes_a_locked_classifier(edit):
    study = extended(locked())
    with pytest.raises(InputError, match="locked"):
        apply(study, edit)


def test_what_leaves_it_as_it_is_goes_through():
    before = after = extended(locked())
    after = edits.rename_feature(class_edits.rename_class(edits.delete(after, [60]), 1, "sepsis"), 0, "IL6")
    after = edits.configure(set_panel(after, "one", [0]), prevalence=0.1, classifiers=["obc", "lda"], seed=4)
    assert results_of(apply(before, lambda _: after)).cut_off == results_of(before).cut_off


def test_copies_of_training_specimens_are_left_out_but_not_coarse_values_that_agree_by_chance():
    with_copies, without = (
        analyze(X, Y, classifiers=["obc"], estimators=[], test=test).to_dict()["validation"]
        for test in ((np.vstack([LATER, X[:4]]), np.append(LATER_Y, Y[:4])), (LATER, LATER_Y))
    )
    assert (with_copies["counts"], with_copies["left_out"]) == (without["counts"], 4)
    assert codes(LATER.round(), LATER_Y, (X.round(), Y)) == []
    for prefix, expected in (("P", ["validation_overlap"]), ("", [])):
        study = edits.name_specimens(extended(locked()), [2, 70], [f"{prefix}7"] * 2)
        assert [each.code for each in results_of(study).validation.warnings] == expected


def test_a_shift_is_named_but_another_mix_of_classes_is_none():
    (warning,) = results_of(extended(locked(), LATER + np.array([0, 1.5]))).validation.warnings
    assert (
        warning.code == "validation_shift"
        and "Marker 2" in message_of(warning)
        and "Marker 1" not in message_of(warning)
    )
    assert codes(LATER[LATER_Y == 1], LATER_Y[LATER_Y == 1]) == []
