"""A predictor's inputs: taking them from fitted recipes, and working out its features from any study's raw columns."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from bayesgui._core.arrays import Indices, Matrix
from bayesgui._preparing.measurements import Measurements
from bayesgui._preparing.recipes import Recipes, StoredRecipes
from bayesgui._study import formula
from bayesgui._study.predictor import Inputs
from bayesgui._study.preparation import Normalisation, Preparation, Selection
from bayesgui._study.references import redirected
from bayesgui._study.study import Study


def inputs_for(study: Study, recipes: Recipes, features: Indices) -> Inputs:
    """All that it takes to work out `features` for a new specimen."""
    preparation = structs.replace(study.preparation, normalisation=recipes.normalisation)
    needed = formula.with_inputs(features.tolist(), preparation.formulas).union(study.inputs_of(features))
    if preparation.fills_in:  # a gap is filled only in a specimen that has most of these
        needed.update(np.flatnonzero(Measurements.of(study).can_be_filled).tolist())
    if (normalisation := preparation.normalisation) and needed.intersection(normalisation.markers):
        needed.update([normalisation.by] if isinstance(normalisation.by, int) else (), normalisation.markers)
    positions = sorted(needed)
    return Inputs(
        columns=tuple(study.features[position] for position in positions),
        preparation=_among(preparation, positions),
        learnt=recipes.learnt(np.array(positions)),
        features=tuple(np.searchsorted(positions, features).tolist()),
    )


def prepared_values(inputs: Inputs, study: Study) -> Matrix:
    """The predictor's features for every row of `study`, whose columns are found by name."""
    positions, specimens = study.positions_of(column.name for column in inputs.columns), study.specimens
    places = {position: place for place, position in enumerate(positions)}
    odd_cells = {(key, places[at]): text for (key, at), text in specimens.odd_cells.items() if at in places}
    own_columns = Study(
        inputs.columns,
        study.classes,
        replace(specimens, values=specimens.values[:, positions], odd_cells=odd_cells),
        Selection(inputs.features),
        preparation=_with_later_statements(inputs.preparation, _among(study.preparation, positions)),
        reading=study.reading,
    )
    recipes = StoredRecipes(Measurements(own_columns, study.first_replicate), inputs.learnt)
    return recipes.transform(np.arange(len(specimens)), inputs.features)


def _among(preparation: Preparation, positions: list[int]) -> Preparation:
    """The recipes for just these features, numbered from 0."""
    return redirected(preparation, position={position: place for place, position in enumerate(positions)}.get)


def _with_later_statements(stored: Preparation, later: Preparation) -> Preparation:
    """A later table may bring a code or a word that the training specimens lacked. What was stored overrules it."""
    return structs.replace(
        stored,
        missing_codes=(*later.missing_codes, *stored.missing_codes),
        substitutes=(*later.substitutes, *stored.substitutes),
        treats_limits=stored.treats_limits or later.treats_limits,
    )


class RecipesUnderLock(Recipes):
    """A locked study's recipes. The classifier's own features have the values that its predictor gives them."""

    def __init__(self, study: Study, training_rows: Indices, inputs: Inputs) -> None:
        super().__init__(Measurements.of(study), training_rows)
        self._study, self._inputs = study, inputs

    @property
    def normalisation(self) -> Normalisation | None:
        own, stored = super().normalisation, self._inputs.preparation.normalisation
        return structs.replace(own, depth=stored.depth) if own and stored else own

    def refitted(self, training_rows: Indices) -> Recipes:
        return Recipes.fit(self._study, training_rows) if self._study.preparation.is_learnt else self

    def transform(self, rows: ArrayLike, features: ArrayLike) -> Matrix:
        rows, features = np.asarray(rows, int), np.asarray(features, int)
        values = super().transform(rows, features)
        for feature, column in self._locked_columns.items():
            values[:, features == feature] = column[rows, None]
        return values

    @cached_property
    def _locked_columns(self) -> dict[int, Matrix]:
        features = self._study.positions_of(self._inputs.feature_names)
        return dict(zip(features, prepared_values(self._inputs, self._study).T, strict=True))
