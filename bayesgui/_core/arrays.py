"""Type aliases for arrays, reproducible random streams, and small numerical helpers."""

import zlib
from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.floating[Any]]
Matrix: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

_LONGEST_SORTED = 1000  # values, above which a median comes sooner from a partition
_ROUNDING = 1e-13  # relative


def random_stream(seed: int, purpose: str, chunk: int = 0) -> np.random.Generator:
    """A random generator fixed by its arguments alone, whatever the order of work and whichever process does it."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), chunk])


def scatter_of(points: Matrix) -> Matrix:
    """The matrix of sums of squares and products about the mean; zero for a feature that varies only by rounding."""
    mean = points.sum(axis=0) / max(len(points), 1)
    centred = points - mean
    scatter = centred.T @ centred
    if (constant := scatter.diagonal() <= len(points) * (_ROUNDING * mean) ** 2).any():
        scatter[constant] = scatter[:, constant] = 0
    return scatter


def varies(points: Matrix) -> Mask:
    """For each feature, whether the values that it has differ by more than rounding."""
    lowest = np.fmin.reduce(points, axis=0)
    return np.asarray(np.fmax.reduce(points, axis=0) - lowest > _ROUNDING * np.abs(lowest))


def has_gaps(points: Matrix) -> bool:
    return bool(np.isnan(points.min(initial=0)))


def is_positive_definite(matrix: Matrix) -> bool:
    """Whether a matrix is positive definite, judged on its correlations so that units do not matter."""
    variances = matrix.diagonal()
    if not (np.isfinite(matrix).all() and (variances > 0).all()):
        return False
    spreads = np.sqrt(variances)
    return bool(np.linalg.eigvalsh(matrix / (spreads * spreads[:, None]))[0] > 1e-10)


def occurrences(groups: Indices) -> Indices:
    """For each row, how many earlier rows are in the same group."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    places = np.empty_like(groups)
    places[order] = np.arange(len(groups)) - (sizes.cumsum() - sizes)[groups[order]]
    return places


def triangular_inverse(root: Matrix) -> Matrix:
    """Invert a Cholesky factor, or a stack of them, at unit scale so that very different units lose no digits."""
    scales = root.diagonal(axis1=-2, axis2=-1)
    return np.linalg.inv(root / scales[..., None]) / scales[..., None, :]


def order_by_values(subjects: Indices, labels: Indices, values: Matrix, *tie_breaks: Matrix) -> Indices:
    """The subjects, sorted by their rows' classes and ranks. Neither units nor the order of the rows matter."""
    ranks = scipy.stats.rankdata(np.nan_to_num(np.column_stack([values, *tie_breaks]), nan=np.inf), axis=0)
    keys = np.column_stack([labels, ranks[:, : values.shape[1]].sum(axis=1), ranks])
    places = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    return np.lexsort([np.bincount(subjects, places**2), np.bincount(subjects, places)])


def numbered_by_appearance(keys: Indices) -> Indices:
    """Number keys that are not negative from 0, in order of first appearance. Small ones need no sorting."""
    if keys.max() > 4 * len(keys):
        keys = np.unique(keys, return_inverse=True)[1]
    firsts = first_places(keys)[keys]
    return (np.cumsum(firsts == np.arange(len(keys))) - 1)[firsts]


def first_places(keys: Indices) -> Indices:
    """For each number up to the largest of `keys`, where it first stands; or -1."""
    firsts = np.full(keys.max(initial=-1) + 1, -1)
    firsts[keys[::-1]] = np.arange(len(keys))[::-1]  # backwards, so that the first is the last to be written
    return firsts


def row_medians(rows: Matrix) -> Vector:
    """Rearrange each row in place, and give its median, ignoring NaN. `np.nanmedian` is many times slower."""
    if not rows.size:
        return np.full(len(rows), np.nan)
    counts, each = np.count_nonzero(np.isfinite(rows), axis=1), np.arange(len(rows))
    if rows.shape[1] > _LONGEST_SORTED:
        return np.array(list(map(_median_by_partition, rows, counts)))
    rows.sort(axis=1)
    return (rows[each, (counts - 1) // 2] + rows[each, counts // 2]) / 2


def _median_by_partition(row: Vector, count: int) -> float:
    row.partition(count // 2)
    return (row[: (count + 1) // 2].max() + row[count // 2]) / 2 if count else np.nan
