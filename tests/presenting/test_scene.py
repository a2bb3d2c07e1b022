from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, study_of
from matplotlib.path import Path
from msgspec import structs
from scipy import stats

from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished
from bayesgui._presenting.charts.scene import draw_scene, main_chart
from bayesgui._presenting.charts.specimens import dot_chart
from bayesgui._presenting.charts.view import Framing, View
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior
from bayesgui._study.study import Study


def scene_of(study, **changes):
    scene = finished(draw_scene(study, replace(View.of(study, study.used_features), **changes)))
    return scene, {mark.label.split(" (")[0]: mark for mark in scene.marks}


def vertices(line):
    return np.column_stack([line.x, line.y])[~np.isnan(line.x)]


def test_the_boundary_lies_where_the_classes_are_equally_likely_in_the_users_units():
    X, y = gaussian_sample(30)
    study = study_of(np.exp(X), y)
    scene, marks = scene_of(study, x_range=(1, 6), y_range=(1, 6))
    model, points = Sample.of(study).model, vertices(marks["OBC"])
    assert model.logged_features
    assert model.posterior.probabilities(model.scale.forward(points))[:, 1] == pytest.approx(0.5, abs=0.002)
    assert scene.probabilities_at(*points[len(points) // 2]) == pytest.approx([0.5, 0.5], abs=0.002)


@pytest.mark.parametrize("layer", ["Effective densities", "Fitted densities"])
def test_an_outline_holds_nine_tenths_of_its_class(layer):
    study = study_of(*gaussian_sample(2000), prior=FlatPrior())
    outline = vertices(scene_of(study, hidden=frozenset())[1][layer])
    outer = outline[np.hypot(*outline.T) > 1.7]
    assert Path(outer).contains_points(stats.norm.rvs(size=(4000, 2), random_state=0)).mean() == pytest.approx(
        0.9, abs=0.02
    )


def test_with_more_features_the_boundary_is_a_slice_and_the_marks_use_them_all():
    X, y = gaussian_sample(30, 3, distance=0)
    X[:, 2] += 12 * y
    scene, _ = scene_of(study_of(X, y))
    assert "slice" in scene.notes[0] and not len(scene.misclassified)


def test_other_classifiers_still_draw_when_the_posterior_is_improper():
    study = study_of(
        [[1, 1], [2, 3], [5, 5], [7, 4]], [0, 0, 1, 1], prior=FlatPrior(), classifiers=["obc", "lda", "qda"]
    )
    scene, marks = scene_of(study)
    assert set(marks) == {"LDA"} and [note.split()[0] for note in scene.notes] == ["OBC", "QDA"]


def test_least_squares_leaves_the_unit_interval_and_logistic_regression_does_not():
    _, marks = scene_of(study_of(*gaussian_sample(30, 1, 3), classifiers=["ols", "logistic"]))
    squares, logistic = marks["Least squares: P(disease | x)"].y, marks["Logistic: P(disease | x)"].y
    assert np.nanmin(squares) < 0 <= logistic.min() and logistic.max() <= 1 < np.nanmax(squares)


def framed_scene(study, **changes):
    return finished(draw_scene(study, replace(View.of(study, study.used_features), **changes), Framing()))


def test_the_best_pair_is_one_that_separates_together_and_not_two_copies_of_one_marker():
    X, y = gaussian_sample(100, 6, distance=0)
    X[:, 1] += 2.2 * y
    X[:, 2] = X[:, 1] + 0.05 * X[:, 2]
    X[:, 4] += 1.5 * y
    assert framed_scene(study_of(X, y)).view.features in [(1, 4), (2, 4)]


def test_a_logged_feature_gets_a_log_axis_and_no_boundary_through_negative_values():
    X, y = gaussian_sample(40)
    X[:, 0] = np.exp(2 * X[:, 0])
    X[X[:, 0] < 0.1, 0] = 0
    scene = framed_scene(study := study_of(X, y))
    (boundary,) = (mark for mark in scene.marks if mark.label == "OBC")
    assert scene.view.logged == [True, False] and scene.view.x_range[0] < 0 <= np.nanmin(boundary.x) + 1e-12
    model, points = Sample.of(study).model, vertices(boundary)
    assert model.posterior.probabilities(model.scale.forward(points))[:, 1] == pytest.approx(0.5, abs=0.005)
    assert scene.probabilities_at(*points[len(points) // 2]) == pytest.approx([0.5, 0.5], abs=0.005)


def test_a_slice_follows_a_correlated_feature_that_is_out_of_view():
    X, y = gaussian_sample(60, 3, distance=5)
    X[:, 2] = X[:, 0] + X[:, 1] + 0.05 * X[:, 2] * (1 + y)
    scene, _ = scene_of(study_of(X, y))
    shaded_as = np.array([scene.probabilities_at(*point).argmax() for point in X[:, :2]])
    assert (shaded_as == y).mean() > 0.93


@pytest.mark.parametrize(("classes", "classifier"), [(2, "obc"), (3, "obc"), (2, "svm"), (3, "qda")])
def test_in_the_score_view_the_ringed_points_are_exactly_those_beyond_the_line(classes, classifier):
    X, y = gaussian_sample(40, 5, 1.5, classes)
    study = study_of(np.exp(X), y, classifiers=[classifier], costs={"disease": {"control": 3}})
    scene = framed_scene(study, kind="score")
    scores = scene.placement(study).positions[:, 1]
    wrong_side = (scores > 0) != (y == 1) if classes == 2 else scores < 0
    assert wrong_side.sum() > 5 and np.flatnonzero(wrong_side).tolist() == scene.misclassified.tolist()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_discriminant_directions_show_what_no_pair_does(classes):
    X, y = gaussian_sample(60, 16, 5, classes)
    study = study_of(X * np.logspace(-3, 3, 16), y, classifiers=["lda"])
    scene = framed_scene(study, kind="directions")
    positions = scene.placement(study).positions
    shaded_as = np.array([scene.probabilities_at(*point).argmax() for point in positions])
    pair = framed_scene(study)
    in_a_pair = np.array([pair.probabilities_at(*point).argmax() for point in pair.placement(study).positions])
    assert (shaded_as == y).mean() > 0.97 > 0.9 > (in_a_pair == y).mean()
    assert "new ones will separate less well" in scene.notes[0]


def test_a_dot_plot_shows_every_value_apart_with_the_medians_of_those_that_count():
    study = study_of([[1], [2], [2], [2], [900], [10], [30], [np.nan]], [0, 0, 0, 0, 0, 1, 1, 1])
    chart = dot_chart(edits.exclude(study, [5], "haemolysed"), 0, logged=True)
    controls, marks = chart.marks[0], {mark.label: mark for mark in chart.marks}
    assert controls.y.tolist() == [1, 2, 2, 2, 900] and len(set(controls.x[1:4])) == 3 and abs(controls.x).max() < 0.5
    assert vertices(marks["Median"])[:, 1].tolist() == [2, 2, 30, 30] and marks["excluded"].y.tolist() == [10]
    assert chart.x_ticks == ((0, "control"), (1, "disease")) and "1 specimen" in chart.caption


def test_the_shading_is_the_headline_classifiers():
    X, y = gaussian_sample(30)
    scene, marks = scene_of(
        study_of(X * (1 + y[:, None]), y, classifiers=("logistic",)), x_range=(-3, 3), y_range=(-3, 3)
    )
    for point in vertices(marks["Logistic"])[1:-1]:
        assert scene.probabilities_at(*point.clip(-3, 3)) == pytest.approx([0.5, 0.5], abs=0.005)


def test_a_figure_leaves_out_a_class_that_is_not_in_use():
    study = study_of(*gaussian_sample(classes=3))
    study = replace(study, classes=(*study.classes[:2], structs.replace(study.classes[2], used=False)))
    chart = main_chart(study)
    assert {"disease", "class 2"} & {mark.label for mark in chart.marks} == {"disease"} and not chart.caption


@pytest.mark.parametrize(("count", "shown", "has_boundary"), [(2, [0, 1], True), (2, [1, 0], True), (3, [0, 1], False)])
def test_a_prior_alone_has_its_ellipses_and_a_boundary_if_every_feature_is_in_view(count, shown, has_boundary):
    study = edits.use_preset(Study.empty(count), "medium")
    view = replace(View.of(study, shown), hidden=frozenset())
    labels = [mark.label for mark in finished(draw_scene(study, view)).marks]
    assert any("Prior" in each for each in labels) and ("OBC" in labels) == has_boundary
