"""Tell specimens from the other rows under a header: units, limits, headings, totals and footnotes."""

import numpy as np

from bayesgui._core.arrays import Mask
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import EMPTY, FLAG, NUMBER, TEXT, Grid, grid_of
from bayesgui._formats.tables.layouts.header import data_rows, full_rows
from bayesgui._formats.tables.layouts.summary_rows import summary_rows
from bayesgui._formats.tables.model import Notes
from bayesgui._formats.tables.vocabulary import folded, quoted_list


def without_non_data_rows(body: Grid, names: list[str], row_word: str, notes: Notes) -> Grid:
    data = data_rows(body)
    numeric = body.numeric_columns(data)
    kinds = body.kinds
    unmeasured = ~((kinds == NUMBER) | (kinds == FLAG)).any(axis=1) & numeric.any()
    words_for_numbers = (kinds[:, numeric] == TEXT).sum(axis=1)
    wordless = ~(kinds == TEXT).any(axis=1)
    # Instruments put limits under the header, titled just left of the numbers, with the specimen's details blank.
    indented = ~kinds[:, np.flatnonzero(kinds.any(axis=0))[:2]].any(axis=1) & ~wordless
    indented &= 2 * indented.sum() <= len(indented)  # or else those two columns are simply sparse
    foreign = (unmeasured & (~full_rows(body) | wordless | (words_for_numbers > 0))) | indented
    foreign = _sharing_no_text(body, foreign, data, numeric)

    header_again = _repeats_header(body, names)
    heading = foreign & unmeasured & ((kinds != EMPTY).sum(axis=1) == 1) & (len(names) > 1)
    summary, summary_if_at_foot = _summaries(body, numeric)
    summary = _with_further_summaries(body, summary | summary_rows(body, numeric))
    remark = header_again | heading | summary | _leading(foreign | header_again)

    after_gap = np.diff(body.row_numbers, prepend=body.row_numbers[0]) > 1
    after_gap[1:] |= heading[:-1]
    new_header = foreign & ~remark & after_gap & (words_for_numbers > max(1, numeric.sum() / 2))
    beyond = ~_leading(~new_header)
    if beyond.any():
        start = body.row_numbers[beyond][0]
        notes.append(f"Another table seems to start at {row_word} {start}; nothing from there on was read.")
        notes.leave_out_rows(body.row_numbers[beyond].tolist(), row_word, "it seems to be of another table")

    remark |= _leading((remark | beyond | summary_if_at_foot | (foreign & ~indented))[::-1])[::-1]
    if skipped := body.row_numbers[remark & ~beyond].tolist():
        notes.append(
            f"These {row_word}s seem to hold units, remarks or totals, and were skipped: {quoted_list(skipped)}."
        )
        notes.leave_out_rows(skipped, row_word, "it seems to hold units, remarks or totals")
    return body.rows(~remark) if remark.any() else body


def _sharing_no_text(body: Grid, suspects: Mask, data: Mask, numeric: Mask) -> Mask:
    """Clear the suspects that share a class, or any other text, with the specimens."""
    rows = np.flatnonzero(suspects)
    cleared = np.zeros_like(suspects)
    for column in np.flatnonzero(~numeric & body.kinds[rows].any(axis=0)):
        cells = body.cells[data & ~suspects & (body.kinds[:, column] == TEXT), column]
        of_specimens = set(map(folded, set(cells)))
        cleared[rows] |= [folded(text) in of_specimens for text in body.cells[rows, column]]
    return suspects & ~cleared


def _repeats_header(body: Grid, names: list[str]) -> Mask:
    last = max((column for column, name in enumerate(names) if name), default=None)
    if last is None:
        return np.zeros(len(body.cells), dtype=bool)
    again = body.kinds[:, last] == grid_of([[names[last]]]).kinds.item()
    again[again] = np.strings.lower(body.cells[again, last]) == names[last].lower()
    again[again] = [list(map(folded, row)) == list(map(folded, names)) for row in body.cells[again]]
    return again


def _summaries(body: Grid, numeric: Mask) -> tuple[Mask, Mask]:
    """Mark rows that start with "Total", "Mean" or the like: surely summaries, and summaries only if at the foot.

    The word is taken at face value among numbers or ids, but "SD" or "Average" can also be a class.
    """
    sure, at_foot = np.zeros((2, len(body.cells)), dtype=bool)
    first = (body.kinds != EMPTY).argmax(axis=1)
    for column in np.flatnonzero(np.bincount(first)).tolist():
        rows = np.flatnonzero((first == column) & (body.kinds[:, column] == TEXT))
        texts, places = body.distinct(column)
        counts = np.bincount(places[rows], minlength=len(texts))
        among_ids = numeric[column] or np.count_nonzero(counts) > max(0.7 * len(rows), 3)
        summaries = [at for at in np.flatnonzero(counts).tolist() if vocabulary.SUMMARY.fullmatch(texts[at])]
        for row in rows[np.isin(places[rows], summaries)].tolist():
            sure[row] = among_ids and len(texts[places[row]]) > 3  # "SD" and "Max" may be people
            at_foot[row] = counts[places[row]] == 1 and row > 1
    return sure, at_foot


def _with_further_summaries(body: Grid, summary: Mask) -> Mask:
    """Straight after a summary, even "SD" or "Max" is one."""
    for row in np.flatnonzero(summary).tolist():
        for later in range(row + 1, len(summary)):
            # Its title is all that differs from the last one's words. A specimen of a class called SD has an id too.
            titles = body.cells[later, (body.kinds[later] == TEXT) & (body.cells[later] != body.cells[row])].tolist()
            if summary[later] or len(titles) != 1 or not vocabulary.SUMMARY.fullmatch(titles[0]):
                break
            summary[later] = True
    return summary


def _leading(marks: Mask) -> Mask:
    return np.logical_and.accumulate(marks)
