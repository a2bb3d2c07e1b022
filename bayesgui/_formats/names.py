"""Names as people type them again: in another letter case, or with blanks around them."""

from collections.abc import Sequence


def position_of_name(name: str, names: Sequence[str]) -> int | None:
    if name in names:
        return names.index(name)
    return next((index for index, each in enumerate(names) if each.casefold() == name.strip().casefold()), None)
