"""Which of a sample sheet's ids each specimen has, though people spell them differently in the two places."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from bayesgui._formats.tables.vocabulary import folded, tidy

_WORD = re.compile(r"[^\W_]+")
_RUN = re.compile(r"\d{1,30}|[^\W\d_]+|\+|-$")
# What software adds: R's X before a digit, a raw file's extension, and the decimals of a whole number.
_ADDED = re.compile(r"^x(?=\d)|\.(raw|d|wiff|mzml|mzxml|cel|bam|fcs)(\.gz)?$|(?<=\d)[.,]0$")
_MOST_WORDS = 24


class Matches(NamedTuple):
    keys: dict[str, str]  # by the specimen's own id
    is_by_part: bool  # one holds the other

    @property
    def size(self) -> int:
        return len(set(self.keys.values()))


def match(ids: Iterable[str], keys: Iterable[str]) -> Matches:
    """Letter case, punctuation and leading zeros count only where they tell two ids apart."""
    ids, keys = [each for each in dict.fromkeys(ids) if each], [each for each in dict.fromkeys(keys) if each]
    found: dict[str, str] = {}
    for spelling in (tidy, folded, _skeleton):
        taken = set(found.values())
        free = _by_spelling([key for key in keys if key not in taken], spelling)
        own = _by_spelling([each for each in ids if each not in found], spelling)
        found |= {each: free[text] for text, each in own.items() if text in free}
    # A table may itself spell one id in two ways.
    by_case = _by_spelling(keys, folded)
    found |= {each: by_case[folded(each)] for each in ids if each not in found and folded(each) in by_case}
    whole = Matches(found, False)
    if whole.size >= 0.5 * min(len(ids), len(keys)):
        return whole
    holders = _contained(keys, ids)
    counts = Counter(holders.values())
    inverted = {each: key for key, each in holders.items() if counts[each] == 1}
    return max(whole, Matches(_contained(ids, keys), True), Matches(inverted, True), key=lambda each: each.size)


def around(text: str, key: str) -> tuple[str, str]:
    """What `text` has before and after `key`."""
    spans, words, wanted = [each.span() for each in _WORD.finditer(text)], _words(text), _words(key)
    for start in reversed(range(len(words) - len(wanted) + 1)):
        if wanted and words[start : start + len(wanted)] == wanted:
            return text[: spans[start][0]], text[spans[start + len(wanted) - 1][1] :]
    return "", ""


def _by_spelling(texts: list[str], spelling: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """Without the spellings that two of them share."""
    spelt = list(map(spelling, texts))
    counts = Counter(spelt)
    return {each: text for each, text in zip(spelt, texts, strict=True) if each and counts[each] == 1}


def _skeleton(text: str) -> tuple[str | int, ...]:
    return tuple(int(run) if run.isdecimal() else run for run in _RUN.findall(_ADDED.sub("", folded(text))))


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _contained(texts: list[str], parts: list[str]) -> dict[str, str]:
    """For each text, the longest part that it holds as whole words, so that H1 is not found in H10."""
    known = _by_spelling(parts, _words)
    lengths = sorted({len(each) for each in known if isinstance(each, tuple)}, reverse=True)
    found = {}
    for text in texts:
        words = _words(text)[:_MOST_WORDS]
        for length in lengths:
            runs = (words[start : start + length] for start in range(len(words) - length + 1))
            if held := {known[run] for run in runs if run in known}:
                if len(held) == 1:
                    found[text] = held.pop()
                break
    return found
