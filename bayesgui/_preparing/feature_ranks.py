"""Ranks features, and records a selection as places in the ranking so that each resample can select again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector, order_by_values, random_stream
from bayesgui._core.marker_statistics import (
    SortedColumns,
    anova_scores,
    rank_powers,
    rank_scores,
    ranked,
    rough_rank_scores,
)
from bayesgui._core.shrinkage import least_redundant, losses_by_size
from bayesgui._jobs import Pausing
from bayesgui._preparing.matrix import eligible_rows, matrix_of, recipes_of, subjects_of
from bayesgui._preparing.recipes import Recipes
from bayesgui._study.preparation import PANEL_SIZES
from bayesgui._study.study import Study

HALVES = 40  # in which a choice is repeated, to see how stable it is
_INNER_FOLDS = 5
_LEAST_COMPLETE = 0.8  # of the specimens must have a feature, if those that lack it are to be left out
_SHORTLIST, _DEEPEST = 300, 50
_TOLERANCE = 0.5  # standard errors by which a smaller panel may seem worse


class Ranking:
    """Some features of a study, ready to be ranked on any of its eligible rows."""

    def __init__(self, study: Study, candidates: Indices) -> None:
        self.study, self._rows, self.candidates = study, eligible_rows(study), candidates
        self._least_share = _LEAST_COMPLETE if study.preparation.complete_only else 0
        self._orders: dict[int, Indices] = {}  # every classifier meets the same folds
        self._unlike_orders: dict[int, Indices] = {}

    def best_first(self, rows: Indices, recipes: Recipes, depth: int | None = None) -> Indices:
        """The candidates, or at least the first `depth`, from best to worst on `rows`, which fitted `recipes`."""
        if len(self._orders.get(key := hash(rows.tobytes()), ())) < min(depth or np.inf, len(self.candidates)):
            is_few = depth and depth <= _DEEPEST and len(self.candidates) > 4 * _SHORTLIST
            order = self._from_a_shortlist(rows, recipes, depth or 0) if is_few else None
            if order is None:
                order = self._ordered(rows, recipes, self.candidates, self.scores(rows, recipes))
            self._orders[key] = order
        return self._orders[key]

    def unlike_first(self, rows: Indices, recipes: Recipes) -> Indices:
        """The best few, each discounted for what the ones before it already say."""
        if (key := hash(rows.tobytes())) not in self._unlike_orders:
            best = self.best_first(rows, recipes, _DEEPEST)[:_DEEPEST]
            order = least_redundant(recipes.transform(rows, best), self.study.specimens.labels[rows])
            self._unlike_orders[key] = best[order]
        return self._unlike_orders[key]

    def _from_a_shortlist(self, rows: Indices, recipes: Recipes, depth: int) -> Indices | None:
        """The best few, without ranking every candidate afresh. None unless they are well clear of the list's end.

        The whole sample's ranks only draw up the shortlist, by these rows' classes. Their own values then rank it.
        """
        labels, times = self._labels_and_times(rows)
        rough = rough_rank_scores(self._rank_powers, labels, times, self._least_share)
        # Unless a fold's recipes change its values, the rough order is close, and a shorter list will do.
        kept = _DEEPEST if self.study.preparation.is_learnt else max(depth, _DEEPEST // 3)
        shortlist = self.candidates[ranked(rough, _SHORTLIST * kept // _DEEPEST)]
        scores = self._fresh_scores(rows, recipes, features := np.sort(shortlist))
        best = self._ordered(rows, recipes, features, scores)[:kept]
        first_half = set(shortlist[: len(shortlist) // 2].tolist())
        is_clear = first_half.issuperset(best.tolist()) and np.sum(scores == scores.max()) < kept
        return best if is_clear else None

    def _ordered(self, rows: Indices, recipes: Recipes, features: Indices, scores: Vector) -> Indices:
        order, tied = ranked(scores), np.count_nonzero(scores == scores.max(initial=0))
        if tied > 1:  # ranks cannot tell one perfect marker from another
            order[:tied] = order[ranked(self._anova_scores(rows, recipes, features[order[:tied]]))]
        return features[order]

    def scores(self, rows: Indices, recipes: Recipes) -> Vector:
        if not len(self.candidates):
            return np.empty(0)
        if self.study.preparation.is_learnt:  # other rows give other values, so one sorting cannot serve
            return self._fresh_scores(rows, recipes, self.candidates)
        labels, times = self._labels_and_times(rows)
        return np.concatenate([rank_scores(block, labels, times, self._least_share) for block in self._blocks])

    def _fresh_scores(self, rows: Indices, recipes: Recipes, features: Indices) -> Vector:
        blocks, labels = SortedColumns.in_blocks(recipes.transform(rows, features)), self.study.specimens.labels[rows]
        return np.concatenate([rank_scores(each, labels, np.ones_like(rows), self._least_share) for each in blocks])

    def _labels_and_times(self, rows: Indices) -> tuple[Indices, Indices]:
        """Of every eligible row: its class, and how often it is among `rows`."""
        specimens = self.study.specimens
        return specimens.labels[self._rows], np.bincount(rows, minlength=len(specimens))[self._rows]

    def _anova_scores(self, rows: Indices, recipes: Recipes, features: Indices) -> Vector:
        return anova_scores(recipes.transform(rows, features), self.study.specimens.labels[rows], self._least_share)

    @cached_property
    def _rank_powers(self) -> Matrix:
        # Only recipes that learn nothing need the sorted blocks again.
        blocks = self._sorted() if self.study.preparation.is_learnt else self._blocks
        return np.concatenate(list(map(rank_powers, blocks)), axis=2)

    @cached_property
    def _blocks(self) -> list[SortedColumns]:
        return list(self._sorted())

    def _sorted(self) -> Iterator[SortedColumns]:
        return SortedColumns.in_blocks(matrix_of(self.study, self._rows, self.candidates))


@dataclass(frozen=True, eq=False)
class Ranks:
    """A feature selection as places in a ranking, which `choose` repeats on other rows."""

    ranking: Ranking
    places: Indices  # those that were taken, from 0
    chooses_size: bool = False  # only the first few of them are, as many as cross-validation finds worth keeping
    skips_alike: bool = False

    @property
    def candidates(self) -> Indices:
        return self.ranking.candidates

    @property
    def _depth(self) -> int:
        return int(self.places.max(initial=0)) + 1

    def first(self, count: int) -> Self:
        """The choice of exactly the first `count` of these places."""
        return replace(self, places=self.places[:count], chooses_size=False)

    def choose(self, rows: Indices, recipes: Recipes) -> Indices:
        features = self._taken(rows, recipes)
        return features[: self._size_worth_keeping(rows, recipes, features)] if self.chooses_size else features

    def _taken(self, rows: Indices, recipes: Recipes) -> Indices:
        if self.skips_alike:
            return self.ranking.unlike_first(rows, recipes)[self.places]
        return self.ranking.best_first(rows, recipes, self._depth)[self.places]

    def _size_worth_keeping(self, rows: Indices, recipes: Recipes, features: Indices) -> int:
        """The fewest whose held-out loss is all but the least. Each fold ranks afresh."""
        study = self.ranking.study
        labels, subjects = study.specimens.labels, subjects_of(study, rows)
        if len(np.unique(labels[rows])) < 2:
            return 1
        order = order_by_values(subjects, labels[rows], recipes.transform(rows, features))
        folds = order.argsort()[subjects] % _INNER_FOLDS
        sizes, losses = sorted({min(size, len(features)) for size in PANEL_SIZES}), []
        for fold in np.unique(folds):
            training, testing = rows[folds != fold], rows[folds == fold]
            if len(np.unique(labels[training])) < len(np.unique(labels[rows])):
                return 1
            own = recipes.refitted(training)
            best = self._taken(training, own)
            old, new = (own.transform(each, best) for each in (training, testing))
            losses.append(losses_by_size(old, labels[training], new, labels[testing], sizes))
        by_size = np.hstack(losses)
        excess = by_size - by_size[by_size.mean(axis=1).argmin()]
        errors = excess.std(axis=1) / np.sqrt(len(rows))
        return sizes[int(np.argmax(excess.mean(axis=1) <= _TOLERANCE * errors))]


def chosen_features(
    study: Study, recipes: Recipes, ranking_type: type[Ranking] = Ranking
) -> tuple[Indices, Ranks | None]:
    """The features of the model, and their ranks if they were selected using the specimens' data."""
    selection, used = study.selection, np.array(study.used_features, int)
    if not selection.is_learnt:
        return used, None
    rows = eligible_rows(study)
    if selection.skips_alike:
        taken = small_panel(study, ranking_type).first(selection.size)
        ranks = replace(taken, chooses_size=True)  # never more, or the estimate would be that of a larger panel
        return (ranks if selection.chooses_size else taken).choose(rows, recipes), ranks
    ranking = ranking_type(study, np.array(selection.candidates, int))
    places = np.flatnonzero(np.isin(ranking.best_first(rows, recipes), used))[: selection.size]
    ranks = Ranks(ranking, places, selection.chooses_size)
    is_whole = selection.size == len(used) and not selection.chooses_size
    return used if is_whole else ranks.choose(rows, recipes), ranks


def feature_scores(study: Study) -> Vector:
    """The separation score of every feature of the study; NaN for one that is not ranked."""
    scores, features = np.full(len(study.features), np.nan), np.array(study.ranked_features, int)
    scores[features] = Ranking(study, features).scores(eligible_rows(study), recipes_of(study))
    return scores


def small_panel(study: Study, ranking_type: type[Ranking] = Ranking) -> Ranks:
    """How a fold chooses a small panel among the study's candidates."""
    candidates = np.array(study.selection.candidates, int)
    return Ranks(ranking_type(study, candidates), np.arange(min(PANEL_SIZES[-1], len(candidates))), True, True)


def chosen_shares(study: Study) -> Pausing[Vector | None]:
    """For each feature, the share of random halves of the subjects in which the study's choice takes it.

    Folds share too many specimens, and would make luck look stable.
    """
    recipes, rows = recipes_of(study), eligible_rows(study)
    features, ranks = chosen_features(study, recipes)
    if ranks is None:
        return None
    ranks = ranks.first(len(features))
    subjects, labels = subjects_of(study, rows), study.specimens.labels[rows]
    order = order_by_values(subjects, labels, recipes.transform(rows, ranks.candidates[:_DEEPEST]))
    strata, rng = np.bincount(subjects, 2.0**labels)[order], random_stream(study.settings.seed, "stability")
    counts = np.zeros(len(study.features))
    for _ in range(HALVES // 2):
        sides = order[np.lexsort([rng.random(len(order)), strata])].argsort()[subjects] % 2
        for half in (rows[sides == 0], rows[sides == 1]):
            counts[ranks.choose(half, recipes.refitted(half))] += 1
            yield None
    return counts / HALVES
