"""Columns that would tell the classes apart without being markers."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import scipy
from msgspec import structs

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector
from bayesgui._core.marker_statistics import marker_statistics
from bayesgui._errors import Advice, Remedy
from bayesgui._limits import LIMITS
from bayesgui._preparing.matrix import eligible_rows, raw_matrix_of
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._study import column_edits, edits
from bayesgui._study.columns import LEAKS, Column, Leak
from bayesgui._study.study import Study

CODE = "not_a_marker"
# What each kind of column seems to be, in words that follow its name; and the question.
LEAK_WORDS: dict[Leak, tuple[str, str]] = {
    "outcome": ("is named like an outcome or a follow-up time", "Is it known only after the class is?"),
    "cut": ("parts the classes exactly, with no gap between them", "Were the classes defined by it?"),
    "serial": ("looks like a serial number", "Does it only number the specimens?"),
    "date": ("looks like a date", "Is it a date?"),
    "prediction": ("looks like a prediction that was saved from another model", "Was it worked out from the classes?"),
}
IF_FOLLOW_UP = "If it is a follow-up time, say which class is the event, and by when."
_FEWEST_SERIALS, _FEWEST_TIMES = 20, 10
_LEVEL = 0.01
_TIES_EXPECTED = 9.0  # among so many whole numbers, were they measurements; none has a chance of 1 in 8,000
_SPREADSHEET_DAYS, _LONGEST_STUDY = (36_526, 51_136), 4000  # the years 2000 to 2039; days
_FEWEST_FOR_A_CUT = 20  # specimens of each class; among fewer, a strong marker looks just the same
_MOST_PARTING = 3  # columns; if more part the classes exactly, the classes are simply far apart
_THINNING = 1.8  # how much sparser than beside it the values must be at the threshold, to be a true marker's


def leaks(study: Study) -> Iterator[Matter]:
    """A matter for each column whose role is only a guess, and whose name or values speak against it."""
    rows = eligible_rows(study)
    guessed = [
        feature
        for feature, column in enumerate(study.features)
        if column.role_is_guessed and column.role != "ignore" and feature not in study.preparation.formulas
    ]
    if not (guessed and len(rows)):
        return
    columns = [study.features[feature] for feature in guessed]
    values, labels = raw_matrix_of(study, rows, guessed), study.specimens.labels[rows]
    has_others = sum(column.role == "marker" for column in study.features) > 1
    for place, leak in sorted(_evidence(columns, values, labels).items()):
        column = columns[place]
        if leak == "outcome":  # if it is unrelated to the class, the answer hardly matters
            is_clear = not (column.is_numeric and _differs_by_class(values[:, place], labels))
        else:
            is_clear = leak != "cut" and not column.unit and (has_others or column.role != "marker")
            if leak == "serial" and not column.doubt:
                is_clear = is_clear and bool(_are_serial(values[:, [place]], labels)[0])
        seems, question = LEAK_WORDS[leak]
        evidence, own = Advice(f"{title_of(column)} {seems}.", Remedy.ROLE), values[:, place]
        is_time = leak == "outcome" and column.is_numeric and not study.settings.follow_up
        if is_time := is_time and len(np.unique(own[own >= 0])) >= _FEWEST_TIMES:
            evidence = Advice(f"{evidence} {IF_FOLLOW_UP}", Remedy.FOLLOW_UP, Remedy.POSITIVE_CLASS, Remedy.ROLE)
        yield Matter(
            CODE,
            evidence,
            question,
            Fix("Leave it out", partial(leave_out, name=column.name, leak=leak)),
            Fix(f"It is a {column.role}", partial(column_edits.confirm, names=[column.name])),
            (column.name,),
            (leak,),
            is_clear,
            may_be_follow_up=is_time,
        )


def title_of(column: Column) -> str:
    return f"{column.name} ('{column.description}')" if column.description else column.name


def leave_out(study: Study, name: str, leak: Leak) -> Study:
    """Make the column neither a marker nor a covariate, and keep the reason."""
    return with_doubt(column_edits.set_role(study, [name], "ignore"), name, leak)


def with_doubt(study: Study, name: str, leak: Leak) -> Study:
    doubted = partial(structs.replace, doubt=leak, role_is_guessed=True)
    return edits.record(study, columns=tuple(doubted(each) if each.name == name else each for each in study.columns))


def _evidence(columns: list[Column], values: Matrix, labels: Indices) -> dict[int, Leak]:
    """What each column seems to be, by its place. Later evidence overrules earlier."""
    is_number = np.array([column.is_numeric for column in columns])
    is_marker = is_number & [column.role == "marker" for column in columns]
    is_whole = ~(values > np.floor(values)).any(axis=0)
    is_narrow, found = len(columns) <= LIMITS["features in one model"], dict[int, Leak]()
    parting = np.flatnonzero(is_number & _parts_the_classes(values, labels)).tolist()
    for place in parting if len(parting) <= _MOST_PARTING else ():
        # A covariate of a few steps is as likely to be a box or a site, which is a finding.
        has_few_steps = len(np.unique(values[:, place])) < _FEWEST_FOR_A_CUT / 2
        if (is_marker[place] or not has_few_steps) and _is_cut_from(values[:, place], labels):
            found[place] = "cut"
    whole = np.flatnonzero(is_marker & is_whole)
    found |= dict.fromkeys(whole[_are_serial(values[:, whole], labels)].tolist(), "serial")
    if is_narrow:
        found |= {
            place: "serial"
            for place in set(parting) & set(whole.tolist()) - set(found)
            if _are_blocks(values[:, place], labels)
        }
        found |= {place: "date" for place in whole.tolist() if _holds_dates(values[:, place])}
        shares = np.flatnonzero(is_marker & ~is_whole & ~((values < 0) | (values > 1)).any(axis=0)).tolist()
        found |= {place: "prediction" for place in shares if _is_fitted_to(values[:, place], labels)}
    return found | {place: leak for place, column in enumerate(columns) for leak in LEAKS if column.doubt == leak}


def _differs_by_class(values: Vector, labels: Indices) -> bool:
    tests = (marker_statistics(values[:, None], labels == label) for label in np.unique(labels)[:-1])
    return any(test.p[0] < _LEVEL for test in tests)


def _are_serial(whole: Matrix, labels: Indices) -> Mask:
    """Distinct whole numbers that run with the rows, or lie too close together to be distinct by chance."""
    ordered = np.sort(whole, axis=0)
    is_distinct = ~(np.diff(ordered, axis=0) == 0).any(axis=0) & (np.isfinite(whole).sum(axis=0) >= _FEWEST_SERIALS)
    whole, is_serial = whole[:, is_distinct], is_distinct.copy()
    rises, falls, expected_ties = [], [], np.zeros(whole.shape[1])
    for group in (whole[labels == label] for label in np.unique(labels)):
        steps = np.diff(group, axis=0)
        rises.append(~(steps < 0).any(axis=0))
        falls.append(~(steps > 0).any(axis=0))
        count, span = np.isfinite(group).sum(axis=0), np.fmax.reduce(group) - np.fmin.reduce(group) + 1
        expected_ties += np.nan_to_num(count * (count - 1) / (2 * span))
    is_crowded = expected_ties > _TIES_EXPECTED + np.log(max(len(is_serial), 1))
    is_mostly_known = np.isfinite(whole).mean(axis=0) > 0.8  # or a few neighbours would decide
    is_serial[is_distinct] = ((np.all(rises, axis=0) | np.all(falls, axis=0)) & is_mostly_known) | is_crowded
    return is_serial


def _are_blocks(whole: Vector, labels: Indices) -> bool:
    """Whether each class has distinct numbers that fill a round block of their own, such as 5000 to 5999."""

    def fills_a_block(group: Vector) -> bool:
        block = 10 ** np.ceil(np.log10(np.ptp(group) + 1))
        return bool(group.min() // block == group.max() // block >= 1 and np.ptp(group) > 0.8 * block)

    groups = [whole[(labels == label) & np.isfinite(whole)] for label in np.unique(labels)]
    known = np.concatenate(groups)
    return len(np.unique(known)) == len(known) >= _FEWEST_SERIALS and all(map(fills_a_block, groups))


def _holds_dates(whole: Vector) -> bool:
    """Whether the numbers are a spreadsheet's days, or are written as 20240131."""
    known = whole[np.isfinite(whole)]
    if len(known) < _FEWEST_SERIALS / 2:
        return False
    are_days = _SPREADSHEET_DAYS[0] <= known.min() and known.max() <= min(
        _SPREADSHEET_DAYS[1], known.min() + _LONGEST_STUDY
    )
    parts = ((known // 10_000, 1900, 2100), (known // 100 % 100, 1, 12), (known % 100, 1, 31))
    return are_days or all(low <= part.min() and part.max() <= high for part, low, high in parts)


def _is_fitted_to(shares: Vector, labels: Indices) -> bool:
    """Whether these solve the equations of a logistic regression on one of the classes, as no measurement would."""
    is_known = np.isfinite(shares)
    shares, log_odds = shares[is_known], scipy.special.logit(shares[is_known].clip(1e-6, 1 - 1e-6))
    residuals = ((labels[is_known] == label) - shares for label in np.unique(labels))
    return any(abs(residual.mean()) < 5e-4 and abs((residual * log_odds).mean()) < 2e-3 for residual in residuals)


def _parts_the_classes(values: Matrix, labels: Indices) -> Mask:
    """The columns in which no two classes overlap."""
    groups = [values[labels == label] for label in np.unique(labels)]
    lows, highs = (np.sort([extreme.reduce(group) for group in groups], axis=0) for extreme in (np.fmin, np.fmax))
    return np.asarray((highs[:-1] < lows[1:]).all(axis=0) & (len(groups) > 1))


def _is_cut_from(values: Vector, labels: Indices) -> bool:
    """Whether the values are as dense at each threshold as beside it. Those of a true marker thin out there."""
    groups = [np.sort(values[(labels == label) & np.isfinite(values)]) for label in np.unique(labels)]
    # A class that has one value throughout is one in which a true marker is undetected.
    if any(len(group) < _FEWEST_FOR_A_CUT or group[0] == group[-1] for group in groups):
        return False
    return all(_is_dense_between(below, above) for below, above in pairwise(sorted(groups, key=lambda group: group[0])))


def _is_dense_between(below: Vector, above: Vector) -> bool:
    if np.isclose(below[-1], above[0], rtol=1e-12, atol=0):  # the classes share a value, but for rounding
        return False
    steps = np.diff(levels := np.unique(np.concatenate([below, above])))
    if len(levels) < min(len(below), len(above)):  # a score of a few steps, none of which is empty at the threshold
        return len(levels) > 2 and above[0] - below[-1] <= steps.min()
    reach = min(len(below), len(above), 60) // 5 + 1
    across = (above[reach - 1] - below[-reach]) / (2 * reach - 1)
    beside = (below[-reach] - below[-3 * reach]) * (above[3 * reach - 1] - above[reach - 1])
    return bool(across <= _THINNING * np.sqrt(beside) / (2 * reach))
