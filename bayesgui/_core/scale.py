"""From the user's units to the scale on which the model is stated: logarithms, indicators and limits for outliers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, row_medians
from bayesgui._core.gaps import observed_means

# An outlier is further than this many robust standard deviations from every class's median.
FENCE = 3.0
# Each of these shares of the absolute deviations gives a standard deviation. The later ones see past a pile of ties.
_SHARES = np.array([0.5, 0.7, 0.85])
_GAUSSIAN_DEVIATIONS = np.array([0.6745, 1.0364, 1.4395])
ScaleChoice: TypeAlias = Literal["automatic", "linear", "log"]

# A logarithm must raise the log-likelihood by this much to be worth explaining.
_LEAST_GAIN = 1.0


def fences(points: Matrix, labels: Indices) -> tuple[Vector, Vector]:
    """Each feature's outlier limits: the lowest and the highest value that is ordinary in any class."""
    groups = [points[labels == label] for label in np.unique(labels)]
    medians = np.array([row_medians(group.T.copy()) for group in groups])
    deviations = [np.abs(group - median) for group, median in zip(groups, medians, strict=True)]
    # A class is given at least the pooled spread, as its own may be small by chance.
    spreads = np.fmax([_robust_sd(each) for each in deviations], _robust_sd(np.vstack(deviations)))
    reach = np.where(spreads.any(axis=0), FENCE * spreads, np.inf)
    return np.fmin.reduce(medians - reach), np.fmax.reduce(medians + reach)


def winsorised(points: Matrix, labels: Indices) -> Matrix:
    """`points` with each outlier moved onto the nearer of its feature's `fences`."""
    return points.clip(*fences(points, labels))


def _robust_sd(deviations: Matrix) -> Vector:
    """A robust standard deviation of each column, from its absolute deviations."""
    counts, columns = np.sum(~np.isnan(deviations), axis=0), np.arange(deviations.shape[1])
    places = (_SHARES[:, None] * (counts - 1)).astype(int)  # rounded down, so never the largest
    return (np.sort(deviations, axis=0)[places, columns] / _GAUSSIAN_DEVIATIONS[:, None]).max(axis=0)


@dataclass(frozen=True, eq=False)
class LogScale:
    """Takes logarithms of some features. Below its floor, a logarithm goes on as its tangent, so zeros are fine."""

    floors: Vector  # the smallest positive value seen; NaN for a feature that stays as it is

    @classmethod
    def choose(cls, points: Matrix, labels: Indices, choices: Sequence[ScaleChoice]) -> Self:
        """Follow each feature's choice; "automatic" takes logarithms where they make the classes more Gaussian."""
        floors = np.where(points > 0, points, np.inf).min(axis=0, initial=np.inf)
        possible = np.isfinite(floors)
        wanted = np.array([choice == "log" for choice in choices], bool)
        optional = np.array([choice == "automatic" for choice in choices], bool) & possible & ~(points < 0).any(axis=0)
        if optional.any():
            wanted |= optional & (
                cls(np.where(optional, floors, np.nan))._log_likelihood_gains(points, labels) > _LEAST_GAIN
            )
        return cls(np.where(wanted & possible, floors, np.nan))

    @property
    def logged(self) -> Mask:
        return ~np.isnan(self.floors)

    def forward(self, points: Matrix) -> Matrix:
        if not self.logged.any():
            return points
        values, floors, result = points[:, self.logged], self.floors[self.logged], points.astype(float)
        result[:, self.logged] = np.log(np.maximum(values, floors)) + np.minimum(values / floors - 1, 0)
        return result

    def inverse(self, points: Matrix) -> Matrix:
        if not self.logged.any():
            return points
        floors, result = self.floors[self.logged], points.copy()
        above = points[:, self.logged] - np.log(floors)
        # Heavy tails reach past single precision, which some classifiers refuse.
        result[:, self.logged] = floors * (np.exp(np.clip(above, 0, 40)) + np.minimum(above, 0))
        return result

    def hidden(self, points: Matrix, is_lacking: Mask) -> Matrix:
        """Points on this scale, without the features that are lacking."""
        return np.where(is_lacking[..., self.term_features], np.nan, points)

    @property
    def term_features(self) -> Indices:
        """The feature of each column of the scaled points."""
        return np.arange(len(self.floors))

    def _log_likelihood_gains(self, points: Matrix, labels: Indices) -> Vector:
        """How much logarithms raise each feature's within-class Gaussian log-likelihood, Jacobian included."""
        # A value that is wild on both scales must not choose between them.
        low, high = fences(points, labels)
        log_low, log_high = self.inverse(np.array(fences(self.forward(points), labels)))
        points = points.clip(np.minimum(low, log_low), np.maximum(high, log_high))

        def log_spread(values: Matrix) -> Vector:
            groups = [values[labels == label] for label in np.unique(labels)]
            return np.log(sum(np.nansum((group - observed_means(group)) ** 2, axis=0) for group in groups)) / 2

        with np.errstate(divide="ignore", invalid="ignore"):
            jacobian = -np.nansum(np.log(np.maximum(points, self.floors)), axis=0)
            return (
                np.sum(~np.isnan(points), axis=0) * (log_spread(points) - log_spread(self.forward(points))) + jacobian
            )


class Indicators(NamedTuple):
    """How one column of categories becomes 0/1 columns: one for each level that was seen, but the reference."""

    reference: int
    levels: tuple[int, ...]
    shares: Vector  # of `levels`, which stand in for a level that was never seen

    @classmethod
    def of(cls, codes: Vector) -> Self:
        """The reference is the first of two levels, such as "no"; of more, it is the commonest."""
        codes = codes[~np.isnan(codes)]
        seen, counts = np.unique(codes.astype(int) if len(codes) else [0], return_counts=True)
        reference = int(counts.argmax()) if len(seen) > 2 else 0
        others = np.arange(len(seen)) != reference
        return cls(int(seen[reference]), tuple(seen[others].tolist()), counts[others] / counts.sum())

    def is_unseen(self, codes: Vector) -> Mask:
        return ~np.isin(np.rint(codes), [self.reference, *self.levels]) & ~np.isnan(codes)

    def columns(self, codes: Vector) -> Matrix:
        columns: Matrix = np.zeros((len(codes), 1))
        if self.levels:
            columns = np.where(self.is_unseen(codes)[:, None], self.shares, np.rint(codes)[:, None] == self.levels)
        return np.where(np.isnan(codes)[:, None], np.nan, columns)


@dataclass(frozen=True, eq=False)
class CodedScale(LogScale):
    """A `LogScale` with some columns of categories. The first indicator of each takes its column, and the rest follow.

    So column j is always of feature j, and there may be more columns than features.
    """

    indicators: Mapping[int, Indicators]  # by feature

    @property
    def terms(self) -> list[tuple[int, int | None]]:
        """Each column's feature, and its level if it is an indicator."""
        first = {feature: each.levels[0] for feature, each in self.indicators.items() if each.levels}
        rest = [(feature, level) for feature, each in self.indicators.items() for level in each.levels[1:]]
        return [*((feature, first.get(feature)) for feature in range(len(self.floors))), *rest]

    @property
    def term_features(self) -> Indices:
        return np.array([feature for feature, _ in self.terms])

    def forward(self, points: Matrix) -> Matrix:
        scaled, further = super().forward(points).astype(float), []
        for feature, each in self.indicators.items():
            columns = each.columns(points[:, feature])
            scaled[:, feature] = columns[:, 0]
            further.append(columns[:, 1:])
        return np.hstack([scaled, *further])

    def inverse(self, points: Matrix) -> Matrix:
        """The measurements in the user's units, with every category at its reference level."""
        values = super().inverse(points[:, : len(self.floors)]).copy()
        values[:, list(self.indicators)] = [each.reference for each in self.indicators.values()]
        return values

    def has_unseen_level(self, points: Matrix) -> Mask:
        return np.any([each.is_unseen(points[:, feature]) for feature, each in self.indicators.items()], axis=0)
