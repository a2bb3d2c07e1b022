"""Edits: pure functions from a study to a study. One that cannot be made raises `InputError`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeVar

import numpy as np
from msgspec import Struct, structs
from numpy.typing import ArrayLike

from bayesgui._errors import InputError
from bayesgui._limits import check_limit
from bayesgui._study.changing import changed
from bayesgui._study.columns import Column
from bayesgui._study.preparation import PANEL_SIZES
from bayesgui._study.prior import PRESETS, PriorSpec, StatedPrior, checked_prior, rename_key
from bayesgui._study.records import Settled
from bayesgui._study.references import (
    redirected,
)
from bayesgui._study.settings import LARGEST_AMOUNT
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Study

_Item = TypeVar("_Item", bound=Struct)


def append(study: Study, more: Specimens) -> Study:
    count = len(study.specimens) + len(more)
    check_limit("specimens", count)
    check_limit("cells", count * len(study.features))
    return replace(study, specimens=study.specimens.followed_by(more))


def add_points(study: Study, features: Sequence[int], points: ArrayLike, labels: ArrayLike, origin: Origin) -> Study:
    """Add specimens with values, shape (n, len(features)), for some features; the rest are missing."""
    _check_as_measured(study, features)
    _check_has_levels(study, features)
    known = np.asarray(points, float)
    values = np.full((len(known), len(study.features)), np.nan)
    values[:, list(features)] = known
    for feature in features:
        if levels := study.features[feature].levels:  # a click falls on the nearest
            values[:, feature] = np.rint(values[:, feature]).clip(0, len(levels) - 1)
    return append(study, Specimens.create(values, labels, origin))


def delete(study: Study, keys: ArrayLike) -> Study:
    doomed = study.specimens.having(keys)
    return replace(study, specimens=study.specimens.subset(~doomed)) if doomed.any() else study


def relabel(study: Study, keys: ArrayLike, label: int) -> Study:
    specimens = study.specimens
    rows = specimens.having(keys) & (specimens.labels != label)
    if not rows.any():
        return study
    # Naming the class of an unknown specimen adds a fact; changing a recorded class alters one.
    specimens = _marked_edited(specimens, rows & (specimens.labels != NO_CLASS))
    return replace(study, specimens=specimens.with_column("labels", rows, label))


def move(study: Study, keys: ArrayLike, features: Sequence[int], offset: ArrayLike) -> Study:
    _check_as_measured(study, features)
    specimens = study.specimens
    rows = specimens.having(keys)
    shifts = np.where([bool(study.features[each].levels) for each in features], 0, offset)
    cells = np.ix_(np.flatnonzero(rows), np.array(features))
    specimens = specimens.with_column("values", cells, specimens.values[cells] + shifts)
    measured = rows & np.isin(specimens.origins, [Origin.IMPORTED, Origin.TYPED])
    return replace(study, specimens=specimens.with_column("origins", measured, Origin.EDITED))


def set_values(study: Study, rows: ArrayLike, features: ArrayLike, values: ArrayLike) -> Study:
    """Type `values` into the cells at matching positions of `rows` and `features`. NaN empties a cell."""
    specimens, cells = study.specimens, (np.asarray(rows, int), np.asarray(features, int))
    _check_not_derived(study, cells[1].tolist())
    _check_has_levels(study, cells[1][~np.isnan(np.broadcast_to(values, cells[1].shape))].tolist())
    typed_over = set(zip(specimens.keys[cells[0]].tolist(), cells[1].tolist(), strict=True))
    odd_cells = {at: text for at, text in specimens.odd_cells.items() if at not in typed_over}
    altered = np.isin(np.arange(len(specimens)), cells[0][specimens.values[cells] != values])
    specimens = _marked_edited(specimens.with_column("values", cells, values), altered)
    return replace(study, specimens=replace(specimens, odd_cells=odd_cells))


def name_specimens(study: Study, rows: ArrayLike, names: Sequence[str]) -> Study:
    names = [name.strip() for name in names]
    if (column := study.reading.id_column) in study.specimens.texts:  # the ids also name the subjects
        texts = study.specimens.text(column).copy()
        texts[np.asarray(rows, int)] = names
        study = set_text_column(study, column, texts.tolist())
    return replace(study, specimens=study.specimens.with_column("names", rows, names))


def set_text_column(study: Study, name: str, texts: Sequence[str]) -> Study:
    """Add or replace a text column, given one text for each specimen."""
    specimens = study.specimens
    return replace(study, specimens=replace(specimens, texts={**specimens.texts, name: np.array(texts, object)}))


def exclude(study: Study, keys: ArrayLike, reason: str) -> Study:
    """Leave specimens out of the analysis; an empty `reason` takes them in again."""
    specimens = study.specimens
    return replace(study, specimens=specimens.with_column("exclusions", specimens.having(keys), reason.strip()))


def add_feature(study: Study, name: str) -> Study:
    """Add an empty marker, which is put in use only if no specimen would then lack a value."""
    wider = with_new_feature(study, Column(new_name(name, [column.name for column in study.columns], "column")))
    return wider if len(study.specimens) else use_features(wider, [*study.used_features, len(study.features)])


def with_new_feature(study: Study, feature: Column) -> Study:
    """Append a feature whose values are all missing."""
    values = np.column_stack([study.specimens.values, np.full(len(study.specimens), np.nan)])
    return replace(study, columns=(*study.columns, feature), specimens=replace(study.specimens, values=values))


def rename_feature(study: Study, index: int, name: str) -> Study:
    old, prior = study.features[index].name, study.settings.prior
    name = new_name(name, [column.name for column in study.columns if column.name != old], "column")
    if isinstance(prior, StatedPrior):
        prior = structs.replace(prior, logged=_renamed(prior.logged, old, name))
    if prior.features:  # which outlive a deleted column, and so are no references
        study = set_prior(study, structs.replace(prior, features=_renamed(prior.features, old, name)))
    if old in study.specimens.texts:
        study = replace(study, specimens=replace(study.specimens, texts=rename_key(study.specimens.texts, old, name)))
    return redirected(study, name=lambda other: name if other == old else other)


def set_scale(study: Study, index: int, scale: str) -> Study:
    return study.with_features(replace_item(study.features, index, scale=scale))


def use_features(study: Study, features: Sequence[int]) -> Study:
    return replace(unignore_features(study, features), selection=study.selection.using(features))


def unignore_features(study: Study, features: Sequence[int]) -> Study:
    """Make any of these features that is ignored a covariate: usable, but still in no sum of the markers."""
    for index in features:
        if study.features[index].role == "ignore":
            study = study.with_features(replace_item(study.features, index, role="covariate"))
    return study


def drop_feature(study: Study, index: int) -> Study:
    return use_features(study, [each for each in study.used_features if each != index])


def pick_features(study: Study, features: Sequence[int], seeing_ranks: bool) -> Study:
    """Use exactly these features, in place of the best few."""
    picked = select_top(use_features(study, features), None)
    return set_ranking_guided(picked, True) if seeing_ranks else with_choice_counted(study, picked)


def with_choice_counted(before: Study, after: Study) -> Study:
    """`after`, whose markers were chosen by a user who had seen the results of `before`."""

    def markers(study: Study) -> set[str]:
        columns = (study.features[feature] for feature in study.used_features)
        return {column.name for column in columns if column.role == "marker"}

    is_a_choice = before.is_imported and markers(before) != markers(after) and not after.selection.select_top
    return set_ranking_guided(after, True) if is_a_choice else after


def set_ranking_guided(study: Study, guided: bool) -> Study:
    """Record whether the ranking guided the user's choice of features. Nothing else can clear the candidates."""
    return _reselected(study, looked_at=study.ranked_features if guided else ())


def select_top(study: Study, count: int | Literal["auto", "panel"] | None) -> Study:
    """Keep the best `count` of the features in use.

    "auto" keeps as many as cross-validation finds worth keeping. "panel" also passes over any that repeat others.
    """
    is_chosen = count in ("auto", "panel")
    return _reselected(
        study, select_top=PANEL_SIZES[-1] if is_chosen else count, chooses_size=is_chosen, skips_alike=count == "panel"
    )


def take_small_panel(study: Study, size: int) -> Study:
    """Keep the `size` markers that the chart of errors by size has marked."""
    return _reselected(
        study, features=study.selection.candidates, select_top=size, chooses_size=False, skips_alike=True
    )


def keep_best(study: Study, count: int) -> Study:
    """Keep the best `count` of the features in use or, if those are too few to choose from, of all the markers."""
    study = select_top(study, count)
    check_limit("features in one model", count)
    if count < len(study.used_features):
        return study
    return use_features(study, study.ranked_features)


def _reselected(study: Study, **changes: Any) -> Study:
    selection = changed(study.selection, **changes)
    return study if selection == study.selection else replace(study, selection=selection)


def configure(study: Study, **changes: Any) -> Study:
    """Change fields of the study's `Settings`, with validation."""
    settings = changed(study.settings, **changes)
    return study if settings == study.settings else replace(study, settings=settings)


def lead_with(study: Study, name: str) -> Study:
    """Make this classifier the headline's, keeping the others to compare it with."""
    return configure(study, leading=name, classifiers=[*dict.fromkeys([*study.settings.classifiers, name])])


def set_cost(study: Study, true: str, predicted: str, cost: float) -> Study:
    if not 0 <= cost <= LARGEST_AMOUNT:
        raise InputError(f"A cost must lie between 0 and {LARGEST_AMOUNT:,.0f}, not {cost:g}.")
    costs = study.settings.costs
    return configure(study, costs={**costs, true: {**costs.get(true, {}), predicted: cost}})


def set_prior(study: Study, prior: PriorSpec) -> Study:
    return configure(study, prior=checked_prior(prior))


def use_preset(study: Study, name: str) -> Study:
    """Switch to a preset prior, keeping the stated class probabilities."""
    return set_prior(study, structs.replace(PRESETS[name], class_probability=study.settings.prior.class_probability))


def record(study: Study, **changes: Any) -> Study:
    """Set what the study only keeps: its `runs`, `looks`, `expectation`, `report` or `reading`."""
    return study if all(getattr(study, name) == value for name, value in changes.items()) else replace(study, **changes)


def settle(study: Study, settled: Settled) -> Study:
    return study if settled in study.settled else replace(study, settled=(*study.settled, settled))


def remove_test_file(study: Study) -> Study:
    specimens = study.specimens
    return replace(delete(study, specimens.keys[specimens.is_test]), test_file=None) if study.test_file else study


def remove_pilot(study: Study) -> Study:
    """Rows of the study's own table that were its pilot take part again."""
    if study.pilot_file:
        study = replace(delete(study, study.specimens.keys[study.specimens.origins == Origin.PILOT]), pilot_file=None)
    return configure(study, pilot_on=None)


def own_part(study: Study) -> Study:
    """The study without the specimens of its test file and of its pilot's file."""
    return remove_test_file(remove_pilot(study) if study.pilot_file else study)


def _check_as_measured(study: Study, features: Sequence[int]) -> None:
    """Refuse derived or normalised features, whose raw values cannot be told from a place on the plot."""
    _check_not_derived(study, features)
    for feature in filter(study.preparation.is_normalised, features):
        raise InputError(f"{study.features[feature].name} is normalised. Type its measured value in the table.")


def _check_not_derived(study: Study, features: Sequence[int]) -> None:
    for feature in study.preparation.formulas.keys() & features:
        raise InputError(f"{study.features[feature].name} is worked out by a formula. Give the values that it uses.")


def _check_has_levels(study: Study, features: Sequence[int]) -> None:
    for feature in (study.features[each] for each in set(features)):
        if not (feature.is_numeric or feature.levels):
            raise InputError(f"{feature.name} has no categories yet. Add a table that has them, or change its kind.")


def _marked_edited(specimens: Specimens, rows: np.ndarray) -> Specimens:
    return specimens.with_column("origins", rows & (specimens.origins == Origin.IMPORTED), Origin.EDITED)


def replace_item(items: tuple[_Item, ...], index: int, **changes: Any) -> tuple[_Item, ...]:
    return (*items[:index], changed(items[index], **changes), *items[index + 1 :])


def _renamed(names: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    return tuple(new if name == old else name for name in names)


def new_name(name: str, taken: Sequence[str], kind: str) -> str:
    name = name.strip()
    if not name:
        raise InputError(f"A {kind} needs a name.")
    if name.casefold() in (other.casefold() for other in taken):
        raise InputError(f"There is already a {kind} called '{name}'.")
    return name
