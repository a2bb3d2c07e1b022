"""The part of a study that is analysed: which specimens, classes and features, and why the others are left out."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.ranking import ranked, separation_scores
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._fitting.classifiers import Fitted, fit_classifier
from bayesgui._fitting.model import Model, cost_matrix
from bayesgui._study import edits
from bayesgui._study.settings import ClassifierName
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import listed

_CONTROL_NAME = re.compile(r"controls?|ctrl|normal|healthy|benign|neg(ative)?|no|none|placebo|wt|wild.?type", re.I)


@dataclass(frozen=True)
class Skipped:
    row: int
    title: str
    reason: str
    to_predict: bool


@dataclass(frozen=True, eq=False)
class Selection:
    """How the features were chosen on these same specimens, so that resampling can choose again."""

    candidates: Indices  # features of the study
    ranks: Indices  # the places in their ranking that were taken, from 0

    def choose(self, study: Study, rows: Indices) -> Indices:
        specimens = study.specimens
        scores = separation_scores(specimens.values[np.ix_(rows, self.candidates)], specimens.labels[rows])
        return self.candidates[ranked(scores)[self.ranks]]


@dataclass(frozen=True, eq=False)
class Sample:
    study: Study
    rows: Indices  # specimens of the study, in the order of collection
    classes: Indices  # classes of the study; `labels` are positions in this
    features: Indices
    selection: Selection | None = None

    @classmethod
    def of(cls, study: Study) -> Self:
        """Always succeeds; `model` says if it is too little to analyse."""
        rows = eligible_rows(study)
        selection = _selection(study, rows)
        features = np.array(study.used_features, int)
        if selection and study.settings.select_top:
            features = selection.choose(study, rows)
        rows = rows[complete_rows(study, features)[rows]]
        return cls(study, rows, np.unique(study.specimens.labels[rows]), features, selection)

    def part(self, positions: Indices) -> Self:
        """The sample that some of these specimens would have made by themselves, choice of features included."""
        rows = self.rows[positions]
        if not self.selection:
            return type(self)(self.study, rows, self.classes, self.features)
        features = self.selection.choose(self.study, rows)
        study, prior = self.study, self.study.settings.prior
        if prior.features and not {study.features[index].name for index in features} <= set(prior.features):
            study = edits.use_preset(study, "automatic")  # the stated prior says nothing of these features
        return type(self)(study, rows[complete_rows(study, features)[rows]], self.classes, features)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def points(self) -> Matrix:
        return self.values_of(self.rows)

    @cached_property
    def labels(self) -> Indices:
        return np.searchsorted(self.classes, self.study.specimens.labels[self.rows])

    @property
    def keys(self) -> Indices:
        return self.study.specimens.keys[self.rows]

    @property
    def class_names(self) -> list[str]:
        return [self.study.classes[index].name for index in self.classes]

    @property
    def feature_names(self) -> list[str]:
        return [self.study.features[index].name for index in self.features]

    @property
    def costs(self) -> Matrix | None:
        return cost_matrix(self.study.settings.costs, self.class_names)

    @property
    def positive(self) -> int:
        return positive_position(self.class_names, self.study.settings.positive_class)

    @cached_property
    def model(self) -> Model:
        if not len(self.features):
            raise InputError("No feature is in use. Choose at least one.")
        if not len(self):
            raise InputError(self._why_empty())
        if len(self.classes) < 2:
            raise InputError(f"All specimens are '{self.class_names[0]}'. Add a second class.")
        features = [self.study.features[index] for index in self.features]
        return Model.fit(self.study.settings.prior, self.class_names, features, self.points, self.labels)

    def fit(self, name: ClassifierName) -> Fitted:
        return fit_classifier(name, self.model, self.study.settings.tuning, self.costs)

    def values_of(self, rows: Indices) -> Matrix:
        return self.study.specimens.values[np.ix_(rows, self.features)]

    def skipped(self) -> tuple[Skipped, ...]:
        specimens, unknown = self.study.specimens, rows_to_predict(self.study)
        return tuple(
            Skipped(
                int(specimens.rows[row] or row + 1), specimens.title(row), self._reason_to_skip(row), bool(unknown[row])
            )
            for row in np.setdiff1d(np.arange(len(specimens)), self.rows).tolist()
        )

    def _why_empty(self) -> str:
        if not len(self.study.specimens):
            return "There are no specimens yet. Click on the plot to add some, or open a spreadsheet."
        if not len(rows := eligible_rows(self.study)):
            return "No specimen is of a class in use. Give them classes, or choose the classes to compare."
        lacking = np.isnan(self.values_of(rows)).sum(axis=0)
        worst = listed([self.feature_names[column] for column in np.flatnonzero(lacking == lacking.max())], 4)
        return Advice(
            f"No specimen has a number for every feature in use; {lacking.max():,} of {len(rows):,} lack {worst}. "
            "Use fewer features, or substitute for cells such as <LOD.",
            Remedy.SUBSTITUTE,
        )

    def _reason_to_skip(self, row: int) -> str:
        specimens = self.study.specimens
        if specimens.exclusions[row]:
            return f"excluded: {specimens.exclusions[row]}"
        if specimens.labels[row] == NO_CLASS:
            return "it has no class, so it is predicted"
        if not (group := self.study.classes[specimens.labels[row]]).used:
            return f"the class '{group.name}' is not in use"
        return missing_value(self.study, row, self.features)


def positive_position(class_names: list[str], chosen: str | None) -> int:
    """The class that the user chose, or else the last that is not named like a control group."""
    if chosen in class_names:
        return class_names.index(chosen)
    cases = [position for position, name in enumerate(class_names) if not _CONTROL_NAME.fullmatch(name)]
    return cases[-1] if cases else len(class_names) - 1


def missing_value(study: Study, row: int, features: Indices) -> str:
    """Names the first of `features` that a specimen lacks."""
    specimens = study.specimens
    feature = int(features[np.isnan(specimens.values[row, features]).argmax()])
    text = specimens.odd_cells.get((int(specimens.keys[row]), feature))
    return f"{study.features[feature].name} is " + ("missing" if text is None else f"'{text}'")


def eligible_rows(study: Study) -> Indices:
    """Specimens of the classes in use that the user has not excluded."""
    return np.flatnonzero(~rows_to_predict(study) & (study.specimens.exclusions == ""))


def rows_to_predict(study: Study) -> Mask:
    used = [index for index, group in enumerate(study.classes) if group.used]
    return ~np.isin(study.specimens.labels, used) & (study.specimens.exclusions == "")


def complete_rows(study: Study, features: Indices) -> Mask:
    return np.isnan(study.specimens.values[:, features]).sum(axis=1) == 0


def numeric_features(study: Study) -> Indices:
    return np.array([index for index, feature in enumerate(study.features) if not feature.categories], int)


def feature_scores(study: Study) -> Vector:
    """The separation score of every feature of the study; 0 for a categorical one."""
    rows, features, scores = eligible_rows(study), numeric_features(study), np.zeros(len(study.features))
    scores[features] = separation_scores(study.specimens.values[np.ix_(rows, features)], study.specimens.labels[rows])
    return scores


def _selection(study: Study, rows: Indices) -> Selection | None:
    settings, used = study.settings, np.array(study.used_features, int)
    if settings.select_top and settings.select_top < len(used):
        return Selection(used, np.arange(settings.select_top))
    if settings.picked_from_ranking and not settings.select_top and len(rows):
        candidates = np.union1d(numeric_features(study), used)
        if len(used) < len(candidates):
            order = Selection(candidates, np.arange(len(candidates))).choose(study, rows)
            return Selection(candidates, np.flatnonzero(np.isin(order, used)))
    return None
