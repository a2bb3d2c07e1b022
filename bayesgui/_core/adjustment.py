"""The covariate-adjusted AUC (Janes and Pepe, 2008), and a linear score of covariates. See docs/covariates.md."""

from collections import defaultdict
from typing import NamedTuple, Self

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, varies
from bayesgui._core.intervals import newcombe
from bayesgui._core.paired import design_effects, mid_ranks, placement_values
from bayesgui._core.scale import LogScale, winsorised

# Where covariates explain this share of the class, hardly any case has a control that is like it.
MOST_EXPLAINED = 0.7
_FEWEST_SPARE = 6  # specimens beyond the regression's terms
_SPECIMENS_PER_BEND = 12
_DOUBTFUL_P, _SURE_P = 0.1, 0.005  # that the classes have the same slopes
_FURTHEST = 4.0  # standard deviations


class AdjustedAucs(NamedTuple):
    """A value for each column; NaN where nothing can be adjusted. Higher values count as positive."""

    auc: Vector
    intervals: Matrix
    sizes: Indices

    def towards(self, signs: Vector) -> Self:
        """With lower values counted as positive in the columns whose sign is −1."""
        auc = np.where(signs < 0, 1 - self.auc, self.auc)
        return type(self)(auc, np.where(signs[:, None] < 0, 1 - self.intervals[:, ::-1], self.intervals), self.sizes)


def covariate_terms(values: Vector, is_categorical: bool, training: Vector | None = None) -> Matrix:
    """A covariate as columns of a regression: its indicators; or its z-score and, for curves, functions of its rank.

    Levels, scales and ranks are learnt from `training`, which is by default `values`.
    """
    training = values if training is None else training
    seen, counts = np.unique(training, return_counts=True)
    if is_categorical or len(seen) < 3:
        return (values[:, None] == seen[1:]) * 1.0
    ranks = np.interp(values, seen, (np.cumsum(counts) - counts / 2) / len(training))
    z_scores = (values.clip(seen[0], seen[-1]) - training.mean()) / training.std()
    normal_scores = scipy.special.ndtri(ranks)
    u_shape, step = normal_scores**2, np.sin(np.pi * (ranks - 0.5))
    return np.column_stack([z_scores, normal_scores, u_shape, step][: max(len(training) // _SPECIMENS_PER_BEND, 2)])


def explained_share(terms: Matrix, outcome: Mask | Vector) -> float:
    """The R² of `outcome` on `terms`, less what so many terms would explain by chance."""
    basis = _basis(terms)
    left, spare = _without(basis, outcome * 1.0), len(terms) - basis.shape[1]
    return float(1 - left @ left / spare / outcome.var(ddof=1)) if spare > 0 else 1.0


def within_class_p(scores: Vector, is_positive: Mask, terms: Matrix) -> float:
    """The F test that `terms` predict the scores among specimens of one class."""
    small, large = _basis(is_positive[:, None] * 1.0), _basis(np.column_stack([is_positive, terms]))
    before, after = (float((_without(basis, scores) ** 2).sum()) for basis in (small, large))
    added, spare = large.shape[1] - small.shape[1], len(scores) - large.shape[1]
    if added < 1 or spare < 1 or before <= after:
        return 1.0
    return float(scipy.special.fdtrc(added, spare, (before - after) / added / max(after / spare, 1e-300)))


def adjusted_aucs(
    values: Matrix, is_positive: Mask, terms: Matrix, subjects: Indices, efficiency: float = 1.0
) -> AdjustedAucs:
    """The AUC of what is left of each column once the covariates' part, fitted beside the class, is taken away.

    The interval is Newcombe's, for as many specimens as the covariates, any pairs and `efficiency` leave them worth.
    """
    left, worth = np.full(values.shape, np.nan), np.zeros(values.shape[1])
    present, alike = ~np.isnan(values), defaultdict(list)
    for column in range(values.shape[1]):
        alike[present[:, column].tobytes()].append(column)
    for columns in alike.values():
        rows = np.flatnonzero(present[:, columns[0]])
        cells = np.ix_(rows, np.array(columns))
        if found := _class_part_and_noise(values[cells], is_positive[rows], terms[rows]):
            left[cells], worth[columns] = found
    placed = placement_values(left, is_positive)
    worth *= efficiency / design_effects(placed, is_positive, subjects)
    sizes = [present[side].sum(axis=0) for side in (is_positive, ~is_positive)]
    with np.errstate(all="ignore"):
        auc = np.where(worth > 0, np.nansum(placed[is_positive], axis=0) / sizes[0], np.nan)
        return AdjustedAucs(auc, newcombe(auc, worth * sizes[0], worth * sizes[1]), present.sum(axis=0))


def _class_part_and_noise(values: Matrix, is_positive: Mask, terms: Matrix) -> tuple[Matrix, float] | None:
    """`values` without the covariates' part, and the share of the specimens' information that remains."""
    if min(is_positive.sum(), (~is_positive).sum()) < 2:
        return None
    basis, count = _basis(terms), len(values)
    own_class, spare = _without(basis, is_positive * 1.0), count - basis.shape[1] - 1
    remaining = float(own_class @ own_class / (count * is_positive.var()))
    if spare < _FEWEST_SPARE or remaining * (count - 1) / (spare + 1) <= 1 - MOST_EXPLAINED:
        return None
    values = on_additive_scale(values, is_positive, terms)
    effects = own_class @ values / (own_class @ own_class)
    # Fitted terms shrink the residuals, which would flatter the AUC.
    noise = (_without(basis, values) - np.outer(own_class, effects)) * np.sqrt((count - 2) / spare)
    left = np.outer(is_positive, effects) + noise
    return (left + _to_the_controls_own_fit(left, is_positive, terms)).round(9), remaining  # so that ties stay ties


def _to_the_controls_own_fit(left: Matrix, is_positive: Mask, terms: Matrix) -> Matrix:
    """What to add so that each specimen is set against the controls like it, where covariates move the classes unalike.

    That is Janes and Pepe's definition. As far as the classes' slopes differ only by chance, the pooled fit is kept.
    """
    bases = [_basis(terms[side]) for side in (~is_positive, is_positive)]
    added, spare = (
        sum(basis.shape[1] for basis in bases) - _basis(terms).shape[1] - 1,
        len(left) - sum(basis.shape[1] for basis in bases),
    )
    if added < 1 or min(len(basis) - basis.shape[1] for basis in bases) < _FEWEST_SPARE:
        return np.zeros_like(left)
    sides = [left[side] - left[side].mean(axis=0) for side in (~is_positive, is_positive)]
    before = sum((side**2).sum(axis=0) for side in sides)
    after = sum((_without(basis, side) ** 2).sum(axis=0) for basis, side in zip(bases, sides, strict=True))
    p = scipy.special.fdtrc(added, spare, np.maximum(before - after, 0) / added / (after / spare + 1e-12))
    believed = np.clip(np.log(np.maximum(p, 1e-300) / _DOUBTFUL_P) / np.log(_SURE_P / _DOUBTFUL_P), 0, 1)
    centred = terms - terms[~is_positive].mean(axis=0)
    return np.asarray(-believed * (centred @ np.linalg.lstsq(centred[~is_positive], sides[0], rcond=1e-6)[0]))


def on_additive_scale(values: Matrix, is_positive: Mask, terms: Matrix) -> Matrix:
    """Each column on the even scale or as binormal scores, whichever the class and the covariates explain better.

    A curved classifier's log-odds have one long tail, which would otherwise decide the whole regression.
    """
    basis = _basis(np.column_stack([is_positive, terms]))
    even, binormal = on_even_scale(values, is_positive), _binormal_scores(values, is_positive)
    left_of_even, left_of_binormal = ((_without(basis, each) ** 2).sum(axis=0) for each in (even, binormal))
    return np.where(left_of_binormal < left_of_even - 1e-9, binormal, even)


def _binormal_scores(values: Matrix, is_positive: Mask) -> Matrix:
    """Each value's place in a pooled sample of two normal classes that have the column's AUC; in units of spread."""
    auc = placement_values(values, is_positive)[is_positive].mean(axis=0)
    gaps = np.sqrt(2) * scipy.special.ndtri(auc.clip(0.5 / len(values), 1 - 0.5 / len(values)))
    ideal = np.empty(values.shape)
    for side, shift in ((is_positive, gaps), (~is_positive, 0)):
        ideal[side] = scipy.special.ndtri((np.arange(side.sum()) + 0.5) / side.sum())[:, None] + shift
    ideal.sort(axis=0)
    places = mid_ranks(values) - 1
    scores = sum(np.take_along_axis(ideal, each(places).astype(int), axis=0) for each in (np.floor, np.ceil))
    return _standardised(np.asarray(scores))


def _standardised(values: Matrix) -> Matrix:
    return (values - values.mean(axis=0)) / np.where(varies(values), values.std(axis=0), np.inf)


def on_even_scale(values: Matrix, is_positive: Mask) -> Matrix:
    """As the automatic prior sees them, logged where that helps and with wild values pulled in; in units of spread."""
    labels = is_positive * 1
    scale = LogScale.choose(values, labels, ["automatic"] * values.shape[1])
    return _standardised(winsorised(scale.forward(values), labels))


def discriminant_scores(training: Matrix, is_positive: Mask, tested: Matrix) -> Vector:
    """Ridge-penalised linear discriminant scores, 0 midway between the classes so that folds can be pooled."""
    spreads = np.where(varies(training), training.std(axis=0), np.inf)
    training, tested = (
        ((each - training.mean(axis=0)) / spreads).clip(-_FURTHEST, _FURTHEST) for each in (training, tested)
    )
    size = training.shape[1]
    weights = np.linalg.solve(
        training.T @ training + size * np.eye(size), training.T @ (is_positive - is_positive.mean())
    )
    midway = (training[is_positive].mean(axis=0) + training[~is_positive].mean(axis=0)) / 2
    return ((tested - midway) @ weights).round(10)  # or the order of the sums would break ties


def _basis(terms: Matrix) -> Matrix:
    """Orthonormal columns that span a constant and `terms`."""
    vectors, sizes, _ = np.linalg.svd(np.column_stack([np.ones(len(terms)), terms]), full_matrices=False)
    return vectors[:, sizes > 1e-8 * sizes[0]]


def _without(basis: Matrix, values: Matrix) -> Matrix:
    return values - basis @ (basis.T @ values)
