"""What drawing a model over one feature has in common with drawing it over two: grids, boundaries and contours."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import scipy
from contourpy import contour_generator

from bayesgui._assessing.true_errors import population_of
from bayesgui._core.arrays import Indices, Matrix, Vector, is_positive_definite, scatter_of
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.points import inverse_chi_quantiles, normal_quantiles, shifted_sobol
from bayesgui._core.gaussian import GaussianModel, NormalInverseWishart
from bayesgui._core.population import Population
from bayesgui._core.scale import LogScale
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.closed_form import base_classifier
from bayesgui._fitting.headline import fit_headline
from bayesgui._fitting.sample import Sample
from bayesgui._presenting.charts.marks import DASH_DOT, DASHED, DOTTED, INK, SOLID, Dash, Mark
from bayesgui._presenting.charts.view import LAYERS, View
from bayesgui._study.fitted import Fitted
from bayesgui._study.prior import StatedBins
from bayesgui._study.settings import ClassifierName

CONTOUR_MASS = 0.9  # the share of a density that its outline holds
_CIRCLE = np.array([np.cos(angles := np.linspace(0, 2 * np.pi, 121)), np.sin(angles)])
_Mark = TypeVar("_Mark", bound=Mark)

# Told apart by dashes as well as by colours that differ from the classes'.
_COLOURS = (INK, "#8e5bd1", "#1a9c8a", "#c2408a", "#a08400", "#5d8a00", "#3d8fd9", "#a5672f")
_DASHES = (SOLID, DASHED, DOTTED, DASH_DOT, (10, 3), (6, 2, 1, 2, 1, 2), (3, 3), (2, 1))
TRUTH_COLOUR, _CUT_OFF_COLOUR = "#d7263d", "#2e9e44"


def contours(x: Vector, y: Vector, heights: Matrix, level: float) -> list[Matrix]:
    """The contour lines at `level`. `heights` is flat, row by row from the bottom."""
    return list(contour_generator(x, y, heights.reshape(len(y), len(x)), line_type="Separate").lines(level))  # type: ignore[arg-type]


def boundaries(x: Vector, y: Vector, scores: Matrix) -> list[Matrix]:
    """The lines where the class of largest score changes. Each is drawn once, so that dashes stay dashes."""
    pieces = []
    for label in range(len(scores) - 1):
        rivals = np.delete(scores, label, axis=0)
        margins = scores[label] - rivals.max(axis=0)
        # A tie goes to the earlier class, as in the rule itself.
        later_rival = rivals.argmax(axis=0) >= label
        for piece in contours(x, y, np.where(margins == 0, np.where(later_rival, 1e-9, -1e-9), margins), 0):
            piece[~later_rival[_nearest(y, piece[:, 1]) * len(x) + _nearest(x, piece[:, 0])]] = np.nan
            pieces.append(piece)
    return pieces


def gaussian_ellipse(mean: Vector, covariance: Matrix) -> Matrix:
    return (np.linalg.cholesky(covariance) @ _CIRCLE).T * np.sqrt(scipy.special.chdtri(2, 1 - CONTOUR_MASS)) + mean


def effective_ellipse(belief: NormalInverseWishart) -> Matrix:
    return belief.unwhiten(
        _CIRCLE * np.sqrt(scipy.special.fdtri(2, belief.tail_degrees, CONTOUR_MASS) * 2 / belief.tail_degrees)
    )


def mixture_density(beliefs: Sequence[NormalInverseWishart], weights: Vector, points: Matrix) -> Vector:
    return np.exp(
        GaussianModel.densities([GaussianModel((belief,)) for belief in beliefs], weights).logarithms(points)[0]
    )


def density_levels(beliefs: Sequence[NormalInverseWishart], weights: Vector, shares: Sequence[float]) -> Vector:
    """The heights above which the mixture holds each of `shares`."""
    levels = shifted_sobol(3, 1, 512, np.random.default_rng(0))
    normals = normal_quantiles(levels[:2])
    points = np.vstack(
        [each.unwhiten(normals * inverse_chi_quantiles(each.tail_degrees, levels[2])) for each in beliefs]
    )
    heights, masses = mixture_density(beliefs, weights, points), np.repeat(weights, levels.shape[1])
    return np.quantile(heights, 1 - np.array(shares), weights=masses, method="inverted_cdf")


def _nearest(grid: Vector, values: Vector) -> Indices:
    return np.rint((values - grid[0]) / (grid[1] - grid[0])).astype(int).clip(0, len(grid) - 1)


def classifier_style(name: ClassifierName) -> tuple[str, Dash]:
    if name == "cut_off":
        return _CUT_OFF_COLOUR, SOLID
    position = list(CLASSIFIERS).index(name)
    position = position if position < len(_COLOURS) else 1 + (position - 1) % (len(_COLOURS) - 1)
    return _COLOURS[position], _DASHES[position]


class Painter(ABC):
    """Makes the marks that show a model in a view. `Strip` does so for one feature, and `Plane` for two."""

    def __init__(self, sample: Sample, view: View) -> None:
        self.sample, self.model, self.view = sample, sample.model, view
        self.columns = [sample.features.tolist().index(feature) for feature in view.features]
        self.colours = [sample.study.classes[index].colour for index in sample.classes]
        scale = self.model.scale
        # The scale of the features in view alone.
        self.scale = LogScale(
            scale.floors[self.columns] if isinstance(scale, LogScale) else np.full(len(self.columns), np.nan)
        )

    @cached_property
    def headline(self) -> tuple[ClassifierName, Fitted]:
        """The headline classifier, or the one that its cut-off is built on."""
        return base_classifier(*fit_headline(self.sample))

    @abstractmethod
    def probabilities(self) -> Matrix:
        """P(class | x) as in a prediction, of shape (classes, rows, columns)."""

    @abstractmethod
    def shading(self, probabilities: Matrix) -> list[Mark]: ...

    @abstractmethod
    def classifier(self, name: ClassifierName, fitted: Fitted) -> list[Mark]: ...

    @abstractmethod
    def _mixture(self, beliefs: list[NormalInverseWishart], weights: Vector, colour: str, is_prior: bool) -> Mark: ...

    @abstractmethod
    def _gaussian(self, mean: Vector, covariance: Matrix, scale: LogScale, colour: str, dash: Dash) -> Mark: ...

    @abstractmethod
    def _bayes_boundary(self, population: Population) -> list[Mark]: ...

    def shows(self, layer: str) -> bool:
        return layer not in self.view.hidden

    def slice_through(self, shown: Matrix) -> Matrix:
        """Whole points in the user's units, with the features that are out of view at values typical of each place."""
        if len(self.columns) == len(self.sample.features):
            return shown[:, np.argsort(self.columns)]
        points, scale = np.tile(np.nanmedian(self.sample.points, axis=0), (len(shown), 1)), self.model.scale
        points[:, self.columns] = shown
        if isinstance(scale, LogScale) and not self.model.spec.is_discrete:
            # Held at their medians, correlated features would make points unlike any specimen.
            centre = self.model.fitting_points.mean(axis=0)
            points = scale.inverse(centre + (scale.forward(points) - centre)[:, self.columns] @ self._slopes)
            points[:, self.columns] = shown
        return points

    @cached_property
    def _slopes(self) -> Matrix:
        """The least-squares slopes of every feature on those in view, on the model's scale."""
        centred = self.model.fitting_points - self.model.fitting_points.mean(axis=0)
        units = np.ptp(centred[:, self.columns], axis=0)
        units = np.where(units > 0, units, 1)
        return np.linalg.lstsq(centred[:, self.columns] / units, centred, rcond=1e-6)[0] / units[:, None]

    def scaled(self, shown: Matrix) -> Matrix:
        points = self.model.scale.forward(self.slice_through(shown))
        if isinstance(spec := self.model.spec, StatedBins):  # between bin numbers, show the nearest bin
            return np.rint(points).clip(0, len(spec.classes[self.model.class_names[0]]) - 1)
        return points

    def densities(self) -> list[Mark]:
        """Each class's density over the features in view, whatever the others are."""
        marks: list[Mark] = []
        if self.model.spec.is_discrete or not all(self.model.features[each].has_order for each in self.columns):
            return marks
        with suppress(InputError):
            if self.shows("effective"):
                marks += self._labelled("effective", self._mixtures(self.model.posterior, is_prior=False))
            if self.shows("prior"):
                marks += self._labelled("prior", self._mixtures(self.model.prior, is_prior=True))
        if self.shows("fitted"):
            marks += self._labelled("fitted", self._fitted())
        if self.shows("truth") and (population := population_of(self.sample)):
            marks += self._labelled("truth", self._true(population)) + self._bayes_boundary(population)
        return marks

    def _labelled(self, layer: str, marks: Iterator[_Mark]) -> list[Mark]:
        region = "" if self.view.is_strip else " (50% and 90%)" if layer == "effective" else " (90%)"
        return [replace(mark, label=LAYERS[layer] + region) if at == 0 else mark for at, mark in enumerate(marks)]

    def _mixtures(self, belief: Belief, is_prior: bool) -> Iterator[Mark]:
        for label, colour in enumerate(self.colours):
            if label not in belief.improper_classes:
                parts = [model.classes[label].marginal(self.columns) for model in belief.gaussians]
                yield self._mixture(parts, belief.weights, colour, is_prior)

    def _fitted(self) -> Iterator[Mark]:
        for group, colour in zip(self.model.groups, self.colours, strict=True):
            shown = group[:, self.columns]
            if is_positive_definite(scatter := scatter_of(shown)):
                yield self._gaussian(shown.mean(axis=0), scatter / (len(shown) - 1), self.scale, colour, DASHED)

    def _true(self, population: Population) -> Iterator[Mark]:
        unscaled, shown = LogScale(np.full(len(self.columns), np.nan)), np.ix_(self.columns, self.columns)
        for mean, covariance, colour in zip(population.means, population.covariances, self.colours, strict=True):
            yield self._gaussian(mean[self.columns], covariance[shown], unscaled, colour, DOTTED)


def rgb(colour: str) -> Vector:
    return np.array(list(bytes.fromhex(colour[1:])), float)
