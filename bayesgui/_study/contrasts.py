"""Contrasts: reading and naming them, and the study that each stands for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from bayesgui._errors import InputError
from bayesgui._study import class_edits, edits
from bayesgui._study.class_edits import class_named
from bayesgui._study.class_names import means_unknown, positive_position
from bayesgui._study.conditions import condition_words
from bayesgui._study.settings import MOST_CONTRASTS, Condition, Contrast
from bayesgui._study.study import Study

REST = "rest"


def classes_of(study: Study, contrast: Contrast) -> tuple[list[int], list[int]]:
    """The positions of the positive and of the negative classes, which may since have been renamed or merged."""
    positive, negative = (sorted({class_named(study, name) for name in side}) for side in structs.astuple(contrast)[:2])
    if both := set(positive) & set(negative):
        raise InputError(f"'{study.class_names[min(both)]}' cannot be on both sides of a contrast.")
    return positive, negative


def side_name(study: Study, side: Sequence[int]) -> str:
    names = study.class_names
    if study.settings.classes_are_ordered and side[1:] and list(side) == list(range(side[0], len(names))):
        return f"{names[side[0]]} or worse"
    return " + ".join(names[each] for each in side)


def contrast_title(study: Study, contrast: Contrast) -> str:
    try:
        positive, negative = (side_name(study, side) for side in classes_of(study, contrast))
    except InputError:  # its classes are gone; it is still listed, with the reason
        positive, negative = " + ".join(contrast.positive), " + ".join(contrast.negative)
    return ", ".join([f"{positive} against {negative}", *(_briefly(study, each) for each in contrast.only)])


def _briefly(study: Study, condition: Condition) -> str:
    """Such as "stage I to IIB", for a run of ordered levels."""
    levels = next((each.levels for each in study.features if each.name == condition.column and each.has_order), ())
    places = [at for at, level in enumerate(levels) if level in condition.values]
    if 2 < len(places) == len(condition.values) == places[-1] - places[0] + 1:
        return f"{condition.column} {levels[places[0]]} to {levels[places[-1]]}"
    return condition_words(condition, 8)


def written_contrast(study: Study, positive: str, negative: str) -> Contrast:
    """Each side is a class; or several, with commas; or one and all worse, as in "II+". The negative may be "rest"."""

    def classes(text: str) -> list[str]:
        if study.position_of_class(text) is not None:
            return [study.class_names[class_named(study, text)]]
        if text.endswith("+") and not study.settings.classes_are_ordered:
            raise InputError(f"'{text}' needs the order of the classes. Give that first.")
        if text.endswith("+"):
            return study.class_names[class_named(study, text[:-1]) :]
        return [study.class_names[class_named(study, each.strip())] for each in text.split(",")]

    cases = classes(positive)
    is_rest = negative == REST and study.position_of_class(REST) is None
    others = [name for name in study.class_names if name not in cases and not means_unknown(name)]
    if not (controls := others if is_rest else classes(negative)):
        raise InputError(f"No class is left to set against '{positive}'.")
    return Contrast(tuple(cases), tuple(controls))


def set_contrasts(study: Study, contrasts: Sequence[Contrast]) -> Study:
    if len(contrasts := list(dict.fromkeys(contrasts))) > MOST_CONTRASTS:
        raise InputError(f"A study has at most {MOST_CONTRASTS} contrasts.")
    for each in set(contrasts) - set(study.settings.contrasts):
        classes_of(study, each)
    return edits.configure(study, contrasts=contrasts)


def add_contrast(study: Study, contrast: Contrast) -> Study:
    """Add a contrast. It gives the headline if it can, no other contrast does yet, and the classifier is not locked."""
    has_leader = any(leads(study, each) for each in study.settings.contrasts)
    study = set_contrasts(study, [*study.settings.contrasts, contrast])
    return lead_with(study, contrast) if can_lead(contrast) and not (has_leader or study.lock) else study


def can_lead(contrast: Contrast) -> bool:
    """The headline is of whole classes, under the study's own filter."""
    return len(contrast.positive) == len(contrast.negative) == 1 and not contrast.only


def leads(study: Study, contrast: Contrast) -> bool:
    names = study.used_class_names
    if not can_lead(contrast) or len(names) != 2:
        return False
    positive = positive_position(names, study.settings.positive_class)
    wanted = [study.position_of_class(each[0]) for each in (contrast.positive, contrast.negative)]
    return wanted == [study.position_of_class(names[at]) for at in (positive, 1 - positive)]


def lead_with(study: Study, contrast: Contrast) -> Study:
    """Make the contrast's two classes those of the headline and the verdict."""
    study = class_edits.use_classes(study, [*contrast.positive, *contrast.negative])
    return _with_a_prior_that_fits(study, study.class_names[class_named(study, contrast.positive[0])])


def study_of_contrast(study: Study, contrast: Contrast) -> Study:
    """The study of just this contrast, with each side as one class."""
    sides, labels = classes_of(study, contrast), study.specimens.labels
    if study.lock and not leads(study, contrast):
        study = replace(study, lock=structs.replace(study.lock, classifier=None))
    study = edits.configure(study, only=[*study.settings.only, *contrast.only])
    # The filter is settled before classes are pooled, since it passes a class in which its column is blank.
    exclusions = np.where(study.is_kept, study.specimens.exclusions, "filtered out").astype(object)
    classes = [structs.replace(each, used=False) for each in study.classes]
    for side in sides:
        labels = np.where(np.isin(labels, side), side[0], labels)
        classes[side[0]] = structs.replace(classes[side[0]], name=side_name(study, side), used=True)
    specimens = replace(study.specimens, labels=labels, exclusions=exclusions)
    study = edits.configure(replace(study, specimens=specimens, classes=tuple(classes)), only=(), contrasts=())
    return _with_a_prior_that_fits(study, classes[sides[0][0]].name)


def _with_a_prior_that_fits(study: Study, positive: str) -> Study:
    """What a prior states of other classes cannot carry over."""
    prior, names = study.settings.prior, set(study.used_class_names)
    if prior.class_probability and not names <= prior.class_probability.weights.keys():
        study = edits.set_prior(study, structs.replace(prior, class_probability=None))
    if prior.stated_classes and not names <= set(prior.stated_classes):
        study = edits.use_preset(study, "automatic")
    return edits.configure(study, positive_class=positive)
