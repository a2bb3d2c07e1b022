"""The methods, written from what was really done."""

from collections.abc import Iterator

import numpy as np
import scipy

from bayesgui import __version__
from bayesgui._analysis.results import Results
from bayesgui._assessing.assess import Method, checking_folds
from bayesgui._assessing.prognosis import HELD_OUT_VARIANCE
from bayesgui._core import signature
from bayesgui._core.scale import FENCE
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.fates import as_far_as_known
from bayesgui._preparing.matrix import eligible_rows, own_validation_rows
from bayesgui._presenting.decisions import what_was_done
from bayesgui._presenting.pilot_words import pilot_worth
from bayesgui._presenting.prior_words import STRUCTURES, prior_in_methods
from bayesgui._presenting.prognosis_words import horizon_words
from bayesgui._presenting.report import accuracy_methods
from bayesgui._presenting.report.content import Block, Paragraph, ReportInputs
from bayesgui._presenting.report.references import Citations
from bayesgui._presenting.rule import base_classifier, classifier_title
from bayesgui._presenting.sentences import provenance
from bayesgui._presenting.stopping_words import criteria_words, departures, goal_words, schedule_words
from bayesgui._stopping.decision import VerdictCode
from bayesgui._study.conditions import conditions_words
from bayesgui._study.detection_limits import substituted_count
from bayesgui._study.prior import AutomaticPrior, FlatPrior, PaperPrior, StatedPrior, UniformBins, structure_of
from bayesgui._study.settings import ClassifierName, Settings, StoppingRule
from bayesgui._wording import by_class, chance_text, counted, listed, number, percent

_ALL = 50  # names in a list: a methods section leaves none out
_OUTCOMES: dict[VerdictCode, str] = {
    "unreliable": "No verdict was given, as a serious finding stood.",
    "stop": "The results met the {}.",
    "futile": "More specimens were judged unlikely to meet the {}.",
    "limit": "The largest sample was reached without meeting the {}.",
    "continue": "The results did not yet meet the {}.",
}
_TUNING = {
    "logistic_c": "ridge penalty, C = {}",
    "svm_kernel": "{} kernel",
    "svm_c": "C = {}",
    "neighbours": "k = {}",
    "tree_depth": "depth at most {}",
}


def methods(inputs: ReportInputs) -> list[Block]:
    results, settings, cite = inputs.results, inputs.study.settings, inputs.cite
    # In the order in which they are read, which numbers the references.
    topics = {
        "Specimens.": [*_data(inputs, cite)],
        "Follow-up.": [*_follow_up(results, cite)],
        "Classifier.": [
            *_classifiers(results, settings, cite),
            *_fitting(results, cite),
            *accuracy_methods.cut_off(results, cite),
            *accuracy_methods.grey_zone(results),
            *accuracy_methods.odds_ratios(inputs),
        ],
        "Pilot.": [*_pilot(results, cite)],
        "Missing values.": [*_gaps(results, cite)],
        "Accuracy.": [*_estimates(results, Sample.of(inputs.study), cite), *accuracy_methods.accuracy(inputs, cite)],
        "Markers.": [*accuracy_methods.markers(inputs, cite)],
        "Contrasts.": [*accuracy_methods.contrasts(inputs, cite)],
        "Covariates.": [*accuracy_methods.covariates(results, cite)],
        "Validation.": [*accuracy_methods.validation(inputs, cite)],
        "Sample size.": [*_stopping(inputs, cite)] if inputs.shows("stopping") else [],
        "Software.": [_software(settings, cite)],
    }
    return [
        Paragraph(" ".join(filter(None, sentences)), lead=topic) for topic, sentences in topics.items() if sentences
    ]


def _data(inputs: ReportInputs, cite: Citations) -> Iterator[str]:
    results, study = inputs.results, as_far_as_known(inputs.study)
    classes = [f"{name} (n = {count:,})" for name, count in zip(results.class_names, results.counts, strict=True)]
    features = (
        f"a signature of {len(results.features):,} markers" if results.is_wide else listed(results.features, _ALL)
    )
    if results.prognosis:  # whose classes are not all observed
        classes = results.class_names
    yield f"{results.unit.capitalize()}s of the classes {listed(classes, _ALL)} were classified by {features}."
    if study.settings.only:
        yield f"They were eligible only if their {conditions_words(study.settings.only, _ALL)}."
    incomplete = len(eligible_rows(study)) - results.sample_size
    in_study = int(np.sum(study.is_first_replicate & study.is_own & ~study.is_pilot))
    if others := in_study - len(eligible_rows(study)) - len(own_validation_rows(study)):
        further = counted(others, f"further {results.unit}")
        why = "excluded, outside the filter" if study.settings.only else "excluded"
        yield f"The main analysis left out {further}, as {why} or of none of those classes."
    if incomplete and results.gaps:
        yield f"It left out {counted(incomplete, results.unit)} that had no value of any marker in use."
    elif incomplete:
        yield f"It took complete cases only, and so left out {counted(incomplete, results.unit)} that lacked a value."
    else:
        yield f"No {results.unit} was left out of the main analysis for want of a value."
    for panel in results.panels.results if results.panels else ():
        if (lost := results.sample_size - panel.size) > 0:
            yield f"The panel '{panel.name}' could not use {lost:,} of them."
    if substituted := substituted_count(study):
        yield f"Stated substitutes stood in for {counted(substituted, 'cell')} of text, such as a limit of detection."
    yield from what_was_done(study, results)
    yield provenance(study)
    if results.selected_from:
        how = "as the highest in" if study.selection.select_top else "after seeing"
        yield (
            f"Features were chosen from {results.selected_from:,} candidates {how} a ranking by the "
            f"Kruskal-Wallis statistic {cite('kruskal')} on the same specimens."
        )
    if study.selection.skips_alike:
        yield (
            "Each marker's statistic was discounted by its greatest squared correlation with one already chosen. The "
            "smallest panel whose cross-validated error was close to the least was kept, and every fold of the "
            "estimate chose again, up to that size, by an inner cross-validation of a shrunk linear discriminant."
        )
    if study.lock and study.lock.methods:
        yield study.lock.methods
    if study.selection.chooses_size and not study.selection.skips_alike:
        yield (
            f"The number kept was the least, up to {study.selection.size}, whose Brier score in an inner 5-fold "
            "cross-validation of a shrunk linear discriminant was within half a standard error of the best."
        )


def _fitting(results: Results, cite: Citations) -> Iterator[str]:
    settings, spec = results.settings, results.settings.prior
    if logged := results.logged_features:
        yield f"For fitting, natural logarithms were taken of {listed(logged, _ALL)}."
        yield "Below a marker's least positive value, as at zero, the logarithm was continued along its tangent."
    if isinstance(spec, UniformBins):
        yield f"Numeric features were cut into at most {spec.bins} bins each."
    if results.is_wide:
        yield (
            f"Skewed markers were log-transformed, and all were standardised and clipped at {signature.REACH:g} "
            "standard deviations; a missing value took the marker's mean. Each was weighted by the square root of its "
            f"probability of differing between the classes under a two-group model {cite('two groups')}, and the "
            "signature was a ridge regression on them. The classifier was fitted to signature scores from an inner "
            f"{signature.INNER_FOLDS}-fold cross-validation."
        )
    elif isinstance(spec, AutomaticPrior):
        yield f"Training values were winsorised at {FENCE:g} robust standard deviations beyond the class medians."
    if _is_bayesian(results):
        yield from model_sentences(results, cite)
    elif results.posterior.class_probability.known:
        yield _shares_sentence(results)
    if results.tempering:
        bent = "2 asinh(s / 2)" if results.tempering.bends else "s"
        yield (
            f"Log-odds s were recalibrated as b × {bent}, with the slope b estimated from cross-validated scores under "
            "a log-normal prior. Calibration was assessed with slopes that the specimen had no part in."
        )
    if results.classifiers[results.lead].cost:
        costs = [
            f"{number(cost)} for calling {true} {called}"
            for true, row in settings.costs.items()
            for called, cost in row.items()
            if {true, called} <= set(results.class_names)
        ]
        yield f"Costs were {listed(costs, _ALL**2)}; any other mistake cost 1."


def _follow_up(results: Results, cite: Citations) -> Iterator[str]:
    if (found := results.prognosis) is None:
        return
    statuses = " or ".join(f"'{status}'" for status in found.event_as)
    yield f"The outcome was the event, recorded as {statuses}, {horizon_words(found.column, found.horizon)}."
    if found.censored:
        yield (
            "For those censored earlier, its probability given their markers and their event-free time came from a "
            "ridge Cox model, which assumes that censoring is independent given the markers. Their outcomes were "
            "imputed by systematic sampling along the predicted risk, again in every training fold, and sample sizes "
            "in intervals and tests were reduced by the ratio of the binomial variance to Greenwood's."
        )
    yield (
        f"Risks were Kaplan-Meier estimates {cite('kaplan')} with log-log intervals. The log-rank test, Harrell's "
        f"concordance {cite('harrell')} and hazard ratios {cite('cox')}, with Efron's ties, used all the follow-up."
    )
    if found.is_held_out:
        yield f"The first two used cross-validated calls and scores, with variances multiplied by {HELD_OUT_VARIANCE}."


def _pilot(results: Results, cite: Citations) -> Iterator[str]:
    if not (pilot := results.pilot) or not pilot.is_used:
        return
    lacking = f", which lacked {listed(pilot.lacks, _ALL)}," if pilot.lacks else ""
    yield (
        f"A pilot of {counted(pilot.size, results.unit)} {pilot.origin} ({by_class(results.class_names, pilot.counts)})"
        f"{lacking} informed a robust mixture prior {cite('schmidli')} for the standardised difference between the "
        "classes and for their covariance. Its overall level was not used. Its weight was determined by its "
        "agreement with the study, again in every fold, and its effective sample size was "
        f"about {pilot_worth(pilot)}. No pilot {results.unit} was counted as correctly or wrongly classified."
    )


def _gaps(results: Results, cite: Citations) -> Iterator[str]:
    if not results.gaps or results.is_wide:
        return
    yield (
        "Values were assumed to be missing at random, and the pattern of missing values was not used as a predictor. "
        f"The class distributions were estimated by expectation-maximisation {cite('dempster')}, again in every fold, "
        f"and in the posterior each {results.unit} counted for the share of its values that were measured."
    )
    if base_classifier(results) not in ("obc", "lda", "qda", "histogram"):
        yield "The classifier was fitted to a single imputation from those distributions."
    yield (
        f"An incomplete {results.unit} was classified by marginalising over its missing values, so the accuracy "
        "applies to a population with a similar pattern of missing values. The error with complete data was derived "
        "from it by the shift that the model predicted on the probit scale."
    )


def _is_bayesian(results: Results) -> bool:
    """Whether the prior had a part in the headline's calls, and not just in the estimate of its error."""
    return base_classifier(results) == "obc" and not (results.cut_off and results.cut_off.marker is not None)


def model_sentences(results: Results, cite: Citations) -> Iterator[str]:
    spec = results.settings.prior
    model = "multinomial over the bins" if spec.is_discrete else "Gaussian"
    if isinstance(spec, StatedPrior | FlatPrior):
        model += f" with {'a shared' if spec.shared else 'its own'} {STRUCTURES[structure_of(spec)].covariance}"
    source = f" {cite('censored sampling')}" if isinstance(spec, PaperPrior) else ""
    yield f"Each class was modelled as {model}, under {prior_in_methods(spec)}{source}."
    yield _shares_sentence(results)


def _shares_sentence(results: Results) -> str:
    shares = results.posterior.class_probability
    known = f"were fixed at {listed([percent(each) for each in shares.mean], _ALL)}"
    return f"Class probabilities {known if shares.known else 'were learnt from the sample under a Dirichlet prior'}."


def _classifiers(results: Results, settings: Settings, cite: Citations) -> Iterator[str]:
    cut_off = results.cut_off
    names = dict.fromkeys([base_classifier(results), *(name for name in results.classifiers if name != "cut_off")])
    main, *others = (_classifier(name, settings, cite) for name in names)
    if cut_off and cut_off.marker is not None:
        main, others = f"a cut-off on {cut_off.marker}", [main, *others]
    yield f"The main classifier was {main}."
    if others:
        yield f"Also fitted, and compared in the supplement, {'were' if others[1:] else 'was'} {listed(others, _ALL)}."


def _estimates(results: Results, sample: Sample, cite: Citations) -> Iterator[str]:
    if results.headline.method in (Method.BAYESIAN, Method.CHECKED):
        yield (
            f"The error was estimated by its posterior mean, the Bayesian error estimate {cite('bayesian estimate')}, "
            f"with its sample-conditioned root-mean-square error (RMS) {cite('rms I', 'rms II', 'censored sampling')} "
            "and a 95% credible interval from a beta approximation to its posterior."
        )
        if not _is_bayesian(results):
            yield "The model behind that estimate, which the supplement gives, had no part in the classifier's calls."
    scheme = checking_folds(sample)
    folds, repeats = min(scheme.count, *results.counts), scheme.repeats
    if results.headline.method is Method.CHECKED:
        evidence = (
            f"stratified {folds}-fold cross-validation" if results.headline.is_refitted else "no cross-validation"
        )
        yield (
            "The reported error, sensitivity and specificity were then corrected, class by class, with the "
            f"classifier's observed mistakes and {evidence}, in which every step of the fit was repeated; their "
            "intervals had the binomial variance of each class. That correction is BayesGUI's own, and no part of the "
            "cited methods; the supplement describes it."
        )
    if results.headline.method is Method.COUNTED:
        yield (
            f"The error was estimated by stratified {folds}-fold cross-validation, so that it did not depend on the "
            "prior being right. Its 95% interval was a beta distribution's, from the mistakes so counted in each class."
        )
    if results.headline.method is Method.RESAMPLED:
        yield (
            f"The error was estimated by {counted(repeats, 'run')} of stratified {folds}-fold cross-validation, with "
            f"the {'signature' if results.is_wide else 'choice of features'} derived afresh in every fold "
            f"{cite('ambroise')}. Its 95% interval was a beta "
            "distribution's, from the mistakes so counted in each class."
        )


def _classifier(name: ClassifierName, settings: Settings, cite: Citations) -> str:
    classifier = CLASSIFIERS[name]
    tuning = [_TUNING.get(key, key + " = {}").format(getattr(settings.tuning, key)) for key in classifier.tuning]
    title = classifier_title(name) + (f" {cite('obc')}" if name == "obc" else "")
    return f"{title} ({', '.join(tuning)})" if tuning else title


def _stopping(inputs: ReportInputs, cite: Citations) -> Iterator[str]:
    settings, verdict = inputs.study.settings, inputs.results.leading_verdict
    rule, looks = settings.stopping, inputs.study.looks
    if plan := rule.plan:
        yield (
            f"The protocol of {plan.day} had {schedule_words(rule.as_planned, inputs.results.unit)}, for an assurance "
            f"of {percent(plan.assurance, 0)} and an expected size of {plan.expected_size:,.0f}. The actual size was "
            f"{inputs.results.sample_size:,}"
            + (f", with {verdict.size:,} more in validation." if verdict.of_validation else ".")
        )
    if not rule.plan:
        yield "No sample size or stopping rule was recorded in advance."
    if not (rule.goal or looks or rule != StoppingRule(can_choose=rule.can_choose)):
        return
    if verdict.probability is None:
        held = f"{sum(each.is_met for each in verdict.criteria)} of these {len(verdict.criteria)} held"
        yield f"The results were set against limits {cite('censored sampling')} of {criteria_words(rule)}; {held}."
    else:
        whose = "The protocol's goal" if rule.plan else "The results were set against a goal, which"
        yield f"{whose} was to {goal_words(rule)} {cite('censored sampling')}."
        if rule.near_miss:
            yield f"Each part had to pass one threshold at every look, as in Pocock's design {cite('pocock')}."
        yield f"Its probability, from the checked estimates, was {chance_text(verdict.probability, rule.certainty)}."
    if rule.goal and not settings.follow_up:
        yield "The classes' shares were held fixed, so that the numbers collected did not move the threshold."
    if looks:
        allowance = "" if rule.near_miss and rule.goal else ", with no adjustment for that"
        yield f"The analysis was looked at on {counted(len(looks), 'recorded occasion')}{allowance}."
    yield from departures(inputs.study)
    yield _OUTCOMES[verdict.code].format("goal" if rule.goal else "limits")


def _software(settings: Settings, cite: Citations) -> str:
    import sklearn

    return (
        f"The analysis used BayesGUI {__version__} with seed {settings.seed}, on NumPy {np.__version__}, SciPy "
        f"{scipy.__version__} and scikit-learn {sklearn.__version__} {cite('scikit-learn')}."
    )
