"""Does a feature follow from the others, as a sum, a ratio or a product does?"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from bayesgui._assessing.checks.caution import Caution, Fix
from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._fitting.model import varies_within_a_class
from bayesgui._fitting.sample import Sample
from bayesgui._study import edits
from bayesgui._wording import listed

# What the others leave unexplained of a feature's spread within the classes. Rounding leaves a little.
_UNEXPLAINED = 0.03
_SPARE_SPECIMENS = 6  # beyond those that any values would fit exactly


def check_dependence(sample: Sample) -> Iterator[Caution]:
    if sample.model.spec.is_discrete:
        return
    points, names = sample.points, sample.feature_names
    positive = np.flatnonzero((points > 0).all(axis=0))
    found = dict(_dependent(points, sample.labels))
    for column, sources in _dependent(np.log(points[:, positive]), sample.labels):  # products are sums of logarithms
        found.setdefault(int(positive[column]), positive[sources].tolist())
    for column, sources in sorted(found.items()):
        name, dropped = names[column], int(sample.features[column])
        message = (
            f"{name} follows almost exactly from {listed([names[each] for each in sources])}, so it tells nothing new, "
            "and makes the weights of those features meaningless."
        )
        yield Caution(
            "dependent_feature", message, remedy=Fix(f"Drop {name}", partial(edits.drop_feature, index=dropped))
        )


def _dependent(points: Matrix, labels: Indices) -> Iterator[tuple[int, list[int]]]:
    """Each column that is a linear function of earlier ones, with those. Derived columns tend to come last."""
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
