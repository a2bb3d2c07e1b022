"""How precisely each marker is measured, as its repeats in the quality controls show."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bayesgui._core.arrays import Indices, Vector
from bayesgui._preparing.matrix import controls_of, matrix_of
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._study import edits
from bayesgui._study.assay_controls import qc_material
from bayesgui._study.columns import LOG_BASES
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed, percent

HIGHEST_CV = 0.3
_FEWEST_REPEATS = 3


def qc_cvs(study: Study, features: Indices) -> Vector | None:
    """Each feature's coefficient of variation, pooled over the QC materials; None if the study has too few QCs."""
    controls = controls_of(study)
    materials = (
        np.array([qc_material(control) if control else "" for control in controls]) if controls.any() else controls
    )
    groups = [np.flatnonzero((materials == name) & study.is_first_replicate) for name in set(materials) - {""}]
    if not (groups := [rows for rows in groups if len(rows) >= _FEWEST_REPEATS]):
        return None
    bases = np.array([LOG_BASES.get(study.kinds[feature], np.nan) for feature in features])
    is_amount = np.array([study.kinds[feature] == "amount" for feature in features])
    squares, degrees = np.zeros((2, len(features)))
    for values in (np.ma.masked_invalid(matrix_of(study, rows, features)) for rows in groups):
        means, spreads = values.mean(axis=0).filled(np.nan), values.std(axis=0, ddof=1).filled(np.nan)
        with np.errstate(all="ignore"):
            of_amounts = np.where(is_amount & (values.min(axis=0).filled(0) >= 0), (spreads / means) ** 2, np.nan)
            own = np.where(is_amount, of_amounts, np.expm1((spreads * np.log(bases)) ** 2))
        counts = np.where(np.isfinite(own) & (values.count(axis=0) >= _FEWEST_REPEATS), values.count(axis=0) - 1, 0)
        squares, degrees = squares + counts * np.where(counts, own, 0), degrees + counts
    return np.sqrt(squares / np.where(degrees, degrees, np.nan))


def imprecise_markers(study: Study) -> Iterator[Matter]:
    in_use = np.intersect1d(study.used_features, study.markers).astype(int)
    if (cvs := qc_cvs(study, in_use)) is None or not 0 < len(poor := in_use[cvs > HIGHEST_CV]) < len(in_use):
        return
    names = [study.features[feature].name for feature in poor]
    kept = np.setdiff1d(study.used_features, poor).tolist()
    leave_out = Fix("Leave them out", partial(edits.use_features, features=kept))
    yield Matter(
        "imprecise_markers", imprecision_words(names), "", leave_out, Fix("Use them"), tuple(names), is_clear=True
    )


def imprecision_words(names: list[str]) -> str:
    return (
        f"Left out, for a CV above {percent(HIGHEST_CV, 0)} in the quality controls: "
        f"{counted(len(names), 'marker')} ({listed(names)})."
    )
