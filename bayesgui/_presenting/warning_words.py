"""Each finding and note in a sentence, and each finding in a clause that can go with a number."""

from collections.abc import Callable, Iterable
from typing import Any

from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.covariates import Balance
from bayesgui._errors import Advice, Remedy, remedies_of
from bayesgui._presenting.covariate_words import classes_differ_warning, confounded_warning, no_overlap_warning
from bayesgui._presenting.prior_words import PAPER_PRIOR_NOTE
from bayesgui._wording import counted, listed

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
_HEAVY_TAILS = "Extreme values of {names} are commoner than the model expects."


def _divisor_separates(divisor: str, auc: float, blamed: list[str]) -> str:
    owing = f", mostly through {listed(blamed)}" if blamed else ""
    return (
        f"The markers are normalised by {divisor}, which by itself tells the classes apart (AUC {auc:.2f}){owing}. "
        "Any marker then seems to, even pure noise."
    )


def _ties(most: int, piles: list[str], cause: str = "") -> str:
    up_to = "Up to " if len(piles) > 1 else ""
    return f"{up_to}{most} specimens share one extreme value{cause}: {listed(piles)}."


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
    "outcome_as_marker": Advice(
        "{name} is in the classifier, though it {seems}. If so, a new specimen will be called far less well.",
        Remedy.FEATURES,
        Remedy.ROLE,
    ),
    "divisor_separates": _divisor_separates,
    # The design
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
    "ties": lambda most, piles: f"{_ties(most, piles)} The model expects no such pile.",
    "ties/allowed": lambda most, piles: f"{_ties(most, piles, ', as at a detection limit')} {_ALLOWED_FOR}",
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
    "outliers": "Specimens far from their class: {specimens}. Check the values; exclude only for a known fault.",
    "dependent_feature": (
        "{name} follows almost exactly from {sources}, so it tells nothing new, and makes the weights of those "
        "features meaningless."
    ),
    # The values
    "left_out": (
        "{lacking:,} of {offered} lack a value and are left out, for want of {causes}. The result holds only for "
        "specimens that can be measured."
    ),
    "left_out/unequal": (
        "Missing values of {causes} leave out {own:,} of {size:,} '{name}', but only {rest:,} of {rest_size:,} others. "
        "The '{name}' that remain may not be typical, which would bias the result."
    ),
    "gaps_follow_class": (
        "Specimens of '{name}' lack {markers} more often than the others: {own} lack {worst}, against {rest}. The "
        "classifier takes no evidence from a gap. But those who were tested may not be typical of their class, and "
        "the accuracy holds only where specimens are tested as these were."
    ),
    "limits_ignored": Advice(
        "A value beyond a detection limit was passed over in {rows}. The other values alone lean away from that limit.",
        Remedy.LIMITS,
    ),
    # The validation
    "no_validation": "There is no validation. {problem}",
    "validation_repeats": "Left out of the validation, as training specimens or of their subjects: {count}.",
    "validation_overlap": (
        "Some validation specimens have the ids of training specimens: {names}. If they are the same specimens, "
        "measured again, the validation is optimistic."
    ),
    "validation_reused": (
        "{count:,} classifiers have been tried on the same validation specimens. The best of several is optimistic, "
        "so only new specimens can now test this one."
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


# What each finding says of a number, in words that follow "but". By key or else by code, the gravest first.
_CLAUSES: dict[str, str | Callable[..., str]] = {
    "outcome_as_marker": "{name} {seems}",
    "batch_is_class": "{column} nearly gives the class away",
    "confounded": lambda covariates, **_: f"the separation may come from {_names(covariates)}",
    "no_overlap": lambda covariates, **_: f"the classes hardly overlap in {_names(covariates)}",
    "few_specimens": "there are too few specimens",
    "prior_conflict": "the prior disagrees with the specimens",
    "cross_validation_differs": "checked against the specimens, the error is {checked}",
    "selection": "the features were chosen on these same specimens",
    "not_converged": "the classifier's fit did not converge",
    "no_signal": "there is no evidence that the markers tell the classes apart",
    "divisor_separates": "{divisor}, which the markers are normalised by, differs between the classes",
    "left_out/unequal": "missing values leave out far more '{name}' than others",
    "validation_reused": "{count:,} classifiers were tried on the same validation specimens",
    "validation_overlap": "some validation specimens have the ids of training ones",
    "validation_shift": "the markers have shifted in the validation specimens",
    "batch_effect": "in a new {column}, expect an error of {error}",
    "uneven_batches": "the classes are spread unevenly over {column}",
    "no_subject": "many rows name no subject",
    "rests_on_prior": "the estimate rests mostly on the prior",
    "paper_prior": "the prior is one that was made for simulations",
    "left_out": "{lacking:,} of {offered} were left out for want of a value",
    "gaps_follow_class": "values are missing by class",
    "limits_ignored": "values beyond a detection limit were passed over",
    "ties": "many specimens share one extreme value",
    "skewed": "the model ignores the skew of {names}",
    "heavy_tails": "the model ignores the extreme values of {names}",
    "cut_off_beyond": "every specimen is called {call}",
    "cut_off_unused": "the cut-off could not be used",
    "two_boundaries": "the classifier has {count} boundaries on {marker}",
    "poor_calibration": "the probabilities are {faults}",
    "no_validation": "there is no validation",
    "validation_level": "the validation specimens have a new category",
    "validation_class": "the test file's '{name}' were left out",
}


# Of a question that cannot be answered, as under a lock.
_OPEN_CLAUSES = {
    **dict.fromkeys(("repeated_subjects", "replicates", "new_replicates", "copies"), "some rows seem to repeat others"),
    **dict.fromkeys(("percentages", "two_units", "other_units"), "{names} may be in more than one unit"),
    **dict.fromkeys(("limits", "missing_code", "failed_replicates"), "some cells of {names} are no measurements"),
    **dict.fromkeys(("not_a_marker", "score_in_divisor", "count_column"), "{names} may be no marker"),
    **dict.fromkeys(("one_class_twice", "unknown_as_class"), "one of the classes may be none"),
    "divided_logarithms": "the values seem to be logarithms, and were divided",
}
_UNRELIABLE = ", so this cannot be relied on"


def _names(covariates: Iterable[Balance]) -> str:
    return listed([covariate.name for covariate in covariates], 3)


def findings_among(warnings: Iterable[StudyWarning]) -> list[StudyWarning]:
    """The findings, the gravest first."""

    def gravity(finding: StudyWarning) -> tuple[bool, bool, int]:
        place = -1 if _is_open(finding) else list(_CLAUSES).index(_clause_key(finding))
        return not finding.serious, bool(finding.part), place

    return sorted((warning for warning in warnings if warning.is_finding), key=gravity)


def with_finding(sentence: str, warnings: Iterable[StudyWarning]) -> str:
    """A sentence that gives a number, with the gravest finding in it."""
    if not (findings := findings_among(warnings)):
        return sentence
    gravest, more = findings[0], f" ({counted(len(findings) - 1, 'more finding')})" if findings[1:] else ""
    return f"{sentence.removesuffix('.')}; but {_clause_of(gravest)}{_UNRELIABLE * gravest.serious}{more}."


def findings_note(warnings: Iterable[StudyWarning]) -> str:
    """All the findings in a line, to go with a figure, a table or a prediction; empty if there are none."""
    if not (findings := findings_among(warnings)):
        return ""
    clauses = dict.fromkeys(
        _clause_of(finding) + (f" (in {finding.part})" if finding.part else "") for finding in findings
    )
    is_doubtful = any(finding.doubts_headline for finding in findings)
    return f"{'Not to be relied on' if is_doubtful else 'Caution'}: {'; '.join(clauses)}."


def _is_open(warning: StudyWarning) -> bool:
    return warning.key.endswith("/open")


def _clause_key(finding: StudyWarning) -> str:
    return finding.key if finding.key in _CLAUSES else finding.code


def _clause_of(finding: StudyWarning) -> str:
    if _is_open(finding):
        return _OPEN_CLAUSES[finding.code].format(names=listed(finding.facts["columns"], 3))
    wording = _CLAUSES[_clause_key(finding)]
    return wording(**finding.facts) if callable(wording) else wording.format(**finding.facts)


def message_of(warning: StudyWarning) -> Advice:
    """The warning's sentence, with its remedies: those of its wording, and any among its facts."""
    facts = warning.facts
    if _is_open(warning):
        return Advice(f"{facts['evidence']} {facts['question']}", *remedies_of(facts["evidence"]))
    wording = WARNINGS[warning.key]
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


def finding_line(finding: StudyWarning) -> Advice:
    return Advice.of("Serious finding: " if finding.serious else "Finding: ", message_of(finding))
