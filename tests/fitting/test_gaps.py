"""Specimens that lack values: the marginals, the fit, and that a gap is no evidence."""

import itertools
import warnings

import numpy as np
import pytest
from making import study_of
from scipy import special, stats

from bayesgui import InputError, OptimalBayesianClassifier, Prior, Study, analyze
from bayesgui._core.belief import Belief, ClassProbability
from bayesgui._core.bins import BinGrid
from bayesgui._core.completion import Completion
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart
from bayesgui._core.population import Population
from bayesgui._fitting.sample import Sample

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ff]inding")

COVARIANCE, SHIFT = np.array([[1, 0.7, 0], [0.7, 1, 0], [0, 0, 1]]), np.array([1.8, 0.6, 0])
GAUSSIAN_CLASSIFIERS = ["obc", "lda", "qda", "logistic", "ols", "svm", "knn", "tree"]


def gaussians(each, seed=0):
    labels = np.arange(2 * each) % 2
    points = np.random.default_rng(seed).multivariate_normal(np.zeros(3), COVARIANCE, 2 * each)
    return points + np.outer(labels, SHIFT), labels


def with_gaps(points, share=0.25, seed=0):
    is_lacking = np.random.default_rng(seed + 100).random(points.shape) < share
    is_lacking[is_lacking.all(axis=1), 0] = False
    return np.where(is_lacking, np.nan, points)


def quick(points, labels, classifier="obc", **options):
    return analyze(points, labels, classifiers=[classifier], estimators=[], **options)


def columns_of(points, labels=None):
    columns = {name: column.tolist() for name, column in zip(("IL6", "CRP", "TNF"), points.T, strict=True)}
    return columns if labels is None else columns | {"Group": np.where(labels, "disease", "control").tolist()}


@pytest.mark.parametrize("count", [7, 600])  # one by one, and gathered by pattern
@pytest.mark.parametrize("seed", range(3))
def test_marginals_are_scipys_in_any_units(count, seed):
    rng, units = np.random.default_rng(seed), np.array([1e-6, 1, 30, 1e7])
    roots = rng.standard_normal((2, 4, 6)) * units[:, None]
    scatters, means = roots @ roots.mT, rng.standard_normal((2, 4)) * units
    classes = tuple(map(NormalInverseWishart, means, (3.0, 9.0), scatters, (8.0, 15.5)))
    belief = Belief.single(GaussianModel(classes), ClassProbability(np.ones(2)))
    points = with_gaps(rng.standard_normal((count, 4)) * units, 0.4, seed)
    densities, scores = belief.densities.logarithms(points), Population(np.ones(2), means, scatters).log_scores(points)
    for (row, point), (label, own) in itertools.product(list(enumerate(points))[-25:], enumerate(classes)):
        known = ~np.isnan(point)
        offset, scale = (point - own.mean)[known] / units[known], np.log(units[known]).sum()
        scatter = (own.scatter / np.outer(units, units))[np.ix_(known, known)]
        student = stats.multivariate_t(
            shape=scatter * (1 + 1 / own.mean_weight) / own.tail_degrees, df=own.tail_degrees
        )
        assert densities[label, row] == pytest.approx(student.logpdf(offset) - scale)
        normal = stats.multivariate_normal(cov=scatter).logpdf(offset) + known.sum() * np.log(2 * np.pi) / 2
        assert scores[label, row] == pytest.approx(normal - scale)


def test_the_fit_reaches_the_greatest_likelihood_where_gaps_depend_on_another_marker():
    points = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 20_000)
    points[points[:, 0] > 0.5, 1] = np.nan
    _, (mean,), (scatter,) = Completion.of(points, np.zeros(len(points), int), 1).statistics
    line = stats.linregress(*points[~np.isnan(points[:, 1])].T)  # Anderson's closed form
    assert np.nanmean(points[:, 1]) < -0.35
    assert mean[1] == pytest.approx(line.intercept + line.slope * points[:, 0].mean(), abs=0.01)
    assert scatter[0, 1] / scatter[0, 0] == pytest.approx(line.slope, abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize(("classifier", "within"), [("obc", 0.02), ("lda", 0.02), ("qda", 0.02), ("logistic", 0.025)])
def test_a_probability_is_the_one_given_the_markers_that_are_there(classifier, within):
    points, labels = gaussians(2000)
    analysis, new = quick(with_gaps(points), labels, classifier), gaussians(100, seed=1)[0]
    for known in ([0, 2], [1, 2], [1]):
        slopes = np.linalg.solve(COVARIANCE[np.ix_(known, known)], SHIFT[known])
        chances = analysis.predict_proba(np.where(np.isin(range(3), known), new, np.nan))[:, 1]
        log_odds = (new[:, known] - SHIFT[known] / 2) @ slopes
        if classifier == "qda":  # whose calibration bends the log-odds
            slope = Sample.of(study_of(with_gaps(points), labels)).fit("qda").scorer.calibration.slope
            log_odds = slope * 2 * np.arcsinh(log_odds / 2)
        assert np.abs(chances - special.expit(log_odds)).mean() < within


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classifier", "prior"),
    [*((name, None) for name in GAUSSIAN_CLASSIFIERS), ("obc", "flat"), ("svm", "flat"), ("histogram", "binned")],
)
def test_every_classifier_calls_every_specimen_and_knows_how_well(classifier, prior):
    (points, labels), (new, truth) = gaussians(250), gaussians(1500, seed=1)
    analysis = quick(with_gaps(points), labels, classifier, prior=prior)
    result, error = analysis.to_dict(), np.mean(analysis.predict(with_gaps(new, seed=1)) != truth)
    assert sum(group["n"] for group in result["classes"].values()) == 500
    assert error < 0.33
    assert result["headline"]["error"] == pytest.approx(error, abs=0.07)
    assert result["gaps"]["error_if_complete"]["value"] == pytest.approx(
        np.mean(analysis.predict(new) != truth), abs=0.07
    )
    assert "with missing values like these" in result["headline"]["text"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "classifier", ["obc", "qda", *(pytest.param(name, marks=pytest.mark.slow) for name in ("knn", "tree"))]
)
def test_who_was_tested_does_not_pass_for_the_disease(classifier):
    def draw(each, rng):
        labels = np.arange(2 * each) % 2
        is_untested = rng.random(2 * each) < np.where(labels, 0.05, 0.7)
        return np.where(np.outer(is_untested, [0, 1, 1, 1]), np.nan, rng.standard_normal((2 * each, 4))), labels

    rng, errors = np.random.default_rng(0), []
    for _ in range(5):
        analysis, (new, truth) = quick(*draw(60, rng), classifier), draw(500, rng)
        errors.append(np.mean(analysis.predict(new) != truth))
        assert "gaps_follow_class" in [finding["code"] for finding in analysis.to_dict()["warnings"]]
    assert np.mean(errors) > 0.43  # the gaps alone would give 0.18


@pytest.mark.slow
def test_gaps_at_random_are_no_finding():
    points, labels = gaussians(60)
    findings = [quick(with_gaps(points, seed=seed), labels).to_dict()["warnings"] for seed in range(6)]
    assert "gaps_follow_class" not in str(findings)


def test_a_gap_does_not_count_as_a_measured_value():
    points, labels = gaussians(60)
    patchy = with_gaps(points, 0.4)
    worths = [
        quick(values, labels, prior="flat", trust_model=True)._analysed.results.posterior.gaussians[0].worth
        for values in (points, patchy)
    ]
    assert worths[0] == 120
    assert worths[1] == pytest.approx(np.sum(~np.isnan(patchy)) / 3, abs=1)


def test_a_stated_prior_is_not_outweighed_by_one_measurement():
    points, labels = gaussians(20)
    points[2:, 2], points[:2, 2] = np.nan, 4
    stated = {"mean_weight": 30, "degrees_of_freedom": 34, "scatter": (30 * COVARIANCE).tolist()}
    classes = {str(label): stated | {"mean": (label * SHIFT).tolist()} for label in (0, 1)}
    prior = Prior.from_dict({"model": "gaussian", "classes": classes})
    posterior = quick(points, labels, prior=prior)._analysed.results.posterior.gaussians[0]
    assert posterior.classes[0].mean[2] == pytest.approx(4 / 31, abs=0.1)


def test_the_order_of_the_rows_and_the_units_change_nothing():
    points, labels = gaussians(30)
    points, new, order = with_gaps(points), with_gaps(gaussians(20, 1)[0]), np.random.default_rng(0).permutation(60)
    units = np.array([1e-5, 1, 1e6])
    one = quick(points, labels, "logistic").predict_proba(new)
    other = quick(points[order] * units, labels[order], "logistic").predict_proba(new * units)
    assert one == pytest.approx(other, abs=1e-4)


def test_bins_share_a_specimen_among_those_that_it_could_be_in():
    grid = BinGrid((2, 3))
    numbers = grid.numbers(np.array([[0, 0], [0, 0], [0, 2], [0, np.nan], [np.nan, 1]]))[:, 0]
    assert [grid.possible_bins(number).tolist() for number in numbers[2:]] == [[2], [0, 1, 2], [1, 4]]
    counts = grid.expected_counts(numbers[:4], np.ones(6))
    assert counts == pytest.approx([2 + 0.5 * 3 / 6, 0.5 / 6, 1 + 0.5 * 2 / 6, 0, 0, 0], abs=1e-6)


def test_complete_only_is_the_analysis_of_the_complete_rows():
    points, labels = gaussians(40)
    points = with_gaps(points)
    is_whole, strict = ~np.isnan(points).any(axis=1), quick(points, labels, complete_only=True)
    assert (
        strict.to_dict()["headline"]["error"]
        == quick(points[is_whole], labels[is_whole]).to_dict()["headline"]["error"]
    )
    with pytest.warns(UserWarning, match="gets no call"):
        assert [call is not None for call in strict.predict(points)] == is_whole.tolist()


def test_a_marker_that_a_class_lacks_and_a_specimen_with_no_value_are_left_out():
    points, labels = gaussians(20)
    points[labels == 0, 1], points[5] = np.nan, np.nan
    result = quick(points, labels).to_dict()
    assert result["features"] == ["1", "3"]
    assert [decision["code"] for decision in result["decisions"]] == ["unmeasured"]
    assert [skipped["row"] for skipped in result["skipped"]] == [6]
    points[labels == 1, ::2] = np.nan
    with pytest.raises(InputError, match="No marker in use was measured in every class"):
        quick(points, labels)


def test_the_best_marker_is_chosen_though_many_lack_it():
    rng, labels = np.random.default_rng(0), np.arange(80) % 2
    points = rng.standard_normal((80, 30)) + np.outer(labels, 2.5 * (np.arange(30) == 7))
    points[:30, 7] = np.nan
    result = quick(points, labels, select_top=3).to_dict()
    assert "8" in result["features"]
    assert sum(group["n"] for group in result["classes"].values()) == 80


@pytest.mark.parametrize("classifier", ["obc", "tree"])
def test_a_lock_calls_and_advises_as_the_study_did(classifier, tmp_path):
    study = Study.open(columns_of(*gaussians(100)), classifiers=[classifier], estimators=[])
    new = columns_of(np.array([[np.nan, 0.3, np.nan], [0.9, np.nan, np.nan], [0.9, 0.3, 0.1]]))
    before = study.predict(new)
    study.lock().save(tmp_path / "s.bayes")
    assert Study.open(tmp_path / "s.bayes").predict(new) == before
    assert before["missing"] == ["IL6; TNF", "CRP; TNF", ""]
    assert before["measure_next"] == ["IL6", "CRP", None]  # CRP tells little alone, but much beside IL6


def test_panels_and_validation_keep_every_specimen():
    (points, labels), (new, truth) = gaussians(40), gaussians(25, seed=1)
    points[::4, 1], new[::2, 0] = np.nan, np.nan
    points[1::4, 1] = np.nan
    result = quick(points, labels, panels={"two": [0, 1], "lone": [1]}, test=(new, truth)).to_dict()
    assert [panel["n"] for panel in result["panels"]] == [80, 40]
    assert result["comparisons"][0]["n"] == 40
    assert result["validation"]["n"] == 50


def test_the_estimator_takes_nan():
    points, labels = gaussians(50)
    points = with_gaps(points)
    chances = OptimalBayesianClassifier().fit(points, labels).predict_proba(points)
    assert chances == pytest.approx(Sample.of(study_of(points, labels)).model.posterior.probabilities(points))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_any_patchy_table_gives_every_result_or_a_refusal_in_words(seed, tmp_path):
    rng = np.random.default_rng(seed)
    count, size, classes = rng.choice([9, 24, 60]), rng.integers(2, 6), rng.integers(2, 4)
    labels = np.arange(count) % classes
    points = np.exp(rng.standard_normal((count, size)) + labels[:, None])
    points[rng.random(points.shape) < rng.uniform(0.05, 0.7, size)] = np.nan
    table = {f"M{at}": column.tolist() for at, column in enumerate(points.T)}
    table |= {
        "Smear": rng.choice(["red", "blue", "grey", ""], count).tolist(),
        "Age": rng.integers(30, 80, count).tolist(),
    }
    options = [{}, {"prior": "binned"}, {"cut_off": "youden", "grey_zone": (0.9, 0.9)}, {"trust_model": True}][seed % 4]
    features = [name for name in table if name != "Age"][: 2 if seed % 4 == 1 else None]
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        try:
            study = Study.open(
                table | {"Group": [f"class {label}" for label in labels]},
                features=features,
                classifiers=[GAUSSIAN_CLASSIFIERS[seed % 8], "obc"],
                estimators=["cv", "bolstered", "validation"],
                **options,
            )
            result = study.analyze().to_dict(["roc", "roles", "markers", "history", "sensitivity", "sizes", "forecast"])
        except InputError as error:
            assert count == 9 or "does not vary" in str(error)
            return
        study.export(report=tmp_path / "r.html", supplement=tmp_path / "s.html", numbers=tmp_path / "n.xlsx")
    assert 0 < result["headline"]["error"] < 1
    assert "Missing values" in (tmp_path / "r.html").read_text("utf-8")
    assert " nan" not in (tmp_path / "r.html").read_text("utf-8") + (tmp_path / "s.html").read_text("utf-8")
