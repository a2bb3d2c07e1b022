"""Which rows are of one subject, and which of those are replicates, to be averaged."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from bayesgui._core.arrays import Indices
from bayesgui._study.specimens import NO_CLASS, Specimens, Texts

STEM = " stem"  # appended to an id column's name, to name those ids without their replicate endings
ALIKE = "Group of alike rows"  # the column that names subjects which only their values show


def subject_names(specimens: Specimens, columns: Sequence[str]) -> list[tuple[str, ...]]:
    """Each row's subject, as its cells in `columns`; empty if any of them is blank."""
    texts = zip(*(specimens.text(name).tolist() for name in columns), strict=True) if columns else [()] * len(specimens)
    return [tuple(map(str.casefold, each)) if each and all(each) else () for each in texts]


def subject_numbers(specimens: Specimens, columns: Sequence[str]) -> Indices:
    return first_rows(subject_names(specimens, columns))


def recurs(specimens: Specimens, columns: Sequence[str]) -> bool:
    """Whether any two rows agree in these columns."""
    return len(np.unique(subject_numbers(specimens, columns))) < len(specimens)


def first_rows(subjects: Iterable[tuple[str, ...]]) -> Indices:
    """For each row, the first row of its subject. A row that names no subject is one by itself."""
    return first_occurrences(name or row for row, name in enumerate(subjects))


def first_replicate_rows(specimens: Specimens, subjects: Indices, sets: Indices, classes: Texts, ids: Texts) -> Indices:
    """For each row, the first of its replicates: the rows of one subject and class, in one of the `sets`.

    A row that is to be predicted has no class, but its table may have given one, in `classes`. Failing that, and where
    subjects come in pairs, such rows are replicates only if they share one of the `ids`.
    """
    labels = specimens.labels
    is_known = labels != NO_CLASS
    has_pairs = len(set(zip(subjects[is_known], labels[is_known], strict=True))) > len(set(subjects[is_known]))
    if not has_pairs and (is_named := ~is_known & (classes != "")).any():  # a record may give its class only once
        named = dict(zip(subjects[is_named].tolist(), classes[is_named].tolist(), strict=True))
        classes = np.where(is_named, classes, [named.get(subject, "") for subject in subjects.tolist()])
    occasions = np.where(is_known, "", np.where((classes == "") & has_pairs, ids, classes))
    is_alone = (specimens.exclusions != "") | (has_pairs & ~is_known & (occasions == ""))
    keys = zip(subjects.tolist(), labels.tolist(), sets.tolist(), occasions.tolist(), strict=True)
    return first_occurrences(row if is_alone[row] else key for row, key in enumerate(keys))


def first_occurrences(keys: Iterable[Hashable]) -> Indices:
    """For each key, the position at which it first occurs."""
    firsts: dict[Hashable, int] = {}
    return np.array([firsts.setdefault(key, position) for position, key in enumerate(keys)], int)
