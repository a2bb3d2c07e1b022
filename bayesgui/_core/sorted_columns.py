"""Columns that are sorted once, so that ranks among any of their rows need no further sorting."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from bayesgui._core.arrays import Indices, Matrix

_BLOCK_CELLS = 2**15  # about what stays in the processor's cache


class SortedColumns:
    """Its arrays have a row for each column, from the lowest value up, with missing values last."""

    def __init__(self, values: Matrix) -> None:
        columns = np.ascontiguousarray(values.T)
        self._order = np.argsort(columns, axis=1).astype(np.int32)
        self.has_value = ~np.isnan(columns)  # in the table's order
        self.values = np.take_along_axis(columns, self._order, axis=1)
        self.present = ~np.isnan(self.values)
        # Whether the next value is a different one.
        self.ends_tie = np.ones(columns.shape, bool)
        self.ends_tie[:, :-1] = self.values[:, 1:] != self.values[:, :-1]
        self._has_ties, self._is_complete = not self.ends_tie.all(), self.present.all()

    @classmethod
    def in_blocks(cls, values: Matrix) -> Iterator["SortedColumns"]:
        width = max(_BLOCK_CELLS // max(len(values), 1), 1)
        return (cls(values[:, start : start + width]) for start in range(0, values.shape[1], width))

    def arranged(self, by_row: np.ndarray) -> np.ndarray:
        """One number for each row of the table, put in each column's order; 0 where its value is missing."""
        arranged = by_row.take(self._order)
        return arranged if self._is_complete else arranged * self.present

    def beneath(self, counts: Matrix | Indices) -> Matrix:
        """How many of the arranged `counts` lie beneath each value, those tied with it counting half."""
        through = np.cumsum(counts, axis=1)
        if not self._has_ties:
            return through - np.multiply(counts, 0.5, dtype=float)
        before = np.maximum.accumulate(np.where(np.roll(self.ends_tie, 1, axis=1), through - counts, 0), axis=1)
        through = np.minimum.accumulate(np.where(self.ends_tie, through, np.inf)[:, ::-1], axis=1)[:, ::-1]
        return (before + through) / 2

    def ranks(self, times: Indices) -> Matrix:
        """`beneath` in the table's order, with each row counted so many `times`; 0 for a missing value."""
        ranks = self.beneath(self.arranged(times)).take(self._places)
        return ranks if self._is_complete else ranks * self.has_value

    @cached_property
    def _places(self) -> Indices:
        """Where each cell of the table went, in the flattened arrays."""
        columns, rows = self._order.shape
        places = np.arange(columns * rows, dtype=np.int32).reshape(columns, rows)
        np.put_along_axis(places, self._order, places.copy(), axis=1)
        return places
