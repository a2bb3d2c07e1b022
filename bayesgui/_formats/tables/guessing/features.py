"""What each feature of a table seems to be: its role, its kind, and whether it starts out in the classifier.

Nothing after the import reads a column's name. A guess that could change the answer is stored with its `doubt`.
"""

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._errors import Advice, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import NUMBER
from bayesgui._formats.tables.kind_names import ANY_HINT, CT, DELTA_CT, kind_named, logarithm_named
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.levels import LevelOrder
from bayesgui._formats.tables.vocabulary import quoted_list, words
from bayesgui._study.columns import KIND_PLURALS, Column, Doubt, FeatureRole, Kind
from bayesgui._study.detection_limits import LOW, NO_CT, beyond
from bayesgui._study.preparation import FEWEST_COUNTED
from bayesgui._study.recipe_edits import MarkerValueKind
from bayesgui._study.subjects import first_occurrences

_EFFICIENCY = re.compile(r"^(e|eff)\b ?| (e|eff)$")
_ANY_UNIT = re.compile(r"[(\[].*([/%]|\b[cmnµμ]?[mgl]\b).*[)\]]", re.IGNORECASE)
_CHECKBOX = re.compile(r".+___\w+")  # as REDCap names each box of a question
_CYCLES, _USUAL_CYCLES = (5, 50), (15, 25)  # the values of a gene that may fail to amplify begin and end above these
_CLOSE_CYCLES, _LATE_CYCLE = 2.5, 28
_EFFICIENCIES = 1, 2.5
_HIGHEST_LOGARITHM = 45
_HIGHEST_SCORE, _MOST_SCORES, _MOST_CODES = 100, 30, 20
_YEARS = 1900, 2040
_UNIT_OF = re.compile(r"^units?( of)?\b ?| units?$")
_LONG_NUMBER = re.compile(r"\d{3,}")
_MOST_TOTALS, _MOSTLY = 8, 0.8  # columns; and rows, as a cell may have been corrected since
_RARE = 0.2  # the share of cells that are filled


class FeatureGuesses:
    """Guesses the role and kind of each feature column.

    `values`, `odd` cells and `levels` are by position in `columns`. Those in `grouping` name subjects or batches.
    """

    def __init__(
        self,
        layout: Layout,
        columns: list[int],
        values: Matrix,
        odd: dict[tuple[int, int], str],
        levels: dict[int, LevelOrder | tuple[str, ...]],
        grouping: Container[str],
    ) -> None:
        self._layout, self._columns, self._values, self._levels = layout, columns, values, levels
        self._grouping = grouping
        self._lowest, self._highest = np.fmin.reduce(values), np.fmax.reduce(values)
        self._is_whole = ~np.logical_or.reduce(values > np.floor(values))
        self._is_cycles = ~(self._lowest < _CYCLES[0]) & ~(self._highest > _CYCLES[1])
        self._is_blank = np.isnan(values)
        limits = {text for text in set(odd.values()) if beyond(text, "ct").is_treatable}
        for cell, text in odd.items():  # a value beyond a limit was measured, and can be treated
            self._is_blank[cell] = text not in limits
        low = {text for text in limits if beyond(text).side == LOW}
        self._with_limits = {place for (_, place), text in odd.items() if text in low}
        self._is_rare = (~self._is_blank).mean(axis=0) < _RARE
        is_count = self._is_whole & (self._lowest >= 0)
        self._are_counts = np.count_nonzero(is_count) >= max(FEWEST_COUNTED, 0.8 * len(columns))
        self._mostly_decimal = 2 * np.count_nonzero(~self._is_whole) >= len(columns) - len(levels) > 0
        self._genes = _genes_among(layout.words)
        no_ct = {text for text in set(odd.values()) if NO_CT.fullmatch(text)}
        self._unamplified = Counter(
            place for (_, place), text in odd.items() if text in no_ct and self._could_be_ct(place)
        )
        # In a table that names its Ct columns as such, the others are something else. One cell says too little.
        self._has_bare_genes = (
            sum(count for place, count in self._unamplified.items() if not CT.search(self._words(place))) > 1
        )
        self._unit_columns = _unit_columns(layout)
        self.features = [self._feature(place) for place in range(len(columns))]

    def settle_roles(self, labels: Sequence[str | None], has_ids: bool) -> None:
        """Revise roles from the whole table: find totals and frequencies; promote covariates if none is a marker."""
        for total in self._totals():
            self._change(total, role="ignore")
        if not has_ids and (place := self._count_column(labels)) is not None:
            self._change(place, role="covariate", doubt="count")
        for takes_personal in (False, True):
            if not any(each.role == "marker" and each.has_order for each in self.features):
                for place, feature in enumerate(self.features):
                    is_fit = takes_personal or not vocabulary.PERSONAL_NAME.fullmatch(self._words(place))
                    if feature.role == "covariate" and feature.has_order and not feature.doubt and is_fit:
                        self._change(place, role="marker")

    def in_use(self, specimens: Sequence[Hashable]) -> list[int]:
        """The markers to start in use. `specimens` has each row's specimen."""
        features = self.features

        def is_measured(place: int) -> bool:
            order = self._levels.get(place)
            return features[place].is_numeric or (isinstance(order, LevelOrder) and order.is_of_an_assay)

        chosen = [place for place, each in enumerate(features) if each.has_order and each.role == "marker"]
        lacking, count = _specimens_lacking(self._is_blank, specimens)
        is_rare = count - lacking < _RARE * count
        has_numbers = np.isfinite(self._lowest) | (len(self._values) <= 3)  # unless these are a few pasted rows
        for is_fit in (lambda at: has_numbers[at] and not is_rare[at], is_measured):
            chosen = list(filter(is_fit, chosen)) or chosen  # a poor marker is better than none
        return chosen

    def _change(self, place: int, **changes: Any) -> None:
        self.features[place] = structs.replace(self.features[place], **changes)

    def _words(self, place: int) -> str:
        return self._layout.words[self._columns[place]]

    def _feature(self, place: int) -> Column:
        layout, column = self._layout, self._columns[place]
        name, found = layout.names[column], self._levels.get(place, ())
        role, doubt = self._role(place)
        levels, is_sure = found.levels if isinstance(found, LevelOrder) else found, True
        if place in self._levels:
            kind: Kind = "ordered" if isinstance(found, LevelOrder) else "categories"
        elif role == "marker":
            kind, is_sure = self._marker_kind(place)
        else:
            kind = "amount"
        return Column(
            name,
            levels=levels,
            role=role,
            kind=kind,
            role_is_guessed=True,
            kind_is_guessed=True,
            doubt=doubt if is_sure else "scale",
            description=layout.descriptions.get(name, ""),
            unit=vocabulary.unit_in(layout.heading(column)),
            unit_column=self._unit_columns.get(column, "") if role != "ignore" and place not in self._levels else "",
        )

    def _role(self, place: int) -> tuple[FeatureRole, Doubt]:
        layout, column = self._layout, self._columns[place]
        name, plain, order = layout.names[column], self._words(place), self._levels.get(place)
        if (self._are_counts or layout.markers) and vocabulary.NOT_A_GENE.fullmatch(name) and self._is_whole[place]:
            return "ignore", ""
        if name in layout.markers:
            return "marker", ""
        if layout.markers and name not in layout.facts and self._lowest[place] == self._highest[place] and not order:
            return "ignore", ""  # as the number of OTUs is
        described = words(layout.descriptions[name]) if name in layout.descriptions else ""
        is_stray = self._is_rare[place] and layout.has_header and name == str(layout.body.column_numbers[column])
        if name in layout.hidden or name in self._grouping or is_stray:
            return "ignore", ""
        if vocabulary.has_unit(layout.heading(column)) and not layout.markers and name not in layout.facts:
            return "covariate" if place in self._levels and not isinstance(order, LevelOrder) else "marker", ""
        if name in self._unit_columns.values() or self._is_efficiency(place):
            return "ignore", ""
        # Thousands of numbered names, as of genes, are one name to the patterns.
        if named := _role_named(_LONG_NUMBER.sub("000", plain), described):
            return named
        is_whole, low, high = self._is_whole[place], self._lowest[place], self._highest[place]
        is_named = vocabulary.PERSONAL_NAME.fullmatch(plain) or (is_whole and vocabulary.SCORE_NAME.search(plain))
        if isinstance(order, LevelOrder) and (order.is_of_an_assay or (name in layout.ordinal and not is_named)):
            return "marker", ""
        # Among counts, a rare gene has only a few 1s.
        is_rare_gene = self._are_counts and np.nansum(self._values[:, place]) < len(self._values) / 4
        is_binary = is_whole and high <= 2 and high - low == 1 and not is_rare_gene
        is_year = is_whole and _YEARS[0] <= low and high <= _YEARS[1]
        if layout.markers or name in layout.facts or place in self._levels or is_named or is_binary or is_year:
            return "covariate", ""
        is_small = is_whole and low >= 0 and 0 < high <= _HIGHEST_SCORE
        is_like_a_score = is_small and self._mostly_decimal and len(np.unique(self._values[:, place])) <= _MOST_SCORES
        return "marker", "score" if is_like_a_score else ""

    def _marker_kind(self, place: int) -> tuple[Kind, bool]:
        """A marker's kind, and whether that guess is fairly sure."""
        layout, plain = self._layout, self._words(place)
        heading = layout.heading(self._columns[place])
        if layout.names[self._columns[place]] in layout.markers:
            is_ct = not layout.kind and self._has_bare_genes and self._is_cycles[place]
            if layout.kind or is_ct:
                return layout.kind or "ct", layout.is_kind_sure and not is_ct
        elif ANY_HINT.search(heading.lower()) and plain not in ("cp", "crt") and (named := kind_named(heading)):
            if named == "ct" and self._is_cycles[place]:
                # Copeptin and calcitonin are called CT too. A gene's cycles are late, or lie close together.
                is_close = not self._highest[place] > _CLOSE_CYCLES * self._lowest[place]
                is_like_cycles = is_close or self._highest[place] >= _LATE_CYCLE
                return "ct" if is_like_cycles else "amount", is_like_cycles and place not in self._with_limits
            is_ct = named == "ct" and DELTA_CT.search(words(heading))
            # No natural logarithm is always whole: these are lymph nodes.
            is_log = (
                named != "ct"
                and not self._highest[place] > _HIGHEST_LOGARITHM
                and not (named == "ln" and self._is_whole[place])
            )
            if is_ct or is_log:
                is_unlike_a_log = named not in ("ct", "amount") and not self._lowest[place] < 0
                return named, not (is_unlike_a_log and (vocabulary.has_unit(heading) or "LN" in heading))
        if count := self._unamplified[place]:
            is_late = self._lowest[place] >= _USUAL_CYCLES[0] and self._highest[place] >= _USUAL_CYCLES[1]
            return "ct" if count > 1 or is_late else "amount", False
        if self._has_bare_genes and self._could_be_ct(place) and not self._is_whole[place]:
            return "ct", False
        return layout.kind or "amount", True

    def _could_be_ct(self, place: int) -> bool:
        heading = self._layout.heading(self._columns[place])
        return bool(self._is_cycles[place]) and not vocabulary.has_unit(heading) and not _ANY_UNIT.search(heading)

    def _is_efficiency(self, place: int) -> bool:
        """Whether a column beside Ct values holds a gene's amplification efficiency, which is about 2."""
        is_named = bool(self._genes) and _EFFICIENCY.sub("", self._words(place)) in self._genes
        return is_named and not (self._lowest[place] < _EFFICIENCIES[0] or self._highest[place] > _EFFICIENCIES[1])

    def _totals(self) -> list[int]:
        """The marker that is the sum of the smaller ones, with any above it, as the reads before each filter are.

        Among amounts, a sum such as total cholesterol is a marker, unless it is called only a total.
        """
        markers = np.array([at for at, each in enumerate(self.features) if each.role == "marker" and each.is_numeric])
        if len(markers) < 3 or not (self._are_counts or self._layout.named(vocabulary.SUMMARY)):
            return []
        values = np.nan_to_num(self._values[:, markers])
        largest, rest = np.argsort(-values.sum(axis=0))[:_MOST_TOTALS], values.sum(axis=1)
        totals = []
        for count, column in enumerate(largest[: len(markers) - 2], start=1):
            rest -= values[:, column]
            if rest.any() and np.isclose(values[:, column], rest, rtol=1e-3).mean() > _MOSTLY:
                totals = markers[largest[:count]].tolist()
        return [at for at in totals if self._are_counts or vocabulary.SUMMARY.fullmatch(self._words(at))]

    def _count_column(self, labels: Sequence[str | None]) -> int | None:
        """The column of counts, if this is a frequency table: one row for each combination of levels and class."""
        for place, feature in enumerate(self.features):
            is_whole = feature.is_numeric and self._is_whole[place] and self._lowest[place] >= 0
            if is_whole and len(self.features) > 1 and vocabulary.COUNT_NAME.fullmatch(self._words(place)):
                rows = [row.tobytes() for row in np.delete(self._values, place, axis=1)]
                if len(set(zip(rows, labels, strict=True))) == len(rows) and len(set(rows)) <= 0.8 * len(rows):
                    return place
        return None


@lru_cache
def _role_named(plain: str, described: str) -> tuple[FeatureRole, Doubt] | None:
    """The role that a column's name or label proposes, if it is no measurement."""
    if vocabulary.IDENTIFYING_NAME.search(plain) or vocabulary.is_bookkeeping(plain):
        return "ignore", ""
    if vocabulary.PREDICTION_NAME.fullmatch(plain) or vocabulary.PREDICTION_NAME.fullmatch(described):
        return "covariate", "prediction"
    if vocabulary.SERIAL_NAME.fullmatch(plain):
        return "covariate", "serial"
    if vocabulary.HANDLING_NAME.fullmatch(plain):
        return "covariate", ""
    if vocabulary.OUTCOME_NAME.search(plain) or vocabulary.OUTCOME_NAME.search(described):
        return "covariate", "outcome"
    return None


def _unit_columns(layout: Layout) -> dict[int, str]:
    """For each column that has one, the column that gives its units: one named for it, or else its neighbour."""
    found = {}
    for column, plain in enumerate(layout.words):
        if "unit" in plain and _UNIT_OF.search(plain) and not layout.is_numeric[column]:
            owner = _UNIT_OF.sub("", plain)
            if not owner or owner.isdigit():
                found[column - 1] = layout.names[column]
            elif owner in layout.words:
                found[layout.words.index(owner)] = layout.names[column]
    return found


def guessed_from_name(name: str, values: MarkerValueKind | None) -> Column:
    """A marker for a column given by a program. Its name can only give a logarithm's base."""
    kind = (logarithm_named(name) if values == "logarithm" else None) or "amount"
    return Column(name, kind=kind, role_is_guessed=True, kind_is_guessed=True)


def holds_codes(layout: Layout, column: int) -> bool:
    """Whether a column's numbers are only codes for categories, as with a race."""
    name, plain = layout.names[column], layout.words[column]
    if not plain or not (vocabulary.CODED_NAME.search(plain) or _CHECKBOX.fullmatch(name)) or vocabulary.has_unit(name):
        return False
    codes = set(layout.body.cells[layout.body.kinds[:, column] == NUMBER, column].tolist())
    return len(codes) <= _MOST_CODES and all(code.removesuffix(".0").isdigit() for code in codes)


def notes_on_features(features: Sequence[Column], texts: Iterable[str]) -> Iterator[Advice]:
    """Notes that name the columns of words that are not used, and the markers that are no plain amounts.

    `texts` are the columns that are no features. Unused columns of numbers are listed among the study's decisions.
    """
    by_phrase: dict[tuple[str, Remedy], list[str]] = {("Ignored", Remedy.ROLE): list(texts)}
    for feature in features:
        if feature.role == "marker" and feature.kind != "amount":
            by_phrase.setdefault((f"Taken as {KIND_PLURALS[feature.kind]}", Remedy.KIND), []).append(feature.name)
        elif not (feature.has_order or feature.doubt):
            phrase = "Ignored" if feature.role == "ignore" else "Covariates, not in the classifier"
            by_phrase.setdefault((phrase, Remedy.ROLE), []).append(feature.name)
    for (phrase, remedy), names in by_phrase.items():
        if names:
            yield Advice(f"{phrase}: {quoted_list(names, 20)}.", remedy)


def _specimens_lacking(is_blank: Mask, specimens: Sequence[Hashable]) -> tuple[Indices, int]:
    """How many specimens lack each column in all their rows, and how many there are."""
    groups = first_occurrences(specimens)
    order = np.argsort(groups, kind="stable")
    starts = np.unique(groups[order], return_index=True)[1]
    lacks = is_blank if len(starts) == len(groups) else np.logical_and.reduceat(is_blank[order], starts)
    return lacks.sum(axis=0), len(starts)


def _genes_among(names: Iterable[str]) -> set[str]:
    return {" ".join(CT.sub("", name).split()) for name in names if CT.search(name)}
