"""Autosave: each window keeps a copy of its unsaved work, under a lock that dies with it."""

import os
import sys
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QSysInfo, QTimer, Signal

from bayesgui._formats.files import STUDY_SUFFIX, write_atomically
from bayesgui._gui.document import Document
from bayesgui._gui.storage import home
from bayesgui._storing.study_file import save_study
from bayesgui._study.study import Study

_DELAY_MS, _RETRY_MS = 1000, 4000


@dataclass(frozen=True)
class RecoveryCopy:
    """A recovery file, whose lock this process holds unless it `may_be_open`."""

    path: Path
    lock: QLockFile

    @classmethod
    def claim(cls, path: Path) -> "RecoveryCopy | None":
        """Lock a recovery file. None if a running program on this computer holds it, or it cannot be locked."""
        lock = QLockFile(str(path.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # stale only if its process has died, however old it is
        if lock.tryLock(0):
            return cls(path, lock)
        if lock.error() != QLockFile.LockError.LockFailedError:
            return None
        with suppress(OSError):
            # Qt writes the process, the program and then the host, a line each.
            if _host_name() not in path.with_suffix(".lock").read_text("utf-8", "replace").split("\n")[2:3]:
                return cls(path, lock)
        return None

    @property
    def may_be_open(self) -> bool:
        """Whether the lock is empty or another computer's, so that its program may still be running."""
        return not self.lock.isLocked()

    @property
    def name(self) -> str:
        with suppress(OSError, UnicodeError):
            return self.path.with_suffix(".name").read_text("utf-8")
        return "Untitled"

    def write(self, study: Study, name: str) -> None:
        write_atomically(self.path.with_suffix(".name"), name.encode(errors="replace"))
        save_study(study, self.path)

    def delete(self) -> None:
        for suffix in (STUDY_SUFFIX, ".name", *([".lock"] if self.may_be_open else [])):
            with suppress(OSError):
                self.path.with_suffix(suffix).unlink()


def abandoned_copies() -> list[RecoveryCopy]:
    """The recovery files that no running program is known to hold, newest first."""
    for path in (each.with_suffix(STUDY_SUFFIX) for each in _folder().glob("*.lock")):
        if not path.exists() and (stale := RecoveryCopy.claim(path)):  # its program was killed with nothing unsaved
            stale.lock.unlock()
    copies = [
        copy for path in _folder().glob(f"*{STUDY_SUFFIX}") if (copy := RecoveryCopy.claim(path)) and path.exists()
    ]
    return sorted(copies, key=lambda copy: -copy.path.stat().st_mtime)


class Autosave(QObject):
    noted = Signal(str)
    _ended = Signal(str)  # what went wrong, if anything

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._copy: RecoveryCopy | None = None
        # A thread of this process, so that it works even when the workers do not; and only one, to keep the order.
        self._writer = ThreadPoolExecutor(1, "bayesgui autosave")
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._write)
        self._retry, self._is_failing = QTimer(self, singleShot=True, interval=_RETRY_MS), False
        self._retry.timeout.connect(self._write)
        self._ended.connect(self._report)
        document.changed.connect(self._schedule)
        document.history.cleanChanged.connect(self._schedule)

    def adopt(self, copy: RecoveryCopy) -> None:
        """Go on with a recovered copy, so that there is no moment without one."""
        if copy.may_be_open:  # two programs must not write to one file, so it goes once ours is written
            written = self._write()
            if written and written.result():
                copy.delete()
            return
        if self._copy:
            self._writer.submit(self._copy.delete).result()
        self._copy = copy

    def close(self) -> None:
        """Stop autosaving and delete the copy, once the user has saved or discarded their work."""
        self._document.changed.disconnect(self._schedule)
        self._document.history.cleanChanged.disconnect(self._schedule)
        self._timer.stop()
        self._retry.timeout.disconnect(self._write)
        self._writer.shutdown()
        if self._copy:
            self._copy.delete()
            self._copy.lock.unlock()

    def _schedule(self) -> None:
        if not self._document.is_modified:
            if self._copy:  # at once, or a crash would leave a copy that is older than the saved file
                self._writer.submit(self._copy.delete).result()
        elif not self._timer.isActive():
            self._timer.start()

    def _write(self) -> Future[bool] | None:
        if not self._document.is_modified:
            return None
        with suppress(OSError):
            _folder().mkdir(parents=True, exist_ok=True)
        self._copy = self._copy or RecoveryCopy.claim(_folder() / f"{uuid.uuid4().hex}{STUDY_SUFFIX}")
        if not self._copy:
            self._ended.emit(f"{_folder()} cannot be written.")
            return None
        return self._writer.submit(self._write_copy, self._copy, self._document.study, self._document.name)

    def _write_copy(self, copy: RecoveryCopy, study: Study, name: str) -> bool:
        """Write the copy and signal any error, which would otherwise pass unseen on the writer's thread."""
        try:
            copy.write(study, name)
        except Exception as error:
            self._ended.emit(str(error) or type(error).__name__)
            return False
        self._ended.emit("")
        return True

    def _report(self, problem: str) -> None:
        if problem:
            self.noted.emit(f"Autosave failed, and will try again; save your work. {problem}")
            self._retry.start()
        elif self._is_failing:
            self.noted.emit("Autosave works again.")
        self._is_failing = bool(problem)


def _folder() -> Path:
    return home() / "recovery"


def _host_name() -> str:
    """The host name as Qt writes it in a lock file. On Windows that is in capitals, and may be cut short."""
    return os.environ.get("COMPUTERNAME", "") if sys.platform == "win32" else QSysInfo.machineHostName()
