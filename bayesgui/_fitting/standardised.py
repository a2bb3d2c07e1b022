"""scikit-learn's estimators, fitted on z-scores."""

import warnings
from typing import Any

import numpy as np

from bayesgui._core.arrays import Matrix, Vector, varies
from bayesgui._errors import InputError
from bayesgui._fitting.model import Model


class Standardised:
    """Its tolerances, penalties and distances assume features of unit spread."""

    def __init__(self, estimator: Any, model: Model, targets: Matrix | None = None) -> None:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning

        points = model.fitting_points
        self._centre, spread = points.mean(axis=0), points.std(axis=0)
        self._spread = np.where(varies(points), spread, 1)
        with (
            warnings.catch_warnings(record=True, action="always") as caught,
            config_context(skip_parameter_validation=True),
        ):
            try:
                self.estimator = estimator.fit(self.z_scores(points), model.labels if targets is None else targets)
            except (ValueError, np.linalg.LinAlgError) as error:
                raise InputError(f"It cannot be fitted to this sample: {error}") from error
        self.converged = not any(each.category is ConvergenceWarning for each in caught)

    def z_scores(self, points: Matrix) -> Matrix:
        return np.clip((points - self._centre) / self._spread, -1e15, 1e15)

    def decisions(self, points: Matrix) -> Matrix:
        values = self.estimator.decision_function(self.z_scores(points))
        return values.T if values.ndim == 2 else np.array([np.zeros_like(values), values])

    def probabilities(self, points: Matrix) -> Matrix:
        return self.estimator.predict_proba(self.z_scores(points)).T

    def linear_scores(self) -> tuple[Matrix, Vector]:
        """A slope for each class and feature, and an intercept for each class, on the model's scale."""
        slopes = self.estimator.coef_ / self._spread
        intercepts = self.estimator.intercept_ - slopes @ self._centre
        if len(slopes) == 1:
            return np.vstack([np.zeros_like(slopes), slopes]), np.append(0, intercepts)
        return slopes, intercepts
