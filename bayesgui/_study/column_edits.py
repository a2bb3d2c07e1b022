"""Edits of what the columns are: their roles, their kinds and the order of their levels. Columns go by name."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from bayesgui._errors import InputError
from bayesgui._limits import check_limit
from bayesgui._numerals import is_number
from bayesgui._study import class_edits, edits, formula, recipe_edits
from bayesgui._study.changing import changed, position_of_name
from bayesgui._study.column_list import (
    ListedColumn,
    cells_of,
    columns_named,
    columns_of,
    id_column_of,
    natural_order,
    read_cells,
)
from bayesgui._study.columns import CATEGORICAL_KINDS, FEATURE_ROLES, Column, FeatureRole, Kind, Role
from bayesgui._study.detection_limits import odd_cells
from bayesgui._study.settings import Panel, Settings
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import SpecimenClass, Study

_MOST_LEVELS = 1000


def set_role(study: Study, names: Sequence[str], role: Role) -> Study:
    """Give columns a role. A column that becomes a marker joins the classifier, and any other leaves it."""
    columns = _eligible(
        columns_named(study, names), lambda each: role not in FEATURE_ROLES or each.role in FEATURE_ROLES
    )
    changing = [each for each in columns if each.role != role]
    if role in FEATURE_ROLES:
        for column in changing:
            study = _without_design_role(study, column)
            if column.feature is None and role != "ignore":
                study = _as_feature(study, column.name)
        study = _with_feature_role(study, [each.name for each in changing], role)
    elif len(columns) > 1 and role != "subject":
        raise InputError(f"Only one column can be the {role}.")
    else:
        for column in changing:
            study = _with_design_role(study, column, role)
    return _mark_stated(study, [each.name for each in columns], role=True)


def use_as_markers(study: Study, names: Sequence[str]) -> Study:
    """Make these columns markers, and put in use any that already were markers."""
    study = set_role(study, names, "marker")
    return set_in_use(study, [column.name for column in columns_named(study, names) if column.has_order], True)


def set_in_use(study: Study, names: Sequence[str], is_used: bool) -> Study:
    chosen = {each.feature for each in columns_named(study, names) if each.feature is not None}
    return edits.use_features(
        study, sorted(chosen.union(study.used_features) if is_used else set(study.used_features) - chosen)
    )


def confirm(study: Study, names: Sequence[str]) -> Study:
    """Accept the guessed role and kind of these columns."""
    return _mark_stated(study, names, role=True, kind=True)


def set_kind(study: Study, names: Sequence[str], kind: Kind) -> Study:
    columns, numeric = _eligible(columns_named(study, names), lambda each: each.feature is not None), set()
    for column in columns:
        if column.role == "class":
            if kind not in CATEGORICAL_KINDS:
                raise InputError(f"{column.name} holds the classes, so it is no {kind}.")
            study = edits.configure(study, classes_are_ordered=kind == "ordered")
        elif column.is_numeric and kind not in CATEGORICAL_KINDS:
            numeric.add(column.name)
        elif kind == "ordered":
            study = _with_levels(study, column, levels_in(study, column))
        elif column.kind != kind:
            study = _read_again(study, column.name, kind, ())
    features = tuple(structs.replace(each, kind=kind) if each.name in numeric else each for each in study.features)
    study = _mark_stated(study.with_features(features), [each.name for each in columns], kind=True)
    return recipe_edits.renormalised(study)


def set_levels(study: Study, names: Sequence[str], levels: Sequence[str]) -> Study:
    """Set the order of the columns' levels, or of the classes, from the lowest up."""
    for column in columns_named(study, names):
        study = _with_levels(study, column, [level.strip() for level in levels])
    return study


def _with_levels(study: Study, column: ListedColumn, levels: Sequence[str]) -> Study:
    if column.role == "class":
        return class_edits.order_classes(study, levels)
    if len(set(levels) - {""}) < max(len(levels), 2):
        raise InputError(f"Give at least two levels of {column.name}, and each only once.")
    if strays := [each for each in levels_in(study, column, strays=False) if position_of_name(each, levels) is None]:
        raise InputError(f"{column.name} also holds '{strays[0]}'. Give it a place among the levels.")
    study = _mark_stated(_read_again(study, column.name, "ordered", tuple(levels)), [column.name], kind=True)
    if (
        column.role_is_guessed or column.role == "marker"
    ) and not study.used_features:  # there is nothing else to go by
        study = _with_feature_role(study, [column.name], "marker")
    return recipe_edits.renormalised(study)


def levels_in(study: Study, column: ListedColumn, strays: bool = True) -> list[str]:
    """The column's distinct cells, in their present order; and its odd cells, if `strays` are wanted."""
    if column.role == "class":
        return list(column.levels)
    found = set(cells_of(study, column)) - {""}
    if len(found) > _MOST_LEVELS:
        raise InputError(f"{column.name} has {len(found):,} different values, which are too many to be levels.")
    if not strays and column.feature is not None:
        found -= {cell.text for cell in odd_cells(study) if cell.feature == column.feature}
    known = [level for level in column.levels if strays or level in found]
    return [*known, *sorted(found - set(known), key=natural_order)]


def _eligible(columns: list[ListedColumn], is_able: Callable[[ListedColumn], bool]) -> list[ListedColumn]:
    """The columns that an edit can apply to, or all if none can: a selection may include the class and the ids."""
    return list(filter(is_able, columns)) or columns


def _mark_stated(study: Study, names: Sequence[str], role: bool = False, kind: bool = False) -> Study:
    """Mark the role or the kind of these columns as no longer a guess."""
    wanted = set(names)

    def stated(column: Column) -> Column:
        return structs.replace(
            column,
            role_is_guessed=column.role_is_guessed and not role,
            kind_is_guessed=column.kind_is_guessed and not kind,
            doubt="" if (kind if column.doubt == "scale" else role) else column.doubt,
        )

    return edits.record(study, columns=tuple(stated(each) if each.name in wanted else each for each in study.columns))


def _with_feature_role(study: Study, names: Sequence[str], role: FeatureRole) -> Study:
    wanted = set(names)
    chosen = {index for index, each in enumerate(study.features) if each.name in wanted}
    if not chosen:
        return study
    features = tuple(
        structs.replace(each, role=role) if at in chosen else each for at, each in enumerate(study.features)
    )
    study, in_use = study.with_features(features), set(study.used_features)
    if role != "marker":
        used = [each for each in study.used_features if each not in chosen]
    else:
        used = [*study.used_features, *(each for each in sorted(chosen - in_use) if features[each].has_order)]
    study = recipe_edits.renormalised(edits.use_features(study, used))
    return _remove_from_panels(study, chosen) if role == "ignore" else study


def _remove_from_panels(study: Study, ignored: set[int]) -> Study:
    panels = [
        Panel(panel.name, kept)
        for panel in study.settings.panels
        if (kept := tuple(each for each in panel.features if each not in ignored))
    ]
    needed = study.inputs_of([*study.used_features, *(each for panel in panels for each in panel.features)])
    if still := sorted(ignored.intersection(needed)):
        raise InputError(f"{study.features[still[0]].name} is needed, by a formula or for normalising.")
    return edits.configure(study, panels=panels)


def _as_feature(study: Study, name: str) -> Study:
    """Turn a text column into a feature: numeric if most of its cells are numbers, and else categorical."""
    cells = [cell for cell in study.specimens.text(name).tolist() if cell]
    return _read_again(study, name, "amount" if 2 * sum(map(is_number, cells)) > len(cells) else "categories", ())


def _read_again(study: Study, name: str, kind: Kind, levels: tuple[str, ...]) -> Study:
    (column,) = columns_named(study, [name])
    cells, index = cells_of(study, column), len(study.features) if column.feature is None else column.feature
    if column.feature is None:
        if column.role != "ignore":
            raise InputError(f"{name} is the {column.role} column, which has no kind. Give it another role first.")
        check_limit("cells", len(study.specimens) * (index + 1))
        study = edits.with_new_feature(_without_text(study, name), Column(name, role="covariate", role_is_guessed=True))
    formulas = study.preparation.formulas
    if kind in CATEGORICAL_KINDS and any(index in (at, *formula.inputs_of(text)) for at, text in formulas.items()):
        raise InputError(f"A formula needs {name} as a number.")
    read = read_cells(cells, structs.replace(study.features[index], kind=kind, levels=levels), study.reading.decimal)
    if len(read.feature.levels) > _MOST_LEVELS:
        raise InputError(f"{name} has {len(read.feature.levels):,} different values, too many for categories.")
    if read.odd and np.isnan(read.values).all():
        raise InputError(f"{name} holds words such as '{next(iter(read.odd.values()))}', and no numbers.")
    specimens = study.specimens.with_column("values", (slice(None), index), read.values)
    odd = {at: text for at, text in specimens.odd_cells.items() if at[1] != index}
    odd |= {(int(specimens.keys[row]), index): text for row, text in read.odd.items()}
    features = (*study.features[:index], read.feature, *study.features[index + 1 :])
    if (cut_off := study.settings.cut_off) and cut_off.marker == index and read.feature != study.features[index]:
        study = edits.configure(study, cut_off=None)  # its number would now mean something else
    return study.with_features(features, specimens=replace(specimens, odd_cells=odd))


def _without_text(study: Study, name: str) -> Study:
    if name in study.settings.suspected_subjects:
        study = edits.configure(study, suspected_subjects=())
    texts = {other: cells for other, cells in study.specimens.texts.items() if other != name}
    columns = tuple(column for column in study.columns if column.name != name)
    return replace(study, specimens=replace(study.specimens, texts=texts), columns=columns)


def _without_design_role(study: Study, column: ListedColumn) -> Study:
    """Stop using a column as the id, subject, batch or count. It stays, as text if it is no feature."""
    name, settings = column.name, study.settings
    if column.role == "class":
        raise InputError(f"{name} holds the classes. Make another column the class first.")
    if name == study.reading.count_column:
        study = _with_counts_collapsed(study)
    if name in settings.subject_columns:
        study = recipe_edits.set_subjects(study, [each for each in settings.subject_columns if each != name])
    if name == settings.batch_column:
        study = recipe_edits.set_batches(study, None)
    if name == id_column_of(study) and study.specimens.names.any():
        if column.feature is None:
            study = edits.set_text_column(study, name, study.specimens.names.tolist())
        specimens = study.specimens.with_column("names", slice(None), "")
        study = replace(study, specimens=specimens, reading=changed(study.reading, id_column=""))
    return study


def _with_design_role(study: Study, column: ListedColumn, role: Role) -> Study:
    name, cells = column.name, cells_of(study, column)
    if column.role == "class" and role != "subject":
        raise InputError(f"{name} holds the classes. Make another column the class first.")
    if column.role != "class" and (column.role, role) != ("id", "subject"):
        study = _with_feature_role(_without_design_role(study, column), [name], "ignore")
    for earlier in columns_of(study) if role in ("id", "count") else ():
        study = _without_design_role(study, earlier) if earlier.role == role else study
    match role:
        case "subject":
            return recipe_edits.set_subjects(study, [*study.settings.subject_columns, name])
        case "batch":
            return recipe_edits.set_batches(study, name)
        case "id":
            specimens = study.specimens.with_column("names", slice(None), cells)
            return replace(study, specimens=specimens, reading=changed(study.reading, id_column=name))
        case "count":
            return _with_counts_expanded(study, name)
    return _with_classes_from(study, column, cells)


def _with_counts_expanded(study: Study, name: str) -> Study:
    if study.subject_columns:
        raise InputError("A row cannot be both one subject and a count of several. Take back the subject column first.")
    specimens = expand_counts(study.specimens, cells_of(study, *columns_named(study, [name])), name)
    check_limit("cells", len(specimens) * len(study.features))
    study = edits.configure(study, suspected_subjects=())
    if not study.used_features:  # the counts had passed for the marker
        scores = [
            each.name for each in study.features if each.role_is_guessed and each.role == "covariate" and each.has_order
        ]
        study = _with_feature_role(study, scores, "marker")
    return replace(study, specimens=specimens, reading=changed(study.reading, count_column=name))


def expand_counts(specimens: Specimens, counts: Sequence[str], name: str) -> Specimens:
    """Expand a frequency table to one row for each specimen. A row with a count of 0 stays, excluded."""
    times = read_cells(counts, Column(name), ".").values
    times[np.isnan(times) & (specimens.origins != Origin.IMPORTED)] = 1
    if (wrong := ~(times >= 0) | (times % 1 != 0)).any():
        row = int(wrong.argmax())
        raise InputError(f"{name} counts specimens, but is '{counts[row]}' for {specimens.title(row)}.")
    check_limit("specimens", int(times.clip(min=1).sum()))
    return specimens.with_column("exclusions", times == 0, _no_specimens(name)).repeated(times.clip(min=1).astype(int))


def _no_specimens(name: str) -> str:
    return f"its {name} is 0"


def _with_counts_collapsed(study: Study) -> Study:
    """Undo `expand_counts`, leaving one row for each row of the file."""
    specimens, name = study.specimens, study.reading.count_column
    is_repeated = np.array(
        [cell not in ("", "0", "1") for cell in cells_of(study, *columns_named(study, [name]))], bool
    )
    is_copy = is_repeated & (np.diff(specimens.rows, prepend=0) == 0) & (specimens.rows > 0)
    specimens = specimens.with_column("exclusions", specimens.exclusions == _no_specimens(name), "").subset(~is_copy)
    return replace(study, specimens=specimens, reading=changed(study.reading, count_column=""))


def _with_classes_from(study: Study, column: ListedColumn, cells: list[str]) -> Study:
    """Take the classes from another column. The old ones become a covariate, and their settings are dropped."""
    names = sorted(set(cells) - {""}, key=natural_order)
    check_limit("classes", len(names), f"{column.name} cannot be the class column.")
    if len(names) < 2 or study.population:
        raise InputError(f"{column.name} has fewer than two classes, or this is a practice study.")
    earlier = next(each for each in columns_of(study) if each.role == "class")
    study = edits.set_text_column(study, earlier.name, cells_of(study, earlier)) if earlier.feature is None else study
    labels = np.array([names.index(cell) if cell else NO_CLASS for cell in cells], int)
    settings = structs.replace(
        study.settings,
        prior=Settings().prior,
        costs={},
        positive_class=None,
        classes_are_ordered=False,
        stopping=structs.replace(study.settings.stopping, prices={}),
    )
    study = replace(
        study,
        classes=tuple(SpecimenClass.numbered(name, position) for position, name in enumerate(names)),
        specimens=replace(study.specimens, labels=labels),
        settings=settings,
        reading=changed(study.reading, label=column.name),
    )
    return _with_feature_role(_read_again(study, earlier.name, "categories", ()), [earlier.name], "covariate")
