"""Numbers and terms as users read them, in the window, on the command line and in the report."""

import math
from collections.abc import Sequence

from bayesgui._core.estimation.estimate import LossPosterior

SMALLEST_SHOWN = 0.001
CITATION = "Dalton LA. Application of the sample-conditioned MSE to non-linear classification and censored sampling."

TERMS = {
    "error": "The Bayesian error estimate: the share of new specimens expected to be misclassified.",
    "rms": "Uncertainty of the estimate (conditional RMS): how far the true error is likely to be from it, given "
    "these specimens and the prior.",
    "interval": "The true value lies in this range with a probability of 95%, if the model and prior hold.",
    "cost": "The expected cost of one decision, with the costs that you gave to each kind of mistake.",
    "sensitivity": "Of the specimens that are positive, the share that would be called positive.",
    "specificity": "Of the specimens that are not positive, the share that would not be called positive.",
    "positive predictive value": "Of the specimens called positive, the share that are. It depends on the prevalence.",
    "negative predictive value": "Of the specimens called negative, the share that are. It depends on the prevalence.",
    "baseline": "The error of ignoring the markers and always guessing the commonest class.",
    "auc": "Area under the ROC curve: the chance that a positive specimen scores above a negative one.",
    "stopping": "Censored sampling: collect specimens in batches until the error is low enough and known well enough.",
    "prior": "What is believed about the classes before seeing these specimens.",
    "posterior": "The prior, updated by the specimens.",
    "bayes error": "The least error that any classifier could reach, if the population were known.",
    "bound": "How far leave-one-out can be from the true error, as an RMS, if nothing is assumed (Dalton, eq. 1).",
}


def percent(share: float, decimals: int = 1) -> str:
    """An observed or chosen share, which may really be zero."""
    return f"{share:.{decimals}%}"


def estimated(share: float, decimals: int) -> str:
    """An estimated share, which is never claimed to be all or nothing."""
    if share < SMALLEST_SHOWN:
        return f"below {percent(SMALLEST_SHOWN)}"
    if share > 1 - SMALLEST_SHOWN:
        return f"above {percent(1 - SMALLEST_SHOWN)}"
    return percent(share, max(decimals, int(min(share, 1 - share) < 0.01)))


def error_text(loss: LossPosterior) -> str:
    return estimated(loss.mean, _decimals(loss.rms))


def rms_text(rms: float) -> str:
    return estimated(rms, 1 if rms >= 0.01 else 2)


def interval_text(loss: LossPosterior) -> str:
    return range_text(*loss.interval, _decimals(loss.rms))


def range_text(low: float, high: float, decimals: int = 0) -> str:
    if high < SMALLEST_SHOWN or low > 1 - SMALLEST_SHOWN:
        return estimated(high, decimals)
    return f"{100 * low:.{decimals}f}–{percent(high, decimals)}"


def cost_text(cost: LossPosterior) -> str:
    decimals = max(1 - math.floor(math.log10(max(cost.rms, 1e-4 * cost.largest))), 0)
    low, high = cost.interval
    return f"{cost.mean:.{decimals}f} ({low:.{decimals}f}–{high:.{decimals}f})"


def headline_sentence(error: LossPosterior) -> str:
    low, high = error.interval
    if high < SMALLEST_SHOWN:
        return "Fewer than 1 in 1,000 new specimens would be misclassified."
    of = 100 if error.mean >= 0.02 and high - low >= 0.03 else 1000
    about = f"About {error.mean * of:.0f}" if error.mean * of >= 1 else "Fewer than 1"
    ends = f"{low * of:.0f} to {max(high * of, 1):.0f}"
    return f"{about} in {of:,} new specimens would be misclassified; plausibly {ends}."


def number(value: float, digits: int = 4) -> str:
    """A measurement, for reading rather than for computing."""
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith(("s", "ch")) else "s")


def by_class(class_names: Sequence[str], values: Sequence[object]) -> str:
    """Readable even where the classes are called 1 and 2."""
    pairs = [
        f"{name}: {f'{value:,}' if isinstance(value, int) else value}"
        for name, value in zip(class_names, values, strict=True)
    ]
    return "; ".join(pairs)


def listed(items: Sequence[str], most: int = 6) -> str:
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _decimals(rms: float) -> int:
    return 1 if rms < 0.02 else 0
