"""The edit that each option makes. Each takes the study, the option's value as Python gives it, and the request."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from bayesgui._api.facts import by_row, checked_cuts, named_columns, with_facts, with_times
from bayesgui._api.flags import NONE
from bayesgui._api.inputs import BATCH, SUBJECT, checked_seed, with_pilot_arrays, with_test_arrays
from bayesgui._api.prior import spec_of
from bayesgui._api.request import (
    Request,
    is_by_row,
    items_of,
    name_of_class,
    name_of_column,
    names,
    pairs,
    position_of_feature,
)
from bayesgui._api.sources import source_name
from bayesgui._editing import pilots, subsets
from bayesgui._editing.cut_offs_and_panels import set_cut_off, set_panel, set_written_cut_off
from bayesgui._editing.deciding import decided
from bayesgui._errors import Advice, InputError, Remedy, remedies_of
from bayesgui._export.specimen_sheet import pilot_table
from bayesgui._fitting.priors import check_same_classes
from bayesgui._formats.appending import needed_columns, options_like, with_test_table
from bayesgui._formats.prior_file import load_prior
from bayesgui._numerals import parse_number
from bayesgui._presenting.decisions import decisions_of
from bayesgui._presenting.report.sections import LENGTHS
from bayesgui._reviewing import open_matters
from bayesgui._storing.study_file import is_study_file, load_study
from bayesgui._study import class_edits, column_edits, covariate_edits, detection_limits, edits, recipe_edits
from bayesgui._study import contrasts as contrast_edits
from bayesgui._study.changing import changed, class_name
from bayesgui._study.class_names import is_guess, positive_position
from bayesgui._study.column_list import columns_named, columns_of
from bayesgui._study.columns import FEATURE_ROLES, KINDS
from bayesgui._study.follow_up import proposed, set_follow_up
from bayesgui._study.labels import set_label
from bayesgui._study.prior import PRESETS, PriorSpec
from bayesgui._study.records import Settled
from bayesgui._study.settings import Condition, with_stopping
from bayesgui._study.study import Study
from bayesgui._wording import listed, number

ROLES = (*FEATURE_ROLES, "count")  # the others have options of their own


def setting(field: str, convert: Callable[[Any], Any] = lambda value: value) -> Callable[..., Study]:
    return lambda study, value, request: edits.configure(study, **{field: convert(value)})


def recipe(field: str) -> Callable[..., Study]:
    return lambda study, value, request: recipe_edits.set_recipes(study, **{field: value})


def _stated(study: Study, value: Any, choices: Sequence[str], request: Request) -> list[tuple[str, Any]]:
    """Each column's name with its choice. A feature that is still to be derived has to wait."""
    if wrong := [choice for _, choice in pairs(value) if choice not in choices]:
        raise InputError(f"Give a column and then one of {', '.join(choices)}, not {wrong[0]!r}.")
    waiting = request.derived_names - set(study.feature_names)
    return [(name_of_column(study, column), choice) for column, choice in pairs(value) if column not in waiting]


def merge(study: Study, value: Any, request: Request) -> Study:
    for name, given in pairs(value):
        if not (parts := names(given)):
            raise InputError(f"Give the classes that are to be called '{name}'.")
        if request.options.get("test") is not None:  # some classes may only come with it
            parts = [part for part in parts if study.position_of_class(part) is not None]
        study = class_edits.merge_classes(study, class_name(name), parts) if parts else study
    return study


def kinds(study: Study, value: Any, request: Request) -> Study:
    for name, kind in _stated(study, value, KINDS, request):
        study = column_edits.set_kind(study, [name], kind)
    return study


def follow_up(study: Study, value: Any, request: Request) -> Study:
    if value is None:
        return edits.configure(study, follow_up=None)
    options, known = request.options, study.settings.follow_up
    if is_by_row(value):
        study, value = with_times(study, value)
    (column,) = columns_named(study, [name_of_column(study, value)])
    event, horizon = options.get("positive_class"), options.get("horizon", known and known.horizon)
    event = study.settings.positive_class if event is None else event
    if event is None and not is_guess(study.used_class_names, None) and len(study.used_class_names) == 2:
        event = study.used_class_names[positive_position(study.used_class_names, None)]
    if event is None or horizon is None:
        likeliest, rounded = proposed(study, column.name)
        question = f"Which class is the event, and by when? The times suggest '{likeliest}', by {number(rounded, 8)}."
        raise InputError(Advice(question, Remedy.POSITIVE_CLASS, Remedy.FOLLOW_UP))
    if chosen := names(options.get("classes")):
        study = class_edits.use_classes(study, chosen)
    return set_follow_up(study, column.name, class_name(event), horizon)


def horizon(study: Study, value: Any, request: Request) -> Study:
    if (known := study.settings.follow_up) is None:
        raise InputError(Advice("A horizon needs a follow-up time.", Remedy.FOLLOW_UP))
    return set_follow_up(study, known.column, study.settings.positive_class or "", value)


def levels(study: Study, value: Any, request: Request) -> Study:
    for column, order in pairs(value):
        study = column_edits.set_levels(study, [name_of_column(study, column)], names(order))
    return study


def roles(study: Study, value: Any, request: Request) -> Study:
    panel_columns = (column for _, columns in pairs(request.options.get("panels")) for column in names(columns))
    wanted = {*names(request.options.get("features")), *panel_columns}
    for name, role in _stated(study, value, ROLES, request):
        if name in wanted and role in ("ignore", "count"):
            raise InputError(f"{name} is asked for as a feature, but its role keeps it out of every classifier.")
        is_marker = role == "marker"
        study = column_edits.use_as_markers(study, [name]) if is_marker else column_edits.set_role(study, [name], role)
    return study


def values(study: Study, value: Any, request: Request) -> Study:
    return kinds(recipe_edits.set_values_kind(study, value), request.options.get("kinds"), request)


def subjects(study: Study, value: Any, request: Request) -> Study:
    if is_by_row(value):
        study, value = (
            edits.set_text_column(study, SUBJECT, by_row(study, value, "subjects")),
            SUBJECT,
        )
    return recipe_edits.set_subjects(study, names(value))


def batches(study: Study, value: Any, request: Request) -> Study:
    if is_by_row(value):
        study, value = edits.set_text_column(study, BATCH, by_row(study, value, "batches")), BATCH
    return recipe_edits.set_batches(study, "".join(names(value)[:1]))


def missing(study: Study, value: Any, request: Request) -> Study:
    if not (given := list(map(parse_number, names(value)))):
        return edits.settle(recipe_edits.set_missing_codes(study, []), Settled("missing_code"))
    found = [code.value for code in study.preparation.missing_codes if code.features and code.value not in given]
    return recipe_edits.set_missing_codes(study, [*found, *given])


def limits(study: Study, value: Any, request: Request) -> Study:
    return recipe_edits.set_limits(study, value)


def normalise(study: Study, value: Any, request: Request) -> Study:
    if isinstance(value, Integral):
        return recipe_edits.normalise(study, position_of_feature(study, value))
    study = recipe_edits.normalise(study, recipe_edits.normalisation_named(study, str(value or "")))
    return study if study.preparation.normalisation or not study.sources else edits.settle(study, Settled("raw_counts"))


def rarefy(study: Study, value: Any, request: Request) -> Study:
    return edits.settle(recipe_edits.rarefy(study, value), Settled("rarefied"))


def derive(study: Study, value: Any, request: Request) -> Study:
    for name, formula in pairs(value):
        study = recipe_edits.derive(study, str(name), str(formula))
    for keyword, edit in (("kinds", kinds), ("roles", roles)):
        waited = [pair for pair in pairs(request.options.get(keyword)) if pair[0] in request.derived_names]
        study = edit(study, waited, request)
    return study


def features(study: Study, value: Any, request: Request) -> Study:
    return edits.use_features(
        study, list(dict.fromkeys(position_of_feature(study, column) for column in items_of(value)))
    )


def classes(study: Study, value: Any, request: Request) -> Study:
    return class_edits.confirm_classes(class_edits.use_classes(study, names(value)), names(value))


def test(study: Study, value: Any, request: Request) -> Study:
    if value is None or (isinstance(value, str | Path) and str(value) == NONE):
        return edits.remove_test_file(study)
    if isinstance(value, tuple):
        return with_test_arrays(study, *value)
    reading = replace(options_like(study), features=needed_columns(study, study.used_features))
    if first := request.first_reading:
        reading = replace(reading, decimal=first.decimal, encoding=first.encoding)
        if first.sample_sheet:  # wherever it is, it may list the test specimens too
            reading = replace(reading, like=changed(study.reading, sample_sheet=first.sample_sheet))
    else:
        reading = replace(reading, label=request.options.get("label"))
    table, name = request.reader.table(value, reading), source_name(value)
    for note in (note for note in table.notes if Remedy.SUBJECT in remedies_of(note)):
        request.reader.tell(f"Note on {name}: {note}")
    return merge(with_test_table(study, table, name), request.options.get("merge"), replace(request, options={}))


def pilot(study: Study, value: Any, request: Request) -> Study:
    if value is None or (isinstance(value, str | Path) and str(value) == NONE):
        return edits.remove_pilot(study) if study.pilot_file else study
    _check_can_borrow(request)
    if isinstance(value, tuple):
        return with_pilot_arrays(study, *value)
    is_saved = isinstance(value, str | PathLike) and is_study_file(Path(value))
    other = load_study(Path(value)) if is_saved else getattr(value, "_snapshot", None)
    table = pilot_table(other) if isinstance(other, Study) else request.reader.table(value, options_like(study))
    return pilots.with_pilot_table(study, table, source_name(value))


def pilot_on(study: Study, value: Any, request: Request) -> Study:
    if len(conditions := _conditions(study, value)) > 1 or (conditions and request.options.get("pilot") is not None):
        raise InputError("A study has one pilot: a file, or the rows with some values in one column.")
    if conditions:
        _check_can_borrow(request)
    return pilots.pilot_on(study, next(iter(conditions), None))


def _check_can_borrow(request: Request) -> None:
    if prior_named(request.options.get("prior")).name != "automatic":
        raise InputError("Only the automatic prior borrows from a pilot. Give a pilot or another prior, not both.")


def exclude(study: Study, value: Any, request: Request) -> Study:
    specimens = study.specimens
    titles = np.array(list(map(specimens.title, range(len(specimens)))), object)
    for specimen, reason in pairs(value):
        name = class_name(specimen)
        rows = np.flatnonzero(titles == name)
        rows = rows if len(rows) else np.flatnonzero([f"row {row}" == name for row in specimens.rows.tolist()])
        if not len(rows):
            raise InputError(f"There is no specimen '{name}'. There are: {listed(titles[:20].tolist(), 8)}.")
        if len(set(study.first_replicate[rows].tolist())) > 1 and not specimens.exclusions[rows].any():
            raise InputError(f"{len(rows)} specimens go by '{name}'. Give its row, or leave it out in the window.")
        study = edits.exclude(study, specimens.keys[rows], "" if reason in (None, NONE) else str(reason))
    return study


def _conditions(study: Study, value: Any) -> tuple[Condition, ...]:
    return tuple(subsets.written_condition(study, str(column), names(kept)) for column, kept in pairs(value))


def contrasts(study: Study, value: Any, request: Request) -> Study:
    if any(isinstance(sides, str) or len(sides) not in (2, 3) for sides in items_of(value)):
        raise InputError("A contrast needs a positive class and a negative one.")
    written = [
        structs.replace(
            contrast_edits.written_contrast(study, ",".join(names(positive)), ",".join(names(negative))),
            only=_conditions(study, next(iter(kept), None)),
        )
        for positive, negative, *kept in items_of(value)
    ]
    study = contrast_edits.set_contrasts(study, written)
    leader = next(filter(contrast_edits.can_lead, written), None)
    keeps_classes = "classes" in request.options or study.lock
    return contrast_edits.lead_with(study, leader) if leader and not keeps_classes else study


def only(study: Study, value: Any, request: Request) -> Study:
    return subsets.keep_only(study, _conditions(study, value))


def validate_on(study: Study, value: Any, request: Request) -> Study:
    if len(conditions := _conditions(study, value)) > 1:
        raise InputError("Specimens are kept for validation by one column only.")
    return subsets.validate_on(study, next(iter(conditions), None))


def select_top(study: Study, value: Any, request: Request) -> Study:
    return edits.select_top(study, value)


def prior_named(value: Any) -> PriorSpec:
    """A `Prior`, a preset's name, a prior's file, or None for the automatic prior."""
    if not isinstance(value, str | PathLike) or value in PRESETS:
        return spec_of(value)
    if not Path(value).exists():
        raise InputError(f"The prior {value} is neither a file nor one of {', '.join(PRESETS)}.")
    return load_prior(Path(value))


def prior(study: Study, value: Any, request: Request) -> Study:
    check_same_classes(spec := prior_named(value), study.used_class_names)
    return edits.set_prior(study, spec)


def log(study: Study, value: Any, request: Request) -> Study:
    if "log" not in study.settings.prior.scales:
        raise InputError("A log scale needs the automatic or the flat prior; a stated one names its 'log_features'.")
    return _on_scale(study, value, "log")


def no_log(study: Study, value: Any, request: Request) -> Study:
    return _on_scale(study, value, "linear")


def _on_scale(study: Study, columns: Any, scale: str) -> Study:
    for column in items_of(columns):
        study = edits.set_scale(study, position_of_feature(study, column), scale)
    return study


def leading(study: Study, value: Any, request: Request) -> Study:
    return edits.lead_with(study, value)


def positive_class(study: Study, value: Any, request: Request) -> Study:
    return edits.configure(study, positive_class=name_of_class(study, value))


def costs(study: Study, value: Any, request: Request) -> Study:
    for true, row in pairs(value):
        for predicted, cost in pairs(row):
            if not isinstance(cost, Real):
                raise InputError(f"A cost must be a number, not {cost!r}.")
            study = edits.set_cost(study, name_of_class(study, true), name_of_class(study, predicted), float(cost))
    return study


def stopping(study: Study, value: Any, request: Request) -> Study:
    return edits.configure(
        study, stopping=with_stopping(study.settings.stopping, dict(pairs(value)), study.class_names)
    )


def tuning(study: Study, value: Any, request: Request) -> Study:
    return edits.configure(study, tuning=changed(study.settings.tuning, **dict(pairs(value))))


def random_state(study: Study, value: Any, request: Request) -> Study:
    return edits.configure(study, seed=checked_seed(value))


def _with_columns_given(study: Study, value: Any) -> tuple[Study, list[str]]:
    """The columns' names. If they come with their values, as `analyze` takes them, they join the study."""
    if not hasattr(value, "keys"):
        return study, names(value)
    return with_facts(study, named_columns(value).items()), list(named_columns(value))


def covariates(study: Study, value: Any, request: Request) -> Study:
    study, chosen = _with_columns_given(study, value)
    return covariate_edits.adjust_for(study, None if chosen == ["all"] else chosen)


def consequences(study: Study, value: Any, request: Request) -> Study:
    return covariate_edits.set_consequences(study, names(value))


def subgroups(study: Study, value: Any, request: Request) -> Study:
    study, chosen = _with_columns_given(study, value)
    known, cuts = {column.name for column in columns_of(study)}, dict[str, list[float]]()
    for text in chosen:
        name, _, numbers = text.rpartition("=")
        is_plain = not name or text in known  # a column's own name may hold an equals sign
        cuts |= {text: []} if is_plain else {name: covariate_edits.cuts_in(numbers)}
    return covariate_edits.set_subgroups(study, cuts)


def split_at(study: Study, value: Any, request: Request) -> Study:
    before = {subgrouping.column: subgrouping.cuts for subgrouping in study.settings.subgroups}
    return covariate_edits.set_subgroups(study, checked_cuts(list(before), before | dict(pairs(value))))


def panels(study: Study, value: Any, request: Request) -> Study:
    study = edits.configure(study, panels=())
    for name, columns in pairs(value):
        study = set_panel(study, str(name), [position_of_feature(study, column) for column in items_of(columns)])
    return study


def substitute(study: Study, value: Any, request: Request) -> Study:
    for text, given in pairs(value):
        taken = None if given in (None, "half-min") else parse_number(str(given))
        study = detection_limits.substitute(study, class_name(text), taken)
    return study


def cut_off(study: Study, value: Any, request: Request) -> Study:
    return set_cut_off(study, None) if value is None else set_written_cut_off(study, value)


def colour_by(study: Study, value: Any, request: Request) -> Study:
    (column,) = columns_named(study, [str(value)])
    return edits.record(study, report=changed(study.report, colour_by=column.name))


def labels(study: Study, value: Any, request: Request) -> Study:
    for column, text in pairs(value):
        study = set_label(study, name_of_column(study, column), label=str(text))
    return study


def units(study: Study, value: Any, request: Request) -> Study:
    for column, text in pairs(value):
        study = set_label(study, name_of_column(study, column), unit=str(text))
    return study


def sections(study: Study, value: Any, request: Request) -> Study:
    if value not in LENGTHS:
        raise InputError(f"The sections are {' or '.join(LENGTHS)}, not {value!r}.")
    return edits.record(study, report=changed(study.report, omitted_sections=LENGTHS[value]))


def paper(study: Study, value: Any, request: Request) -> Study:
    return edits.record(study, report=changed(study.report, paper=value))


def answers(study: Study, value: Any, request: Request) -> Study:
    for topic, reply in pairs(value):
        if reply not in ("yes", "no", True, False):
            raise InputError(f"The answer for {topic} must be yes or no, not {reply!r}.")
        study, topic, is_yes = decided(study), class_name(topic), reply in ("yes", True)
        matters = [matter for matter in open_matters(study) if topic in (matter.code, *matter.columns)]
        made = [made for made in decisions_of(study) if topic == made.code or topic in made.flags[1:2]]
        for matter in matters:
            study = matter.answered(study, is_yes)
        for decision in () if matters or is_yes else made:
            study = decision.undo.edit(study)
        if not (matters or made):
            request.reader.tell(f"Note: There is no question about '{topic}' to answer.")
    return study
