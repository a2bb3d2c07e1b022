"""The dialogs of the exports: a figure's size and look, and a report's title and sections."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, get_args

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QGridLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from bayesgui._engine.worker import Failure
from bayesgui._export.drawing import SHIPPED_FONTS
from bayesgui._export.figures import MM_PER_INCH, WIDTH_PRESETS, FigureOptions, FigureSource, Rendered, render_source
from bayesgui._export.report import SECTIONS
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.live import Channel
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import Disclosure, checkbox, column, dialog_buttons, row, run_dialog, scrolling
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.report.sections import LENGTHS, REPORT, SUPPLEMENT
from bayesgui._study.study import Paper, ReportChoices

_SWITCHES = {"greyscale": "Greyscale", "legend": "Legend", "caption": "Notes beneath"}
_PREVIEW_WIDTH = 1100  # pixels
_BOXES_DOWN = 8


class Wanted(NamedTuple):
    report: bool
    supplement: bool


_DOCUMENTS = {
    Wanted(True, True): "The report, and its supplement beside it",
    Wanted(True, False): "The report alone",
    Wanted(False, True): "The supplement alone",
}


class FigureDialog(QDialog):
    """Previews a figure, and leaves the choices in `source` and `options`. `layers` get a checkbox each."""

    def __init__(
        self, parent: QWidget, channel: Channel, source: FigureSource, options: FigureOptions, layers: Mapping[str, str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self._channel, self.source, self.options = channel, source, options
        self.preset = Choice("Width", lambda width: self._set("width_mm", 0, width or self.options.width_mm))
        self.font_choice = Choice("Font", partial(self._set, "font", 0))
        installed = [each for each in QFontDatabase.families() if QFontDatabase.isSmoothlyScalable(each)]
        self.font_choice.show_options({each: each for each in (*SHIPPED_FONTS, *installed)}, options.font)
        self.numbers = NumberGrid(self._set)
        self.switches = {
            key: checkbox(title, partial(self._set, key, 0), checked=getattr(options, key))
            for key, title in _SWITCHES.items()
        }
        self.layers = {
            key: checkbox(title, self._switch_layers, checked=not source.hides(key)) for key, title in layers.items()
        }
        self.picture = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setAccessibleName("Preview")
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.warnings = Text(tone="caution")
        controls = scrolling(
            self.preset,
            self.numbers,
            row(plain_label("Font"), (self.font_choice, 1)),
            *self.switches.values(),
            Text("Layers" if layers else "", bold=True),
            *self.layers.values(),
            None,
            margin=0,
        )
        controls.setFixedWidth(300)
        self.controls, self.body = controls, row(controls, (self.picture, 1))
        self.buttons = dialog_buttons(self, "Export…")[0]
        self.setLayout(column((self.body, 1), self.warnings, self.buttons, margin=10))
        self.resize(940, 600)
        channel.value.connect(self._show_picture)
        channel.failed.connect(self._fail)
        self._redraw()

    def done(self, result: int) -> None:
        self._channel.cancel()
        self._channel.value.disconnect(self._show_picture)
        self._channel.failed.disconnect(self._fail)
        super().done(result)

    def _set(self, key: str, place: int, value: Any) -> None:
        self.options = replace(self.options, **{key: round(value) if key == "dpi" else value})
        self._redraw()

    def _switch_layers(self, checked: bool) -> None:
        self.source = self.source.with_layers({layer: box.isChecked() for layer, box in self.layers.items()})
        self._redraw()

    def _redraw(self) -> None:
        options, presets = self.options, {width: f"{name}, {width:g} mm" for name, width in WIDTH_PRESETS.items()}
        self.preset.show_options(
            {**presets, None: "Another width"}, options.width_mm if options.width_mm in presets else None
        )
        self.numbers.show_rows(
            {
                "width_mm": Row("Width (mm)", [options.width_mm]),
                "height_mm": Row("Height (mm)", [options.height_mm], blank="to suit"),
                "dpi": Row("Resolution (dpi)", [options.dpi], "For PNG and TIFF, and for shading in PDF and SVG."),
                "font_size": Row("Font size (pt)", [options.font_size]),
            }
        )
        self.picture.setEnabled(False)
        longest = max(options.width_mm, options.height_mm or 0)
        self._preview(replace(options, dpi=round(_PREVIEW_WIDTH * MM_PER_INCH / longest)))

    def _preview(self, options: FigureOptions) -> None:
        self._channel.submit(render_source, self.source, options, "png")

    def _show_picture(self, rendered: Rendered) -> None:
        picture, ratio = QPixmap(), self.devicePixelRatioF()
        picture.loadFromData(rendered.content)
        picture = picture.scaled(
            self.picture.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        picture.setDevicePixelRatio(ratio)
        self.picture.setPixmap(picture)
        self.picture.setEnabled(True)
        self.warnings.say(" ".join(rendered.warnings))

    def _fail(self, failure: Failure) -> None:
        self.warnings.say(failure.message)


def ask_report_choices(parent: QWidget, current: ReportChoices, commit: Callable[[ReportChoices], object]) -> Wanted:
    """Ask how to set the report, and return which documents are wanted: neither, if the user cancels."""
    title, author, form = QLineEdit(current.title), QLineEdit(current.author), QFormLayout()
    paper, documents = Choice("Paper"), Choice("Documents")
    paper.show_options({each: each for each in get_args(Paper)}, current.paper)
    documents.show_options(_DOCUMENTS, next(iter(_DOCUMENTS)))
    boxes = {key: checkbox(name, checked=key not in current.omitted_sections) for key, name in SECTIONS.items()}
    wanted = [Wanted(False, False)]

    def tick(key: str) -> None:
        for section, box in boxes.items():
            box.setChecked(section not in LENGTHS.get(key, current.omitted_sections))

    length = Choice("Sections", tick)
    known = next((key for key, omitted in LENGTHS.items() if set(omitted) == set(current.omitted_sections)), "")
    length.show_options({key: key.capitalize() for key in LENGTHS} | ({} if known else {"": "As last chosen"}), known)
    fields = {"&Title": title, "&Author": author, "&Sections": length, "&Paper": paper, "&Write": documents}
    for label, field in fields.items():
        form.addRow(label, field)

    def finish() -> None:
        omitted = tuple(key for key, box in boxes.items() if not box.isChecked())
        texts = {"title": title.text().strip(), "author": author.text().strip()}
        commit(structs.replace(current, **texts, omitted_sections=omitted, paper=paper.key))
        wanted.append(documents.key)

    sections, in_report = QGridLayout(), [key for key in REPORT if key in boxes]
    for across, (heading, keys) in enumerate(
        (
            ("In the report", in_report[:_BOXES_DOWN]),
            ("", in_report[_BOXES_DOWN:]),
            ("In the supplement alone", [key for key in SUPPLEMENT if key not in REPORT]),
        )
    ):
        for down, widget in enumerate([Text(heading, "muted"), *(boxes[key] for key in keys)]):
            sections.addWidget(widget, down, across)
    note = Text(
        "The answer, the rule and the limitations are always there. "
        "Choose Word, PDF or a web page as the file's type, next.",
        "muted",
    )
    run_dialog(
        Prompt(
            parent,
            "Export report",
            finish,
            form,
            note,
            Disclosure("Section by section", sections),
            None,
            accept="Export…",
        )
    )
    return wanted[-1]
