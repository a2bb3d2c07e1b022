"""ROC curves, calibration, net benefit, and the error against the number of markers. Rates are drawn in percent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesgui._analysis.curves import AllThresholds, DecisionCurves, Roc
from bayesgui._analysis.feature_importance import PanelSizes
from bayesgui._analysis.single_markers import Markers, sides_of
from bayesgui._assessing.calibration import RISK_THRESHOLDS, Calibration
from bayesgui._assessing.diagnostics import MEASURES, IntervalEstimate
from bayesgui._assessing.panels import Panels
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Matrix
from bayesgui._core.roc import BAND_RATES, Curve
from bayesgui._preparing.matrix import matrix_of
from bayesgui._presenting.charts.marks import (
    ACCENT,
    DASH_DOT,
    DASHED,
    DOTTED,
    INK,
    MUTED,
    ORANGE,
    SOLID,
    Band,
    Chart,
    Dash,
    Line,
    Mark,
    Points,
    joined,
)
from bayesgui._presenting.summaries import stability_sentence, summary
from bayesgui._presenting.terms import counted_heading, expected_heading
from bayesgui._study.study import COLOURS, Study
from bayesgui._wording import percent, shortened

_MOST_CHOSEN = 12  # markers in a chart
_PERCENT_RANGE = (-2, 102)
_DIAGONAL = Line(np.array([0.0, 100]), np.array([0.0, 100]), MUTED, 1, DOTTED)
_VALIDATION_COLOUR = ORANGE
_INTERVALS = "AUCs have 95% intervals."
_PANEL_DASHES = (SOLID, DASHED, DASH_DOT, (3, 2))


def roc_chart(roc: Roc) -> Chart:
    marks: list[Mark] = [_band(roc.band, ACCENT)]
    if roc.is_fitted and not roc.is_selected:
        marks.append(_line(roc.observed, f"{counted_heading()}, AUC {roc.counted_text}", MUTED, width=1))
    name = expected_heading() if roc.is_fitted else "The marker"
    marks.append(_line(roc.expected, _with_auc(name, roc.auc, roc.size), ACCENT))
    marks.append(_point(*roc.operating_point, "Expected at the threshold"))
    return _roc_axes("ROC curve", marks, summary(roc))


def training_and_validation_chart(roc: Roc, validation: Validation | None) -> Chart | None:
    if validation is None or validation.curve is None:
        return None
    marks: list[Mark] = [
        _line(roc.expected, _with_auc("Training", roc.auc, roc.size), ACCENT, dash=DASHED),
        _validation_line(validation, validation.curve),
        _validation_point(validation, "At the threshold, in validation"),
    ]
    caption = "The training curve is that expected of new specimens. " * roc.is_fitted + _INTERVALS
    return _roc_axes("ROC curves, training and validation", marks, caption)


def markers_roc_chart(study: Study, markers: Markers, places: Sequence[int]) -> Chart:
    """The curves of several single markers, overlaid. Each must have values on both sides."""
    marks = [_overlaid(at, _marker_line(study, markers, place)[0]) for at, place in enumerate(places)]
    return _roc_axes("ROC curves of single markers", marks, f"Each is on the specimens that have it. {_INTERVALS}")


def candidate_marks(found: AllThresholds, place: int) -> list[Mark]:
    """The counted curve, and the cut-off that is being dragged along it."""
    false_alarms, sensitivity = 1 - found.counted.specificity, found.counted.sensitivity
    shown = np.unique(np.linspace(0, len(sensitivity) - 1, 400).astype(int))
    curve = Line(100 * false_alarms[shown], 100 * sensitivity[shown], INK, 1)
    return [curve, _point(false_alarms[place], sensitivity[place], "", _VALIDATION_COLOUR)]


def marker_roc_chart(study: Study, markers: Markers, place: int) -> Chart:
    found, title = markers.statistics, f"ROC curve of {shortened(markers.names[place], 30)}"
    if np.isnan(found.auc[place]):
        return _roc_axes(title, [], "It lacks values in one class.")
    line, curve = _marker_line(study, markers, place)
    marks: list[Mark] = [_band(curve.band(found.positives[place], found.negatives[place]), ACCENT), line]
    if not np.isnan(found.cut_off[place]):
        marks.append(_point(1 - found.specificity[place], found.sensitivity[place], "Youden's cut-off, as counted"))
    return _roc_axes(title, marks)


def validation_roc_chart(validation: Validation) -> Chart | None:
    if (curve := validation.curve) is None:
        return None
    marks: list[Mark] = [
        _band(curve.band(*validation.counts.sizes), _VALIDATION_COLOUR),
        _validation_line(validation, curve),
        _validation_point(validation, "At the threshold"),
    ]
    return _roc_axes("ROC curve in validation", marks, f"AUC {validation.measures['auc'].text}, with its 95% interval.")


def panel_chart(panels: Panels | None) -> Chart | None:
    if not (panels and panels.curves):
        return None
    marks = [
        _overlaid(at, _line(curve, _with_auc(shortened(each.name), auc, panels.shared_size), ACCENT))
        for at, (curve, auc, each) in enumerate(zip(panels.curves, panels.shared_aucs, panels.results, strict=True))
    ]
    caption = f"As expected of new specimens, from those that every panel can use (n = {panels.shared_size:,})."
    return _roc_axes("ROC curves of the panels", marks, caption)


def calibration_chart(calibration: Calibration, in_validation: bool = False) -> Chart:
    predicted = 100 * np.array([group.predicted for group in calibration.groups])
    observed = 100 * np.array([[group.observed.value, *group.observed.interval] for group in calibration.groups])
    bars = joined([np.column_stack([[x, x], ends]) for x, ends in zip(predicted, observed[:, 1:], strict=True)])
    colour = _VALIDATION_COLOUR if in_validation else ACCENT
    marks = (
        replace(_DIAGONAL, label="Perfect"),
        Line(*bars, colour, 1.2),
        Points(predicted, observed[:, 0], colour, label="Group, 95% interval"),
    )
    title = "Calibration in validation" if in_validation else "Calibration on held-out specimens"
    return Chart(
        title,
        "Predicted probability (%)",
        "Observed positive (%)",
        marks,
        _PERCENT_RANGE,
        _PERCENT_RANGE,
        caption=summary(calibration),
    )


def decision_chart(found: DecisionCurves, in_validation: bool = False) -> Chart | None:
    headline, panels = (
        (found.validation, found.panels_in_validation) if in_validation else (found.headline, found.panels)
    )
    if headline is None:
        return None
    curves, x = panels or {"The test": headline}, 100 * RISK_THRESHOLDS
    first = next(iter(curves.values()))
    top, end = first.prevalence, 100 * min(max(5 * first.prevalence, 0.2), 0.9)
    marks: list[Mark] = [
        Line(np.array([0, 100.0]), np.zeros(2), INK, 1, DOTTED, "Treat none"),
        Line(x, first.treat_all, MUTED, 1.2, DASHED, "Treat all"),
    ]
    marks.insert(0, Band(x, first.interval[0], first.interval[1], COLOURS[0], "95% interval"))
    for at, (name, each) in enumerate(curves.items()):
        dash, label = _PANEL_DASHES[at % len(_PANEL_DASHES)], shortened(name)
        marks.append(Line(x, each.net_benefit, COLOURS[at], 2, dash, label))
    title = "Decision curve in validation" if in_validation else "Decision curve"
    specimens = "specimens that every panel can use" if panels else "specimens"
    caption = f"On {first.size:,} {specimens}, at a prevalence of {percent(first.prevalence, 0 if top >= 0.1 else 1)}."
    ranges = (0, end), (-0.12 * top, 1.12 * top)
    return Chart(title, "Threshold probability (%)", "Net benefit", tuple(marks), *ranges, caption=caption)


def panel_size_chart(sizes: PanelSizes) -> Chart:
    places, is_panel = np.arange(len(sizes.errors), dtype=float), np.array(list(sizes.errors)) == sizes.panel
    errors, low, high = 100 * np.array([[each.mean, *each.interval] for each in sizes.errors.values()]).T
    marks = (
        Band(places, low, high, ACCENT, "95% interval"),
        Line(places, errors, ACCENT),
        Points(places, errors, ACCENT),
        Points(places[is_panel], errors[is_panel], INK, size=16, filled=False, label="The small panel"),
    )
    names = ("all" if size == sizes.candidates else str(size) for size in sizes.errors)
    ranges, ticks = (-0.3, len(places) - 0.7), tuple(zip(places.tolist(), names, strict=True))
    title = "Error against the number of markers"
    return Chart(
        title, "Markers kept", "Error (%)", marks, ranges, (0, 1.1 * high.max()), ticks, caption=summary(sizes)
    )


def stability_chart(markers: Markers) -> Chart | None:
    if (shares := markers.chosen_shares) is None or np.isnan(shares).all():
        return None
    order = np.argsort(-shares, kind="stable")[: min(np.count_nonzero(shares), _MOST_CHOSEN)]
    heights, ends = -np.arange(len(order), dtype=float), 100 * shares[order]
    bars = joined([np.array([[0, y], [end, y]]) for end, y in zip(ends, heights, strict=True)])
    marks, ticks = (Line(*bars, ACCENT, 2), Points(ends, heights, ACCENT)), zip(heights, order, strict=True)
    return Chart(
        "How often each marker is chosen",
        "Chosen, in random halves of the specimens (%)",
        "",
        marks,
        (0, 104),
        (0.4 - len(order), 0.6),
        y_ticks=tuple((float(y), markers.names[at]) for y, at in ticks),
        caption=stability_sentence(markers),
    )


def _roc_axes(title: str, marks: Sequence[Mark], caption: str = "") -> Chart:
    return Chart(
        title,
        "100 − specificity (%)",
        "Sensitivity (%)",
        (_DIAGONAL, *marks),
        _PERCENT_RANGE,
        _PERCENT_RANGE,
        caption=caption,
        free_corner="lower right",
    )


def _line(curve: Curve, label: str, colour: str, width: float = 2, dash: Dash = SOLID) -> Line:
    return Line(100 * curve.false_positive_rate, 100 * curve.sensitivity, colour, width, dash, label)


def _with_auc(name: str, auc: IntervalEstimate, size: int) -> str:
    return f"{name}, AUC {auc.text}, n = {size:,}"


def _overlaid(position: int, line: Line) -> Line:
    return replace(line, colour=COLOURS[position], dash=_PANEL_DASHES[position % len(_PANEL_DASHES)])


def _marker_line(study: Study, markers: Markers, place: int) -> tuple[Line, Curve]:
    rows, is_positive, *_ = sides_of(study)
    values = matrix_of(study, rows, [markers.features[place]])[:, 0]
    known = ~np.isnan(values)
    curve = Curve.of(markers.statistics.sign[place] * values[known], is_positive[known])
    label = _with_auc(shortened(markers.names[place]), markers.auc(place), int(known.sum()))
    return _line(curve, label, ACCENT), curve


def _validation_line(validation: Validation, curve: Curve) -> Line:
    return _line(curve, _with_auc("Validation", validation.measures["auc"], validation.size), _VALIDATION_COLOUR)


def _validation_point(validation: Validation, label: str) -> Points:
    sensitivity, specificity = (validation.measures[name].value for name in MEASURES[:2])
    return _point(1 - specificity, sensitivity, label)


def _band(limits: Matrix, colour: str) -> Band:
    return Band(100 * BAND_RATES, 100 * limits[0], 100 * limits[1], colour, "95% band")


def _point(false_positive_rate: float, sensitivity: float, label: str, colour: str = INK) -> Points:
    return Points(np.array([100 * false_positive_rate]), np.array([100 * sensitivity]), colour, size=10, label=label)
