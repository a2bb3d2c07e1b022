"""Sentences about the results, as users read them in the window, on the command line and in the report."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from bayesgui._analysis.results import Estimated, Results
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.assess import Method
from bayesgui._core.arrays import Vector
from bayesgui._core.discrete import distribution_free_bound
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._errors import Advice, Remedy
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.covariate_words import covariate_notes
from bayesgui._presenting.prior_words import PRIORS
from bayesgui._presenting.prognosis_words import competing_events_sentence, horizon_words
from bayesgui._presenting.warning_words import NOT_CONVERGED, message_of, with_finding
from bayesgui._study.cut_off import CutOff
from bayesgui._study.prior import AutomaticPrior
from bayesgui._study.settings import CutOffRule
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study
from bayesgui._wording import (
    SMALLEST_SHOWN,
    by_class,
    counted,
    error_text,
    given,
    interval_text,
    listed,
    percent,
    rms_text,
    shortened,
)

CITATION = "Dalton LA. Application of the sample-conditioned MSE to non-linear classification and censored sampling."
_BEST_IS_OPTIMISTIC = "The estimate for the best of several classifiers is optimistic: part of its lead is chance."


def positive_if(quantity: str, condition: str) -> str:
    return f"Positive if {quantity} is {condition}"


def cut_off_words(cut_off: CutOff, positive_class: str) -> str:
    return positive_if(cut_off.quantity(positive_class), cut_off.condition)


def how_chosen(rule: CutOffRule) -> str:
    """How a cut-off was chosen, in words that follow "The cut-off was"."""
    rate = given(rule.level)
    return {
        "youden": "chosen by Youden's index",
        "sensitivity": f"chosen as the most specific with a sensitivity of at least {rate} on these specimens",
        "specificity": f"chosen as the most sensitive with a specificity of at least {rate} on these specimens",
        "costs": "chosen for the least cost",
        "prevalence": "chosen for the least cost at the stated prevalence",
        "goal": "chosen to give the goal its best chance",
        "value": "picked by eye on these specimens" if rule.by_eye else "given, and is taken as fixed beforehand",
    }[rule.way]


def cut_off_sentence(cut_off: CutOff, positive_class: str) -> str:
    return f"{cut_off_words(cut_off, positive_class)}. This cut-off was {how_chosen(cut_off.rule)}."


def lock_sentence(day: date, later: int) -> str:
    tests = f"It is tested by {counted(later, 'specimen')} added since" if later else "Specimens added now will test it"
    return f"The classifier was locked on {day}. {tests}."


def describe_prior(results: Estimated) -> str:
    """What the prior is and, where it had a choice, what it chose for these specimens."""
    sentences = [PRIORS[results.settings.prior.name].meaning]
    if isinstance(results.settings.prior, AutomaticPrior):
        posterior = results.posterior
        shared = float(posterior.weights @ np.array([each.shared for each in posterior.gaussians]))
        spreads = "the same spread" if shared >= 0.5 else "different spreads"
        sentences.append(
            f"Here it gives the classes {spreads} ({percent(min(max(shared, 1 - shared), 0.99), 0)} of its weight)."
        )
    if logged := results.logged_features:
        sentences.append(f"It uses a log scale for {listed(logged)}.")
    return " ".join(sentences)


def describe_class_probability(results: Estimated) -> str:
    shares = results.posterior.class_probability
    each = by_class(results.class_names, [percent(share, 0) for share in shares.mean])
    if shares.known and results.settings.stopping.goal and results.settings.prior.class_probability is None:
        return f"Under a goal the classes count equally ({each}), in the error and in the classifier's own threshold."
    return f"The classes' shares are {'taken as known' if shares.known else 'learnt from the sample'} ({each})."


def prevalence_text(results: Estimated) -> str:
    """The prevalence, which must have been stated."""
    stated, share = results.settings.prevalence, results.prevalence or 0
    return f"{percent(share, 0)}, as among these {results.unit}s" if stated == "sample" else given(share)


def mix_sentence(class_names: Sequence[str], shares: Vector) -> str:
    """The mix of classes that a classifier's probabilities are for."""
    mix = listed([f"{percent(share, 0)} are '{name}'" for name, share in zip(class_names, shares, strict=True)], 12)
    return f"The probabilities hold where {mix}."


def prevalence_caveat(results: Estimated) -> str:
    """A caveat if the error is for another prevalence than the stated one, which a reader would assume."""
    prevalence, positive = results.prevalence, results.class_names.index(results.positive_class)
    share = float(results.posterior.class_probability.mean[positive])
    is_own_mix = results.settings.prevalence == "sample" and not results.posterior.class_probability.known
    if prevalence is None or is_own_mix or percent(share, 0) == percent(prevalence, 0):
        return ""
    return (
        f"That error holds where {percent(share, 0)} are '{results.positive_class}', and not at the stated prevalence "
        f"of {prevalence_text(results)}."
    )


def headline_sentence(error: LossPosterior, unit: str = "specimen", has_gaps: bool = False) -> str:
    (low, high), which = error.interval, f"new {unit}s" + " with missing values like these" * has_gaps
    if high < SMALLEST_SHOWN:
        return f"Fewer than 1 in 1,000 {which} would be misclassified."
    of = 100 if error.mean >= 0.02 and high - low >= 0.03 else 1000
    about = f"About {error.mean * of:.0f}" if error.mean * of >= 1 else "Fewer than 1"
    ends = f"{low * of:.0f} to {max(high * of, 1):.0f}"
    return f"{about} in {of:,} {which} would be misclassified, plausibly {ends}."


def answer_sentence(results: Estimated) -> str:
    """The headline in plain words, with the gravest finding about it."""
    warnings = results.warnings if isinstance(results, Results) else ()
    sentence = headline_sentence(results.headline.estimate.overall, results.unit, results.has_gaps)
    if follow_up := results.settings.follow_up:
        by_then = horizon_words(follow_up.column, follow_up.horizon)
        sentence = f"As to who has the event {by_then}, {sentence[0].lower()}{sentence[1:]}"
    return with_finding(sentence, (warning for warning in warnings if not warning.part))


def other_estimate_sentence(results: Estimated) -> str:
    """The paper's estimate beside a checked headline, or the check beside the paper's."""
    headline = results.headline
    if headline.method is not Method.BAYESIAN:
        alone = headline.model_only.overall
        return f"For comparison, the model alone gives {error_text(alone)} (conditional RMS {rms_text(alone.rms)})."
    if checked := headline.checked:
        return f"Checked against the specimens, it is {error_text(checked.overall)} ({interval_text(checked.overall)})."
    return ""


def features_words(results: Estimated, most: int = 8) -> str:
    if not results.is_wide:
        return listed(results.features, most)
    return f"a signature of {len(results.features):,} markers (led by {listed(results.leading_features[:3])})"


def headline_method_words(results: Estimated) -> str:
    return f"{CLASSIFIERS[results.lead].label}, {results.headline.method.value}"


def positive_class_words(results: Results, longest: int = 200) -> str:
    """Whom sensitivity and specificity are about."""
    return f"'{shortened(results.positive_class, longest)}'" + (
        " against the rest" if len(results.class_names) > 2 else ""
    )


def rank_test_name(markers: Markers) -> str:
    return "Wilcoxon's signed-rank test of the pairs" if markers.is_paired else "the Mann-Whitney test"


def provenance(study: Study) -> str:
    """A sentence on any specimens that were clicked, edited or simulated; empty if all were measured."""
    counts = np.bincount(study.specimens.origins[~study.specimens.is_test], minlength=len(Origin))
    total, kinds = int(counts.sum()), (Origin.CLICKED, Origin.EDITED, Origin.SIMULATED)
    made = [f"{counts[each]:,} {each.name.lower()}" for each in kinds if counts[each]]
    if total and counts[list(kinds)].max() == total:
        return f"Every point was {Origin(int(counts.argmax())).name.lower()}, not measured."
    return f"Not all of the {total:,} points are measurements: {listed(made)}." if made else ""


def notes_of(results: Results) -> list[str]:
    return [*(message_of(note) for note in results.warnings if not note.is_finding), *notes_on_methods(results)]


def notes_on_methods(results: Results) -> list[str]:
    notes = [_BEST_IS_OPTIMISTIC] if len(results.classifiers) > 1 else []
    if results.positive_is_guess:
        guess = (
            f"That '{results.positive_class}' is the positive class is a guess. Check it before quoting a sensitivity."
        )
        notes.append(Advice(guess, Remedy.POSITIVE_CLASS))
    if results.replicates_and_batches.subject_columns and not results.replicates_and_batches.subjects_recur:
        columns = listed(results.replicates_and_batches.subject_columns)
        notes.append(f"No two rows have the same {columns}, so none were averaged.")
    notes += filter(None, [competing_events_sentence(results.prognosis) if results.prognosis else ""])
    notes += covariate_notes(results)
    notes += results.panels.problems if results.panels else ()
    for name, result in results.classifiers.items():
        if not result.converged:
            notes.append(f"The fit of {CLASSIFIERS[name].label} {NOT_CONVERGED}")
    if results.finished and (rough := [name for name, each in results.classifiers.items() if not each.precise]):
        worst = max(
            (results.classifiers[name].assessment.model_only.overall for name in rough),
            key=lambda loss: loss.rms_standard_error,
        )
        notes.append(
            f"The Monte Carlo stopped short of its usual precision for {', '.join(rough)}: standard errors are about "
            f"{worst.mean_standard_error:.2%} for the error and {worst.rms_standard_error:.2%} for the RMS."
        )
    return notes


def precision_note(results: Results) -> str:
    """How the headline classifier's estimate was computed, and how finely."""
    estimate = results.headline.estimate
    if not (estimate.points or estimate.overall.mean_standard_error):
        return f"The estimate and its RMS need no Monte Carlo ({estimate.method})."
    errors = f"{estimate.overall.mean_standard_error:.3%} and {estimate.overall.rms_standard_error:.3%}"
    return f"Monte Carlo ({estimate.method}): the standard errors of the estimate and its RMS are {errors}."


def leave_one_out_bound(results: Results) -> float | None:
    return distribution_free_bound(results.sample_size) if "histogram" in results.classifiers else None
