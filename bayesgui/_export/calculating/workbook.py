"""The calculator's three sheets: where specimens are typed, what it is, and its parameters."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from xlsxwriter import Workbook

from bayesgui._export.calculating.formulas import PARAMETER_SHEET, ROW, Formulas
from bayesgui._export.spreadsheets import Cell, add_exact_sheet
from bayesgui._wording import SMALLEST_SHOWN, estimated

ROWS = 500  # for specimens
HEADING_ROW = 3  # from 0
_HOW_TO_USE = "Type or paste one specimen to a row, in the yellow cells and in the study's own units."
# As everywhere else, a probability is never shown as all or nothing.
_CHANCE_FORMAT = f'[<{SMALLEST_SHOWN}]"{estimated(0, 1)}";[>{1 - SMALLEST_SHOWN}]"{estimated(1, 1)}";0.0%'
_LINE_HEIGHT = 15  # points
_INPUT_WIDTH, _CALL_WIDTH, _NOTE_WIDTH, _TEXT_WIDTH = 14, 18, 58, 110  # characters


class Contents(NamedTuple):
    rule: str
    feature_names: Sequence[str]
    formulas: Formulas
    specimens: Sequence[Sequence[Cell]]  # to begin with: each one's name, and then its values
    about: Sequence[tuple[str, str]]  # topics and what there is to say of them


def calculator_file(contents: Contents) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _add_calculator(book, contents)
        _add_about(book, contents.about)
        _add_parameters(book, contents.formulas)
    return file.getvalue()


def _add_calculator(book: Any, contents: Contents) -> None:
    sheet, formulas, inputs = _add_sheet(book, "Calculator"), contents.formulas, 1 + len(contents.feature_names)
    heading = {"bold": True, "text_wrap": True, "bottom": 1}
    typed = book.add_format({"bg_color": "#fffbe6", "border": 1, "border_color": "#d9d9d9", "locked": False})
    chance, muted = book.add_format({"num_format": _CHANCE_FORMAT}), book.add_format({"font_color": "#7f7f7f"})
    styles = [book.add_format({"bold": True, "indent": 1}), *[chance] * len(formulas.shown_classes)]
    styles.append(book.add_format({"font_color": "#b00020", "indent": 1}))
    note_column, last_column = inputs + len(styles) - 1, formulas.first_working + len(formulas.working) - 1
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, last_column, _INPUT_WIDTH)
    sheet.set_column(inputs, inputs, _CALL_WIDTH)
    sheet.set_column(note_column, note_column, _NOTE_WIDTH)

    banner = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
    sheet.merge_range(0, 0, 0, min(note_column, 7), "", banner)
    sheet.write(0, 0, contents.rule, banner)
    sheet.set_row(0, _height(contents.rule))
    sheet.write(1, 0, _HOW_TO_USE)
    sheet.write(HEADING_ROW - 1, formulas.first_working, "The working", muted)
    sheet.write(HEADING_ROW, 0, "Specimen", book.add_format(heading))
    sheet.write_row(HEADING_ROW, 1, contents.feature_names, book.add_format({**heading, "align": "right"}))
    for column, each in enumerate(formulas.answers, inputs):
        place = {"indent": 1} if column in (inputs, note_column) else {"align": "right"}
        sheet.write(HEADING_ROW, column, each.heading, book.add_format(heading | place))
    working = [each.heading for each in formulas.working]
    sheet.write_row(HEADING_ROW, formulas.first_working, working, book.add_format({**heading, "font_color": "#7f7f7f"}))
    sheet.freeze_panes(HEADING_ROW + 1, 0)
    sheet.print_area(0, 0, HEADING_ROW + ROWS, note_column)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)

    live = [
        *zip(range(inputs, note_column + 1), formulas.answers, styles, strict=True),
        *((column, each, muted) for column, each in enumerate(formulas.working, formulas.first_working)),
    ]
    for position in range(ROWS):
        row = HEADING_ROW + 1 + position
        given = contents.specimens[position] if position < len(contents.specimens) else [None] * inputs
        sheet.write_row(row, 0, given, typed)
        for column, each, style in live:
            # With no stored result, a spreadsheet has to work it out, and a mere viewer shows nothing false.
            sheet.write_formula(row, column, each.formula.replace(ROW, str(row + 1)), style, "")


def _add_about(book: Any, about: Sequence[tuple[str, str]]) -> None:
    sheet = _add_sheet(book, "About")
    sheet.set_column(0, 0, 18, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, _TEXT_WIDTH + 10, book.add_format({"text_wrap": True, "valign": "top"}))
    for row, (topic, text) in enumerate(about):
        sheet.write_row(row, 0, (topic, text))
        sheet.set_row(row, _height(text))


def _add_parameters(book: Any, formulas: Formulas) -> None:
    sheet = _add_sheet(book, PARAMETER_SHEET)
    sheet.set_column(0, 0, _NOTE_WIDTH)
    sheet.set_column(1, max(each.cells.shape[1] for each in formulas.parameters), _INPUT_WIDTH)
    for title, top, cells in formulas.parameters:
        sheet.write(top, 0, title)
        for row, values in enumerate(cells.tolist(), top):
            sheet.write_row(row, 1, values)


def _add_sheet(book: Any, title: str) -> Any:
    """Protected against a slip of the hand, with no password."""
    sheet = add_exact_sheet(book, title)
    sheet.protect("", {"format_columns": True, "format_rows": True})
    return sheet


def _height(text: str) -> int:
    return _LINE_HEIGHT * min(len(text) // _TEXT_WIDTH + 1, 25) + 4
