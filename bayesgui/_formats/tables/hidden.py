"""What a workbook holds that its user does not see: hidden rows and columns, and formulas with no result."""

from dataclasses import replace

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables.layout import Layout
from bayesgui._formats.tables.notes import Notes
from bayesgui._formats.tables.survey import UNCALCULATED, Survey
from bayesgui._formats.tables.vocabulary import quoted_list
from bayesgui._wording import counted


def noting_hidden(layout: Layout, survey: Survey, skips: bool, notes: Notes) -> Layout:
    """Hidden columns are put out of use. Hidden rows stay unless `skips`, as a filter may have been left on."""
    if count := list(survey.errors.values()).count(UNCALCULATED):
        notes.append(
            f"The file has no result for {counted(count, 'formula')}. Open it in a spreadsheet, let it calculate "
            "(Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and save it."
        )
    rows, columns = survey.hidden_rows, survey.hidden_columns
    if layout.row_word == "column":
        rows, columns = columns, rows
    body, word, other_word = layout.body, layout.row_word, "row" if layout.row_word == "column" else "column"
    if names := [
        name for name, hidden in zip(layout.names, _within(body.column_numbers, columns), strict=True) if hidden
    ]:
        notes.append(Advice(f"These {other_word}s are hidden in the workbook: {quoted_list(names)}.", Remedy.FEATURES))
    is_hidden = _within(body.row_numbers, rows)
    if numbers := body.row_numbers[is_hidden].tolist():
        fate = "were left out" if skips else "were read like the others"
        notes.append(
            Advice(f"These {word}s are hidden in the workbook, and {fate}: {quoted_list(numbers)}.", Remedy.HIDDEN)
        )
        if skips and is_hidden.all():
            raise InputError(Advice(f"Every {word} is hidden.", Remedy.HIDDEN))
        if skips:
            notes.leave_out_rows(numbers, word, "it is hidden in the workbook")
            body = body.rows(~is_hidden)
    return replace(layout, body=body, hidden=frozenset(names))


def _within(numbers: np.ndarray, spans: list[tuple[int, int]]) -> np.ndarray:
    """`numbers` rise, and `spans` are each a first and a last."""
    inside = np.zeros(len(numbers), bool)
    for first, last in spans:
        inside[np.searchsorted(numbers, first) : np.searchsorted(numbers, last, side="right")] = True
    return inside
