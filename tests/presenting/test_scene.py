from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, study_of
from matplotlib.path import Path
from scipy import stats

from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished
from bayesgui._presenting.charts.scene import draw_scene
from bayesgui._presenting.charts.view import View
from bayesgui._study.prior import FlatPrior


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
