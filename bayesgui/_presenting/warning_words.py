"""Every warning's sentence, by the key that its check gives it."""

from collections.abc import Callable
from typing import Any

from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._errors import Advice, Remedy, remedies_of
from bayesgui._presenting.covariate_words import classes_differ_warning, confounded_warning, no_overlap_warning
from bayesgui._presenting.prior_words import PAPER_PRIOR_NOTE
from bayesgui._wording import listed

NO_GREY_ZONE = "There is no grey zone, as one cut-off already has both the sensitivity and the specificity asked for."
NOT_CONVERGED = "did not converge, so its boundary is not the best one. Lower its setting C."
_ALLOWED_FOR = "The estimate allows for that."
_CONFLICT = "The prior and the specimens disagree about {} of '{{name}}'. Check the prior's values and units."
_SELECTED = (
    "The features were chosen from {candidates:,} on these same specimens, so the model's own estimate of {own} is "
    "optimistic. "
)
_NO_SIGNAL = "These specimens give no evidence that the markers tell the classes apart at all."
_BOUNDARIES = "The classifier has {count} boundaries on {marker}: it calls a specimen '{name}' {where}. "
_DIVIDED = "The markers were normalised by dividing, but {}. Logarithms are normalised by subtracting."
_HEAVY_TAILS = "Extreme values of {names} are commoner than the model expects."
_NO_TEST = " The same specimens are no test, and make the validation optimistic."


def _divisor_separates(divisor: str, auc: float, blamed: list[str], names: str) -> str:
    owing = f", mostly through {listed(blamed)}" if blamed else ""
    return (
        f"The markers are normalised by {divisor}, which by itself tells the classes apart (AUC {auc:.2f}){owing}. "
        "Any marker then seems to, even pure noise."
    )


def _guessed_divisor(**facts: Any) -> str:
    guess = f"That {facts['names']} belongs among the markers is only a guess."
    return Advice(f"{_divisor_separates(**facts)} {guess}", Remedy.ROLE)


def _ties(most: int, piles: list[str]) -> str:
    up_to = "Up to " if len(piles) > 1 else ""
    return f"{up_to}{most} specimens share one extreme value, as at a detection limit: {listed(piles)}."


# A template for `str.format`, or a function, of the warning's facts.
WARNINGS: dict[str, str | Callable[..., str]] = {
    # The prior
    "few_specimens/bins": "{n} {unit}s are too few for {bins:,} bins. Use fewer bins or features.",
    "few_specimens/features": "{n} {unit}s are too few for {features}. Collect more, or use fewer features.",
    "few_specimens/class": (
        "'{name}' has only {have}, too few to show what that class is like. Each class needs at least {fewest}."
    ),
    "few_specimens/vague": "So vague a prior is too hopeful with {have} of '{name}' and {features}.",
    "poor_calibration": "The probabilities are {faults}. The calls and the AUC stand, but do not quote them as risks.",
    "no_grey_zone": NO_GREY_ZONE,
    "constant_feature": "Left out of the classifier, as the same in every specimen: {names}.",
    "paper_prior": PAPER_PRIOR_NOTE,
    "rests_on_prior": (
        "The prior is worth {worth} specimens, against {n:,} measured. So the estimate and the verdict rest mostly on "
        "the prior, and are only as good as it is."
    ),
    "prior_conflict/means": _CONFLICT.format("the typical values"),
    "prior_conflict/spread": _CONFLICT.format("the spread of {feature} among specimens"),
    # The classifier
    "not_converged": f"The classifier's fit {NOT_CONVERGED}",
    "cross_validation_differs": (
        "Checked against the specimens, the error is {checked}, far from the model's own estimate of {own}. The model "
        "or the prior may not suit these specimens."
    ),
    "selection": _SELECTED + "The headline comes from cross-validation that repeats the choice.",
    "selection/uncorrected": _SELECTED + "There are too few specimens to correct it by resampling.",
    "no_signal": _NO_SIGNAL,
    "no_signal/claimed": f"{_NO_SIGNAL} The estimate rests on the prior.",
    "two_boundaries": _BOUNDARIES + "If only one direction makes sense for this marker, use a single cut-off.",
    "two_boundaries/other class": _BOUNDARIES + "Check that this makes sense for the marker.",
    "cut_off_unused": "{problem} So the answer is given without a cut-off.",
    "cut_off_beyond": "The cut-off of {value} lies beyond all the specimens, so every one is called {call}.",
    "cut_off_beyond/level": "The cut-off lies beyond all the specimens, so every one is called {call}.",
    "cut_off_beyond/rate": (
        "No cut-off among the specimens gives a {rate} of {level}. It lies beyond them all, so every one is called "
        "{call}."
    ),
    # The columns and classes
    "one_class_twice": Advice(
        "'{rare}' and '{common}' seem to be one class, written in two ways, but they count as two.",
        Remedy.MERGE,
        Remedy.CLASSES,
    ),
    "unknown_as_class": Advice(
        "'{name}' counts as a class, though it seems to mean that the class is not known.", Remedy.CLASSES
    ),
    "guessed_class": Advice("That {name} holds the classes is a guess among several columns.", Remedy.LABEL),
    "count_column": Advice(
        "{name} seems to count the specimens that each row stands for, but each row is taken as one specimen until "
        "its role is count.",
        Remedy.ROLE,
    ),
    "outcome_as_marker": Advice(
        "{name} is named like an outcome. If it is known only after the class is, it will not be there for a new "
        "specimen, and understates the error.",
        Remedy.FEATURES,
        Remedy.ROLE,
    ),
    "guessed_kind": Advice("The result rests on a guess: that the values of {names} are {kind}.", Remedy.KIND),
    "divided_logarithms/logarithm": Advice(_DIVIDED.format("many are negative, as logarithms can be"), Remedy.KIND),
    "divided_logarithms/ct": Advice(_DIVIDED.format("they look like Ct values"), Remedy.KIND),
    "divisor_separates": _divisor_separates,
    "divisor_separates/guessed": _guessed_divisor,
    "score_in_divisor": Advice(
        "The markers are normalised by {divisor}, which takes in {names}. That looks like a score.", Remedy.ROLE
    ),
    # The design
    "repeated_subjects": Advice(
        "These {n:,} specimens seem to be of only {subjects:,} subjects, going by {columns}. Replicates and repeated "
        "samples are not independent, so every estimate looks surer than it is.",
        Remedy.SUBJECT,
    ),
    "no_subject": Advice(
        "No {columns} is given for {rows}. Each counts as a subject by itself, which is wrong if they are replicates.",
        Remedy.SUBJECT,
    ),
    "batch_is_class": Advice(
        "{column} nearly gives the class away ('{name}' in {column} {shares}). The markers may be telling the batches "
        "apart, and not the classes. No analysis can settle that: measure the classes together.",
        Remedy.BATCH,
    ),
    "uneven_batches": (
        "The classes are spread unevenly over the batches ('{name}' in {column} {shares}). A batch effect could pass "
        "for a marker."
    ),
    "batch_effect": (
        "With each {column} held out whole, the error is {error}, not {usual}. Expect that of a new batch; "
        "normalising may help."
    ),
    "repeated_ids": Advice(
        "Some ids occur more than once: {ids}. Replicates of one specimen are not independent; average them, or keep "
        "one of each.",
        Remedy.SUBJECT,
    ),
    "copies": (
        "{copies:,} of the {n:,} rows are exact copies of earlier ones, too many for chance. A copy is no new "
        "specimen, so every estimate looks surer than it is. Keep one of each."
    ),
    "ties": lambda most, piles: f"{_ties(most, piles)} The model expects no such pile.",
    "ties/allowed": lambda most, piles: f"{_ties(most, piles)} {_ALLOWED_FOR}",
    # The covariates
    "classes_differ": classes_differ_warning,
    "confounded": confounded_warning,
    "no_overlap": no_overlap_warning,
    "no_overlap/together": no_overlap_warning,
    # The distributions
    "skewed": "{names} {are} skewed, which the model ignores.",
    "skewed/allowed": "{names} {are} skewed. " + _ALLOWED_FOR,
    "skewed/try a log": "{names} {are} skewed. " + _ALLOWED_FOR + " A log scale may give a better boundary.",
    "heavy_tails": _HEAVY_TAILS,
    "heavy_tails/allowed": f"{_HEAVY_TAILS} {_ALLOWED_FOR}",
    "outliers": "Far from the rest of their class: {specimens}. Check the values; exclude only for a known fault.",
    "dependent_feature": (
        "{name} follows almost exactly from {sources}, so it tells nothing new, and makes the weights of those "
        "features meaningless."
    ),
    # The values
    "missing_code": Advice(
        "{code} stands in {cells} of {names}, far from the other values. It looks like a code for 'not measured', but "
        "counts as a measurement until it is declared missing.",
        Remedy.MISSING,
    ),
    "left_out": (
        "{lacking:,} of {offered} lack a value and are left out, for want of {causes}. The result holds only for "
        "specimens that can be measured."
    ),
    "left_out/unequal": (
        "Missing values of {causes} leave out {own:,} of {size:,} '{name}', but only {rest:,} of {rest_size:,} others. "
        "The '{name}' that remain may not be typical, which would bias the result."
    ),
    "limits_ignored": Advice(
        "A value beyond a detection limit was passed over in {rows}. An average or a sum of the other values alone "
        "leans away from that limit.",
        Remedy.LIMITS,
    ),
    "failed_replicates": (
        "In {rows}, {names} lies beyond a detection limit, though the replicates are far from it. If a well failed, "
        "the number that it was given drags the subject's average."
    ),
    # The validation
    "no_validation": "There is no validation. {problem}",
    "validation_overlap/file": "The test file is the very file that the classifier was fitted to." + _NO_TEST,
    "validation_overlap/subjects": "Some validation specimens are of training subjects: {names}." + _NO_TEST,
    "validation_overlap/ids": "Some validation specimens have the ids of training specimens: {names}." + _NO_TEST,
    "validation_overlap/values": (
        "{copies:,} of the {n:,} validation specimens have exactly the values of training ones." + _NO_TEST
    ),
    "validation_shift": (
        "Markers have shifted in the validation specimens: {shifts}. Check the units, the assay and the population; "
        "a threshold does not carry over a shift."
    ),
    "validation_level": (
        "A category that no training specimen had is found in {specimens}: {levels}. It counts as the training "
        "specimens' mix of categories. Check its spelling."
    ),
    "validation_class": Advice(
        "The study has no class '{name}', so {specimens} of the test file are left out.", Remedy.MERGE
    ),
}


def message_of(warning: StudyWarning) -> Advice:
    """The warning's sentence, with its remedies: those of its wording, and any among its facts."""
    wording, facts = WARNINGS[warning.key], warning.facts
    text = wording(**facts) if callable(wording) else Advice(wording.format(**facts), *remedies_of(wording))
    place = f"In {warning.part}: " if warning.part and not warning.code.startswith("validation_") else ""
    return Advice(place + text, *remedies_of(text), *facts.get("remedies", ()))


def warning_record(warning: StudyWarning, with_remedies: Callable[[str], str] = str) -> dict[str, Any]:
    remedy = warning.remedy.label if warning.remedy else None
    return {
        "code": warning.code,
        "message": str(with_remedies(message_of(warning))),
        "serious": warning.serious,
        "remedy": remedy,
        "about": warning.part or "the headline",
    }
