"""How each classifier is fitted, and the table of them that the window, the command line and the report read."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from bayesgui._core.arrays import Matrix, Vector, is_positive_definite, triangular_inverse
from bayesgui._core.population import Population
from bayesgui._errors import InputError
from bayesgui._fitting.model import Model
from bayesgui._study.fitted import Fitted
from bayesgui._study.prior import Family
from bayesgui._study.scorers import (
    BeliefScorer,
    HistogramScorer,
    LinearScorer,
    NeighbourScorer,
    QuadraticScorer,
    SupportVectorScorer,
    TreeScorer,
    ZScores,
)
from bayesgui._study.settings import ClassifierName, Settings, Tuning

_SVM_STEPS = 10**7


class Standardised:
    """A scikit-learn estimator fitted to z-scores, since its tolerances, penalties and distances assume unit spread."""

    def __init__(self, estimator: Any, model: Model, targets: Matrix | None = None) -> None:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning

        points, wanted = model.fitting_points, model.labels if targets is None else targets
        points, wanted = points[model.fitting_order], wanted[model.fitting_order]
        self.z_scores = ZScores.of(points)
        with (
            warnings.catch_warnings(record=True, action="always") as caught,
            config_context(skip_parameter_validation=True),
        ):
            try:
                self.estimator = estimator.fit(self.z_scores(points), wanted)
            except (ValueError, np.linalg.LinAlgError) as error:
                raise InputError(f"It cannot be fitted to this sample: {error}") from error
        self.converged = not any(each.category is ConvergenceWarning for each in caught)

    def linear_scores(self) -> tuple[Matrix, Vector]:
        """A slope for each class and feature, and an intercept for each class, on the model's scale."""
        slopes = self.estimator.coef_ / self.z_scores.spread
        intercepts = self.estimator.intercept_ - slopes @ self.z_scores.centre
        if len(slopes) == 1:
            return np.vstack([np.zeros_like(slopes), slopes]), np.append(0, intercepts)
        return slopes, intercepts


@dataclass(frozen=True)
class Classifier:
    label: str
    title: str
    fit: Callable[[Model, Tuning, Matrix | None], Fitted] | None  # None if it is built on another
    tuning: tuple[str, ...] = ()  # the fields of `Tuning` that it reads
    families: tuple[Family, ...] = (Family.GAUSSIAN,)

    @property
    def is_abbreviated(self) -> bool:
        return self.label[1:].isupper()

    @property
    def boundary(self) -> str:
        return f"{self.label} boundary"

    def unavailable(self, reason: object) -> str:
        return f"{self.label} is unavailable. {reason}"


def fit_classifier(name: ClassifierName, model: Model, tuning: Tuning, costs: Matrix | None = None) -> Fitted:
    """Fit the named classifier, or raise `InputError` with the reason why this sample cannot support it."""
    classifier = CLASSIFIERS[name]
    if classifier.fit is None or not suits(name, model.spec.family):
        raise InputError(f"It is not for the {model.spec.family.value} model.")
    if name != "obc" and not model.counts.all():
        raise InputError("It needs a specimen of every class.")
    return classifier.fit(model, tuning, costs)


def suits(name: ClassifierName, family: Family) -> bool:
    return family in CLASSIFIERS[name].families


def _optimal(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    return Fitted(BeliefScorer.of(model.posterior), costs)


def _histogram(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    totals = model.bin_counts.sum(axis=0)
    return Fitted(HistogramScorer(model.bin_counts / np.where(totals, totals, 1)))


def _lda(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    """Linear discriminant analysis. Like QDA, it uses the maximum-likelihood covariance, as scikit-learn 1.9 does."""
    counts, means, scatters = model.summaries
    pooled = scatters.sum(axis=0) / counts.sum()
    if counts.sum() < len(pooled) + len(counts) or not is_positive_definite(pooled):
        raise _singular(counts.sum(), len(model.terms) + len(counts), "in all")
    shares, whitener = model.class_shares, triangular_inverse(np.linalg.cholesky(pooled))
    centre = shares @ means
    offsets = (means - centre) @ whitener.T
    slopes = offsets @ whitener
    intercepts = np.log(shares) - (offsets**2).sum(axis=1) / 2 - slopes @ centre
    if len(counts) == 2:  # the first class scores 0, as with the other linear rules
        slopes, intercepts = slopes - slopes[0], intercepts - intercepts[0]
    return Fitted(LinearScorer(slopes, intercepts, is_log_odds=True), costs)


def _qda(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    counts, means, scatters = model.summaries
    for name, count, scatter in zip(model.class_names, counts, scatters, strict=True):
        if count <= len(scatter) or not is_positive_definite(scatter):
            raise _singular(count, len(model.terms) + 1, f"of '{name}'")
    return Fitted(QuadraticScorer(Population(model.class_shares, means, scatters / counts[:, None, None])), costs)


def _singular(count: float, needed: int, whose: str) -> InputError:
    if count < needed:
        return InputError(f"It needs {needed} specimens {whose}.")
    return InputError(f"Among the specimens {whose}, a feature is constant or follows exactly from the others.")


def _logistic(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    from sklearn.linear_model import LogisticRegression

    # Under a weak penalty the likelihood is nearly flat, and the usual solver stops far from its peak.
    solver = {"solver": "newton-cholesky", "tol": 1e-8 / tuning.logistic_c} if tuning.logistic_c > 10 else {}
    fit = Standardised(LogisticRegression(C=tuning.logistic_c, max_iter=1000, **solver), model)
    slopes, intercepts = fit.linear_scores()
    intercepts = intercepts + np.log(model.class_shares / model.counts)
    return Fitted(LinearScorer(slopes, intercepts, is_log_odds=True), costs, fit.converged)


def _least_squares(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    from sklearn.linear_model import LinearRegression

    indicators = np.eye(len(model.groups))[model.labels]
    return Fitted(LinearScorer(*Standardised(LinearRegression(), model, indicators).linear_scores()))


def _svm(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    from sklearn.svm import SVC

    if len(model.points) > 20_000:
        raise InputError("It is too slow for more than 20,000 specimens.")
    z_scores = ZScores.of(model.fitting_points)(model.fitting_points)
    gamma = 1 / (z_scores.shape[1] * z_scores.var() or 1)  # scikit-learn's "scale", which it does not publish
    fit = Standardised(SVC(kernel=tuning.svm_kernel, C=tuning.svm_c, gamma=gamma, max_iter=_SVM_STEPS), model)
    if tuning.svm_kernel == "linear" and len(model.groups) == 2:
        return Fitted(LinearScorer(*fit.linear_scores()), converged=fit.converged)
    vectors, classes = fit.estimator.support_vectors_, len(model.groups)
    scorer = SupportVectorScorer(
        fit.z_scores, tuning.svm_kernel, float(gamma), vectors, *_pairwise_machines(fit.estimator), classes
    )
    return Fitted(scorer, converged=fit.converged)


def _pairwise_machines(machine: Any) -> tuple[Matrix, Vector]:
    """Unpack an SVC into a row of weights and an intercept for each pair of classes, towards the pair's second."""
    if len(machine.classes_) == 2:
        return machine.dual_coef_, machine.intercept_
    # A support vector has a coefficient for each class but its own, and with many classes they favour the first.
    labels = np.repeat(machine.classes_, machine.n_support_)
    weights = [
        machine.dual_coef_[second - 1] * (labels == first) + machine.dual_coef_[first] * (labels == second)
        for first, second in combinations(machine.classes_, 2)
    ]
    return -np.array(weights), -machine.intercept_


def _neighbours(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    if len(model.points) < tuning.neighbours:
        raise InputError(f"It needs {tuning.neighbours} specimens, as many as its neighbours.")
    points, labels = model.fitting_points[model.fitting_order], model.labels[model.fitting_order]
    z_scores = ZScores.of(points)
    return Fitted(NeighbourScorer(z_scores, z_scores(points), labels, tuning.neighbours))


def _tree(model: Model, tuning: Tuning, costs: Matrix | None) -> Fitted:
    from sklearn.tree import DecisionTreeClassifier

    fit = Standardised(DecisionTreeClassifier(max_depth=tuning.tree_depth, random_state=0), model)
    tree, centres = fit.estimator.tree_, np.array([fit.z_scores(group).mean(axis=0) for group in model.groups])
    children = np.column_stack([tree.children_left, tree.children_right])
    return Fitted(
        TreeScorer(
            fit.z_scores, tree.feature.clip(min=0), tree.threshold.copy(), children, tree.value[:, 0].copy(), centres
        )
    )


CLASSIFIERS: dict[ClassifierName, Classifier] = {
    "obc": Classifier("OBC", "optimal Bayesian classifier", _optimal, families=tuple(Family)),
    "lda": Classifier("LDA", "linear discriminant analysis", _lda),
    "qda": Classifier("QDA", "quadratic discriminant analysis", _qda),
    "logistic": Classifier("Logistic", "logistic regression", _logistic, ("logistic_c",)),
    "ols": Classifier("Least squares", "least squares on 0/1 labels", _least_squares),
    "svm": Classifier("SVM", "support vector machine", _svm, ("svm_kernel", "svm_c")),
    "knn": Classifier("kNN", "k nearest neighbours", _neighbours, ("neighbours",)),
    "tree": Classifier("Tree", "classification tree", _tree, ("tree_depth",)),
    "histogram": Classifier("Histogram", "histogram rule", _histogram, families=(Family.DISCRETE,)),
    "cut_off": Classifier("Cut-off", "cut-off rule", None, families=()),
}


def classifier_order(settings: Settings) -> list[ClassifierName]:
    """The classifiers to fit: any cut-off, the leading one, the OBC, the rest. The first that fits is the headline."""
    chosen = [name for name in dict.fromkeys(settings.classifiers) if suits(name, settings.prior.family)]
    if settings.prior.is_discrete:
        chosen = list(dict.fromkeys([*chosen, "obc", "histogram"]))
    order = sorted(chosen or settings.classifiers, key=lambda name: (name != settings.leading, name != "obc"))
    return ["cut_off", *order] if settings.cut_off else [*order]
