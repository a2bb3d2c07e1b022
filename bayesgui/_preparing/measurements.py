"""The preparation that a specimen needs no other for: missing codes, stated substitutes, thinning and replicates."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._numerals import numbers_among
from bayesgui._preparing.rarefying import least_depth, rarefied
from bayesgui._study.columns import Kind
from bayesgui._study.detection_limits import odd_cells
from bayesgui._study.study import Study

HALF_OF_SMALLEST = 2  # a kind of pending substitution, beside `LOW` and `HIGH`
_MOST_DEPTHS = 5  # whose counts are cached


class Measurements:
    """A study's raw values, prepared as far as is possible without looking at any other specimen."""

    def __init__(self, study: Study, first_replicate: Indices | None = None) -> None:
        raw, preparation = study.specimens.values, study.preparation
        self.preparation = preparation
        self.first_replicate = study.first_replicate if first_replicate is None else first_replicate
        self.has_recipes = preparation.has_recipes
        self.kinds = np.array([each.kind for each in study.features])
        counted = [
            at not in preparation.formulas and each.has_order and each.role != "ignore"
            for at, each in enumerate(study.features)
        ]
        self.can_be_filled = np.array(counted, bool)
        self.is_normalised = np.zeros(len(self.kinds), bool)
        self.is_normalised[list(preparation.normalisation.markers if preparation.normalisation else ())] = True
        self.values = without_codes(study, raw) if preparation.has_recipes else raw
        self.pending = np.zeros(raw.shape, np.int8)  # the kind of substitute that a cell is still to get
        self.is_replaced = np.zeros(raw.shape, bool)  # its number was not measured
        self.is_beyond = np.zeros(raw.shape, bool)  # beyond a detection limit; marked on the first replicate
        if preparation.has_recipes:
            self._replace_cells(study)
        self._labels = study.specimens.labels
        self._by_depth: dict[int, Self] = {}
        self.has_replicates = bool((self.first_replicate != np.arange(len(raw))).any())
        if self.has_replicates:
            self._order = np.argsort(self.first_replicate, kind="stable")
            _, self._starts, self._groups = np.unique(
                self.first_replicate[self._order], return_index=True, return_inverse=True
            )

    @classmethod
    def of(cls, study: Study) -> "Measurements":
        return study.once(Measurements)

    @cached_property
    def awaited(self) -> set[int]:
        return set(self.pending[self.pending != 0].tolist())

    @cached_property
    def awaiting(self) -> dict[Kind, Indices]:
        """By kind, the features that have a cell with a pending substitute."""
        return self.by_kind(np.logical_or.reduce(self.pending))

    def by_kind(self, is_wanted: Mask) -> dict[Kind, Indices]:
        return {kind: np.flatnonzero(is_wanted & (self.kinds == kind)) for kind in set(self.kinds[is_wanted].tolist())}

    @cached_property
    def gaps_in_row(self) -> Indices:
        return (np.isnan(self.values) & self.can_be_filled).sum(axis=1)

    @cached_property
    def normalised_markers(self) -> Indices:
        return np.array(self.preparation.normalisation.markers if self.preparation.normalisation else (), int)

    def depth_for(self, training_rows: Indices) -> int:
        """The depth to rarefy to, as stated or as these rows and their replicates give it; or 0."""
        depth = self.preparation.normalisation.depth if self.preparation.normalisation else 0
        if depth != "auto":
            return depth
        is_seen = np.isin(self.first_replicate, training_rows)
        return least_depth(self._total_counts[is_seen], self._labels[is_seen])

    @cached_property
    def _total_counts(self) -> Vector:
        return np.nansum(self.values[:, self.normalised_markers], axis=1)

    def rarefied_to(self, depth: int) -> Self:
        """The last few are kept, since most folds have the same depth."""
        if (thinned := self._by_depth.get(depth)) is None:
            thinned, markers = copy(self), self.normalised_markers
            thinned.values, thinned._by_depth = self.values.copy(), {}
            thinned.values[:, markers] = rarefied(self.values[:, markers], depth)
        others = [(other, kept) for other, kept in self._by_depth.items() if other != depth]
        self._by_depth = dict([(depth, thinned), *others][:_MOST_DEPTHS])
        return thinned

    def _replace_cells(self, study: Study) -> None:
        def put(at: Any, value: float | None, otherwise: int) -> None:
            has_number = value is not None and value == value
            self.values[at], self.pending[at] = (value, 0) if has_number else (np.nan, otherwise)

        for row, feature, _, meaning, substitute in odd_cells(study):
            if substitute:
                put((row, feature), substitute.value, HALF_OF_SMALLEST)
            elif meaning.is_treatable:
                self.is_beyond[self.first_replicate[row], feature] = True
                if self.preparation.treats_limits:
                    put((row, feature), meaning.number, meaning.side)
        for each in self.preparation.substitutes:
            is_named = np.isin(np.arange(len(study.features)), each.features)
            cells = np.nonzero(np.isin(study.specimens.values, numbers_among([each.text])) & is_named)
            put(cells, each.value, HALF_OF_SMALLEST)
            self.is_replaced[cells] = True
        if study.specimens.odd_cells:
            keys, features = np.array(list(study.specimens.odd_cells)).T
            self.is_replaced[np.searchsorted(study.specimens.keys, keys), features] = True

    def averaged(self, values: Matrix, features: Indices) -> Matrix:
        """Give each row the mean of its replicates, in place. `values` has a column for each of `features`."""
        if not self.has_replicates:
            return values
        arranged, starts, kinds = values[self._order], self._starts, self.kinds[features]
        present = ~np.isnan(arranged)
        with np.errstate(all="ignore"):
            sums = np.add.reduceat(np.where(present, arranged, 0), starts)
            means = sums / np.add.reduceat(present, starts, dtype=int)
        lowest, highest = np.fmin.reduceat(arranged, starts), np.fmax.reduceat(arranged, starts)
        # Equal values keep every digit, and so stay tied. Categories that disagree have no mean.
        means = np.where(kinds == "categories", np.nan, rounded_to_levels(means, kinds))
        values[self._order] = np.where(lowest == highest, lowest, means)[self._groups]
        return values


def without_codes(study: Study, raw: Matrix) -> Matrix:
    """A copy of `raw` with NaN in place of the study's codes for a missing value."""
    values, columns = raw.copy(), np.arange(raw.shape[1])
    for code in study.preparation.missing_codes:
        values[(raw == code.value) & np.isin(columns, code.features or study.numeric_features)] = np.nan
    return values


def rounded_to_levels(values: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Round the means or medians of ordered features to the nearest level, with halves going up."""
    return np.where(kinds == "ordered", np.floor(values + 0.5), values)
