"""Cells that hold no number, such as "<LOD", ">1000" or "Undetermined": what they mean, and what stands in for them."""

import math
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from bayesgui._core.arrays import Mask, Vector
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._numerals import numbers_among, plain_cell, read_number
from bayesgui._study import formula
from bayesgui._study.changing import changed
from bayesgui._study.columns import CATEGORICAL_KINDS, LOG_BASES, Kind
from bayesgui._study.preparation import CellRules, Substitute
from bayesgui._study.study import Study

UNDETECTED = "not detected"
LOW, HIGH = -1, 1

# A limit, or a value that the instrument marked as extrapolated.
LIMIT_WITH_NUMBER = re.compile(
    r"(?:[<>≤≥]=?|\*\*?) ?([-−]?[\d.,]+(?:e[+-]?\d+)?)\*?|([-−]?[\d.,]+) ?\*\*?", re.IGNORECASE
)
NO_CT = re.compile(r"undet(ermined|\.)?|no ?(c[tqp]|amp(lification)?)", re.IGNORECASE)
_INFINITE = re.compile(r"(?:([-−])|\+)?(?:inf(?:inity)?|∞)", re.IGNORECASE)
BELOW_LIMIT = re.compile(
    r"[<≤]=? ?(l?lo[dq]|[lm]?dl|min|range)|n\.?[dq]\.?|b[dq]l|bl?lo?[dq]|l?lo[dq]|oor ?<|undetect(ed|able)"
    r"|not detect(ed|able)|below (the )?(l?lo[dq]|(detection )?(limit|range))",
    re.IGNORECASE,
)
ABOVE_LIMIT = re.compile(
    r"[>≥]=? ?(u?lo[dq]|max|range)|a?ulo[dq]|alq|oor ?>|ovrflw|overflow|saturated|above (the )?(ulo[dq]|limit|range)",
    re.IGNORECASE,
)
_USUAL = CellRules()


class BeyondLimit(NamedTuple):
    """What a censored cell, such as "<5", says about its value."""

    number: float  # that the cell is taken as; NaN if that depends on the measured values
    side: int  # LOW or HIGH on the feature's own scale; 0 if the cell does not say

    @property
    def is_treatable(self) -> bool:
        return bool(self.side) or math.isfinite(self.number)


def beyond(text: str, kind: Kind = "amount", decimal: str = ".", rules: CellRules = _USUAL) -> BeyondLimit:
    """Interpret a cell such as "<5" or "Undetermined". `decimal` is the mark that settles a number such as 1,000."""
    if kind in CATEGORICAL_KINDS or any(mark in text.casefold() for mark in rules.passed_over):
        return BeyondLimit(math.nan, 0)
    text = plain_cell(text)
    if stated := LIMIT_WITH_NUMBER.fullmatch(text):
        readings = (read_number(stated[1] or stated[2], mark) for mark in (decimal, ".", ","))
        limit = next(filter(math.isfinite, readings), math.nan)
        side = LOW if text[0] in "<≤" else HIGH if text[0] in ">≥" else 0
        is_strict = text[0] in "<>" and text[1] != "="
        return BeyondLimit(float(past(np.array(limit), side, kind, rules)) if is_strict else limit, side)
    if infinite := _INFINITE.fullmatch(text):
        return BeyondLimit(math.nan, LOW if infinite[1] else HIGH)
    if NO_CT.fullmatch(text):  # of an amount, it does not say which way
        return BeyondLimit(math.nan, HIGH if kind == "ct" or rules.no_ct_is_high else 0)
    side = LOW if BELOW_LIMIT.fullmatch(text) else HIGH if ABOVE_LIMIT.fullmatch(text) else 0
    return BeyondLimit(math.nan, -side if kind == "ct" else side)


def past(limits: Vector, side: int, kind: Kind, rules: CellRules = _USUAL) -> Vector:
    """Values just beyond `limits`, so that they keep their order among the measured ones."""
    is_too_little = (side == HIGH) == (kind == "ct")
    multiple = rules.multiples[0 if is_too_little else 1]
    if kind == "amount":
        return limits + (multiple - 1) * np.abs(limits)
    return limits + math.log(multiple, 2 if kind == "log" else LOG_BASES[kind])


def describe_substitution(side: int, kind: Kind) -> str:
    """Describe for users the value that stands in for cells beyond a limit, at one end of the measured values."""
    if kind == "ct":
        return "one cycle after the marker's latest Ct" if side == HIGH else "just before the marker's earliest Ct"
    if side == HIGH:
        return "a tenth more than the marker's highest amount"
    return "half the marker's lowest value" if kind == "amount" else "half the marker's lowest amount"


class OddCell(NamedTuple):
    row: int
    feature: int
    text: str
    meaning: BeyondLimit
    substitute: Substitute | None


def odd_cells(study: Study) -> list[OddCell]:
    """The cells that hold text in place of a number."""
    return study.once(_odd_cells)


def _odd_cells(study: Study) -> list[OddCell]:
    specimens, preparation = study.specimens, study.preparation
    if not specimens.odd_cells:
        return []

    @cache
    def substitutes_for(text: str) -> list[Substitute]:
        return [each for each in reversed(preparation.substitutes) if _match_key(each.text) == _match_key(text)]

    @cache
    def meaning_of(text: str, kind: Kind) -> BeyondLimit:
        return beyond(text, kind, study.reading.decimal, preparation.cell_rules)

    keys, features = np.array(list(specimens.odd_cells)).T
    rows, cells = specimens.keys.searchsorted(np.asarray(keys)), []
    listing = zip(rows.tolist(), features.tolist(), specimens.odd_cells.values(), strict=True)
    for row, feature, text in compress(listing, np.isnan(specimens.values[rows, features]).tolist()):
        meaning, substitute = meaning_of(text, kind := study.features[feature].kind), None
        if offered := substitutes_for(text):
            substitute = next((each for each in offered if _fits(each, feature, kind, meaning)), None)
        cells.append(OddCell(row, feature, text, meaning, substitute))
    return cells


def _fits(substitute: Substitute, feature: int, kind: Kind, meaning: BeyondLimit) -> bool:
    if kind in CATEGORICAL_KINDS or (substitute.features and feature not in substitute.features):
        return False
    return substitute.value is not None or (kind == "amount" and meaning.side != HIGH)


def odd_texts(study: Study) -> Counter[str]:
    """How often each odd text stands, with no substitute yet, in the features in use or in a panel."""
    needed = set(_needed_features(study))
    return Counter(cell.text for cell in odd_cells(study) if not cell.substitute and cell.feature in needed)


def beyond_limits(study: Study) -> Mask:
    """By row and feature: cells beyond a limit that have no substitute, and the features derived from them."""
    found = np.zeros(study.specimens.values.shape, bool)
    for cell in odd_cells(study):
        found[cell.row, cell.feature] = cell.meaning.is_treatable and not cell.substitute
    for derived, text in sorted(study.preparation.formulas.items()):
        found[:, derived] = found[:, formula.inputs_of(text)].any(axis=1)
    return found


def substitute(study: Study, text: str, value: float | None) -> Study:
    """Let `value` stand for `text`, in later tables too. None is half the feature's smallest positive value.

    A word is replaced in every column. A number, or a word that already has a substitute, is replaced only in the
    features in use or in a panel.
    """
    features, earlier = features_holding(study, text), study.preparation.substitutes
    if value is None:
        _check_halving(study, text, features)
    is_everywhere = not numbers_among([text]) and all(_match_key(each.text) != _match_key(text) for each in earlier)
    added = Substitute(text, value, () if is_everywhere else tuple(_needed_features(study)))
    return replace(study, preparation=changed(study.preparation, substitutes=[*earlier, added]))


def features_holding(study: Study, text: str) -> list[int]:
    """The features, in use or in a panel, in which a cell holds `text`. Raises `InputError` if there is none."""
    needed = np.array(_needed_features(study), int)
    found = set(needed[np.isin(study.specimens.values[:, needed], numbers_among([text])).any(axis=0)].tolist())
    found |= {cell.feature for cell in odd_cells(study) if _match_key(cell.text) == _match_key(text)} & set(
        needed.tolist()
    )
    if not found:
        raise InputError(f"No cell of the numeric features in use holds '{text}'.")
    return sorted(found)


def _check_halving(study: Study, text: str, features: list[int]) -> None:
    for feature, values in zip(
        map(study.features.__getitem__, features), study.specimens.values[:, features].T, strict=True
    ):
        is_high = beyond(text, feature.kind, study.reading.decimal).side == HIGH
        if is_high or feature.kind != "amount":
            reason = (
                f"'{text}' stands for a high value of {feature.name}" if is_high else f"{feature.name} is a logarithm"
            )
            message = (
                f"{reason}, so half its smallest value would mislead. Give a number, or treat it as beyond a limit."
            )
            raise InputError(Advice(message, Remedy.LIMITS))
        if not ((values > 0) & ~np.isin(values, numbers_among([text]))).any():
            raise InputError(f"{feature.name} has no positive value to halve. Give a number instead.")


def _needed_features(study: Study) -> list[int]:
    chosen = set(study.used_features).union(*(panel.features for panel in study.settings.panels))
    return [each for each in study.inputs_of(chosen) if study.features[each].is_numeric]


def _match_key(text: str) -> str:
    return re.sub(r"\s", "", text).casefold()


def substituted_count(study: Study) -> int:
    """How many cells of the features in use hold a number in place of their text."""
    specimens, used = study.specimens, set(study.inputs_of(study.used_features))
    cells = [(key, feature) for key, feature in specimens.odd_cells if feature in used]
    return sum(not np.isnan(specimens.values[np.searchsorted(specimens.keys, key), feature]) for key, feature in cells)
