"""How the parts of a study refer to its columns.

A field says so by its type. Renaming a column, deleting one and checking a file then find it, and need no list.
"""

import dataclasses
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from types import UnionType
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar, Union, get_args, get_origin, get_type_hints

from msgspec import Struct, structs

from bayesgui._study import formula
from bayesgui._study.changing import Whole

_Part = TypeVar("_Part")


class _Mark(Enum):
    NAME = auto()
    POSITION = auto()
    FORMULA = auto()
    ESSENTIAL = auto()


ColumnName: TypeAlias = Annotated[str, _Mark.NAME]
FeaturePosition: TypeAlias = Annotated[Whole, _Mark.POSITION]  # among the study's features
Formula: TypeAlias = Annotated[str, _Mark.FORMULA]  # which names features by position
# Marks a field without which its struct means nothing, or something else. If its columns go, so does the struct.
ESSENTIAL = _Mark.ESSENTIAL
_GONE: Any = object()


class _Moves(NamedTuple):
    """Where each reference is to point; None if its column is gone."""

    name: Callable[[str], str | None]
    position: Callable[[int], int | None]


def redirected(
    part: _Part,
    name: Callable[[str], str | None] = lambda name: name,
    position: Callable[[int], int | None] = lambda position: position,
) -> _Part:
    """A copy of `part` with its references moved. Those that are mapped to None are dropped."""
    return _moved(part, type(part), _Moves(name, position))


def references_in(*parts: Any) -> tuple[set[str], set[int]]:
    """The names and the positions of the columns that these parts refer to."""
    names, positions = set[str](), set[int]()

    def noting(found: set[Any]) -> Callable[[Any], Any]:
        def note(reference: Any) -> Any:
            found.add(reference)
            return reference

        return note

    for part in parts:
        redirected(part, noting(names), noting(positions))
    return names, positions


@cache
def referring_fields(record: Any) -> dict[str, Any]:
    """The types of those fields of a struct or a dataclass that can refer to a column."""
    if not _is_record(record):
        return {}
    return {name: hint for name, hint in get_type_hints(record, include_extras=True).items() if _can_refer(hint)}


def _is_record(hint: Any) -> bool:
    return isinstance(hint, type) and (issubclass(hint, Struct) or dataclasses.is_dataclass(hint))


def _can_refer(hint: Any) -> bool:
    if isinstance(hint, _Mark):
        return True
    return bool(referring_fields(hint)) if _is_record(hint) else any(map(_can_refer, get_args(hint)))


def _moved(value: Any, hint: Any, moves: _Moves) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if value is None:
        return None
    if _is_record(type(value)):
        return _moved_record(value, moves)
    if origin is Annotated:
        if _Mark.FORMULA in arguments:
            return formula.renumbered(value, lambda position: moves.position(position) or 0)
        if _Mark.NAME in arguments and isinstance(value, str):
            return _or_gone(moves.name(value)) if value else value
        if _Mark.POSITION in arguments and isinstance(value, int):
            return _or_gone(moves.position(value))
        return _moved(value, arguments[0], moves)
    if origin in (Union, UnionType):
        return _moved(value, next(filter(_can_refer, arguments)), moves)
    if origin is tuple:
        items = (_moved(item, arguments[0], moves) for item in value)
        return tuple(item for item in items if item is not _GONE)
    if origin is dict:
        keys = ((_moved(key, arguments[0], moves), item) for key, item in value.items())
        return {key: _moved(item, arguments[1], moves) for key, item in keys if key is not _GONE}
    return value


def _moved_record(record: Any, moves: _Moves) -> Any:
    changes = {}
    for field, hint in referring_fields(record.__class__).items():
        before = getattr(record, field)
        if (after := _moved(before, hint, moves)) == before:
            continue
        if ESSENTIAL in get_args(hint) and after in (_GONE, ()):
            return _GONE
        changes[field] = ("" if hint == ColumnName else None) if after is _GONE else after
    if not changes:
        return record
    return (structs.replace if isinstance(record, Struct) else dataclasses.replace)(record, **changes)


def _or_gone(reference: str | int | None) -> Any:
    return _GONE if reference is None else reference
