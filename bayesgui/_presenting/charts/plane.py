"""A model drawn over two features, or over two directions that take in every feature."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesgui._core.arrays import Mask, Matrix, Vector
from bayesgui._core.belief import normalised_exp
from bayesgui._core.gaussian import NormalInverseWishart
from bayesgui._core.population import Population
from bayesgui._core.rules import cost_scores
from bayesgui._core.scale import LogScale
from bayesgui._core.separation import discriminant_directions
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.matrix import matrix_of
from bayesgui._presenting.charts import painter
from bayesgui._presenting.charts.axes import LINEAR, Axis, LogAxis
from bayesgui._presenting.charts.marks import DASH_DOT, Dash, Image, Line, Mark, joined
from bayesgui._presenting.charts.painter import TRUTH_COLOUR, Painter, classifier_style, rgb
from bayesgui._presenting.charts.specimens import beeswarm, called_columns
from bayesgui._presenting.charts.view import LAYERS, Placement, View, axis_title
from bayesgui._study.fitted import Fitted
from bayesgui._study.gap_models import GaussianGaps
from bayesgui._study.settings import ClassifierName
from bayesgui._wording import listed, shortened

_STRONGEST_SHADE, _STRONGEST_GREY = 56, 170  # alpha, of 255
_COARSEST = 48  # columns
_LARGEST_SCORE = 1e12  # a classifier that is certain may score infinity
_CROWDED = 12  # if the largest score is this many times the median one, a linear axis hides the rest


class Plane(Painter):
    def _grid(self, columns: int) -> tuple[Vector, Vector, Matrix]:
        """Even places along each axis, and the points there in the user's units."""
        x, y = np.linspace(*self.view.grid_span(0), columns), np.linspace(*self.view.grid_span(1), columns * 3 // 4)
        across, up = self.view.axes
        return x, y, np.array([np.tile(across.value(x), len(y)), np.repeat(up.value(y), len(x))]).T

    def _contour_line(self, pieces: list[Matrix]) -> tuple[Vector, Vector]:
        """One line in the user's units, from contours on the grid."""
        x, y = joined(pieces)
        return self.view.axes[0].value(x), self.view.axes[1].value(y)

    @cached_property
    def _fine_grid(self) -> tuple[Vector, Vector, Matrix]:
        # Many features or classes make each point slow to score.
        relative_cost = len(self.sample.features) * len(self.colours) / 24
        return self._grid(max(int(self.view.columns / math.sqrt(max(relative_cost, 1))), _COARSEST))

    @cached_property
    def _log_scores(self) -> Matrix:
        """The OBC's log scores on the grid: slow to compute, and needed by both the shading and its boundary."""
        return self.sample.fit("obc").scorer.scores(self.scaled(self._fine_grid[2]))

    def probabilities(self) -> Matrix:
        (x, y, points), (name, fitted) = self._fine_grid, self.headline
        own = None if name == "obc" else fitted.probabilities
        return (own(self.scaled(points)) if own else normalised_exp(self._log_scores)).reshape(-1, len(y), len(x))

    def shading(self, probabilities: Matrix) -> list[Mark]:
        if not (fitted := self.headline[1]).probabilities:  # an even tint for each call
            calls = fitted.rule(self.scaled(self._fine_grid[2])).reshape(probabilities.shape[1:])
            probabilities = (np.equal.outer(np.arange(len(probabilities)), calls) + 1 / len(probabilities)) / 2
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
            for axis, grid in zip(self.view.axes, self._fine_grid[:2], strict=True)
        )
        return Image(np.dstack([colours, alpha.clip(0, 255)]).round().astype(np.uint8), x_range, y_range, label)

    def classifier(self, name: ClassifierName, fitted: Fitted) -> list[Mark]:
        x, y, points = self._fine_grid
        if fitted.slowness > 16:
            x, y, points = self._grid(max(int(len(x) * 4 / math.sqrt(fitted.slowness)), _COARSEST))
        colour, dash = classifier_style(name)
        scores = (
            cost_scores(self._log_scores, self.sample.costs) if name == "obc" else fitted.scores(self.scaled(points))
        )
        pieces = painter.boundaries(x, y, scores)
        return [Line(*self._contour_line(pieces), colour, 2 if name == "obc" else 1.6, dash, CLASSIFIERS[name].label)]

    def _mixture(self, beliefs: list[NormalInverseWishart], weights: Vector, colour: str, is_prior: bool) -> Mark:
        if is_prior and len(beliefs) == 1:
            return Line(*self.scale.inverse(painter.effective_ellipse(beliefs[0])).T, colour, 1.4, DASH_DOT)  # type: ignore[call-arg]
        x, y, points = self._fine_grid
        heights = painter.mixture_density(beliefs, weights, self.scale.forward(points))
        levels = painter.density_levels(
            beliefs, weights, [painter.CONTOUR_MASS] if is_prior else [0.5, painter.CONTOUR_MASS]
        )
        pieces = [piece for level in levels for piece in painter.contours(x, y, heights, level)]
        return Line(*self._contour_line(pieces), colour, 1, DASH_DOT if is_prior else ())

    def _gaussian(self, mean: Vector, covariance: Matrix, scale: LogScale, colour: str, dash: Dash) -> Mark:
        return Line(*joined([scale.inverse(painter.gaussian_ellipse(mean, covariance))]), colour, 1.2, dash)

    def _bayes_boundary(self, population: Population) -> list[Mark]:
        x, y, points = self._fine_grid
        pieces = painter.boundaries(x, y, population.log_scores(self.slice_through(points)))
        return [Line(*self._contour_line(pieces), TRUTH_COLOUR, 1.6, label="Bayes classifier")]


class Discriminants:
    """The two discriminant directions of a sample, and its specimens projected onto them."""

    def __init__(self, sample: Sample) -> None:
        if sample.model.spec.is_discrete or len(sample.features) < 2:
            raise InputError("Discriminant directions need two features or more, and a model without bins.")
        self.directions = discriminant_directions(sample.model.fitting_points, sample.labels, sample.positive)
        is_usable, points = _scaled_specimens(sample)
        if isinstance(gaps := sample.model.gap_model, GaussianGaps):
            points = gaps.expected(points)
        positions = np.full((len(is_usable), 2), np.nan)
        positions[is_usable] = (points - self.directions.centre) @ self.directions.onto
        weights = np.abs(self.directions.onto) * sample.model.fitting_points.std(axis=0)[:, None]
        x, y = (_top_feature_names([term.name for term in sample.model.terms], column) for column in weights.T)
        second = "Second discriminant" if len(sample.classes) > 2 else "Where the spreads differ"
        labels = f"First discriminant (mostly {x})", f"{second} (mostly {y})"
        self.placement = Placement(sample.study.specimens.keys, positions, labels)


class DiscriminantPlane(Plane):
    def __init__(self, sample: Sample, view: View, discriminants: Discriminants) -> None:
        super().__init__(sample, replace(view, features=tuple(sample.features[:2].tolist())))  # any will do
        self._directions = discriminants.directions

    def scaled(self, shown: Matrix) -> Matrix:
        return self._directions.centre + shown @ self._directions.back

    def densities(self) -> list[Mark]:
        return []


def score_margins(sample: Sample, fitted: Fitted) -> Vector:
    """Every specimen's score margin. With two classes, it is above zero where the positive one is called.

    With more, it is above zero where the specimen's own class is called, or for one that has none, its likeliest.
    """
    is_usable, points = _scaled_specimens(sample, needs_all=not fitted.gaps)
    scores = fitted.scores(points).clip(-_LARGEST_SCORE, _LARGEST_SCORE)
    labels = sample.study.specimens.labels[is_usable]
    if len(sample.classes) == 2:
        towards = np.full(len(points), sample.positive)
    else:
        towards = np.where(np.isin(labels, sample.classes), np.searchsorted(sample.classes, labels), scores.argmax(0))
    is_own = np.arange(len(scores))[:, None] == towards
    margins = np.full(len(is_usable), np.nan)
    margins[is_usable] = scores[towards, np.arange(len(points))] - np.where(is_own, -np.inf, scores).max(axis=0)
    return margins


def score_axis(scores: Vector) -> Axis:
    sizes = np.abs(scores[np.isfinite(scores)])
    typical = float(np.median(sizes))
    if not typical or sizes.max() <= _CROWDED * typical:
        return LINEAR
    return LogAxis(10 ** np.floor(np.log10(typical)), signed=True)


def score_placement(sample: Sample, name: ClassifierName, scores: Vector, axis: Axis) -> Placement:
    positions, ticks = beeswarm(sample.study, scores, axis, called_columns(sample.study))
    whose = f"'{shortened(sample.class_names[sample.positive])}'" if len(sample.classes) == 2 else "its own class"
    label = axis_title(f"{CLASSIFIERS[name].label}'s score for {whose}", axis)
    return Placement(sample.study.specimens.keys, positions, ("", label), (ticks, None))


def _scaled_specimens(sample: Sample, needs_all: bool = False) -> tuple[Mask, Matrix]:
    """Which specimens of the study have the values that it takes, and those on the model's scale."""
    values = matrix_of(sample.study, features=sample.features)
    is_usable = np.isfinite(values.sum(axis=1)) if needs_all else sample.recipes.are_usable(values)
    return is_usable, sample.model.scale.forward(values[is_usable])


def _top_feature_names(names: list[str], weights: Vector) -> str:
    return listed([shortened(names[column], 18) for column in np.argsort(-weights)[:2]])
