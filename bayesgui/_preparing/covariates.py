"""Covariates as numbers, whether the study stores them as features or as text."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Vector
from bayesgui._preparing.matrix import batches_of, matrix_of, recipes_of
from bayesgui._preparing.measurements import Measurements
from bayesgui._study.column_list import ListedColumn, cells_of, columns_named, holds_numbers, read_cells
from bayesgui._study.columns import Column
from bayesgui._study.covariate_edits import covariate_names
from bayesgui._study.study import Study, cell_text

MOST_COVARIATES = 100
_MOST_CODES, _FEWEST_PER_CODE = 6, 3


class Covariate(NamedTuple):
    name: str
    values: Vector  # for each row of the study; NaN where it is not known, as nothing is filled in
    levels: tuple[str, ...]  # if there are any, `values` are positions among them
    is_categorical: bool  # its levels have no order
    unread: tuple[str, ...] = ()  # cells that are no number, among numbers; they count as not known
    numbers: Vector | None = None  # as written, if its levels are whole numbers


def covariates_of(study: Study) -> dict[str, Covariate]:
    """The study's covariates by name: all that the user has named, and the first `MOST_COVARIATES` of the rest."""
    return study.once(_covariates)


def _covariates(study: Study) -> dict[str, Covariate]:
    settings = study.settings
    named = {*(settings.adjust_for or ()), *(each.column for each in settings.subgroups)}
    names = [name for at, name in enumerate(covariate_names(study)) if at < MOST_COVARIATES or name in named]
    return {column.name: read_covariate(study, column) for column in columns_named(study, names)}


def read_covariate(study: Study, column: ListedColumn) -> Covariate:
    if column.role == "class":
        labels = study.specimens.labels
        return Covariate(column.name, np.where(labels < 0, np.nan, labels), tuple(study.class_names), True)
    return _with_codes_as_levels(_read(study, column))


def _read(study: Study, column: ListedColumn) -> Covariate:
    if column.role == "batch":
        names, batches = batches_of(study, np.arange(len(study.specimens)))
        return Covariate(column.name, np.where(batches < 0, np.nan, batches), tuple(names), True)
    if column.feature is None:
        cells = cells_of(study, column)
        feature = Column(column.name) if holds_numbers(cells) else Column(column.name, kind="categories")
        feature, values, _ = read_cells(cells, feature, ".")
        is_read = np.isfinite(values)
        unread = tuple(dict.fromkeys(filter(None, compress(cells, ~is_read))))
        values = np.where(is_read, values, np.nan)[study.first_replicate]
        return Covariate(column.name, values, feature.levels, bool(feature.levels), unread)
    features, recipes = np.array([column.feature]), recipes_of(study)
    if column.feature in study.preparation.formulas:
        values = matrix_of(study, features=features)
    else:
        values = Measurements.of(study).averaged(recipes.single_values(features), features)
    return Covariate(column.name, values[:, 0], column.levels, column.kind == "categories")


def _with_codes_as_levels(covariate: Covariate) -> Covariate:
    """A few whole numbers that recur may be codes, as for hospitals. As levels they are right either way."""
    values = covariate.values
    codes = np.unique(known := values[~np.isnan(values)])
    if covariate.levels or not 1 < len(codes) <= min(_MOST_CODES, len(known) / _FEWEST_PER_CODE) or (codes % 1).any():
        return covariate
    positions = np.where(np.isnan(values), np.nan, codes.searchsorted(values))
    levels = tuple(map(cell_text, codes.tolist()))
    return covariate._replace(values=positions, levels=levels, is_categorical=True, numbers=values)
