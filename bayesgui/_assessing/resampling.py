"""Resampling: the ways to split a sample, and what a classifier makes of the specimens that it was not fitted to."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector, random_stream
from bayesgui._core.belief import normalised_exp
from bayesgui._core.roc import with_sensitivity
from bayesgui._core.rules import best_class
from bayesgui._core.tempering import Tempering
from bayesgui._errors import InputError
from bayesgui._fitting.cut_off_classifier import FittedCutOff
from bayesgui._fitting.polynomials import needs_bend
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, tell_stage
from bayesgui._study.fitted import Fitted
from bayesgui._study.lock import HeldOutScores, LockedClassifier, Resampling
from bayesgui._study.scorers import Scorer
from bayesgui._study.settings import ClassifierName

# The subjects to fit to, with any repeats, and those to test on.
_Split: TypeAlias = tuple[Indices, Indices]
# Efron's .632 weights: the training error is about twice as optimistic as the held-out error is pessimistic.
TRAINING_WEIGHT = 0.368
_RESAMPLED_SPECIMENS = 200_000  # in all the resamples that repeat the choice of a cut-off
_MOST_VALUES_TO_KEEP_SPLITS = 1_000  # each cached split holds a copy of the values


@dataclass(frozen=True)
class Folds:
    count: int  # fewer, if a class has fewer subjects
    repeats: int = 1

    def splits(self, strata: Indices, seed: int) -> Iterable[_Split]:
        from sklearn.model_selection import RepeatedStratifiedKFold

        count = max(min(self.count, _smallest_class(strata), np.unique_counts(strata).counts.max()), 2)
        splitter = RepeatedStratifiedKFold(n_splits=count, n_repeats=self.repeats, random_state=seed % 2**32)
        with warnings.catch_warnings(action="ignore"):  # of a rare stratum, whose classes are in others too
            return list(splitter.split(strata, strata))


@dataclass(frozen=True)
class HoldOut:
    share: float

    def splits(self, strata: Indices, seed: int) -> Iterable[_Split]:
        from sklearn.model_selection import StratifiedShuffleSplit

        kinds = len(np.unique(strata))
        held = int(np.clip(np.ceil(self.share * len(strata)), kinds, len(strata) - kinds))
        training, testing = next(
            StratifiedShuffleSplit(1, test_size=held, random_state=seed % 2**32).split(strata, strata)
        )
        for kind in np.unique(strata):  # a rare class can be rounded out of either side
            training, testing = _with_one_of(kind, strata, training, testing)
            testing, training = _with_one_of(kind, strata, testing, training)
        return [(training, testing)]


@dataclass(frozen=True)
class LeaveOneOut:
    def splits(self, strata: Indices, seed: int) -> Iterable[_Split]:
        everyone = np.arange(len(strata))
        return ((np.delete(everyone, one), everyone[one : one + 1]) for one in everyone)


@dataclass(frozen=True)
class Bootstrap:
    count: int

    def splits(self, strata: Indices, seed: int) -> Iterable[_Split]:
        rng, members = random_stream(seed, "bootstrap"), [np.flatnonzero(strata == each) for each in np.unique(strata)]
        for _ in range(self.count):
            drawn = np.concatenate([rng.choice(group, len(group)) for group in members])
            yield drawn, np.setdiff1d(np.arange(len(strata)), drawn)


@dataclass(frozen=True)
class WholeGroups:
    groups: tuple[tuple[int, ...], ...]  # of subjects, such as those of one plate

    def splits(self, strata: Indices, seed: int) -> Iterable[_Split]:
        return ((np.setdiff1d(np.arange(len(strata)), group), np.array(group)) for group in self.groups)


Scheme: TypeAlias = Folds | HoldOut | LeaveOneOut | Bootstrap | WholeGroups


def name_of(scheme: Scheme) -> str:
    """What a lock files the scheme's outcome under."""
    return f"{type(scheme).__name__} {astuple(scheme)}"


def splits_of(sample: Sample, scheme: Scheme) -> Iterator[tuple[Indices, Indices]]:
    """The positions in the sample to fit to, and those to test on."""
    subjects = sample.subjects
    strata = np.zeros(subjects.max() + 1, int)  # for each subject, a bit for each of its classes
    np.bitwise_or.at(strata, subjects, 1 << sample.labels)
    for label, name in enumerate(sample.class_names):
        if np.count_nonzero(strata >> label & 1) < 2:
            raise InputError(f"It needs two specimens of every class, and '{name}' has one.")
    order = np.arange(len(strata)) if isinstance(scheme, LeaveOneOut | WholeGroups) else sample.dealing_order
    try:
        dealt = scheme.splits(strata[order], sample.study.settings.seed)
    except ValueError as error:
        raise InputError(f"These subjects are too few to be split: {error}") from None
    splits = ((order[training], order[testing]) for training, testing in dealt)
    if np.array_equal(subjects, np.arange(len(strata))):
        yield from splits
        return
    for training, testing in splits:
        times = np.bincount(training, minlength=len(strata))[subjects]
        yield np.repeat(np.arange(len(subjects)), times), np.flatnonzero(np.isin(subjects, testing))


def _with_one_of(kind: int, strata: Indices, side: Indices, other: Indices) -> _Split:
    if kind in strata[side]:
        return side, other
    moved = int(np.argmax(strata[other] == kind))
    return np.append(side, other[moved]), np.delete(other, moved)


def _smallest_class(strata: Indices) -> int:
    return min(int((strata >> label & 1).sum()) for label in range(int(strata.max()).bit_length()))


class Fold(NamedTuple):
    fitted: Fitted
    tested: Indices  # the held-out positions that it can call
    points: Matrix  # their values, on the fit's scale


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a sample to fit to, and others to try the fit on. Several classifiers can share one."""

    sample: Sample
    training: Indices
    testing: Indices

    def fold_of(self, name: ClassifierName) -> Fold:
        """Refit a classifier, learning everything again: features, scales, fences, prior and cut-off."""
        return Fold(self.part.fit(name), *self.tested)

    @cached_property
    def part(self) -> Sample:
        """The training specimens, as a sample by themselves."""
        return self.sample.part(self.training)

    @cached_property
    def tested(self) -> tuple[Indices, Matrix]:
        """The held-out positions that `part` can call, and their points on its scale."""
        points = self.part.values_of(self.sample.rows[self.testing])
        is_usable = self.part.recipes.are_usable(points)
        return self.testing[is_usable], self.part.model.scale.forward(points[is_usable])


Refit: TypeAlias = Callable[[Split], Fold]


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """A classifier's held-out predictions and scores, by specimen in the sample's order."""

    labels: Indices
    calls: Indices  # (specimens, classes): how often it was called each class while held out
    scores: Matrix  # (specimens, classes): the mean of its scores while held out; NaN if it never was
    fits: int
    by_repeat: Indices  # the confusion matrix of each run of `Folds`
    positive: int
    folds: Sequence[Fold] = ()  # kept only for `Folds`, as other schemes have hundreds
    stored_turns: HeldOutScores | None = None  # in place of the folds, under a lock
    calibrated_like: Scorer | None = None  # the classifier's own, if the folds were fitted without its calibration

    @classmethod
    def of_stored(cls, sample: Sample, stored: Resampling, turns: HeldOutScores | None = None) -> Self:
        return cls(
            sample.labels, stored.calls, stored.scores, stored.fits, stored.by_repeat, sample.positive, (), turns
        )

    @property
    def stored(self) -> Resampling:
        return Resampling(self.calls, self.scores, self.fits, self.by_repeat)

    @cached_property
    def turns(self) -> HeldOutScores:
        return self.stored_turns or HeldOutScores(
            tested=np.concatenate([fold.tested for fold in self.folds]),
            evidence=np.concatenate([fitted.evidence(points, self.positive) for fitted, _, points in self.folds]),
            by_class=np.hstack(self._by_class()),
            has_probabilities=self.folds[0].fitted.probabilities is not None,
        )

    def _by_class(self) -> list[Matrix]:
        """Each fold's probabilities or scores. They are calibrated on the other folds' specimens alone."""
        found = [(fitted.probabilities or fitted.scores)(points) for fitted, _, points in self.folds]
        if not (self.calibrated_like and self.calibrated_like.gives_log_probabilities):
            return found
        logs, bends = [np.log(np.maximum(chances, 1e-300)) for chances in found], needs_bend(self.calibrated_like)
        tested, pooled = np.concatenate([fold.tested for fold in self.folds]), np.hstack(logs)
        last_turns = len(tested) - 1 - np.unique(tested[::-1], return_index=True)[1]  # a specimen counts once
        others = (last_turns[~np.isin(tested[last_turns], fold.tested)] for fold in self.folds)
        return [
            normalised_exp(Tempering.fit(pooled[:, turns], self.labels[tested[turns]], bends)(own))
            for own, turns in zip(logs, others, strict=True)
        ]

    @property
    def confusion(self) -> Indices:
        """Counts by true class, then predicted class."""
        return np.array([self.calls[self.labels == label].sum(axis=0) for label in range(self.calls.shape[1])])


@dataclass(frozen=True, eq=False)
class Refittable:
    """A classifier with the sample that it was fitted to and, if it can be fitted again, the way to do that."""

    sample: Sample
    fitted: Fitted
    refit: Refit | None = None
    _out_of_fold: dict[Scheme, OutOfFold | InputError] = field(default_factory=dict)
    _splits: dict[Scheme, list[Split]] = field(default_factory=dict)
    locked: LockedClassifier | None = None  # has its estimates and held-out scores, so that it is never fitted again

    @classmethod
    def of(cls, sample: Sample, name: ClassifierName, fitted: Fitted | None = None) -> Self:
        if sample.locked and name == sample.locked.predictor.name:
            return cls(sample, sample.fit(name), locked=sample.locked)
        return cls(sample, fitted or sample.fit(name), partial(Split.fold_of, name=name))

    def rival(self, name: ClassifierName) -> Self:
        """Another classifier of the same sample, which takes over what was learnt in this one's folds."""
        return replace(self.of(self.sample, name), _splits=self._splits)

    def splits(self, scheme: Scheme) -> Iterable[Split]:
        fresh = (Split(self.sample, *positions) for positions in splits_of(self.sample, scheme))
        if not isinstance(scheme, Folds) or self.sample.points.size > _MOST_VALUES_TO_KEEP_SPLITS:
            return fresh
        if scheme not in self._splits:
            self._splits[scheme] = list(fresh)
        return self._splits[scheme]

    def without_refitting(self) -> Self:
        return type(self)(self.sample, self.fitted)

    @cached_property
    def confusion(self) -> Indices:
        """The confusion matrix on the training specimens."""
        return confusion_of(self.sample.labels, self.fitted.calls(self.sample.model.points), len(self.sample.classes))

    @cached_property
    def corrected_confusion(self) -> Matrix:
        """`confusion`, corrected for the optimism of choosing a cut-off on these same specimens."""
        sample, confusion = self.sample, self.confusion.astype(float)
        if not isinstance(self.fitted, FittedCutOff):
            return confusion
        chooser = self.fitted.chooser
        if (rule := sample.repeatable_cut_off) is not None:
            chooser = replace(chooser, aim=with_sensitivity(rule.level))
        scheme = Bootstrap(int(np.clip(_RESAMPLED_SPECIMENS // len(sample), 20, 200)))
        try:
            times = np.array([np.bincount(drawn, minlength=len(sample)) for drawn, _ in splits_of(sample, scheme)])
        except InputError:
            return confusion
        on_sensitivity, on_specificity = chooser.optimism(times.astype(float))
        counts, positive, others = confusion.sum(axis=1), sample.positive, np.arange(len(confusion)) != sample.positive
        for label, count in enumerate(counts):
            to = others if label == positive else ~others
            optimism = count * (on_sensitivity if label == positive else on_specificity)
            optimism = np.clip(optimism, -confusion[label, to].min() * to.sum(), confusion[label, label])
            confusion[label] += optimism * to / to.sum()
            confusion[label, label] -= optimism
        return confusion

    def out_of_fold(self, scheme: Scheme) -> Pausing[OutOfFold]:
        """The held-out predictions, cached by scheme. Raises `InputError` with the reason if there are none."""
        if self.locked:
            stored = self.locked.resamplings.get(name_of(scheme), "It would fit the locked classifier again.")
            if isinstance(stored, str):
                raise InputError(stored)
            return OutOfFold.of_stored(self.sample, stored)
        if self.refit is None:
            raise InputError("The classifier cannot be fitted again.")
        yield from resample_together([self], scheme)
        if isinstance(found := self._out_of_fold[scheme], InputError):
            raise found
        return found

    def resamplings(self) -> dict[str, Resampling | str]:
        """The outcome of each scheme so far, as a lock stores it."""
        return {
            name_of(scheme): str(found) if isinstance(found, InputError) else found.stored
            for scheme, found in self._out_of_fold.items()
        }


def resample_together(classifiers: Iterable[Refittable], scheme: Scheme) -> Pausing[None]:
    """Cache `out_of_fold` for several classifiers of one sample, which share all work but their own fitting."""
    tallies = {
        each: _Tally(each.sample, each.fitted, each.refit, scheme)
        for each in classifiers
        if each.refit and scheme not in each._out_of_fold
    }
    if not tallies:
        return
    try:
        splits = next(iter(tallies)).splits(scheme)
        for done, split in enumerate(splits, 1):
            for tally in tallies.values():
                if tally.failure is None:
                    yield
                    tally.add(split)
            if isinstance(splits, list):
                tell_stage(done / len(splits), "Checking on held-out specimens")
    except InputError as error:
        for tally in tallies.values():
            tally.failure = error
    for refittable, tally in tallies.items():
        refittable._out_of_fold[scheme] = tally.outcome()


class _Tally:
    """One classifier's held-out calls, split by split."""

    def __init__(self, sample: Sample, fitted: Fitted, refit: Refit, scheme: Scheme) -> None:
        self._labels, self._positive, self._refit, self._scheme = sample.labels, sample.positive, refit, scheme
        self._calls = np.zeros((len(sample), len(sample.classes)), int)
        self._totals, self._fits = np.zeros(self._calls.shape), 0
        self._folds: list[Fold] = []
        awaits_calibration = sample.needs_calibration and not sample.calibration_moves_calls
        self._calibrated_like = fitted.scorer if awaits_calibration else None
        self._confusions: list[Indices] = []
        self.failure: InputError | None = None

    def add(self, split: Split) -> None:
        try:
            fold = self._refit(split)
        except InputError as error:
            if not isinstance(self._scheme, Bootstrap):  # a resample may have too few distinct specimens
                self.failure = InputError(f"Too few specimens remain once some are held out. {error}")
            return
        self._fits += 1
        called = np.zeros(0, int)
        if len(fold.tested):
            called = best_class(scores := fold.fitted.scores(fold.points))
            self._calls[fold.tested, called] += 1
            self._totals[fold.tested] += scores.T
            if isinstance(self._scheme, Folds):
                self._folds.append(fold)
        self._confusions.append(confusion_of(self._labels[fold.tested], called, self._calls.shape[1]))

    def outcome(self) -> OutOfFold | InputError:
        if self.failure:
            return self.failure
        if isinstance(self._scheme, Bootstrap) and self._fits < self._scheme.count / 2:
            return InputError("Most resamples have too few distinct specimens to fit this classifier.")
        if not self._calls.any():
            return InputError("No held-out specimen had the chosen features.")
        times = self._calls.sum(axis=1, keepdims=True)
        scores = self._totals / np.where(times, times, np.nan)
        runs = np.split(np.array(self._confusions), self._scheme.repeats if isinstance(self._scheme, Folds) else 1)
        return OutOfFold(
            self._labels,
            self._calls,
            scores,
            self._fits,
            np.sum(runs, axis=1),
            self._positive,
            self._folds,
            None,
            self._calibrated_like,
        )


def confusion_of(labels: Indices, predicted: Indices, class_count: int) -> Indices:
    """Counts by true class, then predicted class."""
    return np.bincount(labels * class_count + predicted, minlength=class_count**2).reshape(class_count, -1)


def error_of(confusion: Matrix | Indices, shares: Vector) -> float:
    """Each class's error, weighted by how common the class is. Classes that were not tested do not count."""
    totals = confusion.sum(axis=1)
    tested = totals > 0
    return float(np.average(1 - confusion.diagonal()[tested] / totals[tested], weights=shares[tested]))
