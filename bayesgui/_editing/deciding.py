"""Decisions: settling for the user whatever the data make clear. `_presenting/decisions.py` lists and reverses them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import cast

from bayesgui._editing.lock import apply
from bayesgui._errors import InputError
from bayesgui._reviewing import OF_ANY_TABLE, OF_ROWS, columns, normalising, quality
from bayesgui._reviewing.matter import Matter
from bayesgui._study import edits
from bayesgui._study.columns import Leak
from bayesgui._study.records import Settled
from bayesgui._study.study import Study


def decided(study: Study, detectors: Iterable[Callable[[Study], Iterator[Matter]]] = OF_ANY_TABLE) -> Study:
    """The study with every clear matter settled. One that a lock forbids stays open, and becomes a finding."""
    for detect in detectors if study.sources else ():
        for matter in list(detect(study)):
            if matter.is_clear and not matter.is_settled_in(study):
                with suppress(InputError):
                    study = apply(study, matter.answered, is_yes=True, is_decision=True)
    return study


def with_first_decisions(study: Study, are_features_chosen: bool) -> Study:
    """`decided`, for a study that is new. Only then may a decision take a column out of the classifier."""
    if not study.sources:
        return study
    study = decided(study, OF_ROWS)  # before any evidence is counted
    if are_features_chosen:
        study = _with_choice_as_the_answer(study)
    else:
        study = decided(edits.settle(study, Settled("not_in_use", _unused(study), is_decision=True)), [columns.leaks])
    study = decided(study, (*OF_ANY_TABLE, normalising.raw_counts))
    study = decided(study, (normalising.failed_libraries, normalising.unequal_depths))
    return study if are_features_chosen else decided(study, [quality.imprecise_markers])


def _unused(study: Study) -> tuple[str, ...]:
    used = set(study.used_features)
    return tuple(column.name for at, column in enumerate(study.features) if at not in used and column.has_order)


def _with_choice_as_the_answer(study: Study) -> Study:
    """A doubtful column that the user left out is no covariate either. One that they chose stays, with a finding."""
    chosen = set(study.selection.candidates).union(*(panel.features for panel in study.settings.panels))
    in_use = {study.features[feature].name for feature in study.inputs_of(chosen)}
    in_use.update(study.settings.adjust_for or (), (subgroups.column for subgroups in study.settings.subgroups))
    for matter in list(columns.leaks(study)):
        if matter.topic in in_use:
            study = columns.with_doubt(study, matter.topic, cast(Leak, matter.texts[0]))
            study = edits.settle(study, Settled(matter.code, matter.columns, matter.texts))
        else:
            with suppress(InputError):
                study = matter.answered(study, is_yes=True, is_decision=True)
    return study
