"""Are the numbers measurements: not codes, not outcomes, and not missing for a reason?"""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from bayesgui._assessing.checks.caution import Caution, Fix
from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._errors import Advice, Remedy
from bayesgui._fitting.matrix import eligible_rows, raw_matrix_of
from bayesgui._fitting.recipes import without_codes
from bayesgui._fitting.sample import Sample
from bayesgui._formats.tables.vocabulary import OUTCOME_NAME, words
from bayesgui._limits import LIMITS
from bayesgui._study import edits, recipe_edits
from bayesgui._study.preparation import MOST_FILLED_IN, MissingCode, Quantity
from bayesgui._study.study import Study
from bayesgui._study.substitution import treatable_cells
from bayesgui._wording import counted, listed, number

_CODE = re.compile(r"-?(9+(\.9+)?|9+[78]|(7{2,}|8{2,}|6{3,})|9\.9{2,})|-([178]|10{2,})")
_FEWEST_OTHERS, _SMALL_CODE = 5, 99
_LEFT_OUT_SHARE = 0.1
_UNEQUAL_SHARE, _LEVEL = 0.15, 0.05
_CYCLES, _STEADY = (8, 45), 0.15  # Ct values lie in this range, and vary by less than this share of their mean


def check_codes(sample: Sample) -> Iterator[Caution]:
    study = sample.study
    rows = _with_replicates(study, eligible_rows(study))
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


def check_left_out(sample: Sample) -> Iterator[Caution]:
    study, eligible = sample.study, eligible_rows(sample.study)
    is_lacking = ~np.isin(eligible, sample.rows)
    inputs = set(study.inputs_of(sample.features))
    treatable = {key for key, feature in treatable_cells(study) if feature in inputs}
    keys = study.specimens.keys
    lacking = _with_replicates(study, eligible[is_lacking])
    remedies, fix = _ways_on(sample, bool(treatable.intersection(keys[lacking].tolist())), float(is_lacking.mean()))
    if unequal := _unequal_loss(study, study.specimens.labels[eligible], is_lacking):
        message = (
            f"Values are lacking far more often in one class: {unequal}. Those that remain are not typical of it, as "
            "when its lowest values are all below a limit."
        )
        yield Caution("left_out", Advice(message, *remedies), True, fix, tuple(keys[lacking].tolist()))
    elif is_lacking.mean() > _LEFT_OUT_SHARE:
        message = (
            f"{is_lacking.sum():,} of {counted(len(eligible), sample.unit)} lack a value and are left out. The result "
            "holds only for specimens that can be measured."
        )
        yield Caution("left_out", Advice(message, *remedies), False, fix, tuple(keys[lacking].tolist()))
    if partly := treatable.intersection(keys[_with_replicates(study, sample.rows)].tolist()):
        message = (
            f"A value beyond a detection limit was passed over in {counted(len(partly), 'row')}. An average or a sum "
            "of the other values alone leans away from that limit."
        )
        yield Caution("limits_ignored", Advice(message, Remedy.LIMITS), False, _TREAT_LIMITS, tuple(sorted(partly)))


_TREAT_LIMITS = Fix("Treat values beyond a limit", partial(recipe_edits.set_recipes, treats_limits=True))
_FILL_IN = Fix("Fill in a few missing values", partial(recipe_edits.set_recipes, fills_in=True))


def _ways_on(sample: Sample, has_limits: bool, share: float) -> tuple[tuple[Remedy, ...], Fix | None]:
    if has_limits:
        return (Remedy.LIMITS,), _TREAT_LIMITS
    if (
        not sample.study.preparation.fills_in
        and share <= MOST_FILLED_IN * len(sample.features)
        and len(sample.features) > 1
    ):
        return (Remedy.FILL_IN, Remedy.FEATURES), _FILL_IN
    return (Remedy.FEATURES,), None


def _unequal_loss(study: Study, labels: Indices, is_lacking: np.ndarray) -> str:
    """By Fisher's exact test of each class against the rest; empty if none loses clearly more."""
    classes = np.unique(labels).tolist()
    for label in classes if is_lacking.any() and len(classes) > 1 else ():
        own, rest = is_lacking[labels == label], is_lacking[labels != label]
        if own.mean() - rest.mean() >= _UNEQUAL_SHARE:
            from scipy import stats

            if stats.hypergeom.sf(own.sum() - 1, len(labels), is_lacking.sum(), len(own)) < _LEVEL / len(classes):
                name = study.classes[label].name
                return (
                    f"{own.sum():,} of {len(own):,} '{name}' are left out, and {rest.sum():,} of {len(rest):,} others"
                )
    return ""


def _with_replicates(study: Study, rows: Indices) -> Indices:
    return np.flatnonzero(np.isin(study.leaders, rows))
