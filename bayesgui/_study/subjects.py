"""Which rows are of one subject, and which of those are replicates, to be averaged."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from bayesgui._core.arrays import Indices, Mask
from bayesgui._study.specimens import NO_CLASS, Specimens


def subject_names(specimens: Specimens, columns: Sequence[str]) -> list[tuple[str, ...]]:
    """For each row; empty if it leaves any of the columns blank."""
    texts = zip(*(specimens.text(name).tolist() for name in columns), strict=True) if columns else [()] * len(specimens)
    return [tuple(map(str.casefold, each)) if each and all(each) else () for each in texts]


def subject_numbers(specimens: Specimens, columns: Sequence[str]) -> Indices:
    """For each row, the first row of its subject. A row that names no subject is one by itself."""
    if not columns:
        return np.arange(len(specimens))
    return first_alike(name or row for row, name in enumerate(subject_names(specimens, columns)))


def leading_rows(specimens: Specimens, subjects: Indices, is_later: Mask) -> Indices:
    """For each row, the first of its replicates: the rows of one subject and class, on one side of any lock."""
    labels = specimens.labels
    is_known = labels != NO_CLASS
    has_pairs = len(set(zip(subjects[is_known], labels[is_known], strict=True))) > len(set(subjects[is_known]))
    # Where subjects come in several classes, rows with no class need not be alike unless they share an id.
    apart = np.where(has_pairs & ~is_known, specimens.names, "")
    is_alone = (specimens.exclusions != "") | (has_pairs & ~is_known & (specimens.names == ""))
    keys = zip(subjects.tolist(), labels.tolist(), is_later.tolist(), apart.tolist(), strict=True)
    return first_alike(row if is_alone[row] else key for row, key in enumerate(keys))


def first_alike(keys: Iterable[Hashable]) -> Indices:
    """For each key, the position at which it first occurs."""
    firsts: dict[Hashable, int] = {}
    return np.array([firsts.setdefault(key, position) for position, key in enumerate(keys)], int)
