"""Each extra of an analysis, summed up in a sentence or two."""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.curves import AllThresholds, DecisionCurves, Roc
from bayesgui._analysis.extras import Unavailable
from bayesgui._analysis.feature_importance import FeatureImportance, PanelSizes
from bayesgui._analysis.overview import Overview
from bayesgui._analysis.robustness import PriorVariant, Robustness
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.assess import Method
from bayesgui._assessing.calibration import RISK_THRESHOLDS, Calibration
from bayesgui._presenting.stopping_words import VERDICT_TITLES, as_addressed
from bayesgui._stopping.forecast import Forecast
from bayesgui._stopping.history import History
from bayesgui._wording import counted, error_text, listed, number, percent

_LEAST_EXPLAINED = 0.1
_STABLE_SHARE = 0.6


@singledispatch
def summary(extra: object) -> str:
    raise TypeError(f"{type(extra).__name__} has no summary.")


@summary.register
def _unavailable_summary(unavailable: Unavailable) -> str:
    return unavailable.reason


@summary.register
def _forecast_summary(forecast: Forecast) -> str:
    rounded = round(forecast.chance * 20) / 20  # all that these futures support
    chance = "over 95%" if rounded == 1 else "under 5%" if rounded == 0 else f"about {percent(rounded, 0)}"
    aim = "goal" if forecast.rule.goal else "criteria"
    odds = f"The chance of meeting the {aim} within {forecast.horizon:,} more {forecast.unit}s is {chance}."
    if not forecast.quantiles or not forecast.by_class:
        return odds
    low, middle, high = forecast.quantiles
    split = listed(
        [f"{count:,} of '{name}'" for name, count in zip(forecast.class_names, forecast.by_class, strict=True) if count]
    )
    cost = "" if forecast.cost is None else f", costing about {number(forecast.cost)}"
    amount = f"{middle:,} more {forecast.unit}s ({low:,} to {high:,}): {split}{cost}."
    return f"About {amount} {odds}" if forecast.chance >= 0.5 else f"{odds} If so, it takes about {amount}"


@summary.register
def _history_summary(history: History) -> str:
    crossing = history.first_crossing
    what, has = ("goal", "has") if history.rule.goal else ("criteria", "have")
    parts = [f"The {what} first held at {crossing} {history.unit}s." if crossing else f"The {what} {has} not held yet."]
    if not history.is_reliable:
        parts = [f"While a serious finding stands, no step counts as meeting the {what}."]
    if history.stride > history.rule.batch:
        parts.append(f"There is a step every {history.stride} {history.unit}s.")
    if history.sorted_by_class:
        parts.append("The rows are sorted by class, so this is not the order in which they were collected.")
    return " ".join(parts)


@summary.register
def _roc_summary(roc: Roc) -> str:
    sentence = f"AUC {roc.auc.text}"
    if roc.is_selected:
        return f"{sentence} expected of new specimens, from folds that choose or weigh the markers again."
    if roc.is_fitted:
        return f"{sentence} expected of new specimens; {roc.counted_text} on these, which is optimistic."
    return f"{sentence} for the marker itself, to which nothing was fitted."


@summary.register
def _thresholds_summary(thresholds: AllThresholds) -> str:
    return (
        f"{thresholds.name} can be cut in {counted(len(thresholds.places), 'place')}. Their rates are as counted on "
        "these specimens, so whichever looks best is optimistic."
    )


@summary.register
def _calibration_summary(calibration: Calibration) -> str:
    measures = [f"the slope is {calibration.slope.text}, where 1 is right"] if calibration.slope else []
    measures += [f"the intercept is {calibration.intercept.text}, where 0 is right"] * (not calibration.is_adjusted)
    least, most = calibration.slope.interval if calibration.slope else (1, 1)
    low, high = (0, 0) if calibration.is_adjusted else calibration.intercept.interval
    shown = {"too extreme": most < 1, "not extreme enough": least > 1, "too high": high < 0, "too low": low > 0}
    verdict = listed([fault for fault, is_shown in shown.items() if is_shown]) or "not shown to be wrong"
    moved = " They were first moved to the prevalence among these specimens." * calibration.is_adjusted
    grounds = f": {', and '.join(measures)}" if measures else ""
    return f"The probabilities are {verdict}{grounds}.{moved} The Brier score is {calibration.brier:.3f}."


@summary.register
def _robustness_summary(robustness: Robustness) -> str:
    is_mixed = {each.method for each in robustness.variants} >= {Method.CHECKED, Method.BAYESIAN}
    caveat = " Only some of these are checked against the specimens; the others can be optimistic."
    return _across_priors(robustness) + (caveat if is_mixed else "")


def _across_priors(robustness: Robustness) -> str:
    if len(robustness.variants) < 2:
        return "No other prior suits these specimens."
    yours = next((variant for variant in robustness.variants if variant.is_yours), robustness.variants[0])
    if yours.verdict == "unreliable":
        return f"Across these priors the estimate {_span(robustness.variants)}. The one in use gives no verdict."
    sound = [variant for variant in robustness.variants if variant.verdict != "unreliable"]
    if len(sound) == 1:
        return "Every other prior draws a serious finding on these specimens, so none can confirm the verdict."
    change = "the verdict holds"
    if differing := next((each for each in sound if each.verdict != yours.verdict), None):
        change = f"the verdict changes ({differing.title}: “{as_addressed(VERDICT_TITLES[differing.verdict])}”)"
    priors = "these priors" if len(sound) == len(robustness.variants) else "the priors that give a verdict"
    return f"Across {priors} the estimate {_span(sound)}, and {change}."


def _span(variants: Sequence[PriorVariant]) -> str:
    errors = sorted((variant.error for variant in variants), key=lambda error: error.mean)
    low, high = error_text(errors[0]), error_text(errors[-1])
    return f"stays at {low}" if low == high else f"runs from {low} to {high}"


@summary.register
def _importance_summary(importance: FeatureImportance) -> str:
    caveat = " These errors are optimistic, as they ignore the choice of features." if importance.optimistic else ""
    return _most_important(importance) + caveat


def _most_important(importance: FeatureImportance) -> str:
    known = [(role.without, role.feature) for role in importance.roles if role.without]
    if not known:
        return "There is no other feature to fall back on."
    without, feature = max(known, key=lambda pair: pair[0].mean)
    if without.mean <= importance.with_all.mean:
        return "No single feature is needed: the error does not rise without any one of them."
    return f"Leaving out {feature} hurts most: {error_text(without)} in place of {error_text(importance.with_all)}."


@summary.register
def _sizes_summary(sizes: PanelSizes) -> str:
    if (error := sizes.errors.get(sizes.panel)) is None:
        return ""
    panel = f"{counted(sizes.panel, 'marker')} ({listed(sizes.best_first[: sizes.panel])}), at {error_text(error)}"
    whole = sizes.errors.get(sizes.candidates)
    if whole and error.mean > whole.mean + whole.rms:
        return (
            f"All {sizes.candidates:,} markers err {error_text(whole)}. The best small panel does less well: {panel}."
        )
    beside = f" All {sizes.candidates:,} err {error_text(whole)}." if whole and sizes.panel < sizes.candidates else ""
    return f"The smallest panel that is about as good has {panel}.{beside}"


def stability_sentence(markers: Markers) -> str:
    """Whether the same markers would be chosen again."""
    if (shares := markers.chosen_shares) is None or np.isnan(shares).all():
        return ""
    size, order = round(shares.sum()), np.argsort(-shares, kind="stable")
    firm = [markers.names[at] for at in order if shares[at] >= _STABLE_SHARE]
    often = f"chosen in at least {percent(_STABLE_SHARE, 0)} of random halves of the specimens"
    if len(firm) >= size:
        return f"The choice is stable: {listed(firm)} {'are' if firm[1:] else 'is'} {often}."
    which = f"only {listed(firm)} {'are' if firm[1:] else 'is'}" if firm else "no marker is"
    return f"A panel of {size} is one of many that would do as well: {which} {often}."


@summary.register
def _markers_summary(markers: Markers) -> str:
    if np.isnan(markers.statistics.auc[0]):
        return "No marker has values in both classes."
    best = markers.names[0]
    if markers.lacks_its_limits(0):
        best = f"Without its values beyond a limit, {best}"
    if markers.tested == 1:
        return f"{best} has an AUC of {markers.auc(0).text}."
    return (
        f"{best} has the highest AUC, {markers.auc(0).text}, though the best of {markers.tested:,} is "
        f"optimistic. At a false discovery rate of 5%, the classes differ in {np.sum(markers.q < 0.05):,}. "
        f"{stability_sentence(markers)}"
    ).strip()


def thresholds_of_benefit(curves: DecisionCurves) -> tuple[float, float] | None:
    """The ends of the longest run of thresholds at which the test is shown to beat treating all or none."""
    gains = np.flatnonzero(curves.leading.is_beneficial)
    longest = max(np.split(RISK_THRESHOLDS[gains], np.flatnonzero(np.diff(gains) > 1) + 1), key=len)
    return (longest[0], longest[-1]) if len(gains) else None


@summary.register
def _decision_summary(curves: DecisionCurves) -> str:
    curve, ends = curves.headline, thresholds_of_benefit(curves)
    meaning = "Net benefit is the share of true positives, less that of false ones times the threshold's odds."
    where = f"{meaning} At a prevalence of {percent(curve.prevalence, 0 if curve.prevalence >= 0.1 else 1)}"
    whose = "validation" if curves.validation else "held-out"
    if ends is None:
        return f"{where}, the test is not shown to beat treating all or none, at any threshold."
    return (
        f"{where}, acting on the test beats treating all and treating none for thresholds from "
        f"{percent(ends[0], 0)} to {percent(ends[1], 0)}, on {whose} specimens."
    )


@summary.register
def _contrasts_summary(found: Contrasts) -> str:
    leading = next((each.title for each in found.results if each.leads), None)
    return f"The headline and the verdict are for {leading or 'the classes in use, and for none of these contrasts'}."


@summary.register
def _overview_summary(found: Overview) -> str:
    sentence = (
        f"Two components hold {percent(found.variance_shares.sum(), 0)} of the variance of {found.markers:,} markers."
    )
    shares = [f"{name} {percent(share, 0)}" for name, share in found.explained.items() if share >= _LEAST_EXPLAINED]
    return f"{sentence} " + (
        f"Share of that explained: {listed(shares[:4])}." if shares else "No column explains a tenth of that."
    )
