"""Shorthands for layouts, buttons and dialogs; collapsible sections, a flow layout and a tab widget."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QLayout,
    QLayoutItem,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabBar,
    QTabWidget,
    QToolBar,
    QToolButton,
    QWidget,
)

from bayesgui._gui.widgets.text import caption, run_or_explain, tooltip

# A widget or layout, alone or with its stretch; or None for a gap that takes the spare room.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
_GAP = 4
UNBOUNDED = 2**24 - 1  # Qt's largest size of a widget


def row(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin)


def column(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin)


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], margin: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(6)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(*parts: Part, margin: int = 6) -> QScrollArea:
    """A column that scrolls rather than forcing the window to grow."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(column(*parts, margin=margin)))
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def button(text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(caption(text), autoDefault=False)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: run_or_explain(made, action))
    return made


def menu_button(text: str, menu: QMenu, tip: str = "") -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setText(f"{text} ")  # the blank makes room for the arrow
    made.setToolTip(tooltip(tip))
    made.setMenu(menu)
    return made


def checkbox(
    text: str, switch: Callable[[bool], object] | None = None, tip: str = "", checked: bool = False
) -> QCheckBox:
    """A checkbox that calls `switch` only for the user's own clicks."""
    made = QCheckBox(caption(text))
    made.setToolTip(tooltip(tip))
    made.setChecked(checked)
    if switch:
        made.clicked.connect(lambda: run_or_explain(made, lambda: switch(made.isChecked())))
    return made


def toolbar(title: str) -> QToolBar:
    made = QToolBar(title)
    made.setObjectName(title)  # by which the layout is remembered
    made.setMovable(False)
    made.setIconSize(QSize(18, 18))
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.toggleViewAction().setVisible(False)
    return made


def dialog_buttons(dialog: QDialog, accept: str) -> tuple[QDialogButtonBox, QPushButton]:
    """A button box with `accept` and Cancel, and its accepting button."""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)  # with no parent yet, Enter would cancel
    accepting = box.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
    accepting.setDefault(True)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box, accepting


def run_dialog(dialog: QDialog) -> bool:
    """Run a dialog and return whether it was accepted. Delete it only then, or Qt would report it as cancelled."""
    _focus_first_field(dialog)
    accepted = dialog.exec()
    dialog.deleteLater()
    return bool(accepted)


def _focus_first_field(dialog: QDialog) -> None:
    """Focus the first input field. Qt would focus the buttons, which are made first."""
    for widget in _in_reading_order(dialog):
        is_field = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not isinstance(widget, QPushButton)
        if is_field and widget.isEnabled() and widget.isVisibleTo(dialog):
            widget.setFocus(Qt.FocusReason.TabFocusReason)
            return


def _in_reading_order(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _in_reading_order(item.widget() or item.layout())
    elif isinstance(part, QScrollArea):
        yield from _in_reading_order(part.widget())
    elif part:
        yield part
        yield from _in_reading_order(part.layout())


class Disclosure(QWidget):
    """A heading that opens to show its content."""

    def __init__(self, title: str, *parts: Part) -> None:
        super().__init__()
        self.heading = QToolButton(autoRaise=True)
        self.heading.setCheckable(True)
        self.heading.setText(title)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._content = holder(column(*parts))
        self.setLayout(column(self.heading, (self._content, 1)))
        self.heading.toggled.connect(self._open)
        self._open(False)

    def unfold(self) -> None:
        self.heading.setChecked(True)

    def _open(self, opened: bool) -> None:
        self.heading.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
        self._content.setVisible(opened)


class Drawer(QWidget):
    """Folds whose headings stay where they are, at the foot. One at a time opens in a pane above them."""

    opened = Signal(bool)

    def __init__(self, *parts: QWidget, margin: int) -> None:
        super().__init__()
        self.pane, headings = scrolling(*parts, None, margin=margin), column()
        self.pane.setFrameShape(QFrame.Shape.StyledPanel)
        headings.setSpacing(0)
        headings.setContentsMargins(margin, 0, margin, margin)
        self._folds = self.pane.findChildren(Disclosure)
        for fold in self._folds:
            headings.addWidget(fold.heading)
            fold.heading.hide()
            fold.installEventFilter(self)
            fold.heading.toggled.connect(partial(self._toggle, fold))
        self.setLayout(column((self.pane, 1), headings))
        self._fit_pane()

    def close_all(self) -> None:
        for fold in self._folds:
            fold.heading.setChecked(False)

    def eventFilter(self, fold: QObject, event: QEvent) -> bool:
        """A heading is no longer its fold's child, but still comes and goes with it."""
        if isinstance(fold, Disclosure) and event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            fold.heading.setVisible(fold.isVisibleTo(self))
            self._fit_pane()
        return False

    def _toggle(self, fold: Disclosure, is_open: bool) -> None:
        for other in self._folds if is_open else ():
            other.heading.setChecked(other is fold)
        self.pane.verticalScrollBar().setValue(0)
        self._fit_pane()

    def _fit_pane(self) -> None:
        # A hidden pane would stop the folds from following the results, and so from naming their headings.
        is_open = any(fold.heading.isChecked() and fold.isVisibleTo(self) for fold in self._folds)
        self.pane.setMaximumHeight(UNBOUNDED * is_open)
        self.opened.emit(is_open)


class FlowLayout(QLayout):
    def __init__(self, widgets: Sequence[QWidget]) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(100, self._line_height)

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in zip(self._items, self._places(area.width()), strict=True):
            item.setGeometry(place.translated(area.topLeft()))

    @property
    def _line_height(self) -> int:
        return max((item.sizeHint().height() for item in self._items), default=0)

    def _places(self, width: int) -> list[QRect]:
        at, places, height = QPoint(), [], self._line_height
        for item in self._items:
            size = QSize(item.sizeHint().width(), height)
            if at.x() and at.x() + size.width() > width:
                at = QPoint(0, at.y() + height + _GAP)
            places.append(QRect(at, size))
            at += QPoint(size.width() + _GAP, 0)
        return places


class UnderlinedTabs(QTabWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setTabBar(_UnderlinedTabBar(expanding=False))
        self.setDocumentMode(True)
        self.tabBar().setAccessibleName(name)


class _UnderlinedTabBar(QTabBar):
    """Underlines the current tab, which the style alone hardly marks in a dark theme."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        tab = self.tabRect(self.currentIndex())
        with QPainter(self) as painter:
            painter.fillRect(tab.adjusted(2, tab.height() - 3, -2, 0), self.palette().highlight())
