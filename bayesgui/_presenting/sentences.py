"""Sentences and terms as users read them, in the window, on the command line and in the report."""

from datetime import date

import numpy as np

from bayesgui._assessing.diagnostics import MEASURES
from bayesgui._assessing.results import Estimated
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.cut_off import CutOff
from bayesgui._fitting.priors import PRIORS
from bayesgui._study.cut_off_rule import CutOffRule
from bayesgui._study.prior import AutomaticPrior
from bayesgui._wording import SMALLEST_SHOWN, by_class, counted, listed, percent

CITATION = "Dalton LA. Application of the sample-conditioned MSE to non-linear classification and censored sampling."


TERMS = {
    "error": "The share of new specimens expected to be misclassified.",
    "checked": "The Bayesian estimate, corrected by how the classifier really does on these specimens. It holds even "
    "if the markers are skewed, tied or have outliers.",
    "model only": "The paper's Bayesian estimate. It is right if the classes have the shape that the model assumes.",
    "trust": "Give the paper's estimate as the answer, without checking it against the specimens. It is sharper, but "
    "on real measurements its interval misses far more often than 5% of the time.",
    "positive class": "The class that the test is meant to detect. Sensitivity is about this class.",
    "rms": "Uncertainty of the estimate (conditional RMS): how far the true error is likely to be from it, given "
    "these specimens and the prior.",
    "interval": "The true value lies in this range with a probability of about 95%, for new specimens like these.",
    "cost": "The expected cost of one decision, with the costs that you gave to each kind of mistake.",
    "sensitivity": "Of the specimens that are positive, the share that would be called positive.",
    "specificity": "Of the specimens that are not positive, the share that would not be called positive.",
    "positive predictive value": "Of the specimens called positive, the share that are. It depends on the prevalence.",
    "negative predictive value": "Of the specimens called negative, the share that are. It depends on the prevalence.",
    "positive likelihood ratio": "A positive call multiplies the odds of being positive by this. Above 10 is strong.",
    "negative likelihood ratio": "A negative call multiplies the odds of being positive by this. Below 0.1 is strong.",
    "prevalence": "How common the positive class is where the test will be used. It changes the predictive values, "
    "and not the test.",
    "cut-off": "Where a call turns positive: on the marker if there is one, and else on the panel's probability. The "
    "estimates allow for its having been chosen on these specimens.",
    "lock": "Fix the classifier and its cut-off as they are. Specimens added later then test it, and do not change it.",
    "goal": "What the study must establish before it stops. Under a goal the classes count equally, unless you have "
    "stated their shares, so that collecting more of one does not move the threshold.",
    "assurance": "The chance that the study reaches its goal, if the test is as you expect.",
    "baseline": "The error of ignoring the markers and always guessing the commonest class.",
    "auc": "Area under the ROC curve: the chance that a positive specimen scores above a negative one.",
    "stopping": "Censored sampling: collect specimens in batches until the error is low enough and known well enough.",
    "prior": "What is believed about the classes before seeing these specimens.",
    "posterior": "The prior, updated by the specimens.",
    "bayes error": "The least error that any classifier could reach, if the population were known.",
    "bound": "How far leave-one-out can be from the true error, as an RMS, if nothing is assumed (Dalton, eq. 1).",
}
MEASURE_TITLES = {name: "AUC" if name == "auc" else name.capitalize() for name in MEASURES}


def positive_if(quantity: str, side: str, value: str) -> str:
    return f"Positive if {quantity} is {side} {value}"


def cut_off_words(cut_off: CutOff, positive_class: str) -> str:
    return positive_if(cut_off.quantity(positive_class), cut_off.positive_when, cut_off.value_text)


def how_chosen(rule: CutOffRule) -> str:
    """To follow "The cut-off was"."""
    rate = f"{100 * rule.level:g}%"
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
    return f"The classes' shares are {'taken as known' if shares.known else 'learnt from the sample'} ({each})."


def headline_sentence(error: LossPosterior, unit: str = "specimen") -> str:
    low, high = error.interval
    if high < SMALLEST_SHOWN:
        return f"Fewer than 1 in 1,000 new {unit}s would be misclassified."
    of = 100 if error.mean >= 0.02 and high - low >= 0.03 else 1000
    about = f"About {error.mean * of:.0f}" if error.mean * of >= 1 else "Fewer than 1"
    ends = f"{low * of:.0f} to {max(high * of, 1):.0f}"
    return f"{about} in {of:,} new {unit}s would be misclassified; plausibly {ends}."


def answer_of(results: Estimated) -> str:
    """The headline in plain words. It never stands alone if a serious warning speaks against it."""
    sentence = headline_sentence(results.headline.estimate.overall, results.unit)
    return f"Not to be relied on (see the warnings). {sentence}" if results.is_doubtful else sentence


def source_of(results: Estimated) -> str:
    return f"{CLASSIFIERS[results.lead].label}, {results.headline.method.value}"
