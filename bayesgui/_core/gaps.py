"""Points that lack values: what a Gaussian says of a point's gaps, given the values that it has.

A gap is NaN. Everything follows from the block of the precision matrix that belongs to the gaps, which is small where
few values are missing, and is factored once for all the points that lack the same ones.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, has_gaps
from bayesgui._core.family import Rule

_BLOCK = 2**16  # values at a time, which stay in the processor's cache
_FEWEST_TO_GATHER = 256  # points; among fewer, finding the shared patterns costs more than it saves
_MOST_PATTERNS = 64  # that stand for a sample's gaps in a Monte Carlo


class Runs(NamedTuple):
    """Points in runs of equal length, each of which lacks the same values. Short runs and patterns are padded."""

    rows: Indices  # (runs, length)
    places: Indices  # (runs, most gaps): the columns that are lacking, and then others as padding
    is_gap: Mask  # which of `places` are no padding
    is_pair: Mask  # the same, for a matrix over `places`

    @classmethod
    def of(cls, rows: Indices, patterns: Mask) -> "Runs":
        counts = patterns.sum(axis=1)
        places = np.argsort(~patterns, axis=1, kind="stable")[:, : counts.max()]
        is_gap = np.arange(places.shape[1]) < counts[:, None]
        return cls(rows, places, is_gap, is_gap[:, :, None] & is_gap[:, None, :])

    def padded(self, blocks: Matrix) -> Matrix:
        """Matrices over `places`, with the identity in place of the padding."""
        return np.where(self.is_pair, blocks, np.eye(self.places.shape[1]))


def runs_of(is_lacking: Mask, values_per_row: int) -> Iterator[Runs]:
    """The rows that lack a value, in blocks that each take little memory."""
    rows = np.flatnonzero(is_lacking.any(axis=1))
    runs = _gathered(rows, is_lacking[rows]) if len(rows) >= _FEWEST_TO_GATHER else rows[:, None]
    runs = runs[np.argsort(is_lacking[runs[:, 0]].sum(axis=1), kind="stable")]  # so that little is padded
    step = max(_BLOCK // (values_per_row * max(runs.shape[1], is_lacking.shape[1] // 4)), 1)
    for start in range(0, len(runs), step):
        block = runs[start : start + step]
        yield Runs.of(block, is_lacking[block[:, 0]])


def _gathered(rows: Indices, patterns: Mask) -> Indices:
    """The rows as runs of one pattern. A short run repeats its last row."""
    keys = patterns @ 2.0 ** np.arange(patterns.shape[1])  # exact, for as many features as a model can have
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    ends = np.append(starts[1:], len(rows))
    length = min(int(np.median(ends - starts)) + 1, _BLOCK // 64)
    counts = -((starts - ends) // length)
    numbers = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    firsts = np.repeat(starts, counts) + length * numbers
    return rows[order[np.minimum(firsts[:, None] + np.arange(length), np.repeat(ends, counts)[:, None] - 1)]]


class Conditionals(NamedTuple):
    """What each of a stack of Gaussians says of some runs of points. The arrays are by Gaussian, and then by run."""

    squared_distances: Matrix  # (stack, runs, length): Mahalanobis', over the values that are there
    means: Matrix  # (stack, runs, length, places): of the gaps
    covariances: Matrix  # (stack, runs, places, places): of the gaps, and 0 in the padding
    precisions: Matrix  # their inverses, with the identity in the padding

    @property
    def log_volumes(self) -> Matrix:
        """Half the log determinant of each covariance."""
        return np.asarray(-np.linalg.slogdet(self.precisions)[1] / 2)

    @classmethod
    def of(cls, centres: Matrix, precisions: Matrix, points: Matrix, runs: Runs) -> "Conditionals":
        """`centres` has shape (stack, features). There is a precision matrix for each, or one for all."""
        places, is_gap = runs.places, runs.is_gap[:, None, :]
        blocks = runs.padded(precisions[:, places[:, :, None], places[:, None, :]])
        covariances = np.linalg.inv(blocks) * runs.is_pair
        values = points[runs.rows]
        offsets = values - centres[:, None, None, :]
        np.copyto(offsets, 0, where=np.isnan(values))
        slopes = (offsets.reshape(len(centres), -1, points.shape[1]) @ precisions).reshape(offsets.shape)
        pulls = (offsets @ precisions[:, places].mT) * is_gap
        shifts = pulls @ covariances
        distances = np.einsum("...d,...d->...", offsets, slopes) - np.einsum("...m,...m->...", pulls, shifts)
        means = centres[:, places][:, :, None, :] - shifts
        return cls(np.maximum(distances, 0), means, covariances, blocks)


def with_whole_points(answers: Matrix, answer: Callable[[Matrix], Matrix], points: Matrix) -> Matrix:
    """`answers`, of shape (..., points), with what `answer` gives for the points that lack nothing."""
    if (is_whole := ~np.isnan(points).any(axis=1)).any():
        answers[..., is_whole] = answer(points[is_whole])
    return answers


def observed_means(points: Matrix) -> Vector:
    """Each column's mean over the values that it has; 0 if it has none."""
    is_known = ~np.isnan(points)
    return np.where(is_known, points, 0).sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)


def with_means_in_gaps(points: Matrix) -> Matrix:
    """For a test of the classes, to which a gap must add no evidence."""
    return np.where(np.isnan(points), observed_means(points), points) if has_gaps(points) else points


def typical_patterns(is_lacking: Mask) -> Mask:
    """The rows' patterns of gaps, or a systematic sample of them from the fewest gaps to the most."""
    ordered = is_lacking[np.lexsort([*is_lacking.T, is_lacking.sum(axis=1)])]
    kinds = len(np.unique(ordered, axis=0))
    count = len(ordered) if kinds <= _MOST_PATTERNS else _MOST_PATTERNS
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)]


@dataclass(frozen=True, eq=False)
class RuleWithGaps:
    """A rule for whole points that first gives each the gaps of a random specimen, whatever that specimen's class."""

    rule: Rule
    hide: Callable[[Matrix, Mask], Matrix]
    patterns: Mask
    rng: np.random.Generator

    def __call__(self, points: Matrix) -> Indices:
        return self.rule(self.with_gaps(points))

    def with_gaps(self, points: Matrix) -> Matrix:
        # Each pattern is used equally often, which adds less noise than drawing them one by one.
        dealt = self.rng.permutation(max(len(points), len(self.patterns)))[: len(points)] % len(self.patterns)
        return self.hide(points, self.patterns[dealt])

    def expected(self, loss: Matrix, points: Matrix) -> Matrix:
        """The loss by true class and point, averaged exactly over the patterns."""
        patterns, counts = np.unique(self.patterns, axis=0, return_counts=True)
        losses = [loss[:, self.rule(self.hide(points, pattern))] for pattern in patterns]
        return np.asarray(np.average(losses, axis=0, weights=counts))
