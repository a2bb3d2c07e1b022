"""The main job: from a study to its results, the most wanted first."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np

from bayesgui._assessing.checks import run_checks
from bayesgui._assessing.diagnostics import diagnostics_of, positive_or_not_loss
from bayesgui._assessing.estimators import confusion_of, held_out_confusion, measure, stratified_folds
from bayesgui._assessing.prior_words import describe_class_probability, describe_prior
from bayesgui._assessing.results import ClassifierResult, EstimatorResult, Headline, Results
from bayesgui._assessing.stopping import criteria_of, judge
from bayesgui._assessing.truth import true_errors
from bayesgui._core.arrays import Indices, Matrix, random_stream
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, endless_refinement, refine_loss
from bayesgui._core.rules import error_loss
from bayesgui._errors import InputError, advice_of
from bayesgui._fitting.classifiers import Fitted, classifier_order
from bayesgui._fitting.prediction import predict
from bayesgui._fitting.ranks import feature_scores
from bayesgui._fitting.sample import Sample, fit_headline
from bayesgui._study.settings import ClassifierName
from bayesgui._study.study import Study

_Value = TypeVar("_Value")
# A step yields the results so far, or None where it only pauses.
_Steps: TypeAlias = Generator[Results | None, None, _Value]

CHECKING_FOLDS = 10
SELECTION_FOLDS, SELECTION_REPEATS = 5, 10
# Cross-validation that repeats a selection is about as noisy as an independent test set this much smaller.
_SELECTION_EFFICIENCY = 0.7
# A verdict near a limit may take this many times the work that the default precision needed.
_CLOSE_CALL_WORK = 8


def analyse(study: Study) -> Iterator[Results | None]:
    """Yields ever fuller results, and None where it only pauses. The last value is finished."""
    sample = Sample.of(study)
    run = _Run(sample)
    try:
        yield from run.steps()
    except InputError as error:
        run.results = replace(_describe(sample), problem=advice_of(error))
    yield replace(run.results, finished=True)


def selection_repeats(sample_size: int) -> int:
    """Large samples need no repeats to average out the choice of folds."""
    return int(np.clip(2_000 // sample_size, 1, SELECTION_REPEATS))


def _describe(sample: Sample) -> Results:
    groups = [sample.points[sample.labels == label] for label in range(len(sample.classes))]
    return Results(
        features=sample.feature_names,
        class_names=sample.class_names,
        counts=[len(group) for group in groups],
        means=np.array([group.mean(axis=0) for group in groups]),
        skipped=sample.skipped(),
        selected_from=len(sample.ranks.candidates) if sample.ranks else None,
        feature_scores=feature_scores(sample.study),
    )


class _Run:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.settings = sample, sample.study.settings
        self.results = _describe(sample)
        self.fits: dict[ClassifierName, Fitted] = {}
        self.effort = replace(DEFAULT_EFFORT, paper_pairs=self.settings.paper_pairs)

    def steps(self) -> _Steps[None]:
        if self.sample.ranks:
            yield self.results  # which features were chosen, long before resampling says how well they do
        sample, model = self.sample, self.sample.model
        lead, self.fits[lead] = fit_headline(sample)
        self._update(
            prior_words=describe_prior(model),
            shares_words=describe_class_probability(model),
            logged_features=model.logged_features,
            prior=model.prior,
            posterior=model.posterior,
            positive_class=sample.class_names[sample.positive],
        )
        yield from self._assess(lead, is_headline=True)
        yield from self._judge(lead)
        for name in classifier_order(self.settings):
            if name != lead:
                try:
                    self.fits[name] = sample.fit(name)
                except InputError as error:
                    yield self._update(unavailable={**self.results.unavailable, name: str(error)})
                else:
                    yield from self._assess(name, is_headline=False)
        if truth := true_errors(sample, self.fits):
            self._update(bayes_error=truth.bayes)
            for name, true_error in truth.by_classifier.items():
                self._update_classifier(name, true_error=true_error)
        yield from self._compare()

    def _update(self, **changes: object) -> Results:
        self.results = replace(self.results, **changes)  # type: ignore[arg-type]
        return self.results

    def _update_classifier(self, name: ClassifierName, **changes: object) -> Results:
        known = self.results.classifiers
        return self._update(classifiers={**known, name: replace(known[name], **changes)})  # type: ignore[arg-type]

    def _assess(self, name: ClassifierName, is_headline: bool) -> _Steps[None]:
        """The Bayesian estimate, from rough to precise."""
        sample, fitted, effort = self.sample, self.fits[name], self.fits[name].within(self.effort)
        confusion = confusion_of(sample.labels, fitted.rule(sample.model.points), len(sample.classes))
        rng, enough = random_stream(self.settings.seed, "error"), effort.most_points
        for error in endless_refinement(sample.model.posterior, fitted.rule, rng, None, effort):
            result = ClassifierResult(error, effort.is_met_by(error), confusion, fitted.linear)
            self._update(classifiers={**self.results.classifiers, name: result})
            leads = is_headline and not sample.ranks
            yield self._update(headline=Headline(name, False, error)) if leads else self.results
            if result.precise and not effort.paper_pairs:
                enough = min(enough, _CLOSE_CALL_WORK * error.points)
                clear = all(criterion.is_clear for criterion in criteria_of(error, self.settings.stopping))
                if clear or not leads or error.points >= enough:
                    break
        if sample.costs is not None:
            yield self._update_classifier(name, cost=(yield from self._estimate(name, sample.costs)))

    def _estimate(self, name: ClassifierName, loss: Matrix) -> _Steps[LossEstimate]:
        fitted, rng = self.fits[name], random_stream(self.settings.seed, "error")
        for estimate in refine_loss(self.sample.model.posterior, fitted.rule, rng, loss, fitted.within(self.effort)):  # noqa: B007
            yield None
        return estimate

    def _judge(self, name: ClassifierName) -> _Steps[None]:
        """Complete the headline: correct it for any selection, check it, and give the verdict."""
        sample, bayesian = self.sample, self.results.classifiers[name].error
        shares, class_count = sample.model.posterior.class_probability, len(sample.classes)
        everyone = sample.values_of(np.arange(len(sample.study.specimens)))
        self._update(predictions=predict(sample, self.fits[name], everyone))

        held_out = yield from self._cross_validate(name)
        one_against_rest = positive_or_not_loss(class_count, sample.positive)
        if sample.ranks and held_out is not None:
            rates = held_out / np.maximum(held_out.sum(axis=1, keepdims=True), 1)
            counts = rates * sample.model.counts[:, None] * _SELECTION_EFFICIENCY
            error, mistakes = (
                LossEstimate.from_counts(counts, loss, shares, "resampling")
                for loss in (error_loss(class_count), one_against_rest)
            )
        else:
            error = bayesian
            mistakes = bayesian if class_count == 2 else (yield from self._estimate(name, one_against_rest))

        warnings = run_checks(sample, bayesian.overall, held_out)
        doubts = [warning.message for warning in warnings if warning.serious]
        yield self._update(
            headline=Headline(name, error is not bayesian, error),
            diagnostics=diagnostics_of(mistakes, shares, sample.positive, random_stream(self.settings.seed, "ratios")),
            warnings=warnings,
            verdict=judge(error, self.settings.stopping, len(sample), sample.class_names, doubts),
        )

    def _cross_validate(self, name: ClassifierName) -> _Steps[Indices | None]:
        sample = self.sample
        layout = (SELECTION_FOLDS, selection_repeats(len(sample))) if sample.ranks else (CHECKING_FOLDS, 1)
        with suppress(InputError):  # too few specimens, which other checks report
            return (yield from held_out_confusion(sample, name, stratified_folds(sample, *layout)))
        return None

    def _compare(self) -> _Steps[None]:
        wanted = list(self.settings.estimators)
        if self.sample.study.held_out:
            wanted.append("test")
        for estimator in dict.fromkeys(wanted):
            for name, fitted in self.fits.items():
                result = self.results.classifiers[name]
                try:
                    found = yield from measure(estimator, self.sample, name, fitted)
                    outcome = EstimatorResult(found.error, result.error.overall.rms_of(found.error), found.how)
                except InputError as error:
                    outcome = EstimatorResult(None, None, str(error))
                yield self._update_classifier(name, estimators={**result.estimators, estimator: outcome})
