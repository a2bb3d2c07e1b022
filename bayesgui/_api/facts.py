"""Columns of words in X, and the covariates and subgroups that a program gives beside it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._api.inputs import TIME, Words, checked_texts
from bayesgui._errors import InputError
from bayesgui._numerals import read_number
from bayesgui._study import edits
from bayesgui._study.column_list import cells_of, columns_of, read_cells
from bayesgui._study.columns import Column
from bayesgui._study.study import Study


def with_words(study: Study, words: Words) -> Study:
    """The study with its columns of words as categories."""
    features, values = list(study.features), study.specimens.values.copy()
    for at, cells in words.cells.items():
        features[at], values[:, at], _ = read_cells(cells, Column(features[at].name, kind="categories"), ".")
    return study.with_features(features, specimens=replace(study.specimens, values=values))


def named_columns(given: Mapping[str, ArrayLike] | None) -> dict[str, ArrayLike]:
    """From a dictionary or a data frame."""
    if given is not None and not hasattr(given, "keys"):
        raise InputError("Give covariates and subgroups by name, as in {'age': ages}.")
    return {} if given is None else {str(name): given[name] for name in list(given.keys())}


def check_same_order(X: ArrayLike, facts: Iterable[tuple[str, ArrayLike]]) -> None:
    """Rows are matched by position, so a pandas column with the rows of X in another order would be misread."""

    def row_labels(table: Any) -> list[Any]:
        return list(table.index) if hasattr(table, "iloc") else []

    rows = row_labels(X)
    for name, values in facts:
        if (own := row_labels(values)) != rows and set(own) == set(rows):
            raise InputError(f"'{name}' has the rows of X in another order. Sort the two alike.")


def by_row(study: Study, values: ArrayLike, what: str) -> list[str]:
    """A text for each row, from `values` for those that are the study's own."""
    texts, is_own = np.full(len(study.specimens), "", object), study.is_own
    texts[is_own] = checked_texts(values, int(is_own.sum()), what)
    return texts.tolist()


def with_facts(study: Study, facts: Iterable[tuple[str, ArrayLike]]) -> Study:
    """With a column of text for each fact. One that has the name of a column must also have its values."""
    for name, values in facts:
        texts = by_row(study, values, name)
        if column := next((each for each in columns_of(study) if each.name == name), None):
            own = zip(cells_of(study, column), texts, study.is_own, strict=True)
            if any(_plain(cell) != _plain(text) for cell, text, is_own in own if is_own):
                raise InputError(f"There is already a column '{name}', with other values. Give this one another name.")
        else:
            study = edits.set_text_column(study, name, texts)
    return study


def with_times(study: Study, times: ArrayLike) -> tuple[Study, str]:
    """With a last column of follow-up times, which is no column of X; and its name."""
    if TIME in study.feature_names:
        raise InputError(f"There is already a column '{TIME}'. Give that name as the time.")
    column = np.array([read_number(text, ".") for text in by_row(study, times, "time")])
    specimens = replace(study.specimens, values=np.column_stack([study.specimens.values, column]))
    return replace(study, columns=(*study.columns, Column(TIME, role="ignore")), specimens=specimens), TIME


def with_test_facts(study: Study, facts: Mapping[str, ArrayLike]) -> Study:
    is_test, known = study.specimens.is_test, [each.column for each in study.settings.subgroups]
    for name, values in facts.items():
        if name not in known:
            raise InputError(f"test_subgroups has '{name}', which is not among the subgroups.")
        if name in study.specimens.texts:  # and not a column of X, which the test has too
            texts = study.specimens.texts[name].copy()
            texts[is_test] = checked_texts(values, int(is_test.sum()), name)
            study = edits.set_text_column(study, name, texts.tolist())
    return study


def checked_cuts(names: Sequence[str], split_at: Mapping[str, Any]) -> dict[str, list[float]]:
    if strays := [name for name in split_at if name not in names]:
        raise InputError(f"split_at has '{strays[0]}', which is not among the subgroups.")
    try:
        return {name: np.ravel(split_at.get(name, ())).astype(float).tolist() for name in names}
    except (TypeError, ValueError):
        raise InputError("split_at must hold numbers.") from None


def _plain(text: str) -> str:
    return text.removesuffix(".0")
