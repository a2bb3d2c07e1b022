"""The named sets of markers, to add to, change and remove."""

from functools import partial

from PySide6.QtCore import Qt

from bayesgui._fitting.diagnostic_edits import remove_panel, set_panel
from bayesgui._gui.dialogs.panel import ask_panel
from bayesgui._gui.live_widget import Context, LiveWidget
from bayesgui._gui.widgets.layouts import button, clear, column, row
from bayesgui._gui.widgets.text import Text
from bayesgui._study.settings import Panel
from bayesgui._wording import shortened

_WHY = (
    "Does a marker add anything? Name a set without it, such as age and BMI alone, and it is compared with the "
    "markers in use. Name two or more, and they are compared with each other."
)


class PanelControls(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._lines, self.why = column(), Text(_WHY)  # the second stands in for the chart
        self.why.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._panels: tuple[Panel, ...] | None = None
        self.setLayout(column(self._lines, row(button("Add a panel…", self._add), None)))

    def refresh(self) -> None:
        if (panels := self.document.study.settings.panels) == self._panels:
            return
        self._panels = panels
        self.why.setVisible(not panels)
        clear(self._lines)
        for place, panel in enumerate(panels):
            remove = partial(self.document.apply, "remove a panel", remove_panel, place)
            edit = partial(self._edit, panel, place)
            self._lines.addLayout(
                row((Text(shortened(panel.name, 40)), 1), button("Edit…", edit), button("Remove", remove))
            )

    def _add(self) -> None:
        self._edit(Panel("", ()), None)

    def _edit(self, panel: Panel, place: int | None) -> None:
        commit = partial(self.document.apply, "name a panel", set_panel, place=place)
        ask_panel(self.window(), self.document.study, panel, commit)
