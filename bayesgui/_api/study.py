"""A study, as Python and the command line work with it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self, get_args

from bayesgui._analysis.locking import new_lock, with_lock
from bayesgui._analysis.pipeline import results_to_verdict
from bayesgui._api.analysis import Analysis
from bayesgui._api.later_tables import Predicted, predict_table, with_table
from bayesgui._api.opening import narrowed, study_of_table
from bayesgui._api.options import GROUPS, READING_KEYWORDS, Group, checked_options, remedy_names, with_options
from bayesgui._api.request import Request, pairs
from bayesgui._api.sources import Reader, Source
from bayesgui._editing.deciding import decided
from bayesgui._editing.examples import EXAMPLES, load_example
from bayesgui._editing.lock import Edit, apply, unlock
from bayesgui._errors import InputError, Remedy, advice_of, with_remedies
from bayesgui._export.calculator import export_calculator
from bayesgui._export.jobs import Progress
from bayesgui._export.numbers import export_numbers
from bayesgui._export.report import export_report
from bayesgui._formats.files import STUDY_SUFFIX
from bayesgui._formats.growing_sheet import KnownRows
from bayesgui._jobs import finished
from bayesgui._presenting.decisions import PYTHON_ANSWER, question_words
from bayesgui._presenting.interim_looks import looks_around_a_batch, record_look
from bayesgui._presenting.printed_summary import finding_lines
from bayesgui._presenting.table import with_nan
from bayesgui._reviewing import Unanswered
from bayesgui._storing.replacing import save_keeping_another
from bayesgui._storing.study_file import is_study_file, open_study, refuse_if_damaged
from bayesgui._study import column_edits, edits
from bayesgui._study.study import Study as Snapshot
from bayesgui._study.tries import with_try_counted
from bayesgui._wording import by_class, counted, listed

_Path = str | PathLike[str]
_CHOSEN_BEFOREHAND = "chosen_on_results", "no"


class Study:
    """Specimens, and every choice about them. It never changes: each method gives a new one.

    >>> from bayesgui import Study
    >>> study = Study.example("two-markers").with_options(cut_off="youden", classifiers=["lda"])
    >>> study.lock().predict({"mean radius": [11.0, 21.0], "mean texture": [17.0, 24.0]})["class"]
    ['benign', 'malignant']
    """

    _reader_type: ClassVar[type[Reader]] = Reader
    _remedies: ClassVar[Mapping[Remedy, str]] = {
        **remedy_names(lambda option: f"`{option.keyword}`"),
        Remedy.BINNED_MODEL: '`prior="binned"`',
        Remedy.UNLOCK: "`lock=False`",
        Remedy.KNOWN_ROWS: '`known_rows`, which is "update", "keep" or "repeat"',
    }

    @staticmethod
    def _answering(topic: str) -> str:
        return PYTHON_ANSWER.format(topic)

    def __init__(
        self,
        _snapshot: Snapshot,
        _notes: Sequence[str] = (),
        _made_of: Sequence[Any] = (),
        _files: set[bytes] | None = None,
    ) -> None:
        """Use `open`."""
        self._snapshot, self._notes = _snapshot, tuple(_notes)
        # While it is just a table with options: the table, and then each set of options, so that it can be read again.
        self._made_of = tuple(_made_of)
        # The fingerprint of each file that it was opened from or saved as. All that are made from it share this set.
        self._files = set() if _files is None else _files

    @classmethod
    def open(cls, source: Source, **options: Any) -> Self:
        """Open a saved study (.bayes), or make one of a table: a file, a data frame or a dictionary of columns.

        `options` are those of the command line; docs/python.md lists them.
        """
        if isinstance(source, str | PathLike) and is_study_file(Path(source)):
            return cls._saved(Path(source), may_lose_lock=options.get("lock") is False).with_options(**options)
        with cls._naming_remedies():
            options, reader = checked_options(options), cls._reader_type()
            study = cls(study_of_table(source, options, reader), reader.notes, (source, options))
        return study.lock() if options.get("lock") else study

    @classmethod
    def example(cls, name: str, **options: Any) -> Self:
        """One of the built-in examples, by its name on the command line."""
        if name not in EXAMPLES:
            raise InputError(f"There is no example '{name}'. Choose from {', '.join(EXAMPLES)}.")
        return cls(load_example(name)).with_options(**options)

    def with_options(self, **options: Any) -> Self:
        """The study with these options changed. None takes back one that can be left out, such as a cut-off."""
        with self._naming_remedies():
            options, reader = checked_options(options), self._reader_type()
            reading = {option.keyword for option in GROUPS[Group.READING]}.intersection(options)
            if reading and self._made_of:
                return self._read_again({key: options.pop(key) for key in reading}).with_options(**options)
            if reading - {"label"}:
                raise InputError("Options on how to read a table do not apply to a study or an example.")

            def edit(before: Snapshot) -> Snapshot:
                after = before
                if "label" in options and "test" not in options:  # whose column it would be
                    after = column_edits.set_role(after, [str(options["label"])], "class")
                after = narrowed(decided(with_options(after, Request(options, reader))), options, reader)
                if self._made_of:  # these options are as if given with the table
                    return after
                is_choosing = options.keys() & {"features", "derive"} and _CHOSEN_BEFOREHAND not in pairs(
                    options.get("answers")
                )
                return with_try_counted(before, edits.with_choice_counted(before, after) if is_choosing else after)

            snapshot = unlock(self._snapshot) if options.get("lock") is False else self._snapshot
            made_of = self._made_of and (*self._made_of, options)
            study = type(self)(
                apply(snapshot, edit) if options else snapshot, (*self._notes, *reader.notes), made_of, self._files
            )
            return study.lock() if options.get("lock") else study

    @property
    def notes(self) -> list[str]:
        """What the command line would have said of reading the tables."""
        return [str(with_remedies(note, self._remedies)) for note in self._notes]

    @property
    def is_locked(self) -> bool:
        return self._snapshot.lock is not None

    def lock(self) -> Self:
        """Store the headline classifier and its estimate. Specimens that are added later test it."""
        if self.is_locked:
            return self
        with self._naming_remedies():
            return self._edited(with_lock, *finished(new_lock(self._snapshot, date.today())))

    def unlock(self) -> Self:
        """Remove the lock, so that the specimens added since join the others."""
        return self._edited(unlock)

    def add(self, source: Source, *, known_rows: KnownRows | None = None, **options: Any) -> Self:
        """Add a new batch, or the new rows of a growing sheet, and record the look at them.

        Where specimens that the study has differ in the table, `known_rows` must say what to do: "update" them,
        "keep" them, or take every row as new ("repeat"). `options` say how to read the table.
        """
        return self._with_table(source, known_rows, options)._with_looks_since(self)

    def record_look(self) -> Self:
        """Keep today's date, size and verdict for the report."""
        return self._edited(record_look, finished(results_to_verdict(self._snapshot)), date.today())

    def analyze(self) -> Analysis:
        with self._naming_remedies():
            analysis = Analysis(self._snapshot)
        for line in finding_lines(analysis._with_extras(())):
            self._reader_type().alert(line)
        return analysis

    def predict(self, source: Source, **options: Any) -> dict[str, list[Any]]:
        """Call a table's specimens. Gives the columns "row", "id", "class", the probabilities, "missing",
        "measure_next" and "warning".
        """
        return with_nan(self._predicted(source, options).table.columns())

    def export(
        self,
        *,
        report: _Path | None = None,
        supplement: _Path | None = None,
        calculator: _Path | None = None,
        numbers: _Path | None = None,
        command: Sequence[str] = (),
    ) -> Self:
        """Write any of these files, as the flags of the same names do. `Analysis.save_figure` writes a figure.

        The supplement quotes any `command` as the way to get the same numbers.
        """
        with self._naming_remedies():
            if report or supplement:
                paths = [Path(path) if path else None for path in (report, supplement)]
                self._run(export_report(self._snapshot, paths[0], command, supplement=paths[1]))
            if calculator:
                self._run(export_calculator(self._snapshot, Path(calculator)))
            if numbers:
                sheet = "results" if Path(numbers).suffix.lower() == ".csv" else None
                self._run(export_numbers(self._snapshot, Path(numbers), sheet))
        return self

    def save(self, path: _Path) -> Self:
        """Write the study. Another study that stood at `path` is kept beside it, with a warning."""
        check_study_path(Path(path))
        written, message = save_keeping_another(self._snapshot, Path(path), frozenset(self._files))
        self._files.add(written)
        if message:
            self._reader_type().alert(f"Note: {message}")
        return self

    def __repr__(self) -> str:
        snapshot = self._snapshot
        names = snapshot.used_class_names
        counts = [count for count, group in zip(snapshot.class_counts, snapshot.classes, strict=True) if group.used]
        sizes = f"{counted(sum(counts), snapshot.unit)} ({by_class(names, counts)})"
        return f"<Study of {sizes}; {listed(snapshot.used_feature_names)}{'; locked' * self.is_locked}>"

    @classmethod
    def _saved(cls, path: Path, may_lose_lock: bool = False) -> Self:
        with cls._naming_remedies():
            opened = open_study(path)
            if not may_lose_lock:
                refuse_if_damaged(opened, path)
        for message in filter(None, (opened.notice, opened.damage)):
            cls._reader_type().alert(f"Note: {message}")
        return cls(opened.study, _files=set() if opened.damage else {opened.fingerprint})

    def _run(self, export: Iterator[Progress | None]) -> None:
        for warning in finished(export).warnings:
            self._reader_type().alert(warning)

    def _edited(self, edit: Edit, *arguments: Any, **options: Any) -> Self:
        return type(self)(apply(self._snapshot, edit, *arguments, **options), self._notes, _files=self._files)

    def _read_again(self, reading: Mapping[str, Any]) -> Self:
        source, first, *later = self._made_of
        study = self.open(source, **first | reading)
        for options in later:
            study = study.with_options(**options)
        return study

    def _with_table(self, source: Source, known_rows: KnownRows | None, options: Mapping[str, Any]) -> Self:
        with self._naming_remedies():
            if known_rows not in (None, *get_args(KnownRows)):
                raise InputError(f"known_rows must be one of {', '.join(get_args(KnownRows))}, not {known_rows!r}.")
            options, reader = (
                checked_options(options, (*READING_KEYWORDS, "positive_class", "answers")),
                self._reader_type(is_quiet=True),
            )
            snapshot = apply(self._snapshot, with_table, source, options, known_rows, reader)
        return type(self)(snapshot, (*self._notes, *reader.notes), _files=self._files)

    def _with_looks_since(self, before: "Study") -> Self:
        return self._edited(
            edits.record, looks=finished(looks_around_a_batch(before._snapshot, self._snapshot, date.today()))
        )

    def _predicted(self, source: Source, options: Mapping[str, Any]) -> Predicted:
        with self._naming_remedies():
            return predict_table(
                self._snapshot, source, checked_options(options, (*READING_KEYWORDS, "answers")), self._reader_type()
            )

    @classmethod
    @contextmanager
    def _naming_remedies(cls) -> Iterator[None]:
        """Add to an error's message the options that would answer it."""
        try:
            yield
        except Unanswered as error:
            raise InputError(question_words(error.questions, cls._remedies, cls._answering)) from None
        except InputError as error:
            raise InputError(str(with_remedies(advice_of(error), cls._remedies))) from None


def check_study_path(path: Path) -> None:
    if not is_study_file(path):
        raise InputError(f"{path} must end in {STUDY_SUFFIX}, so that it opens as a study.")
