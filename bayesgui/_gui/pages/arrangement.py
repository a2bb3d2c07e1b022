"""The layout of the pages: behind the plot, beside it or below it. The layout is remembered."""

from collections.abc import Callable
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QTabWidget, QWidget

from bayesgui._gui.live_views import Context
from bayesgui._gui.pages.page import Page
from bayesgui._gui.storage import preferences, stored_state
from bayesgui._gui.widgets.layouts import UnderlinedTabs, column, menu_button
from bayesgui._preparing.matrix import rows_to_predict

if TYPE_CHECKING:
    from bayesgui._gui.pages.accuracy import AccuracyPage
    from bayesgui._gui.pages.stopping import StoppingPage

PLACES = {"centre": "Behind the plot", "beside": "Beside the plot", "below": "Below the plot"}
# Each page's title, and its class in this package.
_PAGES = {
    "markers": ("Markers", "markers:MarkersPage"),
    "accuracy": ("Accuracy", "accuracy:AccuracyPage"),
    "compare": ("Compare", "compare:ComparePage"),
    "stopping": ("When to stop", "stopping:StoppingPage"),
    "predictions": ("Predictions", "predictions:PredictionsPage"),
}


class _LazyPage(QWidget):
    """Stands in a page's tab. The page is imported and built when first wanted, so the window need not wait for it."""

    def __init__(self, build: Callable[[], Page]) -> None:
        super().__init__()
        self._build, self._column = build, column()
        self.setLayout(self._column)

    @cached_property
    def page(self) -> Page:
        self._column.addWidget(page := self._build())
        page.show()
        return page

    def showEvent(self, event: QShowEvent) -> None:
        self.page.show()


class Pages(QSplitter):
    built = Signal(str, Page)

    def __init__(self, plot: QWidget, context: Context) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.plot, self._context = plot, context
        self._movable = {key: _LazyPage(partial(self._build, key)) for key in _PAGES}
        self.titles = {"plot": "Plot", **{key: title for key, (title, _) in _PAGES.items()}}
        self.places = dict.fromkeys(self.titles, "centre")
        self.tabs = {place: self._tab_widget() for place in PLACES}
        self._upper = QSplitter(childrenCollapsible=False)
        self._upper.addWidget(self.tabs["centre"])
        self._upper.addWidget(self.tabs["beside"])
        self.addWidget(self._upper)
        self.addWidget(self.tabs["below"])
        for key, title in self.titles.items():
            self.tabs["centre"].addTab(self._tab(key), title)
        context.live.document.changed.connect(self._tidy)
        self._tidy()

    def __getitem__(self, key: str) -> QWidget:
        return self.plot if key == "plot" else self._movable[key].page

    @property
    def accuracy(self) -> "AccuracyPage":
        return cast("AccuracyPage", self["accuracy"])

    @property
    def compare(self) -> Page:
        return cast(Page, self["compare"])

    @property
    def stopping(self) -> "StoppingPage":
        return cast("StoppingPage", self["stopping"])

    @property
    def in_front(self) -> Page | None:
        """The page that hides the plot, if one does."""
        tab = self.tabs["centre"].currentWidget()
        return tab.page if isinstance(tab, _LazyPage) else None

    @property
    def has_predictions(self) -> bool:
        return bool(rows_to_predict(self._context.live.document.study).any())

    def reveal(self, key: str) -> None:
        if key != "predictions" or self.has_predictions:
            self.tabs[self.places[key]].setCurrentWidget(self._tab(key))

    def put(self, key: str, place: str) -> None:
        tabs, is_first = self.tabs[place], not self.tabs[place].count()
        if place != self.places[key]:
            self.places[key] = place
            neighbours = [each for each, where in self.places.items() if where == place]
            tabs.insertTab(neighbours.index(key), self._tab(key), self.titles[key])
        self.reveal("plot")
        self.reveal(key)
        self._tidy()
        if is_first:
            splitter, shares = (self._upper, [5000, 5000]) if place == "beside" else (self, [5600, 4400])
            splitter.setSizes(shares)

    def reset(self) -> None:
        for key in self._movable:
            if self.places[key] != "centre":
                self.put(key, "centre")
        self.reveal("plot")

    def restore(self) -> None:
        stored = preferences()
        for key in self._movable:
            if (place := str(stored.value(f"pages/{key}"))) in PLACES and place != "centre":
                self.put(key, place)
        for name, splitter in self._dividers().items():
            splitter.restoreState(stored_state(name))

    def remember(self) -> None:
        stored = preferences()
        for key in self._movable:
            stored.setValue(f"pages/{key}", self.places[key])
        for name, splitter in self._dividers().items():
            stored.setValue(name, splitter.saveState())

    def _tab(self, key: str) -> QWidget:
        return self.plot if key == "plot" else self._movable[key]

    def _build(self, key: str) -> Page:
        title, name = _PAGES[key]
        page = resolve_name(f"{__package__}.{name}")(self._context)
        page.setAccessibleName(title)
        self.built.emit(key, page)
        return page

    def _dividers(self) -> dict[str, QSplitter]:
        return {"dividers/beside": self._upper, "dividers/below": self}

    def _tab_widget(self) -> QTabWidget:
        tabs = UnderlinedTabs("Pages")
        tabs.setMinimumSize(240, 160)
        menu = QMenu(tabs)
        mover = menu_button("Move", menu, "Put this page beside or below the plot")
        mover.setAutoRaise(True)
        menu.aboutToShow.connect(partial(self._list_places, tabs, menu))
        tabs.setCornerWidget(mover)
        tabs.currentChanged.connect(lambda: mover.setEnabled(tabs.currentWidget() is not self.plot))
        tabs.tabBar().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tabs.tabBar().customContextMenuRequested.connect(partial(self._open_menu, tabs, menu))
        return tabs

    def _open_menu(self, tabs: QTabWidget, menu: QMenu, at: QPoint) -> None:
        if isinstance(page := tabs.widget(tabs.tabBar().tabAt(at)), _LazyPage):
            tabs.setCurrentWidget(page)
            menu.popup(tabs.tabBar().mapToGlobal(at))

    def _list_places(self, tabs: QTabWidget, menu: QMenu) -> None:
        key = next(key for key, page in self._movable.items() if page is tabs.currentWidget())
        menu.clear()
        for place, title in PLACES.items():
            if place != self.places[key]:
                menu.addAction(title, partial(self.put, key, place))

    def _tidy(self) -> None:
        tabs, has_predictions = self.tabs[self.places["predictions"]], self.has_predictions
        if tabs.isTabVisible(at := tabs.indexOf(self._movable["predictions"])) != has_predictions:
            if tabs.currentIndex() == at:
                tabs.setCurrentIndex(0)
            tabs.setTabVisible(at, has_predictions)
        for place in ("beside", "below"):
            self.tabs[place].setVisible(any(map(self.tabs[place].isTabVisible, range(self.tabs[place].count()))))
