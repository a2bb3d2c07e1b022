"""How far an export has got."""

from typing import NamedTuple


class Progress(NamedTuple):
    share: float  # from 0 to 1
    text: str
    warnings: tuple[str, ...] = ()  # for the user; only the last, with a share of 1, has any
