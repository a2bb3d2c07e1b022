"""From a first table to a new study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec import structs

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.appending import append_table
from bayesgui._formats.files import readable
from bayesgui._formats.table_facts import class_names_in, notes_on_classes, usual_classes
from bayesgui._formats.tables.files.delimited import GUESSED_ENCODINGS
from bayesgui._formats.tables.model import CLASS_COLUMNS, ImportedTable
from bayesgui._limits import LIMITS, check_limit
from bayesgui._numerals import numbers_among
from bayesgui._study import class_edits, edits
from bayesgui._study.class_names import is_guess, means_unknown, positive_position
from bayesgui._study.preparation import Selection
from bayesgui._study.records import Reading
from bayesgui._study.references import referring_fields
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import Origin, Specimens
from bayesgui._study.study import COLOURS, SpecimenClass, Study

KEPT_OF_A_WIDE_TABLE = 5
_SETTINGS_OF_A_TABLE = ("classes_are_ordered", *referring_fields(Settings))
_Value = TypeVar("_Value")


def new_study(
    table: ImportedTable, name: str, classes: Sequence[str] | None = None, positive: str | None = None
) -> Study:
    """A study of the table. `classes` are compared, in order; specimens of any other class are kept, and predicted."""
    return with_classes_chosen(draft_study(table, name), classes, positive)


def draft_study(table: ImportedTable, name: str) -> Study:
    """A study with every guess accepted, whose classes can still be merged before they are chosen."""
    found, positions = class_names_in(table), {each: index for index, each in enumerate(table.feature_names)}
    usual = set(usual_classes(found))
    empty = Study(
        columns=table.columns,
        classes=tuple(
            structs.replace(SpecimenClass.numbered(each, at), used=each in usual) for at, each in enumerate(found)
        ),
        specimens=replace(
            Specimens.create(np.empty((0, len(positions))), 0, Origin.IMPORTED),
            texts={each: np.empty(0, object) for each in table.texts},
        ),
        selection=Selection(tuple(positions[each] for each in table.options.features or ())),
        reading=_reading_of(table),
    )
    study = append_table(empty, table, name)
    return edits.unignore_features(study, study.used_features)


def with_classes_chosen(draft: Study, classes: Sequence[str] | None, positive: str | None) -> Study:
    study, source = draft, draft.sources[-1]
    if classes is not None:
        if lacking := [each for each in classes if study.position_of_class(each) is None]:
            raise InputError(
                f"{source.name} has no class '{lacking[0]}'. Its classes are: {', '.join(study.class_names[:20])}."
            )
        study = class_edits.use_classes(study, classes)
        study = study if study.settings.classes_are_ordered else class_edits.put_first(study, classes)
        study = class_edits.confirm_classes(study, list(filter(means_unknown, study.used_class_names)))
    chosen = study.used_class_names
    check_limit(
        "classes",
        len(chosen),
        Advice(
            f"Choose the classes of {source.name} to compare, or another class column.", Remedy.CLASSES, Remedy.LABEL
        ),
    )
    study = class_edits.put_first(study, chosen)
    by_colour = study.class_names
    if len(chosen) > 1:  # the positive class always has the second colour
        by_colour.insert(1, by_colour.pop(positive_position(chosen, positive)))
    colours = {each: COLOURS[at % len(COLOURS)] for at, each in enumerate(by_colour)}
    notes = (*source.notes, *map(str, notes_on_classes(study.class_names, chosen)))
    return replace(
        edits.configure(study, positive_class=positive if positive in chosen else None),
        classes=tuple(structs.replace(each, colour=colours[each.name]) for each in study.classes),
        sources=(structs.replace(source, notes=notes),),
    )


def with_plan_of(study: Study, earlier: Study) -> Study:
    """Carry over what `earlier` planned before it had specimens. Classes are matched as positive or not."""
    if len(earlier.specimens):
        return study
    planned, names, old_names = earlier.settings, study.used_class_names, earlier.used_class_names
    positive = study.settings.positive_class or (planned.positive_class if planned.positive_class in names else None)
    roles = {name: name for name in names if name in old_names}
    if len(old_names) == 2 and names:
        if (planned.stopping.prices or planned.costs) and set(names) != set(old_names) and is_guess(names, positive):
            message = "The plan has prices or costs by class, and these names do not tell which class is positive."
            raise InputError(Advice(message, Remedy.POSITIVE_CLASS))
        new_at, old_at = positive_position(names, positive), positive_position(old_names, planned.positive_class)
        roles = {name: old_names[old_at if at == new_at else 1 - old_at] for at, name in enumerate(names)}

    def renamed(by_class: Mapping[str, _Value]) -> dict[str, _Value]:
        return {name: by_class[old] for name, old in roles.items() if old in by_class}

    # A prior is about particular features and classes.
    is_alike = study.used_feature_names == earlier.used_feature_names and set(names) == set(old_names)
    can_choose = planned.stopping.can_choose and not study.settings.follow_up
    settings = structs.replace(
        planned,
        prior=planned.prior if is_alike else study.settings.prior,
        # A cohort that was followed up has its own prevalence, and its classes cannot be chosen.
        prevalence=planned.prevalence or study.settings.prevalence,
        stopping=structs.replace(planned.stopping, prices=renamed(planned.stopping.prices), can_choose=can_choose),
        costs={true: renamed(row) for true, row in renamed(planned.costs).items()},
        positive_class=positive,
        **{name: getattr(study.settings, name) for name in _SETTINGS_OF_A_TABLE},
    )
    return replace(
        study,
        settings=settings,
        expectation=earlier.expectation,
        runs=earlier.runs,
        looks=earlier.looks,
        report=earlier.report,
    )


def ready_to_analyse(study: Study) -> Study:
    """The study, set to keep its best few features if there are too many for one model."""
    if not study.used_features:
        raise InputError("Tick at least one feature.")
    return edits.keep_best(study, KEPT_OF_A_WIDE_TABLE) if is_too_wide(study) else study


def is_too_wide(study: Study) -> bool:
    """Only the automatic prior can sum many markers into a signature."""
    return study.selection.size > LIMITS["features in one model"] and not study.is_wide


def _reading_of(table: ImportedTable) -> Reading:
    options = table.options
    return Reading(
        label=options.label or "",
        id_column=options.id_column or "",
        long=options.long,
        class_columns=table.feature_names[-1] if options.specimens_in == CLASS_COLUMNS else "",
        names_column=options.names_column or "",
        headings=options.headings or "",
        sample_sheet=readable(Path(options.sample_sheet or "").name),
        is_of_separate_rows=options.subject == (),
        missing=tuple(code for code in options.missing or () if not numbers_among([code])),
        decimal="," if options.decimal == "," else ".",
        encoding="" if (options.encoding or "utf_8") in GUESSED_ENCODINGS else options.encoding or "",
        block=table.options.block or "",
        skip_hidden=bool(options.skip_hidden),
    )
