"""Meso Scale Discovery's Workbench: a row for each well and assay, with its signal and its fitted concentration."""

import re
from dataclasses import replace

import numpy as np

from bayesgui._formats.tables.grid import FLAG
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.layouts.shape import numbers_of
from bayesgui._formats.tables.model import Notes
from bayesgui._formats.tables.vocabulary import quoted_list, words

_COLUMNS = "sample", "assay", "signal", "concentration", "calc concentration"
_MEASUREMENT_AGAIN = re.compile(r"\b(signal|mean|cv|recovery|calc concentration)\b")


def cleaned(layout: Layout, value_name: str, notes: Notes) -> Layout:
    """The Workbench's table without its calibrators, and with each value that fell off the curve marked."""
    plain = list(map(words, layout.names))
    if not set(_COLUMNS) <= set(plain):
        return layout
    sample, assay, signal, nominal, fitted = map(plain.index, _COLUMNS)
    body, numbers = layout.body.changed(np.copy), numbers_of(layout.body)
    is_off_curve = np.isnan(numbers[:, fitted]) & ~np.isnan(numbers[:, signal])
    for code in np.unique(layout.codes[assay][is_off_curve]):
        rows = layout.codes[assay] == code
        if len(on_curve := numbers[rows & ~np.isnan(numbers[:, fitted] + numbers[:, signal]), signal]):
            is_high = numbers[rows & is_off_curve, signal] > np.median(on_curve)
            body.cells[rows & is_off_curve, fitted] = np.where(is_high, "above range", "below range")
            body.kinds[rows & is_off_curve, fitted] = FLAG
    is_known = ~np.isnan(numbers[:, nominal])  # only a calibrator or a control has a stated concentration
    if names := list(dict.fromkeys(body.cells[is_known, sample].tolist())):
        notes.append(f"Left out, as calibrators or controls of known concentration: {quoted_list(names)}.")
        notes.leave_out_rows(body.row_numbers[is_known].tolist(), "row", "it is a calibrator or a control")
    # The signal and the summaries of replicates are the measurement over again, and would pass for confounders.
    again = [name for name in layout.names if _MEASUREMENT_AGAIN.search(words(name)) and name != value_name]
    return replace(layout, body=body.rows(~is_known)).without(again)
