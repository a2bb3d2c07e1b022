import inspect
import json
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from making import gaussian_sample
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayesgui
from bayesgui import InputError, OptimalBayesianClassifier, Prior, analyze, estimate_error

X, LABELS = gaussian_sample()
Y = np.array(["control", "sick"])[LABELS]
BELIEF = {"mean": [0, 0], "mean_weight": 4, "scatter": [[5, 0], [0, 5]], "degrees_of_freedom": 8}


def stated(names=("control", "sick"), **changes):
    return {"classes": {names[0]: BELIEF, names[1]: {**BELIEF, "mean": [1, 1], **changes}}}


class OnlyPredict:
    def __init__(self, model):
        self.predict = model.predict


@parametrize_with_checks([OptimalBayesianClassifier()])
def test_the_classifier_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_it_works_in_a_pipeline_and_on_data_frames():
    frame = pd.DataFrame(X, columns=["IL6", "CRP"])
    pipeline = make_pipeline(StandardScaler(), OptimalBayesianClassifier()).set_output(transform="pandas")
    assert cross_val_score(pipeline, frame, Y).mean() > 0.75
    on_frame = estimate_error(pipeline.fit(frame, Y), frame, pd.Series(Y))
    assert on_frame.error == pytest.approx(estimate_error(OptimalBayesianClassifier().fit(X, Y), X, Y).error, abs=0.002)


def test_analyze_and_estimate_error_give_the_same_numbers():
    summary = json.loads(json.dumps(analyze(X, Y, classifiers=["obc"], estimators=["loo"], random_state=5).to_dict()))
    alone = estimate_error(OptimalBayesianClassifier().fit(X, Y), X, Y, random_state=5)
    headline = summary["headline"]
    assert (headline["error"], headline["rms"], headline["interval"]) == (alone.error, alone.rms, list(alone.interval))
    assert summary["classes"]["sick"] == {"n": 20, "mean": pytest.approx(X[LABELS == 1].mean(axis=0))}
    assert set(summary["classifiers"]["obc"]["estimators"]["loo"]) >= {"error", "rms"}


@pytest.mark.parametrize(
    ("model", "points", "prior"),
    [
        (LogisticRegression(), X, "flat"),
        (LogisticRegression(), np.exp(X), None),
        (OptimalBayesianClassifier(), np.exp(X), None),
        (OptimalBayesianClassifier(), np.exp(X), "flat"),
    ],
)
def test_a_shortcut_gives_what_predict_alone_would(model, points, prior):
    model.fit(points, Y)
    short, long = (estimate_error(each, points, Y, prior, trust_model=True) for each in (model, OnlyPredict(model)))
    assert (short.error, short.rms) == pytest.approx((long.error, long.rms), abs=0.001)


def test_coefficients_are_not_trusted_if_predict_ignores_them():
    model = LogisticRegression().fit(X, Y)
    assert estimate_error(model, X, Y, "flat").method == "exact"
    model.predict = lambda points: np.where(model.decision_function(points) > 0.01, "sick", "control")
    assert estimate_error(model, X, Y, "flat").method != "exact"


def test_costs_scale_the_estimate():
    model, costs = LogisticRegression().fit(X, Y), {"control": {"sick": 3}, "sick": {"control": 3}}
    plain, costly = estimate_error(model, X, Y, "flat"), estimate_error(model, X, Y, "flat", costs)
    assert (costly.error, costly.rms, *costly.interval) == pytest.approx(
        3 * np.array([plain.error, plain.rms, *plain.interval])
    )


def test_a_prior_matches_numeric_labels_and_takes_arrays():
    prior = Prior.from_dict(stated((0, 1), mean=np.ones(2)))
    by_number = OptimalBayesianClassifier(prior).fit(X, LABELS * 1.0).predict_proba(X)
    assert np.array_equal(by_number, OptimalBayesianClassifier(Prior.from_dict(stated())).fit(X, Y).predict_proba(X))


def test_a_prior_and_a_classifier_survive_pickling():
    model = OptimalBayesianClassifier(Prior.from_dict(stated())).fit(X, Y)
    again = pickle.loads(pickle.dumps(model))
    assert again.prior == model.prior == Prior.from_dict(model.prior.to_dict())
    assert np.array_equal(again.predict_proba(X), model.predict_proba(X))


def test_an_analysis_predicts_with_its_selection_and_scales():
    markers = np.exp(0.6 * X + LABELS[:, None])
    wide = np.column_stack([np.random.default_rng(0).lognormal(size=(40, 60)), markers])
    analysis = analyze(wide, Y, classifiers=["obc"], estimators=[], select_top=2)
    assert (
        sorted(analysis.to_dict()["features"]) == ["61", "62"]
        and analysis.to_dict()["headline"]["method"] == "resampling"
    )
    assert np.array_equal(analysis.predict(wide), OptimalBayesianClassifier().fit(markers, Y).predict(markers))
    assert analysis.to_dict()["prior"]["log_features"]


def test_extras_come_only_when_asked_for():
    analysis = analyze(X, Y, estimators=[])
    assert "history" not in analysis.to_dict()
    assert analysis.to_dict(["history"])["history"]["steps"][-1]["n"] == 40


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ({"X": np.where(np.arange(80).reshape(40, 2) == 7, np.inf, X)}, "row 3, column 1"),
        ({"X": X[:, 0]}, "shape"),
        ({"X": [["a", "b"], ["1", "b"]] * 20}, "only numbers"),
        ({"y": Y[:-1]}, "one label for each"),
        ({"y": ["a"] * 40}, "second class"),
        ({"y": [None, *Y[1:]]}, "missing labels"),
        ({"y": [np.nan, *Y[1:].tolist()]}, "missing labels"),
        ({"y": ["", *Y[1:]]}, "missing labels"),
        ({"costs": np.array([[0, 1], [5, 0]])}, "costs"),
        ({"random_state": 1.5}, "seed"),
        ({"y": np.arange(40)}, "limit of 12"),
        ({"prior": Prior.from_dict(stated(("control", "case")))}, "same class names"),
        ({"X": X[:, :1], "prior": Prior.from_dict(stated())}, "about 2 features"),
        ({"X": X[:4], "y": ["a", "a", "b", "b"], "prior": "flat"}, "improper"),
        ({"X": X[:, [0, 0]], "prior": "flat"}, "one line"),
        ({"prior": stated()}, "Prior.from_dict"),
        ({"costs": {"case": {"control": 2}}}, "'case'"),
        ({"costs": {"sick": {"control": -2}}}, "costs"),
        ({"random_state": -1}, "seed"),
    ],
)
@pytest.mark.parametrize("function", [analyze, lambda **given: estimate_error(LogisticRegression().fit(X, Y), **given)])
def test_bad_input_says_what_to_change(function, arguments, remedy):
    with pytest.raises(InputError, match=remedy):
        function(**{"X": X, "y": Y, **arguments})


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (stated(mean_weight=-1), "negative"),
        (stated(mean=[1]), "2 values"),
        (stated(scatter=[[1, 2], [2, 1]]), "impossible correlations"),
        (stated(scatter=[[1, 0.5], [0, 1]]), "symmetric"),
        (stated(mean=[0, float("nan")]), "finite"),
        (stated(nu=3), "unknown field"),
        (stated(degrees_of_freedom=9) | {"covariance": "shared"}, "shared"),
        (stated() | {"class_probability": {"known": {"control": 0.5, "sick": 0.6}}}, "add up to 1.1"),
        ({"model": "discrete", "classes": {"a": {"bin_weights": [1, 1]}, "b": {"bin_weights": [1]}}}, "as many"),
    ],
)
def test_an_invalid_prior_is_refused_with_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        Prior.from_dict(spec)


def test_a_model_that_predicts_other_labels_is_refused():
    with pytest.raises(InputError, match="not a class in y"):
        estimate_error(LogisticRegression().fit(X, LABELS), X, Y)


@pytest.mark.slow
def test_the_api_imports_no_qt():
    code = "from bayesgui import *; import sys; sys.exit(any('PySide' in name for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert all(getattr(bayesgui, name).__doc__ for name in bayesgui.__all__)


@pytest.mark.parametrize("name", bayesgui.__all__)
def test_the_source_of_each_public_name_can_be_read(name):
    assert re.search(rf"(class|def) {name}\b", inspect.getsource(getattr(bayesgui, name)))


def test_a_model_that_can_be_refitted_is_checked_and_the_papers_estimate_stands_beside_it():
    model = LogisticRegression().fit(X, Y)
    checked, trusting = estimate_error(model, X, Y), estimate_error(model, X, Y, trust_model=True)
    assert (checked.method, trusting.method) == ("exact, checked", "exact")
    assert checked.model_only == trusting and trusting.model_only is None and checked.rms > trusting.rms
    headline = analyze(X, Y, classifiers=["logistic"], estimators=[], trust_model=True).to_dict()["headline"]
    assert headline["error"] == headline["model_only"]["error"] and not headline["checked"]


def flipped(model):
    model.coef_, model.intercept_ = -model.coef_, -model.intercept_
    return model


@pytest.mark.parametrize("disguise", [OnlyPredict, FrozenEstimator, flipped])
def test_the_method_says_when_a_model_cannot_be_refitted(disguise):
    model = disguise(LogisticRegression().fit(X, Y))
    found = estimate_error(model, X, Y)
    assert "not checked" in found.method and found.error == estimate_error(model, X, Y, trust_model=True).error


@pytest.mark.slow
def test_a_model_that_memorises_is_not_believed_and_its_refits_are_seeded():
    noise, labels = gaussian_sample(40, distance=0)
    forest = ExtraTreesClassifier(5).fit(noise, labels)
    found = estimate_error(forest, noise, labels)
    assert forest.score(noise, labels) == 1 and found.interval[0] < 0.5 < found.interval[1]
    assert found == estimate_error(forest, noise, labels) and forest.random_state is None


@pytest.mark.slow
@pytest.mark.parametrize("prior", [None, "flat", "binned"])
@pytest.mark.parametrize("power", [-300, -200, -110, 110, 200, 300])
def test_extreme_values_get_the_same_answer_or_a_refusal(prior, power):
    def error(points):
        return analyze(points, Y, prior, estimators=["cv"]).to_dict()["headline"]["error"]

    if abs(power) > 120 and prior != "binned":
        with pytest.raises(InputError, match="other units"):
            error(X * [10.0**power, 1])
    else:
        assert error(X * [10.0**power, 1]) == pytest.approx(error(X), abs=0.002)


def test_an_absurd_new_value_still_gets_probabilities():
    assert analyze(X, Y, estimators=[]).predict_proba([[1e200, 0], [0, -1e300]]).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "spec",
    [
        stated(degrees_of_freedom=1e300),
        stated(mean_weight=1e300),
        stated(mean=[1e300, 0]),
        stated(scatter=[[1e300, 0], [0, 1]]),
        stated() | {"class_probability": {"dirichlet": {"control": 1e308, "sick": 1e308}}},
    ],
)
def test_an_absurd_prior_is_refused(spec):
    with pytest.raises(InputError, match="compute"):
        analyze(X, Y, Prior.from_dict(spec))


def test_a_prior_on_a_log_scale_is_the_same_prior_on_the_logarithms():
    logged = Prior.from_dict(stated() | {"features": ["a", "b"], "log_features": ["a"]})
    on_logs, plain = (
        analyze(points, Y, prior, estimators=[]).to_dict()
        for points, prior in ((np.c_[np.exp(X[:, 0]), X[:, 1]], logged), (X, Prior.from_dict(stated())))
    )
    assert on_logs["headline"]["error"] == pytest.approx(plain["headline"]["error"])
    assert on_logs["prior"]["log_features"] == ["a"] and Prior.from_dict(logged.to_dict()) == logged


@pytest.mark.parametrize(
    ("names", "positive", "is_guess"),
    [
        (["carrier", "normal"], "carrier", False),
        (["HC", "AD"], "AD", False),
        (["a", "b"], "b", True),
        ([1, 2], "2", True),
    ],
)
def test_the_positive_class_is_said_to_be_a_guess_until_it_is_confirmed(names, positive, is_guess):
    guessed, confirmed = (
        analyze(X, np.array(names)[LABELS], classifiers=["lda"], estimators=[], positive_class=chosen).to_dict()
        for chosen in (None, positive)
    )
    assert guessed["diagnostics"]["positive_class"] == positive
    assert (
        guessed["diagnostics"]["positive_class_is_guess"]
        == any("guess" in each for each in guessed["notes"])
        == is_guess
    )
    assert not confirmed["diagnostics"]["positive_class_is_guess"] and not confirmed["notes"]


def test_a_masked_value_is_a_gap_which_another_model_cannot_be_assessed_with():
    masked = np.ma.masked_greater(X, 3)
    assert sum(analyze(masked, Y, estimators=[]).to_dict()["gaps"]["incomplete"].values()) > 0
    with pytest.raises(InputError, match="NaN"):
        estimate_error(LogisticRegression().fit(X, Y), masked, Y)


def test_a_model_of_more_than_fifty_features_has_no_estimate():
    wide = np.tile(X, 26)
    with pytest.raises(InputError, match="limit of 50"):
        estimate_error(LogisticRegression().fit(wide, Y), wide, Y)
