"""Fields for numbers and choices. A value that is refused is explained beside its field, and changes nothing."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from bayesgui._errors import InputError
from bayesgui._gui import theme
from bayesgui._gui.widgets.layouts import clear, column
from bayesgui._gui.widgets.slider import Slider, Span
from bayesgui._gui.widgets.text import Text, plain_label, run_or_explain, tooltip
from bayesgui._numerals import parse_number
from bayesgui._wording import shortened

_HEADING_LETTERS = 14


class NumberField(QLineEdit):
    """A line edit for a number. It shows six digits, but only typed text goes to `commit`, which may refuse."""

    problem_changed = Signal(str)

    def __init__(self, name: str, commit: Callable[[Any], object], blank: str = "") -> None:
        """`blank` is what an empty field means, if it may be empty; `commit` then gets None."""
        super().__init__(placeholderText=blank)
        self.setAccessibleName(name)
        self.setMinimumWidth(44)
        self._commit, self._shown, self.is_percentage = commit, "", "%" in name
        self.editingFinished.connect(self._finish)

    def show_value(self, value: float | None) -> None:
        shown = "" if value is None else str(value) if isinstance(value, int) else f"{value:.6g}"
        if shown != self._shown or not self.isModified():
            self._shown = shown
            self._revert()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isModified():
            self._revert()
        else:
            super().keyPressEvent(event)

    def _finish(self) -> None:
        if not self.isModified():
            return
        try:
            text = self.text().strip().removesuffix("%" if self.is_percentage else "")
            value = parse_number(text) if self.text().strip() or not self.placeholderText() else None
            self.setModified(False)
            self._commit(int(value) if value is not None and value.is_integer() and abs(value) < 2**53 else value)
        except InputError as error:
            self.setModified(True)
            self._mark(str(error))
        else:
            self._mark("")

    def _revert(self) -> None:
        if self.text() != self._shown:
            self.setText(self._shown)
            self.setCursorPosition(0)
        self.setModified(False)
        self._mark("")

    def _mark(self, problem: str) -> None:
        if problem != self.accessibleDescription():
            self.setAccessibleDescription(problem)
            self.setStyleSheet(f"QLineEdit {{ border: 2px solid {theme.colour('bad').name()} }}" if problem else "")
            self.problem_changed.emit(problem)


class Row(NamedTuple):
    title: str
    values: Sequence[float | None]
    tip: str = ""
    blank: str = ""
    sliders: Sequence[tuple[float, Span]] = ()  # one beneath each field: where it stands, and a span that suits that


class NumberGrid(QWidget):
    """Titled rows of fields. `commit(key, column, value)` may raise `InputError`."""

    def __init__(self, commit: Callable[[Any, int, Any], object], longest_title: int = 24) -> None:
        super().__init__()
        self._commit, self._longest_title, self._grid = commit, longest_title, QGridLayout()
        self._grid.setSpacing(3)
        self._shape: object = None
        self.fields: dict[tuple[Any, int], NumberField] = {}
        self.sliders: dict[tuple[Any, int], Slider] = {}
        self.gesture: object = None  # of the slider whose value is being committed
        self.problem = Text(tone="bad")
        self.setLayout(column(self._grid, self.problem))

    def show_rows(self, rows: Mapping[Any, Row], headings: Sequence[str] = ()) -> None:
        """Show the values. Fields are rebuilt only if the titles change, so that the focus stays put."""
        shape = [(key, each.title, len(each.values), len(each.sliders)) for key, each in rows.items()], list(headings)
        if shape != self._shape:
            self._shape = shape
            self._build(rows, headings)
        for (key, place), field in self.fields.items():
            field.setPlaceholderText(rows[key].blank)
            field.show_value(rows[key].values[place])
        for (key, place), slider in self.sliders.items():
            slider.show_value(*rows[key].sliders[place])

    def append_row(self, title: str, field: QWidget) -> None:
        """Add a row for a widget other than a number field. It lasts until the titles change."""
        self._grid.addWidget(plain_label(title), line := self._grid.rowCount(), 0)
        self._grid.addWidget(field, line, 1)

    def _build(self, rows: Mapping[Any, Row], headings: Sequence[str]) -> None:
        clear(self._grid)
        self.fields, self.sliders = {}, {}
        self.problem.say("")
        for place, heading in enumerate(headings):
            # Cut short, "call cultivar A" and "call cultivar B" would read alike.
            lines = textwrap.wrap(heading, _HEADING_LETTERS, max_lines=3, placeholder="…")
            self._grid.addWidget(plain_label("\n".join(lines), heading), 0, place + 1, Qt.AlignmentFlag.AlignBottom)
        for line, (key, each) in enumerate(rows.items(), 1):
            title = shortened(each.title, self._longest_title)
            self._grid.addWidget(plain_label(title, each.tip or each.title), line, 0)
            for place in range(len(each.values)):
                name = " ".join([each.title, *headings[place : place + 1]])
                field = self.fields[key, place] = NumberField(name, partial(self._commit, key, place), each.blank)
                field.setToolTip(tooltip(each.tip))
                field.problem_changed.connect(self.problem.say)
                if not each.sliders:
                    self._grid.addWidget(field, line, place + 1)
                    continue
                slider = self.sliders[key, place] = Slider(name, partial(self._slide, key, place))
                slider.problem_changed.connect(self.problem.say)
                pair = column(field, slider)
                pair.setSpacing(0)
                self._grid.addLayout(pair, line, place + 1)

    def _slide(self, key: Any, place: int, value: float) -> None:
        self.gesture = self.sliders[key, place].gesture
        try:
            self._commit(key, place, value)
        finally:
            self.gesture = None


class Choice(QComboBox):
    """A drop-down list of keyed options. `choose` hears only of the user's own choices."""

    def __init__(self, name: str, choose: Callable[[Any], object] | None = None, tip: str = "") -> None:
        super().__init__(minimumContentsLength=6)
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: list[tuple[Any, str]] = []
        if choose:
            self.activated.connect(lambda: run_or_explain(self, lambda: choose(self.key)))

    @property
    def key(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def show_options(self, options: Mapping[Any, str], current: Any) -> None:
        if list(options.items()) != self._options:
            self._options = list(options.items())
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(current) if current in options else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not edit the study
