"""Class names and category levels, with their spellings merged."""

import re
from collections import Counter, defaultdict

from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.vocabulary import folded, quoted_list, tidy

_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0+")
_GENOTYPE = re.compile(r"([A-Za-z])\1", re.IGNORECASE)  # AA, Aa and aa are three things
_NO_LEVEL = (vocabulary.MISSING - {"none"}) | {"", "#n/a"}  # "None" is a usual treatment


def clean_levels(cells: list[str], column: str, notes: list[str]) -> list[str | None]:
    """Return each cell's level under its commonest spelling, or None where it is missing."""
    counts = Counter(cells)
    spellings = defaultdict(list)
    for text, _ in counts.most_common():
        spellings[_key(text)].append(text)

    sizes = {key: sum(counts[text] for text in texts) for key, texts in spellings.items()}
    others = {texts[0]: sizes[key] for key, texts in spellings.items() if key not in _NO_LEVEL}
    missing = set(_NO_LEVEL)
    if "+" in others:
        missing -= {"-", "–"}
    if "NA" in counts and _na_is_a_level(counts["NA"], others):
        missing.remove("na")
        notes.append(f"In {column!r}, 'NA' was read as a name, not as missing.")
    elif "NA" in counts:
        notes.append(f"In {column!r}, 'NA' was read as missing.")

    level: dict[str, str | None] = dict.fromkeys(counts)
    for key, texts in spellings.items():
        if key not in missing:
            name = _plain(texts[0])
            level |= dict.fromkeys(texts, name)
            if len(set(map(tidy, texts))) > 1:
                notes.append(f"In {column!r}, the spellings {quoted_list(texts)} were merged as {name!r}.")
    return [level[text] for text in cells]


def _plain(text: str) -> str:
    text = tidy(text)
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text


def _key(text: str) -> str:
    if _GENOTYPE.fullmatch(text):
        return text
    key = folded(_plain(text))
    return key if key in _NO_LEVEL else key.removesuffix(".")


def _na_is_a_level(count: int, others: dict[str, int]) -> bool:
    """It is if there would otherwise be one level, or if it is as common as other codes of its kind."""
    if len(others) == 1:
        return not next(iter(others)).isdigit()
    codes = all(len(name) == 2 and name.isupper() for name in others)
    return bool(others) and codes and count >= min(others.values())
