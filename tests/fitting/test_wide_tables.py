import numpy as np
import pytest
import scipy

from bayesgui import Study, analyze
from bayesgui._core.shrinkage import least_redundant
from bayesgui._core.tempering import Tempering
from bayesgui._fitting.sample import Sample
from bayesgui._study import edits

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ff]inding")
QUICK = {"classifiers": ["obc"], "estimators": []}


def draw(count, shifts, seed=0):
    labels = np.arange(count) % 2
    return np.random.default_rng(seed).standard_normal((count, len(shifts))) + np.outer(labels, shifts), labels


def table_of(values, labels):
    markers = {f"m{at}": column.round(3) for at, column in enumerate(values.T)}
    return {"id": [f"s{row}" for row in range(len(labels))], "class": labels, **markers}


@pytest.mark.parametrize("shifts", [np.r_[2, 2, np.zeros(498)], np.r_[np.full(200, 0.4), np.zeros(100)]])
def test_a_signal_is_found_whether_it_is_in_two_markers_or_spread_thin(shifts):
    analysis, (new, truth) = analyze(*draw(60, shifts), **QUICK), draw(1000, shifts, 1)
    error, (low, high) = np.mean(analysis.predict(new) != truth), analysis.to_dict()["headline"]["interval"]
    assert error < 0.14
    assert low <= error <= high


@pytest.mark.slow
def test_noise_claims_nothing_and_gives_no_sure_probability():
    analyses = [analyze(*draw(40, np.zeros(300), seed), **QUICK) for seed in range(5)]
    new = draw(200, np.zeros(300), 9)[0]
    assert np.mean([analysis.to_dict()["headline"]["error"] for analysis in analyses]) > 0.43
    assert np.mean([np.abs(analysis.predict_proba(new) - 0.5) for analysis in analyses]) < 0.12


def test_a_locked_signature_calls_specimens_with_gaps_as_before(tmp_path):
    shifts, names = np.r_[3, np.full(79, 0.2)], np.array(["control", "disease"])
    (values, labels), new = draw(40, shifts), draw(6, shifts, 1)[0]
    new[0, :3] = np.nan
    study, unknown = Study.open(table_of(values, names[labels]), **QUICK), table_of(new, [""] * 6)
    study.lock().save(tmp_path / "wide.bayes")
    predicted = Study.open(tmp_path / "wide.bayes").predict(unknown)
    assert predicted == study.predict(unknown)
    assert predicted["measure_next"][0] == "m0"


@pytest.mark.slow
def test_markers_that_say_the_same_do_not_fill_the_panel():
    values, labels = draw(100, np.r_[2, 1.5, np.zeros(6)])
    values[:, 2:6] = values[:, :1] + 0.1 * values[:, 2:6]
    assert least_redundant(values, labels)[1] == 1
    assert "2" in analyze(values, labels, select_top="panel", **QUICK).to_dict()["features"][:2]
    assert "2" not in analyze(values, labels, select_top=4, **QUICK).to_dict()["features"]


@pytest.mark.slow
def test_the_panel_that_is_marked_is_the_one_that_is_taken():
    sample = draw(60, np.r_[2, 2, 2, np.zeros(77)])
    result = analyze(*sample, **QUICK).to_dict(["sizes", "markers"])
    sizes = result["sizes"]
    assert sum(row["chosen_share"] for row in result["markers"]) == pytest.approx(len(sizes["panel"]))
    assert sizes["rows"][-1]["kept"] == 80
    assert sizes["panel"] == analyze(*sample, select_top="panel", **QUICK).to_dict()["features"]
    assert len(sizes["panel"]) <= 4


@pytest.mark.slow
@pytest.mark.parametrize("spread_over", [2, 12])
def test_no_smaller_panel_is_shown_to_do_as_well_as_the_one_that_is_marked(spread_over):
    effects = np.r_[np.full(spread_over, 2 / np.sqrt(spread_over)), np.zeros(60 - spread_over)]
    sizes = analyze(*draw(50, effects), **QUICK).to_dict(["sizes"])["sizes"]
    errors = {row["kept"]: row["error"] for row in sizes["rows"][:-1]}
    marked = errors[size := len(sizes["panel"])]
    assert all(error > marked for kept, error in errors.items() if kept < size)
    assert marked < min(errors.values()) + 0.05


@pytest.mark.parametrize(("shifts", "taken"), [(np.r_[np.ones(12), np.zeros(48)], 1), (np.r_[4, np.zeros(59)], 10)])
def test_a_fold_of_a_small_panel_may_choose_fewer_markers_and_never_more(shifts, taken):
    sample = Sample.of(edits.take_small_panel(Study.open(table_of(*draw(60, shifts)))._snapshot, taken))
    assert len(sample.features) == taken
    assert len(sample.part(np.arange(50)).features) == 1


def test_markers_that_are_named_take_the_place_of_a_small_panel():
    study = edits.take_small_panel(Study.open(table_of(*draw(60, np.ones(8))))._snapshot, 3)
    assert Sample.of(edits.use_features(study, [1, 2])).feature_names == ["m1", "m2"]


def test_luck_is_not_stable():
    rows = analyze(*draw(60, np.r_[2.5, np.zeros(199)]), select_top=3, **QUICK).to_dict(["markers"])["markers"]
    shares = sorted((row["chosen_share"] for row in rows), reverse=True)
    assert shares[0] == 1
    assert shares[1] < 0.6
    assert sum(shares) == pytest.approx(3)


def test_a_marker_that_is_imprecise_in_the_qcs_is_left_out_and_they_get_no_calls():
    values, labels = draw(30, [1, 1, 1])
    qcs = np.array([[10, 10, 4], [11, 10.5, 10], [9, 9.5, 16], [10, 10, 10]])
    names = [*np.array(["control", "disease"])[labels], *["QC"] * 4]
    study = Study.open(table_of(np.vstack([values + 10, qcs]), names), **QUICK)
    result = (analysis := study.analyze()).to_dict(["markers"])
    cvs = {row["name"]: row["qc_cv"] for row in result["markers"]}
    assert [cvs[name] for name in ("m0", "m1", "m2")] == pytest.approx(scipy.stats.variation(qcs, ddof=1))
    assert result["features"] == ["m0", "m1"]
    assert analysis.table("predictions")["predicted"][30:] == [None] * 4
    assert len(study.with_options(answers={"imprecise_markers": "no"}).analyze().to_dict()["features"]) == 3


def test_calibration_finds_the_slope_that_made_the_classes():
    rng = np.random.default_rng(0)
    log_odds = 4 * rng.standard_normal(4000)
    labels = (rng.random(4000) < scipy.special.expit(0.6 * log_odds)) * 1
    assert Tempering.fit(np.array([0 * log_odds, log_odds]), labels, False).slope == pytest.approx(0.6, abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["obc", "lda", "qda", "logistic"])
def test_calls_agree_with_calibrated_probabilities_under_costs(name):
    (values, labels), new = draw(40, [1, 0.5, 0]), draw(500, [1, 0.5, 0], 1)[0]
    analysis = analyze(values, labels, classifiers=[name], estimators=[], costs={1: {0: 4}})
    assert np.array_equal(analysis.predict(new), analysis.predict_proba(new)[:, 1] > 0.2)


def test_a_linear_classifiers_equation_gives_its_calibrated_probability():
    (values, labels), new = draw(40, [1, 0.5]), draw(20, [1, 0.5], 1)[0]
    analysis = analyze(values, labels, classifiers=["lda"], estimators=[], positive_class=1)
    score = analysis.to_dict()["classifiers"]["lda"]["equation"]["for"]["1"]
    log_odds = score["intercept"] + new @ list(score["coefficients"].values())
    assert analysis.predict_proba(new)[:, 1] == pytest.approx(scipy.special.expit(log_odds))
