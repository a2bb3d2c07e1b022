"""A read-only table of results, that can be copied."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableWidget, QTableWidgetItem, QWidget

from bayesgui._gui import theme
from bayesgui._gui.widgets.clipboard import copy_rows
from bayesgui._gui.widgets.layouts import column
from bayesgui._gui.widgets.text import Text, tooltip
from bayesgui._presenting.tables import HEADING_TERMS, Table

_GUTTER = 8  # pixels
_TONES = {"✓": "good", "✗": "bad"}


class TableView(QWidget):
    """As tall as its rows, with the table's note beneath."""

    def __init__(self, titled: bool = False) -> None:
        super().__init__()
        self.table: Table | None = None
        self._titled, self._title = titled, Text(bold=True)
        self._cells, self._note = _Cells(), Text(tone="muted")
        self.setLayout(column(self._title, self._cells, self._note))

    def show_table(self, table: Table | None) -> None:
        self.setVisible(table is not None)
        if table and table != self.table:
            self._title.say(table.title if self._titled else "")
            self._cells.fill(table)
            self._note.say(table.note)
        self.table = table


class _Cells(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMaximumSectionSize(200)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalScrollBar().rangeChanged.connect(lambda: self.updateGeometry())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action := QAction("Copy table", self))
        action.triggered.connect(self.copy)
        self._texts: list[tuple[str, ...]] = []

    def fill(self, table: Table) -> None:
        self._texts = [table.headings, *table.rows]
        self.setAccessibleName(table.title)
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.headings))
        for place, heading in enumerate(table.headings):
            self.setHorizontalHeaderItem(place, _item(heading))
            for line, cells in enumerate(table.rows):
                self.setItem(line, place, _item(cells[place]))
        self.horizontalHeader().setStretchLastSection(False)  # or the last column would not be stretched again
        self.resizeColumnsToContents()
        for place in range(len(table.headings) - 1):
            self.setColumnWidth(place, self.columnWidth(place) + _GUTTER)
        self.horizontalHeader().setStretchLastSection(True)
        self.updateGeometry()

    def copy(self) -> None:
        copy_rows([[cell.strip() for cell in cells] for cells in self._texts])

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2 * self.frameWidth()
        return QSize(self.horizontalHeader().length(), height + (bar.sizeHint().height() if bar.maximum() else 0))

    def minimumSizeHint(self) -> QSize:
        return QSize(80, self.sizeHint().height())


def _item(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tooltip(HEADING_TERMS.get(text, text.strip() if len(text) > 24 else "")))
    if text[:1] in _TONES:
        item.setForeground(theme.colour(_TONES[text[:1]]))
    return item
