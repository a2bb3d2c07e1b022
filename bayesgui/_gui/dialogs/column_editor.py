"""The editors of columns and classes, which the import preview and the Columns panel share."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
)
from PySide6.QtGui import QCursor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFormLayout, QHeaderView, QLineEdit, QListWidget, QMenu, QTableView, QToolButton, QWidget

from bayesgui._core.arrays import Mask, Vector
from bayesgui._core.marker_statistics import ranked
from bayesgui._errors import InputError
from bayesgui._gui import theme
from bayesgui._gui.dialogs.prompts import Prompt, ask_order
from bayesgui._gui.widgets.layouts import button, column, menu_button, row, run_dialog
from bayesgui._gui.widgets.table import TickList, check_state, make_compact
from bayesgui._gui.widgets.text import Text, plain_label, run_or_explain, tooltip
from bayesgui._presenting.import_words import KIND_MEANINGS, ROLE_MEANINGS, kind_text, remark_on, role_text
from bayesgui._study import class_edits, column_edits
from bayesgui._study.column_list import ListedColumn, columns_of
from bayesgui._study.columns import Column, Kind, Role
from bayesgui._study.labels import set_label
from bayesgui._study.study import SpecimenClass, Study
from bayesgui._wording import listed, number, shortened

_MOST_LISTED, _ROWS_IN_VIEW = 200, 4
# Makes an edit, like `Document.attempt`: takes its name, the edit and its arguments, and explains any refusal.
Attempt: TypeAlias = Callable[..., object]
_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
NAME, ROLE, KIND, REMARK = range(4)
_HEADINGS = {
    NAME: ("Column", "Those that are ticked are in the classifier."),
    ROLE: ("Role", "Click a role to change it. A ? marks a guess that matters."),
    KIND: ("Kind", "Click a kind to change it. A ? marks a guess that matters."),
    REMARK: ("", ""),
}


def _rename_class(study: Study, old: str, new: str) -> Study:
    return class_edits.rename_class(study, class_edits.class_named(study, old), new)


class ClassEditor(QWidget):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt, self._classes = attempt, tuple[SpecimenClass, ...]()
        self.list = TickList("Classes to compare")
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.itemChanged.connect(lambda: QTimer.singleShot(0, self, self._take_edit))
        heading = plain_label("Classes to compare", "Specimens of any other class are predicted.")
        self.list.setToolTip("Double-click a class to rename it. Later tables may use either name.")
        self.merge = button("Merge…", self._merge, "Make one class of several.")
        self.setLayout(column(row((heading, 1), self.merge), self.list))

    def show_study(self, study: Study) -> None:
        """List the study's classes. Call it after a refused edit too, to undo the user's tick."""
        names = study.class_names[:_MOST_LISTED]
        used = [each.name for each in study.classes[:_MOST_LISTED] if each.used]
        if study.classes != self._classes or (self.list.ticked, self._typed) != (used, names):
            self._classes = study.classes
            self.list.show_names(names, set(study.used_class_names), Qt.ItemFlag.ItemIsEditable)
            self.list.setFixedHeight(min(max(len(names), 2), _ROWS_IN_VIEW) * max(self.list.sizeHintForRow(0), 16) + 6)

    @property
    def _typed(self) -> list[str]:
        return [item.text() for item in self.list.entries]

    def _take_edit(self) -> None:
        renamed = [
            (group.name, text) for group, text in zip(self._classes, self._typed, strict=False) if group.name != text
        ]
        if renamed:
            self._attempt("rename a class", _rename_class, *renamed[0])
        else:
            self._attempt("choose classes", class_edits.use_classes, self.list.ticked)

    def _merge(self) -> None:
        parts, name = TickList("Classes to merge"), QLineEdit()
        name.setAccessibleName("Name of the class")
        parts.show_names(
            [item.text() for item in self.list.entries], [item.text() for item in self.list.selectedItems()]
        )
        parts.itemChanged.connect(lambda: None if name.isModified() else name.setText("".join(parts.ticked[:1])))
        name.setText("".join(parts.ticked[:1]))
        chosen: list[object] = []

        def finish() -> None:
            if not parts.ticked or not name.text().strip():
                raise InputError("Tick at least one class, and give a name.")
            chosen.extend([name.text().strip(), parts.ticked])

        note = Text("Tick the classes to make one.")
        if run_dialog(Prompt(self, "Merge classes", finish, note, (parts, 9), row(plain_label("Name"), (name, 1)))):
            self._attempt("merge classes", class_edits.merge_classes, *chosen)


class ColumnEditor(QWidget):
    """A searchable table of columns, roles and kinds. Ticking or unticking calls `use(features, is_used)`."""

    def __init__(self, attempt: Attempt, use: Callable[[list[int], bool], object], *beside_search: QWidget) -> None:
        super().__init__()
        self._attempt, self._use = attempt, use
        self.search = QLineEdit(placeholderText="Search columns", clearButtonEnabled=True)
        self.search.setAccessibleName("Search columns")
        self.model, self.table = ColumnModel(self, self._tick), _Table()
        self.table.setModel(self.model)
        self.search.textChanged.connect(self.model.narrow)
        make_compact(self.table, "Columns")
        self.table.setShowGrid(False)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().hide()
        header = self.table.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        # Qt would ask every row whether it is selected, at each repaint of a heading.
        header.setSelectionModel(QItemSelectionModel(self.model, header))
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for section, sample in ((ROLE, "covariate ?"), (KIND, "categories")):
            self.table.setColumnWidth(section, self.fontMetrics().horizontalAdvance(sample) + 10)
        self.table.setColumnHidden(REMARK, True)
        self.menus = {ROLE: self._role_menu(), KIND: self._kind_menu(), NAME: self._use_menu()}
        self.table.clicked.connect(lambda index: self._open_menu(index.column()))
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.model.modelReset.connect(self._show_selection)
        tip = "For the selected columns. Select several with Shift or Ctrl, and all with Ctrl+A."
        self.buttons: list[QWidget] = [
            menu_button(text, self.menus[key], tip) for key, text in ((ROLE, "Role"), (KIND, "Kind"), (NAME, "Use"))
        ]
        self.buttons.append(label := QToolButton())
        label.setText("Label…")
        label.setToolTip("The name and unit that the report gives the selected column")
        label.clicked.connect(self._label)
        self.remark = Text(tone="muted")
        self.setLayout(column(row(self.search, *beside_search), (self.table, 1), self.remark, row(*self.buttons, None)))
        self._show_selection()

    def show_study(self, study: Study, used: Container[int], scores: Vector | None = None) -> None:
        """List the study's columns; best first, if there are `scores` by feature."""
        selected = {each.name for each in self.selected}
        self.model.show(study, used, scores)
        if selected and not self.table.selectionModel().hasSelection():  # a ranking has put them in another order
            self._select(np.array([each.name in selected for each in self.model.shown]))
        self._show_selection()

    def _select(self, is_selected: Mask) -> None:
        selection, edges = QItemSelection(), np.flatnonzero(np.diff(is_selected, prepend=False, append=False))
        for top, end in edges.reshape(-1, 2).tolist():
            selection.select(self.model.index(top, 0), self.model.index(end - 1, REMARK))
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)

    def show_remarks_in_table(self) -> None:
        """Give the remarks a column of their own, for a wide editor."""
        self.table.setColumnHidden(REMARK, False)
        self.table.horizontalHeader().setSectionResizeMode(REMARK, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(KIND, 2 * self.table.columnWidth(ROLE) - 20)

    @property
    def selected(self) -> list[ListedColumn]:
        selection, shown = self.table.selectionModel().selection(), self.model.shown
        spans = (selection.at(place) for place in range(selection.count()))
        return [shown[at] for at in sorted({at for span in spans for at in range(span.top(), span.bottom() + 1)})]

    def _role_menu(self) -> QMenu:
        return self._menu({role: (meaning, partial(self._set_role, role)) for role, meaning in ROLE_MEANINGS.items()})

    def _kind_menu(self) -> QMenu:
        titles = {"ct": "Ct", "ordered": "ordered…"}
        return self._menu(
            {
                titles.get(kind, kind): (meaning, partial(self._set_kind, kind))
                for kind, meaning in KIND_MEANINGS.items()
            }
        )

    def _use_menu(self) -> QMenu:
        return self._menu(
            {
                "Put in the classifier": ("", partial(self._use_selected, True)),
                "Take out of the classifier": ("", partial(self._use_selected, False)),
            }
        )

    def _label(self) -> None:
        if column_name := next((each.name for each in self.selected), ""):
            known = next((each for each in self.model.study.columns if each.name == column_name), Column(column_name))
            label, unit = QLineEdit(known.label, placeholderText=column_name), QLineEdit(known.shown_unit)
            form = QFormLayout()
            form.addRow("&Label", label)
            form.addRow("&Unit", unit)
            commit = partial(self._attempt, "label a column", set_label, column_name)
            run_dialog(
                Prompt(
                    self, f"Label and unit of {shortened(column_name)}", lambda: commit(label.text(), unit.text()), form
                )
            )

    def _menu(self, entries: dict[Any, tuple[str, Callable[[], object]]]) -> QMenu:
        menu = QMenu(self, toolTipsVisible=True)
        for title, (meaning, action) in entries.items():
            menu.addAction(title, action).setToolTip(tooltip(meaning))
        return menu

    def _open_menu(self, section: int) -> None:
        is_selecting = QGuiApplication.keyboardModifiers() != Qt.KeyboardModifier.NoModifier
        if section in (ROLE, KIND) and self.selected and not is_selecting:
            self.menus[section].popup(QCursor.pos())

    def _set_role(self, role: Role) -> None:
        self._attempt("set a role", column_edits.set_role, [each.name for each in self.selected], role)

    def _set_kind(self, kind: Kind) -> None:
        selected = self.selected
        if kind != "ordered":
            self._attempt("set a kind", column_edits.set_kind, [each.name for each in selected], kind)
        else:
            run_or_explain(self, partial(self._order, selected))

    def _order(self, selected: Sequence[ListedColumn]) -> None:
        """Ask for one order of levels for all the selected columns, such as the items of a questionnaire."""
        levels = dict.fromkeys(level for each in selected for level in column_edits.levels_in(self.model.study, each))
        if order := ask_order(self, listed([each.name for each in selected], 3), list(levels)):
            self._attempt("order levels", column_edits.set_levels, [each.name for each in selected], order)

    def _use_selected(self, is_used: bool) -> None:
        self._use([each.feature for each in self.selected if each.feature is not None and can_be_used(each)], is_used)

    def _tick(self, feature: int, is_ticked: bool) -> None:
        self._use([feature], is_ticked)

    def _show_selection(self) -> None:
        selected = self.selected
        for each in self.buttons:
            each.setEnabled(bool(selected))
        is_told_here = len(selected) == 1 and self.table.isColumnHidden(REMARK)
        remark = self.model.remark_on(selected[0]) if is_told_here else ""
        self.remark.say(f"{shortened(selected[0].name)}: {remark}" if remark else "")


class _Table(QTableView):
    def event(self, event: QEvent) -> bool:
        """Keep Delete and Select All from the window's shortcuts, which would apply them to the specimens."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_eraser = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
            if is_eraser or event.matches(QKeySequence.StandardKey.SelectAll):
                event.accept()
                return True
        return super().event(event)


def can_be_used(column: ListedColumn) -> bool:
    return column.feature is not None and column.role in ("marker", "covariate")


class ColumnModel(QAbstractTableModel):
    def __init__(self, parent: QWidget, tick: Callable[[int, bool], object]) -> None:
        super().__init__(parent)
        self.study = Study.empty()
        self.shown: list[ListedColumn] = []
        self._tick, self._search = tick, ""
        self._used: Container[int] = ()
        self._scores: Vector | None = None

    def show(self, study: Study, used: Container[int], scores: Vector | None) -> None:
        is_arranged = study is self.study and scores is self._scores
        self.study, self._used, self._scores = study, used, scores
        self._arrange(self.shown if is_arranged else self._listed())

    def narrow(self, search: str) -> None:
        self._search = search.strip().casefold()
        self._arrange(self._listed())

    def _listed(self) -> list[ListedColumn]:
        columns = columns_of(self.study)
        if (scores := self._scores) is not None:
            order = ranked(
                np.append(scores, np.nan)[[-1 if each.feature is None else each.feature for each in columns]]
            )
            columns = [columns[at] for at in order.tolist()]
        if not self._search:
            return columns
        about = {each.name: each.description for each in self.study.features if each.description}
        return [each for each in columns if self._search in f"{each.name} {about.get(each.name, '')}".casefold()]

    def _arrange(self, shown: list[ListedColumn]) -> None:
        """Show these rows. If their names are unchanged, the selection is kept."""
        if shown and (shown is self.shown or [each.name for each in shown] == [each.name for each in self.shown]):
            self.shown = shown
            self.dataChanged.emit(self.index(0, 0), self.index(len(shown) - 1, REMARK))
        else:
            self.beginResetModel()
            self.shown = shown
            self.endResetModel()

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title, meaning = _HEADINGS[section]
        return title if role == _Role.DisplayRole else tooltip(meaning) if role == _Role.ToolTipRole else None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsUserCheckable if index.column() == NAME else usual

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        shown, section = self.shown[index.row()], index.column()
        if role == _Role.DisplayRole:
            return self._text(shown, section)
        if role == _Role.ToolTipRole:
            lines = [self._text(shown, section), "" if section == REMARK else remark_on(self.study, shown)]
            return tooltip("\n".join(filter(None, lines)))
        if role == _Role.CheckStateRole and section == NAME:
            is_used = shown.feature is not None and shown.feature in self._used
            return check_state(is_used) if is_used or can_be_used(shown) else None
        if role == _Role.ForegroundRole:
            if section in (ROLE, KIND) and self._text(shown, section).endswith(" ?"):
                return theme.colour("caution")
            return theme.colour("muted") if section == REMARK or shown.role == "ignore" else None
        return None

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        if (feature := self.shown[index.row()].feature) is not None:
            self._tick(feature, feature not in self._used)
        return True

    def remark_on(self, shown: ListedColumn) -> str:
        """A column's remark, with the levels and score that a narrow table has no room for."""
        score = np.nan if self._scores is None or shown.feature is None else self._scores[shown.feature]
        levels = kind_text(shown) if shown.kind == "ordered" else ""
        parts = [
            levels,
            "" if np.isnan(score) else f"separation score {number(score, 3)}",
            remark_on(self.study, shown),
        ]
        return "; ".join(filter(None, parts))

    def _text(self, shown: ListedColumn, section: int) -> str:
        if section == REMARK:
            return remark_on(self.study, shown)
        return shown.name if section == NAME else role_text(shown) if section == ROLE else kind_text(shown)
