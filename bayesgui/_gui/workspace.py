"""The parts of the window that commands act on."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMainWindow

from bayesgui._export.figure_source import FigureSource
from bayesgui._gui.canvas.pane import CanvasPane
from bayesgui._gui.commands.editing import EditCommands
from bayesgui._gui.commands.exports import ExportCommands
from bayesgui._gui.commands.files import FileCommands
from bayesgui._gui.commands.imports import ImportCommands
from bayesgui._gui.dialogs.help import HelpWindow
from bayesgui._gui.docks.arrangement import Docks
from bayesgui._gui.docks.live_widget import Context
from bayesgui._gui.document import Document
from bayesgui._gui.live import LiveResults
from bayesgui._gui.modal_jobs import ModalJobs


class Workspace(QMainWindow):
    tool_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.document = Document(self)
        self.live = LiveResults(self.document)
        self.pane = CanvasPane(self.live)
        self.canvas = self.pane.canvas
        self.modal_jobs = ModalJobs(self)
        self.imports = ImportCommands(self, self.live, self.modal_jobs)
        self.files = FileCommands(self, self.document, self.modal_jobs, self.imports)
        self.editing = EditCommands(self, self.live)
        self.exports = exports = ExportCommands(self, self.canvas, self.modal_jobs)
        self.docks = Docks(
            self,
            Context(
                self.live,
                lambda chart: exports.figure(FigureSource(chart)),
                lambda chart: exports.copy_figure(FigureSource(chart)),
            ),
        )

    def choose_tool(self, tool: str, checked: bool = True) -> None:
        self.tool_chosen.emit(tool)
        self.canvas.set_tool(tool)
        self.canvas.setFocus()

    def reveal_truth(self, revealed: bool) -> None:
        self.live.reveal_truth(revealed)
        self.canvas.show_layer("truth", revealed)

    def reproduce_figure_one(self) -> None:
        self.docks.reveal("plan")
        self.docks.plan.start_figure_one()

    def show_help(self) -> None:
        manual = self.findChild(HelpWindow) or HelpWindow(self)
        manual.show()
        manual.raise_()
