"""Figures of several panels, as a study keeps them: which charts, and how they are set. They hold no data."""

import math
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from bayesgui._errors import InputError
from bayesgui._study.references import ColumnName

MOST_FIGURE_PANELS = 12
DOUBLE_COLUMN_MM, FIGURE_FONT_SIZE = 180.0, 8.0
LegendPlace: TypeAlias = Literal["auto", "beneath", "upper left", "upper right", "lower left", "lower right", "none"]
AxisLimits: TypeAlias = tuple[float | None, float | None]


class FigurePanel(Struct, frozen=True, forbid_unknown_fields=True):
    """One chart of a figure. Whatever is None is left as the chart has it."""

    chart: str  # its key
    markers: tuple[ColumnName, ...] = ()  # for a chart of single markers; by default, from those in use
    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    x_limits: AxisLimits = (None, None)
    y_limits: AxisLimits = (None, None)
    legend: LegendPlace = "auto"

    def __post_init__(self) -> None:
        for low, high in (self.x_limits, self.y_limits):
            if not all(math.isfinite(each or 0) for each in (low, high)):
                raise InputError("An axis must end at a finite number.")
            if low is not None and high is not None and low >= high:
                raise InputError(f"An axis must start below its end, and not run from {low:g} to {high:g}.")


class SavedFigure(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    panels: tuple[FigurePanel, ...]
    columns: Annotated[int, Meta(ge=0)] = 0  # 0 is as many as fit
    width_mm: float = DOUBLE_COLUMN_MM
    height_mm: float | None = None
    font_size: float = FIGURE_FONT_SIZE

    def __post_init__(self) -> None:
        if not 1 <= len(self.panels) <= MOST_FIGURE_PANELS:
            raise InputError(f"A figure has from 1 to {MOST_FIGURE_PANELS} panels, not {len(self.panels):,}.")
