"""What is written for others names no person and no folder. Specimens and subjects go by their rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Indices
from bayesgui._study.column_list import id_column_of, natural_order
from bayesgui._study.conditions import meets
from bayesgui._study.records import Source
from bayesgui._study.settings import Condition
from bayesgui._study.specimens import Origin, Texts
from bayesgui._study.study import Study
from bayesgui._wording import counted, words

_QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)""")
_STAFF = re.compile(
    r"(\w+ )?(consultant|doctor|physician|clinician|surgeon|nurse|operator|technician)( name| initials)?"
)
_TITLED = re.compile(r"(Dr|Prof|Mr|Mrs|Ms|Miss)\.? [^\W\d]{2}")
_PLACE = re.compile(r"(row|column|line) \d+")


def anonymous(study: Study) -> Study:
    """The study with row numbers for its ids and subjects. Equal names stay equal, so its results are the same."""
    study = _without_staff(study)
    specimens, settings, places = study.specimens, study.settings, _places(study)
    naming = {*settings.subject_columns, *settings.suspected_subjects, study.reading.id_column}
    naming.update(study.test_file.subject_columns if study.test_file else ())
    subjects = naming - {*settings.suspected_subjects, study.reading.id_column} | {*settings.subject_columns}
    naming -= {study.reading.label, settings.batch_column}
    is_of_pilot = specimens.origins == Origin.PILOT
    texts = {
        name: _as_places(cells, places, 2 * is_of_pilot + (specimens.is_test & (name not in subjects)))
        if name in naming
        else cells
        for name, cells in specimens.texts.items()
    }
    exclusions = np.array([reason and _without_names(reason, study) for reason in specimens.exclusions], object)
    names = _as_places(specimens.names, places, 2 * is_of_pilot + specimens.is_test)
    hidden = replace(study, specimens=replace(specimens, names=names, texts=texts, exclusions=exclusions))

    def by_rows(condition: Condition) -> Condition:
        if condition.column not in {*naming, id_column_of(study)} - set(study.feature_names):
            return condition
        kept = hidden.cells(condition.column)[meets(study.cells(condition.column), condition)]
        return Condition(condition.column, tuple(dict.fromkeys(kept.tolist())) or ("none of them",))

    contrasts = tuple(structs.replace(each, only=tuple(map(by_rows, each.only))) for each in settings.contrasts)
    validate_on, pilot_on = (
        condition and by_rows(condition) for condition in (settings.validate_on, settings.pilot_on)
    )
    test_file = study.test_file
    return replace(
        hidden,
        settings=structs.replace(
            settings,
            only=tuple(map(by_rows, settings.only)),
            validate_on=validate_on,
            pilot_on=pilot_on,
            contrasts=contrasts,
        ),
        sources=tuple(_anonymous_source(source, study) for source in study.sources),
        test_file=test_file and structs.replace(test_file, source=_anonymous_source(test_file.source, study)),
        pilot_file=study.pilot_file and _anonymous_source(study.pilot_file, study),
    )


def _without_staff(study: Study) -> Study:
    """The study with "person 1" and so on for the levels of a column that names doctors or operators."""
    settings, texts, features = study.settings, dict(study.specimens.texts), list(study.features)
    conditions = [*settings.only, settings.validate_on, settings.pilot_on]
    conditions += [condition for contrast in settings.contrasts for condition in contrast.only]
    # The user has chosen to speak of these by their values.
    spoken_of = {*(condition.column for condition in conditions if condition), *study.used_feature_names}

    def numbered(name: str) -> dict[str, str]:
        """In the order of the names, on which some results depend."""
        cells = [] if name in spoken_of else sorted(set(study.cells(name).tolist()) - {""}, key=natural_order)
        are_people = _STAFF.fullmatch(words(name)) or any(map(_TITLED.match, cells))
        return {person: f"person {number}" for number, person in enumerate(cells, 1)} if are_people else {}

    for at, feature in enumerate(features):
        if feature.levels and (people := numbered(feature.name)):
            levels = (
                people.get(level, f"person {len(people) + place + 1}") for place, level in enumerate(feature.levels)
            )
            features[at] = structs.replace(feature, levels=tuple(levels))
    if (batch := settings.batch_column) and batch in texts and (people := numbered(batch)):
        texts[batch] = np.array([people.get(cell, "") for cell in texts[batch]], object)
    return replace(study.with_features(features), specimens=replace(study.specimens, texts=texts))


def anonymous_command(command: Sequence[str], study: Study) -> list[str]:
    """The command as it would be typed in the files' own folder, with rows for any ids."""
    rows, typed = study.once(_places_by_name), []
    for earlier, word in zip(["", *command], command, strict=False):
        flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
        if (path := Path(value)).parent != Path() and path.name and _is_folder(path.parent):
            value = path.name
        elif earlier == "--exclude" and value in rows:
            value = rows[value]
        else:
            value = _without_ids(value, study)
        typed.append(flag + equals + value)
    return typed


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # too long to be a name
        return False


def _places(study: Study) -> list[str]:
    """Where each specimen stood: its row, and its table unless that is the first."""
    specimens = study.specimens
    tables = np.searchsorted(
        [source.keys[0] for source in study.sources[1:] if source.keys[1]], specimens.keys, "right"
    )
    places: dict[str, None] = {}
    files = np.select([specimens.is_test, ~study.is_own], [" of the test file", " of the pilot"], "")
    for row, key, table, file in zip(specimens.rows, specimens.keys, tables, files.tolist(), strict=True):
        place = f"row {row}" + (file or (f" of table {table + 1}" if table else ""))
        places[place if row and place not in places else f"#{key + 1}"] = None
    return list(places)


def _as_places(names: Texts, places: list[str], files: Indices) -> Texts:
    """Each name as the place of its first row. The 1 of one of the `files` is not another's 1."""
    firsts: dict[tuple[str, int], str] = {}
    keys = ((name.casefold(), file * name.isdigit()) for name, file in zip(names, files, strict=True))
    return np.array([key[0] and firsts.setdefault(key, place) for key, place in zip(keys, places, strict=True)], object)


def _places_by_name(study: Study) -> dict[str, str]:
    places, public = _places(study), _public_words(study)
    columns = [study.specimens.names, *map(study.specimens.text, study.subject_columns)]
    pairs = (pair for cells in columns for pair in zip(cells[::-1], places[::-1], strict=True))
    return {name: place for name, place in pairs if name and name not in public}


def _public_words(study: Study) -> set[str]:
    classes = {name for group in study.classes for name in (group.name, *group.aliases)}
    return classes | {
        word for column in study.columns for word in (column.name, *column.levels * (column.role != "ignore"))
    }


def _without_names(text: str, study: Study) -> str:
    """Free text without any id of the study's, or anything in quotes that might be one that the study lacks."""
    public = study.once(_public_words)
    return _without_ids(_QUOTED.sub(lambda found: found[0] if found[2] in public else "'…'", text), study)


def _without_ids(text: str, study: Study) -> str:
    for name, place in study.once(_places_by_name).items():
        if name in text and len(name) > 2 and not name.isdigit():
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", place, text)
    return text


def _anonymous_source(source: Source, study: Study) -> Source:
    updates = sum(note.startswith("Updated ") for note in source.notes)
    notes = [_without_names(note, study) for note in source.notes if not note.startswith("Updated ")]
    notes += [f"It changed {counted(updates, 'cell')} of earlier specimens."] if updates else []
    skipped = tuple(
        (place, title if _PLACE.match(title) or not place else f"column {place}", reason)
        for place, title, reason in source.skipped
    )
    return structs.replace(source, notes=tuple(notes), skipped=skipped)
