"""Charts of the results and their extras. Errors are drawn in percent."""

from collections.abc import Sequence

import numpy as np

from bayesgui._analysis.feature_importance import FeatureImportance
from bayesgui._analysis.results import Estimated, Results
from bayesgui._analysis.robustness import Robustness
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._presenting.charts.axes import LINEAR, axis_for
from bayesgui._presenting.charts.marks import (
    ACCENT,
    DOTTED,
    INK,
    Band,
    Chart,
    Guide,
    Line,
    Mark,
    Points,
    class_shape,
    joined,
    padded,
)
from bayesgui._presenting.charts.painter import TRUTH_COLOUR
from bayesgui._presenting.summaries import summary
from bayesgui._study.study import COLOURS, Study

_ESTIMATOR_COLOURS = [COLOURS[at] for at in (8, 3, 0, 1, 2, 4, 6, 5)]
_ESTIMATE = "Estimate, 95% interval"


def interval_chart(
    title: str, rows: Sequence[tuple[str, LossPosterior]], extra: Sequence[Mark] = (), caption: str = ""
) -> Chart:
    """A forest plot of errors, with one interval on each row; row i stands at y = −i."""
    heights = -np.arange(len(rows), dtype=float)
    bars = joined(
        [np.column_stack([100 * np.array(loss.interval), [y, y]]) for (_, loss), y in zip(rows, heights, strict=True)]
    )
    means = Points(100 * np.array([loss.mean for _, loss in rows]), heights, label=_ESTIMATE)
    shown = np.concatenate([bars[0], *(np.ravel(mark.value if isinstance(mark, Guide) else mark.x) for mark in extra)])  # type: ignore[union-attr]
    ticks = tuple((float(y), name) for (name, _), y in zip(rows, heights, strict=True))
    marks = (Line(*bars, width=2), means, *extra)
    return Chart(title, "Error (%)", "", marks, (0, padded(shown)[1]), (0.3 - len(rows), 0.5), None, ticks, caption)


def comparison_chart(results: Results) -> Chart:
    """Each classifier's error, and beneath it the classical estimates with one conditional RMS either side."""
    extra: list[Mark] = []
    outcomes = list(results.classifiers.values())
    others = _other_estimates(results)
    for place, (title, (style, drawn)) in enumerate(others.items()):
        errors, spreads, rows = np.array(drawn).T * [[100], [100], [1]]
        heights = -rows - 0.1 - 0.6 * (place + 0.5) / len(others)
        ends = np.maximum(errors[:, None] + spreads[:, None] * [-1, 1], 0)
        bars = joined([np.column_stack([pair, [y, y]]) for pair, y in zip(ends, heights, strict=True)])
        colour = _ESTIMATOR_COLOURS[style % len(_ESTIMATOR_COLOURS)]
        extra += [Line(*bars, colour, 1), Points(errors, heights, colour, class_shape(style + 2), 6, label=title)]
    if truths := [(100 * each.true_error, -row) for row, each in enumerate(outcomes) if each.true_error is not None]:
        extra.append(Points(*np.array(truths).T, colour=TRUTH_COLOUR, shape="cross", label="True error"))  # type: ignore[misc]
    caption = "Thin bars reach one conditional RMS either side." if others else ""
    if results.is_optimistic:
        caption += " The Bayesian estimates are optimistic, as the features were chosen on these specimens."
    rows = [(CLASSIFIERS[name].label, each.error.overall) for name, each in results.classifiers.items()]
    return interval_chart("Classifiers and error estimators", rows, extra, caption.strip())


def _other_estimates(results: Results) -> dict[str, tuple[int, list[tuple[float, float, int]]]]:
    """For each estimator's title: the number of its style, and the error, RMS and row of each classifier with it."""
    outcomes, trusting = list(results.classifiers.values()), results.trusts_model
    beside = [each.assessment.checked if trusting else each.assessment.model_only for each in outcomes]
    drawn = [(each.overall.mean, each.overall.rms, row) for row, each in enumerate(beside) if each]
    found = {"Checked" if trusting else "Model only": (len(ESTIMATORS), drawn)}
    for style, (name, estimator) in enumerate(ESTIMATORS.items()):
        measured = [(row, each.estimators.get(name)) for row, each in enumerate(outcomes)]
        drawn = [(one.error, one.rms or 0, row) for row, one in measured if one and one.error is not None]
        found[estimator.title] = style, drawn
    return {title: each for title, each in found.items() if each[1]}


def error_posterior_chart(results: Results) -> Chart:
    loss = results.headline.estimate.overall
    low, high = loss.interval
    edges = np.linspace(max(low - (high - low), 0), min(high + (high - low), 1), 241)
    x, density = 50 * (edges[1:] + edges[:-1]), np.diff(loss.probability_below(edges)) / np.diff(100 * edges)
    inside = (x >= 100 * low) & (x <= 100 * high)
    marks = (
        Band(x[inside], 0 * x[inside], density[inside], ACCENT, "95% interval"),
        Line(x, density, ACCENT),
        Guide("x", 100 * loss.mean, INK, label="Estimate"),
    )
    ranges = (float(x[0]), float(x[-1])), (0, 1.3 * float(density.max()))
    return Chart("Where the true error may lie", "True error (%)", "Posterior density", marks, *ranges)


def robustness_chart(robustness: Robustness) -> Chart:
    rows = [(variant.title, variant.error) for variant in robustness.variants]
    return interval_chart("Sensitivity to the prior", rows, caption=summary(robustness))


def importance_chart(importance: FeatureImportance) -> Chart:
    rows = [
        ("all features", importance.with_all),
        *((f"without {role.feature}", role.without) for role in importance.roles if role.without),
    ]
    return interval_chart(
        "Role of each feature", rows, [Guide("x", 100 * importance.with_all.mean)], summary(importance)
    )


def tug_of_war_chart(study: Study, results: Estimated, marker: str = "") -> Chart | None:
    """Where the prior expected each class's typical value of one marker, where the specimens put it, and the result."""
    if (tug := results.tug) is None or not any(tug.is_numeric):
        return None
    at = results.features.index(marker) if marker in results.features else tug.is_numeric.index(True)
    title = "Pilot" if results.pilot and results.pilot.is_used else "Prior"
    sources = {title: tug.prior[..., at], "Posterior": tug.posterior[..., at], "Specimens": tug.specimens[..., at]}
    marks: list[Mark] = []
    for label, name in enumerate(results.class_names):
        middles, lows, highs = np.array([values[:, label] for values in sources.values()]).T
        heights, index = 0.25 * (0.5 - label / (len(results.counts) - 1)) - np.arange(3), study.class_names.index(name)
        bars = joined([np.array([[low, y], [high, y]]) for low, high, y in zip(lows, highs, heights, strict=True)])
        colour, is_shown = study.classes[index].colour, ~np.isnan(lows)
        marks += [Line(middles[is_shown], heights[is_shown], colour, 1, DOTTED), Line(*bars, colour, 2)]
        marks.append(Points(middles[is_shown], heights[is_shown], colour, class_shape(index), label=name))
    # A vague prior's interval runs off the chart, and does not squeeze the rest.
    shown = np.concatenate([sources[title][0], sources["Posterior"].ravel(), sources["Specimens"].ravel()])
    axis = axis_for(shown, results.features[at] in results.logged_features)
    ticks = tuple((-float(row), source) for row, source in enumerate(sources))
    return Chart(
        "The tug of war",
        f"Typical {results.features[at]}",
        "",
        tuple(marks),
        padded(shown, 0.2, axis),
        (-2.5, 0.5),
        y_ticks=ticks,
        caption="Bars are 95% intervals." + " The pilot is moved to this study's level." * (title == "Pilot"),
        axes=(axis, LINEAR),
    )
