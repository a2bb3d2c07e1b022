"""How many times more of a marker one class has, whether its values are amounts, logarithms or Ct values."""

import math

import numpy as np

from bayesgui._core.arrays import Vector
from bayesgui._formats.tables.quantity_names import base_of_logarithms
from bayesgui._study import formula
from bayesgui._study.study import Study

NO_LOGARITHM = 0.0  # in place of a base
PER_CYCLE = 0.5  # a Ct that is one later means half the amount


def bases_of(study: Study) -> Vector:
    """For each feature, the base to which its values are logarithms; NaN if that is not known."""
    reading, bases = study.reading, np.full(len(study.features), NO_LOGARITHM)
    heading = reading.long[1] if reading.long else reading.headings
    for at, feature in enumerate(study.features):
        if text := study.preparation.formulas.get(at):
            is_of_amounts = (bases[formula.inputs_of(text)] == NO_LOGARITHM).all()
            is_amount = formula.is_antilogarithm(text) or (is_of_amounts and not formula.takes_logarithm(text))
            bases[at] = NO_LOGARITHM if is_amount else math.nan
        elif feature.quantity == "ct":
            bases[at] = PER_CYCLE
        elif feature.quantity == "logarithm":
            bases[at] = base_of_logarithms(heading, feature.name)
    return bases


def fold_changes(positive_medians: Vector, negative_medians: Vector, bases: Vector) -> Vector:
    """NaN where the base is not known, or an amount's median is not above 0."""
    with np.errstate(all="ignore"):
        ratios = np.where((positive_medians > 0) & (negative_medians > 0), positive_medians / negative_medians, np.nan)
        found = np.where(bases == NO_LOGARITHM, ratios, np.exp(np.log(bases) * (positive_medians - negative_medians)))
    return np.where(np.isfinite(found), found, np.nan)
