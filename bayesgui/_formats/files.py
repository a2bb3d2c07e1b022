"""Reading and writing whole files, with errors that name the file and the cause."""

import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from bayesgui._errors import InputError

STUDY_SUFFIX, STUDY_FORMAT = ".bayes", "bayesgui-study"
_DRAFT_DIGITS = 12
_OLDEST_DRAFT = 600  # seconds; a younger one may be another window's, and still being written
_IN_USE = (5, 32)  # Windows' codes for "access denied" and "sharing violation"
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4)  # seconds


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{readable(str(path))} cannot be read: {error.strerror}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Write so that `path` holds either all of `content` or just what it held before."""
    if not starts_like_a_study(content):
        refuse_to_replace_a_study(path)
    target = Path(os.path.realpath(path))  # write through a link, rather than over it
    draft = target.with_name(f".{secrets.token_hex(_DRAFT_DIGITS // 2)}.part")
    _clear_old_drafts(target.parent)
    try:
        with suppress(FileNotFoundError):
            target.stat()  # refuses a loop of links, and a name that is too long
            if not os.access(target, os.W_OK):
                raise PermissionError(0, "The file is read-only")
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # a new file, or a drive that keeps no permissions
            shutil.copymode(target, draft)
        _replace(draft, target)
    except OSError as error:
        message = f"{readable(str(path))} could not be written: {error.strerror}. Nothing there was changed."
        raise InputError(message) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def is_a_file(path: Path) -> bool:
    with suppress(OSError, ValueError):  # a name that is too long, or no name at all
        return path.is_file()
    return False


def starts_like_a_study(content: bytes) -> bool:
    return STUDY_FORMAT.encode() in content[:100]


def refuse_to_replace_a_study(path: Path) -> None:
    """A file of another kind never takes a study's place, whatever that is called."""
    head = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(100)
    if starts_like_a_study(head) or (head and path.suffix.lower() == STUDY_SUFFIX):
        raise InputError(f"{readable(str(path))} is a study, and would be lost. Write to another file.")


def refuse_to_replace_a_table(path: Path, checksums: Container[str]) -> None:
    """An export never takes the place of a table that the study was read from."""
    if is_a_file(path) and hashlib.sha256(read_bytes(path)).hexdigest() in checksums:
        raise InputError(f"{readable(str(path))} is a table that the study was read from. Write to another file.")


def readable(name: str) -> str:
    """A file's name as text that can be shown and saved, even if its bytes are not UTF-8."""
    return "".join("\ufffd" if "\ud800" <= each <= "\udfff" else each for each in name)


def _replace(draft: Path, target: Path) -> None:
    """Rename the draft over the target, retrying while Windows has it open: a virus scanner lets go, Excel does not."""
    for pause in (*_PAUSES, 0):
        try:
            draft.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE or target.is_dir():
                raise
        time.sleep(pause)
    raise PermissionError(0, "It seems to be open in another program. Close it there, and try again")


def _clear_old_drafts(folder: Path) -> None:
    """Delete the temporary files that were left when the program was killed as it wrote."""
    with suppress(OSError):
        for draft in folder.glob(f".{'[0-9a-f]' * _DRAFT_DIGITS}.part"):
            if time.time() - draft.stat().st_mtime > _OLDEST_DRAFT:
                draft.unlink()
