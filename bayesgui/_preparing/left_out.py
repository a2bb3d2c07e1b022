"""Why a row takes no part in the analysis, or why nothing does."""

from dataclasses import dataclass

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._errors import Advice, Remedy
from bayesgui._preparing.matrix import (
    eligible_rows,
    own_validation_rows,
    repeats_training,
    rows_to_predict,
    why_missing,
)
from bayesgui._preparing.recipes import Recipes
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import listed

FILTERED_OUT = "outside the filter"


@dataclass(frozen=True)
class Skipped:
    """A row that takes no part in the analysis, and why."""

    row: int
    title: str
    reason: str
    to_predict: bool
    is_in_study: bool = True  # and not passed over as its file was read


def skipped_rows(study: Study, analysed: Indices, features: Indices) -> tuple[Skipped, ...]:
    """The study's rows that take no part, even in an average, and then those that its files were read without."""
    specimens = study.specimens
    unknown = rows_to_predict(study)[study.first_replicate]
    rows = np.flatnonzero(
        ~np.isin(study.first_replicate, np.append(analysed, own_validation_rows(study)))
        & study.is_own
        & ~study.is_pilot
    ).tolist()
    own = (
        Skipped(
            int(specimens.rows[row] or row + 1), specimens.title(row), _reason(study, row, features), bool(unknown[row])
        )
        for row in rows
    )
    unread = (Skipped(*unread, False, False) for each in study.sources for unread in each.skipped)
    return (*own, *unread)


def _reason(study: Study, row: int, features: Indices) -> str:
    specimens = study.specimens
    if specimens.exclusions[row]:
        return f"excluded: {specimens.exclusions[row]}"
    if not study.is_kept[row]:
        return FILTERED_OUT
    if specimens.labels[row] == NO_CLASS:
        return "it has no class, so it is predicted"
    if not (group := study.classes[specimens.labels[row]]).used:
        return f"the class '{group.name}' is not in use"
    if repeats_training(study)[row]:
        return "it repeats a training specimen or its subject, and so cannot test the classifier"
    return why_missing(study, row, features)


def why_no_feature(study: Study, unmeasured: tuple[int, ...]) -> str:
    if unmeasured:
        return "No marker in use was measured in every class, so the classes cannot be compared. Choose another."
    worded = [each for each in study.features if each.role != "ignore" and not each.has_order]
    if not worded or any(each.role != "ignore" and each.has_order for each in study.features):
        return "No feature is in use. Choose at least one."
    words = listed(worded[0].levels)
    message = f"No column holds numbers. If the words of {worded[0].name} ({words}) have an order, give it."
    return Advice(message, Remedy.LEVELS)


def why_no_specimen(study: Study, recipes: Recipes, features: Indices) -> str:
    if not len(study.specimens):
        return "There are no specimens yet. Click on the plot to add some, or open a spreadsheet."
    if not len(rows := eligible_rows(study)):
        return "No specimen is of a class in use. Give them classes, or choose the classes to compare."
    lacking = np.isnan(recipes.transform(rows, features)).sum(axis=0)
    is_strict = study.preparation.complete_only
    worst = listed([study.features[feature].name for feature in features[lacking == lacking.max()]], 4)
    return Advice(
        f"No specimen has a number for {'every' if is_strict else 'any'} feature in use; {lacking.max():,} of "
        f"{len(rows):,} lack {worst}. Use other features, or treat cells such as <LOD.",
        Remedy.SUBSTITUTE,
        Remedy.LIMITS,
        *[Remedy.COMPLETE_ONLY] * is_strict,
    )
