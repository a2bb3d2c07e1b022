"""The optimal Bayesian classifier as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bayesgui._api.inputs import GivenCosts, LabelledData, column_names
from bayesgui._api.prior import Prior
from bayesgui._core.arrays import Matrix, Vector
from bayesgui._core.rules import OptimalRule


class OptimalBayesianClassifier(ClassifierMixin, BaseEstimator):
    """The classifier with the least expected error, or cost, given a prior and the training specimens.

    NaN is a gap: a specimen is fitted to, and called, by the values that it has.

    Parameters
    ----------
    prior : Prior, the name of a preset, or None for the automatic prior
    costs : {true class: {predicted class: cost}}; entries left out are 1, or 0 on the diagonal

    Examples
    --------
    >>> from bayesgui import OptimalBayesianClassifier
    >>> X, y = [[1.0], [1.4], [0.7], [3.1], [2.6], [3.3]], ["control"] * 3 + ["case"] * 3
    >>> OptimalBayesianClassifier().fit(X, y).predict([[1.1], [3.0]]).tolist()
    ['control', 'case']
    """

    def __init__(self, prior: Prior | str | None = None, costs: GivenCosts | None = None) -> None:
        self.prior = prior
        self.costs = costs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Update the prior with X, of shape (specimens, features), and one label in y for each specimen."""
        points, labels = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        data = LabelledData.check(points, labels, column_names(X))
        sample = data.sample(self.prior, self.costs)
        sample = sample.with_features(sample.features).without_unmeasured().without_constants()
        self._scale, self._rule = sample.model.scale, OptimalRule(sample.model.posterior, sample.costs)
        self.classes_, self._columns = data.classes, sample.features
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of least expected cost for each row."""
        points = self._scaled(X)
        return self.classes_[self._rule(points)]

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """P(class | x), shape (specimens, classes), in the order of `classes_`. Costs do not change it."""
        points = self._scaled(X)
        return self._rule.belief.probabilities(points)

    def decision_function(self, X: ArrayLike) -> Matrix | Vector:
        """A score for each class, of which `predict` takes the largest; with two, the second less the first."""
        points = self._scaled(X)
        scores = self._rule.scores(points)
        return scores[1] - scores[0] if len(scores) == 2 else (scores - scores.max(axis=0)).T

    def _scaled(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        points = validate_data(self, X, dtype=float, reset=False, ensure_all_finite="allow-nan")
        return self._scale.forward(np.asarray(points)[:, self._columns])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
