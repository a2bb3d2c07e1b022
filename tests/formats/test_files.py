import os
import sys
import time
from pathlib import Path

import pytest

from bayesgui._errors import InputError
from bayesgui._formats.files import write_atomically


def test_a_draft_that_a_killed_save_left_is_cleared_by_a_later_one(tmp_path):
    old, fresh, foreign = (tmp_path / name for name in (".0123456789ab.part", ".ba9876543210.part", ".film.part"))
    for path in (old, fresh, foreign):
        path.write_bytes(b"half")
    for path in (old, foreign):
        os.utime(path, (time.time() - 3600,) * 2)
    write_atomically(tmp_path / "study.bayes", b"whole")
    assert {path.name for path in tmp_path.iterdir()} == {fresh.name, foreign.name, "study.bayes"}


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_a_loop_of_links_is_refused_and_left_as_it_was(tmp_path):
    (tmp_path / "a.bayes").symlink_to("b.bayes")
    (tmp_path / "b.bayes").symlink_to("a.bayes")
    with pytest.raises(InputError, match="could not be written"):
        write_atomically(tmp_path / "a.bayes", b"whole")
    assert all(path.is_symlink() for path in tmp_path.iterdir())


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A file that is open. Only Windows minds, so elsewhere its refusal is imitated."""
    (path := tmp_path / "numbers.xlsx").write_bytes(b"old")

    def replace_as_windows(draft, target):
        if not file.closed:
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error
        os.replace(draft, target)  # noqa: PTH105

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", replace_as_windows)
    with path.open("rb") as file:
        yield path, file


def test_a_file_that_is_open_for_a_moment_is_written(held, monkeypatch):
    path, file = held
    monkeypatch.setattr(time, "sleep", lambda _: file.close())
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


@pytest.mark.slow
def test_a_file_that_stays_open_is_to_be_closed(held):
    path, _ = held
    with pytest.raises(InputError, match=r"numbers\.xlsx .* open in another program\. Close it"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


def test_a_folder_is_not_taken_for_an_open_file(tmp_path):
    (tmp_path / "a.csv").mkdir()
    with pytest.raises(InputError, match="could not be written") as raised:
        write_atomically(tmp_path / "a.csv", b"new")
    assert "another program" not in str(raised.value)
