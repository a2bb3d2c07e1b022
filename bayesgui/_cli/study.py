"""The public `Study`, as the commands use it: it prints its notes, shows progress, and names flags."""

import queue
import shlex
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bayesgui._api.options import OPTIONS
from bayesgui._api.sources import Reader
from bayesgui._api.study import Study
from bayesgui._cli.printing import FLAGS, run_export, warn
from bayesgui._engine.lane import Lane
from bayesgui._engine.worker import Reply
from bayesgui._errors import InputError
from bayesgui._export.jobs import Progress
from bayesgui._formats.files import refuse_to_replace_a_study
from bayesgui._formats.tables.model import ImportedTable, ReadOptions
from bayesgui._formats.tables.reader import read_table
from bayesgui._jobs import Stage, tell_stage

_BINARY = (".xls", ".sav", ".zsav", ".dta", ".parquet")


class _TerminalReader(Reader):
    def tell(self, note: str) -> None:
        (super().tell if self.is_quiet else warn)(note)

    def alert(self, message: str) -> None:
        warn(message)

    def file(self, path: Path, options: ReadOptions) -> ImportedTable:
        """Read in a worker if a damaged file of this kind could abort the library that reads it."""
        if not any(name.lower().endswith(_BINARY) for name in (path.name, options.sample_sheet or "")):
            return read_table(path, options)
        replies = queue.Queue[Reply]()
        lane = Lane(replies.put, interrupts=True)
        try:
            lane.submit(read_table, path, options)
            while isinstance((reply := replies.get()).value, Stage):
                tell_stage(*reply.value)
        finally:
            lane.close()
        if reply.kind != "failed":
            return reply.value
        damaged = f"{path} cannot be read, and is probably damaged. Open it in its own program, and save it as .xlsx."
        raise InputError(damaged if reply.value.details else reply.value.message)


class CommandStudy(Study):
    _reader_type, _remedies = _TerminalReader, FLAGS

    @staticmethod
    def _answering(topic: str) -> str:
        return shlex.join(["--answer", topic, "yes"])

    def _run(self, export: Iterator[Progress | None]) -> None:
        run_export(export)


def options_of(arguments: Namespace) -> dict[str, Any]:
    """The options that were given as flags, with the values that Python would give them."""
    given = {keyword: words for keyword, words in vars(arguments).items() if keyword in OPTIONS and words is not None}
    return {keyword: form.parse(words) for keyword, words in given.items() if (form := OPTIONS[keyword].form)}


def check_outputs(inputs: Sequence[Path | str | None], outputs: Sequence[Path | None]) -> None:
    """Refuse, before any work, an output that has no folder, or would overwrite an input or a study."""
    for path in filter(None, outputs):
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")
        if any(path.resolve() == Path(source).resolve() for source in filter(None, inputs)):
            raise InputError(f"{path} is also an input. Write to another file.")
        refuse_to_replace_a_study(path)
