"""What was done with replicates, pairs, batches and recipes, in words."""

from collections import Counter
from collections.abc import Callable, Container, Iterator

from bayesgui._analysis.results import Results
from bayesgui._assessing.replicates_and_batches import ReplicateScatter
from bayesgui._preparing.recipe_steps import RecipeStep
from bayesgui._study.preparation import MOST_FILLED_IN, Normalisation
from bayesgui._wording import counted, given, listed, number, percent

_MOST_LIMITS = 3  # that are quoted one by one
_DECISIONS = {"limits": "limits", "missing codes": "missing_code", "normalised": "raw_counts"}  # by the step's key
MOST_MARKERS_NAMED = 12  # of a sum, in a sentence


def subject_sentences(results: Results) -> Iterator[str]:
    replicates, columns = results.replicates_and_batches, listed(results.replicates_and_batches.subject_columns)
    if replicates.rows > results.sample_size:
        yield (
            f"Rows with the same {columns}{' and class' if replicates.paired else ''} were averaged: "
            f"{replicates.rows:,} rows became {counted(results.sample_size, results.unit)}."
        )
    if replicates.scatter:
        yield f"Within a subject, the rows scatter with {listed(list(map(_scatter, replicates.scatter)), 12)}."
    if replicates.paired:
        yield (
            f"Of {counted(replicates.subjects, 'subject')}, {replicates.paired:,} came in more than one class. "
            f"Specimens with the same {columns} stayed together in every split. The AUCs' intervals and the p-values "
            "allow for the pairs; the interval of the overall error takes them as unpaired."
        )


def batch_sentences(results: Results) -> Iterator[str]:
    if batches := results.replicates_and_batches.batches:
        which = f"{counted(batches.count, 'batch')} ({batches.column})"
        if batches.error is None:
            yield f"The {which} could not be held out whole. {batches.problem}"
        else:
            yield f"With whole batches held out, the error over the {which} was {percent(batches.error, 0)}."


def preparation_sentences(results: Results, decided: Container[str] = ()) -> list[str]:
    """All that was done to the values, but for the `decided` steps, by their codes, which have their own sentences."""
    subjects = list(subject_sentences(results))
    is_averaged = results.replicates_and_batches.rows > results.sample_size
    steps = [step for step in results.replicates_and_batches.steps if _DECISIONS.get(step.key) not in decided]
    return [
        *subjects["repeated_subjects" in decided and is_averaged :],
        *map(step_sentence, steps),
        *batch_sentences(results),
    ]


def definition_sentence(results: Results) -> str:
    """What the rule's features stand for, for whoever applies it to measured values."""
    replicates = results.replicates_and_batches
    meanings = [f"{name} stands for {words}" for name, words in replicates.definitions.items()]
    sentences = [f"Here {listed(meanings, 4)}."] if meanings else []
    if replicates.rows > results.sample_size:
        sentences.append("A subject's replicates are averaged first.")
    return " ".join(sentences)


def _scatter(scatter: ReplicateScatter) -> str:
    cv = "" if scatter.cv is None else f" (CV {percent(scatter.cv, 0 if scatter.cv >= 0.1 else 1)})"
    return f"an SD of {number(scatter.sd, 2)}{cv} in {scatter.feature}"


def _limits(treated: Counter[tuple[str, float | str]], moves_limits: bool) -> str:
    def clause(count: int, which: str, taken: float | str) -> str:
        words = taken if isinstance(taken, str) else number(taken, 6)
        return f"{counted(count, 'value')} {which} {'was' if count == 1 else 'were'} taken as {words}"

    if not treated:
        return "No value of the features in use lay beyond a detection limit."
    numbered = [cell for cell in treated if not isinstance(cell[1], str)]
    is_moved = moves_limits and any(text[0] in "<>" for text, _ in numbered)
    pooled = set(numbered) if len(numbered) > _MOST_LIMITS else set()
    clauses = [clause(count, f"of '{cell[0]}'", cell[1]) for cell, count in treated.items() if cell not in pooled]
    if pooled:
        clauses.append(
            clause(
                sum(treated[cell] for cell in pooled),
                f"such as '{numbered[0][0]}'",
                "the number in the cell, or just beyond it after a < or >" if is_moved else "the number in the cell",
            )
        )
    return f"Beyond a detection limit, {listed(clauses, 12)}."


def _filled_in(count: int) -> str:
    rule = f"where at most {given(MOST_FILLED_IN)} of a feature's values were missing"
    if not count:
        return f"No value of the features in use was filled in, which was done only {rule}."
    verb = "was" if count == 1 else "were"
    done = f"{counted(count, 'missing value')} {verb} filled in with the feature's median, whatever the class."
    return f"{done} That was done only {rule}."


def _normalised(normalisation: Normalisation, divisor: str, markers: list[str], as_measured: list[str]) -> str:
    over = f"{len(normalisation.markers):,} markers ({listed(markers, MOST_MARKERS_NAMED)})"
    if isinstance(normalisation.by, int):
        what = f"its {divisor}"
    elif divisor == "quotient":
        kind = "median difference from" if normalisation.subtracts else "probabilistic quotient against"
        what = f"its {kind} the median specimen, over {over}"
    else:
        what = f"the {divisor} of its {over}"
    but = f". That left {listed(as_measured)} as measured" if as_measured else ""
    if normalisation.subtracts:
        return f"The values being logarithms, each specimen was normalised by subtracting {what}{but}."
    return f"{rarefying_words(normalisation)} Each specimen was normalised by dividing by {what}{but}.".lstrip()


def rarefying_words(normalisation: Normalisation) -> str:
    depth = normalisation.depth
    return f"Each specimen with over {depth:,} counts was rarefied to about that many." if depth else ""


# The sentence of each recipe step, by key, as a function of the step's facts.
_STEPS: dict[str, Callable[..., str]] = {
    "missing codes": "Values of {codes} were taken as missing.".format,
    "replaced": "'{text}' was replaced by {value:g} in {cells} of {names}.".format,
    "half of smallest": (
        "'{text}' was replaced by half of the feature's smallest positive value in {cells} of {names}.".format
    ),
    "unseen level": "In {name}, '{text}' is no level, and counted as {level}.".format,
    "limits": _limits,
    "normalised": _normalised,
    "filled in": _filled_in,
    "derived": "{name} was worked out as {formula}.".format,
    "relearnt": (
        "What these steps took from other specimens was worked out again in every fold, from its training part.".format
    ),
}


def step_sentence(step: RecipeStep) -> str:
    return _STEPS[step.key](**step.facts)


def step_sentences(results: Results) -> list[str]:
    return list(map(step_sentence, results.replicates_and_batches.steps))
