"""Which class a test is meant to detect, as far as the classes' names tell."""

import re
from collections.abc import Sequence

_CONTROL = re.compile(
    r"\b(controls?|ctrl?s?|ctls?|con|cont|kontrollen?|témoins?|hcs?|hds?|hvs?|ncs?|cn|healthy|normals?|benign"
    r"|neg|negatives?|placebo|vehicle|veh|sham|mock|naive|dmso|pbs|saline|wt|wild ?type|baseline|reference|adjacent"
    r"|free|good|favou?rable|surviv(ed|al|ors?|ing)|alive|living|recovered|remission|absent"
    r"|un(infected|treated|affected|exposed|stimulated))\b"
    r"|^(no|none|false|0|-|−)$|контрол|здоров|норма|对照|對照|対照|健康|正常"
)
_NEGATION = re.compile(r"^(non(?!e$)|not |no |without )")
_CASE = re.compile(
    r"\b(cases?|patients?|pos|positives?|diseased?|sick|ill|affected|infected|treated|cancer|tumou?rs?|malignant|poor"
    r"|died|dead|deaths?|deceased|relapsed?|present)\b|^(yes|true|\+)$"
)


def positive_position(class_names: Sequence[str], chosen: str | None) -> int:
    """The class that the user chose, or else the last of those named least like a control group."""
    return class_names.index(chosen) if chosen in class_names else _likeliest(class_names)[-1]


def is_guess(class_names: Sequence[str], chosen: str | None) -> bool:
    return chosen not in class_names and len(_likeliest(class_names)) > 1


def name_of_the_rest(class_names: Sequence[str], positive: str) -> str:
    """What to call all that is not positive."""
    others = [name for name in class_names if name != positive]
    return others[0] if len(others) == 1 else "the rest"


def _likeliest(class_names: Sequence[str]) -> list[int]:
    likenesses = list(map(_likeness_to_a_control, class_names))
    return [position for position, each in enumerate(likenesses) if each == min(likenesses)]


def _likeness_to_a_control(name: str) -> int:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\w)[-_. ]+(?=\w)|(?<=[a-zA-Z])(?=\d)", " ", name.strip()).casefold()
    if negation := _NEGATION.match(words):
        # "Non-tumour" is a control, if less surely than "control" is; "non-survivor" is not.
        return -1 if _CONTROL.search(words[negation.end() :]) else 1
    if _CONTROL.search(words):
        return 2
    return -1 if _CASE.search(words) else 0
