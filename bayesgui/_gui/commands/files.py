"""New, Open and Save, and recovery after a crash."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from bayesgui._editing.examples import EXAMPLES, load_example
from bayesgui._errors import InputError
from bayesgui._formats.files import STUDY_SUFFIX, readable
from bayesgui._gui.commands.imports import ImportCommands
from bayesgui._gui.dialogs import prompts
from bayesgui._gui.document import Document
from bayesgui._gui.modal_jobs import ModalJobs
from bayesgui._gui.recovery import Autosave, abandoned_copies
from bayesgui._gui.storage import preferences
from bayesgui._gui.widgets.text import ask, tell
from bayesgui._storing.replacing import save_keeping_another
from bayesgui._storing.study_file import is_study_file, load_study, open_study
from bayesgui._study.study import Study

_MOST_RECENT = 8
# Below this, saving is instant, and should not depend on a worker being well.
_CELLS_SAVED_AT_ONCE = 10**6


class FileCommands(QObject):
    def __init__(self, window: QWidget, document: Document, modal_jobs: ModalJobs, imports: ImportCommands) -> None:
        super().__init__(window)
        self._window, self._document, self._jobs, self._imports = window, document, modal_jobs, imports
        self.autosave = Autosave(document)
        self.is_simulating: Callable[[], bool] = lambda: False
        self._stamp: tuple[int, int] | None = None  # of the file, when it was last read or written here
        self._fingerprint = b""

    def start(self, file: Path | None, example: str | None) -> None:
        if self.offer_recovery():
            return
        if file:
            self.open(file)
        elif example:
            self.open_example(example)

    def may_discard(self) -> bool:
        _commit_typing()
        if not self._document.is_modified:
            return True
        answer = ask(self._window, f"Save the changes to “{self._document.name}”?", "Save", "Don't save")
        return self.save() if answer == "Save" else answer is not None

    def may_replace(self) -> bool:
        """Whether the study may be closed. Asks first about a running simulation and unsaved changes."""
        question = "A simulation is still running. Leave this study and lose its trials?"
        return (not self.is_simulating() or bool(ask(self._window, question, "Leave"))) and self.may_discard()

    def new(self) -> None:
        if self.may_replace():
            self._document.open(Study.empty(), "Untitled")

    def open(self, path: Path | None = None) -> None:
        path = path or prompts.file_to_open(
            self._window, "Open", f"Studies and tables (*{STUDY_SUFFIX} {prompts.TABLES})"
        )
        if not path or not self.may_replace():
            return
        stamp = _stamp_of(prompts.remembered(path))
        if not is_study_file(path):
            if study := self._imports.new_study(path):
                self._document.open(study, path.stem)
                _remember(path)
        elif (opened := self._jobs.run(f"Opening {path.name}", open_study, path)) and opened.damage:
            if ask(self._window, f"{path.name} cannot be opened as it is. {opened.damage}", "Open without the lock"):
                self._document.open(opened.study, f"{path.stem} (recovered)")  # so that Save spares the original
                self._document.history.resetClean()
        elif opened:
            self._stamp, self._fingerprint = stamp, opened.fingerprint
            self._document.open(opened.study, path.stem, path.absolute())
            self._document.noted.emit(opened.notice)
            _remember(path)

    def drop(self, path: Path) -> None:
        choice: str | None = "Open"
        if len(self._document.study.specimens) and not is_study_file(path):
            choice = ask(
                self._window, f"Open {path.name} as a new study, or add its specimens to this one?", "Open", "Add"
            )
        if choice:
            (self.open if choice == "Open" else self._imports.append)(path)

    def open_example(self, name: str) -> None:
        if self.may_replace() and (study := self._jobs.run("Opening the example", load_example, name)):
            self._document.open(study, EXAMPLES[name].title)

    def save(self) -> bool:
        path = self._document.path
        if path is None:
            return self.save_as()
        if _stamp_of(path) not in (self._stamp, None):
            answer = ask(
                self._window, f"{path.name} has changed on disk since it was opened here.", "Save as…", "Overwrite"
            )
            if answer != "Overwrite":
                return bool(answer) and self.save_as()
        return self._write(path)

    def save_as(self) -> bool:
        path = prompts.file_to_save(
            self._window, "Save the study", self._document.name, {STUDY_SUFFIX: "BayesGUI study"}
        )
        return path is not None and self._write(path)

    def offer_recovery(self) -> bool:
        """Offer each abandoned autosave, and return whether one was recovered. Skipped ones are offered next time."""
        copies, recovered = abandoned_copies(), False
        for copy in copies:
            when = f"{datetime.fromtimestamp(copy.path.stat().st_mtime):%Y-%m-%d at %H:%M}"
            question = f"BayesGUI closed with unsaved work in “{copy.name}” on {when}. Recover it?"
            if copy.may_be_open:
                question = f"“{copy.name}” had unsaved work on {when}. It may still be open elsewhere. Recover it?"
            answer = None if recovered else ask(self._window, question, "Recover", "Delete it", cancel="Later")
            if (
                answer == "Recover"
                and self.may_replace()
                and (study := self._jobs.run("Recovering", load_study, copy.path))
            ):
                self._document.open(study, copy.name)
                self._document.history.resetClean()
                self.autosave.adopt(copy)
                recovered = True
                continue
            if answer == "Delete it":
                copy.delete()
            copy.lock.unlock()
        return recovered

    def _write(self, path: Path) -> bool:
        _commit_typing()
        document, study = self._document, self._document.study
        own_files = frozenset([self._fingerprint] if document.path else [])
        try:
            if study.specimens.values.size <= _CELLS_SAVED_AT_ONCE:
                saved = save_keeping_another(study, path, own_files)
            elif not (saved := self._jobs.run("Saving", save_keeping_another, study, path, own_files)):
                return False
        except InputError as error:
            tell(self._window, f"{error} Your study is still open; try Save As in another folder.")
            return False
        document.path, document.name, self._stamp = path, readable(path.stem), _stamp_of(path)
        if document.study is study:  # a simulation may have ended meanwhile
            document.history.setClean()
        document.changed.emit()
        _remember(path)
        self._fingerprint, message = saved
        if message:
            tell(self._window, message)
        return True


def recent_files() -> list[Path]:
    return [Path(name) for name in preferences().value("recent", [], list)]  # type: ignore[attr-defined]


def _remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    preferences().setValue("recent", [str(each) for each in paths][:_MOST_RECENT])


def _stamp_of(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := path.stat()).st_mtime_ns, status.st_size
    return None


def _commit_typing() -> None:
    """Make the focused field commit its text. It does so on losing the focus, which a shortcut does not take."""
    if focused := QApplication.focusWidget():
        focused.clearFocus()
        focused.setFocus()
