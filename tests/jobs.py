"""Jobs for tests of the engine, in a module that a worker can import."""

import os
import time
from pathlib import Path

from bayesgui._errors import InputError


def process_id():
    return os.getpid()


def until(path):
    """Says that it has started, then pauses until `path` exists."""
    yield os.getpid()
    while not Path(path).exists():
        time.sleep(0.005)
        yield None
    yield "released"


def stuck():
    yield os.getpid()
    time.sleep(600)


def refuse():
    raise InputError("Add a class.")


def crash():
    return 1 / 0


def die():
    os._exit(1)


def count_then_refuse():
    yield from range(1, 4)
    refuse()


def priority():
    import psutil

    return psutil.Process().nice()
