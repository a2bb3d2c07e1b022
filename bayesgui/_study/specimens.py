"""The specimens of a study, column by column, in the order of collection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesgui._core.arrays import Indices, Mask, Matrix

NO_CLASS = -1
_COLUMNS = ("keys", "values", "labels", "origins", "names", "rows", "exclusions", "is_test", "statuses")
Texts: TypeAlias = NDArray[np.object_]


class Origin(IntEnum):
    IMPORTED = 0
    TYPED = 1
    CLICKED = 2
    EDITED = 3
    SIMULATED = 4
    PILOT = 5  # from the pilot's file


@dataclass(frozen=True, eq=False)
class Specimens:
    keys: Indices  # rising, and stable across edits
    values: Matrix  # (specimens, features); NaN where missing
    labels: Indices  # class numbers, or NO_CLASS for a specimen to predict
    origins: Indices
    names: Texts  # the user's own ids, or ""
    rows: Indices  # the place in the imported file, or 0
    exclusions: Texts  # the reason for leaving a specimen out, or ""
    is_test: Mask  # from the test file
    statuses: Indices  # where `labels` are the fates by a horizon, the classes as recorded; or else NO_CLASS
    odd_cells: Mapping[tuple[int, int], str]  # (key, feature) -> text such as "<LOD"; kept beside a substitute
    texts: Mapping[str, Texts] = field(default_factory=dict)  # columns such as the subject, the batch or a date

    def __post_init__(self) -> None:
        # Snapshots share these arrays, so a write in place would rewrite the undo history.
        for column in (*(getattr(self, name) for name in _COLUMNS), *self.texts.values()):
            column.flags.writeable = False

    @classmethod
    def create(
        cls,
        values: ArrayLike,
        labels: ArrayLike,
        origin: Origin,
        names: Sequence[str] | None = None,
        rows: Sequence[int] | None = None,
        odd_cells: Mapping[tuple[int, int], str] | None = None,
    ) -> Self:
        """New specimens, keyed from 0."""
        matrix = np.array(values, float)
        count = len(matrix)
        return cls(
            keys=np.arange(count),
            values=matrix,
            labels=np.full(count, labels, int),
            origins=np.full(count, origin, np.int8),
            names=np.array([""] * count if names is None else names, object),
            rows=np.zeros(count, int) if rows is None else np.array(rows, int),
            exclusions=np.full(count, "", object),
            is_test=np.zeros(count, bool),
            statuses=np.full(count, NO_CLASS),
            odd_cells=odd_cells or {},
        )

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def next_key(self) -> int:
        return int(self.keys[-1]) + 1 if len(self) else 0

    def having(self, keys: ArrayLike) -> Mask:
        return np.isin(self.keys, keys)

    def text(self, column: str) -> Texts:
        """A text column's cells; all empty if there is no such column."""
        return self.texts.get(column, np.full(len(self), "", object))

    def title(self, index: int) -> str:
        """What to call one specimen in a sentence."""
        return self.names[index] or (f"row {self.rows[index]}" if self.rows[index] else f"#{self.keys[index] + 1}")

    def subset(self, kept: Mask | Indices) -> Self:
        columns = {name: getattr(self, name)[kept] for name in _COLUMNS}
        keys = set(columns["keys"].tolist()) if self.odd_cells else ()
        odd_cells = {at: text for at, text in self.odd_cells.items() if at[0] in keys}
        return type(self)(**columns, odd_cells=odd_cells, texts={name: each[kept] for name, each in self.texts.items()})

    def repeated(self, times: Indices) -> Self:
        """Repeat each row so many `times`, with new keys. Only the first copy keeps its id."""
        rows, starts = np.repeat(np.arange(len(self)), times), np.cumsum(times) - times
        copies = replace(self, odd_cells={}).subset(rows)
        odd_cells: dict[tuple[int, int], str] = {}
        for (key, feature), text in self.odd_cells.items():
            row = self.keys.searchsorted(key)
            odd_cells |= {(int(starts[row]) + copy, feature): text for copy in range(times[row])}
        keys = np.arange(len(rows))
        return replace(copies, keys=keys, names=np.where(keys == starts[rows], copies.names, ""), odd_cells=odd_cells)

    def followed_by(self, more: Self) -> Self:
        offset = self.next_key
        more = replace(more, keys=more.keys + offset)
        columns = {name: np.concatenate([getattr(self, name), getattr(more, name)]) for name in _COLUMNS}
        moved = {(key + offset, feature): text for (key, feature), text in more.odd_cells.items()}
        texts = {name: np.append(self.text(name), more.text(name)) for name in {**self.texts, **more.texts}}
        return type(self)(**columns, odd_cells={**self.odd_cells, **moved}, texts=texts)

    def with_column(self, name: str, where: Any, value: Any) -> Self:
        """A copy with `value` assigned at `where` in one of the arrays; the others are shared."""
        column = getattr(self, name).copy()
        column[where] = value
        return replace(self, **{name: column})
