"""Checks on what a program passes in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike, NDArray

from bayesgui._api.prior import Prior, spec_of
from bayesgui._core.arrays import Indices, Matrix
from bayesgui._editing.pilots import with_pilot_specimens
from bayesgui._errors import InputError
from bayesgui._fitting.priors import check_same_classes
from bayesgui._fitting.sample import Sample
from bayesgui._limits import check_limit
from bayesgui._numerals import read_number
from bayesgui._study import edits
from bayesgui._study.changing import changed, class_name
from bayesgui._study.column_list import read_cells
from bayesgui._study.columns import Column
from bayesgui._study.preparation import Selection
from bayesgui._study.prior import PriorSpec
from bayesgui._study.records import HeldOutFile, Source
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import SpecimenClass, Study, cell_text

SUBJECT, BATCH, TIME = "subject", "batch", "follow-up time"
GivenCosts: TypeAlias = Mapping[Any, Mapping[Any, float]]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


@dataclass(frozen=True, eq=False)
class LabelledData:
    """A caller's X and y, checked, with the labels as class numbers."""

    points: Matrix
    labels: Indices
    classes: NDArray[Any]  # the caller's own labels, sorted
    columns: list[Any] | None  # of a data frame
    frame_type: type

    @classmethod
    def check(cls, X: ArrayLike, y: ArrayLike, columns: list[Any] | None = None) -> Self:
        points, given = checked_points(X), np.asarray(y)
        if given.shape != (len(points),):
            raise InputError(f"y must hold one label for each of the {len(points)} rows of X, not shape {given.shape}.")
        try:
            classes, labels = np.unique(given, return_inverse=True)
            # Beside text, numpy would turn a NaN into the class "nan".
            distinct = classes if isinstance(y, np.ndarray) else set(np.asarray(y, object))
            complete = not np.ma.is_masked(y) and all(each == each and each not in (None, "") for each in distinct)
        except TypeError:
            complete = False
        if not complete:
            raise InputError("y has missing labels, or mixes text and numbers. Give every row a class.")
        if len(classes) < 2:
            raise InputError("y has only one class. Add specimens of a second class.")
        check_limit("classes", len(classes), "y must hold class labels, not measurements.")
        return cls(points, labels, classes, columns or column_names(X), type(X))

    @cached_property
    def class_names(self) -> list[str]:
        return [class_name(label) for label in self.classes]

    def frame(self, points: Matrix) -> Any:
        """`points` in the same kind of data frame as the caller's."""
        return self.frame_type(dict(zip(self.columns or (), points.T, strict=True)))

    def features(self, spec: PriorSpec) -> tuple[Column, ...]:
        size = self.points.shape[1]
        unnamed = spec.features if spec.features and len(spec.features) == size else range(1, size + 1)
        return tuple(Column(str(name)) for name in self.columns or unnamed)

    def by_position(self, column: Any) -> Any:
        """A data frame's columns may have numbers for names. Any other number is a position."""
        return self.columns.index(column) if self.columns and column in self.columns else column

    def checked_spec(self, prior: Prior | str | None) -> PriorSpec:
        check_same_classes(spec := spec_of(prior), self.class_names)
        return spec

    def study(self, settings: Settings) -> Study:
        return Study(
            columns=self.features(settings.prior),
            classes=tuple(SpecimenClass.numbered(name, position) for position, name in enumerate(self.class_names)),
            specimens=Specimens.create(self.points, self.labels, Origin.IMPORTED, rows=range(1, len(self.labels) + 1)),
            selection=Selection(tuple(range(self.points.shape[1]))),
            settings=settings,
        )

    def sample(self, prior: Prior | str | None, costs: GivenCosts | None, **choices: Any) -> Sample:
        check_limit("features in one model", self.points.shape[1], "Choose fewer, or use `analyze`.")
        settings = Settings(self.checked_spec(prior), costs=checked_costs(costs, self.class_names), **choices)
        return Sample.whole(self.study(settings))


class Words(NamedTuple):
    columns: list[Any] | None  # all the names, of a data frame
    cells: dict[int, list[str]]  # by position, of each column that holds words


def without_words(X: ArrayLike) -> tuple[ArrayLike, Words]:
    """`X` with zeros in place of its columns of words. A column with any number among its cells is no such column."""
    words = Words(column_names(X), {})
    try:
        cells = np.asarray(X)
    except ValueError:
        return X, words
    if cells.ndim != 2 or cells.dtype.kind not in "OU":
        return X, words
    cells = cells.astype(object)
    for at, column in enumerate(cells.T):
        is_word = [isinstance(cell, str) and bool(cell) and np.isnan(read_number(cell, ".")) for cell in column]
        if any(is_word) and is_word == list(map(bool, checked_texts(column, len(column), "X"))):
            words.cells[at], cells[:, at] = np.where(is_word, column, "").tolist(), 0
    return cells if words.cells else X, words


def new_specimens(study: Study, X: ArrayLike, subjects: ArrayLike | None) -> tuple[Study, Specimens]:
    """The rows of `X` as test specimens with no class yet. `X` has all the columns that the study was made from.

    The study comes back too, with any categories that are new.
    """
    measured = [each for at, each in enumerate(study.features) if at not in study.preparation.formulas]
    measured = [each for each in measured if each.name != TIME]
    names = [each.name for each in measured]
    X, words = without_words(_by_name(study, X, names) if study.sources else X)
    is_named = names != [str(number) for number in range(1, len(names) + 1)]
    given = checked_like(X, names, words.columns if is_named else None)
    values = np.column_stack([given, np.full((len(given), len(study.features) - len(measured)), np.nan)])
    features = list(study.features)
    for at, feature in enumerate(measured):
        if feature.levels:
            is_open = feature.kind == "categories" and not study.settings.prior.is_discrete  # bins take no new level
            cells = words.cells.get(at) or list(map(cell_text, given[:, at].tolist()))
            read = read_cells(cells, feature if is_open else structs.replace(feature, kind="ordered"), ".")
            features[at], values[:, at] = read.feature if is_open else feature, read.values
        elif at in words.cells:
            raise InputError(f"X must hold only numbers in column {at}, as the analysis was given.")
    cells_of_subjects = None if subjects is None else np.array(checked_texts(subjects, len(given), "subjects"), object)
    texts = {} if cells_of_subjects is None else dict.fromkeys(study.subject_columns or [SUBJECT], cells_of_subjects)
    more = replace(Specimens.create(values, NO_CLASS, Origin.IMPORTED), is_test=np.ones(len(given), bool), texts=texts)
    return study.with_features(features), more


def _by_name(study: Study, X: Any, names: list[str]) -> Any:
    """A data frame with just these columns. Of a study from a table, it needs only those that are in use."""
    if not (hasattr(X, "reindex") and hasattr(X, "columns") and X.columns.is_unique):
        return X
    needed = [study.features[feature].name for feature in study.inputs_of(study.used_features)]
    if lacking := [name for name in needed if name not in X.columns]:
        raise InputError(f"X has no column '{lacking[0]}', which is in use. If it was not measured, give it as NaN.")
    return X.reindex(columns=names)


def with_test_arrays(study: Study, X: ArrayLike, y: ArrayLike, subjects: ArrayLike | None = None) -> Study:
    """Make `X` and `y` the test file, in place of any other."""
    study, more = new_specimens(edits.remove_test_file(study), X, subjects)
    own_subjects = () if study.subject_columns else tuple(more.texts)
    more = _labelled(study, more, y, "test")
    return replace(edits.append(study, more), test_file=HeldOutFile(Source("the test set"), own_subjects))


def with_pilot_arrays(study: Study, X: ArrayLike, y: ArrayLike) -> Study:
    study, more = new_specimens(edits.remove_pilot(study), X, None)
    return with_pilot_specimens(study, _labelled(study, more, y, "pilot"), Source("the arrays"))


def _labelled(study: Study, specimens: Specimens, y: ArrayLike, whose: str) -> Specimens:
    names = list(map(class_name, np.ravel(y).tolist()))
    if len(names) != len(specimens) or not set(names) <= set(study.class_names):
        raise InputError(f"The {whose}'s y must hold one of {study.class_names} for each of its {len(specimens)} rows.")
    return replace(specimens, labels=np.array(list(map(study.class_names.index, names))))


def checked_points(X: ArrayLike) -> Matrix:
    try:
        if hasattr(X, "isna"):  # a data frame's own mark for a gap is no number
            X = np.where(X.isna(), np.nan, np.asarray(X))
        points = np.ma.filled(X.astype(float), np.nan) if isinstance(X, np.ma.MaskedArray) else np.asarray(X, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold only numbers, as many in every row: {error}") from None
    if points.ndim != 2 or not points.size:
        raise InputError(f"X must have shape (specimens, features), not {points.shape}. One feature is one column.")
    check_limit("specimens", len(points))
    if np.isinf(points).any():
        row, column = np.argwhere(np.isinf(points))[0]
        raise InputError(f"X has infinity at row {row}, column {column}. Give its value, or NaN if there is none.")
    return points


def checked_like(X: ArrayLike, names: list[str], given: list[Any] | None) -> Matrix:
    """`X` as points, checked to have the columns `names` that the analysis was given."""
    points = checked_points(X)
    if points.shape[1] != len(names):
        raise InputError(f"X has {points.shape[1]} features, but the analysis was given {len(names)}.")
    if given and list(map(str, given)) != names:
        raise InputError("X must have the same columns as the analysis was given, in the same order.")
    return points


def checked_texts(given: ArrayLike, count: int, what: str) -> list[str]:
    """A name for each row. Several values in a row, as from several columns, are joined; None or NaN is no name."""
    try:
        cells = np.asarray(given, object)
    except ValueError:
        cells = np.empty(0, object)
    if cells.ndim not in (1, 2) or len(cells) != count:
        raise InputError(f"{what} must hold one entry for each of the {count} rows of X, not shape {cells.shape}.")

    rows = map(cell_texts, cells.reshape(count, -1).tolist())
    return [", ".join(row) if all(row) else "" for row in rows]


def cell_texts(cells: Iterable[Any]) -> list[str]:
    """Cells from Python as text, with "" for each way of saying that there is none."""
    return ["" if cell is None or str(cell) in ("nan", "<NA>", "NaT") else class_name(cell) for cell in cells]


def column_names(X: object) -> list[Any] | None:
    return list(X.columns) if hasattr(X, "columns") else None


def checked_costs(costs: GivenCosts | None, class_names: Sequence[str]) -> dict[str, dict[str, float]]:
    named = {} if costs is None else changed(Settings(), costs=costs).costs
    if strays := {*named, *(name for row in named.values() for name in row)} - set(class_names):
        raise InputError(f"costs name the class '{min(strays)}', but the data has {list(class_names)}.")
    return named


def checked_seed(random_state: Seed) -> int:
    if random_state is None or isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int(np.random.default_rng(random_state).integers(2**31))
    return changed(Settings(), seed=random_state).seed
