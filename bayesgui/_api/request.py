"""Options as they were given, and the columns and classes that their values name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from bayesgui._api.sources import Reader
from bayesgui._errors import InputError
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._study import class_edits
from bayesgui._study.changing import class_name, position_of_name
from bayesgui._study.study import Study

_MOST_SUBJECT_COLUMNS = 5  # a longer list has an entry for each row


@dataclass(frozen=True)
class Request:
    """The options that were given together, since some bear on others."""

    options: Mapping[str, Any]
    reader: Reader
    first_reading: ReadOptions | None = None  # if the study is being made of a table just now

    @property
    def derived_names(self) -> set[str]:
        return {str(name).strip() for name, _ in pairs(self.options.get("derive"))}


def names(value: Any) -> list[str]:
    """One name or several, as a list of text."""
    return list(map(class_name, items_of(value)))


def pairs(value: Any) -> list[tuple[Any, Any]]:
    """A mapping's items. The command line gives them as a list, in which a name can recur."""
    items = list(value.items()) if isinstance(value, Mapping) else items_of(value)
    if not all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
        raise InputError(f"Give a dictionary, as in {{name: value}}, in place of {value!r}.")
    return [(key, item) for key, item in items]


def is_by_row(value: Any) -> bool:
    """Whether this holds an entry for each row, as `analyze` takes subjects, and not the names of columns."""
    if value is None or isinstance(value, str):
        return False
    is_names = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
    return not is_names or len(value) > _MOST_SUBJECT_COLUMNS


def items_of(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def name_of_column(study: Study, column: Any) -> str:
    """A column is given by its name, or a feature by its position."""
    return study.features[position_of_feature(study, column)].name if isinstance(column, Integral) else str(column)


def position_of_feature(study: Study, column: Any) -> int:
    if isinstance(column, Integral):
        if not 0 <= int(column) < len(study.features):
            raise InputError(f"There is no column {column}. Give a name, or a position below {len(study.features)}.")
        return int(column)
    if (position := position_of_name(str(column), study.feature_names)) is None:
        raise InputError(f"There is no feature '{column}'. There are: {', '.join(study.feature_names[:20])}.")
    return position


def name_of_class(study: Study, label: Any) -> str:
    return study.class_names[class_edits.class_named(study, class_name(label))]
