"""What each column's numbers seem to be: amounts, logarithms, Ct values, or no marker at all."""

import math
import re
from collections.abc import Iterable

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.layout import Layout
from bayesgui._formats.tables.vocabulary import words
from bayesgui._study.detection import NO_CT
from bayesgui._study.preparation import Quantity
from bayesgui._study.study import Study

_CT = re.compile(r"\b(c[tqpт]|crt)\b")
_DELTA_CT = re.compile(r"(\b|^)(d{1,2}|δ{1,2}|delta) ?c[tq]\b")
_LOGARITHM = re.compile(r"\b(npx|ln|log ?(2|10)?)\b")
_BASES = {"npx": 2, "log2": 2, "log10": 10, "ln": math.e, "log": math.nan}
_ANY_HINT = re.compile(r"c[tqpтr]|npx|ln|log")  # quicker than those three, for thousands of genes
_EFFICIENCY = re.compile(r"^(e|eff)\b ?| (e|eff)$")
_CYCLES = 5, 50
_EFFICIENCIES = 1, 2.5


def quantity_named(name: str) -> Quantity | None:
    return _quantity_in(words(name))


def base_of_logarithms(*names: str) -> float:
    """As the first of `names` to speak of logarithms has it, or else 2, as in most assays. A bare "log" gives NaN."""
    found = (_LOGARITHM.search(words(name)) for name in names if _ANY_HINT.search(name.lower()))
    return next((_BASES[match[1].replace(" ", "")] for match in found if match), 2)


def _quantity_in(plain: str) -> Quantity | None:
    if plain.startswith("2 "):  # as in 2^-ddCt
        return None
    return "ct" if _CT.search(plain) or _DELTA_CT.search(plain) else "logarithm" if _LOGARITHM.search(plain) else None


def quantities_of(
    layout: Layout, columns: list[int], values: Matrix, odd: dict[tuple[int, int], str]
) -> list[Quantity]:
    """`values` and `odd` cells are by position in `columns`."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    is_cycles = ~(lowest < _CYCLES[0]) & ~(highest > _CYCLES[1])
    is_binary = (highest <= 2) & (highest - lowest == 1) & ~(values > np.floor(values)).any(axis=0)
    no_ct = {text for text in set(odd.values()) if NO_CT.fullmatch(text)}
    is_qpcr = any(is_cycles[place] for (_, place), text in odd.items() if text in no_ct)

    def quantity(place: int, column: int) -> Quantity:
        name = layout.names[column]
        if name in layout.markers:
            return layout.quantity or ("ct" if is_qpcr and is_cycles[place] else "amount")
        plain = layout.words[column]
        if layout.markers or name in layout.facts or vocabulary.is_no_marker(plain):
            return "other"
        if _ANY_HINT.search(plain):
            named = None if plain in ("cp", "crt") else _quantity_in(plain)  # alone, these are more often proteins
            if named == "logarithm" or _DELTA_CT.search(plain) or (named and is_cycles[place]):
                return named or "amount"
        return "ct" if is_qpcr and is_cycles[place] else "other" if is_binary[place] else layout.quantity or "amount"

    return [quantity(place, column) for place, column in enumerate(columns)]


def features_of_the_run(study: Study) -> set[int]:
    """Those that only say how the specimens were measured, unless they are in use or in a panel."""
    settings = study.settings
    genes = _genes_among(words(each.name) for each in study.features if each.quantity == "ct")
    found = {
        at
        for at, each in enumerate(study.features)
        if (each.quantity == "other" or each.categories)
        and (
            each.name in (*settings.subject_columns, settings.batch_column)
            or vocabulary.is_bookkeeping(words(each.name))
            or _EFFICIENCY.sub("", words(each.name)) in genes
        )
    }
    return found.difference(study.used_features, *(panel.features for panel in settings.panels))


def _genes_among(names: Iterable[str]) -> set[str]:
    return {" ".join(_CT.sub("", name).split()) for name in names if _CT.search(name)}


def efficiency_columns(layout: Layout, columns: list[int]) -> set[int]:
    """In a table of Ct values, those of each gene's amplification efficiency, which is about 2."""
    genes = _genes_among(layout.words)
    named = [at for at in columns if _EFFICIENCY.sub("", layout.words[at]) in genes] if genes else []
    values = np.fmin(layout.body.by_point[:, named], layout.body.by_comma[:, named])
    is_other = (values < _EFFICIENCIES[0]) | (values > _EFFICIENCIES[1])
    return {column for place, column in enumerate(named) if not is_other[:, place].any()}
