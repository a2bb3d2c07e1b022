"""What the names of classes suggest: which is positive, which are one class spelt twice, and which are none."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

_CONTROL = re.compile(
    r"\b(controls?|ctrl?s?|ctls?|con|cont|kontrollen?|témoins?|hcs?|hds?|hvs?|ncs?|cn|healthy|normals?|benign"
    r"|neg|negatives?|placebo|vehicle|veh|sham|mock|naive|dmso|pbs|saline|wt|wild ?type|baseline|reference|adjacent"
    r"|free|good|favou?rable|surviv(ed|al|ors?|ing)|alive|living|recovered|remission|absent"
    r"|un(infected|treated|affected|exposed|stimulated))\b"
    r"|^(he|no|non|nein|none|false|0|-|−)$|контрол|здоров|норма|对照|對照|対照|健康|正常"
)
_NEGATION = re.compile(r"^(non(?!e?$)|not |no |without )")
_CASE = re.compile(
    r"\b(cases?|patients?|pos|positives?|diseased?|sick|ill|affected|infected|treated|cancer|tumou?rs?|malignant|poor"
    r"|died|dead|deaths?|deceased|relapsed?|present)\b|^(yes|true|\+)$"
)
_DISEASE = re.compile(
    r".* (cancer|disease|disorder|syndrome|infection|infarction|failure|sepsis|\w+(oma|emia|itis|osis|pathy))s?"
)
# Words of a control within the name of a disease, as in "culture-negative sepsis".
_QUALIFIER = re.compile(r"(?<=\w )(negative|neg|free|naive|wild ?type) (?=\w)|gram negative|normal pressure")
_UNKNOWN = re.compile(
    r"unk(n|nown)?|pending|awaiting.*|tb[acd]|unclear|uncertain|unclassified|undiagnosed|unconfirmed|undetermined"
    r"|not (yet )?(known|done|available|determined|tested|confirmed|recorded|diagnosed)|no (data|diagnosis|result)|\?+"
    r"|n/?k|indeterminate|equivocal|inconclusive|excluded|withdrawn|lost to follow ?up"
)
_SYNONYMS = (
    {"positive", "pos", "p", "+", "+ve", "1"},
    {"negative", "neg", "n", "-", "-ve", "0"},
    {"yes", "y", "1"},
    {"no", "n", "0"},
    {"control", "ctrl", "ctl"},
    {"healthy control", "hc"},
    {"wild type", "wt"},
    {"knockout", "ko"},
    {"male", "m"},
    {"female", "f"},
)
# A study may have healthy controls beside others.
_NEAR_SYNONYMS = ({"control", "ctrl", "ctl", "healthy control", "hc"}, {"healthy", "healthy control", "hc"})
_SHORTEST_ABBREVIATION, _SHORTEST_MISSPELT = 3, 5
# How much a name is like a control's. Only `_PERHAPS_CONTROL` leaves the choice a guess.
_LIKE_A_CASE, _NEUTRAL, _PERHAPS_CONTROL, _NEGATED_CASE, _LIKE_A_CONTROL = range(5)


def positive_position(class_names: Sequence[str], chosen: str | None) -> int:
    """The class that the user chose, or else the last of those named least like a control group."""
    return class_names.index(chosen) if chosen in class_names else _likeliest(class_names)[-1]


def is_guess(class_names: Sequence[str], chosen: str | None) -> bool:
    """Whether the positive class is only a guess: none was chosen, and the names do not settle it."""
    if chosen in class_names or len(class_names) < 2:
        return False
    least, following = sorted(_likeness_to_a_control(name, class_names) for name in class_names)[:2]
    return least == following or (least, following) == (_NEUTRAL, _PERHAPS_CONTROL)


def name_of_the_rest(class_names: Sequence[str], positive: str) -> str:
    """What to call all that is not positive."""
    others = [name for name in class_names if name != positive]
    return others[0] if len(others) == 1 else "the rest"


def means_unknown(name: str) -> bool:
    """Whether a label says that the class is not known, as "pending" does."""
    return bool(_UNKNOWN.fullmatch(_words(name)))


def lookalikes(class_names: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs that seem to be one class, abbreviated or misspelt."""
    return [pair for pair in combinations(class_names, 2) if _look_alike(*sorted(map(_words, pair), key=len))]


def are_synonyms(one: str, other: str) -> bool:
    """Whether two names surely mean the same, as "pos" and "Positive" or "F" and "female" do."""
    one, other = _words(one), _words(other)
    is_respaced = one.replace(" ", "") == other.replace(" ", "") and not one[-1:].isdigit()
    return is_respaced or any({one, other} <= synonyms for synonyms in _SYNONYMS)


def _look_alike(short: str, long: str) -> bool:
    if are_synonyms(short, long) or any({short, long} <= synonyms for synonyms in _NEAR_SYNONYMS):
        return True
    if len(short.split()) != len(long.split()):
        return False
    differing = [pair for pair in zip(short.split(), long.split(), strict=True) if pair[0] != pair[1]]
    if len(differing) != 1 or not "".join(differing[0]).isalpha():
        return False
    short, long = differing[0]
    if long.startswith(short) and len(short) >= _SHORTEST_ABBREVIATION:
        return bool(long.removeprefix(short).strip("ivxabc"))  # III and IIIA are two stages
    return len(short) >= _SHORTEST_MISSPELT and short[0] == long[0] and bool(_deletions(short) & _deletions(long))


def _deletions(word: str) -> set[str]:
    """The word and its one-letter deletions. Two words share one if a letter was dropped, doubled, changed or moved."""
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}


def _likeliest(class_names: Sequence[str]) -> list[int]:
    likenesses = [_likeness_to_a_control(name, class_names) for name in class_names]
    return [position for position, each in enumerate(likenesses) if each == min(likenesses)]


def _likeness_to_a_control(name: str, class_names: Sequence[str]) -> int:
    words = _words(name)
    if negation := _NEGATION.match(words):
        rest = words[negation.end() :].strip()
        if _CONTROL.match(rest):  # "non-survivor", but not "non-diarrhoeal control"
            return _LIKE_A_CASE
        if negation[0] != "non" or _CASE.match(rest):
            return _NEGATED_CASE
        if _DISEASE.fullmatch(rest):  # "non-Hodgkin lymphoma" names a disease; it does not deny one
            return _LIKE_A_CASE
        return _NEGATED_CASE if rest in map(_words, class_names) else _PERHAPS_CONTROL
    if _CONTROL.search(without := _QUALIFIER.sub("", words)):
        return _LIKE_A_CONTROL
    return _LIKE_A_CASE if _CASE.search(without) or _DISEASE.fullmatch(words) else _NEUTRAL


@lru_cache(1024)
def _words(name: str) -> str:
    return (
        re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\w)[-_. ]+(?=\w)|(?<=[a-zA-Z])(?=\d)", " ", name.strip())
        .casefold()
        .removesuffix(".")
    )
