"""Edits: pure functions from a study to a study. One that cannot be made raises `InputError`."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct, structs
from numpy.typing import ArrayLike

from bayesgui._errors import InputError
from bayesgui._limits import check_limit
from bayesgui._study.changing import changed
from bayesgui._study.prior import PRESETS, PriorSpec, StatedPrior, rename_key, without_key
from bayesgui._study.prior_checks import checked_prior
from bayesgui._study.settings import LARGEST_AMOUNT
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Feature, SpecimenClass, Study

_Item = TypeVar("_Item", bound=Struct)


def append(study: Study, more: Specimens) -> Study:
    count = len(study.specimens) + len(more)
    check_limit("specimens", count)
    check_limit("cells", count * len(study.features))
    return replace(study, specimens=study.specimens.followed_by(more))


def add_points(study: Study, features: Sequence[int], points: ArrayLike, labels: ArrayLike, origin: Origin) -> Study:
    """Add specimens with values, shape (n, len(features)), for some features; the rest are missing."""
    _check_as_measured(study, features)
    known = np.asarray(points, float)
    values = np.full((len(known), len(study.features)), np.nan)
    values[:, list(features)] = known
    for feature in features:
        if categories := study.features[feature].categories:  # a click falls on the nearest
            values[:, feature] = np.rint(values[:, feature]).clip(0, len(categories) - 1)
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
    shifts = np.where([bool(study.features[each].categories) for each in features], 0, offset)
    cells = np.ix_(np.flatnonzero(rows), np.array(features))
    specimens = specimens.with_column("values", cells, specimens.values[cells] + shifts)
    measured = rows & np.isin(specimens.origins, [Origin.IMPORTED, Origin.TYPED])
    return replace(study, specimens=specimens.with_column("origins", measured, Origin.EDITED))


def set_values(study: Study, rows: ArrayLike, features: ArrayLike, values: ArrayLike) -> Study:
    """Type `values` into the cells at matching positions of `rows` and `features`. NaN empties a cell."""
    specimens, cells = study.specimens, (np.asarray(rows, int), np.asarray(features, int))
    _check_not_derived(study, cells[1].tolist())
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
    """One text for each specimen."""
    specimens = study.specimens
    return replace(study, specimens=replace(specimens, texts={**specimens.texts, name: np.array(texts, object)}))


def exclude(study: Study, keys: ArrayLike, reason: str) -> Study:
    """Leave specimens out of the analysis; an empty `reason` takes them in again."""
    specimens = study.specimens
    return replace(study, specimens=specimens.with_column("exclusions", specimens.having(keys), reason.strip()))


def add_class(study: Study, name: str, used: bool = True) -> Study:
    check_limit("classes", sum(group.used for group in study.classes) + used)
    group = SpecimenClass.numbered(new_name(name, study.class_names, "class"), len(study.classes))
    return replace(study, classes=(*study.classes, structs.replace(group, used=used)))


def remove_class(study: Study, index: int) -> Study:
    specimens, name = study.specimens, study.classes[index].name
    if (specimens.labels == index).any() or study.population:
        raise InputError(
            f"'{name}' still has specimens, or a practice population. Relabel or delete its specimens first."
        )
    if len(study.classes) <= 2:
        raise InputError("A study keeps at least two classes. Rename this one instead.")
    settings = study.settings
    costs = {true: without_key(row, name) for true, row in without_key(settings.costs, name).items()}
    study = configure(study, costs=costs, prior=checked_prior(settings.prior.with_keys(partial(without_key, key=name))))
    labels = specimens.labels - (specimens.labels > index)
    return replace(
        study, classes=study.classes[:index] + study.classes[index + 1 :], specimens=replace(specimens, labels=labels)
    )


def change_class(study: Study, index: int, **changes: Any) -> Study:
    """Set a class's `colour`, or whether it is `used`."""
    return replace(study, classes=_with_item(study.classes, index, **changes))


def rename_class(study: Study, index: int, name: str) -> Study:
    old, settings, held_out = study.classes[index].name, study.settings, study.held_out
    name = new_name(name, [other for other in study.class_names if other != old], "class")
    settings = structs.replace(
        settings,
        prior=settings.prior.with_keys(partial(rename_key, old=old, new=name)),
        costs={true: rename_key(row, old, name) for true, row in rename_key(settings.costs, old, name).items()},
        stopping=structs.replace(settings.stopping, prices=rename_key(settings.stopping.prices, old, name)),
        positive_class=name if settings.positive_class == old else settings.positive_class,
    )
    if held_out:
        held_out = structs.replace(held_out, labels=_renamed(held_out.labels, old, name))
    return replace(study, classes=_with_item(study.classes, index, name=name), settings=settings, held_out=held_out)


def add_feature(study: Study, name: str) -> Study:
    """The new feature is in use only if no specimen would then lack a value."""
    specimens, feature = study.specimens, Feature(new_name(name, study.feature_names, "feature"))
    values = np.column_stack([specimens.values, np.full(len(specimens), np.nan)])
    wider = replace(study, features=(*study.features, feature), specimens=replace(specimens, values=values))
    return wider if len(specimens) else use_features(wider, [*study.used_features, len(study.features)])


def rename_feature(study: Study, index: int, name: str) -> Study:
    old, prior, held_out = study.features[index].name, study.settings.prior, study.held_out
    name = new_name(name, [other for other in study.feature_names if other != old], "feature")
    if isinstance(prior, StatedPrior):
        prior = structs.replace(prior, logged=_renamed(prior.logged, old, name))
    if prior.features:
        study = set_prior(study, structs.replace(prior, features=_renamed(prior.features, old, name)))
    if held_out:
        held_out = structs.replace(held_out, features=_renamed(held_out.features, old, name))
    return replace(study, features=_with_item(study.features, index, name=name), held_out=held_out)


def set_scale(study: Study, index: int, scale: str) -> Study:
    return replace(study, features=_with_item(study.features, index, scale=scale))


def use_features(study: Study, features: Sequence[int]) -> Study:
    return replace(study, selection=study.selection.using(features))


def drop_feature(study: Study, index: int) -> Study:
    return use_features(study, [each for each in study.used_features if each != index])


def pick_features(study: Study, features: Sequence[int], seeing_ranks: bool) -> Study:
    """Exactly these features, in place of the best few."""
    study = _reselected(use_features(study, features), select_top=None)
    return say_if_ranking_guided(study, True) if seeing_ranks else study


def say_if_ranking_guided(study: Study, guided: bool) -> Study:
    """The user's own word is the only way to forget the candidates."""
    return _reselected(study, looked_at=study.numeric_features if guided else ())


def select_top(study: Study, count: int | None) -> Study:
    """Keep the best `count` of the features in use."""
    return _reselected(study, select_top=count)


def keep_best(study: Study, count: int, never: Container[int] = ()) -> Study:
    """Choose among the features in use or, if those are too few to choose from, among the numeric ones but `never`."""
    study = select_top(study, count)
    check_limit("features in one model", count)
    if count < len(study.used_features):
        return study
    return use_features(study, [each for each in study.numeric_features if each not in never])


def _reselected(study: Study, **changes: Any) -> Study:
    selection = changed(study.selection, **changes)
    return study if selection == study.selection else replace(study, selection=selection)


def configure(study: Study, **changes: Any) -> Study:
    settings = changed(study.settings, **changes)
    return study if settings == study.settings else replace(study, settings=settings)


def set_cost(study: Study, true: str, predicted: str, cost: float) -> Study:
    if not 0 <= cost <= LARGEST_AMOUNT:
        raise InputError(f"A cost must lie between 0 and {LARGEST_AMOUNT:,.0f}, not {cost:g}.")
    costs = study.settings.costs
    return configure(study, costs={**costs, true: {**costs.get(true, {}), predicted: cost}})


def set_prior(study: Study, prior: PriorSpec) -> Study:
    return configure(study, prior=checked_prior(prior))


def use_preset(study: Study, name: str) -> Study:
    """Another kind of prior, with what was said of the class probabilities kept."""
    return set_prior(study, structs.replace(PRESETS[name], class_probability=study.settings.prior.class_probability))


def record(study: Study, **changes: Any) -> Study:
    """Set what the study only keeps: its `runs`, `looks`, `expectation`, `report` or test file, `held_out`."""
    return study if all(getattr(study, name) == value for name, value in changes.items()) else replace(study, **changes)


def _check_as_measured(study: Study, features: Sequence[int]) -> None:
    """A place on the plot does not tell what raw values would lead to it."""
    _check_not_derived(study, features)
    for feature in filter(study.preparation.is_normalised, features):
        raise InputError(f"{study.features[feature].name} is normalised. Type its measured value in the table.")


def _check_not_derived(study: Study, features: Sequence[int]) -> None:
    for feature in study.preparation.formulas.keys() & features:
        raise InputError(f"{study.features[feature].name} is worked out by a formula. Give the values that it uses.")


def _marked_edited(specimens: Specimens, rows: np.ndarray) -> Specimens:
    return specimens.with_column("origins", rows & (specimens.origins == Origin.IMPORTED), Origin.EDITED)


def _with_item(items: tuple[_Item, ...], index: int, **changes: Any) -> tuple[_Item, ...]:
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
