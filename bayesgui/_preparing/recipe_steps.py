"""Describes a study's preparation for the methods section: each step taken, and each feature's definition."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from bayesgui._numerals import numbers_among
from bayesgui._preparing.matrix import raw_matrix_of, recipes_of
from bayesgui._study import detection_limits, formula
from bayesgui._study.detection_limits import HIGH, LOW, BeyondLimit, odd_cells
from bayesgui._study.preparation import Normalisation
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed, number

_LONGEST_SPELT_OUT = 200  # characters


class RecipeStep(NamedTuple):
    """One thing that was done to the values. `_presenting/preparation_words.py` makes a sentence of it."""

    key: str
    facts: dict[str, Any]


def title_of(study: Study, feature: int) -> str:
    """A feature's name, with its unit or what its measured values were normalised by."""
    name, normalisation = study.features[feature].name, study.preparation.normalisation
    if not normalisation or feature not in normalisation.markers:
        unit = study.features[feature].shown_unit
        return f"{name} ({unit})" if unit else name
    return f"{name} {'−' if normalisation.subtracts else '/'} {divisor_name(study, normalisation)}"


def definition_of(study: Study, feature: int) -> str:
    """A feature's formula in terms of measured values; empty if it is one. Long definitions of inputs stay as names."""
    formulas, definitions = study.preparation.formulas, dict[int, str]()
    for each in sorted(formula.with_inputs([feature], formulas)):
        if each in formulas:
            short = {at: words for at, words in definitions.items() if len(words) <= _LONGEST_SPELT_OUT}
            definitions[each] = formula.written(formulas[each], study.feature_names, short)
        elif study.preparation.is_normalised(each):
            definitions[each] = title_of(study, each)
    return definitions.get(feature, "")


def steps_of(study: Study, features: Iterable[int]) -> Iterator[RecipeStep]:
    """The study's preparation steps, in the order in which they are done. Formulas are given only for `features`."""
    preparation, names, needed = study.preparation, study.feature_names, set(features)
    if preparation.missing_codes:
        codes = [
            number(code.value, 8)
            + (f" (in {listed([names[each] for each in code.features])})" if code.features else "")
            for code in preparation.missing_codes
        ]
        yield RecipeStep("missing codes", {"codes": listed(codes, 20)})
    yield from _substitutions(study)
    yield from _unseen_level_steps(study)
    if preparation.treats_limits:
        yield (step := limits_step(study, needed.union(study.used_features)))
        treated = step.facts["treated"]
        # A number in the cell takes nothing from other specimens.
        preparation = structs.replace(preparation, treats_limits=any(isinstance(taken, str) for _, taken in treated))
    if normalisation := preparation.normalisation:
        yield normalising_step(study, normalisation)
    if preparation.fills_in:
        yield _filling_in(study, needed)
    for feature in sorted(formula.with_inputs(needed, preparation.formulas).intersection(preparation.formulas)):
        written = formula.written(preparation.formulas[feature], names)
        yield RecipeStep("derived", {"name": names[feature], "formula": written})
    if preparation.is_learnt:
        yield RecipeStep("relearnt", {})


def limits_step(study: Study, features: Iterable[int]) -> RecipeStep:
    """The step that says what replaced the values of `features` that lie beyond a detection limit."""
    moves_limits = study.preparation.cell_rules.multiples != (1, 1)
    return RecipeStep("limits", {"treated": _treated_cells(study, features), "moves_limits": moves_limits})


def _substitutions(study: Study) -> Iterator[RecipeStep]:
    cells = [(cell.substitute, cell.feature) for cell in odd_cells(study) if cell.substitute]
    for each in study.preparation.substitutes:
        features = [feature for substitute, feature in cells if substitute == each]
        holding = np.isin(raw_matrix_of(study, features=each.features), numbers_among([each.text]))
        features += [each.features[column] for column in np.nonzero(holding)[1]]
        if features and [each.value] != numbers_among([each.text]):
            names = listed([study.features[feature].name for feature in sorted(set(features))])
            facts = {"text": each.text, "value": each.value, "cells": counted(len(features), "cell"), "names": names}
            yield RecipeStep("half of smallest" if each.value is None else "replaced", facts)


def _unseen_level_steps(study: Study) -> Iterator[RecipeStep]:
    """A step for each grade or titre in a later table that is none of an ordered feature's levels."""
    specimens, ordered = study.specimens, {at for at in study.used_features if study.features[at].kind == "ordered"}
    cells = {(feature, text): key for (key, feature), text in specimens.odd_cells.items() if feature in ordered}
    for (feature, text), key in cells.items():
        if not np.isnan(value := raw_matrix_of(study, [specimens.keys.searchsorted(key)], [feature]).item()):
            level = study.cell(key, feature, value)
            yield RecipeStep("unseen level", {"name": study.features[feature].name, "text": text, "level": level})


def _filling_in(study: Study, features: Iterable[int]) -> RecipeStep:
    inputs = sorted(formula.with_inputs(features, study.preparation.formulas) - study.preparation.formulas.keys())
    count = recipes_of(study).count_filled_in(np.flatnonzero(study.is_first_replicate), np.array(inputs, int))
    return RecipeStep("filled in", {"count": count})


def _treated_cells(study: Study, features: Iterable[int]) -> Counter[tuple[str, float | str]]:
    """Counts of the cells beyond a detection limit, by their text and its replacement: a number, or a description."""
    inputs, kept = set(study.inputs_of(features)), _kept_by_the_lock(study)
    cells = Counter(
        (
            text,
            study.features[feature].kind,
            meaning if math.isfinite(meaning.number) else kept.get((feature, meaning.side), meaning),
        )
        for row, feature, text, meaning, substitute in odd_cells(study)
        if feature in inputs and meaning.is_treatable and not substitute and not study.specimens.exclusions[row]
    )
    treated = Counter[tuple[str, float | str]]()
    for (text, kind, meaning), count in sorted(cells.items()):
        if math.isfinite(meaning.number):
            treated[text, meaning.number] += count
        else:
            treated[text, detection_limits.describe_substitution(meaning.side, kind)] += count
    return treated


def _kept_by_the_lock(study: Study) -> dict[tuple[int, int], BeyondLimit]:
    """By feature and side, each stand-in that a locked classifier stored and that the usual words do not describe."""
    if not study.locked:
        return {}
    inputs, kept = study.locked.predictor.inputs, dict[tuple[int, int], BeyondLimit]()
    features = study.positions_of(column.name for column in inputs.columns)
    for side, stored in ((LOW, inputs.learnt.below), (HIGH, inputs.learnt.above)):
        if (usual := recipes_of(study).substitutes.get(side)) is not None:
            differing = np.flatnonzero(np.isfinite(stored) & (stored != usual[features]))
            kept |= {(features[place], side): BeyondLimit(float(stored[place]), side) for place in differing}
    return kept


def divisor_name(study: Study, normalisation: Normalisation) -> str:
    if isinstance(by := normalisation.by, int):
        return study.features[by].name
    return "mean" if by == "sum" and normalisation.subtracts else by


def normalised_markers(study: Study) -> list[str]:
    """The names of the markers that a normalising sum, median or quotient is taken over."""
    normalisation = study.preparation.normalisation
    is_overall = normalisation and not isinstance(normalisation.by, int)
    return [study.features[each].name for each in normalisation.markers] if normalisation and is_overall else []


def normalising_step(study: Study, normalisation: Normalisation) -> RecipeStep:
    others = sorted(set(study.used_features) - {*normalisation.markers, *study.preparation.formulas})
    facts = {
        "normalisation": recipes_of(study).normalisation if normalisation.depth else normalisation,
        "divisor": divisor_name(study, normalisation),
        "markers": normalised_markers(study),
        "as_measured": [study.features[each].name for each in others],
    }
    return RecipeStep("normalised", facts)
