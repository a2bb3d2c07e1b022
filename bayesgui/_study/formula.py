"""A small language for derived features: arithmetic and a few functions. Python parses it, and never runs it.

A formula is stored with `x3` for the feature at position 3, so that renaming a feature does not break it.
"""

import ast
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from bayesgui._core.arrays import Vector
from bayesgui._errors import InputError

_LONGEST, _DEEPEST = 500, 200  # characters, and operations within each other
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_UNARY_FUNCTIONS: dict[str, np.ufunc] = {
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
_AGGREGATES: dict[str, Callable[..., Any]] = {"mean": np.mean, "min": np.min, "max": np.max}
FORMULA_SYNTAX = (
    f"Use features, numbers, + - * / ^, brackets and {', '.join([*_UNARY_FUNCTIONS, *_AGGREGATES])}. "
    "A feature's name may be put in [square brackets]."
)

_QUOTED = re.compile(r"\[([^\]]+)\]|\"([^\"]+)\"|'([^']+)'|`([^`]+)`")
_CALL = re.compile(rf"({'|'.join(['log', *_UNARY_FUNCTIONS, *_AGGREGATES])})\s*(?=\()", re.IGNORECASE)
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(e[+-]?\d+)?(?!\w)", re.IGNORECASE | re.ASCII)
_SIGNS = {"^": "**", "−": "-", "–": "-", "×": "*", "÷": "/", **{sign: sign for sign in "+-*/(), "}}
_FEATURE = re.compile(r"\bx(\d+)\b")


def parse(text: str, names: Sequence[str]) -> str:
    """The stored form of what a user typed. `names` are those of the study's features."""
    if len(text) > _LONGEST:
        raise InputError(f"A formula can have at most {_LONGEST} characters.")
    rest, pieces, has_quotes = " ".join(text.split()), [], bool(_QUOTED.search(text))
    while rest:
        piece, length = _next_piece(rest, names, has_quotes)
        pieces.append(piece)
        rest = rest[length:]
    formula = "".join(pieces).strip()
    if not inputs_of(formula):
        raise InputError(f"The formula names no feature. {FORMULA_SYNTAX}")
    check(formula, len(names))
    tree = ast.parse(formula, mode="eval")
    if _depth(tree) > _DEEPEST:
        raise InputError("The formula is nested too deeply. Work it out in steps, with a feature for each.")
    return ast.unparse(tree)


def _depth(tree: ast.AST) -> int:
    depth, level = 0, [tree]
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth


def check(formula: str, feature_count: int) -> None:
    """Refuse a stored formula that is not of this language, or uses more than the first so many features."""
    try:
        evaluate(formula, {each: np.ones(1) for each in inputs_of(formula) if each < feature_count})
    except (SyntaxError, ValueError, KeyError, OverflowError, RecursionError, MemoryError):
        raise InputError(f"The formula cannot be understood. {FORMULA_SYNTAX}") from None


def evaluate(formula: str, values: Mapping[int, Vector]) -> Vector:
    """Compute a formula from the `values` of its inputs, by feature; NaN where there is no finite result."""
    with np.errstate(all="ignore"):
        result = _value(ast.parse(formula, mode="eval").body, values)
    has_inputs = ~np.isnan([values[each] for each in inputs_of(formula)]).any(
        axis=0
    )  # NaN to the power of 0 would be 1
    return np.where(np.isfinite(result) & has_inputs, result, np.nan)


def inputs_of(formula: str) -> list[int]:
    return sorted({int(position) for position in _FEATURE.findall(formula)})


def renumbered(formula: str, place_of: Callable[[int], int]) -> str:
    return _FEATURE.sub(lambda match: f"x{place_of(int(match[1]))}", formula)


def with_inputs(features: Iterable[int], formulas: Mapping[int, str]) -> set[int]:
    """The features, and all those that they are derived from."""
    needed = set(features)
    for derived in sorted(formulas, reverse=True):
        if derived in needed:
            needed.update(inputs_of(formulas[derived]))
    return needed


def takes_logarithm(formula: str) -> bool:
    return bool(re.search(r"\b(ln|log2|log10)\(", formula))


def is_antilogarithm(formula: str) -> bool:
    """Whether the formula undoes a logarithm, as 2^-(A - B) does."""
    match ast.parse(formula, mode="eval").body:
        case ast.BinOp(left=ast.Constant(), op=ast.Pow()) | ast.Call(func=ast.Name(id="exp")):
            return True
    return False


def written(formula: str, names: Sequence[str], spelt_out: Mapping[int, str] | None = None) -> str:
    """A stored formula as a user would type it, with some features `spelt_out`."""

    def name(match: re.Match[str]) -> str:
        if spelt_out and int(match[1]) in spelt_out:
            return f"({spelt_out[int(match[1])]})"
        plain = names[int(match[1])]
        return plain if plain.isidentifier() else f'"{plain}"' if "]" in plain else f"[{plain}]"

    return _FEATURE.sub(name, formula.replace(" ** ", "^"))


def _next_piece(rest: str, names: Sequence[str], has_quotes: bool) -> tuple[str, int]:
    """What the start of `rest` stands for, and how long it is. Names may hold signs, so the longest one wins."""
    lowered = rest.lower()
    starts = [name for name in names if name and lowered.startswith(name.lower()) and _ends_word(rest, len(name))]
    length, number = max(map(len, starts), default=0), _NUMBER.match(rest)
    if number and number.end() >= length:
        if number.end() == length and not has_quotes:
            raise InputError(f"{number[0]} could be the number or the feature. Put features in [square brackets].")
        return f" {float(number[0])!r} ".replace(".0 ", " "), number.end()
    if (call := _CALL.match(rest)) and call.end() >= length:
        return " ln" if call[1].lower() == "log" else f" {call[1].lower()}", call.end()
    if length:
        parts = [part.strip() for part in re.split(r"[-+*/^−×]", rest[:length])]
        if len(parts) > 1 and set(parts) <= set(names):  # C - A - B is not C - (A - B)
            raise InputError(f"{rest[:length]} could be one feature or several. Put features in [square brackets].")
        return f" x{_position(rest[:length], names)} ", length
    if quoted := _QUOTED.match(rest):
        return f" x{_position(quoted[quoted.lastindex or 0], names)} ", quoted.end()
    if rest[0] in _SIGNS:
        return _SIGNS[rest[0]], 1
    raise _unknown(re.split(r"(?<=.)[-+*/^(),]", rest)[0].strip(), names)


def _ends_word(text: str, end: int) -> bool:
    return not re.fullmatch(r"\w[\w.]", text[end - 1 : end + 1])


def _position(name: str, names: Sequence[str]) -> int:
    alike = [at for at, each in enumerate(names) if each.lower() == name.lower()]
    if name not in names and len(alike) != 1:
        raise _unknown(name, names)
    return names.index(name) if name in names else alike[0]


def _unknown(name: str, names: Sequence[str]) -> InputError:
    close = get_close_matches(name, names, 1)
    return InputError(f"There is no feature '{name}'. " + (f"Did you mean '{close[0]}'?" if close else FORMULA_SYNTAX))


def _value(node: ast.expr, values: Mapping[int, Vector]) -> Vector | np.float64:
    match node:
        case ast.Constant(value=int() | float() as constant):
            return np.float64(constant)
        case ast.Name(id=name) if _FEATURE.fullmatch(name):
            return values[int(name[1:])]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, values)
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_value(left, values), _value(right, values))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in _UNARY_FUNCTIONS:
            return _UNARY_FUNCTIONS[name](_value(argument, values))
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as arguments, keywords=[]) if name in _AGGREGATES:
            return _AGGREGATES[name](np.broadcast_arrays(*(_value(each, values) for each in arguments)), axis=0)
    raise ValueError("not of this language")
