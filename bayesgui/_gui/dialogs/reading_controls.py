"""The choices of how a table is read. Each shows only where it applies, or when the file cannot be read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from bayesgui._errors import Remedy, remedies_of
from bayesgui._formats.tables.model import CLASS_COLUMNS, Preview
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.dialogs.preparing import SEVERAL, TIPS, ask_columns, parse_missing_codes, subject_options
from bayesgui._gui.remedies import CONTROLS
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import checkbox
from bayesgui._gui.widgets.text import plain_label, tooltip

_LONG, _ANOTHER_FILE = "long", object()
_ALWAYS = ("label", "id_column")
_OF_THE_FILE = ("specimens_in", "header_row", "separator", "decimal", "encoding")
# By field of `ReadOptions`, but for the two halves of `long`.
_TITLES = {
    **{field: CONTROLS[Remedy[field.upper()]] for field in (*_ALWAYS, "sheet", *_OF_THE_FILE)},
    "block": CONTROLS[Remedy.BLOCK],
    "long_names": "Measurement's name",
    "long_values": "Its value",
    "names_column": CONTROLS[Remedy.NAMES],
    "headings": CONTROLS[Remedy.HEADINGS],
    **{field: CONTROLS[Remedy[field.upper()]] for field in ("sample_sheet", "subject", "batch", "missing")},
    "skip_hidden": "",
}
_FIXED_OPTIONS: dict[str, dict[Any, str]] = {
    "specimens_in": {
        "rows": "rows",
        "columns": "columns",
        CLASS_COLUMNS: "class columns",
        _LONG: "a long table",
    },
    "header_row": {0: "none", **{number: str(number) for number in range(1, 101)}},
    "separator": {",": "comma", ";": "semicolon", "\t": "tab", " ": "blanks", "|": "bar"},
    "decimal": {".": "point (1.5)", ",": "comma (1,5)"},
    "encoding": {
        name: name for name in "utf_8 utf_16 cp1252 cp1250 cp1251 mac_roman gbk big5 shift_jis euc_kr".split()
    },
}
_CONTROLS_PER_ROW = 4
_MOST_LISTED = 500  # columns


class ReadingControls(QWidget):
    """A grid of controls for `ReadOptions`. `change` is given the edited fields as keywords."""

    def __init__(self, source: Path | str, change: Callable[..., object]) -> None:
        super().__init__()
        self._source, self._change = source, change
        self.fields = {"headings": QLineEdit(), "missing": QLineEdit(placeholderText="such as: 999; -99")}
        for key, field in self.fields.items():
            field.setAccessibleName(_TITLES[key])
            field.setToolTip(tooltip(TIPS.get(key, "")))
            field.editingFinished.connect(partial(self._type, key))
        self.hidden = checkbox(CONTROLS[Remedy.HIDDEN], lambda skips: change(skip_hidden=skips))
        self.choices = {
            key: Choice(title, partial(self._choose, key), TIPS.get(key, ""))
            for key, title in _TITLES.items()
            if title and key not in self.fields
        }
        self._widgets: dict[str, QWidget] = {**self.choices, **self.fields, "skip_hidden": self.hidden}
        self._labels = {key: plain_label(title) for key, title in _TITLES.items()}
        self._grid, self._shown = QGridLayout(self), list[str]()
        self._grid.setContentsMargins(0, 0, 0, 0)
        for place in range(_CONTROLS_PER_ROW):
            self._grid.setColumnStretch(2 * place + 1, 1)
        for widget in (each for key in _TITLES for each in (self._labels[key], self._widgets[key])):
            self._grid.addWidget(widget, 0, 0)  # in the order for the tab key
        self._applied = set(_ALWAYS)  # one that has shown stays, so that its choice can be taken back

    def show_preview(self, found: Preview, subject: tuple[str, ...], shows_all: bool) -> None:
        self._found, self._subject, options = found, subject, found.options
        self._show_choices(found, subject)
        for key, text in (("headings", options.headings or ""), ("missing", "; ".join(options.missing or ()))):
            if not self.fields[key].isModified():
                self.fields[key].setText(text)
        self.hidden.setChecked(bool(options.skip_hidden))
        advised = {
            each for text in (found.problem, *(found.table.notes if found.table else ())) for each in remedies_of(text)
        }
        has_feature_rows = bool(options.names_column or advised & {Remedy.NAMES, Remedy.HEADINGS})
        may_lack_classes = not options.label or advised & {Remedy.LABEL, Remedy.SAMPLE_SHEET}
        applies = {
            **{key: not found.table or Remedy[key.upper()] in advised for key in _OF_THE_FILE},
            "sheet": found.sheets[1:],
            "sample_sheet": options.sample_sheet or may_lack_classes or options.long or has_feature_rows,
            "subject": subject or Remedy.SUBJECT in advised,
            "batch": options.batch or Remedy.BATCH in advised,
            "missing": options.missing,
            "skip_hidden": Remedy.HIDDEN in advised,
        }
        self._applied |= {key for key, holds in applies.items() if holds}
        shown = self._applied | ({*_OF_THE_FILE, "sample_sheet", "subject", "batch", "missing"} if shows_all else set())
        shown |= {"specimens_in"} if options.specimens_in != "rows" or self._is_long else set()
        shown |= {"block"} if found.blocks else set()
        shown |= {"long_names", "long_values"} if self._is_long else set()
        shown |= {"names_column", "headings"} if has_feature_rows else set()
        self._arrange([key for key in _TITLES if key in shown])

    def choose_sample_sheet(self, path: Path | None = None) -> None:
        beside = self._source.absolute().parent if isinstance(self._source, Path) else None
        if path := path or prompts.file_to_open(self, "Sample sheet", f"Tables ({prompts.TABLES})", beside):
            self._change(sample_sheet=str(path))

    @property
    def _is_long(self) -> bool:
        return bool(self._found.options.long) or Remedy.LONG in remedies_of(self._found.problem)

    def _arrange(self, keys: list[str]) -> None:
        if keys == self._shown:
            return
        self._shown = keys
        for key in _TITLES:
            for widget in (self._labels[key], self._widgets[key]):
                self._grid.removeWidget(widget)
                widget.setVisible(key in keys)
        for at, key in enumerate(keys):
            line, place = divmod(at, _CONTROLS_PER_ROW)
            self._grid.addWidget(self._labels[key], line, 2 * place, Qt.AlignmentFlag.AlignRight)
            self._grid.addWidget(self._widgets[key], line, 2 * place + 1)

    def _show_choices(self, found: Preview, subject: tuple[str, ...]) -> None:
        options, is_file = found.options, isinstance(self._source, Path)
        names = [*found.columns[:_MOST_LISTED], *found.columns[-20:]]
        columns = {"": "none", **{name: name for name in names}}
        headings = {name: name for name in found.headings[:_MOST_LISTED]}
        sheet, long = options.sample_sheet or "", options.long or (None, None)
        others = {name: f"sheet {name}" for name in found.sheets if name != options.sheet}
        sheets: dict[Any, str] = {sheet: Path(sheet).name, "": "none", **others}
        sheets[_ANOTHER_FILE] = "Choose a file…"
        offers: dict[str, tuple[dict[Any, str], Any]] = {
            **{key: (offered, getattr(options, key)) for key, offered in _FIXED_OPTIONS.items()},
            "sheet": ({name: name for name in found.sheets}, options.sheet),
            "block": ({name: name for name in found.blocks}, options.block),
            **{key: (columns, getattr(options, key)) for key in ("label", "id_column", "batch")},
            **({"id_column": (headings, options.id_column)} if self._is_long else {}),
            "long_names": (headings, long[0]),
            "long_values": (headings, long[1]),
            "names_column": (headings, options.names_column),
            "sample_sheet": (sheets, sheet),
            "subject": (subject_options(names, [subject, found.table.suspected if found.table else ()]), subject),
        }
        has_lines = not found.sheets and (options.separator is not None or found.table is None)
        enabled = {"sheet": bool(found.sheets), "separator": has_lines, "encoding": not found.sheets and is_file}
        for key, choice in self.choices.items():
            offered, current = offers[key]
            if key == "specimens_in" and self._is_long:
                current = _LONG
            if (key, current) == ("separator", "tab"):
                current = "\t"
            if current is not None and current not in offered:
                offered = {current: str(current), **offered}
            choice.show_options(offered, current)
            choice.setEnabled(enabled.get(key, True))
            self._labels[key].setEnabled(choice.isEnabled())

    def _choose(self, key: str, value: Any) -> None:
        headings = self._found.headings or ("",)
        long = self._found.options.long or (headings[max(len(headings) - 2, 0)], headings[-1])
        if key == "specimens_in":
            is_long = value == _LONG
            way = "rows" if is_long else value
            self._change(specimens_in=way, long=long if is_long else None, names_column=None, headings=None)
        elif key in ("long_names", "long_values"):
            self._change(long=(value, long[1]) if key == "long_names" else (long[0], value))
        elif value is _ANOTHER_FILE or value is SEVERAL:
            if value is _ANOTHER_FILE:
                self.choose_sample_sheet()
            elif columns := ask_columns(self, self._found.columns[:_MOST_LISTED]):
                self._change(subject=columns)
            self._show_choices(self._found, self._subject)
        else:
            self._change(**{key: value})

    def _type(self, key: str) -> None:
        field = self.fields[key]
        if field.isModified():
            field.setModified(False)
            self._change(
                **{key: parse_missing_codes(field.text()) if key == "missing" else field.text().strip() or None}
            )
