"""A study's recipes, applied to raw values. What they need from other specimens is learnt from a `basis` of rows."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._study import detection, formula
from bayesgui._study.preparation import MOST_FILLED_IN, Normalisation
from bayesgui._study.study import Study


class Recipes:
    """`leaders` give the first of each row's replicates; `odd_cells` are by row and feature."""

    def __init__(self, study: Study, raw: Matrix, odd_cells: Mapping[tuple[int, int], str], leaders: Indices) -> None:
        self._preparation, self._leaders = study.preparation, leaders
        self._quantities = np.array([each.quantity for each in study.features])
        self._categorical = np.array([bool(each.categories) for each in study.features])
        self._measured = np.isin(np.arange(len(study.features)), study.measured_features)
        self.measurements = without_codes(study, raw)
        self._sides = np.zeros(raw.shape, np.int8)  # of the cells that still lack a number
        self._is_beyond = np.zeros(raw.shape, bool)  # by leader
        meaning = cache(detection.beyond)
        for (row, feature), text in odd_cells.items():
            found = meaning(text, study.features[feature].quantity, study.reading.decimal)
            if found.is_treatable and np.isnan(raw[row, feature]):
                self._is_beyond[leaders[row], feature] = True
                if self._preparation.treats_limits:
                    self.measurements[row, feature] = found.number
                    self._sides[row, feature] = found.side if np.isnan(found.number) else 0

    def values(self, basis: Indices) -> Matrix:
        """Each row has the values of its replicates together. `basis` holds leaders."""
        values, preparation = self._averaged(self.with_stand_ins(basis)), self._preparation
        if normalisation := preparation.normalisation:
            markers = list(normalisation.markers)
            factors = _factors(values, normalisation, basis)[:, None]
            with np.errstate(over="ignore"):
                found = values[:, markers] - factors if normalisation.subtracts else values[:, markers] / factors
            values[:, markers] = np.where(np.isfinite(found), found, np.nan)
        if preparation.fills_in and len(basis):
            self._fill_in(values, basis)
        for feature in sorted(preparation.formulas):
            values[:, feature] = formula.evaluate(preparation.formulas[feature], values)
        return values

    def with_stand_ins(self, basis: Indices) -> Matrix:
        """A copy of the single measurements, with any that lie beyond a limit put at that end of the others."""
        values = self.measurements.copy()
        if len(columns := np.flatnonzero(self._sides.any(axis=0))):
            seen, sides = values[np.ix_(np.isin(self._leaders, basis), columns)], self._sides[:, columns]
            lowest, highest = (end.reduce(seen, axis=0, initial=np.nan) for end in (np.fmin, np.fmax))
            low, high = detection.stand_ins(lowest, highest, self._quantities[columns])
            values[:, columns] = np.select(
                [sides == detection.LOW, sides == detection.HIGH], [low, high], values[:, columns]
            )
        return values

    def _averaged(self, values: Matrix) -> Matrix:
        leaders = self._leaders
        if (leaders == np.arange(len(leaders))).all():
            return values
        order = np.argsort(leaders, kind="stable")
        _, starts, groups = np.unique(leaders[order], return_index=True, return_inverse=True)
        arranged = values[order]
        present = ~np.isnan(arranged)
        with np.errstate(all="ignore"):
            means = np.add.reduceat(np.where(present, arranged, 0), starts) / np.add.reduceat(
                present, starts, dtype=int
            )
        lowest, highest = np.fmin.reduceat(arranged, starts), np.fmax.reduceat(arranged, starts)
        # Equal values keep every digit, and so stay tied. Categories that disagree have no mean.
        values[order] = np.where(lowest == highest, lowest, np.where(self._categorical, np.nan, means))[groups]
        return values

    def _fill_in(self, values: Matrix, basis: Indices) -> None:
        """Not a value beyond a limit, which is far from typical; nor in a specimen that lacks most of its values."""
        lacking = np.isnan(values) & self._measured
        is_mostly_there = 2 * lacking.sum(axis=1) <= self._measured.sum()
        columns = np.flatnonzero(lacking.any(axis=0) & (lacking[basis].mean(axis=0) <= MOST_FILLED_IN))
        gaps: Mask = lacking[:, columns] & is_mostly_there[:, None] & ~self._is_beyond[np.ix_(self._leaders, columns)]
        values[:, columns] = np.where(gaps, _medians(values[np.ix_(basis, columns)].T), values[:, columns])


def without_codes(study: Study, raw: Matrix, features: Sequence[int] | None = None) -> Matrix:
    """`raw` has a column for each of `features`, by default all."""
    values, columns = raw.copy(), np.arange(raw.shape[1]) if features is None else features
    for code in study.preparation.missing_codes:
        values[(raw == code.value) & np.isin(columns, code.features or study.numeric_features)] = np.nan
    return values


def _factors(values: Matrix, normalisation: Normalisation, basis: Indices) -> Vector:
    """What each specimen's markers are divided by, or have subtracted; NaN if there is nothing fit for it."""
    by, subtracts, markers = normalisation.by, normalisation.subtracts, values[:, list(normalisation.markers)]
    counts = np.isfinite(markers).sum(axis=1)
    with np.errstate(all="ignore"):
        if isinstance(by, int):
            factors = values[:, by]
        elif by == "sum":  # of logarithms, the mean: the usual "global mean" of qPCR
            factors = np.nansum(markers, axis=1) / (counts if subtracts else 1)
        elif by == "median":
            factors = _medians(markers)
        else:  # Dieterle and others (2006): the median of the quotients by a typical specimen
            typical = _medians(markers[basis].T)
            quotients = np.where((markers > 0) & (typical > 0), markers / typical, np.nan)
            factors = _medians(markers - typical if subtracts else quotients)
    return np.where((counts >= normalisation.fewest) & (subtracts | (factors > 0)), factors, np.nan)


def _medians(rows: Matrix) -> Vector:
    """Of the numbers in each row. `np.nanmedian` is many times slower, and warns of a row with none."""
    if not rows.size:
        return np.full(len(rows), np.nan)
    ordered, counts, each = np.sort(rows, axis=1), np.isfinite(rows).sum(axis=1), np.arange(len(rows))
    return (ordered[each, (counts - 1) // 2] + ordered[each, counts // 2]) / 2
