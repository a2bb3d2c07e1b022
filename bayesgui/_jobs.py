"""A job is a generator that yields ever fuller values, and None where it only pauses so that it can be cancelled."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias, TypeVar

_Value = TypeVar("_Value")
# A step of a job that only pauses, and returns its value.
Pausing: TypeAlias = Generator[None, None, _Value]


def finished(job: Iterator[_Value | None]) -> _Value:
    """Run a job inline, and return its last value."""
    return deque((value for value in job if value is not None), maxlen=1)[0]


def awaited(job: Iterator[_Value | None]) -> Pausing[_Value]:
    """Pause wherever `job` does, and return its last value."""
    for value in job:
        if value is not None:
            last = value
        yield
    return last


def returned(step: Pausing[_Value]) -> _Value:
    """Run a step inline, and return its value."""
    try:
        while True:
            next(step)
    except StopIteration as end:
        return end.value


class Stage(NamedTuple):
    """How far a long step has come, from too deep within a job to be yielded."""

    share: float  # from 0 to 1
    text: str


stage_listener: ContextVar[Callable[[Stage], object] | None] = ContextVar("stage_listener", default=None)


def tell_stage(share: float, text: str) -> None:
    if listener := stage_listener.get():
        listener(Stage(share, text))
