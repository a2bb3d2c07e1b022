"""From a first table and its options to a study."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bayesgui._api.option_edits import Request, is_by_row, names, pairs
from bayesgui._api.options import OPTIONS, Group, with_options
from bayesgui._api.sources import Reader, Source, source_name
from bayesgui._errors import Advice, Remedy
from bayesgui._formats.importing import draft_study, is_too_wide, ready_to_analyse, with_classes_chosen
from bayesgui._formats.table_facts import notes_on_classes
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._presenting.import_words import wide_table_note
from bayesgui._study import edits
from bayesgui._study.column_list import columns_named
from bayesgui._study.columns import CATEGORICAL_KINDS, FEATURE_ROLES
from bayesgui._study.study import Study
from bayesgui._wording import listed

_LISTS = ("long", "subject", "missing")  # fields of `ReadOptions`


def read_options(options: Mapping[str, Any], otherwise: ReadOptions) -> ReadOptions:
    """`otherwise`, with whichever of `options` tell how to read a table."""
    fields = {OPTIONS[keyword].reads: options[keyword] for keyword in _for_the_reader(options)}
    for field, value in fields.items():
        if field in _LISTS:
            fields[field] = tuple(names(value))
        elif field not in ("header_row", "skip_hidden"):
            fields[field] = "".join(names(value)[:1])
    return replace(otherwise, **fields)


def _for_the_reader(options: Mapping[str, Any]) -> list[str]:
    return [
        keyword
        for keyword, value in options.items()
        if OPTIONS[keyword].reads and not (keyword in ("subjects", "batches") and is_by_row(value))
    ]


def study_of_table(source: Source, options: Mapping[str, Any], reader: Reader) -> Study:
    reading = read_options(options, ReadOptions())
    request = Request(
        {key: value for key, value in options.items() if key not in _for_the_reader(options)}, reader, reading
    )
    wanted = names(options.get("features"))
    measured = tuple(name for name in dict.fromkeys(wanted) if name not in request.derived_names)
    roles, kinds, levels = (pairs(options.get(keyword)) for keyword in ("roles", "kinds", "levels"))
    # Levels, and a kind of categories, may describe the classes. A column with any other kind or a role is no class.
    stated = [*(name for name, _ in roles), *(name for name, kind in kinds if kind not in CATEGORICAL_KINDS)]
    described = [name for name, _ in (*levels, *kinds)]
    table = reader.table(
        source,
        replace(reading, features=measured or None, stated=tuple(names(stated)), described=tuple(names(described))),
    )
    for note in table.notes:
        reader.tell(Advice.of("Note: ", note))

    study = with_options(draft_study(table, source_name(source)), request, Group.COLUMNS)
    if not measured:
        by_role = [name for name, role in roles if role in FEATURE_ROLES and isinstance(name, str)]
        study = _used_by_role(study, [name for name in by_role if name not in request.derived_names], reader)
    classes, positive = names(options.get("classes")) or None, "".join(names(options.get("positive_class")))
    study = with_classes_chosen(study, classes, positive or None)
    for note in notes_on_classes(study.class_names, study.used_class_names):
        reader.tell(Advice.of("Note: ", note))
    if measured:
        study = edits.use_features(study, study.positions_of(table.options.features or ()))
    if not request.derived_names:  # or else they are chosen again, as a derived feature takes its inputs' place
        request = replace(request, options={key: value for key, value in request.options.items() if key != "features"})
    study = with_options(study, request, Group.PREPARING, Group.SPECIMENS, Group.METHOD)
    return narrowed(study, options, reader)


def narrowed(study: Study, options: Mapping[str, Any], reader: Reader) -> Study:
    """Keep the best few of a wide table's markers, unless the user has chosen."""
    if not is_too_wide(study) or "features" in options or study.selection.select_top:
        return study
    reader.tell(Advice(f"Note: {wide_table_note(study)}", Remedy.KEEP_BEST))
    return ready_to_analyse(study)


def _used_by_role(study: Study, column_names: list[str], reader: Reader) -> Study:
    """Let a stated role alone decide whether a new table's column is in use, whatever its name suggested."""
    columns = [column for column in columns_named(study, column_names) if column.feature is not None]
    used = {column.feature for column in columns if column.role == "marker" and column.kind != "categories"}
    if unused := [column.name for column in columns if column.role != "ignore" and column.feature not in used]:
        reader.tell(Advice(f"Note: Not in the classifier: {listed(unused)}.", Remedy.FEATURES))
    others = set(study.used_features) - {column.feature for column in columns}
    return edits.use_features(study, sorted(feature for feature in used | others if feature is not None))
