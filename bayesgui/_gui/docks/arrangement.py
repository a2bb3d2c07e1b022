"""The layout of the dock widgets, which is remembered and can be reset."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from bayesgui._gui.docks.columns import ColumnDock
from bayesgui._gui.docks.prior import PriorDock
from bayesgui._gui.docks.result import ResultDock
from bayesgui._gui.docks.specimens import SpecimenDock
from bayesgui._gui.live_views import Context
from bayesgui._gui.storage import preferences, stored_state
from bayesgui._gui.widgets.layouts import column

_Area = Qt.DockWidgetArea
_AREAS = {
    _Area.LeftDockWidgetArea: {"prior": "Prior", "specimens": "Specimens", "columns": "Columns"},
    _Area.RightDockWidgetArea: {"result": "Result"},
}
_WINDOW_SIZE = QSize(1366, 768)
_PANEL_SIZE = QSize(292, 200)
_LEFT, _RIGHT = 0.2, 0.215  # shares of the window


class _FixedHintContainer(QWidget):
    """Keeps a panel's size from following its content, which would make the canvas jump."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.setLayout(column(content))
        self.setMinimumSize(160, 110)

    def sizeHint(self) -> QSize:
        return _PANEL_SIZE


class Docks:
    def __init__(self, window: QMainWindow, context: Context) -> None:
        self._window = window
        self.prior, self.specimens, self.columns = PriorDock(context), SpecimenDock(context), ColumnDock(context)
        self.result = ResultDock(context)
        self.frames = {key: self._frame(key, title) for titles in _AREAS.values() for key, title in titles.items()}
        closable = QDockWidget.DockWidgetFeature.DockWidgetClosable
        self.frames["result"].setFeatures(self.frames["result"].features() & ~closable)
        window.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setDockOptions(QMainWindow.DockOption.AllowTabbedDocks | QMainWindow.DockOption.AllowNestedDocks)

    def reveal(self, key: str, focus: bool = False) -> None:
        self.frames[key].show()
        self.frames[key].raise_()
        if focus:
            self.frames[key].setFocus()
            self.frames[key].focusNextChild()

    def reset(self) -> None:
        window = self._window
        for area, titles in _AREAS.items():
            first, *others = (self.frames[key] for key in titles)
            for frame in (first, *others):
                frame.setFloating(False)
                window.addDockWidget(area, frame)
                frame.show()
            for frame in others:
                window.tabifyDockWidget(first, frame)
            first.raise_()
        sides = [self.frames["prior"], self.frames["result"]]
        window.resizeDocks(sides, [int(share * window.width()) for share in (_LEFT, _RIGHT)], Qt.Orientation.Horizontal)

    def restore(self) -> None:
        window, room = self._window, self._window.screen().availableSize()
        window.resize(_WINDOW_SIZE.boundedTo(room))
        if not window.restoreGeometry(stored_state("geometry")) and room.height() <= _WINDOW_SIZE.height():
            # Otherwise its frame would push the status bar off the screen.
            window.setWindowState(Qt.WindowState.WindowMaximized)
        self.reset()
        window.restoreState(stored_state("layout"))
        self.reveal("result")  # it may have been left behind a tab

    def remember(self) -> None:
        stored = preferences()
        stored.setValue("geometry", self._window.saveGeometry())
        stored.setValue("layout", self._window.saveState())

    def _frame(self, key: str, title: str) -> QDockWidget:
        frame, content = QDockWidget(title, self._window), getattr(self, key)
        frame.setObjectName(key)
        assert isinstance(content, QWidget)
        frame.setWidget(_FixedHintContainer(content))
        # Qt keeps a panel behind a tab "visible", only off the screen; it would go on refreshing and asking for work.
        frame.visibilityChanged.connect(content.setVisible)
        return frame
