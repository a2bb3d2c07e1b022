"""What a heading says of its numbers: that they are Ct values, logarithms, or amounts after all."""

import math
import re

from bayesgui._formats.tables.vocabulary import words
from bayesgui._study.preparation import Quantity

# These are matched against `words(heading)`.
CT = re.compile(r"\b(c[tqpт]|crt)\b")
DELTA_CT = re.compile(r"\b(d{1,2}|δ{1,2}|delta) ?c[tq]\b")
ANY_HINT = re.compile(r"c[tqpтr]|npx|ln|log")  # quicker than the others, for thousands of genes
_LOGARITHM = re.compile(r"\b(log ?(?:2|10)(?!\d)|(?:npx|ln|log)\b)")
_BASES = {"npx": 2, "log2": 2, "log10": 10, "ln": math.e, "log": math.nan}
_RELATIVE = re.compile(r"^x?2 |\b(rq|fold)\b")  # R writes 2^-ddCt as X2..ddCt
_CLINICAL = re.compile(
    r"\b(count|number|score|size|ratio|status|stage|grade|diameter|volume|density|yield|pos(itive)?|examined|hu)\b"
)

# These need the heading's own signs and capitals.
_CYCLES = r"\(?([dδ∆] ?|delta ?)*c[tq]"
_ALONE = r"(?<![^\W_])(?<![-)\]])"  # not the end of a name such as CD40, IL-2 or IL6 (FAM)
_POWER = re.compile(rf"(\^|\*\*) ?[({{]? ?[-−–]? ?{_CYCLES}|{_ALONE}2 ?\(?[-−–⁻]{_CYCLES}", re.IGNORECASE)
_NEGATED = re.compile(
    rf"{_ALONE}([-−–]|(35|40|45) ?[-−–] ?|(neg(ative)?|minus)[ _.]?){_CYCLES}",
    re.IGNORECASE,
)
_NODES_OR_SCAN = re.compile(r"(?<![A-Za-z])(LN|CT)(?![A-Za-z])")


def quantity_named(heading: str) -> Quantity | None:
    """None if it does not say."""
    plain = words(heading)
    is_ct, is_logarithm = CT.search(plain) or DELTA_CT.search(plain), _LOGARITHM.search(plain)
    if _NODES_OR_SCAN.search(heading) and _CLINICAL.search(plain) and not DELTA_CT.search(plain):
        return "logarithm" if "log" in plain and is_logarithm else "amount"
    if is_ct and (_POWER.search(heading) or _RELATIVE.search(plain)):
        return "logarithm" if is_logarithm else "amount"
    if is_ct:
        # Turned round, as in 40 − Ct, it rises by one as the amount doubles.
        return "logarithm" if _NEGATED.search(heading) else "ct"
    return "logarithm" if is_logarithm else None


def base_of_logarithms(*headings: str) -> float:
    """As the first to speak of logarithms has it, or else 2, as in most assays. A bare "log" gives NaN."""
    found = (_LOGARITHM.search(words(each)) for each in headings if ANY_HINT.search(each.lower()))
    return next((_BASES[match[1].replace(" ", "")] for match in found if match), 2)
