import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from scipy import stats
from sklearn.metrics import roc_auc_score

from bayesgui import analyze
from bayesgui._analysis.single_markers import markers
from bayesgui._editing.cut_offs_and_panels import set_panel, use_alone
from bayesgui._jobs import finished
from bayesgui._presenting.charts.accuracy import panel_chart
from bayesgui._presenting.json_extras import extra_to_json
from bayesgui._presenting.marker_tables import marker_table
from bayesgui._study import edits

QUICK = {"classifiers": ["obc"], "estimators": []}


def test_markers_cover_every_feature_in_order_of_auc_with_their_false_discovery_rate():
    X, y = gaussian_sample(20, 8, 0)
    X = np.exp(X + np.outer(y, [0, -2, 1, 0, 0, 0, 0, 0]))
    X[:, 6], X[y == 1, 7] = 3, np.nan
    found = finished(markers(edits.use_features(study_of(X, y), [0])))
    rows = extra_to_json(found)
    assert [(row["name"], row["positive_when"]) for row in rows[:2]] == [("Marker 2", "below"), ("Marker 3", "above")]
    assert rows[0]["fold_change"] == pytest.approx(np.median(X[y == 1, 1]) / np.median(X[y == 0, 1]))
    assert [row["q"] for row in rows[:7]] == pytest.approx(
        stats.false_discovery_control([row["p"] for row in rows[:7]])
    )
    assert (rows[6]["auc"], rows[6]["cut_off"], rows[7]["auc"]) == (0.5, None, None)
    assert marker_table(found).rows[7][:2] == ("Marker 8", "–")


def test_skew_cannot_fool_the_ranking():
    X, y = gaussian_sample(30, 2, 0)
    X = np.column_stack([X[:, 0] + 0.9 * y, np.exp(4 * (X[:, 1] + 2 * y))])
    study = study_of(X, y, select_top=1)
    assert results_of(study).features == ["Marker 2"]


def test_picking_a_marker_from_the_table_counts_as_selection():
    study = edits.use_features(study_of(*gaussian_sample(20, 200, 0)), [0])
    best = finished(markers(study))
    results = results_of(use_alone(study, int(best.features[0])))
    assert best.statistics.auc[0] > 0.72 and results.selected_from == 200 and results.lead == "cut_off"
    assert results.diagnostics["auc"].interval[0] < 0.5 and results.headline.estimate.overall.mean > 0.35


def test_two_single_markers_get_delongs_paired_test_on_the_specimens_that_have_both():
    X, y = gaussian_sample(25, 2, 1.5)
    X[:, 1] -= 2 * X[:, 0]  # and so it falls with the disease
    X[:3, 0] = X[3:7, 1] = np.nan
    panels = results_of(set_panel(set_panel(study_of(X, y), "a", [0]), "b", [1])).panels
    (got,), scores, sick = panels.comparisons, X[7:] * [1, -1], y[7:] == 1
    wins = (scores[sick][:, None] > scores[~sick]).astype(float) @ [1, -1]
    spread = np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
    assert [each.size for each in (*panels.results, got)] == [47, 46, 43]
    assert got.auc_difference.value == pytest.approx(
        roc_auc_score(sick, scores[:, 0]) - roc_auc_score(sick, scores[:, 1])
    )
    assert got.auc_difference.interval == pytest.approx(stats.norm.interval(0.95, wins.mean(), spread))
    assert (got.p, got.chance_of_higher_auc) == pytest.approx(
        (2 * stats.norm.sf(abs(wins.mean()) / spread), stats.norm.cdf(wins.mean() / spread))
    )


@pytest.mark.slow
def test_the_differences_between_fitted_panels_hold_the_truth():
    def draw(each, seed):
        X, y = gaussian_sample(each, 5, 0, seed=seed)
        return X + np.outer(y, [1, 0, 1, 0, 0]), y

    (fresh, truth), held, panels = draw(3000, 99), [], {"all": [0, 1, 2, 3, 4], "few": [0, 1]}
    for seed in range(20):
        X, y = draw(30, seed)
        (got,) = analyze(X, y, classifiers=["lda"], estimators=[], panels=panels).to_dict()["comparisons"]
        fits = {name: analyze(X[:, each], y, classifiers=["lda"], estimators=[]) for name, each in panels.items()}
        areas = [roc_auc_score(truth, fits[name].predict_proba(fresh[:, each])[:, 1]) for name, each in panels.items()]
        errors = [np.mean(fits[name].predict(fresh[:, each]) != truth) for name, each in panels.items()]
        for key, (first, second) in {"auc_difference": areas, "error_difference": errors}.items():
            held.append(got[key]["interval"][0] <= first - second <= got[key]["interval"][1])
            assert np.ptp(got[key]["interval"]) < 0.4
    assert np.mean(held) >= 0.9


def test_a_lone_panel_meets_the_markers_in_use_whose_figures_are_the_headlines():
    got = analyze(*gaussian_sample(20, 40), **QUICK, select_top=2, panels={"first": [0]}).to_dict()
    assert [each["name"] for each in got["panels"]] == ["Main panel", "first"]
    assert (got["panels"][0]["auc"], got["panels"][0]["error"]) == (got["diagnostics"]["auc"], got["headline"]["error"])


def test_a_panel_that_cannot_be_assessed_says_why_and_spares_the_others():
    X, y = gaussian_sample(15, 3)
    X[:, 2] = 1
    study = edits.use_features(study_of(X, y), [0, 1])
    for name, features in {"a": [0], "flat": [2], "b": [1]}.items():
        study = set_panel(study, name, features)
    panels = results_of(study).panels
    assert [(each.first, each.second) for each in panels.comparisons] == [("a", "b")] and "'flat'" in panels.problems[0]


@pytest.mark.slow
def test_the_error_of_a_panel_of_one_is_the_headline_of_keeping_the_best():
    X, y = gaussian_sample(15, 4)
    rows = analyze(X, y, **QUICK).to_dict("sizes")["sizes"]["rows"]
    assert [row["kept"] for row in rows] == [1, 2, 3, 4]
    assert rows[0]["error"] == analyze(X, y, **QUICK, select_top=1).to_dict()["headline"]["error"]


def test_panels_curves_are_on_the_specimens_that_all_can_use():
    X, y = gaussian_sample(30)
    X[:20, 1] = np.nan
    study = set_panel(set_panel(edits.use_features(study_of(X, y), [0]), "one", [0]), "other", [1])
    panels = results_of(study).panels
    assert [each.auc for each in panels.curves] == pytest.approx([roc_auc_score(y[20:], each) for each in X[20:].T])
    assert "n = 40" in panel_chart(panels).caption and panels.results[0].size == 60
