"""The document: everything that the user has entered or chosen, and nothing derived from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from bayesgui._core.arrays import Indices, Mask
from bayesgui._core.scale import ScaleChoice
from bayesgui._study import formula
from bayesgui._study.preparation import AS_MEASURED, Preparation, Quantity
from bayesgui._study.records import (
    Expectation,
    HeldOut,
    KnownPopulation,
    Lock,
    Reading,
    RecordedLook,
    Source,
    StoredRun,
)
from bayesgui._study.selection import Selection
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import Origin, Specimens
from bayesgui._study.subjects import leading_rows, subject_numbers

# Okabe and Ito's colour-blind-safe colours, then some of Tol's.
COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #882255 #999933 #7f7f7f #44aa99 #6655cc #a6761d".split()
_NOT_ANALYSED = {"analysed": False}


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    scale: ScaleChoice = "automatic"
    categories: tuple[str, ...] = ()  # if any, the values are positions in this list
    quantity: Quantity = "amount"


class SpecimenClass(Struct, frozen=True, forbid_unknown_fields=True):
    """A class of specimens."""

    name: str
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]
    used: bool = True

    @classmethod
    def numbered(cls, name: str, position: int) -> Self:
        return cls(name, COLOURS[position % len(COLOURS)])


Paper: TypeAlias = Literal["A4", "Letter"]


class ReportChoices(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    author: str = ""
    omitted_sections: tuple[str, ...] = ()
    paper: Paper = "A4"


@dataclass(frozen=True, eq=False)
class Study:
    features: tuple[Feature, ...]
    classes: tuple[SpecimenClass, ...]
    specimens: Specimens
    selection: Selection
    settings: Settings = field(default_factory=Settings)
    sources: tuple[Source, ...] = ()
    held_out: HeldOut | None = None
    population: KnownPopulation | None = None
    lock: Lock | None = None
    preparation: Preparation = AS_MEASURED
    reading: Reading = field(default_factory=Reading)
    runs: tuple[StoredRun, ...] = field(default=(), metadata=_NOT_ANALYSED)
    looks: tuple[RecordedLook, ...] = field(default=(), metadata=_NOT_ANALYSED)
    expectation: Expectation = field(default_factory=Expectation, metadata=_NOT_ANALYSED)
    report: ReportChoices = field(default_factory=ReportChoices, metadata=_NOT_ANALYSED)

    @classmethod
    def empty(cls, feature_count: int = 2, class_names: tuple[str, ...] = ("control", "disease")) -> Self:
        return cls(
            features=tuple(Feature(f"Marker {number + 1}") for number in range(feature_count)),
            classes=tuple(SpecimenClass.numbered(name, position) for position, name in enumerate(class_names)),
            specimens=Specimens.create(np.empty((0, feature_count)), 0, Origin.CLICKED),
            selection=Selection(tuple(range(feature_count))),
        )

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
    def numeric_features(self) -> tuple[int, ...]:
        return tuple(index for index, feature in enumerate(self.features) if not feature.categories)

    @property
    def used_feature_names(self) -> list[str]:
        return [self.features[index].name for index in self.used_features]

    @property
    def class_counts(self) -> list[int]:
        """Replicates count once."""
        labels = self.specimens.labels[self.is_leader]
        return np.bincount(labels[labels >= 0], minlength=len(self.classes)).tolist()

    @property
    def measured_features(self) -> tuple[int, ...]:
        return tuple(index for index in self.numeric_features if index not in self.preparation.formulas)

    @property
    def markers(self) -> tuple[int, ...]:
        """The measured features, but for those such as an age or a run order."""
        return tuple(index for index in self.measured_features if self.features[index].quantity != "other")

    @property
    def subject_columns(self) -> tuple[str, ...]:
        """None in a simulated study, which has a real one's settings but not its columns."""
        return self.settings.subject_columns if self.specimens.texts else ()

    @property
    def is_prepared(self) -> bool:
        """Whether the values that are analysed can differ from the raw ones."""
        return bool(self.subject_columns) or self.preparation != AS_MEASURED

    @property
    def basis_of_values(self) -> tuple[object, ...]:
        """All that each class's analysed values depend on, for a view that needs no model to tell when it is stale."""
        return self.specimens, self.features, self.classes, self.preparation, self.subject_columns, self.lock

    @cached_property
    def subjects(self) -> Indices:
        return subject_numbers(self.specimens, self.subject_columns)

    @cached_property
    def leaders(self) -> Indices:
        """For each row, the first of its replicates."""
        if not self.subject_columns:
            return np.arange(len(self.specimens))
        return leading_rows(self.specimens, self.subjects, self.is_after_lock)

    @property
    def is_leader(self) -> Mask:
        return self.leaders == np.arange(len(self.specimens))

    @property
    def is_after_lock(self) -> Mask:
        return ~self.specimens.having(self.lock.keys) if self.lock else np.zeros(len(self.specimens), bool)

    @property
    def unit(self) -> str:
        """What is counted: "subject", if each that takes part is one; or else "specimen", as with pairs."""
        if not self.subject_columns:
            return "specimen"
        counted = self.subjects[self.is_leader & (self.specimens.exclusions == "") & (self.specimens.labels >= 0)]
        return "subject" if len(np.unique(counted)) == len(counted) else "specimen"

    def rows_led_by(self, leaders: Indices) -> Indices:
        return np.flatnonzero(np.isin(self.leaders, leaders))

    def with_replicates(self, keys: Indices) -> Indices:
        """The keys of these specimens, and of those that are averaged with them."""
        return self.specimens.keys[self.rows_led_by(self.leaders[self.specimens.having(keys)])]

    def inputs_of(self, features: Iterable[int]) -> list[int]:
        """The imported or typed features that must be known to work out these."""
        needed, normalisation = set(map(int, features)), self.preparation.normalisation
        for derived in sorted(self.preparation.formulas, reverse=True):
            if derived in needed:
                needed = needed - {derived} | set(formula.inputs_of(self.preparation.formulas[derived]))
        if normalisation and needed.intersection(normalisation.markers):
            needed.update([normalisation.by] if isinstance(normalisation.by, int) else normalisation.markers)
        return sorted(needed)

    @property
    def is_tested_on_itself(self) -> bool:
        """Whether the test file is one that specimens were imported from."""
        checksums = {source.checksum for source in self.sources} - {""}
        return self.held_out is not None and self.held_out.source.checksum in checksums

    def cell(self, key: int, feature: int, value: float) -> str | float:
        """A specimen's `value` as the user gave it: a number, a category, or the text that stood in its place."""
        if np.isnan(value):
            return self.specimens.odd_cells.get((key, feature), "")
        return categories[int(value)] if (categories := self.features[feature].categories) else value

    def for_analysis(self) -> Self:
        """All that a worker is sent, and so all that results can depend on."""
        return type(self)(**self._analysed())

    def analyses_like(self, other: "Study") -> bool:
        """Whether results for `other` also hold for this study. Specimens count as equal only if they are shared."""
        return self._analysed() == other._analysed()

    def _analysed(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.metadata != _NOT_ANALYSED}
