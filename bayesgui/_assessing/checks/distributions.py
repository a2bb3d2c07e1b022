"""Checks of the Gaussian model: heavy tails, outliers, and features that follow from the others."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import scipy

from bayesgui._assessing.checks.warning import USE_AUTOMATIC, StudyWarning
from bayesgui._core.arrays import Indices, Matrix, Vector, is_positive_definite, scatter_of, triangular_inverse, varies
from bayesgui._core.belief import split_by_class
from bayesgui._core.gaussian import squared_mahalanobis
from bayesgui._fitting.model import varies_within_a_class
from bayesgui._fitting.sample import Sample
from bayesgui._reviewing.matter import Fix
from bayesgui._study import edits
from bayesgui._wording import listed

# A departure must be both unlikely by chance and large enough to matter.
_LEVEL = 0.01
_SKEW, _SERIOUS_SKEW = 0.8, 2.5
_KURTOSIS = 2.0
_FEWEST_FOR_SHAPE = 12
_MOST_CODES, _YEARS = 3, range(1900, 2101)
# What the others leave unexplained of a feature's spread within the classes. Rounding leaves a little.
_UNEXPLAINED = 0.03
_SPARE_SPECIMENS = 6  # beyond those that any values would fit exactly


def _observed(sample: Sample) -> list[Matrix]:
    return split_by_class(sample.model.points[:, : len(sample.features)], sample.labels, len(sample.classes))


def is_code(column: Vector) -> bool:
    """Whether numbers only stand for something, as 0 and 1 or years do, so that they have no log and no limit."""
    values = np.unique(column[~np.isnan(column)])
    return len(values) <= _MOST_CODES or bool(np.isin(values, _YEARS).all())


def check_tails(sample: Sample) -> Iterator[StudyWarning]:
    from scipy import stats

    model = sample.model
    groups = [group for group in _observed(sample) if len(group) >= 4 and varies(group).all()]
    if model.spec.is_discrete or sum(map(len, groups)) < _FEWEST_FOR_SHAPE:
        return
    scores = np.vstack([(group - np.nanmean(group, axis=0)) / np.nanstd(group, axis=0) for group in groups])
    level, skews = _LEVEL / scores.shape[1], np.nanmean(scores**3, axis=0)
    skewed, heavy = np.abs(skews) > _SKEW, np.nanmean(scores**4, axis=0) - 3 > _KURTOSIS
    is_numeric = [each.is_numeric for each in model.features]  # a few levels have no shape to speak of
    skewed, heavy = skewed & is_numeric, heavy & is_numeric
    if not (skewed | heavy).any():
        return
    with warnings.catch_warnings(action="ignore"):  # scipy doubts its own test below 20 values
        skewed &= stats.skewtest(scores, nan_policy="omit").pvalue < level
        heavy &= (stats.kurtosistest(scores, nan_policy="omit").pvalue < 2 * level) & ~skewed
    names = np.array(sample.feature_names, object)
    trusting, fix = sample.study.trusts_model, _log_remedy(sample, np.flatnonzero(skewed & (skews > 0)))
    facts = {"names": listed(list(names[skewed])), "are": "is" if skewed.sum() == 1 else "are"}
    if skewed.any() and trusting:
        serious = bool((np.abs(skews[skewed]) > _SERIOUS_SKEW).any())
        yield StudyWarning("skewed", facts, serious, fix)
    elif skewed.any():
        yield StudyWarning("skewed/try a log" if fix else "skewed/allowed", facts, remedy=fix)
    if heavy.any():
        yield StudyWarning("heavy_tails" if trusting else "heavy_tails/allowed", {"names": listed(list(names[heavy]))})


def _log_remedy(sample: Sample, columns: np.ndarray) -> Fix | None:
    model = sample.model
    for column in columns:
        name = sample.feature_names[column]
        if (
            np.nanmin(sample.points[:, column]) >= 0
            and model.features[column].is_numeric
            and not is_code(sample.points[:, column])
            and name not in model.logged_features
        ):
            if "log" not in model.spec.scales:
                return USE_AUTOMATIC
            return Fix(f"Use log of {name}", partial(edits.set_scale, index=int(sample.features[column]), scale="log"))
    return None


def check_outliers(sample: Sample) -> Iterator[StudyWarning]:
    """Wilks' test: a specimen's share of its class's scatter has a beta distribution."""
    model, ordered = sample.model, [each.has_order for each in sample.model.features]  # a rare category is no outlier
    if model.spec.is_discrete or not any(each.is_numeric for each in model.features):
        return
    chances = np.ones(len(sample))
    for label, group in enumerate(_observed(sample)):
        is_whole = ~np.isnan(group[:, ordered]).any(axis=1)
        count, size = (group := group[is_whole][:, ordered]).shape
        if count >= size + 5 and is_positive_definite(scatter := scatter_of(group)):
            shares = squared_mahalanobis(triangular_inverse(np.linalg.cholesky(scatter)), group, group.mean(axis=0))
            shares = np.minimum(shares * count / (count - 1), 1)
            members = np.flatnonzero(sample.labels == label)[is_whole]
            chances[members] = scipy.special.betaincc(size / 2, (count - size - 1) / 2, shares)
    odd = np.flatnonzero(chances * len(sample) < _LEVEL)
    if len(odd):
        odd = odd[np.argsort(chances[odd])]
        titles = listed([sample.study.specimens.title(row) for row in sample.rows[odd]])
        yield StudyWarning("outliers", {"specimens": titles}, specimens=tuple(sample.keys[odd].tolist()))


def check_dependence(sample: Sample) -> Iterator[StudyWarning]:
    is_whole = ~sample.model.is_lacking.any(axis=1)
    points, labels, names = sample.points[is_whole], sample.labels[is_whole], sample.feature_names
    if sample.model.spec.is_discrete or len(np.unique(labels)) < len(sample.classes):
        return
    positive = np.flatnonzero((points > 0).all(axis=0))
    found = dict(_dependent(points, labels))
    for column, sources in _dependent(np.log(points[:, positive]), labels):  # products are sums of logarithms
        found.setdefault(int(positive[column]), positive[sources].tolist())
    for column, sources in sorted(found.items()):
        name, dropped = names[column], int(sample.features[column])
        facts = {"name": name, "sources": listed([names[each] for each in sources])}
        yield StudyWarning(
            "dependent_feature", facts, remedy=Fix(f"Drop {name}", partial(edits.drop_feature, index=dropped))
        )


def _dependent(points: Matrix, labels: Indices) -> Iterator[tuple[int, list[int]]]:
    """Each column that is a linear function of earlier ones, and which. Derived columns tend to come last."""
    classes, centred = np.unique(labels), _centred(points, labels, np.mean)
    columns = np.flatnonzero(varies_within_a_class(points, labels))
    scores = centred / np.where(centred.any(axis=0), centred.std(axis=0), 1)
    correlations, free = scores.T @ scores / len(scores), columns[:1].tolist()
    for column in columns[1:].tolist():
        if len(points) - len(classes) - len(free) < _SPARE_SPECIMENS:
            return
        weights = np.linalg.lstsq(correlations[np.ix_(free, free)], correlations[free, column])[0]
        pair = np.column_stack([scores[:, column] - scores[:, free] @ weights, scores[:, column]])
        # By medians too, since one specimen that is wild in two features would by itself make them agree.
        residual, whole = np.median(np.abs(_centred(pair, labels, np.median)), axis=0)
        if pair[:, 0].std() < _UNEXPLAINED and residual <= 2 * _UNEXPLAINED * whole + 1e-9:
            yield column, [each for each, weight in zip(free, weights, strict=True) if abs(weight) > _UNEXPLAINED]
        else:
            free.append(column)


def _centred(points: Matrix, labels: Indices, middle: Callable[..., Vector]) -> Matrix:
    return points - np.array([middle(points[labels == label], axis=0) for label in np.unique(labels)])[labels]
