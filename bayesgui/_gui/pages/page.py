"""The pages' base class, and their usual layout: charts, with tables and controls beside them."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from bayesgui._gui.live_views import Context, LiveWidget
from bayesgui._gui.widgets.layouts import Part, UnderlinedTabs, column, scrolling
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
            self._charts.setStretch(place, 1)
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
        self.document.replaced.connect(lambda: self.sections.setCurrentIndex(0))
        heading = column(*above, *([] if self.hint.parent() else [self.hint]))  # unless a section has it
        heading.setContentsMargins(8, 6, 8, 0)
        self.setLayout(column(heading, (self.sections, 1)))

    def show_section(self, title: str) -> None:
        self.refresh_controls()
        self.sections.setCurrentWidget(self._by_title[title])

    def offer_section(self, title: str, is_offered: object) -> None:
        """Show a section's tab only if the study has something for it."""
        self.sections.setTabVisible(self.sections.indexOf(self._by_title[title]), bool(is_offered))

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
