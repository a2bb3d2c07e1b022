"""The ends of the plot's axes, typed."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.layouts import run_dialog
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._numerals import parse_number
from bayesgui._presenting.charts.axes import Range, digits_for
from bayesgui._presenting.charts.view import View
from bayesgui._wording import shortened


def ask_limits(parent: QWidget, names: Sequence[str], view: View, commit: Callable[[Range, Range], object]) -> None:
    """An axis with an empty name keeps its range."""
    grid, fields, offered = QGridLayout(), {}, {}
    for side, (name, axis, ends) in enumerate(zip(names, view.axes, view.ranges, strict=True)):
        if not name:
            continue
        digits = digits_for(*ends)
        # The margin beneath a log axis's zero would read as a negative concentration.
        offered[side] = [f"{float(f'{end:.{digits}g}'):.15g}" for end in axis.possible(ends)]
        fields[side] = list(map(QLineEdit, offered[side]))
        grid.addWidget(plain_label(shortened(name, 30), name), side, 0)
        for place, (word, field) in enumerate(zip(("from", "to"), fields[side], strict=True)):
            field.setAccessibleName(f"{name} {word}")
            grid.addWidget(plain_label(word), side, 1 + 2 * place)
            grid.addWidget(field, side, 2 + 2 * place)

    def typed(side: int) -> Range:
        """An end that was left as it stood does not move."""
        if side not in fields:
            return view.ranges[side]
        low, high = (
            end if field.text() == text else parse_number(field.text())
            for end, field, text in zip(view.ranges[side], fields[side], offered[side], strict=True)
        )
        return low, high

    note = Text("The plot keeps these limits, in exports too, until you choose Fit.", "muted")
    run_dialog(Prompt(parent, "Axis limits", lambda: commit(typed(0), typed(1)), grid, note))
