"""From a first table and its options to a study."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bayesgui._analysis.feature_importance import with_panel_size_settled
from bayesgui._api.options import OPTIONS, Group, with_options
from bayesgui._api.request import Request, is_by_row, names, pairs
from bayesgui._api.sources import Reader, Source, source_name
from bayesgui._editing.deciding import decided, with_first_decisions
from bayesgui._errors import Advice, Remedy
from bayesgui._formats.importing import draft_study, is_too_wide, ready_to_analyse, with_classes_chosen
from bayesgui._formats.table_facts import notes_on_classes
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._presenting.import_words import wide_table_note
from bayesgui._study import class_edits, edits, recipe_edits
from bayesgui._study.columns import CATEGORICAL_KINDS
from bayesgui._study.records import Settled
from bayesgui._study.study import Study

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
    classes, positive = names(options.get("classes")) or None, "".join(names(options.get("positive_class")))
    chosen = with_classes_chosen(study, classes, positive or study.settings.positive_class)
    study = class_edits.confirm_classes(chosen, classes or ())
    for note in notes_on_classes(study.class_names, study.used_class_names):
        reader.tell(Advice.of("Note: ", note))
    if measured:
        study = edits.use_features(study, study.positions_of(table.options.features or ()))
    if "missing" in options and not names(options["missing"]):
        study = edits.settle(study, Settled("missing_code"))
    if options.get("limits") is False:
        study = recipe_edits.set_limits(study, are_treated=False)
    study = with_first_decisions(study, are_features_chosen=bool(wanted))
    if not request.derived_names:  # or else they are chosen again, as a derived feature takes its inputs' place
        request = replace(request, options={key: value for key, value in request.options.items() if key != "features"})
    study = with_options(study, request, Group.PREPARING, Group.SPECIMENS, Group.METHOD)
    return narrowed(decided(study), options, reader)


def narrowed(study: Study, options: Mapping[str, Any], reader: Reader) -> Study:
    """Settle how many markers to keep: of a wide table, unless the user has chosen, or for a small panel."""
    if not is_too_wide(study) or "features" in options or study.selection.select_top:
        return with_panel_size_settled(study)
    reader.tell(Advice(f"Note: {wide_table_note(study)}", Remedy.KEEP_BEST))
    return ready_to_analyse(study)
