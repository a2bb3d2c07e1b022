"""How the evidence has grown, and how it may go on. Chances and errors are drawn in percent."""

import numpy as np

from bayesgui._assessing.extras.history import History
from bayesgui._core.arrays import Vector
from bayesgui._planning.forecast import Forecast
from bayesgui._planning.sizing import Sizing
from bayesgui._presenting.charts.marks import (
    ACCENT,
    DASHED,
    DOTTED,
    GREEN,
    MUTED,
    ORANGE,
    Band,
    Chart,
    Guide,
    Line,
    Mark,
    Points,
    padded,
)
from bayesgui._presenting.protocol import sizing_sentence
from bayesgui._wording import given

_LIMIT_COLOUR, _MET_COLOUR = ORANGE, GREEN


def history_charts(history: History) -> tuple[Chart, Chart]:
    """Against the number of specimens: the goal's probability and the error; or, without one, the error and its RMS."""
    rule, n = history.rule, np.array([step.n for step in history.steps], float)
    error, low, high, rms = 100 * np.array([(step.error, step.low, step.high, step.rms) for step in history.steps]).T
    crossing = [Guide("x", history.first_crossing, _MET_COLOUR, DOTTED, "First met")] if history.first_crossing else []
    # Over so short a stretch, the usual ticks would fall on halves of a specimen.
    ticks = tuple((each, f"{each:.0f}") for each in np.arange(n[0], n[-1] + 1)) if n[-1] - n[0] < 8 else None

    def chart(title: str, y_label: str, values: Vector, limit: float | None, top: float, *beneath: Mark) -> Chart:
        guides = (
            [] if limit is None else [Guide("y", 100 * limit, _LIMIT_COLOUR, label="Needed" if rule.goal else "Limit")]
        )
        marks = (*beneath, Line(n, values, ACCENT), Points(n[-1:], values[-1:], ACCENT), *guides, *crossing)
        y_range = (0, 1.05 * max(top, 100 * (limit or 0)))
        return Chart(
            f"{title} as {history.unit}s came in",
            f"{history.unit.capitalize()}s",
            y_label,
            marks,
            padded(n, 0.04),
            y_range,
            ticks,
            caption=history.sentence,
        )

    band = Band(n, low, high, ACCENT, "95% interval")
    errors = chart("Error", "Error (%)", error, rule.error_below if rule.goal else rule.error, high.max(), band)
    if not rule.goal:
        return errors, chart("Uncertainty", "RMS (%)", rms, rule.rms, rms.max())
    chances = 100 * np.array([step.probability for step in history.steps], float)
    return chart("The goal", "Probability (%)", chances, rule.certainty, 100), errors


def forecast_chart(forecast: Forecast) -> Chart:
    sizes, chances = forecast.curve
    marks = (Line(*_stairs(sizes, chances), ACCENT, 2),)
    # Most of the curve's rise, and a little of its flat end.
    end = min(1.3 * sizes[np.searchsorted(chances, 0.95 * chances[-1])], forecast.horizon) or forecast.horizon
    title, further = f"Chance of success with further {forecast.unit}s", f"Further {forecast.unit}s"
    return Chart(title, further, "Chance by then (%)", marks, (0, float(end)), (0, 105), caption=forecast.sentence)


def sizing_chart(sizing: Sizing) -> Chart:
    sizes, chances = sizing.fixed.curve
    wanted = sizing.expectation.assurance
    marks: list[Mark] = [
        Guide("y", 100 * wanted, MUTED, label=f"Assurance of {given(wanted)}"),
        Line(sizes, 100 * chances, ACCENT, 2, label="Fixed size"),
    ]
    marks.append(Points(np.array([sizing.fixed.largest], float), np.array([100 * sizing.fixed.assurance]), ACCENT))
    if early := sizing.early:
        marks.append(Line(*_stairs(*early.curve), _LIMIT_COLOUR, 2, DASHED, "Stopping early, by then"))
    title = "Chance of reaching the goal"
    return Chart(
        title,
        f"{sizing.unit.capitalize()}s",
        "Chance (%)",
        tuple(marks),
        (0, float(sizes[-1])),
        (0, 105),
        caption=sizing_sentence(sizing),
    )


def _stairs(sizes: Vector, chances: Vector) -> tuple[Vector, Vector]:
    """A study can end only at a look."""
    return np.repeat(sizes, 2)[1:], 100 * np.repeat(chances, 2)[:-1]
