"""A model drawn over one feature: densities, P(class | x) and thresholds, above the strips of specimens."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesgui._core.arrays import Matrix, Vector
from bayesgui._core.gaussian import NormalInverseWishart
from bayesgui._core.population import Population
from bayesgui._core.rules import best_class
from bayesgui._core.scale import LogScale
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.charts.marks import DASH_DOT, MUTED, SOLID, Band, Dash, Guide, Line, Mark, joined
from bayesgui._presenting.charts.painter import TRUTH_COLOUR, Painter, classifier_style, mixture_density
from bayesgui._presenting.charts.view import LAYERS, STRIP_RANGE
from bayesgui._presenting.sentences import cut_off_words
from bayesgui._study.fitted import Fitted
from bayesgui._study.settings import ClassifierName

_DENSITY_HEIGHT = 0.7


class Strip(Painter):
    @cached_property
    def _places(self) -> Vector:
        return np.linspace(*self.view.grid_span(0), 4 * self.view.columns)

    @cached_property
    def _x(self) -> Vector:
        return self.view.axes[0].value(self._places)

    def probabilities(self) -> Matrix:
        chances = self.headline[1].probabilities or self.sample.fit("obc").probabilities
        assert chances
        return chances(self.scaled(self._x[:, None]))[:, None, :]

    def shading(self, probabilities: Matrix) -> list[Mark]:
        marks: list[Mark] = [Guide("y", level, MUTED, SOLID) for level in (0, 1)]
        curves = probabilities[:, 0]
        if self.shows("pointwise"):
            marks.append(Band(self._x, 0 * self._x, 1 - curves.max(axis=0), MUTED, LAYERS["pointwise"]))
        if self.shows("shading") and len(curves) > 2:  # with two classes, each classifier draws its own curve
            names = self.sample.class_names
            marks += [
                Line(self._x, curves[at], self.colours[at], label=f"P({names[at]} | x)") for at in range(len(curves))
            ]
        return marks

    def classifier(self, name: ClassifierName, fitted: Fitted) -> list[Mark]:
        points, (colour, dash), label = self.scaled(self._x[:, None]), classifier_style(name), CLASSIFIERS[name].label
        if fitted.cut_off and fitted.cut_off.marker is not None:
            x, ends = np.full(2, fitted.cut_off.value), np.array([STRIP_RANGE[0], 1])
            return [Line(x, ends, colour, 2, dash, cut_off_words(fitted.cut_off, ""))]
        scores, threshold = fitted.scores(points), self._thresholds(fitted.scores(points), colour, dash, label)
        # Least squares offers its fitted values as probabilities, which shows that they are none.
        curves = scores if name == "ols" else fitted.probabilities(points) if fitted.probabilities else None
        if curves is None or fitted.cut_off or len(curves) > 2 or not self.shows("shading"):
            return [threshold]
        title = f"{label}: P({self.sample.class_names[self.sample.positive]} | x)"
        curve = np.where(curves[self.sample.positive] > STRIP_RANGE[0] / 3, curves[self.sample.positive], np.nan)
        return [Line(self._x, curve, colour, 1.8, dash, title), replace(threshold, label="")]

    def _thresholds(self, scores: Matrix, colour: str, dash: Dash, label: str) -> Line:
        changes = np.flatnonzero(np.diff(best_class(scores)))
        places = (self._x[changes] + self._x[changes + 1]) / 2
        return Line(*joined([np.array([[x, STRIP_RANGE[0]], [x, 1]]) for x in places]), colour, 1.1, dash, label)

    def densities(self) -> list[Mark]:
        """The densities, rescaled to fit beneath 1. They are per length of axis, so areas hold on a log axis too."""
        marks = super().densities()
        curves = [mark for mark in marks if isinstance(mark, Band) or (isinstance(mark, Line) and mark.x is self._x)]
        peak = max((np.max(mark.high if isinstance(mark, Band) else mark.y) for mark in curves), default=0)
        for mark in curves if peak > 0 else ():
            (mark.high if isinstance(mark, Band) else mark.y)[:] *= _DENSITY_HEIGHT / peak
        return marks

    def _mixture(self, beliefs: list[NormalInverseWishart], weights: Vector, colour: str, is_prior: bool) -> Mark:
        scaled = self.scale.forward(self._x[:, None])
        density = mixture_density(beliefs, weights, scaled) * np.gradient(scaled[:, 0], self._places)
        return (
            Line(self._x, density, colour, 1.4, DASH_DOT) if is_prior else Band(self._x, 0 * density, density, colour)
        )

    def _gaussian(self, mean: Vector, covariance: Matrix, scale: LogScale, colour: str, dash: Dash) -> Mark:
        scores = (scale.forward(self._x[:, None])[:, 0] - mean[0]) / np.sqrt(covariance[0, 0])
        density = np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi) * np.gradient(scores, self._places)
        return Line(self._x, density, colour, 1.2, dash)

    def _bayes_boundary(self, population: Population) -> list[Mark]:
        scores = population.log_scores(self.slice_through(self._x[:, None]))
        return [self._thresholds(scores, TRUTH_COLOUR, SOLID, "Bayes classifier")]
