"""What was decided for the user: each decision in a sentence, with the edit and the flags that reverse it."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bayesgui._analysis.results import Described, Results
from bayesgui._errors import Advice, Remedy, remedies_of, with_remedies
from bayesgui._preparing.matrix import FAILED_LIBRARY, eligible_rows, raw_matrix_of, recipes_of
from bayesgui._preparing.recipe_steps import limits_step
from bayesgui._presenting.gap_words import gaps_sentence
from bayesgui._presenting.preparation_words import preparation_sentences, rarefying_words, step_sentence
from bayesgui._reviewing.columns import LEAK_WORDS, title_of
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._reviewing.quality import imprecision_words
from bayesgui._reviewing.values import FAILED_REPLICATE
from bayesgui._study import class_edits, column_edits, edits, recipe_edits
from bayesgui._study.class_names import is_guess, positive_position
from bayesgui._study.columns import KIND_PLURALS, LEAKS, Column, Kind
from bayesgui._study.covariate_edits import covariate_names
from bayesgui._study.detection_limits import odd_cells
from bayesgui._study.records import Settled
from bayesgui._study.study import Study, cell_text
from bayesgui._wording import counted, listed

PYTHON_ANSWER = "`answers={{{!r}: 'yes'}}`"
_MOST_NAMED = 12
_MOST_CLASSES = 12
_FOR_DEPTH: dict[object, str] = {"sum": "its total", "quotient": "the median of its ratios to the typical specimen"}


class Decision(NamedTuple):
    code: str
    message: str
    undo: Fix
    flags: Sequence[str]  # that undo it on the command line

    @property
    def record(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "undo": shlex.join(self.flags)}


def decisions_of(study: Study, results: Described | None = None) -> list[Decision]:
    """The decisions that still stand; with `results`, also those that depend on which specimens are analysed."""
    by_code: dict[str, list[Settled]] = {}
    for record in study.settled:
        if record.is_decision and record.code in _LISTINGS:
            by_code.setdefault(record.code, []).append(record)
    made = (decision for code, records in by_code.items() for decision in _LISTINGS[code](study, records))
    return [*_guesses(study), *made, *_tries(study), *(decisions_in(results) if results else ())]


def question_words(questions: Sequence[Matter], remedies: Mapping[Remedy, str], answering: Callable[[str], str]) -> str:
    """The questions for a program. `answering` gives the way to say yes to a topic."""
    return " ".join(
        with_remedies(
            Advice(
                f"{matter.evidence} {matter.question} Answer with {answering(matter.topic)} "
                f"(“{matter.yes.label}”), or with no (“{matter.no.label}”).",
                *remedies_of(matter.evidence),
            ),
            remedies,
        )
        for matter in questions
    )


def other_steps(study: Study, results: Results) -> list[str]:
    """What else was done to the values, at the user's word or as a matter of course."""
    steps = preparation_sentences(results, {decision.code for decision in decisions_of(study)})
    return [*steps, gaps_sentence(results)] if results.gaps else steps


def what_was_done(study: Study, results: Results) -> list[str]:
    return [*(decision.message for decision in decisions_of(study, results)), *other_steps(study, results)]


def _guesses(study: Study) -> Iterator[Decision]:
    """What the table's reader chose, where another choice was open."""
    if not study.sources:
        return
    label = next((column for column in study.columns if column.name == study.reading.label), None)
    if label and label.doubt == "class" and (rival := _other_class_column(study)):
        undo = Fix(f"Use {rival}", partial(column_edits.set_role, names=[rival], role="class"))
        yield Decision("class_column", f"The classes were taken from {label.name}.", undo, ("--label", rival))
    if is_guess(names := study.used_class_names, study.settings.positive_class) and len(names) == 2:
        positive = positive_position(names, None)
        undo = Fix(f"Detect '{names[1 - positive]}'", partial(edits.configure, positive_class=names[1 - positive]))
        message = f"'{names[positive]}' was taken as the positive class."
        yield Decision("positive_class", message, undo, ("--positive", names[1 - positive]))
    batch = next((column for column in study.columns if column.name == study.settings.batch_column), None)
    if batch and batch.role_is_guessed and len(set(study.specimens.text(batch.name).tolist())) > 1:
        undo = Fix("It is no batch", partial(recipe_edits.set_batches, column=None))
        yield Decision("batch", f"{batch.name} was taken as the batch.", undo, ("--batch", "none"))
    inputs = (study.features[feature] for feature in study.inputs_of(study.used_features))
    doubted = [column for column in inputs if column.doubt == "scale"]
    for kind in dict.fromkeys(column.kind for column in doubted):
        names = [column.name for column in doubted if column.kind == kind]
        other: Kind = "ct" if kind == "amount" else "amount"
        undo = Fix(f"They are {KIND_PLURALS[other]}", partial(column_edits.set_kind, names=names, kind=other))
        flags = [word for name in names for word in ("--kind", name, other)]
        yield Decision("kind", f"The values of {listed(names)} were taken as {KIND_PLURALS[kind]}.", undo, flags)


def _tries(study: Study) -> Iterator[Decision]:
    if (selection := study.selection).looked_at and selection.is_learnt and not selection.select_top:
        message = (
            f"Using {listed(study.used_feature_names)} was counted as a choice among {len(selection.candidates):,} "
            "features, since results had been seen. The estimate allows for that."
        )
        undo = Fix("I chose them beforehand", partial(edits.set_ranking_guided, guided=False))
        yield Decision("chosen_on_results", message, undo, ("--answer", "chosen_on_results", "no"))


def decisions_in(results: Described) -> Iterator[Decision]:
    if names := results.unmeasured:
        message = f"Left out of the classifier, as one class has no value at all: {listed(names, _MOST_NAMED)}."
        undo = Fix("Use only complete specimens", partial(recipe_edits.set_recipes, complete_only=True))
        yield Decision("unmeasured", message, undo, ("--complete-only",))


def _other_class_column(study: Study) -> str:
    values = raw_matrix_of(study)
    for feature, column in enumerate(study.features):
        if column.role == "covariate" and 1 < len(np.unique(values[:, feature])) <= _MOST_CLASSES:
            return column.name
    return ""


def _spellings(study: Study, records: list[Settled]) -> Iterator[Decision]:
    for spelling, _ in (record.texts for record in records):
        if spelling not in study.class_names and (merged := study.position_of_class(spelling)) is not None:
            undo = Fix("They are two classes", partial(class_edits.split_spelling, spelling=spelling))
            message = f"'{spelling}' was taken as another spelling of '{study.class_names[merged]}'."
            yield Decision("one_class_twice", message, undo, ("--answer", "one_class_twice", "no"))


def _counts(study: Study, records: list[Settled]) -> Iterator[Decision]:
    if (name := study.reading.count_column) in records[0].columns:
        undo = Fix("It is a marker", partial(column_edits.set_role, names=[name], role="marker"))
        message = f"Each row was taken as so many specimens as {name} says."
        yield Decision("count_column", message, undo, ("--role", name, "marker"))


def _subjects(study: Study, records: list[Settled]) -> Iterator[Decision]:
    if any(record.columns == study.subject_columns for record in records):
        rows = study.replicate_rows(eligible_rows(study))
        counts = f"{len(rows):,} rows are of {counted(len(np.unique(study.subjects[rows])), 'subject')}"
        message = f"Rows with the same {listed(study.subject_columns)} were averaged within each class: {counts}."
        undo = Fix("They are separate subjects", partial(recipe_edits.set_subjects, columns=()))
        yield Decision("repeated_subjects", message, undo, ("--subject", "none"))


def _limits(study: Study, records: list[Settled]) -> Iterator[Decision]:
    if not study.preparation.treats_limits:
        return
    covariates = set(covariate_names(study))
    chosen = set(study.used_features).union(*(panel.features for panel in study.settings.panels))
    needed = {*study.inputs_of(chosen), *(at for at, name in enumerate(study.feature_names) if name in covariates)}
    treated = {cell.feature for cell in odd_cells(study) if cell.meaning.is_treatable and not cell.substitute} & needed
    if treated and (step := limits_step(study, treated)).facts["treated"]:
        names, sentence = [study.features[feature].name for feature in sorted(treated)], step_sentence(step)
        undo = Fix("Take them as missing", partial(recipe_edits.set_limits, are_treated=False))
        yield Decision("limits", f"In {listed(names)}, {sentence[0].lower()}{sentence[1:]}", undo, ("--no-limits",))


def _missing_codes(study: Study, records: list[Settled]) -> Iterator[Decision]:
    codes = study.preparation.missing_codes
    for text in dict.fromkeys(record.texts[0] for record in records):
        if features := [feature for code in codes if cell_text(code.value) == text for feature in code.features]:
            count = counted(int((raw_matrix_of(study, features=features) == float(text)).sum()), "value")
            names = listed([study.features[feature].name for feature in features])
            kept = [code for code in codes if cell_text(code.value) != text]
            undo = Fix(f"{text} is a real value", partial(recipe_edits.set_recipes, missing_codes=kept))
            message = f"In {names}, {count} of {text} lay far from the others, and were taken as not measured."
            yield Decision("missing_code", message, undo, ("--answer", text, "no") if kept else ("--missing", "none"))


def _failed_replicates(study: Study, records: list[Settled]) -> Iterator[Decision]:
    if keys := study.specimens.keys[study.specimens.exclusions == FAILED_REPLICATE].tolist():
        names = listed(list(dict.fromkeys(name for record in records for name in record.columns)))
        message = (
            f"In {counted(len(keys), 'row')}, {names} lay beyond a limit while the replicates were far from it. Those "
            "were left out as failed wells."
        )
        undo = Fix("Average them all", partial(edits.exclude, keys=keys, reason=""))
        yield Decision("failed_replicates", message, undo, ("--answer", "failed_replicates", "no"))


def _failed_libraries(study: Study, records: list[Settled]) -> Iterator[Decision]:
    if keys := study.specimens.keys[study.specimens.exclusions == FAILED_LIBRARY].tolist():
        message = f"Left out as failed libraries, with a sliver of the usual counts: {counted(len(keys), 'specimen')}."
        undo = Fix("Use them", partial(edits.exclude, keys=keys, reason=""))
        yield Decision("failed_libraries", message, undo, ("--answer", "failed_libraries", "no"))


def _raw_counts(study: Study, records: list[Settled]) -> Iterator[Decision]:
    if (normalisation := study.preparation.normalisation) and normalisation.by in _FOR_DEPTH:
        names = listed([study.features[feature].name for feature in normalisation.markers], 3)
        message = (
            f"{names} are counts at unequal depths, so each specimen was divided by {_FOR_DEPTH[normalisation.by]}."
        )
        undo = Fix("Use the counts as they are", partial(recipe_edits.normalise, by=None))
        yield Decision("raw_counts", message, undo, ("--normalise", "none"))


def _rarefied(study: Study, records: list[Settled]) -> Iterator[Decision]:
    if (normalisation := recipes_of(study).normalisation) and normalisation.depth:
        message = (
            f"One class was sequenced more deeply, which could pass for a difference. {rarefying_words(normalisation)}"
        )
        undo = Fix("Use every read", partial(recipe_edits.rarefy, depth=None))
        yield Decision("rarefied", message, undo, ("--rarefy", "none"))


def _imprecise(study: Study, records: list[Settled]) -> Iterator[Decision]:
    in_use = set(study.used_feature_names)
    if names := [name for name in records[0].columns if name not in in_use]:
        undo = Fix("Use them all the same", partial(column_edits.use_as_markers, names=names))
        yield Decision("imprecise_markers", imprecision_words(names), undo, ("--answer", "imprecise_markers", "no"))


def _leaks(study: Study, records: list[Settled]) -> Iterator[Decision]:
    names = {name for record in records for name in record.columns}
    for column in (column for column in study.features if column.name in names and column.role == "ignore"):
        for leak in (leak for leak in LEAKS if column.doubt == leak):
            message = f"{title_of(column)} {LEAK_WORDS[leak][0]}, so it is neither a marker nor a covariate."
            yield _about_columns("not_a_marker", message, [column])


def _not_in_use(study: Study, records: list[Settled]) -> Iterator[Decision]:
    names = set(records[0].columns) - {*study.used_feature_names, *study.subject_columns, study.settings.batch_column}
    columns = [column for column in study.features if column.name in names and column.role_is_guessed]
    reasons = {
        "covariate": "Not in the classifier, but adjusted for, as facts about the person or the specimen: {}.",
        "marker": "Not in the classifier, as ratings or as measured in too few specimens: {}.",
        "ignore": "Left out, as they seem to describe the run or the file: {}.",
    }
    # Categories such as sex could not have been markers, but they are adjusted for as the others are.
    categories = [column.name for column in study.features if column.role == "covariate" and not column.has_order]
    for role, reason in reasons.items():
        if own := [column for column in columns if column.role == role and column.doubt not in (*LEAKS, "count")]:
            named = [column.name for column in own] + categories * (role == "covariate")
            message = reason.format(listed(named, _MOST_NAMED))
            yield _about_columns(
                {"covariate": "covariates", "marker": "sparse_markers"}.get(role, "ignored"), message, own
            )


def _about_columns(code: str, message: str, columns: list[Column]) -> Decision:
    names = [column.name for column in columns]
    undo = Fix(
        f"Use {'them as markers' if names[1:] else 'it as a marker'}", partial(column_edits.use_as_markers, names=names)
    )
    return Decision(code, message, undo, [word for name in names for word in ("--role", name, "marker")])


_LISTINGS: dict[str, Callable[[Study, list[Settled]], Iterator[Decision]]] = {
    "one_class_twice": _spellings,
    "count_column": _counts,
    "repeated_subjects": _subjects,
    "limits": _limits,
    "missing_code": _missing_codes,
    "failed_replicates": _failed_replicates,
    "failed_libraries": _failed_libraries,
    "raw_counts": _raw_counts,
    "rarefied": _rarefied,
    "imprecise_markers": _imprecise,
    "not_a_marker": _leaks,
    "not_in_use": _not_in_use,
}
