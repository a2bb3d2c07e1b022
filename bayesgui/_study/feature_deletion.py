"""Deleting a derived feature. A study names features by position, so all that follow it move up."""

from dataclasses import replace

import numpy as np

from bayesgui._errors import InputError
from bayesgui._study import edits, formula
from bayesgui._study.references import redirected
from bayesgui._study.study import Study


def delete_derived(study: Study, feature: int) -> Study:
    """If it was in use, those that it is made from take its place. A cut-off in its units goes with it."""
    _check_not_needed(study, feature)
    if feature in study.used_features:
        inputs = formula.inputs_of(study.preparation.formulas[feature])
        study = edits.use_features(study, list(dict.fromkeys([*study.used_features, *inputs])))
    name, specimens = study.features[feature].name, study.specimens

    def moved(position: int) -> int:
        return position - (position > feature)

    odd_cells = {(key, moved(at)): text for (key, at), text in specimens.odd_cells.items() if at != feature}
    specimens = replace(specimens, values=np.delete(specimens.values, feature, axis=1), odd_cells=odd_cells)
    rest = redirected(
        replace(study, lock=None),  # a locked classifier numbers its columns by itself
        name=lambda other: None if other == name else other,
        position=lambda position: None if position == feature else moved(position),
    )
    return replace(rest, specimens=specimens, lock=study.lock)


def _check_not_needed(study: Study, feature: int) -> None:
    names, settings = study.feature_names, study.settings
    if feature not in study.preparation.formulas:
        raise InputError(f"{names[feature]} is not a derived feature. To set it aside, give it the role 'ignore'.")
    for other, text in study.preparation.formulas.items():
        if feature in formula.inputs_of(text):
            raise InputError(f"{names[other]} is worked out from {names[feature]}. Change or delete that first.")
    conditions = [
        *settings.only,
        settings.validate_on,
        settings.pilot_on,
        *(one for each in settings.contrasts for one in each.only),
    ]
    if any(each and each.column == names[feature] for each in conditions):
        raise InputError(f"Specimens are chosen by {names[feature]}. Remove that filter first.")
