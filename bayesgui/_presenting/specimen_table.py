"""The specimens with their predictions, as a table that is read a column at a time, since it may be very long."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesgui._core.arrays import Indices, Mask, Vector
from bayesgui._fitting.matrix import matrix_of, missing_value
from bayesgui._fitting.prediction import FAR_OUTSIDE, Predictions
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study
from bayesgui._wording import estimated

_LEADING = ("Id", "Class")
_DERIVED = ("Predicted", "Probability", "Note", "Origin")
_ORIGINS = np.array([origin.name.lower() for origin in Origin], object)


@dataclass(frozen=True, eq=False)
class SpecimenTable:
    study: Study
    features: list[int]
    predictions: Predictions | None = None

    @property
    def headings(self) -> list[str]:
        return [*_LEADING, *(self.study.features[each].name for each in self.features), *_DERIVED]

    def cells(self, column: int, rows: Indices) -> NDArray[np.object_]:
        """Each is a number or a text."""
        specimens = self.study.specimens
        if (feature := self._feature_in(column)) is not None:
            return self._measurements(feature, rows)
        match self._heading_of(column):
            case "Id":
                return specimens.names[rows]
            case "Class":
                return _named(specimens.labels[rows], self.study.class_names)
            case "Predicted":
                return self._predicted(rows)
            case "Probability":
                return np.array([estimated(each, 0) if each >= 0 else "" for each in self._chances(rows)], object)
            case "Note":
                return self._notes(rows)
        return _ORIGINS[specimens.origins[rows]]

    def sorted_by(self, column: int, descending: bool) -> Indices:
        """Numbers, then texts, then blanks; or the reverse. Ties keep the order of collection."""
        rows, feature = np.arange(len(self.study.specimens)), self._feature_in(column)
        numbers = np.full(len(rows), np.nan)
        if feature is not None and not self.study.features[feature].categories:
            numbers = matrix_of(self.study, features=[feature])[:, 0]
        elif feature is None and self._heading_of(column) == "Probability":
            numbers = self._chances(rows)
        is_text = np.isnan(numbers)
        texts = list(map(str.casefold, self.cells(column, rows[is_text])))
        ranks = {text: rank if text else len(texts) for rank, text in enumerate(sorted(set(texts)))}
        keys = np.array([numbers, is_text])
        keys[0, is_text] = list(map(ranks.get, texts))
        return np.lexsort(-keys if descending else keys)

    def misclassified(self, rows: Indices) -> Mask:
        labels, predicted = self.study.specimens.labels[rows], self._predicted(rows)
        is_used = np.array([*(group.used for group in self.study.classes), False])[labels]
        return is_used & (predicted != "") & (predicted != _named(labels, self.study.class_names))

    def _feature_in(self, column: int) -> int | None:
        place = column - len(_LEADING)
        return self.features[place] if 0 <= place < len(self.features) else None

    def _heading_of(self, column: int) -> str:
        """Of a column that is no feature; a feature may have any name."""
        return (*_LEADING, *_DERIVED)[column if column < len(_LEADING) else column - len(self.features)]

    def _measurements(self, feature: int, rows: Indices) -> NDArray[np.object_]:
        study = self.study
        keys, values = study.specimens.keys[rows], matrix_of(study, rows, [feature])[:, 0]
        cells, worded = values.astype(object), np.isnan(values) | bool(study.features[feature].categories)
        pairs = zip(keys[worded].tolist(), values[worded].tolist(), strict=True)
        cells[worded] = [study.cell(key, feature, value) for key, value in pairs]
        return cells

    def _predicted(self, rows: Indices) -> NDArray[np.object_]:
        found = self.predictions
        return _named(found.labels[rows], found.class_names) if found else np.full(len(rows), "", object)

    def _chances(self, rows: Indices) -> Vector:
        found = self.predictions
        return found.probabilities[rows, found.labels[rows]] if found else np.full(len(rows), np.nan)

    def _notes(self, rows: Indices) -> NDArray[np.object_]:
        """From the least important, each overwriting the last."""
        specimens, features, found = self.study.specimens, np.array(self.features, int), self.predictions
        notes = np.where(self.misclassified(rows), "misclassified", "").astype(object)
        if found:
            notes[found.far_outside[rows] & (found.labels[rows] != NO_CLASS)] = FAR_OUTSIDE
        lacking = np.isnan(matrix_of(self.study, rows, features))
        if len(places := np.flatnonzero(lacking.any(axis=1))):
            firsts = features[lacking[places].argmax(axis=1)].tolist()
            cells = zip(specimens.keys[rows[places]].tolist(), firsts, strict=True)
            kinds = [(cell[1], specimens.odd_cells.get(cell)) for cell in cells]
            examples = dict(zip(kinds, rows[places].tolist(), strict=True))
            reasons = {kind: missing_value(self.study, row, features) for kind, row in examples.items()}
            notes[places] = [reasons[kind] for kind in kinds]
        exclusions = specimens.exclusions[rows]
        return np.where(exclusions != "", "excluded: " + exclusions, notes)


def _named(labels: Indices, names: list[str]) -> NDArray[np.object_]:
    return np.array([*names, ""], object)[labels]  # NO_CLASS takes the last
