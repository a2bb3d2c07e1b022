"""Numbers and lists as users read them."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._limits import LIMITS

SMALLEST_SHOWN = 0.001
_LEAST_DIGITS = 4
_journal_is_fine: ContextVar[bool | None] = ContextVar("journal_is_fine", default=None)


@contextmanager
def journal_style(is_fine: bool) -> Iterator[None]:
    """Write each quantity with one precision, as a paper does. Elsewhere a figure's own interval sets its digits."""
    token = _journal_is_fine.set(is_fine)
    try:
        yield
    finally:
        _journal_is_fine.reset(token)


def is_journal_style() -> bool:
    return _journal_is_fine.get() is not None


def extra_digits(is_narrow: bool) -> int:
    """1 if an estimate is to have a digit more than usual, and else 0."""
    return int(is_narrow if (is_fine := _journal_is_fine.get()) is None else is_fine)


def percent(share: float, decimals: int = 1) -> str:
    """Format an observed or chosen share, which may really be zero."""
    return f"{share:.{decimals}%}"


def given(share: float) -> str:
    """Format a share that the user has stated, with just the digits that they gave."""
    return f"{100 * share:g}%"


def estimated(share: float, decimals: int) -> str:
    """Format an estimated share, which is never shown as 0% or 100%."""
    if share < SMALLEST_SHOWN:
        return f"below {percent(SMALLEST_SHOWN)}"
    if share > 1 - SMALLEST_SHOWN:
        return f"above {percent(1 - SMALLEST_SHOWN)}"
    return percent(share, max(decimals, int(min(share, 1 - share) < 0.01)))


def error_text(loss: LossPosterior) -> str:
    return estimated(loss.mean, _decimals(loss.rms))


def rms_text(rms: float) -> str:
    return estimated(rms, 1 if rms >= 0.01 or is_journal_style() else 2)


def interval_text(loss: LossPosterior) -> str:
    return range_text(*loss.interval, _decimals(loss.rms))


def range_text(low: float, high: float, decimals: int = 0) -> str:
    if high < SMALLEST_SHOWN or low > 1 - SMALLEST_SHOWN:
        return estimated(high, decimals)
    return f"{100 * low:.{decimals}f}–{percent(high, decimals)}"


def cost_text(cost: LossPosterior) -> str:
    decimals = max(1 - math.floor(math.log10(max(cost.rms, 1e-4 * cost.largest))), 0)
    low, high = cost.interval
    return f"{cost.mean:.{decimals}f} ({low:.{decimals}f}–{high:.{decimals}f})"


def number(value: float, digits: int = 4) -> str:
    """Format a measurement, for reading rather than for computing."""
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"


def value_text(levels: Sequence[str], value: float, digits: int = 4) -> str:
    """A number; or, of an ordered feature, the level at that position or the two that it lies between."""
    if not levels:
        return number(value, digits)
    return "/".join(dict.fromkeys(levels[rounding(value)] for rounding in (math.floor, math.ceil)))


def number_within(value: float, tolerance: float) -> str:
    """Format a value with as many digits as it takes to be nearer than `tolerance`."""
    enough = (digits for digits in range(3, 16) if abs(float(f"{value:.{digits}g}") - value) < tolerance)
    return number(value, next(enough, 15))


def chance_text(chance: float, limit: float) -> str:
    """Format a probability, never rounding it onto the wrong side of `limit`."""
    decimals = next(
        (each for each in range(4) if (round(100 * chance, each) >= round(100 * limit, 9)) == (chance >= limit)), 4
    )
    return estimated(chance, decimals)


def journal_p(p: float) -> str:
    """Three decimals, which never round a p onto the other side of 0.05."""
    if not 0.001 <= p <= 0.999:
        return "< 0.001" if p < 0.001 else "> 0.999"
    return f"{min(p, 0.049) if p < 0.05 else p:.3f}"


def p_is(text: str) -> str:
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def p_text(p: float) -> str:
    if is_journal_style():
        return journal_p(p)
    return f"{p:#.2g}" if p >= 0.001 else f"{p:.0e}".replace("e-0", "e-") if p > 1e-300 else "< 1e-300"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith(("s", "ch")) else "s")


def by_class(class_names: Sequence[str], values: Sequence[object]) -> str:
    """Format one value for each class, readably even where the classes are called 1 and 2."""
    pairs = [
        f"{name}: {f'{value:,}' if isinstance(value, int) else value}"
        for name, value in zip(class_names, values, strict=True)
    ]
    return "; ".join(pairs)


@lru_cache(maxsize=LIMITS["columns"])  # each of many rules asks for every column's
def words(name: str) -> str:
    """Return "sample id" for "SampleID", "sample_id" and "Sample.Id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def listed(items: Sequence[str], most: int = 6) -> str:
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, length: int = 24) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _decimals(rms: float) -> int:
    return extra_digits(rms < 0.02)


def digits_for(low: float, high: float) -> int:
    """A number of significant digits that is ample to tell the values of this range apart."""
    shared = min(abs(low), abs(high)) / (high - low) if high > low else 0
    return min(_LEAST_DIGITS + max(math.floor(math.log10(shared or 1)), 0), 15)


def count_text(count: int, total: int) -> str:
    return f"{count:,} ({percent(count / total, 0)})" if total else "–"
