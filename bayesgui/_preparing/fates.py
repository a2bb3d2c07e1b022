"""The class of each person at the horizon, including those who were last seen before it.

Such a person has a chance of being a case, given their markers and how long they were seen to be well. Along the order
of risk, the chances are added up and a case is counted each time the sum passes a whole number. So every stretch of
risk has the number of cases that is expected of it, and every method that needs whole classes can be used.
"""

from dataclasses import replace

import numpy as np

from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.survival import chances_by_horizon, normal_scores, share_of_information
from bayesgui._preparing.matrix import eligible_rows, recipes_of, validation_rows
from bayesgui._preparing.pilots import pilot_rows
from bayesgui._preparing.recipes import Recipes
from bayesgui._study.follow_up import Followed, unknown_fates
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import number

_MOST_TERMS, _COMPONENTS = 12, 5


def at_horizon(study: Study) -> Study:
    """The study with each person's fate by the horizon as their class; as it is, if it has no follow-up."""
    is_done = not study.settings.follow_up or (study.specimens.statuses != NO_CLASS).any()
    return study if is_done else study.once(_at_horizon)


def as_far_as_known(study: Study) -> Study:
    """As `at_horizon`, but those who were lost before it are left among those without the event."""
    return study.once(_as_far_as_known) if study.settings.follow_up else study


def known_classes(study: Study) -> Indices:
    """Each specimen's class by the horizon; none if its fate is unknown."""
    return np.where(unknown_fates(study), NO_CLASS, as_far_as_known(study).specimens.labels)


def counts_of_known_fates(study: Study) -> list[int]:
    """The specimens in each class, as the plot shows them."""
    if not study.settings.follow_up:
        return study.class_counts
    labels = known_classes(study)[study.is_first_replicate & study.is_own & as_far_as_known(study).takes_part]
    return np.bincount(labels[labels >= 0], minlength=len(study.classes)).tolist()


def _as_far_as_known(study: Study) -> Study:
    if (followed := Followed.of(study)) is None:
        return study
    specimens, exclusions = study.specimens, study.specimens.exclusions.copy()
    for row in np.flatnonzero(followed.has_status & ~followed.has_time & (exclusions == "")):
        time = followed.times[row]
        exclusions[row] = f"its follow-up time is {'missing' if np.isnan(time) else number(time, 8)}"
    statuses = np.where(followed.had_event, followed.event_class, followed.other_class)
    fates = np.where(followed.is_case, followed.event_class, followed.other_class)
    labels, statuses = (
        np.where(followed.has_status, fates, specimens.labels),
        np.where(followed.has_status, statuses, NO_CLASS),
    )
    return replace(study, specimens=replace(specimens, labels=labels, statuses=statuses, exclusions=exclusions))


def _at_horizon(study: Study) -> Study:
    known = study = as_far_as_known(study)
    for rows in (eligible_rows(known), validation_rows(known), pilot_rows(known)):  # none learns from another
        study = with_fates(study, rows, recipes_of(known))
    if study.locked and study.locked.fates:
        trained_on = study.specimens.having(study.locked.trained_on)
        study = replace(study, specimens=study.specimens.with_column("labels", trained_on, study.locked.fates))
    return study


def with_fates(study: Study, rows: Indices, recipes: Recipes) -> Study:
    """The study with the unknown fates among `rows` estimated from those rows alone."""
    followed, rows = Followed.of(study), np.unique(rows)
    if followed is None or not (is_lost := followed.is_lost[rows]).any():
        return study
    terms, times = _terms(study, rows, recipes), followed.times[rows]
    chances, hazards = chances_by_horizon(terms, times, followed.had_event[rows], followed.horizon)
    lost = np.flatnonzero(is_lost)[np.lexsort([times[is_lost], hazards[is_lost]])]
    is_case = np.diff(np.floor(np.append(0, chances[lost].cumsum()) + 0.5)) > 0
    fates = np.full(len(study.specimens), NO_CLASS)
    fates[rows[lost]] = np.where(is_case, followed.event_class, followed.other_class)
    fates = fates[study.first_replicate]
    return replace(study, specimens=study.specimens.with_column("labels", fates != NO_CLASS, fates[fates != NO_CLASS]))


def _terms(study: Study, rows: Indices, recipes: Recipes) -> Matrix:
    """What the chances rest on: every marker, so that none is favoured. Many are reduced, blind to the fates."""
    in_use = set(study.selection.candidates).union(*(panel.features for panel in study.settings.panels))
    features = sorted(in_use.union(study.ranked_features))
    scores = normal_scores(recipes.transform(rows, features))
    if len(features) <= _MOST_TERMS:
        return scores
    is_kept = np.isin(features, list(in_use)) & (len(in_use) <= _MOST_TERMS)
    components = np.linalg.svd(scores[:, ~is_kept], full_matrices=False)[0][:, :_COMPONENTS]
    return np.hstack([scores[:, is_kept], components * np.sqrt(len(rows))])


def information_in(study: Study, rows: Indices) -> float:
    """What each of these people is worth, on average, beside one whose fate is known."""
    if (followed := study.once(Followed.of)) is None:
        return 1.0
    return share_of_information(followed.times[rows], followed.had_event[rows], followed.horizon)
