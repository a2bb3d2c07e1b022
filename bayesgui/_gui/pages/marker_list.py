"""The table of every marker: sortable, searchable, and with a tick for each one in use."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from bayesgui._assessing.extras.markers import Markers
from bayesgui._core.arrays import Indices
from bayesgui._gui.widgets.item_views import check_state
from bayesgui._gui.widgets.long_table import Index, RowsModel
from bayesgui._presenting.marker_tables import marker_columns, marker_table
from bayesgui._presenting.table import Table

_BY_AUC = 1


class MarkerList(RowsModel):
    def __init__(self, toggle: Callable[[int], object]) -> None:
        super().__init__()
        self._toggle = toggle
        self.markers: Markers | None = None
        self.places: Indices = np.empty(0, int)  # in `markers`, of the rows shown
        self._search, self._column, self._descending = "", _BY_AUC, True
        self._used: set[int] = set()

    def feature_at(self, row: int) -> int:
        assert self.markers
        return int(self.markers.features[self.places[row]])

    def row_of(self, feature: int | None) -> int | None:
        rows = np.flatnonzero(self.markers.features[self.places] == feature).tolist() if self.markers else []
        return rows[0] if rows else None

    def show_markers(self, markers: Markers | None) -> None:
        self.markers = markers
        self._rearrange()

    def show_used(self, features: list[int]) -> None:
        if set(features) != self._used:
            self._used = set(features)
            if self.rowCount():
                self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 0))

    def search(self, text: str) -> None:
        self._search = text.strip().casefold()
        self._rearrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descending = max(column, 0), order == Qt.SortOrder.DescendingOrder
        self._rearrange()

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.NoItemFlags if index.column() else Qt.ItemFlag.ItemIsUserCheckable)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.CheckStateRole and not index.column():
            return check_state(self.feature_at(index.row()) in self._used)
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self._toggle(self.feature_at(index.row()))
        return True

    def _rearrange(self) -> None:
        if self.markers is None:
            self.places = self.places[:0]
            self.show_table(Table("", (), ()))
            return
        columns, names = marker_columns(self.markers), [name.casefold() for name in self.markers.names]
        if self._column > len(columns):  # the last is there only while some values are beyond a limit
            order = np.arange(len(names))
        elif self._column:
            values = columns[self._column - 1].values
            order = np.argsort(-values if self._descending else values, kind="stable")  # blanks last, either way
        else:
            order = np.array(sorted(range(len(names)), key=names.__getitem__, reverse=self._descending))
        self.places = order[[self._search in names[each] for each in order.tolist()]] if self._search else order
        meanings = ["Tick the markers to use.", *(each.meaning for each in columns)]
        self.show_table(marker_table(self.markers, self.places.tolist()), meanings)
