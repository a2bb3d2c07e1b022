"""Class names and the levels of a column: their spellings merged, and any order that their words have."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.vocabulary import folded, quoted_list, tidy
from bayesgui._numerals import read_number

_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0+")
_GENOTYPE = re.compile(r"([A-Za-z])\1", re.IGNORECASE)  # AA, Aa and aa are three things
_BESIDE_NULL = re.compile(r"present|non.?null|active|wt|wild.?type|het\w*|functional|\+/[+-]", re.IGNORECASE)
_PLUSES = re.compile(r"[>≥]?=? ?(?:\(?(\+{1,4})\)?|([1-4]) ?\+|\+ ?([1-4]))")
_TITRE = re.compile(r"([<>≤≥]?=?) ?1 ?(?:[:/]|in) ?([1-9]\d{0,2}(?:[,. ]?\d{3}){0,2})")
_STAGE = re.compile(r"(?:(?:stage|grade|class) )?(0|iv|i{1,3})([a-c]\d?)?")
_NUMBERED = re.compile(r"(?:g|grade |stage |class )(\d)|(\d) ?[-–=:.)] ?[^\W\d].*")  # "G2", or "3 - suspicious"
_NEGATIVE = {
    "-ve",
    "neg.",
    "neg",
    "negative",
    "nil",
    "none",
    "absent",
    "normal",
    "0",
    "-",
    "–",
    "−",
    "(-)",
    "nr",
    "non-reactive",
}
_TRACE = {"trace", "tr", "scanty", "±", "+/-", "+-", "(±)", "(+/-)"}
_LADDERS = [
    [step.split("/") for step in ladder.split(", ")]
    for ladder in (
        "none/absent/no/normal, minimal/trace, mild/slight, moderate, marked, severe, very severe/critical",
        "negative/neg/none/absent, weak/weakly positive/weak positive, moderate/positive, strong/strongly positive",
        "negative/neg/nil/none, trace, small, moderate, large",
        "negative/neg/-ve/no/absent, equivocal/borderline/indeterminate/weak, positive/pos/+ve/yes/present",
        "none/negative, very low, low, medium/intermediate/moderate/normal, high, very high",
        "definitely normal, probably normal, questionable/equivocal, probably abnormal, definitely abnormal",
    )
]
_FEWEST_LEVELS, _MOST_READINGS, _STRAY_SHARE = 3, 8, 0.1
_NO_LEVEL = (vocabulary.MISSING - {"none"}) | {"", "#n/a"}  # "None" is a usual treatment

Scale: TypeAlias = Callable[[str], float | None]  # the rank of a text in lower case, if it is a step


def clean_levels(cells: list[str], column: str, notes: list[str]) -> list[str | None]:
    """Return each cell's level under its commonest spelling, or None where it is missing."""
    counts = Counter(cells)
    spellings = defaultdict(list)
    for text, _ in counts.most_common():
        spellings[_key(text)].append(text)

    sizes = {key: sum(counts[text] for text in texts) for key, texts in spellings.items()}
    others = {texts[0]: sizes[key] for key, texts in spellings.items() if key not in _NO_LEVEL}
    missing = set(_NO_LEVEL)
    if any(map(_PLUSES.fullmatch, others)):
        missing -= {"-", "–"}
    # A gene can be null. A database's NULL is in capitals, or rare, or stands beside a full set of other values.
    if sizes.get("null", 0) >= max(2, _STRAY_SHARE * len(cells)) and _null_is_a_genotype(spellings["null"], others):
        missing.remove("null")
        notes.append(f"In {column!r}, 'null' was read as a genotype, not as missing.")
    if "NA" in counts and _na_is_a_level(counts["NA"], others):
        missing.remove("na")
        notes.append(f"In {column!r}, 'NA' was read as a name, not as missing.")

    level: dict[str, str | None] = dict.fromkeys(counts)
    for key, texts in spellings.items():
        if key not in missing:
            name = _plain(texts[0])
            level |= dict.fromkeys(texts, name)
            if len(set(map(tidy, texts))) > 1:
                notes.append(f"In {column!r}, the spellings {quoted_list(texts)} were merged as {name!r}.")
    return [level[text] for text in cells]


def _null_is_a_genotype(spellings: list[str], others: Collection[str]) -> bool:
    is_the_only_other = len(others) == 1 and "NULL" not in spellings
    return is_the_only_other or (bool(others) and all(_BESIDE_NULL.fullmatch(other) for other in others))


class LevelOrder(NamedTuple):
    levels: tuple[str, ...]  # from the lowest up
    spellings: dict[str, str]  # the level of each text
    is_of_an_assay: bool  # titres or a dipstick's grades, which are markers wherever they stand


def order_of(cells: Sequence[str | None], fewest: int = _FEWEST_LEVELS) -> LevelOrder | None:
    """The order of the levels, if nearly all are steps of one known scale. Each step takes its commonest spelling."""
    counts = Counter(filter(None, cells))
    for rank_of in _SCALES:
        ranks = {text: rank for text, _ in counts.most_common() if (rank := rank_of(text.casefold())) is not None}
        if (
            len(set(ranks.values())) < fewest
            or sum(counts[text] for text in ranks) < (1 - _STRAY_SHARE) * counts.total()
        ):
            continue
        names = {rank: text for text, rank in reversed(ranks.items())}
        if rank_of is _reading_rank and not _is_like_a_dipstick(ranks):
            continue
        if rank_of is _titre_rank:
            if (steps := _dilutions([int(rank) for rank in names if rank and rank % 1 == 0])) is None:
                continue  # times of day, or fractions
            names = {step: f"1:{step}" for step in steps} | names
        elif rank_of is _grade_rank:  # a later table may have the grades between
            names = {step: f"{step}+" for step in range(1, int(max(names)))} | names
        spellings = {text: names[rank] for text, rank in ranks.items()}
        return LevelOrder(
            tuple(names[rank] for rank in sorted(names)),
            spellings,
            rank_of in (_grade_rank, _titre_rank, _reading_rank),
        )
    return None


def scale_of(levels: Sequence[str]) -> Scale | None:
    """The known scale on which these levels rise, which can then place others."""
    for rank_of in _SCALES:
        ranks = [rank for level in levels if (rank := rank_of(level.casefold())) is not None]
        if len(ranks) == len(levels) and all(lower < higher for lower, higher in pairwise(ranks)):
            return rank_of
    return None


def _grade_rank(text: str) -> float | None:
    if found := _PLUSES.fullmatch(text):
        return (len(found[1]) if found[1] else int(found[2] or found[3])) + _inequality_offset(text)
    return 0 if text in _NEGATIVE else 0.5 if text in _TRACE else None


def _titre_rank(text: str) -> float | None:
    if found := _TITRE.fullmatch(text):
        return int(re.sub(r"\D", "", found[2])) + _inequality_offset(text)
    return 0 if text in _NEGATIVE else None


def _reading_rank(text: str) -> float | None:
    """The rank of a reading on a dipstick, such as neg, trace, 30, 100 and 300."""
    if text in _NEGATIVE or text in _TRACE:
        return 0.5 if text in _TRACE else 0
    return (
        1 + value + _inequality_offset(text) / 1000 if (value := read_number(text.lstrip("<>≤≥= "), ".")) > 0 else None
    )


def _is_like_a_dipstick(ranks: dict[str, float]) -> bool:
    has_words = any(rank < 1 and text.isalpha() for text, rank in ranks.items())
    return has_words and len(ranks) <= _MOST_READINGS and all(rank < 1 or rank % 1 < 0.01 for rank in ranks.values())


def _inequality_offset(text: str) -> float:
    return 0 if text[1:2] == "=" else {"<": -0.5, ">": 0.5}.get(text[0], 0)


def _dilutions(seen: list[int]) -> list[int] | None:
    """The whole series that these are steps of, if they are twofold; None unless each divides the next."""
    seen = sorted(seen)
    if any(higher % lower for lower, higher in pairwise(seen)):
        return None
    doublings = [seen[0] * 2**step for step in range((seen[-1] // seen[0]).bit_length())] if seen else []
    return doublings if set(seen) <= set(doublings) else seen


def _stage_rank(text: str) -> float | None:
    if not (found := _STAGE.fullmatch(text)):
        return int(numbered[1] or numbered[2]) if (numbered := _NUMBERED.fullmatch(text)) else None
    return ["0", "i", "ii", "iii", "iv"].index(found[1]) + int((found[2] or "0").ljust(2, "0"), 36) / 36**2


def _ladder_rank(ladder: list[list[str]], text: str) -> float | None:
    return next((rank for rank, step in enumerate(ladder) if text in step), None)


_SCALES: list[Scale] = [
    _grade_rank,
    _titre_rank,
    _stage_rank,
    *(partial(_ladder_rank, each) for each in _LADDERS),
    _reading_rank,
]


def _plain(text: str) -> str:
    text = tidy(text)
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text


def _key(text: str) -> str:
    if _GENOTYPE.fullmatch(text):
        return text
    key = folded(_plain(text))
    return key if key in _NO_LEVEL else key.removesuffix(".")


def _na_is_a_level(count: int, others: dict[str, int]) -> bool:
    """Whether "NA" is a level: if there would otherwise be just one, or if it is as common as other such codes."""
    if len(others) == 1:
        return not next(iter(others)).isdigit()
    codes = all(len(name) == 2 and name.isupper() for name in others)
    return bool(others) and codes and count >= min(others.values())
