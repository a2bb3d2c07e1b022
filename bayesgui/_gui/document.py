"""The open study, its undo history, and what is selected in it."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bayesgui._core.arrays import Indices
from bayesgui._editing.lock import Edit, apply
from bayesgui._errors import InputError
from bayesgui._formats.files import readable
from bayesgui._study.study import Study
from bayesgui._study.tries import with_try_counted

_UNDO_STEPS = 500
_UNDO_BYTES = 2 * 10**9  # each step may hold its own copy of the values


class Document(QObject):
    changed = Signal()
    replaced = Signal()  # by another study altogether; `changed` follows
    selection_changed = Signal()
    active_class_changed = Signal()
    refused = Signal(str)
    noted = Signal(str)  # a message for the status bar

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.history.setUndoLimit(_UNDO_STEPS)
        self.study = Study.empty()
        self.path: Path | None = None
        self.name = "Untitled"
        self.selection: Indices = np.empty(0, int)
        self.active_class = 0
        self._gesture: object = None

    @property
    def is_modified(self) -> bool:
        return not self.history.isClean()

    def open(self, study: Study, name: str, path: Path | None = None) -> None:
        self.study, self.name, self.path = study, readable(name), path
        self.selection, self.active_class = np.empty(0, int), 0
        self.history.clear()
        self.history.setClean()  # an empty history, as after a recovery, is left as it was
        self.history.setUndoLimit(int(np.clip(_UNDO_BYTES // (study.specimens.values.nbytes + 1), 10, _UNDO_STEPS)))
        self.replaced.emit()
        self.changed.emit()

    def apply(self, text: str, edit: Edit, *arguments: Any, gesture: object = None, **options: Any) -> None:
        """The one way to change the study. Edits with the same `gesture`, such as a drag, undo together.

        The edit is made before anything is pushed, so one that raises `InputError` changes nothing.
        """
        after = apply(self.study, edit, *arguments, **options)
        if after is not self.study:
            self.history.push(_ReplaceStudyCommand(self, text, after, gesture))

    def attempt(self, text: str, edit: Edit, *arguments: Any, **options: Any) -> bool:
        """Like `apply`, but emits `refused` instead of raising, and returns whether the edit was accepted."""
        try:
            self.apply(text, edit, *arguments, **options)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True

    def select(self, keys: ArrayLike) -> None:
        specimens = self.study.specimens
        chosen = specimens.keys[specimens.having(np.asarray(keys, int))]
        if not np.array_equal(chosen, self.selection):
            self.selection = chosen
            self.selection_changed.emit()

    def activate_class(self, index: int) -> None:
        if 0 <= index < len(self.study.classes):
            self.active_class = index
            self.active_class_changed.emit()

    def _show(self, study: Study, gesture: object = None) -> None:
        # Undoing a try does not undo having seen its result. All the steps of one drag are one try.
        is_same_drag, self._gesture = gesture is not None and gesture is self._gesture, gesture
        self.study = study if is_same_drag else with_try_counted(self.study, study)
        self.active_class = max(min(self.active_class, len(study.classes) - 1), 0)
        self.changed.emit()
        if len(self.selection):
            self.select(self.selection)


class _ReplaceStudyCommand(QUndoCommand):
    def __init__(self, document: Document, text: str, after: Study, gesture: object) -> None:
        super().__init__(text)
        self._document, self._before, self._after, self._gesture = document, document.study, after, gesture

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if isinstance(other, _ReplaceStudyCommand) and other._gesture is self._gesture:
            self._after = other._after
            return True
        return False

    def redo(self) -> None:
        self._document._show(self._after, self._gesture)

    def undo(self) -> None:
        self._document._show(self._before)
