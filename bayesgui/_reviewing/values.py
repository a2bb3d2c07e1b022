"""Is each cell the measurement that it seems to be? It may be a limit, a code, a failed well or in another unit."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.marker_statistics import marker_statistics
from bayesgui._errors import Advice, Remedy
from bayesgui._limits import LIMITS
from bayesgui._numerals import plain_cell, read_number
from bayesgui._preparing.matrix import eligible_rows, matrix_of, raw_matrix_of, recipes_of
from bayesgui._preparing.measurements import Measurements
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._study import column_edits, edits, recipe_edits
from bayesgui._study.conditions import match_key
from bayesgui._study.detection_limits import beyond_limits, odd_cells
from bayesgui._study.preparation import MissingCode
from bayesgui._study.records import Settled, Source
from bayesgui._study.study import Study, cell_text
from bayesgui._wording import counted, listed, number

TREAT_LIMITS = Fix("Treat values beyond a limit", partial(recipe_edits.set_recipes, treats_limits=True))
FAILED_REPLICATE = "a replicate failed"
_CODE = re.compile(r"-?(9+(\.9+)?|9+[78]|(7{2,}|8{2,}|6{3,})|9\.9{2,})|-([178]|10{2,})")
_FEWEST_OTHERS, _SMALL_CODE = 5, 99
_FAR_FROM_LIMIT = 0.25  # the share of the measured values that are nearer to it
_MOST_FOR_FAILURES = 12  # markers; among more, nearly every row has some cell at a limit
_FACTOR_OF_UNITS = 3.5  # the least by which two units are taken to differ
_FEWEST_IN_A_UNIT, _MOST_COMPARED = 3, 200
_APART, _LEVEL = 0.97, 0.001  # the AUC and p of a batch against the earlier specimens of its class


def limits(study: Study) -> Iterator[Matter]:
    if study.preparation.treats_limits:
        return
    cells = [cell for cell in odd_cells(study) if cell.meaning.is_treatable and not cell.substitute]
    if names := _names(study, sorted({cell.feature for cell in cells})):
        yield Matter(
            "limits",
            Advice(f"In {listed(names)}, cells such as '{cells[0].text}' hold no number.", Remedy.LIMITS),
            "Do they lie beyond a detection limit?",
            TREAT_LIMITS,
            Fix("Leave those specimens out"),
            names,
            is_clear=True,
        )


def missing_codes(study: Study) -> Iterator[Matter]:
    features = np.array([feature for feature in study.measured_features if _is_read(study, feature)], int)
    measured, rows = Measurements.of(study), np.flatnonzero(study.takes_part | study.is_pilot)
    if not (len(features) and len(rows)):
        return
    cells = np.ix_(rows, features)
    values = np.where(measured.is_replaced[cells], np.nan, measured.values[cells])
    for code, places in repeated_codes(values).items():
        holding, text = features[places].tolist(), cell_text(code)
        names, count = _names(study, holding), counted(int((values[:, places] == code).sum()), "cell")
        yield Matter(
            "missing_code",
            Advice(f"{text} stands in {count} of {listed(names)}, far from the other values.", Remedy.MISSING),
            "Is it a code for 'not measured'?",
            Fix(
                f"Take {text} as missing", partial(recipe_edits.declare_missing, codes=[MissingCode(code, (*holding,))])
            ),
            Fix(f"{text} is a real value"),
            names,
            (text,),
            is_clear=True,
        )


def repeated_codes(values: Matrix) -> dict[float, list[int]]:
    """Each number that seems to be a code, with its columns. A small one, or any among many columns, may be chance."""
    found: dict[float, list[int]] = {}
    extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    nearly_whole = np.unique(extremes[np.abs(extremes - np.rint(extremes)) < 0.11])  # as codes are
    codes = [value for value in nearly_whole.tolist() if _CODE.fullmatch(f"{value:.12g}")]
    for column in np.flatnonzero(np.isin(extremes, codes).any(axis=0)).tolist():
        for code in _far_codes(values[~np.isnan(values[:, column]), column]):
            found.setdefault(code, []).append(column)
    is_wide, repeated = values.shape[1] > LIMITS["features in one model"], {}
    for code, columns in found.items():
        counts, is_small = (values[:, columns] == code).sum(axis=0), abs(code) < _SMALL_CODE
        times = counts.max() if is_wide or is_small else counts.sum()
        if times > 1 and not (is_wide and is_small):
            repeated[code] = columns
    return repeated


def _far_codes(values: Vector) -> list[float]:
    """Code-like extremes that lie further from the other values than those span, or are the only negatives."""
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


def failed_replicates(study: Study) -> Iterator[Matter]:
    """A value beyond a limit, beside replicates that are nowhere near it, is more likely a well that failed."""
    if not study.preparation.treats_limits or study.is_first_replicate.all():
        return
    features = [feature for feature in study.inputs_of(study.used_features) if study.features[feature].is_numeric]
    if not 0 < len(features) <= _MOST_FOR_FAILURES:
        return
    rows = np.flatnonzero(study.takes_part)
    values, is_beyond = (
        recipes_of(study).single_values(np.array(features))[rows],
        beyond_limits(study)[:, features][rows],
    )
    measured, first_replicate = np.where(is_beyond, np.nan, values), study.first_replicate[rows]
    failed = np.zeros(values.shape, bool)
    for row, place in np.argwhere(is_beyond).tolist():
        replicates = measured[first_replicate == first_replicate[row], place]
        failed[row, place] = _is_far(values[row, place], replicates, measured[:, place])
    # A subject whose every row has some failure keeps them all.
    failed &= np.isin(first_replicate, first_replicate[~failed.any(axis=1)])[:, None]
    if keys := study.specimens.keys[rows[failed.any(axis=1)]].tolist():
        names = _names(study, np.array(features)[failed.any(axis=0)].tolist())
        yield Matter(
            "failed_replicates",
            f"In {counted(len(keys), 'row')}, {listed(names)} lies beyond a limit, far from its replicates.",
            "Did those wells fail?",
            Fix("Exclude those rows", partial(edits.exclude, keys=keys, reason=FAILED_REPLICATE)),
            Fix("Average them all"),
            names,
            tuple(map(str, keys)),
            is_clear=True,
        )


def _is_far(stand_in: float, replicates: Vector, everyone: Vector) -> bool:
    """Whether all `replicates` lie far from a limit's `stand_in`, judged against everyone's values."""
    replicates, everyone = replicates[~np.isnan(replicates)], everyone[~np.isnan(everyone)]
    if not len(replicates):
        return False
    return bool(np.mean(np.abs(everyone - stand_in) < np.abs(replicates - stand_in).min()) > _FAR_FROM_LIMIT)


def percentages(study: Study) -> Iterator[Matter]:
    """A column with cells such as 12% beside plain numbers, which may be percentages too, or fractions."""
    cells: dict[int, dict[int, float]] = {}
    for cell in (cell for cell in odd_cells(study) if "%" in cell.text or "％" in cell.text):
        if (text := plain_cell(cell.text)).endswith("%") and not cell.substitute:
            readings = (read_number(text, mark) for mark in (study.reading.decimal, ".", ","))
            for value in islice(filter(np.isfinite, readings), 1):
                cells.setdefault(cell.feature, {})[cell.row] = value
    for feature, values in cells.items():
        name, rows, numbers = study.features[feature].name, list(values), np.array(list(values.values()))
        plain = float(np.nanmax(raw_matrix_of(study, features=[feature]), initial=0))
        read = partial(_with_numbers, keys=study.specimens.keys[rows], feature=feature)
        yield Matter(
            "percentages",
            f"{name} has cells such as {number(numbers[0])}% beside plain numbers such as {number(plain)}.",
            "Are the plain numbers in percent too?",
            Fix("All are in percent", partial(read, numbers=numbers)),
            Fix("The plain ones are fractions", partial(read, numbers=numbers / 100)),
            (name,),
            (str(study.specimens.keys[rows[-1]]),),
            is_of_new_specimens=bool(study.is_set_aside[rows].all()),
        )


def _with_numbers(study: Study, keys: Indices, feature: int, numbers: Vector) -> Study:
    specimens, read = study.specimens, {(key, feature) for key in keys.tolist()}
    specimens = specimens.with_column("values", (specimens.keys.searchsorted(keys), feature), numbers)
    odd = {cell: text for cell, text in specimens.odd_cells.items() if cell not in read}
    return replace(study, specimens=replace(specimens, odd_cells=odd))


def two_units(study: Study) -> Iterator[Matter]:
    """A column whose cells are not all in one unit, as another column says or as its values show."""
    rows, amounts = np.flatnonzero(study.takes_part), _amounts_in_use(study)
    evidence = {}
    if len(amounts) <= LIMITS["features in one model"]:
        # A later table's own question is the better one.
        of_tables: list[Matter | Settled] = [
            *other_units(study),
            *(record for record in study.settled if record.code == "other_units"),
        ]
        amounts = [at for at in amounts if not any(study.features[at].name in each.columns for each in of_tables)]
        training = eligible_rows(study)
        for feature, values in zip(amounts, matrix_of(study, training, amounts).T, strict=True):
            if factor := _factor_between_groups(values, study.specimens.labels[training]):
                evidence[feature] = f"falls into two groups in every class, one {number(factor, 2)} times the other"
    for feature, column in enumerate(study.features):
        if column.unit_column:
            has_value = ~np.isnan(study.specimens.values[rows, feature])
            cells = study.cells(column.unit_column)[rows[has_value]].tolist()
            units = {str(match_key(cell)).replace("µ", "u").replace("μ", "u"): cell for cell in cells if cell}
            if len(units) > 1:
                evidence[feature] = f"is given in {listed(sorted(units.values()))}, going by {column.unit_column}"
    for feature, words in evidence.items():
        name = study.features[feature].name
        yield Matter(
            "two_units",
            Advice(f"{name} {words}.", Remedy.ONLY),
            "Is it in more than one unit? Then it is left out, until you convert it in the table or keep one unit.",
            Fix("Leave it out", partial(column_edits.set_role, names=[name], role="ignore")),
            Fix("It is in one unit"),
            (name,),
        )


def _factor_between_groups(values: Vector, labels: Indices) -> float:
    """The ratio of two groups of values that lie further apart than either is wide; 0 if there are none."""
    labels, values = labels[values > 0], values[values > 0]
    if len(logs := np.sort(np.log(values))) < 4 * _FEWEST_IN_A_UNIT:
        return 0
    split = int(np.diff(logs).argmax()) + 1
    low, high, gap = logs[:split], logs[split:], logs[split] - logs[split - 1]
    if gap < np.log(_FACTOR_OF_UNITS) or min(len(np.unique(side)) for side in (low, high)) < max(4, len(logs) / 20):
        return 0
    is_high, widths = np.log(values) >= high[0], [side.std() for side in (low, high)]
    is_mixed = all(0 < is_high[labels == label].mean() < 1 for label in np.unique(labels))
    # A change of unit leaves the spread of the logarithms as it was.
    is_alike = max(widths) < 2.5 * min(widths) and gap > 2 * max(widths)
    return float(np.exp(np.median(high) - np.median(low))) if is_mixed and is_alike else 0


def later_tables(study: Study) -> Iterator[tuple[Source, Mask]]:
    """The newest table, unless it is the first, and any test file; each with its rows."""
    keys = study.specimens.keys
    for source in (*study.sources[1:][-1:], *([study.test_file.source] if study.test_file else [])):
        yield source, (source.keys[0] <= keys) & (keys < source.keys[1])


def other_units(study: Study) -> Iterator[Matter]:
    """A later table with values that are a multiple of the study's own."""
    for source, is_new in later_tables(study):
        new, old = np.flatnonzero(is_new & study.takes_part & study.is_first_replicate), eligible_rows(study)
        old, amounts = old[~is_new[old]], _amounts_in_use(study)[:_MOST_COMPARED]
        if len(new) < _FEWEST_IN_A_UNIT or len(old) < _FEWEST_OTHERS or not amounts:
            continue
        factors = _factors_of_a_batch(study, new, old, amounts)
        if names := _names(study, [feature for feature, factor in zip(amounts, factors, strict=True) if factor]):
            yield other_unit_matter(study, source, is_new, names, factors[factors > 0][0])


def other_unit_matter(study: Study, source: Source, is_new: Mask, names: tuple[str, ...], factor: float) -> Matter:
    times = f"{number(factor, 2)} times" if factor > 1 else f"1/{number(1 / factor, 2)} of"
    is_test = bool(study.specimens.is_test[is_new].any())
    return Matter(
        "other_units",
        f"In {source.name}, {listed(names)} {'are' if names[1:] else 'is'} about {times} what the study has.",
        "Is that another unit? Then the table is not used, until you convert it.",
        Fix("Do not use the table", edits.remove_test_file if is_test else _without_newest_table),
        Fix("It is the same unit"),
        names,
        (source.checksum, str(source.keys[0])),
        is_of_new_specimens=True,
    )


def _without_newest_table(study: Study) -> Study:
    return edits.record(edits.delete(study, np.arange(*study.sources[-1].keys)), sources=study.sources[:-1])


def _factors_of_a_batch(study: Study, new: Indices, old: Indices, features: list[int]) -> Vector:
    """By feature, the ratio of the new rows to the old ones of their class, if that is surely large; or else 0."""
    labels, before, after = study.specimens.labels, matrix_of(study, old, features), matrix_of(study, new, features)
    groups = {label: before[labels[old] == label] for label in np.unique(labels[old]).tolist()}
    is_known = np.isin(labels[new], list(groups))
    # Specimens to predict could be of any class, so they must be far from all.
    pairs = [(group, after[labels[new] == label] if is_known.any() else after) for label, group in groups.items()]
    tests = [
        marker_statistics(np.vstack(pair), np.repeat([False, True], list(map(len, pair))))
        for pair in pairs
        if len(pair[1])
    ]
    with np.errstate(all="ignore"):
        logs = np.log([test.positive_median / test.negative_median for test in tests])
    is_far = np.isfinite(logs) & (np.abs(logs) > np.log(_FACTOR_OF_UNITS)) & (np.sign(logs) == np.sign(logs[0]))
    is_apart = np.all([test.auc >= _APART for test in tests], axis=0)
    is_unlikely = np.prod([test.p for test in tests], axis=0) < _LEVEL / len(features)
    return np.where(is_far.all(axis=0) & is_apart & is_unlikely, np.exp(np.where(is_far, logs, 0).mean(axis=0)), 0)


def _amounts_in_use(study: Study) -> list[int]:
    features = study.features
    return [feature for feature in study.inputs_of(study.used_features) if features[feature].kind == "amount"]


def _is_read(study: Study, feature: int) -> bool:
    column, follow_up = study.features[feature], study.settings.follow_up
    return column.role != "ignore" or bool(follow_up and follow_up.column == column.name)


def _names(study: Study, features: list[int]) -> tuple[str, ...]:
    return tuple(study.features[feature].name for feature in features if _is_read(study, feature))
