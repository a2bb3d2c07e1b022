"""Are the columns and the classes what they were taken for?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bayesgui._assessing.checks.warning import Fix, StudyWarning
from bayesgui._core.arrays import Mask, Vector
from bayesgui._core.marker_statistics import marker_statistics, ranked
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.recipe_steps import divisor_name
from bayesgui._preparing.recipes import Measurements, overall_level, typical_specimen
from bayesgui._study import class_edits, column_edits, edits, recipe_edits
from bayesgui._study.class_names import lookalikes, means_unknown
from bayesgui._study.column_list import class_column_of
from bayesgui._study.columns import KIND_PLURALS
from bayesgui._study.detection_limits import beyond_limits
from bayesgui._study.preparation import Normalisation
from bayesgui._wording import listed

_CT_RANGE, _CT_MOST_CV = (8, 45), 0.15  # Ct values lie in this range, and vary by less than this share of their mean
_SEPARATING_AUC, _LEVEL = 0.7, 0.01  # of a divisor that tells the classes apart
_MOST_BLAMED = 3


def check_classes(sample: Sample) -> Iterator[StudyWarning]:
    if not sample.study.sources:  # a program's labels, or classes that were named in the window
        return
    study = sample.study
    counts = dict(zip(sample.class_names, np.bincount(sample.labels).tolist(), strict=True))
    confirmed = {each.name for each in study.classes if each.is_confirmed}
    for pair in lookalikes(sample.class_names):
        if not confirmed.issuperset(pair):
            common, rare = sorted(pair, key=counts.__getitem__, reverse=True)
            fix = Fix(f"Merge them as '{common}'", partial(class_edits.merge_classes, name=common, parts=[rare]))
            denial = Fix("They are two classes", partial(class_edits.confirm_classes, names=pair))
            yield StudyWarning("one_class_twice", {"rare": rare, "common": common}, True, fix, denial=denial)
    for index, name in zip(sample.classes.tolist(), sample.class_names, strict=True):
        if means_unknown(name) and name not in confirmed:
            fix = Fix("Predict those instead", partial(class_edits.change_class, index=index, used=False))
            denial = Fix("It is a class", partial(class_edits.confirm_classes, names=[name]))
            yield StudyWarning("unknown_as_class", {"name": name}, True, fix, denial=denial)
    name = class_column_of(study)
    if any(column.name == name and column.doubt == "class" for column in study.columns):
        yield StudyWarning("guessed_class", {"name": name}, denial=_confirming("It does", [name]))


def check_count_columns(sample: Sample) -> Iterator[StudyWarning]:
    for name in (each.name for each in sample.study.features if each.doubt == "count"):
        fix = Fix("It counts specimens", partial(column_edits.set_role, names=[name], role="count"))
        denial = Fix("It is a marker", partial(column_edits.set_role, names=[name], role="marker"))
        yield StudyWarning("count_column", {"name": name}, True, fix, denial=denial)


def check_guessed_roles(sample: Sample) -> Iterator[StudyWarning]:
    study = sample.study
    for index in sample.features.tolist():
        if (feature := study.features[index]).doubt == "outcome":
            title = f"{feature.name} ('{feature.description}')" if feature.description else feature.name
            fix = Fix(f"Drop {feature.name}", partial(edits.drop_feature, index=index))
            denial = _confirming("It is known beforehand", [feature.name])
            yield StudyWarning("outcome_as_marker", {"name": title}, remedy=fix, denial=denial)


def check_guessed_kinds(sample: Sample) -> Iterator[StudyWarning]:
    """Warn of a guessed kind only where it changes the estimate: in normalising, or in stand-ins for limits."""
    study = sample.study
    doubted = [each for each in study.inputs_of(sample.features) if study.features[each].doubt == "scale"]
    if doubted and not study.preparation.normalisation:
        has_limits = np.logical_or.reduce(beyond_limits(study))
        doubted = [each for each in doubted if has_limits[each] and study.preparation.treats_limits]
    for kind in dict.fromkeys(study.features[each].kind for each in doubted):
        names = [study.features[each].name for each in doubted if study.features[each].kind == kind]
        facts = {"names": listed(names), "kind": KIND_PLURALS[kind]}
        yield StudyWarning("guessed_kind", facts, denial=_confirming("They are", names))


def check_normalising(sample: Sample) -> Iterator[StudyWarning]:
    study, normalisation = sample.study, sample.study.preparation.normalisation
    if not normalisation or normalisation.subtracts:
        return
    values = Measurements.of(study).values[np.ix_(sample.rows, np.array(normalisation.markers))]
    values = values[:, np.isfinite(values).any(axis=0)]
    if not values.size:
        return
    is_steady = np.median(np.nanstd(values, axis=0) - _CT_MOST_CV * np.nanmean(values, axis=0)) < 0
    kind: recipe_edits.MarkerValueKind
    if np.mean(values < 0) > 0.05:
        kind = "logarithm"
    elif is_steady and _CT_RANGE[0] < np.nanmin(values) and np.nanmax(values) <= _CT_RANGE[1]:
        kind = "ct"
    else:
        return
    fix = Fix("Subtract instead", partial(recipe_edits.set_values_kind, values=kind))
    yield StudyWarning(f"divided_logarithms/{kind}", remedy=fix)


def check_divisor(sample: Sample) -> Iterator[StudyWarning]:
    """Warn if the normalising divisor differs between classes: all that it divides then does too, even noise."""
    study, normalisation, divisors = sample.study, sample.study.preparation.normalisation, sample.recipes.divisors
    if not normalisation or divisors is None:
        return
    if set(normalisation.markers).isdisjoint(study.inputs_of(sample.features)):
        return
    is_overall = not isinstance(normalisation.by, int)
    scores = [at for at in normalisation.markers if study.features[at].doubt == "score" and is_overall]
    auc, p, is_inside = max(_separations(divisors[sample.rows], sample), key=lambda each: each[0])
    separates = auc >= _SEPARATING_AUC and p < _LEVEL
    divisor = f"{'their ' if is_overall else ''}{divisor_name(study, normalisation)}"
    blamed = _blamed(sample, normalisation, is_inside, auc) if separates and is_overall else []
    unchosen = [
        at for at in blamed if at in scores or (study.features[at].role_is_guessed and at not in study.used_features)
    ]
    names = [study.features[each].name for each in unchosen or scores]
    fix = Fix(f"Make {listed(names, 2)} a covariate", partial(column_edits.set_role, names=names, role="covariate"))
    denial = Fix("It is a marker", partial(column_edits.set_role, names=names, role="marker"))
    facts = {"divisor": divisor, "names": listed(names)}
    if separates:
        found = {**facts, "auc": round(auc, 2), "blamed": [study.features[each].name for each in blamed]}
        if unchosen:
            yield StudyWarning("divisor_separates/guessed", found, True, fix, denial=denial)
            return
        yield StudyWarning("divisor_separates", found)
    if scores:
        yield StudyWarning("score_in_divisor", facts, remedy=fix, denial=denial)


def _separations(values: Vector, sample: Sample) -> Iterator[tuple[float, float, Mask]]:
    """For each class against the rest: the AUC of `values`, its p among the classes tried, and the class's rows."""
    labels = [sample.positive] if len(sample.classes) == 2 else range(len(sample.classes))
    for is_inside in (sample.labels == label for label in labels):
        found = marker_statistics(values[:, None], is_inside)
        yield float(np.nan_to_num(found.auc[0])), float(found.p[0]) * len(labels), is_inside


def _blamed(sample: Sample, normalisation: Normalisation, is_inside: Mask, auc: float) -> list[int]:
    """The few markers without which the divisor would lose most of its separation; none if it takes more."""
    markers = np.array(normalisation.markers)
    values = sample.recipes.single_values(markers)
    values = Measurements.of(sample.study).averaged(values, markers)[sample.rows]
    found = marker_statistics(values, is_inside)
    # A sum feels the largest differences, and a median the most consistent.
    weights = np.abs(found.positive_median - found.negative_median) if normalisation.by == "sum" else found.auc
    suspects = ranked(np.where(found.p < _LEVEL, weights, 0))[: min(_MOST_BLAMED, len(markers) - 1)]
    for count in range(1, len(suspects) + 1):
        others = np.delete(values, suspects[:count], axis=1)
        rest = overall_level(others, normalisation, typical_specimen(others, np.arange(len(values))))
        without = marker_statistics(rest[:, None], is_inside)
        if without.auc[0] - 0.5 < (auc - 0.5) / 2 or (without.p[0] >= _LEVEL and found.auc[suspects[0]] > auc - 0.05):
            return markers[suspects[:count]].tolist()
    return []


def _confirming(label: str, names: list[str]) -> Fix:
    return Fix(label, partial(column_edits.confirm, names=names))
