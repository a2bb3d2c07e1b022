"""Edits of what is done with covariates: which are adjusted for, which follow from the class, and the subgroups."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, get_args

from bayesgui._errors import InputError
from bayesgui._numerals import parse_number
from bayesgui._study import edits
from bayesgui._study.column_list import cells_of, columns_named, columns_of, holds_numbers
from bayesgui._study.columns import CATEGORICAL_KINDS
from bayesgui._study.settings import Settings, Subgrouping
from bayesgui._study.study import Study

CovariateUse: TypeAlias = Literal["adjust", "consequence", "ignore"]


def covariate_names(study: Study) -> list[str]:
    """The columns that might stand behind a difference between the classes, and any others that the user has named."""
    settings, used = study.settings, set(study.selection.candidates)
    named = {*(settings.adjust_for or ()), *settings.consequences, *(each.column for each in settings.subgroups)}
    return [
        each.name
        for each in columns_of(study)
        if each.role in ("covariate", "batch")
        or (each.role == "marker" and each.kind == "categories" and each.feature not in used)
        or (each.name in named and each.role != "class")
    ]


def adjust_for(study: Study, names: Sequence[str] | None) -> Study:
    """Adjust for just these columns; or, with None, for every covariate."""
    if names is None:
        return edits.configure(study, adjust_for=None)
    names = _checked(study, names)
    consequences = [each for each in study.settings.consequences if each not in names]
    return edits.configure(study, adjust_for=names, consequences=consequences)


def set_consequences(study: Study, names: Sequence[str]) -> Study:
    """Record that just these columns follow from the class, and so are neither adjusted for nor in the classifier."""
    return _without_consequences(edits.configure(study, consequences=_checked(study, names)))


def add_consequences(study: Study, names: Sequence[str]) -> Study:
    return set_consequences(study, [*study.settings.consequences, *names])


def _without_consequences(study: Study) -> Study:
    """A marker follows from the disease too, and that is its use. Anything else is known only once the disease is."""
    for feature in study.used_features:
        if (column := study.features[feature]).name in study.settings.consequences and column.role != "marker":
            study = edits.drop_feature(study, feature)
    return study


def use_of(settings: Settings, name: str) -> CovariateUse:
    if name in settings.consequences:
        return "consequence"
    return "adjust" if settings.adjust_for is None or name in settings.adjust_for else "ignore"


def set_use(study: Study, name: str, use: CovariateUse) -> Study:
    """Change what is done with one covariate. If none is then ignored, later covariates will be adjusted for too."""
    uses = {each: use if each == name else use_of(study.settings, each) for each in covariate_names(study)}
    by_use = {key: [each for each in uses if uses[each] == key] for key in get_args(CovariateUse)}
    needs_list = by_use["ignore"] or covariate_names(adjust_for(study, None)) != list(uses)
    study = edits.configure(study, adjust_for=by_use["adjust"] if needs_list else None)
    return set_consequences(study, by_use["consequence"])


def set_subgroups(study: Study, cuts: Mapping[str, Sequence[float]]) -> Study:
    """Split the results by these columns. A number is cut at its `cuts`, or else at its median."""
    subgroups = []
    for name, given in cuts.items():
        (column,) = columns_named(study, _checked(study, [name]))
        is_worded = not column.is_feature and not holds_numbers(cells_of(study, column))
        if given and (
            is_worded
            or column.role == "batch"
            or column.kind in CATEGORICAL_KINDS
            or not all(map(math.isfinite, given))
        ):
            raise InputError(
                f"{column.name} cannot be cut there: only a column of numbers is cut, and only at numbers."
            )
        subgroups.append(Subgrouping(column.name, tuple(sorted(set(map(float, given))))))
    return edits.configure(study, subgroups=subgroups)


def cuts_in(text: str) -> list[float]:
    """The numbers of a list such as "50, 65". A comma always separates, so a decimal mark is a point."""
    return [parse_number(each) for each in re.split(r"[,;\s]+", text) if each]


def _checked(study: Study, names: Sequence[str]) -> list[str]:
    columns = columns_named(study, names)
    if wrong := [each for each in columns if each.role in ("class", "id", "subject", "count")]:
        raise InputError(f"{wrong[0].name} is the {wrong[0].role} column, and so cannot be a covariate.")
    return list(dict.fromkeys(each.name for each in columns))
