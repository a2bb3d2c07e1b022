"""A table that repeats the study's specimens, as a lab's growing sheet does: which rows are new, and which differ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
from msgspec import structs

from bayesgui._core.arrays import Indices, Mask
from bayesgui._formats.appending import append_table, unmatched_columns
from bayesgui._formats.row_matching import matched_rows
from bayesgui._formats.tables.model import ImportedTable
from bayesgui._study import edits
from bayesgui._study.column_list import id_column_of
from bayesgui._study.records import Settled
from bayesgui._study.specimens import NO_CLASS, Specimens
from bayesgui._study.study import Study, cell_text
from bayesgui._wording import counted, listed

KnownRows: TypeAlias = Literal["update", "keep", "repeat"]  # what becomes of rows that the study already has
LEFT_OUT_COLUMNS = "Columns that the study lacks were left out: {}."
_ROUNDING = 1e-12


class Difference(NamedTuple):
    specimen: str
    column: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.specimen} ({self.column}: {self.before or 'blank'} → {self.after or 'blank'})"


@dataclass(frozen=True, eq=False)
class LaterTable:
    """A table set against the study's specimens."""

    study: Study
    grown: Study  # with every row of the table added
    known: Indices  # the study's rows that the table repeats
    repeats: Indices  # the rows of `grown` that repeat them
    is_sure: bool  # or else they may agree by chance

    @classmethod
    def of(cls, study: Study, table: ImportedTable, name: str) -> Self:
        if columns := unmatched_columns(study, table):
            table = replace(table, notes=(*table.notes, LEFT_OUT_COLUMNS.format(listed(columns))))
        grown, count = append_table(study, table, name), len(study.specimens)
        ours, theirs = np.flatnonzero(study.is_own), np.arange(count, len(grown.specimens))
        is_same_file = table.checksum in {source.checksum for source in study.sources} - {""}
        by_values = not study.reading.count_column  # whose rows are alike by design
        return cls(study, grown, *matched_rows(grown.specimens, ours, theirs, is_same_file, by_values))

    @property
    def needs_an_answer(self) -> bool:
        """Whether the user must say what becomes of the known rows."""
        return bool(self.differences) or not self.is_sure

    @property
    def new_rows(self) -> int:
        return len(self.grown.specimens) - len(self.study.specimens) - len(self.repeats)

    @cached_property
    def differences(self) -> list[Difference]:
        return [each for _, each in sorted(self._differences(), key=lambda pair: pair[0])]

    @property
    def difference_sentence(self) -> str:
        if not (differences := self.differences):
            return (
                f"{len(self.known):,} rows of {self.grown.sources[-1].name} have the values of specimens that the "
                "study has. They may be the same specimens, or agree by chance."
            )
        specimens = counted(len({each.specimen for each in differences}), "known specimen")
        cells = listed(list(map(str, differences)), 12)
        return f"{self.grown.sources[-1].name} differs from the study in {specimens}: {cells}."

    def added(self, known_rows: KnownRows) -> Study:
        """The study with the new rows."""
        differences = self.differences if known_rows == "update" else []
        if known_rows == "repeat":
            return self._with_ids_apart(self.grown)
        if not (self.new_rows or differences):
            return self.study
        study, source = self._updated() if differences else self.grown, self.grown.sources[-1]
        notes = (*source.notes, *(f"Updated {each}." for each in differences))
        study = replace(study, sources=(*study.sources[:-1], structs.replace(source, notes=notes)))
        return self._with_ids_apart(edits.delete(study, study.specimens.keys[self.repeats]))

    def _with_ids_apart(self, added: Study) -> Study:
        """New specimens that only reuse earlier ids, as in a sheet numbered afresh, are not their replicates."""
        old, new = np.split(added.specimens.names, [len(self.study.specimens)])
        if added.subject_columns or set(old.tolist()).isdisjoint(set(new.tolist()) - {""}):
            return added
        return edits.settle(added, Settled("repeated_subjects", (id_column_of(added),)))

    @property
    def _given_features(self) -> Indices:
        """The features that the table has a column for."""
        specimens, first = self.grown.specimens, len(self.study.specimens)
        is_given = np.asarray(~np.isnan(specimens.values[first:]).all(axis=0))
        is_given[[feature for key, feature in specimens.odd_cells if key >= self.study.specimens.next_key]] = True
        return np.flatnonzero(is_given)

    @property
    def _given_texts(self) -> list[str]:
        return [name for name, cells in self.grown.specimens.texts.items() if cells[len(self.study.specimens) :].any()]

    @property
    def _gives_classes(self) -> bool:
        return bool((self.grown.specimens.labels[len(self.study.specimens) :] != NO_CLASS).any())

    def _differences(self) -> Iterator[tuple[int, Difference]]:
        study, specimens, features = self.grown, self.grown.specimens, self._given_features
        pairs = list(zip(self.known.tolist(), self.repeats.tolist(), strict=True))
        columns = {name: specimens.texts[name] for name in self._given_texts}
        if self._gives_classes:
            columns[study.reading.label or "class"] = np.array([*study.class_names, ""], object)[specimens.labels]
        for column, cells in columns.items():
            for row, repeat in (pair for pair in pairs if cells[pair[0]] != cells[pair[1]]):
                yield row, Difference(specimens.title(row), column, cells[row], cells[repeat])
        may_differ = ~_are_equal(specimens, self.known, self.repeats)[:, features]
        for at, place in np.argwhere(may_differ | np.isnan(specimens.values[np.ix_(self.known, features)])).tolist():
            feature = int(features[place])
            before, after = (
                cell_text(study.cell(int(specimens.keys[row]), feature, float(specimens.values[row, feature])))
                for row in pairs[at]
            )
            if before != after:
                row = pairs[at][0]
                yield row, Difference(specimens.title(row), study.features[feature].name, before, after)

    def _updated(self) -> Study:
        specimens, features, known, repeats = self.grown.specimens, self._given_features, self.known, self.repeats
        specimens = specimens.with_column(
            "values", np.ix_(known, features), specimens.values[np.ix_(repeats, features)]
        )
        if self._gives_classes:
            specimens = specimens.with_column("labels", known, specimens.labels[repeats])
        texts = {name: cells.copy() for name, cells in specimens.texts.items()}
        for name in self._given_texts:
            texts[name][known] = texts[name][repeats]
        owners = dict(zip(specimens.keys[repeats].tolist(), specimens.keys[known].tolist(), strict=True))
        replaced, given = set(owners.values()), set(features.tolist())
        odd_cells = {
            (owners.get(key, key), feature): text
            for (key, feature), text in specimens.odd_cells.items()
            if not (key in replaced and feature in given)
        }
        return replace(self.grown, specimens=replace(specimens, texts=texts, odd_cells=odd_cells))


def _are_equal(specimens: Specimens, known: Indices, repeats: Indices) -> Mask:
    return np.isclose(specimens.values[known], specimens.values[repeats], rtol=_ROUNDING, atol=0, equal_nan=True)
