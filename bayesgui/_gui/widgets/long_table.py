"""A table of any length, which writes only the rows in view."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from bayesgui._gui.widgets.clipboard import copy_rows
from bayesgui._gui.widgets.item_views import make_compact, make_readable
from bayesgui._gui.widgets.text import tooltip
from bayesgui._presenting.table import Table

Index = QModelIndex | QPersistentModelIndex
_MEASURED_ROWS, _WIDEST = 30, 170
_ARROW = 12  # pixels


class RowsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.show_table(Table("", (), ()))

    def show_table(self, table: Table, meanings: Sequence[str] = ()) -> None:
        """`meanings` explain the headings."""
        self.beginResetModel()
        self.table, self._meanings, self._row = table, meanings, lru_cache(256)(table.rows.__getitem__)
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.table.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.headings):
            return None
        if role == Qt.ItemDataRole.ToolTipRole and self._meanings:
            return tooltip(self._meanings[section])
        return self.table.headings[section].replace(" ", "\n", 1) if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole and not index.column():
            return tooltip(self._row(index.row())[0])
        return self._row(index.row())[index.column()] if role == Qt.ItemDataRole.DisplayRole else None


class LongTable(QTableView):
    """One row is selected at a time."""

    def __init__(self, name: str, model: RowsModel | None = None) -> None:
        super().__init__()
        self.rows = model or RowsModel()
        self.setModel(self.rows)
        make_compact(self, name)
        make_readable(self, lambda: copy_rows([self.rows.table.headings, *self.rows.table.rows]))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        self.horizontalHeader().setResizeContentsPrecision(_MEASURED_ROWS)

    def fit_columns(self) -> None:
        """Qt's own fitting keeps a square free in every heading for the sorting arrow, which is far too much."""
        for place in range(self.rows.columnCount()):
            heading = self.rows.headerData(place, Qt.Orientation.Horizontal)
            widest = max(self.sizeHintForColumn(place), self.fontMetrics().size(0, heading).width() + _ARROW)
            self.setColumnWidth(place, min(widest + 4, _WIDEST))
