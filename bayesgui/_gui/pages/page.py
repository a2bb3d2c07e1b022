"""The pages' base class, and their usual layout: charts, with tables and controls beside them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from bayesgui._gui.live_views import Context, LiveWidget
from bayesgui._gui.widgets.layouts import Disclosure, Part, UnderlinedTabs, column, holder, scrolling
from bayesgui._gui.widgets.plot import ChartView
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.charts.marks import Chart

_NARROW = 620  # pixels; a narrower page puts its tables beneath its charts
_WIDE, _LOW = 1100, 520  # pixels; a page that is wider and lower puts its charts side by side


class ChartSplitter(QSplitter):
    """A splitter with charts on one side, and tables and controls on the other."""

    def __init__(self, charts: Sequence[Part], beside: Sequence[Part], charts_share: int = 53) -> None:
        super().__init__(childrenCollapsible=False)
        self._charts = column(*charts)
        self._charts.setSpacing(14)
        for place in range(self._charts.count()):
            self._charts.setStretch(place, self._charts.stretch(place) or 1)
        tables = column(*beside, None)
        tables.setSpacing(10)
        for half in (self._charts, tables):
            self.addWidget(scrolling(half, margin=8))
        self.setSizes([100 * charts_share, 100 * (100 - charts_share)])  # as shares

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setOrientation(Qt.Orientation.Vertical if self.width() < _NARROW else Qt.Orientation.Horizontal)
        is_low = self.width() > _WIDE and self.height() < _LOW
        self._charts.setDirection(QBoxLayout.Direction.LeftToRight if is_low else QBoxLayout.Direction.TopToBottom)
        super().resizeEvent(event)


def with_folds(main: QWidget, *folds: Disclosure) -> QWidget:
    """`main`, with folds beneath it. One is open at a time, and then has most of the height."""
    layout = column((main, 1), *folds)
    layout.setSpacing(0)

    def turn(turned: Disclosure, is_open: bool) -> None:
        layout.setStretchFactor(turned, 2 * is_open)
        for fold in folds if is_open else ():
            fold.heading.setChecked(fold is turned)

    for fold in folds:
        fold.heading.toggled.connect(partial(turn, fold))
    return holder(layout)


class Page(LiveWidget):
    """Base class of pages. A subclass makes and arranges its parts, and updates them in `refresh_controls`."""

    purpose: ClassVar[str]  # stands in for the charts while there are none

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.hint = Text(self.purpose, "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)

    def arrange_in_sections(self, above: Sequence[Part], sections: Mapping[str, QWidget]) -> None:
        """Lay the page out with a tab for each section. The parts `above` apply to them all."""
        self.sections, self._by_title = UnderlinedTabs("Parts of the page"), sections
        for title, section in sections.items():
            self.sections.addTab(section, title)
        self.document.replaced.connect(self._start_afresh)
        heading = column(*above, self.hint)
        heading.setContentsMargins(8, 6, 8, 0)
        self.setLayout(column(heading, (self.sections, 1)))
        self._start_afresh()

    def first_section(self) -> int:
        return next(filter(self.sections.isTabVisible, range(self.sections.count())))

    def _start_afresh(self) -> None:
        self.refresh_controls()
        self.sections.setCurrentIndex(self.first_section())
        for fold in self.findChildren(Disclosure):
            fold.heading.setChecked(False)

    def show_section(self, title: str) -> None:
        """Bring up the tab, or open the fold, with this title."""
        self.refresh_controls()
        for name, section in self._by_title.items():
            folds = [fold for fold in section.findChildren(Disclosure) if fold.heading.text() == title]
            if name == title or folds:
                self.sections.setCurrentWidget(section)
            for fold in folds:
                fold.unfold()

    def offer_section(self, title: str, is_offered: object) -> None:
        """Show a section's tab only if the study has something for it."""
        if self.sections.isTabVisible(place := self.sections.indexOf(self._by_title[title])) != bool(is_offered):
            self.sections.setTabVisible(place, bool(is_offered))

    @property
    def first_chart(self) -> Chart | None:
        views = (view for view in self.findChildren(ChartView) if view.isVisible() and view.isEnabled())
        return next((view.chart for view in views), None)

    def has_charts(self) -> bool:
        return not self.live.problem

    def refresh_controls(self) -> None:
        """Update the controls. Called after every edit, and whenever results arrive."""

    def refresh(self) -> None:
        self.refresh_controls()
        self.hint.setVisible(not self.has_charts())
