"""Edits of the classes: adding, renaming, merging and ordering them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from msgspec import structs

from bayesgui._errors import InputError
from bayesgui._limits import check_limit
from bayesgui._study import edits
from bayesgui._study.changing import position_of_name
from bayesgui._study.prior import checked_prior, rename_key, without_key
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import SpecimenClass, Study


def add_class(study: Study, name: str, used: bool = True) -> Study:
    check_limit("classes", sum(group.used for group in study.classes) + used)
    group = SpecimenClass.numbered(edits.new_name(name, study.class_names, "class"), len(study.classes))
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
    study = edits.configure(
        study, costs=costs, prior=checked_prior(settings.prior.with_keys(partial(without_key, key=name)))
    )
    labels = specimens.labels - (specimens.labels > index)
    return replace(
        study, classes=study.classes[:index] + study.classes[index + 1 :], specimens=replace(specimens, labels=labels)
    )


def change_class(study: Study, index: int, **changes: Any) -> Study:
    """Set a class's `colour`, or whether it is `used`."""
    return replace(study, classes=edits.replace_item(study.classes, index, **changes))


def class_named(study: Study, name: str) -> int:
    if (position := study.position_of_class(name)) is None:
        raise InputError(f"There is no class '{name}'. There are: {', '.join(study.class_names[:20])}.")
    return position


def confirm_classes(study: Study, names: Sequence[str]) -> Study:
    for name in names:
        study = change_class(study, class_named(study, name), is_confirmed=True)
    return study


def rename_class(study: Study, index: int, name: str) -> Study:
    """Rename a class. The old name becomes an alias, so later tables may use either."""
    old, settings = study.classes[index], study.settings
    name = edits.new_name(name, [other for other in study.class_names if other != old.name], "class")
    renamed = partial(rename_key, old=old.name, new=name)
    settings = structs.replace(
        settings,
        prior=settings.prior.with_keys(renamed),
        costs={true: renamed(row) for true, row in renamed(settings.costs).items()},
        stopping=structs.replace(settings.stopping, prices=renamed(settings.stopping.prices)),
        positive_class=name if settings.positive_class == old.name else settings.positive_class,
    )
    aliases = [each for each in (*old.aliases, old.name) if each != name]
    return change_class(replace(study, settings=settings), index, name=name, aliases=aliases)


def merge_classes(study: Study, name: str, parts: Sequence[str]) -> Study:
    """Merge `parts`, and any class already called `name`, into one so called. It keeps the first one's settings."""
    existing = [name] if position_of_name(name, study.class_names) is not None else []
    kept, *others = dict.fromkeys(class_named(study, each) for each in (*existing, *parts))
    merged = [study.classes[each] for each in (kept, *others)]
    if others and len(merged) == len(study.classes):
        raise InputError("That would leave only one class, and nothing to compare it with.")
    labels = study.specimens.labels
    study = replace(study, specimens=study.specimens.with_column("labels", np.isin(labels, others), kept))
    aliases = [*merged[0].aliases, *(text for each in merged[1:] for text in (each.name, *each.aliases))]
    study = change_class(study, kept, aliases=aliases, used=any(each.used for each in merged))
    if study.settings.positive_class in aliases:
        study = edits.configure(study, positive_class=merged[0].name)
    for index in sorted(others, reverse=True):
        study = remove_class(study, index)
    return rename_class(study, study.class_names.index(merged[0].name), name)


def merge_spellings(study: Study, name: str, spelling: str) -> Study:
    """Merge two spellings of a class. Each specimen's own is kept, so that `split_spelling` can part them again."""
    if (column := study.reading.label) and column not in study.specimens.texts:
        written = np.array([*study.class_names, ""], object)[study.specimens.labels]
        study = edits.set_text_column(study, column, written.tolist())
    return merge_classes(study, name, [spelling])


def split_spelling(study: Study, spelling: str) -> Study:
    merged, specimens = class_named(study, spelling), study.specimens
    rows = (specimens.text(study.reading.label) == spelling) & (specimens.labels == merged)
    aliases = [alias for alias in study.classes[merged].aliases if alias != spelling]
    study = add_class(change_class(study, merged, aliases=aliases), spelling)
    return replace(study, specimens=specimens.with_column("labels", rows, len(study.classes) - 1))


def use_classes(study: Study, names: Sequence[str]) -> Study:
    """Compare only the named classes. Specimens of any other class are predicted."""
    chosen = {class_named(study, name) for name in names}
    return replace(
        study, classes=tuple(structs.replace(each, used=at in chosen) for at, each in enumerate(study.classes))
    )


def put_first(study: Study, names: Sequence[str]) -> Study:
    """Move the named classes to the front, in this order."""
    order = list(dict.fromkeys([*(class_named(study, name) for name in names), *range(len(study.classes))]))
    if order == sorted(order):
        return study
    if study.population:
        raise InputError("The classes of a practice study cannot be put in another order.")
    labels = np.append(np.argsort(order), NO_CLASS)[study.specimens.labels]
    classes = tuple(study.classes[each] for each in order)
    return replace(study, classes=classes, specimens=replace(study.specimens, labels=labels))


def order_classes(study: Study, names: Sequence[str]) -> Study:
    """Make the classes ordinal, as stages are, with `names` from the lowest up."""
    listed_classes = {study.class_names[class_named(study, name)] for name in names}
    if lacking := [name for name in study.used_class_names if name not in listed_classes]:
        raise InputError(f"The order of the classes leaves out '{lacking[0]}'.")
    return edits.configure(put_first(study, names), classes_are_ordered=True)
