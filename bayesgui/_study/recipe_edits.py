"""Edits of how raw values are prepared: subjects, batches, codes, limits, normalising and derived features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from msgspec import structs

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._study import edits, formula
from bayesgui._study.changing import changed
from bayesgui._study.column_list import cells_of, columns_named, columns_of
from bayesgui._study.columns import Column, Kind, with_features
from bayesgui._study.preparation import MissingCode, Normalisation, NormalisationMethod, Preparation
from bayesgui._study.records import Settled
from bayesgui._study.study import Study
from bayesgui._study.subjects import STEM, recurs

MarkerValueKind: TypeAlias = Literal["amount", "logarithm", "ct"]  # said of all the markers at once
NORMALISATION_METHODS: tuple[NormalisationMethod, ...] = get_args(NormalisationMethod)
_FEW_MARKERS = 10  # with fewer, each weighs too much in a sum for a specimen to lack it


@dataclass(frozen=True)
class RecipeChanges:
    """Changes to the preprocessing, by name, as the window's form asks for them. None leaves a recipe as it is."""

    subject: Sequence[str] | None = None
    batch: str | None = None  # "" for none
    missing: Sequence[float] | None = None
    limits: bool | None = None
    fill_in: bool | None = None
    complete_only: bool | None = None
    normalise: str | None = None  # a way, a feature, or "" for none
    derive: Sequence[tuple[str, str]] = ()  # names and formulas


def prepare(study: Study, changes: RecipeChanges) -> Study:
    if changes.subject is not None:
        study = set_subjects(study, changes.subject)
    if changes.batch is not None:
        study = set_batches(study, changes.batch)
    if changes.missing is not None:
        study = set_missing_codes(study, changes.missing)
    if changes.limits is not None:
        study = set_limits(study, changes.limits)
    if changes.fill_in is not None:
        study = set_recipes(study, fills_in=changes.fill_in)
    if changes.complete_only is not None:
        study = set_recipes(study, complete_only=changes.complete_only)
    if changes.normalise is not None:
        study = normalise(study, normalisation_named(study, changes.normalise))
    for name, text in changes.derive:
        study = derive(study, name, text)
    return study


def set_limits(study: Study, are_treated: bool) -> Study:
    """A user who turns the treatment off is not asked about later cells beyond a limit."""
    study = set_recipes(study, treats_limits=are_treated)
    return study if are_treated else edits.settle(study, Settled("limits"))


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
    """Set the columns that name the subjects, and drop any suspected ones. With none, each row is its own subject."""
    columns = [each.name for each in columns_named(study, columns)]
    study = _with_columns(study, columns)
    stems = [name + STEM for name in columns]
    if len(stems) == 1 and stems[0] in study.specimens.texts and not recurs(study.specimens, columns):
        columns = stems  # ids that never recur can only be meant without their endings
    study = edits.configure(study, subject_columns=columns, suspected_subjects=())
    return edits.record(study, reading=changed(study.reading, is_of_separate_rows=not columns))


def reject_suspected_subjects(study: Study) -> Study:
    study = edits.configure(study, suspected_subjects=())
    return edits.record(study, reading=changed(study.reading, is_of_separate_rows=True))


def set_batches(study: Study, column: str | None) -> Study:
    names = [each.name for each in columns_named(study, [column] if column else [])]
    return edits.configure(_with_columns(study, names), batch_column=names[0] if names else None)


def grouping_columns(study: Study) -> list[str]:
    """The columns that can name a subject or a batch."""
    return [
        each.name
        for each in columns_of(study)
        if each.name in study.specimens.texts or (each.role != "marker" and each.role != "class") or each.levels
    ]


def set_missing_codes(study: Study, values: Sequence[float]) -> Study:
    """Make just these numbers mean "not measured". One that already does keeps its columns."""
    kept = [code for code in study.preparation.missing_codes if code.value in values]
    added = [MissingCode(value) for value in values if value not in {code.value for code in kept}]
    return set_recipes(study, missing_codes=[*kept, *added])


def declare_missing(study: Study, codes: Sequence[MissingCode]) -> Study:
    return set_recipes(study, missing_codes=[*study.preparation.missing_codes, *codes])


def set_values_kind(study: Study, values: MarkerValueKind) -> Study:
    """Say what the numbers of all the markers are. A logarithm keeps any base that it has, and else has base 2."""
    if values not in get_args(MarkerValueKind):
        raise InputError(f"The values must be one of {', '.join(get_args(MarkerValueKind))}, not {values!r}.")

    def stated(marker: Column) -> Column:
        kind = values if values != "logarithm" else "log2" if marker.kind in ("amount", "ct") else marker.kind
        return structs.replace(
            marker, kind=kind, kind_is_guessed=False, doubt="" if marker.doubt == "scale" else marker.doubt
        )

    markers = set(study.markers)
    features = tuple(stated(each) if at in markers else each for at, each in enumerate(study.features))
    return renormalised(edits.record(study, columns=with_features(study.columns, features)))


def usual_kind(study: Study) -> Kind:
    """The commonest kind among the markers that the features in use depend on."""
    markers = set(study.markers)
    in_use = markers.intersection(study.inputs_of(study.used_features)) or markers
    counts = Counter(study.features[at].kind for at in sorted(in_use))
    return max(counts, key=lambda kind: (counts[kind], kind != "amount"), default="amount")


def normalise(study: Study, by: NormalisationMethod | int | None) -> Study:
    before = study.preparation.normalisation
    if by == (before.by if before else None):
        return study
    if by is None:
        return set_recipes(study, normalisation=None)
    normalisation = _normalisation(study, by)
    if isinstance(by, int):
        study = edits.unignore_features(study, [by])
        if by in study.used_features:  # it would be the same in every specimen
            study = edits.drop_feature(study, by)
    return set_recipes(study, normalisation=normalisation)


def rarefy(study: Study, depth: int | Literal["auto"] | None) -> Study:
    """Thin deeper specimens to `depth` counts. Without another normalisation, each is then divided by its total."""
    if not (depth or study.preparation.normalisation):
        return study
    normalisation = study.preparation.normalisation or _normalisation(study, "sum")
    values = study.specimens.values[:, list(normalisation.markers)]
    are_whole = np.mean(values > np.floor(values)) <= 0.01 or depth == "auto"  # which rounds estimated counts
    if depth and (normalisation.subtracts or (values < 0).any() or not are_whole):
        raise InputError("Only counts can be rarefied, and these markers are not whole numbers.")
    return set_recipes(study, normalisation=_with_depth(study, normalisation, depth or 0))


def _with_depth(study: Study, normalisation: Normalisation, depth: int | Literal["auto"]) -> Normalisation:
    """Thinning draws for the markers in turn. They go by abundance, so that sorting a table changes nothing."""
    markers = np.sort(normalisation.markers)
    if depth:
        counts = np.nan_to_num(study.specimens.values[:, markers])
        markers = markers[np.argsort(-counts.sum(axis=1) @ counts, kind="stable")]
    return changed(normalisation, markers=tuple(markers.tolist()), depth=depth)


def renormalised(study: Study) -> Study:
    """Rebuild the normalisation after a role or kind has changed, so that the order of the edits does not matter."""
    if not (before := study.preparation.normalisation):
        return study
    after = _normalisation(study, before.by)
    if (set(after.markers), after.subtracts) == (set(before.markers), before.subtracts):
        return study
    return set_recipes(study, normalisation=after if after.subtracts else _with_depth(study, after, before.depth))


def _normalisation(study: Study, by: NormalisationMethod | int) -> Normalisation:
    """A normalisation of the markers of one kind: a Ct is never mixed with a concentration, nor with an age."""
    kind = usual_kind(study)
    if isinstance(by, int):
        reference = study.features[by]
        if by not in study.measured_features:
            raise InputError(f"{reference.name} is not a measured number, so it cannot be the reference.")
        if reference.role == "marker":
            kind = reference.kind
        elif reference.kind != kind:
            message = f"The markers and {reference.name} are of different kinds, so it cannot be the reference."
            raise InputError(Advice(message, Remedy.KIND))
    markers = [at for at in study.markers if study.features[at].kind == kind]
    if len({*markers, by} if isinstance(by, int) else markers) < 2:
        raise InputError(Advice("Normalising needs at least two markers of one kind.", Remedy.ROLE, Remedy.KIND))
    return Normalisation(
        by, tuple(markers), kind != "amount", 1 if isinstance(by, int) else _fewest_markers(study, markers)
    )


def derive(study: Study, name: str, text: str) -> Study:
    """Add a derived feature, in use in place of its inputs; or change the formula of the one called `name`."""
    formulas, names = study.preparation.formulas, study.feature_names
    position = next((at for at in formulas if names[at] == name.strip()), len(names))
    stored = formula.parse(text, names)
    inputs = formula.inputs_of(stored)
    for each in inputs:
        if each >= position:
            raise InputError(f"{name} can be worked out only from features that come before it, not {names[each]}.")
        if not study.features[each].is_numeric:
            raise InputError(f"{names[each]} holds words, not numbers.")
    if position == len(names):
        in_use = [each for each in study.used_features if each not in inputs]
        feature = Column(
            edits.new_name(name, [column.name for column in study.columns], "column"), kind_is_guessed=True
        )
        study = edits.use_features(
            edits.with_new_feature(edits.unignore_features(study, inputs), feature), [*in_use, position]
        )
    return _with_preparation(study, structs.replace(study.preparation, formulas={**formulas, position: stored}))


def _fewest_markers(study: Study, markers: list[int]) -> int:
    if len(markers) < _FEW_MARKERS or study.specimens.is_test.all():
        return len(markers)
    counts = np.isfinite(study.specimens.values[:, markers][~study.specimens.is_test]).sum(axis=1)
    return max(int(np.median(counts)) // 2, 1)


def normalisation_named(study: Study, name: str) -> NormalisationMethod | int | None:
    if name in study.feature_names:
        return study.feature_names.index(name)
    for way in NORMALISATION_METHODS:
        if name == way:
            return way
    lowered = [each.casefold() for each in study.feature_names]
    if lowered.count(name.casefold()) == 1:
        return lowered.index(name.casefold())
    if name not in ("", "none"):
        raise InputError(
            f"There is no feature '{name}' to normalise by. Give one, or {', '.join(NORMALISATION_METHODS)}."
        )
    return None


def _with_columns(study: Study, names: Sequence[str]) -> Study:
    """Copy the named columns (ids, classes or features) to text columns, if they are not yet text."""
    for column in columns_named(study, [each for each in names if each not in study.specimens.texts]):
        study = edits.set_text_column(study, column.name, cells_of(study, column))
        if column.feature in study.used_features:
            study = edits.drop_feature(study, column.feature)
    return study
