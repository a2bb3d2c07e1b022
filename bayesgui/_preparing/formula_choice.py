"""A formula that was written after seeing results is a choice among all like it, and is chosen again in resampling."""

from dataclasses import replace
from itertools import permutations

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.marker_statistics import SortedColumns, rank_scores, ranked
from bayesgui._preparing.matrix import eligible_rows, matrix_of, recipes_of
from bayesgui._preparing.recipes import Recipes
from bayesgui._study import formula
from bayesgui._study.study import Study

_BEST_MARKERS = {2: 20, 3: 7}  # that can be a formula's inputs, by their number; so there are at most 380 formulas


def rederived(study: Study, rows: Indices, recipes: Recipes) -> Study:
    """The study with each such formula replaced by the one that ranks as high on `rows`, which fitted `recipes`."""
    formulas = dict(study.preparation.formulas)
    for feature, place in study.once(_places).items():
        alike, scores = _formulas_alike(study, formulas[feature], rows, recipes)
        formulas[feature] = alike[ranked(scores)[min(place, len(alike) - 1)]]
    if formulas == study.preparation.formulas:
        return study
    return replace(study, preparation=structs.replace(study.preparation, formulas=formulas))


def _places(study: Study) -> dict[int, int]:
    """For each such formula, how many like it separate the classes better."""
    chosen, places = set(study.selection.looked_at).intersection(study.used_features), {}
    for feature, text in study.preparation.formulas.items():
        inputs = formula.inputs_of(text)
        if feature in chosen and len(inputs) in _BEST_MARKERS and set(inputs) < set(study.markers):
            rows = eligible_rows(study)
            (own,) = _scores(study, matrix_of(study, rows, [feature]), rows)
            places[feature] = int(np.sum(_formulas_alike(study, text, rows, recipes_of(study))[1] > own + 1e-9))
    return places


def _formulas_alike(study: Study, text: str, rows: Indices, recipes: Recipes) -> tuple[list[str], Vector]:
    """The formula with other markers as its inputs, in every way; and each one's score on `rows`."""
    inputs, markers = formula.inputs_of(text), np.array(study.markers)
    values = recipes.transform(rows, markers)
    best = ranked(_scores(study, values, rows))[: _BEST_MARKERS[len(inputs)]]
    choices = np.array(list(permutations(best.tolist(), len(inputs))))
    derived = formula.evaluate(text, {feature: values[:, choices[:, place]] for place, feature in enumerate(inputs)})
    alike = [
        formula.renumbered(text, dict(zip(inputs, choice, strict=True)).__getitem__)
        for choice in markers[choices].tolist()
    ]
    return alike, _scores(study, derived, rows)


def _scores(study: Study, values: Matrix, rows: Indices) -> Vector:
    labels, once = study.specimens.labels[rows], np.ones_like(rows)
    return np.concatenate([rank_scores(block, labels, once) for block in SortedColumns.in_blocks(values)])
