"""Read-only tables of results, short and long; a list with checkboxes; and helpers for all tables."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QStyledItemDelegate,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from bayesgui._export.spreadsheets import parse_tab_separated, to_tab_separated
from bayesgui._gui import theme
from bayesgui._gui.widgets.layouts import column
from bayesgui._gui.widgets.text import Text, tooltip
from bayesgui._presenting.table import Cell, Table
from bayesgui._presenting.terms import meaning_of
from bayesgui._wording import shortened

_GUTTER, _WIDEST = 12, 200  # pixels
_TONES = {"✓": "good", "✗": "bad"}
Index = QModelIndex | QPersistentModelIndex
_MEASURED_ROWS, _WIDEST_COLUMN = 30, 170
_ARROW = 12  # pixels


def copy_rows(rows: Iterable[Sequence[Cell]]) -> None:
    QGuiApplication.clipboard().setText(to_tab_separated(rows))


def pasted_rows() -> list[list[str]]:
    return parse_tab_separated(QGuiApplication.clipboard().text())


def make_compact(table: QTableView, name: str) -> None:
    """Give a table rows of one line each, and a Tab key that leaves it."""
    table.setAccessibleName(name)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 6)


def style_results_table(table: QTableView, copy: Callable[[], object]) -> None:
    """Style a table of results: stripes in place of a grid, and a menu that copies it."""
    table.setShowGrid(False)
    table.setAlternatingRowColors(True)
    table.verticalHeader().hide()
    table.horizontalHeader().setHighlightSections(False)
    table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    table.addAction(action := QAction("Copy table", table))
    action.triggered.connect(lambda: copy())


def check_state(is_ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked


class TickList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)

    def show_names(
        self, names: Iterable[str], ticked: Container[str] = (), flags: Qt.ItemFlag = Qt.ItemFlag.NoItemFlags
    ) -> None:
        self.clear()
        for name in names:
            item = QListWidgetItem(name)
            item.setFlags(item.flags() | flags)
            item.setCheckState(check_state(name in ticked))
            self.addItem(item)

    @property
    def entries(self) -> list[QListWidgetItem]:
        return list(map(self.item, range(self.count())))

    @property
    def ticked(self) -> list[str]:
        return [item.text() for item in self.entries if item.checkState() == Qt.CheckState.Checked]


class TableView(QWidget):
    """A short read-only table, as tall as its rows, with its note beneath."""

    def __init__(self, titled: bool = False) -> None:
        super().__init__()
        self.table: Table | None = None
        self._titled, self._title = titled, Text(bold=True)
        self._cells, self._note = _Cells(), Text(tone="muted")
        self.setLayout(column(self._title, self._cells, self._note))

    def show_table(self, table: Table | None) -> None:
        self.setVisible(table is not None)
        if table and table != self.table:
            self._title.say(shortened(table.title, 80) if self._titled else "")
            self._cells.fill(table)
            self._note.say(table.note)
        self.table = table


class _Cells(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        make_compact(self, "")
        style_results_table(self, self.copy)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalScrollBar().rangeChanged.connect(lambda: self.updateGeometry())
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setItemDelegate(_UncutCells(self))
        self._table = Table("", (), [])
        self._texts: list[tuple[str, ...]] = []

    def fill(self, table: Table) -> None:
        self._table, self._texts = table, [table.headings, *table.rows]
        self.setAccessibleName(table.title)
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.headings))
        self._write()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._write()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "_texts" in vars(self):
            self._write()
        super().changeEvent(event)

    def _write(self) -> None:
        """Fill the cells. To avoid scrolling sideways, wrap the headings, then the rows' names, the cells or both."""
        if not self._texts:
            return
        headings, *rows = self._texts
        broken_headings = tuple(map(_in_two_lines, headings))
        choices = (
            self._texts,
            [broken_headings, *rows],
            [broken_headings, *((_in_two_lines(first), *others) for first, *others in rows)],
            [broken_headings, *((first, *map(_in_two_lines, others)) for first, *others in rows)],
            [tuple(map(_in_two_lines, cells)) for cells in self._texts],
        )
        shown = next((each for each in choices if sum(self._widths(each)) <= self.viewport().width()), choices[-1])
        widths, metrics = self._widths(shown), self.fontMetrics()
        widest_name = max(metrics.size(0, cells[0]).width() for cells in shown) + _GUTTER
        widths[0] = min(widest_name, widths[0] + max(self.viewport().width() - sum(widths), 0))
        for line, (wholes, parted) in enumerate(zip(self._texts, shown, strict=True), -1):
            texts = [
                whole if metrics.horizontalAdvance(whole) + _GUTTER <= width else broken
                for whole, broken, width in zip(wholes, parted, widths, strict=True)
            ]
            for place, item in enumerate(map(_item, wholes, texts)):
                if line < 0:
                    self.setHorizontalHeaderItem(place, item)
                    self.setColumnWidth(place, widths[place])
                else:
                    self.setItem(line, place, item)
            self.setRowHeight(line, max(metrics.size(0, text).height() for text in texts) + 4)
        self.updateGeometry()

    def _widths(self, texts: list[tuple[str, ...]]) -> list[int]:
        widest = (max(self.fontMetrics().size(0, cell).width() for cell in cells) for cells in zip(*texts, strict=True))
        return [min(width + _GUTTER, _WIDEST) for width in widest]

    def copy(self) -> None:
        copy_rows(self._table.copied_rows())

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2 * self.frameWidth()
        return QSize(self.horizontalHeader().length(), height + (bar.sizeHint().height() if bar.maximum() else 0))

    def minimumSizeHint(self) -> QSize:
        return QSize(80, self.sizeHint().height())


def _in_two_lines(text: str) -> str:
    """Break text into two lines: before its uncertainty, or else at the blank nearest its middle."""
    blanks = [match.start() for match in re.finditer(r"(?<=\S) (?=[±(])", text)]
    blanks = blanks or [match.start() for match in re.finditer(r"(?<=\S\S) ", text)]
    if not blanks:
        return text
    place = min(blanks, key=lambda at: abs(at - len(text) / 2))
    return f"{text[:place]}\n{text[place + 1 :]}"


def _item(text: str, shown: str) -> QTableWidgetItem:
    item = QTableWidgetItem(shown)
    item.setToolTip(tooltip(meaning_of(text) or (text.strip() if len(text) > 24 else "")))
    if text[:1] in _TONES:
        item.setForeground(theme.colour(_TONES[text[:1]]))
    return item


class RowsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.show_table(Table("", (), ()))

    def show_table(self, table: Table, meanings: Sequence[str] = ()) -> None:
        """Show a table. `meanings` are the headings' tooltips."""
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


class _UncutCells(QStyledItemDelegate):
    """Draws an ellipsis for a cell that the table's edge would cut, since 242 could then read as 24."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._viewport = table.viewport()
        table.horizontalScrollBar().valueChanged.connect(lambda: self._viewport.update())

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.column() and option.rect.right() > self._viewport.width():
            option.text = "…"


class LongTable(QTableView):
    """A scrolling read-only table, in which one row is selected at a time."""

    def __init__(self, name: str, model: RowsModel | None = None) -> None:
        super().__init__()
        self.rows = model or RowsModel()
        self.setModel(self.rows)
        make_compact(self, name)
        style_results_table(self, lambda: copy_rows(self.rows.table.copied_rows()))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        self.horizontalHeader().setResizeContentsPrecision(_MEASURED_ROWS)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setItemDelegate(_UncutCells(self))
        for moved in (self.verticalScrollBar().valueChanged, self.rows.modelReset):
            moved.connect(lambda: self.fit_columns(may_narrow=False))

    def fit_columns(self, may_narrow: bool = True) -> None:
        """Fit the columns to the rows in view. Qt's own fitting keeps far too much room for each sorting arrow."""
        for place in range(self.rows.columnCount()):
            heading = self.rows.headerData(place, Qt.Orientation.Horizontal)
            widest = max(self.sizeHintForColumn(place), self.fontMetrics().size(0, heading).width() + _ARROW)
            width = min(widest + 4, _WIDEST_COLUMN)
            self.setColumnWidth(place, width if may_narrow else max(width, self.columnWidth(place)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.viewport().update()
