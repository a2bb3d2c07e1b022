"""Saving a study over a file, without losing what that held or what another program is adding to it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from itertools import count
from pathlib import Path

from bayesgui._errors import InputError
from bayesgui._formats.files import is_a_file, read_bytes, readable, write_atomically
from bayesgui._storing.study_file import encode_study, fingerprint
from bayesgui._study.study import Study

_PATIENCE = 600  # seconds


def save_keeping_another(study: Study, path: Path, own_files: frozenset[bytes] = frozenset()) -> tuple[bytes, str]:
    """Save the study. What stood at `path` is kept beside it, unless it is one of the study's `own_files`.

    Returns the new file's fingerprint, and what to tell the user.
    """
    content, message = encode_study(study), ""
    before = read_bytes(path) if is_a_file(path) else b""
    if before and before != content and fingerprint(before) not in own_files:
        write_atomically(kept := _name_to_keep(path, before), before)
        message = f"{readable(path.name)} held another study, which is kept beside it as {readable(kept.name)}."
    write_atomically(path, content)
    return fingerprint(content), message


def _name_to_keep(path: Path, content: bytes) -> Path:
    endings = (f"replaced {date.today()}" + f", {number}" * (number > 1) for number in count(1))
    names = (path.with_stem(f"{path.stem} ({ending})") for ending in endings)
    return next(name for name in names if not is_a_file(name) or read_bytes(name) == content)


@contextmanager
def sole_use_of(path: Path) -> Iterator[None]:
    """Wait until no other command is changing this study, and keep them waiting in turn."""
    from filelock import FileLock

    if not is_a_file(path):  # opening it will say so
        yield
        return
    target = path.resolve()
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(target.with_name(f".{target.name}.lock"), timeout=_PATIENCE))
        except OSError as error:
            cause = error.strerror or "Another command is still changing it"
            raise InputError(
                f"{readable(str(path))} could not be written: {cause}. Nothing there was changed."
            ) from None
        yield
