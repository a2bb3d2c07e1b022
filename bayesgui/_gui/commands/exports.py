"""Figures, the report, the calculator and the numbers. Each is made from the study as it stands, so none is stale."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from bayesgui._analysis.results import Results
from bayesgui._export.figures import (
    FORMATS,
    MM_PER_INCH,
    FigureOptions,
    FigureSource,
    analysed_afresh,
    export_source,
    findings_of,
    render_source,
)
from bayesgui._export.numbers import SHEETS, export_numbers
from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order
from bayesgui._gui.canvas.canvas import Canvas
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.modal_jobs import ModalJobs
from bayesgui._gui.widgets.layouts import run_dialog
from bayesgui._gui.widgets.text import tell
from bayesgui._presenting.charts.view import LAYERS, RIVALS
from bayesgui._presenting.warning_words import findings_note
from bayesgui._stopping.trials import Run
from bayesgui._study import edits

_REPORT_KINDS = {".pdf": "PDF", ".docx": "Word document", ".html": "Web page"}
_LONGEST_COPIED = 4000  # pixels; Qt refuses an image of more than 256 MB


class ExportCommands(QObject):
    def __init__(self, window: QWidget, canvas: Canvas, modal_jobs: ModalJobs) -> None:
        super().__init__(window)
        self._window, self._canvas, self._document, self._jobs = window, canvas, canvas.document, modal_jobs
        self._options = FigureOptions()

    def figure(self, source: FigureSource | None = None) -> None:
        """Export a figure of `source`, by default the canvas."""
        from bayesgui._gui.dialogs.exports import FigureDialog

        layers = {} if source else self._layers()
        if not (source := self._with_findings(source or self._main_source())):
            return
        dialog = FigureDialog(self._window, self._jobs.channel, source, source.suited(self._options), layers)
        if run_dialog(dialog):
            self._options = dialog.options
            self._write_figure(dialog.source, dialog.options)

    def compose(self) -> None:
        """Edit the study's figures of several panels, and export one."""
        from bayesgui._gui.dialogs.composer import ComposerDialog

        document = self._document
        if not (analysed := self._jobs.run("Analysing", analysed_afresh, document.study)):
            return
        dialog = ComposerDialog(self._window, self._jobs.channel, analysed, replace(self._options, caption=False))
        if run_dialog(dialog):
            choices = structs.replace(document.study.report, figures=tuple(dialog.figures))
            document.apply("edit the figures", edits.record, report=choices)
            if dialog.exports:
                self._write_figure(dialog.source, dialog.options)

    def _write_figure(self, source: FigureSource, options: FigureOptions) -> None:
        if path := self._target("Export figure", {f".{each}": each.upper() for each in FORMATS}):
            self._finish(path, self._jobs.run("Drawing the figure", export_source, source, options, path))

    def copy_figure(self, source: FigureSource | None = None) -> None:
        longest_inches = max(self._options.width_mm, self._options.height_mm or 0) / MM_PER_INCH
        options = replace(self._options, dpi=min(self._options.dpi, int(_LONGEST_COPIED / longest_inches)))
        source = self._with_findings(source or self._main_source())
        rendered = source and self._jobs.run("Drawing the figure", render_source, source, options, "png")
        if not rendered:
            return
        if (image := QImage.fromData(rendered.content)).isNull():
            tell(self._window, "The figure is too large for the clipboard. Export it as a file.")
            return
        QGuiApplication.clipboard().setImage(image)
        size = f"{image.width():,} × {image.height():,} pixels"
        self._document.noted.emit(" ".join([f"The figure is on the clipboard, at {size}.", *rendered.warnings]))

    def report(self) -> None:
        from bayesgui._export.report import export_report
        from bayesgui._gui.dialogs.exports import ask_report_choices

        document = self._document
        wanted = ask_report_choices(
            self._window,
            document.study.report,
            lambda choices: document.apply("set up the report", edits.record, report=choices),
        )
        title = "Export report" if wanted.report else "Export supplement"
        if not (any(wanted) and (path := self._target(title, _REPORT_KINDS))):
            return
        beside = path.with_stem(f"{path.stem} supplement") if all(wanted) else None
        if beside and not prompts.may_write(self._window, beside):
            return
        report, supplement = (path, beside) if wanted.report else (None, path)
        saved = None if document.is_modified else document.path
        command = ["bayesgui", "analyze", saved.name, "--json"] if saved else []
        arguments = document.study, report, command, self._canvas.view, supplement
        if done := self._jobs.run("Writing the report", export_report, *arguments):
            self._finish(path, done.warnings, f", and {beside.name} beside it" if beside else "")

    def calculator(self) -> None:
        from bayesgui._export.calculator import export_calculator

        if path := self._target("Export calculator", {".xlsx": "Excel workbook"}):
            done = self._jobs.run("Writing the calculator", export_calculator, self._document.study, path)
            self._finish(path, done and done.warnings)

    def numbers(self, sheet: str | None) -> None:
        if path := self._target(
            f"Export {SHEETS[sheet].lower()}" if sheet else "Export all numbers",
            {".csv": "CSV"} if sheet else {".xlsx": "Excel workbook"},
            sheet,
        ):
            done = self._jobs.run("Writing the numbers", export_numbers, self._document.study, path, sheet)
            self._finish(path, done and done.warnings)

    def _with_findings(self, source: FigureSource) -> FigureSource | None:
        """None if the user would not wait for them, or has been told of a question to answer first."""
        if isinstance(source.content, Run):
            return source
        if isinstance(results := self._canvas.live.results, Results):
            return replace(source, findings=findings_note(results.warnings))
        findings = self._jobs.run("Analysing", findings_of, self._document.study.for_analysis())
        return None if findings is None else replace(source, findings=findings)

    def _main_source(self) -> FigureSource:
        return FigureSource(self._document.study.for_analysis(), self._canvas.view)

    def _layers(self) -> dict[str, str]:
        study = self._document.study
        drawn = classifier_order(study.settings)[: 1 if RIVALS in self._canvas.view.hidden else None]
        boundaries: dict[str, str] = {name: CLASSIFIERS[name].boundary for name in drawn}
        needs = {"truth": study.population, "batches": study.settings.batch_column}
        layers = boundaries | {layer: title for layer, title in LAYERS.items() if needs.get(layer, True)}
        return {layer: title for layer, title in layers.items() if self._canvas.view.can_draw(layer)}

    def _target(self, title: str, kinds: dict[str, str], part: str | None = None) -> Path | None:
        # Never the imported table's own name, which one hasty Enter would overwrite.
        return prompts.file_to_save(self._window, title, f"{self._document.name} {part or title.split()[-1]}", kinds)

    def _finish(self, path: Path, warnings: tuple[str, ...] | None, more: str = "") -> None:
        if warnings:
            tell(self._window, "\n\n".join([f"{path.name} was written{more}.", *warnings]))
        elif warnings is not None:
            self._document.noted.emit(f"Wrote {path}{more}")
