"""Stated substitutes for cells such as "<LOD", which are never turned into numbers unasked."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Indices, Mask, Vector
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._numerals import numbers_among
from bayesgui._study import detection, edits, formula
from bayesgui._study.records import Source
from bayesgui._study.specimens import Specimens
from bayesgui._study.study import Study


def odd_texts(study: Study) -> Counter[str]:
    """How often each odd text stands, with no substitute yet, in the features in use."""
    return Counter(_open_cells(study).values())


def beyond_limits(study: Study, others: Specimens | None = None) -> Mask:
    """By row and feature: cells beyond a limit that have no substitute, and the features derived from them."""
    specimens, meaning = study.specimens if others is None else others, cache(detection.beyond)
    found, decimal = np.zeros(specimens.values.shape, bool), study.reading.decimal
    if specimens.odd_cells:
        keys, features = np.array(list(specimens.odd_cells)).T
        found[np.searchsorted(specimens.keys, keys), features] = [
            meaning(text, study.features[feature].quantity, decimal).is_treatable
            for (_, feature), text in specimens.odd_cells.items()
        ]
        found &= np.isnan(specimens.values)
        for derived, text in sorted(study.preparation.formulas.items()):
            found[:, derived] = found[:, formula.inputs_of(text)].any(axis=1)
    return found


def substitute(study: Study, text: str, value: float | None) -> Study:
    """Put `value` wherever `text`, which may be a number, stands in a feature in use.

    None is half the feature's smallest positive value.
    """
    specimens = study.specimens
    rows, features, values = replacements(study, text, value)
    cells = zip(specimens.keys[rows].tolist(), features.tolist(), strict=True)
    odd_cells = {**dict.fromkeys(cells, text), **specimens.odd_cells}
    study = edits.set_values(study, rows, features, values)
    study = replace(study, specimens=replace(study.specimens, odd_cells=odd_cells))
    by = "half of the feature's smallest positive value" if value is None else f"{value:g}"
    *earlier, last = study.sources or (Source("Typed"),)
    note = f"'{text}' was replaced by {by} (cells: {len(rows):,})."
    return replace(study, sources=(*earlier, structs.replace(last, notes=(*last.notes, note))))


def replacements(study: Study, text: str, value: float | None) -> tuple[Indices, Indices, Vector]:
    """The rows and features of the cells that `substitute` would fill, and their values."""
    rows, features = _cells_holding(study, text)
    if value is not None:
        return rows, features, np.full(len(rows), value, float)
    for feature in map(study.features.__getitem__, np.unique(features)):
        is_high = detection.beyond(text, feature.quantity, study.reading.decimal).side == detection.HIGH
        if is_high or feature.quantity in ("ct", "logarithm"):
            reason = (
                f"'{text}' stands for a high value of {feature.name}" if is_high else f"{feature.name} is a logarithm"
            )
            message = (
                f"{reason}, so half its smallest value would mislead. Give a number, or treat it as beyond a limit."
            )
            raise InputError(Advice(message, Remedy.LIMITS))
    measured = measured_values(study, rows, features)
    values = np.where(measured > 0, measured, np.inf).min(axis=0)[features] / 2
    if not np.isfinite(values).all():
        name = study.features[features[np.isfinite(values).argmin()]].name
        raise InputError(f"{name} has no positive value to halve. Give a number instead.")
    return rows, features, values


def measured_values(study: Study, rows: Indices, features: Indices) -> np.ndarray:
    """Every raw value but for earlier substitutes, and for these cells."""
    specimens = study.specimens
    values = specimens.values.copy()
    values[rows, features] = np.nan
    if specimens.odd_cells:
        keys, columns = np.array(list(specimens.odd_cells)).T
        values[np.searchsorted(specimens.keys, keys), columns] = np.nan
    return values


def _cells_holding(study: Study, text: str) -> tuple[Indices, Indices]:
    specimens = study.specimens
    if cells := [at for at, found in _open_cells(study).items() if _bare(found) == _bare(text)]:
        keys, features = np.array(cells).T
        return specimens.keys.searchsorted(np.asarray(keys)), features
    used = np.intersect1d(study.inputs_of(study.used_features), study.numeric_features).astype(int)
    rows, places = np.nonzero(np.isin(specimens.values[:, used], numbers_among([text])))
    if not len(rows):
        raise InputError(f"No cell of the features in use holds '{text}'.")
    return rows, used[places]


def _open_cells(study: Study) -> dict[tuple[int, int], str]:
    specimens = study.specimens
    if not specimens.odd_cells:
        return {}
    keys, features = np.array(list(specimens.odd_cells)).T
    is_open = np.isnan(specimens.values[np.searchsorted(specimens.keys, keys), features])
    is_open &= np.isin(features, study.inputs_of(study.used_features))
    return {at: text for (at, text), holds in zip(specimens.odd_cells.items(), is_open.tolist(), strict=True) if holds}


def _bare(text: str) -> str:
    return re.sub(r"\s", "", text).casefold()
