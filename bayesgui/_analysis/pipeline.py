"""The main job: from a study to its results, the most wanted first."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayesgui._analysis.results import (
    ClassifierResult,
    Described,
    Estimated,
    EstimatorResult,
    OtherClass,
    Refused,
    Results,
)
from bayesgui._assessing.assess import assess, assess_precisely, checking_folds, cross_validated
from bayesgui._assessing.calibration import Calibration, Risks, check_calibration
from bayesgui._assessing.ceiling import ceiling_of
from bayesgui._assessing.checks import check_specimens_set_aside, run_checks
from bayesgui._assessing.checks.columns import check_open_matters
from bayesgui._assessing.checks.covariates import check_covariates
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.covariates import Covariates, assess_covariates
from bayesgui._assessing.diagnostics import expected_measures, share_of
from bayesgui._assessing.discrimination import class_pairs, empirical_auc
from bayesgui._assessing.estimators import measure, resample_for
from bayesgui._assessing.gaps import Gaps
from bayesgui._assessing.grey_zone import assess_grey_zone
from bayesgui._assessing.panels import compare_panels
from bayesgui._assessing.prior_influence import PilotUse, TugOfWar
from bayesgui._assessing.prognosis import Prognosis
from bayesgui._assessing.replicates_and_batches import Batches, replicates_and_batches_of
from bayesgui._assessing.resampling import Refittable, resample_together
from bayesgui._assessing.subgroups import subgroups_of, unflattered_calls
from bayesgui._assessing.true_errors import true_errors
from bayesgui._assessing.validation import validate
from bayesgui._core.arrays import has_gaps
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, GAPS_EFFORT, SECONDARY_EFFORT, Effort
from bayesgui._core.gaps import observed_means
from bayesgui._errors import InputError, advice_of
from bayesgui._fitting.classifiers import classifier_order
from bayesgui._fitting.equations import PlainRule
from bayesgui._fitting.headline import fit_headline, leading_features
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited
from bayesgui._preparing.feature_ranks import feature_scores
from bayesgui._preparing.matrix import callable_values, matrix_of, rows_to_predict
from bayesgui._reviewing import Unanswered, refuse_if_unanswered
from bayesgui._stopping.decision import criteria_of
from bayesgui._stopping.offered_cut_off import better_cut_off
from bayesgui._stopping.validation_verdict import judge_validation
from bayesgui._stopping.verdict import AssessedTest, assess_test, judge
from bayesgui._study.class_names import is_guess
from bayesgui._study.predictor import Predictions
from bayesgui._study.settings import ClassifierName, EstimatorName
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study

# A verdict near a limit may take this many times the work that the default precision needed.
_CLOSE_CALL_WORK = 8


def analyse(study: Study) -> Iterator[Described | None]:
    """Yields ever later stages, and None where it only pauses. The last is finished: `Results`, or `Refused`."""
    sample = Sample.of(study)
    described = _describe(sample)
    if sample.is_selected:
        yield described  # which features were chosen, long before resampling says how well they do
    try:
        yield from _stages(sample, described)
    except InputError as error:
        questions = error.questions if isinstance(error, Unanswered) else ()
        yield Refused(**vars(replace(described, finished=True)), problem=advice_of(error), questions=questions)


def whole_results(study: Study) -> Iterator[Results | None]:
    """A job for callers that want only the finished results. Raises `InputError` if there can be none."""
    sample = Sample.of(study)
    for stage in _stages(sample, _describe(sample)):
        yield stage if isinstance(stage, Results) else None


def _describe(sample: Sample) -> Described:
    groups = [sample.points[sample.labels == label] for label in range(len(sample.classes))]
    return Described(
        settings=sample.study.settings,
        trusts_model=sample.study.trusts_model,
        features=sample.feature_names,
        class_names=sample.class_names,
        counts=[len(group) for group in groups],
        unit=sample.unit,
        means=np.array([observed_means(group) for group in groups]),
        skipped=sample.skipped(),
        has_gaps=has_gaps(sample.points),
        unmeasured=[sample.study.features[feature].name for feature in sample.unmeasured],
        selected_from=len(sample.ranks.candidates) if sample.ranks else None,
        is_wide=sample.is_wide,
        feature_scores=feature_scores(sample.study),
    )


def _stages(sample: Sample, described: Described) -> Iterator[Estimated | None]:
    refuse_if_unanswered(sample.study)
    lead, fitted = fit_headline(sample)
    refittable = Refittable.of(sample, lead, fitted)
    for result in refined(refittable, gives_verdict=True):
        yield (estimated := _estimated(described, refittable, lead, result)) if result else None
    results = yield from _with_verdict(estimated, refittable)
    yield results
    if offer := (yield from better_cut_off(sample, results.verdict, fitted, float(results.error_rates.error.mean))):
        yield (results := replace(results, offered_cut_off=offer))
    if sample.study.settings.panels:
        panels = yield from compare_panels(refittable, lead, results.classifiers[lead].assessment)
        warnings = (*results.warnings, *panels.warnings_beyond(results.warnings))
        yield (results := replace(results, panels=panels, warnings=warnings))
    for fuller in _with_comparisons(results, refittable):
        results = fuller or results
        yield fuller
    yield replace(results, finished=True)


def _estimated(
    described: Described, refittable: Refittable, lead: ClassifierName, result: ClassifierResult
) -> Estimated:
    sample = refittable.sample
    return Estimated(
        **vars(described),
        prior=sample.model.prior,
        posterior=sample.model.posterior,
        logged_features=sample.model.logged_features,
        leading_features=leading_features(sample),
        terms=[term.name for term in sample.model.terms],
        positive_class=sample.class_names[sample.positive],
        positive_is_guess=is_guess(sample.class_names, described.settings.positive_class),
        lead=lead,
        cut_off=refittable.fitted.cut_off,
        classifiers={lead: result},
        pilot=PilotUse.of(sample),
        tug=TugOfWar.of(sample),
    )


def refined(refittable: Refittable, gives_verdict: bool = False) -> Iterator[ClassifierResult | None]:
    """One classifier's result, from rough to precise, and then with its expected cost."""
    study, settings = refittable.sample.study, refittable.sample.study.settings
    effort = effort_for(refittable.sample, DEFAULT_EFFORT if gives_verdict or study.trusts_model else SECONDARY_EFFORT)
    fitted, enough = refittable.fitted, effort.most_points
    for found in assess(refittable, effort=effort):
        if found is None:
            yield None
            continue
        precise, points = effort.is_met_by(found.model_only), found.model_only.points
        result = ClassifierResult(
            found, study.trusts_model, precise, refittable.confusion, fitted.linear, fitted.converged
        )
        yield result if gives_verdict or not found.is_provisional else None
        if precise and not found.is_provisional and not effort.paper_pairs:
            enough = min(enough, _CLOSE_CALL_WORK * points)
            clear = settings.stopping.goal or all(
                criterion.is_clear for criterion in criteria_of(found.estimate, settings.stopping)
            )
            if clear or not gives_verdict or points >= enough:
                break
    if refittable.sample.costs is not None:
        cost = yield from awaited(assess_precisely(refittable, refittable.sample.costs, effort))
        yield replace(result, cost_assessment=cost)


def effort_for(sample: Sample, effort: Effort = DEFAULT_EFFORT) -> Effort:
    if sample.model.has_gaps and not sample.study.trusts_model:
        effort = GAPS_EFFORT
    return replace(effort, paper_pairs=sample.study.settings.paper_pairs)


def _checked(
    refittable: Refittable, assessed: AssessedTest, batches: Batches | None
) -> Pausing[tuple[tuple[StudyWarning, ...], Covariates | None]]:
    """The warnings about the headline, serious ones first; and the covariates, which some of them rest on."""
    warnings = yield from run_checks(refittable, assessed.errors, batches)
    covariates = yield from assess_covariates(refittable, assessed.discrimination)
    warnings = (
        *check_open_matters(refittable.sample.study),
        *warnings,
        *check_covariates(refittable.sample, covariates),
    )
    return tuple(sorted(warnings, key=lambda warning: not warning.serious)), covariates


def results_to_verdict(study: Study) -> Iterator[Results | None]:
    """A job that stops once there is a verdict, and so the findings that must go with a figure or a prediction."""
    for stage in whole_results(study):
        yield stage
        if stage:
            return


def _with_verdict(estimated: Estimated, refittable: Refittable) -> Pausing[Results]:
    sample, settings, headline = refittable.sample, estimated.settings, estimated.headline
    assessed = yield from assess_test(refittable, headline, effort_for(sample))
    replicates = yield from replicates_and_batches_of(refittable)
    warnings, covariates = yield from _checked(refittable, assessed, replicates.batches)
    calls = yield from unflattered_calls(refittable, assessed.discrimination)
    diagnostics = expected_measures(assessed.wrong_side.estimate, sample)
    counted = estimated.two_by_two.measures(settings.prevalence, sample.information)
    if discrimination := assessed.discrimination:
        diagnostics["auc"] = discrimination.auc
    if discrimination and not sample.is_selected:  # the best few of many noise features would look good
        counted["auc"] = empirical_auc(
            discrimination.own, discrimination.is_positive, sample.subjects, sample.information
        )
    held_out, grey_zone = (yield from cross_validated(refittable)), (yield from assess_grey_zone(sample))
    risks = Risks.held_out(sample, held_out)
    if risks and discrimination and discrimination.auc.interval[0] > 0.5:  # without a signal, that is the thing to say
        warnings += tuple(check_calibration(Calibration.of(risks)))
    if settings.grey_zone and not grey_zone:
        warnings += (StudyWarning("no_grey_zone"),)
    values = callable_values(sample.study, matrix_of(sample.study, features=sample.features))
    predictions = sample.decision_rule(refittable.fitted).predict(values)
    try:
        validation = validate(refittable)
        warnings += validation.warnings if validation else ()
    except InputError as error:
        lacking = StudyWarning("no_validation", {"problem": str(error)})
        validation, warnings = None, (*warnings, lacking, *check_specimens_set_aside(sample.validation()))
    if validation and (area := validation.measures.get("auc")) and area.interval[0] > 0.5:  # it has the last word
        warnings = tuple(each for each in warnings if each.code != "no_signal" or each.serious)
    return Results(
        **vars(estimated),
        predictions=predictions,
        diagnostics=diagnostics,
        counted=counted,
        validation=validation,
        warnings=warnings,
        rule=PlainRule.of(sample, estimated.lead, refittable.fitted),
        tempering=refittable.fitted.scorer.calibration,
        gaps=Gaps.of(sample, refittable.fitted, headline.estimate, headline.model_only),
        replicates_and_batches=replicates,
        covariates=covariates,
        subgroups=subgroups_of(sample, sample, calls) if calls and settings.subgroups else None,
        prognosis=calls and Prognosis.of(sample, calls.is_called_positive, calls.scores, calls.is_held_out),
        risks=risks,
        grey_zone=grey_zone,
        class_pairs=tuple(class_pairs(refittable, held_out)),
        other_classes=tuple(_other_classes(sample, predictions)),
        is_locked=sample.study.lock is not None,
        error_rates=assessed.error_rates,
        ceiling=ceiling_of(refittable, headline.estimate.overall),
        verdict=judge(assessed, warnings, refittable),
        validation_verdict=judge_validation(sample, validation, assessed.error_rates),
    )


def _other_classes(sample: Sample, predictions: Predictions) -> Iterator[OtherClass]:
    study, is_called = sample.study, rows_to_predict(sample.study) & (predictions.labels != NO_CLASS)
    for label in np.setdiff1d(study.specimens.labels[is_called], NO_CLASS):
        is_positive = predictions.labels[is_called & (study.specimens.labels == label)] == sample.positive
        yield OtherClass(study.class_names[label], len(is_positive), share_of(is_positive.sum(), (~is_positive).sum()))


def _with_comparisons(results: Results, lead: Refittable) -> Iterator[Results | None]:
    """The results as the other classifiers, a practice study's true errors and the classical estimators join."""
    sample, refittables = lead.sample, {results.lead: lead}
    for name in classifier_order(results.settings):
        if name in refittables:
            continue
        try:
            refittables[name] = lead.rival(name)
        except InputError as error:
            yield (results := replace(results, unavailable={**results.unavailable, name: str(error)}))
    others = {name: each for name, each in refittables.items() if each is not lead}
    yield from resample_together(others.values(), checking_folds(sample))
    for name, other in others.items():
        results = replace(results, rule=results.rule.including(sample, name, other.fitted))
        for result in refined(other):
            yield (results := _with_result(results, name, result)) if result else None
    if truth := true_errors(sample, {name: each.fitted for name, each in refittables.items()}):
        known = {
            name: replace(each, true_error=truth.by_classifier[name]) for name, each in results.classifiers.items()
        }
        yield (results := replace(results, classifiers=known, bayes_error=truth.bayes))
    wanted: list[EstimatorName] = list(results.settings.estimators)
    if sample.study.test_file:
        wanted.append("test")
    for estimator in dict.fromkeys(wanted):
        yield from resample_for(estimator, list(refittables.values()))
        for name, result in results.classifiers.items():
            try:
                found = yield from measure(estimator, refittables[name])
                outcome = EstimatorResult(found.error, result.error.overall.rms_of(found.error), found.how)
            except InputError as error:
                outcome = EstimatorResult(None, None, str(error))
            measured = replace(result, estimators={**result.estimators, estimator: outcome})
            yield (results := _with_result(results, name, measured))


def _with_result(results: Results, name: ClassifierName, result: ClassifierResult) -> Results:
    return replace(results, classifiers={**results.classifiers, name: result})
