"""A model drawn over two features."""

import math
from functools import cached_property

import numpy as np

from bayesgui._core.arrays import Matrix, Vector
from bayesgui._core.belief import normalised_exp
from bayesgui._core.gaussian import NormalInverseWishart
from bayesgui._core.population import Population
from bayesgui._core.rules import cost_scores
from bayesgui._core.scale import LogScale
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.fitted import Fitted
from bayesgui._presenting.charts import outlines
from bayesgui._presenting.charts.marks import DASH_DOT, Dash, Image, Line, Mark, joined
from bayesgui._presenting.charts.painter import TRUTH_COLOUR, Painter, classifier_style, rgb
from bayesgui._presenting.charts.view import LAYERS
from bayesgui._study.settings import ClassifierName

_STRONGEST_SHADE, _STRONGEST_GREY = 56, 170  # alpha, of 255
_COARSEST = 48  # columns


class Plane(Painter):
    def _grid(self, columns: int) -> tuple[Vector, Vector, Matrix]:
        """Even places along each axis, and the points there in the user's units."""
        x, y = np.linspace(*self.view.grid_span(0), columns), np.linspace(*self.view.grid_span(1), columns * 3 // 4)
        across, up = self.view.axes
        return x, y, np.array([np.tile(across.value(x), len(y)), np.repeat(up.value(y), len(x))]).T

    def _through(self, pieces: list[Matrix]) -> tuple[Vector, Vector]:
        """One line in the user's units, from contours on the grid."""
        x, y = joined(pieces)
        return self.view.axes[0].value(x), self.view.axes[1].value(y)

    @cached_property
    def _fine(self) -> tuple[Vector, Vector, Matrix]:
        # Many features or classes make each point dear.
        dearness = len(self.sample.features) * len(self.colours) / 24
        return self._grid(max(int(self.view.columns / math.sqrt(max(dearness, 1))), _COARSEST))

    @cached_property
    def _log_scores(self) -> Matrix:
        """Dear, and needed both for the shading and for the OBC."""
        return self.model.posterior.log_scores(self.scaled(self._fine[2]))

    def probabilities(self) -> Matrix:
        x, y, _ = self._fine
        return normalised_exp(self._log_scores).reshape(-1, len(y), len(x))

    def shading(self, probabilities: Matrix) -> list[Mark]:
        chance = 1 / len(probabilities)
        certainty = (probabilities.max(axis=0) - chance) / (1 - chance)
        marks: list[Mark] = []
        if self.shows("shading"):
            colours = np.array([rgb(colour) for colour in self.colours])[probabilities.argmax(axis=0)]
            marks.append(self._image(colours, certainty * _STRONGEST_SHADE, "Shade: P(likeliest class)"))
        if self.shows("pointwise"):
            grey = np.full((*certainty.shape, 3), 128)
            marks.append(self._image(grey, (1 - certainty) * _STRONGEST_GREY, f"Grey: {LAYERS['pointwise'].lower()}"))
        return marks

    def _image(self, colours: Matrix, alpha: Matrix, label: str) -> Image:
        # Pixels are centred on the grid's points.
        x_range, y_range = (
            axis.range_of([grid[0] - (grid[1] - grid[0]) / 2, grid[-1] + (grid[1] - grid[0]) / 2])
            for axis, grid in zip(self.view.axes, self._fine[:2], strict=True)
        )
        return Image(np.dstack([colours, alpha.clip(0, 255)]).round().astype(np.uint8), x_range, y_range, label)

    def classifier(self, name: ClassifierName, fitted: Fitted) -> list[Mark]:
        x, y, points = self._fine
        if fitted.slowness > 16:
            x, y, points = self._grid(max(int(len(x) * 4 / math.sqrt(fitted.slowness)), _COARSEST))
        colour, dash = classifier_style(name)
        scores = (
            cost_scores(self._log_scores, self.sample.costs) if name == "obc" else fitted.scores(self.scaled(points))
        )
        pieces = outlines.boundaries(x, y, scores)
        return [Line(*self._through(pieces), colour, 2 if name == "obc" else 1.6, dash, CLASSIFIERS[name].label)]

    def _mixture(self, beliefs: list[NormalInverseWishart], weights: Vector, colour: str, is_prior: bool) -> Mark:
        if is_prior and len(beliefs) == 1:
            return Line(*self.scale.inverse(outlines.effective_ellipse(beliefs[0])).T, colour, 1.4, DASH_DOT)  # type: ignore[call-arg]
        x, y, points = self._fine
        heights = outlines.mixture_density(beliefs, weights, self.scale.forward(points))
        levels = outlines.density_levels(beliefs, weights, [outlines.REGION] if is_prior else [0.5, outlines.REGION])
        pieces = [piece for level in levels for piece in outlines.contours(x, y, heights, level)]
        return Line(*self._through(pieces), colour, 1, DASH_DOT if is_prior else ())

    def _gaussian(self, mean: Vector, covariance: Matrix, scale: LogScale, colour: str, dash: Dash) -> Mark:
        return Line(*joined([scale.inverse(outlines.gaussian_ellipse(mean, covariance))]), colour, 1.2, dash)

    def _bayes_boundary(self, population: Population) -> list[Mark]:
        x, y, points = self._fine
        pieces = outlines.boundaries(x, y, population.log_scores(self.slice_through(points)))
        return [Line(*self._through(pieces), TRUTH_COLOUR, 1.6, label="Bayes classifier")]
