"""From a stated prior and labelled points to a posterior, on the scale that the prior calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, varies
from bayesgui._core.automatic_prior import AutomaticFit, PilotEvidence, fit_automatic
from bayesgui._core.belief import Belief, ClassProbability, split_by_class
from bayesgui._core.bins import Binning
from bayesgui._core.completion import Completion
from bayesgui._core.discrete import DiscreteModel
from bayesgui._core.family import ConjugateModel, Rule
from bayesgui._core.gaps import RuleWithGaps, typical_patterns
from bayesgui._core.gaussian import ClassSummaries
from bayesgui._core.pilot import PilotSummary
from bayesgui._core.rules import error_loss
from bayesgui._core.scale import CodedScale, Indicators, LogScale, ScaleChoice, winsorised
from bayesgui._core.signature import Signature
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._fitting.priors import class_probability, stated_belief
from bayesgui._limits import LARGEST_VALUE, check_limit
from bayesgui._study.columns import Column
from bayesgui._study.fitted import Fitted
from bayesgui._study.gap_models import BinGaps, GapModel, GaussianGaps
from bayesgui._study.prior import AutomaticPrior, PriorSpec, UniformBins, logged_by

_MOST_BINS = 100_000


class Term(NamedTuple):
    """One column of the model's points: a feature, or the indicator of one level of a column of categories."""

    feature: int  # its position among the model's features
    name: str
    level: str = ""
    reference: str = ""  # the level that it is set against


class Pilot(NamedTuple):
    """Earlier specimens, with the model's features in the user's units."""

    points: Matrix
    labels: Indices
    summaries: dict[bytes, PilotSummary | None]  # by values on the model's scale, which most folds have in common


class _Beliefs(NamedTuple):
    prior: Belief
    posterior: Belief


@dataclass(frozen=True, eq=False)
class Model:
    """A prior with its scaled sample. The posterior is lazy, since most classifiers need only the scaled points."""

    spec: PriorSpec
    class_names: Sequence[str]
    features: Sequence[Column]
    scale: LogScale | Binning
    points: Matrix  # on the model's scale, with any gaps
    labels: Indices
    given: Belief | None = None  # the posterior, for a simulation that tracks it itself
    pilot: Pilot | None = None  # only the automatic prior borrows from it
    held_out_scores: Matrix | None = None  # if the scale is a signature, which flatters the specimens that made it

    @classmethod
    def fit(
        cls,
        spec: PriorSpec,
        class_names: Sequence[str],
        features: Sequence[Column],
        points: Matrix,
        labels: Indices,
        given: Belief | None = None,
        pilot: Pilot | None = None,
        subjects: Indices | None = None,
    ) -> Self:
        """Check and scale `points`, which have shape (n, features) and are in the user's units.

        `subjects` are given only for a wide table, whose markers are then summed into a signature.
        """
        check_limit("classes", len(class_names), Advice("Choose the classes to compare.", Remedy.CLASSES))
        if subjects is not None:
            _check_magnitudes(features, points)
            if len(np.unique(labels)) < len(class_names):
                raise InputError("It needs a specimen of every class.")
            signature, scores = Signature.fit(points, labels, subjects)
            return cls(spec, class_names, features, signature, signature.forward(points), labels, None, None, scores)
        advice = Advice("Use the automatic prior, choose fewer, or keep the best few.", Remedy.KEEP_BEST)
        check_limit("features in one model", len(features), advice)
        if not spec.is_discrete and given is None:
            _check_magnitudes(features, points)
            points = _without_rounding_noise(points, labels)
        scale = _choose_scale(spec, features, points, labels)
        return cls(spec, class_names, features, scale, scale.forward(points), labels, given, pilot)

    @property
    def prior(self) -> Belief:
        return self._beliefs.prior

    @property
    def posterior(self) -> Belief:
        """The posterior. If it would be improper, raises an `InputError` that says what is lacking."""
        return self._beliefs.posterior

    @property
    def pilot_worth(self) -> float:
        """How many specimens of the study's own its pilot counts for."""
        return self._beliefs.pilot_worth if isinstance(self._beliefs, AutomaticFit) else 0.0

    @cached_property
    def pilot_evidence(self) -> PilotEvidence | None:
        if (
            not self.pilot
            or self.signature
            or not isinstance(self.spec, AutomaticPrior)
            or not isinstance(self.scale, LogScale)
        ):
            return None
        points, labels, known = self.pilot
        # Its own floors, as it may read far lower.
        own = LogScale.choose(points, labels, ["log" if is_logged else "linear" for is_logged in self.scale.logged])
        scaled = replace(self.scale, floors=own.floors).forward(points)
        if (key := scaled.tobytes() + labels.tobytes()) not in known:
            known[key] = PilotSummary.of(scaled, labels)
        return summary.evidence_for(self.summaries) if (summary := known[key]) else None

    @property
    def signature(self) -> Signature | None:
        return self.scale if isinstance(self.scale, Signature) else None

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.labels, minlength=len(self.class_names))

    @property
    def crowding(self) -> float:
        """The terms beyond the first, for each specimen."""
        return (self.points.shape[1] - 1) / len(self.points)

    @cached_property
    def is_lacking(self) -> Mask:
        """Shape (specimens, features)."""
        if isinstance(self.scale, Binning):
            return np.isnan(self.scale.grid.levels(self.points[:, 0]))
        return np.isnan(self.points[:, : len(self.features)])

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.is_lacking.any())

    @cached_property
    def fitting_points(self) -> Matrix:
        """Whole points to fit to, with a plausible value in each gap. Classifiers are judged on `points` itself."""
        if not self.has_gaps:
            return self._tamed_points
        if not isinstance(self.scale, Binning):
            return self._completion.drawn()
        possible = map(self.scale.grid.possible_bins, self.points[:, 0])
        likeliest = [
            bins[self.bin_counts[label, bins].argmax()] for label, bins in zip(self.labels, possible, strict=True)
        ]
        return np.array(likeliest, float)[:, None]

    @cached_property
    def _tamed_points(self) -> Matrix:
        """The points, winsorised under the automatic prior."""
        is_robust = isinstance(self.spec, AutomaticPrior) and self.given is None
        if self.held_out_scores is not None:
            return self.held_out_scores
        if not is_robust:
            return self.points
        tamed = winsorised(self.points, self.labels)
        if isinstance(self.scale, CodedScale):  # a rare level is no wild value
            return np.where([bool(term.level) for term in self.terms], self.points, tamed)
        return tamed

    @cached_property
    def _completion(self) -> Completion:
        self._check_classes()
        if not self.spec.needs_specimens and not (prior := self._stated_prior.gaussians[0]).improper_classes:
            return Completion.of(self.points, self.labels, len(self.class_names), prior.estimates_after)
        return Completion.of(self._tamed_points, self.labels, len(self.class_names))

    @cached_property
    def bin_counts(self) -> Matrix:
        """Each class's specimens in each bin of a discrete model."""
        if isinstance(self.scale, Binning):
            groups = split_by_class(self.points[:, 0], self.labels, len(self.class_names))
            return np.array([self.scale.grid.expected_counts(group, np.ones(self.scale.bin_count)) for group in groups])
        (prior,) = self.prior.models
        assert isinstance(prior, DiscreteModel)
        return DiscreteModel(np.zeros_like(prior.bin_weights)).updated(self.groups).bin_weights

    @cached_property
    def gap_model(self) -> GapModel | None:
        """What a classifier needs in order to call a specimen that lacks a value."""
        if len(self.features) < 2 or not self.counts.all():
            return None
        if isinstance(self.scale, Binning):
            chances = DiscreteModel(1 + self.bin_counts).bin_probabilities
            return BinGaps(self.scale.grid.sizes, self.class_probability.updated(self.counts).mean[:, None] * chances)
        counts, means, scatters = self.summaries
        return GaussianGaps(self.class_shares, counts, means, scatters.sum(axis=0))

    def rule_with_gaps(self, fitted: Fitted, rng: np.random.Generator) -> Rule:
        """The rule that `fitted` makes for whole points, if they are to be measured as patchily as these were."""
        if not self.has_gaps:
            return fitted.rule
        return RuleWithGaps(fitted.calls, self.scale.hidden, typical_patterns(self.is_lacking), rng)

    @cached_property
    def fitting_order(self) -> Indices:
        """The rows, shuffled from an order that their values fix. Ties among neighbours go to the earlier row."""
        return np.random.default_rng(0).permutation(np.lexsort([self.labels, *self.fitting_points.T]))

    @cached_property
    def terms(self) -> list[Term]:
        """What each column of `points` is, unless they are bin numbers."""
        if self.signature:
            others = self.class_names[1:]
            return [Term(0, f"signature of {name}" if others[1:] else "signature") for name in others]
        if not isinstance(self.scale, CodedScale):
            return [Term(at, each.name) for at, each in enumerate(self.features)]
        terms = []
        for at, code in self.scale.terms:
            name, levels = self.features[at].name, self.features[at].levels
            if code is None:
                terms.append(Term(at, name))
            else:
                reference = levels[self.scale.indicators[at].reference]
                terms.append(Term(at, f"({name} is {levels[code]})", levels[code], reference))
        return terms

    @cached_property
    def groups(self) -> list[Matrix]:
        """`fitting_points`, by class."""
        return split_by_class(self.fitting_points, self.labels, len(self.class_names))

    @cached_property
    def summaries(self) -> ClassSummaries:
        """The sufficient statistics of the classes, none of which may be empty."""
        summaries = self._completion.summaries if self.has_gaps else ClassSummaries.of(self.groups)
        if not isinstance(self.scale, CodedScale):
            return summaries
        # A level that one class lacks would otherwise give that class no spread, and drown every measurement.
        return summaries.sharing(np.array([bool(term.level) for term in self.terms]))

    @cached_property
    def class_probability(self) -> ClassProbability:
        """The prior on the class probabilities."""
        if self.given:
            return self.given.class_probability.updated(-self.counts)
        return class_probability(self.spec, self.class_names)

    @property
    def class_shares(self) -> Vector:
        """The classical methods' class proportions: known, or the posterior mode, by default the sample's own."""
        prior = self.class_probability
        weights = prior.weights if prior.known else self.counts + np.maximum(prior.weights - 1, 0)
        return weights / weights.sum()

    @property
    def logged_features(self) -> list[str]:
        logged = self.scale.logged if isinstance(self.scale, LogScale) and not self.signature else ()
        return [feature.name for feature, is_logged in zip(self.features, logged, strict=False) if is_logged]

    @cached_property
    def _beliefs(self) -> _Beliefs | AutomaticFit:
        if self.given:
            return _Beliefs(self.given, self.given)
        if isinstance(self.spec, AutomaticPrior):
            self._check_variation()
            return self._fit_automatic()
        if isinstance(self.scale, Binning):
            uniform = DiscreteModel(np.ones((len(self.class_names), self.scale.bin_count)))
            prior = Belief.single(uniform, self.class_probability)
            return _Beliefs(prior, self._updated(DiscreteModel(1 + self.bin_counts)))
        prior = self._stated_prior
        if self.has_gaps:
            posterior = self._updated(prior.gaussians[0].after(self.summaries))
        else:
            posterior = prior.updated(self.points, self.labels)
        if lacking := posterior.improper_classes:
            raise InputError(self._improper_reason(posterior, lacking[0]))
        return _Beliefs(prior, posterior)

    @cached_property
    def _stated_prior(self) -> Belief:
        return stated_belief(self.spec, self.class_names, [term.name for term in self.terms])

    def _updated(self, model: ConjugateModel) -> Belief:
        return Belief.single(model, self.class_probability.updated(self.counts))

    def _fit_automatic(self) -> AutomaticFit:
        fit = fit_automatic(self.summaries, self.class_probability, self.pilot_evidence)
        if not self.has_gaps:
            return fit
        # A specimen with gaps still counts in full towards how common its class is.
        shares = self.class_probability.updated(self.counts)
        return replace(fit, posterior=replace(fit.posterior, class_probability=shares))

    def _check_classes(self) -> None:
        for name, count in zip(self.class_names, self.counts, strict=True):
            if count == 0:
                raise InputError(f"Add a specimen of '{name}'.")

    def _check_variation(self) -> None:
        self._check_classes()
        if len(self.points) == len(self.class_names):
            raise InputError("Each class has only 1 sample point. Add a second specimen, to show how much they vary.")
        if self.has_gaps:
            varying = varies_within_a_class(self._tamed_points, self.labels)
        else:
            varying = np.asarray(self.summaries.scatters.any(axis=(0, 1)))
        if not varying.all():
            name = self.terms[int(varying.argmin())].name
            raise InputError(f"'{name}' does not vary within any class. Add specimens that differ, or leave it out.")

    def _improper_reason(self, posterior: Belief, index: int) -> str:
        name, size = self.class_names[index], len(self.terms)
        remedy = "or use the automatic prior or a stronger one"
        if not (posterior.gaussians and self.counts[index]):
            return f"The posterior is improper: add a specimen of '{name}', {remedy}."
        model = posterior.gaussians[0]
        needed = size + (len(self.class_names) if model.shared else 1)
        have, of = (len(self.points), "in all") if model.shared else (self.counts[index], f"of '{name}'")
        if have < needed or self.has_gaps or model.classes[index].tail_degrees <= 0:
            return f"The posterior is improper with only {have} specimens {of}. Add more, {remedy}."
        if not (varying := varies(self.groups[index])).all() and not model.shared:
            constant = self.terms[int(varying.argmin())].name
            return f"The posterior is improper: '{constant}' does not vary in '{name}'. Leave it out, {remedy}."
        return (
            f"The posterior is improper: the specimens of '{name}' lie on one line or plane, as when a feature is "
            f"constant or repeats another. Leave that feature out, {remedy}."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class LockedModel(Model):
    """The model of a locked classifier, whose scale and beliefs were stored."""

    stored_prior: Belief
    stored_posterior: Belief
    stored_pilot_worth: float

    @property
    def pilot_worth(self) -> float:
        return self.stored_pilot_worth

    @cached_property
    def _beliefs(self) -> _Beliefs:
        return _Beliefs(self.stored_prior, self.stored_posterior)


def cost_matrix(costs: Mapping[str, Mapping[str, float]], class_names: Sequence[str]) -> Matrix | None:
    """The costs as a matrix by true and predicted class, or None if every mistake costs 1."""
    if not costs:
        return None
    usual = error_loss(len(class_names))
    matrix = np.array(
        [
            [costs.get(true, {}).get(predicted, usual[row, column]) for column, predicted in enumerate(class_names)]
            for row, true in enumerate(class_names)
        ]
    )
    return None if np.array_equal(matrix, usual) else matrix


def varies_within_a_class(points: Matrix, labels: Indices) -> Mask:
    return np.any([varies(points[labels == label]) for label in np.unique(labels)], axis=0)


def _check_magnitudes(features: Sequence[Column], points: Matrix) -> None:
    largest = np.fmax.reduce(np.abs(points), axis=0, initial=0)
    for at in np.flatnonzero((largest > LARGEST_VALUE) | ((largest > 0) & (largest < 1 / LARGEST_VALUE))).tolist():
        raise InputError(
            f"'{features[at].name}' reaches {largest[at]:.3g}, which is too {'large' if largest[at] > 1 else 'small'} "
            "to compute with. Check its values, or give it in other units."
        )


def _without_rounding_noise(points: Matrix, labels: Indices) -> Matrix:
    """Make values equal within a class if they differ only by rounding, which a logarithm would magnify."""
    points = points.copy()
    for label in np.unique(labels):
        group = points[labels == label]
        if not (varying := varies(group)).all():
            points[labels == label] = np.where(varying | np.isnan(group), group, np.fmin.reduce(group))
    return points


def _choose_scale(spec: PriorSpec, features: Sequence[Column], points: Matrix, labels: Indices) -> LogScale | Binning:
    if isinstance(spec, UniformBins):
        binning = Binning.choose(points, spec.bins, [len(feature.levels) for feature in features])
        if binning.bin_count > _MOST_BINS:
            raise InputError(f"These features make more than {_MOST_BINS:,} bins. Use fewer features or fewer bins.")
        return binning
    categories = [] if spec.is_discrete else [at for at, each in enumerate(features) if not each.has_order]
    if categories and not spec.takes_categories:
        message = f"'{features[categories[0]].name}' holds categories, of which this prior says nothing."
        raise InputError(Advice(f"{message} Leave it out, or use the automatic prior or bins.", Remedy.BINNED_MODEL))
    scale = log_scale(spec, features, points, labels)
    for feature, is_logged in zip(features, scale.logged, strict=True):
        if feature.name in logged_by(spec) and not is_logged:
            raise InputError(f"The prior is about the logarithm of '{feature.name}', which has no value above 0.")
    if not categories:
        return scale
    coded = CodedScale(scale.floors, {at: Indicators.of(points[:, at]) for at in categories})
    advice = Advice("Each level of a column of categories counts as one. Use fewer.", Remedy.FEATURES)
    check_limit("features in one model", len(coded.terms), advice)
    return coded


def log_scale(spec: PriorSpec, features: Sequence[Column], points: Matrix, labels: Indices) -> LogScale:
    choices: list[ScaleChoice] = [
        each.scale
        if each.scale in spec.scales and each.is_numeric
        else "log"
        if each.name in logged_by(spec)
        else "linear"
        for each in features
    ]
    return LogScale.choose(points, labels, choices)
