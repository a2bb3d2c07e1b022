"""The one way to learn how good a classifier is. The headline, history, forecast, planning and the API all use it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

import numpy as np

from bayesgui._assessing.resampling import Folds, OutOfFold, Trained
from bayesgui._core.arrays import Matrix, random_stream
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.estimation.refinement import DEFAULT_EFFORT, Effort, endless_refinement
from bayesgui._core.rules import error_loss
from bayesgui._errors import InputError
from bayesgui._jobs import Pausing

_CHECKING_FOLDS = 10
_SELECTION_FOLDS, _SELECTION_REPEATS = 5, 10
# Cross-validation that repeats a selection is about as noisy as an independent test set this much smaller.
_SELECTION_EFFICIENCY = 0.7


class Method(Enum):
    BAYESIAN = "Bayesian estimate"
    RESAMPLED = "cross-validation that repeats the choice of features"


@dataclass(frozen=True, eq=False)
class Assessment:
    method: Method
    estimate: LossEstimate  # the one to believe
    model_only: LossEstimate  # the paper's, which takes the model and the features as given


def assess(
    trained: Trained,
    loss: Matrix | None = None,
    effort: Effort = DEFAULT_EFFORT,
    rng: np.random.Generator | None = None,
) -> Iterator[Assessment | None]:
    """Ever finer assessments of `loss`, by default the error rate, until the caller has enough or `effort` is spent."""
    sample, posterior = trained.sample, trained.sample.model.posterior
    loss = error_loss(len(sample.classes)) if loss is None else loss
    rng = rng or random_stream(sample.study.settings.seed, "error")
    resampled = None
    if sample.ranks and (held_out := (yield from cross_validated(trained))):
        rates = held_out.confusion / np.maximum(held_out.confusion.sum(axis=1, keepdims=True), 1)
        counts = rates * sample.model.counts[:, None] * _SELECTION_EFFICIENCY
        resampled = LossEstimate.from_counts(counts, loss, posterior.class_probability, "resampling")
    for model_only in endless_refinement(posterior, trained.fitted.rule, rng, loss, trained.fitted.within(effort)):
        yield Assessment(Method.RESAMPLED if resampled else Method.BAYESIAN, resampled or model_only, model_only)


def assess_precisely(
    trained: Trained, loss: Matrix | None = None, effort: Effort = DEFAULT_EFFORT
) -> Iterator[Assessment | None]:
    """`assess`, until the precision that `effort` asks for."""
    for found in assess(trained, loss, effort):
        yield found
        if found and effort.is_met_by(found.model_only) and not effort.paper_pairs:
            return


def checking_folds(sample_size: int, is_selected: bool) -> Folds:
    """Large samples need no repeats to average out the choice of folds."""
    if is_selected:
        return Folds(_SELECTION_FOLDS, int(np.clip(2_000 // sample_size, 1, _SELECTION_REPEATS)))
    return Folds(_CHECKING_FOLDS)


def cross_validated(trained: Trained) -> Pausing[OutOfFold | None]:
    with suppress(InputError):  # too few specimens, which the warnings report
        return (yield from trained.out_of_fold(checking_folds(len(trained.sample), bool(trained.sample.ranks))))
    return None
