"""What a flow diagram says, apart from its drawing, which is slow to import."""

from collections.abc import Sequence
from typing import NamedTuple


class Flow(NamedTuple):
    """Each box is a list of lines, of which the first is its title."""

    start: Sequence[str]
    left_out: Sequence[str]  # may be empty
    kept: Sequence[str]
    ends: tuple[Sequence[str], Sequence[str]]
