"""Deleting a derived feature. A study names features by position, so all that follow it move up."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from msgspec import structs

from bayesgui._errors import InputError
from bayesgui._study import edits, formula
from bayesgui._study.preparation import MissingCode, Preparation, Substitute
from bayesgui._study.settings import Panel
from bayesgui._study.study import Study

_Code = TypeVar("_Code", MissingCode, Substitute)


def delete_derived(study: Study, feature: int) -> Study:
    """If it was in use, those that it is made from take its place. A cut-off in its units goes with it."""
    _check_not_needed(study, feature)
    if feature in study.used_features:
        inputs = formula.inputs_of(study.preparation.formulas[feature])
        study = edits.use_features(study, list(dict.fromkeys([*study.used_features, *inputs])))
    study = _without_name(study, study.features[feature].name)
    selection, specimens, cut_off = study.selection, study.specimens, study.settings.cut_off
    if cut_off and cut_off.marker is not None:
        cut_off = (
            None if cut_off.marker == feature else structs.replace(cut_off, marker=_moved(cut_off.marker, feature))
        )
    panels = [Panel(each.name, kept) for each in study.settings.panels if (kept := _others(each.features, feature))]
    odd_cells = {(key, _moved(at, feature)): text for (key, at), text in specimens.odd_cells.items() if at != feature}
    return replace(
        edits.configure(study, cut_off=cut_off, panels=panels),
        features=study.features[:feature] + study.features[feature + 1 :],
        specimens=replace(specimens, values=np.delete(specimens.values, feature, axis=1), odd_cells=odd_cells),
        selection=structs.replace(
            selection, features=_others(selection.features, feature), looked_at=_others(selection.looked_at, feature)
        ),
        preparation=_recipes_without(study.preparation, feature),
    )


def _check_not_needed(study: Study, feature: int) -> None:
    names, settings = study.feature_names, study.settings
    if feature not in study.preparation.formulas:
        raise InputError(f"{names[feature]} is not a derived feature. To set it aside, give it the role 'ignore'.")
    for other, text in study.preparation.formulas.items():
        if feature in formula.inputs_of(text):
            raise InputError(f"{names[other]} is worked out from {names[feature]}. Change or delete that first.")
    conditions = [*settings.only, settings.validate_on, *(one for each in settings.contrasts for one in each.only)]
    if any(each and each.column == names[feature] for each in conditions):
        raise InputError(f"Specimens are chosen by {names[feature]}. Remove that filter first.")


def _without_name(study: Study, name: str) -> Study:
    settings, report = study.settings, study.report
    study = edits.configure(
        study,
        adjust_for=settings.adjust_for and [each for each in settings.adjust_for if each != name],
        consequences=[each for each in settings.consequences if each != name],
        subgroups=[each for each in settings.subgroups if each.column != name],
    )
    return replace(study, report=report.with_column_renamed(name, ""))


def _recipes_without(preparation: Preparation, gone: int) -> Preparation:
    def codes(listed: tuple[_Code, ...]) -> tuple[_Code, ...]:  # one that named no feature would apply to all
        kept = (each for each in listed if each.features != (gone,))
        return tuple(structs.replace(each, features=_others(each.features, gone)) for each in kept)

    if normalisation := preparation.normalisation:
        by = _moved(normalisation.by, gone) if isinstance(normalisation.by, int) else normalisation.by
        normalisation = structs.replace(normalisation, by=by, markers=_others(normalisation.markers, gone))
    return structs.replace(
        preparation,
        missing_codes=codes(preparation.missing_codes),
        substitutes=codes(preparation.substitutes),
        normalisation=normalisation,
        formulas={
            _moved(derived, gone): formula.renumbered(text, lambda each: _moved(each, gone))
            for derived, text in preparation.formulas.items()
            if derived != gone
        },
    )


def _moved(feature: int, gone: int) -> int:
    return feature - (feature > gone)


def _others(features: Iterable[int], gone: int) -> tuple[int, ...]:
    return tuple(_moved(each, gone) for each in features if each != gone)
