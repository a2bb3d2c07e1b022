"""Which features and classes are in use, with a searchable, ranked list for wide tables."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QListWidgetItem, QTableView

from bayesgui._core.arrays import Indices, Vector
from bayesgui._core.ranking import ranked
from bayesgui._fitting.recipe_words import definition_of
from bayesgui._formats.tables.quantities import features_of_the_run
from bayesgui._gui.live_widget import Context, LiveWidget
from bayesgui._gui.widgets.fields import NumberGrid, Row
from bayesgui._gui.widgets.item_views import TickList, check_state, make_compact
from bayesgui._gui.widgets.layouts import checkbox, column, row
from bayesgui._gui.widgets.text import plain_label, tooltip
from bayesgui._study import edits
from bayesgui._wording import number

_Index = QModelIndex | QPersistentModelIndex
_Role, _Check = Qt.ItemDataRole, Qt.CheckState
_SCORE = "The larger, the better this feature alone separates the classes."


class FeatureDock(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.search = QLineEdit(placeholderText="Search features", clearButtonEnabled=True)
        self.search.setAccessibleName("Search features")
        self.search.textChanged.connect(self.schedule)
        caveat = "Picking from the ranking flatters the error, so the headline then allows for it."
        self.ranking = checkbox("Rank", lambda _: self.refresh(), f"{_SCORE} {caveat}")
        self.model, self.table = _FeatureModel(self), QTableView()
        self.table.setModel(self.model)
        make_compact(self.table, "Features")
        self.table.setShowGrid(False)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setHighlightSections(False)
        self.table.setColumnWidth(1, 60)
        self.top = NumberGrid(self._keep_best)
        caveat = "Untick only if these features were chosen before seeing these specimens."
        self.picked = checkbox("I picked these from the ranking", self._admit_picking, caveat)
        self.classes = TickList("Classes in use")
        self.classes.itemChanged.connect(self._use_class, Qt.ConnectionType.QueuedConnection)
        self._classes: object = None
        heading = plain_label("Classes in use", "Specimens of any other class are predicted.")
        self.setLayout(
            column(
                row(self.search, self.ranking), (self.table, 1), self.top, self.picked, heading, self.classes, margin=4
            )
        )
        self.document.replaced.connect(self._start_afresh)

    def refresh(self) -> None:
        study, results = self.document.study, self.live.results
        if results:
            self.model.scores = results.feature_scores
        self.model.refresh(self.search.text(), self.ranking.isChecked())
        self.table.setColumnHidden(1, not self.ranking.isChecked())
        tip = "Keep this many of the ticked features or, if no more are ticked, of all. The headline allows for it."
        self.top.show_rows({"top": Row("Keep the best", [study.selection.select_top], tip, "all that are ticked")})
        self.picked.setVisible(
            study.selection.select_top is None and (bool(study.selection.looked_at) or self.ranking.isChecked())
        )
        self.picked.setChecked(bool(study.selection.looked_at))
        if self._classes != study.classes:
            self._classes = study.classes
            self.classes.show_names(study.class_names, study.used_class_names)
            self.classes.setFixedHeight(min(len(study.classes), 4) * self.classes.sizeHintForRow(0) + 6)

    def toggle(self, feature: int) -> None:
        chosen = self.live.features
        chosen = [each for each in chosen if each != feature] if feature in chosen else sorted([*chosen, feature])
        self.document.attempt(
            "choose features", edits.pick_features, chosen, self.ranking.isChecked() or self.live.shows_markers
        )

    def _keep_best(self, key: str, place: int, count: int | None) -> None:
        if count is not None:
            self.document.apply(
                "keep the best features", edits.keep_best, count, features_of_the_run(self.document.study)
            )
        elif self.document.study.selection.select_top:
            self.document.apply("choose features", edits.pick_features, self.live.features, self.ranking.isChecked())

    def _admit_picking(self, picked: bool) -> None:
        self.document.attempt("say how features were chosen", edits.say_if_ranking_guided, picked)

    def _use_class(self, item: QListWidgetItem) -> None:
        self.document.attempt(
            "choose classes", edits.change_class, self.classes.row(item), used=item.checkState() == _Check.Checked
        )

    def _start_afresh(self) -> None:
        self.model.scores = None
        self.search.clear()
        self.ranking.setChecked(self.document.study.selection.select_top is not None)


class _FeatureModel(QAbstractTableModel):
    def __init__(self, dock: FeatureDock) -> None:
        super().__init__(dock)
        self._dock = dock
        self.scores: Vector | None = None
        self.shown: Indices = np.empty(0, int)
        self._names: list[str] = []
        self._used: set[int] = set()

    def refresh(self, search: str, by_rank: bool) -> None:
        self._names, self._used = self._dock.document.study.feature_names, set(self._dock.live.features)
        if self.scores is not None and len(self.scores) != len(self._names):
            self.scores = None
        shown = ranked(self.scores) if by_rank and self.scores is not None else np.arange(len(self._names))
        if search := search.strip().casefold():
            shown = shown[[search in self._names[each].casefold() for each in shown.tolist()]]
        if len(shown) and np.array_equal(shown, self.shown):
            self.dataChanged.emit(self.index(0, 0), self.index(len(shown) - 1, 1))
        else:
            self.beginResetModel()
            self.shown = shown
            self.endResetModel()

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        texts = {_Role.DisplayRole: ("Feature", "Score"), _Role.ToolTipRole: (None, tooltip(_SCORE))}
        return texts[_Role(role)][section] if role in texts and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | (
            Qt.ItemFlag.NoItemFlags if index.column() else Qt.ItemFlag.ItemIsUserCheckable
        )

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        feature = int(self.shown[index.row()])
        if index.column() == 1:
            return number(self.scores[feature], 3) if role == _Role.DisplayRole and self.scores is not None else None
        if role == _Role.CheckStateRole:
            return check_state(feature in self._used)
        if role == _Role.ToolTipRole and feature < len((study := self._dock.document.study).features):
            return tooltip(definition_of(study, feature))
        return self._names[feature] if role == _Role.DisplayRole else None

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        self._dock.toggle(int(self.shown[index.row()]))
        return True
