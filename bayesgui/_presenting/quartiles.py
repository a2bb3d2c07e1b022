"""One marker's median and quartiles in each class."""

from functools import partial
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Vector
from bayesgui._fitting.matrix import matrix_of
from bayesgui._presenting.charts.axes import digits_for
from bayesgui._presenting.tables import Table
from bayesgui._study.study import Study
from bayesgui._wording import number


class Quartiles(NamedTuple):
    size: int
    low: float
    median: float
    high: float


def quartiles_by_class(study: Study, values: Vector) -> dict[int, Quartiles]:
    """`values` has one for each specimen. Those that are missing or excluded do not count."""
    specimens = study.specimens
    counted = np.isfinite(values) & (specimens.exclusions == "")
    groups = {label: values[counted & (specimens.labels == label)] for label in range(len(study.classes))}
    return {
        label: Quartiles(len(group), *np.quantile(group, [0.25, 0.5, 0.75]).tolist())
        for label, group in groups.items()
        if len(group)
    }


def quartile_table(study: Study, feature: int) -> Table | None:
    found = quartiles_by_class(study, matrix_of(study, features=[feature])[:, 0])
    ends = [value for each in found.values() for value in (each.low, each.high)]
    text = partial(number, digits=digits_for(min(ends, default=0), max(ends, default=0)))
    rows = [
        (study.classes[label].name, f"{size:,}", text(median), f"{text(low)} to {text(high)}")
        for label, (size, low, median, high) in found.items()
    ]
    return Table(study.features[feature].name, ("Class", "Specimens", "Median", "Quartiles"), rows) if rows else None
