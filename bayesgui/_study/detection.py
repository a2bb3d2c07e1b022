"""What a cell such as "<LOD", ">1000" or "Undetermined" says about the value that it stands for."""

import math
import re
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Vector
from bayesgui._numerals import read_number
from bayesgui._study.preparation import Quantity

UNDETECTED = "not detected"
LOW, HIGH = -1, 1

# A limit, or a value that the instrument marked as extrapolated.
WITH_NUMBER = re.compile(r"(?:[<>≤≥]=?|\*) ?([-−]?[\d.,]+(?:e[+-]?\d+)?)\*?|([-−]?[\d.,]+) ?\*", re.IGNORECASE)
NO_CT = re.compile(r"undet(ermined|\.)?|no ?(c[tqp]|amp(lification)?)", re.IGNORECASE)
TOO_LITTLE = re.compile(
    r"[<≤]=? ?(l?lo[dq]|[lm]?dl|min|range)|n\.?[dq]\.?|b[dq]l|bl?lo?[dq]|l?lo[dq]|oor ?<|undetect(ed|able)"
    r"|not detect(ed|able)|below (the )?(l?lo[dq]|(detection )?(limit|range))",
    re.IGNORECASE,
)
TOO_MUCH = re.compile(
    r"[>≥]=? ?(u?lo[dq]|max|range)|a?ulo[dq]|alq|oor ?>|ovrflw|overflow|saturated|above (the )?(ulo[dq]|limit|range)",
    re.IGNORECASE,
)


class Beyond(NamedTuple):
    number: float  # in the cell; NaN if it has none
    side: int  # LOW or HIGH on the feature's own scale; 0 if the cell does not say

    @property
    def is_treatable(self) -> bool:
        return bool(self.side) or math.isfinite(self.number)


def beyond(text: str, quantity: Quantity, decimal: str) -> Beyond:
    """`decimal` is the mark that settles a number such as 1,000."""
    if stated := WITH_NUMBER.fullmatch(text):
        readings = (read_number(stated[1] or stated[2], mark) for mark in (decimal, ".", ","))
        side = LOW if text[0] in "<≤" else HIGH if text[0] in ">≥" else 0
        return Beyond(next(filter(math.isfinite, readings), math.nan), side)
    if NO_CT.fullmatch(text):
        return Beyond(math.nan, HIGH)
    side = LOW if TOO_LITTLE.fullmatch(text) else HIGH if TOO_MUCH.fullmatch(text) else 0
    return Beyond(math.nan, -side if quantity == "ct" else side)


def stand_ins(lowest: Vector, highest: Vector, quantities: np.ndarray) -> tuple[Vector, Vector]:
    """For cells at each end that hold no number. Neither lies among the measured values, so no marker is reversed.

    Too little is half the least amount, which is one step of a logarithm to base 2, or one more cycle.
    """
    low = np.where(quantities == "logarithm", lowest - 1, np.minimum(lowest / 2, lowest))
    is_ct = quantities == "ct"
    return np.where(is_ct, lowest, low), np.where(is_ct, highest + 1, highest)


def stand_in_words(side: int, quantity: Quantity) -> str:
    """What `stand_ins` gives."""
    if side == HIGH:
        return "one cycle after the marker's latest Ct" if quantity == "ct" else "the marker's highest value"
    ways = {"ct": "the marker's earliest Ct", "logarithm": "one below the marker's lowest value"}
    return ways.get(quantity, "half the marker's lowest value")
