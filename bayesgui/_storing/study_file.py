"""A study as one versioned JSON file, with its data inside, and the checks that its parts agree."""

import codecs
import dataclasses
import hashlib
from collections.abc import Sized
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct

from bayesgui import __version__
from bayesgui._editing.deciding import with_first_decisions
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.files import STUDY_FORMAT, STUDY_SUFFIX, read_bytes, starts_like_a_study, write_atomically
from bayesgui._limits import check_limit
from bayesgui._storing.lock_file import decode_lock, encode_lock
from bayesgui._storing.migrations import VERSION, Editions, migrated
from bayesgui._storing.old_locks import OldLock, with_old_lock
from bayesgui._study import formula
from bayesgui._study.changing import Whole
from bayesgui._study.columns import Column
from bayesgui._study.preparation import AS_MEASURED, CellRules, Preparation, Selection
from bayesgui._study.prior import checked_prior
from bayesgui._study.records import (
    Expectation,
    HeldOutFile,
    KnownPopulation,
    Reading,
    RecordedLook,
    Settled,
    Source,
    StoredRun,
)
from bayesgui._study.references import references_in
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import ReportChoices, SpecimenClass, Study

_ROW = msgspec.json.Decoder(list[float | None])
_UNCONVERTED_FIELDS = [each.name for each in dataclasses.fields(Study) if each.name not in ("specimens", "lock")]
# The lock is the last line, so that the rest can be read whatever has become of it.
_BEFORE_LOCK = b',\n"lock":'
_TODAYS_METHODS = (
    "This study is from an earlier release. It is not locked, so it gets today's methods, and its numbers may differ "
    "from those that you saw. Save it, and this will not be said again."
)
_DAMAGED_LOCK = (
    "Its locked classifier is damaged: {}. The specimens are whole, and it can be opened without the lock. Any that "
    "were added to test the classifier then join the others."
)


def consistent(study: Study) -> Study:
    """Return `study` if its parts agree, or else raise a `ValueError` that names the fault."""
    specimens, size = study.specimens, len(study.features)
    checked_prior(study.settings.prior)
    require(bool((np.diff(specimens.keys) > 0).all()), "its specimens' keys do not rise")
    require(specimens.labels.max(initial=NO_CLASS) < len(study.classes), "a specimen has a class that is not listed")
    referred = references_in(study)[1].union(feature for _, feature in specimens.odd_cells)
    require(max(referred, default=0) < size, "it refers to a feature that is not listed")
    require(bool(np.isin([key for key, _ in specimens.odd_cells], specimens.keys).all()), "an odd cell has no specimen")
    for derived, text in study.preparation.formulas.items():
        formula.check(text, derived)
    require(len(set(study.class_names)) == len(study.classes), "two classes have one name")
    for feature, column in zip(study.features, specimens.values.T, strict=True):
        require(not (feature.is_numeric and feature.levels), f"{feature.name} has both numbers and levels")
        if not feature.is_numeric:
            codes = column[~np.isnan(column)]
            require(bool(np.isin(codes, range(len(feature.levels))).all()), f"{feature.name} has a stray category")
    require(bool(study.test_file) or not specimens.is_test.any(), "it has test specimens but no test file")
    require(bool(study.pilot_file) or Origin.PILOT not in specimens.origins, "it has a pilot's specimens but no pilot")
    if known := study.population:
        classes, features = np.shape(known.means)
        fits = np.shape(known.covariances) == (classes, features, features) and len(known.shares) == classes
        require(fits and min(known.shares) > 0, "its practice population is incomplete")
        np.linalg.cholesky(np.array(known.covariances) * (1 + 1e-12 * np.eye(features)))
    for run in study.runs:
        lengths = {len(column) for trials in run.trials for column in msgspec.structs.astuple(trials)}
        require(len(lengths) == 1 and len(run.trials) == len(run.plan.designs), "a simulation is incomplete")
    return study


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


class _Header(Struct):
    format: str = ""
    version: int = 0


class Opened(NamedTuple):
    study: Study
    notice: str = ""  # for the user, if it came from an earlier release
    damage: str = ""  # what is wrong with its lock, which `study` then lacks
    fingerprint: bytes = b""  # of its file


class _Specimens(Struct, forbid_unknown_fields=True):
    keys: list[Whole]
    labels: list[Whole | None]
    origins: list[Literal["imported", "typed", "clicked", "edited", "simulated", "pilot"]]
    names: list[str]
    rows: list[Whole]
    exclusions: list[str]
    is_test: list[bool]
    odd_cells: list[tuple[Whole, Whole, str]]
    values: list[Raw]  # row by row, so that a large study never exists as Python floats
    texts: dict[str, list[str]] = {}


class _File(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    written_by: str
    columns: Annotated[tuple[Column, ...], Meta(min_length=1)]
    classes: tuple[SpecimenClass, ...]
    selection: Selection
    settings: Settings
    sources: tuple[Source, ...]
    test_file: HeldOutFile | None
    population: KnownPopulation | None
    report: ReportChoices
    runs: tuple[StoredRun, ...]
    specimens: _Specimens
    looks: tuple[RecordedLook, ...] = ()
    expectation: Expectation = Expectation()
    preparation: Preparation = AS_MEASURED
    reading: Reading = Reading()
    settled: tuple[Settled, ...] = ()
    tried: tuple[str, ...] = ()
    pilot_file: Source | None = None


def is_study_file(path: Path) -> bool:
    return path.suffix.lower() == STUDY_SUFFIX


def fingerprint(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def save_study(study: Study, path: Path) -> Path:
    write_atomically(path, encode_study(study))
    return path


def load_study(path: Path) -> Study:
    refuse_if_damaged(opened := open_study(path), path)
    return opened.study


def refuse_if_damaged(opened: Opened, path: Path) -> None:
    if opened.damage:
        raise InputError(Advice(f"{path} cannot be opened as it is. {opened.damage}", Remedy.UNLOCK))


def open_study(path: Path) -> Opened:
    """Read a study. One whose lock alone is damaged comes without it, for the caller to refuse or to offer."""
    content = read_bytes(path)
    try:
        return decode_study(content)._replace(fingerprint=fingerprint(content))
    except InputError as error:
        raise InputError(f"{path} cannot be opened. {error}") from None


def encode_study(study: Study) -> bytes:
    specimens, origins = study.specimens, [origin.name.lower() for origin in Origin]
    stored = _Specimens(
        keys=specimens.keys.tolist(),
        labels=[None if label == NO_CLASS else label for label in specimens.labels.tolist()],
        origins=[origins[origin] for origin in specimens.origins.tolist()],
        names=specimens.names.tolist(),
        rows=specimens.rows.tolist(),
        exclusions=specimens.exclusions.tolist(),
        is_test=specimens.is_test.tolist(),
        odd_cells=[(*at, text) for at, text in specimens.odd_cells.items()],
        values=[Raw(b"\n" + msgspec.json.encode(row.tolist())) for row in specimens.values],
        texts={name: column.tolist() for name, column in specimens.texts.items()},
    )
    fields = {name: getattr(study, name) for name in _UNCONVERTED_FIELDS}
    content = msgspec.json.encode(_File(STUDY_FORMAT, VERSION, f"BayesGUI {__version__}", **fields, specimens=stored))
    return content[:-1] + _BEFORE_LOCK + (encode_lock(study.lock) if study.lock else b"null") + b"}\n"


def decode_study(content: bytes) -> Opened:
    content, has_lock, last_line = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").partition(_BEFORE_LOCK)
    study, editions, lock = _decode_without_lock(content + b"}" if has_lock else content)
    if has_lock:
        lock = last_line.rstrip().removesuffix(b"}")
    if lock == b"null":
        return (
            Opened(with_first_decisions(study, are_features_chosen=True), _TODAYS_METHODS)
            if editions
            else Opened(study)
        )
    try:
        if editions:
            return Opened(with_old_lock(study, msgspec.json.decode(lock, type=OldLock), editions))
        return Opened(dataclasses.replace(study, lock=decode_lock(lock, study)))
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError, RecursionError) as error:
        study = dataclasses.replace(
            study, preparation=msgspec.structs.replace(study.preparation, cell_rules=CellRules())
        )
        return Opened(study, damage=_DAMAGED_LOCK.format(str(error).rstrip(".")))


def _decode_without_lock(content: bytes) -> tuple[Study, Editions | None, bytes]:
    """The study, any editions that it had, and its lock as it stands in the file."""
    try:
        header = msgspec.json.decode(content, type=_Header)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        if starts_like_a_study(content):
            raise InputError(f"The study is cut short or damaged: {error}.") from None
        header = _Header()
    if header.format != STUDY_FORMAT:
        raise InputError("It is not a BayesGUI study." if content else "It is empty.")
    if header.version > VERSION:
        raise InputError(
            f"It has format version {header.version}, from a newer release. Open it with a newer BayesGUI."
        )
    try:
        require(header.version >= 1, "it has no version")
        plain, lock = _plain_fields(content)
        editions = migrated(plain, header.version)
        stored = msgspec.convert(plain, _File, str_keys=True)
        fields = {name: getattr(stored, name) for name in _UNCONVERTED_FIELDS}
        specimens = _specimens(stored.specimens, sum(column.is_feature for column in stored.columns))
        return consistent(Study(**fields, specimens=specimens)), editions, lock
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"The study is damaged: a part is missing or misshapen ({error}).") from None
    except msgspec.ValidationError as error:  # such as a setting that this release does not know
        raise InputError(f"The study is damaged, or is from a newer release: {str(error).rstrip('.')}.") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise InputError(f"The study is damaged: {str(error).rstrip('.')}.") from None


def _plain_fields(content: bytes) -> tuple[dict[str, Any], bytes]:
    """Decode a study file to dictionaries and lists, but leave the rows of values and the lock undecoded."""
    parts = msgspec.json.decode(content, type=dict[str, Raw])
    lock = bytes(parts.pop("lock", b"null"))
    columns = msgspec.json.decode(parts.pop("specimens"), type=dict[str, Raw])
    rows = msgspec.json.decode(columns.pop("values"), type=list[Raw])
    specimens = {name: msgspec.json.decode(raw) for name, raw in columns.items()} | {"values": rows}
    return {name: msgspec.json.decode(raw) for name, raw in parts.items()} | {"specimens": specimens}, lock


def _specimens(stored: _Specimens, feature_count: int) -> Specimens:
    count = len(stored.keys)
    check_limit("specimens", count)
    check_limit("cells", count * feature_count)
    columns: list[Sized] = [stored.labels, stored.origins, stored.names, stored.rows, stored.exclusions, stored.values]
    require(
        all(len(column) == count for column in (*columns, stored.is_test, *stored.texts.values())),
        "its specimens' columns differ in length",
    )
    values = np.empty((count, feature_count))
    for index, raw in enumerate(stored.values):
        require(len(row := _ROW.decode(raw)) == feature_count, f"specimen {index + 1} has the wrong number of values")
        values[index] = row
    return Specimens(
        keys=np.array(stored.keys, int),
        values=values,
        labels=np.array([NO_CLASS if label is None else label for label in stored.labels], int),
        origins=np.array([Origin[origin.upper()] for origin in stored.origins], np.int8),
        names=np.array(stored.names, object),
        rows=np.array(stored.rows, int),
        exclusions=np.array(stored.exclusions, object),
        is_test=np.array(stored.is_test, bool),
        statuses=np.full(count, NO_CLASS),
        odd_cells={(key, feature): text for key, feature, text in stored.odd_cells},
        texts={name: np.array(column, object) for name, column in stored.texts.items()},
    )
