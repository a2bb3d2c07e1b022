"""What a heading says of its numbers: that they are Ct values, logarithms, or amounts after all."""

import re

from bayesgui._formats.tables.vocabulary import has_unit, words
from bayesgui._study.columns import Kind

# These are matched against `words(heading)`.
CT = re.compile(r"\b(c[tqpт]|crt)\b")
DELTA_CT = re.compile(r"\b(d{1,2}|δ{1,2}|delta) ?c[tq]\b")
ANY_HINT = re.compile(r"c[tqpтr]|npx|ln|log")  # quicker than the others, for thousands of genes
_LOGARITHM = re.compile(r"\b(log ?(?:2|10)(?!\d)|(?:npx|ln|log)\b)")
_KINDS: dict[str, Kind] = {"npx": "log2", "log2": "log2", "log10": "log10", "ln": "ln", "log": "log"}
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
_SIZE = re.compile(r"[(\[] ?([cmµμ]m[23²³]?|%|hu) ?[)\]]", re.IGNORECASE)


def kind_named(heading: str) -> Kind | None:
    """The kind that a heading states, or None. A unit outranks CT and LN, which name proteins too, but not log2."""
    plain = words(heading)
    is_ct, logarithm = CT.search(plain) or DELTA_CT.search(plain), logarithm_named(heading)
    is_clinical = _NODES_OR_SCAN.search(heading) and _CLINICAL.search(plain) and not DELTA_CT.search(plain)
    if is_clinical or has_unit(heading) or _SIZE.search(heading):
        is_surely_logged = (logarithm != "ln" and "npx" not in plain) or re.search(r"(?<![A-Za-z])[Ll]n", heading)
        return logarithm if logarithm and is_surely_logged else "amount"
    if is_ct and (_POWER.search(heading) or _RELATIVE.search(plain)):
        return logarithm or "amount"
    if is_ct:
        # Turned round, as in 40 − Ct, it rises by one as the amount doubles.
        return "log2" if _NEGATED.search(heading) else "ct"
    return "amount" if heading == "LN" else logarithm


def logarithm_named(heading: str) -> Kind | None:
    found = _LOGARITHM.search(words(heading))
    return _KINDS[found[1].replace(" ", "")] if found else None
