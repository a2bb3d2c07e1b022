"""Which specimens and classes are compared: the filter, the contrasts' main table, and the pairs of classes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from bayesgui._analysis.contrasts import ContrastResult, Contrasts
from bayesgui._analysis.results import Results
from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.panels import Comparison, PanelResult, ValidatedDifference
from bayesgui._presenting import records
from bayesgui._presenting.marker_tables import paired_aucs
from bayesgui._presenting.sentences import how_chosen
from bayesgui._presenting.table import NONE, Table, Writer
from bayesgui._presenting.warning_words import message_of
from bayesgui._study.conditions import condition_words, conditions_words
from bayesgui._study.settings import Settings
from bayesgui._wording import listed, p_text

CONTRAST_MEASURES = ("auc", "sensitivity", "specificity")
_DOUBTED = " ⚠"


def filter_sentence(settings: Settings, most: int = 50) -> str:
    return f"Only specimens whose {conditions_words(settings.only, most)} are kept." if settings.only else ""


def held_out_sentence(settings: Settings, most: int = 50) -> str:
    return (
        f"Specimens whose {condition_words(settings.validate_on, most)} only test the classifier."
        if settings.validate_on
        else ""
    )


def other_classes_sentence(results: Results) -> str:
    shares = [f"{each.called_positive.text} of {each.size:,} '{each.name}'" for each in results.other_classes]
    return f"Of the classes not in use, {listed(shares, 6)} are called '{results.positive_class}'." if shares else ""


def _grouped(
    found: Contrasts, width: int, rows_of: Callable[[ContrastResult], list[tuple[str, ...]]]
) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for each in found.results:
        if own := rows_of(each):
            rows += [(each.title, *[""] * (width - 1)), *((f"    {name}", *cells) for name, *cells in own)]
    return rows


def _row(
    panel: PanelResult, sizes: Sequence[int], measures: dict[str, IntervalEstimate], is_doubted: bool
) -> tuple[str, ...]:
    cells = (measures[key].text if key in measures else NONE for key in CONTRAST_MEASURES)
    return panel.name + _DOUBTED * is_doubted, "{:,} + {:,}".format(*sizes), *cells


def contrast_table(found: Contrasts, settings: Settings, in_validation: bool = False) -> Table | None:
    def rows_of(contrast: ContrastResult) -> list[tuple[str, ...]]:
        panels = contrast.panels.results
        if not in_validation:
            rows = [
                _row(each, each.counts, each.measures, any(one.doubts_headline for one in each.warnings))
                for each in panels
            ]
            return rows or [("Not assessed", *[NONE] * 4)]
        return [
            _row(each, tested.counts.sizes, tested.measures, tested.is_doubtful)
            for each in panels
            if (tested := each.validation)
        ]

    if not (rows := _grouped(found, 5, rows_of)):
        return None
    rule = settings.cut_off
    threshold = (
        f"Each cut-off was {how_chosen(rule)}."
        if rule and rule.way != "value"
        else "Each classifier has its own threshold."
    )
    if rule and rule.way == "value":
        threshold = "The given cut-off applies to the markers in use; any other panel has its own threshold."
    source = "As counted on the validation specimens" if in_validation else "As expected of new specimens"
    notes = [f"{source}, with 95% intervals. n is positive + negative.", "" if in_validation else threshold]
    notes += ["⚠ marks a row with a serious finding."] if any(_DOUBTED in row[0] for row in rows) else []
    notes += [] if found.is_complete else ["More to come…"]
    headings = ("Contrast and panel", "n", "AUC", "Sensitivity", "Specificity")
    kept = records.contrast_records(found)
    if in_validation:
        kept = [
            {"contrast": row["contrast"], "panel": row["panel"], **row["validation"]}
            for row in kept
            if row.get("validation")
        ]
    title = "Contrasts in validation" if in_validation else "Contrasts"
    return Table(title, headings, rows, " ".join(filter(None, notes)), kept)


def contrast_comparison_table(found: Contrasts) -> Table | None:
    def row(title: str, pair: Comparison | ValidatedDifference) -> tuple[str, ...]:
        return title, f"{pair.size:,}", paired_aucs(pair.aucs), pair.auc_difference.text, p_text(pair.p)

    def rows_of(contrast: ContrastResult) -> list[tuple[str, ...]]:
        return [
            row(f"{pair.first} − {pair.second}{where}", compared)
            for pair in contrast.panels.comparisons
            for where, compared in (("", pair), (", in validation", pair.in_validation))
            if compared
        ]

    headings = ("Contrast and panels", "n", "AUCs", "Difference", "p")
    rows = _grouped(found, len(headings), rows_of)
    note = "Paired, on the specimens that both panels can use. No p is adjusted for the number of comparisons."
    pairs = [
        {"contrast": each.title, **pair} for each in found.results for pair in records.comparison_records(each.panels)
    ]
    return Table("Panels compared in each contrast", headings, rows, note, pairs) if rows else None


def contrast_warnings(contrast: ContrastResult, told: str = "") -> list[tuple[str, bool]]:
    """Each warning once, with the panels that it is about unless it is about all; and whether it is serious.

    Any that stands in `told` is left out.
    """
    panels, about = contrast.panels.results, defaultdict(list)
    for panel in panels:
        for warning in (each for each in panel.warnings if each.is_finding and message_of(each) not in told):
            about[str(message_of(warning)), warning.serious].append(f"'{panel.name}'")
    warnings = [
        (text if len(names) == len(panels) else f"For {listed(names, 8)}: {text}", is_serious)
        for (text, is_serious), names in about.items()
    ]
    return sorted([*((each, True) for each in contrast.panels.problems), *warnings], key=lambda each: not each[1])


def class_pair_table(results: Results) -> Table | None:
    pairs = records.class_pair_records(results)
    columns: dict[str, Writer] = {"Pair": lambda pair: " against ".join(pair["classes"][::-1]), "n": "n", "AUC": "auc"}
    note = "How well the one classifier tells each pair apart, as expected of new specimens, with 95% intervals."
    return Table.of("Each pair of classes", pairs, columns, note) if pairs else None


def class_test_table(markers: Markers, places: Sequence[int]) -> Table | None:
    """The tests among three classes or more, for the markers at these `places`."""
    if markers.among_classes is None or not len(places):
        return None
    rows = [row for at in places for row in ((markers.names[at], ""), *_class_tests(markers, at))]
    note = "The Kruskal-Wallis test, and Dunn's for each pair, allowing for the pairs by Holm's method."
    note += " The trend is Cuzick's." * markers.is_ordered + " They take the specimens as unpaired." * markers.is_paired
    tests = [{"name": markers.names[at], **records.class_test_fields(markers, at)} for at in places]
    return Table("Among the classes", ("Marker and test", "p"), rows, note, tests)


def _class_tests(markers: Markers, at: int) -> Iterator[tuple[str, str]]:
    assert markers.among_classes
    tests = {"Any difference": markers.among_classes.kruskal_p[at]}
    tests |= {"Trend": markers.among_classes.trend_p[at]} if markers.is_ordered else {}
    tests |= {f"{higher} against {lower}": p for (lower, higher), p in markers.class_comparisons(at).items()}
    return ((f"    {name}", NONE if np.isnan(p) else p_text(p)) for name, p in tests.items())
