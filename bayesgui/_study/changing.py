"""Validated copies of settings structs, with errors in plain words; and the matching of class and column names."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct, inspect

from bayesgui._errors import InputError

Whole: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]  # a position, a key or a count

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_Choices = TypeVar("_Choices", bound=Struct)


def changed(choices: _Choices, **changes: Any) -> _Choices:
    """A copy with `changes`, held to the same bounds as a file."""
    checked = {}
    for name, value in changes.items():
        if name not in choices.__struct_fields__:
            raise InputError(f"There is no setting {name!r}. Choose from {', '.join(choices.__struct_fields__)}.")
        kind = _field_types(type(choices))[name]
        try:
            checked[name] = msgspec.convert(plain(value), kind)
        except msgspec.ValidationError as error:
            if isinstance(error.__cause__, InputError):  # a struct's own check, in its own words
                raise error.__cause__ from None
            wanted = _described(inspect.type_info(kind))
            raise InputError(f"{value!r} does not suit {name.replace('_', ' ')}: give {wanted}.") from None
    return msgspec.structs.replace(choices, **checked)


def class_name(label: object) -> str:
    """The name of a label from Python, under which 1, 1.0 and "1" are the same class."""
    return str(int(label)) if isinstance(label, float | np.floating) and label.is_integer() else str(label)


def position_of_name(name: str, names: Sequence[str]) -> int | None:
    """The position of `name` in `names`, allowing for another letter case or blanks around it."""
    if name in names:
        return names.index(name)
    return next((index for index, each in enumerate(names) if each.casefold() == name.strip().casefold()), None)


def plain(value: Any) -> Any:
    """Convert arrays to lists and keys to class names, ready for validation."""
    if isinstance(value, Mapping):
        return {class_name(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


@cache  # resolving annotations is slow
def _field_types(kind: type[Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(kind)}


def _described(kind: inspect.Type) -> str:
    """The values that a field takes, in plain words."""
    match kind:
        case inspect.IntType() | inspect.FloatType():
            bounds = {words: getattr(kind, key) for key, words in _BOUNDS.items()}
            limits = " and ".join(f"{words} {bound:,.15g}" for words, bound in bounds.items() if bound is not None)
            noun = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            return f"{noun} that is {limits}" if limits else noun
        case inspect.UnionType(types=types):
            return " or ".join(_described(member) for member in types if not isinstance(member, inspect.NoneType))
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.CollectionType(item_type=item) | inspect.DictType(value_type=item):
            return f"{'values by name' if isinstance(kind, inspect.DictType) else 'a list'}, each {_described(item)}"
        case inspect.TupleType(item_types=items):
            return ", then ".join(map(_described, items))
        case inspect.StructType(fields=fields):
            return f"valid settings of {', '.join(field.name for field in fields)}"
    return "true or false" if isinstance(kind, inspect.BoolType) else "a name"
