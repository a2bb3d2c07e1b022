"""Short ways to arrange widgets."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolBar,
    QToolButton,
    QWidget,
)

from bayesgui._gui.widgets.text import caption, refusing, tooltip

# A widget or layout, alone or with its stretch; or None for a gap that takes the spare room.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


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
    made.clicked.connect(lambda: refusing(made, action))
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
    """`switch` hears only of the user's own clicks."""
    made = QCheckBox(caption(text))
    made.setToolTip(tooltip(tip))
    made.setChecked(checked)
    if switch:
        made.clicked.connect(lambda: refusing(made, lambda: switch(made.isChecked())))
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
    """The accepting button and Cancel, and the first again by itself."""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)  # with no parent yet, Enter would cancel
    accepting = box.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
    accepting.setDefault(True)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box, accepting


def run_dialog(dialog: QDialog) -> bool:
    """Whether it was accepted. It is deleted only afterwards, since Qt reports a deleted dialog as cancelled."""
    _focus_first_field(dialog)
    accepted = dialog.exec()
    dialog.deleteLater()
    return bool(accepted)


def _focus_first_field(dialog: QDialog) -> None:
    """Qt would give the keyboard to the buttons, which are made first."""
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
        self.setLayout(column(self.heading, self._content))
        self.heading.toggled.connect(self._open)
        self._open(False)

    def _open(self, opened: bool) -> None:
        self.heading.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
        self._content.setVisible(opened)
