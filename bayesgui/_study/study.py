"""The document: everything that the user has entered or chosen, and nothing derived from it."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct

from bayesgui._core.scale import ScaleChoice
from bayesgui._study.records import HeldOut, KnownPopulation, Source, StoredRun
from bayesgui._study.settings import Settings
from bayesgui._study.specimens import Origin, Specimens

# Okabe and Ito's colour-blind-safe colours, then some of Tol's.
_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #882255 #999933 #7f7f7f #44aa99 #6655cc #a6761d".split()


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    scale: ScaleChoice = "automatic"
    categories: tuple[str, ...] = ()  # if any, the values are positions in this list


class SpecimenClass(Struct, frozen=True, forbid_unknown_fields=True):
    """A class of specimens."""

    name: str
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]
    used: bool = True

    @classmethod
    def numbered(cls, name: str, position: int) -> Self:
        return cls(name, _COLOURS[position % len(_COLOURS)])


class ReportChoices(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""
    author: str = ""
    omitted_sections: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
    features: tuple[Feature, ...]
    classes: tuple[SpecimenClass, ...]
    specimens: Specimens
    used_features: tuple[int, ...]
    settings: Settings = field(default_factory=Settings)
    sources: tuple[Source, ...] = ()
    held_out: HeldOut | None = None
    population: KnownPopulation | None = None
    runs: tuple[StoredRun, ...] = ()
    report: ReportChoices = field(default_factory=ReportChoices)

    @classmethod
    def empty(cls, feature_count: int = 2, class_names: tuple[str, ...] = ("control", "disease")) -> Self:
        return cls(
            features=tuple(Feature(f"Marker {number + 1}") for number in range(feature_count)),
            classes=tuple(SpecimenClass.numbered(name, position) for position, name in enumerate(class_names)),
            specimens=Specimens.create(np.empty((0, feature_count)), 0, Origin.CLICKED),
            used_features=tuple(range(feature_count)),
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
    def used_feature_names(self) -> list[str]:
        return [self.features[index].name for index in self.used_features]

    @property
    def class_counts(self) -> list[int]:
        labels = self.specimens.labels
        return np.bincount(labels[labels >= 0], minlength=len(self.classes)).tolist()

    def cell(self, key: int, feature: int, value: float) -> str | float:
        """A specimen's `value` as the user gave it: a number, a category, or the text that stood in its place."""
        if np.isnan(value):
            return self.specimens.odd_cells.get((key, feature), "")
        return categories[int(value)] if (categories := self.features[feature].categories) else value

    def analyses_like(self, other: "Study") -> bool:
        """Whether results for `other` also hold for this study. Edits share what they leave alone."""
        return self.specimens is other.specimens and all(
            getattr(self, name) == getattr(other, name)
            for name in ("features", "classes", "used_features", "settings", "held_out", "population")
        )

    def without_extras(self) -> Self:
        """Lighter to send to a worker, and analysed alike."""
        return replace(self, runs=())
