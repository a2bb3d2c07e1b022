"""A wide table at a glance: the volcano plot, and the principal components."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bayesgui._analysis.overview import Overview
from bayesgui._analysis.single_markers import Markers
from bayesgui._core.arrays import Mask
from bayesgui._preparing.covariates import read_covariate
from bayesgui._preparing.fates import as_far_as_known
from bayesgui._presenting.charts.marks import (
    ACCENT,
    INK,
    MUTED,
    ORANGE,
    Chart,
    Guide,
    Mark,
    Points,
    class_shape,
    padded,
)
from bayesgui._presenting.summaries import summary
from bayesgui._study.column_list import ListedColumn, columns_of
from bayesgui._study.follow_up import unknown_fates
from bayesgui._study.study import COLOURS, Study
from bayesgui._wording import number, percent, shortened

_FALSE_DISCOVERY = 0.05


def volcano_chart(markers: Markers, chosen: int | None = None) -> Chart | None:
    """Each marker's difference against its p. Where most have no fold change, the difference is the AUC."""
    found, positive = markers.statistics, shortened(markers.positive_class)
    with np.errstate(divide="ignore"):
        x, y = np.log2(markers.fold_changes), -np.log10(found.p.clip(1e-300))
    label, middle = f"log₂ fold change, in {positive}", 0.0
    if np.isfinite(x).mean() < 0.5:
        x, label, middle = 0.5 + found.sign * (found.auc - 0.5), f"AUC, for higher in {positive}", 0.5
    if not (shown := np.isfinite(x + y)).any():
        return None
    differs, size = markers.q < _FALSE_DISCOVERY, 7 if len(x) < 500 else 4
    groups = (
        (~differs, MUTED, ""),
        (differs & (found.sign < 0), ACCENT, "Lower"),
        (differs & (found.sign > 0), ORANGE, "Higher"),
    )
    marks: list[Mark] = [Guide("x", middle)]
    for at, (members, colour, name) in enumerate(groups):
        if (members := members & shown).any():
            marks.append(
                Points(x[members], y[members], colour, class_shape(2 * at), size, label=name and f"{name}, q < 0.05")
            )
    if chosen is not None and shown[chosen]:
        marks.append(
            Points(x[[chosen]], y[[chosen]], INK, size=14, filled=False, label=shortened(markers.names[chosen]))
        )
    lacking = "" if shown.all() else f"Not drawn, for want of a fold change or a p: {np.sum(~shown):,}."
    ranges = padded(np.append(x[shown], middle)), padded(np.append(y[shown], 0))
    return Chart("Volcano plot", label, "−log₁₀ p", tuple(marks), *ranges, caption=lacking)


def colouring_column(study: Study, name: str) -> ListedColumn:
    """The column of this name, or else that of the classes."""
    return min(columns_of(study), key=lambda each: (each.name != name, each.role != "class"))


def components_chart(study: Study, found: Overview, colour_by: str) -> Chart:
    column, (x, y) = colouring_column(study, colour_by), found.scores.T
    marks = [
        Points(x[members], y[members], colour, class_shape(at), 7 if len(x) < 500 else 4, label=shortened(name))
        for at, (name, colour, members) in enumerate(_groups(study, column, found))
        if members.any()
    ]
    first, second = (f"Component {at} ({percent(share, 0)})" for at, share in enumerate(found.variance_shares, 1))
    title = f"Principal components by {shortened(column.name)}"
    return Chart(title, first, second, tuple(marks), padded(x), padded(y), caption=summary(found))


def _groups(study: Study, column: ListedColumn, found: Overview) -> Iterator[tuple[str, str, Mask]]:
    """The name, colour and members of each of the commonest levels, or of each quarter of a number; then the rest."""
    covariate = read_covariate(as_far_as_known(study), column)
    values, groups = covariate.values[found.rows], {}
    if column.role == "class":
        values = np.where(unknown_fates(study)[found.rows], np.nan, values)
    known = values[~np.isnan(values)]
    if covariate.levels:
        codes, counts = np.unique(known.astype(int), return_counts=True)
        commonest = np.sort(codes[np.argsort(-counts, kind="stable")[: len(COLOURS) - 1]])
        groups = {covariate.levels[code]: values == code for code in commonest}
    elif len(known):
        edges = np.unique(np.quantile(known, np.linspace(0, 1, 5)))
        quarters = np.where(np.isnan(values), -1, edges[1:-1].searchsorted(values))
        groups = {
            f"{number(low, 3)} to {number(high, 3)}": quarters == at for at, (low, high) in enumerate(pairwise(edges))
        }
    own = {each.name: each.colour for each in study.classes} if column.role == "class" else {}
    yield from ((name, own.get(name, COLOURS[at]), members) for at, (name, members) in enumerate(groups.items()))
    yield "Other, or not known", MUTED, ~np.any([np.zeros(len(values), bool), *groups.values()], axis=0)
