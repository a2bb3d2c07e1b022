"""Covariates and subgroups in sentences and tables: who was studied, what adjusting leaves, and who differs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bayesgui._analysis.results import Results
from bayesgui._assessing.covariates import (
    AddedValue,
    Adjustment,
    Balance,
    Covariates,
    CovariateStatus,
)
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Vector
from bayesgui._errors import Advice, Remedy
from bayesgui._preparing.covariates import MOST_COVARIATES
from bayesgui._presenting.table import NONE, Table
from bayesgui._wording import count_text, counted, digits_for, estimated, listed, number, p_text

NOT_ADJUSTED: dict[CovariateStatus, str] = {
    "constant": "the same in every specimen",
    "blank in a class": "blank in a class",
    "too many levels": "too many levels for these specimens",
    "consequence": "stated to follow from the disease",
    "not chosen": "not chosen",
    "whole classifier": "the classifier has no marker besides",
    "often missing": "missing too often",
    "too few specimens": "too few specimens for more covariates",
}
QUARTILE_NAMES = ("lower_quartile", "median", "upper_quartile")
_MOST_LEVELS_SHOWN = 12
_ONLY_ONE_WAY = "No analysis can tell the two apart: study cases and controls that are alike in this."


def _contrast(each: Balance, sides: Sequence[str]) -> str:
    """The covariate's name, with the figures that best show how the two sides differ in it."""
    if not each.levels:
        first, second = (number(median, 3) for median in each.by_side[:, 1])
        return f"{each.name} (median {first} in '{sides[0]}', and {second} in '{sides[1]}')"
    shares = each.by_side / each.by_side.sum(axis=1, keepdims=True)
    level = int((np.abs(shares[0] - shares[1]) + 1e-9 * shares.max(axis=0)).argmax())
    first, second = (
        "all" if share == 1 else "none" if share == 0 else estimated(share, 0) for share in shares[:, level]
    )
    return f"{each.name} ({each.levels[level]} in {first} of '{sides[0]}', and {second} of '{sides[1]}')"


def _differ(covariates: Sequence[Balance], sides: Sequence[str]) -> str:
    return f"The classes differ in {listed([_contrast(each, sides) for each in covariates], 3)}."


def _adjusted(adjustment: Adjustment | None) -> str:
    if not (adjustment and adjustment.adjusted):
        return ""
    unmatched = f", of which {adjustment.unmatched:,} have no match in the other class" if adjustment.unmatched else ""
    return (
        f"Among specimens alike in {listed(adjustment.names, 4)}, the AUC is {adjustment.adjusted.text}, against "
        f"{adjustment.plain.point} without adjusting (n = {adjustment.size:,}{unmatched})."
    )


def classes_differ_warning(covariates: Sequence[Balance], sides: Sequence[str], adjustment: Adjustment | None) -> str:
    return Advice(f"{_differ(covariates, sides)} {_adjusted(adjustment)}".strip(), Remedy.COVARIATES)


def confounded_warning(covariates: Sequence[Balance], sides: Sequence[str], adjustment: Adjustment) -> str:
    names = listed([each.name for each in covariates], 3)
    return Advice(
        f"The separation may come from {names}, and not from the markers. {_differ(covariates, sides)} "
        f"{_adjusted(adjustment)} So the markers may do no better than chance.",
        Remedy.COVARIATES,
    )


def no_overlap_warning(covariates: Sequence[Balance], sides: Sequence[str], adjustment: None) -> str:
    which = listed([_contrast(each, sides) for each in covariates], 3) + (", taken together" if covariates[1:] else "")
    return Advice(
        f"The classes hardly overlap in {which}. The markers may be detecting that, and not the disease. "
        f"{_ONLY_ONE_WAY}",
        Remedy.COVARIATES,
    )


def covariates_answer(results: Results) -> str:
    """Whether it is the markers, in a few plain sentences. Empty for a study with no covariates."""
    if (found := results.covariates) is None:
        return ""
    is_shown = not any(warning.code == "no_signal" for warning in results.warnings)
    if doubt := next((each for each in found.one_by_one if each.takes_evidence_away or not each.adjusted), None):
        return _adjustment_answer(found, doubt, is_shown)
    if (adjustment := found.adjustment) is None:
        has_chosen = any(each.status == "adjusted" for each in found.balance)
        return "There are too few specimens to adjust for anything." if has_chosen else "Nothing was adjusted for."
    return " ".join(
        filter(None, [_adjustment_answer(found, adjustment, is_shown), _added_answer(found.added, is_shown)])
    )


def _adjustment_answer(found: Covariates, adjustment: Adjustment, has_signal: bool) -> str:
    names = listed(adjustment.names, 4)
    if adjustment.adjusted is None:
        apart = [each.name for each in found.named(adjustment.names) if each.hardly_overlaps]
        return f"The classes hardly overlap in {listed(apart, 4) or names}, so no adjusted AUC can be given."
    if adjustment.adjusted.interval[0] > 0.5 and has_signal:
        verdict = f"The separation holds beyond {names}."
    elif adjustment.takes_evidence_away:
        verdict = f"The separation may come from {listed(adjustment.explaining, 3)}, and not from the markers."
    else:
        verdict = f"These specimens do not show a separation beyond {names}, nor that it comes from there."
    return f"{verdict} {_adjusted(adjustment)}"


def _added_answer(added: AddedValue | None, has_signal: bool) -> str:
    if added is None:
        return ""
    alone = f"give an AUC of {added.alone.point}" if added.alone.value > 0.5 else "do no better than chance (0.50)"
    gain = "a gain" if added.added.interval[0] > 0 and has_signal else "no clear gain, with a difference"
    return (
        f"The covariates alone {alone}, and with the markers the AUC is {added.together.point}: "
        f"{gain} of {added.added.text}."
    )


def covariate_notes(results: Results) -> Iterator[str]:
    """Which covariates were passed over, and why."""
    if (found := results.covariates) is None:
        return
    passed = {why: [each.name for each in found.balance if each.status == key] for key, why in NOT_ADJUSTED.items()}
    if clauses := [f"{listed(names, 8)} ({why})" for why, names in passed.items() if names]:
        yield f"Not adjusted for: {'; '.join(clauses)}."
    if unread := [
        f"{listed([repr(text) for text in each.unread], 3)} in {each.name}" for each in found.balance if each.unread
    ]:
        yield f"Not a number, and so counted as not known: {'; '.join(unread)}."
    if found.unexamined:
        yield f"Only the first {MOST_COVARIATES} covariates were examined, and not the other {found.unexamined:,}."


def adjustment_rows(found: Covariates) -> list[tuple[str, IntervalEstimate, int]]:
    """Each AUC to show, with its title and its number of specimens."""
    rows = []
    if adjustment := found.adjustment:
        rows.append(("Not adjusted", adjustment.plain, adjustment.size))
        rows += [("Adjusted", adjustment.adjusted, adjustment.size)] if adjustment.adjusted else []
    rows += [
        (f"Adjusted for {each.names[0]} alone", each.adjusted, each.size) for each in found.one_by_one if each.adjusted
    ]
    if added := found.added:
        rows += [("Covariates alone", added.alone, added.size), ("Covariates and markers", added.together, added.size)]
    return rows


def adjustment_table(results: Results) -> Table | None:
    if (found := results.covariates) is None or len(rows := adjustment_rows(found)) < 2:
        return None
    rows += [("What the markers add", found.added.added, found.added.size)] if found.added else []
    note = (
        "With 95% intervals, as expected of new specimens. The adjusted AUC is the chance that a positive specimen "
        "scores above a negative one with the same covariates."
    )
    if found.added:
        note += " The last three rows compare two straight-line scores, which need not be the headline's."
    aucs = [{"score": title, "auc": auc, "n": size} for title, auc, size in rows]
    return Table.of("Is it the markers?", aucs, {"Score": "score", "AUC": "auc", "n": "n"}, note)


def balance_table(results: Results) -> Table | None:
    """A paper's first table."""
    if (found := results.covariates) is None:
        return None
    table = _who_was_studied(results, found, results.counts)
    return replace(table, note=" ".join([table.note, *covariate_notes(results)]))


def validation_balance_table(results: Results) -> Table | None:
    if (found := results.validation) is None or not found.balance:
        return None
    return replace(_who_was_studied(results, found, found.class_counts), title="Who was studied in the validation")


def _who_was_studied(results: Results, found: Covariates | Validation, counts: Sequence[int]) -> Table:
    rows: list[tuple[str, ...]] = [(f"{results.unit.capitalize()}s", *(f"{each:,}" for each in counts), "", "", "")]
    for each in found.balance:
        first, *others = _balance_rows(each)
        rows += [(*first, f"{each.known:,}", *_balance_figures(each)), *((*row, "", "", "") for row in others)]
    tests = (
        "Wilcoxon's signed-rank test and McNemar's" if found.is_paired else "the Mann-Whitney test, and Fisher's or χ²"
    )
    against = f" Both set '{results.positive_class}' against the rest." if len(results.class_names) > 2 else ""
    note = (
        "Median (lower to upper quartile), or count (share of the class). The standardised difference is in standard "
        f"deviations, and above 0.1 counts as imbalance. p is from {tests}, for each covariate by itself.{against}"
    )
    headings = ("Covariate", *results.class_names, "n", "Standardised difference", "p")
    levels = [
        {
            "column": covariate.name,
            "level": level,
            "classes": dict(zip(results.class_names, by_class, strict=True)),
            "n": covariate.known,
            "standardised_difference": covariate.difference,
            "p": covariate.p,
            "status": covariate.status if isinstance(found, Covariates) else None,
        }
        for covariate in found.balance
        for level, by_class in zip(covariate.levels or QUARTILE_NAMES, covariate.by_class.T.tolist(), strict=True)
    ]
    return Table("Who was studied", headings, rows, note, levels)


def _balance_rows(each: Balance) -> Iterator[tuple[str, ...]]:
    if not each.levels:
        known = each.by_class[~np.isnan(each.by_class)]
        digits = digits_for(known.min(), known.max()) - 1 if len(known) else 0
        yield each.name, *(quartiles_text(quartiles, digits) for quartiles in each.by_class)
    elif each.by_class.any(axis=0).sum() > _MOST_LEVELS_SHOWN:
        yield each.name, *(counted(int(np.count_nonzero(counts)), "level") for counts in each.by_class)
    else:
        yield each.name, *[""] * len(each.by_class)
        for code in np.flatnonzero(each.by_class.any(axis=0)):
            yield f"    {each.levels[code]}", *(count_text(counts[code], counts.sum()) for counts in each.by_class)


def _balance_figures(each: Balance) -> tuple[str, str]:
    if each.p is None or each.difference is None:
        return NONE, NONE
    return "no overlap" if np.isinf(each.difference) else f"{each.difference:z.2f}".replace("-", "−"), p_text(each.p)


def quartiles_text(quartiles: Vector, digits: int) -> str:
    if np.isnan(quartiles).any():
        return NONE
    low, median, high = (number(each, digits).replace("-", "−") for each in quartiles)
    return f"{median} ({low} to {high})"
