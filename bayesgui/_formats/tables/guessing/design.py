"""What a table says about how its specimens belong together: subjects, replicates and batches."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._errors import Advice, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.guessing.column_roles import ColumnRoles
from bayesgui._formats.tables.layouts import shape
from bayesgui._formats.tables.layouts.id_matching import disagreement, groups_of
from bayesgui._formats.tables.layouts.layout import Layout
from bayesgui._formats.tables.levels import clean_levels
from bayesgui._formats.tables.model import Notes, ReadOptions
from bayesgui._formats.tables.vocabulary import quoted_list, words
from bayesgui._limits import LIMITS
from bayesgui._study.assay_controls import is_assay_control
from bayesgui._study.records import Reading
from bayesgui._study.subjects import STEM, first_occurrences
from bayesgui._wording import counted

_REPLICATE = r"(?:r|rep|replicate|tech|t|w|well)?[-_ ]?(?P<replicate>\d{1,3}|[a-z])"
_ENDING = re.compile(rf"(?P<before>.+?)(?:[-_.,# ]+\(?|\(|(?<=\d)(?=[a-z]$)){_REPLICATE}\)?(?P<after>)", re.IGNORECASE)
_ELSEWHERE = (
    re.compile(rf"(?P<before>.+?)[-_. ]{_REPLICATE}(?P<after>[-_. ][^\W\d]\w*)", re.IGNORECASE),
    re.compile(rf"(?P<before>){_REPLICATE}[-_. ](?P<after>.+)", re.IGNORECASE),
)
_ROW_CHECK = re.compile("row check")  # SomaScan's
_FEW_REPLICATES = 12
_LEAST_SUBJECT_SHARE = 0.4  # the share of the markers' variance within the classes that lies between subjects
_MOST_COMPARED = 30  # markers, to see whether rows are alike


def stems_of(ids: Sequence[str], labels: Sequence[str | None], markers: Matrix) -> list[str] | None:
    """Each id without its replicate's number; None unless the stems seem to be subjects.

    Where the ids alone leave doubt, as with 2019-001 or 11_1_plasma, the rows of a stem must be alike too.
    """
    for pattern in (_ENDING, *_ELSEWHERE):
        stems, replicates = _split(ids, pattern)
        if not _numbering_restarts(stems, replicates, len(set(labels) - {None})):
            continue
        is_usual = max(map(len, replicates)) < 3 and np.bincount(first_occurrences(stems)).max() <= _FEW_REPLICATES
        has_one_class = len({pair for pair in zip(stems, labels, strict=True) if pair[1]}) <= len(set(stems))
        if (pattern is _ENDING and (is_usual or has_one_class)) or _cluster_by_stem(stems, labels, markers):
            return stems
    return None


def without_endings(ids: Sequence[str]) -> list[str]:
    """Strip replicate endings from ids, for a table too small to judge, where an earlier one had such endings."""
    return _split(ids, _ENDING)[0]


def _split(ids: Sequence[str], pattern: re.Pattern[str]) -> tuple[list[str], list[str]]:
    found = list(map(pattern.fullmatch, ids))
    stems = [each["before"] + each["after"] if each else name for each, name in zip(found, ids, strict=True)]
    return stems, [each["replicate"].lower() if each else "" for each in found]


def _numbering_restarts(stems: list[str], replicates: list[str], class_count: int) -> bool:
    """Whether the endings count from 1 within each stem: unlike KO_1 (a class) or 2024_17 (a running number)."""
    endings = defaultdict(set)
    for stem, replicate in zip(stems, replicates, strict=True):
        if stem:
            endings[stem].add(replicate.lstrip("0"))
    repeated = [each for each in endings.values() if len(each) > 1]
    from_the_first = sum(bool(each & {"", "1", "a"}) for each in repeated)
    return len(repeated) >= 2 and from_the_first >= 0.8 * len(repeated) and len(endings) >= 2 * max(class_count, 1)


def _cluster_by_stem(stems: list[str], labels: Sequence[str | None], markers: Matrix) -> bool:
    def variance_within(groups: Indices, values: Vector) -> float:
        groups = np.unique(groups, return_inverse=True)[1]
        means = np.bincount(groups, values) / np.bincount(groups)
        return float(((values - means[groups]) ** 2).sum() / max(len(values) - len(means), 1))

    subjects, classes, shares = first_occurrences(zip(stems, labels, strict=True)), first_occurrences(labels), []
    for column in markers.T:
        known = ~np.isnan(column)
        if known.any() and (total := variance_within(classes[known], column[known])):
            shares.append(1 - variance_within(subjects[known], column[known]) / total)
    return (
        bool(shares) and len(set(subjects.tolist())) < len(stems) and float(np.median(shares)) >= _LEAST_SUBJECT_SHARE
    )


@dataclass
class Grouping:
    """The class and any reason for exclusion of each row, and the columns that name subjects and batches."""

    labels: list[str | None]
    texts: dict[str, list[str]] = field(default_factory=dict)
    subject: tuple[str, ...] = ()
    suspected: tuple[str, ...] = ()
    batch: str = ""
    exclusions: list[str] = field(default_factory=list)

    def specimen_keys(self) -> list[Hashable]:
        """A key for each row, shared by the rows that will be averaged, or probably should be."""
        columns = [self.texts[name] for name in self.subject or self.suspected]
        keys = zip(self.labels, *columns, strict=True)
        return [key if columns and all(key[1:]) else row for row, key in enumerate(keys)]


def guess_grouping(
    layout: Layout, roles: ColumnRoles, markers: list[int], labels: list[str | None], options: ReadOptions, notes: Notes
) -> Grouping:
    table, like = _GroupingEvidence(layout, roles, markers, labels), options.like or Reading()
    given = table.merged_id() or layout.subject
    subject = table.stated_subject(options.subject, notes) or table.subject_like(options, notes) or given
    if record := table.record_column(subject):
        subject = subject or record
        labels = table.labels = _shared_labels(table.keys(record), labels)
        notes.append(f"The rows of each {quoted_list(record)} were joined, since only one of them gives the class.")
    elif table.merged_id():
        notes.append(f"Rows under one merged {quoted_list(given)} were taken as one subject.")
    suspected = table.suspected(subject) if options.subject is None and not like.is_of_separate_rows else ()
    batch = table.batch(options.batch, options.like_batch, notes)

    # A specimen that names no subject still has its own replicates.
    texts = {name: table.texts(name) for name in (*subject, *suspected, *filter(None, [batch]))}
    for name in {*subject, *suspected} - set(given) if given else ():
        texts[name] = [text or own for text, own in zip(texts[name], table.texts(given[0]), strict=True)]
    return Grouping(labels, texts, subject, suspected, batch, table.controls(notes))


def _shared_labels(keys: list[tuple[str, ...]], labels: list[str | None]) -> list[str | None]:
    known = defaultdict(set)
    for key, label in zip(keys, labels, strict=True):
        if label is not None and all(key):
            known[key].add(label)
    return [
        label or (min(known[key]) if len(known[key]) == 1 else None) for key, label in zip(keys, labels, strict=True)
    ]


class _GroupingEvidence:
    """The evidence in a table's names and cells about its subjects, batches and assay controls."""

    def __init__(self, layout: Layout, roles: ColumnRoles, markers: list[int], labels: list[str | None]) -> None:
        self._layout, self._roles, self._markers, self.labels = layout, roles, markers, labels
        # Whole numbers that only rise say nothing of subjects or controls.
        numbers = layout.body.by_point[:, roles.id_column or 0]
        is_serial = (np.diff(numbers, prepend=-np.inf) > 0).all() and (numbers == numbers.round()).all()
        self._id = "" if roles.id_column is None or is_serial else layout.names[roles.id_column]
        self._label = "" if roles.label is None else layout.names[roles.label]
        self._spare = sorted(set(range(len(layout.names))) - {roles.label, *roles.asked, *markers})
        self._texts: dict[str, list[str]] = {}

    def texts(self, name: str) -> list[str]:
        if name not in self._texts:
            if self._layout.has(name):
                cells = self._layout.body.cells[:, self._layout.find(name, Remedy.SUBJECT)].tolist()
                self._texts[name] = [level or "" for level in clean_levels(cells, name, [])]
            else:
                column = name.removesuffix(STEM)
                self._texts[name] = self._stems(column) or without_endings(self.texts(column))
        return self._texts[name]

    def _stems(self, name: str) -> list[str] | None:
        body, markers = self._layout.body, self._markers[:_MOST_COMPARED]
        return stems_of(self.texts(name), self.labels, np.fmin(body.by_point[:, markers], body.by_comma[:, markers]))

    def keys(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        return list(zip(*map(self.texts, names), strict=True))

    def _has(self, name: str) -> bool:
        return self._layout.has(name) or (name.endswith(STEM) and self._layout.has(name.removesuffix(STEM)))

    def _named(self, pattern: re.Pattern[str]) -> list[str]:
        return [self._layout.names[at] for at in self._layout.named(pattern, among=self._spare)]

    def _count(self, names: Sequence[str]) -> int:
        """The number of groups that these columns form. A row that leaves one of them blank counts by itself."""
        keys = self.keys(names) if names else [("",)] * len(self.labels)
        return len({key if all(key) else row for row, key in enumerate(keys)})

    def stated_subject(self, asked: tuple[str, ...] | None, notes: Notes) -> tuple[str, ...]:
        layout = self._layout
        if not asked:
            return ()
        names = tuple(
            name if self._has(name) and not layout.has(name) else layout.names[layout.find(name, Remedy.SUBJECT)]
            for name in dict.fromkeys(asked)
        )
        # Ids that never recur can only be meant without their endings.
        is_distinct = len(names) == 1 and self._count(names) == len(self.labels)
        if is_distinct and (stems := self._stems(names[0])):
            stem, example = next(pair for pair in zip(stems, self.texts(names[0]), strict=True) if pair[0] != pair[1])
            notes.append(f"The subject is {names[0]!r} without its ending: {stem!r} for {example!r}.")
            return (names[0] + STEM,)
        if self._count(names) == len(self.labels):
            notes.append(Advice(f"No two rows agree in {quoted_list(names)}, so none were averaged.", Remedy.SUBJECT))
        return names

    def subject_like(self, options: ReadOptions, notes: Notes) -> tuple[str, ...]:
        if options.subject is not None:
            return ()
        if all(map(self._has, options.like_subject)):
            return options.like_subject
        lacking = quoted_list([name for name in options.like_subject if not self._has(name)])
        if len(options.like_subject) == 1 and len(named := self._named(vocabulary.SUBJECT_NAME)) == 1:
            notes.append(
                Advice(f"{named[0]!r} was taken for {lacking}, which names the study's subjects.", Remedy.SUBJECT)
            )
            return (named[0],)
        notes.append(Advice(f"There is no column {lacking}, by which the study knows its subjects.", Remedy.SUBJECT))
        return ()

    def merged_id(self) -> tuple[str, ...]:
        layout = self._layout
        if layout.body.is_copy is None:
            return ()
        names = [*self._named(vocabulary.SUBJECT_NAME), *filter(None, [self._id]), *self._named(vocabulary.ID_NAME)]
        return tuple(name for name in names if layout.body.is_copy[:, layout.names.index(name)].any())[:1]

    def record_column(self, subject: tuple[str, ...]) -> tuple[str, ...]:
        """The columns that identify a record that runs over several rows, with its class in just one."""
        if None not in self.labels:
            return ()
        names = [*self._named(vocabulary.SUBJECT_NAME), *filter(None, [self._id])]
        for candidate in [subject] if subject else [(name,) for name in names]:
            keys = self.keys(candidate)
            sizes = Counter(key for key in keys if all(key))
            labelled = Counter(key for key, label in zip(keys, self.labels, strict=True) if label is not None)
            counts = [labelled[key] for key, size in sizes.items() if size > 1 and labelled[key]]
            if counts.count(1) >= max(0.8 * len(counts), 0.5 * len(labelled), 1):
                return candidate
        return ()

    def suspected(self, subject: tuple[str, ...]) -> tuple[str, ...]:
        """Columns that put the rows into fewer subjects than they are counted as."""
        named = self._named(vocabulary.SUBJECT_NAME)
        candidates: list[tuple[str, ...]] = [(name,) for name in named]
        if self._id and self._stems(self._id):
            candidates.append((self._id + STEM,))
        # A replicate's number starts afresh in each class, and names no one by itself.
        ids = (self._id,) if self._id and not vocabulary.is_bookkeeping(words(self._id)) else ()
        candidates += [self._layout.suspected, self._beside_replicates(), ids, self._crossed_with_a_series()]
        classes = len(set(self.labels) - {None})
        coarser = (each for each in candidates if each and classes < self._count(each) < self._count(subject))
        # One that does not yet recur is kept for when a later batch brings the same patient again.
        watched = tuple(name for name in named if name not in (self._id, *subject) and self._count([name]) > classes)
        return next(coarser, watched[:1])

    def _crossed_with_a_series(self) -> tuple[str, ...]:
        """A column of many names, each of one class, that has a row for each dose, say, whatever the two are called."""
        layout = self._layout
        if len(layout.names) > _MOST_COMPARED or self._roles.label is None:
            return ()
        names = [
            at for at in self._spare if not layout.is_numeric[at] and not vocabulary.is_bookkeeping(layout.words[at])
        ]
        for column in (
            at for at in names if LIMITS["classes"] < shape.distinct(layout.codes[at]) <= len(self.labels) / 2
        ):
            specimens = groups_of([layout.codes[column]])
            if not disagreement(layout.codes[self._roles.label], specimens) and any(
                shape.is_complete_crossing(specimens, layout.codes[other]) for other in range(len(layout.names))
            ):
                return (layout.names[column],)
        return ()

    def _beside_replicates(self) -> tuple[str, ...]:
        """The columns that together name the subject, if another column numbers the technical replicates."""
        layout, technical = self._layout, self._named(vocabulary.TECHNICAL_REPLICATE)
        biological = self._named(vocabulary.BIOLOGICAL_REPLICATE)
        # By itself, "replicate" as often means another animal.
        is_technical = technical and (biological or "tech" in technical[0].lower())
        if not is_technical or (self._id and self._count([self._id]) < len(self.labels)):
            return ()
        described = {self._label, *biological, *(layout.names[at] for at in self._roles.worded)} - {*technical}
        names = tuple(name for name in layout.names if name in described)
        is_whole = set(names) - {self._label} and self._count([*names, technical[0]]) == len(self.labels)
        return names if is_whole else ()

    def batch(self, asked: str | None, earlier: str, notes: Notes) -> str:
        layout = self._layout
        if asked is not None:
            return asked and layout.names[layout.find(asked, Remedy.BATCH)]
        if earlier and layout.has(earlier):
            return earlier
        named = self._named(vocabulary.BATCH_NAME)
        found = [name for name in named if 1 < len(set(self.texts(name)) - {""}) <= len(self.labels) / 2]
        if not found:  # a first plate, which later ones will join
            return next((name for name in named if len(set(self.texts(name)) - {""}) == 1), "")
        name = max(found, key=self._class_confounding)
        others = f"; it could also be {quoted_list([each for each in found if each != name])}" if found[1:] else ""
        notes.append(Advice(f"{name!r} was taken as the batch{others}.", Remedy.BATCH))
        return name

    def _class_confounding(self, name: str) -> float:
        """How far a batch column is confounded with class: the sum over rows of the chance that a batch-mate matches.

        Of several candidates, the one that could do most harm is taken as the batch.
        """
        sizes, cells = Counter(self.texts(name)), Counter(zip(self.texts(name), self.labels, strict=True))
        return sum(count * (count - 1) / max(sizes[batch] - 1, 1) for (batch, _), count in cells.items())

    def controls(self, notes: Notes) -> list[str]:
        """The reason to exclude each row that is a QC, a blank or a standard, unless its class already says so."""
        reasons = [""] * len(self.labels)
        for name in [*self._named(vocabulary.SAMPLE_TYPE_NAME), *filter(None, [self._id])]:
            marked = {text for text in set(self.texts(name)) if is_assay_control(text)}
            for row in np.flatnonzero(np.isin(self.texts(name), list(marked))).tolist() if marked else ():
                label = self.labels[row]
                if label is None or (name != self._id and not is_assay_control(label)):
                    reasons[row] = reasons[row] or f"its {name} is {self.texts(name)[row]}"
        for name in self._named(_ROW_CHECK):
            reasons = [
                reason or (f"its {name} is FLAG" if text == "FLAG" else "")
                for reason, text in zip(reasons, self.texts(name), strict=True)
            ]
        classes = set(self.labels) - {None}
        remaining = {label for label, reason in zip(self.labels, reasons, strict=True) if not reason} - {None}
        if len(remaining) < min(len(classes), 2):
            return [""] * len(reasons)
        if count := sum(map(bool, reasons)):
            kinds = quoted_list(sorted(set(reasons) - {""}), 3)
            notes.append(f"Excluded as QC, blank, standard or flagged: {counted(count, 'row')} ({kinds}).")
        return reasons
