from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import LeaveOneOut, RepeatedStratifiedKFold, StratifiedShuffleSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._assessing.resampling import HoldOut, splits_of
from bayesgui._core.arrays import random_stream
from bayesgui._errors import Remedy, remedies_of
from bayesgui._fitting import classifiers
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.sample import Sample
from bayesgui._formats.appending import with_test_table
from bayesgui._formats.tables.reader import read_text
from bayesgui._presenting.accuracy_tables import confusion_table
from bayesgui._presenting.classifier_tables import estimator_table
from bayesgui._presenting.sentences import notes_of
from bayesgui._presenting.stopping_words import verdict_reason
from bayesgui._study import edits
from bayesgui._study.columns import Column
from bayesgui._study.prior import AutomaticPrior, ClassShares, FlatPrior, UniformBins
from bayesgui._study.settings import ChoosableName, EstimatorName


class Neighbours(KNeighborsClassifier):
    def predict(self, X):
        """By brute force: the most votes, and then the least distance."""
        distances, rows = self.kneighbors(X)
        return np.array(
            [
                min(set(near), key=lambda label: (-np.sum(near == label), apart[near == label].sum()))
                for near, apart in zip(self._y[rows], distances, strict=True)
            ]
        )


class Tree(DecisionTreeClassifier):
    def fit(self, X, y):
        self.centres_ = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
        return super().fit(X, y)

    def predict(self, X):
        votes, distances = self.predict_proba(X), np.linalg.norm(X[:, None] - self.centres_, axis=2)
        return np.where(votes == votes.max(axis=1, keepdims=True), distances, np.inf).argmin(axis=1)


PEERS = {
    "lda": LinearDiscriminantAnalysis(),
    "qda": QuadraticDiscriminantAnalysis(),
    "logistic": LogisticRegression(),
    "ols": RidgeClassifier(alpha=1e-9),
    "svm": SVC(),
    "knn": Neighbours(),
    "tree": Tree(max_depth=3, random_state=0),
}
FLAT = FlatPrior()


def test_every_name_has_its_entry():
    assert tuple(CLASSIFIERS) == (*ChoosableName.__args__, "cut_off") and tuple(ESTIMATORS) == EstimatorName.__args__


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", PEERS)
def test_classical_estimators_agree_with_scikit_learn_on_the_same_splits(name, classes):
    X, y = gaussian_sample(14, distance=1.5, classes=classes)
    estimators = ("training", "validation", "cv", "loo")
    study = study_of(X, y, prior=FLAT, classifiers=[name], estimators=estimators, seed=3, trust_model=True)
    ours = results_of(study).classifiers[name]
    peer, order = make_pipeline(StandardScaler(), PEERS[name]), Sample.of(study_of(X, y)).dealing_order
    X, y = X[order], y[order]
    folds = list(RepeatedStratifiedKFold(n_splits=5, n_repeats=1, random_state=3).split(X, y))
    train, test = next(StratifiedShuffleSplit(1, test_size=0.3, random_state=3).split(X, y))
    wrong = peer.fit(X[train], y[train]).predict(X[test]) != y[test]
    expected = {
        "training": np.mean(peer.fit(X, y).predict(X) != y),
        "validation": np.mean([wrong[y[test] == label].mean() for label in range(classes)]),
        "cv": np.mean(cross_val_predict(peer, X, y, cv=folds) != y),
        "loo": np.mean(cross_val_predict(peer, X, y, cv=LeaveOneOut()) != y),
    }
    assert {key: each.error for key, each in ours.estimators.items()} == pytest.approx(expected)
    bayesian = ours.error.overall
    assert ours.estimators["cv"].rms ** 2 == pytest.approx(bayesian.rms**2 + (bayesian.mean - expected["cv"]) ** 2)
    assert (ours.error.method == "exact") == (classes == 2 and name in ("lda", "logistic", "ols"))


def test_the_bootstrap_blends_training_and_out_of_bag_errors():
    X, y = gaussian_sample(15, distance=1.5)
    study = study_of(X, y, prior=FLAT, classifiers=["lda"], estimators=["bootstrap"], tuning={"bootstrap_samples": 20})
    rng, tested, wrong = random_stream(0, "bootstrap"), [], []
    order = Sample.of(study).dealing_order
    for _ in range(20):
        drawn = np.concatenate([rng.choice(order[y[order] == label], 15) for label in (0, 1)])
        out = np.setdiff1d(range(30), drawn)
        tested += list(y[out])
        wrong += list(LinearDiscriminantAnalysis().fit(X[drawn], y[drawn]).predict(X[out]) != y[out])
    out_of_bag = np.mean([np.compress(np.equal(tested, label), wrong).mean() for label in (0, 1)])
    expected = 0.632 * out_of_bag + 0.368 * (1 - LinearDiscriminantAnalysis().fit(X, y).score(X, y))
    assert results_of(study).classifiers["lda"].estimators["bootstrap"].error == pytest.approx(expected)


def test_bolstering_has_its_closed_form_on_evenly_spaced_points():
    x, y = np.array([-5.0, -3, -1, 1, 3, 5]), [0, 0, 0, 1, 1, 1]
    found = results_of(
        study_of(x[:, None], y, prior=FLAT, classifiers=["lda", "qda"], estimators=["bolstered"])
    ).classifiers
    expected = stats.norm.cdf(-np.abs(x) / (2 / stats.chi(1).median())).mean()
    assert found["lda"].estimators["bolstered"].error == pytest.approx(expected)
    assert found["qda"].estimators["bolstered"].error == pytest.approx(expected, abs=0.005)


def test_a_test_file_is_matched_by_name():
    study = study_of(*gaussian_sample(distance=6))
    rows = "Marker 2,Marker 1,class\n0,0,control\n4,4,disease\n4,4,control\n0,,control\n0,0,other\n"
    found = results_of(with_test_table(study, read_text(rows), "t.csv")).classifiers["obc"].estimators["test"]
    assert (found.error, found.note) == (pytest.approx(1 / 4), "4 of 5 test specimens")


@pytest.mark.slow
@pytest.mark.parametrize("convert", [lambda X: X * 1e-6, lambda X: X + 1e8, lambda X: X * [1e9, 1e-4]])
def test_errors_do_not_depend_on_units(convert):
    X, y = gaussian_sample(15)

    def errors(points):
        study = study_of(points, y, classifiers=["obc", *PEERS], estimators=["cv"])
        found = results_of(edits.set_scale(edits.set_scale(study, 0, "linear"), 1, "linear")).classifiers
        return [
            (each.error.overall.mean, each.error.overall.rms, each.estimators["cv"].error) for each in found.values()
        ]

    assert_allclose(errors(convert(X)), errors(X), atol=0.0015)


def unbalanced(small, **settings):
    X, y = gaussian_sample(15, distance=0.5)
    rows = [*np.flatnonzero(y == 0), *np.flatnonzero(y == 1)[:small]]
    return results_of(study_of(X[rows], y[rows], **settings))


def test_a_class_that_is_never_predicted_still_has_its_column():
    results = unbalanced(2, classifiers=["knn"], trust_model=True)
    assert confusion_table(results).rows == [("control", "15", "0"), ("disease", "2", "0")]
    assert results.diagnostics["sensitivity"].value < 0.001
    assert results.baseline == ("control", pytest.approx(3 / 19))


@pytest.mark.parametrize(("small", "said"), [(2, "2 folds, not 5"), (1, "'disease' has one")])
def test_fewer_specimens_than_folds_says_what_was_done(small, said):
    assert said in estimator_table(unbalanced(small, estimators=["cv"])).note


def test_costly_estimators_are_skipped_on_a_large_sample():
    found = results_of(study_of(*gaussian_sample(300), classifiers=["lda"], estimators=["loo"])).classifiers["lda"]
    assert found.estimators["loo"].error is None and "Skipped" in found.estimators["loo"].note


@pytest.mark.parametrize(
    ("points", "labels", "needed"),
    [
        (np.empty((0, 2)), [], "no specimens yet"),
        ([[1, 2]], [0], "Add a second class"),
        ([[1, 2], [3, 4]], [0, 1], "Add a second specimen"),
        ([[1, 2], [1, 2], [3, 4], [3, 4]], [0, 0, 1, 1], "does not vary"),
        ([[1, 7], [2, 7], [3, 7], [5, 7]], [0, 0, 1, 1], "'Marker 2' does not vary"),
    ],
)
def test_a_degenerate_sample_says_what_it_needs(points, labels, needed):
    assert needed in results_of(study_of(points, labels)).problem


@pytest.mark.parametrize(
    ("points", "labels", "unavailable"),
    [
        ([[1, 2], [2, 1], [5, 5]], [0, 0, 1], {"lda", "qda", "knn"}),
        ([[1, 1], [2, 2], [3, 3], [5, 4], [6, 7], [7, 5]], [0, 0, 0, 1, 1, 1], {"qda"}),
    ],
)
def test_classifiers_that_can_be_fitted_go_on(points, labels, unavailable):
    results = results_of(study_of(points, labels, classifiers=["obc", *PEERS]))
    assert set(results.unavailable) == unavailable and len(results.classifiers) == 8 - len(unavailable)
    assert results.verdict.code == "unreliable"


@pytest.mark.parametrize("name", ["obc", "lda", "qda", "logistic"])
def test_a_costly_miss_raises_sensitivity_and_lowers_the_expected_cost(name):
    study = study_of(*gaussian_sample(30), classifiers=[name])
    plain, wary = results_of(study), results_of(edits.set_cost(study, "disease", "control", 5))
    assert wary.diagnostics["sensitivity"].value > plain.diagnostics["sensitivity"].value + 0.05

    def cost(results):
        return np.dot([0.5, 2.5], [each.mean for each in results.classifiers[name].error.by_class])

    assert wary.classifiers[name].cost.overall.mean == pytest.approx(cost(wary), abs=0.005)
    assert cost(wary) < cost(plain)


def test_predictive_values_follow_bayes_rule_at_the_expected_prevalence():
    prior = AutomaticPrior(class_probability=ClassShares(known={"control": 0.9, "disease": 0.1}))
    found = results_of(study_of(*gaussian_sample(30), prior=prior, prevalence=0.1)).diagnostics
    hits, alarms = 0.1 * found["sensitivity"].value, 0.9 * (1 - found["specificity"].value)
    assert found["positive predictive value"].value == pytest.approx(hits / (hits + alarms))
    assert all(each.interval[0] < each.value < each.interval[1] for each in found.values())


def test_the_binned_model_counts_categories():
    codes, labels = [0] * 6 + [1] * 2 + [0] * 1 + [1] * 7, [0] * 8 + [1] * 8
    study = replace(
        study_of(np.c_[codes], labels), columns=(Column("smoker", kind="categories", levels=("no", "yes")),)
    )
    assert remedies_of(results_of(edits.use_preset(study, "low")).problem) == (Remedy.BINNED_MODEL,)
    results = results_of(edits.configure(edits.set_prior(study, UniformBins()), trust_model=True))
    assert [each.mean for each in results.classifiers["histogram"].error.by_class] == pytest.approx([0.3, 0.2])
    assert "at most" in estimator_table(results).note


@pytest.mark.parametrize("name", ["knn", "tree"])
def test_ties_never_go_by_the_order_of_the_classes(name):
    X, y = gaussian_sample(14, distance=1.5, classes=3)
    new = gaussian_sample(200, classes=3, seed=1)[0]
    one, other = (Sample.of(study_of(X, labels, prior=FLAT)).fit(name).rule(new) for labels in (y, 2 - y))
    assert np.array_equal(one, 2 - other)


def test_a_validation_split_tests_every_class():
    X, y = gaussian_sample(36)
    rows = [*np.flatnonzero(y == 0), *np.flatnonzero(y == 1)[:4]]
    for share, seed in ((0.1, 0), (0.1, 1), (0.02, 0), (0.97, 0)):
        ((training, testing),) = splits_of(Sample.of(study_of(X[rows], y[rows], seed=seed)), HoldOut(share))
        assert set(y[rows][training]) == set(y[rows][testing]) == {0, 1} and len(training) + len(testing) == 40


def test_logistic_regression_with_a_weak_penalty_reaches_its_peak():
    X, y = gaussian_sample(distance=6)
    line = Sample.of(study_of(X, y, prior=FLAT, tuning={"logistic_c": 1e6})).fit("logistic").linear
    residuals = y - special.expit(X @ line.coefficients + line.intercept)
    z_scores, slopes = (X - X.mean(axis=0)) / X.std(axis=0), line.coefficients * X.std(axis=0)
    assert 1e6 * residuals @ z_scores == pytest.approx(slopes, rel=0.01)  # where the gradient is zero


def test_a_fit_that_has_not_converged_is_said(monkeypatch):
    monkeypatch.setattr(classifiers, "_SVM_STEPS", 10**4)  # to give up sooner
    tuning = {"svm_kernel": "linear", "svm_c": 1e9}
    alone, second = (
        results_of(study_of(*gaussian_sample(distance=1), classifiers=names, tuning=tuning))
        for names in (["svm"], ["obc", "svm"])
    )
    assert "did not converge" in verdict_reason(alone) and not second.is_doubtful
    assert any("SVM did not converge" in note for note in notes_of(second))


@pytest.mark.parametrize("constant", [0, 0.1, 1])
def test_a_feature_that_is_constant_in_a_class_is_ordinary(constant):
    X, y = gaussian_sample(18, 4)
    X[:, :2] = np.where(y[:, None] == 0, constant, np.exp(X[:, :2]).round() + constant)
    noisy = X * (1 + np.random.default_rng(0).choice([0, 2e-16, -2e-16], X.shape))
    exact, rounded = (
        results_of(study_of(each, y, classifiers=["obc", "qda"], estimators=["cv"])) for each in (X, noisy)
    )
    assert exact.headline.is_refitted and "qda" in rounded.unavailable
    assert exact.headline.model_only.overall.mean > 0.001, "a class with no spread would be told apart perfectly"
    assert rounded.headline.estimate.overall.mean == pytest.approx(exact.headline.estimate.overall.mean, abs=0.002)


def test_a_marker_seen_in_one_specimen_does_not_stop_the_folds():
    X, y = gaussian_sample()
    results = results_of(study_of(np.c_[X, np.arange(40) == 7], y, estimators=["loo"]))
    assert results.headline.is_refitted and results.classifiers["obc"].estimators["loo"].error < 0.3
