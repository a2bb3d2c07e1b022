"""What part of a study the scatter plot shows, and where its specimens stand in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._fitting.matrix import matrix_of
from bayesgui._presenting.charts.marks import INK, MUTED, Points, Range, Shape, class_shape, padded
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study
from bayesgui._wording import listed

# Each classifier's name is also a layer: its boundary.
LAYERS = {
    "shading": "Class probability",
    "pointwise": "Pointwise error, 1 − max P(class | x)",
    "effective": "Effective densities",
    "fitted": "Fitted densities",
    "prior": "Prior",
    "misclassified": "Misclassified",
    "truth": "True population",
}
HIDDEN_AT_FIRST = frozenset({"pointwise", "effective", "fitted", "prior", "truth"})

# With one feature, probabilities run from 0 to 1 and the specimens lie in strips beneath.
STRIP_RANGE: Range = (-0.62, 1.3)
_STRIPS_TOP, _STRIPS_HEIGHT = -0.22, 0.38


@dataclass(frozen=True)
class View:
    features: tuple[int, ...]  # of the study: x and y, or x alone
    x_range: Range = (0.0, 10.0)
    y_range: Range = (0.0, 10.0)
    hidden: frozenset[str] = HIDDEN_AT_FIRST
    columns: int = 160  # of the grid on which boundaries and shading are worked out

    @classmethod
    def of(cls, study: Study, features: Sequence[int]) -> Self:
        """The first one or two of `features`, fitted to the specimens."""
        hidden = HIDDEN_AT_FIRST - ({"effective"} if len(features) == 1 else set())
        return cls(tuple(map(int, features[:2])), hidden=hidden).fitted(study)

    @property
    def is_strip(self) -> bool:
        return len(self.features) == 1

    def fitted(self, study: Study) -> Self:
        x, y = self.positions(study).T
        return replace(self, x_range=padded(x), y_range=STRIP_RANGE if self.is_strip else padded(y))

    def positions(self, study: Study) -> Matrix:
        """Shape (specimens, 2); NaN where a value is missing."""
        specimens = study.specimens
        values = matrix_of(study, features=self.features)
        if not self.is_strip:
            return values
        # The golden ratio spreads ties evenly, and gives a specimen the same place after every edit.
        jitter = (specimens.keys * 0.618034) % 1 * 0.6 + 0.2
        strips = len(study.classes) + int((specimens.labels == NO_CLASS).any())
        return np.column_stack([values, _STRIPS_TOP - (specimens.labels % strips + jitter) * _STRIPS_HEIGHT / strips])

    def axis_labels(self, study: Study) -> tuple[str, str]:
        names = [study.features[index].name for index in self.features]
        return names[0], "Probability" if self.is_strip else names[1]

    def ticks(self, study: Study) -> list[tuple[tuple[float, str], ...] | None]:
        """For x and y: category names, or None for plain numbers."""
        named = [tuple(enumerate(study.features[index].categories)) or None for index in self.features]
        return [*named, tuple((value, f"{value:g}") for value in (0, 0.25, 0.5, 0.75, 1))][:2]


def specimen_marks(study: Study, positions: Matrix) -> list[Points]:
    """Always one mark for each class, then one for specimens to predict and one for those excluded."""
    specimens = study.specimens
    size = 9 if len(specimens) <= 500 else 6 if len(specimens) <= 3000 else 4
    shown, excluded = ~np.isnan(positions).any(axis=1), specimens.exclusions != ""

    def mark(rows: Mask, colour: str, shape: Shape, filled: bool, label: str) -> Points:
        x, y = positions[rows & shown].T
        return Points(x, y, colour, shape, size, filled, label if len(x) else "")

    return [
        *(
            mark((specimens.labels == index) & ~excluded, group.colour, class_shape(index), group.used, group.name)
            for index, group in enumerate(study.classes)
        ),
        mark((specimens.labels == NO_CLASS) & ~excluded, INK, "diamond", False, "to predict"),
        mark(excluded, MUTED, "hexagon", False, "excluded"),
    ]


def misclassified_mark(study: Study, positions: Matrix, keys: Indices) -> Points:
    x, y = positions[study.specimens.having(keys)].T
    size = 16 if len(positions) <= 500 else 9
    return Points(x, y, INK, "circle", size, False, LAYERS["misclassified"] if len(x) else "")


def provenance(study: Study) -> str:
    """Says so if any specimens are not plain measurements."""
    counts = np.bincount(study.specimens.origins, minlength=len(Origin))
    total, kinds = len(study.specimens), (Origin.CLICKED, Origin.EDITED, Origin.SIMULATED)
    made = [f"{counts[each]:,} {each.name.lower()}" for each in kinds if counts[each]]
    if total and counts[list(kinds)].max() == total:
        return f"Every point was {Origin(int(counts.argmax())).name.lower()}, not measured."
    return f"Not all of the {total:,} points are measurements: {listed(made)}." if made else ""
