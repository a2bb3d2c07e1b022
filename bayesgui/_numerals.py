"""Reading numbers from text, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from math import isfinite, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesgui._errors import InputError

# Not NFKC, which would turn 10² into 102.
_PLAIN_SIGNS = str.maketrans("−–－＋．，’＜＞＝≦≧％（）\u00a0\u2009\u202f\u3000", "---+.,'<>=≤≥%()    ")
# A clinic's mark for a high or a low result. Straight after a whole number, a letter is more often part of a name.
_RESULT_FLAG = re.compile(r"(?:(?<=[\d%]) +(?:HH?|LL?|High|Low)\*?|(?<=[\d%]) *(?:[(\[](?:HH?|LL?)[)\]]|[↑↓▲▼]+|!+))$")
_FLAGGED_DECIMAL = re.compile(r"(?<=[.,]\d)(\d*)(?:HH?|LL?)$")
_UNDETECTED_WITH_LIMIT = re.compile(  # such as ND (<7)
    r"(?:n\.?[dq]\.?|b[dq]l|bl?lo?[dq]|not detected|undetect(?:ed|able)) ?\(([<≤]=? ?[\d.,]+)\)", re.IGNORECASE
)
_WITH_THOUSANDS = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '])\d{3}(\1\d{3})*(\.\d+)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '])\d{3}(\1\d{3})*(,\d+)?"),
}


def plain_cell(text: str) -> str:
    """The text with plain signs in place of full-width ones, and without a flag after its number."""
    if not text.isascii():
        text = text.translate(_PLAIN_SIGNS)
    if text[-1:] == ")" and (remark := _UNDETECTED_WITH_LIMIT.fullmatch(text)):
        return remark[1]
    return text if text[-1:].isdigit() else _FLAGGED_DECIMAL.sub(r"\1", _RESULT_FLAG.sub("", text))


def read_number(text: str, decimal: str) -> float:
    """Return the finite number that `text` spells with this decimal mark, or NaN. "12%" is 12."""
    text = plain_cell(text).removesuffix("%").rstrip()
    if grouped := _WITH_THOUSANDS[decimal].fullmatch(text):
        text = text.replace(grouped[1], "")
    if "_" in text or (decimal == "," and "." in text):
        return nan
    try:
        value = float(text.replace(decimal, "."))
    except ValueError:
        return nan
    return value if isfinite(value) else nan


def read_numbers(texts: list[str], strings: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """`read_number` of each text with a decimal point and with a decimal comma. `strings` are the texts as an array."""
    from arro3.core import Array, DataType

    # Arrow reads plain numbers five times as fast as `float`, and to the same bits. They start with one of +-.0-9.
    figures = np.flatnonzero((strings >= "+") & (strings < ":"))
    plain = Array(texts, DataType.string()).take(figures).cast(DataType.float64())
    by_point = np.full(len(texts), nan)
    by_point[figures] = plain.to_pylist() if plain.null_count else plain.to_numpy()
    points = np.strings.rfind(strings, ".")
    by_comma = np.where(points < 0, by_point, nan)

    could_be_thousands = (points >= 0) & (points == np.strings.str_len(strings) - 4)
    harder = ~np.isfinite(by_point) | could_be_thousands
    by_point[harder] = by_comma[harder] = nan
    # Empty cells and most words are done with at a glance.
    for index in np.flatnonzero(harder).tolist():
        if (text := texts[index]) and not text[0].isalpha() and text[0] not in "<>":
            by_point[index], by_comma[index] = read_number(text, "."), read_number(text, ",")
    return by_point, by_comma


def is_number(text: str) -> bool:
    """Say whether `text` is a number with either decimal mark. "1," is a number and a separator, so it is not."""
    text = text.strip()
    return text.strip(",") == text and (isfinite(read_number(text, ".")) or isfinite(read_number(text, ",")))


def numbers_among(texts: Iterable[str]) -> list[float]:
    """The values of the texts that are numbers, read with a decimal point if that fits."""
    readings = ([read_number(text.strip(), mark) for mark in ".,"] for text in texts)
    return [next(filter(isfinite, each)) for each in readings if any(map(isfinite, each))]


def parse_number(text: str) -> float:
    """Read one number as a user types it, with a decimal point or a decimal comma."""
    text = text.strip()
    by_point, by_comma = read_number(text, "."), read_number(text, ",")
    if "%" in text or text[-1:].isalpha() or not (isfinite(by_point) or isfinite(by_comma)):
        raise InputError(f"{text!r} is not a number.")
    if "," in text.translate(_PLAIN_SIGNS) and isfinite(by_point) and isfinite(by_comma):
        raise InputError(f"{text!r} is ambiguous: type {by_point:g} or {by_comma:g}.")
    return by_point if isfinite(by_point) else by_comma
