"""Where along a single marker a classifier's call changes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Indices, Vector
from bayesgui._core.scale import LogScale
from bayesgui._fitting.sample import Sample
from bayesgui._study.cut_off import levels_between
from bayesgui._study.fitted import Fitted
from bayesgui._wording import number_within

_FIRST_GRID, _FINER_GRID, _REFINEMENTS = 512, 128, 3
MOST_NAMED = 4  # the most intervals of one class that are spelt out


class DecisionInterval(NamedTuple):
    """A range of the marker, in the user's units, that is all assigned to one class."""

    low: float | None  # None for the first
    high: float | None  # None for the last
    label: int
    words: str  # such as "below 61.2"


def decision_intervals_of(sample: Sample, fitted: Fitted) -> tuple[DecisionInterval, ...]:
    """The decision intervals in rising order, within the marker's `usual_range`; empty unless there is one marker."""
    model = sample.model
    if (
        len(model.features) > 1
        or not model.features[0].has_order
        or (model.spec.is_discrete and isinstance(model.scale, LogScale))
    ):
        return ()

    def calls(values: Vector) -> Indices:
        return fitted.rule(model.scale.forward(values.reshape(-1, 1))).reshape(values.shape)

    if levels := model.features[0].levels:
        labels = calls(np.arange(float(len(levels))))
        changes = np.flatnonzero(np.diff(labels))
        cuts: list[float | None] = [None, *(changes + 0.5).tolist(), None]
        words = [levels_between(levels, low or -np.inf, high or np.inf) for low, high in pairwise(cuts)]
        return tuple(map(DecisionInterval, cuts, cuts[1:], labels[[0, *changes + 1]].tolist(), words))
    grid = np.linspace(*sample.usual_range, _FIRST_GRID)
    grid = (model.scale.inverse(grid) if isinstance(model.scale, LogScale) else grid)[:, 0]
    if sample.points.min() >= 0:  # as for a concentration
        grid = grid.clip(min=0)
    # The specimens' own quantiles keep the grid fine where a wild value has stretched it.
    grid = np.union1d(grid, np.quantile(sample.points, np.linspace(0, 1, _FIRST_GRID), method="nearest"))
    labels = calls(grid)
    changes = np.flatnonzero(np.diff(labels))
    lows, highs, rows = grid[changes], grid[changes + 1], np.arange(len(changes))
    for _ in range(_REFINEMENTS if len(changes) else 0):
        finer = np.linspace(lows, highs, _FINER_GRID, axis=1)
        first = (calls(finer) != labels[changes, None]).argmax(axis=1)
        lows, highs = finer[rows, first - 1], finer[rows, first]
    ends: list[float | None] = [None, *((lows + highs) / 2).tolist(), None]
    texts = [None if end is None else _end_text(end, sample.points[:, 0]) for end in ends]
    return tuple(
        map(DecisionInterval, ends, ends[1:], labels[[0, *changes + 1]].tolist(), map(_words, texts, texts[1:]))
    )


def where_called(intervals: Sequence[DecisionInterval], label: int) -> str:
    """Describe where class `label` is predicted, such as "below 61.2 or above 96.4"."""
    words = [each.words for each in intervals if each.label == label]
    if len(words) > MOST_NAMED:
        words[MOST_NAMED - 1 :] = [f"in {len(words) - MOST_NAMED + 1} other ranges"]
    return " or ".join(words)


def _end_text(value: float, observed: Vector) -> str:
    """Format a boundary with enough digits to leave every observed value on its own side."""
    return number_within(value, float(min(np.abs(observed - value).min(), np.ptp(observed) / 1000)))


def _words(low: str | None, high: str | None) -> str:
    if low and high:
        return f"between {low} and {high}"
    return f"above {low}" if low else f"below {high}" if high else "at any level"
