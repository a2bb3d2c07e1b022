"""Feeling the prior: its sliders, and the ellipses and the boundary that follow them."""

import numpy as np
import pytest
from driver import LEFT, PLAIN
from making import gaussian_sample, study_of
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesgui._core.gaussian import NormalInverseWishart
from bayesgui._editing.priors import state_belief
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished
from bayesgui._preparing.matrix import recipes_of
from bayesgui._presenting.charts.scene import draw_scene
from bayesgui._presenting.charts.view import Framing, View
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior
from bayesgui._study.study import Study


@pytest.fixture
def lab(user):
    user.show("prior")
    user.choose(user.docks.prior.model, "Stated by you")
    user.choose(user.docks.prior.beliefs.class_choice, "control")
    user.settle()
    return user.docks.prior.beliefs.lab


def drag(slider, pixels):
    start = QPoint(round(7 + (slider.width() - 14) * slider.value() / slider.maximum()), slider.height() // 2)
    QTest.mousePress(slider, LEFT, PLAIN, start)
    for step in range(1, 6):
        QTest.mouseMove(slider, start + QPoint(pixels * step // 5, 0))
        QApplication.processEvents()
    QTest.mouseRelease(slider, LEFT, PLAIN, start + QPoint(pixels, 0))
    QApplication.processEvents()


def press_right(slider):
    slider.setFocus()
    for _ in range(3):
        QTest.keyClick(slider, Qt.Key.Key_Right)
        QApplication.processEvents()


def turn_the_wheel(slider):
    at, none = QPointF(5, 5), Qt.MouseButton.NoButton
    for _ in range(3):
        event = QWheelEvent(at, at, QPoint(), QPoint(0, 120), none, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(slider, event)
        QApplication.processEvents()


@pytest.mark.slow
@pytest.mark.parametrize("move", [lambda slider: drag(slider, 20), press_right, turn_the_wheel])
@pytest.mark.parametrize(
    ("grid", "key"),
    [("features", (0, 0)), ("features", (1, 1)), ("overall", ("correlation", 0)), ("overall", ("worth", 0))],
)
def test_each_quantity_rises_with_its_slider_and_one_gesture_is_one_undo(user, lab, grid, key, move):
    before, field = user.study, getattr(lab, grid).fields[key]
    value = float(field.text())
    move(getattr(lab, grid).sliders[key])
    user.wait(lambda: float(field.text()) > value)
    user.trigger("undo")
    assert user.study is before


def test_two_drags_are_two_undos(user, lab):
    steps = user.document.history.count()
    for pixels in (15, -25):
        drag(lab.features.sliders[0, 0], pixels)
    assert user.document.history.count() == steps + 2


def test_on_a_blank_canvas_the_boundary_lies_midway_between_the_typical_values_and_follows_them(user, lab):
    user.enter(lab.features.fields[0, 0], "2")
    user.enter(lab.features.fields[1, 0], "5")
    user.choose(user.docks.prior.beliefs.class_choice, "disease")
    user.enter(lab.features.fields[1, 0], "5")
    for typical in (6, 8):
        user.enter(lab.features.fields[0, 0], str(typical))
        user.wait(lambda typical=typical: np.nanmedian(user.overlay()["OBC"].x) == pytest.approx(1 + typical / 2, 0.02))
    assert not len(user.study.specimens)


def test_the_view_fits_the_papers_prior_and_shows_it(user):
    user.choose(user.docks.prior.preset, "medium")
    user.settle()
    assert all(low < -0.4 and 0.2 < high < 2 for low, high in user.canvas.view.ranges)
    assert any("Prior" in label for label in user.overlay())


def test_the_centre_drags_with_the_add_tool_and_makes_no_specimen(user, lab):
    user.trigger("add")
    user.choose(user.docks.prior.beliefs.class_choice, "disease")  # its centre is drawn over the control's
    user.overlay()
    centre = np.array(lab.terms.typical)
    user.drag(centre, centre + 1)
    user.wait(lambda: lab.terms.typical == pytest.approx(centre + 1, abs=0.1))
    assert not len(user.study.specimens)


@pytest.mark.parametrize("features", [(0,), (0, 1)])
def test_a_prior_without_a_spread_has_no_boundary_on_a_blank_canvas(features):
    size = len(features)
    belief = NormalInverseWishart(np.zeros(size), 1, np.zeros((size, size)), 5)
    study = state_belief(Study.empty(size), features, "control", belief)
    scene = finished(draw_scene(study, View(features, hidden=frozenset()), Framing()))
    assert "OBC" not in [mark.label[:3] for mark in scene.marks]


def test_a_flat_prior_with_one_spread_refuses_in_words_a_fold_that_loses_a_class():
    X, y = gaussian_sample()
    study = edits.set_prior(study_of(X, y), FlatPrior(shared=True))
    fold = Sample(study, np.flatnonzero(y == 0), np.arange(2), np.arange(2), recipes_of(study))
    with pytest.raises(InputError, match="add a specimen of 'disease'"):
        fold.fit("obc")
