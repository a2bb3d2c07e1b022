"""A job is a generator that yields ever fuller values, and None where it only pauses so that it can be cancelled."""

from collections import deque
from collections.abc import Generator, Iterator
from typing import TypeAlias, TypeVar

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
