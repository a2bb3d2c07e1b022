"""A classifier as plain coefficients, from which any program can work out its probabilities."""

from dataclasses import dataclass, replace
from itertools import product
from typing import TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector, varies
from bayesgui._core.belief import Belief
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.gaussian import GaussianModel
from bayesgui._core.tempering import Tempering
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.polynomials import Polynomial
from bayesgui._fitting.sample import Sample
from bayesgui._study.cut_off import CutOff
from bayesgui._study.fitted import Fitted
from bayesgui._study.prior import structure_of
from bayesgui._study.scorers import BeliefScorer, QuadraticScorer
from bayesgui._study.settings import ClassifierName

_LINEAR = ("lda", "logistic", "ols")


def is_linear(name: ClassifierName, fitted: Fitted) -> bool:
    return name in _LINEAR or (name == "svm" and fitted.linear is not None)


def polynomial_of(sample: Sample, name: ClassifierName, fitted: Fitted) -> Polynomial:
    """The coefficients of QDA or a linear classifier, before any costs or bend, by exact finite differences."""
    points, scorer = sample.model.fitting_points, fitted.scorer
    scores = scorer.population.log_scores if isinstance(scorer, QuadraticScorer) else scorer.scores
    # Powers of two, so that adding a step to the centre rounds next to nothing.
    steps = 2.0 ** np.frexp(np.where(varies(points), points.std(axis=0), 1))[1]
    centre, moves = points.mean(axis=0), np.diag(steps)
    middle, up, down = (scores(centre + each) for each in (0 * moves[:1], moves, -moves))
    curvatures = None
    if name == "qda":
        both = scores(centre + np.array([one + other for one, other in product(moves, repeat=2)]))
        mixed = both.reshape(-1, *moves.shape) - up[:, :, None] - up[:, None, :] + middle[:, :, None]
        curvatures = mixed / 2 / steps / steps[:, None]
    return Polynomial(centre, middle[:, 0], (up - down) / 2 / steps, curvatures)


@dataclass(frozen=True, eq=False)
class StudentT:
    """A weighted multivariate t density, whose logarithm is peak − power · ln(1 + |(x − centre) whitener|²)."""

    peak: float
    power: float
    centre: Vector
    whitener: Matrix


@dataclass(frozen=True, eq=False)
class Mixtures:
    """The optimal Bayesian classifier's scores, as a mixture of t densities for each class."""

    by_class: list[list[StudentT]]  # a class scores the logarithm of their sum


@dataclass(frozen=True, eq=False)
class BinTable:
    """A discrete classifier's probabilities and decision in each bin."""

    probabilities: Matrix  # (bins, classes)
    calls: Indices  # ties are common among bins, so they are not left to another program's rounding


Scores: TypeAlias = Polynomial | Mixtures


@dataclass(frozen=True, eq=False)
class ClosedForm:
    chances: Scores | BinTable | None  # scores are ln P(class | x) but for a constant
    deciding: Polynomial | None  # scores that make the call, where the probabilities do not
    costs: Matrix | None
    cut_off: CutOff | None
    rule_out: CutOff | None = None  # the other end of a grey zone, in which `cut_off` rules in
    tempering: Tempering | None = None  # of `chances`


def base_classifier(lead: ClassifierName, fitted: Fitted) -> tuple[ClassifierName, Fitted]:
    """The classifier that a cut-off is built on, or the given classifier if it has no cut-off."""
    return (fitted.cut_off.base, fitted.base) if fitted.cut_off else (lead, fitted)


def has_closed_form(sample: Sample, name: ClassifierName, base: Fitted, cut_off: CutOff | None) -> bool:
    """Whether the classifier can be written as formulas. A two-class cut-off on a marker can, whatever its base."""
    is_enough = cut_off is not None and cut_off.marker is not None and len(sample.classes) == 2
    return is_enough or _has_formula(sample, name, base)


def needs_own_specimens(sample: Sample) -> bool:
    """Whether a new specimen's values can be prepared only beside the study's own."""
    return (normalisation := sample.study.preparation.normalisation) is not None and normalisation.by == "quotient"


def _has_formula(sample: Sample, name: ClassifierName, fitted: Fitted) -> bool:
    if sample.is_wide:
        return False
    if structure_of(sample.model.spec) == "diagonal":  # its probabilities are products, which no calculator has
        return name in ("lda", "qda", "logistic")
    return sample.model.spec.is_discrete or name in ("obc", "qda") or is_linear(name, fitted)


def closed_form(sample: Sample, lead: ClassifierName, fitted: Fitted) -> ClosedForm:
    """The classifier as plain coefficients. Raises `InputError` if it has no closed form."""
    if zone := sample.grey_zone:
        return replace(_closed_form(sample, "cut_off", zone.rule_in), rule_out=zone.rule_out.cut_off)
    return _closed_form(sample, lead, fitted)


def _closed_form(sample: Sample, lead: ClassifierName, fitted: Fitted) -> ClosedForm:
    (name, base), posterior, cut_off = base_classifier(lead, fitted), sample.model.posterior, fitted.cut_off
    if sample.is_wide:
        message = f"A calculator cannot take {len(sample.features):,} markers. Take a small panel first; or hand over"
        raise InputError(Advice(f"{message} the saved study, which predicts from them all.", Remedy.KEEP_BEST))
    if not has_closed_form(sample, name, base, cut_off):
        others = "LDA, QDA" if structure_of(sample.model.spec) == "diagonal" else "the OBC, LDA, QDA"
        raise InputError(
            f"The {CLASSIFIERS[name].title} rule cannot be written as a calculator's formulas. Use {others} "
            "or logistic regression for the headline; or hand over the saved study, which predicts with any classifier."
        )
    if not _has_formula(sample, name, base):
        return ClosedForm(None, None, None, cut_off)
    if isinstance(model := posterior.models[0], DiscreteModel):
        return ClosedForm(BinTable(posterior.probabilities(model.bins), fitted.rule(model.bins)), None, None, cut_off)
    # As in a prediction, a classifier with no probabilities of its own is given the posterior's.
    scorer = base.scorer if base.probabilities else sample.posterior_scorer(base)
    tempering = scorer.tempering if isinstance(scorer, BeliefScorer | QuadraticScorer) else None
    chances = _mixtures(posterior) if isinstance(scorer, BeliefScorer) else polynomial_of(sample, name, base)
    if base.probabilities:
        return ClosedForm(chances, None, sample.costs, cut_off, tempering=tempering)
    return ClosedForm(chances, polynomial_of(sample, name, base), None, cut_off, tempering=tempering)


def _mixtures(posterior: Belief) -> Mixtures:
    densities = GaussianModel.t_densities(posterior.gaussians, posterior.weights)
    ellipsoids = densities.ellipsoids
    peaks = densities.peaks + np.log(np.maximum(posterior.class_probability.mean, np.finfo(float).tiny))

    def student(at: tuple[int, int]) -> StudentT:
        return StudentT(
            float(peaks[at]), float(densities.powers[at]), ellipsoids.centres[at], ellipsoids.whiteners[at].T
        )

    return Mixtures(
        [[student((model, label)) for model in range(len(peaks))] for label in range(posterior.class_count)]
    )
