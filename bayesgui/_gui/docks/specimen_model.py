"""The specimens as a Qt table model. Its last row is blank, for typing a new specimen."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from bayesgui._assessing.results import Results
from bayesgui._core.arrays import Indices
from bayesgui._errors import InputError
from bayesgui._fitting.matrix import missing_value
from bayesgui._fitting.prediction import FAR_OUTSIDE
from bayesgui._formats.typed_cells import ID, LABEL, type_block
from bayesgui._gui import theme
from bayesgui._gui.live import LiveResults
from bayesgui._gui.widgets.text import tooltip
from bayesgui._limits import LIMITS
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._wording import estimated

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_DERIVED = ("Predicted", "Probability", "Note", "Origin")


class SpecimenModel(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self, live: LiveResults) -> None:
        super().__init__(live)
        self._live, self._document = live, live.document
        self.study = self._document.study
        self.order: Indices = np.empty(0, int)  # the specimen in each row
        self._sorting = -1, Qt.SortOrder.AscendingOrder
        self.last_entry_refused = False
        self.editable: list[int] = []  # what each of the first columns holds: ID, LABEL or a feature

    @property
    def is_current(self) -> bool:
        study = self._document.study
        return self.study.features == study.features and np.array_equal(self.study.specimens.keys, study.specimens.keys)

    def refresh(self) -> None:
        before, study = self.study.specimens.keys, self._document.study
        editable = [ID, LABEL, *self._live.features[: LIMITS["features in one model"]]]
        count, known = len(study.specimens), len(self.order)
        # Unless rows have gone, they keep their places, so that neither the cursor nor the sorting jumps.
        if editable == self.editable and known == len(before) and np.array_equal(study.specimens.keys[:known], before):
            self.study = study
            if count > known:
                self.beginInsertRows(QModelIndex(), known + 1, count)
                self.order = np.append(self.order, np.arange(known, count))
                self.endInsertRows()
            self.dataChanged.emit(self.index(0, 0), self.index(count, self.columnCount() - 1))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)
            self.headerDataChanged.emit(Qt.Orientation.Vertical, known, count)
            return
        self.beginResetModel()
        keys, kept = study.specimens.keys, before[self.order]
        self.order = np.searchsorted(keys, kept[np.isin(kept, keys)]) if np.isin(keys, kept).all() else np.arange(count)
        self.study, self.editable = study, editable
        self.endResetModel()
        if not np.isin(keys, kept).all() and 0 <= self._sorting[0] < self.columnCount():
            self.sort(*self._sorting)

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.order) + 1

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.editable) + len(_DERIVED)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.order[section] + 1) if section < len(self.order) else "+"
        return ["Id", "Class", *(self.study.features[each].name for each in self.editable[2:]), *_DERIVED][section]

    def flags(self, index: _Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsEditable if index.column() < len(self.editable) else usual

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if index.row() >= len(self.order):
            return None
        specimen = int(self.order[index.row()])
        if role in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole):
            value = self.cell(specimen, index.column())
            if isinstance(value, float):
                value = repr(value).removesuffix(".0") if role == _Role.EditRole else f"{value:.10g}"
            return tooltip(value) if role == _Role.ToolTipRole else value
        if role == _Role.ForegroundRole:
            if self.study.specimens.exclusions[specimen]:
                return theme.colour("muted")
            return theme.colour("bad") if self._is_misclassified(specimen) else None
        return None

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        self.last_entry_refused = False
        return str(value) != (self.data(index, _Role.EditRole) or "") and self.type_at(index, [[str(value)]], "type")

    def type_at(self, corner: _Index, texts: list[list[str]], what: str) -> bool:
        """Enter a block of text, all or nothing; rows past the end are new specimens."""
        if not self.is_current:  # these rows would now be other specimens
            return False
        rows, fields = self.order[corner.row() : corner.row() + len(texts)], self.editable[corner.column() :]
        try:
            self._document.apply(what, type_block, rows, fields, texts)
        except InputError as error:
            self.last_entry_refused = True
            self.refused.emit(str(error))
            return False
        self.refused.emit("")
        self.refresh()
        return True

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Only the view is sorted; the study keeps its order of collection."""
        self._sorting = column, order
        cells = [self._sort_key(each, column) if column >= 0 else (0, each) for each in range(len(self.order))]
        descending = order == Qt.SortOrder.DescendingOrder and column >= 0
        self.beginResetModel()
        self.order = np.array(sorted(range(len(cells)), key=cells.__getitem__, reverse=descending), int)
        self.endResetModel()

    def cell(self, specimen: int, column: int) -> str | float:
        study, specimens = self.study, self.study.specimens
        if column >= len(self.editable):
            return self._derived(specimen, _DERIVED[column - len(self.editable)])
        if (field := self.editable[column]) == ID:
            return specimens.names[specimen]
        if field == LABEL:
            return "" if specimens.labels[specimen] == NO_CLASS else study.classes[specimens.labels[specimen]].name
        return study.cell(int(specimens.keys[specimen]), field, float(specimens.values[specimen, field]))

    def _sort_key(self, specimen: int, column: int) -> tuple[int, Any]:
        if column == len(self.editable) + _DERIVED.index("Probability") and (found := self._prediction(specimen)):
            return 0, found[1]
        value = self.cell(specimen, column)
        return (0, value) if isinstance(value, float) else (1 + (not value), value.casefold())

    def _prediction(self, specimen: int) -> tuple[str, float, bool] | None:
        """Nothing while the results are for another study."""
        results = self._live.results
        found = results.predictions if isinstance(results, Results) else None
        if (
            not found
            or self.study.specimens is not self._document.study.specimens
            or found.labels[specimen] == NO_CLASS
        ):
            return None
        label = found.labels[specimen]
        return found.class_names[label], found.probabilities[specimen, label], found.far_outside[specimen]

    def _is_misclassified(self, specimen: int) -> bool:
        label, found = self.study.specimens.labels[specimen], self._prediction(specimen)
        return bool(
            found
            and label != NO_CLASS
            and self.study.classes[label].used
            and found[0] != self.study.classes[label].name
        )

    def _derived(self, specimen: int, heading: str) -> str:
        specimens, found = self.study.specimens, self._prediction(specimen)
        if heading == "Origin":
            return Origin(specimens.origins[specimen]).name.lower()
        if heading == "Predicted":
            return found[0] if found else ""
        if heading != "Note":
            return estimated(found[1], 0) if found else ""
        if specimens.exclusions[specimen]:
            return f"excluded: {specimens.exclusions[specimen]}"
        if np.isnan(specimens.values[specimen, features := np.array(self.editable[2:], int)]).any():
            return missing_value(self.study, specimen, features)
        if found and found[2]:
            return FAR_OUTSIDE
        return "misclassified" if self._is_misclassified(specimen) else ""
