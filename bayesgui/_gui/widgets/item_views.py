"""What the window's tables and ticked lists have in common."""

from collections.abc import Callable, Container, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem, QTableView


def make_compact(table: QTableView, name: str) -> None:
    """Rows of one line each, and a Tab key that leaves the table."""
    table.setAccessibleName(name)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 6)


def make_readable(table: QTableView, copy: Callable[[], object]) -> None:
    """For results: stripes in place of a grid, and a menu that copies them."""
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

    def show_names(self, names: Iterable[str], ticked: Container[str] = ()) -> None:
        self.clear()
        for name in names:
            item = QListWidgetItem(name)
            item.setCheckState(check_state(name in ticked))
            self.addItem(item)

    @property
    def entries(self) -> list[QListWidgetItem]:
        return list(map(self.item, range(self.count())))

    @property
    def ticked(self) -> list[str]:
        return [item.text() for item in self.entries if item.checkState() == Qt.CheckState.Checked]

    def tick_all(self, is_ticked: bool) -> None:
        for item in self.entries:
            item.setCheckState(check_state(is_ticked))
