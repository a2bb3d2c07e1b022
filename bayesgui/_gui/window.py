"""The main window, which only adds the menus and bars to the workspace and connects them."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QPushButton, QToolButton

from bayesgui._export.figures import FigureSource
from bayesgui._gui.bars import ClassBar, FilterBar, StatusBar
from bayesgui._gui.canvas.tools import TOOLS
from bayesgui._gui.canvas.viewpoint import was_imported
from bayesgui._gui.dialogs.crash import report_failure
from bayesgui._gui.dialogs.prompts import dropped_file
from bayesgui._gui.live import Channel
from bayesgui._gui.menus import Menus
from bayesgui._gui.widgets.layouts import column, holder, toolbar
from bayesgui._gui.widgets.text import tell
from bayesgui._gui.workspace import Workspace

if TYPE_CHECKING:
    from bayesgui._gui.pages.plan import Simulations


class MainWindow(Workspace):
    def __init__(self) -> None:
        super().__init__()
        self.menus = Menus(self)
        self.class_bar = ClassBar(self.document, self.menus.actions["plus"])
        self.status = StatusBar(self.live, lambda: self.pages.stopping.simulations.cancel())
        self.filter_bar = FilterBar(self.document)
        self.setCentralWidget(holder(column(self.filter_bar, (self.pages, 1))))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self._add_toolbars()
        self._connect()
        self.docks.restore()
        self.pages.restore()
        self._reset_state()
        self._retitle()

    def shut_down(self) -> None:
        """Stop every worker and thread."""
        self.document.history.blockSignals(True)  # it would signal again as it is destroyed
        self.live.close()
        for channel in self.findChildren(Channel):
            channel.close()
        self.files.autosave.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.may_replace():
            self.docks.remember()
            self.pages.remember()
            self.shut_down()
        else:
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.menus.restyle()
            self.class_bar.refresh(restyle=True)
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_file(self, event):
            # Later, or the file manager would hang for as long as the preview is open.
            QTimer.singleShot(0, self, lambda: self.files.drop(path))

    def _add_toolbars(self) -> None:
        actions, tools, self._practice = self.menus.actions, toolbar("Tools"), toolbar("Practice")
        for group in (("open", "save"), ("undo", "redo"), (*TOOLS, "fit")):
            tools.addActions([actions[key] for key in group])
            tools.addSeparator()
        tools.addAction(self.menus["export"].menuAction())
        tools.findChildren(QToolButton)[-1].setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        tools.addSeparator()
        self._practice.addActions([actions["draw"], actions["reveal"]])
        for bar in (tools, self.class_bar.bar, self._practice):
            self.addToolBar(bar)

    def _connect(self) -> None:
        document, canvas, docks, menus = self.document, self.canvas, self.docks, self.menus
        self.tool_chosen.connect(lambda tool: menus.actions[tool].setChecked(True))
        document.replaced.connect(self._reset_state)
        document.changed.connect(self._retitle)
        document.history.cleanChanged.connect(self._retitle)
        document.refused.connect(lambda text: tell(self, text), Qt.ConnectionType.QueuedConnection)
        for notice in (document.noted, canvas.hinted, self.files.autosave.noted):
            notice.connect(self.status.say)
        for failed in (self.live.failed, canvas.channel.failed):
            failed.connect(lambda failure: report_failure(self, failure))
        canvas.hovered.connect(self.status.readout.setText)
        canvas.menu_requested.connect(menus["canvas"].popup)
        canvas.row_edit_requested.connect(self._finish_row, Qt.ConnectionType.QueuedConnection)
        self.class_bar.menu_requested.connect(menus["classes"].popup)
        self.pane.welcome.open_button.clicked.connect(lambda: self.files.open())
        self.pane.welcome.example_button.setMenu(menus["examples"])
        docks.prior.stated.connect(canvas.viewpoint.show_prior)
        docks.prior.add_footer(more := QPushButton("Load, save or derive"))
        more.setMenu(menus["prior"])
        docks.prior.pilot.setMenu(menus["pilots"])
        canvas.drawn.connect(lambda: docks.prior.tug.follow(canvas.overlay.tug))
        docks.specimens.add_menu(menus["table"].actions())
        self.pages.built.connect(
            lambda key, page: self._connect_simulations(page.simulations) if key == "stopping" else None
        )

    def _connect_simulations(self, simulations: "Simulations") -> None:
        self.files.is_simulating = lambda: simulations.channel.busy
        simulations.progressed.connect(self.status.show_progress)
        simulations.figure_requested.connect(lambda run: self.exports.figure(FigureSource(run)))

    def _reset_state(self) -> None:
        study = self.document.study
        self.choose_tool("select" if len(study.specimens) or self.document.path else "add")
        self.pane.welcome.setVisible(not len(study.specimens))
        for key in ("unlock", "reveal"):
            self.menus.actions[key].setChecked(False)
        self.live.reveal_truth(False)
        if was_imported(study) or study.selection.select_top:
            self.docks.reveal("columns")
        elif not len(study.specimens):
            self.docks.frames["prior"].raise_()

    def _retitle(self) -> None:
        # Qt takes "[*]" for its own mark, unless it is doubled.
        self.setWindowTitle(f"{self.document.name.replace('[*]', '[*][*]')}[*] — BayesGUI")
        self.setWindowModified(self.document.is_modified)
        self._practice.setVisible(self.document.study.population is not None)

    def _finish_row(self) -> None:
        self.docks.reveal("specimens")
        self.docks.specimens.edit_missing_value()
