"""A study's recipes in words, for the window, the methods and whoever applies the rule."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import structs

from bayesgui._fitting.matrix import raw_matrix_of
from bayesgui._study import detection, formula
from bayesgui._study.preparation import MOST_FILLED_IN, Normalisation
from bayesgui._study.study import Study
from bayesgui._wording import counted, given, listed, number

_MOST_LIMITS = 3  # that are quoted one by one


def title_of(study: Study, feature: int) -> str:
    """A feature's name, with what its measured values were normalised by."""
    name, normalisation = study.features[feature].name, study.preparation.normalisation
    if not normalisation or feature not in normalisation.markers:
        return name
    return f"{name} {'−' if normalisation.subtracts else '/'} {_factor(study, normalisation)}"


def definition_of(study: Study, feature: int) -> str:
    """How it follows from measured values; empty if it is one."""
    if text := study.preparation.formulas.get(feature):
        inputs = {each: definition_of(study, each) for each in formula.inputs_of(text)}
        return formula.written(text, study.feature_names, {each: words for each, words in inputs.items() if words})
    return title_of(study, feature) if study.preparation.is_normalised(feature) else ""


def steps_of(study: Study, features: Iterable[int]) -> Iterator[str]:
    """In the order in which they are done. Formulas are given only for `features`."""
    preparation, names, needed = study.preparation, study.feature_names, set(features)
    if preparation.missing_codes:
        codes = [
            number(code.value, 8)
            + (f" (in {listed([names[each] for each in code.features])})" if code.features else "")
            for code in preparation.missing_codes
        ]
        yield f"Values of {listed(codes, 20)} were taken as missing."
    if preparation.treats_limits:
        treated = _treated_cells(study, needed.union(study.used_features))
        yield _limits(treated)
        # A number in the cell takes nothing from other specimens.
        preparation = structs.replace(preparation, treats_limits=any(isinstance(taken, str) for _, taken in treated))
    if normalisation := preparation.normalisation:
        yield normalising_words(study, normalisation)
    if preparation.fills_in:
        yield (
            f"Where at most {given(MOST_FILLED_IN)} of a feature's values were missing, they were filled in with its "
            "median, whatever the class."
        )
    for feature in sorted(preparation.formulas, reverse=True):
        needed.update(formula.inputs_of(preparation.formulas[feature]) if feature in needed else ())
    for feature in sorted(needed.intersection(preparation.formulas)):
        yield f"{names[feature]} was worked out as {formula.written(preparation.formulas[feature], names)}."
    if preparation.is_learnt:
        yield "What these steps take from other specimens was worked out again in every fold, from its training part."


def limits_of(study: Study, features: Iterable[int]) -> str:
    """What the values of these that lie beyond a limit were taken as."""
    return _limits(_treated_cells(study, features))


def _treated_cells(study: Study, features: Iterable[int]) -> Counter[tuple[str, float | str]]:
    """By the cell's text and what it was taken as: its own number, or a stand-in in words."""
    specimens, raw, inputs = study.specimens, raw_matrix_of(study), set(study.inputs_of(features))
    rows = {key: row for row, key in enumerate(specimens.keys.tolist()) if not specimens.exclusions[row]}
    cells = Counter(
        (text, study.features[feature].quantity)
        for (key, feature), text in specimens.odd_cells.items()
        if feature in inputs and key in rows and math.isnan(raw[rows[key], feature])
    )
    treated = Counter[tuple[str, float | str]]()
    for (text, quantity), count in sorted(cells.items()):
        if (found := detection.beyond(text, quantity, study.reading.decimal)).is_treatable:
            has_number = math.isfinite(found.number)
            treated[text, found.number if has_number else detection.stand_in_words(found.side, quantity)] += count
    return treated


def _limits(treated: Counter[tuple[str, float | str]]) -> str:
    def clause(count: int, which: str, taken: float | str) -> str:
        words = taken if isinstance(taken, str) else number(taken, 8)
        return f"{counted(count, 'value')} {which} {'was' if count == 1 else 'were'} taken as {words}"

    if not treated:
        return "No value of the features in use lay beyond a detection limit."
    numbered = [cell for cell in treated if not isinstance(cell[1], str)]
    pooled = set(numbered) if len(numbered) > _MOST_LIMITS else set()
    clauses = [clause(count, f"of '{cell[0]}'", cell[1]) for cell, count in treated.items() if cell not in pooled]
    if pooled:
        clauses.append(
            clause(sum(treated[cell] for cell in pooled), f"such as '{numbered[0][0]}'", "the number in the cell")
        )
    return f"Beyond a detection limit, {listed(clauses, 12)}."


def _factor(study: Study, normalisation: Normalisation) -> str:
    if isinstance(by := normalisation.by, int):
        return study.features[by].name
    return "mean" if by == "sum" and normalisation.subtracts else by


def normalising_words(study: Study, normalisation: Normalisation) -> str:
    factor, count = _factor(study, normalisation), len(normalisation.markers)
    if isinstance(normalisation.by, int):
        what = f"its {factor}"
    elif factor == "quotient":
        kind = "median difference from" if normalisation.subtracts else "probabilistic quotient against"
        what = f"its {kind} the median specimen, over {count:,} markers"
    else:
        what = f"the {factor} of its {count:,} markers"
    if normalisation.subtracts:
        return f"The values being logarithms, each specimen was normalised by subtracting {what}."
    return f"Each specimen was normalised by dividing by {what}."
