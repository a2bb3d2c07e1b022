"""A choice of features as places in their ranking, so that resampling can choose again."""

from dataclasses import dataclass, field

import numpy as np

from bayesgui._core.arrays import Indices, Vector
from bayesgui._core.ranking import ranked, separation_scores
from bayesgui._fitting.matrix import eligible_rows, matrix_of
from bayesgui._study.study import Study


@dataclass(frozen=True, eq=False)
class Ranks:
    candidates: Indices  # features of the study
    places: Indices  # those in the ranking that were taken, from 0
    _chosen: dict[int, Indices] = field(default_factory=dict)  # every classifier meets the same folds

    def choose(self, study: Study, rows: Indices) -> Indices:
        if (key := hash(rows.tobytes())) not in self._chosen:
            self._chosen[key] = _best_first(study, rows, self.candidates)[self.places]
        return self._chosen[key]


def chosen_features(study: Study, rows: Indices) -> tuple[Indices, Ranks | None]:
    """The features of the model, and their ranks if these specimens had a say in the choice."""
    selection, used = study.selection, np.array(study.used_features, int)
    if not selection.is_learnt:
        return used, None
    candidates = np.array(selection.candidates, int)
    order = _best_first(study, rows, candidates)
    places = np.flatnonzero(np.isin(order, used))[: selection.size]
    return order[places] if selection.size < len(used) else used, Ranks(candidates, places)


def feature_scores(study: Study) -> Vector:
    """The separation score of every feature of the study; 0 for a categorical one."""
    scores, numeric = np.zeros(len(study.features)), np.array(study.numeric_features, int)
    scores[numeric] = _scores(study, eligible_rows(study), numeric)
    return scores


def _best_first(study: Study, rows: Indices, features: Indices) -> Indices:
    return features[ranked(_scores(study, rows, features))]


def _scores(study: Study, rows: Indices, features: Indices) -> Vector:
    return separation_scores(matrix_of(study, rows, features), study.specimens.labels[rows])
