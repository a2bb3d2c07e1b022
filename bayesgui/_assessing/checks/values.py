"""Are the numbers measurements: not codes, not outcomes, and normalised as their kind needs?"""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from bayesgui._assessing.checks.caution import Caution, Fix
from bayesgui._core.arrays import Matrix, Vector
from bayesgui._errors import Advice, Remedy
from bayesgui._fitting.matrix import eligible_rows, raw_matrix_of
from bayesgui._fitting.recipes import without_codes
from bayesgui._fitting.sample import Sample
from bayesgui._formats.tables.vocabulary import OUTCOME_NAME, words
from bayesgui._limits import LIMITS
from bayesgui._study import edits, recipe_edits
from bayesgui._study.preparation import MissingCode, Quantity
from bayesgui._wording import listed, number

_CODE = re.compile(r"-?(9+(\.9+)?|9+[78]|(7{2,}|8{2,}|6{3,})|9\.9{2,})|-([178]|10{2,})")
_FEWEST_OTHERS, _SMALL_CODE = 5, 99
_CYCLES, _STEADY = (8, 45), 0.15  # Ct values lie in this range, and vary by less than this share of their mean


def check_codes(sample: Sample) -> Iterator[Caution]:
    study = sample.study
    rows = study.rows_led_by(eligible_rows(study))
    features = [each for each in study.inputs_of(sample.features) if not study.features[each].categories]
    raw = without_codes(study, raw_matrix_of(study, rows, features), features)
    for code, columns in repeated_codes(raw).items():
        by_feature = {features[column]: rows[raw[:, column] == code] for column in columns}
        count = sum(map(len, by_feature.values()))
        text, names = number(code, 8).replace(",", ""), listed([study.features[each].name for each in by_feature])
        message = (
            f"{text} stands in {count:,} cells of {names}, far from the other values. It looks like a code for 'not "
            "measured', but counts as a measurement until you declare it missing."
        )
        fix = Fix(
            f"Take {text} as missing",
            partial(recipe_edits.declare_missing, codes=[MissingCode(code, tuple(by_feature))]),
        )
        keys = study.specimens.keys[np.unique(np.concatenate(list(by_feature.values())))]
        yield Caution("missing_code", Advice(message, Remedy.MISSING), True, fix, tuple(keys.tolist()))


def repeated_codes(values: Matrix) -> dict[float, list[int]]:
    """Each number that seems to be a code, with its columns. A small one, or any among many columns, may be chance."""
    found: dict[float, list[int]] = {}
    for column, each in enumerate(values.T):
        for code in _far_codes(each[~np.isnan(each)]):
            found.setdefault(code, []).append(column)
    is_wide, repeated = values.shape[1] > LIMITS["features in one model"], {}
    for code, columns in found.items():
        counts, is_small = (values[:, columns] == code).sum(axis=0), abs(code) < _SMALL_CODE
        times = counts.max() if is_wide or is_small else counts.sum()
        if times > 1 and not (is_wide and is_small):
            repeated[code] = columns
    return repeated


def _far_codes(values: Vector) -> list[float]:
    """Those that are further from the rest than those are from each other, or are the only negative ones."""
    distinct = np.unique(values)
    ends = {*distinct[:3].tolist(), *distinct[-3:].tolist()}
    codes = sorted((each for each in ends if _CODE.fullmatch(f"{each:.12g}")), key=abs, reverse=True)
    while codes:
        others = values[~np.isin(values, codes)]
        if len(others) >= _FEWEST_OTHERS:
            low, high = others.min(), others.max()
            # A score may well run from -1, or a column hold nothing but 0 and 9.
            is_amount = low >= 0 and high > 10
            if high > low and all(
                max(code - high, low - code) > high - low or (code < 0 and is_amount) for code in codes
            ):
                return codes
        middle = np.median(others) if len(others) else 0
        codes.remove(min(codes, key=lambda code: abs(code - middle)))
    return []


def check_outcomes(sample: Sample) -> Iterator[Caution]:
    for feature, name in zip(sample.features.tolist(), sample.feature_names, strict=True):
        if OUTCOME_NAME.search(words(name)):
            message = (
                f"{name} is named like an outcome. If it is known only after the class is, it will not be there for a "
                "new specimen, and flatters the error."
            )
            fix = Fix(f"Drop {name}", partial(edits.drop_feature, index=feature))
            yield Caution("outcome_as_marker", Advice(message, Remedy.FEATURES), remedy=fix)


def check_normalising(sample: Sample) -> Iterator[Caution]:
    study, normalisation = sample.study, sample.study.preparation.normalisation
    if not normalisation or normalisation.subtracts:
        return
    values = without_codes(study, raw_matrix_of(study, sample.rows, normalisation.markers), normalisation.markers)
    values = values[:, np.isfinite(values).any(axis=0)]
    if not values.size:
        return
    is_steady = np.median(np.nanstd(values, axis=0) - _STEADY * np.nanmean(values, axis=0)) < 0
    quantity: Quantity
    if np.mean(values < 0) > 0.05:
        finding, quantity = "many are negative, as logarithms can be", "logarithm"
    elif is_steady and _CYCLES[0] < np.nanmin(values) and np.nanmax(values) <= _CYCLES[1]:
        finding, quantity = "they look like Ct values", "ct"
    else:
        return
    message = f"The markers were normalised by dividing, but {finding}. Logarithms are normalised by subtracting."
    fix = Fix("Subtract instead", partial(recipe_edits.set_quantity, quantity=quantity))
    yield Caution("divided_logarithms", Advice(message, Remedy.QUANTITY), remedy=fix)
