"""The dialog in which figures of several panels are put together."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from string import ascii_uppercase
from typing import Any, get_args

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QMenu, QWidget

from bayesgui._export.figures import (
    SAVED_OPTIONS,
    Composition,
    FigureOptions,
    FigureSource,
    Rendered,
    preview_composition,
)
from bayesgui._gui.dialogs.exports import FigureDialog
from bayesgui._gui.live import Channel
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import button, column, menu_button, row
from bayesgui._gui.widgets.text import Text, run_or_explain
from bayesgui._presenting.displays import CHARTS, Analysed
from bayesgui._study.edits import new_name
from bayesgui._study.figures import MOST_FIGURE_PANELS, FigurePanel, LegendPlace, SavedFigure

_FIRST_PANELS = (FigurePanel("dots"), FigurePanel("roc"))
_TEXTS = {"title": "Title", "x_label": "X label", "y_label": "Y label"}
_LEGEND_PLACES = {each: each.capitalize() for each in get_args(LegendPlace)} | {"auto": "Where it fits"}
_GRIDS = {
    0: "As many as fit side by side",
    1: "One above another",
    **{each: f"{each} side by side" for each in (2, 3, 4)},
}


class PanelEditor(QWidget):
    """The fields of one panel. `commit` gets its changes, and may refuse them."""

    def __init__(self, marker_names: Sequence[str], commit: Callable[..., object]) -> None:
        super().__init__()
        self._commit, self._panel, form = commit, _FIRST_PANELS[0], QFormLayout()
        self.texts = {key: QLineEdit(placeholderText="as the chart has it") for key in _TEXTS}
        for key, field in self.texts.items():
            field.setToolTip("Type a blank to have none.")
            field.editingFinished.connect(partial(self._retitle, key))
            form.addRow(_TEXTS[key], field)
        self.legend = Choice("Legend", lambda place: commit(legend=place))
        form.addRow("Legend", self.legend)
        self.limits = NumberGrid(self._limit)
        self.markers = QListWidget()
        self.markers.setUniformItemSizes(True)
        self.markers.setToolTip("With none ticked, the best of those in use are drawn.")
        self.markers.setAccessibleName("Markers")
        self.markers.setFixedHeight(96)
        self._marker_items = {name: QListWidgetItem(name, self.markers) for name in marker_names}
        for item in self._marker_items.values():
            item.setCheckState(Qt.CheckState.Unchecked)
        self.markers.itemChanged.connect(self._tick)
        self.setLayout(column(self.markers, form, self.limits))

    def show_panel(self, panel: FigurePanel) -> None:
        self.markers.blockSignals(True)
        for name in {*self._panel.markers, *panel.markers} & self._marker_items.keys():
            self._marker_items[name].setCheckState(
                Qt.CheckState.Checked if name in panel.markers else Qt.CheckState.Unchecked
            )
        self.markers.blockSignals(False)
        self.markers.setVisible(panel.chart in CHARTS and CHARTS[panel.chart].most_markers > 0)
        self._panel = panel
        for key, field in self.texts.items():
            field.setText("" if (text := getattr(panel, key)) is None else text or " ")
        self.legend.show_options(_LEGEND_PLACES, panel.legend)
        rows = {
            "x_limits": Row("X axis", panel.x_limits, blank="to suit"),
            "y_limits": Row("Y axis", panel.y_limits, blank="to suit"),
        }
        self.limits.show_rows(rows, ["From", "To"])

    def _retitle(self, key: str) -> None:
        if self.texts[key].isModified():
            self._commit(**{key: text.strip() if (text := self.texts[key].text()) else None})

    def _limit(self, key: str, end: int, value: float | None) -> None:
        limits = list(getattr(self._panel, key))
        limits[end] = value
        self._commit(**{key: tuple(limits)})

    def _tick(self, item: QListWidgetItem) -> None:
        kept = [each for each in self._panel.markers if each != item.text() and each in self._marker_items]
        chosen = [*kept, item.text()] if item.checkState() == Qt.CheckState.Checked else kept
        most = CHARTS[self._panel.chart].most_markers
        self._commit(markers=tuple(chosen[-most:] if most > 1 else chosen))


class ComposerDialog(FigureDialog):
    """Edits `figures`. If it is accepted they are to be saved, and if `exports` the one in `source` to be exported."""

    def __init__(self, parent: QWidget, channel: Channel, analysed: Analysed, options: FigureOptions) -> None:
        study, self.exports, self._analysed, self._at = analysed.study, True, analysed, 0
        self.figures = list(study.report.figures) or [SavedFigure("Figure 1", _FIRST_PANELS)]
        source = FigureSource(Composition(analysed, self.figures[0]))
        super().__init__(parent, channel, source, source.suited(options), {})
        self.setWindowTitle("Figures of several panels")
        self.chosen = Choice("Figure", self._choose)
        self.name = QLineEdit()
        self.name.setToolTip("Its title in the report.")
        self.name.setAccessibleName("Name")
        self.name.editingFinished.connect(lambda: run_or_explain(self, self._rename))
        self.grid = Choice("Grid", partial(self._set, "columns", 0))
        self.panels = QListWidget()
        self.panels.setAccessibleName("Panels")
        self.charts = QMenu(self)
        for key, display in CHARTS.items():
            self.charts.addAction(display.title, partial(self._add_panel, key))
        in_use = set(study.used_features)
        names = [study.features[each].name for each in sorted(study.ranked_features, key=lambda at: at not in in_use)]
        self.editor = PanelEditor(names, self._edit_panel)
        self.add, self.remove = menu_button("Add", self.charts), button("Remove", self._remove_panel)
        moves = button("Earlier", partial(self._move, -1)), button("Later", partial(self._move, 1))
        editing = QWidget()
        editing.setFixedWidth(330)
        editing.setLayout(
            column(
                row((self.chosen, 1), button("New", self._add_figure), button("Delete", self._delete_figure)),
                self.name,
                Text("Panels", bold=True),
                (self.panels, 1),
                row(self.add, self.remove, *moves),
                self.grid,
                self.editor,
            )
        )
        self.body.insertWidget(0, editing)
        self.body.removeWidget(self.controls)
        self.body.addWidget(self.controls)
        self.controls.setFixedWidth(230)
        self.keep = self.buttons.addButton("Save in the study", QDialogButtonBox.ButtonRole.ActionRole)
        self.keep.clicked.connect(self._keep)
        self.panels.currentRowChanged.connect(self._show_panel)
        self.resize(1240, 660)
        self._show(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # those end a field, and not the dialog
            super().keyPressEvent(event)

    @property
    def _figure(self) -> SavedFigure:
        return self.figures[self._at]

    def _show(self, panel_row: int) -> None:
        figure = self._figure
        self.chosen.show_options({at: each.name for at, each in enumerate(self.figures)}, self._at)
        self.name.setText(figure.name)
        self.grid.show_options(
            _GRIDS | {figure.columns: _GRIDS.get(figure.columns, str(figure.columns))}, figure.columns
        )
        self.panels.clear()
        titles = (CHARTS[each.chart].title if each.chart in CHARTS else each.chart for each in figure.panels)
        self.panels.addItems([f"{letter}   {title}" for letter, title in zip(ascii_uppercase, titles, strict=False)])
        self.panels.setCurrentRow(min(panel_row, len(figure.panels) - 1))
        self.add.setEnabled(len(figure.panels) < MOST_FIGURE_PANELS)
        self.remove.setEnabled(len(figure.panels) > 1)

    def _show_panel(self, at: int) -> None:
        if at >= 0:
            panels = self._figure.panels
            markers = tuple(name for panel in panels[self._series(at)] for name in panel.markers)
            self.editor.show_panel(structs.replace(panels[at], markers=markers))

    def _series(self, at: int) -> slice:
        """The panels whose markers are ticked together: a chart of one marker, and its like on either side."""
        charts, start, stop = [panel.chart for panel in self._figure.panels], at, at + 1
        if charts[at] in CHARTS and CHARTS[charts[at]].most_markers == 1:
            while start and charts[start - 1] == charts[at]:
                start -= 1
            while stop < len(charts) and charts[stop] == charts[at]:
                stop += 1
        return slice(start, stop)

    def _change(self, **changes: Any) -> None:
        self.figures[self._at] = structs.replace(self._figure, **changes)
        self.source = FigureSource(Composition(self._analysed, self._figure))
        self.options = self.source.suited(self.options)
        self._redraw()

    def _set(self, key: str, place: int, value: Any) -> None:
        super()._set(key, place, value)
        if key in SAVED_OPTIONS:
            self._change(**{key: value})

    def _choose(self, at: int) -> None:
        self._at = at
        self._change()
        self._show(0)

    def _add_figure(self) -> None:
        taken = {each.name for each in self.figures}
        name = next(name for number in count(1) if (name := f"Figure {number}") not in taken)
        self.figures.append(SavedFigure(name, _FIRST_PANELS))
        self._choose(len(self.figures) - 1)

    def _delete_figure(self) -> None:
        del self.figures[self._at]
        if self.figures:
            self._choose(max(self._at - 1, 0))
        else:
            self._keep()

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            others = [each.name for each in self.figures if each is not self._figure]
            self._change(name=new_name(self.name.text(), others, "figure"))
            self._show(self.panels.currentRow())

    def _set_panels(self, panels: list[FigurePanel], current: int) -> None:
        self._change(panels=tuple(panels))
        self._show(current)

    def _add_panel(self, key: str) -> None:
        self._set_panels([*self._figure.panels, FigurePanel(key)], len(self._figure.panels))

    def _remove_panel(self) -> None:
        panels, at = list(self._figure.panels), self.panels.currentRow()
        del panels[at]
        self._set_panels(panels, at)

    def _move(self, step: int) -> None:
        panels, at = list(self._figure.panels), self.panels.currentRow()
        if 0 <= at + step < len(panels):
            panels.insert(at + step, panels.pop(at))
            self._set_panels(panels, at + step)

    def _edit_panel(self, **changes: Any) -> None:
        panels, at = list(self._figure.panels), self.panels.currentRow()
        if "markers" in changes and CHARTS[chart := panels[at].chart].most_markers == 1:
            series = self._series(at)
            room = MOST_FIGURE_PANELS - len(panels) + len(panels[series])
            known = {panel.markers: panel for panel in panels[series]}
            spare = known.get((), FigurePanel(chart))
            chosen = list[tuple[str, ...]](zip(dict.fromkeys(changes["markers"])))[:room] or [()]
            panels[series] = [known.get(markers) or structs.replace(spare, markers=markers) for markers in chosen]
            self._set_panels(panels, series.start + len(chosen) - 1)
            return
        panels[at] = FigurePanel(**structs.asdict(panels[at]) | changes)  # which checks them
        self._change(panels=tuple(panels))
        self._show_panel(at)

    def _keep(self) -> None:
        self.exports = False
        self.accept()

    def _preview(self, options: FigureOptions) -> None:
        self._channel.submit(preview_composition, Composition(self._analysed, self._figure), options)

    def _show_picture(self, rendered: Rendered | Analysed) -> None:
        if isinstance(rendered, Analysed):
            self._analysed.extras.update(rendered.extras)
        else:
            super()._show_picture(rendered)
