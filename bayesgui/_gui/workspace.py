"""The parts of the window that commands act on."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMainWindow

from bayesgui._export.figures import FigureSource
from bayesgui._gui.canvas.canvas import Canvas
from bayesgui._gui.canvas.pane import CanvasPane
from bayesgui._gui.commands.editing import EditCommands
from bayesgui._gui.commands.exports import ExportCommands
from bayesgui._gui.commands.files import FileCommands
from bayesgui._gui.commands.imports import ImportCommands
from bayesgui._gui.dialogs.help import HelpWindow
from bayesgui._gui.docks.arrangement import Docks
from bayesgui._gui.document import Document
from bayesgui._gui.live import LiveResults
from bayesgui._gui.live_views import Context
from bayesgui._gui.modal_jobs import ModalJobs
from bayesgui._gui.pages.arrangement import Pages


class Workspace(QMainWindow):
    """The main window without its menus and bars."""

    tool_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.document = Document(self)
        self.live = LiveResults(self.document)
        self.canvas = Canvas(self.live)
        self.modal_jobs = ModalJobs(self)
        self.imports = ImportCommands(self, self.live, self.modal_jobs)
        self.files = FileCommands(self, self.document, self.modal_jobs, self.imports)
        self.editing = EditCommands(self, self.live, self.modal_jobs)
        self.exports = exports = ExportCommands(self, self.canvas, self.modal_jobs)
        context = Context(
            self.live,
            self.modal_jobs,
            lambda chart: exports.figure(FigureSource(chart)),
            lambda chart: exports.copy_figure(FigureSource(chart)),
            self.imports.choose_test_file,
            exports.calculator,
            self._show_covariates,
            self.editing.validate_on,
            self.editing.add_contrast,
            self.editing.grey_zone,
            lambda: self.docks.result.show_class_mix(),
            self.editing.follow_up,
            self.predict,
        )
        self.pane = CanvasPane(self.canvas, context)
        self.docks, self.pages = Docks(self, context), Pages(self.pane, context)

    def reveal(self, key: str) -> None:
        """Bring a page or a panel to the front, and give it the keyboard."""
        if key in self.pages.titles:
            self.pages.reveal(key)
            (self.canvas if key == "plot" else self.pages[key]).setFocus()
        else:
            self.docks.reveal(key, focus=True)

    def _show_covariates(self) -> None:
        self.reveal("accuracy")
        self.pages.accuracy.show_section("Covariates")

    def predict(self) -> None:
        if self.imports.predict():
            self.reveal("predictions")

    def add_contrast(self) -> None:
        self.editing.add_contrast()
        if self.document.study.settings.contrasts:
            self.reveal("compare")
            self.pages.compare.show_section("Panels and contrasts")

    def choose_grey_zone(self) -> None:
        self.editing.grey_zone()
        if self.document.study.settings.grey_zone:
            self.reveal("accuracy")
            self.pages.accuracy.show_section("Grey zone")

    def reset_layout(self) -> None:
        self.docks.reset()
        self.pages.reset()

    def figure_in_front(self) -> FigureSource | None:
        """The first chart of the page that hides the plot; None stands for the plot."""
        chart = self.pages.in_front and self.pages.in_front.first_chart
        return FigureSource(chart) if chart else None

    def choose_tool(self, tool: str, checked: bool = True) -> None:
        self.tool_chosen.emit(tool)
        self.canvas.set_tool(tool)
        self.reveal("plot")

    def reveal_truth(self, revealed: bool) -> None:
        self.live.reveal_truth(revealed)
        self.canvas.viewpoint.show_layer("truth", revealed)

    def reproduce_figure_one(self) -> None:
        self.pages.reveal("stopping")
        self.pages.stopping.reproduce_figure_one()

    def show_help(self) -> None:
        manual = self.findChild(HelpWindow) or HelpWindow(self)
        manual.show()
        manual.raise_()
