"""Every way to split a sample.

Splits are of subjects, so one subject's rows never straddle one. They use the study's own seed, so that scikit-learn
can be given the same ones.
"""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from bayesgui._core.arrays import Indices, random_stream
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample

# The subjects to fit to, with any repeats, and those to test on.
_Split: TypeAlias = tuple[Indices, Indices]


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


def splits_of(sample: Sample, scheme: Scheme) -> Iterator[tuple[Indices, Indices]]:
    """The positions in the sample to fit to, and those to test on."""
    subjects = sample.subjects
    strata = np.zeros(subjects.max() + 1, int)  # for each subject, a bit for each of its classes
    np.bitwise_or.at(strata, subjects, 1 << sample.labels)
    for label, name in enumerate(sample.class_names):
        if np.count_nonzero(strata >> label & 1) < 2:
            raise InputError(f"It needs two specimens of every class, and '{name}' has one.")
    try:
        splits = scheme.splits(strata, sample.study.settings.seed)
    except ValueError as error:
        raise InputError(f"These subjects are too few to be split: {error}") from None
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
