"""Single markers, and panels of them, as tables."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayesgui._analysis.feature_importance import PanelSizes
from bayesgui._analysis.results import Results
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.diagnostics import IntervalEstimate, Proportion
from bayesgui._assessing.panels import Comparison
from bayesgui._core.arrays import Vector
from bayesgui._errors import Advice, Remedy
from bayesgui._preparing.matrix import matrix_of
from bayesgui._preparing.recipe_steps import title_of
from bayesgui._presenting import records
from bayesgui._presenting.charts.specimens import quartiles_by_class
from bayesgui._presenting.sentences import rank_test_name
from bayesgui._presenting.table import NONE, LazyRows, Record, Table, Writer
from bayesgui._presenting.terms import TERMS
from bayesgui._study.columns import LOG_BASES
from bayesgui._study.study import Study
from bayesgui._wording import (
    counted,
    digits_for,
    estimated,
    listed,
    number,
    number_within,
    p_text,
    percent,
    shortened,
    value_text,
)


class MarkerColumn(NamedTuple):
    heading: str
    meaning: str
    values: Vector  # to sort by
    text: Callable[[int], str]


def marker_columns(markers: Markers) -> list[MarkerColumn]:
    """The columns of the marker table, except the first, which holds the names."""
    found, positive, rest = markers.statistics, shortened(markers.positive_class, 16), shortened(markers.rest, 16)

    def column(heading: str, meaning: str, values: Vector, write: Callable[[float], str]) -> MarkerColumn:
        return MarkerColumn(heading, meaning, values, lambda at: write(values[at]))

    def median(name: str, values: Vector) -> MarkerColumn:
        return MarkerColumn(f"Median, {name}", "", values, lambda at: value_text(markers.levels[at], values[at], 3))

    def cut_off(at: int) -> str:
        if markers.levels[at]:
            return markers.condition(at)
        # Four digits of the gap between the classes, however far both are from zero.
        tolerance = min(abs(found.cut_off[at]), abs(found.positive_median[at] - found.negative_median[at])) / 1000
        return f"{'>' if found.sign[at] > 0 else '<'} {number_within(found.cut_off[at], tolerance)}"

    def direction(at: int) -> str:
        way = "higher" if found.sign[at] > 0 else "lower"
        return f"{way} Ct" if markers.kinds[at] == "ct" else way

    counted_there = "At that cut-off, as counted on these specimens, which is optimistic."
    three_digits, whole = partial(number, digits=3), partial(percent, decimals=0)
    return [
        MarkerColumn(
            "AUC (95% interval)",
            f"{TERMS['auc']} The interval is DeLong's.",
            found.auc,
            lambda at: markers.auc(at).text,
        ),
        *_adjusted_columns(markers),
        *(
            column(heading, TERMS[heading.lower()], shares, lambda share: NONE if np.isnan(share) else whole(share))
            for heading, shares in (("Chosen", markers.chosen_shares), ("CV in QCs", markers.qc_cvs))
            if shares is not None
        ),
        MarkerColumn(f"In {positive}", "Whether it tends to be higher or lower there.", found.sign, direction),
        median(positive, found.positive_median),
        median(rest, found.negative_median),
        column("Fold change", fold_change_meaning(markers), markers.fold_changes, three_digits),
        column("p", f"From {rank_test_name(markers)}, two-sided.", found.p, p_text),
        column(
            "q",
            "The false discovery rate: of the markers with a q this low, the share expected to be flukes.",
            markers.q,
            p_text,
        ),
        *_class_columns(markers),
        MarkerColumn("Cut-off", "Where a call would turn positive, by Youden's index.", found.cut_off, cut_off),
        column("Sens.", f"Sensitivity. {counted_there}", found.sensitivity, whole),
        column("Spec.", f"Specificity. {counted_there}", found.specificity, whole),
        column("n", "The specimens that have this marker.", found.positives + found.negatives, "{:,.0f}".format),
        *_limit_columns(markers),
    ]


def _adjusted_columns(markers: Markers) -> list[MarkerColumn]:
    if (found := markers.adjusted) is None:
        return []

    def text(at: int) -> str:
        auc, is_on_all = IntervalEstimate.of(found.auc[at], found.intervals[at]), found.sizes[at] == sizes[at]
        return auc.text if is_on_all else f"{auc.text}, n = {found.sizes[at]:,}"

    sizes = markers.statistics.positives + markers.statistics.negatives
    return [MarkerColumn("Adjusted AUC", _adjusted_meaning(markers), found.auc, text)]


def _adjusted_meaning(markers: Markers) -> str:
    return f"The adjusted AUC compares specimens that are alike in {listed(markers.adjusted_for)}."


def _class_columns(markers: Markers) -> list[MarkerColumn]:
    if (found := markers.among_classes) is None:
        return []
    overall, trend = found.kruskal_p, found.trend_p
    columns = [
        MarkerColumn("p, all classes", "From the Kruskal-Wallis test.", overall, lambda at: p_text(overall[at])),
        MarkerColumn("p, trend", "From Cuzick's test of the ordered classes.", trend, lambda at: p_text(trend[at])),
    ]
    return columns[: 1 + markers.is_ordered]


def _limit_columns(markers: Markers) -> list[MarkerColumn]:
    def shares(at: int) -> str:
        return ", ".join(percent(each, 0) for each in markers.beyond[:, at]) if markers.beyond[:, at].any() else ""

    if not markers.beyond.any():
        return []
    return [MarkerColumn("Beyond limit", _limit_meaning(markers), markers.beyond.max(axis=0), shares)]


def _limit_meaning(markers: Markers) -> str:
    treated = "They were given numbers, so from 50% the median and the fold change are not measured ones."
    return (
        f"'Beyond limit' gives the share of values beyond a detection limit in '{markers.positive_class}', and then "
        f"in the rest. {treated if markers.treats_limits else 'They are left out.'}"
    )


def marker_table(markers: Markers, places: Sequence[int] | None = None) -> Table:
    """The table of single markers, for those at `places` in the order of AUC; by default all."""
    columns = marker_columns(markers)

    def row(at: int) -> tuple[str, ...]:
        name = f"{markers.names[at]} ({about})" if (about := markers.descriptions[at]) else markers.names[at]
        return name, *("–" if np.isnan(each.values[at]) else each.text(at) for each in columns)

    rows = LazyRows(range(len(markers.names)) if places is None else places, row)
    note = (
        f"Intervals are DeLong's (widened near an AUC of 1), p is from {rank_test_name(markers)}, and q is the "
        f"false discovery rate over {counted(markers.tested, 'marker')}. Cut-offs are Youden's; their counted "
        f"rates are optimistic. {fold_change_meaning(markers)}"
    )
    if markers.adjusted:
        note += f" {_adjusted_meaning(markers)}"
    if markers.beyond.any():
        note += f" {_limit_meaning(markers)}"
    return Table(
        "Each marker alone",
        ("Marker", *(each.heading for each in columns)),
        rows,
        note,
        records.marker_records(markers, places),
    )


def panel_table(results: Results) -> Table | None:
    if (panels := results.panels) is None:
        return None
    columns: dict[str, Writer] = {
        "Panel": "name",
        "Markers": lambda panel: listed(panel["features"]),
        "n": "n",
        "AUC": "auc",
        "Error": _error_with_interval,
    }
    if results.validation:
        columns["AUC in validation"] = _validated_auc
    note = "As expected of new specimens, with 95% intervals, if each panel was settled before seeing these."
    return Table.of("Panels", records.panel_records(panels), columns, " ".join([note, *panels.problems]))


def _error_with_interval(record: Record) -> str:
    return Proportion.of(record["error"], record["interval"]).text


def _validated_auc(panel: Record) -> str:
    tested = panel["validation"]
    return f"{tested['auc'].text}, n = {tested['n']:,}" if tested and tested["auc"] else NONE


def comparison_table(results: Results) -> Table | None:
    rows, pairs = list[tuple[str, ...]](), records.comparison_records(results.panels) if results.panels else []
    for pair in pairs:
        rows += [
            (f"{pair['first']} − {pair['second']}", counted(pair["n"], results.unit)),
            (f"    AUC, {paired_aucs(pair['aucs'])}", pair["auc_difference"].text),
            ("    p", p_text(pair["p"])),
            ("    Chance that the first is higher", estimated(pair["probability_first_is_better"], 0)),
            ("    Error, in percentage points", pair["error_difference"].text),
            ("    Chance that the first is lower", estimated(pair["probability_first_errs_less"], 0)),
        ]
        if tested := pair["validation"]:
            rows += [
                (
                    f"    AUC in validation, {paired_aucs(tested['aucs'])} (n = {tested['n']:,})",
                    tested["auc_difference"].text,
                ),
                ("    p", p_text(tested["p"])),
            ]
    note = "Paired, on the specimens that both panels can use, with 95% intervals."
    if len(pairs) > 1:
        note += " No p is adjusted for the number of comparisons."
    return Table("Panels compared", ("First − second", "Difference"), rows, note, pairs) if rows else None


def paired_aucs(aucs: Sequence[float]) -> str:
    return " − ".join(f"{auc:.3f}" for auc in aucs)


def comparison_sentence(comparison: Comparison, unit: str) -> str:
    low, high = comparison.auc_difference.interval
    first, second, specimens = f"'{comparison.first}'", f"'{comparison.second}'", counted(comparison.size, unit)
    if low <= 0 <= high:
        return f"These {specimens} do not show whether {first} or {second} separates better."
    better, worse = (first, second) if low > 0 else (second, first)
    return f"On these {specimens}, {better} separates better than {worse}."


def panel_size_table(sizes: PanelSizes) -> Table:
    before = {size: smaller for smaller, size in pairwise([0, *sizes.errors])}
    columns: dict[str, Writer] = {
        "Kept": "kept",
        "Error": _error_with_interval,
        "Markers added": lambda record: (
            "the rest"
            if record["kept"] > len(sizes.best_first)
            else listed(sizes.best_first[before[record["kept"]] : record["kept"]], 3)
        ),
    }
    note = (
        "From cross-validation in which every fold chooses the markers again, passing over any that repeat others. "
        "Once a panel is taken, the result also allows for the choice of its size, and so can be a little higher."
    )
    return Table.of("Keeping the best few", records.size_records(sizes), columns, note)


def quartile_table(study: Study, feature: int) -> Table | None:
    found = quartiles_by_class(study, matrix_of(study, features=[feature])[:, 0])
    ends = [value for each in found.values() for value in (each.low, each.high)]
    text = partial(
        value_text, study.features[feature].levels, digits=digits_for(min(ends, default=0), max(ends, default=0))
    )
    rows = [
        (study.classes[label].name, f"{size:,}", text(median), f"{text(low)} to {text(high)}")
        for label, (size, low, median, high) in found.items()
    ]
    headings = ("Class", f"{study.unit.capitalize()}s", "Median", "Quartiles")
    return Table(title_of(study, feature), headings, rows) if rows else None


def markers_warning(markers: Markers) -> str:
    names = [markers.names[at] for at in np.flatnonzero(markers.beyond.any(axis=0))]
    said: dict[Remedy, str] = {}
    if names and not markers.treats_limits:
        said[Remedy.LIMITS] = (
            f"Values beyond a detection limit are left out of {listed(names, 3)}, which can hide a difference or "
            "even reverse it."
        )
    if markers.doubted:
        said[Remedy.KIND] = (
            f"The fold change of {listed(markers.doubted, 3)} rests on a guess at the kind of its values."
        )
    return Advice(" ".join(said.values()), *said)


def fold_change_meaning(markers: Markers) -> str:
    meaning = "The fold change is the ratio of the median amounts"
    if LOG_BASES.keys().isdisjoint(markers.kinds):
        return f"{meaning}."
    return f"{meaning}. Each logarithm is undone with its column's base, and one Ct lower is twice as much."


def narrow_panel_table(results: Results) -> Table | None:
    """The panel table for half a page: the markers move to the note, and any validation to a row of its own."""
    if not results.panels or (table := panel_table(results)) is None:
        return None
    rows: list[tuple[str, ...]] = []
    for panel, (name, _, size, auc, error, *_) in zip(results.panels.results, table.rows, strict=True):
        rows.append((name, size, auc, error))
        if (tested := panel.validation) and "auc" in tested.measures:
            rows.append(("    validation", f"{tested.size:,}", tested.measures["auc"].text, ""))
    members = [f"{name}: {markers}." for name, markers, *_ in table.rows]
    return Table(table.title, ("Panel", "n", "AUC", "Error"), rows, " ".join([*members, table.note]), table.records)
