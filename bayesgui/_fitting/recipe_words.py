"""A study's recipes in words, for the window, the methods and whoever applies the rule."""

from collections.abc import Iterable, Iterator

from bayesgui._study import formula
from bayesgui._study.preparation import MOST_FILLED_IN, Normalisation
from bayesgui._study.study import Study
from bayesgui._wording import given, listed, number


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
    preparation, names = study.preparation, study.feature_names
    if preparation.missing_codes:
        codes = [
            number(code.value, 8)
            + (f" (in {listed([names[each] for each in code.features])})" if code.features else "")
            for code in preparation.missing_codes
        ]
        yield f"Values of {listed(codes, 20)} were taken as missing."
    if preparation.treats_limits:
        yield _limits(study)
    if normalisation := preparation.normalisation:
        yield _normalising(study, normalisation)
    if preparation.fills_in:
        yield (
            f"Where at most {given(MOST_FILLED_IN)} of a feature's values were missing, they were filled in with its "
            "median, whatever the class."
        )
    needed = set(features)
    for feature in sorted(preparation.formulas, reverse=True):
        needed.update(formula.inputs_of(preparation.formulas[feature]) if feature in needed else ())
    for feature in sorted(needed.intersection(preparation.formulas)):
        yield f"{names[feature]} was worked out as {formula.written(preparation.formulas[feature], names)}."
    if preparation.is_learnt:
        yield "What these steps take from other specimens was worked out again in every fold, from its training part."


def _limits(study: Study) -> str:
    quantities = {study.features[each].quantity for each in study.markers}
    ways = {
        "amount": "half the lowest amount seen, or the highest",
        "logarithm": "one below the lowest logarithm seen, or the highest",
        "ct": "one cycle after the latest Ct seen",
    }
    used = "; ".join(words for quantity, words in ways.items() if quantity in quantities) or ways["amount"]
    return f"A value beyond a detection limit took the number in its cell or, if there was none, {used}."


def _factor(study: Study, normalisation: Normalisation) -> str:
    if isinstance(by := normalisation.by, int):
        return study.features[by].name
    return "mean" if by == "sum" and normalisation.subtracts else by


def _normalising(study: Study, normalisation: Normalisation) -> str:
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
