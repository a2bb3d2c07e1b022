import json

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from scipy import stats
from sklearn.metrics import roc_auc_score

from bayesgui import InputError, analyze
from bayesgui._assessing.resampling import Folds, Refittable, splits_of
from bayesgui._editing.cut_offs_and_panels import set_cut_off
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import returned
from bayesgui._presenting.warning_words import message_of
from bayesgui._study import edits
from bayesgui._study.settings import CutOffRule

QUICK = {"classifiers": ["obc"], "estimators": []}
VALUES, SICK = np.array([[1, 2, 3, 4, 6, 5, 7, 8, 9, 10.0]]).T, np.repeat([0, 1], 5)


def found(X, y, extras=(), **options):
    return json.loads(json.dumps(analyze(X, y, **QUICK, **options).to_dict(extras), allow_nan=False))


@pytest.mark.slow
@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("scale", [1, -1, 1e-9, 1e9])
@pytest.mark.parametrize(("way", "value"), [("sensitivity=1", (6.5, 4.5)), ("specificity=100%", (4.5, 6.5))])
def test_a_cut_off_lies_midway_in_real_units_whatever_the_direction(way, value, scale, positive):
    got = found(VALUES * scale, SICK, cut_off=way, positive_class=positive)["cut_off"]
    assert got["value"] == pytest.approx(value[positive] * scale)
    assert got["positive_when"] == ("above" if (scale > 0) == positive else "below")
    assert sorted(got["counts"].values()) == [0, 1, 4, 5]


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("logged", [False, True])
def test_a_specimen_exactly_at_a_typed_cut_off_is_negative(positive, logged):
    X = 10.0 ** (VALUES - 5) if logged else VALUES - 5
    analysis = analyze(X, SICK, **QUICK, cut_off=X[5, 0], positive_class=positive)
    assert bool(analysis.to_dict()["prior"]["log_features"]) == logged
    assert analysis.predict(X[[3, 5, 4]]).tolist() == [0, 1 - positive, 1]


def test_a_rate_that_no_cut_off_reaches_is_warned_of():
    X = np.where(np.arange(10)[:, None] == 9, 0.1, VALUES)
    got = found(X, SICK, cut_off="sensitivity=0.9")
    assert 0 < got["cut_off"]["value"] < 0.1 and got["cut_off"]["counts"] == {"tp": 5, "fn": 0, "fp": 5, "tn": 0}
    assert "cut_off_beyond" in [each["code"] for each in got["warnings"]]


@pytest.mark.parametrize("classes", [2, 3])
def test_a_panel_is_cut_on_its_probability_and_one_class_against_the_rest(classes):
    X, y = gaussian_sample(20, classes=classes)
    analysis = analyze(X, y, **QUICK, cut_off="sensitivity=0.95", positive_class=1)
    cut_off, chances, called = analysis.to_dict()["cut_off"], analysis.predict_proba(X), analysis.predict(X)
    assert ((called == 1) == (chances[:, 1] > cut_off["value"])).all() and cut_off["counts"]["tp"] in (19, 20)
    assert (called[called != 1] == (chances * [1, 0, 1][:classes]).argmax(axis=1)[called != 1]).all()
    assert cut_off["counts"]["fp"] == np.sum(chances[y != 1, 1] >= np.sort(chances[y == 1, 1])[1])


def test_the_cut_off_of_least_cost_is_that_of_a_search():
    X, y = gaussian_sample(30, 1, 1.5)
    for options, weights in [
        ({"cut_off": "costs"}, (5, 1)),
        ({"cut_off": "prevalence", "prevalence": 0.1}, (0.5, 0.9)),
    ]:
        counts = found(X, y, costs={1: {0: 5}}, **options)["cut_off"]["counts"]
        costs = [np.dot(weights, [np.sum(X[y == 1] <= cut), np.sum(X[y == 0] > cut)]) for cut in np.sort(X[:, 0])[:-1]]
        assert np.dot(weights, [counts["fn"], counts["fp"]]) == pytest.approx(min(costs))


def test_every_fold_chooses_its_own_cut_off():
    X, y = gaussian_sample(15, 1, 1)
    sample = Sample.of(set_cut_off(study_of(X, y), CutOffRule("sensitivity", 1)))
    folds = returned(Refittable.of(sample, "cut_off").out_of_fold(Folds(5))).folds
    for fold, (training, _) in zip(folds, splits_of(sample, Folds(5)), strict=True):
        values = X[training, 0]
        lowest = values[y[training] == 1].min()
        assert fold.fitted.cut_off.value == pytest.approx((lowest + values[values < lowest].max()) / 2)


@pytest.mark.slow
@pytest.mark.parametrize("rule", [CutOffRule("youden"), CutOffRule("sensitivity", 0.9)])
def test_a_chosen_cut_off_is_not_flattered(rule):
    errors, counted, held = [], [], []
    for seed in range(40):
        results = results_of(set_cut_off(study_of(*gaussian_sample(25, 1, 1, seed=seed)), rule))
        cut = results.cut_off.value
        for name, truth in {"sensitivity": stats.norm.sf(cut - 1), "specificity": stats.norm.cdf(cut)}.items():
            errors.append(results.diagnostics[name].value - truth)
            counted.append(results.counted[name].value - truth)
            held.append(results.diagnostics[name].interval[0] <= truth <= results.diagnostics[name].interval[1])
    assert abs(np.mean(errors)) < 0.02 < np.mean(counted) - np.mean(errors) and np.mean(held) >= 0.92


def test_the_allowance_for_choosing_is_a_bootstrap_of_the_choice():
    X, y = gaussian_sample(25, 1, 1)
    rng, x, flattery = np.random.default_rng(0), X[:, 0], []

    def hits(rows, cuts):
        return ((x[rows] > cuts[:, None]) == y[rows]).mean(axis=1)

    for _ in range(600):
        rows = np.concatenate([rng.choice(np.flatnonzero(y == label), 25) for label in (0, 1)])
        cuts = np.convolve(np.unique(x[rows]), [0.5, 0.5], "valid")
        best = cuts[[hits(rows, cuts).argmax()]]
        flattery.append(hits(rows, best) - hits(np.arange(50), best))
    refittable = Refittable.of(Sample.of(set_cut_off(study_of(X, y), CutOffRule("youden"))), "cut_off")
    assert (refittable.confusion - refittable.corrected_confusion).trace() / 50 == pytest.approx(
        np.mean(flattery), abs=0.012
    )


def test_a_value_picked_by_eye_is_allowed_for_and_a_typed_one_is_not():
    study = study_of(*gaussian_sample(25, 1, 1.5))
    value = results_of(set_cut_off(study, CutOffRule("youden"))).cut_off.value
    typed, dragged = (results_of(set_cut_off(study, CutOffRule("value", value, by_eye=each))) for each in (False, True))
    assert typed.two_by_two == dragged.two_by_two
    assert dragged.headline.estimate.overall.mean > typed.headline.estimate.overall.mean + 0.005


def test_a_value_is_never_applied_to_another_marker():
    study = set_cut_off(edits.use_features(study_of(*gaussian_sample()), [0]), CutOffRule("value", 0.7))
    for features in ([1], [0, 1]):
        results = results_of(other := edits.use_features(study, features))
        (warning,) = [each for each in results.warnings if each.code == "cut_off_unused"]
        assert results.cut_off is None and "Marker 1 alone" in message_of(warning)
        assert results_of(warning.remedy.edit(other)).lead == "cut_off"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"cut_off": 7.4}, "probability from 0 to 1"),
        ({"cut_off": "sensitivity=90"}, "share such as 0.9"),
        ({"cut_off": "best"}, "Give youden"),
        ({"cut_off": "nan"}, "finite"),
        ({"cut_off": "prevalence"}, "needs that prevalence"),
        ({"prevalence": 2}, "below 1"),
        ({"panels": {"a": [5]}}, "no column 5"),
        ({"panels": {"a": []}}, "at least one marker"),
    ],
)
def test_what_cannot_be_meant_is_refused(options, reason):
    with pytest.raises(InputError, match=reason):
        analyze(*gaussian_sample(), **options)


@pytest.mark.parametrize("cut_off", [None, "youden", "costs"])
def test_a_prevalence_changes_the_predictive_values_and_moves_no_threshold(cut_off):
    X, y = gaussian_sample(40)
    plain, rare = (found(X, y, cut_off=cut_off, prevalence=each) for each in (None, 0.02))
    assert plain["headline"] == rare["headline"] and plain["counted"]["counts"] == rare["counted"]["counts"]
    for part in (rare["diagnostics"], rare["counted"]):
        hit, clear = part["sensitivity"]["value"], part["specificity"]["value"]
        assert part["positive_predictive_value"]["value"] == pytest.approx(
            hit * 0.02 / (hit * 0.02 + (1 - clear) * 0.98)
        )
        assert part["negative_predictive_value"]["value"] == pytest.approx(
            clear * 0.98 / (clear * 0.98 + (1 - hit) * 0.02)
        )
        assert part["negative_likelihood_ratio"]["value"] == pytest.approx((1 - hit) / clear)
        for measure in (part[name] for name in part if name.endswith(("value", "ratio"))):
            # With no false positive, a counted ratio is infinite, which JSON writes as null.
            value, low, high = (np.inf if each is None else each for each in (measure["value"], *measure["interval"]))
            assert low <= value <= high and low < high


def test_the_table_of_all_thresholds_counts_as_a_loop_would():
    X, y = gaussian_sample(12, 1, -1)
    table = found(X := X.round(1), y, ["thresholds"])["thresholds"]
    assert table["positive_when"] == "below" and len(table["rows"]) == len(np.unique(X)) - 1
    for row in table["rows"]:
        assert list(row["counts"].values()) == [
            np.sum((y == a) & ((X[:, 0] < row["value"]) == b)) for a in (1, 0) for b in (1, 0)
        ]


@pytest.mark.slow
def test_the_best_of_many_noise_features_have_an_auc_of_a_half():
    everything = [found(*gaussian_sample(20, 500, 0, seed=seed), ["roc"], select_top=3) for seed in range(5)]
    areas = [
        [
            each["diagnostics"]["auc"]["value"],
            *(each["roc"][key]["auc"] for key in ("expected", "observed", "bayesian")),
        ]
        for each in everything
    ]
    assert np.mean(areas, axis=0) == pytest.approx(0.5, abs=0.1) and everything[0]["counted"]["auc"] is None


@pytest.mark.slow
def test_the_auc_of_a_fitted_panel_is_that_of_new_specimens():
    errors, flattery, held = [], [], []
    fresh, truth = gaussian_sample(1500, 6, 1.2, seed=99)
    for seed in range(30):
        analysis = analyze(*gaussian_sample(20, 6, 1.2, seed=seed), classifiers=["lda"], estimators=[])
        real, got = roc_auc_score(truth, analysis.predict_proba(fresh)[:, 1]), analysis.to_dict()
        errors.append(got["diagnostics"]["auc"]["value"] - real)
        flattery.append(got["counted"]["auc"]["value"] - real)
        held.append(got["diagnostics"]["auc"]["interval"][0] <= real <= got["diagnostics"]["auc"]["interval"][1])
    assert abs(np.mean(errors)) < 0.04 < 0.08 < np.mean(flattery) and np.mean(held) >= 0.9


def test_calibration_is_of_held_out_specimens():
    overfitted = analyze(*gaussian_sample(30, 15, 1.5), classifiers=["lda"], estimators=[]).to_dict("calibration")
    assert overfitted["calibration"]["slope"]["interval"][1] < 1
    sound = found(*gaussian_sample(300, 2, 1.5), ["calibration"])["calibration"]
    assert (
        sound["slope"]["interval"][0] < 1 < sound["slope"]["interval"][1]
        and sum(each["n"] for each in sound["groups"]) == 600
    )
    assert np.mean([abs(each["predicted"] - each["observed"]["value"]) for each in sound["groups"]]) < 0.06
