"""The one way in which an edit reaches a study, and so the one place that enforces its lock.

No edit can change a stored classifier. Those that are refused here would make the study describe another one.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Matrix
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._fitting.classifiers import classifier_order
from bayesgui._preparing.matrix import eligible_rows, matrix_of
from bayesgui._study.predictor import Predictor
from bayesgui._study.preparation import CellRules, Preparation
from bayesgui._study.study import Study

Edit: TypeAlias = Callable[..., Study]
# A setting that is in neither of these lists cannot change under a lock, so a new one is safe by default.
_BESIDE_THE_CLASSIFIER = (
    "estimators", "trust_model", "paper_pairs", "seed", "classes_are_ordered", "suspected_subjects", "batch_column",
    "panels", "contrasts", "adjust_for", "consequences", "subgroups",
)  # fmt: skip
_JUDGED_BY_EFFECT = (
    "classifiers", "leading", "positive_class", "stopping", "prevalence", "subject_columns", "only", "validate_on",
)  # fmt: skip


def apply(study: Study, edit: Edit, *arguments: Any, **options: Any) -> Study:
    """Make the edit, or raise `InputError` if it goes against the study's lock."""
    edited = edit(study, *arguments, **options)
    if study.locked and edited.locked and not _describe_alike(study, edited, study.locked.predictor):
        raise InputError(Advice("The classifier is locked, and this would change it. Unlock it first.", Remedy.UNLOCK))
    return edited


def unlock(study: Study) -> Study:
    """Remove the lock, so that the specimens added since become training data too."""
    if not study.lock:
        return study
    return replace(study, lock=None, preparation=structs.replace(study.preparation, cell_rules=CellRules()))


def _describe_alike(one: Study, other: Study, predictor: Predictor) -> bool:
    if _description(one, predictor) != _description(other, predictor):
        return False
    is_untouched = one.specimens is other.specimens and _reading_of_rows(one) == _reading_of_rows(other)
    return is_untouched or np.array_equal(_training_data(one), _training_data(other), equal_nan=True)


def _description(study: Study, predictor: Predictor) -> tuple[object, ...]:
    """All that the study says of its classifier, apart from the training data."""
    settings, selection, way = study.settings, study.selection, study.settings.cut_off and study.settings.cut_off.way
    free = (*_BESIDE_THE_CLASSIFIER, *_JUDGED_BY_EFFECT)
    fixed = {name: value for name, value in structs.asdict(settings).items() if name not in free}
    features = [
        (feature.scale, feature.kind, feature.kind == "categories" and settings.prior.is_discrete and feature.levels)
        for feature in map(study.features.__getitem__, selection.features)
    ]
    # Its cut-off is built on the first classifier that has probabilities, which need not be the first of all.
    order = classifier_order(settings)
    leading = order[: 1 + max(order.index(name) if name in order else len(order) for name in predictor.classifiers)]
    positive = study.position_of_class(settings.positive_class or "")
    prevalence = settings.prevalence if way == "prevalence" else None
    # A goal fixes the class shares, and may choose the cut-off.
    goal = settings.stopping.goal if way == "goal" else bool(settings.stopping.goal)
    return (
        fixed,
        selection,
        features,
        leading,
        positive,
        prevalence,
        goal,
        _grouping(study),
        _recipes(study),
        study.pilot_file,
    )


def _reading_of_rows(study: Study) -> tuple[object, ...]:
    """All that turns the specimens into training data."""
    return study.classes, study.columns, study.preparation, study.settings.only, study.settings.validate_on


def _grouping(study: Study) -> bytes:
    """Which of the rows from before the lock are of one subject."""
    return np.unique(study.subjects[~study.is_set_aside], return_inverse=True)[1].tobytes()


def _recipes(study: Study) -> Preparation:
    """The preparation without what may change under a lock: new formulas, and the meaning of cells that are no number.

    Such changes must still leave the training data as they are.
    """
    last = max(study.selection.candidates, default=-1)
    formulas = {feature: text for feature, text in study.preparation.formulas.items() if feature <= last}
    return structs.replace(study.preparation, formulas=formulas, missing_codes=(), substitutes=(), treats_limits=False)


def _training_data(study: Study) -> Matrix:
    rows = eligible_rows(study)
    values = matrix_of(study, rows, study.selection.candidates)
    return np.column_stack([study.specimens.keys[rows], study.specimens.labels[rows], values])
