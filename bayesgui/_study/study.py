"""The document: everything that the user has entered or chosen, and nothing derived from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

import numpy as np
from msgspec import Meta, Struct

from bayesgui._core.arrays import Indices, Mask
from bayesgui._limits import LIMITS
from bayesgui._study import formula
from bayesgui._study.changing import position_of_name
from bayesgui._study.columns import Column, Kind, with_features
from bayesgui._study.conditions import meets
from bayesgui._study.figures import SavedFigure
from bayesgui._study.lock import Lock, LockedClassifier
from bayesgui._study.preparation import AS_MEASURED, Preparation, Selection
from bayesgui._study.prior import AutomaticPrior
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
from bayesgui._study.references import ColumnName
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import Origin, Specimens, Texts
from bayesgui._study.subjects import first_replicate_rows, first_rows, subject_names

# Okabe and Ito's colour-blind-safe colours, then some of Tol's.
COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #882255 #999933 #7f7f7f #44aa99 #6655cc #a6761d".split()
ID_COLUMN = "Id"  # if no table has named it
_NOT_ANALYSED = {"analysed": False}
_Derived = TypeVar("_Derived")
Paper: TypeAlias = Literal["A4", "Letter"]


def cell_text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


class SpecimenClass(Struct, frozen=True, forbid_unknown_fields=True):
    """A class of specimens."""

    name: str
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]
    used: bool = True
    aliases: tuple[str, ...] = ()  # the names that it was merged or renamed from, which later tables may still use
    is_confirmed: bool = False  # the user has said that it is a class of its own, whatever its name suggests

    @classmethod
    def numbered(cls, name: str, position: int) -> Self:
        return cls(name, COLOURS[position % len(COLOURS)])


class ReportChoices(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    author: str = ""
    omitted_sections: tuple[str, ...] = ()
    paper: Paper = "A4"
    colour_by: ColumnName = ""  # the column that colours the principal components; by default the class
    figures: tuple[SavedFigure, ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
    columns: tuple[Column, ...]  # in the order of the first table
    classes: tuple[SpecimenClass, ...]
    specimens: Specimens
    selection: Selection
    settings: Settings = field(default_factory=Settings)
    sources: tuple[Source, ...] = ()
    test_file: HeldOutFile | None = None
    pilot_file: Source | None = None
    population: KnownPopulation | None = None
    lock: Lock | None = None
    preparation: Preparation = AS_MEASURED
    reading: Reading = field(default_factory=Reading)
    settled: tuple[Settled, ...] = ()
    tried: tuple[str, ...] = ()  # a digest of each earlier classifier that the validation specimens have tested
    runs: tuple[StoredRun, ...] = field(default=(), metadata=_NOT_ANALYSED)
    looks: tuple[RecordedLook, ...] = field(default=(), metadata=_NOT_ANALYSED)
    expectation: Expectation = field(default_factory=Expectation, metadata=_NOT_ANALYSED)
    report: ReportChoices = field(default_factory=ReportChoices, metadata=_NOT_ANALYSED)

    @classmethod
    def empty(cls, feature_count: int = 2, class_names: tuple[str, ...] = ("control", "disease")) -> Self:
        return cls(
            columns=tuple(Column(f"Marker {number + 1}") for number in range(feature_count)),
            classes=tuple(SpecimenClass.numbered(name, position) for position, name in enumerate(class_names)),
            specimens=Specimens.create(np.empty((0, feature_count)), 0, Origin.CLICKED),
            selection=Selection(tuple(range(feature_count))),
        )

    @cached_property
    def features(self) -> tuple[Column, ...]:
        """The columns that are stored as numbers, in the order of `specimens.values`."""
        return tuple(column for column in self.columns if column.is_feature)

    def with_features(self, features: Iterable[Column], **changes: Any) -> Self:
        return replace(self, columns=with_features(self.columns, features), **changes)

    def positions_of(self, feature_names: Iterable[str]) -> list[int]:
        positions = {name: position for position, name in enumerate(self.feature_names)}
        return [positions[name] for name in feature_names]

    @property
    def locked(self) -> LockedClassifier | None:
        return self.lock.classifier if self.lock else None

    @property
    def class_names(self) -> list[str]:
        return [group.name for group in self.classes]

    @property
    def used_class_names(self) -> list[str]:
        return [group.name for group in self.classes if group.used]

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def used_features(self) -> tuple[int, ...]:
        return self.selection.features

    @property
    def is_wide(self) -> bool:
        """Whether more features are in use than one model takes, so that they are summed into a signature."""
        return self.selection.size > LIMITS["features in one model"] and isinstance(self.settings.prior, AutomaticPrior)

    @property
    def numeric_features(self) -> tuple[int, ...]:
        return tuple(index for index, feature in enumerate(self.features) if feature.is_numeric)

    @property
    def used_feature_names(self) -> list[str]:
        return [self.features[index].name for index in self.used_features]

    @property
    def class_counts(self) -> list[int]:
        """The specimens in each class. Replicates count once; test specimens, and any taking no part, do not count."""
        labels = self.specimens.labels[self.is_first_replicate & ~self.specimens.is_test & self.takes_part]
        return np.bincount(labels[labels >= 0], minlength=len(self.classes)).tolist()

    @property
    def measured_features(self) -> tuple[int, ...]:
        return tuple(index for index in self.numeric_features if index not in self.preparation.formulas)

    @property
    def markers(self) -> tuple[int, ...]:
        """The numbers that were measured in the specimen, which alone are normalised or summed."""
        return tuple(index for index in self.measured_features if self.features[index].role == "marker")

    @property
    def ranked_features(self) -> tuple[int, ...]:
        """The markers, and any covariates in the classifier or in a panel, but for unordered categories."""
        chosen = set(self.used_features).union(*(panel.features for panel in self.settings.panels))
        normalisation = self.preparation.normalisation
        reference = normalisation.by if normalisation else None  # the same in every specimen, once normalised
        return tuple(
            index
            for index, feature in enumerate(self.features)
            if feature.has_order and (index in chosen or (feature.role == "marker" and index != reference))
        )

    @cached_property
    def kinds(self) -> list[Kind]:
        """Each feature's kind. Unless it is stated, that of a derived feature follows from its formula."""
        kinds = [feature.kind for feature in self.features]
        for derived, text in sorted(self.preparation.formulas.items()):
            if self.features[derived].kind_is_guessed:
                is_of_amounts = all(kinds[each] == "amount" for each in formula.inputs_of(text))
                is_amount = formula.is_antilogarithm(text) or (is_of_amounts and not formula.takes_logarithm(text))
                kinds[derived] = "amount" if is_amount else "log"
        return kinds

    @property
    def subject_columns(self) -> tuple[str, ...]:
        """The columns that name subjects; none in a simulated study, which has a real one's settings only."""
        return self.settings.subject_columns if self.specimens.texts else ()

    @property
    def has_subjects(self) -> bool:
        return bool(self.subject_columns or (self.test_file and self.test_file.subject_columns))

    @property
    def is_prepared(self) -> bool:
        """Whether the values that are analysed can differ from the raw ones by more than rounding."""
        return self.has_subjects or self.preparation.has_recipes

    @property
    def values_cache_key(self) -> tuple[object, ...]:
        """All that each class's analysed values depend on, for a view that needs no model to tell when it is stale."""
        which = self.lock, self.settings.only, self.settings.validate_on, self.settings.pilot_on
        return self.specimens, self.features, self.classes, self.preparation, self.subject_columns, which

    @cached_property
    def subject_names(self) -> list[tuple[str, ...]]:
        """Each row's subject; empty if it names none."""
        names = subject_names(self.specimens, self.subject_columns)
        if not (self.test_file and self.test_file.subject_columns):
            return names
        own = subject_names(self.specimens, self.test_file.subject_columns)
        return [own[row] if is_test else names[row] for row, is_test in enumerate(self.specimens.is_test.tolist())]

    @cached_property
    def subjects(self) -> Indices:
        """For each row, the first row of its subject."""
        return first_rows(self.subject_names) if self.has_subjects else np.arange(len(self.specimens))

    @cached_property
    def first_replicate(self) -> Indices:
        """For each row, the first of its replicates."""
        if not self.has_subjects:
            return np.arange(len(self.specimens))
        sets = self.is_after_lock + 2 * self.specimens.is_test + 4 * self.is_held_out + 8 * self.is_kept
        sets += 16 * self.is_pilot
        are_ids_subjects = self.subject_columns == (self.reading.id_column,)
        ids = np.full(len(sets), "", object) if are_ids_subjects else self.specimens.names
        return first_replicate_rows(self.specimens, self.subjects, sets, self.specimens.text(self.reading.label), ids)

    @property
    def is_first_replicate(self) -> Mask:
        return self.first_replicate == np.arange(len(self.specimens))

    @property
    def is_after_lock(self) -> Mask:
        if not self.lock:
            return np.zeros(len(self.specimens), bool)
        return ~self.specimens.having(self.lock.keys) & self.is_own & ~self.is_held_out & ~self.is_pilot

    @cached_property
    def is_held_out(self) -> Mask:
        """The rows that a column's value keeps for validation."""
        if (condition := self.settings.validate_on) is None:
            return np.zeros(len(self.specimens), bool)
        return meets(self.cells(condition.column), condition) & self.is_own & ~self.is_pilot

    @property
    def is_own(self) -> Mask:
        """The rows that are from neither the test file nor the pilot's."""
        return ~self.specimens.is_test & (self.specimens.origins != Origin.PILOT)

    @cached_property
    def is_pilot(self) -> Mask:
        """The earlier specimens that the prior borrows from. They count in no estimate."""
        is_pilot = self.specimens.origins == Origin.PILOT
        if condition := self.settings.pilot_on:
            is_pilot |= meets(self.cells(condition.column), condition) & self.is_own
        return is_pilot

    @property
    def has_pilot(self) -> bool:
        return bool(self.pilot_file or self.settings.pilot_on)

    @cached_property
    def trusts_model(self) -> bool:
        """Whether estimates are the paper's alone. By default a prior is trusted only with made-up points."""
        if self.settings.trust_model is not None:
            return self.settings.trust_model
        is_measured = np.isin(self.specimens.origins, [Origin.IMPORTED, Origin.TYPED, Origin.EDITED]) & self.is_own
        return not (is_measured.any() or isinstance(self.settings.prior, AutomaticPrior))

    @cached_property
    def is_kept(self) -> Mask:
        """The rows that pass the filter. A class in which its column is blank, as controls have no stage, passes."""
        specimens, kept = self.specimens, np.ones(len(self.specimens), bool)
        for condition in self.settings.only:
            cells = self.cells(condition.column)
            is_known = cells != ""
            is_known_before = is_known & self.is_own & ~self.is_after_lock  # later rows change no earlier one
            should_have = np.isin(specimens.labels, specimens.labels[is_known_before]) & (specimens.labels >= 0)
            for is_of_file in (specimens.is_test, specimens.origins == Origin.PILOT):  # which may lack the column
                should_have &= ~is_of_file | is_known[is_of_file].any()
            kept &= meets(cells, condition) | ~(is_known | should_have)
        return kept

    @property
    def takes_part(self) -> Mask:
        """The rows that are neither excluded, nor filtered out, nor the pilot's."""
        return (self.specimens.exclusions == "") & self.is_kept & ~self.is_pilot

    @property
    def is_set_aside(self) -> Mask:
        """The rows that only test the classifier."""
        return self.is_after_lock | self.specimens.is_test | self.is_held_out

    @property
    def unit(self) -> str:
        """The word for what is counted: "subject" if each has one specimen, or else "specimen", as with pairs."""
        if not self.subject_columns:
            return "specimen"
        specimens = self.specimens
        counted = self.subjects[
            self.is_first_replicate & self.takes_part & (specimens.labels >= 0) & ~specimens.is_test
        ]
        return "subject" if len(np.unique(counted)) == len(counted) else "specimen"

    @property
    def checksums(self) -> set[str]:
        """Of every file that specimens were read from."""
        sources = (*self.sources, self.test_file and self.test_file.source, self.pilot_file)
        return {source.checksum for source in sources if source}

    def once(self, derive: Callable[[Self], _Derived]) -> _Derived:
        """Return `derive(self)`, cached for the life of this snapshot."""
        if derive not in (known := self.__dict__.setdefault("_derived", {})):
            known[derive] = derive(self)
        return known[derive]

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def position_of_class(self, name: str) -> int | None:
        """The position of the class that has this name, or had it before."""
        if (position := position_of_name(name, self.class_names)) is not None:
            return position
        having = (at for at, each in enumerate(self.classes) if position_of_name(name, each.aliases) is not None)
        return next(having, None)

    def replicate_rows(self, first_replicate: Indices) -> Indices:
        return np.flatnonzero(np.isin(self.first_replicate, first_replicate))

    def with_replicates(self, keys: Indices) -> Indices:
        """The keys of these specimens, and of those that are averaged with them."""
        return self.specimens.keys[self.replicate_rows(self.first_replicate[self.specimens.having(keys)])]

    def inputs_of(self, features: Iterable[int]) -> list[int]:
        """The imported or typed features that must be known to work out these."""
        formulas, normalisation = self.preparation.formulas, self.preparation.normalisation
        needed = formula.with_inputs(map(int, features), formulas) - formulas.keys()
        if normalisation and needed.intersection(normalisation.markers):
            needed.update([normalisation.by] if isinstance(normalisation.by, int) else normalisation.markers)
        return sorted(needed)

    @property
    def is_imported(self) -> bool:
        """Whether it has specimens from a table of the user's own."""
        return any(source.checksum for source in self.sources)

    @property
    def is_tested_on_itself(self) -> bool:
        """Whether the test file is one that specimens were imported from."""
        checksums = {source.checksum for source in self.sources} - {""}
        return self.test_file is not None and self.test_file.source.checksum in checksums

    def cell(self, key: int, feature: int, value: float) -> str | float:
        """A specimen's `value` as the user gave it: a number, a category, or the text that stood in its place."""
        if np.isnan(value):
            return self.specimens.odd_cells.get((key, feature), "")
        return levels[int(value)] if (levels := self.features[feature].levels) else value

    def cells(self, column: str) -> Texts:
        """The cells of a feature, of a column of text or of the ids, as the user gave them; "" where there is none."""
        specimens, names = self.specimens, self.feature_names
        if column not in names:
            is_id = column == (self.reading.id_column or ID_COLUMN) and column not in specimens.texts
            return specimens.names if is_id else specimens.text(column)
        feature = names.index(column)
        own = specimens.odd_cells if self.kinds[feature] == "ordered" else {}  # a step that counts as its neighbour
        cells = zip(specimens.keys.tolist(), specimens.values[:, feature].tolist(), strict=True)
        return np.array(
            [own.get((key, feature)) or cell_text(self.cell(key, feature, value)) for key, value in cells], object
        )

    def for_analysis(self) -> Self:
        """The study without the fields that results cannot depend on, as it is sent to a worker."""
        return type(self)(**self._analysed())

    def analyses_like(self, other: "Study") -> bool:
        """Whether results for `other` also hold for this study. Specimens count as equal only if they are shared."""
        return self._analysed() == other._analysed()

    def _analysed(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.metadata != _NOT_ANALYSED}
