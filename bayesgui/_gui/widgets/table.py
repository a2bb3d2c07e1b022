"""A read-only table of results, that can be copied."""

import re

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableWidget, QTableWidgetItem, QWidget

from bayesgui._gui import theme
from bayesgui._gui.widgets.clipboard import copy_rows
from bayesgui._gui.widgets.item_views import make_compact, make_readable
from bayesgui._gui.widgets.layouts import column
from bayesgui._gui.widgets.text import Text, tooltip
from bayesgui._presenting.table import Table
from bayesgui._presenting.terms import HEADING_TERMS
from bayesgui._wording import shortened

_GUTTER, _WIDEST = 12, 200  # pixels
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
            self._title.say(shortened(table.title, 80) if self._titled else "")
            self._cells.fill(table)
            self._note.say(table.note)
        self.table = table


class _Cells(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        make_compact(self, "")
        make_readable(self, self.copy)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalScrollBar().rangeChanged.connect(lambda: self.updateGeometry())
        self._texts: list[tuple[str, ...]] = []

    def fill(self, table: Table) -> None:
        self._texts = [table.headings, *table.rows]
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
        """Rather than scroll sideways, it breaks its headings in two, and then its rows' names, its cells or both."""
        if not self._texts:
            return
        headings, *rows = self._texts
        broken_headings = tuple(map(_broken, headings))
        choices = (
            self._texts,
            [broken_headings, *rows],
            [broken_headings, *((_broken(first), *others) for first, *others in rows)],
            [broken_headings, *((first, *map(_broken, others)) for first, *others in rows)],
            [tuple(map(_broken, cells)) for cells in self._texts],
        )
        shown = next((each for each in choices if sum(self._widths(each)) <= self.viewport().width()), choices[-1])
        widths, metrics = self._widths(shown), self.fontMetrics()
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
        copy_rows([[cell.strip() for cell in cells] for cells in self._texts])

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2 * self.frameWidth()
        return QSize(self.horizontalHeader().length(), height + (bar.sizeHint().height() if bar.maximum() else 0))

    def minimumSizeHint(self) -> QSize:
        return QSize(80, self.sizeHint().height())


def _broken(text: str) -> str:
    """Before its uncertainty, or else at the blank nearest its middle."""
    blanks = [match.start() for match in re.finditer(r"(?<=\S) (?=[±(])", text)]
    blanks = blanks or [match.start() for match in re.finditer(r"(?<=\S\S) ", text)]
    if not blanks:
        return text
    place = min(blanks, key=lambda at: abs(at - len(text) / 2))
    return f"{text[:place]}\n{text[place + 1 :]}"


def _item(text: str, shown: str) -> QTableWidgetItem:
    item = QTableWidgetItem(shown)
    item.setToolTip(tooltip(HEADING_TERMS.get(text, text.strip() if len(text) > 24 else "")))
    if text[:1] in _TONES:
        item.setForeground(theme.colour(_TONES[text[:1]]))
    return item
