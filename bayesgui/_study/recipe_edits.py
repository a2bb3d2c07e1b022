"""Edits of how raw values are prepared: subjects, batches, codes, limits, normalising and derived features."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
from msgspec import structs

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._study import edits, formula
from bayesgui._study.changing import changed
from bayesgui._study.preparation import MissingCode, Normalisation, OverallWay, Preparation, Quantity
from bayesgui._study.study import Study

OVERALL_WAYS: tuple[OverallWay, ...] = get_args(OverallWay)
_FEW_MARKERS = 10  # of which each weighs too much in a sum to be done without


@dataclass(frozen=True)
class Wishes:
    """What a user asks for, by name, from any face. None leaves a recipe as it is."""

    subject: Sequence[str] | None = None
    batch: str | None = None  # "" for none
    missing: Sequence[float] | None = None
    limits: bool | None = None
    fill_in: bool | None = None
    quantity: Quantity | None = None
    normalise: str | None = None  # a way, a feature, or "" for none
    derive: Sequence[tuple[str, str]] = ()  # names and formulas


def prepare(study: Study, wishes: Wishes) -> Study:
    if wishes.subject is not None:
        study = set_subjects(study, wishes.subject)
    if wishes.batch is not None:
        study = set_batches(study, wishes.batch)
    if wishes.missing is not None:
        kept = [code for code in study.preparation.missing_codes if code.value in wishes.missing]
        added = [MissingCode(value) for value in wishes.missing if value not in {code.value for code in kept}]
        study = set_recipes(study, missing_codes=[*kept, *added])
    if wishes.limits is not None:
        study = set_recipes(study, treats_limits=wishes.limits)
    if wishes.fill_in is not None:
        study = set_recipes(study, fills_in=wishes.fill_in)
    if wishes.quantity is not None:
        study = set_quantity(study, wishes.quantity)
    if wishes.normalise is not None:
        study = normalise(study, _way_named(study, wishes.normalise))
    for name, text in wishes.derive:
        study = derive(study, name, text)
    return study


def set_recipes(study: Study, **changes: Any) -> Study:
    return _with_preparation(study, changed(study.preparation, **changes))


def _with_preparation(study: Study, preparation: Preparation) -> Study:
    if preparation == study.preparation:
        return study
    before, cut_off = study.preparation, study.settings.cut_off
    if cut_off and cut_off.way == "value" and (marker := cut_off.marker) is not None:
        is_rescaled = before.normalisation != preparation.normalisation and any(
            each.is_normalised(feature) for each in (before, preparation) for feature in study.inputs_of([marker])
        )
        if is_rescaled or (marker in before.formulas and not before.formulas.items() <= preparation.formulas.items()):
            study = edits.configure(study, cut_off=None)  # its number was in other units
    return replace(study, preparation=preparation)


def set_subjects(study: Study, columns: Sequence[str]) -> Study:
    """No columns says that every row is a subject by itself. Either way, the question is settled."""
    study = _with_columns(study, columns)
    study = edits.configure(study, subject_columns=columns, suspected_subjects=())
    return edits.record(study, reading=changed(study.reading, is_of_separate_rows=not columns))


def deny_suspicion(study: Study) -> Study:
    study = edits.configure(study, suspected_subjects=())
    return edits.record(study, reading=changed(study.reading, is_of_separate_rows=True))


def set_batches(study: Study, column: str | None) -> Study:
    return edits.configure(_with_columns(study, [column] if column else []), batch_column=column or None)


def id_column_of(study: Study) -> str:
    return study.reading.id_column or "Id"


def text_columns(study: Study) -> list[str]:
    """Those that can name a subject or a batch."""
    ids = [id_column_of(study)] if study.specimens.names.any() else []
    return list(
        dict.fromkeys([*study.specimens.texts, *ids, *(each.name for each in study.features if each.categories)])
    )


def declare_missing(study: Study, codes: Sequence[MissingCode]) -> Study:
    return set_recipes(study, missing_codes=[*study.preparation.missing_codes, *codes])


def set_quantity(study: Study, quantity: Quantity) -> Study:
    """Say what the numbers of the markers are."""
    markers = set(study.markers)
    features = tuple(
        changed(each, quantity=quantity) if at in markers else each for at, each in enumerate(study.features)
    )
    if features == study.features:
        return study
    study, before = replace(study, features=features), study.preparation.normalisation
    return normalise(set_recipes(study, normalisation=None), before.by) if before else study


def usual_quantity(study: Study) -> Quantity:
    """The commonest among the markers that the features in use rest on."""
    markers = set(study.markers)
    in_use = markers.intersection(study.inputs_of(study.used_features)) or markers
    return commonest_quantity(study.features[at].quantity for at in sorted(in_use))


def commonest_quantity(quantities: Iterable[Quantity]) -> Quantity:
    counts = Counter(each for each in quantities if each != "other")
    return max(counts, key=lambda quantity: (counts[quantity], quantity != "amount"), default="amount")


def normalise(study: Study, by: OverallWay | int | None) -> Study:
    """Markers of one quantity are normalised together: a Ct is never mixed with a concentration, nor with an age."""
    before = study.preparation.normalisation
    if by == (before.by if before else None):
        return study
    if by is None:
        return set_recipes(study, normalisation=None)
    quantity = usual_quantity(study)
    if isinstance(by, int):
        if by not in study.measured_features:
            raise InputError(f"{study.features[by].name} is not a measured number, so it cannot be the reference.")
        if study.features[by].quantity != "other":
            quantity = study.features[by].quantity
        elif quantity != "amount":
            raise InputError(
                f"The markers are logarithms and {study.features[by].name} is not, so it cannot be subtracted."
            )
    markers = [at for at in study.markers if study.features[at].quantity == quantity]
    if len({*markers, by} if isinstance(by, int) else markers) < 2:
        raise InputError(Advice("Normalising needs at least two markers of one kind.", Remedy.QUANTITY))
    subtracts = quantity != "amount"
    if isinstance(by, int):
        if by in study.used_features:  # it would be the same in every specimen
            study = edits.drop_feature(study, by)
        return set_recipes(study, normalisation=Normalisation(by, tuple(markers), subtracts))
    return set_recipes(study, normalisation=Normalisation(by, tuple(markers), subtracts, _fewest(study, markers)))


def derive(study: Study, name: str, text: str) -> Study:
    """A new feature takes the place in use of those that it is made from. Naming a derived one changes its formula."""
    formulas, names = study.preparation.formulas, study.feature_names
    position = next((at for at in formulas if names[at] == name.strip()), len(names))
    stored = formula.parse(text, names)
    inputs = formula.inputs_of(stored)
    for each in inputs:
        if each >= position:
            raise InputError(f"{name} can be worked out only from features that come before it, not {names[each]}.")
        if study.features[each].categories:
            raise InputError(f"{names[each]} holds categories, not numbers.")
    if position == len(names):
        in_use = [each for each in study.used_features if each not in inputs]
        study = edits.use_features(edits.add_feature(study, name), [*in_use, position])
    return _with_preparation(study, structs.replace(study.preparation, formulas={**formulas, position: stored}))


def _fewest(study: Study, markers: list[int]) -> int:
    if len(markers) < _FEW_MARKERS or not len(study.specimens):
        return len(markers)
    counts = np.isfinite(study.specimens.values[:, markers]).sum(axis=1)
    return max(int(np.median(counts)) // 2, 1)


def _way_named(study: Study, name: str) -> OverallWay | int | None:
    if name in study.feature_names:
        return study.feature_names.index(name)
    for way in OVERALL_WAYS:
        if name == way:
            return way
    lowered = [each.casefold() for each in study.feature_names]
    if lowered.count(name.casefold()) == 1:
        return lowered.index(name.casefold())
    if name not in ("", "none"):
        raise InputError(f"There is no feature '{name}' to normalise by. Give one, or {', '.join(OVERALL_WAYS)}.")
    return None


def _with_columns(study: Study, columns: Sequence[str]) -> Study:
    """The ids, or a categorical feature, become a text column when they are first wanted as one."""
    specimens = study.specimens
    for name in (each for each in columns if each not in specimens.texts):
        if name not in text_columns(study):
            raise InputError(f"The study has not kept a column '{name}'. Import the table again, and name it there.")
        if name == id_column_of(study):
            texts = specimens.names.tolist()
        else:
            feature = study.feature_names.index(name)
            texts = [str(study.cell(-1, feature, value)) for value in specimens.values[:, feature].tolist()]
            study = edits.drop_feature(study, feature) if feature in study.used_features else study
        study = edits.set_text_column(study, name, texts)
    return study
