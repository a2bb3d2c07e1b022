"""A table as plain text, which the window, the command line and the report all show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    title: str
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    note: str = ""


class LazyRows(Sequence[tuple[str, ...]]):
    """For a table so long that only the rows in view should be written."""

    def __init__(self, keys: Sequence[int], write: Callable[[int], tuple[str, ...]]) -> None:
        self._keys, self._write = keys, write

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, at: Any) -> Any:
        return [self._write(key) for key in self._keys[at]] if isinstance(at, slice) else self._write(self._keys[at])
