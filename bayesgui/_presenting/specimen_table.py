"""The specimens with their predictions, as a table that is read a column at a time, since it may be very long."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bayesgui._core.arrays import Indices, Mask, Vector
from bayesgui._preparing.fates import known_classes
from bayesgui._preparing.left_out import FILTERED_OUT
from bayesgui._preparing.matrix import matrix_of, raw_matrix_of, why_missing
from bayesgui._preparing.recipe_steps import title_of
from bayesgui._presenting.gap_words import advice_words
from bayesgui._study.column_list import natural_order
from bayesgui._study.follow_up import Followed
from bayesgui._study.predictor import FAR_OUTSIDE, INDETERMINATE, UNSEEN_LEVEL, Predictions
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
    texts: tuple[str, ...] = ()  # to show, beside those of the subject and the batch

    @property
    def headings(self) -> list[str]:
        names = self.study.feature_names
        analysed = [f"{title_of(self.study, each)}, as analysed" for each in self._prepared]
        return [*_LEADING, *(names[each] for each in self.features), *analysed, *self._texts, *_DERIVED]

    @cached_property
    def _prepared(self) -> list[int]:
        """The features whose analysed values stand beside the measured ones."""
        needed, derived = self.study.once(_needed_features), self.study.preparation.formulas
        if not self.study.is_prepared:
            return []
        measured = (each for each in self.features if each in needed and each not in derived)
        return [each for each in measured if self.study.features[each].is_numeric]

    @cached_property
    def _texts(self) -> list[str]:
        settings, reading = self.study.settings, self.study.reading
        names = dict.fromkeys([*settings.subject_columns, settings.batch_column or "", *self.texts])
        return [
            name
            for name in names
            if name in self.study.specimens.texts and name not in (reading.id_column, reading.label)
        ]

    def cells(self, column: int, rows: Indices) -> NDArray[np.object_]:
        """The cells of one column at `rows`, each a number or a text."""
        specimens = self.study.specimens
        if (feature := self._feature_in(column)) is not None:
            return self._measurements(feature, rows, self._numbers(column, feature, rows))
        if 0 <= (place := column - len(_LEADING) - len(self.features) - len(self._prepared)) < len(self._texts):
            return specimens.text(self._texts[place])[rows]
        match self._heading_of(column):
            case "Id":
                return specimens.names[rows]
            case "Class":
                return _named(specimens.labels[rows], self.study.class_names)
            case "Predicted":
                return self._predicted(rows)
            case "Probability":
                return np.array([estimated(each, 0) if each >= 0 else "" for each in self._probabilities(rows)], object)
            case "Note":
                return self._notes(rows)
        return _ORIGINS[specimens.origins[rows]]

    def sorted_by(self, column: int, descending: bool) -> Indices:
        """The rows in order: numbers, then texts, then blanks; or the reverse. Ties keep the order of collection."""
        rows, feature = np.arange(len(self.study.specimens)), self._feature_in(column)
        numbers = np.full(len(rows), np.nan)
        if feature is not None and self.study.features[feature].has_order:
            numbers = self._numbers(column, feature, rows)
        elif feature is None and self._heading_of(column) == "Probability":
            numbers = self._probabilities(rows)
        is_text = np.isnan(numbers)
        texts = list(map(str.casefold, self.cells(column, rows[is_text])))
        ranks = {text: rank if text else len(texts) for rank, text in enumerate(sorted(set(texts), key=natural_order))}
        keys = np.array([numbers, is_text])
        keys[0, is_text] = list(map(ranks.get, texts))
        return np.lexsort(-keys if descending else keys)

    def misclassified(self, rows: Indices) -> Mask:
        labels, predicted = self.study.once(known_classes)[rows], self._predicted(rows)
        is_used = np.array([*(group.used for group in self.study.classes), False])[labels]
        is_called = ~np.isin(predicted, ["", INDETERMINATE])
        return is_used & is_called & (predicted != _named(labels, self.study.class_names))

    def _feature_in(self, column: int) -> int | None:
        place, features = column - len(_LEADING), [*self.features, *self._prepared]
        return features[place] if 0 <= place < len(features) else None

    def _heading_of(self, column: int) -> str:
        """The heading of a column that every table has. It is empty for the others, which may have any name."""
        place = column - len(_LEADING) - len(self.features) - len(self._prepared) - len(self._texts)
        return _LEADING[column] if column < len(_LEADING) else _DERIVED[place] if place >= 0 else ""

    def _numbers(self, column: int, feature: int, rows: Indices) -> Vector:
        is_typed = column < len(_LEADING) + len(self.features) and feature not in self.study.preparation.formulas
        return (raw_matrix_of if is_typed else matrix_of)(self.study, rows, [feature])[:, 0]

    def _measurements(self, feature: int, rows: Indices, values: Vector) -> NDArray[np.object_]:
        study, keys = self.study, self.study.specimens.keys[rows]
        cells, is_text = values.astype(object), np.isnan(values) | bool(study.features[feature].levels)
        pairs = zip(keys[is_text].tolist(), values[is_text].tolist(), strict=True)
        cells[is_text] = [study.cell(key, feature, value) for key, value in pairs]
        return cells

    def _predicted(self, rows: Indices) -> NDArray[np.object_]:
        found = self.predictions
        return _named(found.calls[rows], found.call_names) if found else np.full(len(rows), "", object)

    def _probabilities(self, rows: Indices) -> Vector:
        found = self.predictions
        return found.chances_of_calls(rows) if found else np.full(len(rows), np.nan)

    def _notes(self, rows: Indices) -> NDArray[np.object_]:
        """Each row's most important note. They are written from the least important, each overwriting the last."""
        specimens, found, in_use = self.study.specimens, self.predictions, self.study.once(_needed_features)
        features = np.array([each for each in self.features if each in in_use], int)
        notes = np.where(self.study.is_first_replicate[rows], "", "a replicate").astype(object)
        notes[self.misclassified(rows)] = "misclassified"
        if found:
            notes[found.far_outside[rows] & (found.labels[rows] != NO_CLASS)] = FAR_OUTSIDE
            notes[found.has_unseen_level[rows]] = UNSEEN_LEVEL
        lacking = np.isnan(matrix_of(self.study, rows, features))
        if found:
            is_called = found.labels[rows] != NO_CLASS
            lacking[is_called] = False
            for place in np.flatnonzero(is_called & found.is_lacking[rows].any(axis=1)):
                notes[place] = "; ".join(filter(None, [notes[place], advice_words(found, rows[place])]))
        if len(places := np.flatnonzero(lacking.any(axis=1))):
            firsts = features[lacking[places].argmax(axis=1)].tolist()
            cells = zip(specimens.keys[rows[places]].tolist(), firsts, strict=True)
            # With recipes, rows that lack one feature may do so for different reasons.
            kinds = [cell if self.study.is_prepared else (cell[1], specimens.odd_cells.get(cell)) for cell in cells]
            examples = dict(zip(kinds, rows[places].tolist(), strict=True))
            reasons = {kind: why_missing(self.study, row, features) for kind, row in examples.items()}
            notes[places] = [reasons[kind] for kind in kinds]
        parts = {"test file": specimens.is_test, "validation": self.study.is_held_out, "pilot": self.study.is_pilot}
        if followed := self.study.once(Followed.of):
            parts |= {
                "fate unknown": followed.is_lost,
                "event after the horizon": followed.had_event & (followed.times > followed.horizon),
            }
        for part, is_in_it in parts.items():
            notes = np.where(is_in_it[rows], np.where(notes == "", part, f"{part}; " + notes), notes)
        notes, exclusions = np.where(self.study.is_kept[rows], notes, FILTERED_OUT), specimens.exclusions[rows]
        return np.where(exclusions != "", "excluded: " + exclusions, notes)


def _needed_features(study: Study) -> set[int]:
    """The features that the classifier rests on; any others are only on show."""
    return {*study.used_features, *study.inputs_of(study.used_features)}


def _named(labels: Indices, names: list[str]) -> NDArray[np.object_]:
    return np.array([*names, ""], object)[labels]  # NO_CLASS takes the last
