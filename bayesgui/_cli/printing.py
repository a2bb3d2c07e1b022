"""Tables, paragraphs and JSON on a terminal."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from tqdm import tqdm

from bayesgui._api.options import remedy_names
from bayesgui._errors import Remedy, with_remedies
from bayesgui._export.jobs import Progress
from bayesgui._jobs import Stage, stage_listener
from bayesgui._presenting.printed_summary import Part, as_text, printable

FAILED, INTERRUPTED = 1, 130
_BAR = "{l_bar}{bar}|"
FLAGS = {
    **remedy_names(lambda option: option.flag),
    Remedy.BINNED_MODEL: "--prior binned",
    Remedy.UNLOCK: "--no-lock",
    Remedy.KNOWN_ROWS: "--update to take the table's values, --keep to keep the study's, or --as-new if these are "
    "other specimens with the same ids",
}
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def with_flags(message: str) -> str:
    """The message with the flags that carry out its remedies."""
    return with_remedies(message, FLAGS)


def warn(text: str) -> None:
    print(printable(with_flags(text)), file=sys.stderr)


def print_json(value: Any) -> None:
    """In ASCII, which any terminal can show. Python's own indenting would take most of a second for 20,000 columns."""
    compact = json.dumps(value, allow_nan=False, ensure_ascii=False).encode(errors="replace")
    print(_BEYOND_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], msgspec.json.format(compact).decode()))


def show(part: Part) -> None:
    print(as_text(with_flags(part) if isinstance(part, str) else part), end="")


@contextmanager
def showing_stages() -> Iterator[None]:
    """Show a bar for each step that takes long, if someone is watching."""
    bars: dict[str, Any] = {}

    def advance(stage: Stage) -> None:
        if stage.text not in bars:
            bars[stage.text] = tqdm(desc=stage.text, total=1, bar_format=_BAR, leave=False, disable=None, delay=1)
        bars[stage.text].update(stage.share - bars[stage.text].n)
        if stage.share >= 1:
            bars.pop(stage.text).close()

    token = stage_listener.set(advance)
    try:
        yield
    finally:
        stage_listener.reset(token)
        for bar in bars.values():
            bar.close()


def run_export(job: Iterator[Progress | None]) -> None:
    """Run an export, with a bar if someone is watching."""
    with tqdm(total=1, bar_format=_BAR, leave=False, disable=None) as bar:
        for progress in filter(None, job):
            bar.set_description(progress.text)
            bar.update(progress.share - bar.n)
            for warning in progress.warnings:
                warn(warning)
