"""What a lock stores: the classifier, its estimate as it stood, and the specimens that can never test it."""

from datetime import date

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._study.changing import Whole
from bayesgui._study.predictor import Predictor
from bayesgui._study.scorers import BeliefScorer
from bayesgui._study.stored import Stored


class StoredAssessment(Stored, frozen=True):
    loss: Matrix  # what was estimated, by true and predicted class
    model_only: LossEstimate
    checked: LossEstimate | None
    is_resampled: bool  # the features were chosen on the specimens, so only the checked estimate counts
    is_refitted: bool


class HeldOutScores(Stored, frozen=True):
    """What a classifier made of each specimen, each time that cross-validation held it out."""

    tested: Indices  # positions in the sample
    evidence: Vector  # for the positive class
    by_class: Matrix  # (classes, turns): the probabilities, or the scores if it has none
    has_probabilities: bool


class Resampling(Stored, frozen=True):
    """The outcome of one way to resample; see `OutOfFold`."""

    calls: Indices
    scores: Matrix
    fits: int
    by_repeat: Indices


class LockedClassifier(Stored, frozen=True):
    predictor: Predictor
    trained_on: tuple[Whole, ...]  # the keys of its sample, in which replicates count once
    prior: BeliefScorer
    assessments: tuple[StoredAssessment, ...]
    grey_zone: tuple[StoredAssessment, ...]  # of its two ends
    check: tuple[Resampling, HeldOutScores] | None  # the cross-validation that checked the estimate
    resamplings: dict[str, Resampling | str]  # any others by their scheme's name, or why one could not be done
    pilot_worth: float = 0.0
    fates: tuple[Whole, ...] = ()  # under follow-up, the class that each of its sample was counted in


class Lock(Stored, frozen=True):
    keys: tuple[Whole, ...]  # the specimens that it knew. Any others test it
    day: date
    classifier: LockedClassifier | None  # None in a variant of the study, such as a contrast, which fits its own
    methods: str = ""  # how it was fitted, where that differs from what the report describes
