"""Reading a table without risking this process."""

import queue
from pathlib import Path

from bayesgui._engine.lane import Lane
from bayesgui._engine.worker import Reply
from bayesgui._errors import InputError
from bayesgui._formats.tables.model import ImportedTable, ReadOptions
from bayesgui._formats.tables.reader import read_table

_BINARY = (".xls", ".sav", ".zsav", ".dta")


def read_safely(path: Path, options: ReadOptions) -> ImportedTable:
    """A damaged file of some kinds can abort the library that reads it, so those are read in a worker."""
    if not any(name.lower().endswith(_BINARY) for name in (path.name, options.sample_sheet or "")):
        return read_table(path, options)
    replies = queue.Queue[Reply]()
    lane = Lane(replies.put, interrupts=True)
    try:
        lane.submit(read_table, path, options)
        reply = replies.get()
    finally:
        lane.close()
    if reply.kind != "failed":
        return reply.value
    damaged = f"{path} cannot be read, and is probably damaged. Open it in its own program, and save it as .xlsx."
    raise InputError(damaged if reply.value.details else reply.value.message)
