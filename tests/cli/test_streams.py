import errno
import os
import subprocess
import sys

import pytest

from bayesgui._cli.commands import _is_closed_pipe

SIMULATE = [sys.executable, "-m", "bayesgui", "simulate", "--trials", "2", "--workers", "1", "--json"]


@pytest.mark.slow
def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        done = subprocess.run(SIMULATE, stdout=pipe, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"Error" not in done.stderr


@pytest.mark.parametrize(
    ("system", "file", "expected"), [("win32", None, True), ("win32", "a?.csv", False), ("linux", None, False)]
)
def test_an_invalid_argument_is_a_closed_pipe_only_on_windows(monkeypatch, system, file, expected):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        found = _is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", file))
    assert found == expected
