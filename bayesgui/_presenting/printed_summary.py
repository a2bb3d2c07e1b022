"""The summary of an analysis, as paragraphs and tables: what the command prints, and a notebook shows."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

from bayesgui._preparing.left_out import FILTERED_OUT
from bayesgui._presenting.contrast_words import contrast_warnings, filter_sentence, other_classes_sentence
from bayesgui._presenting.covariate_words import covariates_answer
from bayesgui._presenting.decisions import decisions_of, other_steps
from bayesgui._presenting.displays import Analysed
from bayesgui._presenting.gap_words import complete_sentence
from bayesgui._presenting.grey_zone_words import grey_zone_answer
from bayesgui._presenting.pilot_words import pilot_sentence
from bayesgui._presenting.prognosis_words import follow_up_sentence, groups_sentence
from bayesgui._presenting.rule import rule_paragraph
from bayesgui._presenting.sentences import (
    answer_sentence,
    describe_prior,
    features_words,
    headline_method_words,
    notes_of,
    other_estimate_sentence,
    prevalence_caveat,
)
from bayesgui._presenting.stopping_words import progress_sentence, verdict_reason_with_advice, verdict_title
from bayesgui._presenting.subgroup_words import subgroups_answer
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.table import Table
from bayesgui._presenting.warning_words import finding_line, findings_among
from bayesgui._wording import by_class, counted, listed

Part: TypeAlias = str | Table
_WIDTH = 100
_TABLES = (
    "class-errors",
    "estimators",
    "accuracy",
    "calls",
    "gaps",
    "class-pairs",
    "grey-zone",
    "balance",
    "adjustment",
    "subgroups",
    "panels",
    "panel-comparisons",
    "validation",
    "validation-calls",
    "validation-balance",
    "validation-subgroups",
    "criteria",
)
_TABLES_OF_EXTRAS = {
    "markers": ("markers", "class-tests", "hazard-ratios"),
    "thresholds": ("thresholds",),
    "contrasts": ("contrasts", "validation-contrasts", "contrast-comparisons"),
}
_MOST_MARKERS = 30


def finding_lines(analysed: Analysed) -> Iterator[str]:
    yield from map(finding_line, findings_among(analysed.results.warnings))
    for contrast in analysed.extras["contrasts"].results if "contrasts" in analysed.extras else ():
        for text in (text for text, is_serious in contrast_warnings(contrast) if is_serious):
            yield f"Serious finding for {contrast.title}: {text}"


def verdict_paragraph(analysed: Analysed) -> str:
    results = analysed.results
    return (
        f"{verdict_title(results)}. {verdict_reason_with_advice(results)} {progress_sentence(analysed.study, results)}"
    )


def summary_parts(analysed: Analysed) -> Iterator[Part]:
    """The summary, and then each of the extras that has been worked out."""
    yield from filter(None, _main_parts(analysed))
    for name, extra in analysed.extras.items():
        yield f"{name.capitalize().replace('-', ' ')}: {summary(extra)}"
        for table in filter(None, map(analysed.table, _TABLES_OF_EXTRAS.get(name, ()))):
            yield replace(table, rows=table.rows[: _MOST_MARKERS if name == "markers" else None])


def _main_parts(analysed: Analysed) -> Iterator[Part | None]:
    results = analysed.results
    sizes = f"{counted(results.sample_size, results.unit)} ({by_class(results.class_names, results.counts)})"
    yield f"{sizes}; features: {features_words(results, 12)}. {filter_sentence(results.settings)}".strip()
    yield f"{answer_sentence(results)} ({headline_method_words(results)}.) {prevalence_caveat(results)}"
    yield f"{other_estimate_sentence(results)} {pilot_sentence(results)}".strip()
    yield complete_sentence(results)
    if prognosis := results.prognosis:
        yield f"{follow_up_sentence(prognosis, results.unit)} {groups_sentence(prognosis)}"
    yield _what_was_done(analysed)
    yield rule_paragraph(results)
    yield analysed.table("rule")
    yield verdict_paragraph(analysed)
    yield from (grey_zone_answer(results), other_classes_sentence(results), covariates_answer(results))
    yield subgroups_answer(results.subgroups)
    yield describe_prior(results)
    yield from map(analysed.table, _TABLES)
    if skipped := [each for each in results.skipped if each.reason != FILTERED_OUT]:
        shown = [f"{f'row {each.row}' if each.is_in_study else each.title} ({each.reason})" for each in skipped]
        yield f"Left out: {listed(shown, 20)}."
    yield from notes_of(results)


def _what_was_done(analysed: Analysed) -> str:
    decided = (
        f"{made.message} (To undo: {made.record['undo']})" for made in decisions_of(analysed.study, analysed.results)
    )
    done = " ".join([*decided, *other_steps(analysed.study, analysed.results)])
    return done and f"What was done: {done}"


def as_text(part: Part) -> str:
    """A paragraph or a table for a terminal, with a blank line after it."""
    if not isinstance(part, Table):
        return f"{textwrap.fill(printable(part), _WIDTH)}\n\n"
    rows = [list(map(printable, row)) for row in (part.headings, *part.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [printable(part.title), *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    lines += textwrap.wrap(printable(part.note), _WIDTH, initial_indent="  ", subsequent_indent="  ")
    return "\n".join(lines) + "\n\n"


def printable(text: str) -> str:
    """The text without control characters, so that a name from a file cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
