"""The preparation that learns from the sample: detection limits, normalisation and imputation; then formulas.

`Recipes.fit` learns what these steps need from some rows, and `transform` applies them to any rows.
"""

from functools import cached_property
from typing import Self

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, row_medians
from bayesgui._limits import LIMITS
from bayesgui._preparing.measurements import HALF_OF_SMALLEST, Measurements, rounded_to_levels
from bayesgui._study import detection_limits, formula
from bayesgui._study.columns import CATEGORICAL_KINDS, Kind
from bayesgui._study.detection_limits import HIGH, LOW
from bayesgui._study.predictor import Learnt
from bayesgui._study.preparation import MOST_FILLED_IN, Normalisation
from bayesgui._study.study import Study

_MOST_BLOCKS = 64
_BLOCK_WIDTH = 1000  # markers, about what stays in the processor's cache
_MOST_ROUNDED = 2**15  # cells at a time
_DIGITS = 12  # beyond which two values differ only by rounding
_POWERS_OF_TEN = 10.0 ** np.arange(23)  # those that are exact


class Recipes:
    """The preparation as fitted to some rows: a depth, substitutes for detection limits, divisors and medians."""

    def __init__(self, measurements: Measurements, training_rows: Indices) -> None:
        """Each of `training_rows` must be the first of its replicates."""
        self._preparation, self._training_rows = measurements.preparation, training_rows
        self._unthinned, self.depth = measurements, measurements.depth_for(training_rows)
        self._measurements = measurements.rarefied_to(self.depth) if self.depth else measurements
        self._blocks: dict[bytes, Matrix] = {}
        self.substitutes = self._needed_substitutes()
        self._typical: Vector | None = None
        self.divisors: Vector | None = None  # by row: what its markers are divided by, or have subtracted
        if normalisation := self._preparation.normalisation:
            self.divisors = self._divisors(normalisation)

    @classmethod
    def fit(cls, study: Study, training_rows: Indices) -> Self:
        return cls(Measurements.of(study), training_rows)

    @property
    def normalisation(self) -> Normalisation | None:
        """The study's normalisation, with the depth that was learnt."""
        stated = self._preparation.normalisation
        return stated and structs.replace(stated, depth=self.depth)

    def refitted(self, training_rows: Indices) -> "Recipes":
        """The same recipes, learnt from other rows."""
        return type(self)(self._unthinned, training_rows) if self._preparation.is_learnt else self

    def learnt(self, features: Indices) -> Learnt:
        """All that was learnt about these features, even what none of the study's own cells needs."""
        measured = self._measurements
        is_wanted = np.isin(np.arange(len(measured.kinds)), features) & ~np.isin(measured.kinds, CATEGORICAL_KINDS)
        substitutes = self._learn_substitutes({LOW, HIGH, HALF_OF_SMALLEST}, measured.by_kind(is_wanted))
        below, above, halves = (substitutes[which][features] for which in (LOW, HIGH, HALF_OF_SMALLEST))
        medians = None
        if self._preparation.fills_in:
            medians = self._fillers(features, self._normalised(features), measured.can_be_filled[features])
        return Learnt(below, above, halves, self._typical, medians)

    def transform(self, rows: ArrayLike, features: ArrayLike) -> Matrix:
        """The prepared values, shape (rows, features); NaN where missing. Replicates all have their mean."""
        rows, features = np.asarray(rows, int), np.asarray(features, int)
        if not self._measurements.has_recipes and not self._measurements.has_replicates:
            values = self._measurements.values[rows[:, None], features]
        else:
            values = self._of_all_rows(features)[rows]
        return without_rounding_noise(values) if self._preparation.cell_rules.is_rounded else values

    def are_usable(self, points: Matrix) -> Mask:
        """Which of some prepared points have a value; or every value, if only complete specimens are wanted."""
        is_lacking = np.isnan(points)
        return np.asarray(~is_lacking.any(axis=1) | (~is_lacking.all(axis=1) & (not self._preparation.complete_only)))

    def count_filled_in(self, rows: Indices, features: Indices) -> int:
        return int(np.isnan(self._normalised(features)[rows]).sum() - np.isnan(self._filled_in(features)[rows]).sum())

    def _of_all_rows(self, features: Indices) -> Matrix:
        """The prepared values of every row. Narrow blocks are cached, since a table asks again for each cell."""
        if (values := self._blocks.get(features.tobytes())) is None:
            values = self._filled_in(features)
            for feature, column in self._derived(self._preparation.formulas.keys() & features.tolist()).items():
                values[:, features == feature] = column[:, None]
            if len(features) <= LIMITS["features in one model"]:
                kept = self._blocks if len(self._blocks) < _MOST_BLOCKS else {}
                self._blocks = kept | {features.tobytes(): values}
        return values

    def single_values(self, features: Indices) -> Matrix:
        """Every row's values before replicates are averaged, with missing codes removed and substitutes put in."""
        values = self._measurements.values.take(features, axis=1)
        if self.substitutes:
            pending = self._measurements.pending.take(features, axis=1).ravel()
            places = np.flatnonzero(pending != 0)
            for which, substitutes in self.substitutes.items():
                own = places[pending[places] == which]
                values.put(own, substitutes[features[own % len(features)]])
        return values

    def _needed_substitutes(self) -> dict[int, Vector]:
        measured = self._measurements
        is_needed = self._preparation.is_learnt and measured.awaiting
        return self._learn_substitutes(measured.awaited, measured.awaiting) if is_needed else {}

    def _learn_substitutes(self, wanted: set[int], by_kind: dict[Kind, Indices]) -> dict[int, Vector]:
        """For each `wanted` kind of substitution, the value that it takes in each feature."""
        measured, substitutes = self._measurements, {}
        seen, is_seen = measured.values, np.isin(measured.first_replicate, self._training_rows)[:, None]
        for side in wanted - {HALF_OF_SMALLEST}:
            limits = (np.fmin if side == LOW else np.fmax).reduce(seen, axis=0, initial=np.nan, where=is_seen)
            substitutes[side] = np.full(seen.shape[1], np.nan)
            for kind, columns in by_kind.items():
                substitutes[side][columns] = self._past(limits[columns], side, kind)
        if HALF_OF_SMALLEST in wanted:
            positive = np.where((seen > 0) & is_seen & ~measured.is_replaced, seen, np.nan)
            substitutes[HALF_OF_SMALLEST] = np.fmin.reduce(positive, axis=0, initial=np.nan) / 2
        return substitutes

    def _past(self, limits: Vector, side: int, kind: Kind) -> Vector:
        return detection_limits.past(limits, side, kind)

    def _averaged(self, features: Indices) -> Matrix:
        return self._measurements.averaged(self.single_values(features), features)

    def _divisors(self, normalisation: Normalisation) -> Vector:
        """Each row's normalising divisor; NaN for a specimen that has no usable one."""
        markers = self._averaged(self._measurements.normalised_markers)
        has_enough = np.count_nonzero(np.isfinite(markers), axis=1) >= normalisation.fewest
        if isinstance(normalisation.by, int):
            divisors = self._averaged(np.array([normalisation.by]))[:, 0]
        else:
            self._typical = self._typical_specimen(markers) if normalisation.by == "quotient" else None
            divisors = overall_level(markers, normalisation, self._typical)
        return np.where(has_enough & (normalisation.subtracts | (divisors > 0)), divisors, np.nan)

    def _typical_specimen(self, markers: Matrix) -> Vector | None:
        return typical_specimen(markers, self._training_rows)

    def _normalised(self, features: Indices) -> Matrix:
        values, normalisation = self._averaged(features), self._preparation.normalisation
        if normalisation and self.divisors is not None:
            scale = np.subtract if normalisation.subtracts else np.divide
            with np.errstate(over="ignore"):
                scale(values, self.divisors[:, None], out=values, where=self._measurements.is_normalised[features])
            values[np.isinf(values)] = np.nan
        return values

    def _filled_in(self, features: Indices) -> Matrix:
        """The values with the training rows' medians imputed.

        That spares values beyond a limit, features that many specimens lack, and specimens that lack most features.
        """
        values, measured = self._normalised(features), self._measurements
        if not (self._preparation.fills_in and (lacking := np.isnan(values)).any()):
            return values
        medians = self._fillers(features, values, measured.can_be_filled[features] & lacking.any(axis=0))
        is_beyond = measured.is_beyond.take(features, axis=1)[measured.first_replicate]
        np.copyto(values, medians, where=lacking & self._is_mostly_there[:, None] & ~is_beyond)
        return values

    def _fillers(self, features: Indices, values: Matrix, is_wanted: Mask) -> Vector:
        """The median of each wanted column of `values`; NaN for one that too many training rows lack."""
        medians, training = np.full(len(features), np.nan), values[self._training_rows]
        if len(training):
            is_wanted = is_wanted & (np.isnan(training).mean(axis=0) <= MOST_FILLED_IN)
            kinds = self._measurements.kinds[features[is_wanted]]
            medians[is_wanted] = rounded_to_levels(row_medians(training[:, is_wanted].T), kinds)
        return medians

    @cached_property
    def _is_mostly_there(self) -> Mask:
        measured = self._measurements
        features, lacking = np.flatnonzero(measured.can_be_filled), measured.gaps_in_row
        # Only a row near the half, or one with no divisor, needs its gaps counted after preparation.
        if 2 * lacking.max() <= len(features) and (self.divisors is None or np.isfinite(self.divisors).all()):
            return np.ones(len(lacking), bool)
        return 2 * np.isnan(self._normalised(features)).sum(axis=1) <= len(features)

    def _derived(self, wanted: set[int]) -> dict[int, Vector]:
        """The columns of the `wanted` derived features. Each formula is evaluated once, however many others use it."""
        formulas = self._preparation.formulas
        needed = formula.with_inputs(wanted, formulas)
        measured = sorted(needed - formulas.keys())
        columns = dict(zip(measured, self._filled_in(np.array(measured)).T, strict=True)) if measured else {}
        for feature in sorted(needed & formulas.keys()):
            columns[feature] = formula.evaluate(formulas[feature], columns)
        return {feature: columns[feature] for feature in wanted}


class StoredRecipes(Recipes):
    """Recipes that were learnt earlier, and learn nothing from the values that they are applied to."""

    def __init__(self, measurements: Measurements, learnt: Learnt) -> None:
        self._learnt = learnt
        super().__init__(measurements, np.empty(0, int))

    def _needed_substitutes(self) -> dict[int, Vector]:
        return {LOW: self._learnt.below, HIGH: self._learnt.above, HALF_OF_SMALLEST: self._learnt.halves}

    def _typical_specimen(self, markers: Matrix) -> Vector | None:
        return self._learnt.typical

    def _fillers(self, features: Indices, values: Matrix, is_wanted: Mask) -> Vector:
        assert self._learnt.medians is not None
        return self._learnt.medians[features]


def typical_specimen(markers: Matrix, rows: Indices) -> Vector:
    """Each marker's median among `rows`."""
    blocks = np.array_split(markers, markers.shape[1] // _BLOCK_WIDTH + 1, axis=1)
    return np.concatenate([row_medians(block[rows].T.copy()) for block in blocks])


def overall_level(markers: Matrix, normalisation: Normalisation, typical: Vector | None) -> Vector:
    """Each row's normalising factor: the sum, the median or the probabilistic quotient. It overwrites `markers`."""
    subtracts = normalisation.subtracts
    with np.errstate(all="ignore"):
        if normalisation.by == "sum":  # of logarithms, the mean: the usual "global mean" of qPCR
            return np.nansum(markers, axis=1) / (np.isfinite(markers).sum(axis=1) if subtracts else 1)
        if normalisation.by == "quotient":  # Dieterle and others (2006): the median quotient by a typical specimen
            assert typical is not None
            if subtracts:
                markers -= typical
            else:
                markers /= np.where(typical > 0, typical, np.nan)
                markers[markers <= 0] = np.nan
        return row_medians(markers)


def without_rounding_noise(values: Matrix) -> Matrix:
    """Round to `_DIGITS` significant digits, so that 0.1 + 0.2 ties with 0.3. A shorter decimal keeps every bit."""
    if values.size > _MOST_ROUNDED and len(values) > 1:  # in halves, so that the steps need little memory
        return np.concatenate(list(map(without_rounding_noise, np.array_split(values, 2))))
    with np.errstate(all="ignore"):
        shifts = _DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        scales = _POWERS_OF_TEN.take(shifts.astype(int), mode="clip")
        return np.where((shifts >= 0) & (shifts < len(_POWERS_OF_TEN)), np.rint(values * scales) / scales, values)
