"""What each column's numbers seem to be: amounts, logarithms, Ct values, or no marker at all."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._errors import Advice, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.layout import Layout
from bayesgui._formats.tables.quantity_names import ANY_HINT, CT, DELTA_CT, quantity_named
from bayesgui._formats.tables.vocabulary import quoted_list, words
from bayesgui._study.detection import NO_CT
from bayesgui._study.preparation import Quantity
from bayesgui._study.study import Study

_EFFICIENCY = re.compile(r"^(e|eff)\b ?| (e|eff)$")
_UNIT = re.compile(r"[(\[].*([/%]|\b[cmnµμ]?[mgl]\b).*[)\]]|\b[a-zµμ]{1,4}/[a-zµμ]?l\b", re.IGNORECASE)
_CYCLES = 5, 50
_EFFICIENCIES = 1, 2.5


def quantities_of(
    layout: Layout, columns: list[int], values: Matrix, odd: dict[tuple[int, int], str]
) -> list[Quantity]:
    """`values` and `odd` cells are by position in `columns`."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    is_cycles = ~(lowest < _CYCLES[0]) & ~(highest > _CYCLES[1])
    is_whole = ~np.logical_or.reduce(values > np.floor(values))
    is_binary = (highest <= 2) & (highest - lowest == 1) & is_whole
    no_ct = {text for text in set(odd.values()) if NO_CT.fullmatch(text)}
    unamplified = {place for (_, place), text in odd.items() if text in no_ct and is_cycles[place]}
    # In a table that names its Ct columns as such, the others are something else.
    has_bare_genes = any(not CT.search(layout.words[columns[place]]) for place in unamplified)

    def named(place: int, name: str, plain: str) -> Quantity | None:
        found = None if plain in ("cp", "crt") else quantity_named(name)  # alone, these are more often proteins
        if found == "ct" and not (is_cycles[place] or DELTA_CT.search(plain)):
            return None
        # No natural logarithm is always whole: these are lymph nodes.
        return "amount" if found == "logarithm" and is_whole[place] and "ln" in plain.split() else found

    def quantity(place: int, column: int) -> Quantity:
        name = layout.names[column]
        if name in layout.markers:
            return layout.quantity or ("ct" if unamplified and is_cycles[place] else "amount")
        plain = layout.words[column]
        if layout.markers or name in layout.facts or vocabulary.is_no_marker(plain):
            return "other"
        if ANY_HINT.search(plain) and (found := named(place, name, plain)):
            return found
        is_like_a_gene = has_bare_genes and is_cycles[place] and not is_whole[place] and not _UNIT.search(name)
        if place in unamplified or is_like_a_gene:
            return "ct"
        return "other" if is_binary[place] else layout.quantity or "amount"

    return [quantity(place, column) for place, column in enumerate(columns)]


def notes_on_quantities(names: Sequence[str], quantities: Sequence[Quantity]) -> Iterator[Advice]:
    for quantity, kind in (("ct", "Ct values"), ("logarithm", "logarithms")):
        if found := [name for name, each in zip(names, quantities, strict=True) if each == quantity]:
            yield Advice(f"Unless stated otherwise, these are taken as {kind}: {quoted_list(found)}.", Remedy.QUANTITY)


def features_of_the_run(study: Study) -> set[int]:
    """Those that only say how the specimens were measured, unless they are in use or in a panel."""
    settings, normalisation = study.settings, study.preparation.normalisation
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
    if normalisation and isinstance(normalisation.by, int) and normalisation.by in normalisation.markers:
        found.add(normalisation.by)  # normalised by itself, it is the same in every specimen
    return found.difference(study.used_features, *(panel.features for panel in settings.panels))


def _genes_among(names: Iterable[str]) -> set[str]:
    return {" ".join(CT.sub("", name).split()) for name in names if CT.search(name)}


def efficiency_columns(layout: Layout, columns: list[int]) -> set[int]:
    """In a table of Ct values, those of each gene's amplification efficiency, which is about 2."""
    genes = _genes_among(layout.words)
    named = [at for at in columns if _EFFICIENCY.sub("", layout.words[at]) in genes] if genes else []
    values = np.fmin(layout.body.by_point[:, named], layout.body.by_comma[:, named])
    is_other = (values < _EFFICIENCIES[0]) | (values > _EFFICIENCIES[1])
    return {column for place, column in enumerate(named) if not is_other[:, place].any()}
