"""A lock's classifier is stored: by earlier releases too, and whatever happens to the file."""

import json
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from making import gaussian_sample, lock, results_of, study_of
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from bayesgui import InputError, Study
from bayesgui.__main__ import main
from bayesgui._editing.lock import _BESIDE_THE_CLASSIFIER, _JUDGED_BY_EFFECT, apply
from bayesgui._fitting.model import Model
from bayesgui._presenting.json_output import results_to_dict
from bayesgui._storing.old_locks import _FirstSample
from bayesgui._storing.study_file import decode_study, encode_study
from bayesgui._study import edits
from bayesgui._study.prior import PRESETS
from bayesgui._study.settings import CutOffRule, Settings

SAMPLES = Path(__file__).parent / "samples"
LOCKS, NEW = SAMPLES / "locks", SAMPLES / "locks" / "new.csv"
# What each release gave for the specimens of new.csv, under each of the locks that it wrote.
RELEASED = {name: gave for path in sorted(LOCKS.glob("*.json")) for name, gave in json.loads(path.read_text()).items()}
pytestmark = pytest.mark.filterwarnings("ignore:Serious warning")


def probabilities(predicted):
    return np.array([cells for key, cells in predicted.items() if key.startswith("probabilities_")]).T


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_lock_calls_every_specimen_as_it_did(name, tmp_path):
    gave = RELEASED[name]
    width = max(len(row or ()) for row in gave["probabilities"])
    expected = np.array([row or [np.nan] * width for row in gave["probabilities"]])
    Study.open(LOCKS / name).save(tmp_path / "again.bayes")
    predicted = Study.open(tmp_path / "again.bayes").predict(NEW)
    assert predicted["class"] == gave["calls"]
    np.testing.assert_allclose(probabilities(predicted), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", ["0.3.0-obc.bayes", "0.3.0-prepared.bayes", "0.3.0-three-classes.bayes"])
def test_a_released_lock_keeps_its_estimate(name):
    headline = Study.open(LOCKS / name).analyze().to_dict()["headline"]
    assert headline["error"] == pytest.approx(RELEASED[name]["error"], rel=1e-9)


def test_an_old_lock_says_what_its_limits_counted_as_and_loses_that_when_unlocked():
    locked = Study.open(LOCKS / "0.2.0-limits.bayes")
    kept, today = (" ".join(study.analyze().to_dict()["preparation"]["steps"]) for study in (locked, locked.unlock()))
    assert "'<40' were taken as 40" in kept
    assert "a tenth more" not in kept
    assert "'<40' were taken as 20" in today


@pytest.mark.parametrize(
    ("rows", "columns", "released"),
    [
        (np.s_[::4], [0, 4, 5], [0.22928822331897158, 0.011614596774673294, 0.9950133616059136]),
        (np.s_[:130:2], [0, 2, 3, 4, 7, 9], [0.9585054195350385, 0.022223629160751882, 0.2574135459557807]),
    ],
)
def test_the_first_automatic_prior_gives_the_probabilities_that_it_was_released_with(rows, columns, released):
    X, y = load_wine(return_X_y=True)
    sample = _FirstSample.of(study_of(X[rows][:, columns], y[rows]))
    found = sample.decision_rule(sample.fit("obc")).predict(X[[21, 61, 73]][:, columns])
    assert found.probabilities[:, 0] == pytest.approx(released, abs=1e-12)


CASES = {
    **{name: {"classifiers": (name,)} for name in ("obc", "lda", "qda", "logistic", "ols", "svm", "knn", "tree")},
    "histogram": {"prior": PRESETS["binned"], "classifiers": ("histogram",), "leading": "histogram"},
    "cut-off": {"classifiers": ("svm", "lda"), "cut_off": CutOffRule("youden")},
    "costs": {"costs": {"disease": {"control": 4}}, "trust_model": True},
    "grey zone": {"grey_zone": (0.97, 0.97)},
    "selection": {"select_top": 2},
}


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, pytest.param(3, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", CASES)
def test_a_lock_changes_no_result_and_survives_its_file(case, classes):
    study = study_of(
        *gaussian_sample(15, 3, classes=classes), positive_class="disease", estimators=("cv",), **CASES[case]
    )
    locked = decode_study(encode_study(lock(study))).study
    before, after = results_of(study), results_of(locked)
    awaiting = {"stopping": None}  # a locked classifier's verdict is that it awaits its validation
    assert results_to_dict(after) | awaiting == results_to_dict(before) | awaiting
    assert after.verdict.code == before.verdict.code
    np.testing.assert_array_equal(after.predictions.probabilities, before.predictions.probabilities)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["obc", "ols", "svm", "tree"])
def test_nothing_is_fitted_under_a_lock(name, tmp_path):
    Study.example("two-markers", classifiers=[name], grey_zone=(0.99, 0.99)).lock().save(tmp_path / "locked.bayes")
    new, refusal = {"mean radius": [11, 22], "mean texture": [15, 25]}, AssertionError("It was fitted again.")
    with (
        mock.patch.object(Model, "fit", side_effect=refusal),
        mock.patch.object(LinearRegression, "fit", side_effect=refusal),
        mock.patch.object(SVC, "fit", side_effect=refusal),
        mock.patch.object(DecisionTreeClassifier, "fit", side_effect=refusal),
    ):
        study = Study.open(tmp_path / "locked.bayes")
        analysis = study.add({"Class": ["benign", "malignant"], **new}, label="Class").analyze()
        assert analysis.to_dict(["roc", "thresholds"])["validation"]["n"] == 2
        assert study.predict(new)["class"] == ["benign", "malignant"]
        if name in ("obc", "ols"):
            study.export(calculator=tmp_path / "calculator.xlsx")


def test_the_classifier_beneath_a_cut_off_cannot_be_swapped():
    study = lock(study_of(*gaussian_sample(), classifiers=("svm", "lda", "knn"), cut_off=CutOffRule("youden")))
    with pytest.raises(InputError, match="locked"):
        apply(study, edits.configure, classifiers=("svm", "qda"))
    assert apply(study, edits.configure, classifiers=("svm", "lda", "qda")).lock is study.lock


def test_the_settings_that_a_lock_allows_exist():
    assert {*_BESIDE_THE_CLASSIFIER, *_JUDGED_BY_EFFECT} < set(Settings.__struct_fields__)


def test_a_locked_classifier_follows_a_renamed_column():
    study = lock(study_of(*gaussian_sample(features=1), cut_off=CutOffRule("youden")))
    renamed = decode_study(encode_study(apply(study, edits.rename_feature, 0, "IL6"))).study
    assert results_of(renamed).cut_off.marker == "IL6"
    assert results_of(renamed).predictions.labels.tolist() == results_of(study).predictions.labels.tolist()


def test_a_code_that_only_a_later_table_has_is_missing_to_the_locked_classifier():
    study = Study.open(LOCKS / "0.3.0-obc.bayes")
    assert study.predict({"IL6": [999, 9], "CRP": [12, 12]}, missing=[999])["class"] == [None, "disease"]


def with_a_digit_changed(content):
    head, mark, tail = content.partition(b'"mean":[')
    return head + mark + b"1" + tail.lstrip(b"-")


@pytest.mark.parametrize(
    "damage",
    [
        with_a_digit_changed,
        lambda content: content[:-300],
        lambda content: content.replace(b'"kind":"belief"', b'"kind":"pickle"'),
        lambda content: content.replace(b'"name":"mean radius"', b'"name":"other"', 1),
    ],
)
def test_a_damaged_classifier_is_refused_and_the_specimens_are_recovered(damage, tmp_path, capsys):
    path, study = tmp_path / "damaged.bayes", Study.example("two-markers", classifiers=["obc"], estimators=[])
    path.write_bytes(damage(encode_study(study.lock()._snapshot)))
    assert main(["predict", str(path), str(NEW)]) == 2
    assert "locked classifier is damaged" in (message := capsys.readouterr().err)
    assert "--no-lock" in message
    with pytest.warns(UserWarning, match="specimens are whole"):
        recovered = Study.open(path, lock=False)
    np.testing.assert_array_equal(recovered._snapshot.specimens.values, study._snapshot.specimens.values)


@pytest.mark.parametrize(
    "rewrite", [lambda text: json.dumps(json.loads(text), indent=2), lambda text: text.replace("\n", "\r\n")]
)
def test_a_lock_survives_an_editor(rewrite):
    content = encode_study(lock(study_of(*gaussian_sample())))
    assert encode_study(decode_study(rewrite(content.decode()).encode()).study) == content


def test_an_unlocked_older_study_says_once_that_it_has_todays_methods(tmp_path, recwarn):
    Study.open(SAMPLES / "version-1.bayes").save(tmp_path / "again.bayes")
    Study.open(tmp_path / "again.bayes")
    Study.open(SAMPLES / "version-3.bayes")  # which is locked
    assert ["today's methods" in str(warning.message) for warning in recwarn] == [True]
