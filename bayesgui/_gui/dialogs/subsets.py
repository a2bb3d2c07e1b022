"""Dialogs that choose specimens and classes: the filter, the validation specimens, a contrast; and the grey zone."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from bayesgui._editing.subsets import values_in, written_condition
from bayesgui._errors import InputError
from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import column, row, run_dialog
from bayesgui._gui.widgets.table import TickList
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._numerals import is_number, parse_number
from bayesgui._study.column_list import columns_of
from bayesgui._study.settings import Condition, Contrast
from bayesgui._study.study import Study
from bayesgui._wording import listed, number

_MOST_TICKED = 30  # distinct numbers; of more, a range is asked
_USUAL_RATES = (0.95, 0.95)
_LIST_HEIGHT = 150  # pixels
_BLANKS = "A class in which the column is blank, as controls have no stage, is kept whole."
_FILTER = f"The others stay in the study, and take no part. {_BLANKS} Each further filter narrows the last."


class ConditionPicker(QWidget):
    """A column, and some of its values or a range of them."""

    def __init__(self, study: Study, none: str = "") -> None:
        super().__init__()
        self._study, self.column, self.values = study, Choice("Column", self._show_values), TickList("Values")
        self.low, self.high = QLineEdit(placeholderText="from"), QLineEdit(placeholderText="to")
        for field in (self.low, self.high):
            field.setAccessibleName(f"Range, {field.placeholderText()}")
        offered = sorted(
            (each for each in columns_of(study) if each.role != "class"), key=lambda each: each.role in ("marker", "id")
        )
        options = ({"": none} if none else {}) | {each.name: each.name for each in offered}
        self.column.show_options(options, next(iter(options), None))
        self.setLayout(column(self.column, (self.values, 1), row(self.low, self.high)))
        self._show_values(self.column.key)

    def show_condition(self, condition: Condition) -> None:
        self.column.setCurrentIndex(max(self.column.findText(condition.column), 0))
        self._show_values(condition.column, condition.values)
        for field, end in ((self.low, condition.low), (self.high, condition.high)):
            field.setText("" if end is None else number(end, 8))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        if not (name := self.column.key):
            return ()
        written = self.values.ticked if self.low.isHidden() else [f"{self.low.text()}..{self.high.text()}"]
        return (written_condition(self._study, name, written),)

    def _show_values(self, name: str | None, ticked: tuple[str, ...] = ()) -> None:
        values = values_in(self._study, name) if name else []
        is_range = len(values) > _MOST_TICKED and 2 * sum(map(is_number, values)) > len(values)
        self.values.show_names([] if is_range else values, ticked)
        self._note_classes(name if len(values) <= _MOST_TICKED else None)
        self.values.setVisible(not is_range)
        self.values.setEnabled(bool(name))
        self.values.setMinimumHeight(_LIST_HEIGHT)
        self.low.setVisible(is_range)
        self.high.setVisible(is_range)

    def _note_classes(self, name: str | None) -> None:
        """Give each value its specimens by class as a tip, so that a centre with only one class is seen beforehand."""
        if name is None:
            return
        study = self._study
        counts = Counter(zip(study.cells(name), study.specimens.labels.tolist(), strict=True))
        used = [(label, group.name) for label, group in enumerate(study.classes) if group.used]
        for entry in self.values.entries:
            value = entry.text()
            entry.setToolTip(tooltip(listed([f"{counts[value, label]:,} of '{group}'" for label, group in used])))


def ask_filter(parent: QWidget, study: Study, commit: Callable[[tuple[Condition, ...]], object]) -> None:
    picker = ConditionPicker(study)
    parts = Text("Keep the specimens that have these values."), (picker, 9), Text(_FILTER, "muted")
    run_dialog(
        Prompt(parent, "Keep only some specimens", lambda: commit(study.settings.only + picker.conditions), *parts)
    )


def ask_rows(
    parent: QWidget,
    study: Study,
    title: str,
    note: str,
    present: Condition | None,
    commit: Callable[[Condition | None], object],
) -> bool:
    """Ask for the rows that have some values in one column."""
    picker = ConditionPicker(study)
    if present:
        picker.show_condition(present)
    return run_dialog(
        Prompt(parent, title, lambda: commit(next(iter(picker.conditions), None)), Text(note), (picker, 9))
    )


def ask_contrast(parent: QWidget, study: Study, commit: Callable[[Contrast], object]) -> None:
    sides, picker = (TickList("Positive"), TickList("Negative")), ConditionPicker(study, "All specimens")
    for side in sides:
        side.show_names(study.class_names)
        side.setMinimumHeight(70)

    def finish() -> None:
        if not all(side.ticked for side in sides):
            raise InputError("Tick at least one class on each side.")
        commit(Contrast(tuple(sides[0].ticked), tuple(sides[1].ticked), picker.conditions))

    lists = row(*(column(Text(side.accessibleName(), bold=True), side) for side in sides))
    pooling = Text("Several classes on one side are pooled, as for “this stage or worse”.", "muted")
    run_dialog(
        Prompt(
            parent,
            "Add a contrast",
            finish,
            (lists, 4),
            pooling,
            Text("Among", bold=True),
            (picker, 9),
            Text(_BLANKS, "muted"),
        )
    )


def ask_grey_zone(parent: QWidget, study: Study, commit: Callable[[tuple[float, float] | None], object]) -> None:
    titles = "Rule out at a sensitivity of (%)", "Rule in at a specificity of (%)"
    fields = [QLineEdit(f"{100 * rate:g}") for rate in study.settings.grey_zone or _USUAL_RATES]
    for field, title in zip(fields, titles, strict=True):
        field.setAccessibleName(title)

    def finish() -> None:
        rates = [parse_number(field.text()) / 100 for field in fields if field.text().strip()]
        if len(rates) == 1 or not all(0 < rate < 1 for rate in rates):
            raise InputError("Give both, between 0 and 100%; or neither, for no grey zone.")
        commit((rates[0], rates[1]) if rates else None)

    note = Text("Specimens between the two cut-offs are called indeterminate. Empty both to remove the grey zone.")
    rows = (row((plain_label(title), 1), field) for title, field in zip(titles, fields, strict=True))
    run_dialog(Prompt(parent, "Grey zone", finish, note, *rows))
