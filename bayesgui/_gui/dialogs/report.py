"""A report's title, author, paper and sections."""

from collections.abc import Callable
from typing import get_args

from PySide6.QtWidgets import QFormLayout, QGridLayout, QLineEdit, QWidget

from bayesgui._export.report import SECTIONS
from bayesgui._export.reporting.sections import APPENDICES, BODY
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import checkbox, run_dialog
from bayesgui._gui.widgets.text import Text
from bayesgui._study.study import Paper, ReportChoices


def ask_report_choices(parent: QWidget, current: ReportChoices, commit: Callable[[ReportChoices], object]) -> bool:
    title, author, form = QLineEdit(current.title), QLineEdit(current.author), QFormLayout()
    form.addRow("&Title", title)
    form.addRow("&Author", author)
    paper = Choice("Paper")
    paper.show_options({each: each for each in get_args(Paper)}, current.paper)
    form.addRow("&Paper", paper)
    boxes = {key: checkbox(name, checked=key not in current.omitted_sections) for key, name in SECTIONS.items()}

    def finish() -> None:
        omitted = tuple(key for key, box in boxes.items() if not box.isChecked())
        commit(ReportChoices(title.text().strip(), author.text().strip(), omitted, paper.key))

    sections = QGridLayout()
    for column, (heading, keys) in enumerate((("Sections", BODY), ("Appendices", APPENDICES))):
        for row, widget in enumerate([Text(heading, "muted"), *(boxes[key] for key in keys)]):
            sections.addWidget(widget, row, column)
    note = Text("Page one always has the answer, the rule, any validation and the warnings.", "muted")
    return run_dialog(Prompt(parent, "Export report", finish, form, note, sections, accept="Export…"))
